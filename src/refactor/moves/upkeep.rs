//! The imports of files whose code a refactoring has rewritten: those that it now needs, and those that it no longer does.

use std::collections::HashSet;
use std::ops::Range;

use super::needs::{head, top_level};
use super::plan::Plan;
use super::scene::{Member, Scene};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::refactor::drafting::Drafting;
use crate::syntax::Parsed;

/// The names that its code looks up.
fn spelt(file: &Parsed) -> HashSet<&str> {
    let is_code = |range: &Range<usize>| file.import_at(range.start).is_none();
    let is_qualified = |start: usize| file.text()[..start].strip_suffix('.').is_some_and(|it| !it.ends_with('.'));
    file.identifiers().filter(|it| is_code(it) && !is_qualified(it.start)).map(|range| &file.text()[range]).collect()
}

impl Drafting<'_> {
    /// A name that is new to a file means what it does in `origin`. Each file comes as it was before.
    pub(in crate::refactor) async fn keep_imports(
        &mut self,
        origin: &WorkspacePath,
        files: &[Member],
    ) -> Result<(), Error> {
        let Some(mover) = self.movers.iter().find(|mover| mover.owns(origin)) else { return Ok(()) };
        let (Some(scopes), home) = (mover.scopes(), self.draft.read(self.reader(), origin)?) else { return Ok(()) };
        let Some(home) = home.parsed().map(|parsed| Member { path: origin.clone(), parsed: parsed.clone() }) else {
            return Ok(());
        };
        let is_imported =
            |file: &Parsed, name: &str| file.imports().iter().any(|it| file.text()[it.range.clone()].contains(name));
        for before in files {
            let Some(parsed) = self.draft.read(self.reader(), &before.path)?.parsed().cloned() else { continue };
            let user = Member { path: before.path.clone(), parsed };
            let (old, new) = (spelt(&before.parsed), spelt(&user.parsed));
            let lost = Vec::from_iter(old.difference(&new).filter(|name| is_imported(&user.parsed, name)));
            let is_known = |name: &&&str| is_imported(&home.parsed, name) || top_level(&home.parsed, name).is_some();
            let gained = Vec::from_iter(new.difference(&old).filter(is_known).filter(|_| user.path != home.path));
            if lost.is_empty() && gained.is_empty() {
                continue;
            }
            let navigator = self.navigator.showing(self.draft.overlays());
            let scene = Scene::new(&navigator, &**mover, origin).await?;
            let mut plan = Plan::new(&scene, scopes, [home.clone(), user.clone()]);
            let imports =
                Vec::from_iter(plan.bindings(&user).into_iter().filter(|it| !it.import.nested).map(|it| it.binding));
            let unused = Vec::from_iter(imports.iter().filter(|it| lost.contains(&&head(it))).cloned());
            plan.drop_if_unused(&user, &unused).await?;
            for name in gained.into_iter().filter(|name| imports.iter().all(|it| head(it) != **name)) {
                plan.supply_like_source(name).await?;
            }
            for (path, work) in &plan.works {
                let file = self.draft.read(self.reader(), path)?.spliced(work.splices.clone());
                let file = file.map_err(|cause| Error::Operation { path: path.to_string(), cause })?;
                self.draft.put(self.reader(), path, plan.finished(work, file)?)?;
            }
        }
        Ok(())
    }
}

impl Plan<'_> {
    async fn supply_like_source(&mut self, name: &str) -> Result<(), Error> {
        let (source, user) = (self.source.clone(), self.destination.clone());
        let unbound =
            self.free_names(&user, |word, _| word == name).await?.into_iter().filter(|it| it.definitions.is_empty());
        let spots = Vec::from_iter(unbound.map(|free| free.spot));
        let import = self.bindings(&source).into_iter().find(|it| !it.import.nested && head(&it.binding) == name);
        match import.map(|it| it.binding) {
            _ if spots.is_empty() => Ok(()),
            Some(binding) => self.copy_import(&source, &binding, &spots),
            None if top_level(&source.parsed, name).is_some() => self.take_from(&source, name, &spots).await,
            None => Ok(()),
        }
    }
}
