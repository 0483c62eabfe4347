//! Modes, owners, extended attributes and ACLs.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

use super::{Access, Owner, not_kept};

/// The system derives these from the content, or from the program that wrote it.
const SYSTEMS_OWN: [&str; 4] = ["security.ima", "security.evm", "com.apple.provenance", "com.apple.macl"];

const ACLS: [&str; 3] = ["system.posix_acl_access", "system.posix_acl_default", "com.apple.system.Security"];

pub(super) fn read(path: &Path) -> io::Result<Access> {
    let metadata = path.metadata()?;
    let (mode, user, group) = (Some(metadata.mode() & 0o7777), Some(metadata.uid()), Some(metadata.gid()));
    Ok(Access { mode, user, group, extended: extended_attributes(path)? })
}

fn extended_attributes(path: &Path) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let mut found = BTreeMap::new();
    let names = match xattr::list(path) {
        Err(error) if error.raw_os_error() == Some(libc::ENOTSUP) => return Ok(found),
        listed => listed?,
    };
    for name in names {
        let name = name.into_string().map_err(|name| not_kept("extended attribute", name.display()))?;
        if !SYSTEMS_OWN.contains(&name.as_str()) {
            found.extend(xattr::get(path, &name)?.map(|value| (name, value)));
        }
    }
    #[cfg(target_os = "macos")]
    found.extend(macos::read_acl(path)?);
    Ok(found)
}

pub(super) fn create_file(access: &Access, path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(access.mode.map_or(0o666, |_| 0o600)).open(path)
}

pub(super) fn give(wanted: &Access, path: &Path) -> io::Result<Owner> {
    // In a team's folder, someone else could have put a link in its place.
    let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW).open(path)?;
    let had = read(path)?;
    let differs = |wanted: Option<u32>, had| wanted.is_some() && wanted != had;
    if differs(wanted.group, had.group) {
        fchown(&file, None, wanted.group).map_err(|_| not_kept("group", "this user is not in it"))?;
    }
    let is_lost = differs(wanted.user, had.user) && fchown(&file, wanted.user, None).is_err();
    let owner = if is_lost { wanted.without_its_owner()? } else { Owner::Kept };
    // A folder's default ACL gives one to every new file.
    for name in had.extended.keys().filter(|name| ACLS.contains(&name.as_str()) && !wanted.extended.contains_key(*name))
    {
        set_attribute(&file, path, name, None)?;
    }
    // Backwards, since `user.*` can be set only while an ACL has not taken the right to write.
    for (name, value) in wanted.extended.iter().rev().filter(|(name, value)| had.extended.get(*name) != Some(value)) {
        set_attribute(&file, path, name, Some(value))?;
    }
    if let Some(mode) = wanted.mode {
        // Some file systems refuse the call though the mode is right, and some accept it and do nothing.
        drop(file.set_permissions(Permissions::from_mode(mode)));
        if file.metadata()?.mode() & 0o7777 != mode {
            return Err(not_kept("mode", format!("{mode:o}")));
        }
    }
    Ok(owner)
}

fn set_attribute(file: &File, _path: &Path, name: &str, value: Option<&[u8]>) -> io::Result<()> {
    let set = match value {
        #[cfg(target_os = "macos")]
        _ if name == macos::ACL => macos::set_acl(_path, value.unwrap_or_default()),
        Some(value) => file.set_xattr(name, value),
        None => file.remove_xattr(name),
    };
    set.map_err(|cause| not_kept(&format!("attribute {name}"), cause))
}

/// A mode without any right to write counts even for root: it says what the owner wants.
pub(in crate::files) fn may_write(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.permissions().readonly())
        && rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

/// In a sticky folder, only root and the owner of the file or of the folder may replace a file.
pub(in crate::files) fn is_sticky_against(path: &Path) -> bool {
    let (Ok(file), Some(Ok(folder))) = (path.metadata(), path.parent().map(Path::metadata)) else { return false };
    folder.mode() & 0o1000 != 0 && ![0, file.uid(), folder.uid()].contains(&rustix::process::geteuid().as_raw())
}

pub(in crate::files) fn link_count(path: &Path) -> io::Result<u64> {
    Ok(path.metadata()?.nlink())
}

/// With its parents, where those are missing.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Whether nobody but the user who made `own` can have put anything into the folder.
pub(in crate::files) fn is_as_private(folder: &Path, own: &Path) -> bool {
    matches!([folder, own].map(Path::metadata), [Ok(one), Ok(other)] if one.uid() == other.uid() && one.mode() & 0o022 == 0)
}

/// Closes a folder and those in it to everyone but their owner. That empties the mask of an ACL too.
pub(in crate::files) fn make_private(folder: &Path) -> io::Result<()> {
    let mode = folder.metadata()?.mode();
    if mode & 0o077 != 0 {
        fs::set_permissions(folder, Permissions::from_mode(mode & 0o700))?;
        for inner in folder.read_dir()?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
            // The outermost already keeps everyone out.
            drop(make_private(&inner.path()));
        }
    }
    Ok(())
}

/// macOS shows no ACL among a file's extended attributes.
#[cfg(target_os = "macos")]
mod macos {
    use std::io;
    use std::path::Path;

    pub const ACL: &str = super::ACLS[2];

    pub fn read_acl(path: &Path) -> io::Result<Option<(String, Vec<u8>)>> {
        let text = exacl::to_string(&exacl::getfacl(path, None)?)?;
        Ok((!text.is_empty()).then(|| (ACL.to_owned(), text.into_bytes())))
    }

    pub fn set_acl(path: &Path, text: &[u8]) -> io::Result<()> {
        exacl::setfacl(&[path], &exacl::from_reader(text)?, None)
    }
}
