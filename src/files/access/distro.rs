//! Files inside a WSL distro. Windows sees neither their modes nor their owners, so a shell in the distro is asked.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use parking_lot::Mutex;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::{Access, Owner, not_kept};
use crate::files::spelling::split_wsl_share;

/// Starting wsl.exe takes far longer than a commit, so each distro's shell is kept. It ends with its input.
static SHELLS: Mutex<BTreeMap<String, (Child, BufReader<ChildStdout>)>> = Mutex::new(BTreeMap::new());

/// Prints the mode, the owner, the group, and the rights as `ls` shows them. A plus at the end stands for more.
const DESCRIBE: &str = r#"echo $(stat -c '%a %u %g' "$1") $(ls -ld "$1" | head -n 1 | cut -c 1-11) \
    $(getfattr -d "$1" | grep -q = && echo +)"#;

pub(super) struct InDistro<'a> {
    distro: &'a str,
    path: String,
}

impl<'a> InDistro<'a> {
    pub fn of(path: &'a Path) -> Option<Self> {
        split_wsl_share(path).map(|(_, distro, rest)| Self { distro, path: format!("/{}", rest.replace('\\', "/")) })
    }

    pub fn read(&self) -> io::Result<Access> {
        self.after(":")
    }

    pub fn give(&self, wanted: &Access) -> io::Result<Owner> {
        let changes = [
            wanted.group.map(|group| format!(r#"chgrp -h {group} "$1""#)),
            wanted.user.map(|user| format!(r#"chown -h {user} "$1""#)),
            // With fewer digits, a folder would keep its set-group-ID bit.
            wanted.mode.map(|mode| format!(r#"[ -L "$1" ] || chmod {mode:05o} "$1""#)),
        ];
        let Some(script) = changes.into_iter().flatten().reduce(|first, next| format!("{first}; {next}")) else {
            return Ok(Owner::Kept);
        };
        let has = self.after(&script)?;
        if (has.mode, has.group) != (wanted.mode.or(has.mode), wanted.group.or(has.group)) {
            return Err(not_kept("mode or group", "the distro's user may not set it"));
        }
        if has.user == wanted.user.or(has.user) { Ok(Owner::Kept) } else { wanted.without_its_owner() }
    }

    /// The file's access once `script` has run on it.
    fn after(&self, script: &str) -> io::Result<Access> {
        let path = shlex::try_quote(&self.path).map_err(io::Error::other)?;
        let answer = ask(self.distro, &format!("set -- {path}; {{ {script}; {DESCRIBE}; }} 2>/dev/null </dev/null\n"))?;
        match answer.split_whitespace().collect::<Vec<_>>()[..] {
            [.., rights] if rights.ends_with('+') => Err(not_kept("ACL or attributes", "that takes the Linux dryfit")),
            [mode, user, group, _] => {
                let [mode, user, group] = [(mode, 8), (user, 10), (group, 10)]
                    .map(|(digits, radix)| u32::from_str_radix(digits, radix).map(Some).map_err(io::Error::other));
                Ok(Access { mode: mode?, user: user?, group: group?, ..Access::default() })
            }
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

/// `command` prints one line.
fn ask(distro: &str, command: &str) -> io::Result<String> {
    let mut shells = SHELLS.lock();
    let running = shells
        .remove(distro)
        .and_then(|(mut shell, output)| shell.try_wait().ok()?.is_none().then_some((shell, output)));
    let (mut shell, mut output) = running.map_or_else(|| start_shell(distro), Ok)?;
    shell.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(command.as_bytes())?;
    let mut line = String::new();
    if output.read_line(&mut line).is_err() || line.is_empty() || line.contains('\0') {
        return Err(not_kept("mode", format!("wsl.exe did not start a shell in {distro}")));
    }
    shells.insert(distro.to_owned(), (shell, output));
    Ok(line)
}

fn start_shell(distro: &str) -> io::Result<(Child, BufReader<ChildStdout>)> {
    let windows = std::env::var_os("SystemRoot").unwrap_or(r"C:\Windows".into());
    let mut command = Command::new(Path::new(&windows).join(r"System32\wsl.exe"));
    command
        .args(["-d", distro, "--cd", "/", "--exec", "/bin/sh"])
        .current_dir(&windows)
        .creation_flags(CREATE_NO_WINDOW);
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut shell = started.map_err(|cause| not_kept("mode", format!("wsl.exe: {cause}")))?;
    let output = BufReader::new(shell.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    Ok((shell, output))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a distro named Debian; integration/windows runs it"]
    fn a_file_inside_a_distro_hands_on_its_mode() {
        let shell = |script: &str| ask("Debian", &format!("{script}\n")).unwrap().trim().to_owned();
        let folder = shell(r#"cd $(mktemp -d); touch "it's old"; chmod 751 *; pwd"#);
        let [old, new, absent] = ["it's old", "new", "absent"]
            .map(|name| std::path::PathBuf::from(format!(r"\\wsl$\Debian{}\{name}", folder.replace('/', r"\"))));
        let access = Access::of(&old).unwrap();
        drop(access.create_file(&new).unwrap());
        assert_eq!(shell("stat -c %a new"), "751");
        assert_eq!(access.give_to(&new).unwrap(), Owner::Kept);
        assert_eq!(Access::of(&absent).unwrap_err().kind(), io::ErrorKind::NotFound);
        shell(&format!("cd /; rm -r {folder}; echo"));
    }
}
