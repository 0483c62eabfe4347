//! The other commands that compile a file: its second in the database, and those of the project's other builds.

use std::path::Path;
use std::sync::Arc;

use super::Build;
use crate::files::Overlays;
use crate::toolchains::cpp::command::{Command, Commands, FileKind, other_databases};
use crate::toolchains::cpp::modules::{Effort, Sources, View};

/// A further command of a file, with the view in which its imports are found.
pub struct Variant {
    pub view: Arc<View>,
    pub command: Arc<Command>,
}

impl Build {
    /// Those that may give the text another meaning than its first command does.
    pub async fn variants(&self, file: &Path, overlays: &Overlays, with_other_builds: bool) -> Vec<Variant> {
        let view = self.view(overlays);
        let sources = &view.sources;
        let own = sources.commands.own(file).skip(1);
        let mut further = Vec::from_iter(own.map(|command| Variant { view: view.clone(), command: command.clone() }));
        for other in if with_other_builds { self.other_builds().await } else { Vec::new() } {
            let lender = sources.lender(file).filter(|it| other.own(it).next().is_some());
            let lent = lender.filter(|_| FileKind::of(file).is_some_and(FileKind::is_header));
            let lent = lent.map(|lender| Arc::new(other.borrow(file, Some(lender), true)));
            let commands = Vec::from_iter(other.own(file).cloned().chain(lent));
            let its = Sources::new(self.site.clone(), other, sources.disk.clone(), sources.listed(), overlays.clone());
            let view = self.view_of(its, Effort::Build);
            further.extend(commands.into_iter().map(|command| Variant { view: view.clone(), command }));
        }
        let mut known = vec![sources.command(file)];
        further.retain(|Variant { command, .. }| {
            let is_new = known.iter().all(|known| known.meaning() != command.meaning());
            known.push(command.clone());
            is_new
        });
        further
    }

    pub fn has_other_builds(&self) -> bool {
        self.chosen_directory().is_none() && !other_databases(&self.site, &self.root, &self.commands().found).is_empty()
    }

    async fn other_builds(&self) -> Vec<Arc<Commands>> {
        let (leading, mut known) = (self.commands(), self.others.lock().await);
        let found = other_databases(&self.site, &self.root, &leading.found).into_iter();
        let mut current = Vec::new();
        for description in found.filter(|_| self.chosen_directory().is_none()) {
            let toolchain = Some(leading.toolchain.clone());
            current.push(match known.iter().find(|old| old.found == description && old.is_current()) {
                Some(old) => old.clone(),
                None => Arc::new(
                    Commands::read(&self.site, &self.root, description, self.clangd.as_deref(), toolchain).await,
                ),
            });
        }
        known.clone_from(&current);
        current
    }
}
