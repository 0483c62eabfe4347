//! What fronts must have in common to share a host.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tracing::level_filters::LevelFilter;

use super::socket::rights_of;
use crate::files::{Boundary, Stamp};
use crate::process::trusted_path;
use crate::workspace::Settings;

/// The variables, beside `PATH`, that change what a toolchain finds or where dryfit's own files are.
pub const TOOLCHAIN_VARIABLES: &[&str] = &[
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYTHONPATH",
    "PYTHONHOME",
    "PYENV_VERSION",
    "POETRY_CACHE_DIR",
    "POETRY_VIRTUALENVS_PATH",
    "GOROOT",
    "GOPATH",
    "GOFLAGS",
    "GOENV",
    "GOOS",
    "GOARCH",
    "GOWORK",
    "GOCACHE",
    "GOMODCACHE",
    "GOPROXY",
    "GOTOOLCHAIN",
    "GOEXPERIMENT",
    "GO111MODULE",
    "CGO_ENABLED",
    "CGO_CFLAGS",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "RUSTFLAGS",
    "RUST_SRC_PATH",
    "NODE_PATH",
    "NODE_OPTIONS",
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "INCLUDE",
    "LIB",
    "SDKROOT",
    "CMAKE_PREFIX_PATH",
    "PKG_CONFIG_PATH",
    "JAVA_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "DRYFIT_HOME",
];

/// A sandbox on macOS shows in nothing else.
const OTHER_VARIABLES: &[&str] = &["HOME", "CODEX_SANDBOX", "SANDBOX_RUNTIME"];

/// As it was when this process started.
pub(super) static PROGRAM: LazyLock<Option<(PathBuf, Stamp)>> =
    LazyLock::new(|| std::env::current_exe().ok().and_then(|program| Some((program.clone(), Stamp::at(&program)?))));

/// For a front that may run for long before its first request, and be upgraded meanwhile.
pub fn note_program() {
    LazyLock::force(&PROGRAM);
}

/// Names the one host that may serve a front with these settings.
pub(super) fn key(settings: &Settings, boundary: &Boundary) -> io::Result<String> {
    let (program, stamp) = PROGRAM.as_ref().ok_or(io::ErrorKind::NotFound)?;
    let variables = Vec::from_iter(TOOLCHAIN_VARIABLES.iter().chain(OTHER_VARIABLES).map(std::env::var_os));
    let mut path = Vec::new();
    for folder in trusted_path(boundary).into_iter().filter(|folder| folder.is_dir()) {
        path.extend((!path.contains(&folder)).then_some(folder));
    }
    let Settings { grant, home, transport, .. } = settings;
    let read_at_start = Vec::from_iter(home.read_at_start().iter().map(|folder| stamps_in(folder)));
    let build = (env!("CARGO_PKG_VERSION"), program, stamp, log_level());
    // Servers would go on standing in a folder that was replaced.
    let place = (boundary, Stamp::at(boundary.root()).map(|root| root.inode));
    let all = (build, place, grant, home, transport, path, variables, read_at_start, rights_of(std::process::id())?);
    Ok(blake3::hash(format!("{all:?}").as_bytes()).to_hex()[..24].to_owned())
}

/// A host logs at least warnings, and each front shows what it was asked to.
pub(super) fn log_level() -> LevelFilter {
    LevelFilter::current().max(LevelFilter::WARN)
}

fn stamps_in(folder: &Path) -> Vec<(PathBuf, Option<Stamp>)> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut stamps = Vec::from_iter(files.map(|file| (file.clone(), Stamp::at(&file))));
    stamps.sort_by(|one, other| one.0.cmp(&other.0));
    stamps
}
