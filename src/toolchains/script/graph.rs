//! Which scripts see which: by their imports, resolved as TypeScript does, and by the globals of their programs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{ResolveOptions, ResolverGeneric, TsconfigDiscovery, TsconfigOptions, TsconfigReferences};
use rayon::prelude::*;

use super::disk::Disk;
use super::imports::{Imports, is_declaration_file, is_script, is_typescript};
use super::programs::{Program, Programs};
use super::version::package_folders;
use crate::check::{Graph, Link, Standing, To, Way};
use crate::files::{PerFile, Texts};

const UNCHECKED: &str =
    "JavaScript that TypeScript does not check spells a changed name; `checkJs` or `// @ts-check` has it checked";
const STALE: &str =
    "other packages import these built declarations, which the edit does not renew; build, or add a project reference";

/// Where one import leads.
enum Resolved {
    File(PathBuf),
    /// Built from this file or package, and read as it is on disk.
    Product {
        built: PathBuf,
        from: PathBuf,
    },
    /// Some file of the package in this folder.
    Package(PathBuf),
    Library(PathBuf),
    Nothing(To),
}

struct Resolver<'a> {
    texts: Texts<'a>,
    programs: &'a Programs,
    disk: Disk,
    plain: ResolverGeneric<Disk>,
    /// By a program's path.
    configured: HashMap<&'a Path, ResolverGeneric<Disk>>,
}

/// What is gathered of one file.
struct Member<'a> {
    imports: Arc<Imports>,
    listed_by: Vec<&'a Program>,
    /// Installed files that it brings into its program, and the runtime that its JSX uses.
    brought: Vec<Arc<Path>>,
}

pub fn build(texts: Texts<'_>, programs: &Programs, known: &PerFile<Imports>) -> Graph {
    let resolver = Resolver::new(texts, programs);
    let is_built = |file: &Path| {
        texts.is_ignored(file) || programs.all.iter().flat_map(Program::outputs).any(|it| file.starts_with(it))
    };
    let mut pending =
        texts.files(|file| is_script(file) && (!is_built(file) || programs.listing(file).next().is_some()));
    let (mut graph, mut members) = (Graph::default(), BTreeMap::new());
    let (sources, mut packages) = (pending.clone(), BTreeSet::new());
    while !pending.is_empty() {
        let read: Vec<_> = pending.par_iter().map(|file| resolver.read(file, known)).collect();
        for (file, read) in pending.iter().zip(read) {
            let Some((mut member, resolved)) = read else {
                graph.add_unknown(file);
                continue;
            };
            graph.add(file, []);
            for (link, resolved) in resolved {
                let link = place(link, resolved, &mut graph, &mut member.brought, &mut packages);
                graph.add(file, link);
            }
            members.insert(file.clone(), member);
        }
        // A generated file counts once a source imports it.
        let imported = pending.iter().flat_map(|file| graph.links(file)).filter_map(Link::target);
        let new: BTreeSet<_> = imported.filter(|file| is_script(file) && !graph.has(file)).cloned().collect();
        pending = new.into_iter().collect();
    }
    for folder in packages {
        let inside = sources.iter().filter(|file| file.starts_with(&folder));
        graph.add_group(&folder, inside.map(|file| Link::implied(file.clone(), Way::Import)));
    }
    join_programs(programs, &members, &mut graph);
    graph
}

/// Enters into the graph what lies behind a link, and gives the link its target.
fn place(
    link: Link,
    resolved: Resolved,
    graph: &mut Graph,
    brought: &mut Vec<Arc<Path>>,
    packages: &mut BTreeSet<Arc<Path>>,
) -> Option<Link> {
    let to = match resolved {
        Resolved::Nothing(to) => return (link.way != Way::Ambient).then_some(Link { to, at: None, ..link }),
        Resolved::Library(path) => {
            brought.push(path.into());
            return (link.way != Way::Ambient).then_some(Link { to: To::Outside, at: None, ..link });
        }
        Resolved::File(path) => path.into(),
        Resolved::Package(folder) => {
            packages.insert(folder.as_path().into());
            folder.into()
        }
        Resolved::Product { built, from } => {
            let (built, from): (Arc<Path>, Arc<Path>) = (built.into(), from.into());
            packages.extend((!is_script(&from)).then(|| from.clone()));
            graph.add(&built, [Link::implied(from, Way::Import)]);
            graph.set_standing(&built, Standing::Blind(STALE.to_owned()));
            built
        }
    };
    if link.way == Way::Ambient {
        brought.push(to);
        return None;
    }
    Some(Link { to: To::Node(to), ..link })
}

/// A program holds the files that it lists and all that they import. Each of them sees the globals of every other.
fn join_programs(programs: &Programs, members: &BTreeMap<Arc<Path>, Member<'_>>, graph: &mut Graph) {
    // `types` and `typeRoots` can bring these into any program.
    let is_stray = |(file, member): &(&Arc<Path>, &Member)| is_declaration_file(file) && member.listed_by.is_empty();
    let strays = Vec::from_iter(members.iter().filter(is_stray).filter(|(_, it)| it.imports.is_global).map(|it| it.0));
    let mut checked = BTreeSet::new();
    for program in &programs.all {
        let is_listed = |member: &Member| member.listed_by.iter().any(|it| it.path == program.path);
        // Where the settings are malformed, anything below them may be listed.
        let may_list =
            |file: &Path, it| is_listed(it) || (program.config.is_none() && file.starts_with(program.folder()));
        let roots = members.iter().filter(|(file, member)| may_list(file, member)).map(|(file, _)| file);
        let held = Vec::from_iter(graph.seen_from(roots).into_iter().filter_map(|file| members.get_key_value(file)));
        let globals = held.iter().filter(|(_, member)| member.imports.is_global).map(|(file, _)| *file);
        let seen: BTreeSet<_> = globals.chain(held.iter().flat_map(|it| &it.1.brought)).chain(strays.clone()).collect();
        let group = program.group();
        graph.add_group(&group, seen.into_iter().map(|file| Link::implied(file.clone(), Way::Ambient)));
        let borrows_from = |owner: &&Program| programs.checks_anew(program, owner);
        let lenders = BTreeSet::from_iter(programs.all.iter().filter(borrows_from).map(|owner| &owner.path));
        let is_borrowed = |member: &Member| member.listed_by.iter().all(|owner| lenders.contains(&owner.path));
        for (file, _) in held.iter().filter(|(_, member)| is_listed(member) || is_borrowed(member)) {
            graph.add(file, [Link::implied(group.clone(), Way::Ambient)]);
            checked.extend(program.checks_javascript().then_some(*file));
        }
    }
    let is_unchecked = |file: &Arc<Path>, member: &Member| {
        !is_typescript(file) && !member.imports.asks_for_check && !checked.contains(file)
    };
    for (file, _) in members.iter().filter(|(file, member)| is_unchecked(file, member)) {
        graph.set_standing(file, Standing::Blind(UNCHECKED.to_owned()));
    }
}

impl<'a> Resolver<'a> {
    fn new(texts: Texts<'a>, programs: &'a Programs) -> Self {
        let disk = Disk::with(texts.overlays.clone(), programs.outputs());
        let options = |tsconfig| ResolveOptions {
            tsconfig,
            condition_names: ["types", "import", "require", "node"].map(String::from).into(),
            ..ResolveOptions::default()
        };
        let plain = ResolverGeneric::new_with_file_system(disk.clone(), options(None));
        let configure = |program: &'a Program| {
            let own = TsconfigOptions { config_file: program.path.clone(), references: TsconfigReferences::Disabled };
            (&*program.path, plain.clone_with_options(options(Some(TsconfigDiscovery::Manual(own)))))
        };
        let configured = programs.all.iter().filter(|program| program.config.is_some()).map(configure).collect();
        Self { texts, programs, disk, plain, configured }
    }

    /// Each link still lacks its target. `None` for a file that cannot be read.
    fn read(&self, file: &Path, known: &PerFile<Imports>) -> Option<(Member<'a>, Vec<(Link, Resolved)>)> {
        let imports = self.texts.derive(known, file, |source| Imports::of(file, source))?;
        let listed_by: Vec<_> = self.programs.all.iter().filter(|program| program.lists(file)).collect();
        let mut under = Vec::from_iter(listed_by.iter().copied().map(Some));
        under.extend(listed_by.is_empty().then(|| self.programs.nearest(file)));
        let mut links = Vec::new();
        for program in under {
            for module in &imports.modules {
                let link = Link {
                    at: Some(module.at),
                    may_take_whole: module.may_take_whole,
                    ..Link::new(&*module.specifier, To::Outside)
                };
                links.push((link, self.resolve(program, file, &module.specifier)));
            }
            let configured = program.and_then(|it| it.config.as_ref()?.compiler_options.jsx_import_source.as_ref());
            let has_jsx = file.extension().is_some_and(|extension| extension == "tsx" || extension == "jsx");
            if let Some(source) = imports.jsx_source.as_ref().or(configured).filter(|_| has_jsx) {
                let runtime = self.resolve(program, file, &format!("{source}/jsx-runtime"));
                links.push((Link { way: Way::Ambient, ..Link::new("", To::Outside) }, runtime));
            }
        }
        Some((Member { imports, listed_by, brought: Vec::new() }, links))
    }

    fn resolve(&self, program: Option<&Program>, importer: &Path, specifier: &str) -> Resolved {
        let resolver = program.and_then(|program| self.configured.get(&*program.path)).unwrap_or(&self.plain);
        let is_relative = specifier.starts_with(['.', '/']);
        let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
        let name = Vec::from_iter(specifier.split('/').take(name_parts)).join("/");
        let package = self.programs.packages.get(&name).cloned();
        let Ok(path) = resolver.resolve_dts(importer, specifier).map(|found| found.into_path_buf()) else {
            let is_asset =
                Path::new(specifier).extension().is_some() && is_relative && !is_script(Path::new(specifier));
            let is_external = is_asset
                || specifier.contains(':')
                || nodejs_built_in_modules::is_nodejs_builtin_module(&name)
                || self.programs.dependencies.contains(&name);
            let to = match program {
                _ if is_external => To::Outside,
                Some(program) if program.resolves_otherwise() => To::Anywhere,
                _ => To::Unresolved,
            };
            let package = package.filter(|folder| !is_external || self.may_be_linked(importer, &name, folder));
            return package.map_or(Resolved::Nothing(to), Resolved::Package);
        };
        if self.texts.snapshot.boundary().folder_of(&path).is_none() || path.iter().any(|name| name == "node_modules") {
            return Resolved::Library(path);
        }
        let shows = |source: &Path| program.is_some_and(|program| self.programs.shows_source(program, source));
        match (self.disk.source_of(&path), package) {
            (Some(source), _) if shows(&source) || !path.exists() => Resolved::File(source),
            (Some(from), _) => Resolved::Product { built: path, from },
            (None, Some(from)) if self.texts.is_ignored(&path) => Resolved::Product { built: path, from },
            (None, _) => Resolved::File(path),
        }
    }

    /// Not if the package's dependencies are installed, and that gave the importer no link to it. Then the importer
    /// wants a published copy, as an example does.
    fn may_be_linked(&self, importer: &Path, name: &str, package: &Path) -> bool {
        let installed = |place| package_folders(place, self.texts.snapshot.boundary());
        !installed(package).any(|folder| folder.is_dir()) || installed(importer).any(|it| it.join(name).exists())
    }
}
