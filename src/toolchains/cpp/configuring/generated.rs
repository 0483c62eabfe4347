//! The code that CMake writes into a build folder. It never takes any away again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::toolchains::cpp::command::FileKind;

/// Files that were removed, each with its content and time.
pub struct SetAside(Vec<(PathBuf, Vec<u8>, SystemTime)>);

/// Without CMake's own files, and the packages that it has fetched.
pub fn code_in(folder: &Path) -> Vec<PathBuf> {
    let is_project_s = |entry: &ignore::DirEntry| entry.file_name() != "CMakeFiles" && entry.file_name() != "_deps";
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).filter_entry(is_project_s).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).filter(|path| FileKind::of(path).is_some()).collect()
}

impl SetAside {
    pub fn from(folder: &Path) -> io::Result<Self> {
        let take = |path: PathBuf| {
            let (content, time) = (fs::read(&path)?, path.metadata()?.modified()?);
            fs::remove_file(&path).map(|()| (path, content, time))
        };
        code_in(folder).into_iter().map(take).collect::<io::Result<_>>().map(Self)
    }

    /// What has come back unchanged gets its old time, so that nothing is compiled again.
    pub fn restore_times(self) {
        for (path, content, time) in self.0 {
            if fs::read(&path).is_ok_and(|now| now == content) {
                drop(File::options().write(true).open(path).and_then(|file| file.set_modified(time)));
            }
        }
    }
}
