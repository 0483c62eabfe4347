//! Which Rust files see which: all of a package see its library, and that sees the packages which it depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use toml::{Table, Value};

use crate::check::{Graph, Link, To, Way};
use crate::files::{Texts, tidied};
use crate::text::Source;

pub const MANIFEST: &str = "Cargo.toml";

const INCLUDE: &str = "include";

const SETTINGS: [&str; 6] =
    [MANIFEST, "Cargo.lock", ".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"];

/// Their crates use the library, which cannot see them.
const OUTER_TARGETS: [&str; 3] = ["tests", "examples", "benches"];

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

pub fn is_setting(path: &Path) -> bool {
    SETTINGS.iter().any(|name| path.ends_with(name))
}

pub fn graph(texts: Texts<'_>, files: Vec<Arc<Path>>) -> Graph {
    let read = |path: &Arc<Path>| {
        let manifest = texts.source(path).ok().and_then(|source| source.text().parse::<Table>().ok());
        Some((Arc::<Path>::from(path.parent()?), manifest))
    };
    let packages: BTreeMap<_, _> = texts.files(|path| path.ends_with(MANIFEST)).iter().filter_map(read).collect();
    let (mut graph, mut seen_from_outside) = (Graph::default(), BTreeMap::new());
    for (folder, manifest) in &packages {
        let mut needed = BTreeSet::new();
        manifest.iter().for_each(|manifest| dependencies(manifest, false, &mut needed));
        // A member may inherit a dependency that its workspace renames.
        let shared = folder.ancestors().filter_map(|above| packages.get(above)?.as_ref()?.get("workspace"));
        let renamed = shared.filter_map(|workspace| workspace.get("dependencies")?.as_table()).flatten();
        let inherited = renamed.filter(|(key, _)| needed.contains(key.as_str()));
        needed.extend(Vec::from_iter(inherited.filter_map(|(_, value)| value.get("package")?.as_str())));
        let is_needed = |other: &Option<Table>| match other.as_ref().map(|it| it.get("package")?.get("name")?.as_str())
        {
            Some(name) => manifest.is_none() || name.is_some_and(|name| needed.contains(name)),
            None => true,
        };
        let others = Vec::from_iter(packages.iter().filter(|(_, it)| is_needed(it)).map(|(other, _)| other.clone()));
        graph.add_group(folder, others.iter().map(|other| Link::implied(other.clone(), Way::Import)));
        if manifest.as_ref().is_some_and(|manifest| has_only_programs(texts, folder, manifest)) {
            seen_from_outside.insert(folder, others);
        }
    }
    for file in &files {
        let package = file.ancestors().find(|folder| packages.contains_key(*folder));
        let package: Arc<Path> = package.or(file.parent()).unwrap_or(file).into();
        let outer = OUTER_TARGETS.iter().map(|name| package.join(name)).find(|folder| file.starts_with(folder));
        let source = texts.source(file);
        let stays_outside = || outer.is_some() && source.as_ref().is_ok_and(|source| !may_name_any_file(source));
        let seen =
            seen_from_outside.get(&package).filter(|_| stays_outside()).cloned().unwrap_or(vec![package.clone()]);
        let group = outer.map_or(package, Arc::from);
        graph.add_group(&group, [file.clone()].into_iter().chain(seen).map(|it| Link::implied(it, Way::Import)));
        graph.add(file, [Link::implied(group, Way::Import)]);
        match source {
            Ok(source) => graph.add(file, files_named(&source).filter_map(|named| link(texts, file, &source, named))),
            Err(_) => graph.add_unknown(file),
        }
    }
    graph
}

/// With no library and no build script, nothing of a package reaches its tests, examples and benchmarks.
fn has_only_programs(texts: Texts<'_>, folder: &Path, manifest: &Table) -> bool {
    let names_script = manifest.get("package").is_none_or(|package| package.get("build").is_some());
    let has_file = |name: &&str| texts.source(&folder.join(name)).is_ok();
    !names_script && !manifest.contains_key("lib") && !["src/lib.rs", "build.rs"].iter().any(has_file)
}

/// Those of the file's package, as code spells them.
pub fn dependencies_of(texts: Texts<'_>, file: &Path) -> Vec<String> {
    let manifest = file.ancestors().skip(1).find_map(|folder| texts.source(&folder.join(MANIFEST)).ok());
    let manifest: Table = manifest.and_then(|source| source.text().parse().ok()).unwrap_or_default();
    let mut needed = BTreeSet::new();
    dependencies(&manifest, false, &mut needed);
    needed.into_iter().map(|name| name.replace('-', "_")).collect()
}

/// The keys of every table of dependencies, and the packages that they rename.
fn dependencies<'a>(table: &'a Table, is_list: bool, needed: &mut BTreeSet<&'a str>) {
    for (key, value) in table {
        if is_list {
            needed.extend([key.as_str()].into_iter().chain(value.get("package").and_then(Value::as_str)));
        } else if let Some(inner) = value.as_table() {
            dependencies(inner, key.ends_with("dependencies"), needed);
        }
    }
}

/// Each `mod name;`, `#[path]` and `include!`: the name, its place, and whether it is a path.
pub fn files_named(source: &Source) -> impl Iterator<Item = (&str, usize, bool)> {
    static NAMING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\bmod\s+(\w+)\s*;|(?:#\[path\s*=|\binclude(?:_str|_bytes)?!\s*\()\s*"([^"]+)""#)
            .expect("a valid pattern")
    });
    NAMING.captures_iter(source.text()).filter_map(|found| {
        Some((found.get(1).or(found.get(2))?.as_str(), found.get(0)?.start(), found.get(2).is_some()))
    })
}

/// As with `include!(concat!(..))`, or a `path` in `cfg_attr`.
pub fn may_name_any_file(source: &Source) -> bool {
    static COMPUTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\binclude!|\bcfg_attr\s*\([^\]]*\bpath\b").expect("a valid pattern"));
    COMPUTED.is_match(source.text())
}

/// The named files that are no source, such as a text for `include_str!`.
pub fn data_named(texts: Texts<'_>, file: &Path) -> Vec<PathBuf> {
    let Ok(source) = texts.source(file) else { return Vec::new() };
    let paths = files_named(&source).filter(|(.., is_path)| *is_path);
    paths.map(|(name, ..)| tidied(&file.with_file_name("").join(name))).filter(|path| !is_source(path)).collect()
}

fn link(texts: Texts<'_>, file: &Path, source: &Source, (name, at, is_path): (&str, usize, bool)) -> Option<Link> {
    let folders = [file.with_extension(""), file.parent()?.to_owned()];
    let as_module =
        folders.iter().flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]);
    let mut places = as_module.filter(|_| !is_path).chain(is_path.then(|| folders[1].join(name)));
    let boundary = texts.snapshot.boundary();
    let found = places.find_map(|place| boundary.resolve(place).ok().filter(|real| texts.has_file(real)))?;
    let is_included = source.text()[at..].starts_with(INCLUDE);
    let written = if is_included { format!("{INCLUDE}!({name})") } else { name.to_owned() };
    Some(Link { at: Some(at), ..Link::new(written, To::Node(Arc::from(&*found))) })
}

/// Whether the link makes its target a part of another module, where `mod` makes it one of its own.
pub fn is_include(link: &Link) -> bool {
    link.written.strip_prefix(INCLUDE).is_some_and(|rest| rest.starts_with('!'))
}
