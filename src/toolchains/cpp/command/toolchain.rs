//! What must be asked of the installed compilers. None inside the workspace is ever run.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::database::{Entry, program_name};
use super::msvc::is_msvc;
use super::refusals;
use crate::files::{Stamp, read_bytes};
use crate::toolchains::cpp::site::Site;

/// A database is made by one or two compilers; this bounds the probes that a strange one can cause.
const MAX_DRIVERS: usize = 16;
const MAX_TRIALS: usize = 64;

static KNOWN_DRIVER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([\w.]+-)*(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[\d.]+)?(-posix|-win32)?$").expect("a valid pattern")
});

/// The clang of clangd's very version. clangd refuses the PCMs of any other.
#[derive(Clone, Debug)]
pub struct Clang {
    pub program: PathBuf,
    pub version: String,
    standard_sources: Arc<Mutex<HashMap<Vec<String>, Option<PathBuf>>>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Driver {
    /// `matching`: of clangd's version, installed at that time.
    Clang {
        matching: Option<i64>,
    },
    /// Holds the flags that make clang use this GCC's target and headers.
    Gcc(Vec<String>),
    Unknown,
}

#[derive(Debug, Default)]
pub struct Toolchain {
    /// As in `22.1.8 (1~deb12u1)`.
    pub clangd_version: Option<String>,
    pub clang: Option<Clang>,
    drivers: HashMap<String, Driver>,
    /// For another compiler and its doubtful flags, those that clang refuses.
    refused: HashMap<(String, Vec<String>), BTreeSet<String>>,
}

#[derive(Deserialize)]
struct Manifest {
    modules: Vec<ManifestModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ManifestModule {
    logical_name: String,
    source_path: String,
}

impl Toolchain {
    pub(super) async fn probe(site: &Site, clangd: Option<&Path>, entries: &[Entry]) -> Self {
        let mut toolchain = Self::default();
        let mut candidates = Vec::new();
        if let Some(clangd) = clangd {
            let (version, real) = tokio::join!(site.launcher.version(clangd), site.launcher.real_path(clangd));
            toolchain.clangd_version = version.ok().as_deref().and_then(llvm_version);
            candidates.extend(real.iter().map(PathBuf::as_path).chain([clangd]).map(|clangd| {
                let name = clangd.file_name().unwrap_or_default().to_string_lossy().replacen("clangd", "clang++", 1);
                site.launcher.to_guest(&clangd.with_file_name(name))
            }));
        }
        for driver in drivers_of(entries) {
            let kind = toolchain.identify(site, driver).await;
            toolchain.drivers.insert(driver.to_owned(), kind);
        }
        if let Some(version) = &toolchain.clangd_version {
            let major = version.split('.').next().unwrap_or_default();
            candidates.extend([format!("clang++-{major}"), "clang++".to_owned()]);
        }
        for candidate in candidates {
            if toolchain.clang.is_none() {
                toolchain.identify(site, &candidate).await;
            }
        }
        for (driver, flags) in toolchain.trials(entries) {
            let Some(clang) = &toolchain.clang else { break };
            let all = [toolchain.own_flags(&driver), flags.clone()].concat();
            let known = toolchain.refused_under(&driver);
            let unknown = Vec::from_iter(all.into_iter().filter(|flag| !known.contains(flag)));
            let refused = refusals::among(site, &clang.program, &unknown).await;
            toolchain.refused.insert((driver, flags), refused);
        }
        toolchain
    }

    /// Whether probing again for these entries could teach nothing new.
    pub(super) fn covers(&self, entries: &[Entry]) -> bool {
        self.clang.is_some()
            && drivers_of(entries).into_iter().all(|driver| self.drivers.contains_key(driver))
            && self.trials(entries).iter().all(|trial| self.refused.contains_key(trial))
    }

    /// Also keeps the first matching clang that it meets.
    async fn identify(&mut self, site: &Site, driver: &str) -> Driver {
        let Some(program) = installed_driver(site, driver).await else { return Driver::Unknown };
        let Ok(banner) = site.launcher.version(&program).await else { return Driver::Unknown };
        if !banner.contains("clang version") {
            return Driver::Gcc(gcc_flags(site, &program).await);
        }
        let Some(version) = llvm_version(&banner).filter(|version| Some(version) == self.clangd_version.as_ref())
        else {
            return Driver::Clang { matching: None };
        };
        let installed = Stamp::at(&program).map_or(0, |stamp| stamp.changed);
        // A name such as `aarch64-linux-gnu-clang++` would choose the target of every module.
        if program_name(driver).starts_with("clang") {
            self.clang.get_or_insert(Clang { program, version, standard_sources: Arc::default() });
        }
        Driver::Clang { matching: Some(installed) }
    }

    fn trials(&self, entries: &[Entry]) -> Vec<(String, Vec<String>)> {
        let is_foreign = |entry: &&Entry| {
            !matches!(self.driver(&entry.driver), Driver::Clang { matching: Some(_) })
                && !is_msvc(&entry.driver, &entry.arguments)
        };
        let all = entries.iter().filter(is_foreign).map(|entry| (entry.driver.clone(), refusals::doubtful(entry)));
        BTreeSet::from_iter(all).into_iter().take(MAX_TRIALS).collect()
    }

    /// Those that make clang stand in for the driver. One that cannot be asked may have its target in its name.
    pub(super) fn own_flags(&self, driver: &str) -> Vec<String> {
        if let Driver::Gcc(own) = self.driver(driver) {
            return own.clone();
        }
        let name = program_name(driver);
        let target = KNOWN_DRIVER.captures(&name).map(|found| &name[..found.get(2).map_or(0, |it| it.start())]);
        let target = target.map(|it| it.trim_end_matches('-')).filter(|it| it.contains('-') || *it == "avr");
        Vec::from_iter(target.map(|target| format!("--target={target}")))
    }

    pub fn has_gcc(&self) -> bool {
        self.drivers.values().any(|driver| matches!(driver, Driver::Gcc(_)))
    }

    pub(super) fn driver(&self, driver: &str) -> &Driver {
        self.drivers.get(driver).unwrap_or(&Driver::Unknown)
    }

    pub(super) fn refused_under(&self, driver: &str) -> BTreeSet<&String> {
        self.refused.iter().filter(|((its, _), _)| its == driver).flat_map(|(_, refused)| refused).collect()
    }
}

impl Clang {
    /// Whether one run can give an interface's symbols and a BMI that embeds its files.
    pub fn writes_bmi_beside(&self) -> bool {
        self.version.split('.').next().and_then(|major| major.parse::<u32>().ok()).is_some_and(|major| major >= 20)
    }

    /// The source of `std` or `std.compat` in the standard library that `flags` choose.
    pub async fn standard_module(&self, site: &Site, flags: &[String], name: &str) -> Option<PathBuf> {
        let (mut known, key) = (self.standard_sources.lock().await, [flags, &[name.to_owned()]].concat());
        if !known.contains_key(&key) {
            known.insert(key.clone(), self.find_standard_module(site, flags, name).await);
        }
        known.get(&key).cloned().flatten()
    }

    async fn find_standard_module(&self, site: &Site, flags: &[String], name: &str) -> Option<PathBuf> {
        let root = site.boundary.root();
        let arguments = flags.iter().map(String::as_str).chain(["-print-library-module-manifest-path"]);
        let answer = site.launcher.command(&self.program, arguments, root).answer().await.ok()?;
        let named = site.launcher.to_host(answer.trim());
        // Debian has a second copy of the manifest, whose relative paths lead nowhere.
        let own =
            site.launcher.real_path(&self.program).await?.parent()?.with_file_name("lib").join(named.file_name()?);
        [named, own].iter().find_map(|path| {
            let manifest: Manifest = serde_json::from_slice(&read_bytes(path).ok()?).ok()?;
            let module = manifest.modules.into_iter().find(|module| module.logical_name == name)?;
            Some(site.real(&site.locate(path.parent()?, &module.source_path))).filter(|source| source.is_file())
        })
    }
}

/// `None` unless it has a compiler's name, and lies outside the workspace.
pub async fn installed_driver(site: &Site, driver: &str) -> Option<PathBuf> {
    site.launcher.find(&[is_compiler(driver).then_some(driver)?]).await.ok()?
}

pub fn is_compiler(program: &str) -> bool {
    KNOWN_DRIVER.is_match(&program_name(program))
}

fn drivers_of(entries: &[Entry]) -> Vec<&str> {
    let drivers: BTreeSet<&str> = entries.iter().map(|entry| entry.driver.as_str()).collect();
    drivers.into_iter().take(MAX_DRIVERS).collect()
}

fn llvm_version(banner: &str) -> Option<String> {
    banner.split_once(" version ").map(|(_, version)| version.trim().to_owned())
}

async fn gcc_flags(site: &Site, gcc: &Path) -> Vec<String> {
    let ask = async |question| site.launcher.command(gcc, [question], site.boundary.root()).answer().await.ok();
    let (target, folders, sysroot) =
        tokio::join!(ask("-dumpmachine"), ask("-print-search-dirs"), ask("-print-sysroot"));
    let install = folders.and_then(|folders| Some(folders.lines().next()?.split_once(": ")?.1.to_owned()));
    // clang takes the flag only for the targets whose driver looks for a GCC.
    let install = install.filter(|_| target.as_ref().is_some_and(|target| target.contains("linux")));
    let headers = if install.is_none() { gcc_headers(site, gcc).await } else { Vec::new() };
    [("--target", target), ("--gcc-install-dir", install), ("--sysroot", sysroot)]
        .into_iter()
        .filter_map(|(flag, value)| Some(format!("{flag}={}", Some(value?.trim()).filter(|value| !value.is_empty())?)))
        .chain(headers)
        .collect()
}

/// The folders of its C and C++ libraries. clang has its own of the headers that come with a compiler.
async fn gcc_headers(site: &Site, gcc: &Path) -> Vec<String> {
    let asked = site.launcher.command(gcc, ["-E", "-v", "-xc++", site.nothing()], site.boundary.root());
    let output = asked.env("LC_ALL", "C").output().await.map(|output| output.stderr).unwrap_or_default();
    let printed = String::from_utf8_lossy(&output);
    let listed = printed.lines().skip_while(|line| !line.starts_with("#include <")).skip(1);
    let flag = |folder: &str| match folder {
        _ if folder.contains("/c++/") => Some(format!("-stdlib++-isystem{folder}")),
        _ if folder.contains("/lib/gcc/") && !folder.rsplit("/lib/gcc/").next()?.contains("..") => None,
        _ => Some(format!("-idirafter{folder}")),
    };
    listed.map_while(|line| line.strip_prefix(' ')).filter_map(flag).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_compilers_are_probed() {
        assert!(
            ["/usr/bin/c++", "g++-15", "aarch64-linux-gnu-gcc-12", r"C:\LLVM\clang++.exe"].into_iter().all(is_compiler)
        );
        assert!(!["sh", "/bin/rm", "gcc.py", "clang-tidy", "nvcc"].into_iter().any(is_compiler));
    }
}
