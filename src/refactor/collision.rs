//! Finding a rename that would merge two names. That often compiles, and pyright does not look for it.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Error;
use crate::files::WorkspacePath;
use crate::syntax::{Kind, Parsed, Symbol};

/// Each file comes as it was before the rename, and as it is after.
pub(super) fn refuse(
    files: &[(&WorkspacePath, Arc<Parsed>, Arc<Parsed>)],
    old_name: &str,
    new_name: &str,
) -> Result<(), Error> {
    let files: Vec<_> =
        files.iter().map(|(path, old, new)| (path, old, renamed_words(old, new, old_name, new_name))).collect();
    let is_member = |(_, parsed, renamed): &(_, &Arc<Parsed>, Vec<_>)| {
        renamed_symbols(parsed, renamed).any(|symbol| matches!(symbol.kind, Kind::Method | Kind::Field))
    };
    let is_member = files.iter().any(is_member);
    for (path, parsed, renamed) in files {
        // Where variables are declared, servers see a captured name themselves.
        let declares_by_use = parsed.language().name == "python" && !is_member;
        let captured = || declares_by_use.then(|| captured_word(parsed, &renamed, new_name)).flatten();
        if let Some(taken) = taken_sibling(parsed, &renamed, new_name).or_else(captured) {
            let line = parsed.source().line_of(taken.start) + 1;
            return Err(Error::Refused(format!(
                "name collision: {new_name} already exists in that scope, at {path}:{line}; nothing was written, so choose another name"
            )));
        }
    }
    Ok(())
}

/// The identifiers of `before` that the rename changed. It changes no other, so the two lists run in step.
fn renamed_words(before: &Parsed, after: &Parsed, old_name: &str, new_name: &str) -> Vec<Range<usize>> {
    let is_renamed =
        |(old, new): &(Range<usize>, Range<usize>)| word(before, old) == old_name && word(after, new) == new_name;
    before.identifiers().zip(after.identifiers()).filter(is_renamed).map(|(old, _)| old).collect()
}

fn word<'a>(parsed: &'a Parsed, range: &Range<usize>) -> &'a str {
    &parsed.source().text()[range.clone()]
}

fn renamed_symbols<'a>(parsed: &'a Parsed, renamed: &'a [Range<usize>]) -> impl Iterator<Item = &'a Symbol> {
    parsed.outline().symbols().iter().filter(|symbol| renamed.contains(&symbol.name_range))
}

fn taken_sibling(parsed: &Parsed, renamed: &[Range<usize>], new_name: &str) -> Option<Range<usize>> {
    let outline = parsed.outline();
    let scope = |symbol: &Symbol| outline.path(symbol).strip_suffix(&*symbol.name).map(str::to_owned);
    let scopes: Vec<_> = renamed_symbols(parsed, renamed).map(scope).collect();
    let taken = outline.symbols().iter().find(|other| *other.name == *new_name && scopes.contains(&scope(other)));
    taken.map(|other| other.name_range.clone())
}

/// An unqualified use of the new name that a renamed one would share a scope with.
fn captured_word(parsed: &Parsed, renamed: &[Range<usize>], new_name: &str) -> Option<Range<usize>> {
    let text = parsed.source().text();
    let is_bare = |range: &Range<usize>| {
        let (before, after) = (text[..range.start].trim_end(), &text[range.end..]);
        let is_keyword_argument = before.ends_with(['(', ',']) && after.starts_with('=') && !after.starts_with("==");
        let is_parameter = parsed
            .outline()
            .enclosing(range.start)
            .and_then(|symbol| symbol.body.as_ref())
            .is_some_and(|body| range.start < body.range.start);
        !before.ends_with('.') && (is_parameter || !is_keyword_argument)
    };
    // A function's own name lies in the scope around it.
    let scope = |range: &Range<usize>| {
        let holds = |symbol: &Symbol| {
            symbol.body.is_some() && symbol.range.contains(&range.start) && symbol.name_range != *range
        };
        parsed.outline().symbols().iter().rposition(holds)
    };
    let scopes: Vec<_> = renamed.iter().filter(|range| is_bare(range)).map(scope).collect();
    parsed
        .identifiers()
        .find(|range| word(parsed, range) == new_name && is_bare(range) && scopes.contains(&scope(range)))
}
