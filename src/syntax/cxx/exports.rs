//! What a module exports.

use tree_sitter::Node;

use super::lex::{Class, Lexer};
use super::{DirectiveKind, scan_cxx};
use crate::syntax::Parsed;
use crate::syntax::nodes::named_parts;

/// In file order: each `export import`, and the head of each declaration that is exported, by itself or by a block
/// or a namespace around it.
pub fn exports(file: &Parsed) -> Vec<String> {
    let mut starts = Vec::new();
    let mut waiting: Vec<_> = named_parts(file.tree().root_node()).map(|node| (node, false)).collect();
    while let Some((node, is_inside)) = waiting.pop() {
        let start = file.with_attached(node.start_byte());
        let is_marked = Lexer::new(&file.text()[start..node.start_byte()]).any(|word| word.text == "export");
        let is_exported = is_inside || is_marked;
        let holder = holder(node);
        if is_exported && holder.is_none_or(|_| node.kind() == "namespace_definition") && declares(node) {
            starts.push(start);
        }
        waiting.extend(holder.into_iter().flat_map(named_parts).map(|member| (member, is_exported)));
    }
    for line in scan_cxx(file.text()) {
        if let DirectiveKind::Import { exported: true, .. } | DirectiveKind::HeaderImport { exported: true, .. } =
            line.kind
        {
            starts.push(line.range.start);
        }
    }
    starts.sort_unstable();
    starts.into_iter().map(|start| head(&file.text()[start..])).collect()
}

/// The node whose children are the declarations that `node` groups.
fn holder(node: Node) -> Option<Node> {
    match node.kind() {
        "namespace_definition" | "linkage_specification" => {
            node.child_by_field_name("body").filter(|body| body.kind() == "declaration_list")
        }
        "compound_statement" | "ERROR" => Some(node),
        kind => (kind.starts_with("preproc_if") || kind.starts_with("preproc_el")).then_some(node),
    }
}

fn declares(node: Node) -> bool {
    let kind = node.kind();
    ["declaration", "_definition", "_specifier", "linkage_specification"].iter().any(|end| kind.ends_with(end))
        && kind != "static_assert_declaration"
}

/// The declaration up to its body or its semicolon, on one line and without comments.
fn head(text: &str) -> String {
    let (mut head, mut end, mut depth) = (String::new(), 0, 0);
    for token in Lexer::new(text).filter(|token| token.class != Class::Preprocessor) {
        match token.text {
            "{" | ";" if depth == 0 => break,
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        head.extend([if token.start > end { " " } else { "" }, token.text]);
        end = token.end();
    }
    head.trim_end_matches([' ', '=']).to_owned()
}
