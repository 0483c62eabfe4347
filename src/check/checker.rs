//! The one pipeline: a snapshot and a draft, through reach and its judges, to a ledger and a verdict.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{join_all, maybe_done};
use rayon::prelude::*;

use super::account::{Account, Coverage, Entry};
use super::case::Case;
use super::decide::decide;
use super::first_instance::FirstInstance;
use super::gate::Gate;
use super::graph::Graph;
use super::judge::{Answer, Hearing, Judgement, Side};
use super::ledger::{Judgements, Ledger};
use super::memory::{Memory, Present};
use super::own::OwnJudge;
use super::reach::{Facts, Graphs, concerns};
use super::sitting::{self, Blindness};
use super::toolchain::{Toolchain, owner_among};
use super::verdict::{CheckLevel, Verdict};
use crate::activity::{Activity, PhaseGuard};
use crate::error::Error;
use crate::files::{Draft, Overlays, Snapshot, Texts, WorkspacePath, read_source};
use crate::text::{Word, words_in};

/// The toolchains of a workspace, and what earlier checks have learnt.
pub struct Checker {
    toolchains: Vec<Arc<dyn Toolchain>>,
    activity: Activity,
    graphs: Graphs,
    facts: Facts,
    memory: Memory,
}

impl Checker {
    /// A file belongs to the first toolchain that owns it.
    pub fn new(toolchains: Vec<Arc<dyn Toolchain>>, activity: Activity) -> Self {
        Self { toolchains, activity, graphs: Graphs::default(), facts: Facts::default(), memory: Memory::default() }
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.toolchains.iter().flat_map(|toolchain| toolchain.inputs()).collect()
    }

    /// The graph that holds a file. `None` for one that no toolchain owns.
    pub async fn graph(
        &self,
        snapshot: &Snapshot,
        overlays: &Overlays,
        path: &Path,
    ) -> Result<Option<Arc<Graph>>, Error> {
        let Some(owner) = self.owner(path) else { return Ok(None) };
        let worktree = snapshot.worktree_of(path);
        let texts = Texts { snapshot, overlays, worktree: worktree.as_deref() };
        self.graphs.of(&self.toolchains[owner], texts).await.map(Some)
    }

    /// Takes judgements of the disk as baselines for later checks.
    pub fn remember(&self, snapshot: &Snapshot, judgements: Vec<(WorkspacePath, Arc<Judgement>)>) {
        let (disk, toolchains) = (Overlays::new(), &self.toolchains);
        let present = Present { snapshot, overlays: &disk, side: Side::Before, toolchains, reaches: &[] };
        let by_file = self.memory.recall(&present).into_iter().chain(judgements).collect();
        self.memory.keep(Judgements { premise: snapshot.premise(&disk), by_file });
    }

    /// Whether something has moved since a check that could change its verdict.
    pub fn is_outdated(&self, ledger: &Ledger, (draft, own): (&Draft, &[OwnJudge<'_>]), snapshot: &Snapshot) -> bool {
        let involved =
            Vec::from_iter(draft.paths().filter_map(|path| self.owner(path)).map(|it| &*self.toolchains[it]));
        let matters = |path: &PathBuf| {
            involved.iter().any(|toolchain| concerns(*toolchain, path))
                || own.iter().any(|own| (own.covers)(path) || *own.subject == **path)
        };
        // A change to one of the draft's own files is a conflict, which the commit finds.
        let moved = snapshot.moved_since(&ledger.after.premise, &draft.overlays());
        !(involved.is_empty() && own.is_empty()) && moved.is_none_or(|moved| moved.iter().any(matters))
    }

    fn owner(&self, path: &Path) -> Option<usize> {
        owner_among(&self.toolchains, path)
    }

    pub fn has_toolchain(&self, path: &Path) -> bool {
        self.owner(path).is_some()
    }

    /// Whether it may be settings or data of some toolchain.
    pub fn may_be_read(&self, path: &Path) -> bool {
        self.toolchains.iter().any(|toolchain| toolchain.may_read(path))
    }

    /// Whether a file holds code that can use the other's names, and that no judge reads.
    pub fn is_foreign_to(&self, file: &Path, other: &Path) -> bool {
        let foreign = self.owner(other).map_or(&[][..], |owner| self.toolchains[owner].foreign_extensions());
        file.extension().is_some_and(|extension| foreign.iter().any(|foreign| extension == *foreign))
    }

    /// Whether such a file has the name only in its prose.
    pub fn only_tells_of(&self, file: &Path, name: &str) -> bool {
        let code = |source| self.toolchains.iter().find_map(|toolchain| toolchain.foreign_code(file, &source));
        read_source(file).ok().and_then(code).is_some_and(|code| words_in(&code).all(|word| word != name))
    }

    /// The graph of the disk, if the file's judge needs it to know all that the file is compiled with.
    pub async fn graph_to_judge(&self, snapshot: &Snapshot, path: &Path) -> Result<Option<Arc<Graph>>, Error> {
        let (overlays, worktree) = (&Overlays::new(), snapshot.worktree_of(path));
        let texts = Texts { snapshot, overlays, worktree: worktree.as_deref() };
        match self.owner(path).is_some_and(|owner| self.toolchains[owner].shares_files(texts)) {
            true => self.graph(snapshot, overlays, path).await,
            false => Ok(None),
        }
    }

    /// Those of the files that spell the name, be it in a string or a comment.
    pub fn spelling(&self, texts: Texts<'_>, files: Vec<Arc<Path>>, name: &str) -> Vec<Arc<Path>> {
        let (facts, word) = (&self.facts, Word::of(name));
        files.into_par_iter().filter(|file| facts.words(texts, file).is_some_and(|words| words.has(word))).collect()
    }

    /// Whether the check of an edit to one file can have the other judged.
    pub fn may_reach(&self, edited: &Path, other: &Path) -> bool {
        let reads = |owner: usize| Some(owner) == self.owner(edited) || self.toolchains[owner].may_read(edited);
        self.owner(other).is_some_and(reads)
    }

    /// For a draft whose check needs no other file. `reason` says why a file has no judge.
    pub fn check_alone(
        &self,
        draft: &Draft,
        level: CheckLevel,
        reason: impl Fn(&WorkspacePath) -> Option<String>,
    ) -> Verdict {
        let entry = |path: &WorkspacePath| {
            let reason = level.reason_not_to_ask().map(str::to_owned).or_else(|| reason(path)).unwrap_or_default();
            (path.clone(), Entry { is_edited: true, coverage: Coverage::Blind(reason) })
        };
        let mut account = Account { entries: draft.paths().map(entry).collect(), ..Account::default() };
        account.doubts = draft.doubts.iter().map(ToString::to_string).collect();
        if level != CheckLevel::Off {
            Gate::run(draft).enter(draft, &Ledger::default(), &mut account);
        }
        decide(account, level)
    }

    pub async fn check(&self, case: &Case<'_>, ledger: &mut Ledger) -> Result<Verdict, Error> {
        let Case { snapshot, draft, level, own, deadline, .. } = *case;
        let (gate, sides) = (Gate::run(draft), [draft.originals(), draft.overlays()]);
        let mut blind = Blindness::new();
        for (index, own) in own.iter().enumerate() {
            if let Some(Answer::Blind(reason)) = own.judge.obstacle(&own.subject).await {
                blind.insert(index, reason);
            }
        }
        let mut account = loop {
            let indices = Vec::from_iter((0..own.len()).filter(|index| !blind.contains_key(index)));
            let (Self { toolchains, activity, graphs, facts, memory }, phase) = (self, PhaseGuard::default());
            let (case, sides, gate) = (*case, &sides, &gate);
            let able = &Vec::from_iter(indices.iter().map(|index| &own[*index]));
            let first = FirstInstance { case, sides, gate, able, toolchains, activity, graphs, facts, memory };
            let hearing = Hearing { draft, overlays: &sides[1], graphs: Vec::new(), phase: &phase, deadline };
            let eager = able.iter().filter(|own| own.is_eager && !gate.has_errors());
            let eager = eager.map(|own| own.judge.judge(&hearing, Side::After, &[]));
            let mut head_start = std::pin::pin!(maybe_done(join_all(eager)));
            let (reaches, mut account) = tokio::select! {
                biased;
                never = head_start.as_mut().then(|()| std::future::pending()) => never,
                heard = first.run(ledger) => heard?,
            };
            if !account.introduced.is_empty() && level != CheckLevel::Warn {
                break account;
            }
            head_start.await;
            let shown = (&hearing, &*snapshot.reader, &reaches[..]);
            sitting::hear((own, &mut blind), shown, level == CheckLevel::Warn, &mut account).await?;
            // What a blind judge was to take is the server's again.
            if !indices.iter().any(|index| blind.contains_key(index) && own[*index].relieves_server()) {
                break account;
            }
        };
        sitting::enter_blindness(own, &blind, draft, &mut account);
        account.has_unheard_judges = own.len() - blind.len() > account.own_judges.len();
        let verdict = decide(account, level);
        if verdict.unfinished.is_none() {
            ledger.forget_what_an_install_could_mend();
        }
        Ok(verdict)
    }
}
