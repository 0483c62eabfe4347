//! What files do with a module that they import as a whole.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::needs::rebound;
use super::plan::Plan;
use super::scene::{Member, Scene};
use crate::check::{Link, To};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::Spot;
use crate::refactor::drafting::Drafting;
use crate::syntax::is_word;
use crate::toolchains::{Binding, Scopes, Taken};

/// Where the file's code spells `local`, each with the `.member`s that follow it.
pub(super) fn paths_from<'m>(user: &'m Member, local: &'m str) -> impl Iterator<Item = Range<usize>> + 'm {
    let (file, text) = (&user.parsed, user.parsed.text());
    let is_use = move |name: &Range<usize>| {
        text[name.start..].strip_prefix(local).is_some_and(|rest| !rest.starts_with(is_word))
            && !file.is_member_name(name)
            && file.import_at(name.start).is_none()
    };
    let whole = move |name: Range<usize>| {
        name.start..text.len() - text[name.start..].trim_start_matches(|it| is_word(it) || it == '.').len()
    };
    file.identifiers().filter(is_use).map(whole)
}

impl Drafting<'_> {
    /// Whether an untyped value may hold one of the modules in which a top-level name has these `uses`.
    pub(in crate::refactor) async fn may_be_held(&self, origin: &WorkspacePath, uses: &[Spot]) -> Result<bool, Error> {
        let Some(mover) = self.movers.iter().find(|mover| mover.owns(origin)) else { return Ok(true) };
        let Some(scopes) = mover.scopes().filter(|scopes| scopes.takes_names()) else { return Ok(true) };
        let scene = Scene::new(self.navigator, &**mover, origin).await?;
        let modules = BTreeSet::<&Path>::from_iter(uses.iter().map(|spot| &*spot.path));
        let holds = |user: Member| scene.may_hold(scopes, &user, &modules, uses);
        let viewers = scene.graph.viewers(modules.iter().copied(), |_| true);
        Ok(viewers.iter().filter(|it| mover.owns(it.file)).any(|it| scene.member(it.file).ok().is_none_or(holds)))
    }
}

impl Scene<'_> {
    fn may_hold(&self, scopes: &dyn Scopes, user: &Member, modules: &BTreeSet<&Path>, uses: &[Spot]) -> bool {
        let bound = scopes.bindings(&self.importer(user));
        // A module that a call loads is a value at once.
        let is_loaded = |link: &Link| {
            let is_idle = |at| {
                scopes.stands_in_for(&user.parsed, at) && self.graph.links_to(&user.path).all(|it| it.1.at.is_none())
            };
            let is_unbound =
                link.at.is_some_and(|at| !is_idle(at) && !bound.iter().any(|it| it.import.range.contains(&at)));
            link.to == To::Anywhere || is_unbound && link.target().is_some_and(|it| modules.contains(&**it))
        };
        let is_called = |name: &str, module: &Path| module.with_extension("").iter().rev().take(2).any(|it| it == name);
        let is_value = |binding: &Binding, path: Spot| {
            let is_module = match path.name().rsplit_once('.').filter(|_| path.name() != binding.local) {
                Some((_, last)) => modules.iter().any(|module| is_called(last, module)),
                None => binding.target.as_deref().is_some_and(|it| modules.contains(it)),
            };
            let is_known = uses.iter().any(|it| it.path == path.path && it.range.end == path.range.end);
            is_module && !is_known && !path.text_after().starts_with('(')
        };
        let mut whole =
            bound.iter().map(|it| &it.binding).filter(|it| it.taken == Taken::Module && it.target.is_some());
        self.graph.links(&user.path).iter().any(is_loaded)
            || whole.any(|binding| paths_from(user, &binding.local).any(|path| is_value(binding, user.spot(path))))
    }
}

impl Plan<'_> {
    /// Refuses a variable to which another file assigns through its module, since an import takes only its first value.
    pub fn ensure_unassigned(&self, owner: &Member, name: &str) -> Result<(), Error> {
        let users = self.scene.spelling(&owner.path, name, |_| self.scopes.takes_names());
        for user in &users {
            let bound = self.bindings(user).into_iter().map(|it| it.binding);
            for binding in bound.filter(|it| it.taken == Taken::Module && it.target.as_deref() == Some(&*owner.path)) {
                let is_assigned = |spot: &Spot| {
                    let after = spot.text_after().trim_start_matches([' ', '+', '-', '*', '/', '|', '&']);
                    spot.name() == format!("{}.{name}", binding.local)
                        && after.starts_with('=')
                        && !after.starts_with("==")
                };
                if let Some(spot) = paths_from(user, &binding.local).map(|it| user.spot(it)).find(is_assigned) {
                    return Err(rebound(&spot, name));
                }
            }
        }
        Ok(())
    }
}
