//! Rust. Traits and macros reach code that spells none of their names, so no change is plain.

mod cargo;
mod conditions;
mod crates;
mod features;
mod generated;
mod imports;
mod messages;
mod privacy;
mod unloaded;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;

use crate::check::{Declaration, Exposure, Graph, Suspect, Toolchain, Weight};
use crate::error::Error;
use crate::files::{FileChange, Snapshot, Texts};
use crate::judges::{Appointer, Appointment, Occasion, Stage};
use crate::syntax::Parsed;
use crate::text::Source;

#[derive(Default)]
pub struct Rust {
    platform: cargo::Platform,
}

#[async_trait(?Send)]
impl Toolchain for Rust {
    fn owns(&self, path: &Path) -> bool {
        crates::is_source(path)
    }

    fn may_read(&self, path: &Path) -> bool {
        path.ends_with(crates::MANIFEST)
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        Ok(crates::graph(texts, texts.files(|path| self.owns(path))))
    }

    fn links_alike(&self, _: &Path, before: &Source, after: &Source) -> bool {
        let named = |source| Vec::from_iter(crates::files_named(source).map(|(name, ..)| name));
        named(before) == named(after) && crates::may_name_any_file(before) == crates::may_name_any_file(after)
    }

    fn is_import_at(&self, file: &Parsed, offset: usize) -> bool {
        file.is_code_at(offset)
    }

    fn declarations(&self, _: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        Some(vec![Declaration::of(file, file.tree().root_node(), |_| false)])
    }

    fn is_private_at(&self, file: &Parsed, offset: usize) -> bool {
        privacy::is_private_at(file, offset)
    }

    fn meaning(&self, file: &Parsed, heading: &str) -> Option<String> {
        imports::with_origins(file, heading)
    }

    fn reaches_unnamed(&self, before: &Source, after: &Source) -> Option<Exposure> {
        imports::lose_unspelt(before.text(), after.text())
    }

    fn insiders(&self, graph: &Graph, file: &Arc<Path>) -> Option<BTreeSet<Arc<Path>>> {
        privacy::insiders(graph, file)
    }

    fn changes_settings(&self, path: &Path, _: &FileChange) -> bool {
        self.may_read(path)
    }

    fn weigh(&self, suspect: &Suspect<'_>) -> Weight {
        let files = || suspect.texts.files(|path| self.owns(path));
        unloaded::weigh(suspect, files).unwrap_or_else(|| generated::weigh(suspect, files))
    }
}

#[async_trait(?Send)]
impl Appointer for Rust {
    async fn appoint(&self, occasion: &Occasion<'_>) -> Vec<Appointment> {
        cargo::appoint(occasion, &self.platform).await
    }

    /// The user's settings may name a folder in the workspace.
    async fn variables(&self, _: &Snapshot, stage: &Stage<'_>, _: &Path) -> Vec<(String, String)> {
        let target = stage.launcher().to_guest(&stage.mirror.folder.join("target"));
        let all = [("CARGO_TARGET_DIR", &*target), ("CARGO_BUILD_BUILD_DIR", &target), ("RUSTUP_AUTO_INSTALL", "0")];
        all.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
    }
}
