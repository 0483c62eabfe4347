//! How each language's usual tools group and sort imports.

use crate::syntax::{ImportRank, Origin};

pub const PYTHON_STANDARD_LIBRARY: &str = include_str!("python_standard_library.txt");

fn rank(is_standard: bool, is_local: bool, form: u8) -> ImportRank {
    let origin = match (is_standard, is_local) {
        (true, _) => Origin::Standard,
        (_, true) => Origin::Local,
        _ => Origin::Package,
    };
    ImportRank { origin, form }
}

pub fn c(_: &str, statement: &str) -> ImportRank {
    let is_quoted = statement.contains('"');
    rank(false, is_quoted, is_quoted.into())
}

pub fn go(module: &str, _: &str) -> ImportRank {
    rank(module.split('/').next().is_some_and(|host| !host.contains('.')), false, 0)
}

pub fn java(module: &str, statement: &str) -> ImportRank {
    let is_static = statement.split_whitespace().nth(1) == Some("static");
    rank(!is_static && (module.starts_with("java.") || module.starts_with("javax.")), is_static, is_static.into())
}

pub fn javascript(module: &str, _: &str) -> ImportRank {
    rank(module.starts_with("node:"), module.starts_with('.'), module.starts_with('.').into())
}

pub fn python(module: &str, statement: &str) -> ImportRank {
    let is_standard = PYTHON_STANDARD_LIBRARY.split_whitespace().any(|own| module.split('.').next() == Some(own));
    let is_relative = module.starts_with('.');
    rank(is_standard, is_relative, u8::from(statement.starts_with("from")) + u8::from(is_relative))
}

pub fn ruby(_: &str, statement: &str) -> ImportRank {
    let is_relative = statement.starts_with("require_relative");
    rank(false, is_relative, is_relative.into())
}

pub fn rust(module: &str, statement: &str) -> ImportRank {
    let root = module.split("::").next().unwrap_or_default();
    let is_local = matches!(root, "crate" | "self" | "super");
    // rustfmt puts these two first.
    let form = ["self", "super"].iter().position(|first| *first == root).unwrap_or(2) as u8;
    rank(matches!(root, "std" | "core" | "alloc"), is_local, form + if statement.starts_with("pub") { 3 } else { 0 })
}
