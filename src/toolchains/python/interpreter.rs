//! A stand-in for a virtual environment's interpreter, which is the project's code and must not be run.
//!
//! pyright can be given the packages as `extraPaths`. But a project's own `extraPaths` replace those, and it takes them
//! for the project's code, in preference to its own stubs. What an interpreter reports has neither fault.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::environment;
use crate::files::create_private_folder;
use crate::process::Launcher;

/// Arguments: the folders, the version, and last the code that the server wants run. The folders come after the
/// standard library, so that code imports nothing from them.
const PRETEND: &str = "import json, os, sys; sys.path += json.loads(sys.argv[1]); \
    sys.version_info = json.loads(sys.argv[2]) or sys.version_info; exec(sys.argv[-1])";

/// A script that runs the system's Python, and reports the environment's version and package folders.
/// `None` where no such script can run: on Windows, in a guest, or without Python.
pub async fn stand_in(environment: &Path, folders: &[PathBuf], launcher: &Launcher, cache: &Path) -> Option<PathBuf> {
    if !cfg!(unix) || launcher.place().is_some() {
        return None;
    }
    let python = launcher.find(&["python3", "python"]).await.ok()??;
    let version = folders.iter().find_map(|site| version_in(site)).map(|minor| json!([3, minor, 0, "final", 0]));
    let (folders, version) = (serde_json::to_string(&folders).ok()?, json!(version).to_string());
    let isolation = if environment::sees_system_packages(environment) { "-I" } else { "-IS" };
    let command = shlex::try_join([python.to_str()?, isolation, "-c", PRETEND, &folders, &version]).ok()?;

    let path = cache.join(format!("python-{}", &blake3::hash(command.as_bytes()).to_hex()[..16]));
    if path.is_file() {
        return Some(path);
    }
    create_private_folder(cache).ok()?;
    let mut script = tempfile::NamedTempFile::new_in(cache).ok()?;
    #[cfg(unix)]
    script.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok()?;
    write!(script, "#!/bin/sh\nexec {command} \"$@\"\n").ok()?;
    let script = script.into_temp_path();
    launcher.command(&script, ["-c", ""], cache).answer().await.ok()?;
    script.persist(&path).ok().map(|()| path)
}

/// The 12 of `lib/python3.12/site-packages`.
fn version_in(site: &Path) -> Option<u32> {
    site.parent()?.file_name()?.to_str()?.strip_prefix("python3.")?.trim_end_matches('t').parse().ok()
}
