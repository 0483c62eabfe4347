//! The modules that a script names, found without a grammar. A string that looks like an import counts as one.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::{Language, Parsed, named_parts};
use crate::text::Source;

#[derive(Debug)]
pub struct Imports {
    pub modules: Vec<Module>,
    /// It may declare names that other files use with no import.
    pub is_global: bool,
    /// `// @ts-check` asks for a JavaScript file to be checked.
    pub asks_for_check: bool,
    /// From a `@jsxImportSource` comment.
    pub jsx_source: Option<String>,
}

#[derive(Debug)]
pub struct Module {
    pub specifier: Box<str>,
    /// Of the keyword before it.
    pub at: usize,
    pub may_take_whole: bool,
}

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let gap = r"(?:\s|(?s:/\*.*?\*/)|//.*\n)*";
    let keyword =
        format!(r"\b(?:from|import|module|(?:import|require){gap}\(){gap}|<reference\s+(?:path|types)\s*=\s*");
    Regex::new(&format!(r#"(?:{keyword})["'`]([^"'`\n]+)["'`]"#)).expect("a valid pattern")
});

static GLOBAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bdeclare\s+(?:global|module)\b|///\s*<reference|\bexport\s+as\s+namespace\b")
        .expect("a valid pattern")
});

static MODULAR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:import|export)[\s{*'\x22]").expect("a valid pattern"));

pub fn is_script(path: &Path) -> bool {
    Language::for_path(path).is_some_and(|language| language.family == "javascript")
}

pub fn is_typescript(path: &Path) -> bool {
    is_script(path) && Language::for_path(path).is_some_and(|language| language.name != "javascript")
}

pub fn is_declaration_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(".d."))
}

pub fn declares_globals(text: &str) -> bool {
    let is_code = |at: usize| !is_comment(&text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at]);
    GLOBAL.find_iter(text).any(|found| is_code(found.start()))
}

/// Whether it has an import or export at its top. All that any other file declares is global.
pub fn is_module(file: &Parsed) -> bool {
    let root = file.tree().root_node();
    named_parts(root).any(|node| matches!(node.kind(), "import_statement" | "export_statement"))
        || (file.has_error() && MODULAR.is_match(file.text()))
}

impl Imports {
    pub fn of(path: &Path, source: &Source) -> Self {
        let (text, is_typescript) = (source.text(), is_typescript(path));
        let mut modules = Vec::new();
        let mut from = 0;
        while let Some(found) = SPECIFIER.captures_at(text, from) {
            let (whole, specifier) = (found.get_match(), &found[1]);
            let before = &text[source.line_range(source.line_of(whole.start())).start..whole.start()];
            let is_reference = whole.as_str().starts_with('<');
            // JSDoc can import types in JavaScript.
            let is_jsdoc_import =
                !is_typescript && (whole.as_str().starts_with("import") || before.contains("@import"));
            if is_comment(before) && !is_reference && !is_jsdoc_import {
                from = whole.start() + 1;
                continue;
            }
            let is_path = is_reference && whole.as_str().contains("path") && !specifier.starts_with(['.', '/']);
            let specifier = if is_path { format!("./{specifier}").into() } else { specifier.into() };
            let takes_names = whole.as_str().starts_with("from") && text[..whole.start()].trim_end().ends_with('}');
            modules.push(Module { specifier, at: whole.start(), may_take_whole: !takes_names });
            from = whole.end();
        }
        let is_common = !is_typescript && (text.contains("require(") || text.contains("exports"));
        // A namespace exports too, and such a file often holds nothing else.
        let looks_modular = MODULAR.is_match(text);
        let may_mislead = (is_typescript && text.contains("namespace "))
            || (is_declaration_file(path) && (!looks_modular || text.contains("module ")));
        let is_modular = match may_mislead {
            true => Parsed::new(path, source.clone()).is_some_and(|file| is_module(&file)),
            false => looks_modular,
        };
        let jsx_source = text.split_once("@jsxImportSource").and_then(|(_, rest)| rest.split_whitespace().next());
        Self {
            modules,
            is_global: declares_globals(text) || !(is_modular || is_common),
            asks_for_check: text.contains("@ts-check"),
            jsx_source: jsx_source.map(|name| name.trim_end_matches("*/").to_owned()),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        fn essence(it: &Imports) -> impl PartialEq {
            let modules = Vec::from_iter(it.modules.iter().map(|module| (&module.specifier, module.may_take_whole)));
            (modules, it.is_global, it.asks_for_check, &it.jsx_source)
        }
        essence(self) == essence(other)
    }
}

/// Whether what follows this start of a line is surely in a comment. Examples in comments are full of imports.
fn is_comment(before: &str) -> bool {
    let line = before.trim_start();
    let continues_block = line.strip_prefix('*').is_some_and(|rest| {
        let rest = rest.trim();
        !rest.is_empty() && !rest.starts_with("as ")
    });
    (line.starts_with("//") || line.starts_with("/*") || continues_block) && !line.contains("*/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(file: &str, text: &str) -> String {
        let imports = Imports::of(Path::new(file), &Source::new(text));
        let shown =
            imports.modules.iter().map(|it| format!("{}{}", it.specifier, if it.may_take_whole { "*" } else { "" }));
        Vec::from_iter(shown).join(" ")
    }

    #[test]
    fn every_form_of_import_is_found() {
        let text = "/// <reference path='a.ts' />\nimport {x} from 'b'; import 'c'\nexport\n * from\n\"d\"\n\
                    import e = require('e')\ntype F = import(/* f */ 'f').F\ndeclare module 'g' {}\nexport {x}from'h'";
        assert_eq!(found("a.ts", text), "./a.ts* b c* d* e* f* g* h");
    }

    #[test]
    fn comments_import_only_in_the_jsdoc_of_javascript() {
        let text =
            "/**\n * import {x} from 'a'\n * @type {import('b').B}\n */ import 'c'\n// from 'd'\nArray.from('e')";
        assert_eq!([found("a.ts", text), found("a.js", text)], ["c*", "b* c*"]);
    }
}
