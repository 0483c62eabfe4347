//! What clang prints about a text, as data. Pure.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

/// The flags under which clang prints what [`read`] understands. It prints fixes only with quoted code.
#[rustfmt::skip]
pub const FORM: &[&str] = &[
    "-fno-crash-diagnostics", "-fcaret-diagnostics-max-lines=1", "-ferror-limit=0", "-fdiagnostics-parseable-fixits",
    "-fdiagnostics-show-note-include-stack", "-Xclang", "-fno-diagnostics-use-presumed-location",
];

static SAID: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:(.+?):(\d+):(\d+): |[^ ]+: )??(fatal error|error|warning|note): (.*?)(?: \[(-W[^ \]]*)\])?$";
    Regex::new(pattern).expect("a valid pattern")
});
static ENTERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^In (?:file included|module '[^']*' imported) from (.+):(\d+):$").expect("a valid pattern")
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^ +\d* \|").expect("a valid pattern"));
static FIX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^fix-it:".*":\{(\d+):(\d+)-(\d+):(\d+)\}:"(.*)"$"#).expect("a valid pattern"));

/// A line and a column in bytes, both counted from 0.
pub type Point = (u32, u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    pub point: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Note,
    Warning,
    Error,
    /// clang reports nothing after it.
    Fatal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub level: Level,
    /// `None` for a complaint about the command.
    pub place: Option<Place>,
    pub text: String,
    /// The warning that it is, or was before `-Werror`, as in `-Wunused-variable`.
    pub warning: Option<String>,
    /// The includes and imports by which the compiler came to its file, the outermost first.
    pub entries: Vec<Place>,
    pub notes: Vec<Self>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fix {
    pub from: Point,
    pub to: Point,
    pub text: String,
}

impl Message {
    pub fn is_error(&self) -> bool {
        self.level >= Level::Error
    }
}

/// `locate` gives the file that clang means by a name.
pub fn read(printed: &str, locate: impl Fn(&str) -> PathBuf) -> Vec<Message> {
    let number = |found: &Captures, group| found.get(group).and_then(|it| it.as_str().parse::<u32>().ok());
    let point = |found: &Captures, line, column| {
        let from_zero = |group| number(found, group).unwrap_or(1).saturating_sub(1);
        (from_zero(line), from_zero(column))
    };
    let (mut messages, mut entered, mut last) = (Vec::<Message>::new(), Vec::new(), (None, Vec::new()));
    for line in printed.lines().filter(|line| !QUOTED.is_match(line)) {
        if let Some(found) = ENTERED.captures(line) {
            entered.push(Place { file: locate(&found[1]), point: point(&found, 2, 3) });
        } else if let Some(found) = FIX.captures(line) {
            let fix = Fix { from: point(&found, 1, 2), to: point(&found, 3, 4), text: found[5].to_owned() };
            if let Some(message) = messages.last_mut() {
                message.notes.last_mut().map_or(&mut message.fixes, |note| &mut note.fixes).push(fix);
            }
        } else if let Some(found) = SAID.captures(line) {
            let place = found.get(1).map(|file| Place { file: locate(file.as_str()), point: point(&found, 2, 3) });
            // clang does not repeat the way to a file that its last message was in.
            let file = place.as_ref().map(|place| place.file.clone());
            if !entered.is_empty() || file != last.0 {
                last = (file, std::mem::take(&mut entered));
            }
            let message = Message {
                level: level_of(&found[4]),
                place,
                text: found[5].to_owned(),
                warning: found.get(6).and_then(|flags| flags.as_str().rsplit(',').next()).map(String::from),
                entries: last.1.clone(),
                notes: Vec::new(),
                fixes: Vec::new(),
            };
            match messages.last_mut() {
                Some(before) if message.level == Level::Note => before.notes.push(message),
                _ => messages.push(message),
            }
        }
    }
    messages.retain(|message| message.level > Level::Note);
    messages
}

fn level_of(word: &str) -> Level {
    match word {
        "note" => Level::Note,
        "warning" => Level::Warning,
        "error" => Level::Error,
        _ => Level::Fatal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_keep_their_places_ways_notes_and_fixes() {
        let printed = "In file included from a.cpp:2:\nC:\\p (1)\\b.h:3:7: error: no: x\n\
            fix-it:\"C:\\\\p (1)\\\\b.h\":{3:7-3:8}:\"y\"\nC:\\p (1)\\b.h:4:1: error: error: unused [-Werror,-Wunused]\n\
            a.cpp:1:1: note: here\nclang++: error: unknown flag\na.cpp:9:1: fatal error: 'x' file not found\n\
            \x20   9 | // b.cpp:1:1: error: quoted\n4 errors generated.\n";
        let [first, second, driver, fatal] = &read(printed, |name| name.into())[..] else { panic!() };
        assert_eq!(first.place, Some(Place { file: r"C:\p (1)\b.h".into(), point: (2, 6) }));
        assert_eq!((&*first.text, &*first.fixes[0].text, first.entries[0].point), ("no: x", "y", (1, 0)));
        assert_eq!((&*second.text, second.warning.as_deref()), ("error: unused", Some("-Wunused")));
        assert_eq!((&second.entries, &*second.notes[0].text), (&first.entries, "here"));
        assert_eq!((&driver.place, &*driver.text), (&None, "unknown flag"));
        assert_eq!((fatal.level, fatal.entries.len()), (Level::Fatal, 0));
    }

    #[test]
    fn fuzzed_output_gives_only_messages_that_it_holds() {
        let samples = [
            "In file included from a.cpp:2:\nñ.h:3:7: error: no [-Werror,-Wunused]\nfix-it:\"ñ.h\":{3:7-3:8}:\"y\"\n",
            "a.cpp:1:1: note: here\r\nclang++: fatal error: x\n    9 | // b.cpp:1:1: error: quoted\n",
        ];
        crate::fuzz::run(&samples, |printed| {
            let messages = read(printed, |name| name.into());
            assert!(messages.iter().all(|it| it.level > Level::Note && printed.contains(&it.text)));
        });
    }
}
