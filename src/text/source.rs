//! A file's text, with what it takes to give back the very bytes that it came from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::lines::LineIndex;
use super::{Position, TextEdit, returns, returns_as_feeds};

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
    /// Not UTF-8, and never guessed: each byte stands for itself, as one character up to U+00FF.
    Legacy {
        bom: bool,
    },
    /// Held in the same way, only to be moved.
    Binary,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodingError {
    #[error("it is a binary file, and dryfit only handles text")]
    Binary,
    #[error("it starts with a UTF-16 byte order mark but is not valid UTF-16; save it as UTF-8")]
    BrokenUtf16,
    #[error(
        "it is in a legacy encoding, which dryfit never guesses, so new text must be ASCII; \
         write {0:?} as an escape, or convert the file to UTF-8"
    )]
    NotAscii(char),
    #[error("the new text holds a NUL character, which would make it a binary file; write it as an escape")]
    Nul,
}

/// Immutable and cheap to clone. The text has no BOM, and keeps the file's own line ends. But where most of those are lone
/// carriage returns, it shows line feeds for them.
#[derive(Clone, Debug)]
pub struct Source(Arc<Decoded>);

#[derive(Debug)]
struct Decoded {
    text: String,
    /// The text with its lone carriage returns, where that shows line feeds.
    stored: Option<String>,
    encoding: Encoding,
    lines: OnceLock<LineIndex>,
    digest: OnceLock<blake3::Hash>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.encoding == other.0.encoding && self.0.text == other.0.text && self.stored() == other.stored())
    }
}

impl Eq for Source {}

impl Source {
    /// Text that will be stored as plain UTF-8.
    pub fn new(text: impl Into<String>) -> Self {
        Self::with_encoding(text.into(), Encoding::Utf8)
    }

    fn with_encoding(text: String, encoding: Encoding) -> Self {
        Self::showing(text, None, encoding)
    }

    fn showing(text: String, stored: Option<String>, encoding: Encoding) -> Self {
        Self(Arc::new(Decoded { text, stored, encoding, lines: OnceLock::new(), digest: OnceLock::new() }))
    }

    fn from_stored(stored: String, encoding: Encoding) -> Self {
        let source = Self::with_encoding(stored, encoding);
        if returns::are_usual(source.text()) { source.with_returns_as_feeds() } else { source }
    }

    /// The same file, showing a line feed for each lone carriage return, however few they are.
    pub fn with_returns_as_feeds(&self) -> Self {
        Self::showing(returns_as_feeds(self.stored()).into_owned(), Some(self.stored().to_owned()), self.0.encoding)
    }

    /// The same file, as it would be read from the disk.
    pub fn as_decoded(&self) -> Self {
        Self::from_stored(self.stored().to_owned(), self.0.encoding)
    }

    pub fn hides_returns(&self) -> bool {
        self.0.stored.is_some()
    }

    /// The text with the file's own line ends. Its offsets are those of `text`.
    pub fn stored(&self) -> &str {
        self.0.stored.as_ref().unwrap_or(&self.0.text)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, EncodingError> {
        let (text, encoding) = match bytes {
            [0xFF, 0xFE, rest @ ..] => (utf16(rest, u16::from_le_bytes)?, Encoding::Utf16Le),
            [0xFE, 0xFF, rest @ ..] => (utf16(rest, u16::from_be_bytes)?, Encoding::Utf16Be),
            _ => {
                let body = bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes);
                let bom = body.len() < bytes.len();
                match str::from_utf8(body) {
                    Ok(text) => (text.to_owned(), if bom { Encoding::Utf8Bom } else { Encoding::Utf8 }),
                    Err(_) => (body.iter().copied().map(char::from).collect(), Encoding::Legacy { bom }),
                }
            }
        };
        if text.contains('\0') {
            return Err(EncodingError::Binary);
        }
        Ok(Self::from_stored(text, encoding))
    }

    /// The same for a file that may be binary.
    pub fn of_any(bytes: &[u8]) -> Self {
        let binary = |_| Self::with_encoding(bytes.iter().copied().map(char::from).collect(), Encoding::Binary);
        Self::decode(bytes).unwrap_or_else(binary)
    }

    pub fn is_binary(&self) -> bool {
        self.0.encoding == Encoding::Binary
    }

    pub fn encode(&self) -> Vec<u8> {
        let text = self.stored();
        let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        match self.0.encoding {
            Encoding::Utf8 => text.as_bytes().to_vec(),
            Encoding::Utf8Bom => [UTF8_BOM, text.as_bytes()].concat(),
            Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
            Encoding::Legacy { .. } | Encoding::Binary => {
                let mark = if self.has_utf8_bom() { UTF8_BOM } else { &[] };
                mark.iter().copied().chain(text.chars().map(|byte| byte as u8)).collect()
            }
        }
    }

    /// The edited text, in the same encoding.
    pub fn apply(&self, edit: &TextEdit) -> Result<Self, EncodingError> {
        if edit.splices().iter().any(|splice| splice.text.contains('\0')) {
            return Err(EncodingError::Nul);
        }
        if matches!(self.0.encoding, Encoding::Legacy { .. }) {
            let change = edit.trimmed(self.text());
            let mut written = change.splices().iter().flat_map(|splice| splice.text.chars());
            if let Some(foreign) = written.find(|character| !character.is_ascii()) {
                return Err(EncodingError::NotAscii(foreign));
            }
        }
        let text = edit.apply(self.text());
        let Some(stored) = &self.0.stored else { return Ok(Self::with_encoding(text, self.0.encoding)) };
        let line_end = if returns::are_usual(stored) { "\r" } else { "\n" };
        let mut stored = edit.trimmed(self.text()).with_texts(|text| text.replace('\n', line_end)).apply(stored);
        let text = returns_as_feeds(&text).into_owned();
        returns::keep_apart(&mut stored, &text);
        Ok(Self::showing(text, Some(stored), self.0.encoding))
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn has_utf8_bom(&self) -> bool {
        matches!(self.0.encoding, Encoding::Utf8Bom | Encoding::Legacy { bom: true })
    }

    /// A hash of the text, computed once.
    pub fn digest(&self) -> blake3::Hash {
        *self.0.digest.get_or_init(|| blake3::hash(self.stored().as_bytes()))
    }

    fn lines(&self) -> &LineIndex {
        self.0.lines.get_or_init(|| LineIndex::new(self.text()))
    }

    pub fn line_count(&self) -> usize {
        self.lines().count(self.text())
    }

    /// The line, counted from 0, that holds `offset`.
    pub fn line_of(&self, offset: usize) -> usize {
        self.lines().line_of(offset)
    }

    /// The bytes of a line, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.lines().range(self.text(), line)
    }

    pub fn line(&self, line: usize) -> &str {
        &self.text()[self.line_range(line)]
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(self.text(), offset)
    }

    pub fn offset(&self, position: Position) -> usize {
        self.lines().offset(self.text(), position)
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, EncodingError> {
    let (pairs, []) = bytes.as_chunks() else { return Err(EncodingError::BrokenUtf16) };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().or(Err(EncodingError::BrokenUtf16))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, EncodingError> {
        let source = Source::decode(bytes)?;
        let at = source.text().find(old).unwrap();
        Ok(source.apply(&TextEdit::replace(at..at + old.len(), new))?.encode())
    }

    #[test]
    fn every_encoding_survives_an_edit() {
        assert_eq!(edited(b"\xEF\xBB\xBFa1", "1", "2").unwrap(), b"\xEF\xBB\xBFa2");
        assert_eq!(edited(b"\xFF\xFEa\x001\x00", "1", "é").unwrap(), b"\xFF\xFEa\x00\xE9\x00");
        assert_eq!(edited(b"\xFE\xFF\x00a\x001", "1", "2").unwrap(), b"\xFE\xFF\x00a\x002");
        assert_eq!(edited(b"caf\xE9 1", "1", "2").unwrap(), b"caf\xE9 2");
    }

    #[test]
    fn a_legacy_file_takes_only_ascii() {
        assert_eq!(edited(b"caf\xE9 1", "1", "é"), Err(EncodingError::NotAscii('é')));
        assert_eq!(edited(b"caf\xE9 1", "café 1", "café 2").unwrap(), b"caf\xE9 2");
    }

    #[test]
    fn binary_data_is_neither_read_nor_made() {
        assert_eq!(Source::decode(b"a\0b"), Err(EncodingError::Binary));
        assert_eq!(edited(b"a", "a", "\0"), Err(EncodingError::Nul));
    }
}
