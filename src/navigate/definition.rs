//! Where a name is defined, and what its server says about it.

use serde_json::Value;

use super::found::{Found, Site};
use super::navigator::Navigator;
use super::place::Spot;
use super::search::Scope;
use crate::error::Error;
use crate::index::{Definition, Matching, Query, Refreshing};

/// A name has more definitions than this only if it is too common for the search to help.
const MAX_DEFINITIONS_TRIED: usize = 32;

impl Navigator<'_> {
    pub async fn definition(&self, spot: &Spot) -> Result<Found, Error> {
        if let Some(module) = self.module_sites(spot).await? {
            return Ok(Found::from_module_graph(module.declarations));
        }
        let found = match self.ask_definition(spot).await {
            Err(error) if error.is_no_server() => return self.definition_by_name(spot, &error).await,
            found => found?,
        };
        if !self.cpp.judges(&spot.path) {
            return Ok(found);
        }
        // Asked at a definition, clangd answers with the declaration.
        if spot.declared().is_some_and(|symbol| symbol.body.is_some()) {
            return Ok(Found { sites: vec![spot.site()], ..found });
        }
        // It finds a definition in another file only through its index, which lacks most exports.
        let is_prototype =
            |spot: Spot| spot.declared().is_some_and(|symbol| symbol.body.is_none() && symbol.kind.is_callable());
        if !found.sites.iter().filter_map(|site| self.spot_at(site)).any(is_prototype) {
            return Ok(found);
        }
        let namesakes = self.namesakes(spot);
        let has_body = |other: &Spot| other.declared().is_some_and(|symbol| symbol.body.is_some());
        let defining = namesakes.into_iter().filter(has_body).take(MAX_DEFINITIONS_TRIED).collect();
        let Ok(Some(definition)) = self.cpp_definition_among(spot, defining).await else { return Ok(found) };
        Ok(Found { sites: vec![definition.site()], ..found })
    }

    pub async fn ask_definition(&self, spot: &Spot) -> Result<Found, Error> {
        Ok(Found::from_server(self.ask(&spot.path, "textDocument/definition", spot.params()).await?).tidied())
    }

    /// None where the server refuses the file or the place.
    pub async fn definitions_if_any(&self, spot: &Spot) -> Result<Vec<Site>, Error> {
        match self.ask_definition(spot).await {
            Err(error) if !error.is_late() => Ok(Vec::new()),
            found => Ok(found?.sites),
        }
    }

    /// The spot's definition, if that is one of the workspace's own and spells the name alike. Only the server of the
    /// defining project will rename a name, and from a use pyright stops at a re-export such as `import a as a`.
    pub async fn at_definition(&self, spot: &Spot) -> Result<Spot, Error> {
        if spot.declared().is_some() {
            return Ok(spot.clone());
        }
        let (definitions, own_files) = (self.ask_definition(spot).await?.sites, self.files_naming(spot));
        let definition = definitions.first().and_then(|site| self.spot_at(site));
        let is_own = |other: &Spot| other.name() == spot.name() && own_files.contains(&other.path);
        Ok(definition.filter(is_own).unwrap_or_else(|| spot.clone()))
    }

    /// A definition in the spot's own file hides those elsewhere.
    async fn definition_by_name(&self, spot: &Spot, why: &Error) -> Result<Found, Error> {
        let is_declaration = |other: &Spot| other.declared().is_some();
        let found: Vec<_> = self.spots_named(&spot.path, spot.name()).into_iter().filter(is_declaration).collect();
        if found.is_empty() && spot.file.parsed().is_some() {
            let family = spot.file.parsed().map(|parsed| parsed.language().family);
            let query = Query { family, ..Query::new(spot.name(), Matching::Exact, usize::MAX) };
            let (named, _) =
                self.search.find_symbols(query, &Scope::default(), Refreshing::Noticed, self.budget).await?;
            let sites = named.found.into_iter().map(|Definition { file, symbol }| Site {
                path: file,
                start: symbol.range.start,
                end: symbol.range.end,
            });
            return Ok(Found { sites: sites.collect(), ..Found::from_syntax([], why) });
        }
        Ok(Found::from_syntax(found.iter().map(Spot::site), why))
    }

    /// Empty where the server has nothing to say.
    pub async fn hover(&self, spot: &Spot) -> Result<String, Error> {
        Ok(hover_text(&self.ask(&spot.path, "textDocument/hover", spot.params()).await?.value["contents"]))
    }
}

/// From any of the shapes in which LSP gives a hover.
pub(super) fn hover_text(contents: &Value) -> String {
    match contents {
        Value::Array(parts) => parts.iter().map(hover_text).collect::<Vec<_>>().join("\n"),
        other => other.as_str().or(other["value"].as_str()).unwrap_or_default().trim().to_owned(),
    }
}
