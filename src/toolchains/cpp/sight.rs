//! Which C and C++ files see which: by the search paths of the build's commands, and by modules.
//!
//! Every `#include` counts, whatever the `#if` around it. So the graph holds all that the compiler would list, and also
//! what another configuration would.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::command::{Commands, FileKind, Search};
use super::includes::Includes;
use crate::check::{Graph, Link, Standing, To, Way};
use crate::files::{PerFile, Texts, canonical};
use crate::syntax::{Directive, DirectiveKind};

type Node = Arc<Path>;

pub struct Scan<'a> {
    texts: Texts<'a>,
    known: &'a PerFile<Includes>,
    files: &'a [Node],
    by_name: HashMap<&'a OsStr, Vec<&'a Node>>,
    /// Stands for whatever a macro may name.
    any_header: Node,
    /// The real file at each place that was tried.
    tried: HashMap<PathBuf, Option<Node>>,
    read: HashMap<Node, Option<Arc<Includes>>>,
    graph: Graph,
}

impl<'a> Scan<'a> {
    pub fn new(texts: Texts<'a>, files: &'a [Node], known: &'a PerFile<Includes>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        files.iter().for_each(|file| by_name.entry(file.file_name().unwrap_or_default()).or_default().push(file));
        let read = files.par_iter().map(|file| (file.clone(), texts.derive(known, file, Includes::of))).collect();
        let any_header = texts.snapshot.boundary().root().join("*.h").into();
        Self { texts, known, files, by_name, any_header, tried: HashMap::new(), read, graph: Graph::default() }
    }

    /// `databases` describe the builds at their roots. Elsewhere every source counts as built.
    pub fn graph(mut self, databases: &[(PathBuf, Arc<Commands>)], with_modules: bool) -> Graph {
        let (mut units, mut by_search) = (HashSet::<Node>::new(), HashMap::<&Search, Vec<Node>>::new());
        for (_, commands) in databases {
            for (file, _) in commands.listed().filter(|(file, _)| self.texts.has_file(file)) {
                commands.own(file).for_each(|command| by_search.entry(&command.search).or_default().push(file.into()));
                units.insert(file.into());
            }
        }
        by_search.into_iter().for_each(|(search, units)| self.follow_exactly(search, units));
        let is_described = |file: &Path| databases.iter().any(|(root, _)| file.starts_with(root));
        units.extend(self.files.iter().filter(|file| !is_header(file) && !is_described(file)).cloned());
        let unreached: Vec<_> = self.files.iter().filter(|file| !self.graph.has(file)).collect();
        for file in unreached {
            self.follow(file, |scan, name, angled| scan.guess(file, name, angled, true));
        }
        if self.graph.nodes().any(|node| self.graph.links(node).iter().any(|it| it.target() == Some(&self.any_header)))
        {
            let includable = self.files.iter().filter(|file| !units.contains(*file));
            self.graph.add_group(&self.any_header, includable.map(|file| Link::implied(file.clone(), Way::Text)));
        }
        self.set_standings(&units);
        if with_modules {
            self.link_modules();
        }
        self.graph
    }

    fn includes(&mut self, file: &Node) -> Option<Arc<Includes>> {
        self.read.entry(file.clone()).or_insert_with(|| self.texts.derive(self.known, file, Includes::of)).clone()
    }

    fn follow_exactly(&mut self, search: &Search, units: Vec<Node>) {
        let (mut seen, mut pending) = (units.iter().cloned().collect::<HashSet<_>>(), units.clone());
        for unit in &units {
            let forced = Vec::from_iter(search.forced.iter().filter_map(|name| self.find(unit, name, false, search)));
            pending.extend(forced.iter().filter(|header| seen.insert((*header).clone())).cloned());
            self.graph.add(unit, forced.into_iter().map(|header| Link::implied(header, Way::Text)));
        }
        while let Some(file) = pending.pop() {
            let reached = self.follow(&file, |scan, name, angled| match scan.find(&file, name, angled, search) {
                Some(found) if scan.texts.snapshot.boundary().folder_of(&found).is_some() => vec![(found, true)],
                Some(_) => Vec::new(),
                // Another configuration may have its folder on the search path.
                None => scan.guess(&file, name, angled, false),
            });
            pending.extend(reached.into_iter().filter(|header| seen.insert(header.clone())));
        }
    }

    /// Links a file to what `resolve` gives for each of its includes. Gives those that it surely means.
    fn follow(&mut self, file: &Node, resolve: impl Fn(&mut Self, &str, bool) -> Vec<(Node, bool)>) -> Vec<Node> {
        let Some(includes) = self.includes(file) else {
            self.graph.add_unknown(file);
            return Vec::new();
        };
        let mut links =
            Vec::from_iter(includes.has_computed.then(|| Link::implied(self.any_header.clone(), Way::Text)));
        let mut reached = Vec::new();
        for Directive { kind, range, .. } in &includes.directives {
            let (DirectiveKind::Include { header, angled } | DirectiveKind::HeaderImport { header, angled, .. }) = kind
            else {
                continue;
            };
            let (found, link) =
                (resolve(self, header, *angled), |to| Link { way: Way::Text, ..Link::new(header.as_str(), to) });
            links.extend(found.is_empty().then(|| link(To::Outside)));
            for (target, is_sure) in found {
                reached.extend(is_sure.then(|| target.clone()));
                links.push(Link { at: is_sure.then_some(range.start), ..link(To::Node(target)) });
            }
        }
        let known = self.graph.links(file);
        links.retain(|link| !known.iter().any(|it| (&it.written, &it.to, it.at) == (&link.written, &link.to, link.at)));
        self.graph.add(file, links);
        reached
    }

    fn find(&mut self, from: &Path, name: &str, angled: bool, search: &Search) -> Option<Node> {
        // Most of these are the system's, and no folder need be asked about a name that the workspace lacks.
        let is_ours = Path::new(name).file_name().is_some_and(|name| self.by_name.contains_key(name));
        if angled && !is_ours && (FileKind::of(Path::new(name)).is_some() || !name.contains('.')) {
            return None;
        }
        let quoted = from.parent().into_iter().chain(search.quoted.iter().map(PathBuf::as_path)).filter(|_| !angled);
        let mut folders = quoted.chain(search.angled.iter().chain(&search.system).map(PathBuf::as_path));
        // A header that names itself means the next of that name.
        folders.find_map(|folder| self.file_at(folder.join(name)).filter(|found| **found != *from))
    }

    fn file_at(&mut self, place: PathBuf) -> Option<Node> {
        let texts = self.texts;
        let real = |place: &PathBuf| {
            let inside = || Some(texts.snapshot.boundary().resolve(place).ok()?.to_path_buf());
            let is_new = || texts.overlays.keys().any(|drafted| drafted.file_name() == place.file_name());
            let real =
                if place.exists() { inside().or_else(|| canonical(place).ok()) } else { is_new().then(inside)? };
            real.filter(|real| texts.has_file(real)).map(Node::from)
        };
        self.tried.entry(place).or_insert_with_key(real).clone()
    }

    /// With no search path: the file beside the includer, or else any whose path ends that way.
    fn guess(&mut self, from: &Path, name: &str, angled: bool, may_be_sure: bool) -> Vec<(Node, bool)> {
        let spelt = PathBuf::from(name.replace('\\', "/"));
        if let Some(beside) = from.parent().filter(|_| !angled).and_then(|folder| self.file_at(folder.join(&spelt))) {
            return vec![(beside, may_be_sure)];
        }
        let tail: PathBuf = spelt.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let namesakes = tail.file_name().and_then(|name| self.by_name.get(name)).into_iter().flatten();
        namesakes
            .filter(|file| file.ends_with(&tail) && ****file != *from)
            .map(|file| ((*file).clone(), may_be_sure))
            .collect()
    }

    fn set_standings(&mut self, units: &HashSet<Node>) {
        let included: HashSet<Node> = self.graph.seen_from(units).into_iter().cloned().collect();
        for (file, includes) in self.read.iter().filter(|(file, _)| !units.contains(*file)) {
            let standing = match includes {
                _ if !included.contains(file) => Standing::Unbuilt,
                Some(includes) if !includes.has_conditions => Standing::Included,
                _ => Standing::IncludedWithConditions,
            };
            self.graph.set_standing(file, standing);
        }
    }

    /// Two programs may each have a module of one name. An import is taken to see both.
    fn link_modules(&mut self) {
        let (mut providers, mut imports) = (HashMap::<&str, Vec<&Node>>::new(), Vec::new());
        for (file, includes) in self.read.iter().filter_map(|(file, includes)| Some((file, includes.as_ref()?))) {
            let mut primary = "";
            for directive in &includes.directives {
                match &directive.kind {
                    DirectiveKind::Module { name, exported } => {
                        primary = name.split(':').next().unwrap_or(name);
                        match *exported || name.contains(':') {
                            true => providers.entry(name).or_default().push(file),
                            false => imports.push((file, name.clone())),
                        }
                    }
                    DirectiveKind::Import { name, .. } if name.starts_with(':') => {
                        imports.push((file, format!("{primary}{name}")))
                    }
                    DirectiveKind::Import { name, .. } => imports.push((file, name.clone())),
                    _ => {}
                }
            }
        }
        for (file, name) in imports {
            let found =
                providers.get(name.as_str()).into_iter().flatten().map(|provider| To::Node((*provider).clone()));
            self.graph.add(file, found.chain([To::Outside]).map(|to| Link::new(format!("import {name}"), to)));
        }
    }
}

/// A file that is compiled only as a part of others.
pub fn is_header(path: &Path) -> bool {
    FileKind::of(path).map_or(path.extension().is_some_and(|extension| extension == "def"), FileKind::is_header)
}
