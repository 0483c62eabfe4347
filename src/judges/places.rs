//! The places in a program's output, in the forms that compilers, linters and test runners use. Pure.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A longer line is a dump, not a message.
const MAX_LINE_BYTES: usize = 4_096;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// `a.c:1:2: text`, `a.ts(1,2): text`, and Maven's `[ERROR] A.java:[1,2] text`.
static PLACED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^\s* (?:\[?(?<label>ERROR|WARN|WARNING|INFO)\]?\s+ | [ew]:\ (?:file://)?)? (?<file>(?:[A-Za-z]:)?[^:]+?)
        (?: :(?<line>\d+) (?::(?<column>\d+) (?:[-:]\d+)*)? (?::|\ -|\ |$) | (?:\(|:\[) (?<line2>\d+) (?:,\ ?(?<column2>\d+))? [\d,]* (?:\)\ ?:|\]) )
        \s* (?<text>.*) $",
    )
});
/// It stands below its message, as rustc and Ruff print it.
static ARROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*--> (?<file>.+?):(?<line>\d+):(?<column>\d+)$"));
/// Python's, and those of Node and the JVM.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^\s*File "(?<file>.+)", line (?<line>\d+)|^\s+at (?:.*\()?(?:file://)?(?<file2>.+?):(?<line2>\d+)(?::\d+)?\)?$"#,
    )
});
/// The line by which pytest or unittest begins what it says of one test.
static TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^_+ (?<test>[^_ ].*?) _+$|^(?:FAIL|ERROR): (?<test2>\w+ \(.+)$"));
static LEVEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?<level>fatal error|error|warning|note|help|hint|info|information)(?:\[(?<code>[\w-]+)\]:?| (?<code2>[A-Z]+\d+):|:)\s*",
    )
});
static CODE_AT_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s+\[(?<code>[a-z][\w-]*)\]$"));
/// After one of these, a compiler says no more of the file, or of any.
static STOPPING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)syntax ?error|invalid syntax|parse error|' expected$|> expected$|illegal start of|while parsing")
});
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));

/// What a judge said of one place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Remark {
    pub file: PathBuf,
    /// Both from 1, the column in characters.
    pub line: usize,
    pub column: usize,
    pub is_warning: bool,
    pub code: Option<String>,
    pub message: String,
    /// It may hide other errors, in any file.
    pub is_fatal: bool,
}

pub fn without_colour(printed: &str) -> String {
    COLOUR.replace_all(printed, "").into_owned()
}

/// `locate` gives the workspace's file that a name means, if there is one.
pub fn read(printed: &str, locate: impl Fn(&str) -> Option<PathBuf>) -> Vec<Remark> {
    let place = |found: &Captures| {
        let number = |name| part(found, name).and_then(|digits| digits.parse().ok()).unwrap_or(1);
        let file = locate(part(found, "file")?)?;
        Some(Remark { file, line: number("line"), column: number("column"), ..Remark::default() })
    };
    // Python prints the innermost frame last and the message after it. The others do the reverse.
    let (mut remarks, mut heading, mut innermost) = (Vec::new(), "", None::<Remark>);
    let mut test = None;
    for line in printed.lines().map(str::trim_end).filter(|line| !line.is_empty() && line.len() <= MAX_LINE_BYTES) {
        let known = remarks.len();
        if let Some(found) = TEST.captures(line) {
            test = part(&found, "test");
        } else if line.starts_with("===") {
            test = None;
        } else if let Some(found) = FRAME.captures(line) {
            let frame = place(&found).map(|frame| Remark { is_fatal: true, ..frame });
            if found.name("file").is_some() {
                innermost = frame.or(innermost);
            } else if let Some(frame) = frame.filter(|_| !heading.is_empty()) {
                remarks.push(Remark { message: std::mem::take(&mut heading).to_owned(), ..frame });
            }
        } else if let Some(found) = ARROW.captures(line) {
            remarks.extend(place(&found).and_then(|place| worded(place, heading)));
        } else if let Some(frame) = innermost.take_if(|_| !line.starts_with(' ')) {
            remarks.push(Remark { message: line.to_owned(), ..frame });
        } else if let Some((found, place)) = PLACED.captures(line).and_then(|it| place(&it).map(|place| (it, place))) {
            let label = found.name("label").map_or("", |label| label.as_str());
            let place = Remark { is_warning: label.starts_with("WARN") || line.starts_with("w: "), ..place };
            remarks.extend(worded(place, &found["text"]).filter(|_| label != "INFO"));
        } else if !line.starts_with([' ', '\t']) {
            heading = line;
        }
        // Two tests may fail in one helper.
        if let Some((remark, test)) = remarks.get_mut(known).zip(test) {
            remark.message = format!("{} in {test}", remark.message);
        }
    }
    remarks
}

/// The group of this name, or of this name and a 2.
fn part<'t>(found: &Captures<'t>, name: &str) -> Option<&'t str> {
    Some(found.name(name).or_else(|| found.name(&format!("{name}2")))?.as_str())
}

/// `None` for a note.
fn worded(place: Remark, text: &str) -> Option<Remark> {
    let level = LEVEL.captures(text);
    let text = &text[level.as_ref().map_or(0, |found| found[0].len())..];
    let word = level.as_ref().map_or("error".to_owned(), |found| found["level"].to_lowercase());
    let last = CODE_AT_END.captures(text);
    let message = text[..text.len() - last.as_ref().map_or(0, |found| found[0].len())].to_owned();
    let code = level.iter().chain(&last).find_map(|found| part(found, "code")).map(str::to_owned);
    let is_warning = place.is_warning || word == "warning";
    let is_fatal = !is_warning && (word == "fatal error" || STOPPING.is_match(&message));
    let is_context = level.is_none() && (text.is_empty() || text.starts_with("in ") || text.starts_with("required "));
    ((word.ends_with("error") || is_warning) && !is_context).then_some(Remark {
        is_warning,
        is_fatal,
        code,
        message,
        ..place
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(printed: &str) -> String {
        let remarks = read(&without_colour(printed), |name| name.contains("my ").then(|| name.into()));
        let show = |it: &Remark| {
            let level = if it.is_warning {
                "warning"
            } else if it.is_fatal {
                "fatal"
            } else {
                "error"
            };
            let code = it.code.as_deref().unwrap_or("-");
            format!("{}|{}|{}|{level}|{code}|{}", it.file.display(), it.line, it.column, it.message)
        };
        Vec::from_iter(remarks.iter().map(show)).join("\n")
    }

    #[test]
    fn fuzzed_output_gives_only_places_that_it_names() {
        let samples = [
            "my a.c:2:3: fatal error: no [code]\n WARN my ñ.py:2:3-9: no\n[ERROR] my A.java:[2,3] ';' expected\n",
            "my a.ts(2,3): error TS2304: no\r\nerror[E0308]: no\n  --> my a.rs:2:3\nw: file://my a.kt:1:1 no\n",
            "___ test_b ___\n  File \"my a.py\", line 2, in f\nKeyError: 1\n===\nError: no\n    at f (my a.js:2:3)\n",
            "\x1b[1mmy a.py\x1b[0m:2:3: warning[unused] no\nFAIL: test_c (a.B)\nmy a.py:2: İ\n",
        ];
        crate::fuzz::run(&samples, |printed| {
            let printed = without_colour(printed);
            let remarks = read(&printed, |name| Some(name.into()));
            assert!(remarks.len() <= printed.lines().count());
            assert!(
                remarks.iter().all(|it| printed.contains(it.file.to_str().unwrap()) && !(it.is_fatal && it.is_warning))
            );
            let with_returns = read(&printed.replace('\n', "\r\n"), |name| Some(name.into()));
            assert_eq!(remarks, with_returns);
        });
    }

    #[test]
    fn the_usual_forms() {
        for (printed, expected) in [
            ("my A.java:2: error: no\r\n    x\r\n", "my A.java|2|1|error|-|no"),
            (r"C:\my (1)\a.c:2:3: fatal error: no", r"C:\my (1)\a.c|2|3|fatal|-|no"),
            ("my a.py:2:3:2:9: error: no  [call-arg]\nmy a.py:2:3: note: see", "my a.py|2|3|error|call-arg|no"),
            ("my a.py:2:3: warning[unused] no", "my a.py|2|3|warning|unused|no"),
            ("\x1b[1mmy a.py\x1b[0m:2:3: F401 no", "my a.py|2|3|error|-|F401 no"),
            ("  my a.py:2:3 - error: no", "my a.py|2|3|error|-|no"),
            (" WARN my a.py:2:3-9: no [zero]\n INFO my a.py:1:1: fine", "my a.py|2|3|warning|zero|no"),
            ("my a.ts(2,3): error TS2304: no", "my a.ts|2|3|error|TS2304|no"),
            ("[ERROR] my A.java:[2,3] ';' expected", "my A.java|2|3|fatal|-|';' expected"),
            ("error[E0308]: no\n  --> my a.rs:2:3\n", "my a.rs|2|3|error|E0308|no"),
            (
                "  File \"my a.py\", line 2, in f\n    g()\n  File \"lib.py\", line 9\nKeyError: 1",
                "my a.py|2|1|fatal|-|KeyError: 1",
            ),
            ("Error: no\n    at lib:1:1\n    at f (my a.js:2:3)\n    at my b.js:1:1", "my a.js|2|1|fatal|-|Error: no"),
            ("___ test_b ___\nmy a.py:9: \n_ _ _ _\nmy a.py:2: KeyError", "my a.py|2|1|error|-|KeyError in test_b"),
            ("other.c:1:1: error: elsewhere\nat 12:30 all is well", ""),
        ] {
            assert_eq!(found(printed), expected, "{printed}");
        }
    }
}
