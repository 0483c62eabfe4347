//! The names that a move leaves in use where they cannot be seen. A later step may bring them and their users together.

use super::modules::paths_from;
use super::plan::refusal;
use super::scene::{Member, Scene};
use crate::error::Error;
use crate::files::Apart;
use crate::navigate::Spot;
use crate::refactor::drafting::Drafting;

impl Drafting<'_> {
    /// Those that only one source file declares.
    pub(in crate::refactor) fn refuse_unseen_uses(&mut self) -> Result<(), Error> {
        for Apart { name, home, user, reason } in std::mem::take(&mut self.draft.unsettled.apart) {
            let spots = |path| {
                self.draft.read(self.reader(), path).map(|file| Spot::all_named(path, &file, &name)).unwrap_or_default()
            };
            if spots(&home).iter().any(|it| it.declared().is_some_and(|it| it.name == name && it.owner.is_empty()))
                && !spots(&user).is_empty()
            {
                return Err(Error::Refused(reason));
            }
        }
        Ok(())
    }

    /// Those that only another spelling would export.
    pub(in crate::refactor) async fn refuse_private_uses(&mut self) -> Result<(), Error> {
        let now = self.navigator.showing(self.draft.overlays());
        for (home, name) in std::mem::take(&mut self.draft.unsettled.private) {
            let Some(mover) = self.movers.iter().find(|mover| mover.owns(&home)) else { continue };
            let (Some(scopes), scene) = (mover.scopes(), Scene::new(&now, &**mover, &home).await?) else { continue };
            let takes_it = |user: &Member| {
                let bound = scopes.bindings(&scene.importer(user)).into_iter().map(|it| it.binding);
                bound.filter(|it| it.target.as_deref() == Some(scopes.module_of(&home))).any(|it| {
                    let is_it = |path: &str| path.split('.').nth(1) == Some(&name);
                    paths_from(user, &it.local).any(|path| is_it(&user.parsed.text()[path]))
                })
            };
            if let Some(user) = scene.spelling(&home, &name, |_| true).into_iter().find(takes_it) {
                let remedy = "move that too, or rename it in an earlier step";
                return Err(refusal(
                    &user,
                    &format!("it would use `{name}` of {home}, which is not exported; {remedy}"),
                ));
            }
        }
        Ok(())
    }
}
