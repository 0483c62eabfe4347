//! Mutants of which files there are, and of those that describe the build.

use std::collections::HashSet;

use serde_json::json;

use super::code::{any_definition, with_a_line_changed};
use crate::client::{create, delete, text};
use crate::mutation::dialect::marked;
use crate::mutation::mutator::{Mutator, Steps};

/// Of Rust and C++, whose builds read only the files that are listed.
const KEYWORDS: &str = "_ and as async auto await bool box break case catch char class const constexpr continue crate \
    default delete do double dyn else enum explicit export extern false final float fn for friend goto if impl in \
    inline int let long loop macro match mod move mut namespace new noexcept not nullptr operator or override private \
    protected pub public ref return self Self short signed sizeof static static_cast struct super switch template this \
    throw trait true try type typedef typename union unsafe unsigned use using virtual void volatile where while";

/// A copy of a file, or a short one: beside it and listed as it is, or where its importers may find the new one instead.
pub fn creation(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let file = mutator.any_file();
    let old = &mutator.original[&file];
    let path = if mutator.dice.bool() { marked(&file) } else { (mutator.sample.dialect.rival_of)(&file) };
    let package = old.lines().find(|line| line.starts_with("package ")).map(|line| format!("{line}\n\n"));
    let (name, definition) = any_definition(mutator)?;
    let short = format!("{}{definition}\n", package.unwrap_or_default());
    let is_copy = mutator.dice.u8(..3) == 0;
    // Bad syntax is refused on purpose, also in a file that no build reads.
    if !is_copy && (name.starts_with(char::is_numeric) || KEYWORDS.split(' ').any(|keyword| keyword == name)) {
        return None;
    }
    let creation = create(&path, if is_copy { old } else { &short });
    let listing = (mutator.sample.dialect.listing_of)(&file).filter(|_| path == marked(&file));
    let listing = listing.and_then(|[old, new]| {
        let (list, _) = mutator.original.iter().find(|(_, text)| text.contains(&old))?;
        Some(text(list, &old, &new))
    });
    Some([creation].into_iter().chain(listing).collect())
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
    // A key that stands twice is refused on purpose, though a compiler takes the last.
    let has_each_key_once = |json: &String| {
        let keys = Vec::from_iter(json.split("\":").filter_map(|before| before.rsplit('"').next()));
        keys.len() == HashSet::<_>::from_iter(&keys).len()
    };
    let step = |(file, old, new)| text(file, old, new);
    Some(match mutator.dice.u8(..3) {
        0 => vec![step(first)],
        1 if first != second => {
            has_each_key_once(&format!("{} {}", first.2, second.2)).then(|| vec![step(first), step(second)])?
        }
        _ => {
            let (file, old) = mutator.original.get_key_value(*mutator.dice.choice(mutator.sample.mangled)?)?;
            vec![text(file, old, &with_a_line_changed(old, &mut mutator.dice).filter(has_each_key_once)?)]
        }
    })
}
