//! The code that runs when a module is loaded, and that a symbol's move may keep from running.

use super::plan::{Plan, Work};
use crate::files::Doubt;
use crate::toolchains::{Binding, Bound, Taken};

impl Plan<'_> {
    pub fn lost_effects(&self) -> Vec<Doubt> {
        let (source, destination) = (self.module_of(&self.source), self.module_of(&self.destination));
        let loads = |binding: &Binding, module| binding.target.as_ref() == Some(module) && !binding.is_of_types;
        let will_load = |work: &Work, module| {
            let mut old = self.bindings(&work.member).into_iter().map(|it| it.binding);
            old.any(|it| loads(&it, module) && work.unbound.iter().all(|(gone, _)| *gone != it))
                || work
                    .bound
                    .iter()
                    .chain(work.unbound.iter().filter_map(|it| it.1.as_ref()))
                    .any(|it| loads(it, module))
        };
        let (file, mut doubts) = (&self.source.parsed, Vec::new());
        if source == destination {
            return doubts;
        }
        // Nothing uses it by its name, so it is there for what it does.
        let is_used = self.works.values().any(|work| will_load(work, &destination))
            || self.scene.graph.links_to(&destination).next().is_some();
        for piece in self.pieces.iter().filter(|it| !is_used && it.home.parsed.runs_code(&it.range)) {
            let reason = "it runs when its module is loaded, and nothing would load the new one";
            doubts.push(piece.home.spot(piece.keyword.0..piece.keyword.0).doubt(reason));
        }
        let leads_back = self.works.get(&self.destination.path).is_some_and(|work| will_load(work, &source));
        let has_left =
            |work: &&Work| work.unbound.iter().any(|(gone, _)| loads(gone, &source)) && !will_load(work, &source);
        let is_for_effect = |it: &Bound<'_>| {
            it.binding.taken == Taken::Nothing && !self.scopes.is_needed_unnamed(&it.binding, file.text())
        };
        let effect = file
            .first_effect(&self.name)
            .or_else(|| Some(self.bindings(&self.source).into_iter().find(is_for_effect)?.range));
        if let Some((user, effect)) = self.works.values().find(has_left).zip(effect).filter(|_| !leads_back) {
            doubts.push(self.source.spot(effect).doubt(&format!("{} would no longer load this", user.member.path)));
        }
        doubts
    }
}
