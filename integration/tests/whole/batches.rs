//! Steps that build on each other: each sees what earlier ones have moved or made.

use serde_json::json;

use super::{FLAGS, changes, moving, signature, writes_nothing};
use crate::client::{Project, relocate};
use crate::shops::{cpp_with, script_with};

const SUB: &str = "export function sub(a: number, b: number) {\n  return a - b;\n}\n";

#[test]
fn typescript_calls_follow_a_function_that_has_moved() {
    let swapped = format!("«¦{}»", SUB.replace("a: number, b", "b: number, a"));
    let main = ("main.ts", "import { sub } from './«a¦lib/b»';\n\nsub(«5, 3¦3, 5»);\n");
    let swap = signature("lib/b.ts", "sub", "b: number, a: number", &[]);
    let files = [("a.ts", &*format!("«{SUB}¦»")), ("lib/b.ts", &swapped), main];
    changes(script_with, &files, &[relocate("a.ts", "lib/b.ts"), swap.clone()]).says("clean");
    let files = [("a.ts", &*format!("export const one = 1;\n«\n{SUB}¦»")), ("lib/b.ts", &swapped), main];
    changes(script_with, &files, &[moving("a.ts", "sub", "lib/b.ts"), swap]).says("clean");
}

#[test]
fn a_python_caller_that_has_moved_follows_a_signature_and_a_rename() {
    let files = [
        ("shop/__init__.py", "ONE = 1\n"),
        ("shop/sums.py", "def «sub(a, b)¦minus(b, a)»:\n    return a - b\n"),
        ("shop/user.py", "«from .sums import sub\n\nsub(5, 3)\n¦»"),
        ("user.py", "«¦from shop.sums import minus\n\nminus(3, 5)\n»"),
    ];
    let rename = json!({"op": "rename", "file": "shop/sums.py", "target": "sub", "content": "minus"});
    let steps = [relocate("shop/user.py", "user.py"), signature("shop/sums.py", "sub", "b, a", &[]), rename];
    changes(Project::new, &files, &steps).says("clean");
}

#[test]
fn a_symbol_leaves_a_file_that_has_moved() {
    let files = [
        ("a.py", "«ONE = 1\nTWO = 2\n¦»"),
        ("b.py", "«¦ONE = 1\n»"),
        ("c.py", "«¦TWO = 2\n»"),
        ("main.py", "from «a¦c» import TWO\n\nprint(TWO)\n"),
    ];
    changes(Project::new, &files, &[relocate("a.py", "b.py"), moving("b.py", "TWO", "c.py")]).says("clean");
}

#[test]
fn a_dry_run_refuses_a_search_that_would_stop_at_a_new_file() {
    let project = script_with(&[("a.ts", SUB), ("main.ts", "import { sub } from './a';\n\nsub(5, 3);\n")]);
    let rename = json!({"op": "rename", "file": "b.ts", "target": "sub", "content": "minus"});
    for step in [signature("b.ts", "sub", "b: number, a: number", &[]), rename] {
        let call = json!({"edits": [relocate("a.ts", "b.ts"), step], "dry_run": true});
        project.start(FLAGS).call("edit", call).fails().says("a dry run cannot show the new file b.ts");
    }
}

#[test]
fn a_cpp_function_leaves_its_source_only_with_its_static_helper() {
    let both = "static int one() { return 1; }\n\nint total() { return one(); }\n";
    let [total, one] = ["total", "one"].map(|name| moving("a.cpp", name, "b.cpp"));
    writes_nothing(cpp_with, &[("a.cpp", both), ("b.cpp", "int b;\n")], total.clone())
        .says("it uses `one`, which only a.cpp");
    let files = [("a.cpp", &*format!("int a;\n«\n{both}¦»")), ("b.cpp", &format!("int b;\n«¦\n{both}»"))];
    changes(cpp_with, &files, &[total.clone(), one.clone()]).says("clean");
    changes(cpp_with, &files, &[one, total]).says("clean");
}

#[test]
fn a_module_that_leaves_a_moving_package_imports_it_by_name() {
    let files = [
        ("p/__init__.py", "«ZERO = 0\n¦»"),
        ("p/a.py", "«ONE = 1\n¦»"),
        ("p/user.py", "«from .a import ONE\n\nprint(ONE)\n¦»"),
        ("q/__init__.py", "«¦ZERO = 0\n»"),
        ("q/a.py", "«¦ONE = 1\n»"),
        ("user.py", "«¦from q.a import ONE\n\nprint(ONE)\n»"),
    ];
    changes(Project::new, &files, &[relocate("p/user.py", "user.py"), relocate("p", "q")]).says("clean");
}

#[test]
fn a_rename_finds_its_place_in_a_draft_whose_imports_have_yet_to_follow() {
    let project = Project::new(&[("a.py", "ONE = 1\n"), ("main.py", "from a import ONE; two = ONE\nprint(two)\n")]);
    let mut dryfit = project.start(FLAGS);
    let kept = dryfit.edit([relocate("a.py", "numbers_of_ours.py"), relocate("missing.py", "b.py")]);
    let call = json!({"draft": kept.draft(), "file": "main.py", "needle": "two", "new_name": "both"});
    dryfit.call("rename", call).is("applied");
    assert_eq!(project.read("main.py"), "from numbers_of_ours import ONE; both = ONE\nprint(both)\n");
}
