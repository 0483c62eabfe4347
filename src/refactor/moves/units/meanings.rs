//! Whether a C or C++ definition means in its new file what it did in its old one. Overloads and namesakes there may
//! capture its names, and it may capture theirs, all without an error.

use std::ops::Range;

use super::Move;
use crate::error::Error;
use crate::files::Overlays;
use crate::navigate::{Navigator, Spot};
use crate::ops::File;
use crate::refactor::moves::Member;
use crate::syntax::{Symbol, encloses, same_code, tokens};
use crate::toolchains::cpp::moving::{self, Role};

impl Move<'_> {
    /// `overlays` hold the result.
    pub(super) async fn ensure_same_meaning(&self, overlays: Overlays) -> Result<(), Error> {
        let (before, after) = (self.scene.navigator, &self.scene.navigator.showing(overlays));
        let File::Parsed(parsed) = after.read(&self.destination.path)? else { return Ok(()) };
        let home = Member { path: self.destination.path.clone(), parsed };
        let own = &self.source.parsed.text()[content(self.symbol)];
        let is_it = |it: &&Symbol| it.name == self.symbol.name && same_code(&home.parsed.text()[content(it)], own);
        let Some(arrived) = home.parsed.outline().symbols().iter().rfind(is_it) else { return Ok(()) };
        self.ensure_same_setting(&home, arrived)?;
        let itself =
            before.cpp_meaning(&self.source.spot(self.symbol.name_range.clone()), |_| false).await?.unwrap_or_default();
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
            let was = meanings(before, &old, (self.source, &self.symbol.range), &itself).await?;
            let is = meanings(after, &new, (&home, &arrived.range), &itself).await?;
            let differs = |at: &usize| was[*at].is_some() && is[*at].is_some() && was[*at] != is[*at];
            if let Some(spot) = (0..old.len()).find(differs).map(|at| &old[at]) {
                let (name, place) = (spot.name(), spot.file_and_line());
                return Err(self.refusal(&format!("`{name}` at {place} would then mean something else")));
            }
        }
        Ok(())
    }

    fn ensure_same_setting(&self, home: &Member, arrived: &Symbol) -> Result<(), Error> {
        let old = moving::pragmas_at(self.source.parsed.text(), self.symbol.range.start);
        let new = moving::pragmas_at(home.parsed.text(), arrived.range.start);
        if let Some(pragma) = old.iter().chain(&new).find(|_| old != new) {
            return Err(self.refusal(&format!("`{pragma}` holds in only one of the two places")));
        }
        let is_c = |file: &Member, symbol: &Symbol| moving::has_c_linkage(file.parsed.text(), symbol.range.start);
        let is_macro = self.source.parsed.text()[self.symbol.range.clone()].starts_with('#');
        let declares = self.roles.iter().all(Role::is_shared) && !self.symbol.kind.is_type();
        if declares && !is_macro && is_c(self.source, self.symbol) != is_c(home, arrived) {
            return Err(self.refusal("`extern \"C\"` holds in only one of the two places"));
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
    itself: &[String],
) -> Result<Vec<Option<Vec<String>>>, Error> {
    let is_inner = |declaration: &Spot| declaration.path == file.path && encloses(definition, &declaration.range);
    let mut all = Vec::new();
    for spot in spots {
        let mut meaning = navigator.cpp_meaning(spot, is_inner).await?;
        if let Some(names) = &mut meaning {
            names.retain(|name| !itself.contains(name));
            if names.iter().any(|name| name.contains("@macro@")) {
                *names = expansion(&navigator.hover(spot).await?, spot, definition);
            }
        }
        all.push(meaning);
    }
    Ok(all)
}

/// What a macro's hover says that it becomes, without what it makes of its file's name and its line.
fn expansion(hover: &str, used: &Spot, definition: &Range<usize>) -> Vec<String> {
    let lines = [definition.start, definition.end].map(|offset| used.file.source().line_of(offset) + 1);
    let file = used.path.file_name().unwrap_or_default().to_string_lossy();
    let is_of_place =
        |token: &str| token.contains(&*file) || token.parse().is_ok_and(|it| (lines[0]..=lines[1]).contains(&it));
    let (code, has_place) =
        (hover.rsplit("Expands to").next().unwrap_or(hover), hover.contains(&*file) || hover.contains("__LINE__"));
    let code = code.split_once("#define").map_or(code, |(_, definition)| definition);
    tokens(code).map(|it| if has_place && is_of_place(it) { "" } else { it }.to_owned()).collect()
}
