//! A process that dies, with all that it started, when it is dropped or dryfit ends in any way.
//! It has a temporary folder of its own, which goes with it.

use std::io;
use std::process::{ExitStatus, Output, Stdio};

use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

#[derive(Debug)]
pub struct Child {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
    pub family: Family,
}

/// A shell function that kills each process with this variable. It finds those that left their group, as Ninja's do.
pub(super) const SWEEP: &str = "sweep() { [ -z \"$1\" ] || for p in $(command -p grep -lsF \"$1=\" /proc/[0-9]*/environ); \
    do p=${p#/proc/}; kill -s KILL \"${p%/*}\"; done; }; ";

impl Child {
    /// `mark` is empty, or the name of a variable that only this process and its descendants have.
    pub(super) fn spawn(mut command: Command, mark: &str) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // clangd keeps its preambles there, which hold the text of headers.
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder.prefix("dryfit-").tempdir()?;
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.path())));
        let mut family = Family::spawn(command, scratch, mark)?;
        let (Some(stdin), Some(stdout), Some(stderr)) = family.take_pipes() else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self { stdin, stdout, stderr, family })
    }

    /// Stdin stays open meanwhile, since a guest takes its end for dryfit's.
    pub(super) async fn output(mut self, unwanted: impl Future<Output = ()>) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let ending = async {
            tokio::select! {
                status = self.family.wait() => return status,
                () = unwanted => self.family.id().into_iter().for_each(give_way),
            }
            self.family.wait().await
        };
        let (_, _, status) =
            tokio::try_join!(self.stdout.read_to_end(&mut stdout), self.stderr.read_to_end(&mut stderr), ending)?;
        Ok(Output { status, stdout, stderr })
    }
}

/// Lowers a process's priority. One that has ended meanwhile needs none.
#[cfg(unix)]
fn give_way(process: u32) {
    const LOWEST: i32 = 19;
    if let Some(process) = i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw) {
        rustix::process::setpriority_process(Some(process), LOWEST).ok();
    }
}

#[cfg(windows)]
fn give_way(process: u32) {
    use windows_sys::Win32::System::Threading::{
        IDLE_PRIORITY_CLASS, OpenProcess, PROCESS_SET_INFORMATION, SetPriorityClass,
    };
    // SAFETY: these calls take no pointer, and fail harmlessly on a null handle.
    unsafe {
        let handle = OpenProcess(PROCESS_SET_INFORMATION, 0, process);
        SetPriorityClass(handle, IDLE_PRIORITY_CLASS);
        windows_sys::Win32::Foundation::CloseHandle(handle);
    }
}

type Pipes = (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>);

/// A process group, led by a shell that kills it when its pipe from dryfit closes.
///
/// `PR_SET_PDEATHSIG` would miss grandchildren and macOS, and fire when the spawning thread ends.
#[cfg(unix)]
#[derive(Debug)]
pub struct Family {
    process: tokio::process::Child,
    lifeline: tokio::process::Child,
    _scratch: TempDir,
}

#[cfg(unix)]
impl Family {
    fn spawn(mut command: Command, scratch: TempDir, mark: &str) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        let script = "trap '' HUP INT TERM; read -r _; kill 0; sweep \"$2\"; command -p rm -rf \"$1\"; kill -s KILL 0";
        shell.args(["-c", &format!("{SWEEP}{script}"), "dryfit"]).arg(scratch.path()).arg(mark).process_group(0);
        let lifeline = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = lifeline.id().and_then(|id| i32::try_from(id).ok()).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { process: command.process_group(group).kill_on_drop(true).spawn()?, lifeline, _scratch: scratch })
    }

    /// Kills what is left, and does not wait for that.
    pub(super) fn disband(&mut self) {
        self.lifeline.stdin = None;
    }

    fn take_pipes(&mut self) -> Pipes {
        (self.process.stdin.take(), self.process.stdout.take(), self.process.stderr.take())
    }
}

/// A job object, which Windows ends when dryfit's handle to it closes.
#[cfg(windows)]
#[derive(Debug)]
pub struct Family {
    process: Box<dyn process_wrap::tokio::ChildWrapper>,
    _scratch: TempDir,
}

#[cfg(windows)]
impl Family {
    fn spawn(command: Command, scratch: TempDir, _mark: &str) -> io::Result<Self> {
        use process_wrap::tokio::{CommandWrap, JobObject, KillOnDrop};
        Ok(Self { process: CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?, _scratch: scratch })
    }

    pub(super) fn disband(&mut self) {
        self.process.start_kill().ok();
    }

    fn take_pipes(&mut self) -> Pipes {
        (self.process.stdin().take(), self.process.stdout().take(), self.process.stderr().take())
    }
}

impl Family {
    pub fn id(&self) -> Option<u32> {
        self.process.id()
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        // The job's own wait lasts until the last descendant has ended too, and so would hide a crash.
        #[cfg(windows)]
        let process = self.process.inner_mut();
        #[cfg(unix)]
        let process = &mut self.process;
        process.wait().await
    }
}
