//! What the installed `go` says of a module, of gopls, and of its own cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::modules::{GO_MOD, Manifest};
use crate::files::{Boundary, Stamp, read_source};
use crate::lsp::{Project, Supervisor, Version};
use crate::process::LaunchError;

/// What a command printed, or its complaint. `None` where there is no `go` to ask.
type Said = Option<Result<String, String>>;

pub struct Installation {
    supervisor: Arc<Supervisor>,
    /// By the command, and the state of the file that it is about.
    answers: Mutex<HashMap<String, Arc<OnceCell<Said>>>>,
}

impl Installation {
    pub fn new(supervisor: Arc<Supervisor>) -> Self {
        Self { supervisor, answers: Mutex::default() }
    }

    /// Fails for a module that does not load. Else gives the reason, if any, why gopls is too old for it.
    pub async fn fitness(&self, project: &Project, boundary: &Boundary, file: &Path) -> Result<Option<String>, String> {
        let inside = file.ancestors().skip(1).take_while(|folder| boundary.folder_of(folder).is_some());
        let read = |folder: &Path| Some((folder.join(GO_MOD), read_source(&folder.join(GO_MOD)).ok()?));
        let Some((path, source)) = inside.into_iter().find_map(read) else { return Ok(None) };
        let (folder, shown) = (path.parent().unwrap_or(&path), boundary.show(&path));
        if let Some(Err(complaint)) = self.ask(project, None, &["mod", "edit", "-json"], folder, source.digest()).await
        {
            return Err(format!("{shown} does not load ({complaint}); mend it"));
        }
        let wanted = Manifest::parse(source.text(), folder, boundary).go.map(|version| version.release());
        let too_old = self.built_with(project).await.zip(wanted).filter(|(built, wanted)| built < wanted);
        Ok(too_old.map(|(built, wanted)| {
            format!("gopls was built with Go {built} and {shown} asks for {wanted}, so it rejects nothing; install that Go, and gopls anew")
        }))
    }

    async fn built_with(&self, project: &Project) -> Option<Version> {
        let gopls = self.supervisor.program(&project.profile).await.ok()?;
        let said =
            self.ask(project, Some(&gopls), &["-v", "version"], gopls.parent()?, Stamp::at(&gopls)).await?.ok()?;
        Version::find(said.lines().find(|line| line.starts_with("go: "))?).map(|version| version.release())
    }

    /// Where the modules would lie that the project requires and has not downloaded.
    pub async fn absent_modules(&self, project: &Project) -> Vec<PathBuf> {
        let absent = async || {
            let source = read_source(&project.root.join(GO_MOD)).ok()?;
            let boundary = Boundary::new(&project.root, &[]).ok()?;
            let required =
                Some(Manifest::parse(source.text(), &project.root, &boundary).required).filter(|it| !it.is_empty())?;
            let cache = self.ask(project, None, &["env", "GOMODCACHE"], &project.root, ()).await?.ok()?;
            let cache = self.supervisor.launcher(&project.profile).await.ok()?.to_host(cache.trim());
            let folders = required.iter().map(|(path, version)| cache.join(escaped(&format!("{path}@{version}"))));
            Some(folders.filter(|folder| !folder.exists()).collect())
        };
        absent().await.unwrap_or_default()
    }

    /// Asks `program`, or else `go`.
    async fn ask(
        &self,
        project: &Project,
        program: Option<&Path>,
        arguments: &[&str],
        folder: &Path,
        state: impl std::fmt::Debug,
    ) -> Said {
        let run = async || {
            let launcher = self.supervisor.launcher(&project.profile).await.ok()?;
            let go = launcher.find(&["go"]).await.ok()?;
            let command = launcher.command(program.or(go.as_deref())?, arguments, folder);
            match project.profile.with_environment(command).answer().await {
                Ok(printed) => Some(Ok(printed)),
                Err(LaunchError::Failed { said, .. }) => {
                    Some(Err(said.split_whitespace().collect::<Vec<_>>().join(" ")))
                }
                Err(_) => None,
            }
        };
        let answer = self.answers.lock().entry(format!("{arguments:?} {folder:?} {state:?}")).or_default().clone();
        answer.get_or_init(run).await.clone()
    }
}

/// The cache spells a capital as `!` and the small letter.
fn escaped(path: &str) -> String {
    path.chars()
        .flat_map(|it| it.is_ascii_uppercase().then_some('!').into_iter().chain([it.to_ascii_lowercase()]))
        .collect()
}
