//! Finding and reading `compile_commands.json`, `compile_flags.txt` and response files.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::clangd_config::Config;
use super::relocation::Relocation;
use super::targets::CmakeTarget;
use super::windows::{in_wsl, is_windows_path};
use crate::files::{Boundary, Stamp, read_source};
use crate::process::Launcher;
use crate::toolchains::cpp::Options;
use crate::toolchains::cpp::site::Site;

pub const DATABASE: &str = "compile_commands.json";
const FIXED_FLAGS: &str = "compile_flags.txt";
const MAX_DATABASE_BYTES: u64 = 1 << 30;
const MAX_RESPONSE_FILES: usize = 64;

/// A file that was read or looked for, and its stamp before that.
pub type Witness = (PathBuf, Option<Stamp>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Description {
    Database(PathBuf),
    FixedFlags(PathBuf),
    /// The folder that was searched.
    Nothing(PathBuf),
}

/// A command as the build gives it, with its response files read in.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub directory: PathBuf,
    pub file: PathBuf,
    pub driver: String,
    pub arguments: Vec<String>,
    /// Response files that could not be read. A modmap is none: it does not exist before the first build.
    pub unread: Vec<PathBuf>,
    /// When the flags were last written, in nanoseconds since 1970.
    pub written: i64,
    pub target: Option<CmakeTarget>,
    pub is_from_windows: bool,
}

#[derive(Deserialize)]
struct Record {
    directory: String,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The build folder's database if one is given. Else one in the usual places at `root`, or nearest above it: one that
/// leaves assertions on, then the one that `leads` so far, then the newest.
pub fn find_database(site: &Site, root: &Path, build_directory: Option<&Path>, leads: Option<&Path>) -> Description {
    let best = |folders: Vec<PathBuf>| {
        let best_named = |name: &str| {
            let files = folders.iter().rev().map(|folder| folder.join(name));
            let stamped = Vec::from_iter(files.filter_map(|file| Some((Stamp::at(&file)?.modified, file))));
            let rank = |(modified, file): &&(i64, PathBuf)| {
                (stamped.len() > 1 && !start_of(file).contains("NDEBUG"), leads == Some(&site.real(file)), *modified)
            };
            stamped.iter().max_by_key(rank).map(|(_, file)| file.clone())
        };
        let database = best_named(DATABASE).map(|file| Description::Database(site.real(&file)));
        database.or_else(|| best_named(FIXED_FLAGS).map(Description::FixedFlags))
    };
    if let Some(folder) = build_directory {
        return best(vec![folder.to_owned()]).unwrap_or_else(|| Description::Nothing(folder.to_owned()));
    }
    let found = root.ancestors().take_while(|folder| site.holds(folder)).find_map(|folder| {
        let named = Config::read(folder).ok().and_then(|config| config.database);
        named.and_then(|named| best(vec![named])).or_else(|| best(usual_places(folder)))
    });
    found.unwrap_or_else(|| Description::Nothing(root.to_owned()))
}

/// The databases beside the leading one.
pub fn other_databases(site: &Site, root: &Path, leading: &Description) -> Vec<Description> {
    let files = usual_places(root).into_iter().map(|folder| folder.join(DATABASE)).filter(|file| file.is_file());
    let real: BTreeSet<_> = files.map(|file| site.real(&file)).collect();
    real.into_iter().map(Description::Database).filter(|other| other != leading).collect()
}

fn find_natively(boundary: &Boundary, root: &Path, options: &Options) -> Description {
    let site = Site { boundary: boundary.clone(), launcher: Launcher::native(boundary) };
    find_database(&site, root, options.build_directory.as_deref(), None)
}

/// Or the file of fixed flags.
pub fn users_database(boundary: &Boundary, root: &Path, options: &Options) -> Option<PathBuf> {
    find_natively(boundary, root, options).path().map(Path::to_owned)
}

/// Where the user may have a build, be it one that writes no database.
pub fn build_folders(root: &Path, options: &Options) -> Vec<PathBuf> {
    options.build_directory.clone().map_or_else(|| usual_places(root), |chosen| vec![chosen])
}

pub fn has_database_at(boundary: &Boundary, root: &Path, options: &Options) -> bool {
    users_database(boundary, root, options).is_some()
}

/// The command that configures this project.
fn remedy(root: &Path) -> String {
    let command = match () {
        () if root.join("meson.build").is_file() && !root.join("CMakeLists.txt").is_file() => "meson setup build",
        () if root.join("Makefile").is_file() && !root.join("CMakeLists.txt").is_file() => "bear -- make",
        () => "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    };
    format!("run `{command}`, or give workspace_open the buildDirectory")
}

/// Enough of a database for its first commands. Empty where it cannot be read.
fn start_of(database: &Path) -> String {
    let mut start = Vec::new();
    File::open(database).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).ok();
    String::from_utf8_lossy(&start).into_owned()
}

/// Whether the workspace's database names its folders as Linux does.
pub fn is_configured_on_linux(boundary: &Boundary, options: &Options) -> bool {
    let Description::Database(path) = find_natively(boundary, boundary.root(), options) else { return false };
    let start: String = start_of(&path).split_ascii_whitespace().collect();
    let directory = start.split_once(r#""directory":""#).map(|(_, rest)| rest);
    // CMake on Windows writes a network path as `//server/share`.
    directory.is_some_and(|directory| directory.starts_with('/') && !directory.starts_with("//"))
}

fn usual_places(root: &Path) -> Vec<PathBuf> {
    let folders_in = |folder: &Path| -> Vec<PathBuf> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut folders: Vec<_> =
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file())).map(|it| it.path()).collect();
        folders.sort();
        folders
    };
    let mut places = vec![root.to_owned()];
    for folder in folders_in(root) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name == "out" || ["build", "_build", "cmake-build-"].iter().any(|start| name.starts_with(start)) {
            let presets = folders_in(&folder);
            places.push(folder);
            places.extend(presets);
        }
    }
    places.extend(folders_in(&root.join("out").join("build")));
    places
}

impl Description {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Database(path) | Self::FixedFlags(path) => Some(path),
            Self::Nothing(_) => None,
        }
    }

    /// The entries, or a clause with the cause and the remedy. Fixed flags give one entry, whose file is their own.
    pub(super) fn read(&self, site: &Site, root: &Path, witnesses: &mut Vec<Witness>) -> Result<Vec<Entry>, String> {
        let path = match self {
            Self::Database(path) | Self::FixedFlags(path) => path,
            Self::Nothing(folder) => {
                return Err(format!(
                    "no {DATABASE} was found in {}; {}, or write {FIXED_FLAGS}; after `dryfit trust`, dryfit makes one",
                    folder.display(),
                    remedy(root)
                ));
            }
        };
        let stamp = Stamp::at(path);
        witnesses.push((path.clone(), stamp));
        let entries = if matches!(self, Self::Database(_)) { read_database(site, path) } else { read_flags(path) };
        let mut entries = entries.map_err(|cause| format!("{} {cause}; {}", site.boundary.show(path), remedy(root)))?;
        let relocation = Relocation::find(site, root, &entries);
        for entry in &mut entries {
            entry.written = stamp.map_or(i64::MAX, |stamp| stamp.changed);
            if let Some(relocation) = &relocation {
                entry.directory = relocation.apply_to_path(site, &entry.directory);
                entry.file = site.real(&relocation.apply_to_path(site, &entry.file));
            }
            entry.read_response_files(site, witnesses);
            if let Some(relocation) = &relocation {
                entry.arguments = entry.arguments.iter().map(|argument| relocation.apply(argument)).collect();
            }
        }
        super::precompiled::include_as_text(site, &mut entries);
        Ok(entries)
    }
}

fn read_flags(path: &Path) -> Result<Vec<Entry>, String> {
    let source = read_source(path).map_err(|error| format!("cannot be read ({error})"))?;
    let arguments = source.text().lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect();
    let directory = path.parent().unwrap_or(path).to_owned();
    Ok(vec![Entry { directory, file: path.to_owned(), driver: "clang".into(), arguments, ..Entry::default() }])
}

fn read_database(site: &Site, path: &Path) -> Result<Vec<Entry>, String> {
    if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_DATABASE_BYTES) {
        return Err(format!("is not a file within the limit of {} GiB", MAX_DATABASE_BYTES >> 30));
    }
    let bytes = std::fs::read(path).map_err(|error| format!("cannot be read ({error})"))?;
    let source = crate::text::Source::decode(&bytes).map_err(|error| format!("is malformed ({error})"))?;
    let records: Vec<Record> =
        serde_json::from_str(source.text()).map_err(|error| format!("is malformed ({error})"))?;
    if records.is_empty() {
        return Err("lists no file".to_owned());
    }
    let entry = |record: Record| {
        let is_from_windows = is_windows_path(&record.directory);
        let here = |word: &str| if is_from_windows && !cfg!(windows) { in_wsl(word) } else { word.to_owned() };
        let directory = site.locate(path.parent().unwrap_or(path), &here(&record.directory));
        let words = record.arguments.or_else(|| split(&record.command?, is_from_windows));
        let mut words = words.unwrap_or_default().into_iter().skip_while(|word| is_wrapper(word));
        let driver = words.next().ok_or_else(|| format!("is malformed ({} has no readable command)", record.file))?;
        let file = site.real(&site.locate(&directory, &here(&record.file)));
        Ok(Entry {
            directory,
            file,
            driver,
            is_from_windows,
            arguments: words.map(|word| here(&word)).collect(),
            ..Entry::default()
        })
    };
    records.into_iter().map(entry).collect()
}

impl Entry {
    fn read_response_files(&mut self, site: &Site, witnesses: &mut Vec<Witness>) {
        let windows = self.is_from_windows || super::msvc::is_msvc(&self.driver, &self.arguments);
        let mut files_left = MAX_RESPONSE_FILES;
        let mut pending: Vec<String> = self.arguments.drain(..).rev().collect();
        while let Some(argument) = pending.pop() {
            let mapper = argument.strip_prefix("-fmodule-mapper=");
            let Some(name) = argument.strip_prefix('@').or(mapper) else {
                self.arguments.push(argument);
                continue;
            };
            let path = site.locate(&self.directory, name);
            let stamp = Stamp::at(&path);
            let source = read_source(&path).ok().filter(|_| files_left > 0);
            files_left = files_left.saturating_sub(1);
            let words = source.and_then(|source| match mapper {
                Some(_) => Some(mapped_modules(source.text())),
                None => split(source.text(), windows),
            });
            if mapper.is_some() || name.ends_with(".modmap") {
                // Notes that the file uses modules, which a modmap that does not exist yet cannot show.
                self.arguments.push("-fmodules-ts".to_owned());
                self.target = CmakeTarget::of_modmap(&path);
            } else if let (Some(stamp), Some(_)) = (stamp, &words) {
                self.written = self.written.max(stamp.changed);
            } else {
                self.unread.push(path.clone());
            }
            let here = |word: String| if self.is_from_windows && !cfg!(windows) { in_wsl(&word) } else { word };
            pending.extend(words.into_iter().flatten().map(here).rev());
            witnesses.push((path, stamp));
        }
    }
}

/// GCC's module mapper has a `name path` line for each module.
fn mapped_modules(mapper: &str) -> Vec<String> {
    let pairs = mapper.lines().filter_map(|line| line.trim().split_once(' ')).filter(|(name, _)| *name != "$root");
    pairs.map(|(name, path)| format!("-fmodule-file={name}={}", path.trim())).collect()
}

pub fn split(line: &str, windows: bool) -> Option<Vec<String>> {
    let line = line.replace(['\r', '\n'], " ");
    let as_windows = winsplit::split(&line);
    let msvc = as_windows.first().is_some_and(|driver| super::msvc::is_msvc(driver, &[]));
    if windows || msvc { Some(as_windows) } else { shlex::split(&line) }
}

fn is_wrapper(word: &str) -> bool {
    ["ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc"].contains(&program_name(word).as_str())
}

/// `cl` for `C:\VC\CL.exe`.
pub fn program_name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase();
    name.strip_suffix(".exe").map(String::from).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    fn found_among(files: &[(&str, &str)]) -> Option<String> {
        let (_scratch, site) = Site::with_files(files);
        for (age, (name, _)) in files.iter().rev().enumerate() {
            let file = std::fs::File::options().write(true).open(site.boundary.root().join(name)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age as u64 * 10)).unwrap();
        }
        find_database(&site, site.boundary.root(), None, None).path().map(|path| site.boundary.show(path))
    }

    fn read(database: &str, others: &[(&str, &str)]) -> Result<Vec<Entry>, String> {
        let (_scratch, site) = Site::with_files(&[&[(DATABASE, database)], others].concat());
        find_database(&site, site.boundary.root(), None, None).read(&site, site.boundary.root(), &mut Vec::new())
    }

    #[test]
    fn the_newest_database_wins() {
        for folder in ["build", "build-rel", "build/debug", "out/build/x64", "cmake-build-debug"] {
            let newest = format!("{folder}/{DATABASE}");
            assert_eq!(found_among(&[(DATABASE, ""), (&newest, ""), (FIXED_FLAGS, "")]), Some(newest));
        }
        assert_eq!(found_among(&[(FIXED_FLAGS, "")]).as_deref(), Some(FIXED_FLAGS));
        assert_eq!(found_among(&[("src/compile_commands.json", "")]), None);
    }

    #[test]
    fn the_folder_that_clangds_configuration_names_comes_first() {
        let config = (".clangd", "CompileFlags:\n  CompilationDatabase: odd\n");
        let found = found_among(&[config, ("odd/compile_commands.json", ""), (DATABASE, "")]);
        assert_eq!(found.as_deref(), Some("odd/compile_commands.json"));
    }

    #[test]
    fn response_files_are_read_in_place() {
        let database =
            r#"[{"directory": ".", "file": "a.cpp", "command": "ccache c++ @a.rsp '-DA=x y' @a.modmap @b"}]"#;
        let entries = read(database, &[("a.rsp", "\u{feff}-Ia\r\n@in.rsp\r\n"), ("in.rsp", "\"-Ib c\"")]).unwrap();
        assert_eq!(entries[0].driver, "c++");
        assert_eq!(entries[0].arguments, ["-Ia", "-Ib c", "-DA=x y", "-fmodules-ts"]);
        assert_eq!(entries[0].unread.len(), 1);
    }

    #[test]
    fn a_response_file_that_names_itself_ends() {
        let database = r#"[{"directory": ".", "file": "a.cpp", "arguments": ["c++", "@a"]}]"#;
        assert!(!read(database, &[("a", "@a @a")]).unwrap()[0].unread.is_empty());
    }

    #[test]
    fn backslashes_survive_in_an_msvc_command() {
        let database = r#"[{"directory": ".", "file": "a.cpp", "command": "C:\\VC\\cl.exe /IC:\\inc \"/DA=x y\""}]"#;
        assert_eq!(read(database, &[]).unwrap()[0].arguments, [r"/IC:\inc", "/DA=x y"]);
    }

    #[test]
    fn a_bad_database_names_the_cause_and_the_remedy() {
        for (database, cause) in [
            ("[{", "line 1"),
            ("{}", "malformed"),
            ("[]", "no file"),
            (r#"[{"directory": ".", "file": "a.cpp"}]"#, "a.cpp has no readable command"),
        ] {
            let problem = read(database, &[]).unwrap_err();
            assert!(problem.contains(cause) && problem.contains("cmake"), "{problem}");
        }
    }
}
