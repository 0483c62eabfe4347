//! The flags of another compiler that clang refuses. One would hide every error of a file, and GCC has hundreds.

use std::collections::BTreeSet;
use std::path::Path;

use super::database::Entry;
use super::flags::{Flag, Flags};
use crate::toolchains::cpp::site::Site;

/// The flags of an entry that choose a dialect, a processor or an optimisation.
pub fn doubtful(entry: &Entry) -> Vec<String> {
    let doubtful = |flag| match flag {
        Flag::Alone(flag) if ["-f", "-m", "-O"].iter().any(|start| flag.starts_with(start)) => Some(flag),
        _ => None,
    };
    Flags::read(&entry.arguments).kept.into_iter().filter_map(doubtful).collect()
}

/// clang is asked, since it refuses some only for a value, a target or another flag. Earlier flags prevail.
pub async fn among(site: &Site, clang: &Path, flags: &[String]) -> BTreeSet<String> {
    let accepts = async |flags: Vec<&str>| {
        let trial = ["-Werror", "-Qunused-arguments", "-fsyntax-only", "-xc++", site.nothing()];
        site.launcher.command(clang, flags.into_iter().chain(trial), site.boundary.root()).answer().await.is_ok()
    };
    let (mut accepted, mut refused, mut pending) = (Vec::new(), BTreeSet::new(), vec![flags]);
    while let Some(part) = pending.pop().filter(|part| !part.is_empty()) {
        let with_part = Vec::from_iter(accepted.iter().copied().chain(part.iter().map(String::as_str)));
        if accepts(with_part.clone()).await {
            accepted = with_part;
        } else if let [only] = part {
            refused.insert(only.clone());
        } else {
            let (first, second) = part.split_at(part.len() / 2);
            pending.extend([second, first]);
        }
    }
    refused
}
