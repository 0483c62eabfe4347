//! One C or C++ project: a view of it for the disk and one for a draft, and each file's command in those.

mod objections;
mod refresh;
mod status;
mod units;
mod variants;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use refresh::{Progress, sources_in};
pub use status::Status;
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout_at};
pub use variants::Variant;

use self::watch::{Watch, keep_watch};
use super::command::{Command, Commands, find_database};
use super::derived::{self, Preparation};
use super::disk::Disk;
use super::link::Linking;
use super::modules::{Demand, Effort, Order, Sources, Store, View, Waiting, Workshop};
use super::site::Site;
use super::{Caveat, Mode, Options, Prepared, Unprepared};
use crate::activity::Activity;
use crate::files::{Boundary, Home, Inventory, Overlays, read_source};
use crate::process::Launcher;

/// What a project is given by its workspace.
pub struct Surroundings {
    pub boundary: Boundary,
    pub home: Home,
    /// Someone else scans it before each [`Build::refresh`].
    pub inventory: Arc<Inventory>,
    pub activity: Activity,
    pub launcher: Launcher,
    /// `None` where none is installed. The module graph needs none.
    pub clangd: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClangdLaunch {
    /// The derived database's folder, as a host path.
    pub database: PathBuf,
    pub extra_args: Vec<String>,
}

pub struct Build {
    site: Site,
    root: PathBuf,
    options: Options,
    cache: PathBuf,
    inventory: Arc<Inventory>,
    clangd: Option<PathBuf>,
    workshop: Workshop,
    /// Held during a refresh, so that queries wait for it.
    progress: tokio::sync::Mutex<Progress>,
    state: Mutex<State>,
    watch: Mutex<Watch>,
    pub linking: Linking,
    made: Mutex<Option<Made>>,
    /// The commands of the project's other configured builds, as they were last read.
    others: tokio::sync::Mutex<Vec<Arc<Commands>>>,
}

/// What a database was to be made from in the mirror, and its folder or why there is none.
type Made = (String, Result<PathBuf, String>);

struct State {
    baseline: Arc<View>,
    /// The view of the overlays that were last asked about.
    candidate: Option<Arc<View>>,
    /// Overlays that were found to equal the disk, with the baseline of that time. A draft that is written has such.
    written: Option<(Weak<View>, Overlays)>,
    preparation: Preparation,
    refreshes: usize,
    /// That another build leads now, until a reply has said so.
    announcement: Option<String>,
}

impl Build {
    pub async fn open(surroundings: Surroundings, root: &Path, options: Options) -> Arc<Self> {
        let Surroundings { boundary, home, inventory, activity, launcher, clangd } = surroundings;
        let _phase = activity.begin("reading the compile database", 0);
        let cache = home.cache_of(boundary.root());
        let (site, store) = (Site { boundary, launcher }, Arc::new(Store::new(&cache)));
        let generation = block_in_place(|| inventory.scan());
        let found = find_database(&site, root, options.build_directory.as_deref(), None);
        let commands = Arc::new(Commands::read(&site, root, found, clangd.as_deref(), None).await);
        let on_disk = sources_in(&inventory, root);
        let sources = Sources::new(site.clone(), commands, Arc::new(Disk::new()), on_disk, Overlays::new());
        let workshop = Workshop { store, activity: activity.clone(), demand: Demand::default(), mode: options.mode };
        let baseline = block_in_place(|| View::new(sources, &workshop, Effort::Build));
        let state = State {
            baseline,
            candidate: None,
            written: None,
            preparation: Preparation::default(),
            refreshes: 0,
            announcement: None,
        };
        let build = Self {
            site,
            root: root.to_owned(),
            options,
            cache,
            inventory,
            clangd,
            workshop,
            progress: tokio::sync::Mutex::new(Progress::at(generation)),
            state: Mutex::new(state),
            watch: Mutex::default(),
            linking: Linking::default(),
            made: Mutex::default(),
            others: Default::default(),
        };
        build.publish().await;
        build.follow_commands("read");
        let build = Arc::new(build);
        tokio::spawn(keep_watch(Arc::downgrade(&build)));
        build
    }

    pub fn commands(&self) -> Arc<Commands> {
        self.baseline().sources.commands.clone()
    }

    /// The folder whose database holds, whatever others there are.
    fn chosen_directory(&self) -> Option<PathBuf> {
        self.made.lock().clone().and_then(|(_, folder)| folder.ok()).or_else(|| self.options.build_directory.clone())
    }

    pub fn has_tried(&self, premise: &str) -> bool {
        self.made.lock().as_ref().is_some_and(|(tried, _)| tried == premise)
    }

    /// Why the mirror gave no database.
    pub fn fault_of_configuring(&self) -> Option<String> {
        self.made.lock().clone()?.1.err()
    }

    /// `None` goes back to the user's own.
    pub async fn take_database(&self, made: Option<Made>) {
        if std::mem::replace(&mut *self.made.lock(), made.clone()) != made {
            self.refresh().await;
        }
    }

    pub fn take_announcement(&self) -> Option<String> {
        self.state.lock().announcement.take()
    }

    fn derived(&self) -> PathBuf {
        self.launch().database.join("compile_commands.json")
    }

    pub fn launch(&self) -> ClangdLaunch {
        let database = derived::folder(&self.cache, &self.root, self.baseline().sources.commands.found.path());
        let experimental = self.options.experimental_modules && self.options.mode != Mode::Cpp;
        ClangdLaunch {
            database,
            extra_args: experimental.then(|| "--experimental-modules-support".into()).into_iter().collect(),
        }
    }

    /// The command under which clangd judges `file` rightly, with a BMI that matches the overlays for each import.
    ///
    /// Building goes on after the deadline, and a later call takes it up.
    pub async fn prepare(&self, file: &Path, overlays: &Overlays, deadline: Instant) -> Result<Prepared, Unprepared> {
        self.in_view(overlays, deadline, |view| async move {
            let mut prepared = view.prepare(file).await?;
            if view.has_modules {
                prepared.caveats.extend(self.objections(&view.sources, file));
            } else if self.options.mode == Mode::Cpp {
                prepared.caveats.extend(view.sources.primary_of(file).map(|module| Caveat::ModulesOff { module }));
            }
            Ok(prepared)
        })
        .await
    }

    /// Whether there is a clang of clangd's version.
    pub fn can_compile(&self) -> bool {
        self.commands().toolchain.clang.is_some()
    }

    /// While this is held, the compilers keep their priority.
    pub fn wait(&self) -> Waiting<'_> {
        self.workshop.demand.begin()
    }

    /// Starts to compile the file, and does not wait for it.
    pub fn compile_ahead(&self, file: &Path, overlays: &Overlays) {
        let view = self.view(overlays);
        // One that the build lacks may well not come as far as that.
        if !view.sources.command(file).caveats.contains(&Caveat::Borrowed) {
            drop(view.compile(&Order::of(file)));
        }
    }

    /// A file's first command, or the one that it borrows.
    pub fn command(&self, file: &Path, overlays: &Overlays) -> Arc<Command> {
        self.view(overlays).sources.command(file)
    }

    /// The work goes on after the deadline, and a later call takes it up.
    pub async fn in_view<T, F: Future<Output = Result<T, Unprepared>>>(
        &self,
        overlays: &Overlays,
        deadline: Instant,
        work: impl Fn(Arc<View>) -> F,
    ) -> Result<T, Unprepared> {
        let _waiting = self.wait();
        loop {
            match timeout_at(deadline, work(self.view(overlays))).await {
                Ok(Err(Unprepared::Outdated)) if Instant::now() < deadline => self.refresh().await,
                Ok(Err(Unprepared::Outdated)) | Err(_) => return Err(Unprepared::Building),
                Ok(result) => return result,
            }
        }
    }

    /// For the states before and after a draft, one of which is the disk's.
    pub fn views(&self, [before, after]: [&Overlays; 2]) -> [Arc<View>; 2] {
        let (disk, after) = (self.baseline(), self.view(after));
        // The disk may have moved on, and a second candidate would retire the first.
        let is_free = before.is_empty() || Arc::ptr_eq(&disk, &after);
        [
            if is_free { self.view(before) } else { self.view_of(disk.sources.with(before.clone()), Effort::Build) },
            after,
        ]
    }

    pub fn baseline(&self) -> Arc<View> {
        self.state.lock().baseline.clone()
    }

    pub fn view(&self, overlays: &Overlays) -> Arc<View> {
        let mut state = self.state.lock();
        if overlays.is_empty() {
            return state.baseline.clone();
        }
        if let Some(same) = state.candidate.as_ref().filter(|view| view.sources.overlays == *overlays) {
            return same.clone();
        }
        let is_known =
            |(view, known): &(Weak<View>, Overlays)| view.as_ptr() == Arc::as_ptr(&state.baseline) && known == overlays;
        if state.written.as_ref().is_some_and(is_known)
            || overlays.iter().all(|(path, text)| read_source(path).ok() == *text)
        {
            state.written = Some((Arc::downgrade(&state.baseline), overlays.clone()));
            return state.baseline.clone();
        }
        let view = self.view_of(state.baseline.sources.with(overlays.clone()), Effort::Build);
        if let Some(replaced) = state.candidate.replace(view.clone()) {
            replaced.retire();
        }
        view
    }

    fn view_of(&self, sources: Sources, effort: Effort) -> Arc<View> {
        View::new(sources, &self.workshop, effort)
    }
}

impl State {
    fn views(&self) -> impl Iterator<Item = &Arc<View>> {
        std::iter::once(&self.baseline).chain(&self.candidate)
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.state.get_mut().views().for_each(|view| view.retire());
    }
}
