//! All that a program printed, within a limit, and how it ended.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};

use super::child::Child;
use super::error::MAX_PRINTED_BYTES;

/// How long a descendant that could not be killed may keep the output open.
const LINGERING: Duration = Duration::from_secs(1);

pub struct Transcript {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Transcript {
    /// `None` for a program that printed too much. A guest takes the end of its input for the order to kill.
    pub(super) async fn take(child: Child, is_in_guest: bool) -> io::Result<Option<Self>> {
        let Child { stdin, stdout, stderr, mut family } = child;
        let (mut stdin, mut status, mut printed) = (is_in_guest.then_some(stdin), None, [Vec::new(), Vec::new()]);
        let ([out, err], ended) = (&mut printed, &mut status);
        let ending = async {
            *ended = Some(family.wait().await?);
            stdin.take();
            family.disband();
            tokio::time::sleep(LINGERING).await;
            Ok(())
        };
        let reading = async { tokio::try_join!(read(stdout, out), read(stderr, err)).map(drop) };
        let read: io::Result<()> = tokio::select! {
            read = reading => read,
            ended = ending => ended,
        };
        match read {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => return Ok(None),
            read => read?,
        }
        let status = match status {
            Some(status) => status,
            None => family.wait().await?,
        };
        let [stdout, stderr] = printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Some(Self { status, stdout, stderr }))
    }

    /// Whether someone else ended it, as the kernel does when memory runs out. That says nothing of the code.
    pub fn was_killed(&self) -> bool {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&self.status);
        #[cfg(not(unix))]
        let signal = None;
        // A shell between dryfit and the program adds 128.
        let signal = signal.or(self.status.code().and_then(|code| code.checked_sub(128)));
        matches!(signal, Some(9 | 15))
    }
}

async fn read(stream: impl AsyncRead + Unpin, into: &mut Vec<u8>) -> io::Result<()> {
    let bytes = stream.take(MAX_PRINTED_BYTES).read_to_end(into).await?;
    if (bytes as u64) < MAX_PRINTED_BYTES { Ok(()) } else { Err(io::ErrorKind::FileTooLarge.into()) }
}
