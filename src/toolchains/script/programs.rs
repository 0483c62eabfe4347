//! The programs that `tsconfig.json` files describe, with those that they refer to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{PathUtil, ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery};

use super::disk::Disk;
use super::roots::Roots;
use crate::check::{Graph, Link, Way};
use crate::files::{Boundary, Texts};

pub const NAMES: [&str; 2] = ["tsconfig.json", "jsconfig.json"];

pub struct Program {
    pub path: PathBuf,
    /// `None` where the file is malformed.
    pub config: Option<Arc<TsConfig>>,
    /// What is wrong with it or with a file that it extends, and where.
    fault: Option<String>,
    references: Vec<PathBuf>,
    roots: Roots,
}

pub struct Programs {
    pub all: Vec<Program>,
    /// The folder of each package in the workspace, by name.
    pub packages: BTreeMap<String, PathBuf>,
    /// The packages that some `package.json` takes from a registry.
    pub dependencies: BTreeSet<String>,
}

impl Programs {
    pub fn read(texts: Texts<'_>) -> Self {
        let resolver = ResolverGeneric::new_with_file_system(
            Disk::reading(texts.overlays.clone()),
            ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..ResolveOptions::default() },
        );
        let named =
            |names: &[&str]| texts.files(|it| names.iter().any(|name| it.ends_with(name)) && !texts.is_ignored(it));
        let mut pending = Vec::from_iter(named(&NAMES).iter().map(|path| path.to_path_buf()));
        let mut all: Vec<Program> = Vec::new();
        while let Some(path) = pending.pop() {
            if all.iter().all(|known| known.path != path) {
                let program = Program::read(&resolver, path, texts.snapshot.boundary());
                pending.extend(program.references.iter().filter(|path| texts.has_file(path)).cloned());
                all.push(program);
            }
        }
        all.sort_by(|left, right| left.path.cmp(&right.path));
        let (mut packages, mut dependencies) = (BTreeMap::new(), BTreeSet::new());
        for path in named(&["package.json"]) {
            let manifest = texts.source(&path).ok().and_then(|source| serde_json::from_str(source.text()).ok());
            let Some(serde_json::Value::Object(manifest)) = manifest else { continue };
            let name = manifest.get("name").and_then(|name| name.as_str());
            packages.extend(name.zip(path.parent()).map(|(name, folder)| (name.to_owned(), folder.to_owned())));
            let lists = manifest.iter().filter(|(key, _)| key.to_lowercase().ends_with("dependencies"));
            let is_local = |from: &serde_json::Value| {
                ["file:", "link:", "workspace:"].iter().any(|it| from.as_str().is_some_and(|from| from.starts_with(it)))
            };
            let listed = lists.filter_map(|(_, list)| list.as_object()).flatten();
            dependencies.extend(listed.filter(|(_, from)| !is_local(from)).map(|(name, _)| name.clone()));
        }
        Self { all, packages, dependencies }
    }

    /// Those whose `files` or `include` take the file.
    pub fn listing<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Program> {
        self.all.iter().filter(|program| program.lists(file))
    }

    /// Those, and then the ones that take a listed file in by an import.
    pub fn compiling<'a>(&'a self, file: &'a Path, graph: Option<&'a Graph>) -> impl Iterator<Item = &'a Program> {
        let is_listed = self.listing(file).next().is_some();
        let links = graph.filter(|_| is_listed).map_or(&[][..], |graph| graph.links(file));
        let is_member = move |program: &Program| links.iter().filter_map(Link::target).any(|it| *it == program.group());
        self.listing(file).chain(self.all.iter().filter(move |program| !program.lists(file) && is_member(program)))
    }

    /// Whether an import makes the program check a file of `owner` anew, under its own settings. Not so for an example
    /// or a benchmark inside that project with unrelated settings: it is seldom built, and seldom could be.
    pub fn checks_anew(&self, program: &Program, owner: &Program) -> bool {
        let is_inside = program.folder() != owner.folder() && program.folder().starts_with(owner.folder());
        let is_related = || program.files().any(|file| owner.files().any(|other| other == file));
        self.referred_by(program).iter().all(|referred| referred.path != owner.path) && (!is_inside || is_related())
    }

    /// The one whose settings an editor would try for a file that none lists.
    pub fn nearest(&self, file: &Path) -> Option<&Program> {
        let above = self.all.iter().filter(|program| file.starts_with(program.folder()));
        above.max_by_key(|program| (program.folder().as_os_str().len(), program.has_aliases()))
    }

    /// Whether a server that takes a file for a part of one program, the nearest, judges it in all that compile it.
    pub fn has_one_home(&self, file: &Path, graph: Option<&Graph>) -> bool {
        let is_nearest = |program: &Program| self.nearest(file).is_some_and(|it| it.folder() == program.folder());
        self.compiling(file, graph).count() <= 1 && self.listing(file).all(is_nearest)
    }

    /// Whether the project has programs, and the file is in none: not listed, and not imported by what is.
    pub fn leave_out(&self, file: &Path, graph: Option<&Graph>) -> bool {
        let is_member = |graph: &Graph| graph.links(file).iter().any(|link| link.way == Way::Ambient);
        self.nearest(file).is_some_and(|nearest| nearest.config.is_some())
            && self.listing(file).next().is_none()
            && graph.is_some_and(|graph| !is_member(graph))
    }

    pub fn faults_around(&self, file: &Path) -> Vec<String> {
        let nearest = self.nearest(file).map(Program::folder);
        let is_unlisted = self.listing(file).next().is_none();
        let may_hold = |program: &&Program| match program.config {
            Some(_) => program.lists(file),
            None => Some(program.folder()) == nearest || (is_unlisted && file.starts_with(program.folder())),
        };
        self.all.iter().filter(may_hold).filter_map(|program| program.fault.clone()).collect()
    }

    /// Each output folder, with the folders of sources that it may mirror.
    pub fn outputs(&self) -> Vec<(PathBuf, PathBuf)> {
        let of = |program: &Program| {
            let fixed = program.roots.folders().map(Path::to_owned);
            let folders: BTreeSet<PathBuf> =
                fixed.chain([program.folder().join("src"), program.folder().to_owned()]).collect();
            let pairs =
                program.outputs().flat_map(|output| folders.iter().map(|folder| (output.to_owned(), folder.clone())));
            pairs.collect::<Vec<_>>()
        };
        self.all.iter().flat_map(of).collect::<BTreeSet<_>>().into_iter().rev().collect()
    }

    /// Whether a server reads `source` in place of what is built from it, for the files of `program`.
    pub fn shows_source(&self, program: &Program, source: &Path) -> bool {
        self.referred_by(program).iter().any(|program| program.lists(source))
    }

    /// The program, and all that it refers to, directly or not.
    pub fn referred_by<'a>(&'a self, program: &'a Program) -> Vec<&'a Program> {
        let mut seen = vec![program];
        for next in 0.. {
            let Some(program) = seen.get(next).copied() else { break };
            let is_new = |other: &&Program| {
                program.references.contains(&other.path) && seen.iter().all(|it| it.path != other.path)
            };
            seen.extend(self.all.iter().filter(is_new).collect::<Vec<_>>());
        }
        seen
    }
}

impl Program {
    fn read(resolver: &ResolverGeneric<Disk>, path: PathBuf, boundary: &Boundary) -> Self {
        let loaded = resolver.resolve_tsconfig(&path);
        let error = loaded.as_ref().map_or_else(Some, |config| config.diagnostics().first().map(|found| &found.error));
        let fault = error.map(|error| {
            format!("{}, so the compiler's settings are unknown; mend that", describe(error, &path, boundary))
        });
        let config = loaded.ok();
        let referred = config
            .iter()
            .flat_map(|config| config.references.iter().map(|it| config.directory().normalize_with(&it.path)));
        let references = referred.map(|path| if path.is_dir() { path.join("tsconfig.json") } else { path }).collect();
        Self { path, roots: config.as_deref().map(Roots::of).unwrap_or_default(), config, fault, references }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Its node in the graph.
    pub fn group(&self) -> Arc<Path> {
        self.path.join("*").into()
    }

    /// Its own, and those that it extends.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let extended = self.config.iter().flat_map(|config| config.extended_paths());
        std::iter::once(&self.path).chain(extended).map(PathBuf::as_path)
    }

    pub fn lists(&self, file: &Path) -> bool {
        self.roots.has(file)
    }

    /// One that only refers to others does not.
    pub fn lists_any(&self) -> bool {
        !self.roots.is_empty()
    }

    pub fn checks_javascript(&self) -> bool {
        self.config.as_ref().is_none_or(|config| config.compiler_options.check_js == Some(true))
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        let options = self.config.iter().map(|config| &config.compiler_options);
        let named = options.flat_map(|options| options.out_dir.iter().chain(&options.declaration_dir));
        named.map(PathBuf::as_path).filter(|output| !self.folder().starts_with(output))
    }

    /// Whether TypeScript may find what the resolver does not.
    pub fn resolves_otherwise(&self) -> bool {
        self.fault.is_some() || self.config.as_ref().is_some_and(|config| config.compiler_options.root_dirs.is_some())
    }

    fn has_aliases(&self) -> bool {
        self.config
            .as_ref()
            .is_some_and(|it| it.compiler_options.paths.is_some() || it.compiler_options.base_url.is_some())
    }
}

fn describe(error: &ResolveError, path: &Path, boundary: &Boundary) -> String {
    match error {
        ResolveError::TsconfigLoadFailed { path, source } => describe(source, path, boundary),
        ResolveError::Json(json) => {
            let cause = json.message.split(" at line ").next().unwrap_or_default();
            format!("{} is malformed (line {}: {cause})", boundary.show(&json.path), json.line)
        }
        other => format!("{} does not load ({other})", boundary.show(path)),
    }
}
