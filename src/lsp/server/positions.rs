//! Positions as a server counts them, and as dryfit does: a line ends only where its text shows a line feed, and a BOM
//! takes no column.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::lsp::{Profile, path_of};
use crate::text::{Position, Source};

/// A server gets these back as it sent them.
const OPAQUE_FIELDS: [&str; 2] = ["data", "arguments"];

#[derive(Clone, Copy)]
pub enum Direction {
    ToServer,
    FromServer,
}

/// Where the server's count parts from dryfit's in one text.
struct Deviations {
    bom_columns: u32,
    /// Where each line starts that only the server sees.
    starts: Vec<Position>,
    /// The text as dryfit and as the server see it, where only dryfit ends lines at its lone carriage returns.
    views: Option<[Source; 2]>,
}

impl Deviations {
    /// The text of an open file is sent with no BOM.
    fn of((source, is_open): &(Source, bool), profile: &Profile) -> Self {
        let starts = extra_line_starts(source.text(), profile).map(|offset| source.position(offset)).collect();
        let is_joined = source.hides_returns() && !is_open && !profile.line_ends.contains(&'\r');
        let views = is_joined.then(|| [source.clone(), Source::new(source.stored())]);
        Self { bom_columns: u32::from(profile.counts_bom && source.has_utf8_bom() && !is_open), starts, views }
    }

    fn apply(&self, position: Position, direction: Direction) -> Position {
        match (&self.views, direction) {
            (None, _) => self.recount(position, direction),
            (Some([own, theirs]), Direction::ToServer) => {
                self.recount(theirs.position(own.offset(position)), direction)
            }
            (Some([own, theirs]), Direction::FromServer) => {
                own.position(theirs.offset(self.recount(position, direction)))
            }
        }
    }

    fn recount(&self, position: Position, direction: Direction) -> Position {
        let Position { line, character } = position;
        match direction {
            Direction::ToServer => {
                let passed = self.starts.partition_point(|start| *start <= position);
                let character = match self.starts[..passed].last().filter(|start| start.line == line) {
                    Some(start) => character - start.character,
                    None if line == 0 => character + self.bom_columns,
                    None => character,
                };
                Position { line: line + passed as u32, character }
            }
            Direction::FromServer => {
                let numbered = self.starts.iter().zip(1..);
                match numbered.take_while(|(start, count)| start.line + count <= line).last() {
                    Some((start, count)) if start.line + count == line => {
                        Position { line: start.line, character: start.character.saturating_add(character) }
                    }
                    Some((_, count)) => Position { line: line - count, character },
                    None if line == 0 => Position { line, character: character.saturating_sub(self.bom_columns) },
                    None => position,
                }
            }
        }
    }
}

/// The offsets that follow a line end of the server's which is none of dryfit's.
pub fn extra_line_starts<'a>(text: &'a str, profile: &'a Profile) -> impl Iterator<Item = usize> + 'a {
    let mut starts: Vec<_> = profile
        .line_ends
        .iter()
        .flat_map(|end| text.match_indices(*end))
        .filter(|(at, _)| !text[*at..].starts_with("\r\n"))
        .map(|(at, end)| at + end.len())
        .collect();
    starts.sort_unstable();
    starts.into_iter()
}

pub struct Recount<'a, Read> {
    profile: &'a Profile,
    direction: Direction,
    /// Gives the text that the server sees at a path, and whether the file is open.
    read: Read,
    known: HashMap<PathBuf, Option<Deviations>>,
}

impl<'a, Read: Fn(&Path) -> Option<(Source, bool)>> Recount<'a, Read> {
    pub fn new(profile: &'a Profile, direction: Direction, read: Read) -> Self {
        Self { profile, direction, read, known: HashMap::new() }
    }

    /// Changes every position in a message. One that lies under no URI is in `file`.
    pub fn message(&mut self, value: &mut Value, file: Option<&Path>) {
        if value.get("character").is_some() {
            return self.position(value, file).unwrap_or_default();
        }
        let uri = value.get("uri").or(value.get("targetUri")).or(value.pointer("/textDocument/uri"));
        let named = uri.and_then(Value::as_str).and_then(path_of);
        let file = named.as_deref().or(file);
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.message(item, file)),
            Value::Object(fields) => {
                for (key, field) in fields.iter_mut().filter(|(key, _)| !OPAQUE_FIELDS.contains(&key.as_str())) {
                    self.message(field, path_of(key).as_deref().or(file));
                }
            }
            _ => {}
        }
    }

    fn position(&mut self, value: &mut Value, file: Option<&Path>) -> Option<()> {
        let of = |file: &PathBuf| Some(Deviations::of(&(self.read)(file)?, self.profile));
        let deviations = self.known.entry(file?.to_owned()).or_insert_with_key(of).as_ref()?;
        *value = json!(deviations.apply(Position::deserialize(&*value).ok()?, self.direction));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Home;
    use crate::lsp::Profiles;

    /// Where the server for that file has the `x`, which must map back to dryfit's own place.
    fn place_of_x(file: &str, text: &str) -> (u32, u32) {
        let profiles = Profiles::load(&Home::at(tempfile::tempdir().unwrap().path()));
        let source = Source::decode(text.as_bytes()).unwrap();
        let deviations = Deviations::of(&(source.clone(), false), profiles.for_file(Path::new(file)).unwrap());
        let own = source.position(source.text().find('x').unwrap());
        let theirs = deviations.apply(own, Direction::ToServer);
        assert_eq!(deviations.apply(theirs, Direction::FromServer), own);
        (theirs.line, theirs.character)
    }

    #[test]
    fn each_server_counts_its_own_line_ends_and_bom() {
        assert_eq!(place_of_x("a.py", "\u{feff}a x"), (0, 3));
        assert_eq!(place_of_x("a.py", "\u{feff}a\rb\r x"), (2, 1));
        assert_eq!(place_of_x("a.py", "a\rb\r\n\u{2028}x"), (2, 1));
        assert_eq!(place_of_x("a.ts", "\u{feff}x"), (0, 0));
        assert_eq!(place_of_x("a.ts", "a\u{2028}b\n\u{2029}\r x\u{2028}"), (4, 1));
        assert_eq!(place_of_x("a.go", "a\rx"), (0, 2));
        assert_eq!(place_of_x("a.go", "a\nb\rx\n"), (1, 2));
    }
}
