//! The places that stand in some relation to a name.

use clap::ValueEnum;
use serde_json::json;

use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::files::WorkspacePath;

/// Enough to make a server load the projects that use a name. Each costs a request.
const MAX_INTRODUCED: usize = 32;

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

    pub(super) async fn uses(&self, spot: &Spot, with_declaration: bool) -> Result<Found, Error> {
        if let Some(module) = self.module_sites(spot).await? {
            let declarations = module.declarations.into_iter().filter(|_| with_declaration);
            return Ok(Found::from_module_graph(declarations.chain(module.uses).collect()));
        }
        let mut found = match self.server(&spot.path).await {
            Err(error) if error.is_no_server() => {
                Found::from_syntax(self.namesakes(spot).await?.iter().map(Spot::site), &error)
            }
            Err(error) => return Err(error),
            Ok(_) if self.cpp.judges(&spot.path) => self.cpp_uses(spot).await?.into_found(),
            Ok(_) => {
                let spot = &self.at_definition(spot).await?;
                self.introduce_users(spot).await?;
                let mut params = spot.params();
                params["context"] = json!({"includeDeclaration": with_declaration});
                let mut found = Found::from_server(self.ask(&spot.path, "textDocument/references", params).await?);
                let is_found = |path: &WorkspacePath| found.sites.iter().any(|site| site.path == **path);
                let others = self.uses_elsewhere(spot, is_found, &mut found.caveats).await?;
                let wanted = others.iter().filter(|other| with_declaration || other.declared().is_none());
                found.sites.extend(wanted.map(Spot::site));
                return Ok(found);
            }
        };
        if !with_declaration {
            found.sites.retain(|site| self.spot_at(site).is_none_or(|spot| spot.declared().is_none()));
        }
        Ok(found)
    }

    /// A server that has just started answers from the few files that it has found so far.
    pub async fn introduce_users(&self, spot: &Spot) -> Result<(), Error> {
        let server = self.server(&spot.path).await?;
        if server.profile().knows_closed_files() {
            return Ok(());
        }
        server.list_files(self.deadline).await?;
        let mut files = self.files_naming(spot).await?;
        files.retain(|path| self.project(path).is_ok_and(|project| project == *server.project()));
        for path in files.iter().take(MAX_INTRODUCED) {
            match self.ask(path, "textDocument/documentSymbol", json!({})).await {
                Err(error) if error.is_late() || *path == spot.path => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
