//! JSON, and the files that may have comments and trailing commas.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use serde::de::IgnoredAny;

use super::values::{Builder, Shape, Values};
use super::{Dialect, Format, Reading, complaint};
use crate::syntax::language::Masked;
use crate::syntax::literal::quoted_length;
use crate::syntax::nodes::walk;
use crate::syntax::{Parsed, Problem};

pub const FORMAT: Format = Format { read: |text| Some(read(text)), read_value: values, dialect };

const STRICT: &[&str] = &["{package,package-lock,npm-shrinkwrap,composer}.json"];
const EXTENDED: &[&str] = &[
    "*.jsonc",
    "{tsconfig,jsconfig}*.json",
    "*.{tsconfig,jsconfig}.json",
    "{tsconfig,tsconfigs,typescript-config}/*.json",
    "{.vscode,.cursor,.zed,.devcontainer,Code/User}/*.json",
    "{devcontainer,.devcontainer,devcontainer-feature}.json",
    "{.eslintrc,.oxlintrc,.oxfmtrc,.babelrc,babel.config,.mocharc,.hintrc,.markdownlint,tslint,dprint,.dprint}.json",
    "{deno,jsr,jest.config,turbo,nx,project,rush,api-extractor,api-documenter,typedoc,tsdoc,cspell,.cspell}.json",
    "{pyrightconfig,.luarc,language-configuration,*-color-theme}.json",
    "{appsettings,appsettings.*,launchSettings,global,omnisharp}.json",
];

fn dialect(path: &Path) -> Dialect {
    fn set(patterns: &[&str]) -> GlobSet {
        let glob =
            |name| GlobBuilder::new(&format!("**/{name}")).literal_separator(true).case_insensitive(true).build();
        let globs: Result<Vec<_>, _> = patterns.iter().map(glob).collect();
        globs.and_then(GlobSet::new).expect("a test compiles the patterns")
    }
    static SETS: LazyLock<[(GlobSet, Dialect); 2]> =
        LazyLock::new(|| [(set(STRICT), Dialect::Strict), (set(EXTENDED), Dialect::Extended)]);
    SETS.iter().find(|(names, _)| names.is_match(path)).map_or(Dialect::Unknown, |(_, dialect)| *dialect)
}

/// serde_json judges, since it is as strict as the standard and has no limit on depth where it only skips.
fn read(text: &str) -> Reading {
    let (mut strict, mut extensions) = (text.as_bytes().to_vec(), Vec::new());
    for range in comments_and_trailing_commas(text) {
        let what = if &text[range.clone()] == "," { "trailing comma" } else { "comment" };
        strict[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        let message = format!("JSON allows no {what}, and this file is not known to be read as JSONC");
        extensions.push(Problem { range, message });
    }
    let error = serde_json::from_slice::<IgnoredAny>(&strict).err().filter(|_| !strict.trim_ascii().is_empty());
    let stop = error.map(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        complaint(text, (line + error.column()).saturating_sub(1), without_place(&error))
    });
    Reading { values: stop.is_none().then(|| values(text)).flatten(), stop, extensions, ..Reading::default() }
}

fn without_place(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
}

fn values(text: &str) -> Option<Values> {
    /// The parser has bounded the depth.
    fn add(builder: &mut Builder, text: &str, value: &Value) {
        match value {
            Value::StringLit(string) => builder.scalar(Shape::Text, &*string.value, "", value.start()),
            Value::Array(array) => {
                builder.open(Shape::Items, "", value.start());
                array.elements.iter().for_each(|item| add(builder, text, item));
                builder.close();
            }
            Value::Object(object) => {
                builder.open(Shape::Keys, "", value.start());
                for pair in &object.properties {
                    builder.scalar(Shape::Text, pair.name.as_str(), "", pair.name.start());
                    add(builder, text, &pair.value);
                }
                builder.close();
            }
            _ => builder.scalar(Shape::Plain, value.text(text), "", value.start()),
        }
    }
    let mut builder = Builder::new();
    add(&mut builder, text, &jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?);
    Some(builder.finish())
}

/// Strings, comments and single bytes, without the white space between them.
fn pieces(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(at..)?.trim_ascii_start();
        let start = text.len() - rest.len();
        let length = match rest {
            [] => return None,
            [b'"', ..] => quoted_length(&text[start..]).unwrap_or(rest.len()),
            [b'/', b'/', ..] => text[start..].find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => text[start + 2..].find("*/").map_or(1, |end| end + 4),
            _ => 1,
        };
        at = if length == 1 && rest.starts_with(b"/*") { text.len() } else { start + length };
        Some(start..start + length)
    })
}

fn comments_and_trailing_commas(text: &str) -> Vec<std::ops::Range<usize>> {
    let (mut found, mut comma, mut previous) = (Vec::new(), None, b',');
    for piece in pieces(text) {
        match &text.as_bytes()[piece.clone()] {
            [b'/', _, ..] => found.push(piece),
            &[first, ..] => {
                found.extend(comma.filter(|_| matches!(first, b']' | b'}')));
                comma = (first == b',' && !b"[{,".contains(&previous)).then_some(piece);
                previous = first;
            }
            [] => {}
        }
    }
    found
}

/// The grammar knows neither trailing commas nor a plus sign in an exponent.
pub fn mask(text: &str) -> Masked {
    let mut bytes = text.as_bytes().to_vec();
    for comma in comments_and_trailing_commas(text).into_iter().filter(|range| range.len() == 1) {
        bytes[comma.start] = b' ';
    }
    for at in pieces(text).map(|piece| piece.start).filter(|&at| text.as_bytes()[at] == b'+') {
        if text[..at].ends_with(['e', 'E']) {
            bytes[at] = b'-';
        }
    }
    Masked { bytes, ..Masked::default() }
}

/// The grammar takes a broken escape and `1.`. In a file with an older error, the parser does not get to them.
pub fn broken_scalars(parsed: &Parsed) -> Vec<Problem> {
    let mut problems = Vec::new();
    walk(parsed.tree().root_node(), |node| {
        let is_scalar = matches!(node.kind(), "string" | "number");
        if is_scalar && let Err(error) = serde_json::from_str::<IgnoredAny>(parsed.text_of(node)) {
            problems.push(Problem {
                range: node.byte_range(),
                message: format!("syntax error: {}", without_place(&error)),
            });
        }
        !is_scalar
    });
    problems
}
