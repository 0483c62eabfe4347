//! Why a program gave no answer.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// For programs that only answer a question. A distro that must boot first takes some seconds.
pub const PROBE_TIME: Duration = Duration::from_secs(20);

/// Of each of a program's two streams.
pub const MAX_PRINTED_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("{program} could not be started: {cause}")]
    Start { program: String, cause: Arc<io::Error> },
    #[error("{program} gave no answer within {} s; run it yourself to see why", PROBE_TIME.as_secs())]
    Silent { program: String },
    #[error("{program} was stopped, since it printed more than {} MiB; make it quieter", MAX_PRINTED_BYTES >> 20)]
    Flood { program: String },
    #[error("{program} failed: {said}")]
    Failed { program: String, said: String },
    #[error("{place} cannot be reached: {said}; {remedy}")]
    Unreachable { place: String, said: String, remedy: &'static str },
    #[error("{} cannot be seen from {place}; {remedy}", .path.display())]
    Invisible { path: PathBuf, place: String, remedy: &'static str },
}
