//! Where a rename leaves the old name.

use std::ops::Range;

use super::collision::Rename;
use super::drafting::Drafting;
use super::respelling::{Outcome, Respelt};
use crate::navigate::{Audience, Spot, Trace};
use crate::syntax::{encloses, touches};
use crate::text::listed;

const PLACES_NAMED: usize = 8;

impl Drafting<'_> {
    /// What may be a use holds the draft. The rest of the old name is only named.
    pub(super) fn report_leftovers(
        &mut self,
        Rename { origin, new_name, respelling, outcome }: &Rename<'_>,
        trace: Trace,
    ) {
        let (servers, old_name) = (self.navigator, origin.name());
        let mut mentions = servers.mentions(origin, &Vec::from_iter(respelling.places()));
        if !matches!(origin.audience(), Audience::Local { .. }) {
            mentions.others.extend(servers.mentions_in_docs(origin));
        }
        let mut doubtful = [trace.unresolved, mentions.lookups].concat();
        doubtful.retain(|spot| !respelling.touches(spot));
        self.draft.doubts.extend(doubtful.iter().map(|spot| spot.doubt("it may depend on the old name")));
        self.draft.notes.extend(trace.caveats);
        mentions.others.retain(|spot| !respelling.touches(spot));
        let aliases = aliases(outcome, old_name, new_name);
        for (spots, what) in [(aliases, "as an alias or a key"), (mentions.others, "in strings, comments or docs")] {
            self.draft.notes.extend(places(&spots).map(|places| format!("{old_name} is left {what}: {places}")));
        }
    }
}

/// The old name where the server wrote an alias or a key for it, and where a variable of that name takes the new one.
fn aliases(outcome: &Outcome, old_name: &str, new_name: &str) -> Vec<Spot> {
    let in_file = |(path, respelt): (_, &Respelt)| {
        let (text, written) = (respelt.after.source().text(), Vec::from_iter(respelt.ranges().map(|(_, new)| new)));
        let is_alias = |spot: &Spot| {
            let value = spot.declared().filter(|symbol| symbol.kind.is_value()).map(|symbol| &symbol.range);
            let is_made = |new: &Range<usize>| text[new.clone()] != *new_name && touches(new, &spot.range);
            written
                .iter()
                .any(|new| is_made(new) || value.is_some_and(|value| encloses(value, new) && value.end <= new.end + 1))
        };
        Spot::all_named(path, &respelt.after, old_name).into_iter().filter(is_alias).collect::<Vec<_>>()
    };
    outcome.iter().flat_map(in_file).collect()
}

pub(super) fn places(spots: &[Spot]) -> Option<String> {
    let mut places = Vec::from_iter(spots.iter().map(Spot::file_and_line));
    places.dedup();
    (!places.is_empty()).then(|| listed(places, PLACES_NAMED))
}
