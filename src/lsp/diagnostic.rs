//! What a server says about a file.

use std::ops::{Deref, Range};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::path_of;
use super::profile::{Recipe, Rule};
use crate::text::Position;

#[derive(Clone, Debug)]
pub enum Report {
    Judged(Evidence),
    /// The server does not check this file. The reason reads on from `the file was not checked: `.
    Unjudged(String),
}

/// All that a server found in the very text that it was asked about. Only this module's parent can make one.
#[derive(Clone, Debug)]
pub struct Evidence(pub(super) Vec<Diagnostic>);

impl Deref for Evidence {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Information => "information",
            Self::Hint => "hint",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub range: Range<Position>,
    pub severity: Severity,
    pub code: Option<String>,
    pub message: String,
    /// It hides the file's other errors.
    pub fatal: bool,
    /// The server does not recover from the state that it describes.
    pub is_lasting: bool,
    /// It is about an import that the server could not follow.
    pub is_unresolved: bool,
    /// It comes from a server that could not load the project's libraries.
    pub lacks_libraries: bool,
    pub tolerated_after_add_import: bool,
    /// It only marks code that the server does not check.
    pub marks_skipped: bool,
    pub related: Vec<Related>,
    /// The titles of the quick fixes that came with it.
    pub fixes: Vec<String>,
    /// As `textDocument/codeAction` wants it back.
    pub raw: Value,
}

#[derive(Clone, Debug)]
pub struct Related {
    pub path: PathBuf,
    pub range: Range<Position>,
    pub message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnWire {
    range: Range<Position>,
    severity: Option<u8>,
    #[serde(default)]
    code: Value,
    source: Option<String>,
    message: String,
    related_information: Option<Vec<RelatedOnWire>>,
    code_actions: Option<Vec<FixOnWire>>,
}

#[derive(Deserialize)]
struct RelatedOnWire {
    location: LocationOnWire,
    message: String,
}

#[derive(Deserialize)]
struct LocationOnWire {
    uri: String,
    range: Range<Position>,
}

#[derive(Deserialize)]
struct FixOnWire {
    title: String,
}

impl Diagnostic {
    /// `None` for one that the profile ignores.
    pub(super) fn read(raw: Value, recipe: &Recipe) -> serde_json::Result<Option<Self>> {
        let wire = OnWire::deserialize(&raw)?;
        let code = match wire.code {
            Value::Null => None,
            Value::String(code) => Some(code),
            number => Some(number.to_string()),
        };
        let matches = |rules: &[Rule]| {
            rules.iter().any(|rule| rule.matches(code.as_deref(), wire.source.as_deref(), &wire.message))
        };
        if matches(&recipe.ignored) {
            return Ok(None);
        }
        let severity = match wire.severity {
            Some(2) => Severity::Warning,
            Some(3) => Severity::Information,
            Some(4) => Severity::Hint,
            _ => Severity::Error,
        };
        let related =
            wire.related_information.into_iter().flatten().filter_map(|RelatedOnWire { location, message }| {
                Some(Related { path: path_of(&location.uri)?, range: location.range, message })
            });
        Ok(Some(Self {
            range: wire.range,
            severity,
            fatal: severity == Severity::Error && matches(&recipe.fatal),
            is_lasting: matches(&recipe.lasting),
            is_unresolved: matches(&recipe.unresolved),
            lacks_libraries: false,
            marks_skipped: matches(&recipe.skipped),
            tolerated_after_add_import: matches(&recipe.tolerated_after_add_import),
            code,
            message: recipe
                .trim
                .iter()
                .find_map(|end| wire.message.strip_suffix(end))
                .unwrap_or(&wire.message)
                .to_owned(),
            related: related.collect(),
            fixes: wire.code_actions.into_iter().flatten().map(|fix| fix.title).collect(),
            raw,
        }))
    }

    pub(super) fn move_to(&mut self, range: Range<Position>) {
        self.raw["range"] = json!(range);
        self.range = range;
    }
}
