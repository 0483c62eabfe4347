//! C and C++ as the check sees them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use super::builds::Cpp;
use super::command::{Commands, FileKind, has_database_at};
use super::includes::Includes;
use super::modules::Order;
use super::options::Mode;
use super::outcome::Caveat;
use super::settings::{is_listed, is_makefile, is_outdated, is_setting};
use super::sight::{Scan, is_header};
use super::warnings;
use crate::check::{
    Assembly, Declaration, Edit, Finding, Graph, Soundness, Standing, Suspect, To, Toolchain, Way, Weight,
};
use crate::error::Error;
use crate::files::{FileChange, Texts, WorkspacePath};
use crate::lsp::Project;
use crate::syntax::{CxxLexer, DirectiveKind, Parsed, Symbol};
use crate::text::Source;

const FOREIGN: &[&str] = &["cu", "cuh", "hip", "m", "ino"];

/// How many units the compiler is asked about, to find one that really includes a header.
const UNITS_TRIED: usize = 8;

pub fn matters(path: &Path) -> bool {
    let is_foreign = path.extension().is_some_and(|extension| FOREIGN.iter().any(|foreign| extension == *foreign));
    is_foreign || FileKind::of(path).is_some() || is_header(path) || is_setting(path) || is_makefile(path)
}

/// Whether the workspace has the header that a message quotes.
fn names_a_file(texts: Texts<'_>, message: &str) -> bool {
    message.split('\'').nth(1).is_some_and(|header| !texts.files(|path| path.ends_with(header)).is_empty())
}

#[async_trait(?Send)]
impl Toolchain for Cpp {
    fn owns(&self, path: &Path) -> bool {
        FileKind::of(path).is_some() || is_header(path) || self.judges(path) || self.lists(path)
    }

    fn may_read(&self, path: &Path) -> bool {
        is_setting(path) || is_makefile(path)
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
        let has_database = |project: &&Project| {
            has_database_at(&self.boundary, &project.root, &self.options)
                || self.opened_for(&project.root.join("any")).is_some_and(|build| build.problem().is_none())
        };
        for project in projects.iter().filter(has_database) {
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

    /// They tell only whether more than comments and layout changed. `narrow` does the rest.
    fn declarations(&self, _: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        // Marks are single characters, and only their spacing tells `++` from `+ +`.
        let follows_closely = |start: usize| !file.text()[..start].ends_with(char::is_whitespace);
        let tokens = CxxLexer::new(file.text()).map(|token| (token.text, follows_closely(token.start)));
        Some(vec![Declaration::opaque(Vec::from_iter(tokens))])
    }

    fn names_given<'a>(&self, file: &'a Parsed, symbol: &'a Symbol) -> Option<Vec<&'a str>> {
        super::macro_blocks::names(file, symbol)
    }

    async fn narrow(&self, edit: &Edit<'_>, changed: &[Arc<Path>]) -> Option<HashSet<Arc<Path>>> {
        self.prune(edit, changed).await
    }

    fn soundness(&self, edit: &Edit<'_>, path: &Path) -> Soundness {
        self.soundness_of(edit, path)
    }

    async fn assemble(&self, edit: &Edit<'_>, judged: &[&WorkspacePath]) -> Result<Assembly, Error> {
        self.link(edit, judged).await
    }

    fn changes_settings(&self, path: &Path, _: &FileChange) -> bool {
        self.may_read(path)
    }

    async fn doubt(&self, texts: Texts<'_>, graph: &Graph, path: &WorkspacePath) -> Option<String> {
        let build = self.opened_for(path).filter(|build| build.problem().is_none())?;
        if !texts.has_file(path) {
            return is_listed(texts, &build.commands(), path)
                .then(|| "the build still lists a source that is gone; configure it again without that".to_owned());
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

    fn weigh(&self, Suspect { error, texts, graph, .. }: &Suspect<'_>) -> Weight {
        let Some(build) = self.opened_for(&error.path) else { return Weight::Rejects };
        let command = build.command(&error.path, texts.overlays);
        let guess = command.caveats.iter().find(|it| matches!(it, Caveat::NoDatabase(_) | Caveat::LostFlags(_)));
        let is_not_found = matches!(error.code.as_deref(), Some("pp_file_not_found" | "module_not_found"));
        // A new source may be meant for a target of its own, and so may a header that nothing includes yet.
        let is_unused =
            is_header(&error.path) && graph.is_some_and(|it| it.standing(&error.path) == Some(&Standing::Unbuilt));
        let may_have_other_flags = (is_unused || command.caveats.contains(&Caveat::Borrowed))
            && error.code.as_deref() == Some("pp_file_not_found")
            && (is_outdated(*texts, &build.commands()) || names_a_file(*texts, &error.message));
        match guess {
            None if may_have_other_flags => {
                Weight::Blind(format!("{} under a neighbour's flags; configure again", error.message))
            }
            Some(guess) if is_not_found => Weight::Blind(format!("{}, and {guess}", error.message)),
            _ if command.is_foreign && warnings::is_clangs_own(error) => Weight::Warning(warnings::ONLY_CLANGS),
            _ => Weight::Rejects,
        }
    }

    fn may_need_context(&self, error: &Finding) -> bool {
        warnings::may_come_from_missing_context(error)
    }
}

impl Cpp {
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
