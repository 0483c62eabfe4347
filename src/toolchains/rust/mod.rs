//! Rust. Traits and macros reach code that spells none of their names, so no change is plain.

mod crates;
mod generated;

use std::path::Path;

use async_trait::async_trait;

use crate::check::{Declaration, Graph, Suspect, Toolchain, Weight};
use crate::error::Error;
use crate::files::{FileChange, Texts};
use crate::syntax::Parsed;
use crate::text::Source;

pub struct Rust;

#[async_trait(?Send)]
impl Toolchain for Rust {
    fn owns(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "rs")
    }

    fn may_read(&self, path: &Path) -> bool {
        path.ends_with(crates::MANIFEST)
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        Ok(crates::graph(texts, texts.files(|path| self.owns(path))))
    }

    fn links_alike(&self, _: &Path, before: &Source, after: &Source) -> bool {
        let named = |source| Vec::from_iter(crates::files_named(source).map(|(name, ..)| name));
        named(before) == named(after)
    }

    fn is_import_at(&self, file: &Parsed, offset: usize) -> bool {
        file.is_code_at(offset)
    }

    fn declarations(&self, _: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        Some(vec![Declaration::of(file, file.tree().root_node(), |_| false)])
    }

    fn changes_settings(&self, path: &Path, _: &FileChange) -> bool {
        self.may_read(path)
    }

    fn weigh(&self, suspect: &Suspect<'_>) -> Weight {
        generated::weigh(suspect, || suspect.texts.files(|path| self.owns(path)))
    }
}
