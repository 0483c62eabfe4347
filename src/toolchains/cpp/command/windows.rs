//! A database that was made on Windows, for programs that run in WSL. Pure.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub fn is_windows_path(path: &str) -> bool {
    path.starts_with(r"\\") || path.as_bytes().get(1) == Some(&b':')
}

/// A path, or a flag that ends in one, as WSL spells it by default. Under another mount root, the project's own files
/// are still found, as in any database that was made for another folder.
pub fn in_wsl(word: &str) -> String {
    static DRIVE: LazyLock<Regex> = LazyLock::new(|| Regex::new("([A-Za-z]):/").expect("a valid pattern"));
    static DISTRO: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)//wsl(\$|\.localhost)/[^/]+").expect("a valid pattern"));
    if word.starts_with("-D") || word.starts_with("/D") {
        return word.to_owned();
    }
    let word = word.replace('\\', "/");
    let mounted = DRIVE.replace(&word, |found: &Captures| format!("/mnt/{}/", found[1].to_lowercase()));
    DISTRO.replace(&mounted, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_change_and_macros_do_not() {
        let words =
            [r"C:\my shop\a.cpp", r"-external:ID:\lib", r"/Foout\a.obj", r"\\wsl$\Debian\home\a", r"-DHOME=C:\a"];
        let changed = ["/mnt/c/my shop/a.cpp", "-external:I/mnt/d/lib", "/Foout/a.obj", "/home/a", r"-DHOME=C:\a"];
        assert_eq!(words.map(in_wsl), changed);
    }
}
