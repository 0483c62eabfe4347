//! What an operation takes, what it gives back, and why it may refuse.

use std::sync::Arc;

use super::editor::Editor;
use super::{File, mismatch};
use crate::syntax::{Depth, Pattern, PatternError, Surprise, TargetError};
use crate::text::{EncodingError, Position, returns_as_feeds, with_line_feeds};

pub struct Operation {
    pub name: &'static str,
    pub summary: &'static str,
    /// The arguments of a call to its tool, as JSON.
    pub example: &'static str,
    pub arguments: &'static [Argument],
    /// The part of its target that it replaces or deletes, whatever stands there.
    pub overwrites: Option<Depth>,
    pub(super) run: fn(&mut Editor, &Step) -> Result<(), OpError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Target,
    Content,
    Match,
    Key,
    Position,
    IncludeLeadingComments,
    All,
    Line,
    Occurrence,
}

impl Slot {
    /// Its name in a step of `edit`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Content => "content",
            Self::Match => "match",
            Self::Key => "key",
            Self::Position => "position",
            Self::IncludeLeadingComments => "include_leading_comments",
            Self::All => "all",
            Self::Line => "line",
            Self::Occurrence => "occurrence",
        }
    }
}

pub struct Argument {
    pub slot: Slot,
    /// Its name in the operation's own tool.
    pub tool_name: &'static str,
    pub description: &'static str,
    pub required: bool,
    /// The values that it may have; none for free text.
    pub choices: &'static [&'static str],
    /// Whether `""` is a value, and not the same as leaving it out.
    pub may_be_empty: bool,
    /// Another slot whose name it answers to, as an import may come as `content` or as `match`.
    pub(super) also: Option<Slot>,
}

impl Argument {
    /// The names that it has in a step of `edit`.
    pub fn step_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.slot).chain(self.also).map(Slot::name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub target: Option<String>,
    pub content: Option<String>,
    /// The argument `match`.
    pub snippet: Option<String>,
    pub key: Option<String>,
    pub position: Option<String>,
    pub include_leading_comments: Option<bool>,
    pub all: bool,
    /// From 1, as is `occurrence`.
    pub line: Option<usize>,
    pub occurrence: Option<usize>,
}

/// An argument that was left out reads as empty. Those that an operation needs are checked before it runs.
impl Step {
    pub(super) fn get(&self, slot: Slot) -> Option<&str> {
        match slot {
            Slot::Target => self.target.as_deref(),
            Slot::Content => self.content.as_deref(),
            Slot::Match => self.snippet.as_deref(),
            Slot::Key => self.key.as_deref(),
            Slot::Position => self.position.as_deref(),
            Slot::IncludeLeadingComments | Slot::All | Slot::Line | Slot::Occurrence => None,
        }
    }

    pub(super) fn target(&self) -> &str {
        self.get(Slot::Target).unwrap_or_default()
    }

    pub(super) fn content(&self) -> &str {
        self.get(Slot::Content).unwrap_or_default()
    }

    pub(super) fn snippet(&self) -> &str {
        self.get(Slot::Match).unwrap_or_default()
    }

    fn with_returns_as_feeds(&self) -> Self {
        let fed = |text: &Option<String>| text.as_deref().map(|text| returns_as_feeds(text).into_owned());
        Self { content: fed(&self.content), snippet: fed(&self.snippet), ..self.clone() }
    }

    pub(super) fn is_at(&self, position: &str) -> bool {
        self.get(Slot::Position) == Some(position)
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub file: File,
    /// What the reply should mention, such as "dropped decorator @cache" or "already imported".
    pub notes: Vec<String>,
    /// The symbols outside the target that are gone, or have slipped into another.
    pub lost: Vec<String>,
    /// How many places an operation took that takes all which match.
    pub matches: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpError {
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Encoding(#[from] EncodingError),
    #[error(transparent)]
    Surprise(#[from] Surprise),
    #[error(transparent)]
    Pattern(#[from] PatternError),
    #[error(
        "the pattern matches nothing; it must be whole code as the file has it, such as price.gross($NET, $$$REST)"
    )]
    NoMatch,
    #[error("`{name}` is missing or empty. It takes: {description}")]
    Missing { name: &'static str, description: &'static str },
    #[error("`{name}` must be one of {}, not `{given}`", choices.join(", "))]
    Choice { name: &'static str, choices: &'static [&'static str], given: String },
    #[error(transparent)]
    NoTree(#[from] super::NoTree),
    #[error("{operation} has no meaning in {language}; {instead}")]
    Meaningless { operation: &'static str, language: &'static str, instead: &'static str },
    #[error(
        "the bounds of `{0}` are in doubt, because a macro, an #if or a syntax error cuts across it; use replace_text"
    )]
    InDoubt(String),
    /// Says what is wrong and what to do instead.
    #[error("{0}")]
    Refused(String),
    /// The same, of one place in the file.
    #[error("{1}")]
    At(Position, String),
}

impl OpError {
    /// What follows the file's name in a message.
    pub fn place(&self) -> String {
        match self {
            Self::At(Position { line, character }, _) => format!(":{}:{}", line + 1, character + 1),
            _ => String::new(),
        }
    }
}

impl Operation {
    pub fn apply(&self, file: &File, step: &Step) -> Result<Outcome, OpError> {
        // Operations know only line feeds, so they work on a view that shows those.
        let Some(parsed) = file.with_stray_returns().filter(|_| !self.is_literal()) else {
            return self.apply_as_shown(file.clone(), step);
        };
        let view = |source| File::Parsed(Arc::new(parsed.with_source(source)));
        let outcome = self.apply_as_shown(view(file.source().with_returns_as_feeds()), step)?;
        Ok(Outcome { file: view(outcome.file.source().as_decoded()), ..outcome })
    }

    fn apply_as_shown(&self, file: File, step: &Step) -> Result<Outcome, OpError> {
        let mut editor = Editor::new(self.name, file);
        self.run_in(&mut editor, step)?;
        Ok(editor.finish())
    }

    pub(super) fn run_in(&self, editor: &mut Editor, step: &Step) -> Result<(), OpError> {
        self.check(step)?;
        let takes_returns = editor.file().is_ok_and(|file| file.language().conventions.return_ends_line);
        let is_fed = editor.source().hides_returns() || takes_returns && !self.is_literal();
        let step = &if is_fed { step.with_returns_as_feeds() } else { step.clone() };
        let before = editor.file().ok().filter(|file| file.language().is_data() && !self.is_literal());
        (self.run)(editor, step).map_err(|error| match (error, &step.snippet) {
            (OpError::Refused(refusal), Some(snippet)) => mismatch::with_lookalike(editor.source(), snippet, refusal),
            (error, _) => error,
        })?;
        before.map_or(Ok(()), |before| editor.keep_other_values(&before, step.content()))
    }

    /// Whether the step takes every match, and so can have a glob for its file.
    pub fn takes_all(&self, step: &Step) -> bool {
        step.all || self.name == "rewrite"
    }

    /// Whether such a step can find anything in a file with this text.
    pub fn may_match(&self, step: &Step, text: &str) -> bool {
        match self.is_literal() {
            true => with_line_feeds(text).contains(&*with_line_feeds(step.snippet())),
            false => Pattern::may_match(step.snippet(), text),
        }
    }

    /// The first argument that the operation needs, and that is missing or blank.
    pub fn lacking(&self, step: &Step) -> Option<&'static Argument> {
        self.arguments.iter().find(|&&Argument { slot, required, may_be_empty, .. }| {
            // White space is something to look for, but it is neither code nor a name.
            let is_given =
                |given: &str| may_be_empty || !(if slot == Slot::Match { given } else { given.trim() }).is_empty();
            required && !step.get(slot).is_some_and(is_given)
        })
    }

    fn check(&self, step: &Step) -> Result<(), OpError> {
        if let Some(&Argument { tool_name: name, description, .. }) = self.lacking(step) {
            return Err(OpError::Missing { name, description });
        }
        for &Argument { slot, tool_name: name, choices, .. } in self.arguments {
            if let Some(given) = step.get(slot).filter(|given| !choices.is_empty() && !choices.contains(given)) {
                return Err(OpError::Choice { name, choices, given: given.to_owned() });
            }
        }
        Ok(())
    }
}
