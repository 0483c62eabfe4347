//! Moving files and symbols, with the imports of them and in them.

mod cpp;
mod cycles;
mod files;
mod needs;
mod plan;
mod scene;
mod symbol;
mod upkeep;
mod users;

pub(super) use scene::Member;
