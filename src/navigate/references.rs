//! The places that stand in some relation to a name.

use std::collections::HashSet;

use clap::ValueEnum;
use serde_json::json;

use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;

/// Enough to make a server load the projects that use a name. Each costs a request.
const MAX_INTRODUCED: usize = 32;
/// The namesakes that a search looks into, beyond those that the server found. Each costs a request.
const MAX_TRACED: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Relation {
    Uses,
    Callers,
    Callees,
    Implementations,
}

impl Navigator<'_> {
    pub async fn references(&self, spot: &Spot, relation: Relation, with_declaration: bool) -> Result<Found, Error> {
        let found = match relation {
            Relation::Uses => self.uses(spot, with_declaration).await,
            Relation::Callers => self.callers(spot).await,
            Relation::Callees => self.callees(spot).await,
            Relation::Implementations => self.implementations(spot).await,
        };
        found.map(Found::tidied)
    }

    /// Callers and their callers, or callees and theirs. Each site comes with its depth, from 1, below the one that led to it.
    pub async fn call_tree(&self, spot: &Spot, relation: Relation, depth: usize) -> Result<(Found, Vec<usize>), Error> {
        let mut found = self.references(spot, relation, false).await?;
        let mut pending = Vec::from_iter(found.sites.drain(..).rev().map(|site| (site, 1)));
        let (mut depths, mut seen) =
            (Vec::new(), HashSet::from([self.at_definition(spot).await.unwrap_or_else(|_| spot.clone()).site()]));
        while let Some((site, level)) = pending.pop() {
            let there = self.spot_at(&site).filter(|it| level < depth && self.is_own_code(&it.path));
            let next = there.and_then(|it| {
                if relation == Relation::Callers {
                    it.function_around()
                } else {
                    Some(it).filter(|it| it.declared().is_some_and(|it| it.kind.is_callable()))
                }
            });
            found.sites.push(site);
            depths.push(level);
            let Some(next) = next.filter(|it| seen.insert(it.site())) else { continue };
            match self.references(&next, relation, false).await {
                Ok(more) => {
                    pending.extend(more.sites.into_iter().rev().map(|site| (site, level + 1)));
                    found.unresolved.extend(more.unresolved);
                    found.caveats.extend(more.caveats);
                }
                // It has no body.
                Err(Error::Refused(_)) => {}
                Err(error) if error.is_late() => found.caveats.push("the time limit left deeper calls out".to_owned()),
                Err(error) => return Err(error),
            }
        }
        let sites = std::mem::take(&mut found.sites);
        Ok((Found { sites, ..found.tidied() }, depths))
    }

    pub(super) async fn uses(&self, spot: &Spot, with_declaration: bool) -> Result<Found, Error> {
        if let Some(module) = self.module_sites(spot).await? {
            let declarations = module.declarations.into_iter().filter(|_| with_declaration);
            return Ok(Found::from_module_graph(declarations.chain(module.uses).collect()));
        }
        let mut found = match self.constructor_uses(spot).await? {
            Some(found) => found,
            None => self.uses_up_to(spot, with_declaration, MAX_TRACED).await?,
        };
        if !with_declaration {
            self.drop_declarations(&mut found);
        }
        Ok(found)
    }

    /// The places that mean what the spot's name means, declarations too, however many it takes to ask about.
    pub async fn all_uses(&self, spot: &Spot) -> Result<Found, Error> {
        self.uses_up_to(spot, true, usize::MAX).await
    }

    async fn uses_up_to(&self, spot: &Spot, with_declaration: bool, traced: usize) -> Result<Found, Error> {
        match self.server(&spot.path).await {
            Err(error) if error.is_no_server() => {
                return Ok(Found::from_syntax(self.namesakes(spot).iter().map(Spot::site), &error));
            }
            started => drop(started?),
        }
        let origin = &self.at_definition(spot).await?;
        let mut found = if self.cpp.judges(&spot.path) {
            self.cpp_uses(spot).await?.into_found()
        } else {
            self.introduce_users(origin).await?;
            let mut params = origin.params();
            params["context"] = json!({"includeDeclaration": with_declaration});
            let mut found = Found::from_server(self.ask(&origin.path, "textDocument/references", params).await?);
            let known: HashSet<_> = found.sites.iter().cloned().chain([origin.site()]).collect();
            let trace = self.trace(origin, |spot| known.contains(&spot.site()), traced).await?;
            found.sites.extend(trace.uses.iter().map(Spot::site));
            found.unresolved.extend(trace.unresolved.iter().map(Spot::site));
            found.caveats.extend(trace.caveats);
            found.sites.extend(self.uses_through_aliases(origin, &found.sites).await?);
            found
        };
        let uses = Vec::from_iter(found.sites.iter().filter_map(|site| self.spot_at(site)).chain([origin.clone()]));
        found.unresolved.extend(self.lookups(origin, &uses).iter().map(Spot::site));
        Ok(found)
    }

    pub(super) fn drop_declarations(&self, found: &mut Found) {
        found.sites.retain(|site| self.spot_at(site).is_none_or(|spot| spot.declared().is_none()));
    }

    /// A server that has just started answers from the few files that it has found so far.
    pub async fn introduce_users(&self, spot: &Spot) -> Result<(), Error> {
        let server = self.server(&spot.path).await?;
        if server.profile().knows_closed_files() {
            return Ok(());
        }
        server.list_files(self.deadline).await?;
        let mut files = self.files_naming(spot);
        files.retain(|path| self.project(path).is_ok_and(|project| project == *server.project()));
        for path in files.iter().take(MAX_INTRODUCED).filter(|path| !server.has_open(path)) {
            match self.ask(path, "textDocument/documentSymbol", json!({})).await {
                Err(error) if error.is_late() || *path == spot.path => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
