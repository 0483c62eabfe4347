//! What `workspace_open` may choose about C and C++.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Auto,
    /// No module work at all.
    Cpp,
    Modules,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Absolute.
    pub build_directory: Option<PathBuf>,
    pub mode: Mode,
    pub experimental_modules: bool,
}
