//! The few pieces of code that a mutant cannot take from its sample.

use super::kinds::{self, Kind};
use super::mutator::MARK;

pub struct Dialect {
    pub extensions: &'static [&'static str],
    /// The first takes the argument `0`.
    pub parameters: &'static [&'static str],
    pub statements: &'static [&'static str],
    /// Top-level definitions of `NAME`.
    pub definitions: &'static [&'static str],
    /// Types and values to put in the place of others.
    pub types: &'static [&'static str],
    pub import: &'static str,
    /// A statement by which the first file imports the second.
    pub import_of: fn(&str, &str) -> String,
    /// A path at which a new file may take an import away from this one.
    pub rival_of: fn(&str) -> String,
    /// The text by which the build takes this file in, and one by which it takes the marked name too.
    pub listing_of: fn(&str) -> Option<[String; 2]>,
    pub own_kinds: &'static [Kind],
}

pub const GO: Dialect = Dialect {
    extensions: &["go"],
    parameters: &["extra int", "extra ...int"],
    statements: &["panic(\"later\")", "_ = 1", "return", "unused := 1"],
    definitions: &["func NAME() {}", "var NAME = 1", "type NAME struct{}"],
    types: &["string", "int", "any", "[]byte"],
    import: r#"(?m)^\t"[\w./]+"$"#,
    import_of: |_, to| format!("import _ \"{}\"", format!("example.test/image/{to}").rsplit_once('/').unwrap().0),
    rival_of: |file| file.replace(".go", "_linux.go"),
    listing_of: |_| None,
    own_kinds: &[],
};

pub const PYTHON: Dialect = Dialect {
    extensions: &["py"],
    parameters: &["extra: int", "extra: int = 0"],
    statements: &["raise NotImplementedError", "print(1)", "return 1", "pass"],
    definitions: &["def NAME() -> None: ...", "NAME = 1", "class NAME: ..."],
    types: &["str", "int", "None", "bytes"],
    import: r"(?m)^(from|import) .*$",
    import_of: |_, to| {
        format!("from {} import *", to.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', "."))
    },
    rival_of: |file| file.replace(".py", "/__init__.py"),
    listing_of: |_| None,
    own_kinds: &[],
};

pub const TYPESCRIPT: Dialect = Dialect {
    extensions: &["ts"],
    parameters: &["extra: number", "extra?: number"],
    statements: &["throw new Error()", "void 0", "return 1", "return"],
    definitions: &["export function NAME() {}", "export const NAME = 1", "export interface NAME { extra: 1 }"],
    types: &["string", "number", "void", "unknown"],
    import: r"(?m)^import .*'$",
    import_of: |from, to| {
        let up = "../".repeat(from.matches('/').count());
        format!("import * as extra from './{up}{}'", to.trim_end_matches(".ts"))
    },
    rival_of: |file| match file.strip_suffix("/index.ts") {
        // No program would take a file beside `src`, so `tsc` could not judge it.
        Some(folder) if !folder.ends_with("src") => format!("{folder}.ts"),
        _ => file.replace(".ts", "/index.ts"),
    },
    listing_of: |_| None,
    own_kinds: &[],
};

pub const RUST: Dialect = Dialect {
    extensions: &["rs"],
    parameters: &["_extra: u8"],
    statements: &["todo!();", "let _ = 1;", "return;", "drop(self);"],
    definitions: &["pub fn NAME() {}", "pub const NAME: u8 = 1;", "pub struct NAME;"],
    types: &["u8", "String", "bool", "()"],
    import: r"(?m)^use .*;$",
    import_of: |_, to| format!("use crate::{}::*;", stem(to)),
    rival_of: |file| file.replace(".rs", "/mod.rs"),
    listing_of: |file| Some(stem(file)).map(|it| [format!("mod {it};"), format!("mod {it};\npub mod {it}{MARK};")]),
    own_kinds: &[],
};

pub const CPP: Dialect = Dialect {
    extensions: &["cc", "cpp", "cppm", "h", "inl"],
    parameters: &["int extra", "int extra = 0"],
    statements: &["throw 1;", "(void)0;", "return {};", "return;"],
    definitions: &["inline void NAME() {}", "constexpr int NAME = 1;", "struct NAME {};"],
    types: &["int", "char*", "void", "bool"],
    import: r"(?m)^(#include|import|export import) .*$",
    import_of: |_, to| match to.ends_with(".cppm") {
        true => format!("import {};", stem(to)),
        false => format!("#include \"{}.h\"", stem(to)),
    },
    rival_of: |file| file.replace("include/", "src/"),
    listing_of: |file| {
        let entry = |file: &str| {
            if file.ends_with(".h") { format!("#include \"{}.h\"\n", stem(file)) } else { format!(" {file}") }
        };
        Some([entry(file), entry(file) + &entry(&marked(file))])
    },
    own_kinds: kinds::OF_THE_LINK,
};

pub fn stem(file: &str) -> &str {
    file.rsplit('/').next().unwrap().split('.').next().unwrap()
}

pub fn marked(file: &str) -> String {
    let at = file.rfind('/').map_or(0, |slash| slash + 1) + stem(file).len();
    format!("{}{MARK}{}", &file[..at], &file[at..])
}
