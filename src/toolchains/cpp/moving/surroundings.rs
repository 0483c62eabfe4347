//! What stands around a C or C++ definition, and what its file is to others.

use std::path::Path;

use tree_sitter::Node;

use crate::syntax::{CxxLexer, DirectiveKind, Parsed, Symbol, named_parts, scan_cxx, tokens};
use crate::text::words_in;
use crate::toolchains::cpp::sight::is_header;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Header,
    /// It can be imported, by this name: `geo` or `geo:units`.
    Interface(String),
    /// With the module that it implements.
    Source(Option<String>),
}

impl Role {
    pub fn of(path: &Path, file: &Parsed) -> Self {
        let declared = scan_cxx(file.text()).into_iter().find_map(|directive| match directive.kind {
            DirectiveKind::Module { name, exported } if exported || name.contains(':') => Some(Self::Interface(name)),
            DirectiveKind::Module { name, .. } => Some(Self::Source(Some(name))),
            _ => None,
        });
        declared.unwrap_or(if is_header(path) { Self::Header } else { Self::Source(None) })
    }

    /// Without any partition.
    pub fn module(&self) -> Option<&str> {
        let (Self::Interface(name) | Self::Source(Some(name))) = self else { return None };
        name.split(':').next()
    }

    pub fn is_shared(&self) -> bool {
        !matches!(self, Self::Source(_))
    }
}

pub struct Surroundings {
    /// Outermost first, as each opens: `namespace geo`, `inline namespace v1` or `namespace`.
    pub namespaces: Vec<String>,
    /// The classes that it lies in, outermost first.
    pub classes: Vec<String>,
    pub is_exported: bool,
    /// It, or a class around it, is a template.
    pub is_template: bool,
    /// Only its own unit can name it.
    pub is_internal: bool,
    pub condition: Option<String>,
    /// The `using` lines above it that its code may rest on, each with how many of the namespaces lie around it.
    pub usings: Vec<(usize, String)>,
    /// The indentation of what its namespace holds.
    pub margin: String,
}

impl Surroundings {
    pub fn of(file: &Parsed, symbol: &Symbol) -> Self {
        let (text, root) = (file.text(), file.tree().root_node());
        let name = root.descendant_for_byte_range(symbol.name_range.start, symbol.name_range.end);
        let mut around = Vec::from_iter(
            std::iter::successors(name, Node::parent).filter(|it| it.start_byte() < symbol.range.start || *it == root),
        );
        around.reverse();
        let (mut namespaces, mut classes, mut usings) = (Vec::new(), Vec::new(), Vec::new());
        let head = |node: &Node| {
            &text[node.start_byte()..node.child_by_field_name("body").map_or(node.end_byte(), |it| it.start_byte())]
        };
        for node in &around {
            match node.kind() {
                "namespace_definition" => namespaces.push(head(node).trim().to_owned()),
                "class_specifier" | "struct_specifier" | "union_specifier" => {
                    classes.push(node.child_by_field_name("name").map_or("", |name| file.text_of(name)).to_owned());
                }
                _ if classes.is_empty() => {
                    let is_used = |line: &&str| {
                        line.starts_with("using namespace")
                            || words_in(line)
                                .last()
                                .is_some_and(|name| words_in(&text[symbol.range.clone()]).any(|it| it == name))
                    };
                    let above = named_parts(*node)
                        .filter(|it| it.kind() == "using_declaration" && it.end_byte() <= symbol.range.start);
                    usings.extend(
                        above
                            .map(|it| file.text_of(it))
                            .filter(is_used)
                            .map(|line| (namespaces.len(), line.to_owned())),
                    );
                }
                _ => {}
            }
        }
        let words = Vec::from_iter(tokens(&text[symbol.range.start..symbol.name_range.start]));
        let outermost =
            std::iter::successors(Some(symbol), |it| file.outline().parent(it).filter(|it| it.kind.is_type()))
                .last()
                .unwrap_or(symbol);
        Self {
            is_exported: words.contains(&"export")
                || around.iter().any(|it| text[..file.code_before(it.start_byte())].ends_with("export")),
            is_template: words.contains(&"template") || around.iter().any(|it| it.kind() == "template_declaration"),
            is_internal: namespaces.iter().any(|it| it == "namespace")
                || classes.is_empty() && words.contains(&"static"),
            condition: condition_at(text, symbol.range.start),
            margin: if namespaces.is_empty() { "" } else { file.source().indentation_at(outermost.range.start) }
                .to_owned(),
            namespaces,
            classes,
            usings,
        }
    }

    /// The dotted path of its namespace. `None` where one has no name.
    pub fn namespace_path(&self) -> Option<String> {
        let name = |opening: &String| {
            Some(opening.split_once("namespace")?.1.trim().replace("::", ".")).filter(|it| !it.is_empty())
        };
        Some(self.namespaces.iter().map(name).collect::<Option<Vec<_>>>()?.join("."))
    }

    /// The code inside its namespaces, below those `using` lines that are wanted.
    pub fn wrapped(&self, code: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        let with_usings = |depth: usize, inner: String| {
            let lines = String::from_iter(
                self.usings
                    .iter()
                    .filter(|(own, line)| *own == depth && is_wanted(line))
                    .map(|(_, line)| format!("{line}\n")),
            );
            if lines.is_empty() { inner } else { format!("{lines}\n{inner}") }
        };
        let wrap = |inner: String, (depth, opening): (usize, &String)| {
            let gap = if self.margin.is_empty() { "\n" } else { "" };
            format!("{opening} {{\n{gap}{}\n{gap}}}", with_usings(depth + 1, inner))
        };
        with_usings(0, self.namespaces.iter().enumerate().rev().fold(code.to_owned(), wrap))
    }
}

/// The first line of an `#if` around the offset that is no include guard.
pub fn condition_at(text: &str, offset: usize) -> Option<String> {
    let mut open = Vec::new();
    let lines = Vec::from_iter(
        CxxLexer::new(text).take_while(|token| token.start < offset).filter(|it| !it.keyword().is_empty()),
    );
    for (index, line) in lines.iter().enumerate() {
        let is_guard = index == 0
            && lines.get(1).is_some_and(|next| {
                next.keyword() == "define" && next.arguments().nth(1).is_some_and(|it| line.text.contains(it.text))
            });
        match line.keyword() {
            "if" | "ifdef" | "ifndef" => open.push((!is_guard).then_some(line.text)),
            "endif" => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().flatten().next().map(|line| line.lines().next().unwrap_or(line).trim().to_owned())
}

/// The `#pragma` lines in force at the offset that change the code which is made, and not only the warnings.
pub fn pragmas_at(text: &str, offset: usize) -> Vec<String> {
    let mut open = Vec::new();
    for line in CxxLexer::new(text).take_while(|token| token.start < offset).filter(|it| it.keyword() == "pragma") {
        let has = |words: &[&str]| words_in(line.text).any(|word| words.contains(&word));
        if has(&["diagnostic", "warning"]) {
            continue;
        } else if has(&["pop", "pop_options"]) || has(&["pack"]) && words_in(line.text).count() == 2 {
            open.pop();
        } else if has(&["pack", "push", "push_options"]) {
            open.push(line.text.trim().to_owned());
        }
    }
    open
}

/// Whether an `extern "C" {` is open at the offset, under whatever condition.
pub fn has_c_linkage(text: &str, offset: usize) -> bool {
    let (mut blocks, mut last) = (Vec::new(), ["", ""]);
    for token in CxxLexer::new(text).take_while(|token| token.start < offset).filter(|it| it.keyword().is_empty()) {
        match token.text {
            "{" => blocks.push(last == ["extern", "\"C\""]),
            "}" => drop(blocks.pop()),
            _ => {}
        }
        last = [last[1], token.text];
    }
    blocks.contains(&true)
}
