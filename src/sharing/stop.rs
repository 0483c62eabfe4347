//! Ending the hosts of a folder now.

use std::io;
use std::path::{Path, PathBuf};

use tokio::time::timeout;

use super::line::PATIENCE;
use super::message::{ToFront, ToHost, receive, send};
use super::post::{Notice, notices};
use super::socket::connect;
use crate::files::{Home, counterparts};
use crate::process::kill;

/// Those of the workspaces around the folder and in it, and of its worktrees. Gives the root of each.
pub async fn stop(home: &Home, folder: &Path) -> Vec<(PathBuf, io::Result<()>)> {
    let folders = Vec::from_iter(counterparts(folder).into_iter().chain([folder.to_owned()]));
    let is_meant = |root: &Path| folders.iter().any(|folder| folder.starts_with(root) || root.starts_with(folder));
    let meant = notices(&home.hosts()).into_iter().filter(|notice| is_meant(&notice.root));
    let stop = async |Notice { root, address, .. }| (root, stop_at(&address).await);
    futures::future::join_all(meant.map(stop)).await
}

async fn stop_at(address: &Path) -> io::Result<()> {
    let mut stream = connect(address).await?;
    send(&mut stream.output, &ToHost::Stop).await?;
    // The stream closes as the process ends.
    if timeout(PATIENCE, receive::<ToFront>(&mut stream.input)).await.is_err() {
        kill(stream.peer);
        timeout(PATIENCE, receive::<ToFront>(&mut stream.input)).await?;
    }
    Ok(())
}
