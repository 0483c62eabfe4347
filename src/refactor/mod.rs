//! Changes that reach every file that they must. They fill a draft, and are checked like any other.

mod code_action;
mod collision;
mod drafting;
mod format;
mod inherited;
mod leftovers;
mod module_names;
mod moves;
mod rename;
mod respelling;
mod settling;
mod signature;
mod workspace_edit;

pub use code_action::CodeAction;
pub use drafting::Drafting;
pub use format::Layout;
