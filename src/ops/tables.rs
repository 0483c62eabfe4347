//! Where new text goes among tables with headers. A header takes all the pairs and subtables that follow it.

use super::insertion::Side;
use crate::syntax::{Fragment, Parsed, Symbol};

/// The symbol beside which `content` can stand without taking anything over, as near to `anchor` as may be.
pub fn slot<'f>(file: &'f Parsed, anchor: &'f Symbol, side: Side, content: &str) -> (&'f Symbol, Side) {
    let is_table = |file: &Parsed, symbol: &Symbol| file.value(symbol).is_none();
    let has_header = || {
        let fragment = Fragment::new(file.language(), content, false);
        fragment.definitions().first().is_some_and(|first| is_table(fragment.parsed(), first))
    };
    if !file.language().conventions.tables || !has_header() {
        return (anchor, side);
    }
    let outline = file.outline();
    let top = outline.members(None);
    let last = match outline.parent(anchor) {
        Some(table) => table,
        None if !is_table(file, anchor) => top.iter().rfind(|pair| !is_table(file, pair)).unwrap_or(&anchor),
        None if side == Side::Before => return (anchor, side),
        None => anchor,
    };
    let subtables = outline.implying(&outline.path(last));
    let is_subtable = |table: &&&Symbol| subtables.iter().any(|(subtable, _)| std::ptr::eq(*subtable, **table));
    let later = top.iter().filter(|table| table.range.start > last.range.start);
    (later.take_while(is_subtable).last().unwrap_or(&last), Side::After)
}
