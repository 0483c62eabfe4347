//! The judges that any language can use. There is one: a language server.

mod fixes;
mod placeholders;
mod server_judge;
mod servers;
mod setup;

pub use server_judge::ServerJudge;
pub use servers::{Answered, Pool, Servers, parallelism};
pub use setup::{Indent, Inspection, Kinship, Question, Setup};
