//! Definitions and references: from a language server where there is one, else from syntax.

mod aliases;
mod assist;
mod audience;
mod calls;
mod constructors;
mod cpp_entity;
mod cpp_evident;
mod cpp_modules;
mod cpp_uses;
mod definition;
mod family;
mod found;
mod functions;
mod lookup;
mod mentions;
mod navigator;
mod place;
mod references;
mod search;
mod subtypes;
mod trace;

pub use assist::Assistance;
pub use audience::Audience;
pub use found::{Found, Site};
pub use functions::FunctionUses;
pub use navigator::Navigator;
pub use place::{Locator, Spot};
pub use references::Relation;
pub use search::{Scope, Search};
pub use trace::Trace;
