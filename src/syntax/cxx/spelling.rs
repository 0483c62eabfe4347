//! What the spelling of a word says about it, where only a preprocessor could know.

use super::lex::{Class, Token};

/// By convention, a macro is written in capitals.
pub fn is_macro(token: &Token) -> bool {
    token.class == Class::Word && token.text.len() > 2 && !token.text.contains(|c: char| c.is_lowercase())
}

/// A macro, or one of the compiler's own words.
pub fn is_annotation(token: &Token) -> bool {
    is_macro(token) || token.text.starts_with("__") || token.text.starts_with("_Pragma") || names_nullability(token)
}

/// Clang's `_Nonnull` and its kin. The macros for them are in lower case, as the words that they stand for.
pub fn names_nullability(token: &Token) -> bool {
    const ENDS: [&str; 7] = [
        "_Nonnull",
        "_Nullable",
        "_Null_unspecified",
        "_nonnull",
        "_nullable",
        "_null_unspecified",
        "_nullability_unknown",
    ];
    token.class == Class::Word && ENDS.iter().any(|end| token.text.ends_with(end))
}

pub fn names_attribute(token: &Token) -> bool {
    const WORDS: [&str; 10] = [
        "API",
        "EXPORT",
        "INLINE",
        "DEPRECATED",
        "NODISCARD",
        "CONSTEXPR",
        "ATTRIBUTE",
        "NORETURN",
        "EXTERN",
        "STATIC",
    ];
    let has = |word: &&str| token.text.split('_').any(|part| part.starts_with(word) || part.ends_with(word));
    WORDS.iter().any(has) && !["BEGIN", "END", "ASSERT", "PUSH", "POP", "SUPPRESS"].iter().any(has)
}
