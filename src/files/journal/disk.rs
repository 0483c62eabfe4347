//! The single steps by which a commit changes the disk. Tests make each fail in turn.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

#[cfg(test)]
use super::tests::{before_step, can_exchange};
use crate::files::access::{Access, Owner, create_private_folder};

#[cfg(not(test))]
fn before_step() -> io::Result<()> {
    Ok(())
}

#[cfg(not(test))]
fn can_exchange() -> bool {
    true
}

/// How long another program may keep a file open before the commit gives up.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
pub(super) const PAUSE: Duration = Duration::from_millis(2);

/// Never follows a link that stands at `path`.
pub(super) fn write_new(path: &Path, content: &[u8], access: &Access, durable: bool) -> io::Result<Owner> {
    before_step()?;
    let mut file = access.create_file(path)?;
    before_step()?;
    file.write_all(content)?;
    before_step()?;
    let owner = access.give_to(path)?;
    before_step()?;
    if durable {
        file.sync_all()?;
    }
    Ok(owner)
}

/// An empty file that every user may look into.
pub(super) fn create_marker(path: &Path) -> io::Result<File> {
    before_step()?;
    let file = once_released(|| File::create_new(path))?;
    #[cfg(unix)]
    drop(file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644)));
    Ok(file)
}

pub(super) fn fill(mut file: &File, content: &[u8]) -> io::Result<()> {
    before_step()?;
    file.write_all(content)
}

pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    before_step()?;
    once_released(|| fs::rename(from, to))
}

/// Fails where something stands at `to`.
pub(super) fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    before_step()?;
    once_released(|| system::rename_to_free_name(from, to))
}

/// Gives each file the other's name. Where the system cannot do that in one step, the file that comes out passes
/// through `aside`. Either way `target` is never missing.
pub(super) fn exchange(staged: &Path, target: &Path, aside: &Path) -> io::Result<()> {
    before_step()?;
    if can_exchange() && system::exchange(staged, target)? {
        return Ok(());
    }
    // While the file is open elsewhere, a second name could not be removed again either.
    #[cfg(windows)]
    once_released(|| system::open_to_delete(target))?;
    if fs::hard_link(target, aside).is_err() {
        write_new(aside, &fs::read(target)?, &Access::of(target)?, false)?;
    }
    rename(staged, target)?;
    rename(aside, staged)
}

/// Windows refuses to replace or delete a file that is open elsewhere, as it briefly is in a virus scanner or an indexer.
fn once_released<T>(change: impl Fn() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let give_up = Instant::now() + PATIENCE;
    loop {
        match change() {
            Err(error) if cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) => {
                if Instant::now() > give_up {
                    let advice = format!("{error}; another program may have the file open, so close it there");
                    return Err(io::Error::new(error.kind(), advice));
                }
                std::thread::sleep(PAUSE);
            }
            result => return result,
        }
    }
}

/// What was never made may lie where nothing can be removed, such as on a read-only mount.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if !stands(path) {
        return Ok(());
    }
    before_step()?;
    once_released(|| fs::remove_file(path))
}

/// Whether anything has this name, be it a link that leads nowhere.
pub(super) fn stands(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Never makes its parent: that may be a workspace that was moved away.
pub(super) fn create_folder(path: &Path, access: Option<&Access>) -> io::Result<()> {
    before_step()?;
    match (fs::create_dir(path), access) {
        (Err(_), _) if path.is_dir() => Ok(()),
        (Ok(()), Some(access)) => before_step().and_then(|()| access.give_to(path)).map(drop),
        (made, _) => made,
    }
}

/// A folder that someone has filled meanwhile stays.
pub(super) fn remove_empty_folders(parents_first: &[impl AsRef<Path>]) {
    for folder in parents_first.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}

pub(super) fn copy_privately(from: &Path, to: &Path) -> io::Result<()> {
    before_step()?;
    to.parent().map_or(Ok(()), create_private_folder)?;
    fs::copy(from, to).map(drop)
}

/// Makes the renames in a folder survive a power cut. Windows has no such call, and some file systems refuse it.
pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    before_step()?;
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(path)?.sync_all() {
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        synced => synced,
    }
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::path::Path;

    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;

    /// False where the file system lacks this kind of rename.
    fn rename(from: &Path, to: &Path, kind: RenameFlags) -> io::Result<bool> {
        match renameat_with(CWD, from, CWD, to, kind) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
            renamed => Ok(renamed.map(|()| true)?),
        }
    }

    pub fn exchange(one: &Path, other: &Path) -> io::Result<bool> {
        rename(one, other, RenameFlags::EXCHANGE)
    }

    pub fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
        if rename(from, to, RenameFlags::NOREPLACE)? {
            return Ok(());
        }
        if super::stands(to) { Err(io::ErrorKind::AlreadyExists.into()) } else { std::fs::rename(from, to) }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::Path;

    use windows_sys::Win32::Storage::FileSystem::{DELETE, MoveFileExW};

    use crate::files::spelling::wide;

    pub fn open_to_delete(path: &Path) -> io::Result<()> {
        std::fs::File::options().access_mode(DELETE).open(path).map(drop)
    }

    pub fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
        Ok(false)
    }

    pub fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
        let (from, to) = (wide(from)?, wide(to)?);
        // SAFETY: both names end in a zero.
        if unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) } == 0 {
            Err(io::Error::last_os_error())
        } else {
            Ok(())
        }
    }
}
