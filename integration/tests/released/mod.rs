//! What worked with a release still works, and what that stored still opens.
//!
//! The folder named after the release holds what its binary answered and wrote. With `DRYFIT_RECORD` set to such a
//! binary, these tests write that anew. Its profiles are copied from its sources.

mod names;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::client::Project;

const RELEASE: &str = "c21526b";

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("integration/tests/released").join(RELEASE).join(name)
}

/// `observe` is given a way to run the release in a project.
fn recorded(name: &str, observe: impl FnOnce(&dyn Fn(&Project) -> Command) -> String) -> String {
    if let Some(program) = std::env::var_os("DRYFIT_RECORD") {
        let command = |project: &Project| {
            let mut command = Command::new(&program);
            command.current_dir(&project.root).env("DRYFIT_HOME", project.home());
            command
        };
        fs::write(kept(name), observe(&command)).unwrap();
    }
    fs::read_to_string(kept(name)).unwrap()
}
