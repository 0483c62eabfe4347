//! The project's files as they are with one set of overlays: their commands, includes and module graph.
//!
//! Nothing here runs a program, so an import under `#if` counts as made.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Unit, UnitKind};
use crate::files::{Overlays, Stamp};
use crate::syntax::DirectiveKind;
use crate::toolchains::cpp::command::{Command, Commands, FileKind, Search, closeness};
use crate::toolchains::cpp::disk::{Disk, Text};
use crate::toolchains::cpp::site::Site;

/// How many of a header's neighbours are read to find one that includes it.
const INCLUDERS_TRIED: usize = 200;

type Headers = Vec<(PathBuf, Arc<Text>)>;

/// What each file includes directly, for one search path.
type Includes = Arc<Mutex<HashMap<PathBuf, Arc<Headers>>>>;

/// What the inventory knows of a project's files.
#[derive(Clone)]
pub struct Listed {
    pub on_disk: Arc<BTreeSet<PathBuf>>,
    pub links: Arc<[(PathBuf, PathBuf)]>,
}

pub struct Sources {
    pub site: Site,
    pub commands: Arc<Commands>,
    pub disk: Arc<Disk>,
    pub overlays: Overlays,
    /// The workspace's C and C++ sources, listed in the database or not.
    pub on_disk: Arc<BTreeSet<PathBuf>>,
    /// Each symbolic link with the real path that it leads to.
    pub links: Arc<[(PathBuf, PathBuf)]>,
    overlaid: HashMap<PathBuf, Option<Arc<Text>>>,
    borrowed: Mutex<HashMap<PathBuf, Arc<Command>>>,
    includes: Mutex<HashMap<Search, Includes>>,
    units: Mutex<HashMap<PathBuf, Arc<Unit>>>,
    real: Mutex<HashMap<PathBuf, PathBuf>>,
    providers: OnceLock<HashMap<String, Vec<PathBuf>>>,
    modular: OnceLock<bool>,
}

impl Sources {
    pub fn new(
        site: Site,
        commands: Arc<Commands>,
        disk: Arc<Disk>,
        Listed { on_disk, links }: Listed,
        overlays: Overlays,
    ) -> Self {
        let scanned = overlays.iter().map(|(path, source)| (path.clone(), source.as_ref().map(Text::of).map(Arc::new)));
        Self {
            overlaid: scanned.collect(),
            site,
            commands,
            disk,
            overlays,
            on_disk,
            links,
            real: Mutex::default(),
            borrowed: Mutex::default(),
            includes: Mutex::default(),
            units: Mutex::default(),
            providers: OnceLock::new(),
            modular: OnceLock::new(),
        }
    }

    pub fn with(&self, overlays: Overlays) -> Self {
        Self::new(self.site.clone(), self.commands.clone(), self.disk.clone(), self.listed(), overlays)
    }

    pub fn listed(&self) -> Listed {
        Listed { on_disk: self.on_disk.clone(), links: self.links.clone() }
    }

    /// Every run of the compiler names the same hundreds of headers.
    pub fn real(&self, path: PathBuf) -> PathBuf {
        self.real.lock().entry(path).or_insert_with_key(|path| self.site.real(path)).clone()
    }

    pub fn text(&self, path: &Path) -> Option<Arc<Text>> {
        self.overlaid.get(path).cloned().unwrap_or_else(|| self.disk.text(path))
    }

    /// The files that may be module units or importers.
    fn candidates(&self) -> BTreeSet<&Path> {
        let listed = self.commands.listed().filter(|(_, command)| command.allows_modules());
        let mut files: BTreeSet<&Path> = listed.map(|(file, _)| file).collect();
        let any_source = !files.is_empty() || self.commands.listed().next().is_none();
        files.extend(self.on_disk.iter().chain(self.overlays.keys()).map(PathBuf::as_path).filter(|file| {
            let kind = FileKind::of(file);
            kind == Some(FileKind::Interface) || (any_source && kind == Some(FileKind::Cxx) && !self.is_listed(file))
        }));
        self.disk.read_ahead(files.iter().copied());
        files
    }

    pub fn is_listed(&self, file: &Path) -> bool {
        self.commands.own(file).next().is_some()
    }

    /// Whether the build was configured without the file. One that is newer than the database may be about to join it.
    pub fn is_left_out(&self, file: &Path) -> bool {
        let times = Stamp::at(file).zip(self.commands.found.path().and_then(Stamp::at));
        self.commands.listed().next().is_some()
            && !self.is_listed(file)
            && !self.overlays.contains_key(file)
            && times.is_some_and(|(own, database)| own.modified <= database.modified)
    }

    /// Whether a flag, an extension or a declaration shows that the project uses modules.
    pub fn is_modular(&self) -> bool {
        let declares = |file: &Path| {
            let is_modular = |kind: &DirectiveKind| !matches!(kind, DirectiveKind::Include { .. });
            self.text(file).is_some_and(|text| {
                FileKind::of(file) == Some(FileKind::Interface)
                    || text.directives.iter().any(|line| is_modular(&line.kind))
            })
        };
        *self.modular.get_or_init(|| {
            let flagged = |command: &Command| command.language == "c++-module" || command.products.output.is_some();
            self.commands.listed().any(|(_, command)| flagged(command)) || self.candidates().into_iter().any(declares)
        })
    }

    pub fn command(&self, file: &Path) -> Arc<Command> {
        let own = self.commands.own(file).next().cloned();
        if let Some(known) = own.or_else(|| self.borrowed.lock().get(file).cloned()) {
            return known;
        }
        let is = |kind| move |file: &PathBuf| FileKind::of(file) == Some(kind);
        let cxx = self.on_disk.iter().any(is(FileKind::Cxx)) || !self.on_disk.iter().any(is(FileKind::C));
        let mut command = self.commands.borrow(file, self.lender(file), cxx);
        // A header that is part of the precompiled one would come before itself.
        for name in command.search.forced.clone() {
            if self.is_brought_by(file, (file, &name), &command.search) {
                command.unforce(&name);
            }
        }
        let command = Arc::new(command);
        self.borrowed.lock().insert(file.to_owned(), command.clone());
        command
    }

    /// For a header, a file that includes it. For a module unit, another unit of its module. Else the nearest.
    pub fn lender(&self, file: &Path) -> Option<&Path> {
        let neighbours = self.commands.neighbours(file);
        let mut tried = neighbours.iter().take(INCLUDERS_TRIED);
        let related = if FileKind::of(file).is_none_or(FileKind::is_header) {
            tried.find(|(other, command)| self.headers(other, &command.search).iter().any(|(header, _)| header == file))
        } else {
            self.primary_of(file).and_then(|own| tried.find(|(other, _)| self.primary_of(other).as_ref() == Some(&own)))
        };
        related.or(neighbours.first()).map(|(lender, _)| *lender)
    }

    /// The module that a file says it belongs to.
    pub fn primary_of(&self, file: &Path) -> Option<String> {
        Unit::new(file, &*self.text(file)?, &[]).primary().map(String::from)
    }

    /// The header that a file names. Folders outside the workspace are searched only if `everywhere`.
    pub(super) fn find_header(
        &self,
        from: &Path,
        (name, angled): (&str, bool),
        search: &Search,
        everywhere: bool,
    ) -> Option<(PathBuf, Arc<Text>)> {
        let quoted = from.parent().into_iter().chain(search.quoted.iter().map(PathBuf::as_path)).filter(|_| !angled);
        let folders = quoted.chain(search.angled.iter().chain(&search.system).map(PathBuf::as_path));
        folders.filter(|folder| everywhere || self.site.holds(folder)).find_map(|folder| {
            let path = self.site.locate(folder, name);
            // Most places are misses, which cost nothing this way. But an overlay is not found through `..`.
            if !name.contains("..") {
                self.text(&path)?;
            }
            let real = self.site.real(&path);
            self.text(&real).map(|text| (real, text))
        })
    }

    /// Whether `header` is the one that `source` gets by that name, or is included by that one.
    fn is_brought_by(&self, header: &Path, (source, name): (&Path, &str), search: &Search) -> bool {
        let named = Vec::from_iter(self.find_header(source, (name, false), search, false));
        self.with_included(named, None, search).iter().any(|(brought, _)| brought == header)
    }

    /// The workspace's headers that a file includes or imports, directly or not.
    fn headers(&self, file: &Path, search: &Search) -> Headers {
        let forced = search.forced.iter().filter_map(|name| self.find_header(file, (name, false), search, false));
        self.with_included(forced.collect(), Some(file), search)
    }

    /// Adds all that these headers and `source` include.
    fn with_included(&self, mut headers: Headers, source: Option<&Path>, search: &Search) -> Headers {
        let includes = Arc::clone(self.includes.lock().entry(search.clone()).or_default());
        let direct = |file: &Path| {
            let text = self.text(file);
            let named = text.iter().flat_map(|text| &text.directives).filter_map(|line| match &line.kind {
                DirectiveKind::Include { header, angled } | DirectiveKind::HeaderImport { header, angled, .. } => {
                    Some((header.as_str(), *angled))
                }
                _ => None,
            });
            Arc::new(named.filter_map(|named| self.find_header(file, named, search, false)).collect())
        };
        let mut pending: Vec<PathBuf> = headers.iter().map(|(header, _)| header.clone()).collect();
        pending.extend(source.map(Path::to_owned));
        let mut seen: HashSet<PathBuf> = pending.iter().cloned().collect();
        while let Some(next) = pending.pop() {
            let found = Arc::clone(includes.lock().entry(next).or_insert_with_key(|file| direct(file)));
            for (header, text) in found.iter().filter(|(header, _)| seen.insert(header.clone())) {
                pending.push(header.clone());
                headers.push((header.clone(), text.clone()));
            }
        }
        headers
    }

    /// `None` for a file that does not exist.
    pub fn unit(&self, file: &Path) -> Option<Arc<Unit>> {
        if let Some(known) = self.units.lock().get(file) {
            return Some(known.clone());
        }
        let unit = Arc::new(self.unit_with(file, &self.command(file))?);
        self.units.lock().insert(file.to_owned(), unit.clone());
        Some(unit)
    }

    pub(super) fn unit_with(&self, file: &Path, command: &Command) -> Option<Unit> {
        Some(Unit::new(file, &*self.text(file)?, &self.headers(file, &command.search)))
    }

    /// Every file that declares or imports a module.
    pub fn units(&self) -> Vec<Arc<Unit>> {
        self.candidates().into_iter().filter_map(|file| self.unit(file)).filter(|unit| unit.uses_modules()).collect()
    }

    /// The files that declare a module, the likeliest for this importer first. Two programs may each have their own.
    pub fn providers(&self, module: &str, importer: &Path, command: &Command) -> Vec<&Path> {
        let providers = self.providers.get_or_init(|| {
            let mut providers: HashMap<String, Vec<PathBuf>> = HashMap::new();
            for (file, text) in self.candidates().into_iter().filter_map(|file| Some((file, self.text(file)?))) {
                for (_, name) in text.directives.iter().filter_map(UnitKind::declared_by).filter(|it| it.0.has_bmi()) {
                    providers.entry(name.to_owned()).or_default().push(file.to_owned());
                }
            }
            providers
        });
        let mapped = command.products.imports.get(module);
        let is_mapped =
            |file| mapped.is_some() && self.commands.own(file).any(|it| it.products.output.as_ref() == mapped);
        let mut files: Vec<&Path> = providers.get(module).into_iter().flatten().map(PathBuf::as_path).collect();
        files.sort_by_key(|file| Reverse((is_mapped(file), self.is_listed(file), closeness(file, importer))));
        files
    }
}
