//! Refusing the steps that would overwrite what has changed since the client read it.

use std::collections::HashMap;

use super::sightings::{Sightings, within};
use super::step::{Action, Step};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::Search;
use crate::syntax::{Depth, Parsed, Symbol};

/// The refusal shows all that has changed, so the same steps pass the next time.
pub(super) fn ensure_seen(steps: &[Step], sightings: &Sightings, search: &Search) -> Result<(), Error> {
    let (mut names, mut texts, mut files) = (Vec::new(), Vec::new(), HashMap::new());
    for (given, action) in steps.iter().filter_map(|step| Some((*step.action.paths().first()?, &step.action))) {
        let read = |path: WorkspacePath| Some((search.parse(&path).ok()?, path));
        let file = || search.reader.boundary.resolve(given).ok().filter(|path| sightings.knows(path));
        let Some((parsed, path)) = files.entry(given).or_insert_with(|| file().and_then(read)) else { continue };
        let (part, symbols) = overwritten(parsed, action);
        for symbol in symbols.into_iter().filter(|symbol| sightings.is_outdated(path, parsed, symbol, part)) {
            sightings.note(path, parsed, symbol, Depth::Full);
            names.push(format!("{} in {path}", parsed.outline().target(symbol)));
            texts.push(parsed.read(symbol, Depth::Full));
        }
    }
    if names.is_empty() { Ok(()) } else { Err(Error::ChangedSinceRead { names, texts }) }
}

/// Outermost first.
fn overwritten<'a>(parsed: &'a Parsed, action: &Action) -> (Depth, Vec<&'a Symbol>) {
    let (part, mut symbols) = match action {
        Action::Delete { .. } | Action::Create { overwrites: true, .. } => {
            (Depth::Full, parsed.outline().targets().collect())
        }
        Action::ChangeSignature { target, .. } => (Depth::Signature, parsed.outline().candidates(target)),
        Action::Edit { operation, arguments, .. } => {
            let named = || parsed.outline().candidates(arguments.target.as_deref().unwrap_or_default());
            match operation.overwrites {
                Some(Depth::Full) => (Depth::Full, named().into_iter().flat_map(|it| within(parsed, it)).collect()),
                Some(part) => (part, named()),
                None => (Depth::Full, Vec::new()),
            }
        }
        _ => (Depth::Full, Vec::new()),
    };
    symbols.sort_by_key(|symbol| (symbol.range.start, std::cmp::Reverse(symbol.range.end)));
    (part, symbols)
}
