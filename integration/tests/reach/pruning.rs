//! Plain changes reach only the files that spell an affected name, and all of those.

use serde_json::{Value, json};

use super::{GROSS, PORT, edit, go, script, taxed, widened};
use crate::client::{Dryfit, Project, body, text};

/// The files that were judged for a clean edit, which is not written.
#[track_caller]
fn checked(dryfit: &mut Dryfit, step: Value) -> String {
    let reply = dryfit.data("edit", json!({"edits": [step], "dry_run": true}));
    assert_eq!(reply["verdict"], "clean", "{reply}");
    Vec::from_iter(reply["checked"].as_array().unwrap().iter().map(|file| file.as_str().unwrap())).join(" ")
}

#[test]
fn a_fresh_name_reaches_nobody_and_a_changed_one_its_users() {
    let python = Project::new(&[
        ("a.py", &format!("{GROSS}\n\nclass Box:\n    size = 1\n")),
        ("caller.py", "import a\n\na.gross(1)\n"),
        ("other.py", "import a\n\na.Box()\n"),
    ]);
    let mut dryfit = python.start(&[]);
    assert_eq!(checked(&mut dryfit, text("a.py", "class", "def fresh(): ...\nclass")), "a.py");
    assert_eq!(checked(&mut dryfit, text("a.py", "class", "# A box.\nclass")), "a.py");
    assert_eq!(checked(&mut dryfit, text("a.py", "net: int", "net: int, tax: int = 0")), "a.py caller.py");
    assert_eq!(checked(&mut dryfit, text("a.py", "size = 1", "size = 2")), "a.py other.py");

    let go = go(&[
        ("a/a.go", "package a\n\nfunc F() {}\n\nfunc G() {}\n"),
        ("a/b.go", "package a\n\nfunc H() { F() }\n"),
        ("c.go", "package m\n\nimport \"example.test/m/a\"\n\nfunc I() { a.H(); a.G() }\n"),
    ]);
    let mut dryfit = go.start(&[]);
    assert_eq!(checked(&mut dryfit, text("a/a.go", "func G", "func fresh() {}\n\nfunc G")), "a/a.go");
    assert_eq!(checked(&mut dryfit, text("a/a.go", "F()", "F(more ...int)")), "a/a.go a/b.go");

    let typescript = script(
        json!({}),
        &[
            ("a.ts", &format!("{PORT}export const host = 'a';\n")),
            ("caller.ts", "import { port } from './a';\nexport const p = (): number => port();\n"),
            ("far.ts", "import { p } from './caller';\np();\n"),
            ("other.ts", "import * as a from './a';\nexport const h = a.host;\n"),
        ],
    );
    let mut dryfit = typescript.start(&[]);
    assert_eq!(checked(&mut dryfit, body("a.ts", "port", "return 2;")), "a.ts");
    assert_eq!(checked(&mut dryfit, text("a.ts", "export const", "export function fresh() {}\nexport const")), "a.ts");
    assert_eq!(checked(&mut dryfit, text("a.ts", "port()", "port(scheme = '')")), "a.ts caller.ts");
}

#[test]
fn a_change_goes_on_through_every_declaration_that_spells_it() {
    for (middle, far) in [
        ("from a import gross\n\nmake = gross\n", "from b import make\n\nmake(1)\n"),
        ("from a import gross as make\n", "from b import make\n\nmake(1)\n"),
        (
            "from a import *\n\nclass Till:\n    add = staticmethod(gross)\n\ndef new(): return Till()\n",
            "import b\n\nb.new().add(1)\n",
        ),
        ("import a\n\nif a:\n    def find():\n        return a.gross\n", "from b import find\n\nfind()(1)\n"),
        ("def find():\n    import a as module\n    return module.gross\n", "from b import find\n\nfind()(1)\n"),
    ] {
        let project = Project::new(&[("a.py", GROSS), ("b.py", middle), ("c.py", far)]);
        edit(&project, [taxed("a.py")]).is("rejected").says("c.py:3");
    }
}

#[test]
fn an_import_in_python_reaches_only_those_who_take_it_from_there() {
    let shop = ("shop.py", "import os\n\nRATE = 1\n");
    let own = Project::new(&[shop, ("app.py", "import os\nfrom shop import RATE\n\nos.getcwd()\n")]);
    assert_eq!(checked(&mut own.start(&[]), text("shop.py", "import os\n", "")), "shop.py");

    for (middle, far) in [
        ("", "from shop import os\n"),
        ("import shop\n", "import b; b.shop.os\n"),
        ("import shop\n", "from b import shop as s; s.os\n"),
        ("import shop\nstore = shop\n", "from b import store; store.os\n"),
        ("from shop import *\n", "from b import os\n"),
    ] {
        let project = Project::new(&[shop, ("b.py", middle), ("c.py", far)]);
        edit(&project, [text("shop.py", "import os\n", "")]).is("rejected").says("c.py:1");
    }
}

#[test]
fn a_module_that_is_used_as_a_whole_spells_all_its_names() {
    let priced = "from typing import Protocol\n\nclass Priced(Protocol):\n    def gross(self, net: int) -> int: ...\n\ndef use(it: Priced) -> None: ...\n";
    let python = Project::new(&[
        ("a.py", GROSS),
        ("p.py", priced),
        ("b.py", "import a as shop\n"),
        ("c.py", "from b import shop\nfrom p import use\nuse(shop)\n"),
    ]);
    edit(&python, [taxed("a.py")]).is("rejected").says("c.py:3");
    let barrel = script(
        json!({}),
        &[
            ("a.ts", "export const one = 1;\n"),
            ("b.ts", PORT),
            ("index.ts", "export * from './a';\nexport * from './b';\n"),
        ],
    );
    edit(&barrel, [text("a.ts", "1;\n", &format!("1;\n{PORT}"))]).is("rejected").says("index.ts:2");
}

#[test]
fn a_type_is_reached_through_whatever_gives_one() {
    let writer = go(&[
        ("a.go", "package m\n\ntype chunk = []byte\n\ntype t struct{}\n\ntype alias = t\n"),
        ("b.go", "package m\n\nfunc (alias) Write(p chunk) (int, error) { return 0, nil }\n"),
        ("new.go", "package m\n\nfunc New() t { return t{} }\n"),
        ("c/c.go", "package c\n\nimport (\n\t\"fmt\"\n\n\t\"example.test/m\"\n)\n\nvar _, _ = fmt.Fprint(m.New())\n"),
    ]);
    let mut dryfit = writer.start(&[]);
    dryfit.edit([text("b.go", "Write", "Put")]).is("rejected").says("c.go:9");
    dryfit.edit([text("a.go", "[]byte", "string")]).is("rejected").says("c.go:9");

    let inferred = script(
        json!({}),
        &[
            (
                "a.ts",
                "export class Box {\n  size;\n  constructor() {\n    this.size = 1;\n  }\n}\nexport default function port(): void {}\n",
            ),
            ("b.ts", "import { Box } from './a';\nexport const make = () => new Box();\n"),
            ("c.ts", "import { make } from './b';\nexport const n: number = make().size;\n"),
            ("d.ts", "import anything from './a';\nanything();\n"),
        ],
    );
    let mut dryfit = inferred.start(&[]);
    dryfit.edit([text("a.ts", "= 1", "= 'one'")]).is("rejected").says("c.ts:2");
    dryfit.edit([widened("a.ts")]).is("rejected").says("d.ts:2");
}

#[test]
fn what_counts_by_position_or_comes_with_an_import_is_affected_too() {
    let kinds = go(&[
        ("kind/a.go", "package kind\n\nconst (\n\tRed = iota\n\tBlue\n)\n"),
        ("b.go", "package m\n\nimport \"example.test/m/kind\"\n\nvar Names = [2]string{kind.Blue: \"blue\"}\n"),
    ]);
    edit(&kinds, [text("kind/a.go", "\tBlue", "\tGreen\n\tBlue")]).is("rejected").says("b.go:5");
    let package = Project::new(&[
        ("pkg/__init__.py", "from .sub import one\n"),
        ("pkg/sub.py", "one = two = 1\n"),
        ("app.py", "import pkg\n\npkg.sub.two\n"),
    ]);
    edit(&package, [text("pkg/__init__.py", "from .sub import one", "pass")]).is("rejected").says("app.py:3");
    let library = script(
        json!({"types": []}),
        &[
            ("node_modules/lib/index.d.ts", "export const one: 1;\ndeclare global { const RATE: number }\n"),
            ("a.ts", "import { one } from 'lib';\nexport {};\n"),
            ("app.ts", "export const rate = RATE;\n"),
        ],
    );
    edit(&library, [text("a.ts", "import { one } from 'lib';\n", "")]).is("rejected").says("app.ts:1");
}

#[test]
fn typescript_that_only_a_mask_lets_the_grammar_read_is_pruned_too() {
    let overloads = "export interface Get {\n  <T>(key: T): T\n  <T>(key: T, or: T): T\n}\n";
    let project = script(
        json!({}),
        &[
            ("a.ts", &format!("{overloads}{PORT}")),
            ("index.ts", "export * from './a'\n"),
            ("caller.ts", "import { port } from './index'\nport()\n"),
        ],
    );
    let mut dryfit = project.start(&[]);
    assert_eq!(checked(&mut dryfit, text("a.ts", "or: T", "or?: T")), "a.ts index.ts");
    dryfit.edit([text("index.ts", "export *", "export type *")]).is("rejected").says("caller.ts:2");
}
