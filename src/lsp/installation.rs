//! Where a profile's server, and whatever else it needs, is installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::profile::Need;
use super::{Launcher, LspError, Profile};
use crate::files::{Boundary, read_source};

#[derive(Clone, Debug)]
pub struct Installation {
    pub launcher: Launcher,
    pub program: PathBuf,
    pub needs: BTreeMap<String, PathBuf>,
}

impl Installation {
    pub async fn find(profile: &Profile, launcher: Launcher, boundary: &Boundary) -> Result<Self, LspError> {
        let missing = |server: String| LspError::Missing {
            server,
            place: launcher.place().map_or("outside the workspace".to_owned(), |place| format!("in {place}")),
            hint: profile.install.clone(),
        };
        let program = launcher.find(&profile.commands).await?.ok_or_else(|| missing(profile.name.clone()))?;
        if let Some(args) = &profile.probe {
            ask(&launcher, &program, args).await.ok_or_else(|| missing(format!("a working {}", profile.name)))?;
        }
        let mut needs = BTreeMap::new();
        for (name, need) in &profile.needs {
            let found = match need {
                Need::Beside(paths) => beside(&launcher, &program, paths).await,
                Need::PrintedBy(command) => printed_by(&launcher, command).await,
            };
            let found = found.filter(|path| !boundary.could_supply(path));
            needs.insert(name.clone(), found.ok_or_else(|| missing(format!("{}'s {name}", profile.name)))?);
        }
        Ok(Self { launcher, program, needs })
    }
}

/// Runs in the program's own folder, where no file of the workspace can steer it.
async fn ask(launcher: &Launcher, program: &Path, args: &[String]) -> Option<String> {
    launcher.command(program, args, program.parent()?).answer().await.ok()
}

async fn printed_by(launcher: &Launcher, command: &[String]) -> Option<PathBuf> {
    let (name, args) = command.split_first()?;
    let program = launcher.find(&[name]).await.ok()??;
    Some(launcher.to_host(ask(launcher, &program, args).await?.trim()))
}

async fn beside(launcher: &Launcher, program: &Path, paths: &[String]) -> Option<PathBuf> {
    let program = launcher.real_path(program).await?;
    for start in [Some(program.clone()), script_behind_shim(&program)].into_iter().flatten() {
        for path in paths {
            if let Some(found) = launcher.real_path(&start.parent()?.join(path)).await {
                return Some(found);
            }
        }
    }
    None
}

/// pnpm, and npm on Windows, install no link but a small script, which names the real one from its own folder.
fn script_behind_shim(shim: &Path) -> Option<PathBuf> {
    static SCRIPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:\$basedir|%~dp0|%dp0%)[/\\]([^"]+\.[cm]?js)""#).expect("a valid pattern"));
    let text = read_source(shim).ok()?;
    Some(shim.parent()?.join(SCRIPT.captures(text.text())?[1].replace('\\', "/")))
}
