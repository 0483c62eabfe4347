//! Tells a new error from old ones, although the parser gives up at the first: its line is blanked, and it starts again.

use crate::syntax::parsed::Change;
use crate::syntax::{Parsed, Problem};

const ROUNDS: usize = 20;
/// How much all rounds together may read of one file.
const BYTES: usize = 16 << 20;

struct Stops {
    found: Vec<Problem>,
    /// Whether the file is sound without their lines. If not, most of them only follow from the first.
    are_all: bool,
}

impl Stops {
    fn of(file: &Parsed) -> Self {
        let (source, mut text, mut found) = (file.source(), file.text().to_owned(), Vec::new());
        for _ in 0..(BYTES / text.len().max(1)).clamp(2, ROUNDS) {
            let format = file.language().hooks.format.as_ref();
            let Some(stop) = format.and_then(|format| (format.read)(&text)?.stop) else {
                return Self { found, are_all: true };
            };
            let start = source.line_start(file.text().floor_char_boundary(stop.range.start));
            let line = start..source.line_end(start);
            if !found.is_empty() && text[line.clone()].trim().is_empty() {
                break;
            }
            found.push(Problem { range: super::character_at(file.text(), stop.range.start), ..stop });
            text.replace_range(line.clone(), &" ".repeat(line.len()));
        }
        Self { found, are_all: false }
    }
}

/// The first error that the edit is certainly to blame for, in a file at which the parser gave up before.
pub fn new_stop(before: &Parsed, after: &Parsed, change: Change) -> Option<Problem> {
    let (old, new) = (Stops::of(before), Stops::of(after));
    let first_old = old.found.first()?.range.start;
    let count = |stops: &Stops, like: &Problem| stops.found.iter().filter(|own| own.message == like.message).count();
    let grammar_agrees = after.grammar_problems().len() > before.grammar_problems().len();
    let is_new = |(round, stop): &(usize, &Problem)| {
        let (at, line) = (stop.range.start, after.source().line_at(stop.range.start));
        if *round == 0 && first_old >= change.old_end && after.source().next_line(at) <= change.map(first_old) {
            return true;
        }
        let was_there = |own: &Problem| before.source().line_at(own.range.start) == line;
        let is_written = after.source().next_line(at) > change.start && after.source().line_start(at) <= change.new_end;
        !old.found.iter().any(was_there)
            && count(&new, stop) > count(&old, stop)
            && (old.are_all && count(&old, stop) == 0 || is_written && grammar_agrees)
    };
    new.found.iter().enumerate().find(is_new).map(|(_, stop)| stop.clone())
}
