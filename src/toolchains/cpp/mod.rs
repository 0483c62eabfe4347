//! C and C++: the compile database, the module graph, BMIs, and clangd on top of them.
//!
//! `command` turns the build's description into commands that are safe to run. `modules` finds what a file imports and
//! runs the compiler. `pruning` and `link` judge an edit as a whole. A `Build` keeps a project current, and
//! [`Cpp`] holds one for each.

mod appointing;
mod branches;
mod build;
mod builds;
mod clangd;
mod command;
mod configuring;
mod derived;
mod disk;
mod edits;
mod findings;
mod gcc;
mod includes;
mod judging;
mod lexicon;
mod link;
mod macro_blocks;
mod messages;
mod modules;
pub mod moving;
mod options;
mod outcome;
mod overview;
mod pruning;
mod quality;
mod settings;
mod sight;
mod site;
mod style;
mod symbols;
mod toolchain;
mod warnings;

pub use build::Status;
pub use builds::{Cpp, PROFILE};
pub use command::is_configured_on_linux;
pub use modules::{Freshness, Module, Unit, UnitKind};
pub use options::{Mode, Options};
pub use outcome::{Caveat, CompileCommand, CompilerError, Prepared, Unprepared};
pub use overview::Modules;
pub use quality::{HeavyBody, Thresholds, heavy_bodies};
pub use toolchain::matters;
