//! Python, as pyright and its kin read it.

mod borrowing;
mod checkers;
mod declarations;
mod environment;
mod graph;
mod imports;
mod installation;
mod interpreter;
mod leniency;
mod members;
pub mod moving;
mod mypy;
mod redirection;
mod scope;
mod settings;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use members::Member;
use mypy::Mypy;
use parking_lot::Mutex;
use settings::{Checker, Kind, Settings};
use tokio::time::Instant;

use crate::check::{Declaration, Graph, Judgement, Suspect, Toolchain, Weight};
use crate::error::Error;
use crate::files::{Derived, FileChange, Home, PerFile, Snapshot, Texts, WorkspacePath};
use crate::judges::{Appointer, Appointment, Inspection, Kinship, Occasion, Question, Setup, Stage};
use crate::lsp::{Launch, LspError, Manner, Profile, Project, Supervisor};
use crate::syntax::{Language, Parsed};
use crate::text::{Source, Words};

pub const FOREIGN: &[&str] = &["ipynb", "pyx", "pxd", "pyw"];

pub struct Python {
    supervisor: Arc<Supervisor>,
    home: Home,
    imports: PerFile<Vec<imports::Statement>>,
    /// By a project's root.
    settings: Derived<PathBuf, Settings>,
    /// By worktree.
    members: Derived<Option<PathBuf>, Vec<Member>>,
    checker_roots: Derived<Option<PathBuf>, BTreeSet<PathBuf>>,
    system_path: redirection::SystemPath,
    /// The package folders that a graph has rested on.
    sites: Mutex<BTreeSet<PathBuf>>,
}

impl Python {
    pub fn new(supervisor: Arc<Supervisor>, home: Home) -> Self {
        let (imports, settings, members, checker_roots, system_path, sites) = Default::default();
        Self { supervisor, home, imports, settings, members, checker_roots, system_path, sites }
    }

    fn settings(&self, snapshot: &Snapshot, root: &Path) -> Arc<Settings> {
        // A configuration can extend any other file.
        let is_data = |path: &Path| self.may_read(path) || Language::for_path(path).is_some_and(Language::is_data);
        let read = || Settings::read(Texts { snapshot, overlays: &Default::default(), worktree: None }, root);
        self.settings.get(snapshot, root.to_owned(), is_data, read)
    }

    fn members(&self, snapshot: &Snapshot, worktree: Option<&Path>) -> Arc<Vec<Member>> {
        let find = || members::find(Texts { snapshot, overlays: &Default::default(), worktree });
        self.members.get(snapshot, worktree.map(Path::to_owned), members::is_manifest, find)
    }
}

#[async_trait(?Send)]
impl Toolchain for Python {
    fn owns(&self, path: &Path) -> bool {
        Language::for_path(path).is_some_and(|language| language.family == "python")
    }

    fn may_read(&self, path: &Path) -> bool {
        settings::FILES.iter().any(|name| path.ends_with(name))
    }

    fn foreign_extensions(&self) -> &'static [&'static str] {
        FOREIGN
    }

    fn interpreters(&self) -> &'static [&'static str] {
        &["python", "uv run"]
    }

    fn inputs(&self) -> Vec<PathBuf> {
        self.sites.lock().iter().cloned().collect()
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        let (snapshot, members) = (texts.snapshot, self.members(texts.snapshot, texts.worktree));
        let top = texts.worktree.unwrap_or(snapshot.boundary().root());
        let roots: BTreeSet<&Path> = members.iter().map(|member| &*member.root).chain([top]).collect();
        let environments: BTreeSet<_> =
            roots.iter().filter_map(|root| environment::find(root, snapshot.boundary())).collect();
        let sites: Vec<_> = environments.iter().flat_map(|it| environment::site_packages(it)).collect();
        self.sites.lock().extend(sites.iter().cloned());
        let search_roots: HashSet<_> =
            roots.iter().flat_map(|root| self.settings(snapshot, root).search_roots.clone()).collect();
        // setuptools leaves a copy of the sources there.
        let is_built = |path: &Path| roots.iter().any(|root| path.starts_with(root.join("build").join("lib")));
        let files = texts.files(|path| self.owns(path) && !(texts.is_ignored(path) && is_built(path)));
        let surroundings = graph::Surroundings { installed: environment::installed_names(&sites), search_roots };
        Ok(graph::build(texts, &files, &self.imports, &surroundings))
    }

    fn links_alike(&self, path: &Path, before: &Source, after: &Source) -> bool {
        let spelt = |source: &Source| Vec::from_iter(imports::scan(source.text()).iter().map(ToString::to_string));
        // A package's own names decide whether `from package import name` needs a submodule.
        path.file_stem().is_none_or(|stem| stem != "__init__") && spelt(before) == spelt(after)
    }

    fn declarations(&self, path: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        (!path.ends_with(graph::BUILTINS) && !file.has_error()).then(|| declarations::of(path, file))
    }

    fn names_taken(&self, source: &Source, module: &str) -> Option<Words> {
        borrowing::names_taken(source.text(), module)
    }

    fn changes_settings(&self, path: &Path, change: &FileChange) -> bool {
        self.may_read(path) && settings::differ(path, change)
    }

    async fn doubt(&self, texts: Texts<'_>, graph: &Graph, path: &WorkspacePath) -> Option<String> {
        let reason =
            "it can take the place of a standard module for the code beside it, which pyright does not see; rename it";
        graph::shadows_the_library(texts, graph, path).then(|| reason.to_owned())
    }

    fn stand_in(&self, texts: Texts<'_>, _: &Path, successor: &Path) -> Option<Source> {
        texts.source(successor).ok()
    }

    fn weigh(&self, suspect: &Suspect<'_>) -> Weight {
        let Some(project) = self.supervisor.project(&suspect.error.path) else { return Weight::Rejects };
        let files = || suspect.texts.files(|path| self.owns(path) && path.starts_with(&project.root));
        leniency::weigh(suspect, &self.settings(suspect.texts.snapshot, &project.root), files)
    }
}

#[async_trait(?Send)]
impl Setup for Python {
    fn serves(&self, profile: &Profile) -> bool {
        profile.mentions("{interpreter}") || profile.mentions("{site_packages}")
    }

    async fn launch(&self, snapshot: &Snapshot, project: &Project, _: Instant) -> Result<Launch, Error> {
        let (root, boundary) = (&project.root, snapshot.boundary());
        let (settings, worktree) = (self.settings(snapshot, root), snapshot.worktree_of(root));
        let mut folders =
            members::import_folders(&self.members(snapshot, worktree.as_deref()), root, settings.is_for_pyright());
        let mut launch = Launch { inputs: settings.files.clone(), ..Launch::default() };
        match environment::find(root, boundary) {
            Some(found) => {
                let (launcher, sites) =
                    (self.supervisor.launcher(&project.profile).await?, environment::site_packages(&found));
                let packages = environment::import_folders(&found, &sites, &launcher, worktree.as_deref());
                let cache = self.home.cache_of(boundary.root());
                let script = interpreter::stand_in(&found, &packages, &launcher, &cache).await;
                match script.filter(|_| project.profile.mentions("{interpreter}")) {
                    Some(script) => drop(launch.variables.insert("interpreter", vec![script])),
                    None => folders.extend(packages),
                }
                launch.inputs.extend(sites);
            }
            None => launch.inputs.extend(environment::USUAL_PLACES.map(|place| root.join(place))),
        }
        launch.variables.insert("site_packages", folders);
        Ok(launch)
    }

    fn kinship(&self) -> Kinship {
        Kinship::ByInheritance { structural_base: "Protocol" }
    }

    fn share_names(&self, one: &Path, other: &Path) -> bool {
        one.with_extension("") == other.with_extension("")
    }

    fn member_access(&self, class: &str) -> Option<String> {
        Some(format!("{class}."))
    }

    fn is_private_to_class(&self, name: &str) -> bool {
        name.starts_with("__") && !name.ends_with("__")
    }

    async fn judge(&self, question: &Question<'_>) -> Result<Judgement, Error> {
        let settings = self.settings(question.snapshot, &question.server.project().root);
        let switches_off =
            |line: &str| line.trim_start().strip_prefix('#').is_some_and(|it| it.contains("type: ignore"));
        let is_surely_checked = !settings.ignores(question.path) && !question.source.text().lines().any(switches_off);
        let mut judgement = question.diagnose(Manner { is_surely_checked, ..Manner::default() }).await?;
        judgement.caveats.extend(settings.fault.clone());
        Ok(judgement)
    }

    async fn inspect(&self, snapshot: &Snapshot, project: &Project) -> Result<Inspection, Error> {
        let launcher = self.supervisor.launcher(&project.profile).await?;
        let interpreter = match environment::find(&project.root, snapshot.boundary()) {
            Some(environment) => format!("the packages of {}", snapshot.boundary().show(&environment)),
            None => match launcher.find(&["python3", "python"]).await.map_err(LspError::from)? {
                Some(python) => format!("{} (no virtual environment was found)", launcher.to_guest(&python)),
                None => "none, so only the standard library resolves".to_owned(),
            },
        };
        Ok(Inspection { facts: vec![("interpreter", interpreter)], ..Inspection::default() })
    }
}

#[async_trait(?Send)]
impl Appointer for Python {
    async fn appoint(&self, occasion: &Occasion<'_>) -> Vec<Appointment> {
        let [before, texts] = occasion.texts;
        // Settings can extend any file of data.
        let is_data = |path: &&Path| self.may_read(path) || Language::for_path(path).is_some_and(Language::is_data);
        let projects = if occasion.touched.iter().any(is_data) {
            Vec::from_iter(checkers::roots(texts).iter().map(|root| Arc::new(Settings::read(texts, root))))
        } else if occasion.touched.iter().any(|path| self.owns(path)) {
            let (snapshot, worktree) = (texts.snapshot, texts.worktree.map(Path::to_owned));
            let roots =
                self.checker_roots.get(snapshot, worktree, |path| self.may_read(path), || checkers::roots(before));
            roots.iter().map(|root| self.settings(snapshot, root)).collect()
        } else {
            return Vec::new();
        };
        let projects = Vec::from_iter(projects.into_iter().filter(|project| project.root.starts_with(occasion.top)));
        let mypy = |installation: installation::Installation, checker: &Checker| {
            let roots = projects.iter().filter(|project| project.has(Kind::Mypy)).map(|project| &project.root);
            let inner = roots.filter(|root| root.starts_with(&installation.root) && **root != installation.root);
            let inner = inner.cloned().collect();
            Mypy::new(installation, &checker.scope, before, inner)
        };
        checkers::appoint(occasion, &projects, mypy).await
    }

    fn program_folders(&self, snapshot: &Snapshot, folder: &Path) -> Vec<PathBuf> {
        environment::find(folder, snapshot.boundary()).iter().flat_map(|it| environment::program_folders(it)).collect()
    }

    async fn variables(&self, snapshot: &Snapshot, stage: &Stage<'_>, folder: &Path) -> Vec<(String, String)> {
        redirection::variables(snapshot, stage, folder, &self.system_path).await
    }
}
