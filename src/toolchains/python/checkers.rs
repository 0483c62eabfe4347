//! The type checkers that a project configures, as judges: mypy, ty and pyrefly, and pyright under new settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::environment;
use super::installation::Installation;
use super::interpreter::stand_in;
use super::leniency::{could_not_run, has_code_that_mypy_skips, has_conditions};
use super::mypy::Mypy;
use super::scope::is_python;
use super::settings::{self, Checker, Kind, Settings};
use crate::check::Rank;
use crate::error::Error;
use crate::files::{Texts, tidied};
use crate::judges::{Appointment, Need, Occasion, Procedure, Remark, Report, Stage, find_program};
use crate::process::{Launcher, Transcript};

/// One that needs only its arguments.
struct Plain(Installation, &'static [&'static str]);

struct Pyright(Installation);

/// The folders that hold some checker's settings.
pub fn roots(texts: Texts<'_>) -> BTreeSet<PathBuf> {
    let files =
        texts.files(|path| settings::FILES[..7].iter().any(|name| path.ends_with(name)) && !texts.is_ignored(path));
    files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect()
}

/// `projects` are as the draft leaves them. `mypy` makes that checker's procedure, and tells what it leaves out.
pub async fn appoint(
    occasion: &Occasion<'_>,
    projects: &[Arc<Settings>],
    mypy: impl Fn(Installation, &Checker) -> Mypy,
) -> Vec<Appointment> {
    let edited = Vec::from_iter(occasion.touched.iter().copied().filter(|path| is_python(path)));
    let (mut appointments, mut affected) = (Vec::new(), None);
    for (settings, checker) in projects.iter().flat_map(|it| it.checkers.iter().map(move |checker| (it, checker))) {
        let is_retold = |file: &&PathBuf| {
            occasion.touched.contains(&file.as_path())
                && occasion.changes(file, |change| checker.kind.is_retold(file, change))
        };
        let changed = Vec::from_iter(checker.files.iter().filter(is_retold).cloned());
        if changed.is_empty() && !edited.iter().any(|file| checker.scope.has(file)) {
            if affected.is_none() && checker.kind != Kind::Pyright {
                affected = Some(occasion.with_viewers("py", &edited).await);
            }
            if !affected.iter().flatten().any(|file| checker.scope.has(file)) {
                continue;
            }
        }
        let environment = environment::find(&settings.root, occasion.texts[1].snapshot.boundary());
        let (root, name, is_trusted) = (settings.root.clone(), checker.kind.name(), occasion.is_trusted);
        let (installation, mut left_out) = (Installation { root, environment, name, is_trusted }, Vec::new());
        let procedure: Box<dyn Procedure> = match checker.kind {
            // Its server judges code.
            Kind::Pyright if changed.is_empty() => continue,
            Kind::Pyright => Box::new(Pyright(installation)),
            Kind::Ty => Box::new(Plain(installation, &["check", "--output-format=concise", "--no-progress"])),
            Kind::Pyrefly => Box::new(Plain(installation, &["check", "--output-format=min-text"])),
            Kind::Mypy => {
                let mypy = mypy(installation, checker);
                left_out.clone_from(&mypy.left_out);
                Box::new(mypy)
            }
        };
        let (rank, need) = match checker.kind {
            Kind::Pyright => (Rank::Instead, Need::Nothing),
            _ if settings.is_for_pyright() => (Rank::Beside, Need::TrustToImprove),
            kind => {
                let is_lenient = || checker.files.iter().any(|file| excuses_modules(occasion.texts[1], file));
                let needs_server: fn(&str) -> bool = match kind {
                    Kind::Mypy if is_lenient() => |_| true,
                    Kind::Mypy => |text| has_conditions(text) || has_code_that_mypy_skips(text),
                    _ => has_conditions,
                };
                (Rank::Above { is_certain: could_not_run, needs_server: Some(needs_server) }, Need::TrustToImprove)
            }
        };
        let need = if need == Need::TrustToImprove && !changed.is_empty() { Need::Trust } else { need };
        let scope = checker.scope.clone();
        let covers = move |path: &Path| {
            changed.iter().any(|file| file == path)
                || (is_python(path) && scope.has(path) && !left_out.iter().any(|place| path.starts_with(place)))
        };
        let (name, subject, sample) = (name.to_owned(), checker.files[0].clone(), "any.py".into());
        let (covers, is_eager) = (Box::new(covers), checker.kind != Kind::Pyright);
        appointments.push(Appointment { name, subject, sample, rank, covers, need, is_eager, procedure });
    }
    appointments
}

fn excuses_modules(texts: Texts<'_>, settings: &Path) -> bool {
    texts.source(settings).is_ok_and(|source| source.text().contains("ignore_errors"))
}

#[async_trait(?Send)]
impl Procedure for Plain {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        self.0.program(launcher).await
    }

    async fn run(&self, stage: &Stage<'_>, program: &Path) -> Result<Report, Error> {
        let root = &self.0.root;
        let transcript = stage.run(stage.command(program, self.1, root)).await?;
        // Both go on past bad syntax.
        let remarks = stage.places(&transcript, root).into_iter().map(|remark| Remark { is_fatal: false, ..remark });
        Ok(Report::of_linter(&transcript, remarks.collect()))
    }
}

#[async_trait(?Send)]
impl Procedure for Pyright {
    /// The server's own, since the one in an environment downloads itself.
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        match find_program(launcher, &[], "pyright", "run: npm install --global pyright").await {
            Err(missing) => find_program(launcher, &[], "basedpyright", "").await.or(Err(missing)),
            found => found,
        }
    }

    async fn run(&self, stage: &Stage<'_>, pyright: &Path) -> Result<Report, Error> {
        let (Installation { root, environment, is_trusted, .. }, launcher) = (&self.0, stage.launcher());
        let mut words = vec!["--outputjson".to_owned()];
        if let Some(environment) = environment {
            let folders =
                environment::import_folders(environment, &environment::site_packages(environment), launcher, None);
            let copy = |it: &PathBuf| if it.starts_with(environment) { it.clone() } else { stage.copy_or_original(it) };
            let python = match is_trusted {
                true => self.0.interpreter(launcher),
                false => {
                    stand_in(environment, &Vec::from_iter(folders.iter().map(copy)), launcher, &stage.mirror.folder)
                        .await
                        .map(|script| launcher.to_guest(&script))
                }
            };
            let unseen = "pyright cannot be shown the environment without running it; the user can run `dryfit trust`";
            words.extend(["--pythonpath".to_owned(), python.ok_or_else(|| Error::Unjudgeable(unseen.to_owned()))?]);
        }
        let transcript = stage.run(stage.command(pyright, words, root)).await?;
        let printed: Value = serde_json::from_str(&transcript.stdout).unwrap_or_default();
        let remark = |found: &Value| {
            let from_one = |key| found["range"]["start"][key].as_u64().map_or(1, |number| number as usize + 1);
            Some(Remark {
                file: tidied(&stage.locate(found["file"].as_str()?, root)),
                line: from_one("line"),
                column: from_one("character"),
                is_warning: found["severity"] != "error",
                code: found["rule"].as_str().map(str::to_owned),
                message: found["message"].as_str().filter(|_| found["severity"] != "information")?.to_owned(),
                is_fatal: false,
            })
        };
        let remarks = printed["generalDiagnostics"].as_array().into_iter().flatten().filter_map(remark).collect();
        Ok(Report::of(&Transcript { stdout: String::new(), ..transcript }, remarks))
    }
}
