//! Running programs inside a WSL distro, or behind a prefix such as `docker exec -i NAME`. Both need only a POSIX shell.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Output;

use tokio::process::Command as Process;

use super::child::{Child, SWEEP};
use super::error::{LaunchError, PROBE_TIME};
use super::path_map::{PathMap, PathPair, wsl_distro_of};
use super::search;
use crate::files::{Boundary, canonical};

/// Separates a probe's answers from each other, and from whatever a login shell prints.
const MARK: &str = "<dryfit>";

/// Arguments: the folder, the mark to sweep for, then what `env` takes.
///
/// Killing wsl.exe or docker leaves their Linux children, but does close their input. So the input passes through a
/// process that kills the program and its group at its end.
const SUPERVISE: &str = "cd \"$1\" || exit; mark=$2; shift 2; \
    TMPDIR=$(mktemp -d) && mkfifo \"$TMPDIR/input\" || exit; export TMPDIR; exec 3<&0; \
    { trap '' HUP PIPE TERM; cat <&3 >\"$TMPDIR/input\"; \
      kill -s KILL $$; sweep \"$mark\"; rm -rf \"$TMPDIR\"; kill -s KILL -- -$$; } >/dev/null 2>&1 & \
    exec env \"$@\" <\"$TMPDIR/input\" 3<&-";

/// `--exec` loads no profile, and without one `PATH` lacks what nvm, Go and conda add. Many set it in `.bashrc`, past
/// a line that stops a shell which is not interactive.
const ASK_WSL: &str = "\"${SHELL:-sh}\" -ilc 'printf \"<dryfit>\"; printenv PATH; printf \"<dryfit>\"' </dev/null 2>/dev/null; \
    printf '<dryfit>%s<dryfit>%s<dryfit>' \"$WSL_DISTRO_NAME\" \"$(wslpath -u 'C:\\')\"";

/// Prints the home folder, if the guest can see the one that it is given.
const ASK_HOME_IF_SEEN: &str = "if [ -d \"$1\" ]; then printf '<dryfit>%s<dryfit>' \"$HOME\"; fi";

const ASK_PATH: &str = "printf '<dryfit>%s<dryfit>' \"$PATH\"";

/// Arguments: the beginnings of paths. Prints each program that begins so, and then the file that it really is.
const LIST_PROGRAMS: &str = "for start; do for file in \"$start\" \"$start\"-[0-9]*; do \
    if [ -f \"$file\" ] && [ -x \"$file\" ]; then printf '%s\\n' \"$file\" \"$(readlink -f \"$file\")\"; fi; done; done";

#[derive(Debug)]
pub struct Guest {
    door: Door,
    place: String,
    paths: PathMap,
    /// The guest's `PATH`, without the workspace's folders or Windows' own.
    search_path: Vec<String>,
    home: String,
}

/// The host program that leads into the guest.
#[derive(Debug)]
struct Door {
    program: PathBuf,
    args: Vec<String>,
    remedy: &'static str,
    remedy_for_paths: &'static str,
}

impl Guest {
    pub async fn wsl(distro: Option<&str>, boundary: &Boundary) -> Result<Self, LaunchError> {
        let root = boundary.root().to_string_lossy();
        let distro = distro.map(str::to_owned).or_else(|| wsl_distro_of(&root));
        let asked = distro.as_ref().map_or("WSL".to_owned(), |distro| format!("WSL distro {distro}"));
        let system = std::env::var("SystemRoot").ok().map(|windows| format!(r"{windows}\System32\wsl.exe"));
        let program = ["wsl.exe"].into_iter().chain(system.as_deref()).find_map(|name| search::find(name, boundary));
        let program = program.ok_or_else(|| LaunchError::Unreachable {
            place: asked.clone(),
            said: "wsl.exe was not found".to_owned(),
            remedy: "on Windows run `wsl --install`, or else use the transport `native`",
        })?;
        let chosen = distro.iter().flat_map(|distro| ["-d", distro]);
        let door = Door {
            program,
            args: chosen.chain(["--cd", "/", "--exec"]).map(str::to_owned).collect(),
            remedy: "`wsl --list --verbose` shows the distros; name one with --wsl-distro or wslDistro",
            remedy_for_paths: "keep the project on a drive that the distro mounts, or inside that distro",
        };
        let answer = door.run(ASK_WSL, &[], &asked).await?;
        let [_, path, _, name, drive_c, ..] = answer.split(MARK).collect::<Vec<_>>()[..] else {
            return Err(door.unreachable(&asked, format!("its login shell did not tell its PATH: {}", answer.trim())));
        };
        let name = distro.as_deref().unwrap_or(name);
        let mount_root = drive_c.trim_end_matches('/').strip_suffix("/c").unwrap_or("/mnt");
        // A Linux host has paths that the guest shares as they are.
        let paths = if cfg!(windows) { PathMap::wsl(name, mount_root, &root) } else { PathMap::new([]) };
        // Windows' PATH is appended in a distro, and holds npm's launchers for Windows.
        let is_linux = |folder: &&str| !paths.to_host(folder).contains(":\\");
        let path: Vec<&str> = path.trim().split(':').filter(is_linux).collect();
        Self::enter(door, format!("WSL distro {name}"), paths, &path, boundary).await
    }

    pub async fn behind(prefix: &[String], pairs: &[PathPair], boundary: &Boundary) -> Result<Self, LaunchError> {
        let place = format!("`{}`", prefix.join(" "));
        let remedy = "check transport.prefix in the profile, and that what it enters is running";
        let Some(program) = prefix.first().and_then(|name| search::find(name, boundary)) else {
            let said = "its program was not found outside the workspace".to_owned();
            return Err(LaunchError::Unreachable { place, said, remedy });
        };
        let remedy_for_paths = "mount it there, and add the pair to transport.paths in the profile";
        let door = Door { program, args: prefix[1..].to_vec(), remedy, remedy_for_paths };
        let answer = door.run(ASK_PATH, &[], &place).await?;
        let path: Vec<&str> = answer.split(MARK).nth(1).unwrap_or_default().split(':').collect();
        // dryfit knows files by their real paths.
        let real = |pair: &PathPair| match canonical(Path::new(&pair.host)) {
            Ok(host) => PathPair { host: host.to_string_lossy().into_owned(), guest: pair.guest.clone() },
            Err(_) => pair.clone(),
        };
        Self::enter(door, place, PathMap::new(pairs.iter().map(real)), &path, boundary).await
    }

    async fn enter(
        door: Door,
        place: String,
        paths: PathMap,
        path: &[&str],
        boundary: &Boundary,
    ) -> Result<Self, LaunchError> {
        let mut guest = Self { door, place, paths, search_path: Vec::new(), home: String::new() };
        let trusted = path.iter().filter(|folder| folder.starts_with('/') && !guest.is_inside(folder, boundary));
        guest.search_path = trusted.map(|&folder| folder.to_owned()).collect();
        guest.home = guest.home_if_seen(boundary.root()).await?;
        Ok(guest)
    }

    pub async fn must_see(&self, folder: &Path) -> Result<(), LaunchError> {
        self.home_if_seen(folder).await.map(drop)
    }

    /// Each question costs a start of the door, so these two share one.
    async fn home_if_seen(&self, folder: &Path) -> Result<String, LaunchError> {
        let answer = self.door.run(ASK_HOME_IF_SEEN, &[self.name_for(folder)?], &self.place).await?;
        answer.split(MARK).nth(1).map(str::to_owned).ok_or_else(|| self.invisible(folder))
    }

    pub fn home(&self) -> &str {
        &self.home
    }

    pub fn search_path(&self) -> &[String] {
        &self.search_path
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    pub fn paths(&self) -> &PathMap {
        &self.paths
    }

    pub async fn find(&self, candidates: &[&str], boundary: &Boundary) -> Result<Option<PathBuf>, LaunchError> {
        let mut wanted = Vec::new();
        for candidate in candidates {
            let at_home =
                candidate.strip_prefix("~/").map(|rest| format!("{}/{rest}", self.home.trim_end_matches('/')));
            match at_home.or_else(|| self.paths.to_guest(candidate)) {
                Some(path) if path.starts_with('/') => wanted.push(path),
                _ => wanted.extend(self.search_path.iter().map(|folder| format!("{folder}/{candidate}"))),
            }
        }
        let starts: Vec<String> = wanted.iter().map(|path| path.trim_end_matches('*').to_owned()).collect();
        let listing = self.door.run(LIST_PROGRAMS, &starts, &self.place).await?;
        let lines: Vec<&str> = listing.lines().collect();
        let outside = |paths: &&[&str; 2]| !paths.iter().any(|path| self.is_inside(path, boundary));
        let programs: Vec<&str> = lines.as_chunks().0.iter().filter(outside).map(|[program, _]| *program).collect();
        let best =
            |path: &String| programs.iter().filter_map(|program| Some((search::rank(path, program)?, program))).min();
        Ok(wanted.iter().find_map(best).map(|(_, program)| self.paths.to_host(program).into()))
    }

    /// The host's command that runs `program` in the guest.
    pub fn wrap(
        &self,
        program: &Path,
        args: &[OsString],
        env: &[(String, String)],
        (cwd, mark): (&Path, &str),
    ) -> Result<Process, LaunchError> {
        let mut process = self.door.shell(&format!("{SWEEP}{SUPERVISE}"));
        process.arg(self.name_for(cwd)?).arg(mark).arg(format!("PATH={}", self.search_path.join(":")));
        process.args(env.iter().map(|(name, value)| format!("{name}={value}")));
        // A marked program is given no input, and the end of dryfit's cannot tell it so.
        process.args(if mark.is_empty() { &[][..] } else { &["/bin/sh", "-c", "exec \"$0\" \"$@\" </dev/null"] });
        process.arg(self.name_for(program)?).args(args);
        Ok(process)
    }

    fn is_inside(&self, path: &str, boundary: &Boundary) -> bool {
        boundary.could_supply(Path::new(&self.paths.to_host(path)))
    }

    fn name_for(&self, path: &Path) -> Result<String, LaunchError> {
        self.paths.to_guest(&path.to_string_lossy()).ok_or_else(|| self.invisible(path))
    }

    fn invisible(&self, path: &Path) -> LaunchError {
        LaunchError::Invisible { path: path.to_owned(), place: self.place.clone(), remedy: self.door.remedy_for_paths }
    }
}

impl Door {
    fn shell(&self, script: &str) -> Process {
        let mut process = Process::new(&self.program);
        process.args(&self.args).args(["/bin/sh", "-c", script, "dryfit"]).env("WSL_UTF8", "1");
        process
    }

    async fn run(&self, script: &str, args: &[String], place: &str) -> Result<String, LaunchError> {
        let mut process = self.shell(script);
        process.args(args);
        match tokio::time::timeout(PROBE_TIME, async {
            Child::spawn(process, "")?.output(std::future::pending()).await
        })
        .await
        {
            Ok(Ok(output)) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Ok(Ok(output)) => Err(self.unreachable(place, complaint(&output))),
            Ok(Err(cause)) => Err(self.unreachable(place, cause.to_string())),
            Err(_) => Err(self.unreachable(place, format!("no answer within {} s", PROBE_TIME.as_secs()))),
        }
    }

    fn unreachable(&self, place: &str, said: String) -> LaunchError {
        LaunchError::Unreachable { place: place.to_owned(), said, remedy: self.remedy }
    }
}

/// What a failed program said, on one line. wsl.exe's own messages go to stdout.
pub fn complaint(output: &Output) -> String {
    let said = [&output.stdout, &output.stderr].map(|bytes| decode(bytes)).join(" ");
    let words: Vec<&str> = said.split_whitespace().take(80).collect();
    if words.is_empty() { output.status.to_string() } else { words.join(" ").trim_end_matches('.').to_owned() }
}

/// An older wsl.exe ignores `WSL_UTF8`, and writes UTF-16 with no byte order mark. Its line ends give it away.
fn decode(bytes: &[u8]) -> String {
    if !bytes.contains(&0) {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    String::from_utf16_lossy(&units).replace('\u{FEFF}', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_read_in_both_of_wsl_s_encodings() {
        let message = "指定された名前のディストリビューションはありません。\r\n";
        let utf16: Vec<u8> = message.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&utf16), message);
        assert_eq!(decode(message.as_bytes()), message);
    }
}
