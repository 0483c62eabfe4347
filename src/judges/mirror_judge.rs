//! A program that runs in the mirror, as a judge.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::timeout_at;

use super::appointment::{Appointer, Procedure};
use super::mirrors::{Mirrors, Premises, upkeep};
use super::places::Remark;
use super::report::Report;
use super::stage::Stage;
use crate::check::{Answer, Finding, Hearing, Judge, Judgement, Side};
use crate::error::Error;
use crate::files::{Overlays, Snapshot, Texts, WorkspacePath};
use crate::lsp::Severity;
use crate::ops::File;
use crate::process::{Launcher, Variables};
use crate::text::Source;

/// More would only cost time, and a reply could not hold them.
const MAX_REMARKS: usize = 20_000;

pub struct MirrorJudge<'a> {
    pub name: String,
    pub subject: WorkspacePath,
    pub top: PathBuf,
    /// Or why it cannot run.
    pub program: Result<(Launcher, PathBuf), String>,
    pub procedure: Box<dyn Procedure>,
    /// Those whose programs and variables it gets. None without trust.
    pub appointers: &'a [Arc<dyn Appointer>],
    pub variables: Variables,
    pub mirrors: &'a Mirrors,
    pub snapshot: &'a Snapshot,
    /// For the texts before and after.
    pub reports: RefCell<[Option<Arc<Report>>; 2]>,
}

#[async_trait(?Send)]
impl Judge for MirrorJudge<'_> {
    async fn obstacle(&self, _: &WorkspacePath) -> Option<Answer> {
        self.program.clone().err().map(Answer::Blind)
    }

    async fn judge(&self, hearing: &Hearing<'_>, side: Side, files: &[WorkspacePath]) -> Result<Vec<Answer>, Error> {
        let overlays = if side == Side::After { hearing.draft.overlays() } else { hearing.draft.originals() };
        let known = self.reports.borrow()[side as usize].clone();
        let report = match known {
            Some(report) => Ok(report),
            None => self.report(hearing, side, &overlays).await,
        };
        let report = match report {
            Ok(report) => self.reports.borrow_mut()[side as usize].insert(report).clone(),
            Err(error) => return Ok(vec![Answer::from(error); files.len()]),
        };
        let texts = Texts { snapshot: self.snapshot, overlays: &overlays, worktree: None };
        Ok(files.iter().map(|path| Answer::Judged(Arc::new(self.judgement(&report, texts, path)))).collect())
    }
}

impl MirrorJudge<'_> {
    async fn report(&self, hearing: &Hearing<'_>, side: Side, overlays: &Overlays) -> Result<Arc<Report>, Error> {
        let (Self { name, mirrors, snapshot, .. }, deadline) = (self, hearing.deadline);
        let (launcher, program) = self.program.clone().map_err(Error::Unjudgeable)?;
        let (mut mirror, state) = mirrors.take(&self.top, &launcher, overlays, deadline).await?;
        let judge = format!("{name}\n{}\n{}", self.subject, program.display());
        let (variant, variables) = (self.procedure.variant(), self.variables.clone());
        let premises = Premises { judge: judge.clone(), variant, variables, state };
        let report = match mirrors.recall(&premises, snapshot.revision, side == Side::Before) {
            Some(report) => report,
            None => {
                upkeep(|| mirror.lay(overlays))?;
                let without = if side == Side::Before { " without the edit" } else { "" };
                let _phase = mirrors.activity.begin(format!("running {name}{without}"), 0);
                let run = async { self.run(self.furnished(Stage::new(&mirror)).await, &program).await };
                let late =
                    |_| Error::Late(format!("{name} was stopped at the time limit, and keeps what it has built"));
                let report = Arc::new(timeout_at(deadline, run).await.map_err(late)??);
                mirrors.keep(premises, snapshot.revision, report.clone());
                report
            }
        };
        if side == Side::Before {
            mirrors.spend_failures_of(&judge);
        }
        Ok(report)
    }

    async fn furnished<'m>(&self, mut stage: Stage<'m>) -> Stage<'m> {
        let folder = self.subject.parent().unwrap_or(&self.top);
        stage.inherited = Some(self.variables.clone());
        for appointer in self.appointers {
            stage.variables.extend(appointer.variables(self.snapshot, &stage, folder).await);
        }
        let own = self.appointers.iter().flat_map(|appointer| appointer.program_folders(self.snapshot, folder));
        let own = own.map(|folder| stage.launcher().to_guest(&stage.copy_or_original(&folder)));
        let path = stage.launcher().path_list(own.chain(stage.launcher().search_path()));
        stage.variables.push(("PATH".to_owned(), path));
        stage
    }

    async fn run(&self, stage: Stage<'_>, program: &Path) -> Result<Report, Error> {
        let mut report = self.procedure.run(&stage, program).await?;
        if report.remarks.len() > MAX_REMARKS {
            report.remarks.retain(|remark| !remark.is_warning);
        }
        if report.remarks.len() > MAX_REMARKS {
            return Err(Error::Refused(format!("{} found more than {MAX_REMARKS} errors", self.name)));
        }
        let texts = report.remarks.iter_mut().map(|remark| &mut remark.message).chain(&mut report.failure);
        texts.for_each(|text| *text = stage.mapped_back(text));
        if let Some((link, cause)) = stage.mirror.unlinked.first() {
            let link = self.snapshot.boundary().show(link);
            report
                .caveats
                .push((self.subject.to_path_buf(), format!("{link} could not be linked for {} ({cause})", self.name)));
        }
        Ok(report)
    }

    /// That of the subject holds the findings in all files.
    fn judgement(&self, report: &Report, texts: Texts<'_>, path: &WorkspacePath) -> Judgement {
        let caveats = report.caveats.iter().filter(|(file, _)| *file == **path).map(|(_, caveat)| caveat.clone());
        let mut judgement = Judgement { caveats: caveats.collect(), ..Judgement::empty(&self.name) };
        if *path == self.subject {
            let mut files = HashMap::new();
            judgement.findings = report.remarks.iter().map(|remark| self.finding(remark, texts, &mut files)).collect();
            judgement.failure.clone_from(&report.failure);
            judgement.went_on = report.went_on;
        } else if report.reads.as_ref().is_some_and(|reads| !reads(path)) {
            judgement.declined = Some(format!("{} does not compile the file in this configuration", self.name));
        } else if let Some(switches) = &report.switches {
            judgement.switched_off = texts.source(path).map(|source| switches(path, &source)).unwrap_or_default();
        }
        if judgement.declined.is_some() || !judgement.switched_off.is_empty() {
            judgement.off_in_reserve = report.forecast.as_ref().and_then(|forecast| forecast(texts, path));
        }
        judgement
    }

    fn finding(&self, remark: &Remark, texts: Texts<'_>, files: &mut HashMap<WorkspacePath, File>) -> Finding {
        let Remark { line, column, message, .. } = remark;
        let own = self.snapshot.boundary().resolve(&remark.file).ok().filter(|path| texts.has_file(path));
        let (path, line, message) = match own {
            Some(path) => (path, line.saturating_sub(1), message.clone()),
            None => {
                (self.subject.clone(), 0, format!("{}:{line}: {message}", self.snapshot.boundary().show(&remark.file)))
            }
        };
        let read = || File::new(&path, texts.source(&path).unwrap_or_else(|_| Source::new("")));
        let file = &*files.entry(path.clone()).or_insert_with(read);
        let line = file.source().line_range(line.min(file.source().line_count().saturating_sub(1)));
        let mut characters = file.source().text()[line.clone()].char_indices();
        let at = line.start + characters.nth(column.saturating_sub(1)).map_or(0, |(at, _)| at);
        Finding {
            severity: if remark.is_warning { Severity::Warning } else { Severity::Error },
            code: remark.code.clone(),
            fatal: remark.is_fatal,
            ..Finding::error(&path, file, at..at, message)
        }
    }
}
