//! Symbols and files move with the imports that they need, and their users follow.

use serde_json::json;

use super::{changes, moving, writes_nothing};
use crate::client::{Project, relocate, text};
use crate::shops::{go_with, script_with};

#[test]
fn a_python_function_takes_its_comment_and_imports_along() {
    let gross = "# Rounded up.\ndef gross(net: int) -> int:\n    return math.ceil(net * RATE)\n";
    let price = format!("«import math\n\n¦»RATE = 1.2\n«\n\n{gross}¦»");
    let sums = format!("«¦import math\n\nfrom .price import RATE\n\n\n{gross}»");
    let files = [
        ("shop/__init__.py", "from .«price¦sums» import gross as gross\n"),
        ("shop/price.py", &price),
        ("shop/sums.py", &sums),
        (
            "app.py",
            "from shop.price import RATE«, gross as whole¦\nfrom shop.sums import gross as whole»\n\nprint(whole(1), RATE)\n",
        ),
        ("job.py", "from shop import «price¦sums»\n\n«price¦sums».gross(2)\n"),
    ];
    changes(Project::new, &files, &[moving("shop/price.py", "gross", "shop/sums.py")]).says("clean");
}

#[test]
fn a_move_that_closes_a_cycle_or_takes_a_name_is_refused() {
    let price = "RATE = 2\n\n\ndef gross():\n    return RATE\n\n\ndef twice():\n    return 2 * gross()\n";
    let files = [("price.py", price), ("other.py", "def twice(): ...\n")];
    writes_nothing(Project::new, &files, moving("price.py", "gross", "sums.py"))
        .says("import cycle: sums.py needs RATE of price.py, price.py needs gross of sums.py");
    writes_nothing(Project::new, &files, moving("price.py", "twice", "other.py")).says("other.py:1");
}

#[test]
fn a_cycle_through_the_package_that_an_import_runs_is_refused() {
    let files = [
        ("price.py", "def gross():\n    return 1\n\n\ndef twice():\n    return 2 * gross()\n"),
        ("shop/__init__.py", "from price import twice as twice\n"),
        ("shop/sums.py", "ZERO = 0\n"),
    ];
    writes_nothing(Project::new, &files, moving("price.py", "gross", "shop/sums.py")).says("import cycle");
}

#[test]
fn a_python_package_moves_with_the_imports_of_it_and_in_it() {
    let (price, tax) = ("from ..«¦.»rates import RATE\nfrom .tax import TAX\n", "TAX = 1\n");
    let moved = |text: &str| [format!("«{}¦»", text.replace("«¦.»", "")), format!("«¦{}»", text.replace("«¦.»", "."))];
    let ([old_price, new_price], [old_tax, new_tax]) = (moved(price), moved(tax));
    let files = [
        ("shop/__init__.py", "NAME = 1\n"),
        ("shop/rates.py", "RATE = 2\n"),
        ("shop/sums/price.py", &old_price),
        ("shop/sums/tax.py", &old_tax),
        ("shop/core/sums/price.py", &new_price),
        ("shop/core/sums/tax.py", &new_tax),
        (
            "app.py",
            "import shop.«¦core.»sums.tax\nfrom shop.«¦core.»sums.price import RATE\n\nprint(RATE, shop.«¦core.»sums.tax.TAX)\n",
        ),
    ];
    changes(Project::new, &files, &[relocate("shop/sums", "shop/core/sums")]).says("clean");
}

#[test]
fn a_go_type_takes_its_methods_to_another_package() {
    let fee = "// Fee is due.\ntype Fee struct{ Name string }\n\nfunc (f Fee) Loud() string { return strings.ToUpper(f.Name) }\n";
    let price = format!(
        "package price\n\nimport \"«strings¦example.test/m/fees»\"\n\n«{fee}\n¦»func New() «¦fees.»Fee {{ return «¦fees.»Fee{{}} }}\n"
    );
    let main = "package main\n\nimport \"example.test/m/«price¦fees»\"\n\nfunc main() { println(«price¦fees».Fee{}.Loud()) }\n";
    let fees = format!("«¦package fees\n\nimport \"strings\"\n\n{fee}»");
    let files = [("price/price.go", &*price), ("fees/fee.go", &fees), ("main.go", main)];
    changes(go_with, &files, &[moving("price/price.go", "Fee", "fees/fee.go")]).says("clean");
    let hidden = [("price/price.go", "package price\n\nfunc rate() int { return 1 }\n\nvar Rate = rate()\n")];
    writes_nothing(go_with, &hidden, moving("price/price.go", "rate", "fees/fee.go")).says("is not exported");
}

#[test]
fn a_typescript_function_keeps_its_type_imports_and_its_barrel() {
    let gross = "export function gross(fee: Fee): number {\n  return fee.rate;\n}\n";
    let price = format!("«import type {{ Fee }} from './fee.js';\n\n¦»export const RATE = 1;\n«\n{gross}¦»");
    let sums = format!("«¦import type {{ Fee }} from '../fee.js';\n\n{gross}»");
    let files = [
        ("fee.ts", "export interface Fee {\n  rate: number;\n}\n"),
        ("price.ts", &price),
        ("lib/sums.ts", &sums),
        ("index.ts", "«¦export { gross } from './lib/sums.js';\n»export * from './price.js';\n"),
        ("app.ts", "import { gross } from './«price¦lib/sums».js';\n\ngross({ rate: 1 });\n"),
    ];
    changes(script_with, &files, &[moving("price.ts", "gross", "lib/sums.ts")]).says("clean");
}

#[test]
fn a_rust_file_moves_with_its_module() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n"),
        ("src/lib.rs", "mod «price¦sums»;\n\npub use «price¦sums»::RATE;\n"),
        ("src/price.rs", "«pub const RATE: u8 = 1;\n¦»"),
        ("src/sums.rs", "«¦pub const RATE: u8 = 1;\n»"),
    ];
    changes(Project::new, &files, &[relocate("src/price.rs", "src/sums.rs")]);
    changes(
        Project::new,
        &files,
        &[json!({"op": "rename", "file": "src/lib.rs", "target": "price", "content": "sums"})],
    );
    let children =
        [("src/price/tax.rs", "«pub const TAX: u8 = 1;\n¦»"), ("src/sums/tax.rs", "«¦pub const TAX: u8 = 1;\n»")];
    let parents = [
        ("src/price.rs", "«mod tax;\npub use tax::TAX as RATE;\n¦»"),
        ("src/sums.rs", "«¦mod tax;\npub use tax::TAX as RATE;\n»"),
    ];
    let steps = [relocate("src/price.rs", "src/sums.rs"), relocate("src/price", "src/sums")];
    changes(Project::new, &[&files[..2], &parents, &children].concat(), &steps);
}

#[test]
fn callers_are_followed_to_a_depth() {
    let code = "def a():\n    return 1\n\n\ndef b():\n    return a()\n\n\ndef c():\n    return b()\n\n\ndef d():\n    return c()\n";
    let project = Project::new(&[("m.py", code)]);
    let mut dryfit = project.start(&[]);
    let mut related =
        |target, kind| dryfit.call("references", json!({"file": "m.py", "target": target, "kind": kind, "depth": 2}));
    related("a", "callers").says("m.py:6:12").says("m.py:10:12").omits("m.py:14");
    related("d", "callees").says("m.py:9:5").says("m.py:5:5").omits("m.py:1:5");
}

#[test]
fn what_only_annotations_need_is_imported_for_the_type_checker_alone() {
    let (head, guard) = ("from __future__ import annotations\n\nimport typing as t\n\n", "if t.TYPE_CHECKING:\n    ");
    let due = "def due(fee: Fee, sums: Sums) -> None: ...\n";
    let price = format!(
        "{head}«¦from sums import due\n\n»{guard}Sums = list[int]\n\n\n«{due}\n\n¦»class Fee:\n    pay = due\n"
    );
    let sums = format!("«¦{head}{guard}from price import Fee, Sums\n\n\n{due}»");
    changes(Project::new, &[("price.py", &price), ("sums.py", &sums)], &[moving("price.py", "due", "sums.py")]);
}

#[test]
fn a_value_that_others_replace_through_its_module_is_not_copied_by_an_import() {
    let price = ("price.py", "RATE = 1\n\n\ndef gross():\n    return RATE\n");
    for target in ["RATE", "gross"] {
        let files = [price, ("app.py", "import price\n\nprice.RATE = 2\n")];
        writes_nothing(Project::new, &files, moving("price.py", target, "sums.py"))
            .says("app.py:3:1")
            .says("new value");
    }
    let files = [price, ("test_it.py", "from unittest.mock import patch\n\npatch(\"price.RATE\", 2)\n")];
    writes_nothing(Project::new, &files, moving("price.py", "gross", "sums.py")).is("unverified").says("test_it.py:3:");
}

#[test]
fn an_old_error_that_names_a_moved_module_stays_old() {
    let files = [
        ("price.py", "«RATE = 1\n¦»"),
        ("sums.py", "«¦RATE = 1\n»"),
        ("app.py", "import «price¦sums»\n\n«price¦sums».TAX\n"),
    ];
    changes(Project::new, &files, &[relocate("price.py", "sums.py")]).omits("fixed");
}

#[test]
fn go_examples_follow_a_package_and_foreign_fields_stay() {
    let limit = "var Timeout = 1\n";
    let wait =
        "package price\n\nimport \"net/http\"\n\n«var (\n\tTimeout = 1\n)\n\n¦»var Client = http.Client{Timeout: 2}\n";
    let user =
        "package main\n\nimport \"example.test/m/«price¦fees»\"\n\nfunc main() { println(«price¦fees».Timeout) }\n";
    let files =
        [("price/a.go", wait), ("fees/a.go", &format!("«¦package fees\n\n{limit}»")), ("_examples/main.go", user)];
    changes(go_with, &files, &[moving("price/a.go", "Timeout", "fees/a.go")]);
    let (old, new) = (format!("«package price\n\n{limit}¦»"), format!("«¦package price\n\n{limit}»"));
    let user = user.replace("«price¦fees».", "price.");
    changes(
        go_with,
        &[("price/a.go", &old), ("fees/a.go", &new), ("_examples/main.go", &user)],
        &[relocate("price", "fees")],
    );
}

#[test]
fn a_moved_entry_point_of_a_package_is_named() {
    let files =
        [("package.json", "{\"exports\": \"./dist/fees/index.js\"}\n"), ("src/fees/index.ts", "export const a = 1;\n")];
    writes_nothing(script_with, &files, relocate("src/fees", "src/sums")).is("unverified").says("package.json:1:");
}

#[test]
fn a_use_through_the_package_follows() {
    let files = [
        ("shop/__init__.py", "from . import price\n"),
        ("shop/price.py", "RATE = 1\n«TAX = 2\n¦»"),
        ("shop/sums.py", "«¦TAX = 2\n»"),
        ("app.py", "import shop\n«¦import shop.sums\n»\nprint(shop.price.RATE, shop.«price¦sums».TAX)\n"),
    ];
    changes(Project::new, &files, &[moving("shop/price.py", "TAX", "shop/sums.py")]);
}

#[test]
fn a_python_name_leaves_the_list_of_exports() {
    let files = [
        ("price.py", "__all__ = [«\"TAX\", ¦»\"RATE\"]\nRATE = 1\n«TAX = 2\n¦»"),
        ("sums.py", "«¦TAX = 2\n»"),
        ("app.py", "from price import *\n«¦from sums import TAX\n»\nprint(RATE, TAX)\n"),
    ];
    changes(Project::new, &files, &[moving("price.py", "TAX", "sums.py")]);
}

#[test]
fn code_that_would_no_longer_run_on_loading_is_named() {
    let price = "print('loaded')\nRATE = 1\n\n\n@print\ndef hook(): ...\n";
    let files = [("price.py", price), ("app.py", "from price import RATE\n\nprint(RATE)\n")];
    writes_nothing(Project::new, &files, moving("price.py", "hook", "sums.py")).is("unverified").says("price.py:5:1");
    writes_nothing(Project::new, &files, moving("price.py", "RATE", "sums.py")).says("app.py would no longer load");
}

#[test]
fn an_embedded_file_keeps_its_import() {
    let data = "import _ \"embed\"\n\n//go:embed data.txt\nvar Data string\n";
    let old = format!("package price\n\n{data}");
    let project = go_with(&[("a.go", &old), ("data.txt", "hi\n")]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.go", "import _ \"embed\"\n", "")]).is("rejected").says("go:embed needs an import");
    dryfit.edit([moving("a.go", "Data", "b.go")]).is("applied");
    assert_eq!(project.read("b.go"), old);
}

#[test]
fn a_name_that_the_new_file_has_by_another_way_is_not_imported_again() {
    let files = [
        ("fee.py", "class Fee: ...\n"),
        ("shop.py", "from fee import Fee as Fee\n"),
        ("price.py", "«from fee import Fee\n\n¦»RATE = 1\n«KIND = Fee\n¦»"),
        ("sums.py", "from shop import Fee\n\nLATE = Fee\n«¦KIND = Fee\n»"),
    ];
    changes(Project::new, &files, &[moving("price.py", "KIND", "sums.py")]);
}

#[test]
fn a_commonjs_function_takes_its_requires_along() {
    let (fee, gross) = ("const Fee = require('./fee')\n", "const gross = () => new Fee()\n");
    let files = [
        ("jsconfig.json", "{}\n"),
        ("fee.js", "module.exports = class Fee {}\n"),
        ("price.js", &format!("«{fee}\n{gross}¦const {{ gross }} = require('./sums')\n»\nmodule.exports = gross\n")),
        ("sums.js", &format!("«¦{fee}\n{gross}\nmodule.exports = {{ gross }}\n»")),
    ];
    changes(Project::new, &files, &[moving("price.js", "gross", "sums.js")]);
}

#[test]
fn a_go_function_leaves_its_package_only_with_its_private_helper() {
    let (total, one) = ("func Total() int { return one() }\n", "func one() int { return 1 }\n");
    let old = format!("package a\n\n{one}\n{total}");
    writes_nothing(go_with, &[("a/a.go", &old)], moving("a/a.go", "Total", "b/b.go"))
        .says("it would use `one` of a/a.go, which is not exported");
    let [total_goes, one_goes] = ["Total", "one"].map(|name| moving("a/a.go", name, "b/b.go"));
    let files = [
        ("a/a.go", &*format!("package a\n«\n{one}\n{total}¦»")),
        ("b/b.go", &format!("«¦package b\n\n{one}\n{total}»")),
    ];
    changes(go_with, &files, &[total_goes.clone(), one_goes.clone()]).says("clean");
    changes(go_with, &files, &[one_goes, total_goes]).says("clean");
}

#[test]
fn rewritten_go_stays_formatted() {
    let main =
        "package main\n\nfunc div(a, b int) int { return a / b }\n\nfunc main() { println(«div(6, 3)¦6/3», 1) }\n";
    let step = json!({"op": "rewrite", "file": "main.go", "match": "div($A, $B)", "content": "$A / $B"});
    changes(go_with, &[("main.go", main)], &[step]);
}

#[test]
fn a_variable_takes_its_docstring_and_is_held_by_code_that_fills_it() {
    let limit = "LIMIT = 5\n\"\"\"In seconds.\"\"\"\n";
    let files = [("a.py", &*format!("«{limit}\n¦»RATE = 1\n")), ("b.py", &format!("«¦{limit}»"))];
    changes(Project::new, &files, &[moving("a.py", "LIMIT", "b.py")]);
    let files = [("a.py", "TABLE = {}\nTABLE[\"x\"] = 1\n"), ("main.py", "from a import TABLE\n\nprint(TABLE)\n")];
    writes_nothing(Project::new, &files, moving("a.py", "TABLE", "b.py")).says("main.py would no longer load this");
}

#[test]
fn a_moved_file_that_asks_for_its_place_is_noted() {
    let files = [("a.py", "«print(__file__)\n¦»"), ("io/a.py", "«¦print(__file__)\n»")];
    changes(Project::new, &files, &[relocate("a.py", "io/a.py")]).says("io/a.py uses __file__");
}

#[test]
fn super_in_a_macro_stays_when_its_rust_module_moves() {
    let price = "pub fn one() -> u8 {\n    1\n}\n\npub mod inner {\n    pub fn run() {\n        assert_eq!(super::one(), 1);\n    }\n}\n";
    let files = [
        ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n"),
        ("src/lib.rs", "pub mod «price¦sums»;\n"),
        ("src/price.rs", &format!("«{price}¦»")),
        ("src/sums.rs", &format!("«¦{price}»")),
    ];
    changes(Project::new, &files, &[relocate("src/price.rs", "src/sums.rs")]);
}
