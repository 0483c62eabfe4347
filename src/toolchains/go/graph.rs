//! Which Go files see which. `go list` would leave out the files that a build constraint excludes, and those count.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::header::{Header, Import};
use super::modules::{GO_MOD, GO_WORK, Manifest};
use crate::check::{Graph, Link, To, Way};
use crate::files::{PerFile, Texts};

/// By folder.
type Manifests = BTreeMap<PathBuf, Manifest>;

pub fn build(texts: Texts<'_>, files: &[Arc<Path>], known: &PerFile<Header>) -> Graph {
    let [modules, works] = [GO_MOD, GO_WORK].map(|name| manifests(texts, name));
    let named = texts.with_aliases(files);
    let packages: HashSet<&Path> =
        named.iter().filter(|(name, _)| !is_test(name)).filter_map(|it| it.0.parent()).collect();
    let headers: Vec<_> =
        named.par_iter().map(|(_, file)| texts.derive(known, file, |it| Header::of(it.text()))).collect();
    let (mut graph, mut left_out, mut sources) = (Graph::default(), Vec::new(), HashMap::new());
    for ((name, file), header) in named.iter().zip(headers) {
        let folder: Arc<Path> = name.parent().unwrap_or(name).into();
        // A package's importers do not see its tests, which see it and each other.
        let group = if is_test(name) { folder.join("*_test.go").into() } else { folder.clone() };
        graph.add_group(&group, [Link::implied(file.clone(), Way::Import)]);
        graph.add(file, [&group, &folder].map(|seen| Link::implied(seen.clone(), Way::Import)));
        graph.set_host(file, folder.clone());
        let Some(header) = header else {
            graph.add_unknown(file);
            continue;
        };
        let module = folder.ancestors().find(|above| modules.contains_key(*above));
        let sources = sources
            .entry(module.map(Path::to_owned))
            .or_insert_with(|| module.and_then(|it| sources_of(it, &modules, &works)));
        let links: Vec<_> = header.imports.iter().map(|import| link(import, sources.as_deref(), &packages)).collect();
        let top = module.or(texts.worktree).or(texts.snapshot.boundary().folder_of(name)).unwrap_or(&folder);
        match name.strip_prefix(top).is_ok_and(is_left_out) {
            true => left_out.push((file, folder.clone(), links)),
            false => graph.add(file, links),
        }
    }
    // A package that `./...` leaves out is built all the same once another imports it.
    loop {
        let imports = graph.nodes().flat_map(|node| graph.links(node)).filter(|link| link.at.is_some());
        let imported: HashSet<_> = imports.filter_map(Link::target).cloned().collect();
        let built: Vec<_> = left_out.extract_if(.., |(_, folder, _)| imported.contains(folder)).collect();
        if built.is_empty() {
            return graph;
        }
        built.into_iter().for_each(|(file, _, links)| graph.add(file, links));
    }
}

fn manifests(texts: Texts<'_>, name: &str) -> Manifests {
    let read = |path: Arc<Path>| {
        let (folder, source) = (path.parent()?, texts.source(&path).ok()?);
        Some((folder.to_owned(), Manifest::parse(source.text(), folder, texts.snapshot.boundary())))
    };
    texts.files(|path| path.ends_with(name)).into_iter().filter_map(read).collect()
}

/// The module paths that lead into the workspace, each with its folder. `None` where `go.mod` names no module.
fn sources_of(module: &Path, modules: &Manifests, works: &Manifests) -> Option<Vec<(String, PathBuf)>> {
    let own = &modules[module];
    let mut sources = vec![(own.module.clone()?, module.to_owned()), (String::new(), module.join("vendor"))];
    sources.extend(own.replaced.iter().cloned());
    if let Some(work) = module.ancestors().find_map(|folder| works.get(folder)) {
        sources.extend(work.replaced.iter().cloned());
        for (folder, used) in work.used.iter().filter_map(|folder| modules.get_key_value(folder)) {
            sources.extend(
                used.module.clone().map(|path| (path, folder.clone())).into_iter().chain(used.replaced.clone()),
            );
        }
    }
    sources.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
    Some(sources)
}

fn link(import: &Import, sources: Option<&[(String, PathBuf)]>, packages: &HashSet<&Path>) -> Link {
    let inside = |(module, folder): &(String, PathBuf)| {
        let package: PathBuf = folder.iter().chain(Path::new(&*import.path).strip_prefix(module).ok()?).collect();
        packages.contains(&*package).then_some(package)
    };
    let is_standard = !import.path.split('/').next().unwrap_or_default().contains('.');
    let (to, at) = match sources.map(|sources| sources.iter().find_map(inside)) {
        Some(Some(package)) => (To::Node(package.into()), Some(import.at)),
        None if !is_standard => (To::Anywhere, None),
        _ => (To::Outside, None),
    };
    Link { at, may_take_whole: import.is_dot, ..Link::new(&*import.path, to) }
}

pub(super) fn is_test(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

pub(super) fn is_left_out(below_module: &Path) -> bool {
    let mut names = below_module.iter().map(|name| name.to_string_lossy());
    names.any(|name| name.starts_with(['_', '.']) || name == "testdata" || name == "vendor")
}
