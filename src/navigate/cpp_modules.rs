//! The definition and the uses of a C++ module's name, of which clangd knows nothing.

use std::path::Path;

use super::found::{Found, Site};
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::syntax::{DirectiveKind, scan_cxx};
use crate::text::Position;
use crate::toolchains::cpp::Unit;

/// Where a module is declared, and where it is imported or implemented.
pub(super) struct ModuleSites {
    pub declarations: Vec<Site>,
    pub uses: Vec<Site>,
}

impl Navigator<'_> {
    /// `None` unless the spot lies in a module's declaration or in an import of one.
    pub(super) async fn module_sites(&self, spot: &Spot) -> Result<Option<ModuleSites>, Error> {
        if !self.cpp.judges(&spot.path) || !spot.is_in_module_line() {
            return Ok(None);
        }
        let unit = self.cpp.module_unit(&spot.path, self.budget).await?;
        let Some(name) = unit.and_then(|unit| module_named_at(&unit, spot.site().start)) else { return Ok(None) };
        let graph = self.cpp.modules(self.budget).await?.graph;
        let Some(module) = graph.module(&name) else { return Ok(None) };
        let site = |path: &Path, start| Site { path: path.to_owned(), start, end: start };
        let imports = module.importers.iter().chain(&module.parts).flat_map(|unit| &unit.imports);
        let imports = imports.filter(|import| import.what.to_string() == name);
        Ok(Some(ModuleSites {
            declarations: module.interfaces.iter().map(|unit| site(&unit.file, unit.position)).collect(),
            uses: imports.map(|import| site(&import.file, import.position)).collect(),
        }))
    }
}

impl Spot {
    pub(super) fn is_in_module_line(&self) -> bool {
        let names_module = |kind| matches!(kind, DirectiveKind::Module { .. } | DirectiveKind::Import { .. });
        let mut lines = scan_cxx(self.file.source().text()).into_iter();
        lines.any(|line| line.range.contains(&self.range.start) && names_module(line.kind))
    }
}

impl Found {
    pub(super) fn from_module_graph(sites: Vec<Site>) -> Self {
        Self { sites, server: Some("module graph".to_owned()), ..Self::default() }
    }
}

/// Of the declaration and the imports on that line, the last that starts by `at`.
fn module_named_at(unit: &Unit, at: Position) -> Option<String> {
    let written = unit.imports.iter().filter(|import| import.file == unit.file);
    let named = written.map(|import| (import.position, import.what.to_string()));
    let named = named.chain(unit.module.clone().map(|name| (unit.position, name)));
    named.filter(|(start, _)| start.line == at.line && *start <= at).max().map(|(_, name)| name)
}
