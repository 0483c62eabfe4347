//! Unified diffs, as `diff -u` and git write them. A hunk's numbers are often wrong, so they never place it.

use std::sync::LazyLock;

use regex::bytes::Captures;

use super::hunk::{Hunk, Mark};
use super::{Effect, FilePatch, PatchError, malformed};

const NO_FILE: &str = "/dev/null";

/// The lines above a file's hunks.
#[derive(Default)]
struct Header {
    /// Old and new. `None` stands for no file.
    names: [Option<String>; 2],
    is_rename: bool,
    has_markers: bool,
    hunks: Vec<Hunk>,
}

pub fn parse(lines: &[&str]) -> Result<Vec<FilePatch>, PatchError> {
    let (mut files, mut index) = (Vec::<Header>::new(), 0);
    while let Some(line) = lines.get(index) {
        let header = files.last_mut().filter(|header| !header.has_markers && header.hunks.is_empty());
        if let Some(names) = line.strip_prefix("diff --git ") {
            // Only where both are the same can they be told apart, and only then does no later line give them.
            let name = names.get(names.len() / 2 + 1..).map(|second| without_side(&unquoted(second), "b/"));
            files.push(Header { names: [name.clone(), name], ..Header::default() });
        } else if opens_file(lines, index) {
            if header.is_none() {
                files.push(Header::default());
            }
            files.last_mut().into_iter().for_each(|header| header.take_markers(&line[4..], &lines[index + 1][4..]));
            index += 1;
        } else if line.starts_with("@@") {
            let Some(file) = files.last_mut() else {
                return malformed(index, "opens a hunk, but no `---` and `+++` lines name its file");
            };
            let (hunk, length) = hunk(lines, index)?;
            file.hunks.push(hunk);
            index += length;
        } else if ["GIT binary patch", "Binary files ", "copy from ", "old mode ", "new file mode 120"]
            .iter()
            .any(|it| line.starts_with(it))
        {
            return malformed(
                index,
                "is of a binary file, a copy, a link or a mode, and only text is patched; leave that out",
            );
        } else if let Some(header) = header {
            header.take_extended(line);
        }
        index += 1;
    }
    Ok(files.into_iter().filter_map(Header::into_patch).collect())
}

/// A removed `-- a` above an added `++ b` looks the same, but for the hunk that follows.
fn opens_file(lines: &[&str], index: usize) -> bool {
    matches!(lines[index..], [old, new, hunk, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@"))
}

/// The hunk that opens at this line, and how many more lines it has.
fn hunk(lines: &[&str], opening: usize) -> Result<(Hunk, usize), PatchError> {
    let heading = lines[opening][2..].split_once("@@").map(|(_, heading)| heading.trim()).filter(|it| !it.is_empty());
    let mut hunk = Hunk { headings: Vec::from_iter(heading.map(str::to_owned)), ..Hunk::default() };
    // `git format-patch` signs with `-- ` and its version.
    let is_signature =
        |at: usize| lines[at] == "-- " && lines.get(at + 1).is_some_and(|it| it.starts_with(char::is_numeric));
    let mut end = opening + 1;
    while end < lines.len() && !opens_file(lines, end) && !is_signature(end) && hunk.take(lines[end]) {
        end += 1;
    }
    let is_opening =
        |at: &usize| lines[*at].starts_with("@@") || lines[*at].starts_with("diff ") || opens_file(lines, *at);
    let mut rest = (end..lines.len()).take_while(|at| !is_opening(at) && !is_signature(*at));
    if rest.any(|at| lines[at].starts_with(['+', '-'])) {
        return malformed(end, "cuts a hunk short; each of a hunk's lines starts with a space, `-` or `+`");
    }
    let blank = lines[opening + 1..end].iter().rev().take_while(|line| line.is_empty()).count();
    hunk.lines.truncate(hunk.lines.len() - blank);
    match hunk.lines.iter().all(|(mark, _)| *mark == Mark::Kept) {
        true => malformed(opening, "opens a hunk that changes nothing"),
        false => Ok((hunk, end - opening - 1)),
    }
}

impl Header {
    fn take_markers(&mut self, old: &str, new: &str) {
        let name = |marker: &str| {
            Some(unquoted(marker.split('\t').next().unwrap_or(marker).trim_end())).filter(|it| it != NO_FILE)
        };
        let names = [(name(old), "a/"), (name(new), "b/")];
        // A folder may be called `a`.
        let has_sides = names.iter().all(|(name, side)| name.as_ref().is_none_or(|name| name.starts_with(side)));
        self.names =
            names.map(|(name, side)| name.map(|name| if has_sides { without_side(&name, side) } else { name }));
        (self.has_markers, self.is_rename) = (true, self.is_rename || has_sides);
    }

    fn take_extended(&mut self, line: &str) {
        for (start, side) in [("rename from ", 0), ("rename to ", 1)] {
            if let Some(name) = line.strip_prefix(start) {
                (self.names[side], self.is_rename) = (Some(unquoted(name)), true);
            }
        }
        for (start, side) in [("new file mode ", 0), ("deleted file mode ", 1)] {
            self.names[side].take_if(|_| line.starts_with(start));
        }
    }

    fn into_patch(self) -> Option<FilePatch> {
        let (file, effect) = match self.names {
            [Some(old), Some(to)] if self.is_rename && old != to => (old, Effect::Move { to }),
            // `diff -u a.py.orig a.py` moves nothing.
            [Some(old), Some(new)] => (if new.starts_with(&old) { old } else { new }, Effect::Update),
            [Some(old), None] => (old, Effect::Delete),
            [None, new] => (new?, Effect::Create),
        };
        Some(FilePatch { file, effect, hunks: self.hunks })
    }
}

fn without_side(name: &str, side: &str) -> String {
    name.strip_prefix(side).unwrap_or(name).to_owned()
}

/// git quotes a name with an accent, and writes its bytes in octal.
fn unquoted(name: &str) -> String {
    static ESCAPE: LazyLock<regex::bytes::Regex> =
        LazyLock::new(|| regex::bytes::Regex::new(r"\\([0-3][0-7]{2}|.)").expect("a valid pattern"));
    let Some(inner) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return name.to_owned() };
    let byte = |escape: &Captures| match &escape[1] {
        octal @ [b'0'..=b'3', _, _] => vec![octal.iter().fold(0, |byte, digit| byte * 8 + (digit - b'0'))],
        b"t" => vec![b'\t'],
        other => other.to_vec(),
    };
    String::from_utf8_lossy(&ESCAPE.replace_all(inner.as_bytes(), byte)).into_owned()
}
