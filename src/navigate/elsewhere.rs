//! Uses that a server's own search misses: in the projects that import its own, and in files that settings leave out.

use std::collections::HashSet;
use std::path::Path;

use super::found::Site;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::files::WorkspacePath;

impl Navigator<'_> {
    /// The namesakes that can see the spot's definition, and that their own server traces to it. A project that does
    /// not load takes nothing from the answer, and is named among the `caveats`.
    pub async fn uses_elsewhere(
        &self,
        spot: &Spot,
        is_found: impl Fn(&WorkspacePath) -> bool,
        caveats: &mut Vec<String>,
    ) -> Result<Vec<Spot>, Error> {
        let (own, mut files) = (self.project(&spot.path)?, self.files_naming(spot).await?);
        let setup = self.pool.setup(&own.profile);
        let is_searched = |path: &WorkspacePath| {
            self.project(path).is_ok_and(|project| project == own)
                && (*path == spot.path || setup.is_none_or(|it| it.searches(&self.snapshot, &own, &spot.path, path)))
        };
        files.retain(|path| !is_searched(path) && !is_found(path));
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let definitions = self.ask_definition(spot).await?.sites;
        let Some(graph) = self.checker.graph(&self.snapshot, &self.overlays, &spot.path).await? else {
            return Ok(Vec::new());
        };
        let homes = || definitions.iter().map(|site| site.path.as_path());
        let seeing: HashSet<&Path> =
            graph.viewers(homes(), |_| true).iter().map(|it| &**it.file).chain(homes()).collect();
        let mut uses = Vec::new();
        for path in files.iter().filter(|path| seeing.contains(&***path)) {
            match self.uses_in(path, spot.name(), &definitions).await {
                Ok(found) => uses.extend(found),
                Err(error) if error.is_late() => return Err(error),
                Err(error) => caveats.push(format!("{path} holds the name and was not searched: {error}")),
            }
        }
        Ok(uses)
    }

    async fn uses_in(&self, path: &WorkspacePath, name: &str, definitions: &[Site]) -> Result<Vec<Spot>, Error> {
        let mut uses = Vec::new();
        for namesake in self.spots_named(path, name) {
            if self.ask_definition(&namesake).await?.sites.iter().any(|site| definitions.contains(site)) {
                uses.push(namesake);
            }
        }
        Ok(uses)
    }
}
