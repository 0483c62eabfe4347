//! Which of CMake's targets may import each other's modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::files::read_bytes;
use crate::toolchains::cpp::site::Site;

/// CMake writes one for each target with modules when it configures.
const DESCRIPTION: &str = "CXXDependInfo.json";

#[derive(Clone, Debug)]
pub struct CmakeTarget {
    pub name: String,
    modmap: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Description {
    linked_target_dirs: Vec<String>,
    #[serde(default)]
    cxx_modules: BTreeMap<String, Member>,
}

/// Of a file set.
#[derive(Deserialize)]
struct Member {
    visibility: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileSet {
    Public,
    Private,
    /// None of modules holds the file.
    Lacking,
}

impl CmakeTarget {
    /// A modmap lies below `CMakeFiles/NAME.dir`.
    pub(super) fn of_modmap(modmap: &Path) -> Option<Self> {
        Some(Self { name: name_in(modmap)?, modmap: modmap.to_owned() })
    }

    fn folder(&self) -> Option<&Path> {
        self.modmap.ancestors().find(|folder| folder.join(DESCRIPTION).is_file())
    }

    /// Its own name and those of all that it links, directly or not. `None` where CMake does not say.
    pub fn reach(&self, site: &Site) -> Option<BTreeSet<String>> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![self.folder()?.to_owned()]);
        while let Some(folder) = pending.pop() {
            if seen.insert(folder.clone()) {
                pending.extend(read(&folder)?.linked_target_dirs.iter().map(|linked| site.locate(&folder, linked)));
            }
        }
        Some(seen.iter().filter_map(|folder| name_in(folder)).collect())
    }

    /// For the source whose modmap this is. `None` where CMake does not say.
    pub fn file_set(&self) -> Option<FileSet> {
        let object = self.modmap.with_extension("");
        let members = read(self.folder()?)?.cxx_modules;
        Some(match members.iter().find(|(its, _)| object.ends_with(its)) {
            Some((_, member)) if member.visibility == "PRIVATE" => FileSet::Private,
            Some(_) => FileSet::Public,
            None => FileSet::Lacking,
        })
    }
}

fn read(folder: &Path) -> Option<Description> {
    serde_json::from_slice(&read_bytes(&folder.join(DESCRIPTION)).ok()?).ok()
}

/// `NAME@synth_HASH.dir` holds the same target's modules under other flags.
fn name_in(path: &Path) -> Option<String> {
    let name = path.iter().rev().find_map(|part| part.to_str()?.strip_suffix(".dir"))?;
    name.split('@').next().map(String::from)
}
