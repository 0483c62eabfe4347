//! When CMake judges an edit, and when the build system is asked for a compile database.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio::time::{Instant, timeout_at};

use super::build::Build;
use super::builds::Cpp;
use super::command::{FileKind, users_database};
use super::configuring::{CmakeRun, LISTS, Step, System, provide};
use super::gcc::{self, Gcc};
use super::settings::{has_changed_since, is_build_file, is_makefile};
use crate::check::{Judge, Rank};
use crate::error::Error;
use crate::files::{Snapshot, Stamp};
use crate::judges::{Appointer, Appointment, Listed, Need, Occasion, Stage, find_program};
use crate::lsp::Project;
use crate::syntax::is_cmake;

#[async_trait(?Send)]
impl Appointer for Cpp {
    async fn appoint(&self, occasion: &Occasion<'_>) -> Vec<Appointment> {
        let comes_or_goes = |path: &Path| {
            is_source(path) && occasion.changes(path, |change| change.before.is_none() != change.after.is_none())
        };
        let root_of = |path: &Path| {
            let marked = occasion.folders_above(path).filter(|folder| occasion.texts[1].has_file(&folder.join(LISTS)));
            marked.last().map(Path::to_owned)
        };
        let bearing = occasion.touched.iter().filter(|path| is_cmake(path) || is_template(path) || comes_or_goes(path));
        let mut appointments = Vec::new();
        for root in BTreeSet::from_iter(bearing.filter_map(|path| root_of(path))) {
            let database = users_database(&self.boundary, &root, &self.options);
            let users = database.as_deref().and_then(cmake_folder);
            // The user builds it in some other way.
            if database.is_some() && users.is_none() {
                continue;
            }
            let changes_flags =
                occasion.touched.iter().any(|path| (is_cmake(path) || is_template(path)) && path.starts_with(&root));
            // The server has seen to it that nothing includes a source which is gone. The build may run a script.
            let is_new_code = |path: &&Path| {
                let is_read = FileKind::of(path).is_some() || is_template(path) || is_cmake(path);
                is_read && !path.ends_with(LISTS) && (changes_flags || !comes_or_goes(path))
            };
            let has_new_code = occasion.touched.iter().any(is_new_code);
            for (name, step) in [("cmake", Step::Configure), ("cmake --build", Step::Build { has_new_code })] {
                let top = root.clone();
                let covers = move |path: &Path| {
                    let is_code = step != Step::Configure && (FileKind::of(path).is_some() || is_template(path));
                    (is_code || is_cmake(path)) && path.starts_with(&top)
                };
                appointments.push(Appointment {
                    name: name.to_owned(),
                    subject: root.join(LISTS),
                    sample: "any.cpp".into(),
                    rank: if changes_flags {
                        Rank::Instead
                    } else {
                        Rank::Above { is_certain: |_| true, needs_server: None }
                    },
                    covers: Box::new(covers),
                    need: Need::TrustToImprove,
                    is_eager: false,
                    procedure: Box::new(CmakeRun::new(&root, users.clone(), step).starting_with(&occasion.touched)),
                });
                if !occasion.is_trusted {
                    break;
                }
            }
        }
        appointments
    }

    async fn others(&self, occasion: &Occasion<'_>) -> Vec<Listed> {
        let sources = occasion.touched.iter().filter(|path| is_source(path));
        let by_folder = BTreeMap::from_iter(sources.map(|path| (path.parent(), path)));
        let mut listed = Vec::new();
        for project in BTreeSet::from_iter(by_folder.values().filter_map(|path| self.project(path))) {
            let Ok(launcher) = self.supervisor.launcher(&project.profile).await else { continue };
            if let Some(subject) = users_database(&self.boundary, &project.root, &self.options) {
                let has_gcc = self.build(&project).await.is_ok_and(|build| build.commands().toolchain.has_gcc());
                let command = Ok("the database's GCC, with harmless flags only".to_owned());
                listed.extend(has_gcc.then(|| Listed {
                    name: gcc::NAME.to_owned(),
                    subject,
                    command,
                    needs_trust: false,
                }));
            } else if let Some(system) = System::of(&project.root) {
                let found = find_program(&launcher, &[], system.program(), "install it").await;
                let command = found.map(|program| format!("{}, for a compile database", launcher.to_guest(&program)));
                listed.push(Listed {
                    name: system.program().to_owned(),
                    subject: project.root,
                    command,
                    needs_trust: true,
                });
            }
        }
        listed
    }

    fn reviewer<'a>(&'a self, first: Box<dyn Judge + 'a>, snapshot: &'a Snapshot) -> Box<dyn Judge + 'a> {
        Box::new(Gcc { first, cpp: self, snapshot })
    }
}

impl Cpp {
    /// With trust, gives a build that has no database one from the mirror. So too where CMake's is outdated.
    pub(super) async fn furnish(
        &self,
        build: &Build,
        (snapshot, project): (&Snapshot, &Project),
        deadline: Instant,
    ) -> Result<(), Error> {
        let (root, top) = (&project.root, snapshot.top_of(&project.root));
        let system = System::of(root).filter(|_| self.trust.holds(&top));
        let database = system.and_then(|_| users_database(&self.boundary, root, &self.options));
        let users = database.as_deref().filter(|it| has_changed_since(snapshot, it)).and_then(cmake_folder);
        let Some(system) = system.filter(|_| database.is_none() || users.is_some()) else {
            build.take_database(None).await;
            return Ok(());
        };
        let premise = premise(snapshot, root, database.as_deref());
        if build.has_tried(&premise) {
            return Ok(());
        }
        let mirror = self
            .mirrors
            .showing(&top, &self.supervisor.launcher(&project.profile).await?, &Default::default(), deadline)
            .await?;
        let (stage, name) = (Stage::new(&mirror), system.program());
        let _phase = self.activity.begin(format!("running {name} for a compile database"), 0);
        let late = |_| Error::Late(format!("{name} was stopped before it gave a compile database"));
        let made = match timeout_at(deadline, provide(&stage, (system, root), users, &premise)).await.map_err(late)? {
            Err(Error::Unjudgeable(fault)) => Err(fault),
            made => Ok(made?),
        };
        build.take_database(Some((premise, made))).await;
        Ok(())
    }
}

fn is_source(path: &Path) -> bool {
    FileKind::of(path).is_some_and(|kind| !kind.is_header())
}

/// Such as `config.h.in`, from which CMake makes code.
fn is_template(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "in") && FileKind::of(&path.with_extension("")).is_some()
}

fn cmake_folder(database: &Path) -> Option<PathBuf> {
    database.parent().filter(|folder| folder.join("CMakeCache.txt").is_file()).map(Path::to_owned)
}

/// The build files as they are, and which sources there are: a build may list those by a pattern.
fn premise(snapshot: &Snapshot, root: &Path, users: Option<&Path>) -> String {
    let files = snapshot.listing().files.values().filter(|entry| entry.path.starts_with(root));
    let marks = files.filter_map(|entry| {
        let is_setting = (is_build_file(&entry.path) || is_makefile(&entry.path))
            && (!entry.ignored || entry.path.parent() == Some(root));
        let mut hasher = DefaultHasher::new();
        (&entry.path, is_setting.then_some(entry.stamp)).hash(&mut hasher);
        (is_setting || (is_source(&entry.path) && !entry.ignored)).then(|| hasher.finish())
    });
    format!("{:x} {:?}", marks.fold(0, |all, mark| all ^ mark), users.and_then(Stamp::at))
}
