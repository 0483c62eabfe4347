//! Uses beyond a name's own project. Each project has a server of its own, which knows nothing of those that import it.

use std::collections::BTreeSet;

use super::Spot;
use crate::files::WorkspacePath;
use crate::workspace::{Error, Servers, dependents};

impl Servers<'_> {
    /// The namesakes in importing projects that their own server traces to the spot's definition.
    pub(in crate::workspace) async fn uses_in_other_projects(&self, spot: &Spot) -> Result<Vec<Spot>, Error> {
        let project_of = |path: &WorkspacePath| self.workspace.supervisor.project(path);
        let own = project_of(&spot.path);
        let mut files = self.files_naming(spot).await?;
        files.retain(|path| project_of(path) != own);
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let definitions = self.ask_definition(spot).await?.sites;
        let mut related = BTreeSet::new();
        for home in definitions.iter().filter_map(|site| self.workspace.boundary.resolve(&site.path).ok()) {
            related.extend(dependents::importers(self.workspace, &home)?.iter().chain([&home]).map(project_of));
        }
        let mut uses = Vec::new();
        for path in files.iter().filter(|path| related.contains(&project_of(path))) {
            for namesake in self.workspace.spots_named(path, spot.name()) {
                if self.ask_definition(&namesake).await?.sites.iter().any(|site| definitions.contains(site)) {
                    uses.push(namesake);
                }
            }
        }
        Ok(uses)
    }
}
