//! A named pipe whose ACL names only its user.

use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::path::{Path, PathBuf};

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::System::Pipes::{GetNamedPipeClientProcessId, GetNamedPipeServerProcessId};

use super::Stream;
use crate::files::private_descriptor;
pub use crate::files::token_of as rights_of;

pub struct Listener {
    /// The instance that the next front gets.
    next: NamedPipeServer,
    address: PathBuf,
}

pub fn address(_folder: &Path, key: &str) -> PathBuf {
    format!(r"\\.\pipe\dryfit-{key}").into()
}

pub async fn connect(address: &Path) -> io::Result<Stream> {
    let pipe = ClientOptions::new().open(address).map_err(|error| match error.raw_os_error() {
        Some(code) if code.cast_unsigned() == ERROR_PIPE_BUSY => io::ErrorKind::ResourceBusy.into(),
        _ => error,
    })?;
    let peer = process_at(pipe.as_raw_handle(), GetNamedPipeServerProcessId)?;
    Ok(Stream::new(pipe, peer))
}

impl Listener {
    pub fn bind(address: &Path) -> io::Result<Self> {
        Ok(Self { next: instance(address)?, address: address.to_owned() })
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        let connected = self.next.connect().await;
        let pipe = std::mem::replace(&mut self.next, instance(&self.address)?);
        let peer = connected.and_then(|()| process_at(pipe.as_raw_handle(), GetNamedPipeClientProcessId))?;
        Ok(Stream::new(pipe, peer))
    }

    pub fn can_be_reached(&self) -> bool {
        true
    }
}

/// It need not be the first of its name: a host that is ending may still hold some, and each front checks its peer.
fn instance(address: &Path) -> io::Result<NamedPipeServer> {
    let (descriptor, length) = (private_descriptor()?, size_of::<SECURITY_ATTRIBUTES>() as u32);
    let mut attributes = SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: descriptor.0, bInheritHandle: 0 };
    let mut options = ServerOptions::new();
    // SAFETY: the attributes and their descriptor outlive the call.
    unsafe {
        options.reject_remote_clients(true).create_with_security_attributes_raw(address, (&raw mut attributes).cast())
    }
}

fn process_at(pipe: RawHandle, ask: unsafe extern "system" fn(RawHandle, *mut u32) -> i32) -> io::Result<u32> {
    let mut process = 0;
    // SAFETY: the pipe is open, and the call writes one number.
    if unsafe { ask(pipe, &mut process) } == 0 { Err(io::Error::last_os_error()) } else { Ok(process) }
}
