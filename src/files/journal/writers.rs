//! Noticing a program that has a file open for writing: what it writes after a swap would go to a file without a name.
//!
//! Linux tells through a lease. Windows refuses the swap itself, and other systems cannot tell.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Instant;

use super::disk::{PATIENCE, PAUSE};

/// While it lives, a program that opens the file for writing waits.
pub(super) struct Hold(Option<File>);

impl Hold {
    /// Waits for those who write to the file now.
    pub fn take(path: &Path) -> io::Result<Self> {
        let give_up = Instant::now() + PATIENCE;
        loop {
            match lease::take(path) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                // Only a file's owner gets a lease, and only on some file systems.
                taken => return Ok(Self(taken.ok())),
            }
            if Instant::now() > give_up {
                return Err(io::Error::other("another program has it open for writing, so close it there"));
            }
            std::thread::sleep(PAUSE);
        }
    }

    /// Whether a program waits to write.
    pub fn is_contested(&self) -> bool {
        self.0.as_ref().is_some_and(lease::is_broken)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // A child that is being started has a copy of the descriptor, so closing it is not enough.
        self.0.iter().for_each(lease::give_up);
    }
}

#[cfg(target_os = "linux")]
mod lease {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    const F_SETSIG: i32 = 10;
    /// NFS and SMB refuse a lease for reasons of their own, in the same words.
    const NETWORK_FILE_SYSTEMS: [u32; 3] = [0x6969, 0xFF53_4D42, 0xFE53_4D42];

    pub fn take(path: &Path) -> io::Result<File> {
        let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
        if NETWORK_FILE_SYSTEMS.contains(&(rustix::fs::fstatfs(&file)?.f_type as u32)) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        // The usual signal for a contested lease would end this process. This one is ignored.
        control(&file, F_SETSIG, libc::SIGURG)?;
        control(&file, libc::F_SETLEASE, libc::F_RDLCK).map(|_| file)
    }

    pub fn is_broken(file: &File) -> bool {
        control(file, libc::F_GETLEASE, 0).is_ok_and(|kind| kind != libc::F_RDLCK)
    }

    pub fn give_up(file: &File) {
        drop(control(file, libc::F_SETLEASE, libc::F_UNLCK));
    }

    fn control(file: &File, command: i32, argument: i32) -> io::Result<i32> {
        // SAFETY: the descriptor is open, and these commands take a number.
        match unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } {
            -1 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod lease {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn take(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_broken(_: &File) -> bool {
        false
    }

    pub fn give_up(_: &File) {}
}
