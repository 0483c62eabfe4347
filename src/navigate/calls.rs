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
            // C++ writes `Box box(size)` like a call.
            found.sites.extend(callee.sites.into_iter().filter(|site| *site != call.site()));
            found.caveats.extend(callee.caveats);
        }
        Ok(found)
    }
}

pub(super) fn is_call(spot: &Spot) -> bool {
    spot.declared().is_none() && after_type_arguments(spot).starts_with('(')
}

impl Spot {
    /// Where the arguments open with which it is called. A type is also made as in `Box box{1}`.
    pub fn opening_of_arguments(&self, is_type: bool) -> Option<usize> {
        let (text, mut rest) = (self.file.source().text(), after_type_arguments(self));
        let is_declarable = is_type && self.file.parsed().is_some_and(|it| it.language().conventions.preprocessor);
        if is_declarable {
            rest = rest.trim_start_matches(is_word).trim_start();
        }
        rest = rest.strip_prefix("?.").or(rest.strip_prefix('!')).unwrap_or(rest);
        (rest.starts_with('(') || is_declarable && rest.starts_with('{')).then(|| text.len() - rest.len())
    }
}

fn after_type_arguments(spot: &Spot) -> &str {
    let (rest, mut depth) = (spot.text_after().trim_start_matches("::"), 0_usize);
    for (at, character) in rest.char_indices().take(200) {
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' if depth > 0 => depth -= 1,
            ';' => break,
            '\n' if depth == 0 => break,
            _ if depth > 0 || character == ' ' => {}
            _ => return &rest[at..],
        }
    }
    ""
}
