//! The place of one host: the lock that only it holds, and the notice by which `dryfit stop` finds it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::socket::{self, Listener};
use crate::files::create_private_folder;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Notice {
    version: u32,
    pub root: PathBuf,
    pub address: PathBuf,
}

/// Its files go with it.
pub struct Post {
    notice: PathBuf,
    _lock: File,
}

impl Post {
    /// `None` while another process has it.
    pub fn take(folder: &Path, key: &str) -> io::Result<Option<Self>> {
        create_private_folder(folder)?;
        let notice = folder.join(key).with_extension("json");
        let lock = File::create(notice.with_extension("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // Its last holder may have removed it since it was opened.
        let [held, named] = [
            same_file::Handle::from_file(lock.try_clone()?),
            same_file::Handle::from_path(notice.with_extension("lock")),
        ];
        Ok((Some(held?) == named.ok()).then(|| Self { notice, _lock: lock }))
    }

    pub fn listen(&self, key: &str, root: &Path) -> io::Result<Listener> {
        let address = socket::address(self.notice.parent().unwrap_or(&self.notice), key);
        let listener = Listener::bind(&address)?;
        fs::write(&self.notice, serde_json::to_vec(&Notice { version: VERSION, root: root.to_owned(), address })?)?;
        Ok(listener)
    }

    /// False once dryfit's folder has been deleted.
    pub fn stands(&self) -> bool {
        self.notice.exists()
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.notice));
        drop(fs::remove_file(self.notice.with_extension("lock")));
    }
}

/// Those of the hosts that run. What a killed one left is removed.
pub fn notices(folder: &Path) -> Vec<Notice> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let of_running_host = |file: PathBuf| {
        let notice =
            serde_json::from_slice::<Notice>(&fs::read(&file).ok()?).ok().filter(|it| it.version == VERSION)?;
        let Some(_vacant) = Post::take(folder, file.file_stem()?.to_str()?).ok()? else { return Some(notice) };
        if cfg!(unix) {
            drop(fs::remove_file(notice.address));
        }
        None
    };
    files.filter(|file| file.extension().is_some_and(|end| end == "json")).filter_map(of_running_host).collect()
}
