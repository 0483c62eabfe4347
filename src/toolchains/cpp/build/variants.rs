//! The other commands that compile a file: its second in the database, and those of the project's other builds.

use std::path::Path;
use std::sync::Arc;

use super::Build;
use crate::files::Overlays;
use crate::toolchains::cpp::CompileCommand;
use crate::toolchains::cpp::command::{Command, Commands, FileKind, other_databases};

impl Build {
    /// Those that may give the text another meaning than its first command does. A unit that imports modules has none:
    /// its BMIs fit only that command.
    pub async fn further_commands(
        &self,
        file: &Path,
        overlays: &Overlays,
        with_other_builds: bool,
    ) -> Vec<CompileCommand> {
        let view = self.view(overlays);
        let mut commands = vec![view.sources.command(file)];
        let mut further: Vec<Arc<Command>> = view.sources.commands.own(file).skip(1).cloned().collect();
        for other in if with_other_builds { self.other_builds().await } else { Vec::new() } {
            further.extend(other.own(file).cloned());
            let lender = view.sources.lender(file).filter(|it| other.own(it).next().is_some());
            let lent = lender.filter(|_| FileKind::of(file).is_some_and(FileKind::is_header));
            further.extend(lent.map(|lender| Arc::new(other.borrow(file, Some(lender), true))));
        }
        if further.is_empty()
            || (self.is_modular(&view.sources) && view.sources.unit(file).is_some_and(|it| it.uses_modules()))
        {
            return Vec::new();
        }
        for command in further {
            if commands.iter().all(|known| known.meaning() != command.meaning()) {
                commands.push(command);
            }
        }
        commands[1..].iter().map(|command| view.for_clangd(file, command, &command.language, Vec::new())).collect()
    }

    async fn other_builds(&self) -> Vec<Arc<Commands>> {
        let (leading, mut known) = (self.commands(), self.others.lock().await);
        let found = other_databases(&self.site, &self.root, &leading.found).into_iter();
        let mut current = Vec::new();
        for description in found.filter(|_| self.options.build_directory.is_none()) {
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
