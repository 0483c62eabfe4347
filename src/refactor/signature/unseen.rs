//! The places that may call a function, or stand for it, although no server counts them among its uses.

use super::formals::Formals;
use super::uses::Function;
use crate::error::Error;
use crate::judges::Kinship;
use crate::navigate::{Audience, Site, Spot};
use crate::refactor::drafting::Drafting;
use crate::refactor::leftovers::places;
use crate::syntax::{is_word, tokens};
use crate::text::words_in;

/// They call a function with the arguments that they are given, and keep it nowhere.
const PLAIN_DECORATORS: [&str; 10] = [
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "classmethod",
    "contextmanager",
    "final",
    "lru_cache",
    "overload",
    "override",
    "staticmethod",
];

impl Drafting<'_> {
    pub(super) async fn doubt_namesakes(
        &mut self,
        function: &Function<'_>,
        sites: &[Site],
        uses: &[Spot],
    ) -> Result<(), Error> {
        let mut namesakes = Vec::from_iter(sites.iter().filter_map(|site| self.navigator.spot_at(site)));
        namesakes.retain(|namesake| function.may_be(namesake));
        // After a value, a top-level name is another's, unless that value can be a module.
        let is_top_level = function.origin.audience() == Audience::TopLevel;
        if is_top_level && namesakes.iter().any(follows_value) && !self.may_be_held(&function.origin.path, uses).await?
        {
            namesakes.retain(|namesake| !follows_value(namesake));
        }
        self.draft.doubts.extend(namesakes.iter().map(|it| it.doubt("no server can tell whether this is it")));
        Ok(())
    }

    /// A type can fit an interface without saying so, and goes on doing so when two parameters change places.
    pub(super) fn doubt_unsaid_fits(&mut self, origin: &Spot, uses: &[Spot]) {
        if origin.audience() != Audience::Member {
            return;
        }
        let count = |spot: &Spot| Some(Formals::of(spot.file.parsed()?, spot.declared()?)?.each.len());
        // gopls knows all that fits an interface with a name at the top level.
        let lists_all = self.navigator.kinship(origin) == Kinship::ByImplementation;
        let (has_demand, own) = (!lists_all && uses.iter().any(Spot::is_in_interface), count(origin));
        let may_fit = |other: &Spot| match count(other) {
            _ if uses.iter().any(|it| it.site() == other.site()) => false,
            Some(its) if other.is_in_interface() => Some(its) >= own && !(lists_all && other.is_member_at_top_level()),
            Some(its) => has_demand && Some(its) <= own && its > 0 && other.audience() == Audience::Member,
            None => other.is_in_interface(),
        };
        let others = self.navigator.namesakes(origin).into_iter().filter(may_fit);
        self.draft.doubts.extend(others.map(|it| it.doubt("one of the two types may fit the other without saying so")));
    }

    /// A lookup whose string starts like the function's name surely means it. Any other does if nothing calls it by name.
    pub(super) fn heed_reflection(&mut self, origin: &Spot, is_called: bool) {
        let Some(file) = origin.file.parsed() else { return };
        let starts = file.language().conventions.reflection.iter().flat_map(|word| file.text().match_indices(word));
        for lookup in starts.map(|(at, word)| origin.at(at..at + word.len())) {
            let rest = lookup.text_after().lines().next().unwrap_or_default();
            let prefix = rest.split([')', ']']).next().and_then(|it| it.split(['"', '\'', '`']).nth(1));
            let means_it = match prefix.and_then(|it| it.split(|mark| !is_word(mark)).next()) {
                Some(prefix) if !prefix.is_empty() => origin.name().starts_with(prefix),
                _ => !is_called,
            };
            let is_code =
                file.comment_at(lookup.range.start).is_none() && file.string_around(lookup.range.start).is_none();
            if means_it && is_code && !rest.starts_with('.') {
                self.draft.doubts.insert(lookup.doubt("it may find the function by a computed name"));
            }
        }
    }

    /// A comment's example may be run as a test.
    pub(super) fn note_examples(&mut self, origin: &Spot, uses: &[Spot]) {
        let (call, mut examples) = (format!("{}(", origin.name()), Vec::new());
        for sample in uses.chunk_by(|one, other| one.path == other.path).map(|in_file| &in_file[0]) {
            let Some(file) = sample.file.parsed() else { continue };
            let spots = file.text().match_indices(&call).map(|(at, _)| sample.at(at..at + origin.name().len()));
            let is_text = |it: &Spot| file.comment_at(it.range.start).or(file.string_around(it.range.start)).is_some();
            let has_arguments = |it: &Spot| !it.text_before().ends_with(is_word) && !it.text_after().starts_with("()");
            let is_left = |it: &Spot| file.identifier_at(it.range.start).is_none();
            examples.extend(spots.filter(|it| is_text(it) && has_arguments(it) && is_left(it)));
        }
        self.draft.notes.extend(places(&examples).map(|it| format!("a call in a comment or a string is left in {it}")));
    }

    /// What nothing calls by its name is surely called by its decorator.
    pub(super) fn heed_decorators(&mut self, origin: &Spot, is_called: bool) {
        let Some((file, symbol)) = origin.file.parsed().zip(origin.declared()) else { return };
        let is_plain = |text: &str| {
            tokens(text).take_while(|it| *it != "(").last().is_some_and(|it| PLAIN_DECORATORS.contains(&it))
        };
        let decorators = file.prefixes(symbol).into_iter().map(|prefix| origin.at(prefix.range));
        for decorator in decorators.filter(|it| it.name().starts_with('@') && !is_plain(it.name())) {
            match is_called {
                true => {
                    self.draft.notes.push(format!("a decorator takes it as a value: {}", decorator.file_and_line()))
                }
                false => drop(self.draft.doubts.insert(decorator.doubt("it takes the function as a value"))),
            }
        }
    }
}

/// Whether it is a member of something that no import names.
fn follows_value(spot: &Spot) -> bool {
    let Some(file) = spot.file.parsed().filter(|file| spot.is_qualified() && file.is_member_name(&spot.range)) else {
        return false;
    };
    let start = spot.text_before().trim_end_matches(|it| is_word(it) || it == '.').len();
    let head = spot.text_before()[start..].split('.').next().unwrap_or_default();
    let is_imported = file.imports().iter().any(|it| words_in(&file.text()[it.range.clone()]).any(|word| word == head));
    !is_imported
}
