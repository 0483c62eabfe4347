//! Running a project's build system in the mirror: for a compile database, and for CMake's own judgement.

mod cache;
mod cmake;
mod database;
mod generated;
mod likeness;
mod make;

pub use cache::{NAME as CACHE, overridden};
pub use cmake::{CmakeRun, LISTS, Step};
pub use database::{System, provide};
