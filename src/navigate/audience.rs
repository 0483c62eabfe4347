//! From where a name can be used, and how a use of it is written.

use std::ops::Range;

use super::place::Spot;
use crate::syntax::{Kind, Symbol};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// A method or a field, which any file can reach through a value.
    Member,
    TopLevel,
    /// A parameter or a local of the function at these bytes.
    Local {
        function: Range<usize>,
        is_parameter: bool,
    },
}

impl Spot {
    /// Of the name that is defined here.
    pub fn audience(&self) -> Audience {
        let around = self.symbols_around();
        let holder = around.iter().find(|symbol| symbol.kind.is_callable() || symbol.kind.is_type());
        let is_member = self.declared().is_some_and(|symbol| matches!(symbol.kind, Kind::Method | Kind::Field));
        match holder {
            _ if is_member || self.is_qualified() && self.declared().is_none() => Audience::Member,
            Some(function) if function.kind.is_callable() => {
                let is_parameter = function.body.as_ref().is_none_or(|body| self.range.start < body.range.start);
                Audience::Local { function: function.range.clone(), is_parameter }
            }
            Some(_) => Audience::Member,
            None => Audience::TopLevel,
        }
    }

    /// Whether a type of the file's top level holds it, and no function does.
    pub fn is_member_at_top_level(&self) -> bool {
        matches!(self.symbols_around()[..], [only] if only.kind.is_type())
    }

    /// The name of the type whose member is defined here.
    pub fn owner(&self) -> Option<Self> {
        self.class_around().filter(|_| self.audience() == Audience::Member)
    }

    /// The same as text, also for a method that is written outside its type.
    pub fn owner_name(&self) -> Option<String> {
        let (outline, symbol) = (self.file.parsed()?.outline(), self.declared()?);
        let parent = outline.parent(symbol).map(|parent| parent.scope.as_ref().unwrap_or(&parent.name));
        symbol.owner.last().or(parent).cloned()
    }

    /// The name of the innermost type that holds it.
    pub fn class_around(&self) -> Option<Self> {
        let class = self.symbols_around().into_iter().find(|symbol| symbol.kind.is_type());
        class.map(|class| self.at(class.name_range.clone()))
    }

    /// The name of the innermost function that holds it, and that can be called by a name.
    pub(super) fn function_around(&self) -> Option<Self> {
        let names = self
            .symbols_around()
            .into_iter()
            .filter(|it| it.kind.is_callable())
            .map(|it| self.at(it.name_range.clone()));
        names.into_iter().find(|name| !name.name().starts_with(['"', '\'', '`']))
    }

    /// Whether it names a member that an interface asks for.
    pub fn is_in_interface(&self) -> bool {
        self.file.parsed().is_some_and(|file| file.is_in_interface(&self.range))
    }

    /// Whether it follows a value or a module, as in `a.name`.
    pub fn is_qualified(&self) -> bool {
        let before = self.text_before().trim_end();
        (before.ends_with('.') && !before.ends_with(".."))
            || before.ends_with("::")
            || self.text_before().ends_with("->")
    }

    /// Whether it names an argument or a field that is given a value, as in `f(name=1)` and `T{name: 1}`.
    pub fn is_label(&self) -> bool {
        let after = self.text_after().trim_start_matches(' ');
        self.text_before().trim_end().ends_with(['(', '{', ','])
            && after.starts_with(['=', ':'])
            && !after[1..].starts_with(['=', ':', '>'])
    }

    /// Innermost first, without the one that is named here.
    pub(super) fn symbols_around(&self) -> Vec<&Symbol> {
        let Some(outline) = self.file.parsed().map(|parsed| parsed.outline()) else { return Vec::new() };
        let around = std::iter::successors(outline.enclosing(self.range.start), |inner| outline.parent(inner));
        around.filter(|symbol| !symbol.name_range.contains(&self.range.start)).collect()
    }

    pub fn text_before(&self) -> &str {
        &self.file.source().text()[..self.range.start]
    }

    pub fn text_after(&self) -> &str {
        &self.file.source().text()[self.range.end..]
    }
}
