//! Draws seeded edits of the kinds that an agent makes, of which about half break something.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::kinds::{self, Kind};
use super::sample::Sample;
use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project};

/// Ends each name that a mutant makes from an old one.
pub const MARK: &str = "_anew";
pub const PARTS: u64 = 10;
const MOST_DRAWS: usize = 20_000;

pub type Steps = Vec<Value>;

#[derive(Clone)]
pub struct Symbol {
    pub file: String,
    pub name: String,
    pub target: String,
    pub is_function: bool,
}

pub struct Mutator<'a> {
    pub sample: &'a Sample,
    pub original: &'a Tree,
    pub dice: Rng,
    pub files: Vec<String>,
    symbols: Vec<Symbol>,
    part: u64,
    drawn: HashSet<blake3::Hash>,
    texts: HashMap<Value, String>,
    /// It has no server, and a copy that stays as it is.
    reader: Dryfit,
    _copy: Project,
}

impl<'a> Mutator<'a> {
    pub fn new(sample: &'a Sample, original: &'a Tree, part: u64, seed: u64) -> Self {
        let copy = Project::new(&[]);
        samples::reset(&copy, original);
        let mut reader = copy.start_without_servers(&[]);
        let is_code = |path: &&String| sample.dialect.extensions.contains(&path.rsplit('.').next().unwrap());
        let files: Vec<String> = original.keys().filter(is_code).cloned().collect();
        let mut symbols = Vec::new();
        for file in &files {
            let outline = reader.data("list_symbols", json!({"file": file}));
            let listed = outline["symbols"].as_array().unwrap().iter().filter(|symbol| symbol["kind"] != "module");
            symbols.extend(listed.map(|symbol| Symbol {
                file: file.clone(),
                name: symbol["name"].as_str().unwrap().to_owned(),
                target: symbol["target"].as_str().unwrap().to_owned(),
                is_function: symbol["kind"] == "function" || symbol["kind"] == "method",
            }));
        }
        let dice = Rng::with_seed(seed * PARTS + part);
        Self {
            sample,
            original,
            dice,
            files,
            symbols,
            part,
            drawn: HashSet::new(),
            texts: HashMap::new(),
            reader,
            _copy: copy,
        }
    }

    /// The hash of its steps says to which part a mutant belongs, so none is drawn twice, in one part or in two.
    pub fn draw(&mut self, wanted: &str) -> Option<(&'static str, Steps)> {
        let mut kinds = [kinds::ALL, self.sample.dialect.own_kinds].concat();
        kinds.retain(|(name, ..)| name.contains(wanted));
        (0..MOST_DRAWS).find_map(|_| {
            let (kind, steps) = self.any_of(&kinds);
            let hash = blake3::hash(&serde_json::to_vec(steps.as_ref()?).unwrap());
            let is_new = u64::from(hash.as_bytes()[0]) % PARTS == self.part % PARTS && self.drawn.insert(hash);
            Some((kind, steps.filter(|_| is_new)?))
        })
    }

    pub fn any_of(&mut self, kinds: &[Kind]) -> (&'static str, Option<Steps>) {
        let weighted: Vec<&Kind> = kinds.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.1)).collect();
        let (name, _, make) = self.dice.choice(weighted).unwrap();
        (name, make(self).filter(|steps| !steps.is_empty()))
    }

    pub fn any_file(&mut self) -> String {
        self.dice.choice(&self.files).unwrap().clone()
    }

    pub fn any_symbol(&mut self) -> Symbol {
        self.dice.choice(&self.symbols).unwrap().clone()
    }

    pub fn any_function(&mut self) -> Symbol {
        std::iter::repeat_with(|| self.any_symbol()).find(|symbol| symbol.is_function).unwrap()
    }

    pub fn source(&mut self, symbol: &Symbol) -> String {
        self.read(symbol, "full")
    }

    pub fn read(&mut self, symbol: &Symbol, depth: &str) -> String {
        let question = json!({"file": symbol.file, "target": symbol.target, "depth": depth});
        let ask =
            |question: &Value| self.reader.data("read_symbol", question.clone())["text"].as_str().unwrap().to_owned();
        self.texts.entry(question).or_insert_with_key(ask).clone()
    }
}

impl Symbol {
    pub fn step(&self, op: &str, content: &str) -> Value {
        json!({"op": op, "file": self.file, "target": self.target, "content": content})
    }

    pub fn deletion(&self) -> Value {
        json!({"op": "delete_symbol", "file": self.file, "target": self.target})
    }
}
