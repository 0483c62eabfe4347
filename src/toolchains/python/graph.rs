//! Which files an import may lead to. Any folder may be on some search path, so a module is known by its path's end.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::imports::{self, Statement};
use crate::check::{Graph, Link, To, Way};
use crate::files::{PerFile, Texts};
use crate::syntax::PYTHON_STANDARD_LIBRARY;
use crate::text::{Word, Words};

/// Its names are in scope everywhere.
pub const BUILTINS: &str = "__builtins__.pyi";

pub struct Surroundings {
    /// The top-level modules of the environments.
    pub installed: HashSet<String>,
    /// The folders that settings put on the search path.
    pub search_roots: HashSet<PathBuf>,
}

/// A file or a namespace package, with the path that an import must spell the end of.
struct Module {
    place: PathBuf,
    node: Arc<Path>,
    is_file: bool,
}

struct Resolver<'a> {
    texts: Texts<'a>,
    by_name: HashMap<OsString, Vec<Module>>,
    /// The folders that hold an `__init__`.
    packages: HashSet<PathBuf>,
    standard: HashSet<&'static str>,
    surroundings: &'a Surroundings,
}

pub fn build(
    texts: Texts<'_>,
    files: &[Arc<Path>],
    known: &PerFile<Vec<Statement>>,
    surroundings: &Surroundings,
) -> Graph {
    let named = texts.with_aliases(files);
    let resolver = Resolver::new(texts, &named, surroundings);
    let links_of = |(name, file): &(PathBuf, Arc<Path>)| {
        let statements = texts.derive(known, file, |source| imports::scan(source.text()))?;
        Some(Vec::from_iter(statements.iter().flat_map(|statement| resolver.links(name, statement))))
    };
    let builtins: Vec<_> = files.iter().filter(|file| file.ends_with(BUILTINS)).collect();
    let mut graph = Graph::default();
    for ((_, file), links) in named.iter().zip(named.par_iter().map(links_of).collect::<Vec<_>>()) {
        match links {
            Some(links) => graph.add(file, links),
            None => graph.add_unknown(file),
        }
        graph.add(file, builtins.iter().map(|builtins| Link::implied((*builtins).clone(), Way::Ambient)));
    }
    graph
}

/// Whether Python would take the file for a module of its standard library, in code beside it. pyright never does.
pub fn shadows_the_library(texts: Texts<'_>, graph: &Graph, file: &Path) -> bool {
    let place = file.parent().filter(|_| is_init(file)).map_or_else(|| file.with_extension(""), Path::to_owned);
    let Some((folder, name)) = place.parent().zip(place.file_name()) else { return false };
    PYTHON_STANDARD_LIBRARY.split_whitespace().any(|standard| standard == name)
        && file.extension().is_some_and(|extension| extension == "py")
        && !texts.has_file(&folder.join("__init__.py"))
        && graph.links_to(file).any(|(importer, link)| *link.written == *name && importer.starts_with(folder))
}

fn is_init(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "__init__")
}

impl<'a> Resolver<'a> {
    fn new(texts: Texts<'a>, named: &[(PathBuf, Arc<Path>)], surroundings: &'a Surroundings) -> Self {
        let folders = named.iter().filter(|(name, _)| is_init(name)).filter_map(|(name, _)| name.parent());
        let packages: HashSet<PathBuf> = folders.map(Path::to_owned).collect();
        let (mut modules, mut seen) = (Vec::new(), HashSet::new());
        for (name, file) in named {
            let place = name.parent().filter(|_| is_init(name)).map_or_else(|| name.with_extension(""), Path::to_owned);
            modules.push(Module { place, node: file.clone(), is_file: true });
            let above = name.ancestors().skip(1).take_while(|folder| seen.insert(*folder));
            let namespaces =
                above.filter(|it| !packages.contains(*it) && texts.snapshot.boundary().folder_of(it).is_some());
            modules.extend(namespaces.map(|folder| Module {
                place: folder.into(),
                node: folder.into(),
                is_file: false,
            }));
        }
        let stubbed = |module: &Module| {
            let place = module.place.to_str()?.replacen("-stubs", "", 1).into();
            (place != module.place).then(|| Module { place, node: module.node.clone(), is_file: module.is_file })
        };
        modules.extend(Vec::from_iter(modules.iter().filter_map(stubbed)));
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for module in modules {
            by_name.entry(module.place.file_name().unwrap_or_default().to_owned()).or_default().push(module);
        }
        Self { texts, by_name, packages, standard: PYTHON_STANDARD_LIBRARY.split_whitespace().collect(), surroundings }
    }

    fn links(&self, importer: &Path, statement: &Statement) -> Vec<Link> {
        let parts: Vec<&str> = statement.module.iter().map(|(part, _)| &**part).collect();
        let is_star = statement.names.iter().flatten().any(|(name, _)| **name == *"*");
        let (mut links, mut last) = (Vec::new(), Vec::new());
        for depth in usize::from(!parts.is_empty())..=parts.len() {
            last = self.resolve(importer, statement.level, &parts[..depth]);
            let at = depth.checked_sub(1).map_or(statement.at, |index| statement.module[index].1);
            // `from a.b import c` passes through `a`, and sees nothing of it.
            let way = if statement.names.is_some() && depth < parts.len() { Way::Passing } else { Way::Import };
            let may_take_whole = statement.names.is_none() || is_star;
            let link = |to| Link { way, may_take_whole, ..Link::new(statement.written(depth), to) };
            let found = last
                .iter()
                .map(|(module, is_sure)| Link { at: is_sure.then_some(at), ..link(To::Node(module.node.clone())) });
            links.extend(found);
            if last.is_empty() {
                let is_known = |name: &str| self.standard.contains(name) || self.surroundings.installed.contains(name);
                let is_unknown =
                    statement.level == 0 && depth == 1 && !is_known(parts[0]) && !parts[0].starts_with('_');
                links.push(Link { way: Way::Import, ..link(if is_unknown { To::Unresolved } else { To::Outside }) });
                if statement.level == 0 && depth == 1 {
                    return links;
                }
            }
        }
        for (name, at) in statement.names.iter().flatten() {
            let separator = if parts.is_empty() { "" } else { "." };
            let written = format!("{}{separator}{name}", statement.written(parts.len()));
            for (module, is_sure) in self.resolve(importer, statement.level, &[&parts[..], &[name]].concat()) {
                let may_be_variable =
                    last.iter().any(|(package, _)| *package.node != *importer && self.spells(package, name));
                let link = Link::new(written.as_str(), To::Node(module.node.clone()));
                links.push(Link { at: (is_sure && !may_be_variable).then_some(*at), may_take_whole: true, ..link });
            }
        }
        links
    }

    fn spells(&self, module: &Module, name: &str) -> bool {
        module.is_file && self.texts.source(&module.node).is_ok_and(|it| Words::of([it.text()]).has(Word::of(name)))
    }

    /// Each with whether the import surely means it. A doubtful one makes a dependent, but never an error.
    fn resolve(&self, importer: &Path, level: usize, parts: &[&str]) -> Vec<(&Module, bool)> {
        let tail: PathBuf = parts.iter().collect();
        let base = importer.ancestors().nth(level).filter(|_| level > 0);
        let exact: Option<PathBuf> = base.map(|base| base.iter().chain(&tail).collect());
        let namesakes = exact.as_ref().unwrap_or(&tail).file_name().and_then(|name| self.by_name.get(name));
        let is_sure = |module: &Module| match &exact {
            Some(place) => (module.place == *place).then_some(true),
            None if !module.place.ends_with(&tail) => None,
            None => self.is_on_search_path(importer, module.place.ancestors().nth(parts.len())?, parts),
        };
        namesakes.into_iter().flatten().filter_map(|module| Some((module, is_sure(module)?))).collect()
    }

    fn is_on_search_path(&self, importer: &Path, folder: &Path, parts: &[&str]) -> Option<bool> {
        let is_above = importer.starts_with(folder.parent().filter(|_| folder.ends_with("src")).unwrap_or(folder));
        let is_standard = self.standard.contains(parts[0]);
        if self.surroundings.search_roots.contains(folder) {
            return Some(!is_standard);
        }
        match self.packages.contains(folder) {
            // A checker looks in the importer's own folders only for what it finds nowhere else.
            true => (is_above && !is_standard).then_some(false),
            // `import json` hardly means `scripts/json.py`, but `import shop.price` means that file wherever it lies.
            false => Some(!is_standard && (is_above || parts.len() > 1)),
        }
    }
}
