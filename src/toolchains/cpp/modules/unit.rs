//! What a file declares and imports. Pure.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::syntax::DirectiveKind;
use crate::text::{Position, Source};
use crate::toolchains::cpp::CompilerError;
use crate::toolchains::cpp::disk::{Line, Text};

#[derive(Clone, Debug)]
pub struct Unit {
    pub file: PathBuf,
    /// As declared, with the partition: `geo:units`.
    pub module: Option<String>,
    pub kind: UnitKind,
    /// Of the module declaration.
    pub position: Position,
    /// Those of included headers too. An implementation unit imports its interface without saying so.
    pub imports: Vec<Import>,
    /// The workspace's headers that it may include, directly or not.
    pub headers: Vec<PathBuf>,
    /// Whether only the preprocessor can tell what is really declared and imported.
    pub doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Interface,
    Partition,
    /// `module geo:detail;`, which has a BMI although it exports nothing.
    InternalPartition,
    Implementation,
    Ordinary,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub what: Imported,
    pub exported: bool,
    /// Whether an `#if` may take it away.
    pub conditional: bool,
    pub file: PathBuf,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Imported {
    /// A partition has its module's name in front.
    Module(String),
    Header {
        name: String,
        angled: bool,
    },
}

impl UnitKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Interface => "interface",
            Self::Partition => "partition",
            Self::InternalPartition => "internal partition",
            Self::Implementation => "implementation",
            Self::Ordinary => "importer",
        }
    }

    pub fn has_bmi(self) -> bool {
        matches!(self, Self::Interface | Self::Partition | Self::InternalPartition)
    }

    /// The kind of unit and the name that a line declares.
    pub(super) fn declared_by(line: &Line) -> Option<(Self, &str)> {
        let DirectiveKind::Module { name, exported } = &line.kind else { return None };
        let kind = match (exported, name.contains(':')) {
            (true, false) => Self::Interface,
            (true, true) => Self::Partition,
            (false, true) => Self::InternalPartition,
            (false, false) => Self::Implementation,
        };
        Some((kind, name))
    }
}

impl Unit {
    /// `headers` are those that the file includes, each with its text.
    pub(super) fn new(file: &Path, text: &Text, headers: &[(PathBuf, Arc<Text>)]) -> Self {
        let mut unit = Self {
            file: file.to_owned(),
            module: None,
            kind: UnitKind::Ordinary,
            position: Position::default(),
            imports: Vec::new(),
            headers: headers.iter().map(|(header, _)| header.clone()).collect(),
            doubtful: false,
        };
        text.directives.iter().for_each(|line| unit.take(file, line, line.conditional));
        for (header, text) in headers {
            let imports = text.directives.iter().filter(|line| UnitKind::declared_by(line).is_none());
            imports.for_each(|line| unit.take(header, line, true));
        }
        unit
    }

    pub(super) fn empty(file: &Path) -> Self {
        Self::new(file, &Text::of(&Source::new("")), &[])
    }

    fn take(&mut self, file: &Path, line: &Line, conditional: bool) {
        if let Some((kind, name)) = UnitKind::declared_by(line).filter(|_| self.module.is_none()) {
            (self.kind, self.module, self.position) = (kind, Some(name.to_owned()), line.position);
            self.doubtful |= conditional;
        }
        let (what, exported) = match &line.kind {
            DirectiveKind::Module { name, exported: false } if !name.contains(':') => {
                (Imported::Module(name.clone()), false)
            }
            DirectiveKind::Import { name, exported } => {
                let owner = self.primary().filter(|_| name.starts_with(':')).unwrap_or_default();
                (Imported::Module(format!("{owner}{name}")), *exported)
            }
            DirectiveKind::HeaderImport { header, angled, exported } => {
                (Imported::Header { name: header.clone(), angled: *angled }, *exported)
            }
            _ => return,
        };
        self.doubtful |= conditional;
        self.imports.push(Import { what, exported, conditional, file: file.to_owned(), position: line.position });
    }

    /// The unit that the preprocessor's output shows, with the places of this one.
    pub(super) fn decided_by(&self, preprocessed: &Text) -> Self {
        let mut unit = Self::new(&self.file, preprocessed, &[]);
        (unit.headers, unit.position) = (self.headers.clone(), self.position);
        for import in &mut unit.imports {
            let written = self.imports.iter().find(|written| written.what == import.what);
            (import.file, import.position) =
                written.map_or((self.file.clone(), Position::default()), |it| (it.file.clone(), it.position));
        }
        unit
    }

    pub(super) fn without_modules(&self) -> Self {
        Self { headers: self.headers.clone(), ..Self::empty(&self.file) }
    }

    /// The name under which others import it.
    pub fn provides(&self) -> Option<&str> {
        self.module.as_deref().filter(|_| self.kind.has_bmi())
    }

    /// The module that it belongs to: `geo` for `geo:units`.
    pub fn primary(&self) -> Option<&str> {
        self.module.as_deref()?.split(':').next()
    }

    pub fn uses_modules(&self) -> bool {
        self.module.is_some() || !self.imports.is_empty()
    }
}

impl Import {
    pub(super) fn fault(&self, message: String) -> CompilerError {
        CompilerError { file: self.file.clone(), position: self.position, message }
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(name) => formatter.write_str(name),
            Self::Header { name, angled: true } => write!(formatter, "<{name}>"),
            Self::Header { name, angled: false } => write!(formatter, "\"{name}\""),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    fn unit(text: &str) -> Unit {
        Unit::new(Path::new("a.cpp"), &Text::of(&Source::new(text)), &[])
    }

    fn summary(unit: &Unit) -> String {
        let imports: Vec<_> = unit.imports.iter().map(|import| import.what.to_string()).collect();
        format!("{} {}: {}", unit.kind.as_str(), unit.provides().unwrap_or("-"), imports.join(" "))
    }

    #[test]
    fn every_kind_of_unit_is_told_by_its_content() {
        assert_eq!(summary(&unit("export module a.b;\nexport import :p;\nimport <x>;")), "interface a.b: a.b:p <x>");
        assert_eq!(summary(&unit("module;\nexport module a:p;\nimport :q;")), "partition a:p: a:q");
        assert_eq!(summary(&unit("module a:q;")), "internal partition a:q: ");
        assert_eq!(summary(&unit("module a;\nimport std;")), "implementation -: a std");
        assert_eq!(summary(&unit("// import a;\nimport b;")), "importer -: b");
    }

    #[test]
    fn the_preprocessor_settles_a_doubt_and_the_places_stay() {
        let written = unit("#ifdef A\nimport a;\n#else\nimport b;\n#endif\n");
        let decided = written.decided_by(&Text::of(&Source::new("import b;\n")));
        assert!(written.doubtful && !decided.doubtful);
        assert_eq!((summary(&decided).as_str(), decided.imports[0].position.line), ("importer -: b", 3));
    }
}
