//! Finding a rename after which some name would mean another thing. That often compiles, and few servers look for it.

use std::collections::HashSet;
use std::sync::Arc;

use super::respelling::{Outcome, Respelling, Respelt, overlays};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::judges::Kinship;
use crate::navigate::{Navigator, Site, Spot};
use crate::syntax::{Symbol, encloses, touches};

pub(super) struct Rename<'a> {
    pub origin: &'a Spot,
    pub new_name: &'a str,
    pub respelling: &'a Respelling,
    pub outcome: &'a Outcome,
}

impl Rename<'_> {
    /// `before` sees the texts without the rename.
    pub async fn refuse_collisions(&self, before: &Navigator<'_>) -> Result<(), Error> {
        if let Some(taken) = self.outcome.iter().find_map(|(path, respelt)| self.taken_sibling(path, respelt)) {
            return Err(self.taken(&taken.site(), before));
        }
        self.refuse_hiding(before)?;
        let files = Vec::from_iter(self.outcome.keys().map(|path| Arc::from(&**path)));
        if before.cpp_is_unspelt(&files, self.new_name).await? {
            return Ok(());
        }
        let newcomers = self.newcomers(&before.showing(overlays(self.outcome, &before.overlays))).await?;
        for newcomer in newcomers {
            // An alias of the old name may bear the new one already.
            let earlier = self.earlier(&newcomer, before);
            let definitions = before.ask_definition(earlier.as_ref().unwrap_or(&newcomer)).await?.sites;
            if !definitions.iter().filter_map(|site| before.spot_at(site)).any(|it| self.respelling.touches(&it)) {
                let place = before.place(&newcomer.site());
                return Err(collision(format!("the {} at {place} would come to mean the renamed one", self.new_name)));
            }
        }
        Ok(())
    }

    /// Python spells a `__name` anew in each class, so only the member's own class can use one.
    fn refuse_hiding(&self, navigator: &Navigator<'_>) -> Result<(), Error> {
        let is_hidden = navigator.setup_of(&self.origin.path).is_some_and(|it| it.is_private_to_class(self.new_name));
        let Some(own) = self.origin.owner().filter(|_| is_hidden).map(|class| class.site()) else { return Ok(()) };
        match self.respelling.places().find(|spot| spot.class_around().is_none_or(|class| class.site() != own)) {
            Some(outside) => Err(collision(format!(
                "{} is private to its class, and {} lies outside that",
                self.new_name,
                navigator.place(&outside.site())
            ))),
            None => Ok(()),
        }
    }

    pub fn taken(&self, site: &Site, navigator: &Navigator<'_>) -> Error {
        collision(format!("{} already exists in that scope, at {}", self.new_name, navigator.place(site)))
    }

    fn taken_sibling(&self, path: &WorkspacePath, Respelt { before, edit, .. }: &Respelt) -> Option<Spot> {
        let outline = before.parsed()?.outline();
        let scope = |symbol: &Symbol| outline.path(symbol).strip_suffix(&*symbol.name).map(str::to_owned);
        let is_renamed = |symbol: &&Symbol| edit.splices().iter().any(|splice| splice.range == symbol.name_range);
        let scopes: Vec<_> = outline.symbols().iter().filter(is_renamed).map(scope).collect();
        let taken =
            outline.symbols().iter().find(|other| other.name == self.new_name && scopes.contains(&scope(other)))?;
        Some(Spot { path: path.clone(), file: before.clone(), range: taken.name_range.clone() })
    }

    /// The identifiers that bore the new name already, and now lead to the renamed symbol. Fails for a renamed one that
    /// no longer does.
    async fn newcomers(&self, after: &Navigator<'_>) -> Result<Vec<Spot>, Error> {
        let written = Vec::from_iter(self.outcome.keys().flat_map(|path| self.named(path, after, true)));
        let Some(origin) = written.iter().find(|spot| self.is_origin(spot)) else { return Ok(Vec::new()) };
        let uses: HashSet<_> = after.all_uses(origin).await?.sites.into_iter().collect();
        let renamed: HashSet<_> = written.iter().map(Spot::site).collect();
        for spot in written.iter().filter(|spot| !uses.contains(&spot.site())) {
            let definitions = after.definitions_if_any(spot).await?;
            if let Some(other) = definitions.first().filter(|_| !definitions.iter().any(|it| renamed.contains(it))) {
                let (place, other) = (after.place(&spot.site()), after.place(other));
                return Err(collision(format!(
                    "the use at {place} would come to mean the {} at {other}",
                    self.new_name
                )));
            }
        }
        let mut others = Vec::from_iter(uses.difference(&renamed));
        others.sort();
        let (mut newcomers, is_nominal) = (Vec::new(), after.kinship(origin) != Kinship::ByImplementation);
        for spot in others.into_iter().filter_map(|site| after.spot_at(site)).filter(|it| it.name() == self.new_name) {
            let overrides = is_nominal && spot.declared().is_some() && spot.owner().is_some();
            if overrides || after.definitions_if_any(&spot).await?.iter().any(|site| renamed.contains(site)) {
                newcomers.push(spot);
            }
        }
        Ok(newcomers)
    }

    /// The identifiers of the new name that the rename wrote, or else those that it did not.
    fn named(&self, path: &WorkspacePath, navigator: &Navigator<'_>, are_written: bool) -> Vec<Spot> {
        let written = Vec::from_iter(self.outcome.get(path).into_iter().flat_map(Respelt::ranges).map(|(_, new)| new));
        let file = self.outcome.get(path).map(|respelt| respelt.after.clone()).or_else(|| navigator.read(path).ok());
        let mut spots = file.map(|file| Spot::all_named(path, &file, self.new_name)).unwrap_or_default();
        spots.retain(|spot| written.iter().any(|range| encloses(range, &spot.range)) == are_written);
        spots
    }

    fn is_origin(&self, written: &Spot) -> bool {
        let mut ranges = self.outcome.get(&written.path).into_iter().flat_map(Respelt::ranges);
        written.path == self.origin.path
            && ranges.any(|(old, new)| touches(&old, &self.origin.range) && encloses(&new, &written.range))
    }

    /// The same identifier in the old text. The rename took none of that name away, so they count alike.
    fn earlier(&self, newcomer: &Spot, before: &Navigator<'_>) -> Option<Spot> {
        let place = self.named(&newcomer.path, before, false).iter().position(|spot| spot.range == newcomer.range)?;
        Spot::all_named(&newcomer.path, &before.read(&newcomer.path).ok()?, self.new_name).into_iter().nth(place)
    }
}

fn collision(what: String) -> Error {
    Error::Refused(format!("name collision: {what}; nothing was written, so choose another name"))
}
