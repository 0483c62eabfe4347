//! The calls that a change of parameters would hand to another overload, or take from one.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::Spot;
use crate::refactor::drafting::Drafting;
use crate::text::TextEdit;

impl Drafting<'_> {
    /// `uses` are the function's, before the `edits` that the draft now holds.
    pub(super) async fn heed_overloads(
        &mut self,
        origin: &Spot,
        uses: &[Spot],
        edits: &BTreeMap<WorkspacePath, TextEdit>,
    ) -> Result<(), Error> {
        let has_overloads = origin.file.parsed().is_some_and(|file| file.language().conventions.defaults_once);
        let is_rival = |other: &Spot| {
            other.declared().is_some_and(|it| it.kind.is_callable()) && uses.iter().all(|it| it.site() != other.site())
        };
        if !has_overloads || !self.navigator.namesakes(origin).iter().any(is_rival) {
            return Ok(());
        }
        let after = self.navigator.showing(self.draft.overlays());
        let moved = |spot: &Spot| {
            let start = edits.get(&spot.path).map_or(Some(spot.range.start), |edit| edit.map(spot.range.start))?;
            let range = start..start + spot.range.len();
            Some(Spot { path: spot.path.clone(), file: after.read(&spot.path).ok()?, range })
        };
        let Some(origin) = moved(origin) else { return Ok(()) };
        let found = after.uses_of_function(&origin).await?.found;
        let now = Vec::from_iter(found.sites.iter().filter_map(|site| after.spot_at(site)));
        let kept = Vec::from_iter(uses.iter().filter_map(moved));
        let [old, new] = [&kept, &now].map(|spots| BTreeSet::from_iter(spots.iter().map(Spot::site)));
        // A call among another's arguments has moved where nobody can follow it.
        let is_followed =
            |path: &WorkspacePath| uses.iter().filter(|it| it.path == *path).all(|it| moved(it).is_some());
        let lost = kept.iter().filter(|spot| !new.contains(&spot.site()) && !found.unresolved.contains(&spot.site()));
        let taken = now.iter().filter(|spot| !old.contains(&spot.site()) && is_followed(&spot.path));
        self.draft.doubts.extend(lost.map(|spot| spot.doubt("it would no longer mean this overload")));
        self.draft.doubts.extend(taken.map(|spot| spot.doubt("it meant another overload, and would mean this one")));
        Ok(())
    }
}
