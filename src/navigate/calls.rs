//! Callers and callees, from references and definitions. Servers' own call hierarchies need an index
//! that may not exist yet, and syntax has none.

use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;

impl Navigator<'_> {
    pub(super) async fn callers(&self, spot: &Spot) -> Result<Found, Error> {
        let mut found = self.uses(spot, false).await?;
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

/// Whether an argument list follows, perhaps after type arguments.
fn is_call(spot: &Spot) -> bool {
    let rest = spot.file.source().text()[spot.range.end..].trim_start_matches("::");
    let mut depth = 0_usize;
    for character in rest.chars().take(200) {
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' if depth > 0 => depth -= 1,
            '(' if depth == 0 => return spot.declared().is_none(),
            ';' | '\n' => return false,
            _ if depth > 0 || character == ' ' => {}
            _ => return false,
        }
    }
    false
}
