//! Language servers: profiles, launching, supervision, documents and fresh diagnostics.

mod diagnostic;
mod failure;
#[cfg(test)]
mod fuzz;
mod installation;
mod profile;
mod server;
mod supervisor;
mod uri;
mod variables;
mod version;
mod wire;

use crate::process::{LaunchError, Launcher, Transport};
pub use diagnostic::{Diagnostic, Evidence, Related, Report, Severity};
pub use failure::LspError;
pub use profile::{BrokenProfile, Method, Profile, Profiles};
pub use server::{Configuration, Manner, Server};
pub use supervisor::{Launch, Project, Supervisor};
pub use uri::{path_of, uri};
pub use version::Version;
