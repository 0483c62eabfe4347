//! Moving files and symbols, with the imports of them and in them.

mod cycles;
mod effects;
mod files;
mod free;
mod imports;
mod modules;
mod needs;
mod old_paths;
mod pieces;
mod plan;
mod private;
mod remarks;
mod scene;
mod symbol;
mod units;
mod upkeep;
mod users;

pub(super) use scene::Member;
