//! What the spelling of a word says about it, where only a preprocessor could know.

use super::lex::{Class, Token};

/// By convention, a macro is written in capitals.
pub fn is_macro(token: &Token) -> bool {
    token.class == Class::Word && token.text.len() > 2 && !token.text.contains(|c: char| c.is_lowercase())
}

/// A macro, or one of the compiler's own words.
pub fn is_annotation(token: &Token) -> bool {
    let is_reserved = token.text.strip_prefix('_').is_some_and(|rest| {
        // Microsoft's are written like `_In_`.
        rest.starts_with('_')
            || rest.starts_with("Pragma")
            || rest.starts_with(char::is_uppercase) && rest.ends_with('_')
    });
    is_macro(token) || is_reserved || qualifies_pointer(token)
}

/// Clang's `_Nonnull` and its kin, and the macros for them, which are often in lower case.
pub fn qualifies_pointer(token: &Token) -> bool {
    const ENDS: [&str; 5] = ["_nonnull", "_nullable", "_null_unspecified", "_nullability_unknown", "_restrict"];
    let word = token.text.as_bytes();
    let has =
        |end: &&str| word.len() >= end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes());
    token.class == Class::Word && ENDS.iter().any(has)
}

/// Like `DEFINE_string`, but also like the functions of many C libraries.
pub fn starts_like_macro(token: &Token) -> bool {
    token.text.split_once('_').is_some_and(|(first, _)| first.len() > 2 && !first.contains(char::is_lowercase))
}

/// Such a word may follow the body of a class, where any other would name a variable.
pub fn names_layout(token: &Token) -> bool {
    is_macro(token) && ["ATTRIBUTE", "DEPRECATED", "PACKED", "ALIGNED"].iter().any(|part| token.text.contains(part))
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
