//! Judging a group of files with and without the draft, and booking the difference.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use tokio::time::Instant;

use super::compare::{Comparison, Lines, compare};
use super::fixes;
use crate::activity::PhaseGuard;
use crate::files::{Change, WorkspacePath, Writer};
use crate::lsp::{LspError, Severity};
use crate::workspace::dependents::{Dependent, is_import_of, overlays_with_heirs};
use crate::workspace::servers::{Judgement, parallelism};
use crate::workspace::{Draft, Error, Finding, Servers, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Edited,
    /// A dependent that names a changed symbol.
    Required,
    Optional,
}

impl Role {
    pub fn of(dependent: &Dependent) -> Self {
        if dependent.required { Self::Required } else { Self::Optional }
    }
}

type Judgements = HashMap<WorkspacePath, Arc<Judgement>>;

pub(super) struct Round<'a> {
    /// They see the disk.
    servers: Servers<'a>,
    writer: Option<&'a Writer>,
    draft: &'a mut Draft,
    phase: &'a PhaseGuard,
    /// New files that their server resolves only if something stands at their path.
    need_placeholders: Vec<WorkspacePath>,
    /// Why a file could not be judged.
    failures: HashMap<WorkspacePath, Error>,
    left_out: Vec<(WorkspacePath, Role)>,
    is_first: bool,
}

impl<'a> Round<'a> {
    pub fn new(servers: Servers<'a>, writer: Option<&'a Writer>, draft: &'a mut Draft, phase: &'a PhaseGuard) -> Self {
        let wants_one = |path: &&WorkspacePath| {
            let project = servers.workspace.supervisor.project(path);
            draft.files[*path].before.is_none()
                && project.is_some_and(|project| project.profile.needs_placeholder(path))
        };
        let need_placeholders = draft.paths().filter(wants_one).cloned().collect();
        let (failures, left_out) = Default::default();
        Self { servers, writer, draft, phase, need_placeholders, failures, left_out, is_first: true }
    }

    pub fn stop_by(&mut self, deadline: Instant) {
        self.servers.deadline = self.servers.deadline.min(deadline);
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.servers.deadline
    }

    pub async fn run(&mut self, files: &[(WorkspacePath, Role)], verdict: &mut Verdict) -> Result<(), Error> {
        let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
        let mut baselines = self.remembered_baselines(&paths);
        let mut remembered: Vec<_> = baselines.keys().cloned().collect();
        // The nearest files' old errors are wanted in any case, to count those that the edit fixes.
        if std::mem::take(&mut self.is_first) {
            self.judge_baselines(&paths, &mut baselines).await;
        }
        self.judge_candidates(&paths).await?;
        // A candidate with nothing to report needs no baseline.
        let candidates = &self.draft.evidence.judgements;
        let has_news = |path: &&WorkspacePath| {
            candidates.get(*path).is_some_and(|seen| !seen.findings.is_empty() || seen.declined.is_some())
        };
        let doubtful: Vec<_> = paths.iter().filter(has_news).cloned().collect();
        self.judge_baselines(&doubtful, &mut baselines).await;

        // An error on a line that the edit never touched may come from something that no scan sees, such
        // as a system header. A remembered baseline is not enough to blame the edit for it.
        let mut lines = Lines::new(self.draft);
        let first = self.compare(&paths, &baselines, &mut lines);
        let is_suspect = |finding: &Finding| finding.is_error() && !lines.is_new(finding);
        let suspects: Vec<_> = first.introduced.into_iter().filter(is_suspect).map(|finding| finding.path).collect();
        remembered.retain(|path| suspects.contains(path));
        let mut confirmed = Judgements::new();
        self.judge_baselines(&remembered, &mut confirmed).await;
        self.failures.retain(|path, _| !remembered.contains(path));
        baselines.extend(confirmed);

        self.book(files, &baselines, verdict);
        Ok(())
    }

    /// By the file's path in the draft, which for a moved file is not the path that was judged.
    fn remembered_baselines(&self, paths: &[WorkspacePath]) -> Judgements {
        let remembered = |path: &WorkspacePath| {
            let baseline = self.servers.workspace.baseline(self.draft.earlier_path(path)?)?;
            let is_current = self.draft.earlier_self(path).is_none_or(|file| file.source().digest() == baseline.digest);
            is_current.then(|| (path.clone(), baseline))
        };
        paths.iter().filter_map(remembered).collect()
    }

    async fn judge_baselines(&mut self, paths: &[WorkspacePath], baselines: &mut Judgements) {
        let (servers, draft) = (&self.servers, &*self.draft);
        let is_wanted = |path: &&WorkspacePath| !baselines.contains_key(*path) && !self.failures.contains_key(*path);
        let wanted = paths.iter().filter(is_wanted).filter_map(|path| Some((path, draft.earlier_path(path)?)));
        let judge = async |(path, earlier): (&WorkspacePath, &WorkspacePath)| {
            let judged = servers.judge(earlier, draft.earlier_self(path)).await.map(Arc::new);
            (path.clone(), judged.inspect(|judgement| servers.workspace.remember_baseline(earlier, judgement)))
        };
        let results: Vec<_> = futures::stream::iter(wanted).map(judge).buffered(parallelism()).collect().await;
        sort_out(results, baselines, &mut self.failures);
    }

    async fn judge_candidates(&mut self, paths: &[WorkspacePath]) -> Result<(), Error> {
        let is_wanted = |path: &&WorkspacePath| {
            !self.draft.evidence.judgements.contains_key(*path) && !self.failures.contains_key(*path)
        };
        let wanted: Vec<_> = paths.iter().filter(is_wanted).collect();
        self.phase.advance(paths.len() - wanted.len());
        if wanted.is_empty() {
            return Ok(());
        }
        let results = self
            .with_candidate(async |servers| {
                let judge = async |path: &WorkspacePath| {
                    let judged = servers.judge(path, self.draft.candidate(path)).await;
                    self.phase.advance(1);
                    (path.clone(), judged.map(|judgement| Arc::new(self.without_unresolvable_imports(path, judgement))))
                };
                futures::stream::iter(wanted).map(judge).buffered(parallelism()).collect::<Vec<_>>().await
            })
            .await?;
        sort_out(results, &mut self.draft.evidence.judgements, &mut self.failures);
        Ok(())
    }

    /// Placeholders stand only while the candidate is shown: one that shadows a module would falsify a baseline.
    async fn with_candidate<T>(&self, work: impl AsyncFnOnce(&Servers<'_>) -> T) -> Result<T, Error> {
        struct Announced<'a>(&'a Round<'a>);
        impl Announced<'_> {
            fn tell(&self, change: Change) {
                let changes: Vec<_> =
                    self.0.need_placeholders.iter().map(|path| (path.to_path_buf(), change)).collect();
                self.0.servers.workspace.tell_servers(&changes);
            }
        }
        impl Drop for Announced<'_> {
            fn drop(&mut self) {
                self.tell(Change::Deleted);
            }
        }

        let writer = self.writer.filter(|_| !self.need_placeholders.is_empty());
        let announced = writer.map(|_| Announced(self));
        let deadline = self.servers.budget.deadline.into_std();
        let _placed = writer.map(|writer| writer.place_empty_files(&self.need_placeholders, deadline)).transpose()?;
        announced.iter().for_each(|announced| announced.tell(Change::Created));
        Ok(work(&self.servers.showing(overlays_with_heirs(self.servers.workspace, self.draft))).await)
    }

    /// Without placeholders, the server wrongly finds every import of a new module unresolved.
    fn without_unresolvable_imports(&self, path: &WorkspacePath, mut judgement: Judgement) -> Judgement {
        if self.writer.is_none()
            && !self.need_placeholders.is_empty()
            && let Ok(file) = self.draft.read(self.servers.workspace, path)
            && let Some(parsed) = file.parsed()
        {
            let workspace = self.servers.workspace;
            for import in parsed.imports() {
                if self.need_placeholders.iter().any(|new| is_import_of(workspace, path, import, new)) {
                    let lines = file.source().line_of(import.range.start)..=file.source().line_of(import.range.end);
                    judgement.findings.retain(|finding| !lines.contains(&(finding.range.start.line as usize)));
                }
            }
        }
        judgement
    }

    /// The files that a server could judge both before and after, or that needed no baseline.
    fn compare(&self, paths: &[WorkspacePath], baselines: &Judgements, lines: &mut Lines<'_>) -> Comparison {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for path in paths.iter().filter(|path| !self.failures.contains_key(*path)) {
            let (Some(candidate), baseline) = (self.draft.evidence.judgements.get(path), baselines.get(path)) else {
                continue;
            };
            if candidate.declined.is_none() && baseline.is_none_or(|baseline| baseline.blocker().is_none()) {
                let old = baseline.into_iter().flat_map(|baseline| &baseline.findings);
                before.extend(old.map(|finding| Finding { path: path.clone(), ..finding.clone() }));
                after.extend(candidate.findings.iter().cloned());
            }
        }
        compare(before, after, lines)
    }

    fn book(&mut self, files: &[(WorkspacePath, Role)], baselines: &Judgements, verdict: &mut Verdict) {
        for (path, role) in files {
            let candidate = self.draft.evidence.judgements.get(path).filter(|_| !self.failures.contains_key(path));
            match candidate {
                Some(candidate) => book_file(path, *role, baselines.get(path).map(|old| &**old), candidate, verdict),
                None => self.left_out.push((path.clone(), *role)),
            }
        }
        let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
        let mut lines = Lines::new(self.draft);
        let comparison = self.compare(&paths, baselines, &mut lines);
        verdict.fixed += comparison.fixed;
        for finding in comparison.introduced {
            let follows_import =
                finding.diagnostic.as_ref().is_some_and(|diagnostic| diagnostic.tolerated_after_add_import)
                    && self.draft.files.get(&finding.path).is_some_and(|change| change.import_added)
                    && lines.is_new(&finding);
            match finding.severity {
                Severity::Error if follows_import => verdict.excused.push((finding, "the new import is not used yet")),
                Severity::Error => verdict.introduced.push(finding),
                Severity::Warning => verdict.warnings.push(finding),
                Severity::Information | Severity::Hint => {}
            }
        }
        for (path, file) in self.draft.candidates().filter(|(path, _)| paths.contains(path)) {
            let seen = self.draft.evidence.judgements.get(path);
            let is_code = |line: &u32| !file.source().line(*line as usize).trim().is_empty();
            if seen.is_some_and(|seen| {
                seen.skipped.iter().cloned().flatten().filter(is_code).any(|line| lines.is_new_line(path, line))
            }) {
                verdict.gap(
                    path,
                    "the edit touches code that is switched off in this configuration, which the server skips",
                );
            }
        }
    }

    /// Books what was left out, and adds quick fixes to the errors.
    pub async fn finish(mut self, unasked: &[(WorkspacePath, Role)], verdict: &mut Verdict) {
        self.left_out.extend_from_slice(unasked);
        let rejected = !verdict.introduced.is_empty();
        let mut pending = 0;
        for (path, role) in std::mem::take(&mut self.left_out) {
            match self.failures.get(&path) {
                Some(error) if error.is_no_server() || matches!(error, Error::File { .. }) => {
                    verdict.gap(&path, error.to_string())
                }
                None | Some(Error::Server(LspError::Timeout { .. }) | Error::Building)
                    if role == Role::Optional && self.is_out_of_time() =>
                {
                    verdict.gap(&path, "the time limit left out dependents that name no changed symbol");
                }
                error => {
                    pending += 1;
                    verdict
                        .unfinished
                        .get_or_insert(error.map_or("the time limit was reached".to_owned(), Error::to_string));
                }
            }
        }
        if let Some(reason) = verdict.unfinished.as_mut().filter(|_| pending > 1) {
            *reason = format!("{pending} files are still to be checked: {reason}");
        }
        if rejected && self.need_placeholders.is_empty() && !verdict.introduced.iter().any(Finding::is_lasting) {
            fixes::name_quick_fixes(&self.servers, self.draft, &mut verdict.introduced).await;
        }
        if self.writer.is_none() && !self.need_placeholders.is_empty() {
            let reason = "a dry run cannot show a new module to its importers, so its uses were not checked";
            self.need_placeholders.iter().for_each(|path| verdict.gap(path, reason));
            // Applying this draft must judge it afresh.
            self.draft.evidence.judgements.clear();
        }
    }
}

/// Books whether the file counts as checked. Its findings are compared elsewhere, unless it had no usable baseline.
fn book_file(
    path: &WorkspacePath,
    role: Role,
    baseline: Option<&Judgement>,
    candidate: &Judgement,
    verdict: &mut Verdict,
) {
    let was_blocked = baseline.is_some_and(|baseline| baseline.blocker().is_some());
    match candidate.blocker() {
        // A file that is not part of the build, and names nothing that changed, is no dependent worth a word.
        Some(_) if candidate.declined.is_some() && role == Role::Optional => return,
        Some(reason) if was_blocked || candidate.declined.is_some() => return verdict.gap(path, reason),
        _ => {}
    }
    verdict.checked.insert(path.clone(), candidate.server.clone());
    candidate.caveats.iter().for_each(|caveat| verdict.gap(path, caveat));
    if let Some(baseline) = baseline.filter(|_| was_blocked) {
        verdict.fixed += baseline.findings.iter().filter(|finding| finding.fatal).count();
        let errors = candidate.findings.iter().filter(|finding| finding.is_error());
        verdict.excused.extend(errors.map(|finding| (finding.clone(), "a fatal error that is now mended hid them")));
    }
}

fn sort_out(
    results: Vec<(WorkspacePath, Result<Arc<Judgement>, Error>)>,
    judged: &mut Judgements,
    failures: &mut HashMap<WorkspacePath, Error>,
) {
    for (path, result) in results {
        match result {
            Ok(judgement) => drop(judged.insert(path, judgement)),
            Err(error) => drop(failures.insert(path, error)),
        }
    }
}
