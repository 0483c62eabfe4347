//! The source keeps to the map in docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use tree_sitter::{Node, Parser};

/// Each uses only those before it.
const ORDER: &[&str] = &[
    "fuzz",
    "activity",
    "locks",
    "text",
    "syntax",
    "ops",
    "files",
    "process",
    "index",
    "lsp",
    "error",
    "budget",
    "check",
    "judges",
    "toolchains",
    "navigate",
    "refactor",
    "workspace",
    "tools",
    "guard",
    "sharing",
    "hooks",
    "mcp",
    "cli",
];
const WITHOUT_CIRCLES: &[&str] =
    &["process", "check", "judges", "toolchains", "navigate", "refactor", "workspace", "guard", "sharing", "hooks"];
/// Each spreads one type over its files, and so counts as one file.
const WHOLES: &[&str] = &["toolchains::cpp::build", "toolchains::cpp::command", "toolchains::cpp::modules"];

/// A path of Rust, such as `check::reach`, in its parts.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    mentions: Vec<Name>,
    exports: Vec<Name>,
}

#[test]
fn no_folder_uses_a_later_one() {
    let rank =
        |name: &Name| ORDER.iter().position(|it| *it == name[0]).unwrap_or_else(|| panic!("{name:?} has no place"));
    let imports = imports();
    assert!(imports.contains(&(parts("check::checker"), parts("files::snapshot"))));
    let backwards: Vec<_> = imports.iter().filter(|(from, to)| rank(to) > rank(from)).collect();
    assert!(backwards.is_empty(), "{backwards:?}");
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let whole = |name: Name| WHOLES.iter().map(|it| parts(it)).find(|it| name.starts_with(it)).unwrap_or(name);
    let held = imports().into_iter().filter(|(from, _)| WITHOUT_CIRCLES.contains(&from[0].as_str()));
    let mut left: Vec<_> = held.map(|(from, to)| (whole(from), whole(to))).filter(|(from, to)| from != to).collect();
    assert!(!left.is_empty());
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = left.iter().cloned().unzip();
        let count = left.len();
        left.retain(|(from, to)| used.contains(from) && users.contains(to));
        if left.len() == count {
            break;
        }
    }
    let left: BTreeSet<_> = left.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
    assert!(left.is_empty(), "{left:#?}");
}

fn parts(name: &str) -> Name {
    name.split("::").map(str::to_owned).collect()
}

/// Each file with each file that defines something it uses, outside its unit tests.
fn imports() -> BTreeSet<(Name, Name)> {
    let modules = modules();
    let used = |(name, module): (&Name, &Module)| {
        let homes = module.mentions.iter().filter_map(|path| home(&modules, name, path));
        homes.map(|home| (name.clone(), home)).collect::<Vec<_>>()
    };
    modules.iter().flat_map(used).collect()
}

/// `None` for what is not this crate's.
fn home(modules: &BTreeMap<Name, Module>, from: &Name, path: &[String]) -> Option<Name> {
    let mut place = from.clone();
    for (position, part) in path.iter().enumerate() {
        let child = [&place[..], std::slice::from_ref(part)].concat();
        match part.as_str() {
            "crate" => place.clear(),
            "super" => drop(place.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => place = child,
            _ if position == 0 => return None,
            _ => {
                let export = modules.get(&place)?.exports.iter().find(|it| it.last() == Some(part));
                return export.and_then(|export| home(modules, &place, export)).or(Some(place));
            }
        }
    }
    Some(place).filter(|place| !place.is_empty())
}

fn modules() -> BTreeMap<Name, Module> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).unwrap();
    let files = ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path());
    let sources = files.filter(|path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("main.rs"));
    let mut modules = BTreeMap::new();
    for path in sources {
        let (text, mut module) = (fs::read_to_string(&path).unwrap(), Module::default());
        if !path.ends_with("tests.rs") && !path.ends_with("fuzz.rs") {
            read(parser.parse(&text, None).unwrap().root_node(), &text, &mut module);
        }
        let stem = path.strip_prefix(&root).unwrap().with_extension("");
        modules.insert(stem.iter().filter(|it| *it != "mod").map(|it| it.to_str().unwrap().into()).collect(), module);
    }
    modules
}

fn read(node: Node, text: &str, module: &mut Module) {
    let spelt = &text[node.byte_range()];
    match node.kind() {
        "mod_item" => {}
        "use_declaration" => {
            let paths = if spelt.starts_with("pub") { &mut module.exports } else { &mut module.mentions };
            paths.extend(leaves(node.child_by_field_name("argument").unwrap(), text));
        }
        "scoped_identifier" | "scoped_type_identifier" => module.mentions.push(parts(spelt)),
        _ => node.named_children(&mut node.walk()).for_each(|child| read(child, text, module)),
    }
}

/// The paths that a `use` tree stands for.
fn leaves(node: Node, text: &str) -> Vec<Name> {
    let field = |name| node.child_by_field_name(name).unwrap();
    match node.kind() {
        "use_list" => node.named_children(&mut node.walk()).flat_map(|child| leaves(child, text)).collect(),
        "use_as_clause" => leaves(field("path"), text),
        "scoped_use_list" => {
            let start = parts(&text[field("path").byte_range()]);
            leaves(field("list"), text).into_iter().map(|rest| [start.clone(), rest].concat()).collect()
        }
        _ => vec![parts(&text[node.byte_range()])],
    }
}
