//! Black-box tests of the binary that need nothing but cargo.

#[path = "../client/mod.rs"]
pub mod client;

#[cfg(unix)]
mod access;
mod batches;
mod boundary;
mod command_line;
mod edits;
mod hooks;
mod host;
mod index;
mod layout;
mod limits;
mod protocol;
mod scripted;
mod server_faults;
mod server_life;
mod setup;
mod sharing;
mod trust;
mod undo;
mod whole;
#[cfg(windows)]
mod windows;
