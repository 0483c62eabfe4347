//! What the reply to a symbol's move says beside its verdict.

use super::plan::{Piece, Plan};
use super::scene::Member;
use crate::files::Doubt;
use crate::navigate::Spot;
use crate::refactor::drafting::Drafting;
use crate::syntax::{Kind, encloses};

impl Drafting<'_> {
    pub(super) fn report_on(&mut self, plan: &Plan<'_>, moved: &Spot) {
        let (source, name) = (&plan.source, &plan.name);
        self.heed_strings(plan, moved);
        self.draft.doubts.extend(plan.lost_effects().into_iter().chain(plan.doubts.iter().cloned()));
        self.draft.doubts.extend(plan.other_builds().into_iter().chain(plan.parted_methods()));
        self.draft.notes.extend(plan.remarks());
        let was_public = plan.scopes.exported_as(&source.parsed, name).is_some();
        if let Some(entry) = self.publications(plan.scene.mover, &source.path).first().filter(|_| was_public) {
            let place = entry.file_and_line();
            self.draft.notes.push(format!("{place} publishes {}; its users need a re-export of `{name}`", source.path));
        }
    }

    /// A string such as a mock's path names a module, and finds only what that module itself has and uses.
    fn heed_strings(&mut self, plan: &Plan<'_>, moved: &Spot) {
        if plan.share_scope(&plan.source, &plan.destination) {
            return;
        }
        let is_mended = |spot: &Spot| {
            let mut splices = plan.works.get(&spot.path).into_iter().flat_map(|work| &work.splices);
            splices.any(|splice| encloses(&splice.range, &spot.range))
        };
        let shared = plan.shared.iter().map(|it| (it, "it may replace in the old module what the moved code uses"));
        for (origin, reason) in [(moved, "it may look for it in the old module")].into_iter().chain(shared) {
            let lookups = self.navigator.mentions(origin, std::slice::from_ref(origin)).lookups;
            self.draft.doubts.extend(lookups.iter().filter(|spot| !is_mended(spot)).map(|spot| spot.doubt(reason)));
        }
    }
}

impl Plan<'_> {
    /// A method that is not exported fits only the interfaces of its own package, and a type assertion fails quietly.
    fn parted_methods(&self) -> Vec<Doubt> {
        if !self.scopes.exports_by_spelling() || self.share_scope(&self.source, &self.destination) {
            return Vec::new();
        }
        let is_method =
            |spot: &Spot| spot.is_in_interface() || spot.declared().is_some_and(|it| it.kind == Kind::Method);
        let (module, mut doubts) = (self.module_of(&self.source), Vec::new());
        for Piece { home, range, .. } in &self.pieces {
            let inside = home.parsed.identifiers().filter(|it| encloses(range, it)).map(|it| home.spot(it));
            for own in inside.filter(|it| self.scopes.exported_as(&home.parsed, it.name()).is_none() && is_method(it)) {
                let stays = |it: &Spot| self.scopes.module_of(&it.path) == &*module && !self.moves(&it.path, &it.range);
                let others = self.scene.navigator.namesakes(&own).into_iter().filter(|it| stays(it) && is_method(it));
                let parted = others.filter(|other| other.is_in_interface() || own.is_in_interface());
                doubts.extend(
                    parted.map(|it| it.doubt("it is not exported, and would no longer match the one that moves")),
                );
            }
        }
        doubts
    }

    /// The check sees one platform.
    fn other_builds(&self) -> Option<Doubt> {
        let shown =
            |file: &Member| Some(self.condition_of(file)).filter(|it| !it.is_empty()).unwrap_or("all".to_owned());
        let (piece, new) =
            (self.pieces.iter().find(|it| shown(&it.home) != shown(&self.destination))?, &self.destination);
        let reason = format!("its builds would change, from {} to {}", shown(&piece.home), shown(new));
        Some(piece.home.spot(piece.keyword.0..piece.keyword.0).doubt(&reason))
    }

    fn remarks(&self) -> Vec<String> {
        let is_used = |word: &&&str| {
            self.pieces.iter().any(|it| {
                let text = &it.home.parsed.text()[it.range.clone()];
                text.match_indices(**word).any(|(at, _)| !text[..at].ends_with('.'))
            })
        };
        let used = self.scopes.words_of_place().iter().filter(is_used);
        let (name, source) = (&self.name, &self.source);
        let mut notes = Vec::from_iter(
            used.map(|word| format!("`{name}` uses {word}, which now speaks of {}", self.destination.path)),
        );
        let stays = |word: &&str| {
            source.parsed.text().match_indices(word).any(|(at, _)| !self.moves(&source.path, &(at..at + 1)))
        };
        let lookup = self.scopes.lookup_of_names().filter(stays);
        notes.extend(lookup.map(|word| format!("{} uses {word}, which may no longer have `{name}`", source.path)));
        let exported = self.works.get(&source.path).into_iter().flat_map(|work| &work.exported);
        let exported = exported.filter(|_| !self.scopes.exports_by_spelling());
        notes.extend(exported.map(|other| format!("{} now exports `{other}`, which `{name}` needs", source.path)));
        notes
    }
}
