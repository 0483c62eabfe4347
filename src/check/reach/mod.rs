//! For each file: judge it, skip it with a proof, or say that nobody can judge it.

mod blind;
mod deletions;
mod facts;
mod moves;
mod names;
mod pruning;
mod sight;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::time::Instant;

pub use deletions::Deletions;
pub use facts::Facts;
use names::{Names, Touched};
use pruning::{Pruning, Seed, Spread};
pub use sight::{Graphs, Sight, concerns};

use super::declaration::{Declaration, Form, changed};
use super::graph::{Graph, Link, Standing, To, Way};
use super::toolchain::{Edit, Toolchain};
use crate::error::Error;
use crate::files::{Draft, FileChange, Overlays, Texts, WorkspacePath};
use crate::ops::File;
use crate::syntax::hidden_bodies;

/// Why a file that an edit left alone cannot have a new error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    NothingVisibleChanged,
    CannotSeeTheEdit,
    SpellsNoAffectedName,
}

/// Why a file must be judged. Files are asked about in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stake {
    Edited,
    /// It spells a name that changed.
    Named,
    InSight,
    /// It spells such a name, but no build compiles it.
    Unbuilt,
}

/// What a draft reaches among the files of one toolchain in one worktree.
pub struct Reach<'a> {
    pub toolchain: &'a Arc<dyn Toolchain>,
    /// With the draft.
    pub texts: Texts<'a>,
    /// `None` where the first proof held for every edited file.
    pub sight: Option<Sight>,
    /// The files beside the draft's that must be judged, nearest first.
    pub dependents: Vec<(WorkspacePath, Stake)>,
    /// What nobody can judge, each with the reason.
    pub blind: Vec<(PathBuf, String)>,
    /// How many files each proof lets be skipped.
    pub skipped: BTreeMap<Proof, usize>,
    pub names: Names,
    /// For each edited file that others compile as a part of themselves, those others.
    pub includers: BTreeMap<WorkspacePath, Vec<WorkspacePath>>,
    pub deletions: Deletions,
}

/// One toolchain's part of a draft.
pub struct Survey<'a> {
    pub toolchain: &'a Arc<dyn Toolchain>,
    pub before: Texts<'a>,
    pub after: Texts<'a>,
    pub draft: &'a Draft,
    /// The draft's files that the toolchain owns.
    pub edited: Vec<&'a WorkspacePath>,
    pub graphs: &'a Graphs,
    pub facts: &'a Facts,
    pub deadline: Instant,
}

/// What other files could notice of the edited ones.
#[derive(Default)]
struct Changes {
    seeds: Vec<Seed>,
    /// The files of whose declarations nothing is known.
    unknown: Vec<Arc<Path>>,
    /// The files in which only hidden bodies changed.
    bodies: Vec<Arc<Path>>,
    touched: Vec<(Arc<Path>, Touched)>,
}

impl<'a> Survey<'a> {
    pub async fn reach(&self) -> Result<Reach<'a>, Error> {
        let (toolchain, changes) = (&**self.toolchain, self.changes());
        let mut reach = self.nothing_reached();
        let is_invisible = changes.seeds.is_empty() && changes.unknown.is_empty();
        let needs_graph = toolchain.includes_text() || toolchain.shares_files(self.after);
        if is_invisible && !needs_graph && sight::keeps_links(toolchain, self.draft) {
            let others = self.after.snapshot.count_files(|path| toolchain.owns(path)).saturating_sub(self.edited.len());
            reach.skipped.insert(Proof::NothingVisibleChanged, others);
            return Ok(reach);
        }
        let sight = self.graphs.sight(self.toolchain, [self.before, self.after], self.draft).await?;
        reach.deletions = deletions::follow(toolchain, self.after, &sight.after, self.draft).await?;
        let changed = Vec::from_iter(changes.seeds.iter().map(|seed| seed.file.clone()));
        let narrowed =
            toolchain.narrow(&sight.edit(self.draft, [self.before, self.after], self.deadline), &changed).await;
        let affected = self.affected(&sight, (changes, narrowed), &mut reach.names);
        self.sort_out(&sight.after, &affected, is_invisible, &mut reach);
        if !is_invisible {
            reach.blind.extend(blind::spots(toolchain, self.after, &sight.after, self.facts, &reach.names));
        }
        for &path in &self.edited {
            let doubt = toolchain.doubt(self.after, &sight.after, path).await;
            reach.blind.extend(doubt.map(|doubt| (path.to_path_buf(), doubt)));
            reach.includers.extend(self.includers(&sight.after, path).map(|units| (path.clone(), units)));
        }
        Ok(Reach { sight: Some(sight), ..reach })
    }

    /// All that can be said with no judge.
    pub async fn deletions(&self) -> Result<Deletions, Error> {
        if self.edited.iter().all(|path| self.draft.candidate(path).is_some()) {
            return Ok(Deletions::default());
        }
        let after = self.graphs.of(self.toolchain, self.after).await?;
        deletions::follow(&**self.toolchain, self.after, &after, self.draft).await
    }

    pub fn nothing_reached(&self) -> Reach<'a> {
        let (dependents, blind, skipped, names, includers, deletions) = Default::default();
        let (toolchain, texts) = (self.toolchain, self.after);
        Reach { toolchain, texts, sight: None, dependents, blind, skipped, names, includers, deletions }
    }

    fn changes(&self) -> Changes {
        let mut changes = Changes::default();
        let edits = Vec::from_iter(self.edited.iter().map(|&path| &self.draft.files[path]));
        for ((&path, &change), moved) in self.edited.iter().zip(&edits).zip(moves::moved(&**self.toolchain, &edits)) {
            let file = Arc::from(&**path);
            if is_inside_hidden_bodies(change) {
                changes.bodies.push(file);
                continue;
            }
            let declarations = |file: &Option<File>| match file {
                Some(file) => self.toolchain.declarations(path, file.parsed()?),
                None => Some(Vec::new()),
            };
            let Some((before, after)) = declarations(&change.before).zip(declarations(&change.after)) else {
                changes.touched.push((file.clone(), names::touched(&**self.toolchain, change, &moved, true)));
                changes.unknown.push(file);
                continue;
            };
            let changed: Vec<_> = changed(&before, &after).into_iter().cloned().collect();
            if !changed.is_empty() {
                let are_nameless = before.iter().chain(&after).all(|declaration| !declaration.is_plain());
                changes.touched.push((file.clone(), names::touched(&**self.toolchain, change, &moved, are_nameless)));
                changes.seeds.push(Seed { file, changed, declarations: after.into() });
            }
        }
        changes
    }

    /// Every file that may have a new error.
    fn affected(
        &self,
        sight: &Sight,
        (changes, narrowed): (Changes, Option<HashSet<Arc<Path>>>),
        names: &mut Names,
    ) -> HashSet<Arc<Path>> {
        let graph = &*sight.after;
        let pruning = || Pruning::new(self.after, &**self.toolchain, graph, self.facts);
        let spread = if narrowed.is_some() { Spread::default() } else { pruning().spread(&changes.seeds) };
        *names = pruning().without_types().spread(&changes.seeds).names;
        for (file, touched) in changes.touched {
            names.add(self.toolchain.insiders(graph, &file), file, touched);
        }

        let redirected = sight.redirected(|path| self.after.overlays.contains_key(path));
        let opaque = || spread.opaque.iter().chain(&changes.unknown).chain(&redirected);
        let edited = || self.edited.iter().map(|path| -> &Path { path });
        let is_unaffected = |file: &Arc<Path>| {
            !spread.global.contains(file) && !changes.unknown.contains(file) && self.has_only_independent_globals(file)
        };
        let passes =
            |link: &Link| link.is_followed() && !(link.way == Way::Ambient && link.target().is_some_and(is_unaffected));
        let seeing = graph.viewers(opaque().map(|path| &**path), passes);
        let including = graph.viewers(changes.bodies.iter().map(|path| &**path), |link| link.way == Way::Text);
        let viewers = seeing.iter().chain(&including).map(|viewer| viewer.file);
        let cycles = edited().flat_map(|path| sight.cycles_through(path));
        let spells =
            |file: &&Arc<Path>| self.facts.words(self.after, file).is_some_and(|it| names.are_public_among(&it));
        let is_lost = |file: &&Arc<Path>| graph.links(file).iter().any(|link| !link.is_followed());
        let lost = graph.nodes().filter(is_lost).filter(spells);
        tracing::debug!("not plain: {:?}", Vec::from_iter(opaque()));
        viewers
            .chain(opaque())
            .chain(&spread.spelling)
            .chain(lost)
            .chain(narrowed.iter().flatten())
            .cloned()
            .chain(cycles)
            .collect()
    }

    /// Whether the file has globals, and they use nothing else that it declares or imports.
    fn has_only_independent_globals(&self, file: &Path) -> bool {
        let declarations =
            self.toolchain.owns(file).then(|| self.facts.declarations(self.after, &**self.toolchain, file));
        declarations.flatten().is_some_and(|all| {
            let (globals, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.form == Form::Global);
            let is_independent = |global: &&Declaration| {
                global.modules.is_empty() && others.iter().all(|other| !global.words.has_any(&other.names))
            };
            !globals.is_empty() && globals.iter().all(is_independent)
        })
    }

    fn sort_out(&self, graph: &Graph, affected: &HashSet<Arc<Path>>, is_invisible: bool, reach: &mut Reach<'a>) {
        let in_sight = graph.viewers(self.edited.iter().map(|path| -> &Path { path }), Link::is_followed);
        let distances: HashMap<_, _> = in_sight.iter().map(|viewer| (viewer.file, viewer.distance)).collect();
        let mut dependents = Vec::new();
        for file in graph.nodes().filter(|node| !graph.is_group(node) && !self.after.overlays.contains_key(&***node)) {
            let distance = distances.get(file).copied();
            if !affected.contains(file) {
                let proof = match distance {
                    None => Proof::CannotSeeTheEdit,
                    Some(_) if is_invisible => Proof::NothingVisibleChanged,
                    Some(_) => Proof::SpellsNoAffectedName,
                };
                *reach.skipped.entry(proof).or_default() += 1;
                continue;
            }
            let words = self.facts.words(self.after, file);
            let is_named = words.is_none_or(|words| reach.names.are_among(file, &words));
            match graph.standing(file) {
                Some(Standing::Included) => {}
                Some(_) if !is_named => {}
                Some(Standing::Blind(reason)) => reach.blind.push((file.to_path_buf(), reason.clone())),
                Some(Standing::Unbuilt) => dependents.push((Stake::Unbuilt, distance.unwrap_or(usize::MAX), file)),
                _ => dependents.push((
                    if is_named { Stake::Named } else { Stake::InSight },
                    distance.unwrap_or(usize::MAX),
                    file,
                )),
            }
        }
        dependents.sort();
        for (stake, _, file) in dependents {
            match self.after.snapshot.boundary().resolve(file) {
                Ok(path) => reach.dependents.push((path, stake)),
                Err(_) => reach.blind.push((file.to_path_buf(), "a dependent lies outside the workspace".to_owned())),
            }
        }
    }

    fn includers(&self, graph: &Graph, path: &WorkspacePath) -> Option<Vec<WorkspacePath>> {
        let viewers = graph.viewers([&**path], |link| link.way == Way::Text && link.to != To::Anywhere);
        let units = viewers.iter().filter(|viewer| graph.standing(viewer.file).is_none());
        let units = Vec::from_iter(units.filter_map(|unit| self.after.snapshot.boundary().resolve(unit.file).ok()));
        (graph.standing(path).is_some() && !units.is_empty()).then_some(units)
    }
}

impl Reach<'_> {
    pub fn graph(&self) -> Option<&Graph> {
        self.sight.as_ref().map(|sight| &*sight.after)
    }

    /// `originals` are the draft's. `None` where no graph was needed.
    pub fn edit<'e>(&'e self, draft: &'e Draft, originals: &'e Overlays, deadline: Instant) -> Option<Edit<'e>> {
        Some(self.sight.as_ref()?.edit(draft, [Texts { overlays: originals, ..self.texts }, self.texts], deadline))
    }

    pub fn covers(&self, path: &Path) -> bool {
        let is_known = self.toolchain.owns(path) || self.graph().is_some_and(|graph| graph.has(path));
        is_known && self.texts.snapshot.worktree_of(path).as_deref() == self.texts.worktree
    }
}

fn is_inside_hidden_bodies(change: &FileChange) -> bool {
    let both = change.before.as_ref().zip(change.after.as_ref());
    both.and_then(|(old, new)| old.parsed().zip(new.parsed())).is_some_and(|(old, new)| hidden_bodies(old, new))
}

impl Proof {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NothingVisibleChanged => "nothing visible changed",
            Self::CannotSeeTheEdit => "cannot see the edit",
            Self::SpellsNoAffectedName => "spells no affected name",
        }
    }
}
