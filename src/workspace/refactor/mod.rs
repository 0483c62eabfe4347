//! Edits that a language server proposes. They fill a draft, and are checked like any other.

mod code_action;
mod collision;
mod format;
mod rename;
mod workspace_edit;

pub use code_action::CodeAction;
pub use format::Layout;
