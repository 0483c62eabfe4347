//! The compiler's commands among those that a dry run of Make prints. Pure.

use std::path::Path;

use typed_path::Utf8UnixPath;

use crate::toolchains::cpp::command::{FileKind, is_compiler, takes_value};

/// One source with its command. Paths are as programs see them.
#[derive(Debug, PartialEq, Eq)]
pub struct Compilation {
    pub directory: String,
    pub file: String,
    pub arguments: Vec<String>,
}

/// `printed` comes from `make -n -w`, which ran in `directory`.
pub fn compilations(printed: &str, directory: &str) -> Vec<Compilation> {
    let (mut entered, mut found) = (vec![directory.to_owned()], Vec::new());
    for line in printed.replace("\r\n", "\n").replace("\\\n", " ").lines() {
        if let Some((_, named)) = line.split_once(": Entering directory ") {
            entered.push(named.trim_matches(['\'', '`']).to_owned());
        } else if line.contains(": Leaving directory ") {
            entered.truncate(entered.len().max(2) - 1);
        } else {
            let (mut here, mut command) = (entered.last().cloned().unwrap_or_default(), Vec::new());
            for word in shlex::split(&without_substitutions(line).replace(';', " ; "))
                .unwrap_or_default()
                .into_iter()
                .chain([";".into()])
            {
                if ![";", "&&", "||", "|", ">", "2>"].contains(&word.as_str()) {
                    command.push(word);
                    continue;
                }
                if let [verb, folder] = &command[..]
                    && verb.trim_start_matches('(') == "cd"
                {
                    here = Utf8UnixPath::new(&here).join(folder).into_string();
                }
                found.extend(of_command(&std::mem::take(&mut command), &here));
            }
        }
    }
    found
}

/// Automake puts one before each source's name, to find it in another folder.
fn without_substitutions(line: &str) -> String {
    line.split('`').step_by(2).collect()
}

/// What stands before the compiler, such as `ccache` or `libtool`, only runs it.
fn of_command(words: &[String], directory: &str) -> Vec<Compilation> {
    let start = words.iter().position(|word| is_compiler(word)).filter(|_| words[0] != "echo" && words[0] != "printf");
    let words = &words[start.unwrap_or(words.len())..];
    let is_source = |at: &usize| {
        FileKind::of(Path::new(&words[*at])).is_some_and(|kind| !kind.is_header())
            && !words[*at].starts_with('-')
            && !takes_value(&words[at - 1])
    };
    let only_lists = words.iter().any(|word| ["-E", "-M", "-MM"].contains(&word.as_str()));
    let sources = Vec::from_iter((1..words.len()).filter(|at| !only_lists && is_source(at)));
    let compilation = |own: &usize| {
        let arguments = (0..words.len()).filter(|at| at == own || !sources.contains(at)).map(|at| words[at].clone());
        Compilation { directory: directory.to_owned(), file: words[*own].clone(), arguments: arguments.collect() }
    };
    sources.iter().map(compilation).collect()
}

#[cfg(test)]
mod tests {
    use super::compilations;

    #[test]
    fn commands_are_found_behind_wrappers_folders_and_continuations() {
        let printed = "make[1]: Entering directory '/p/a b'\necho cc x.c;ccache gcc -DA='1 2' \\\n -c `test -f x.c || echo ./`x.c\n\
            make[1]: Leaving directory '/p/a b'\ncd sub && cc -o app y.c z.c\ngcc -MM y.c > y.d\ncc -o app y.o\n";
        let found =
            compilations(printed, "/p").into_iter().map(|it| format!("{}: {}", it.directory, it.arguments.join("|")));
        assert_eq!(
            Vec::from_iter(found),
            ["/p/a b: gcc|-DA=1 2|-c|x.c", "/p/sub: cc|-o|app|y.c", "/p/sub: cc|-o|app|z.c"]
        );
    }

    #[test]
    fn a_fuzzed_dry_run_gives_only_commands_that_name_their_source() {
        let samples = [
            "make[1]: Entering directory '/p/ñ b'\nccache gcc -DA='1 2' \\\n -c `echo ./`x.c\nmake[1]: Leaving directory '/p'\n",
            "(cd sub && cc -o app y.c z.c) 2> log; gcc -MM y.c > y.d | c++ -x c++ -include a.h b.cpp\r\n",
        ];
        crate::fuzz::run(&samples, |printed| {
            assert!(compilations(printed, "/p").iter().all(|it| it.arguments[1..].contains(&it.file)));
        });
    }
}
