//! The projects that are mutated.

use std::path::Path;

use super::dialect::{self, Dialect};
use super::judge::Judge;
use crate::client::samples::{self, Tree};

pub struct Sample {
    pub name: &'static str,
    /// How many mutants it has in each part.
    pub share: usize,
    pub tree: fn() -> Tree,
    pub dialect: &'static Dialect,
    pub judge: Judge,
    pub is_trusted: bool,
    pub has_old_errors: bool,
    /// Edits to its build files: a file, a text in it, and what takes that place.
    pub settings: &'static [(&'static str, &'static str, &'static str)],
    /// The build files of which any line may be changed.
    pub mangled: &'static [&'static str],
}

const PYRIGHT: Sample = Sample {
    name: "pyright",
    share: 170,
    tree: samples::python,
    dialect: &dialect::PYTHON,
    judge: Judge::Pyright,
    is_trusted: false,
    has_old_errors: false,
    settings: &[
        ("pyrightconfig.json", "{", r#"{"typeCheckingMode": "strict", "#),
        ("pyrightconfig.json", "{", r#"{"typeCheckingMode": "basic", "#),
        ("pyrightconfig.json", "{", r#"{"pythonVersion": "3.8", "#),
        ("pyrightconfig.json", "{", r#"{"pythonPlatform": "Linux", "#),
        ("pyrightconfig.json", "{", r#"{"reportUnusedImport": "error", "#),
        ("pyrightconfig.json", "{", r#"{"reportImplicitOverride": "error", "#),
        ("pyrightconfig.json", "{", r#"{"reportUnusedVariable": "warning", "#),
        ("pyrightconfig.json", "{", r#"{"enableTypeIgnoreComments": false, "#),
        ("pyrightconfig.json", "false", "true"),
    ],
    mangled: &[],
};

const TYPESCRIPT: Sample = Sample {
    name: "typescript",
    share: 60,
    tree: samples::typescript,
    dialect: &dialect::TYPESCRIPT,
    judge: Judge::Tsc,
    settings: &[
        ("tsconfig.json", r#""strict": true"#, r#""strict": false"#),
        ("tsconfig.json", r#""types""#, r#""exactOptionalPropertyTypes": true, "types""#),
        ("tsconfig.json", r#""types""#, r#""noImplicitReturns": true, "types""#),
        ("tsconfig.json", r#""types""#, r#""isolatedModules": true, "types""#),
        ("tsconfig.json", r#""types""#, r#""lib": ["es2022"], "types""#),
        ("tsconfig.json", "es2022", "es2016"),
        ("tsconfig.json", "es2022", "esnext"),
    ],
    mangled: &["tsconfig.json"],
    ..PYRIGHT
};

const HEADERS: Sample = Sample {
    name: "headers",
    share: 50,
    tree: samples::headers,
    dialect: &dialect::CPP,
    judge: Judge::Ninja,
    is_trusted: true,
    has_old_errors: false,
    settings: &[
        ("CMakeLists.txt", " bignum.cc", ""),
        ("CMakeLists.txt", " strtod.cc", ""),
        ("CMakeLists.txt", "STATIC", "SHARED"),
        ("CMakeLists.txt", "target_link_libraries(user sample)", ""),
        ("CMakeLists.txt", "add_library", "add_compile_options(-Wall -Werror)\nadd_library"),
        ("CMakeLists.txt", "add_library", "add_compile_options(-Wconversion -Werror)\nadd_library"),
        ("CMakeLists.txt", "add_library", "add_compile_definitions(Vector=1)\nadd_library"),
        ("CMakeLists.txt", "add_library", "set(CMAKE_CXX_STANDARD 20)\nadd_library"),
    ],
    mangled: &[],
};

/// The slowest first, so that two workers end together.
pub const ALL: &[Sample] = &[
    HEADERS,
    Sample {
        name: "modules",
        share: 80,
        tree: modules_with_a_fragment,
        settings: &[
            ("CMakeLists.txt", " src/rules.cppm", ""),
            ("CMakeLists.txt", " src/checks.cpp", ""),
            ("CMakeLists.txt", " src/close.cpp", ""),
            ("CMakeLists.txt", "STANDARD 20", "STANDARD 23"),
            ("CMakeLists.txt", "STANDARD 20", "STANDARD 17"),
            ("CMakeLists.txt", "PUBLIC FILE_SET", "PRIVATE FILE_SET"),
            ("CMakeLists.txt", "PUBLIC include", "PRIVATE include"),
            ("CMakeLists.txt", "PUBLIC include", "PUBLIC src"),
        ],
        ..HEADERS
    },
    Sample {
        name: "go",
        share: 150,
        tree: go_with_crossing_tests,
        dialect: &dialect::GO,
        judge: Judge::Go,
        settings: &[
            ("go.mod", "go 1.24", "go 1.17"),
            ("go.mod", "go 1.24", "go 1.20"),
            ("go.mod", "go 1.24", "go 1.22"),
            ("go.mod", "go 1.24", "go 1.25"),
            ("go.mod", "test/image", "test/picture"),
            ("go.mod", "\ngo ", "\nreplace example.test/absent => ./absent\n\ngo "),
            ("go.mod", "\ngo ", "\nrequires\n\ngo "),
        ],
        ..PYRIGHT
    },
    Sample {
        name: "old-errors",
        share: 50,
        tree: samples::wide_python,
        has_old_errors: true,
        settings: &[
            ("pyrightconfig.json", "{}", r#"{"typeCheckingMode": "basic"}"#),
            ("pyrightconfig.json", "{}", r#"{"reportMissingImports": false}"#),
            ("pyrightconfig.json", "{}", r#"{"reportUnusedImport": true}"#),
            ("pyrightconfig.json", "{}", r#"{"pythonVersion": "3.13"}"#),
        ],
        ..PYRIGHT
    },
    PYRIGHT,
    Sample {
        name: "mypy",
        share: 100,
        tree: checked_by_mypy,
        judge: Judge::Mypy,
        is_trusted: true,
        settings: &[
            ("mypy.ini", "strict = True", "strict = False"),
            ("mypy.ini", "strict = True", "strict = True\ndisallow_any_explicit = True"),
            ("mypy.ini", "strict = True", "strict = True\nwarn_unreachable = True"),
            ("mypy.ini", "strict = True", "strict = True\nenable_error_code = explicit-override"),
            ("mypy.ini", "files = itsdangerous", "files = itsdangerous/exc.py"),
            ("mypy.ini", "files = itsdangerous", "files = absent"),
        ],
        ..PYRIGHT
    },
    Sample {
        name: "rust",
        share: 120,
        tree: rust_workspace,
        dialect: &dialect::RUST,
        judge: Judge::Cargo,
        is_trusted: true,
        has_old_errors: false,
        settings: &[
            ("Cargo.toml", "2021", "2015"),
            ("Cargo.toml", "2021", "2018"),
            ("Cargo.toml", "[features]", "[features]\ndefault = [\"track-source\"]"),
            ("Cargo.toml", "[features]", "[lints.rust]\nmissing_debug_implementations = \"deny\"\n\n[features]"),
            ("user/Cargo.toml", "ec4rs =", "# ec4rs ="),
            ("user/Cargo.toml", "\"..\"", "\"..\", features = [\"track-source\"]"),
            ("user/Cargo.toml", "\"..\"", "\"..\", features = [\"absent\"]"),
        ],
        mangled: &["Cargo.toml", "user/Cargo.toml"],
    },
    TYPESCRIPT,
    Sample {
        name: "monorepo",
        share: 220,
        tree: || samples::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("integration/samples/depot")),
        settings: &[
            ("tsconfig.base.json", r#""types""#, r#""noUnusedLocals": true, "types""#),
            ("tsconfig.base.json", r#""types""#, r#""erasableSyntaxOnly": true, "types""#),
            ("tsconfig.base.json", "units/src/index.ts", "units/src/mass.ts"),
            ("packages/stock/tsconfig.json", r#"["src"]"#, r#"["src/index.ts"]"#),
            ("apps/desk/tsconfig.json", r#"["src"]"#, r#"["src/main.ts"]"#),
            ("packages/stock/src/limits.json", "40", r#""40""#),
            ("packages/stock/src/limits.json", "900", "950"),
        ],
        mangled: &["tsconfig.base.json", "apps/desk/tsconfig.json", "packages/stock/src/limits.json"],
        ..TYPESCRIPT
    },
];

/// Its tests import packages that the code does not, and so can close a cycle.
fn go_with_crossing_tests() -> Tree {
    let mut tree = samples::wide_go();
    for (package, other) in [("jpeg", "png"), ("png", "jpeg"), ("draw", "png")] {
        let test = format!("package {package}\n\nimport \"example.test/image/{other}\"\n\nvar _ = {other}.Encode\n");
        tree.insert(format!("{package}/crossing_test.go"), test);
    }
    tree
}

/// The fragment's bodies are sealed, and mean something only where it is included.
fn modules_with_a_fragment() -> Tree {
    let mut tree = samples::modules();
    let fragment = "static int opening(ledger::Journal& journal) {\n    return journal.length();\n}\n\n\
                    static bool is_blank(ledger::Journal& journal) {\n    return opening(journal) == 0;\n}\n";
    tree.insert("src/opening.inl".into(), fragment.into());
    let user = tree.get_mut("src/main.cpp").unwrap();
    *user = user.replace("int main", "#include \"opening.inl\"\n\nint main");
    tree
}

fn checked_by_mypy() -> Tree {
    let mut tree = samples::python();
    tree.remove("pyrightconfig.json");
    tree.insert("mypy.ini".into(), "[mypy]\nfiles = itsdangerous\nstrict = True\nwarn_unused_ignores = False\n".into());
    tree
}

/// The crate ec4rs with its features, a stand-in for its optional dependency, and a program that uses it.
fn rust_workspace() -> Tree {
    let mut tree = samples::rust();
    let library = "\n[features]\nallow-empty-values = []\ntrack-source = []\n\n[dependencies]\n\
                   language-tags = { path = \"tags\", optional = true }\n\n[workspace]\nmembers = [\"user\"]\n";
    tree.get_mut("Cargo.toml").unwrap().push_str(library);
    tree.insert("tags/Cargo.toml".into(), "[package]\nname = \"language-tags\"\nedition = \"2021\"\n".into());
    let tags = "#[derive(Clone, PartialEq, Eq, Hash, Debug)]\npub struct LanguageTag(String);\n\n\
                #[derive(Debug)]\npub enum ParseError {\n    EmptySubtag,\n}\n\n\
                impl LanguageTag {\n    pub fn primary_language(&self) -> &str {\n        &self.0[..2]\n    }\n\n    \
                pub fn region(&self) -> Option<&str> {\n        self.0.get(3..)\n    }\n}\n\n\
                impl std::str::FromStr for LanguageTag {\n    type Err = ParseError;\n    \
                fn from_str(text: &str) -> Result<Self, ParseError> {\n        Ok(Self(text.into()))\n    }\n}\n\n\
                impl std::fmt::Display for LanguageTag {\n    \
                fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {\n        out.write_str(&self.0)\n    }\n}\n";
    tree.insert("tags/src/lib.rs".into(), tags.into());
    let user = "[package]\nname = \"user\"\nedition = \"2021\"\n\n[dependencies]\nec4rs = { path = \"..\" }\n";
    tree.insert("user/Cargo.toml".into(), user.into());
    let program = "use ec4rs::property::{IndentStyle, TabWidth};\nuse ec4rs::{ConfigFiles, Error, Properties, PropertiesSource};\n\n\
                   fn main() -> Result<(), Error> {\n    let mut all: Properties = ec4rs::properties_of(\"a.rs\")?;\n    \
                   ConfigFiles::open(\"b.rs\", Some(\"c\"))?.apply_to(&mut all, \"b.rs\")?;\n    all.use_fallbacks();\n    \
                   all.insert(TabWidth::Value(4));\n    let style = all.get_raw::<IndentStyle>().filter_unset().into_str();\n    \
                   println!(\"{style} {} {}\", all.iter().count(), ec4rs::version::STRING);\n    Ok(())\n}\n";
    tree.insert("user/src/main.rs".into(), program.into());
    tree
}
