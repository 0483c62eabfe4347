//! C and C++ as the check sees them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::timeout_at;

use super::build::Build;
use super::builds::Cpp;
use super::command::{Commands, FileKind, has_database_at};
use super::includes::Includes;
use super::judging::is_by_compiler;
use super::lexicon::Lexicon;
use super::link::Question;
use super::modules::Order;
use super::options::Mode;
use super::outcome::Caveat;
use super::pruning::Pruning;
use super::sight::{Scan, is_header};
use super::warnings;
use crate::check::{
    Assembly, Declaration, Edit, Finding, Graph, Link, Soundness, Standing, Suspect, To, Toolchain, Way, Weight,
};
use crate::error::Error;
use crate::files::{FileChange, Stamp, Texts, WorkspacePath};
use crate::syntax::{CxxLexer, DirectiveKind, Parsed, is_cmake};
use crate::text::{Source, Word};

const SETTINGS: [&str; 4] = ["compile_commands.json", "compile_flags.txt", "CMakePresets.json", ".clangd"];

const FOREIGN: &[&str] = &["cu", "cuh", "hip", "m", "ino"];

/// How many units the compiler is asked about, to find one that really includes a header.
const UNITS_TRIED: usize = 8;

pub fn matters(path: &Path) -> bool {
    let is_foreign = path.extension().is_some_and(|extension| FOREIGN.iter().any(|foreign| extension == *foreign));
    is_foreign || FileKind::of(path).is_some() || is_header(path) || is_setting(path)
}

fn is_setting(path: &Path) -> bool {
    is_build_file(path) || SETTINGS.iter().any(|name| path.ends_with(name))
}

fn is_build_file(path: &Path) -> bool {
    is_cmake(path) || path.ends_with("meson.build")
}

/// Whether the workspace has the header that a message quotes.
fn names_a_file(texts: Texts<'_>, message: &str) -> bool {
    message.split('\'').nth(1).is_some_and(|header| !texts.files(|path| path.ends_with(header)).is_empty())
}

/// Whether the draft changes a build file, or one has changed since the database was written.
fn is_outdated(texts: Texts<'_>, commands: &Commands) -> bool {
    let Some((folder, written)) = commands.found.path().and_then(|it| it.parent().zip(Stamp::at(it))) else {
        return false;
    };
    // The build writes some of its own.
    let is_own = |path: &Path| path.starts_with(folder) && !folder.join("CMakeLists.txt").exists();
    let mut files = texts.snapshot.listing().files.values().filter(|it| is_build_file(&it.path) && !it.ignored);
    texts.overlays.keys().any(|path| is_build_file(path))
        || files.any(|file| file.stamp.modified > written.modified && !is_own(&file.path))
}

#[async_trait(?Send)]
impl Toolchain for Cpp {
    fn owns(&self, path: &Path) -> bool {
        FileKind::of(path).is_some() || is_header(path) || self.judges(path) || self.lists(path)
    }

    fn may_read(&self, path: &Path) -> bool {
        is_setting(path)
    }

    fn foreign_extensions(&self) -> &'static [&'static str] {
        FOREIGN
    }

    fn inputs(&self) -> Vec<PathBuf> {
        let inputs = |commands: Arc<Commands>| {
            let uncommon = commands.listed().map(|(file, _)| file).filter(|file| !matters(file) && !self.judges(file));
            Vec::from_iter(uncommon.map(Path::to_owned).chain(commands.inputs()))
        };
        self.opened().iter().map(|build| build.commands()).flat_map(inputs).collect()
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        let files = texts.files(|path| self.owns(path));
        let by_folder: BTreeMap<_, _> =
            files.iter().filter(|it| !texts.is_ignored(it)).map(|it| (it.parent(), it)).collect();
        let projects: HashSet<_> = by_folder.values().filter_map(|file| self.project(file)).collect();
        let mut databases = Vec::new();
        for project in projects.iter().filter(|it| has_database_at(&self.boundary, &it.root, &self.options)) {
            let commands = self.build(project).await?.commands();
            databases.extend(commands.listed().next().is_some().then(|| (project.root.clone(), commands.clone())));
        }
        Ok(Scan::new(texts, &files, &self.includes).graph(&databases, self.options.mode != Mode::Cpp))
    }

    fn links_alike(&self, _: &Path, before: &Source, after: &Source) -> bool {
        Includes::of(before).is_like(&Includes::of(after))
    }

    fn includes_text(&self) -> bool {
        true
    }

    fn is_fragment(&self, path: &Path) -> bool {
        is_header(path) && !self.judges(path)
    }

    /// All that is known is whether more than comments and layout changed.
    fn declarations(&self, _: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        // Marks are single characters, and only their spacing tells `++` from `+ +`.
        let follows_closely = |start: usize| !file.text()[..start].ends_with(char::is_whitespace);
        let tokens = CxxLexer::new(file.text()).map(|token| (token.text, follows_closely(token.start)));
        Some(vec![Declaration::opaque(Vec::from_iter(tokens))])
    }

    async fn narrow(&self, edit: &Edit<'_>, changed: &[Arc<Path>]) -> Option<HashSet<Arc<Path>>> {
        let build =
            self.opened_for(changed.first()?).filter(|build| build.can_compile() && build.problem().is_none())?;
        let ([before, after], _waiting) = (self.lexicons(edit), build.wait());
        let views = build.views(edit.texts[1].overlays);
        let pruning = Pruning { lexicons: [&before, &after], views, libraries: &self.libraries };
        let changed = Vec::from_iter(changed);
        let reached = timeout_at(edit.deadline, pruning.reached(&changed)).await.ok().flatten();
        let all = reached.clone().unwrap_or_else(|| after.viewers(changed).collect());
        let edited = after.graph.nodes().filter(|file| edit.texts[1].overlays.contains_key(&***file));
        let links =
            all.into_iter().filter(|file| after.is_unit(file)).chain(edited).flat_map(|it| after.graph.links(it));
        let imported = after.graph.seen_from(links.filter_map(Link::target));
        pruning.views.iter().for_each(|view| view.expect_imports(imported.iter().map(|file| file.to_path_buf())));
        Some(reached?.into_iter().cloned().collect())
    }

    fn soundness(&self, edit: &Edit<'_>, path: &Path) -> Soundness {
        let is_by_compiler =
            |build: &Arc<Build>| self.project(path).is_some_and(|it| is_by_compiler(build, &it.profile));
        let build = self.opened_for(path).filter(|build| is_by_compiler(build) && !build.has_other_builds());
        build.map_or(Soundness::Unknown, |build| build.linking.soundness(&build.baseline().sources, edit, path))
    }

    async fn assemble(&self, edit: &Edit<'_>, judged: &[&WorkspacePath]) -> Result<Assembly, Error> {
        let (lexicons, overlays, mut assembly) = (self.lexicons(edit), edit.texts[1].overlays, Assembly::default());
        for build in self.opened().iter().filter(|build| build.problem().is_none()) {
            let commands = build.commands();
            let units =
                Vec::from_iter(judged.iter().map(|path| &***path).filter(|it| commands.own(it).next().is_some()));
            if units.is_empty() {
                continue;
            } else if !build.can_compile() {
                let reason = "the link was not checked; install the clang++ of clangd's version";
                assembly.gaps.push((reason.to_owned(), units[0].to_owned()));
                continue;
            }
            let is_outdated = is_outdated(edit.texts[1], &commands);
            let check = |_| {
                let (views, judged) = (build.views(overlays), units.iter().copied().collect());
                build.linking.check(Question { edit, lexicons: &lexicons, views, judged, is_outdated })
            };
            let Assembly { findings, gaps } = build.in_view(overlays, edit.deadline, check).await?;
            assembly.findings.extend(findings);
            assembly.gaps.extend(gaps);
        }
        Ok(assembly)
    }

    fn changes_settings(&self, path: &Path, _: &FileChange) -> bool {
        self.may_read(path)
    }

    async fn doubt(&self, texts: Texts<'_>, graph: &Graph, path: &WorkspacePath) -> Option<String> {
        let build = self.opened_for(path).filter(|build| build.problem().is_none())?;
        if !texts.has_file(path) {
            let is_listed = build.commands().own(path).next().is_some();
            return is_listed
                .then(|| "the build still lists a source that is gone; take it out, and configure again".to_owned());
        }
        let is_included = matches!(graph.standing(path)?, Standing::Included | Standing::IncludedWithConditions);
        if (!is_included && !is_header(path)) || self.is_always_included(texts, graph, path) {
            return None;
        }
        let viewers = graph.viewers([&**path], |link| link.way == Way::Text && link.to != To::Anywhere);
        for unit in viewers.iter().filter(|viewer| !is_header(viewer.file)).take(UNITS_TRIED) {
            let preprocessed = build.view(texts.overlays).preprocess(&Order::of(unit.file)).await.ok().flatten();
            if preprocessed.is_some_and(|it| it.read.iter().any(|read| read == &**path)) {
                return None;
            }
        }
        Some("no unit of the build was found to compile this text, so it was checked only on its own".to_owned())
    }

    fn stand_in(&self, _: Texts<'_>, gone: &Path, successor: &Path) -> Option<Source> {
        let (steps, shared) = gone.ancestors().skip(1).enumerate().find(|(_, folder)| successor.starts_with(folder))?;
        let below = successor.strip_prefix(shared).ok()?.to_str()?.replace('\\', "/");
        Some(Source::new(format!("#include \"{}{below}\"\n", "../".repeat(steps))))
    }

    fn weigh(&self, Suspect { error, texts, .. }: &Suspect<'_>) -> Weight {
        let Some(build) = self.opened_for(&error.path) else { return Weight::Rejects };
        let command = build.command(&error.path, texts.overlays);
        let guess = command.caveats.iter().find(|it| matches!(it, Caveat::NoDatabase(_) | Caveat::LostFlags(_)));
        let is_not_found = matches!(error.code.as_deref(), Some("pp_file_not_found" | "module_not_found"));
        // A new source may be meant for a target of its own.
        let may_have_other_flags = command.caveats.contains(&Caveat::Borrowed)
            && error.code.as_deref() == Some("pp_file_not_found")
            && (is_outdated(*texts, &build.commands()) || names_a_file(*texts, &error.message));
        match guess {
            None if may_have_other_flags => {
                Weight::Blind(format!("{} under a neighbour's flags; configure again", error.message))
            }
            Some(guess) if is_not_found => Weight::Blind(format!("{}, and {guess}", error.message)),
            _ if command.is_foreign && warnings::is_clangs_own(error) => Weight::Warning("only clang warns of this"),
            _ => Weight::Rejects,
        }
    }

    fn may_need_context(&self, error: &Finding) -> bool {
        warnings::may_come_from_missing_context(error)
    }
}

impl Cpp {
    /// Whether no unit that can see one of the files has the name anywhere in its sight, libraries included.
    pub async fn is_unspelt(&self, texts: Texts<'_>, graph: &Graph, files: &[Arc<Path>], name: &str) -> bool {
        let Some(build) = files.first().and_then(|file| self.opened_for(file)) else { return false };
        let (lexicon, _waiting) = (Lexicon::new(texts, graph, &self.shelves), build.wait());
        let pruning =
            Pruning { lexicons: [&lexicon; 2], views: build.views(texts.overlays), libraries: &self.libraries };
        build.problem().is_none() && pruning.is_unspelt(files, Word::of(name)).await
    }

    fn lexicons<'a>(&'a self, edit: &Edit<'a>) -> [Lexicon<'a>; 2] {
        [0, 1].map(|side| Lexicon::new(edit.texts[side], edit.graphs[side], &self.shelves))
    }

    /// Whether some unit gets the file by includes that stand under no `#if`.
    fn is_always_included(&self, texts: Texts<'_>, graph: &Graph, header: &Path) -> bool {
        let is_unconditional = |includer: &Path, written: &str| {
            let names = |kind: &DirectiveKind| matches!(kind, DirectiveKind::Include { header, .. } | DirectiveKind::HeaderImport { header, .. } if header == written);
            let includes = texts.derive(&self.includes, includer, Includes::of);
            includes.is_some_and(|includes| includes.directives.iter().any(|it| !it.conditional && names(&it.kind)))
        };
        let (mut pending, mut seen) = (vec![header], HashSet::<&Arc<Path>>::new());
        while let Some(next) = pending.pop() {
            for (includer, link) in
                graph.links_to(next).filter(|(from, link)| link.way == Way::Text && !graph.is_group(from))
            {
                let is_sure =
                    link.written.is_empty() || (link.at.is_some() && is_unconditional(includer, &link.written));
                // A source that is not built yet counts: it is judged with a neighbour's flags.
                if is_sure
                    && !is_header(includer)
                    && (graph.standing(includer).is_none() || texts.overlays.contains_key(&**includer))
                {
                    return true;
                }
                pending.extend((is_sure && seen.insert(includer)).then_some(&**includer));
            }
        }
        false
    }
}
