//! One spelling for each file, where Windows has many.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use typed_path::{Utf8Component, Utf8WindowsPath};

/// Both lead to the files of WSL's distros.
pub const WSL_SERVERS: [&str; 2] = ["wsl.localhost", "wsl$"];

/// Windows' `MAX_PATH`.
const SHORT_PATH: usize = 260;

/// The real path of an existing file, in the form that also comes back from a URI.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    Ok(real.to_str().and_then(without_verbatim_prefix).map_or(real.clone(), PathBuf::from))
}

/// dunce keeps `\\?\` on network paths and on long ones, which then do not start with their own root.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    match path.strip_prefix(r"\\?\UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => path.strip_prefix(r"\\?\").filter(|_| path.len() > SHORT_PATH).map(str::to_owned),
    }
}

/// An absolute path as Windows' own functions take it, at any length.
#[cfg(windows)]
pub(super) fn wide(path: &Path) -> io::Result<Vec<u16>> {
    use std::os::windows::ffi::OsStrExt;
    let (folder, name) = path.parent().zip(path.file_name()).unwrap_or((path, "".as_ref()));
    Ok(std::fs::canonicalize(folder)?.join(name).as_os_str().encode_wide().chain([0]).collect())
}

/// Why a name that a caller sent cannot be meant as this system would read it.
pub(super) fn misreading(given: &str) -> Option<&'static str> {
    let has_drive = matches!(given.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let is_scheme = |scheme: &str| scheme.len() > 1 && scheme.chars().all(|letter| letter.is_ascii_alphabetic());
    let is_home = |first: &str| first.starts_with('~') || ["$HOME", "${HOME}", "%USERPROFILE%"].contains(&first);
    if given == "~" || given.split_once(['/', '\\']).is_some_and(|(first, _)| is_home(first)) {
        Some("only a shell takes its start for a home folder")
    } else if given.split_once(":/").is_some_and(|(scheme, _)| is_scheme(scheme)) {
        Some("it is a URI")
    } else if cfg!(windows) {
        misreading_by_windows(given)
    } else {
        (has_drive || given.contains('\\')).then_some("it is a Windows path, and dryfit does not run on Windows here")
    }
}

fn misreading_by_windows(given: &str) -> Option<&'static str> {
    let path = Utf8WindowsPath::new(given);
    // Windows drops a final dot or space, and takes a colon for the start of a stream.
    let is_altered = |name: &str| name.ends_with(['.', ' ']) || name.contains(':');
    let mut names = path.components().filter(|part| part.is_normal());
    if given.starts_with('/') && !path.components().has_prefix() {
        Some("it is a Unix path, and dryfit runs on Windows here")
    } else {
        names.any(|name| is_altered(name.as_str())).then_some("Windows allows no such name")
    }
}

/// `\\server\distro` and the rest, for a path into a WSL distro.
pub(super) fn split_wsl_share(path: &Path) -> Option<(&str, &str, &str)> {
    let (server, rest) = path.to_str()?.strip_prefix(r"\\")?.split_once('\\')?;
    let (distro, rest) = rest.split_once('\\').unwrap_or((rest, ""));
    WSL_SERVERS.iter().any(|known| known.eq_ignore_ascii_case(server)).then_some((server, distro, rest))
}

/// A path into the distro that holds `root`, under the network name that `root` uses.
pub(super) fn on_share_of(root: &Path, path: PathBuf) -> PathBuf {
    match (split_wsl_share(root), split_wsl_share(&path)) {
        (Some((server, distro, _)), Some((_, other, rest))) if distro.eq_ignore_ascii_case(other) => {
            format!(r"\\{server}\{distro}\{rest}").into()
        }
        _ => path,
    }
}

/// Equal for paths that name one file. [`canonical`] settles the case only of a file that already exists.
pub(super) fn identity(path: &Arc<Path>) -> Arc<Path> {
    if cfg!(windows) && split_wsl_share(path).is_none() {
        return Path::new(&path.to_string_lossy().to_lowercase()).into();
    }
    path.clone()
}

/// Without `.` and `..`, for a build's products, which need not exist.
pub fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part != std::path::Component::ParentDir || !tidy.pop() {
            tidy.push(part);
        }
    }
    tidy
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verbatim_prefix_stays_only_where_a_name_needs_it() {
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\wsl$\Ubuntu\a").unwrap(), r"\\wsl$\Ubuntu\a");
        let long = format!(r"E:\{}", r"folder\".repeat(40));
        assert_eq!(without_verbatim_prefix(&format!(r"\\?\{long}")), Some(long));
        assert_eq!(without_verbatim_prefix(r"\\?\E:\aux.c"), None);
    }

    #[test]
    fn names_that_windows_would_read_as_others_are_found_out() {
        for name in ["/home/a.py", "a.py:stream", r"src.\a.py", "a.py "] {
            assert!(misreading_by_windows(name).is_some(), "{name}");
        }
        for name in [r"C:\p\a.py", "C:/p/a.py", r"..\p\.env", r"\\wsl$\Ubuntu\a.py", "//wsl$/Ubuntu/a.py", r"\\?\C:\a"]
        {
            assert_eq!(misreading_by_windows(name), None, "{name}");
        }
    }

    #[test]
    fn both_network_names_of_a_distro_become_the_root_s() {
        let respelled = |path: &str| on_share_of(Path::new(r"\\wsl$\Ubuntu\p"), path.into());
        assert_eq!(respelled(r"\\wsl.localhost\ubuntu\p\a.c"), Path::new(r"\\wsl$\Ubuntu\p\a.c"));
        assert_eq!(respelled(r"\\wsl.localhost\Debian\p\a.c"), Path::new(r"\\wsl.localhost\Debian\p\a.c"));
    }
}
