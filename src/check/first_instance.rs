//! All of a check that comes before the project's own judges: reach, the first judge, the gate and the assembly.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::account::{Account, Coverage, Entry};
use super::assembly;
use super::case::Case;
use super::finding::Finding;
use super::gate::Gate;
use super::inert::is_inert;
use super::judge::{Answer, Hearing, Side};
use super::ledger::{Judgements, Ledger};
use super::memory::{Memory, Present};
use super::own::OwnJudge;
use super::reach::{Facts, Graphs, Reach, Stake, Survey};
use super::rounds::{Rounds, Thoroughness};
use super::toolchain::{Toolchain, owner_among};
use super::verdict::CheckLevel;
use super::weigh::Due;
use crate::activity::Activity;
use crate::error::Error;
use crate::files::{FileChange, Overlays, Texts, WorkspacePath};

const SETTINGS: &str = "the code was judged under the project's settings and data as they were; run the build, and \
    send a change that new code needs before that code";

pub struct FirstInstance<'a> {
    pub case: Case<'a>,
    /// The draft's texts before it, and after it.
    pub sides: &'a [Overlays; 2],
    pub gate: &'a Gate,
    /// The own judges that are not known to be blind.
    pub able: &'a [&'a OwnJudge<'a>],
    pub toolchains: &'a [Arc<dyn Toolchain>],
    pub activity: &'a Activity,
    pub graphs: &'a Graphs,
    pub facts: &'a Facts,
    pub memory: &'a Memory,
}

/// The draft's files by the index of their toolchain, and by worktree.
type Parts<'a> = BTreeMap<(usize, Option<PathBuf>), Vec<&'a WorkspacePath>>;

impl<'a> FirstInstance<'a> {
    pub async fn run(&self, ledger: &mut Ledger) -> Result<(Vec<Reach<'a>>, Account), Error> {
        let Self { case, sides, gate, graphs, facts, .. } = *self;
        let Case { snapshot, draft, level, .. } = case;
        let mut obstacles = HashMap::new();
        for path in draft.paths().filter(|path| !self.is_replaced(path)) {
            let obstacle = match level.reason_not_to_ask() {
                Some(reason) => Some(Answer::Blind(reason.to_owned())),
                None => case.judge.obstacle(path).await,
            };
            obstacles.extend(obstacle.map(|obstacle| (path.clone(), obstacle)));
        }
        let (parts, mut reaches) = (self.parts(&obstacles), Vec::new());
        for ((toolchain, worktree), edited) in parts {
            let worktree = worktree.and_then(|top| snapshot.listing().worktree_of(&top));
            let toolchain = &self.toolchains[toolchain];
            let [before, after] = sides.each_ref().map(|overlays| Texts { snapshot, overlays, worktree });
            let survey = Survey { toolchain, before, after, draft, edited, graphs, facts, deadline: case.deadline };
            let is_hopeless = |path: &&WorkspacePath| {
                obstacles.contains_key(*path)
                    && !toolchain.is_fragment(path)
                    && case.own.iter().all(|own| !(own.covers)(path))
            };
            reaches.push(if draft.focus.is_some() {
                survey.nothing_reached()
            } else if !level.asks_servers() || (!survey.edited.is_empty() && survey.edited.iter().all(is_hopeless)) {
                Reach { deletions: survey.deletions().await?, ..survey.nothing_reached() }
            } else {
                survey.reach().await?
            });
        }
        self.carry_over(&reaches, ledger);
        let thoroughness = match level {
            CheckLevel::Warn if !(draft.is_written && gate.has_errors()) => Thoroughness::All,
            _ if gate.has_errors() => Thoroughness::EditedFirst,
            _ => Thoroughness::UntilRejected,
        };
        let mut account = self.hear(&reaches, obstacles, thoroughness, ledger).await?;
        gate.enter(draft, ledger, &mut account);
        account.doubts = draft.doubts.iter().map(ToString::to_string).collect();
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
        if level.asks_servers() && draft.focus.is_none() {
            let is_seen = |path| account.entries.get(path).is_some_and(|it| !matches!(it.coverage, Coverage::Blind(_)));
            let is_known = draft.paths().all(is_seen);
            let reached = HashSet::<_>::from_iter(reaches.iter().flat_map(|it| &it.dependents).map(|(path, _)| path));
            // A rough baseline serves its own draft, but would excuse errors if the disk came to hold that state.
            let sure = draft.has_rough_baseline().then(|| Ledger { after: ledger.after.clone(), ..Ledger::default() });
            self.memory.keep_ledger(sure.as_ref().unwrap_or(ledger), |path| {
                is_known && !account.entries.contains_key(path) && !reached.contains(path)
            });
        }
        Ok((reaches, account))
    }

    /// Whether an own judge takes a file in the first judge's place.
    fn is_replaced(&self, path: &Path) -> bool {
        self.able.iter().any(|own| own.replaces_server(path)) && !self.gate.doubts(path)
    }

    /// Beside code that can be judged, a toolchain also takes part for a file that it merely reads.
    fn parts(&self, obstacles: &HashMap<WorkspacePath, Answer>) -> Parts<'a> {
        let (case, owner) = (self.case, |path| owner_among(self.toolchains, path));
        let is_judged = case.draft.paths().any(|path| !obstacles.contains_key(path) && owner(path).is_some());
        let mut parts = Parts::new();
        for path in case.draft.paths() {
            let worktree = case.snapshot.worktree_of(path);
            if let Some(owner) = owner(path) {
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
    fn carry_over(&self, reaches: &[Reach<'_>], ledger: &mut Ledger) {
        let snapshot = self.case.snapshot;
        for (side, overlays) in [Side::Before, Side::After].into_iter().zip(self.sides) {
            let present = Present { snapshot, overlays, side, toolchains: self.toolchains, reaches };
            let remembered = if side == Side::Before { self.memory.recall(&present) } else { Vec::new() };
            let by_file = remembered.into_iter().chain(present.still_holding(ledger.side(side))).collect();
            *ledger.side(side) = Judgements { premise: snapshot.premise(overlays), by_file };
        }
    }

    async fn hear(
        &self,
        reaches: &[Reach<'_>],
        obstacles: HashMap<WorkspacePath, Answer>,
        thoroughness: Thoroughness,
        ledger: &mut Ledger,
    ) -> Result<Account, Error> {
        let Case { snapshot, draft, judge, own, deadline, .. } = self.case;
        let edited = draft.candidates().filter(|(path, _)| !obstacles.contains_key(*path)).filter_map(|(path, _)| {
            Some(Due { path: path.clone(), stake: Stake::Edited, reach: reaches.iter().find(|it| it.covers(path))? })
        });
        let mut files: Vec<_> = edited.collect();
        for reach in reaches {
            files.extend(reach.dependents.iter().map(|(path, stake)| Due { path: path.clone(), stake: *stake, reach }));
        }
        let is_spared =
            |due: &Due<'_>| self.able.iter().any(|own| own.spares_server(&due.path, due.stake, due.reach.texts));
        files.retain(|due| draft.is_in_focus(&due.path) && !self.is_replaced(&due.path) && !is_spared(due));
        files.sort_by_key(|due| due.stake);
        let mut overlays = self.sides[1].clone();
        overlays.extend(reaches.iter().flat_map(|reach| reach.deletions.stand_ins.clone()));
        let phase = self.activity.begin("checking the edit", files.len());
        let graphs = reaches.iter().filter_map(Reach::graph).collect();
        let hearing = Hearing { draft, overlays: &overlays, graphs, phase: &phase, deadline };
        let mut rounds = Rounds {
            judge,
            own,
            hearing,
            ledger,
            failures: HashMap::new(),
            fresh: HashSet::new(),
            compiled: HashSet::new(),
        };
        let mut account = rounds.run(&files, thoroughness).await?;
        rounds.hearing.deadline = deadline;
        judge.explain(&rounds.hearing, &mut account.introduced).await;

        for (path, change) in draft.files.iter().filter(|(path, _)| draft.is_in_focus(path) && !self.is_replaced(path))
        {
            let coverage = match obstacles.get(path) {
                Some(Answer::Unfinished(cause)) => Coverage::Owed(Some(cause.clone())),
                Some(Answer::Blind(reason)) if self.case.level.asks_servers() => {
                    self.without_judge(path, reason, reaches, &account)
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
            // A judge sees a deletion that is written, and may have said so itself.
            let is_known = |error: &Finding| {
                let is_there = |it: &Finding| it.path == error.path && it.range.start.line == error.range.start.line;
                draft.is_written && account.introduced.iter().any(is_there)
            };
            let dangling = reach.deletions.dangling.iter().filter(|it| !self.is_replaced(&it.path) && !is_known(it));
            let dangling = Vec::from_iter(dangling.cloned());
            account.introduced.splice(..0, dangling);
        }
        Ok(account)
    }

    /// What stands behind an edited file that no judge takes on its own.
    fn without_judge(&self, path: &WorkspacePath, reason: &str, reaches: &[Reach<'_>], account: &Account) -> Coverage {
        let includers = reaches.iter().filter_map(|reach| reach.includers.get(path)).flatten();
        let is_imported = || reaches.iter().filter_map(Reach::graph).any(|graph| graph.links_to(path).next().is_some());
        let is_setting = || self.toolchains.iter().any(|it| it.changes_settings(path, &self.case.draft.files[path]));
        let is_beside_code = account.entries.values().any(|entry| matches!(entry.coverage, Coverage::Judged(_)));
        let is_prose = |toolchain: &Arc<dyn Toolchain>| {
            let FileChange { before, after, .. } = &self.case.draft.files[path];
            before
                .iter()
                .chain(after)
                .all(|file| toolchain.foreign_code(path, file.source()).is_some_and(|it| it.is_empty()))
        };
        match includers.into_iter().find_map(|unit| account.judge_of(unit)) {
            Some(judge) => Coverage::Judged(judge.to_owned()),
            None if owner_among(self.toolchains, path).is_some() => Coverage::Blind(reason.to_owned()),
            None if is_setting() || is_imported() => {
                Coverage::Blind(if is_beside_code { SETTINGS } else { reason }.to_owned())
            }
            None if is_inert(path) || self.toolchains.iter().any(|it| it.may_read(path) || is_prose(it)) => {
                Coverage::Inert(reason.to_owned())
            }
            None => Coverage::Blind(reason.to_owned()),
        }
    }
}
