//! Every file's command: its own, a neighbour's, or a guess.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::clangd_config::{CONFIG, Config};
use super::database::{Description, Entry, Witness, program_name};
use super::flags::{Flag, Flags};
use super::gcc::GccCommand;
use super::targets::CmakeTarget;
use super::toolchain::{Driver, Toolchain};
use super::windows::{in_wsl, is_windows_path};
use super::{Command, FORCING, FileKind, closeness, msvc};
use crate::files::{Stamp, tidied};
use crate::toolchains::cpp::Caveat;
use crate::toolchains::cpp::site::Site;

/// For a project that does not say. The newest standard accepts the most code.
const GUESSED_STANDARD: &str = "gnu++23";

#[derive(Debug)]
pub struct Commands {
    site: Site,
    root: PathBuf,
    pub found: Description,
    pub toolchain: Arc<Toolchain>,
    /// Why there are no entries, with the remedy.
    pub problem: Option<String>,
    entries: Vec<Entry>,
    /// A file that several targets compile has several commands. Each comes with the index of its entry.
    listed: BTreeMap<PathBuf, Vec<(usize, Arc<Command>)>>,
    configs: Mutex<HashMap<PathBuf, Arc<Result<Config, String>>>>,
    real_folders: Mutex<HashMap<PathBuf, PathBuf>>,
    witnesses: Mutex<Vec<Witness>>,
}

impl Commands {
    /// `known` is the toolchain of an earlier reading, which saves the probes.
    pub async fn read(
        site: &Site,
        root: &Path,
        found: Description,
        clangd: Option<&Path>,
        known: Option<Arc<Toolchain>>,
    ) -> Self {
        let mut witnesses = Vec::new();
        let (entries, problem) = match found.read(site, root, &mut witnesses) {
            Ok(entries) => (entries, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        let toolchain = match known.filter(|known| known.covers(&entries)) {
            Some(known) => known,
            None => Arc::new(Toolchain::probe(site, clangd, &entries).await),
        };
        let mut commands = Self {
            site: site.clone(),
            root: root.to_owned(),
            found,
            toolchain,
            problem,
            entries,
            listed: BTreeMap::new(),
            configs: Mutex::default(),
            real_folders: Mutex::default(),
            witnesses: Mutex::new(witnesses),
        };
        if matches!(commands.found, Description::Database(_)) {
            for (index, entry) in commands.entries.iter().enumerate() {
                let command = Arc::new(commands.translate(entry, &entry.file));
                commands.listed.entry(entry.file.clone()).or_default().push((index, command));
            }
        }
        let products = commands.listed().map(|(_, command)| &command.products);
        let bmis: BTreeSet<_> = products.flat_map(|it| it.output.iter().chain(it.imports.values())).collect();
        commands.witnesses.lock().extend(bmis.into_iter().map(|bmi| (bmi.clone(), Stamp::at(bmi))));
        commands
    }

    /// The files that the commands come from and the BMIs that they name, absent ones too.
    pub fn witnesses(&self) -> Vec<Witness> {
        self.witnesses.lock().clone()
    }

    /// Those of the witnesses that a build does not rewrite as it runs.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let is_product = |path: &PathBuf| {
            path.extension().is_some_and(|it| ["pcm", "gcm", "ifc", "modmap"].iter().any(|end| it == *end))
        };
        self.witnesses().into_iter().map(|(path, _)| path).filter(|path| !is_product(path)).collect()
    }

    pub fn is_current(&self) -> bool {
        self.witnesses.lock().iter().all(|(path, stamp)| Stamp::at(path) == *stamp)
    }

    /// The database's files, each with its first command.
    pub fn listed(&self) -> impl Iterator<Item = (&Path, &Arc<Command>)> {
        self.listed.iter().filter_map(|(file, commands)| Some((file.as_path(), &commands.first()?.1)))
    }

    /// A listed file's commands.
    pub fn own(&self, file: &Path) -> impl Iterator<Item = &Arc<Command>> {
        self.listed.get(file).into_iter().flatten().map(|(_, command)| command)
    }

    /// Whether `compile_flags.txt` gives the source its flags, and so makes it a part of the build.
    pub fn has_fixed_flags(&self, file: &Path) -> bool {
        matches!(self.found, Description::FixedFlags(_))
            && file.starts_with(&self.root)
            && FileKind::of(file).is_some_and(|kind| !kind.is_header())
    }

    /// CMake's targets that compile a listed file with modules.
    pub fn targets(&self, file: &Path) -> impl Iterator<Item = &CmakeTarget> {
        self.entries_of(file).filter_map(|entry| entry.target.as_ref())
    }

    /// Those of the listed file `lender`, for `file`. Empty unless GCC runs each.
    pub fn for_gcc(&self, file: &Path, lender: &Path) -> Vec<GccCommand> {
        let is_gccs = |entry: &Entry| matches!(self.toolchain.driver(&entry.driver), Driver::Gcc(_));
        let each =
            self.entries_of(lender).map(|entry| GccCommand::of(&self.site, entry, file).filter(|_| is_gccs(entry)));
        let mut commands: Vec<_> = each.collect::<Option<_>>().unwrap_or_default();
        commands.dedup();
        commands
    }

    fn entries_of(&self, file: &Path) -> impl Iterator<Item = &Entry> {
        self.listed.get(file).into_iter().flatten().map(|(index, _)| &self.entries[*index])
    }

    /// The latest time at which a listed file's flags or compiler may have changed.
    pub fn changed(&self, file: &Path) -> i64 {
        let time = |entry: &Entry| match self.toolchain.driver(&entry.driver) {
            Driver::Clang { matching: Some(installed) } => entry.written.max(*installed),
            _ => entry.written,
        };
        self.entries_of(file).map(time).max().unwrap_or(i64::MAX)
    }

    /// The listed files that could lend `file` their flags, likeliest first.
    pub fn neighbours(&self, file: &Path) -> Vec<(&Path, &Arc<Command>)> {
        let kind = FileKind::of(file);
        let fits = |command: &Command| match kind {
            Some(FileKind::C) => !command.is_cxx(),
            Some(FileKind::Interface) => command.allows_modules(),
            Some(FileKind::Cxx | FileKind::CxxHeader) => command.is_cxx(),
            Some(FileKind::Header) | None => true,
        };
        let mut neighbours: Vec<_> = self.listed().filter(|(other, _)| FileKind::of(other).is_some()).collect();
        neighbours.sort_by_cached_key(|(other, command)| {
            Reverse((fits(command), other.file_stem() == file.file_stem(), closeness(other, file), command.is_cxx()))
        });
        neighbours
    }

    /// The command for a file that is not listed. Without a lender, `cxx` tells what a `.h` holds.
    pub fn borrow(&self, file: &Path, lender: Option<&Path>, cxx: bool) -> Command {
        let lent = lender.and_then(|lender| self.listed.get(lender)?.first());
        let guessed = self.guessed_entry();
        let entry = lent.map(|(index, _)| &self.entries[*index]).or(self.entries.first()).unwrap_or(&guessed);
        let mut command = self.translate(entry, file);
        let kind = FileKind::of(file).unwrap_or(FileKind::Header);
        let standard = command.standard.as_ref().map(|standard| standard.contains("++"));
        let is_cxx = match kind {
            FileKind::C => false,
            FileKind::Header => lent.map(|(_, lent)| lent.is_cxx()).or(standard).unwrap_or(cxx),
            FileKind::Cxx | FileKind::Interface | FileKind::CxxHeader => true,
        };
        command.language = [if is_cxx { "c++" } else { "c" }, if kind.is_header() { "-header" } else { "" }].concat();
        command.standard.take_if(|standard| standard.contains("++") != is_cxx);
        if is_cxx && command.standard.is_none() && (self.problem.is_some() || kind == FileKind::Interface) {
            command.standard = Some(GUESSED_STANDARD.to_owned());
        }
        (command.products.output, command.products.object) = (None, None);
        command.native = false;
        command.caveats.extend(self.problem.clone().map(Caveat::NoDatabase));
        command.caveats.extend((lender.is_some() && !kind.is_header()).then_some(Caveat::Borrowed));
        command
    }

    fn guessed_entry(&self) -> Entry {
        let arguments = ["-I.", "-Iinclude", "-Isrc"].map(String::from).into();
        Entry { directory: self.root.clone(), driver: "clang".into(), arguments, ..Entry::default() }
    }

    fn translate(&self, entry: &Entry, file: &Path) -> Command {
        let mut command = Command::default();
        let (mut driver, mut arguments) = (entry.driver.clone(), entry.arguments.clone());
        self.configure(file, &mut driver, &mut arguments, &mut command.caveats);
        let kind = self.toolchain.driver(&driver);
        command.native = matches!(kind, Driver::Clang { matching: Some(_) }) && arguments == entry.arguments;
        let is_msvc = msvc::is_msvc(&driver, &arguments);
        if is_msvc {
            let name = entry.file.file_name().unwrap_or_default().to_string_lossy();
            arguments = msvc::translate(&driver, &arguments, |argument| argument.ends_with(&*name));
        }
        command.is_foreign = !matches!(kind, Driver::Clang { .. }) && !program_name(&driver).contains("clang");
        let (mut flags, refused) = (Flags::read(&arguments), self.toolchain.refused_under(&driver));
        flags.kept.retain(|flag| !matches!(flag, Flag::Alone(flag) if refused.contains(flag)));
        let (lost, own): (Vec<_>, _) =
            self.toolchain.own_flags(&driver).into_iter().partition(|it| refused.contains(it));
        command.flags = if is_msvc { self.microsofts_headers(&driver) } else { own };
        let target = lost.iter().find_map(|flag| flag.strip_prefix("--target="));
        command.caveats.extend(target.map(|it| Caveat::LostFlags(format!("clang does not know the target {it}"))));
        if matches!(kind, Driver::Gcc(_)) {
            // To clang this flag means its header modules.
            flags.modular |= arguments.iter().any(|argument| argument == "-fmodules");
        }
        command.language = flags.language.clone().unwrap_or_else(|| implied_language(&driver, file).to_owned());
        // clangd reads the flags in the syntax that the driver's name implies.
        command.driver = if is_msvc { "clang".to_owned() } else { driver };
        command.directory = if entry.directory.is_dir() { entry.directory.clone() } else { self.root.clone() };
        self.take_flags(&mut command, flags, &entry.directory);
        if !command.native {
            command.flags.push("-Wno-unknown-warning-option".to_owned());
        }
        command.flags.push("-Qunused-arguments".to_owned());
        command.caveats.extend(entry.unread.iter().map(|path| {
            let path = self.site.boundary.show(path);
            Caveat::LostFlags(format!("the response file {path} cannot be read; build the project to make it"))
        }));
        command
    }

    /// On Windows, clang finds them itself. In WSL it must be told, and they lie beside the compiler.
    fn microsofts_headers(&self, driver: &str) -> Vec<String> {
        let (launcher, driver) = (&self.site.launcher, in_wsl(driver));
        let tools = driver.rsplit_once("/bin/").map(|(tools, _)| tools).filter(|_| self.site.nothing() != "NUL");
        let Some(tools) = tools.filter(|tools| launcher.to_host(tools).join("include").is_dir()) else {
            return Vec::new();
        };
        let kits = "/mnt/c/Program Files (x86)/Windows Kits/10";
        ["-Xmicrosoft-visualc-tools-root", tools, "-Xmicrosoft-windows-sdk-root", kits].map(String::from).into()
    }

    /// Applies each `.clangd` above the file, the outermost first.
    fn configure(&self, file: &Path, driver: &mut String, arguments: &mut Vec<String>, caveats: &mut Vec<Caveat>) {
        let folders: Vec<&Path> = file.ancestors().skip(1).take_while(|folder| self.site.holds(folder)).collect();
        for folder in folders.into_iter().rev() {
            let path = folder.join(CONFIG);
            let read = || {
                self.witnesses.lock().push((path.clone(), Stamp::at(&path)));
                Arc::new(Config::read(folder))
            };
            let config = Arc::clone(self.configs.lock().entry(folder.to_owned()).or_insert_with(read));
            match &*config {
                Ok(config) => config.apply(file, driver, arguments),
                Err(cause) => {
                    let path = self.site.boundary.show(&path);
                    caveats.push(Caveat::LostFlags(format!("{path} is malformed ({cause}); correct it")));
                }
            }
        }
    }

    fn take_flags(&self, command: &mut Command, flags: Flags, directory: &Path) {
        let locate = |named: &String| self.site.locate(directory, named);
        command.products.object = flags.object.as_ref().map(|object| tidied(&locate(object)));
        command.products.is_only_a_bmi = flags.is_only_a_bmi;
        command.products.output = flags.module_output.as_ref().map(locate);
        command.products.imports = flags.module_files.iter().map(|(name, path)| (name.clone(), locate(path))).collect();
        command.products.folders = flags.module_folders.iter().map(locate).collect();
        // GCC has modules under any standard, clang only from C++20.
        command.standard = flags.standard.or_else(|| (flags.modular && command.is_cxx()).then(|| "gnu++20".into()));
        for flag in flags.kept {
            let (name, mut value) = match flag {
                Flag::Alone(flag) => {
                    command.flags.push(flag);
                    continue;
                }
                Flag::Valued(name, value) => (name, value),
            };
            let folders = match name.as_str() {
                "-iquote" => Some(&mut command.search.quoted),
                "-I" => Some(&mut command.search.angled),
                "-isystem" | "-idirafter" => Some(&mut command.search.system),
                _ => None,
            };
            if let Some(folders) = folders {
                let mut known = self.real_folders.lock();
                let real = known.entry(locate(&value)).or_insert_with_key(|folder| self.site.real(folder));
                if self.site.holds(real) || is_windows_path(&value) {
                    value = self.site.launcher.to_guest(real);
                }
                folders.push(real.clone());
            } else if FORCING.contains(&name.as_str()) {
                let real = self.site.real(&locate(&value));
                if self.site.holds(&real) && real.is_file() {
                    value = self.site.launcher.to_guest(&real);
                }
                command.search.forced.push(value.clone());
            }
            command.flags.extend([name, value]);
        }
    }
}

pub(super) fn implied_language(driver: &str, file: &Path) -> &'static str {
    let is_cxx_driver = program_name(driver).contains("++");
    match (FileKind::of(file), file.extension().and_then(|extension| extension.to_str())) {
        (Some(FileKind::C), _) if !is_cxx_driver => "c",
        (Some(FileKind::Header), _) if !is_cxx_driver => "c-header",
        (Some(FileKind::Header | FileKind::CxxHeader), _) => "c++-header",
        (Some(FileKind::Interface), _) => "c++-module",
        (Some(_), _) => "c++",
        (None, Some("m")) => "objective-c",
        (None, Some("mm")) => "objective-c++",
        (None, Some("cu")) => "cuda",
        (None, Some("hip")) => "hip",
        (None, Some("s")) => "assembler",
        (None, Some("S")) => "assembler-with-cpp",
        (None, _) => "none",
    }
}

#[cfg(test)]
mod tests {
    use super::super::find_database;
    use super::*;

    const DATABASE: &str = r#"[
        {"directory": ".", "file": "lib/a.c", "command": "mycc -std=c11 -DLIB -c lib/a.c"},
        {"directory": ".", "file": "app/b.cpp", "command": "myc++ -std=c++17 -DAPP -I app/../inc -c app/b.cpp"}
    ]"#;

    /// The language, the standard and the `-D` flags.
    async fn borrowed(files: &[(&str, &str)], file: &str) -> (String, Vec<Caveat>) {
        let (_scratch, site) = Site::with_files(files);
        let (root, file) = (site.boundary.root(), site.boundary.root().join(file));
        let commands = Commands::read(&site, root, find_database(&site, root, None, None), None, None).await;
        let command = commands.borrow(&file, commands.neighbours(&file).first().map(|(lender, _)| *lender), true);
        let defines = command.flags.into_iter().filter(|flag| flag.starts_with("-D"));
        let words: Vec<_> = [command.language].into_iter().chain(command.standard).chain(defines).collect();
        (words.join(" "), command.caveats)
    }

    #[tokio::test]
    async fn an_unlisted_file_takes_the_flags_of_a_neighbour_in_its_language() {
        let files = [("compile_commands.json", DATABASE), ("app/.clangd", "CompileFlags: {Add: -DOURS}")];
        assert_eq!(borrowed(&files, "inc/a.h").await, ("c-header c11 -DLIB".into(), vec![]));
        assert_eq!(borrowed(&files, "app/x.h").await, ("c++-header c++17 -DAPP -DOURS".into(), vec![]));
        let caveat = Caveat::Borrowed;
        assert_eq!(borrowed(&files, "lib/new.cpp").await, ("c++ c++17 -DAPP".into(), vec![caveat]));
    }

    #[tokio::test]
    async fn fixed_flags_serve_every_file() {
        let files = [("compile_flags.txt", "-std=c++20\r\n-DA\r\n")];
        assert_eq!(borrowed(&files, "a.cpp").await, ("c++ c++20 -DA".into(), vec![]));
        assert_eq!(borrowed(&files, "a.c").await, ("c -DA".into(), vec![]));
    }

    #[tokio::test]
    async fn without_a_database_the_flags_are_a_guess_and_say_so() {
        let (command, caveats) = borrowed(&[], "a.cpp").await;
        assert_eq!(command, "c++ gnu++23");
        assert!(matches!(&caveats[..], [Caveat::NoDatabase(_)]));
    }
}
