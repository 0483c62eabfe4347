//! What the build may hold against a unit that compiles. Its description can be mended next, so these reject nothing.

use std::path::Path;

use super::Build;
use crate::toolchains::cpp::Caveat;
use crate::toolchains::cpp::modules::{Imported, Sources};

impl Build {
    /// Only what the overlays add to `file` counts.
    pub(super) fn objections(&self, sources: &Sources, file: &Path) -> Vec<Caveat> {
        let Some(unit) = sources.overlays.get(file).and_then(|_| sources.unit(file)) else { return Vec::new() };
        let former = self.baseline().sources.unit(file);
        let was_imported = |what: &Imported| former.iter().flat_map(|it| &it.imports).any(|old| old.what == *what);
        let added = unit.imports.iter().filter(|import| !import.conditional && !was_imported(&import.what));
        let mut caveats = Vec::from_iter(added.filter_map(|import| unlinked(sources, file, &import.what.to_string())));
        let declared = unit.provides().filter(|name| former.as_ref().is_none_or(|it| it.provides() != Some(name)));
        caveats.extend(declared.and_then(|module| namesake(sources, file, module)));
        caveats
    }
}

fn unlinked(sources: &Sources, file: &Path, module: &str) -> Option<Caveat> {
    let importer = sources.commands.targets(file).next()?;
    let providers = sources.providers(module, file, &sources.command(file));
    let providers = Vec::from_iter(providers.into_iter().flat_map(|provider| sources.commands.targets(provider)));
    let (library, reach) = (providers.first()?.name.clone(), importer.reach(&sources.site)?);
    let is_linked = providers.iter().any(|target| reach.contains(&target.name));
    (!is_linked).then(|| Caveat::Unlinked { module: module.to_owned(), importer: importer.name.clone(), library })
}

fn namesake(sources: &Sources, file: &Path, module: &str) -> Option<Caveat> {
    let other = sources.providers(module, file, &sources.command(file)).into_iter().find(|other| *other != file)?;
    Some(Caveat::Namesake { module: module.to_owned(), other: sources.site.boundary.show(other) })
}
