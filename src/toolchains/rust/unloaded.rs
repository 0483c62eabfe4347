//! Errors that may only show that the server could not load a package's dependencies.

use std::path::Path;
use std::sync::Arc;

use super::{crates, imports};
use crate::check::{Finding, Suspect, Weight};
use crate::text::{Word, Words, words_in};

const REASON: &str = "errors that a dependency may explain were not counted, since rust-analyzer could not load any; \
                      run `cargo fetch`, and restart dryfit";

/// New code can reach a dependency without naming it, as by a trait's method. Old code was judged in the same
/// blindness before the edit, so its new error is real unless it is about a name that a dependency provides.
pub fn weigh(suspect: &Suspect<'_>, files: impl FnOnce() -> Vec<Arc<Path>>) -> Option<Weight> {
    let Suspect { error, texts, is_written, .. } = *suspect;
    if !error.diagnostic.as_ref()?.lacks_libraries || is_certain(error) {
        return None;
    }
    let dependencies = crates::dependencies_of(texts, &error.path);
    let is_imported = || {
        let Ok(source) = texts.source(&error.path) else { return false };
        let spelt = &source.text()[source.offset(error.range.start)..source.offset(error.range.end)];
        let Some(name) = words_in(spelt).last().map(Word::of) else { return false };
        let mut sources = files().into_iter().filter_map(|file| texts.source(&file).ok());
        sources.any(|source| Words::of(imports::from(source.text(), &dependencies)).has(name))
    };
    (!dependencies.is_empty() && (is_written || is_imported())).then(|| Weight::Blind(REASON.to_owned()))
}

/// Bad syntax, or two known types that differ. An unknown macro that returns early seems to yield `()`.
fn is_certain(error: &Finding) -> bool {
    match error.code.as_deref() {
        Some("E0308") => !error.message.contains("()") && !error.message.contains("{unknown}"),
        code => code == Some("syntax-error"),
    }
}
