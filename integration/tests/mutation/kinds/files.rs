//! Mutants of which files there are, and of those that describe the build.

use serde_json::json;

use super::code::{any_definition, with_a_line_changed};
use crate::client::{create, delete, text};
use crate::mutation::dialect::stem;
use crate::mutation::mutator::{MARK, Mutator, Steps};

/// A copy of a file, or a short one: beside it, or where its importers may find the new one instead.
pub fn creation(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let file = mutator.any_file();
    let old = &mutator.original[&file];
    let path = if mutator.dice.bool() { marked(&file) } else { (mutator.sample.dialect.rival_of)(&file) };
    let package = old.lines().find(|line| line.starts_with("package ")).map(|line| format!("{line}\n\n"));
    let short = format!("{}{}\n", package.unwrap_or_default(), any_definition(mutator)?);
    Some(vec![create(&path, if mutator.dice.u8(..3) == 0 { old } else { &short })])
}

pub fn deletion(mutator: &mut Mutator<'_>) -> Option<Steps> {
    Some(vec![delete(&mutator.any_file())])
}

/// To a new name or another file's folder. One time in three, by steps that mend no import.
pub fn relocation(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let (file, other) = (mutator.any_file(), mutator.any_file());
    let name = |path: &str| path.rfind('/').map_or(0, |slash| slash + 1);
    let to = if mutator.dice.bool() {
        marked(&file)
    } else {
        marked(&format!("{}{}", &other[..name(&other)], &file[name(&file)..]))
    };
    Some(match mutator.dice.u8(..3) {
        0 => vec![create(&to, &mutator.original[&file]), delete(&file)],
        _ => vec![json!({"op": "move_file", "file": file, "to": to})],
    })
}

/// One or two of the sample's own changes, or any line of a file that it lets be mangled.
pub fn settings(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let mut any = || mutator.dice.choice(mutator.sample.settings).copied();
    let (first, second) = (any()?, any()?);
    let step = |(file, old, new)| text(file, old, new);
    Some(match mutator.dice.u8(..3) {
        0 => vec![step(first)],
        1 => vec![step(first), step(second)],
        _ => {
            let (file, old) = mutator.original.get_key_value(*mutator.dice.choice(mutator.sample.mangled)?)?;
            vec![text(file, old, &with_a_line_changed(old, &mut mutator.dice)?)]
        }
    })
}

pub fn marked(file: &str) -> String {
    let at = file.rfind('/').map_or(0, |slash| slash + 1) + stem(file).len();
    format!("{}{MARK}{}", &file[..at], &file[at..])
}
