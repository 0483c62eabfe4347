//! The uses of a name under another that an import gives it. Few servers follow those.

use std::collections::HashSet;

use super::found::Site;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::syntax::is_word;

impl Navigator<'_> {
    /// Those that are not among the `known` uses of what `origin` defines.
    pub(super) async fn uses_through_aliases(&self, origin: &Spot, known: &[Site]) -> Result<Vec<Site>, Error> {
        let mut homes = HashSet::<Site>::from_iter(known.iter().cloned().chain([origin.site()]));
        let (mut pending, mut tried) = (Vec::from_iter(known.iter().filter_map(|it| self.spot_at(it))), HashSet::new());
        let (mut seen, mut found) = (HashSet::<Site>::from_iter(known.iter().cloned()), Vec::new());
        while let Some(spot) = pending.pop() {
            let renamed = spot.alias().filter(|alias| alias.name() != origin.name());
            let Some(alias) = renamed.or_else(|| spot.is_listed_as_export().then(|| spot.clone())) else { continue };
            homes.extend([alias.site(), spot.site()]);
            let namesakes = if tried.insert(alias.name().to_owned()) { self.namesakes(&alias) } else { Vec::new() };
            for namesake in namesakes.into_iter().filter(|namesake| seen.insert(namesake.site())) {
                if self.definitions_if_any(&namesake).await?.iter().any(|site| homes.contains(site)) {
                    found.push(namesake.site());
                    pending.push(namesake);
                }
            }
        }
        Ok(found)
    }
}

impl Spot {
    /// As in `module.exports = { a }`, where a server finds the definition of what others take.
    fn is_listed_as_export(&self) -> bool {
        self.file.parsed().is_some_and(|file| {
            let is_imported = file.import_at(self.range.start).is_some();
            !is_imported && file.identifier_at(self.range.start).is_some() && file.only_names(&self.range)
        })
    }

    /// The `b` of `import a as b`, and of `const { a: b } = require()`.
    fn alias(&self) -> Option<Self> {
        let after = self.text_after().trim_start();
        let rest = after.strip_prefix("as ").or(after.strip_prefix(':'))?.trim_start();
        let start = self.file.source().text().len() - rest.len();
        let alias = self.at(start..start + rest.find(|character| !is_word(character)).unwrap_or(rest.len()));
        (!alias.range.is_empty() && self.file.parsed()?.only_names(&self.range)).then_some(alias)
    }
}
