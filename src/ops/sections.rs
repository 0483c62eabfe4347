//! The `public:`, `protected:` and `private:` sections of a class.

use std::ops::Range;

use super::layout::interior::Interior;
use crate::syntax::Kind;

pub const ACCESSES: &[&str] = &["public", "protected", "private"];

pub struct Section {
    pub access: &'static str,
    /// From its label's colon to the end of its last member.
    pub inside: Range<usize>,
    /// Where its label starts. The first section has none.
    pub label: Option<usize>,
}

/// In file order.
pub fn of(interior: &Interior) -> Vec<Section> {
    let (file, start) = (&*interior.file, interior.range.start);
    let access = if interior.symbol.kind == Kind::Class { "private" } else { "public" };
    let mut sections = vec![Section { access, inside: start..interior.bottom(), label: None }];
    for statement in &interior.block.statements {
        let Some(access) = ACCESSES.iter().find(|access| file.text()[statement.clone()] == ***access) else { continue };
        let Some(colon) = file.text()[statement.end..].find(':') else { continue };
        let above = file.source().text_before(file.with_leading_comment(statement.start));
        sections.last_mut().into_iter().for_each(|last| last.inside.end = above.max(last.inside.start));
        let inside = statement.end + colon + 1..interior.bottom();
        sections.push(Section { access, inside, label: Some(statement.start) });
    }
    sections
}
