//! Structural patterns in ast-grep's syntax, matched against dryfit's own trees.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use ast_grep_core::matcher::{MatcherExt, PatternBuilder};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Matcher, NodeMatch};
use regex::Regex;
use tree_sitter::Node;

use super::nodes::{is_comment, walk};
use super::{Fragment, Language, Parsed};
use crate::text::words_in;

/// A letter to every grammar, which `$` is not.
const MARK: &str = "µ";
/// The matcher recurses once for each level of a pattern.
const MAX_BYTES: usize = 4 << 10;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\${1,3}([A-Z_][A-Z0-9_]*)\b|\$\$\$").expect("a valid pattern"));

/// A variable for several nodes that stands where statements do, with what comes before and after it.
static STATEMENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"((?:\)|\belse|\bdo|\btry|\bconst)\s*\{\s*|[;}]\s*)(µµµ[A-Z0-9_]*)(\s+\w|\s*\})")
        .expect("a valid pattern")
});

pub struct Pattern(ast_grep_core::Pattern);

#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error(
        "the pattern does not parse as one expression, statement or definition of {0}; \
         write whole code, with $NAME for one node and $$$NAME for several"
    )]
    Unparsed(&'static str),
    #[error("the pattern is past the limit of {} KiB", MAX_BYTES >> 10)]
    TooLong,
}

pub struct PatternMatch {
    pub range: Range<usize>,
    /// By each variable's name, without its `$`.
    pub captures: HashMap<String, Range<usize>>,
}

/// Each variable of a pattern or a template, with its name. That of `$$$` is empty.
pub fn pattern_variables(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    VARIABLE.captures_iter(text).map(|found| (found.get_match().range(), found.get(1).map_or("", |name| name.as_str())))
}

/// With a plain name for each variable.
pub fn without_variables(template: &str) -> Cow<'_, str> {
    VARIABLE.replace_all(template, "x")
}

impl Pattern {
    pub fn new(language: &'static Language, written: &str) -> Result<Self, PatternError> {
        if written.len() > MAX_BYTES {
            return Err(PatternError::TooLong);
        }
        let code = VARIABLE.replace_all(written.trim(), |found: &regex::Captures| found[0].replace('$', MARK));
        let (conventions, ended) = (&language.conventions, STATEMENTS.replace_all(&code, "$1$2;$3"));
        let within = |(context, code): (&str, &str)| {
            let (fragment, start) = (Fragment::within(language, context, code), context.find("{}")?);
            let (parsed, range) = (fragment.parsed(), start..start + code.len());
            let root = document(parsed);
            let whole = root.root().dfs().filter(|node| node.range() == range).last()?;
            let is_list = matches!(
                ast_grep_core::Language::extract_meta_var(&Grammar(language), code),
                Some(MetaVariable::Multiple | MetaVariable::MultiCapture(_))
            );
            let is_one = whole.parent().is_some() && !whole.get_inner_node().is_extra() && !is_list;
            (is_one && lacks_only_semicolons(parsed.tree().root_node())).then(|| Self(whole.into()))
        };
        let contexts = conventions.pattern_contexts.iter().chain(conventions.member_contexts);
        // Without its semicolon, C's grammar takes a block of one word for a list of values.
        let codes = [Some(&*ended).filter(|_| conventions.preprocessor), Some(&*code)].into_iter().flatten();
        codes
            .flat_map(|code| contexts.clone().map(move |it| (*it, code)))
            .find_map(within)
            .ok_or(PatternError::Unparsed(language.name))
    }

    /// Whether a text spells all of the pattern's own words. One that does not needs no parse.
    pub fn may_match(written: &str, text: &str) -> bool {
        words_in(&VARIABLE.replace_all(written, " ")).all(|word| text.contains(word))
    }

    /// In file order, each before those inside it.
    pub fn matches(&self, file: &Parsed) -> Vec<PatternMatch> {
        let (root, mut found) = (document(file), Vec::new());
        let (kinds, strings) = (self.0.potential_kinds(), file.language().nodes.strings);
        for node in root.root().dfs().filter(|node| kinds.as_ref().is_none_or(|it| it.contains(node.kind_id().into())))
        {
            let inner = node.get_inner_node();
            let is_text = || is_comment(inner) || inner.parent().is_some_and(|parent| strings.has(parent));
            found.extend(self.0.match_node(node).filter(|_| !is_text()).map(|matched| self.described(&matched)));
        }
        found
    }

    fn described(&self, matched: &NodeMatch<'_, StrDoc<Grammar>>) -> PatternMatch {
        let (whole, bound) = (matched.range(), matched.get_env());
        // What follows the pattern's last token, such as a semicolon or an `else`, is no part of the match.
        let end = self.0.get_match_len(matched.get_node().clone()).map_or(whole.end, |length| whole.start + length);
        let capture = |name: &str| {
            let several = bound.get_multiple_matches(name);
            let span = several.first().zip(several.last()).map(|(first, last)| first.range().start..last.range().end);
            (name.to_owned(), bound.get_match(name).map(|only| only.range()).or(span).unwrap_or(end..end))
        };
        let captures: HashMap<_, _> = self.0.defined_vars().into_iter().map(capture).collect();
        PatternMatch { range: whole.start..captures.values().map(|it| it.end).fold(end, usize::max), captures }
    }
}

/// A variable that stands for statements has no semicolon after it.
pub(super) fn lacks_only_semicolons(root: Node) -> bool {
    let mut is_sound = true;
    walk(root, |node| {
        is_sound &= !node.is_error() && (!node.is_missing() || node.kind() == ";");
        node.has_error()
    });
    is_sound
}

fn document(file: &Parsed) -> AstGrep<StrDoc<Grammar>> {
    AstGrep::doc(StrDoc { src: file.text().to_owned(), lang: Grammar(file.language()), tree: file.tree().clone() })
}

#[derive(Clone)]
struct Grammar(&'static Language);

impl ast_grep_core::Language for Grammar {
    fn expando_char(&self) -> char {
        'µ'
    }

    /// The statement that a variable for several nodes makes stands for them too.
    fn extract_meta_var(&self, code: &str) -> Option<MetaVariable> {
        let name = code.strip_suffix(';').filter(|it| it.starts_with("µµµ")).unwrap_or(code);
        let marks = name.chars().take_while(|it| *it == 'µ').count();
        let (name, is_named) = (&name[marks * MARK.len()..], marks == 1);
        let is_name = name.starts_with(|it: char| !it.is_numeric())
            && name.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_');
        match marks {
            3 if name.is_empty() || is_name && name.starts_with('_') => Some(MetaVariable::Multiple),
            3 if is_name => Some(MetaVariable::MultiCapture(name.to_owned())),
            1 | 2 if is_name && name.starts_with('_') => Some(MetaVariable::Dropped(is_named)),
            1 | 2 if is_name => Some(MetaVariable::Capture(name.to_owned(), is_named)),
            _ => None,
        }
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.grammar.id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.grammar.field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<ast_grep_core::Pattern, ast_grep_core::PatternError> {
        builder.build(|code| StrDoc::try_new(code, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.grammar.clone()
    }
}
