//! A process that outlives the one that starts it, and holds nothing of that one's.

use std::io;
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// Gives the first line that it prints, after which it must print no more.
pub async fn start_detached(mut command: Command) -> io::Result<String> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut child, mut line) = (spawn(command).await?, String::new());
    BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).read_line(&mut line).await?;
    Ok(line.trim_end().to_owned())
}

/// As a grandchild in a session of its own, since clients kill their servers by group and by descent.
#[cfg(unix)]
async fn spawn(mut command: Command) -> io::Result<Child> {
    /// Far above the descriptors that a shell or `make` hands down.
    const INHERITED: std::ops::Range<i32> = 3..256;
    let detach = || {
        // SAFETY: each of these calls may be made between a fork and an exec.
        unsafe {
            match libc::fork() {
                -1 => return Err(io::Error::last_os_error()),
                0 => libc::setsid(),
                _ => libc::_exit(0),
            };
            // Whoever waits for such a pipe to close, or for a lock, would wait for this process too.
            INHERITED.for_each(|descriptor| _ = libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC));
        }
        Ok(())
    };
    // SAFETY: see above.
    let mut child = unsafe { command.pre_exec(detach) }.spawn()?;
    child.wait().await.map(|_| child)
}

#[cfg(windows)]
async fn spawn(mut command: Command) -> io::Result<Child> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
    };
    // A child inherits every handle that allows it, and a client waits for these to close.
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call takes no pointer, and fails harmlessly on a handle that is none.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // A job may forbid leaving it. The process then ends with that job, and the next call starts another.
    command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn().or_else(|_| command.creation_flags(flags).spawn())
}

/// One that has ended meanwhile needs none.
#[cfg(unix)]
pub fn kill(process: u32) {
    if let Some(process) = i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw) {
        rustix::process::kill_process(process, rustix::process::Signal::KILL).ok();
    }
}

#[cfg(windows)]
pub fn kill(process: u32) {
    use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_TERMINATE, TerminateProcess};
    // SAFETY: these calls take no pointer, and fail harmlessly on a null handle.
    unsafe {
        let handle = OpenProcess(PROCESS_TERMINATE, 0, process);
        TerminateProcess(handle, 1);
        windows_sys::Win32::Foundation::CloseHandle(handle);
    }
}
