//! Definitions and references: from a language server where there is one, else from syntax.

mod assist;
mod calls;
mod cpp_entity;
mod cpp_modules;
mod cpp_uses;
mod definition;
mod elsewhere;
mod found;
mod navigator;
mod place;
mod references;
mod search;
mod subtypes;

pub use assist::Assistance;
pub use found::{Found, Site};
pub use navigator::Navigator;
pub use place::{Locator, Spot};
pub use references::Relation;
pub use search::{Scope, Search};
