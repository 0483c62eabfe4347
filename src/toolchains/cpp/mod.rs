//! What clangd needs to judge C and C++: the compile database, the module graph and BMIs.
//!
//! `command` turns the build's description into commands that are safe to run. `modules` finds what a file imports and
//! gives each import a BMI. [`Build`] keeps both current, and is all that the engine sees.

mod build;
mod command;
mod derived;
mod disk;
mod modules;
mod options;
mod outcome;
mod quality;
mod site;
mod watch;

pub use build::{Build, Status, Surroundings};
pub use command::{has_database, is_configured_on_linux};
pub use modules::{Freshness, Graph, Module, Unit, UnitKind};
pub use options::{Mode, Options};
pub use outcome::{Caveat, CompileCommand, CompilerError, Prepared, Unprepared};
pub use quality::{HeavyBody, Thresholds, heavy_bodies};
