//! Security descriptors, file attributes and alternate streams.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::{self, File};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, INVALID_HANDLE_VALUE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW, ConvertSidToStringSidW,
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1, SE_FILE_OBJECT, SetNamedSecurityInfoW,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetFileSecurityW, GetSecurityDescriptorDacl,
    GetTokenInformation, IsTokenRestricted, OWNER_SECURITY_INFORMATION, PROTECTED_DACL_SECURITY_INFORMATION,
    SID_AND_ATTRIBUTES, SetFileSecurityW, TOKEN_INFORMATION_CLASS, TOKEN_QUERY, TokenIntegrityLevel, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_ENCRYPTED, FILE_ATTRIBUTE_HIDDEN, FILE_ATTRIBUTE_NOT_CONTENT_INDEXED, FILE_ATTRIBUTE_SYSTEM,
    FILE_WRITE_DATA, FindClose, FindFirstStreamW, FindNextStreamW, FindStreamInfoStandard, WIN32_FIND_STREAM_DATA,
};
use windows_sys::Win32::System::Threading::{OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION};

use super::distro::InDistro;
use super::{Access, Owner, not_kept};
use crate::files::spelling::wide;

const DACL: (&str, u32) = ("dacl", DACL_SECURITY_INFORMATION);
const OWNER: (&str, u32) = ("owner", OWNER_SECURITY_INFORMATION);
const GROUP: (&str, u32) = ("group", GROUP_SECURITY_INFORMATION);

const ATTRIBUTES: &str = "attributes";
const KEPT_ATTRIBUTES: u32 =
    FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_ENCRYPTED | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;

pub(super) fn read(path: &Path) -> io::Result<Access> {
    if let Some(file) = InDistro::of(path) {
        return file.read();
    }
    let attributes = path.metadata()?.file_attributes() & KEPT_ATTRIBUTES;
    let mut extended = BTreeMap::from([(ATTRIBUTES.to_owned(), attributes.to_le_bytes().to_vec())]);
    for (name, part) in [DACL, OWNER, GROUP] {
        extended.extend(security(path, part)?.map(|text| (name.to_owned(), text.into_bytes())));
    }
    for name in stream_names(path)? {
        extended.insert(name.clone(), fs::read(stream(path, &name))?);
    }
    Ok(Access { extended, ..Access::default() })
}

pub(super) fn create_file(access: &Access, path: &Path) -> io::Result<File> {
    let attributes = access.extended.get(ATTRIBUTES).and_then(|bytes| bytes.first_chunk().copied());
    let mut options = File::options();
    // Shared with nobody, so that no one opens it while it still has its folder's ACL.
    options.write(true).create_new(true).share_mode(0).attributes(attributes.map_or(0, u32::from_le_bytes));
    let file = options.open(path)?;
    match InDistro::of(path) {
        Some(linux) => drop(linux.give(access)?),
        None => give_part(access, path, DACL).map_err(|cause| not_kept("ACL", cause))?,
    }
    Ok(file)
}

pub(super) fn give(wanted: &Access, path: &Path) -> io::Result<Owner> {
    if let Some(file) = InDistro::of(path) {
        return file.give(wanted);
    }
    give_part(wanted, path, DACL).map_err(|cause| not_kept("ACL", cause))?;
    for (name, content) in wanted.extended.iter().filter(|(name, _)| name.starts_with(':')) {
        fs::write(stream(path, name), content).map_err(|cause| not_kept(&format!("stream {name}"), cause))?;
    }
    // Windows grants nothing by a file's group.
    drop(give_part(wanted, path, GROUP));
    Ok(give_part(wanted, path, OWNER).map_or(Owner::Lost, |()| Owner::Kept))
}

fn give_part(wanted: &Access, path: &Path, (name, part): (&str, u32)) -> io::Result<()> {
    let Some(text) = wanted.extended.get(name).map(|bytes| String::from_utf8_lossy(bytes)) else { return Ok(()) };
    if security(path, part)?.as_deref() == Some(&text) {
        return Ok(());
    }
    // Windows keeps an ACL's mark of automatic inheritance only where the request for it comes along.
    let descriptor = descriptor(&text.replacen("D:AI", "D:ARAI", 1).replacen("D:PAI", "D:PARAI", 1))?;
    // SAFETY: the name ends in a zero, and the descriptor is one that Windows built.
    succeeded(unsafe { SetFileSecurityW(wide(path)?.as_ptr(), part, descriptor.0) })
}

/// A part of the security descriptor as SDDL. `None` on a file system that has none.
fn security(path: &Path, part: u32) -> io::Result<Option<String>> {
    // An ACL has at most 64 KiB.
    let mut buffer = vec![0_u32; 17 << 10];
    let (found, size, mut text) = (buffer.as_mut_ptr().cast(), size_of_val(buffer.as_slice()) as u32, null_mut());
    let is_absent = |code: i32| [ERROR_NOT_SUPPORTED, ERROR_INVALID_FUNCTION].contains(&code.cast_unsigned());
    // SAFETY: the buffer has that size, and holds a descriptor once the first call has succeeded.
    unsafe {
        match succeeded(GetFileSecurityW(wide(path)?.as_ptr(), part, found, size, &mut 0)) {
            Err(error) if error.raw_os_error().is_some_and(is_absent) => return Ok(None),
            read => read?,
        }
        let convert = ConvertSecurityDescriptorToStringSecurityDescriptorW;
        succeeded(convert(found, SDDL_REVISION_1, part, &mut text, null_mut()))?;
        Ok(Some(take_text(text)))
    }
}

fn descriptor(sddl: &str) -> io::Result<Allocated> {
    let (text, mut built) = (sddl.encode_utf16().chain([0]).collect::<Vec<_>>(), null_mut());
    let convert = ConvertStringSecurityDescriptorToSecurityDescriptorW;
    // SAFETY: the text ends in a zero.
    succeeded(unsafe { convert(text.as_ptr(), SDDL_REVISION_1, &mut built, null_mut()) })?;
    Ok(Allocated(built))
}

/// Such as `:Zone.Identifier:$DATA`.
fn stream_names(path: &Path) -> io::Result<Vec<String>> {
    let (mut names, mut found) = (Vec::new(), WIN32_FIND_STREAM_DATA::default());
    // SAFETY: `found` is the structure that this level fills, and the search is closed once.
    unsafe {
        let search = FindFirstStreamW(wide(path)?.as_ptr(), FindStreamInfoStandard, (&raw mut found).cast(), 0);
        if search == INVALID_HANDLE_VALUE {
            return Ok(names);
        }
        loop {
            names.extend(found.cStreamName.split(|unit| *unit == 0).next().map(String::from_utf16_lossy));
            if FindNextStreamW(search, (&raw mut found).cast()) == 0 {
                break;
            }
        }
        FindClose(search);
    }
    names.retain(|name| name != "::$DATA");
    Ok(names)
}

fn stream(path: &Path, name: &str) -> std::ffi::OsString {
    [path.as_os_str(), name.as_ref()].into_iter().collect()
}

pub(in crate::files) fn may_write(path: &Path) -> bool {
    // The read-only attribute of a folder has other meanings.
    let opened = || File::options().access_mode(FILE_WRITE_DATA).open(path);
    let is_denied = || opened().is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied);
    path.metadata().is_ok_and(|found| found.is_dir() || !(found.permissions().readonly() || is_denied()))
}

pub(in crate::files) fn is_sticky_against(_: &Path) -> bool {
    false
}

pub(in crate::files) fn link_count(path: &Path) -> io::Result<u64> {
    Ok(winapi_util::file::information(File::open(path)?)?.number_of_links())
}

/// It inherits the ACL of dryfit's own folder.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Whether the folder belongs to the user who made `own`. It has inherited a private ACL, if dryfit made it.
pub(in crate::files) fn is_as_private(folder: &Path, own: &Path) -> bool {
    matches!([folder, own].map(|path| security(path, OWNER.1)), [Ok(one), Ok(other)] if one == other)
}

/// Closes a folder and all that it holds to everyone but this user and the system.
pub(in crate::files) fn make_private(folder: &Path) -> io::Result<()> {
    let entries = format!("(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", this_user()?);
    if security(folder, DACL.1)?.is_none_or(|had| had.starts_with("D:P") && had.ends_with(&entries)) {
        return Ok(());
    }
    let (private, mut acl) = (descriptor(&format!("D:P{entries}"))?, null_mut());
    let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
    // SAFETY: the ACL lies in the descriptor, which outlives the call.
    let code = unsafe {
        succeeded(GetSecurityDescriptorDacl(private.0, &mut 0, &mut acl, &mut 0))?;
        SetNamedSecurityInfoW(wide(folder)?.as_ptr(), SE_FILE_OBJECT, parts, null_mut(), null_mut(), acl, null_mut())
    };
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}

/// For an object that only this user may open, and from no process of less integrity than this one.
pub fn private_descriptor() -> io::Result<Allocated> {
    let token = token(std::process::id())?;
    descriptor(&format!("D:P(A;;GA;;;{})S:(ML;;NWNR;;;{})", sid(&token, TokenUser)?, sid(&token, TokenIntegrityLevel)?))
}

/// What decides a process's rights.
pub fn token_of(process: u32) -> io::Result<String> {
    let token = token(process)?;
    // SAFETY: the token is open.
    let is_restricted = unsafe { IsTokenRestricted(token.as_raw_handle()) };
    Ok(format!("{} {} {is_restricted}", sid(&token, TokenUser)?, sid(&token, TokenIntegrityLevel)?))
}

fn this_user() -> io::Result<String> {
    sid(&token(std::process::id())?, TokenUser)
}

fn token(process: u32) -> io::Result<OwnedHandle> {
    let mut token = null_mut();
    // SAFETY: each handle is ours to close, once it has proved to be one.
    unsafe {
        let opened = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process);
        succeeded(i32::from(!opened.is_null()))?;
        let process = OwnedHandle::from_raw_handle(opened);
        succeeded(OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token))?;
        Ok(OwnedHandle::from_raw_handle(token))
    }
}

/// Of a class whose value is one SID with its attributes.
fn sid(token: &OwnedHandle, class: TOKEN_INFORMATION_CLASS) -> io::Result<String> {
    let (mut buffer, mut text) = ([0_usize; 32], null_mut());
    let size = size_of_val(&buffer) as u32;
    // SAFETY: the buffer is aligned for such a value, and holds one with its SID.
    unsafe {
        succeeded(GetTokenInformation(token.as_raw_handle(), class, buffer.as_mut_ptr().cast(), size, &mut 0))?;
        succeeded(ConvertSidToStringSidW((*buffer.as_ptr().cast::<SID_AND_ATTRIBUTES>()).Sid, &mut text))?;
        Ok(take_text(text))
    }
}

/// Memory that Windows has handed over.
pub struct Allocated(pub *mut c_void);

impl Drop for Allocated {
    fn drop(&mut self) {
        // SAFETY: it came from `LocalAlloc`, and is freed once.
        unsafe { LocalFree(self.0) };
    }
}

/// # Safety
/// `text` ends in a zero, and is the caller's to free.
unsafe fn take_text(text: *mut u16) -> String {
    let _freed = Allocated(text.cast());
    // SAFETY: reading stops at the zero.
    let units: Vec<_> = (0..).map(|at| unsafe { *text.add(at) }).take_while(|unit| *unit != 0).collect();
    String::from_utf16_lossy(&units)
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
