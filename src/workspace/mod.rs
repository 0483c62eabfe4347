//! What all clients of one workspace share, one client's part, and the transaction between them.

mod client;
mod diagnostics;
mod doctor;
mod refactoring;
mod reservations;
mod shared;
mod shelf;
mod sightings;
mod staleness;
mod step;
mod steps;
mod transaction;

pub use client::{Client, Settings};
pub use diagnostics::{Basis, Diagnosis};
pub use doctor::Examination;
pub use shared::{Choices, Workspace};
pub use step::{Action, Batch, MAX_STEPS, Step};
pub use transaction::{Intent, Outcome, Policy};
