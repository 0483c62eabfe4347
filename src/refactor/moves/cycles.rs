//! Finding the import cycle that a symbol's move would close.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use super::scene::{Member, Scene};
use crate::error::Error;
use crate::files::Overlays;
use crate::refactor::drafting::Drafting;
use crate::text::listed;
use crate::toolchains::Taken;

const NAMES_SHOWN: usize = 5;

type Module = Arc<Path>;

impl Drafting<'_> {
    /// Only a cycle through an import that is new counts, and only through the file that a symbol came to, or its packages.
    pub(in crate::refactor) async fn refuse_cycles(&mut self) -> Result<(), Error> {
        for arrival in std::mem::take(&mut self.draft.unsettled.arrivals) {
            let Some(mover) = self.movers.iter().find(|mover| mover.owns(&arrival)) else { continue };
            let views = [Overlays::new(), self.draft.overlays()].map(|overlays| self.navigator.showing(overlays));
            let (before, after) =
                (Scene::new(&views[0], &**mover, &arrival).await?, Scene::new(&views[1], &**mover, &arrival).await?);
            let packages = mover.scopes().map(|it| it.packages_around(&arrival, after.texts())).unwrap_or_default();
            let mut starts = [after.module_of(&arrival)].into_iter().chain(packages);
            let Some(cycle) = starts.find_map(|start| after.new_cycle(&before, &start)) else { continue };
            let ties = Vec::from_iter(cycle.windows(2).map(|pair| after.tie(&pair[0], &pair[1]))).join(", ");
            return Err(Error::Refused(format!(
                "the move would make an import cycle: {ties}; move more, or elsewhere"
            )));
        }
        Ok(())
    }
}

impl Scene<'_> {
    fn module_of(&self, file: &Path) -> Module {
        self.mover.scopes().map_or(file, |scopes| scopes.module_of(file)).into()
    }

    fn members_of(&self, module: &Module) -> Vec<Member> {
        let parts =
            self.graph.links(module).iter().filter_map(|link| link.target()).filter(|_| self.graph.is_group(module));
        parts.chain([module]).filter(|file| self.mover.owns(file)).filter_map(|file| self.member(file).ok()).collect()
    }

    /// What one module takes from another, in words.
    fn tie(&self, user: &Module, used: &Module) -> String {
        let (members, show) = (self.members_of(user), |module| self.navigator.boundary().show(module));
        let bound = members.iter().filter_map(|it| Some(self.mover.scopes()?.bindings(&self.importer(it)))).flatten();
        let names = bound.map(|it| it.binding).filter(|it| it.target.as_ref() == Some(used) && !it.is_of_types);
        let names = BTreeSet::from_iter(names.filter(|it| matches!(it.taken, Taken::Name(_))).map(|it| it.local));
        match names.is_empty() {
            true => format!("{} needs {}", show(user), show(used)),
            false => format!("{} needs {} of {}", show(user), listed(names, NAMES_SHOWN), show(used)),
        }
    }

    fn loads(&self, module: &Module) -> BTreeSet<Module> {
        self.members_of(module)
            .into_iter()
            .flat_map(|member| self.mover.loads(&self.importer(&member)))
            .filter(|other| other != module)
            .collect()
    }

    /// The shortest, from `start` back to it.
    fn new_cycle(&self, before: &Scene<'_>, start: &Module) -> Option<Vec<Module>> {
        // Each module, with whether the way there holds a new import.
        let (mut pending, mut reached_from) = (VecDeque::from([(start.clone(), false)]), HashMap::new());
        while let Some(step @ (_, _)) = pending.pop_front() {
            let (module, is_new) = &step;
            let is_edited = self.navigator.overlays.keys().any(|path| self.module_of(path) == *module);
            let old = is_edited.then(|| before.loads(module));
            for next in self.loads(module) {
                let next = (next.clone(), *is_new || old.as_ref().is_some_and(|old| !old.contains(&next)));
                if next == (start.clone(), true) {
                    let way = std::iter::successors(Some(&step), |step| reached_from.get(*step));
                    let mut cycle = Vec::from_iter([start].into_iter().chain(way.map(|(module, _)| module)).cloned());
                    cycle.reverse();
                    return Some(cycle);
                }
                if next.0 != *start && !reached_from.contains_key(&next) {
                    reached_from.insert(next.clone(), step.clone());
                    pending.push_back(next);
                }
            }
        }
        None
    }
}
