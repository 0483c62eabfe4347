//! What all clients of one workspace share, one client's part, and the transaction between them.

mod client;
mod commits;
mod denied;
mod diagnostics;
mod doctor;
mod refactoring;
mod registry;
mod reservations;
mod review;
mod shared;
mod shelf;
mod sightings;
mod staleness;
mod step;
mod steps;
mod transaction;
mod warming;

pub use client::{Client, Settings};
pub use denied::store_denied;
pub use diagnostics::{Basis, Diagnosis};
pub use doctor::Examination;
pub use registry::Registry;
pub use shared::{Choices, Workspace};
pub use step::{Action, Batch, MAX_STEPS, Step};
pub use transaction::{Intent, Outcome, Policy};
