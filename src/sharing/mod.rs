//! One warm process for a workspace, the host, behind every front. A front that cannot reach it works alone.

mod backend;
mod desk;

mod host;
mod identity;
mod line;
mod message;
mod post;
mod socket;
mod stop;
mod visit;

pub use backend::Backend;
pub use host::{Logs, serve};
pub use identity::{TOOLCHAIN_VARIABLES, note_program};
pub use message::Stay;
pub use stop::stop;
