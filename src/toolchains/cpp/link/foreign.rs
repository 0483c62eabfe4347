//! What a target gets from outside the build: its libraries, and those that the compiler adds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::target::{Foreign, Target};
use crate::files::{Stamp, read_source};
use crate::text::{Word, Words};
use crate::toolchains::cpp::command::installed_driver;
use crate::toolchains::cpp::site::Site;
use crate::toolchains::cpp::symbols::{Symbols, symbols_at};

/// A library's name that marks the linker's line among what the driver prints.
const MARK: &str = "dryfit-mark";
const MAX_SCRIPTS_DEEP: usize = 4;
/// CMake adds these to every program for Windows. They are as much the toolchain's as its C library.
#[rustfmt::skip]
const OF_WINDOWS: [&str; 10] =
    ["kernel32", "user32", "gdi32", "winspool", "shell32", "ole32", "oleaut32", "uuid", "comdlg32", "advapi32"];

type Read = (Stamp, Option<Arc<Symbols>>);

/// The symbols of each file that was read, for as long as it stays the same.
#[derive(Default)]
pub struct Files {
    tables: Mutex<HashMap<PathBuf, Read>>,
    /// What each driver adds, under its flags.
    added: Mutex<HashMap<Vec<String>, Option<Arc<Target>>>>,
}

#[derive(Default)]
pub struct Provided {
    tables: Vec<Arc<Symbols>>,
    /// A linker's script may define any word that it spells.
    scripts: Vec<Words>,
    pub unreadable: Vec<String>,
    /// The libraries that the compiler adds could not be read, or are not known.
    pub lacks_runtime: bool,
}

impl Provided {
    pub fn has(&self, symbol: &str) -> bool {
        self.tables.iter().any(|table| table.defined.contains_key(symbol))
            || self.scripts.iter().any(|words| words.has(Word::of(symbol)))
    }
}

impl Files {
    pub fn symbols(&self, path: &Path) -> Option<Arc<Symbols>> {
        let stamp = Stamp::at(path)?;
        if let Some((_, known)) = self.tables.lock().get(path).filter(|(then, _)| *then == stamp) {
            return known.clone();
        }
        let read = symbols_at(path).map(|symbols| Arc::new(symbols.without_the_toolchains()));
        self.tables.lock().insert(path.to_owned(), (stamp, read.clone()));
        read
    }

    /// For a target, given with all the targets that it links.
    pub async fn provided(&self, site: &Site, targets: &[&Target]) -> Provided {
        let mut provided = Provided::default();
        for target in targets {
            let added = if target.driver.is_empty() { Some(Arc::default()) } else { self.added(site, target).await };
            let folders = target.folders.iter().chain(added.iter().flat_map(|added| &added.folders));
            let folders = Vec::from_iter(folders.map(|folder| site.locate(&target.directory, folder)));
            let search = Search { files: self, site, directory: &target.directory, folders: &folders };
            provided.lacks_runtime |=
                added.is_none_or(|it| !it.foreign.iter().all(|it| search.read(it, &mut provided, 0)));
            for foreign in &target.foreign {
                let (Foreign::Named(name) | Foreign::File(name) | Foreign::Script(name)) = foreign;
                if search.read(foreign, &mut provided, 0) {
                    continue;
                } else if OF_WINDOWS.contains(&name.trim_end_matches(".lib")) {
                    provided.lacks_runtime = true;
                } else {
                    provided.unreadable.push(if matches!(foreign, Foreign::Named(_)) {
                        format!("-l{name}")
                    } else {
                        name.clone()
                    });
                }
            }
        }
        provided
    }

    /// With `-###`, a driver only prints what it would run.
    async fn added(&self, site: &Site, target: &Target) -> Option<Arc<Target>> {
        if let Some(known) = self.added.lock().get(&target.driver) {
            return known.clone();
        }
        let ask = async {
            let (driver, flags) = target.driver.split_first()?;
            let arguments = flags.iter().cloned().chain(["-###".to_owned(), format!("-l{MARK}")]);
            let program = installed_driver(site, driver).await?;
            let output = site.launcher.command(program, arguments, site.boundary.root()).output().await.ok()?;
            let printed = String::from_utf8_lossy(&output.stderr);
            let words = shlex::split(printed.lines().rfind(|line| line.starts_with(' ') && line.contains(MARK))?)?;
            let mut added = Target::default();
            added.read_flags(&Vec::from_iter(words.into_iter().skip(1).filter(|word| !word.contains(MARK))), |_| None);
            Some(Arc::new(added)).filter(|added| !added.foreign.is_empty())
        };
        let added = ask.await;
        self.added.lock().insert(target.driver.clone(), added.clone());
        added
    }
}

struct Search<'a> {
    files: &'a Files,
    site: &'a Site,
    directory: &'a Path,
    folders: &'a [PathBuf],
}

impl Search<'_> {
    /// Whether all of it could be read.
    fn read(&self, foreign: &Foreign, provided: &mut Provided, depth: usize) -> bool {
        let Some(path) = self.find(foreign) else { return false };
        if let Some(symbols) = self.files.symbols(&path) {
            provided.tables.push(symbols);
            return true;
        }
        let Some(script) = read_source(&path).ok().filter(|_| depth < MAX_SCRIPTS_DEEP) else { return false };
        provided.scripts.extend(matches!(foreign, Foreign::Script(_)).then(|| Words::of([script.text()])));
        // The C library is such a script, which names the real ones.
        let lists = Vec::from_iter(["GROUP", "INPUT"].iter().flat_map(|word| script.text().split(word).skip(1)));
        let words = lists.iter().flat_map(|list| list.split(|it: char| it.is_whitespace() || "(),".contains(it)));
        let mut named = Target::default();
        named.read_flags(&Vec::from_iter(words.map(String::from)), |_| None);
        let is_script = !named.foreign.is_empty() || matches!(foreign, Foreign::Script(_));
        named.foreign.iter().all(|it| self.read(it, provided, depth + 1))
            && is_script
            && !script.text().contains("INCLUDE")
    }

    fn find(&self, foreign: &Foreign) -> Option<PathBuf> {
        let (names, own) = match foreign {
            Foreign::File(name) | Foreign::Script(name) => (vec![name.clone()], Some(self.directory)),
            Foreign::Named(name) => match name.strip_prefix(':') {
                Some(whole) => (vec![whole.to_owned()], None),
                None => (
                    ["so", "dylib", "tbd", "dll.a", "a"]
                        .map(|end| format!("lib{name}.{end}"))
                        .into_iter()
                        .chain([format!("{name}.lib")])
                        .collect(),
                    None,
                ),
            },
        };
        let folders = own.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.flat_map(|folder| names.iter().map(|name| self.site.locate(folder, name))).find(|path| path.is_file())
    }
}
