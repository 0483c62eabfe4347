//! Files that need no judge, unless a toolchain reads them.

use std::path::Path;

use crate::syntax::Language;

const EXTENSIONS: [&str; 18] = [
    "md", "markdown", "rst", "txt", "adoc", "asciidoc", "svg", "png", "jpg", "jpeg", "webp", "ico", "pdf", "gif",
    "csv", "lock", "snap", "golden",
];

const NAMES: [&str; 21] = [
    "license",
    "licence",
    "copying",
    "notice",
    "authors",
    "contributors",
    "changelog",
    "changes",
    "readme",
    "codeowners",
    ".gitignore",
    ".gitattributes",
    ".editorconfig",
    ".mailmap",
    ".dockerignore",
    ".npmignore",
    ".prettierignore",
    ".prettierrc",
    ".clang-format",
    ".clang-tidy",
    ".git-blame-ignore-revs",
];

/// Prose, pictures, and data whose syntax the gate has checked.
pub fn is_inert(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match (Language::for_path(path), name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())) {
        (Some(language), _) if language.is_data() => true,
        (_, Some((_, extension))) => EXTENSIONS.contains(&extension),
        (_, None) => NAMES.contains(&&*name) || name.split('-').next().is_some_and(|first| NAMES.contains(&first)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_known_to_be_prose_or_data_is_not_inert() {
        let inert = ["docs/A.MD", "LICENSE-MIT", ".gitignore", "ci.yml", "uv.lock", ".clang-tidy"];
        assert!(inert.iter().all(|name| is_inert(Path::new(name))));
        assert!(!["Makefile", "a.vue", "readme.py", "a.proto"].iter().any(|name| is_inert(Path::new(name))));
    }
}
