//! Running mypy.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use async_trait::async_trait;

use super::installation::Installation;
use super::scope::{Scope, is_python};
use crate::error::Error;
use crate::files::Texts;
use crate::judges::{Procedure, Remark, Report, Stage};
use crate::process::{Launcher, Transcript};

/// The status after an error that ends the run, such as bad syntax.
const BLOCKED: i32 = 2;

pub struct Mypy {
    installation: Installation,
    /// Its settings name the files. Else it is given the project's folder.
    has_targets: bool,
    pub left_out: Vec<PathBuf>,
}

impl Mypy {
    /// `inner` are the projects in this one that have settings of their own for it.
    pub fn new(installation: Installation, scope: &Scope, texts: Texts<'_>, inner: Vec<PathBuf>) -> Self {
        let has_targets = scope.is_explicit();
        let is_taken = |path: &Path| is_python(path) && scope.has(path) && !inner.iter().any(|it| path.starts_with(it));
        let left_out = if has_targets { Vec::new() } else { [namesakes(texts, is_taken), inner].concat() };
        Self { installation, has_targets, left_out }
    }

    fn words(&self, stage: &Stage<'_>, mypy: &Path) -> Vec<String> {
        let Installation { root, environment, .. } = &self.installation;
        let form = ["--no-pretty", "--show-column-numbers", "--no-color-output", "--show-error-codes"];
        let cache = stage.launcher().to_guest(&stage.products("mypy", root));
        let mut words = Vec::from_iter(form.map(String::from).into_iter().chain([format!("--cache-dir={cache}")]));
        let is_apart = environment.as_ref().is_some_and(|environment| !mypy.starts_with(environment));
        let own = self.installation.interpreter(stage.launcher()).filter(|_| is_apart);
        words.extend(own.map(|python| format!("--python-executable={python}")));
        let below =
            self.left_out.iter().filter_map(|place| Some(place.strip_prefix(root).ok()?.to_str()?.replace('\\', "/")));
        words.extend(below.map(|place| format!("--exclude=^{}(/|$)", regex::escape(&place))));
        words.extend((!self.has_targets).then(|| ".".to_owned()));
        words
    }

    fn report(&self, stage: &Stage<'_>, transcript: &Transcript) -> Report {
        let is_fatal = transcript.status.code() == Some(BLOCKED);
        let remarks = stage.places(transcript, &self.installation.root).into_iter();
        Report::of(transcript, remarks.map(|remark| Remark { is_fatal, ..remark }).collect())
    }
}

/// mypy refuses two top-level modules of one name, such as two `conftest.py`. These are all but the likeliest of each.
fn namesakes(texts: Texts<'_>, is_taken: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let files = texts.files(is_taken);
    let marks = files.iter().filter(|file| file.file_stem().is_some_and(|stem| stem == "__init__"));
    let packages = HashSet::<&Path>::from_iter(marks.filter_map(|file| file.parent()));
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for file in &files {
        let top = file.ancestors().skip(1).filter(|folder| packages.contains(folder)).last().unwrap_or(file);
        let is_apart = !top.parent().is_some_and(|folder| folder.ends_with("src"));
        by_name.entry(top.file_stem()).or_default().push((texts.is_ignored(file), is_apart, top.iter().count(), top));
    }
    let mut others = Vec::new();
    for tops in by_name.into_values() {
        let best = tops.iter().min().and_then(|(.., top)| top.parent());
        others.extend(tops.iter().filter(|(.., top)| top.parent() != best).map(|(.., top)| top.to_path_buf()));
    }
    others.sort();
    others.dedup();
    others
}

#[async_trait(?Send)]
impl Procedure for Mypy {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        self.installation.program(launcher).await
    }

    fn variant(&self) -> String {
        format!("{} {:?}", self.has_targets, self.left_out)
    }

    async fn run(&self, stage: &Stage<'_>, mypy: &Path) -> Result<Report, Error> {
        let transcript = stage.run(stage.command(mypy, self.words(stage, mypy), &self.installation.root)).await?;
        Ok(self.report(stage, &transcript))
    }
}
