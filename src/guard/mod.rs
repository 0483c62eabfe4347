//! Guarding the edits that an agent makes with its own tools: what has changed since a baseline, and which errors that
//! has brought. It knows no client.

mod attend;
mod baseline;
mod carry;
mod checkouts;
mod difference;
mod doings;
mod git;
mod native;
mod occasion;
mod others;
mod review;
mod session;
mod since;
mod store;
mod suspects;
mod word;

pub use attend::Guard;
pub use native::{Change, Earlier, NativeEdit, Replacement};
pub use occasion::{Moment, Occasion, Repeat};
pub use since::{Since, since};
