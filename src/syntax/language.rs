//! What dryfit knows of a language: a grammar, a query, and a row of facts.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use tree_sitter::Node;

use super::extract::{Found, Patterns};
use super::languages::LANGUAGES;
use super::visible::Seal;
use super::{Import, ImportRank, Landmarks, Origin, Parsed, Problem, Symbol};
use crate::text::{has_lone_returns, returns_as_feeds};

pub struct Language {
    pub name: &'static str,
    /// Languages of one family refer to each other's symbols, as C and C++ do.
    pub family: &'static str,
    pub extensions: &'static [&'static str],
    pub grammar: tree_sitter::Language,
    pub conventions: Conventions,
    /// At how many different columns blocks may start, where the grammar has such a limit.
    pub(super) max_indents: Option<usize>,
    pub(super) nodes: Nodes,
    pub(super) hooks: Hooks,
    pub(super) query: &'static str,
    pub(super) patterns: OnceLock<Patterns>,
}

impl Language {
    pub(super) fn new(name: &'static str, grammar: impl Into<tree_sitter::Language>, query: &'static str) -> Self {
        Self {
            name,
            family: name,
            extensions: &[],
            grammar: grammar.into(),
            conventions: Conventions::DEFAULT,
            max_indents: None,
            nodes: Nodes::DEFAULT,
            hooks: Hooks::default(),
            query,
            patterns: OnceLock::new(),
        }
    }

    pub fn all() -> &'static [Language] {
        &*LANGUAGES
    }

    pub fn named(name: &str) -> Option<&'static Language> {
        Self::all().iter().find(|language| language.name == name)
    }

    pub fn for_path(path: &Path) -> Option<&'static Language> {
        let extension = path.extension().unwrap_or_default();
        let found =
            Self::all().iter().find(|each| each.extensions.iter().any(|own| extension.eq_ignore_ascii_case(own)));
        #[cfg(feature = "language-pack")]
        let found = found.or_else(|| super::pack::language_for(path));
        found
    }

    /// Whether its files hold keys and values rather than code.
    pub fn is_data(&self) -> bool {
        self.conventions.data
    }

    pub fn starts_comment(&self, code: &str) -> bool {
        let Conventions { line_comment, block_comment, .. } = self.conventions;
        code.starts_with(line_comment) || block_comment.is_some_and(|(open, _)| code.starts_with(open))
    }

    /// Whether `text` has line ends that only this language takes for such.
    pub fn has_stray_returns(&self, text: &str) -> bool {
        self.conventions.return_ends_line && has_lone_returns(text)
    }

    /// What the grammar is shown in place of `text`. Most grammars end a line only at a line feed.
    pub(super) fn masked(&self, text: &str) -> Option<Masked> {
        let fed = self.has_stray_returns(text).then(|| returns_as_feeds(text));
        let masked =
            self.hooks.mask.map(|mask| mask(fed.as_deref().unwrap_or(text))).filter(|masked| !masked.bytes.is_empty());
        masked.or_else(|| Some(Masked { bytes: fed?.as_bytes().to_vec(), ..Masked::default() }))
    }

    pub(super) fn patterns(&self) -> &Patterns {
        self.patterns.get_or_init(|| Patterns::compile(self))
    }
}

impl std::fmt::Debug for Language {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

type Words = &'static [&'static str];

/// How the language is written. Operations read these, and never a language's name.
pub struct Conventions {
    pub data: bool,
    /// Whether a carriage return ends a line even without a line feed.
    pub return_ends_line: bool,
    pub line_comment: &'static str,
    pub block_comment: Option<(&'static str, &'static str)>,
    /// Starts of comments that belong to the file, never to the definition below them.
    pub file_comments: Words,
    /// Starts of comments that the compiler obeys, which outlive a change of the comment around them.
    pub pragmas: Words,
    pub blocks: Blocks,
    /// The unit of indentation for a file that shows none.
    pub indent: &'static str,
    /// Blank lines between top-level definitions, where the neighbours show none.
    pub top_level_gap: usize,
    /// The statement that stands in a block with no other.
    pub filler: Option<&'static str>,
    /// Whether a semicolon after a definition is part of it.
    pub semicolons: bool,
    /// Whether lines that start with `#` belong to a preprocessor.
    pub preprocessor: bool,
    pub leading_strings: LeadingStrings,
    /// The statement that gives a block the value of the expression `{}`. None where such a body cannot be a block.
    pub returns: Option<&'static str>,
    /// Words before a definition that stay when its signature is replaced.
    pub prefixes: Words,
    /// The decorator of a function that only states one signature of another.
    pub overload_decorator: Option<&'static str>,
    pub methods: Methods,
    /// Names of a first parameter that stands for the object.
    pub receivers: Words,
    /// What stands in a parameter list to say that it is empty.
    pub no_parameters: Option<&'static str>,
    /// Whether a list without that word would leave the parameters open.
    pub needs_no_parameters: bool,
    /// Whether a parameter without a default may not follow one that has one.
    pub defaults_last: bool,
    /// Whether a default stands in only one declaration of a function, whose namesakes are overloads.
    pub defaults_once: bool,
    pub has_types: bool,
    /// Whether an override may give a parameter another type, or none.
    pub overrides_vary: bool,
    /// Whether a line that starts with a bracket or an operator goes on with the statement above it.
    pub joins_lines: bool,
    /// What follows an optional parameter's name where no default may stand.
    pub optional_mark: Option<&'static str>,
    /// What stands between an argument's label and its value.
    pub labelled_argument: Option<&'static str>,
    /// The argument that leaves a parameter to its default.
    pub absent_argument: Option<&'static str>,
    /// Where a method's first parameter is its object unless it has a decorator: that one.
    pub static_decorator: Option<&'static str>,
    /// The decorator of a method whose first parameter is its class.
    pub class_decorator: Option<&'static str>,
    /// What follows a type through which a method is called, with the object as the first argument.
    pub object_first_after: Option<&'static str>,
    /// Whether a method and a field may share a name, so that only a call or a path can mean the method.
    pub methods_beside_fields: bool,
    /// How code starts that finds a member of its own object, or a name of its own module, by a computed string.
    pub reflection: &'static [&'static str],
    /// The name by which a body reads its arguments by their places.
    pub all_arguments: Option<&'static str>,
    /// What follows a function to call it with an object as the first argument.
    pub call_with_receiver: Option<&'static str>,
    /// Ways for a class's own code to name the class.
    pub own_class: Words,
    /// Ways to complete `{}` to an import statement, tried in order.
    pub import_forms: Words,
    /// Where imports list names that can be added and removed: the statement for a `{name}` from a `{module}`.
    pub named_import: Option<&'static str>,
    /// From an import's module and its statement.
    pub import_rank: fn(&str, &str) -> ImportRank,
    /// An import that must come before all others.
    pub first_import: Option<&'static str>,
    pub keys: Option<Keys>,
    /// Whether keys are grouped under headers in square brackets.
    pub tables: bool,
    /// Whether an enum can have fields and methods, after a semicolon that ends its constants.
    pub enum_members: bool,
    /// Surroundings in which a value parses, with `{}` for it.
    pub value_context: &'static str,
    /// Surroundings in which a parameter parses, with `{}` for it.
    pub parameter_context: &'static str,
    /// Whether one-line braces have spaces inside.
    pub padded_braces: bool,
    /// Surroundings in which the members of a type or a literal parse, with `{}` for them.
    pub member_contexts: Words,
    /// Surroundings in which to try a structural pattern, before those of a member.
    pub pattern_contexts: Words,
    /// Whether labels such as `private:` part a class's members.
    pub sections: bool,
}

impl Conventions {
    pub(super) const DEFAULT: Self = Self {
        data: false,
        return_ends_line: true,
        line_comment: "//",
        block_comment: Some(("/*", "*/")),
        file_comments: &["#!"],
        pragmas: &[],
        blocks: Blocks::Braces,
        indent: "    ",
        top_level_gap: 1,
        filler: None,
        semicolons: false,
        preprocessor: false,
        leading_strings: LeadingStrings::Plain,
        returns: None,
        prefixes: &[],
        overload_decorator: None,
        methods: Methods::Inside,
        receivers: &[],
        no_parameters: None,
        needs_no_parameters: false,
        defaults_last: false,
        defaults_once: false,
        has_types: true,
        overrides_vary: false,
        joins_lines: false,
        optional_mark: None,
        labelled_argument: None,
        absent_argument: None,
        static_decorator: None,
        class_decorator: None,
        object_first_after: None,
        methods_beside_fields: false,
        all_arguments: None,
        reflection: &[],
        call_with_receiver: None,
        own_class: &[],
        import_forms: &["{}"],
        named_import: None,
        import_rank: |_, _| ImportRank { origin: Origin::Package, form: 0 },
        first_import: None,
        keys: None,
        tables: false,
        enum_members: false,
        value_context: "c = {}",
        parameter_context: "void f({});",
        padded_braces: false,
        member_contexts: &[],
        pattern_contexts: &["{}"],
        sections: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    Braces,
    Indented,
    /// Closed by this word.
    Keyword(&'static str),
}

/// What a string means as the first statement of a body or a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeadingStrings {
    Plain,
    Docstring,
    Directives,
}

/// Where the methods of a type are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Methods {
    Nowhere,
    Inside,
    AfterType,
    /// In a block of their own, which starts with this word and the type's name.
    InBlock(&'static str),
}

#[derive(Clone, Copy)]
pub struct Keys {
    /// Between a key and its value.
    pub separator: &'static str,
    /// Whether a key may be written without quotes.
    pub is_bare: fn(&str) -> bool,
    /// Whether a key is any expression, so that a bare word would be a variable.
    pub evaluated: bool,
}

/// Names of node kinds in the language's grammar.
#[derive(Clone, Copy)]
pub(super) struct NodeKinds(pub Words);

impl NodeKinds {
    pub fn has(self, node: Node) -> bool {
        !self.0.is_empty() && node.is_named() && self.0.contains(&node.kind())
    }
}

/// The roles of nodes that are not symbols themselves.
pub(super) struct Nodes {
    /// Parents that are part of the definition which they hold, such as `export`.
    pub wrappers: NodeKinds,
    pub decorators: NodeKinds,
    /// Functions without a name of their own.
    pub closures: NodeKinds,
    /// Bodies whose children are statements. Any other body of a closure is an expression.
    pub blocks: NodeKinds,
    /// Nodes inside a body that only group its statements or members.
    pub groups: NodeKinds,
    /// Clauses that end the plain statements of a body, such as `rescue`.
    pub handlers: NodeKinds,
    /// Statements that must stay first in their body, such as the call of another constructor.
    pub first_statements: NodeKinds,
    /// Bodies whose members are parted by commas.
    pub comma_bodies: NodeKinds,
    /// Between a signature and its body, and part of neither.
    pub initializers: NodeKinds,
    /// Text whose white space is its value.
    pub strings: NodeKinds,
    /// Strings whose value is relative to the indentation of the line that opens them.
    pub indented_strings: NodeKinds,
    /// Nodes that stand for the value inside them, such as parentheses.
    pub transparent: NodeKinds,
    /// Calls, which stand for a literal that is their only argument.
    pub calls: NodeKinds,
    pub mappings: NodeKinds,
    pub sequences: NodeKinds,
    /// Sequences that need a comma after an only item.
    pub tuples: NodeKinds,
    /// Parameters that must come last, in the order in which they must stand.
    pub last_parameters: &'static [NodeKinds],
    /// The names that an import lists.
    pub imported: NodeKinds,
    /// Imports that only pass names on.
    pub reexports: NodeKinds,
    /// What stands above the imports.
    pub preamble: NodeKinds,
    /// What follows a line that ends the code of a file, as Ruby's `__END__` does.
    pub epilogue: NodeKinds,
    /// Names, beside the kinds that are called identifiers.
    pub identifiers: NodeKinds,
}

impl Nodes {
    const NONE: NodeKinds = NodeKinds(&[]);
    pub const DEFAULT: Self = Self {
        wrappers: Self::NONE,
        decorators: Self::NONE,
        closures: Self::NONE,
        blocks: Self::NONE,
        groups: Self::NONE,
        handlers: Self::NONE,
        first_statements: Self::NONE,
        comma_bodies: Self::NONE,
        initializers: Self::NONE,
        strings: Self::NONE,
        indented_strings: Self::NONE,
        transparent: Self::NONE,
        calls: Self::NONE,
        mappings: Self::NONE,
        sequences: Self::NONE,
        tuples: Self::NONE,
        last_parameters: &[],
        imported: Self::NONE,
        reexports: Self::NONE,
        preamble: Self::NONE,
        epilogue: Self::NONE,
        identifiers: Self::NONE,
    };
}

/// The text that the grammar sees: as long as the file's, with what it cannot parse blanked.
#[derive(Debug, Default)]
pub(super) struct Masked {
    /// Empty where nothing needs a mask.
    pub bytes: Vec<u8>,
    /// Blanked words that belong to what follows them, in file order.
    pub attached: Vec<Range<usize>>,
}

/// Where data stops. Each hook describes code; none edits it.
#[derive(Default)]
pub(super) struct Hooks {
    pub mask: Option<fn(&str) -> Masked>,
    /// Completes or drops what the query found.
    pub refine: Option<for<'t> fn(&Parsed, Found<'t>) -> Option<Found<'t>>>,
    /// Finds the body, where the conventions cannot say how it is delimited.
    pub body: Option<fn(&Parsed, &Found) -> Option<super::Body>>,
    /// Completes what depends on other symbols.
    pub relate: Option<fn(&mut [Symbol])>,
    /// Finds errors that the grammar accepts.
    pub check: Option<fn(&Parsed) -> Vec<Problem>>,
    /// Whether a definition's text is too irregular to be one definition.
    pub is_torn: Option<fn(&str) -> bool>,
    /// For a function whose body no other file can observe.
    pub seal: Option<fn(&Parsed, Node) -> Option<Seal>>,
    /// Whether no other file can tell a function's old body from its new one, where `seal` cannot say.
    pub hides_body: Option<fn(Version, Version) -> bool>,
    /// Whether a name is only passed on to other files or scopes, in a way that is no import.
    pub passes_on: Option<fn(&Parsed, Node) -> bool>,
    /// Whether the language runs a method where no call spells its name.
    pub is_called_unnamed: Option<fn(&Parsed, &Symbol) -> bool>,
    pub scanner: Option<Scanner>,
    /// The real parser of a data format. Its word counts, and not the grammar's.
    pub format: Option<super::data::Format>,
}

/// A function, in one version of its file.
pub(super) type Version<'a> = (&'a Parsed, &'a Symbol);

/// Answers for a language whose tree lacks them, because a preprocessor comes first.
pub(super) struct Scanner {
    pub imports: fn(&Parsed) -> Vec<Import>,
    pub identifiers: fn(&str) -> Vec<Range<usize>>,
    pub landmarks: fn(&str) -> Landmarks,
}
