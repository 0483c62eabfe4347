//! A channel that only one user can open, and that no network reaches.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;

use tokio::io::{AsyncRead, AsyncWrite, BufReader};
#[cfg(unix)]
pub use unix::{Listener, address, connect, rights_of};
#[cfg(windows)]
pub use windows::{Listener, address, connect, rights_of};

pub type Input = BufReader<Box<dyn AsyncRead + Send + Unpin>>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Stream {
    pub input: Input,
    pub output: Output,
    /// The process at the other end.
    pub peer: u32,
}

impl Stream {
    fn new(both: impl AsyncRead + AsyncWrite + Send + 'static, peer: u32) -> Self {
        let (input, output) = tokio::io::split(both);
        Self { input: BufReader::with_capacity(64 << 10, Box::new(input)), output: Box::new(output), peer }
    }

    /// Whether the other process may do just what this one may. Else one could leave its sandbox through the other.
    pub fn is_between_equals(&self) -> bool {
        matches!([self.peer, std::process::id()].map(rights_of), [Ok(other), Ok(own)] if other == own)
    }
}

/// As opposed to a place where nobody may.
pub fn is_nobody_listening(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, ConnectionReset, NotConnected, NotFound, ResourceBusy, WouldBlock};
    matches!(error.kind(), NotFound | ConnectionRefused | ConnectionReset | NotConnected | ResourceBusy | WouldBlock)
}
