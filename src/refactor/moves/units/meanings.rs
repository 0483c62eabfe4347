//! Whether a C or C++ definition means in its new file what it did in its old one. Overloads and namesakes there may
//! capture its names, and it may capture theirs, all without an error.

use std::ops::Range;

use super::Move;
use crate::error::Error;
use crate::files::Overlays;
use crate::navigate::{Navigator, Spot};
use crate::ops::File;
use crate::refactor::moves::Member;
use crate::syntax::{Symbol, encloses, same_code};
use crate::toolchains::cpp::moving;

impl Move<'_> {
    /// `overlays` hold the result.
    pub(super) async fn ensure_same_meaning(&self, overlays: Overlays) -> Result<(), Error> {
        let (before, after) = (self.scene.navigator, &self.scene.navigator.showing(overlays));
        let File::Parsed(parsed) = after.read(&self.destination.path)? else { return Ok(()) };
        let home = Member { path: self.destination.path.clone(), parsed };
        let own = &self.source.parsed.text()[content(self.symbol)];
        let is_it = |it: &&Symbol| it.name == self.symbol.name && same_code(&home.parsed.text()[content(it)], own);
        let Some(arrived) = home.parsed.outline().symbols().iter().rfind(is_it) else { return Ok(()) };
        let old = moving::pragmas_at(self.source.parsed.text(), self.symbol.range.start);
        let new = moving::pragmas_at(home.parsed.text(), arrived.range.start);
        if let Some(pragma) = old.iter().chain(&new).find(|_| old != new) {
            return Err(self.refusal(&format!("`{pragma}` holds in only one of the two places")));
        }
        let inside = |file: &Member, symbol: &Symbol| {
            let range = content(symbol);
            Vec::from_iter(file.parsed.identifiers().filter(|it| encloses(&range, it)).map(|it| file.spot(it)))
        };
        let namesakes = |file: &Member| Spot::all_named(&file.path, &file.file(), &self.symbol.name);
        let is_outside = |spot: &Spot| !encloses(&arrived.range, &spot.range);
        let staying = Vec::from_iter(namesakes(&home).into_iter().filter(is_outside));
        let pairs =
            [(inside(self.source, self.symbol), inside(&home, arrived)), (namesakes(&self.destination), staying)];
        for (old, new) in pairs.into_iter().filter(|(old, new)| old.len() == new.len()) {
            let was = meanings(before, &old, (self.source, &self.symbol.range)).await?;
            let is = meanings(after, &new, (&home, &arrived.range)).await?;
            let differs = |at: &usize| was[*at].is_some() && is[*at].is_some() && was[*at] != is[*at];
            if let Some(spot) = (0..old.len()).find(differs).map(|at| &old[at]) {
                let (name, place) = (spot.name(), spot.file_and_line());
                return Err(self.refusal(&format!("`{name}` at {place} would then mean something else")));
            }
        }
        Ok(())
    }
}

/// The part that a move leaves as it is.
fn content(symbol: &Symbol) -> Range<usize> {
    symbol.body.as_ref().map_or(symbol.name_range.end..symbol.range.end, |body| body.range.clone())
}

/// `None` for a name that does not resolve, and nothing for one that the moving definition declares.
async fn meanings(
    navigator: &Navigator<'_>,
    spots: &[Spot],
    (file, definition): (&Member, &Range<usize>),
) -> Result<Vec<Option<Vec<String>>>, Error> {
    let is_inner = |declaration: &Spot| declaration.path == file.path && encloses(definition, &declaration.range);
    let mut all = Vec::new();
    for spot in spots {
        all.push(navigator.cpp_meaning(spot, is_inner).await?);
    }
    Ok(all)
}
