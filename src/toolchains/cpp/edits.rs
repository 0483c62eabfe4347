//! Handing an edit to its build, for pruning and for the link.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use tokio::time::timeout_at;

use super::build::Build;
use super::builds::Cpp;
use super::judging::is_by_compiler;
use super::lexicon::{Lexicon, Node};
use super::link::Question;
use super::pruning::Pruning;
use super::settings::is_outdated;
use crate::check::{Assembly, Edit, Graph, Link, Soundness};
use crate::error::Error;
use crate::files::{Overlays, Texts, WorkspacePath};
use crate::text::Word;

impl Cpp {
    pub(super) async fn prune(&self, edit: &Edit<'_>, changed: &[Arc<Path>]) -> Option<HashSet<Arc<Path>>> {
        let build =
            self.opened_for(changed.first()?).filter(|build| build.can_compile() && build.problem().is_none())?;
        let ([before, after], _waiting) = (self.lexicons(edit), build.wait());
        let pruning = self.pruning(&build, [&before, &after], &edit.draft.way_back());
        let changed = Vec::from_iter(changed);
        let reached = timeout_at(edit.deadline, pruning.reached(&changed)).await.ok().flatten();
        // An interface that one of these imports gets its BMI in the run that judges it.
        let all = reached.clone().unwrap_or_else(|| after.viewers(changed).collect());
        let edited = after.graph.nodes().filter(|file| edit.texts[1].overlays.contains_key(&***file));
        let links =
            all.into_iter().filter(|file| after.is_unit(file)).chain(edited).flat_map(|it| after.graph.links(it));
        let imported = after.graph.seen_from(links.filter_map(Link::target));
        pruning.views.iter().for_each(|view| view.expect_imports(imported.iter().map(|file| file.to_path_buf())));
        Some(reached?.into_iter().cloned().collect())
    }

    pub(super) fn soundness_of(&self, edit: &Edit<'_>, path: &Path) -> Soundness {
        let is_by_compiler =
            |build: &Arc<Build>| self.project(path).is_some_and(|it| is_by_compiler(build, &it.profile));
        let build = self.opened_for(path).filter(|build| is_by_compiler(build) && !build.has_other_builds());
        build.map_or(Soundness::Unknown, |build| build.linking.soundness(&build.baseline().sources, edit, path))
    }

    pub(super) async fn link(&self, edit: &Edit<'_>, judged: &[&WorkspacePath]) -> Result<Assembly, Error> {
        let (lexicons, overlays, mut assembly) = (self.lexicons(edit), edit.texts[1].overlays, Assembly::default());
        for build in self.opened().iter().filter(|build| build.problem().is_none()) {
            let commands = build.commands();
            let is_unit = |file: &&Path| commands.own(file).next().is_some() || commands.has_fixed_flags(file);
            let units = Vec::from_iter(judged.iter().map(|path| &***path).filter(is_unit));
            if units.is_empty() {
                continue;
            } else if !build.can_compile() {
                let reason = "the link was not checked; install the clang++ of clangd's version";
                assembly.gaps.push((reason.to_owned(), units[0].to_owned()));
                continue;
            }
            let is_outdated = is_outdated(edit.texts[1], &commands);
            let check = |_| {
                let (views, judged) =
                    (build.views([&edit.draft.way_back(), overlays]), units.iter().copied().collect());
                build.linking.check(Question { edit, lexicons: &lexicons, views, judged, is_outdated })
            };
            let Assembly { findings, gaps } = build.in_view(overlays, edit.deadline, check).await?;
            assembly.findings.extend(findings);
            assembly.gaps.extend(gaps);
        }
        Ok(assembly)
    }

    /// Whether no unit that can see one of the files has the name anywhere in its sight, libraries included.
    pub async fn is_unspelt(&self, texts: Texts<'_>, graph: &Graph, files: &[Arc<Path>], name: &str) -> bool {
        let Some(build) = files.first().and_then(|file| self.opened_for(file)) else { return false };
        let (lexicon, _waiting) = (Lexicon::new(texts, graph, &self.shelves), build.wait());
        let pruning = self.pruning(&build, [&lexicon; 2], &Overlays::new());
        build.problem().is_none() && pruning.is_unspelt(files, Word::of(name)).await
    }

    /// For each of the units that can have the name from nowhere else, the other files in its sight that spell it.
    pub async fn suppliers(
        &self,
        texts: Texts<'_>,
        graph: &Graph,
        units: &[Node],
        name: &str,
    ) -> Option<HashMap<Node, Vec<Node>>> {
        let build = self.opened_for(units.first()?).filter(|build| build.problem().is_none())?;
        let (lexicon, _waiting) = (Lexicon::new(texts, graph, &self.shelves), build.wait());
        let pruning = self.pruning(&build, [&lexicon; 2], &Overlays::new());
        let suppliers = pruning.suppliers(units, name).await?.into_iter();
        Some(suppliers.map(|(unit, files)| (unit.clone(), files.into_iter().cloned().collect())).collect())
    }

    fn pruning<'a, 'w>(
        &'w self,
        build: &Build,
        lexicons: [&'w Lexicon<'a>; 2],
        way_back: &Overlays,
    ) -> Pruning<'a, 'w> {
        Pruning { lexicons, views: build.views([way_back, lexicons[1].texts.overlays]), libraries: &self.libraries }
    }

    fn lexicons<'a>(&'a self, edit: &Edit<'a>) -> [Lexicon<'a>; 2] {
        [0, 1].map(|side| Lexicon::new(edit.texts[side], edit.graphs[side], &self.shelves))
    }
}
