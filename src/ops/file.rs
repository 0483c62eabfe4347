//! A text file, with its tree where a grammar serves it.

use std::path::Path;
use std::sync::Arc;

use crate::syntax::{Oversized, Parsed};
use crate::text::{EncodingError, Source, TextEdit};

#[derive(Clone, Debug)]
pub enum File {
    Plain(Source),
    /// A grammar serves it, but it is too large to parse.
    Oversized(Source),
    Parsed(Arc<Parsed>),
}

#[derive(Debug, thiserror::Error)]
pub enum NoTree {
    #[error("no grammar serves this kind of file, so it has no symbols; replace_text edits any text file")]
    NoGrammar,
    #[error("{0}, so it has no symbols; use replace_text")]
    Oversized(Oversized),
}

impl File {
    pub fn new(path: &Path, source: Source) -> Self {
        let parsed = (!source.is_binary()).then(|| Parsed::attempt(path, source.clone())).flatten();
        parsed.map_or(Self::Plain(source), Self::of)
    }

    fn of(parsed: Parsed) -> Self {
        let source = parsed.source().clone();
        parsed.within_limits().map_or(Self::Oversized(source), |parsed| Self::Parsed(Arc::new(parsed)))
    }

    pub fn source(&self) -> &Source {
        match self {
            Self::Plain(source) | Self::Oversized(source) => source,
            Self::Parsed(parsed) => parsed.source(),
        }
    }

    pub fn parsed(&self) -> Option<&Arc<Parsed>> {
        self.tree().ok()
    }

    /// The same, with the reason where there is none.
    pub fn tree(&self) -> Result<&Arc<Parsed>, NoTree> {
        match self {
            Self::Plain(_) => Err(NoTree::NoGrammar),
            Self::Oversized(_) => Err(NoTree::Oversized(Oversized)),
            Self::Parsed(parsed) => Ok(parsed),
        }
    }

    /// The parsed file, if it has line ends that only its language takes for such.
    pub(super) fn with_stray_returns(&self) -> Option<&Arc<Parsed>> {
        self.parsed().filter(|parsed| parsed.language().has_stray_returns(parsed.text()))
    }

    /// What to say of a file whose lines are edited as lines, although its language does not see them so.
    pub fn line_end_caveat(&self) -> Option<String> {
        let language = self.parsed()?.language();
        (self.source().hides_returns() && !language.conventions.return_ends_line).then(|| {
            format!("the lines end in lone carriage returns, which {} does not take for line ends; save the file with line feeds", language.name)
        })
    }

    pub fn edited(&self, edit: &TextEdit) -> Result<Self, EncodingError> {
        Ok(match self {
            Self::Plain(source) => Self::Plain(source.apply(edit)?),
            Self::Parsed(parsed) => Self::of(parsed.edited(edit)?),
            Self::Oversized(source) => Self::Oversized(source.apply(edit)?),
        })
    }
}
