//! When CMake judges an edit, and when the build system is asked for a compile database.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio::time::{Instant, timeout_at};

use super::build::Build;
use super::builds::Cpp;
use super::command::{FileKind, build_folders, users_database};
use super::configuring::{CACHE, CmakeRun, LISTS, Step, System, overridden, provide};
use super::gcc::{self, Gcc};
use super::settings::{has_changed_since, is_build_file, is_makefile};
use crate::check::{Judge, Rank, is_inert};
use crate::error::Error;
use crate::files::{Snapshot, Stamp};
use crate::judges::{Appointer, Appointment, Listed, Need, Occasion, Stage, find_program};
use crate::lsp::Project;
use crate::syntax::{Language, is_cmake};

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
        let inputs =
            Vec::from_iter(occasion.touched.iter().filter(|it| is_input(occasion, it)).map(|it| it.to_path_buf()));
        let is_read = |path: &Path| inputs.iter().any(|input| input == path);
        let bearing = occasion.touched.iter().filter(|path| is_cmake(path) || is_read(path) || comes_or_goes(path));
        let mut appointments = Vec::new();
        for root in BTreeSet::from_iter(bearing.filter_map(|path| root_of(path))) {
            let database = users_database(&self.boundary, &root, &self.options);
            let users = self.users_cmake_folder(&root, database.as_deref());
            // The user builds it in some other way.
            if database.is_some() && users.is_none() {
                continue;
            }
            let changes_flags =
                occasion.touched.iter().any(|path| (is_cmake(path) || is_read(path)) && path.starts_with(&root));
            // The server has seen to it that nothing includes a source which is gone. The build may run a script.
            let is_new_code = |path: &&Path| {
                (FileKind::of(path).is_some() || is_read(path) || is_cmake(path))
                    && !path.ends_with(LISTS)
                    && (changes_flags || !comes_or_goes(path))
            };
            // The user's build may have taken up a change that is written, and then vouches for nothing.
            let is_written = occasion.draft.is_some_and(|draft| draft.is_written);
            let has_new_code = is_written || occasion.touched.iter().any(is_new_code);
            let overridden = users.as_deref().map(|users| overridden_in(occasion, users)).unwrap_or_default();
            for (name, step) in [("cmake", Step::Configure), ("cmake --build", Step::Build { has_new_code })] {
                let (top, inputs) = (root.clone(), inputs.clone());
                let covers = move |path: &Path| {
                    let is_code =
                        step != Step::Configure && (FileKind::of(path).is_some() || inputs.iter().any(|it| it == path));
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
                    procedure: Box::new(
                        CmakeRun::new(&root, users.clone(), step)
                            .starting_with(&occasion.touched)
                            .despite(overridden.clone()),
                    ),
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
        let is_wanted = system.is_some() && database.as_deref().is_none_or(|it| has_changed_since(snapshot, it));
        let users = is_wanted.then(|| self.users_cmake_folder(root, database.as_deref())).flatten();
        let Some(system) = system.filter(|_| database.is_none() || users.is_some()) else {
            build.take_database(None).await;
            return Ok(());
        };
        let premise = premise(snapshot, root, users.as_ref().map(|users| users.join(CACHE)).as_deref());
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

    /// That of the database. Without one, the last that was configured.
    fn users_cmake_folder(&self, root: &Path, database: Option<&Path>) -> Option<PathBuf> {
        let folders = match database {
            Some(database) => Vec::from_iter(database.parent().map(Path::to_owned)),
            None => build_folders(root, &self.options),
        };
        let configured =
            folders.into_iter().filter_map(|folder| Some((Stamp::at(&folder.join(CACHE))?.modified, folder)));
        configured.max().map(|(_, folder)| folder)
    }
}

fn is_source(path: &Path) -> bool {
    FileKind::of(path).is_some_and(|kind| !kind.is_header())
}

/// A template such as `config.h.in`, or another file that is no code and that a `CMakeLists.txt` above it names.
fn is_input(occasion: &Occasion<'_>, path: &Path) -> bool {
    let is_template = path.extension().is_some_and(|it| it == "in") && FileKind::of(&path.with_extension("")).is_some();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let names = |folder: &Path| {
        occasion.texts[1].source(&folder.join(LISTS)).is_ok_and(|lists| {
            let code = lists.text().lines().filter(|line| !line.trim_start().starts_with('#'));
            code.flat_map(|line| line.split([' ', '\t', '"', '(', ')', '/', '=', ','])).any(|word| word == name)
        })
    };
    let is_other = || !is_inert(path) && !is_cmake(path) && Language::for_path(path).is_none_or(|it| it.is_data());
    is_template
        || (occasion.draft.is_some()
            && FileKind::of(path).is_none()
            && is_other()
            && occasion.folders_above(path).any(names))
}

fn overridden_in(occasion: &Occasion<'_>, users: &Path) -> Vec<(PathBuf, String)> {
    let of = |path: &&Path| {
        let [old, new] = occasion.texts.map(|texts| texts.source(path).ok());
        let names = overridden(users, [old?.text(), new?.text()]);
        (!names.is_empty()).then(|| (path.to_path_buf(), names.join(", ")))
    };
    occasion.touched.iter().filter(|path| is_cmake(path)).filter_map(of).collect()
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
