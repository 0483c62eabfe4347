//! The statements of a Ninja file, and Ninja's record of what each object was made from. Pure.

use std::collections::HashMap;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Edge {
    pub rule: String,
    pub outputs: Vec<String>,
    /// Only the explicit ones.
    pub inputs: Vec<String>,
    pub variables: HashMap<String, String>,
}

/// The edges whose rules are wanted, and the names of the files that the text includes.
pub fn edges(text: &str, is_wanted: impl Fn(&str) -> bool) -> (Vec<Edge>, Vec<String>) {
    let (mut edges, mut included, mut is_open) = (Vec::<Edge>::new(), Vec::new(), false);
    let text = text.replace("\r\n", "\n").replace("$$", "\0").replace("$\n", "");
    for line in text.lines() {
        if line.starts_with(' ') {
            if let Some((edge, (name, value))) = edges.last_mut().filter(|_| is_open).zip(line.split_once('=')) {
                edge.variables.insert(name.trim().to_owned(), unescaped(value.trim()));
            }
            continue;
        }
        is_open = false;
        let line = line.replace("$ ", "\u{1}").replace("$:", "\u{2}");
        let paths = |list: &str| Vec::from_iter(list.split(' ').filter(|it| !matches!(*it, "" | "|")).map(unescaped));
        match line.split_once(' ') {
            Some(("include" | "subninja", name)) => included.extend(paths(name)),
            Some(("build", rest)) => {
                let Some((outputs, rest)) = rest.split_once(':') else { continue };
                let (rule, inputs) = rest.trim_start().split_once(' ').unwrap_or((rest, ""));
                is_open = is_wanted(rule);
                if is_open {
                    let (outputs, inputs) = (paths(outputs), paths(inputs.split('|').next().unwrap_or_default()));
                    edges.push(Edge { rule: rule.to_owned(), outputs, inputs, variables: HashMap::new() });
                }
            }
            _ => {}
        }
    }
    (edges, included)
}

fn unescaped(text: &str) -> String {
    text.replace("$ ", " ").replace("$:", ":").replace('\u{1}', " ").replace('\u{2}', ":").replace('\0', "$")
}

/// What `.ninja_deps` holds.
#[derive(Debug, Default)]
pub struct Dependencies {
    pub paths: Vec<String>,
    /// For an output, its inputs. All are places in `paths`.
    pub inputs: HashMap<usize, Vec<usize>>,
}

impl Dependencies {
    /// `None` for another version. A last record that is cut short is left out.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        const IS_LIST: u32 = 1 << 31;
        let (mut rest, mut found) = (bytes.strip_prefix(b"# ninjadeps\n\x04\0\0\0")?, Self::default());
        while let Some((head, tail)) = rest.split_first_chunk() {
            let head = u32::from_le_bytes(*head);
            let Some((record, tail)) = tail.split_at_checked((head & !IS_LIST) as usize) else { break };
            rest = tail;
            if head & IS_LIST == 0 {
                // A checksum follows the padded path.
                let path = String::from_utf8_lossy(record.get(..record.len().checked_sub(4)?)?);
                found.paths.push(path.trim_end_matches('\0').to_owned());
                continue;
            }
            let mut numbers = record.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it) as usize);
            // The output's time comes before its inputs.
            found.inputs.insert(numbers.next()?, numbers.skip(2).collect());
        }
        found.inputs.values().flatten().all(|place| *place < found.paths.len()).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_keeps_spaces_colons_and_dollars_in_its_paths() {
        let text = "include r$ 1.ninja\r\nbuild a.o: CC a.c\n  FLAGS = -g\nbuild my$ app | app.lib: LINKER C$:/a.o $\n    b$$.o | c.a || d\n  LIBS = -lm \"x y\"\n";
        let (edges, included) = edges(text, |rule| rule == "LINKER");
        let [edge] = &edges[..] else { panic!("{edges:?}") };
        assert_eq!((edge.outputs.join("|"), edge.inputs.join("|")), ("my app|app.lib".into(), "C:/a.o|b$.o".into()));
        assert_eq!(
            (&edge.variables, included),
            (&[("LIBS".into(), "-lm \"x y\"".into())].into(), vec!["r 1.ninja".to_owned()])
        );
    }

    #[test]
    fn dependencies_are_read_up_to_a_broken_record() {
        let records: [&[u8]; 5] = [
            b"# ninjadeps\n\x04\0\0\0",
            b"\x08\0\0\0a.o\0\xff\xff\xff\xff",
            b"\x08\0\0\0a.c\0\xfe\xff\xff\xff",
            b"\x10\0\0\x80\0\0\0\0\x07\0\0\0\0\0\0\0\x01\0\0\0",
            b"\x10\0\0\x80\0\0",
        ];
        let read = Dependencies::read(&records.concat()).unwrap();
        assert_eq!((read.paths.join(" "), &read.inputs[&0]), ("a.o a.c".to_owned(), &vec![1]));
    }

    #[test]
    fn fuzzed_files_name_no_empty_path_and_no_unknown_one() {
        let samples = [
            "subninja r$ 1.ninja\r\nbuild my$ ñ | a.lib: LINKER C$:/a.o $\n    b$$.o | c.a || d\n  LIBS = -lm\n",
            "# ninjadeps\n\x04\0\0\0\x08\0\0\0a.o\0\x7f\x7f\x7f\x7f\x08\0\0\0a.c\0\x7e\x7f\x7f\x7f\x10\0\0@\0\0\0\0\x07\0\0\0\0\0\0\0\x01\0\0\0",
        ];
        crate::fuzz::run(&samples, |text| {
            let (edges, included) = edges(text, |_| true);
            let mut paths = edges.iter().flat_map(|edge| edge.inputs.iter().chain(&edge.outputs)).chain(&included);
            assert!(paths.all(|path| !path.is_empty()));
            // No text holds the byte that marks a list.
            let bytes = Vec::from_iter(text.bytes().map(|byte| if byte == b'@' { 0x80 } else { byte }));
            let read = Dependencies::read(&bytes).unwrap_or_default();
            assert!(read.inputs.values().flatten().all(|place| *place < read.paths.len()));
        });
    }
}
