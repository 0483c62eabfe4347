//! The arguments that point at a file, or at a place in one.

use std::sync::Arc;

use super::{Call, Param, ToolError};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::{Locator, Spot};
use crate::ops::File;
use crate::syntax::{Parsed, TargetError};

/// Three ways to name a place, of which a call uses one.
pub fn params() -> [Param; 6] {
    [
        Param::file().required(),
        Param::text("target", "A symbol defined in the file"),
        Param::text("needle", "Or text at the place"),
        Param::integer("occurrence", 1.., "Of needle, from 1"),
        Param::integer("line", 1.., "Or line and character, from 1"),
        Param::integer("character", 1.., "").or("column"),
    ]
}

impl Call {
    pub fn file(&self) -> Result<WorkspacePath, ToolError> {
        Ok(self.workspace()?.boundary.named_file(self.arguments.required("file")?)?)
    }

    pub fn parsed_file(&self) -> Result<(WorkspacePath, Arc<Parsed>), ToolError> {
        let path = self.file()?;
        let parsed = self.workspace()?.search.parse(&path)?;
        Ok((path, parsed))
    }

    pub fn locator(&self) -> Result<Locator<'_>, ToolError> {
        let arguments = &self.arguments;
        match (arguments.text("target"), arguments.text("needle"), arguments.integer("line")) {
            (Some(target), None, None) => Ok(Locator::Target(target)),
            (None, Some(text), line) => Ok(Locator::Needle { text, occurrence: arguments.integer("occurrence"), line }),
            (None, None, Some(line)) => Ok(Locator::Line { line, character: arguments.integer("character") }),
            _ => Err(ToolError::wrong_call(
                "name the place in one way: `target`, or `needle`, or `line` with `character`",
            )),
        }
    }

    /// The identifier that the call points at. Take its navigator first, or the file may change under it.
    pub fn spot(&self) -> Result<Spot, ToolError> {
        let path = self.file()?;
        self.spot_in(&path, self.workspace()?.reader().read(&path)?)
    }

    /// The same, in this text of the file.
    pub fn spot_in(&self, path: &WorkspacePath, file: File) -> Result<Spot, ToolError> {
        Spot::locate(path, file, &self.locator()?).map_err(with_needle_hint)
    }
}

pub fn with_needle_hint(error: Error) -> ToolError {
    match error {
        Error::Target { cause: TargetError::NotFound { .. }, .. } => {
            ToolError::new(format!("{error}; for a name that the file only uses, send `needle` instead"))
        }
        other => other.into(),
    }
}
