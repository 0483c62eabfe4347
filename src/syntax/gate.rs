//! The syntax gate: what is wrong with a file, and which of that an edit has caused.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::path::Path;

use tree_sitter::Node;

use super::Parsed;
use super::data::{Dialect, recovery};
use super::nodes::walk;
use super::parsed::Change;
use super::symbol::touches;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub range: Range<usize>,
    pub message: String,
}

impl Parsed {
    /// What is wrong with the file, in file order.
    pub fn problems(&self) -> &[Problem] {
        self.problems.get_or_init(|| {
            if self.language().has_stray_returns(self.text()) {
                return self.with_source(self.source().with_returns_as_feeds()).problems().to_vec();
            }
            let mut problems = match self.reading() {
                None => self.grammar_problems(),
                Some(reading) if reading.stop.is_some() || self.has_error() => {
                    reading.errors.into_iter().chain(reading.stop).collect()
                }
                Some(reading) => [reading.errors, self.mistakes()].concat(),
            };
            problems.sort_by_key(|problem| problem.range.start);
            problems.dedup();
            problems
        })
    }

    /// What is wrong although the grammar lets it through.
    fn mistakes(&self) -> Vec<Problem> {
        self.language().hooks.check.map(|check| check(self)).unwrap_or_default()
    }

    pub(super) fn grammar_problems(&self) -> Vec<Problem> {
        let mut problems = self.mistakes();
        walk(self.tree().root_node(), |node| {
            problems.extend(self.unparsed(node));
            node.has_error()
        });
        problems
    }

    /// Why the outline may lack a symbol.
    pub(super) fn obstacle(&self) -> Option<String> {
        let problems = self.has_error().then(|| self.grammar_problems())?;
        let line = self.source().line_of(problems.iter().map(|problem| problem.range.start).min()?) + 1;
        let what = if self.is_beyond_grammar() { "syntax that dryfit's grammar lacks" } else { "parse errors" };
        Some(format!("{what} from line {line} on"))
    }

    fn unparsed(&self, node: Node) -> Option<Problem> {
        let (text, range) = (self.text(), node.byte_range());
        let range = text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end);
        let message = if node.is_missing() {
            format!("syntax error: missing `{}`", node.kind())
        } else if node.is_error() {
            error_at(&text[range.clone()])
        } else if node.has_error() && !super::nodes::children(node).any(|child| child.has_error()) {
            // What is missing is a token that the tree does not show, such as a line end.
            "syntax error: something is missing here".to_owned()
        } else {
            return None;
        };
        Some(Problem { range, message })
    }
}

fn error_at(code: &str) -> String {
    const QUOTED: usize = 40;
    let code = code.trim_start();
    format!("syntax error at `{}`", code[..code.floor_char_boundary(QUOTED)].lines().next().unwrap_or_default().trim())
}

/// The problems of `after` that `before` did not have. Old ones never count, wherever they move.
pub fn gate(before: Option<&Parsed>, after: &Parsed) -> Vec<Problem> {
    let Some(before) = before.filter(|_| !after.problems().is_empty()) else { return after.problems().to_vec() };
    if before.reading().is_none_or(|reading| reading.stop.is_none()) {
        return unmatched(before, before.problems(), after, after.problems());
    }
    let change = Change::between(before.text().as_bytes(), after.text().as_bytes());
    if let Some(stop) = recovery::new_stop(before, after, change) {
        return vec![stop];
    }
    // What else is found in a broken file counts only where the edit wrote.
    let others = |file: &Parsed| [file.mistakes(), file.reading().unwrap_or_default().errors].concat();
    let mut new = unmatched(before, &others(before), after, &others(after));
    new.retain(|problem| touches(&problem.range, &(change.start..change.new_end)));
    new
}

/// The same, with the extensions of its format that the file at `path` may not have.
pub fn gate_at(path: &Path, before: Option<&Parsed>, after: &Parsed) -> Vec<Problem> {
    let mut problems = gate(before, after);
    let dialect = after.language().hooks.format.as_ref().map_or(Dialect::Extended, |format| (format.dialect)(path));
    let extensions = |file: &Parsed| file.reading().map(|reading| reading.extensions).unwrap_or_default();
    let new = if dialect == Dialect::Extended { Vec::new() } else { extensions(after) };
    match before.filter(|_| !new.is_empty()).map(|before| (before, extensions(before))) {
        None => problems.extend(new),
        Some((_, old)) if dialect == Dialect::Unknown && !old.is_empty() => {}
        Some((before, old)) => problems.extend(unmatched(before, &old, after, &new)),
    }
    problems
}

fn unmatched(before: &Parsed, old: &[Problem], after: &Parsed, new: &[Problem]) -> Vec<Problem> {
    let (mut old, mut new) = (Vec::from_iter(old), Vec::from_iter(new));
    let line =
        |file: &Parsed, problem: &Problem| blake3::hash(surroundings(file.text(), problem.range.start).as_bytes());
    cancel(&mut old, &mut new, |p| Some((&p.message, line(before, p))), |p| Some((&p.message, line(after, p))));
    // The same complaint on a line that was edited. A missing token says too little to be told apart so.
    let quoting = |problem: &&'_ Problem| !problem.range.is_empty();
    cancel(&mut old, &mut new, |p| quoting(&p).then_some(&p.message), |p| quoting(&p).then_some(&p.message));
    // Away from the edit, the parser may recover from an old error in another way.
    let change = Change::between(before.text().as_bytes(), after.text().as_bytes());
    let elsewhere = |problem: &Problem, end| (!touches(&problem.range, &(change.start..end))).then_some(());
    cancel(&mut old, &mut new, |p| elsewhere(p, change.old_end), |p| elsewhere(p, change.new_end));
    new.into_iter().map(|problem| from_the_edit_on(after, problem, change.start)).collect()
}

/// The parser may give up on all that surrounds an edit, but the lines above the edit are not to blame.
fn from_the_edit_on(file: &Parsed, problem: &Problem, edit: usize) -> Problem {
    let source = file.source();
    let start = source.text_after(source.line_start(file.text().floor_char_boundary(edit)));
    if problem.range.start >= start || problem.range.end <= start {
        return problem.clone();
    }
    Problem { range: start..problem.range.end, message: error_at(&file.text()[start..]) }
}

/// The line around `offset`, or a part of it where it is very long.
fn surroundings(text: &str, offset: usize) -> &str {
    const REACH: usize = 120;
    let (from, to) = (text.floor_char_boundary(offset.saturating_sub(REACH)), text.floor_char_boundary(offset + REACH));
    let start = text[from..offset].rfind('\n').map_or(from, |at| from + at);
    text[start..text[offset..to].find('\n').map_or(to, |at| offset + at)].trim()
}

/// Drops the old and new problems that pair up by a key.
fn cancel<'p, K: Hash + Eq>(
    old: &mut Vec<&'p Problem>,
    new: &mut Vec<&'p Problem>,
    old_key: impl Fn(&'p Problem) -> Option<K>,
    new_key: impl Fn(&'p Problem) -> Option<K>,
) {
    let mut waiting: HashMap<Option<K>, Vec<&Problem>> = HashMap::new();
    for problem in old.drain(..) {
        waiting.entry(old_key(problem)).or_default().push(problem);
    }
    new.retain(|problem| new_key(problem).and_then(|key| waiting.get_mut(&Some(key))?.pop()).is_none());
    old.extend(waiting.into_values().flatten());
    old.sort_by_key(|problem| problem.range.start);
}
