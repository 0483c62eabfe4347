//! Languages beyond the built-in ones, from the grammar libraries in one folder. Nothing here downloads.

mod comments;
mod definitions;
mod kinds;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tree_sitter_language_pack::{LanguageRegistry, detect_language_from_path};

use super::language::{Hooks, Nodes};
use super::{Conventions, Language};

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Names the folder of grammars for the life of the process. It is listed at first need.
pub fn use_folder(folder: PathBuf) {
    FOLDER.get_or_init(|| folder);
}

/// The names of the grammars in a folder.
pub fn installed(folder: &Path) -> Vec<String> {
    let mut names = registry(folder).available_languages();
    // The registry also lists aliases, which have no file.
    names.retain(|name| library(folder, name).is_file());
    names
}

pub fn library(folder: &Path, name: &str) -> PathBuf {
    folder.join(tree_sitter_language_pack::registry::library_file_name(name))
}

/// The name of the pack's grammar for this file, installed or not.
pub fn name_for(path: &Path) -> Option<&'static str> {
    detect_language_from_path(path.file_name()?.to_str()?)
}

/// Fails for a library that is damaged, or made for another platform or tree-sitter.
pub fn load(folder: &Path, name: &str) -> Result<tree_sitter::Language, Box<dyn std::error::Error + Send + Sync>> {
    let grammar = registry(folder).get_language(name)?;
    tree_sitter::Parser::new().set_language(&grammar)?;
    Ok(grammar)
}

fn registry(folder: &Path) -> LanguageRegistry {
    let registry = LanguageRegistry::with_libs_dir(folder.to_owned());
    registry.add_extra_libs_dir(folder.to_owned());
    registry
}

pub(super) fn language_for(path: &Path) -> Option<&'static Language> {
    static LANGUAGES: OnceLock<BTreeMap<String, OnceLock<Option<Language>>>> = OnceLock::new();
    let (folder, name) = (FOLDER.get()?, name_for(path)?);
    let languages = LANGUAGES.get_or_init(|| installed(folder).into_iter().map(|n| (n, OnceLock::new())).collect());
    let load = || load(folder, name).inspect_err(|error| tracing::warn!("the grammar {name} is unusable: {error}"));
    languages.get(name)?.get_or_init(|| load().ok().map(|grammar| describe(name, grammar))).as_ref()
}

/// The row that a built-in language has written out, read off the grammar. It lives as long as the process.
fn describe(name: &'static str, grammar: tree_sitter::Language) -> Language {
    let (line_comment, block_comment) = comments::marks(&grammar);
    let nodes = Nodes {
        blocks: kinds::matching(&grammar, kinds::is_block),
        groups: kinds::matching(&grammar, kinds::is_statement_list),
        strings: kinds::matching(&grammar, kinds::is_string),
        wrappers: kinds::matching(&grammar, kinds::is_wrapper),
        ..Nodes::DEFAULT
    };
    let query = definitions::query(&grammar).leak();
    Language {
        conventions: Conventions { line_comment, block_comment, ..Conventions::DEFAULT },
        nodes,
        hooks: Hooks { refine: Some(definitions::refine), body: Some(definitions::body), ..Hooks::default() },
        ..Language::new(name, grammar, query)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Parsed;
    use crate::text::Source;

    /// Reads `code` with a grammar of which nothing is known beforehand.
    fn parse(grammar: impl Into<tree_sitter::Language>, code: &str) -> Parsed {
        let language = Box::leak(Box::new(describe("unknown", grammar.into())));
        Parsed::with_language(language, Source::new(code.to_owned()))
    }

    #[track_caller]
    fn check(grammar: impl Into<tree_sitter::Language>, code: &str, expected: &str) {
        let parsed = parse(grammar, code);
        let outline = parsed.outline();
        let line = |symbol: &crate::syntax::Symbol| format!("{} {}", symbol.kind, outline.target(symbol));
        assert_eq!(outline.symbols().iter().map(line).collect::<Vec<_>>().join(", "), expected);
    }

    #[test]
    fn definitions_are_found_by_the_names_of_their_nodes() {
        let java = "class A { int n; A() {} int f(int p) { int local = g(p); return local; } }\nenum E { X }\n";
        check(tree_sitter_java_orchard::LANGUAGE, java, "class A, field A.n, method A.A, method A.f, enum E");
        let rust = "mod m { struct S; trait T { fn f(&self); } }\nconst C: u8 = 1;\nfn g() { f(); }\n";
        check(
            tree_sitter_rust::LANGUAGE,
            rust,
            "module m, struct m.S, interface m.T, method m.T.f, variable C, function g",
        );
        check(
            tree_sitter_c::LANGUAGE,
            "struct p { int x; };\nstruct p *f(void) {}\n",
            "struct p, field p.x, function f",
        );
        check(tree_sitter_ruby::LANGUAGE, "class A\n  def f\n    1\n  end\nend\n", "class A, method A.f");
        check(tree_sitter_python::LANGUAGE, "class A:\n    def f(self): ...\n", "class A, method A.f");
    }

    #[test]
    fn a_function_is_named_by_its_path_or_by_what_holds_it() {
        let code = "local M = {}\nfunction M.f() local x = 1 end\nfunction M:g() end\nM.h = function() end\nrun(function() end)\n";
        check(tree_sitter_lua::LANGUAGE, code, "variable M, function M.f, function M.g, function M.h");
    }

    #[test]
    fn a_body_is_known_only_between_delimiters() {
        let body = |parsed: Parsed| {
            let body = parsed.outline().symbols()[0].body.clone();
            body.map(|body| parsed.text()[body.range].to_owned())
        };
        assert_eq!(body(parse(tree_sitter_rust::LANGUAGE, "fn f() { 1 }")).as_deref(), Some(" 1 "));
        assert_eq!(body(parse(tree_sitter_lua::LANGUAGE, "function f(a) return a end")).as_deref(), Some(" return a "));
        assert_eq!(body(parse(tree_sitter_python::LANGUAGE, "def f():\n    return {}\n")), None);
    }

    #[test]
    fn comment_marks_are_found_by_trying_them() {
        assert_eq!(comments::marks(&tree_sitter_lua::LANGUAGE.into()), ("--", Some(("--[[", "]]"))));
        assert_eq!(comments::marks(&tree_sitter_python::LANGUAGE.into()), ("#", None));
        assert_eq!(comments::marks(&tree_sitter_go::LANGUAGE.into()), ("//", Some(("/*", "*/"))));
    }
}
