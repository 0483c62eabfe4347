//! The random steps of the seeded run.

use fastrand::Rng;
use serde_json::{Value, json};

use super::packages::Package;
use crate::client::Dryfit;

pub struct Symbol {
    file: String,
    target: String,
    is_function: bool,
    has_body: bool,
    is_member: bool,
}

pub fn symbols_of(dryfit: &mut Dryfit, package: &Package) -> Vec<Symbol> {
    let is_own = |file: &&String| {
        package.endings.iter().any(|it| file.ends_with(it)) && !file.starts_with("user.") && !file.contains("test")
    };
    let mut symbols = Vec::new();
    for file in package.tree.keys().filter(is_own) {
        let listed = dryfit.data("list_symbols", json!({"file": file}))["symbols"].as_array().unwrap().clone();
        let holders = Vec::from_iter(
            listed.iter().filter(|it| it["kind"] != "module").map(|it| format!("{}.", it["target"].as_str().unwrap())),
        );
        let is_import = |it: &Value| {
            package.tree[file].lines().nth(it["line"].as_u64().unwrap() as usize - 1).unwrap().contains("require(")
        };
        for symbol in listed
            .iter()
            .filter(|it| it["kind"] != "module" && !is_import(it) && !it["target"].as_str().unwrap().contains(' '))
        {
            let target = symbol["target"].as_str().unwrap().to_owned();
            symbols.push(Symbol {
                file: file.clone(),
                is_function: symbol["kind"] == "function" || symbol["kind"] == "method",
                has_body: symbol["hasBody"] == true,
                is_member: symbol["kind"] == "method"
                    || symbol["kind"] == "field"
                    || holders.iter().any(|holder| target.starts_with(holder)),
                target,
            });
        }
    }
    symbols
}

pub fn new_signature(dryfit: &mut Dryfit, package: &Package, function: &Symbol, dice: &mut Rng) -> Option<Value> {
    let function = Some(function).filter(|it| it.is_function && it.has_body)?;
    let read =
        dryfit.data("read_symbol", json!({"file": function.file, "target": function.target, "depth": "signature"}));
    let content = with_first_parameter(read["text"].as_str()?, read["name"].as_str()?, package.parameter, dice)?;
    Some(
        json!({"op": "change_signature", "file": function.file, "target": function.target, "content": content, "arguments": ["0"]}),
    )
}

/// The list in the signature `text` with a new first parameter. Half the time, the next two change places, where they can.
pub fn with_first_parameter(text: &str, name: &str, parameter: &str, dice: &mut Rng) -> Option<String> {
    let after = &text[text
        .match_indices(name)
        .find(|(at, _)| {
            !text[at + name.len()..].starts_with([')', ' '])
                || text[at + name.len()..].starts_with(" (")
                || text[at + name.len()..].starts_with(" =")
        })?
        .0..];
    let mut parameters = parameters_in(after)?;
    parameters.retain(|it| it != "void");
    let is_receiver = |it: &String| {
        ["self", "cls", "this"].contains(&it.split(':').next().unwrap().rsplit([' ', '&']).next().unwrap())
    };
    let first = usize::from(parameters.first().is_some_and(is_receiver));
    let is_plain = |it: &String| {
        !it.contains(['=', '?'])
            && !it.contains("...")
            && !it.starts_with(['*', '/'])
            && (it.contains(' ') || !parameter.contains(' '))
    };
    if dice.bool() && parameters.get(first..first + 2).is_some_and(|pair| pair.iter().all(is_plain)) {
        parameters.swap(first, first + 1);
    }
    parameters.insert(first, parameter.to_owned());
    Some(parameters.join(", "))
}

/// Those in the first parentheses outside all other brackets, without their comments.
fn parameters_in(signature: &str) -> Option<Vec<String>> {
    let plain = regex::Regex::new(r"(?m)(  # |//).*$|/\*.*?\*/")
        .unwrap()
        .replace_all(signature, "")
        .replace("=>", "⇒")
        .replace("->", "→");
    let (mut depth, mut parameters) = (0, None::<Vec<String>>);
    for character in plain.chars() {
        depth += i32::from("([{<".contains(character)) - i32::from(")]}>".contains(character));
        match (character, depth, &mut parameters) {
            ('(', 1, None) => parameters = Some(vec![String::new()]),
            (')', 0, Some(all)) => {
                let tidy =
                    |it: &String| Vec::from_iter(it.split_whitespace()).join(" ").replace('⇒', "=>").replace('→', "->");
                return Some(all.iter().map(tidy).filter(|it| !it.is_empty()).collect());
            }
            (',', 1, Some(all)) => all.push(String::new()),
            (_, _, Some(all)) => all.last_mut()?.push(character),
            _ => {}
        }
    }
    None
}

/// A new file beside its own, or half the time another file of its kind. A C or C++ body goes to a source file.
pub fn new_place(package: &Package, symbol: &Symbol, dice: &mut Rng) -> Option<Value> {
    let (is_body, source) = (symbol.is_function && symbol.has_body, *package.endings.last()?);
    let has_headers = package.endings.len() > 1;
    if symbol.is_member && !(has_headers && is_body) || symbol.is_function && !symbol.has_body {
        return None;
    }
    let folder = symbol.file.rfind('/').map_or("", |slash| &symbol.file[..=slash]);
    let ending = if is_body { source } else { package.endings[0] };
    let is_other = |file: &&String| {
        file.ends_with(ending)
            && **file != symbol.file
            && !file.starts_with("user.")
            && !file.contains("test")
            && !file.contains(".d.")
    };
    let others = Vec::from_iter(package.tree.keys().filter(is_other));
    let is_new = dice.bool() && !(has_headers && is_body);
    let to = if is_new { format!("{folder}moved{ending}") } else { (*dice.choice(&others)?).clone() };
    Some(json!({"op": "move_symbol", "file": symbol.file, "target": symbol.target, "to": to}))
}
