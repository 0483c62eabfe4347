//! The one pipeline: a snapshot and a draft, through reach and a judge, to a ledger and a verdict.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{join_all, maybe_done};
use rayon::prelude::*;
use tokio::time::Instant;

use super::account::{Account, Coverage, Entry};
use super::assembly;
use super::decide::decide;
use super::gate::Gate;
use super::graph::Graph;
use super::inert::is_inert;
use super::judge::{Answer, Hearing, Judge, Judgement, Side};
use super::ledger::{Judgements, Ledger};
use super::memory::{Memory, Present};
use super::own::{self, Blindness, OwnJudge, Rank};
use super::reach::{Facts, Graphs, Reach, Stake, Survey, concerns};
use super::rounds::{Rounds, Thoroughness};
use super::toolchain::Toolchain;
use super::verdict::{CheckLevel, Verdict};
use super::weigh::Due;
use crate::activity::{Activity, PhaseGuard};
use crate::error::Error;
use crate::files::{Draft, Overlays, Snapshot, Texts, WorkspacePath};
use crate::text::Word;

const SETTINGS: &str = "the code was judged under the project's settings and data as they were; run the build, and \
    send a change that new code needs before that code";

/// The toolchains of a workspace, and what earlier checks have learnt.
pub struct Checker {
    toolchains: Vec<Arc<dyn Toolchain>>,
    activity: Activity,
    graphs: Graphs,
    facts: Facts,
    memory: Memory,
}

/// One draft against one snapshot.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub snapshot: &'a Snapshot,
    pub draft: &'a Draft,
    pub level: CheckLevel,
    /// It is asked first, file by file.
    pub judge: &'a dyn Judge,
    pub own: &'a [OwnJudge<'a>],
    pub deadline: Instant,
}

/// The draft's texts before and after it, and the files that an own judge takes in the server's place.
#[derive(Clone, Copy)]
struct Setting<'a> {
    sides: &'a [Overlays; 2],
    gate: &'a Gate,
    is_replaced: &'a dyn Fn(&Path) -> bool,
}

/// The draft's files by the index of their toolchain, and by worktree.
type Parts<'a> = BTreeMap<(usize, Option<PathBuf>), Vec<&'a WorkspacePath>>;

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
        self.toolchains.iter().position(|toolchain| toolchain.owns(path))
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
        account.doubts.clone_from(&draft.doubts);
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
            let able = Vec::from_iter((0..own.len()).filter(|index| !blind.contains_key(index)));
            let is_replaced =
                |path: &Path| able.iter().any(|index| own[*index].replaces_server(path)) && !gate.doubts(path);
            let (setting, phase) =
                (Setting { sides: &sides, gate: &gate, is_replaced: &is_replaced }, PhaseGuard::default());
            let hearing = Hearing { draft, overlays: &sides[1], graphs: Vec::new(), phase: &phase, deadline };
            let eager = able.iter().map(|index| &own[*index]).filter(|own| own.is_eager && !gate.has_errors());
            let eager = eager.map(|own| own.judge.judge(&hearing, Side::After, &[]));
            let mut head_start = std::pin::pin!(maybe_done(join_all(eager)));
            let (reaches, mut account) = tokio::select! {
                biased;
                never = head_start.as_mut().then(|()| std::future::pending()) => never,
                heard = self.ask_first(case, &setting, ledger) => heard?,
            };
            if !account.introduced.is_empty() && level != CheckLevel::Warn {
                break account;
            }
            head_start.await;
            let sitting = (&hearing, &*snapshot.reader, &reaches[..]);
            own::hear((own, &mut blind), sitting, level == CheckLevel::Warn, &mut account).await?;
            // What a blind judge was to take is the server's again.
            if !able.iter().any(|index| blind.contains_key(index) && matches!(own[*index].rank, Rank::Instead)) {
                break account;
            }
        };
        own::enter_blindness(own, &blind, draft, &mut account);
        let verdict = decide(account, level);
        if verdict.unfinished.is_none() {
            ledger.forget_what_an_install_could_mend();
        }
        Ok(verdict)
    }

    /// All but the project's own judges: reach, the first judge, the gate and the assembly.
    async fn ask_first<'a>(
        &'a self,
        case: &Case<'a>,
        setting: &Setting<'a>,
        ledger: &mut Ledger,
    ) -> Result<(Vec<Reach<'a>>, Account), Error> {
        let (Case { snapshot, draft, level, .. }, Setting { sides, gate, is_replaced }) = (*case, *setting);
        let mut obstacles = HashMap::new();
        for path in draft.paths().filter(|path| !is_replaced(path)) {
            let obstacle = match level.reason_not_to_ask() {
                Some(reason) => Some(Answer::Blind(reason.to_owned())),
                None => case.judge.obstacle(path).await,
            };
            obstacles.extend(obstacle.map(|obstacle| (path.clone(), obstacle)));
        }
        let (parts, mut reaches) = (self.parts(case, &obstacles), Vec::new());
        for ((toolchain, worktree), edited) in parts {
            let worktree = worktree.and_then(|top| snapshot.listing().worktree_of(&top));
            let toolchain = &self.toolchains[toolchain];
            let [before, after] = sides.each_ref().map(|overlays| Texts { snapshot, overlays, worktree });
            let (graphs, facts) = (&self.graphs, &self.facts);
            let survey = Survey { toolchain, before, after, draft, edited, graphs, facts, deadline: case.deadline };
            let is_hopeless = |path: &&WorkspacePath| {
                obstacles.contains_key(*path)
                    && !toolchain.is_fragment(path)
                    && case.own.iter().all(|own| !(own.covers)(path))
            };
            reaches.push(
                if !level.asks_servers() || (!survey.edited.is_empty() && survey.edited.iter().all(is_hopeless)) {
                    Reach { deletions: survey.deletions().await?, ..survey.nothing_reached() }
                } else {
                    survey.reach().await?
                },
            );
        }
        self.carry_over(snapshot, sides.each_ref(), &reaches, ledger);
        let thoroughness = match level {
            CheckLevel::Warn => Thoroughness::All,
            _ if gate.has_errors() => Thoroughness::EditedFirst,
            _ => Thoroughness::UntilRejected,
        };
        let mut account = self.hear(case, (&reaches, is_replaced), obstacles, thoroughness, ledger).await?;
        gate.enter(draft, ledger, &mut account);
        account.doubts.clone_from(&draft.doubts);
        if account.introduced.is_empty() && level.asks_servers() {
            let objections = self.toolchains.iter().flat_map(|toolchain| toolchain.objections(&snapshot.reader, draft));
            account.introduced.extend(objections);
        }
        for reach in reaches.iter().filter(|_| level.asks_servers()) {
            assembly::enter(reach, draft, case.deadline, &mut account).await;
        }
        if case.judge.is_provisional(draft) {
            ledger.after.by_file.clear();
        }
        if level.asks_servers() {
            let is_seen = |path| account.entries.get(path).is_some_and(|it| !matches!(it.coverage, Coverage::Blind(_)));
            let is_known = draft.paths().all(is_seen);
            self.memory
                .keep_ledger(ledger, |path| is_known && !account.entries.contains_key(path) && !is_replaced(path));
        }
        Ok((reaches, account))
    }

    /// Beside code that can be judged, a toolchain also takes part for a file that it merely reads.
    fn parts<'a>(&self, case: &Case<'a>, obstacles: &HashMap<WorkspacePath, Answer>) -> Parts<'a> {
        let is_judged = case.draft.paths().any(|path| !obstacles.contains_key(path) && self.has_toolchain(path));
        let mut parts = Parts::new();
        for path in case.draft.paths() {
            let worktree = case.snapshot.worktree_of(path);
            if let Some(owner) = self.owner(path) {
                parts.entry((owner, worktree)).or_default().push(path);
                continue;
            }
            let readers = self.toolchains.iter().enumerate().filter(|(_, it)| is_judged && it.may_read(path));
            for (reader, _) in readers {
                parts.entry((reader, worktree.clone())).or_default();
            }
        }
        parts
    }

    /// Keeps of the ledger what still holds, and adds the baselines that earlier checks left.
    fn carry_over(&self, snapshot: &Snapshot, texts: [&Overlays; 2], reaches: &[Reach<'_>], ledger: &mut Ledger) {
        for (side, overlays) in [Side::Before, Side::After].into_iter().zip(texts) {
            let present = Present { snapshot, overlays, side, toolchains: &self.toolchains, reaches };
            let remembered = if side == Side::Before { self.memory.recall(&present) } else { Vec::new() };
            let by_file = remembered.into_iter().chain(present.still_holding(ledger.side(side))).collect();
            *ledger.side(side) = Judgements { premise: snapshot.premise(overlays), by_file };
        }
    }

    async fn hear(
        &self,
        case: &Case<'_>,
        (reaches, is_replaced): (&[Reach<'_>], &dyn Fn(&Path) -> bool),
        obstacles: HashMap<WorkspacePath, Answer>,
        thoroughness: Thoroughness,
        ledger: &mut Ledger,
    ) -> Result<Account, Error> {
        let Case { snapshot, draft, judge, deadline, .. } = *case;
        let edited = draft.candidates().filter(|(path, _)| !obstacles.contains_key(*path)).filter_map(|(path, _)| {
            Some(Due { path: path.clone(), stake: Stake::Edited, reach: reaches.iter().find(|it| it.covers(path))? })
        });
        let mut files: Vec<_> = edited.collect();
        for reach in reaches {
            files.extend(reach.dependents.iter().map(|(path, stake)| Due { path: path.clone(), stake: *stake, reach }));
        }
        files.retain(|due| !is_replaced(&due.path));
        files.sort_by_key(|due| due.stake);
        let mut overlays = draft.overlays();
        overlays.extend(reaches.iter().flat_map(|reach| reach.deletions.stand_ins.clone()));
        let phase = self.activity.begin("checking the edit", files.len());
        let graphs = reaches.iter().filter_map(Reach::graph).collect();
        let hearing = Hearing { draft, overlays: &overlays, graphs, phase: &phase, deadline };
        let mut rounds = Rounds {
            judge,
            own: case.own,
            hearing,
            ledger,
            failures: HashMap::new(),
            fresh: HashSet::new(),
            compiled: HashSet::new(),
        };
        let mut account = rounds.run(&files, thoroughness).await?;
        rounds.hearing.deadline = deadline;
        judge.explain(&rounds.hearing, &mut account.introduced).await;

        for (path, change) in draft.files.iter().filter(|(path, _)| !is_replaced(path)) {
            let coverage = match obstacles.get(path) {
                Some(Answer::Unfinished(cause)) => Coverage::Owed(Some(cause.clone())),
                Some(Answer::Blind(reason)) if case.level.asks_servers() => {
                    self.without_judge(path, reason, draft, reaches, &account)
                }
                Some(Answer::Blind(reason)) => Coverage::Blind(reason.clone()),
                _ if change.after.is_none() => Coverage::Gone,
                _ => Coverage::Owed(None),
            };
            account.entries.entry(path.clone()).or_insert(Entry { is_edited: true, coverage });
        }
        for reach in reaches {
            let shown = |(path, reason): &(PathBuf, String)| (reason.clone(), snapshot.boundary().show(path));
            account.gaps.extend(reach.blind.iter().map(shown));
            reach.skipped.iter().for_each(|(proof, files)| *account.skipped.entry(*proof).or_default() += files);
            let dangling = reach.deletions.dangling.iter().filter(|error| !is_replaced(&error.path));
            account.introduced.splice(..0, dangling.cloned());
        }
        Ok(account)
    }

    /// What stands behind an edited file that no judge takes on its own.
    fn without_judge(
        &self,
        path: &WorkspacePath,
        reason: &str,
        draft: &Draft,
        reaches: &[Reach<'_>],
        account: &Account,
    ) -> Coverage {
        let includers = reaches.iter().filter_map(|reach| reach.includers.get(path)).flatten();
        let is_imported = || reaches.iter().filter_map(Reach::graph).any(|graph| graph.links_to(path).next().is_some());
        let is_setting = || self.toolchains.iter().any(|it| it.changes_settings(path, &draft.files[path]));
        let is_beside_code = account.entries.values().any(|entry| matches!(entry.coverage, Coverage::Judged(_)));
        match includers.into_iter().find_map(|unit| account.judge_of(unit)) {
            Some(judge) => Coverage::Judged(judge.to_owned()),
            None if self.owner(path).is_some() => Coverage::Blind(reason.to_owned()),
            None if is_setting() || is_imported() => {
                Coverage::Blind(if is_beside_code { SETTINGS } else { reason }.to_owned())
            }
            None if is_inert(path) || self.toolchains.iter().any(|it| it.may_read(path)) => {
                Coverage::Inert(reason.to_owned())
            }
            None => Coverage::Blind(reason.to_owned()),
        }
    }
}
