//! Source text, positions in it, and edits as values. Pure.

mod edit;
mod indent;
mod lines;
mod markdown;
mod nearest;
mod patch;
mod returns;
mod source;
mod style;
mod wording;
mod words;

pub use edit::{Splice, TextEdit, take_spliced};
pub use indent::{LineRole, Lines, closes_block, columns, ends_branch, opens_block};
pub use lines::Position;
pub use markdown::{code_block, code_span, plain_or_span};
pub use nearest::{Nearest, is_odd, nearest};
pub use patch::{Effect as PatchEffect, FilePatch, parse_patch};
pub use returns::{has_lone_returns, returns_as_feeds};
pub use source::{EncodingError, Source};
pub use style::{indentation, with_line_feeds};
pub use wording::{count, listed};
pub use words::{Word, Words, offset_in, words_in};
