//! A file's top-level declarations as other files see them, in the terms that pruning by name needs.

use std::hash::{DefaultHasher, Hash, Hasher};

use similar::{Algorithm, DiffTag, capture_diff_slices};
use tree_sitter::Node;

use crate::syntax::Parsed;
use crate::text::{Word, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A function, a variable or an imported name: whoever uses it spells its name.
    Value,
    /// Its members are reached through its name, or through a declaration that spells it.
    Type,
    /// It says which names the module has. A change to it is not plain, but it passes no other change on.
    Roster,
    /// Code may depend on it without spelling any name.
    Opaque,
    /// The same, also for code that does not import its file.
    Global,
}

/// Who can use a declaration's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    File,
    /// Other files could, but it is not meant for them, as with most imports in Python.
    Incidental,
    Public,
}

/// What a declaration does with the modules that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// It binds them to its names, as namespaces.
    AsName,
    Whole,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub form: Form,
    pub exposure: Exposure,
    /// All that it brings into scope.
    pub names: Vec<Word>,
    /// Names that may come or go with it, such as the parts of an import's path.
    pub brings: Vec<Word>,
    /// A hash of its visible text.
    pub shape: u64,
    /// What its visible text spells.
    pub words: Words,
    /// Of those, the names that no dot follows. A namespace is used as a whole that way.
    pub bare: Words,
    /// Modules as they are written, like [`super::Link::written`].
    pub modules: Vec<(String, Takes)>,
    /// It only gives a name to what it spells, so that a namespace stays one.
    pub is_alias: bool,
}

impl Declaration {
    /// Opaque, until the toolchain says otherwise. `is_read` tells the comments that are code.
    pub fn of<'t>(file: &'t Parsed, node: Node<'t>, is_read: impl Fn(&str) -> bool) -> Self {
        let mut tokens = Vec::new();
        let shape = file.visible_shape(node, is_read, |token| tokens.push(token));
        let text = |token: &Node| file.text_of(*token);
        let bare = Words::of(tokens.iter().filter(|token| is_bare(file, **token)).map(text));
        Self { words: Words::of(tokens.iter().map(text)), bare, ..Self::opaque(shape) }
    }

    pub fn opaque(shape: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        shape.hash(&mut hasher);
        Self {
            form: Form::Opaque,
            exposure: Exposure::Public,
            names: Vec::new(),
            brings: Vec::new(),
            shape: hasher.finish(),
            words: Words::default(),
            bare: Words::default(),
            modules: Vec::new(),
            is_alias: false,
        }
    }

    /// One imported or re-exported name. `shape` is all else that decides what it means.
    pub fn alias(name: &str, original: &str, shape: impl Hash) -> Self {
        let named = Self::opaque((name, original, shape)).declaring(Form::Value, [name]);
        Self { words: Words::of([name, original]), is_alias: true, ..named }
    }

    /// Stands for a file's sealed bodies, which can use a module as a whole but pass nothing on.
    pub fn of_bodies(bare: Words, modules: Vec<(String, Takes)>) -> Self {
        Self { form: Form::Value, exposure: Exposure::File, bare, modules, ..Self::opaque(()) }
    }

    pub fn declaring<'a>(self, form: Form, names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { form, names: names.into_iter().map(Word::of).collect(), ..self }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.form, Form::Value | Form::Type)
    }

    /// The names in a tree that no dot follows, also in sealed bodies. `enters` may pass over a node.
    pub fn bare_names(file: &Parsed, enters: impl Fn(Node) -> bool) -> Words {
        let mut names = Vec::new();
        crate::syntax::walk(file.tree().root_node(), |node| {
            names.extend(is_bare(file, node).then(|| file.text_of(node)));
            enters(node)
        });
        Words::of(names)
    }
}

fn is_bare(file: &Parsed, token: Node) -> bool {
    token.child_count() == 0
        && token.kind().contains("identifier")
        && !file.text()[token.end_byte()..].trim_start().starts_with('.')
}

/// The declarations, old and new, that went, came, changed or moved.
pub fn changed<'a>(before: &'a [Declaration], after: &'a [Declaration]) -> Vec<&'a Declaration> {
    let [old, new] = [before, after].map(|side| Vec::from_iter(side.iter().map(|it| it.shape)));
    let hunks = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().map(|hunk| hunk.as_tag_tuple());
    let differing = hunks.filter(|(tag, ..)| *tag != DiffTag::Equal);
    differing.flat_map(|(_, old, new)| before[old].iter().chain(&after[new])).collect()
}
