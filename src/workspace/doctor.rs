//! Whether edits can really be checked here: for each language of the workspace, its server is put to the test.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::reservations::in_time;
use super::shared::Workspace;
use crate::budget::Budget;
use crate::check::{Finding, Judgement, syntax_errors};
use crate::error::Error;
use crate::files::{BadFile, Overlays, WorkspacePath};
use crate::judges::Inspection;
use crate::lsp::Project;
use crate::ops::File;
use crate::syntax::Language;
use crate::text::TextEdit;

/// Each project starts a server of its own, and a large repository has hundreds.
const PROJECTS_PROBED: usize = 3;
/// A server may decline a file, such as one for another platform.
const FILES_TRIED: usize = 3;
/// An error in every language.
const MISTAKE: &str = "\n) dryfit probe ]\n";

/// One server and the files that it judges, or the files of a language that has none.
#[derive(Default)]
pub struct Examination {
    pub languages: BTreeSet<&'static str>,
    pub files: usize,
    /// `None` where no server is set up.
    pub project: Option<Project>,
    pub facts: Vec<(&'static str, String)>,
    /// Each with its remedy.
    pub faults: BTreeSet<String>,
}

impl Workspace {
    /// Writes nothing to the workspace. Each probe may take `time_limit`.
    pub async fn examine(&self, time_limit: Duration) -> Vec<Examination> {
        let (mut examinations, mut probed) = (Vec::new(), BTreeMap::<String, usize>::new());
        for (project, files) in self.files_by_project() {
            let languages = files.iter().map(|file| self.language_name(file)).collect();
            let mut examination =
                Examination { languages, files: files.len(), project: project.clone(), ..Default::default() };
            if let Some(project) = project {
                let rank = probed.entry(project.profile.name.clone()).and_modify(|rank| *rank += 1).or_insert(1);
                if *rank > PROJECTS_PROBED {
                    let remedy = "left out; name its folder in --workspace-root to have it probed";
                    examination.facts.push(("probe", remedy.to_owned()));
                } else {
                    let _phase = self.search.activity.begin(format!("probing {}", project.profile.name), 0);
                    let budget = Budget::new(time_limit, CancellationToken::new());
                    let finished = budget.run(self.examine_project(&project, &files, &budget, &mut examination)).await;
                    examination.faults.extend(finished.flatten().err().map(|error| error.to_string()));
                }
            }
            examinations.push(examination);
        }
        examinations
    }

    fn language_name(&self, file: &WorkspacePath) -> &'static str {
        Language::for_path(file).map_or("other", |language| language.name)
    }

    /// Projects first, the largest ahead. In each, the files run from the smallest to the largest.
    pub(super) fn files_by_project(&self) -> Vec<(Option<Project>, Vec<WorkspacePath>)> {
        let _phase = self.search.activity.begin("listing files", 0);
        tokio::task::block_in_place(|| self.search.inventory.scan());
        let mut entries = self.search.inventory.files();
        entries.retain(|entry| !entry.ignored && self.is_source(&entry.path));
        entries.sort_by_key(|entry| (entry.stamp.size, entry.path.clone()));
        let mut groups: BTreeMap<Result<Project, &str>, Vec<WorkspacePath>> = BTreeMap::new();
        for file in entries.iter().filter_map(|entry| self.boundary.resolve(&entry.path).ok()) {
            groups.entry(self.pool.supervisor.project(&file).ok_or(self.language_name(&file))).or_default().push(file);
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(key, files)| (key.ok(), files)).collect();
        groups.sort_by_key(|(project, files)| (project.is_none(), Reverse(files.len())));
        groups
    }

    async fn examine_project(
        &self,
        project: &Project,
        files: &[WorkspacePath],
        budget: &Budget,
        examination: &mut Examination,
    ) -> Result<(), Error> {
        let program = self.pool.supervisor.program(&project.profile).await?;
        let launcher = self.pool.supervisor.launcher(&project.profile).await?;
        let place = launcher.place().map(|place| format!(" in {place}")).unwrap_or_default();
        examination.facts.push(("server", format!("{}{place}", launcher.to_guest(&program))));
        if let Some(version) = self.pool.supervisor.version(&project.profile).await {
            examination.facts.push(("version", version));
        }
        let Inspection { facts, faults, listed } = match self.pool.setup(&project.profile) {
            Some(setup) => setup.inspect(&self.snapshot(), project).await?,
            None => Inspection::default(),
        };
        examination.facts.extend(facts);
        examination.faults.extend(faults);
        // A file of middle size is quick to check, and still has imports.
        let (smaller, larger) = files.split_at(files.len() / 2);
        let mut samples: Vec<_> = larger.iter().chain(smaller.iter().rev()).collect();
        samples.sort_by_key(|file| !listed.contains(&***file));
        self.probe(project, &samples[..samples.len().min(FILES_TRIED)], budget, examination).await
    }

    /// Has a file judged as it is, and again with a mistake that exists only in memory.
    async fn probe(
        &self,
        project: &Project,
        samples: &[&WorkspacePath],
        budget: &Budget,
        examination: &mut Examination,
    ) -> Result<(), Error> {
        let reserved = self.servers_for(samples.iter().copied());
        let _alone = in_time(budget, self.reservations.servers_alone(&reserved)).await?;
        let servers = self.navigator_holding(&reserved, budget).await.servers.judging();
        let (mut obstacle, mut broken) = (None, None);
        for &path in samples {
            let Ok(file) = self.reader().read(path) else { continue };
            let before = match servers.judge(path, Some(&file), None).await {
                Err(Error::Unjudgeable(reason)) => Judgement { declined: Some(reason), ..Judgement::empty("") },
                judged => judged?,
            };
            if let Some(line) = broken_syntax(path, &file, &before) {
                broken.get_or_insert(format!("{path}:{line}"));
                continue;
            }
            if let Some(blocker) = before.blocker() {
                let reasons: Vec<_> = std::iter::once(blocker).chain(before.caveats).collect();
                obstacle.get_or_insert(format!("{path}: {}", reasons.join("; ")));
                continue;
            }
            let end = file.source().text().len();
            let mistaken = file.edited(&TextEdit::replace(end..end, MISTAKE));
            let mistaken = mistaken.map_err(|cause| BadFile::new(path, cause))?;
            let started = Instant::now();
            let overlays = Overlays::from([(path.to_path_buf(), Some(mistaken.source().clone()))]);
            let after = servers.showing(overlays).judge(path, Some(&mistaken), None).await?;
            // The mistake may hide the old errors, so their number tells nothing.
            let is_old = |error: &Finding| {
                before.errors().any(|old| (&old.range, &old.message) == (&error.range, &error.message))
            };
            if after.errors().all(is_old) {
                let server = &before.judge;
                return Err(Error::Refused(format!(
                    "{server} missed a mistake that it was shown in {path}; check that its configuration does not turn errors off"
                )));
            }
            let took = started.elapsed().as_millis();
            examination.facts.push(("probe", format!("caught a mistake in {path}, made in memory only, in {took} ms")));
            if let Some(old) = before.errors().next() {
                let line = old.range.start.line + 1;
                let message = old.message.lines().next().unwrap_or_default();
                examination
                    .facts
                    .push(("old errors", format!("{}, such as {path}:{line}: {message}", before.errors().count())));
            }
            let inherent = &project.profile.partial;
            examination.facts.extend(inherent.iter().map(|reason| ("partial", reason.clone())));
            examination.faults.extend(before.caveats.into_iter().filter(|caveat| Some(caveat) != inherent.as_ref()));
            return Ok(());
        }
        if let Some(place) = broken.filter(|_| obstacle.is_none()) {
            examination.facts.push(("probe", format!("the server reports the syntax error at {place}")));
            return Ok(());
        }
        Err(Error::Refused(obstacle.unwrap_or("none of the files that were tried is readable text".to_owned())))
    }
}

/// The line of an error on which the grammar and the server agree. It could hide the probe's mistake.
fn broken_syntax(path: &WorkspacePath, file: &File, judgement: &Judgement) -> Option<u32> {
    let problems = syntax_errors(path, None, file);
    let is_seen = |error: &&Finding| {
        problems
            .iter()
            .any(|problem| (problem.range.start.line..=problem.range.end.line + 1).contains(&error.range.start.line))
    };
    judgement.errors().find(is_seen).map(|error| error.range.start.line + 1)
}
