//! One state of the project's text, and the work that is under way or done for it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use futures::FutureExt;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bmi::{ALLOW_HEADER_UNITS, Bmi};
use super::compiler::{CORES, Input, Job, Ran};
use super::demand::Demand;
use super::memo::{Memo, Pending};
use super::resolve::{Node, Origin, Resolved};
use super::store::{IN_USE, Variant};
use super::{Compilation, Order, Sources, Store, Unit, UnitKind, layer};
use crate::activity::Activity;
use crate::files::read_source;
use crate::toolchains::cpp::command::{Clang, Command, FileKind};
use crate::toolchains::cpp::{Caveat, CompileCommand, Mode, Prepared, Unprepared};

/// clangd crashes when it indexes a preamble that has loaded a BMI, and has no switch against preambles. It does without
/// one that fails to build, as a relocatable one does for want of a system root.
const NO_PREAMBLE: &[&str] = &["-Xclang", "-relocatable-pch", "-Xclang", "-isysroot", "-Xclang", ""];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Build,
    /// What is not in the store counts as still building.
    LookUp,
}

/// What all views of a project share.
#[derive(Clone)]
pub struct Workshop {
    pub store: Arc<Store>,
    pub activity: Activity,
    pub demand: Demand,
    pub mode: Mode,
}

pub struct View {
    pub sources: Sources,
    pub(super) store: Arc<Store>,
    pub(super) activity: Activity,
    pub(super) effort: Effort,
    pub(super) units: Memo<Node, Arc<Unit>>,
    pub(super) resolved: Memo<Node, Arc<Resolved>>,
    pub(super) bmis: Memo<Node, Arc<Bmi>>,
    pub(super) compilations: Memo<Order, Arc<Compilation>>,
    pub(super) expected: Mutex<HashSet<PathBuf>>,
    pub has_modules: bool,
    demand: Demand,
    prepared: Memo<PathBuf, Prepared>,
    created: SystemTime,
    spent: AtomicBool,
    retired: AtomicBool,
}

impl View {
    pub fn new(sources: Sources, workshop: &Workshop, effort: Effort) -> Arc<Self> {
        let Workshop { store, activity, demand, mode } = workshop.clone();
        Arc::new(Self {
            has_modules: mode == Mode::Modules || (mode == Mode::Auto && sources.is_modular()),
            demand,
            expected: Mutex::default(),
            compilations: Memo::default(),
            sources,
            store,
            activity,
            effort,
            units: Memo::default(),
            resolved: Memo::default(),
            bmis: Memo::default(),
            prepared: Memo::default(),
            created: SystemTime::now(),
            spent: AtomicBool::new(false),
            retired: AtomicBool::new(false),
        })
    }

    /// Whether the next call needs a new view although no file has changed. A failure may have had a cause that is not
    /// tracked, and BMIs that are not looked up again are evicted in the end.
    pub fn is_spent(&self) -> bool {
        self.spent.load(Ordering::Relaxed) || self.created.elapsed().is_ok_and(|age| age > IN_USE / 2)
    }

    pub(super) fn spend(&self) {
        self.spent.store(true, Ordering::Relaxed);
    }

    /// Lets running compilers finish, and starts no other.
    pub fn retire(&self) {
        self.retired.store(true, Ordering::Relaxed);
    }

    pub fn clang(&self) -> Option<&Clang> {
        self.sources.commands.toolchain.clang.as_ref()
    }

    /// The file's command with no module work done.
    pub fn prepare_plain(&self, file: &Path) -> Prepared {
        let command = self.sources.command(file);
        let caveats = command.caveats.clone();
        Prepared { command: self.for_clangd(file, &command, &command.language, Vec::new()), caveats }
    }

    pub fn prepare(self: &Arc<Self>, file: &Path) -> Pending<Prepared> {
        let view = self.clone();
        self.prepared.get(&file.to_owned(), |file| {
            async move { view.prepare_with_modules(&file).await.inspect_err(|_| view.spend()) }.boxed()
        })
    }

    async fn prepare_with_modules(self: &Arc<Self>, file: &Path) -> Result<Prepared, Unprepared> {
        if !self.has_modules || self.sources.text(file).is_none() {
            return Ok(self.prepare_plain(file));
        }
        let root = self.node_of(file).await?;
        let (resolved, below) = self.resolve_all(&root).await?;
        let bmis = self.build_all(&below).await?;
        let mut caveats: BTreeSet<Caveat> = resolved.command.caveats.iter().cloned().collect();
        caveats.extend(bmis.iter().flat_map(|bmi| bmi.caveats.iter().cloned()));
        let mut flags: Vec<String> = bmis.iter().map(|bmi| bmi.flag.clone()).collect();
        let has_header_units = below.iter().any(Node::is_header);
        if has_header_units {
            flags.extend(self.header_unit_flags(&below).await?);
        }
        let imports_in_header = resolved.unit.imports.iter().any(|import| import.file != file);
        if imports_in_header || has_header_units {
            flags.extend(NO_PREAMBLE.iter().copied().map(String::from));
        }
        let language = language_of(&resolved.unit, &resolved.command);
        let command = self.for_clangd(file, &resolved.command, language, flags);
        Ok(Prepared { command, caveats: caveats.into_iter().collect() })
    }

    /// A header unit is refused if one of its files has another size now, as those that clangd has open do.
    async fn header_unit_flags(self: &Arc<Self>, nodes: &[Node]) -> Result<Vec<String>, Unprepared> {
        let mut files = BTreeSet::new();
        for node in nodes.iter().filter(|node| matches!(node.origin, Origin::Header(_))) {
            let unit = &self.resolve(node).await?.unit;
            files.extend(unit.headers.iter().chain([&unit.file]).cloned());
        }
        let text = |file: &PathBuf| self.sources.overlays.get(file).cloned().unwrap_or_else(|| read_source(file).ok());
        let texts = files.iter().map(|file| (file.clone(), text(file))).collect();
        let mut flags = layer::flags(&texts, &self.sources, &self.store)?;
        flags.push(ALLOW_HEADER_UNITS.to_owned());
        Ok(flags)
    }

    pub fn for_clangd(&self, file: &Path, command: &Command, language: &str, modules: Vec<String>) -> CompileCommand {
        let guest = |path| self.sources.site.launcher.to_guest(path);
        // clangd must find the standard library that the BMIs were built with.
        let clang = self.clang().filter(|_| language == "c++-module" || !modules.is_empty());
        let mut arguments = vec![clang.map_or_else(|| command.driver.clone(), |clang| guest(&clang.program))];
        arguments.extend(command.all_flags().into_iter().chain(modules));
        arguments.extend(["-ferror-limit=0".to_owned(), format!("-x{language}"), guest(file)]);
        CompileCommand { working_directory: guest(&command.directory), compilation_command: arguments }
    }

    /// A hash of all that is known to go into a job before it runs.
    pub(super) fn recipe(&self, job: &Job, unit: &Unit, imports: &[blake3::Hash]) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        let mut add = |part: &[u8]| {
            hasher.update(&part.len().to_le_bytes()).update(part);
        };
        let clang = self.clang();
        add(clang.map_or(&[], |clang| clang.version.as_bytes()));
        // The headers' names count as well as their texts: a new header may hide one that was read.
        let paths = clang.map(|clang| &clang.program).into_iter().chain([&job.command.directory, &unit.file]);
        paths.chain(&unit.headers).for_each(|path| add(path.as_os_str().as_encoded_bytes()));
        job.flags().iter().for_each(|flag| add(flag.as_bytes()));
        self.sources.text(&unit.file).iter().for_each(|text| add(text.digest.as_bytes()));
        add(match job.input {
            Input::Text(text) => text.as_bytes(),
            Input::Changed(_, source) => source.text().as_bytes(),
            Input::File(_) | Input::Alone(_) | Input::Named(_) => &[],
        });
        imports.iter().for_each(|import| add(import.as_bytes()));
        hasher.finalize()
    }

    /// What the recipe gave before for inputs with the text that they have now.
    pub(super) fn look_up<T: DeserializeOwned>(&self, recipe: blake3::Hash) -> impl Iterator<Item = T> {
        let is_current = |(path, digest): &(PathBuf, String)| self.digest(path).as_ref() == Some(digest);
        let variants = self.store.variants::<T>(recipe).into_iter();
        variants.filter(move |variant| variant.inputs.iter().all(is_current)).map(|variant| variant.product)
    }

    /// Refuses a product whose inputs changed after `started`, since it is not known which text it has.
    pub(super) fn record<T: Serialize + DeserializeOwned>(
        &self,
        recipe: blake3::Hash,
        (read, started): (Vec<PathBuf>, SystemTime),
        product: T,
    ) -> Result<T, Unprepared> {
        let sources = &self.sources;
        sources.disk.read_ahead(read.iter().map(PathBuf::as_path));
        let inputs: Vec<_> = read.into_iter().filter_map(|path| self.digest(&path).map(|it| (path, it))).collect();
        let held_still = |path: &PathBuf| sources.overlays.contains_key(path) || sources.disk.held_still(path, started);
        if !inputs.iter().all(|(path, _)| held_still(path)) {
            return Err(Unprepared::Outdated);
        }
        Ok(self.store.record(recipe, Variant { inputs, product })?)
    }

    fn digest(&self, path: &Path) -> Option<String> {
        self.sources.text(path).map(|text| text.digest.to_hex()[..32].to_owned())
    }

    /// Waits for a core, and gives the time at which the compiler started with its result.
    pub(super) async fn run(&self, clang: &Clang, job: &Job<'_>) -> Result<(Ran, SystemTime), Unprepared> {
        if self.effort == Effort::LookUp {
            return Err(Unprepared::Building);
        }
        let _core = CORES.acquire().await;
        if self.retired.load(Ordering::Relaxed) {
            return Err(Unprepared::Outdated);
        }
        let started = SystemTime::now();
        let ran = job.run(clang, &self.sources, &self.store, &self.demand).await?;
        let (action, time) = (&job.action[..job.action.len().min(2)], started.elapsed().unwrap_or_default());
        tracing::debug!(
            "clang {action:?} took {time:.2?} for {}, with {} overlays",
            job.input,
            self.sources.overlays.len()
        );
        Ok((ran, started))
    }
}

/// By content, since an interface may be a `.cpp` file and an implementation unit a `.cppm`.
pub(super) fn language_of<'a>(unit: &Unit, command: &'a Command) -> &'a str {
    let stale_modmap = command.language == "c++-module" && FileKind::of(&unit.file) != Some(FileKind::Interface);
    match unit.kind {
        kind if kind.has_bmi() => "c++-module",
        UnitKind::Ordinary if !stale_modmap => &command.language,
        _ => "c++",
    }
}
