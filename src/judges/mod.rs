//! The judges that any language can use: a language server, and a program that runs in the mirror.

mod appointment;
mod commands;
mod fixes;
mod mirror;
mod mirror_judge;
mod mirrors;
mod panel;
mod placeholders;
mod places;
mod report;
mod server_judge;
mod servers;
mod settings;
mod setup;
mod stage;
mod trust;

pub use appointment::{Appointer, Appointment, Listed, Need, Occasion, Procedure, find_program};
pub use commands::read_declared;
pub use mirrors::Mirrors;
pub use panel::{Convened, Panel};
pub use placeholders::Placed;
pub use places::Remark;
pub use report::{Report, tail};
pub use server_judge::ServerJudge;
pub use servers::{Answered, Pool, Servers, parallelism};
pub use setup::{Indent, Inspection, Kinship, Question, Setup};
pub use stage::Stage;
pub use trust::{Grant, SETTINGS, Trust};
