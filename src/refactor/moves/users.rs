//! The files that use a moving symbol, and how they get it from its new module.

use std::collections::BTreeSet;

use super::modules::paths_from;
use super::needs::{rebound, top_level};
use super::plan::{Plan, refusal};
use super::scene::Member;
use crate::error::Error;
use crate::navigate::Spot;
use crate::syntax::is_word;
use crate::toolchains::{Binding, Manner, Taken};

impl Plan<'_> {
    pub async fn mend_users(&mut self) -> Result<(), Error> {
        let (source, destination) = (self.source.clone(), self.destination.clone());
        if self.share_scope(&source, &destination) {
            return Ok(());
        }
        self.ensure_hides_nothing().await?;
        let exported = self.scopes.exported_as(&source.parsed, &self.name);
        let module = self.module_of(&source);
        let mut users = self.scene.spelling(&source.path, &self.name, |_| true);
        let importers = self.scene.graph.links_to(&module).map(|(user, _)| user).filter(|_| self.scopes.takes_names());
        users.extend(importers.filter_map(|user| self.scene.member(user).ok()));
        users.sort_by(|one, other| one.path.cmp(&other.path));
        users.dedup_by(|one, other| one.path == other.path);
        let (own, others): (Vec<_>, Vec<_>) = users.iter().partition(|user| self.share_scope(user, &source));
        // Its mark goes with it, if it has one.
        let arrives_as = match exported.as_deref() {
            Some("default")
                if self.pieces.iter().any(|it| source.parsed.text()[it.range.clone()].contains("export default")) =>
            {
                "default".to_owned()
            }
            _ => self.name.clone(),
        };
        let mut stays_visible = false;
        for user in own {
            stays_visible |= self.mend_neighbour(user, &arrives_as).await?;
        }
        if stays_visible {
            self.ensure_unassigned(&source, &self.name)?;
        }
        if exported.is_some() || stays_visible {
            let name = self.name.clone();
            self.work(&destination).exported.push(name);
        }
        // An earlier step may have moved its users ahead.
        let exported = exported.or_else(|| self.scopes.exports_by_spelling().then(|| self.name.clone()));
        // An export under another name stays where it is.
        let Some(exported) = exported.filter(|exported| *exported == arrives_as) else { return Ok(()) };
        for user in others {
            self.mend_importer(user, &exported, stays_visible).await?;
            self.mend_paths(user, &exported).await?;
        }
        Ok(())
    }

    /// For a file in which the name was in scope. Gives whether it still needs it.
    async fn mend_neighbour(&mut self, user: &Member, exported: &str) -> Result<bool, Error> {
        let mut uses = self.staying_uses(user, &self.name).await?;
        if let Some(spot) = uses.iter().find(|spot| self.scopes.is_rebound(&user.parsed, &spot.range)) {
            return Err(rebound(spot, &self.name));
        }
        if let [only] = &uses[..]
            && !self.scopes.passes_all_on(&user.path)
            && let Some(splices) = self.scopes.unexport(&user.parsed, &only.range)
        {
            self.work(user).splices.extend(splices);
            uses.clear();
        }
        self.reach(user, &uses, &self.destination.clone(), (exported, self.is_type))?;
        Ok(!uses.is_empty())
    }

    async fn mend_importer(&mut self, user: &Member, exported: &str, stays_visible: bool) -> Result<(), Error> {
        let (source, name) = (self.module_of(&self.source), self.name.clone());
        let bound =
            Vec::from_iter(self.bindings(user).into_iter().filter(|it| it.binding.target.as_ref() == Some(&source)));
        let is_bound = |at: usize| bound.iter().any(|it| it.import.range.contains(&at));
        let unbound = self
            .scene
            .graph
            .links(&user.path)
            .iter()
            .filter(|link| link.target() == Some(&source))
            .filter_map(|link| link.at);
        let dynamic = unbound.filter(|at| !is_bound(*at) && user.parsed.import_at(*at).is_none());
        let is_spelt = !Spot::all_named(&user.path, &user.file(), exported).is_empty();
        let dynamic = Vec::from_iter(dynamic.filter(|_| is_spelt && !stays_visible));
        let bindings = Vec::from_iter(bound.into_iter().map(|it| (it.binding, it.range)));
        self.doubts.extend(
            dynamic.into_iter().map(|at| user.spot(at..at).doubt(&format!("it may take `{name}` from the old module"))),
        );
        let is_destination = self.share_scope(user, &self.destination);
        for (binding, range) in bindings {
            match &binding.taken {
                Taken::Name(taken) if taken == exported && is_destination => self.take_in(user, &binding).await?,
                Taken::Name(taken) if taken == exported => match self.redirected(user, &binding) {
                    Ok(new) => self.work(user).unbound.push((binding, Some(new))),
                    Err(_) => self.pass_on(&self.source.clone(), exported, None)?,
                },
                Taken::Module if binding.manner == Manner::Reexport && !stays_visible => {
                    self.doubts.push(user.spot(range).doubt(&format!("it passes the old module on, without `{name}`")));
                }
                Taken::Module => self.requalify(user, &binding, exported).await?,
                Taken::Everything if is_destination => {}
                Taken::Everything if binding.manner == Manner::Reexport => {
                    self.pass_on(user, exported, Some(&binding))?
                }
                Taken::Everything if stays_visible && self.scopes.takes_names() => {}
                Taken::Everything if self.scopes.passes_all_on(&user.path) && !name.starts_with('_') => {
                    self.pass_on(user, exported, Some(&binding))?
                }
                Taken::Everything if top_level(&user.parsed, &name).is_none() => {
                    let uses = self.staying_uses(user, &name).await?;
                    self.reach(user, &uses, &self.destination.clone(), (exported, false))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The uses that reach the old module through its package, as in `shop.price.gross` after `import shop`.
    async fn mend_paths(&mut self, user: &Member, exported: &str) -> Result<(), Error> {
        let (source, stem) = (self.module_of(&self.source), self.source.path.file_stem().unwrap_or_default());
        let ending = format!(".{}.{exported}", stem.to_string_lossy());
        let whole =
            Vec::from_iter(self.bindings(user).into_iter().map(|it| it.binding).filter(|it| it.taken == Taken::Module));
        for package in whole.iter().filter(|it| it.target.as_ref().is_some_and(|target| *target != source)) {
            let paths = paths_from(user, &package.local).map(|range| &user.parsed.text()[range]);
            let modules =
                paths.filter_map(|path| Some(&path[..path.find(&ending)? + ending.len() - exported.len() - 1]));
            for local in
                BTreeSet::from_iter(modules).into_iter().filter(|local| whole.iter().all(|it| it.local != *local))
            {
                let module = Binding { local: local.to_owned(), manner: Manner::Fixed, ..package.clone() };
                self.requalify(user, &module, exported).await?;
                self.drop_if_unused(user, std::slice::from_ref(package)).await?;
            }
        }
        Ok(())
    }

    /// Fails where the user could not name the new module in the way that it named the old.
    fn redirected(&self, user: &Member, old: &Binding) -> Result<Binding, String> {
        let target = self.module_of(&self.destination);
        Ok(Binding { module: self.specifier(user, &target, Some((user, old)))?, target: Some(target), ..old.clone() })
    }

    /// The destination imported it, perhaps under another name.
    async fn take_in(&mut self, user: &Member, binding: &Binding) -> Result<(), Error> {
        if binding.local != self.name && binding.manner == Manner::Reexport {
            return Err(refusal(
                user,
                &format!("it exports `{}` as `{}`; remove that first", self.name, binding.local),
            ));
        }
        for spot in self.staying_uses(user, &binding.local).await? {
            self.replace(&spot, spot.range.clone(), self.name.clone());
        }
        self.work(user).unbound.push((binding.clone(), None));
        Ok(())
    }

    /// Has a file that gave the name to others go on doing so.
    fn pass_on(&mut self, file: &Member, name: &str, like: Option<&Binding>) -> Result<(), Error> {
        let target = self.module_of(&self.destination);
        let takes_all = |it: &Binding| it.taken == Taken::Everything && it.target.as_ref() == Some(&target);
        if name == "default" && like.is_some() || self.bindings(file).iter().any(|it| takes_all(&it.binding)) {
            return Ok(());
        }
        let module =
            self.specifier(file, &target, like.map(|like| (file, like))).map_err(|reason| refusal(file, &reason))?;
        let (local, taken, is_of_types) = (name.to_owned(), Taken::Name(name.to_owned()), self.is_type);
        let binding = Binding { local, taken, module, target: Some(target), manner: Manner::Reexport, is_of_types };
        if !self.work(file).bound.contains(&binding) {
            self.work(file).bound.push(binding);
        }
        Ok(())
    }

    /// The uses that spell the old module before the name.
    async fn requalify(&mut self, user: &Member, old: &Binding, exported: &str) -> Result<(), Error> {
        let (navigator, text, written) =
            (self.scene.navigator, user.parsed.text(), format!("{}.{exported}", old.local));
        let mut has_changed = false;
        for (start, _) in text.match_indices(&written) {
            let (end, is_code) = (start + written.len(), user.parsed.identifier_at(start).is_some());
            let is_whole = !text[..start].trim_end_matches("...").ends_with(|it| is_word(it) || it == '.')
                && !text[end..].starts_with(is_word);
            let spot = user.spot(end - exported.len()..end);
            if !is_whole || !is_code && !self.scopes.may_name_in_text(&user.parsed, start) {
                continue;
            }
            // A local may hide the module.
            let sites = navigator.definitions_if_any(&spot).await?;
            let is_other = |site| navigator.spot_at(site).is_none_or(|it| it.path != self.source.path);
            if sites.iter().all(is_other) && (!sites.is_empty() || !is_code) {
                continue;
            }
            let new = match self.share_scope(user, &self.destination) {
                true => self.name.clone(),
                false => format!("{}.{exported}", self.qualifier(user, &self.module_of(&self.destination), Some(old))?),
            };
            self.replace(&spot, start..end, new);
            has_changed = true;
        }
        self.drop_if_unused(user, std::slice::from_ref(old).get(..has_changed.into()).unwrap_or_default()).await
    }
}
