//! The judges that `dryfit.toml` declares.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use super::appointment::{Appointment, Need, Occasion, Procedure, find_program};
use super::report::{Report, tail};
use super::settings::{self, Declared};
use super::stage::Stage;
use super::trust::{Grant, SETTINGS, settings_in};
use crate::check::{Answer, Covers, Finding, Hearing, Judge, Judgement, Rank, Side};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::process::Launcher;

const CHANGED: &str =
    "dryfit.toml has changed since it was trusted; the user can read it, and run `dryfit trust` again";

struct Declaration {
    declared: Declared,
    top: PathBuf,
    program_folders: Vec<PathBuf>,
    /// Its program is a file that the draft creates.
    is_drafted: bool,
}

/// It cannot run, for this reason.
struct Barred(String);

/// Finds the mistakes in a draft's own `dryfit.toml`.
pub struct Proofreader;

/// The text on disk with its judges, or its first mistake with the place.
pub fn read_declared(top: &Path) -> Result<(Option<String>, Vec<Declared>), String> {
    let text = settings_in(top).map_err(|cause| format!("{SETTINGS}: {cause}"))?;
    let declared = settings::read(text.as_deref().unwrap_or_default());
    Ok((text, declared.map_err(|mistake| format!("{SETTINGS}:{}: {}", mistake.line, mistake.message))?))
}

/// Those that the file on disk declares, so that an edit to it is judged by the old one.
pub fn appoint(
    occasion: &Occasion<'_>,
    grants: &[Grant],
    program_folders: impl Fn() -> Vec<PathBuf>,
) -> Vec<Appointment> {
    let top = occasion.top;
    let appointment = |name: &str, covers: Covers, need, procedure: Box<dyn Procedure>| {
        let touched = occasion.touched.iter().find(|path| covers(path)).map(|path| path.to_path_buf());
        let sample = touched.or_else(|| occasion.draft.is_none().then(PathBuf::new))?;
        let (name, subject) = (name.to_owned(), top.join(SETTINGS));
        Some(Appointment { name, subject, sample, rank: Rank::After, covers, need, is_eager: false, procedure })
    };
    let (text, mut all) = match read_declared(top) {
        Ok(read) => read,
        Err(mistake) => {
            let barred = Box::new(Barred(format!("{mistake}; mend that, and run `dryfit trust`")));
            // Its judges may cover any file, prose and data too.
            return Vec::from_iter(appointment(SETTINGS, Box::new(|_| true), Need::Nothing, barred));
        }
    };
    let is_changed = !grants.is_empty() && grants.iter().all(|grant| grant.settings != text);
    if is_changed {
        // Taking a judge out must not make an edit clean.
        all.extend(grants.iter().filter_map(|grant| settings::read(grant.settings.as_ref()?).ok()).flatten());
    }
    let of = |declared: Declared| {
        let (name, files, root) = (declared.name.clone(), declared.files.clone(), top.to_owned());
        let covers = move |path: &Path| {
            path.strip_prefix(&root).is_ok_and(|below| below.ancestors().any(|place| files.is_match(place)))
        };
        let is_drafted = occasion.texts[1].has_file(&top.join(&declared.program));
        let procedure: Box<dyn Procedure> = match is_changed {
            true => Box::new(Barred(format!("{name} was not run, since {CHANGED}"))),
            false => {
                Box::new(Declaration { declared, top: top.to_owned(), program_folders: program_folders(), is_drafted })
            }
        };
        appointment(&name, Box::new(covers), Need::Trust, procedure)
    };
    let mut names = HashSet::new();
    all.into_iter().filter_map(of).filter(|appointment| names.insert(appointment.name.clone())).collect()
}

#[async_trait(?Send)]
impl Procedure for Declaration {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        let Declared { name, program, .. } = &self.declared;
        let remedy = format!("install it, or correct the command of {name} in {SETTINGS}");
        if !program.contains(['/', '\\']) {
            return find_program(launcher, &self.program_folders, program, &remedy).await;
        }
        let path = self.top.join(launcher.to_host(program));
        match launcher.program_at(&path).or(self.is_drafted.then_some(path)) {
            Some(own) => Ok(own),
            None => find_program(launcher, &[], program, &remedy).await,
        }
    }

    fn arguments(&self) -> &[String] {
        &self.declared.arguments
    }

    async fn run(&self, stage: &Stage<'_>, program: &Path) -> Result<Report, Error> {
        let command = stage.command(&stage.copy_or_original(program), &self.declared.arguments, &self.top);
        let transcript = stage.run(command).await?;
        let failure = (!transcript.status.success()).then(|| tail(&transcript));
        Ok(Report { failure, ..Report::of_linter(&transcript, stage.places(&transcript, &self.top)) })
    }
}

#[async_trait(?Send)]
impl Procedure for Barred {
    async fn program(&self, _: &Launcher) -> Result<PathBuf, String> {
        Err(self.0.clone())
    }

    async fn run(&self, _: &Stage<'_>, _: &Path) -> Result<Report, Error> {
        Err(Error::Unjudgeable(self.0.clone()))
    }
}

#[async_trait(?Send)]
impl Judge for Proofreader {
    async fn obstacle(&self, _: &WorkspacePath) -> Option<Answer> {
        None
    }

    async fn judge(&self, hearing: &Hearing<'_>, side: Side, files: &[WorkspacePath]) -> Result<Vec<Answer>, Error> {
        let answer = |path: &WorkspacePath| {
            let file = if side == Side::After { hearing.draft.candidate(path) } else { hearing.draft.original(path) };
            let mistake = file.and_then(|file| Some((file, settings::read(file.source().text()).err()?)));
            let error =
                mistake.map(|(file, it)| Finding { fatal: true, ..Finding::error(path, file, it.bytes, it.message) });
            let caveats = vec!["its judges do not run until the user has read it, and run `dryfit trust`".to_owned()];
            Answer::Judged(Arc::new(Judgement {
                findings: Vec::from_iter(error),
                caveats,
                ..Judgement::empty("dryfit")
            }))
        };
        Ok(files.iter().map(answer).collect())
    }
}
