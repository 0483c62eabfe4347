//! A Unix socket in a folder of the user's own.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tokio::net::{UnixListener, UnixStream};

use super::Stream;
use crate::files::create_private_folder;

/// Below what any system allows for a socket's path.
const MAX_ADDRESS_BYTES: usize = 100;
/// The lines of `status` and `limits` in `/proc` that bear on what a process can do to files.
const RIGHTS: &[&str] =
    &["Umask", "Uid", "Gid", "Groups", "CapEff", "NoNewPrivs", "Seccomp", "Max file size", "Max address"];

/// Its socket goes with it.
pub struct Listener {
    socket: UnixListener,
    address: PathBuf,
}

pub fn address(folder: &Path, key: &str) -> PathBuf {
    let usual = folder.join(format!("{key}.sock"));
    match usual.as_os_str().len() {
        ..=MAX_ADDRESS_BYTES => usual,
        // Not TMPDIR, in which clients differ.
        _ => format!("/tmp/dryfit-user-{}/{key}.sock", user()).into(),
    }
}

pub async fn connect(address: &Path) -> io::Result<Stream> {
    of_this_user(UnixStream::connect(address).await?)
}

/// What decides the rights of a process of this user's. Only Linux tells. There, one in a sandbox may not look at the
/// namespaces of one outside it.
pub fn rights_of(process: u32) -> io::Result<String> {
    if !cfg!(target_os = "linux") {
        return Ok(String::new());
    }
    let folder = PathBuf::from(format!("/proc/{process}"));
    let lines = fs::read_to_string(folder.join("status"))? + &fs::read_to_string(folder.join("limits"))?;
    let lines = Vec::from_iter(lines.lines().filter(|line| RIGHTS.iter().any(|name| line.starts_with(name))));
    let spaces = ["ns/mnt", "ns/net", "ns/pid", "ns/user", "root"].map(|name| fs::read_link(folder.join(name)).ok());
    let label = fs::read(folder.join("attr/current")).ok();
    // A home folder may be mounted on several machines.
    let boot = fs::read("/proc/sys/kernel/random/boot_id").ok();
    Ok(format!("{:?}", (lines, spaces, label, boot)))
}

impl Listener {
    /// For the one process that may listen there, so whatever lies at the address is stale.
    pub fn bind(address: &Path) -> io::Result<Self> {
        let folder = address.parent().unwrap_or(address);
        create_private_folder(folder)?;
        let found = folder.symlink_metadata()?;
        if found.uid() != user() || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!("{} is not this user's alone", folder.display())));
        }
        drop(fs::remove_file(address));
        let listener = Self { socket: UnixListener::bind(address)?, address: address.to_owned() };
        fs::set_permissions(address, Permissions::from_mode(0o600)).map(|()| listener)
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        of_this_user(self.socket.accept().await?.0)
    }

    pub fn can_be_reached(&self) -> bool {
        self.address.exists()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.address));
    }
}

fn of_this_user(socket: UnixStream) -> io::Result<Stream> {
    let peer = socket.peer_cred()?;
    let process = peer.pid().filter(|process| *process > 0 && peer.uid() == user());
    Ok(Stream::new(socket, process.ok_or(io::ErrorKind::PermissionDenied)?.cast_unsigned()))
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}
