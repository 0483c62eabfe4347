//! An operation and a file in, the edited file out. Pure; names no language and no node kind.

mod block_scalars;
mod body;
mod comments;
mod compose;
mod definitions;
mod editor;
mod file;
mod import_names;
mod import_order;
mod imports;
mod insertion;
mod keys;
mod layout;
mod members;
mod mismatch;
mod occurrences;
mod operation;
mod parameters;
mod rewrite;
mod sections;
mod snippets;
mod statements;
mod table;
mod tables;
mod template;
#[cfg(test)]
mod tests;
mod together;
mod values;

pub use compose::{import_removal, item_insertion, item_removal, statement_below, statement_removal};
pub use file::{File, NoTree};
pub use layout::fit::{fitted_definition, fitted_value};
pub use layout::rearrange::{Item, rearranged};
pub use operation::{Argument, OpError, Operation, Outcome, Slot, Step};
pub use table::OPERATIONS;
pub use together::apply_together;
