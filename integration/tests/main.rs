//! Black-box tests against real language servers and compilers. `integration/test` installs those and runs this.

#[path = "../../tests/client/mod.rs"]
pub mod client;

#[cfg(target_os = "linux")]
mod builds;
mod clangd;
mod command_line;
mod dependents;
#[cfg(target_os = "linux")]
mod endurance;
mod gitignore;
mod gopls;
#[cfg(target_os = "linux")]
mod guard;
#[cfg(target_os = "linux")]
mod judges;
mod lsp_tools;
mod modules;
mod mutation;
mod navigation;
#[cfg(feature = "language-pack")]
mod pack;
mod positions;
mod pyright;
mod reach;
mod refactoring;
#[cfg(unix)]
mod released;
mod renames;
mod rust_analyzer;
mod shops;
#[cfg(target_os = "linux")]
mod transport;
mod typescript;
#[cfg(target_os = "linux")]
mod users;
mod verdicts;
mod whole;
