//! The kinds of mutant, each with its weight.

mod code;
mod files;
mod link;
mod whole;

use super::mutator::{Mutator, Steps};

pub type Kind = (&'static str, usize, fn(&mut Mutator<'_>) -> Option<Steps>);

pub const ALL: &[Kind] = &[
    ("a line", 4, code::line),
    ("a definition", 4, code::definition),
    ("a body", 3, code::body),
    ("a parameter", 3, code::parameter),
    ("a type", 5, code::retyping),
    ("a deletion", 2, code::deletion),
    ("an addition", 3, code::addition),
    ("an import", 2, code::import),
    ("a word replaced in one file", 2, code::local_rename),
    ("a word replaced in every file", 2, code::rename),
    ("a symbol moved by hand", 1, code::relocation),
    ("several", 3, several),
    ("a file created", 2, files::creation),
    ("a file deleted", 1, files::deletion),
    ("a file moved", 2, files::relocation),
    ("a build file", 2, files::settings),
    ("change_signature", 2, whole::signature),
    ("move_symbol", 2, whole::relocation),
    ("rename", 2, whole::rename),
];

pub const OF_THE_LINK: &[Kind] = &[
    ("a function deleted", 3, link::deletion),
    ("a function copied", 2, link::copy),
    ("a function added", 4, link::addition),
    ("a function's linkage", 2, link::linkage),
];

fn several(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let parts: Option<Vec<_>> = (0..2).map(|_| mutator.any_of(ALL).1).collect();
    Some(parts?.concat())
}

fn words(text: &str) -> Vec<&str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty()).collect()
}
