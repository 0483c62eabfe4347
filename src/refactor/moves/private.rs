//! The names that a move leaves in use across modules, although only another name would export them.

use super::modules::paths_from;
use super::plan::refusal;
use super::scene::{Member, Scene};
use crate::error::Error;
use crate::refactor::drafting::Drafting;

impl Drafting<'_> {
    /// A later step may have brought such a name and its users together again.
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
