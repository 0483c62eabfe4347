//! An operation and a file in, the edited file out. Pure; names no language and no node kind.

mod block_scalars;
mod body;
mod comments;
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
mod operation;
mod parameters;
mod snippets;
mod statements;
mod table;
mod tables;
#[cfg(test)]
mod tests;
mod together;
mod values;

pub use file::{File, NoTree};
pub use operation::{Argument, OpError, Operation, Outcome, Slot, Step};
pub use table::OPERATIONS;
pub use together::apply_together;
