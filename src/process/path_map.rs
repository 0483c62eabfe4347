//! Host paths and the names that a guest has for them. Pure, and on strings, so that every system can test both kinds.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::files::WSL_SERVERS;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathPair {
    pub host: String,
    pub guest: String,
}

#[derive(Clone, Debug)]
pub struct PathMap {
    /// Neither side ends in a separator. Where two hosts have one guest, the first is the one shown.
    pairs: Vec<PathPair>,
}

impl PathMap {
    pub fn new(pairs: impl IntoIterator<Item = PathPair>) -> Self {
        let tidy = |pair: PathPair| PathPair {
            host: plain(&pair.host).trim_end_matches(['/', '\\']).to_owned(),
            guest: pair.guest.trim_end_matches('/').to_owned(),
        };
        Self { pairs: pairs.into_iter().map(tidy).collect() }
    }

    /// Drives lie under `mount_root`, and the rest of the distro under a network name, spelled as `root` spells it.
    pub fn wsl(distro: &str, mount_root: &str, root: &str) -> Self {
        let mounts = mount_root.trim_end_matches('/');
        let drives = ('a'..='z').map(|drive| PathPair {
            host: format!("{}:", drive.to_ascii_uppercase()),
            guest: format!("{mounts}/{drive}"),
        });
        let spelled = wsl_share(root).filter(|(_, name)| name.eq_ignore_ascii_case(distro));
        let shares = spelled.into_iter().chain(WSL_SERVERS.map(|server| (server.to_owned(), distro.to_owned())));
        let shares =
            shares.map(|(server, name)| PathPair { host: format!(r"\\{server}\{name}"), guest: String::new() });
        Self::new(drives.chain(shares))
    }

    /// `None` for a Windows path that no pair covers. A Unix or relative path that none covers is the same on both sides.
    pub fn to_guest(&self, host: &str) -> Option<String> {
        let host = plain(host);
        let windows = is_windows(&host);
        let covering = self.pairs.iter().filter_map(|pair| Some((pair, below(&host, &pair.host, windows)?)));
        match covering.min_by_key(|(pair, _)| Reverse(pair.host.len())) {
            Some((pair, "")) if pair.guest.is_empty() => Some("/".to_owned()),
            Some((pair, rest)) if windows => Some(format!("{}{}", pair.guest, rest.replace('\\', "/"))),
            Some((pair, rest)) => Some(format!("{}{rest}", pair.guest)),
            None => (!windows).then_some(host),
        }
    }

    pub fn to_host(&self, guest: &str) -> String {
        let covering = self.pairs.iter().filter_map(|pair| Some((pair, below(guest, &pair.guest, false)?)));
        match covering.min_by_key(|(pair, _)| Reverse(pair.guest.len())) {
            // `E:` alone would mean that drive's current folder.
            Some((pair, "")) if pair.host.ends_with(':') => format!(r"{}\", pair.host),
            Some((pair, rest)) if is_windows(&pair.host) => format!("{}{}", pair.host, rest.replace('/', r"\")),
            Some((pair, rest)) => format!("{}{rest}", pair.host),
            None => guest.to_owned(),
        }
    }
}

/// The distro whose own file system holds this Windows path.
pub fn wsl_distro_of(host: &str) -> Option<String> {
    wsl_share(host).map(|(_, distro)| distro)
}

fn wsl_share(host: &str) -> Option<(String, String)> {
    let host = plain(host);
    let mut parts = host.strip_prefix(r"\\")?.split('\\');
    let server = parts.next().filter(|server| WSL_SERVERS.iter().any(|known| known.eq_ignore_ascii_case(server)))?;
    Some((server.to_owned(), parts.next().filter(|distro| !distro.is_empty())?.to_owned()))
}

fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':'] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..])
}

/// A Windows path with backslashes only, and without `\\?\`.
fn plain(path: &str) -> String {
    if !is_windows(path) {
        return path.to_owned();
    }
    let path = path.replace('/', r"\");
    match (path.strip_prefix(r"\\?\UNC\"), path.strip_prefix(r"\\?\")) {
        (Some(share), _) => format!(r"\\{share}"),
        (None, Some(drive)) => drive.to_owned(),
        (None, None) => path,
    }
}

/// What follows `folder` in `path`: nothing, or a separator and more.
fn below<'a>(path: &'a str, folder: &str, windows: bool) -> Option<&'a str> {
    let (head, rest) = path.split_at_checked(folder.len())?;
    let same = head == folder || (windows && head.to_lowercase() == folder.to_lowercase());
    (same && !path.is_empty() && (rest.is_empty() || rest.starts_with(if windows { '\\' } else { '/' })))
        .then_some(rest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ubuntu() -> PathMap {
        PathMap::wsl("Ubuntu", "/mnt/", r"E:\project")
    }

    fn pair(host: &str, guest: &str) -> PathPair {
        PathPair { host: host.to_owned(), guest: guest.to_owned() }
    }

    #[test]
    fn every_spelling_of_a_drive_path_is_one_guest_path() {
        for host in [r"E:\año 1\a.cpp", r"e:\año 1\a.cpp", "E:/año 1/a.cpp", r"\\?\E:\año 1\a.cpp"] {
            assert_eq!(ubuntu().to_guest(host).unwrap(), "/mnt/e/año 1/a.cpp", "{host}");
        }
        assert_eq!(ubuntu().to_host("/mnt/e"), r"E:\");
    }

    #[test]
    fn both_network_names_mean_the_distro() {
        for host in [r"\\wsl$\Ubuntu\usr\a.h", r"\\WSL.localhost\ubuntu\usr\a.h", r"\\?\UNC\wsl$\Ubuntu\usr\a.h"] {
            assert_eq!(ubuntu().to_guest(host).unwrap(), "/usr/a.h", "{host}");
            assert!(wsl_distro_of(host).unwrap().eq_ignore_ascii_case("Ubuntu"));
        }
        assert_eq!(ubuntu().to_host("/mnt/extra/a.h"), r"\\wsl.localhost\Ubuntu\mnt\extra\a.h");
    }

    #[test]
    fn a_root_in_the_distro_keeps_its_spelling() {
        let map = PathMap::wsl("Ubuntu", "/mnt", r"\\wsl$\ubuntu\home\project");
        assert_eq!(map.to_host("/home/project/a.h"), r"\\wsl$\ubuntu\home\project\a.h");
    }

    #[test]
    fn other_shares_and_distros_are_invisible() {
        for host in [r"\\server\share\a.h", r"\\wsl$\Debian\a.h", r"\\wsl$\Ubuntu-24.04\a.h"] {
            assert_eq!(ubuntu().to_guest(host), None, "{host}");
        }
    }

    #[test]
    fn the_longest_pair_wins_and_only_whole_names_match() {
        let map = PathMap::new([pair("/work/", "/src"), pair("/work/build", "/out/")]);
        assert_eq!(map.to_guest("/work/build/a.pcm").unwrap(), "/out/a.pcm");
        assert_eq!(map.to_guest("/work/builder.cpp").unwrap(), "/src/builder.cpp");
        assert_eq!(map.to_host("/srcs/a.h"), "/srcs/a.h");
        assert_eq!(ubuntu().to_host("sub/a.h"), "sub/a.h");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_drive_path_comes_back(host in r"[A-Z]:(\\[a-zA-Z0-9 %#$.ñ日🧾]{1,8}){1,5}", mounts in "/|/mnt/|/win dows/drives") {
            let map = PathMap::wsl("Ubuntu", &mounts, r"E:\");
            prop_assert_eq!(map.to_host(&map.to_guest(&host).unwrap()), host);
        }

        #[test]
        fn a_distro_path_comes_back(guest in "(/mnt)?(/[a-zA-Z0-9 %#$.ñ日🧾]{1,8}){1,5}/a") {
            prop_assert_eq!(ubuntu().to_guest(&ubuntu().to_host(&guest)).unwrap(), guest);
        }

        #[test]
        fn a_paired_path_comes_back(rest in r"(/[a-z \\:ñ]{1,8}){0,4}") {
            let (map, host) = (PathMap::new([pair("/home/año", "/src")]), format!("/home/año{rest}"));
            prop_assert_eq!(map.to_host(&map.to_guest(&host).unwrap()), host);
        }

        #[test]
        fn no_text_panics(text in r"[\\/?:A-Za-zİñ$]{0,12}") {
            ubuntu().to_guest(&ubuntu().to_host(&text));
        }
    }
}
