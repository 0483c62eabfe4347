//! What the build may hold against a unit that compiles. Its description can be mended next, so these reject nothing.

use std::path::Path;

use super::Build;
use crate::toolchains::cpp::Caveat;
use crate::toolchains::cpp::command::FileSet;
use crate::toolchains::cpp::modules::{Imported, Sources, Unit};

impl Build {
    pub(super) fn objections(&self, sources: &Sources, file: &Path) -> Vec<Caveat> {
        let Some(unit) = sources.unit(file).filter(|_| !sources.overlays.is_empty()) else { return Vec::new() };
        let former = self.baseline().sources.unit(file);
        let mut caveats = Vec::new();
        // One in a header counts as conditional, since the header may be.
        for import in unit.imports.iter().filter(|import| !import.conditional || import.file != file) {
            let Imported::Module(module) = &import.what else { continue };
            caveats.extend(unlisted(sources, file, module));
            if former.iter().flat_map(|it| &it.imports).all(|old| old.what != import.what) {
                caveats.extend(unscanned(sources, file).or_else(|| out_of_reach(sources, &unit, module)));
            }
        }
        if former.as_ref().and_then(|it| it.provides()) != unit.provides() {
            caveats.extend(unit.provides().and_then(|module| namesake(sources, file, module)));
            caveats.extend(misplaced(sources, &unit));
        }
        caveats
    }
}

fn unlisted(sources: &Sources, file: &Path, module: &str) -> Option<Caveat> {
    let providers = sources.providers(module, file, &sources.command(file));
    let lacking =
        providers.first().filter(|_| sources.is_listed(file) && !providers.iter().any(|it| sources.is_listed(it)))?;
    Some(Caveat::Unlisted { module: module.to_owned(), file: sources.site.boundary.show(lacking) })
}

/// CMake gives each source that it scans a modmap.
fn unscanned(sources: &Sources, file: &Path) -> Option<Caveat> {
    let command = sources.commands.own(file).next()?;
    let is_by_cmake = command.products.object.as_ref()?.iter().any(|part| part == "CMakeFiles");
    let has_modules = sources.commands.targets(file).next().is_some() || command.products.has_any_bmi();
    (is_by_cmake && !has_modules).then_some(Caveat::Unscanned)
}

fn out_of_reach(sources: &Sources, unit: &Unit, module: &str) -> Option<Caveat> {
    let importer = sources.commands.targets(&unit.file).next()?;
    let providers = sources.providers(module, &unit.file, &sources.command(&unit.file));
    let providers = Vec::from_iter(providers.into_iter().flat_map(|provider| sources.commands.targets(provider)));
    let (first, reach, module) = (providers.first()?, importer.reach(&sources.site)?, module.to_owned());
    let linked = Vec::from_iter(providers.iter().filter(|target| reach.contains(&target.name)));
    let Some(library) = linked.first().map(|target| target.name.clone()) else {
        return Some(Caveat::Unlinked { module, importer: importer.name.clone(), library: first.name.clone() });
    };
    let is_private = linked.iter().all(|target| target.file_set() == Some(FileSet::Private));
    let is_outsider = linked.iter().all(|it| it.name != importer.name) || importer.file_set() == Some(FileSet::Public);
    (is_private && is_outsider).then_some(Caveat::Private { module, library })
}

fn misplaced(sources: &Sources, unit: &Unit) -> Option<Caveat> {
    let Some(target) = sources.commands.targets(&unit.file).next() else {
        return unit.provides().and_then(|_| unscanned(sources, &unit.file));
    };
    ((target.file_set()? == FileSet::Lacking) == unit.provides().is_some()).then_some(Caveat::Misplaced)
}

fn namesake(sources: &Sources, file: &Path, module: &str) -> Option<Caveat> {
    let other = sources.providers(module, file, &sources.command(file)).into_iter().find(|other| *other != file)?;
    Some(Caveat::Namesake { module: module.to_owned(), other: sources.site.boundary.show(other) })
}
