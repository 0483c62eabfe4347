//! What C and C++ need beyond their grammars.

mod code;
mod conditionals;
mod declarator;
mod exports;
mod file;
mod gaps;
mod heads;
mod hidden;
mod initialisers;
mod items;
mod lex;
mod macros;
mod mask;
mod scan;
mod spelling;
mod statement;
mod uses;
mod vocabulary;

pub(super) use exports::exports;
pub(super) use file::header_language;
pub use items::{Item, items};
pub use lex::Lexer;
pub(super) use mask::mask;
pub use scan::{Directive, DirectiveKind, scan_cxx};
pub use statement::ItemKind;
pub use uses::only_uses;
pub use vocabulary::{Macro, Vocabulary};

use super::language::{Hooks, Masked, Scanner};

pub(super) fn hooks(mask: fn(&str) -> Masked) -> Hooks {
    Hooks {
        mask: Some(mask),
        refine: Some(declarator::refine),
        relate: Some(declarator::relate),
        check: None,
        body: None,
        seal: None,
        is_torn: Some(conditionals::is_torn),
        hides_body: Some(hidden::hides_body),
        passes_on: Some(|file, name| file.source().line_at(name.start_byte()).trim_start().starts_with("using ")),
        is_called_unnamed: None,
        scanner: Some(Scanner { imports: file::imports, identifiers: file::identifiers, landmarks: file::landmarks }),
        format: None,
    }
}
