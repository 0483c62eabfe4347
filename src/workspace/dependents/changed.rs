//! The names through which another file could notice a change.

use std::collections::BTreeSet;
use std::ops::Range;

use similar::DiffTag;

use crate::ops::File;
use crate::syntax::{Kind, Parsed};
use crate::workspace::draft::{FileChange, line_diff};

/// The symbols that the changed lines touch, and every word of a changed line outside all symbols,
/// such as an import or a macro.
pub(super) fn names(change: &FileChange) -> BTreeSet<String> {
    let sides = [&change.before, &change.after];
    let [old, new] = sides.map(|file| file.as_ref().map_or("", |file| file.source().text()));
    let mut names = BTreeSet::new();
    for (_, old, new) in
        line_diff(old, new).ops().iter().map(|op| op.as_tag_tuple()).filter(|hunk| hunk.0 != DiffTag::Equal)
    {
        for (file, lines) in sides.into_iter().zip([old, new]) {
            if let Some(parsed) = file.as_ref().and_then(File::parsed).filter(|_| !lines.is_empty()) {
                let bytes =
                    parsed.source().line_range(lines.start).start..parsed.source().line_range(lines.end - 1).end;
                collect(parsed, bytes, &mut names);
            }
        }
    }
    names
}

fn collect(parsed: &Parsed, changed: Range<usize>, names: &mut BTreeSet<String>) {
    let overlaps = |range: &Range<usize>| range.start <= changed.end && changed.start < range.end;
    let symbols = parsed.outline().symbols().iter().filter(|symbol| symbol.kind != Kind::Module);
    let touched: Vec<_> = symbols.filter(|symbol| overlaps(&symbol.range)).collect();
    names.extend(touched.iter().map(|symbol| symbol.name.to_string()));
    if touched
        .iter()
        .any(|symbol| symbol.range.contains(&changed.start) && changed.end <= symbol.range.end && symbol.body.is_some())
    {
        return;
    }
    // The members of an enum are no symbols, so a symbol without a body counts by its words too.
    let in_function = |at: usize| {
        touched.iter().any(|symbol| matches!(symbol.kind, Kind::Function | Kind::Method) && symbol.range.contains(&at))
    };
    let loose = parsed.identifiers().filter(|word| overlaps(word) && !in_function(word.start));
    names.extend(loose.map(|word| parsed.source().text()[word].to_owned()));
}
