//! Reads names and parameters out of declarators, which a query cannot follow to any depth.

use std::collections::HashSet;

use super::lex::Lexer;
use crate::syntax::extract::{Found, path_segments};
use crate::syntax::nodes::named_parts;
use crate::syntax::{Kind, Parsed, Symbol, is_word, tokens};

pub fn refine<'t>(parsed: &Parsed, mut found: Found<'t>) -> Option<Found<'t>> {
    let item = found.item.kind();
    if item.starts_with("preproc") {
        // A macro without a value is a switch or an include guard.
        let line = Lexer::new(parsed.text().get(found.item.start_byte()..)?).next()?;
        line.arguments().nth(2)?;
        return Some(Found { end: Some(found.item.start_byte() + line.end()), parameters: None, value: None, ..found });
    }
    // In C, `TEST(name) {` reads as a type and a name in parentheses.
    if item == "function_definition" && found.name.kind() == "parenthesized_declarator" && !found.is_local {
        let head = found.item.child_by_field_name("type").filter(|head| head.kind() == "type_identifier");
        if let Some(name) = head.filter(|_| named_parts(found.name).all(|only| only.kind() == "identifier")) {
            return Some(Found { name, parameters: Some(found.name), ..found });
        }
    }
    read_declarator(parsed, &mut found)?;
    match item {
        // In a function, these are a macro with a block, and a variable with arguments.
        "function_definition" | "declaration" if found.is_local && found.kind.is_callable() => return None,
        "function_definition" => {
            found.parameters?;
            let handled = named_parts(found.item).find(|part| part.kind() == "try_statement");
            found.body = handled.map_or(found.body, |handled| handled.child_by_field_name("body"));
        }
        "type_definition" => {
            let defined = found.item.child_by_field_name("type").filter(|_| found.name.parent() == Some(found.item));
            found.body = defined.and_then(|defined| defined.child_by_field_name("body"));
            if let Some(defined) = defined.filter(|_| found.body.is_some()) {
                found.kind = if defined.kind() == "enum_specifier" { Kind::Enum } else { Kind::Struct };
            }
        }
        // `typedef struct Box {} Box;` defines one symbol.
        _ if found.kind.is_type() && item.ends_with("_specifier") => {
            let alias = found.item.next_named_sibling().filter(|next| next.kind() == "type_identifier");
            return alias.is_none_or(|alias| parsed.text_of(alias) != parsed.text_of(found.name)).then_some(found);
        }
        _ => {}
    }
    Some(found)
}

fn read_declarator(parsed: &Parsed, found: &mut Found) -> Option<()> {
    let mut parameters = None;
    found.value = found.value.or_else(|| found.name.child_by_field_name("value"));
    if found.item.kind() == "field_declaration" {
        found.value = found
            .name
            .next_named_sibling()
            .filter(|next| Some(*next) == found.item.child_by_field_name("default_value"));
    }
    loop {
        let node = found.name;
        found.name = match node.kind() {
            "qualified_identifier" => {
                let scope = node.child_by_field_name("scope").map(|scope| parsed.text_of(scope));
                found.owner.extend(path_segments(scope.unwrap_or_default()));
                node.child_by_field_name("name")?
            }
            "nested_namespace_specifier" => {
                found.owner.push(parsed.text_of(named_parts(node).next()?).to_owned());
                named_parts(node).last()?
            }
            "template_function" | "template_method" | "template_type" => node.child_by_field_name("name")?,
            "operator_cast" => {
                let mut inner = std::iter::successors(Some(node), |node| {
                    node.child_by_field_name("declarator").or(named_parts(*node).last())
                });
                let list = inner.find_map(|inner| inner.child_by_field_name("parameters"))?;
                found.spelling = Some(compact(parsed.text().get(node.start_byte()..list.start_byte())?));
                parameters = Some(list);
                break;
            }
            "operator_name" | "destructor_name" => {
                found.spelling = Some(compact(parsed.text_of(node)));
                break;
            }
            "structured_binding_declarator" => return None,
            kind if kind.ends_with("_declarator") => {
                // What stands nearest to the name decides: `*f(int)` is a function, and `(*f)(int)` a pointer.
                if !matches!(kind, "parenthesized_declarator" | "attributed_declarator") {
                    parameters = node.child_by_field_name("parameters");
                }
                let first = || named_parts(node).find(|part| !part.is_error() && !part.kind().starts_with("ms_"));
                node.child_by_field_name("declarator").or_else(first)?
            }
            _ => break,
        };
    }
    if parameters.is_some() && found.kind != Kind::Type {
        (found.kind, found.parameters, found.value) = (Kind::Function, parameters, None);
    }
    Some(())
}

/// With spaces only between words: `operator ==` gives `operator==`.
fn compact(name: &str) -> String {
    tokens(name).fold(String::new(), |text, token| {
        let space = if text.ends_with(is_word) && token.starts_with(is_word) { " " } else { "" };
        text + space + token
    })
}

/// A function with a qualifier is a method, unless the file shows that to be a namespace.
pub fn relate(symbols: &mut [Symbol]) {
    let namespaces = symbols.iter().filter(|symbol| symbol.kind == Kind::Module);
    let namespaces: HashSet<String> = namespaces.map(|namespace| namespace.name.clone()).collect();
    for function in symbols.iter_mut().filter(|symbol| symbol.kind.is_callable()) {
        if let Some(owner) = function.owner.last() {
            function.kind = if namespaces.contains(owner) { Kind::Function } else { Kind::Method };
        }
    }
}
