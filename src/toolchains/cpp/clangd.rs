//! Joins clangd to a build: its database, and for each file a command with BMIs.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio::time::Instant;

use super::builds::{Cpp, PROFILE};
use super::judging;
use super::options::Mode;
use crate::check::Judgement;
use crate::error::Error;
use crate::files::{Overlays, Snapshot, WorkspacePath};
use crate::judges::{Indent, Inspection, Question, Setup};
use crate::lsp::{Launch, Profile, Project, Server};

#[async_trait(?Send)]
impl Setup for Cpp {
    fn serves(&self, profile: &Profile) -> bool {
        profile.name == PROFILE
    }

    fn profile_for(&self, path: &Path) -> Option<&str> {
        self.lists(path).then_some(PROFILE)
    }

    async fn launch(&self, snapshot: &Snapshot, project: &Project, deadline: Instant) -> Result<Launch, Error> {
        let build = self.build(project).await?;
        self.furnish(&build, (snapshot, project), deadline).await?;
        let launch = build.launch();
        let variables = [("database", vec![launch.database.clone()])].into();
        Ok(Launch { variables, extra_args: launch.extra_args, must_see: vec![launch.database], inputs: Vec::new() })
    }

    async fn prepare(
        &self,
        server: &Server,
        path: &WorkspacePath,
        overlays: &Overlays,
        deadline: Instant,
    ) -> Result<Vec<String>, Error> {
        let prepared = self.build(server.project()).await?.prepare(path, overlays, deadline).await?;
        judging::give(self, server, path, &prepared.command, deadline).await?;
        Ok(prepared.weakening())
    }

    async fn place_to_format(&self, project: &Project, file: &Path, indent: Indent) -> Result<Option<PathBuf>, Error> {
        let cache = self.build(project).await?.launch().database;
        super::style::place_for(file, indent, &cache)
            .map_err(|cause| Error::Refused(format!("cannot write a style file in {}: {cause}", cache.display())))
    }

    async fn anticipate(&self, project: &Project, path: &WorkspacePath, overlays: &Overlays) {
        if let Ok(build) = self.build(project).await
            && judging::is_by_compiler(&build, &project.profile)
        {
            build.compile_ahead(path, overlays);
        }
    }

    async fn judge(&self, question: &Question<'_>) -> Result<Judgement, Error> {
        judging::judge(self, &*self.build(question.server.project()).await?, question).await
    }

    async fn inspect(&self, snapshot: &Snapshot, project: &Project) -> Result<Inspection, Error> {
        let build = self.build(project).await?;
        let (status, mut inspection) = (build.status(), Inspection::default());
        let database = status.database.map_or("none".to_owned(), |path| snapshot.boundary().show(&path));
        inspection.facts.push(("database", database));
        if status.mode == Mode::Modules {
            let builder = status.clang.as_ref().map(|clang| format!("built with {}", clang.display()));
            inspection.facts.push(("modules", builder.unwrap_or("only the build's PCMs".to_owned())));
            let remedy =
                "edits to an interface cannot be judged by its importers; install the clang++ of clangd's version";
            inspection.faults.extend(status.clang.is_none().then(|| remedy.to_owned()));
        }
        inspection.listed = build.commands().listed().map(|(file, _)| file.to_owned()).collect();
        Ok(inspection)
    }
}
