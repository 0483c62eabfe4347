//! Seeded edits of the kinds that an agent makes, of which about half break something.

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project, text};

/// The few pieces of code that a mutant cannot take from the project.
pub struct Dialect {
    extensions: &'static [&'static str],
    parameters: &'static [&'static str],
    statements: &'static [&'static str],
    /// Top-level definitions of `NAME`.
    definitions: &'static [&'static str],
    /// Types and values to put in the place of others.
    types: &'static [&'static str],
    import: &'static str,
    /// A statement that imports one of the project's files.
    import_of: fn(&str) -> String,
    /// Whether the file can go or move without a change to the build's own description.
    is_unlisted: fn(&str) -> bool,
    own_kinds: &'static [Kind],
}

pub const GO: Dialect = Dialect {
    extensions: &["go"],
    parameters: &["extra int", "extra ...int"],
    statements: &["panic(\"later\")", "_ = 1", "return", "unused := 1"],
    definitions: &["func NAME() {}", "var NAME = 1", "type NAME struct{}"],
    types: &["string", "int", "any", "[]byte"],
    import: r#"(?m)^\t"[\w./]+"$"#,
    import_of: |to| format!("import _ \"{}\"", format!("example.test/image/{to}").rsplit_once('/').unwrap().0),
    is_unlisted: |_| true,
    own_kinds: &[],
};

pub const PYTHON: Dialect = Dialect {
    extensions: &["py"],
    parameters: &["extra: int", "extra: int = 0"],
    statements: &["raise NotImplementedError", "print(1)", "return 1", "pass"],
    definitions: &["def NAME() -> None: ...", "NAME = 1", "class NAME: ..."],
    types: &["str", "int", "None", "bytes"],
    import: r"(?m)^(from|import) .*$",
    import_of: |to| format!("from . import {}", to.rsplit('/').next().unwrap().trim_end_matches(".py")),
    is_unlisted: |_| true,
    own_kinds: &[],
};

pub const TYPESCRIPT: Dialect = Dialect {
    extensions: &["ts"],
    parameters: &["extra: number", "extra?: number"],
    statements: &["throw new Error()", "console.log(1)", "return 1", "return"],
    definitions: &["export function NAME() {}", "export const NAME = 1", "export interface NAME { extra: 1 }"],
    types: &["string", "number", "void", "unknown"],
    import: r"(?m)^import .*'$",
    import_of: |to| format!("import * as extra from './{}'", to.trim_end_matches(".ts")),
    is_unlisted: |_| true,
    own_kinds: &[],
};

pub const CPP: Dialect = Dialect {
    extensions: &["cc", "cpp", "cppm", "h"],
    parameters: &["int extra", "int extra = 0"],
    statements: &["throw 1;", "(void)0;", "return {};", "return;"],
    definitions: &["inline void NAME() {}", "constexpr int NAME = 1;", "struct NAME {};"],
    types: &["int", "char*", "void", "bool"],
    import: r"(?m)^(#include|import|export import) .*$",
    import_of: |to| match to.rsplit('/').next().unwrap().split_once('.').unwrap() {
        (module, "cppm") => format!("import {module};"),
        (stem, _) => format!("#include \"{stem}.h\""),
    },
    is_unlisted: |path| path.ends_with(".h"),
    own_kinds: &[
        ("a function deleted", 3, Mutator::function_deletion),
        ("a function copied", 2, Mutator::copy),
        ("a function added", 4, Mutator::new_function),
        ("a function's linkage", 2, Mutator::linkage),
    ],
};

pub struct Mutant {
    pub kind: &'static str,
    pub steps: Vec<Value>,
    pub result: Tree,
}

impl Mutant {
    pub fn diff(&self, original: &Tree) -> String {
        let paths: std::collections::BTreeSet<_> = original.keys().chain(self.result.keys()).collect();
        let diff = |path: &String| match (original.get(path), self.result.get(path)) {
            (Some(old), Some(new)) => {
                similar::TextDiff::from_lines(old, new).unified_diff().context_radius(1).header(path, path).to_string()
            }
            (_, new) => format!("{} {path}\n", if new.is_some() { "created" } else { "deleted" }),
        };
        paths.into_iter().map(diff).collect()
    }
}

type Kind = (&'static str, usize, fn(&mut Mutator) -> Option<Vec<Value>>);

/// Each with its weight.
const KINDS: &[Kind] = &[
    ("a line", 4, Mutator::line),
    ("a definition", 4, Mutator::definition),
    ("a body", 2, Mutator::body),
    ("a parameter", 2, Mutator::parameter),
    ("a deletion", 2, Mutator::deletion),
    ("an import", 2, Mutator::import),
    ("a rename in every file", 3, Mutator::rename),
    ("a symbol moved", 1, Mutator::relocation),
    ("a file", 1, Mutator::file),
    ("several", 2, Mutator::several),
];

/// Those that change what other files can see.
const OF_DECLARATIONS: &[Kind] = &[
    ("a parameter", 3, Mutator::parameter),
    ("a deletion", 2, Mutator::deletion),
    ("a type", 5, Mutator::retyping),
    ("a definition", 3, Mutator::definition),
    ("a rename in one file", 2, Mutator::local_rename),
    ("a name that is taken", 2, Mutator::addition),
    ("an import", 1, Mutator::import),
];

#[derive(Clone)]
struct Symbol {
    file: String,
    name: String,
    target: String,
    is_function: bool,
}

/// Learns what each mutant leads to from a dryfit that checks nothing, on a copy of its own.
pub struct Mutator {
    original: Tree,
    dialect: &'static Dialect,
    dice: Rng,
    files: Vec<String>,
    symbols: Vec<Symbol>,
    splicer: Dryfit,
    copy: Project,
}

impl Iterator for Mutator {
    type Item = Mutant;

    fn next(&mut self) -> Option<Mutant> {
        Some(self.one_of(KINDS))
    }
}

impl Mutator {
    pub fn of_declaration(&mut self) -> Mutant {
        self.one_of(OF_DECLARATIONS)
    }

    fn one_of(&mut self, kinds: &[Kind]) -> Mutant {
        loop {
            let (kind, steps) = self.any_kind(kinds);
            let Some(steps) = steps else { continue };
            if self.splicer.edit(steps.clone()).status() == "applied" {
                let result = samples::read(&self.copy.root);
                samples::reset(&self.copy, &self.original);
                return Mutant { kind, steps, result };
            }
        }
    }

    pub fn new(original: &Tree, dialect: &'static Dialect, seed: u64) -> Self {
        let copy = Project::new(&[]);
        samples::reset(&copy, original);
        let mut splicer = copy.start_without_servers(&["--check", "off"]);
        let is_code = |path: &&String| dialect.extensions.contains(&path.rsplit('.').next().unwrap());
        let files: Vec<String> = original.keys().filter(is_code).cloned().collect();
        let mut symbols = Vec::new();
        for file in &files {
            let outline = splicer.data("list_symbols", json!({"file": file}));
            let listed = outline["symbols"].as_array().unwrap().iter().filter(|symbol| symbol["kind"] != "module");
            symbols.extend(listed.map(|symbol| Symbol {
                file: file.clone(),
                name: symbol["name"].as_str().unwrap().to_owned(),
                target: symbol["target"].as_str().unwrap().to_owned(),
                is_function: symbol["kind"] == "function" || symbol["kind"] == "method",
            }));
        }
        Self { original: original.clone(), dialect, dice: Rng::with_seed(seed), files, symbols, splicer, copy }
    }

    fn any_kind(&mut self, kinds: &[Kind]) -> (&'static str, Option<Vec<Value>>) {
        let kinds = kinds.iter().chain(self.dialect.own_kinds);
        let weighted: Vec<&Kind> = kinds.flat_map(|kind| std::iter::repeat_n(kind, kind.1)).collect();
        let (name, _, make) = self.dice.choice(weighted).unwrap();
        (name, make(self))
    }

    fn line(&mut self) -> Option<Vec<Value>> {
        let file = self.any_file();
        let old = &self.original[&file];
        Some(vec![text(&file, old, &with_a_line_changed(old, &mut self.dice)?)])
    }

    fn definition(&mut self) -> Option<Vec<Value>> {
        let symbol = self.any_symbol();
        let changed = with_a_line_changed(&self.source(&symbol), &mut self.dice)?;
        Some(vec![step("replace_symbol", &symbol, &changed)])
    }

    fn body(&mut self) -> Option<Vec<Value>> {
        let op = self.dice.choice(["replace_function_body", "prepend_to_body", "append_to_body"])?;
        Some(vec![step(op, &self.any_function(), self.dice.choice(self.dialect.statements)?)])
    }

    fn parameter(&mut self) -> Option<Vec<Value>> {
        let symbol = self.any_function();
        if self.dice.bool() {
            return Some(vec![step("add_parameter", &symbol, self.dice.choice(self.dialect.parameters)?)]);
        }
        let source = self.source(&symbol);
        let name = self.dice.choice(words(source.split_once('(')?.1.lines().next()?))?;
        Some(vec![json!({"op": "remove_parameter", "file": symbol.file, "target": symbol.target, "match": name})])
    }

    fn deletion(&mut self) -> Option<Vec<Value>> {
        Some(vec![delete(&self.any_symbol())])
    }

    /// Puts another type in the place of a word in a definition's first line.
    fn retyping(&mut self) -> Option<Vec<Value>> {
        let symbol = self.any_symbol();
        let source = self.source(&symbol);
        let after_name = source.find(&symbol.name)? + symbol.name.len();
        let old = self.dice.choice(words(source[after_name..].lines().next()?))?;
        let (start, mut changed) = (old.as_ptr().addr() - source.as_ptr().addr(), source.clone());
        changed.replace_range(start..start + old.len(), self.dice.choice(self.dialect.types)?);
        Some(vec![step("replace_symbol", &symbol, &changed)])
    }

    fn local_rename(&mut self) -> Option<Vec<Value>> {
        let Symbol { file, name, .. } = self.any_symbol();
        let mut steps = self.replace_everywhere(&format!(r"\b{}\b", regex::escape(&name)), &format!("{name}2"));
        steps.retain(|step| step["file"] == file);
        Some(steps).filter(|steps| !steps.is_empty())
    }

    /// Defines a name that some other file uses.
    fn addition(&mut self) -> Option<Vec<Value>> {
        let (file, other) = (self.any_file(), self.any_file());
        let name = self.dice.choice(words(&self.original[&other]))?;
        let content = self.dice.choice(self.dialect.definitions)?.replace("NAME", name);
        Some(vec![json!({"op": "add_top_level", "file": file, "content": content})])
    }

    fn function_deletion(&mut self) -> Option<Vec<Value>> {
        Some(vec![delete(&self.any_function())])
    }

    fn copy(&mut self) -> Option<Vec<Value>> {
        let (function, neighbour) = (self.any_function(), self.any_function());
        Some(vec![step("insert_after", &neighbour, &self.source(&function))])
    }

    /// Declared or defined beside one function, and perhaps called by another, which need not see it.
    fn new_function(&mut self) -> Option<Vec<Value>> {
        let (neighbour, caller) = (self.any_function(), self.any_function());
        let code = self.dice.choice([
            "int fresh_one();",
            "int fresh_one() { return 1; }",
            "inline int fresh_one() { return 1; }",
        ])?;
        let caller = if self.dice.bool() { &neighbour } else { &caller };
        let call = (self.dice.u8(..4) > 0).then(|| step("prepend_to_body", caller, "fresh_one();"));
        Some(call.into_iter().chain([step("insert_before", &neighbour, code)]).collect())
    }

    fn linkage(&mut self) -> Option<Vec<Value>> {
        let function = self.any_function();
        let source = self.source(&function);
        let changed = match ["static ", "inline ", "constexpr "].into_iter().find(|word| source.contains(word)) {
            Some(word) => source.replacen(word, "", 1),
            None => format!("{} {source}", self.dice.choice(["static", "inline", "extern \"C\""])?),
        };
        Some(vec![step("replace_symbol", &function, &changed)])
    }

    fn import(&mut self) -> Option<Vec<Value>> {
        let (file, other) = (self.any_file(), self.any_file());
        if self.dice.bool() {
            return Some(vec![json!({"op": "add_import", "file": file, "content": (self.dialect.import_of)(&other)})]);
        }
        let imports: Vec<_> = Regex::new(self.dialect.import).unwrap().find_iter(&self.original[&file]).collect();
        Some(vec![json!({"op": "remove_import", "file": file, "match": self.dice.choice(imports)?.as_str().trim()})])
    }

    /// One time in three it overlooks a file.
    fn rename(&mut self) -> Option<Vec<Value>> {
        let name = self.any_symbol().name;
        let mut steps = self.replace_everywhere(&format!(r"\b{}\b", regex::escape(&name)), &format!("{name}2"));
        if steps.len() > 1 && self.dice.u8(..3) == 0 {
            steps.remove(self.dice.usize(..steps.len()));
        }
        Some(steps)
    }

    fn relocation(&mut self) -> Option<Vec<Value>> {
        let (symbol, neighbour) = (self.any_symbol(), self.any_symbol());
        Some(vec![step("insert_after", &neighbour, &self.source(&symbol)), delete(&symbol)])
    }

    /// Deletes a file, or gives it another name with or without those who import it.
    fn file(&mut self) -> Option<Vec<Value>> {
        let file = Some(self.any_file()).filter(|file| (self.dialect.is_unlisted)(file))?;
        let stem = file.rsplit('/').next()?.split('.').next()?;
        let renamed = file.replace(&format!("{stem}."), &format!("new_{stem}."));
        let moved = json!({"op": "move_file", "file": file, "target": renamed});
        Some(match self.dice.u8(..4) {
            0 => vec![json!({"op": "delete_file", "file": file})],
            1 => vec![moved],
            _ => {
                let import = format!(r#"(from \.|#include "){stem}( import|\.h")"#);
                [self.replace_everywhere(&import, &format!("${{1}}new_{stem}$2")), vec![moved]].concat()
            }
        })
    }

    fn several(&mut self) -> Option<Vec<Value>> {
        let parts: Option<Vec<_>> = (0..self.dice.usize(2..4)).map(|_| self.any_kind(KINDS).1).collect();
        Some(parts?.concat())
    }

    fn replace_everywhere(&self, pattern: &str, replacement: &str) -> Vec<Value> {
        let pattern = Regex::new(pattern).unwrap();
        let texts = self.files.iter().map(|file| (file, &self.original[file])).filter(|(_, old)| pattern.is_match(old));
        texts.map(|(file, old)| text(file, old, &pattern.replace_all(old, replacement))).collect()
    }

    fn any_file(&mut self) -> String {
        self.dice.choice(&self.files).unwrap().clone()
    }

    fn any_symbol(&mut self) -> Symbol {
        self.dice.choice(&self.symbols).unwrap().clone()
    }

    fn any_function(&mut self) -> Symbol {
        std::iter::repeat_with(|| self.any_symbol()).find(|symbol| symbol.is_function).unwrap()
    }

    fn source(&mut self, symbol: &Symbol) -> String {
        let read = self.splicer.data("read_symbol", json!({"file": symbol.file, "target": symbol.target}));
        read["text"].as_str().unwrap().to_owned()
    }
}

fn step(op: &str, symbol: &Symbol, content: &str) -> Value {
    json!({"op": op, "file": symbol.file, "target": symbol.target, "content": content})
}

fn delete(symbol: &Symbol) -> Value {
    json!({"op": "delete_symbol", "file": symbol.file, "target": symbol.target})
}

/// With a line of code dropped, doubled or swapped with the next, or one of its words replaced.
fn with_a_line_changed(text: &str, dice: &mut Rng) -> Option<String> {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let is_code = |line: &str| line.contains(['=', '(', '{', '}', ';', '#']) && !line.trim_start().starts_with("//");
    let at = dice.choice((0..lines.len()).filter(|&at| is_code(&lines[at])).collect::<Vec<_>>())?;
    let line = lines[at].clone();
    match dice.u8(..8) {
        0 => lines[at].clear(),
        1 => lines.insert(at, line),
        2 if at + 1 < lines.len() => lines.swap(at, at + 1),
        _ => {
            let nearby = lines[at.saturating_sub(3)..lines.len().min(at + 4)].concat();
            let old = dice.choice(words(&line))?;
            let is_number = old.starts_with(|first: char| first.is_ascii_digit());
            let new = dice.choice(if is_number { vec!["0", "3", "4", "\"3\""] } else { words(&nearby) })?;
            let start = old.as_ptr().addr() - line.as_ptr().addr();
            lines[at].replace_range(start..start + old.len(), new);
        }
    }
    Some(lines.concat())
}

fn words(text: &str) -> Vec<&str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty()).collect()
}
