//! Bodies that a macro opens, as in `TEST_F(Suite, Case) { … }`.

use crate::syntax::{Kind, Parsed, Symbol};
use crate::text::words_in;

/// The macro itself stays what it was. What the block defines is named by an argument that no other such block has.
pub fn names<'a>(file: &'a Parsed, block: &'a Symbol) -> Option<Vec<&'a str>> {
    let has_no_type = block.kind == Kind::Function && block.range.start == block.name_range.start;
    let is_macro = has_no_type && !block.name.contains(char::is_lowercase);
    let arguments = |it: &Symbol| Some(words_in(file.text().get(it.name_range.end..it.body.as_ref()?.range.start)?));
    let others = file.outline().symbols().iter().filter(|it| it.name == block.name && it.range != block.range);
    let is_own = |word: &&str| others.clone().filter_map(arguments).flatten().all(|other| other != *word);
    Some(arguments(block).filter(|_| is_macro)?.filter(is_own).collect())
}
