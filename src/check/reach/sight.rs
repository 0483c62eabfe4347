//! The second proof: who can see a file, before and after a draft.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::check::graph::{Graph, Link, To, Way};
use crate::check::toolchain::{Edit, Toolchain};
use crate::error::Error;
use crate::files::{Draft, Premise, Texts};

/// Two for each of the last few toolchains and worktrees.
const GRAPHS_KEPT: usize = 6;

pub struct Sight {
    pub before: Arc<Graph>,
    pub after: Arc<Graph>,
}

/// The newest first.
#[derive(Default)]
pub struct Graphs(Mutex<VecDeque<Kept>>);

#[derive(Clone)]
struct Kept {
    toolchain: Arc<dyn Toolchain>,
    worktree: Option<PathBuf>,
    premise: Premise,
    graph: Arc<Graph>,
}

pub fn concerns(toolchain: &dyn Toolchain, path: &Path) -> bool {
    // A path that is neither may be a link to a folder.
    toolchain.owns(path) || toolchain.may_read(path) || path.is_dir()
}

pub fn keeps_links(toolchain: &dyn Toolchain, draft: &Draft) -> bool {
    draft.files.iter().filter(|(path, _)| concerns(toolchain, path)).all(|(path, change)| {
        let both = change.before.as_ref().zip(change.after.as_ref()).filter(|_| toolchain.owns(path));
        both.is_some_and(|(before, after)| toolchain.links_alike(path, before.source(), after.source()))
    })
}

impl Graphs {
    pub async fn of(&self, toolchain: &Arc<dyn Toolchain>, texts: Texts<'_>) -> Result<Arc<Graph>, Error> {
        let holds = |kept: &&Kept| {
            let moved = || texts.snapshot.moved_since(&kept.premise, texts.overlays);
            Arc::ptr_eq(&kept.toolchain, toolchain)
                && kept.worktree.as_deref() == texts.worktree
                && moved().is_some_and(|moved| !moved.iter().any(|path| concerns(&**toolchain, path)))
        };
        let kept = self.0.lock().clone();
        if let Some(kept) = kept.iter().find(holds) {
            return Ok(kept.graph.clone());
        }
        let graph = Arc::new(toolchain.graph(texts).await?);
        self.keep(toolchain, texts, &graph);
        Ok(graph)
    }

    pub async fn sight(
        &self,
        toolchain: &Arc<dyn Toolchain>,
        [before, after]: [Texts<'_>; 2],
        draft: &Draft,
    ) -> Result<Sight, Error> {
        let old = self.of(toolchain, before).await?;
        if keeps_links(&**toolchain, draft) {
            self.keep(toolchain, after, &old);
            return Ok(Sight { before: old.clone(), after: old });
        }
        Ok(Sight { before: old, after: self.of(toolchain, after).await? })
    }

    fn keep(&self, toolchain: &Arc<dyn Toolchain>, texts: Texts<'_>, graph: &Arc<Graph>) {
        let (worktree, premise) = (texts.worktree.map(Path::to_owned), texts.snapshot.premise(texts.overlays));
        let mut kept = self.0.lock();
        kept.truncate(GRAPHS_KEPT - 1);
        kept.push_front(Kept { toolchain: toolchain.clone(), worktree, premise, graph: graph.clone() });
    }
}

impl Sight {
    pub fn edit<'a>(&'a self, draft: &'a Draft, texts: [Texts<'a>; 2], deadline: Instant) -> Edit<'a> {
        Edit { draft, texts, graphs: [&self.before, &self.after], deadline }
    }

    /// The files and groups of which some import leads elsewhere now, though the draft left it as it was written.
    pub fn redirected(&self, is_edited: impl Fn(&Path) -> bool) -> Vec<Arc<Path>> {
        if Arc::ptr_eq(&self.before, &self.after) {
            return Vec::new();
        }
        let is_redirected = |node: &&Arc<Path>| {
            let [old, new] = [&self.before, &self.after].map(|graph| targets_by_import(graph.links(node)));
            match is_edited(node) {
                true => new.iter().any(|(written, to)| old.get(written).is_some_and(|was| was != to)),
                false => old != new,
            }
        };
        let nodes: BTreeSet<_> = self.before.nodes().chain(self.after.nodes()).collect();
        nodes.into_iter().filter(is_redirected).cloned().collect()
    }

    /// The files that the new imports of `edited` close a cycle with.
    pub fn cycles_through(&self, edited: &Path) -> Vec<Arc<Path>> {
        let old: HashSet<_> = self.before.links(edited).iter().filter_map(Link::target).collect();
        let imports =
            self.after.links(edited).iter().filter(|link| !link.written.is_empty() && link.way != Way::Passing);
        let seen = self.after.seen_from(imports.filter_map(Link::target).filter(|target| !old.contains(target)));
        if seen.is_empty() {
            return Vec::new();
        }
        let viewers = self.after.viewers([edited], |link| link.way != Way::Ambient && link.target().is_some());
        let is_seen =
            |file: &&Arc<Path>| seen.contains(file) || self.after.host(file).is_some_and(|it| seen.contains(it));
        viewers.into_iter().map(|viewer| viewer.file).filter(is_seen).cloned().collect()
    }
}

fn targets_by_import(links: &[Link]) -> BTreeMap<&str, BTreeSet<&To>> {
    let mut targets: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for link in links {
        targets.entry(&*link.written).or_default().insert(&link.to);
    }
    targets
}
