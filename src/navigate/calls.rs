//! Callers and callees, from references and definitions. Servers' own call hierarchies need an index
//! that may not exist yet, and syntax has none.

use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::syntax::is_word;

impl Navigator<'_> {
    pub(super) async fn callers(&self, spot: &Spot) -> Result<Found, Error> {
        if let Some(mut found) = self.constructor_uses(spot).await? {
            self.drop_declarations(&mut found);
            return Ok(found);
        }
        let mut found = self.uses(spot, false).await?;
        found.unresolved.retain(|site| self.spot_at(site).is_none_or(|spot| is_call(&spot)));
        found.sites.retain(|site| self.spot_at(site).is_none_or(|spot| is_call(&spot)));
        Ok(found)
    }

    /// The definitions of what the function's body calls.
    pub(super) async fn callees(&self, spot: &Spot) -> Result<Found, Error> {
        let mut found = self.definition(spot).await?;
        let definitions = std::mem::take(&mut found.sites).into_iter().filter_map(|site| self.spot_at(&site));
        let with_body = |function: Spot| Some((function.declared()?.body.as_ref()?.range.clone(), function));
        let (body, function) =
            std::iter::once(spot.clone()).chain(definitions).find_map(with_body).ok_or_else(|| {
                Error::Refused(format!(
                    "{} is no function with a body in this workspace, so it has no callees",
                    spot.name()
                ))
            })?;
        let words = function.file.parsed().into_iter().flat_map(|parsed| parsed.identifiers());
        for call in words.filter(|word| body.contains(&word.start)).map(|word| function.at(word)).filter(is_call) {
            let callee = self.definition(&call).await?;
            found.sites.extend(callee.sites);
            found.caveats.extend(callee.caveats);
        }
        Ok(found)
    }
}

pub(super) fn is_call(spot: &Spot) -> bool {
    spot.declared().is_none() && after_type_arguments(spot).starts_with('(')
}

/// Where the arguments open with which a type of this name is made, as in `Box(1)` and `Box box{1}`.
pub(super) fn argument_list(class: &Spot) -> Option<usize> {
    let rest = after_type_arguments(class).trim_start_matches(is_word).trim_start();
    rest.starts_with(['(', '{']).then(|| class.file.source().text().len() - rest.len())
}

fn after_type_arguments(spot: &Spot) -> &str {
    let (rest, mut depth) = (spot.text_after().trim_start_matches("::"), 0_usize);
    for (at, character) in rest.char_indices().take(200) {
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' if depth > 0 => depth -= 1,
            ';' | '\n' => break,
            _ if depth > 0 || character == ' ' => {}
            _ => return &rest[at..],
        }
    }
    ""
}
