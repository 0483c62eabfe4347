//! A grammar and a query per language, outlines, targets and the syntax gate. Pure.

mod allocator;
mod arguments;
mod block;
mod cmake;
mod cxx;
mod data;
mod effects;
mod extract;
mod fragment;
#[cfg(test)]
mod fuzz;
mod gate;
mod header;
mod hidden;
mod imports;
mod inspect;
mod interrupt;
mod language;
mod languages;
mod list;
mod literal;
mod mask;
mod nesting;
mod nodes;
mod outline;
#[cfg(feature = "language-pack")]
pub mod pack;
mod parameters;
mod parsed;
mod pattern;
mod precedence;
mod read;
mod size;
mod slots;
mod starts;
mod symbol;
mod target;
mod trivia;
mod visible;

pub use allocator::use_own_allocator;
pub use arguments::{Argument, ArgumentForm, Arguments};
pub use block::{Block, Landmarks};
pub use cmake::{cmake_problem, is_cmake};
pub use cxx::{
    Directive, DirectiveKind, Item, ItemKind, Lexer as CxxLexer, Macro, Vocabulary, items as cxx_items,
    only_uses as cxx_only_uses, scan_cxx,
};
pub use data::{BlockScalar, Chomping, Intent, Surprise};
pub use fragment::Fragment;
pub use gate::{Problem, gate, gate_at};
pub use hidden::hidden_bodies;
pub use imports::{Import, ImportKind, ImportRank, Origin};
pub use inspect::{Excerpt, Match, Stop};
pub use interrupt::interruptible;
pub use language::{Blocks, Conventions, Keys, Language, LeadingStrings, Methods};
pub use languages::import_ranks::PYTHON_STANDARD_LIBRARY;
pub use list::{Collection, Holds, List};
pub use literal::{is_quoted, is_word, quoted, same_code, tokens, unquoted};
pub use nodes::{is_comment, named_parts, parts, walk};
pub use outline::{Outline, is_index};
pub use parameters::{Parameter, Parameters};
pub use parsed::Parsed;
pub use pattern::{Pattern, PatternError, PatternMatch, pattern_variables, without_variables};
pub use precedence::needs_parentheses;
pub use read::Depth;
pub use size::Oversized;
pub use slots::has_several_statements;
pub use symbol::{Body, BodyForm, Kind, Symbol, encloses, touches};
pub use target::TargetError;
