//! A rename changes what no program does, or says where it might.

use serde_json::json;

use crate::client::{Project, Reply, text};
use crate::shops::{cpp_with, go_with, script_with};

const FEE: &str = "class Fee:\n    def rate(self) -> int:\n        return 1\n";

fn rename(project: &Project, file: &str, target: &str, new_name: &str) -> Reply {
    let flags = ["--time-limit", "150"];
    project.start(&flags).call("rename", json!({"file": file, "target": target, "new_name": new_name}))
}

/// In `files`, `@` marks each name that must change and `##` each that must stay. Gives the reply.
#[track_caller]
fn renames(make: fn(&[(&str, &str)]) -> Project, files: &[(&str, &str)], target: &str, new_name: &str) -> Reply {
    let old_name = target.rsplit('.').next().unwrap();
    let spelt = |text: &str, name: &str| text.replace('@', name).replace("##", old_name);
    let before = Vec::from_iter(files.iter().map(|(_, text)| spelt(text, old_name)));
    let project = make(&Vec::from_iter(files.iter().zip(&before).map(|((name, _), text)| (*name, text.as_str()))));
    let reply = rename(&project, files[0].0, target, new_name);
    reply.is("applied");
    files.iter().for_each(|(name, text)| assert_eq!(project.read(name), spelt(text, new_name), "{name}"));
    reply
}

#[track_caller]
fn collides(project: &Project, file: &str, target: &str, new_name: &str, place: &str) {
    let before = project.snapshot();
    rename(project, file, target, new_name).fails().says("collision").says(place);
    assert_eq!(project.snapshot(), before);
}

#[test]
fn python_overrides_follow_upwards_downwards_and_through_a_mixin() {
    let base = ("base.py", "class Fee:\n    def @(self) -> int:\n        return 1\n");
    let late = "import base\n\nAlias = base.Fee\n\n\nclass Between(Alias): ...\n\n\nclass Late(Between):\n    \
                def @(self) -> int:\n        return super().@() + 4\n\n\nLate().@()\n";
    let others = [
        ("free.py", "class Free:\n    def @(self) -> int:\n        return 0\n"),
        ("both.py", "from base import Fee\nfrom free import Free\n\n\nclass Both(Free, Fee): ...\n"),
        ("song.py", "from base import Fee\n\n\nclass Song(list[Fee]):\n    def ##(self): ...\n\n\nSong().##()\n"),
    ];
    renames(Project::new, &[&[base, ("late.py", late)], &others[..]].concat(), "Fee.rate", "share").says("clean");
    renames(Project::new, &[&[("late.py", late), base], &others[..]].concat(), "Late.rate", "share");
}

#[test]
fn a_python_attribute_follows_into_a_subclass_that_sets_it() {
    let late =
        "from base import Fee\n\n\nclass Late(Fee):\n    def __init__(self):\n        self.@ = 5\n\n\nLate().@\n";
    renames(Project::new, &[("base.py", "class Fee:\n    @ = 1\n"), ("late.py", late)], "Fee.rate", "share");
}

#[test]
fn go_implementations_follow_in_packages_that_know_nothing_of_each_other() {
    let shape =
        ("shape/s.go", "package shape\n\ntype Shape interface{ @() int }\n\nfunc Of(s Shape) int { return s.@() }\n");
    let square = ("square/s.go", "package square\n\ntype Square struct{}\n\nfunc (Square) @() int { return 1 }\n");
    let main = "package main\n\nimport (\n\t\"example.test/m/shape\"\n\t\"example.test/m/square\"\n)\n\n\
                func main() { println(shape.Of(square.Square{}), square.Square{}.@()) }\n";
    let others = [
        ("main.go", main),
        ("dot/d.go", "package dot\n\ntype Dot struct{}\n\nfunc (*Dot) @() int { return 0 }\n"),
        ("zip/z.go", "package zip\n\ntype Code struct{}\n\nfunc (Code) ##() string { return \"\" }\n"),
    ];
    renames(go_with, &[&[shape, square], &others[..]].concat(), "Shape.Area", "Size").says("clean");
    renames(go_with, &[&[square, shape], &others[..]].concat(), "Square.Area", "Size");
}

#[test]
fn a_use_that_another_name_would_capture_is_refused() {
    let script = |code| script_with(&[("a.ts", code)]);
    let inner = "const rate = 3;\nexport function gross(count: number) {\n  return count * rate;\n}\n";
    collides(&script(inner), "a.ts", "rate", "count", "a.ts:3");
    let outer = "const count = 3;\nexport function gross() {\n  function rate() {}\n  return [count, rate];\n}\n";
    collides(&script(outer), "a.ts", "rate", "count", "a.ts:4");
    collides(
        &script("function rate() {}\nrate();\nexport const n = parseInt;\n"),
        "a.ts",
        "rate",
        "parseInt",
        "a.ts:3",
    );

    let cpp = |code| cpp_with(&[("a.cpp", code)]);
    collides(
        &cpp("int rate = 3;\nint gross(int count) { return count * rate; }\n"),
        "a.cpp",
        "rate",
        "count",
        "a.cpp:2",
    );
    let overload = "namespace lib { int total(int); }\nusing namespace lib;\nint gross(long);\nint n = gross(1);\n";
    collides(&cpp(overload), "a.cpp", "gross", "total", "a.cpp:4");
    let virtuals = "struct Fee { virtual int rate(); };\nstruct Late : Fee { int share(); };\n";
    collides(&cpp(virtuals), "a.cpp", "Fee.rate", "share", "a.cpp:2");

    let rust = Project::new(&[
        ("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"),
        (
            "src/lib.rs",
            "fn rate() -> u8 {\n    3\n}\npub fn gross(count: fn() -> u8) -> u8 {\n    count() * rate()\n}\n",
        ),
    ]);
    collides(&rust, "src/lib.rs", "rate", "count", "src/lib.rs:5");

    collides(&Project::new(&[("a.py", "def size(x): ...\n\n\nsize(len([]))\n")]), "a.py", "size", "len", "a.py:4");
    let late = "from base import Fee\n\n\nclass Late(Fee):\n    def share(self) -> int:\n        return 5\n";
    let fees = Project::new(&[("base.py", FEE), ("late.py", late)]);
    collides(&fees, "base.py", "Fee.rate", "share", "late.py:5");
    collides(&fees, "late.py", "Late.share", "rate", "base.py:2");
}

#[test]
fn an_alias_that_bears_the_new_name_already_is_no_collision() {
    let files = [("a.py", "def @(): ...\n"), ("b.py", "from a import @ as total\n\ntotal()\n")];
    renames(Project::new, &files, "gross", "total");
}

#[test]
fn the_reply_says_where_the_old_name_is_left() {
    let project = script_with(&[
        ("price.ts", "export function gross() {}\nexport const label = \"gross\";\nexport const all = { gross };\n"),
        ("index.ts", "export { gross } from \"./price\";\n"),
        ("app.ts", "import { gross } from \"./index\";\nimport { all } from \"./price\";\ngross();\nall.gross();\n"),
        ("docs/use.md", "# Use\n\nCall `gross`, not grossly.\n"),
    ]);
    let user = project.read("app.ts");
    let reply = rename(&project, "price.ts", "gross", "total");
    reply.is("applied").says("alias or a key: index.ts:1, price.ts:3").says("docs: price.ts:2, docs/use.md:3");
    assert_eq!(project.read("app.ts"), user);
    let python = [("a.py", "def @(): ...\n"), ("b.py", "import a\n\n## = a.@\n")];
    renames(Project::new, &python, "gross", "total").says("alias or a key: b.py:3");
}

#[test]
fn what_may_be_a_use_holds_the_rename_until_its_draft_is_sent() {
    let project =
        Project::new(&[("base.py", FEE), ("app.py", "def show(it):\n    return it.rate(), dict(rate='rate')\n")]);
    let (mut dryfit, before) = (project.start(&[]), project.snapshot());
    let found = dryfit.data("references", json!({"file": "base.py", "target": "rate"}));
    assert_eq!((&found["unresolved"][0]["line"], &found["partial"]), (&json!(2), &json!(true)));
    let held = dryfit.call("rename", json!({"file": "base.py", "target": "rate", "new_name": "share"}));
    held.is("unverified").says("1 place in doubt").says("app.py:2:15: return it.rate()");
    assert_eq!(project.snapshot(), before);
    dryfit.call("edit", json!({"draft": held.draft(), "edits": [text("app.py", "it.rate", "it.share")]})).is("applied");
    assert_eq!(project.read("base.py"), FEE.replace("rate", "share"));
}

#[test]
fn each_kind_of_python_use_that_no_server_resolves_is_named() {
    let project = Project::new(&[
        ("shop/__init__.py", ""),
        ("shop/price.py", "def gross(net): ...\n\n\nclass Fee:\n    def rate(self): ...\n"),
        (
            "off.py",
            "import sys\nfrom shop import price\n\nif sys.platform == 'win32':\n    fee = price.Fee()\n    fee.rate()\n",
        ),
        ("app.py", "from shop.price import gross\n\nprint('gross', gross(1))\n"),
        ("test_app.py", "from unittest.mock import patch\n\npatch('app.gross')\ngetattr(patch, 'rate')\n"),
        ("pyproject.toml", "[project.scripts]\nshop = 'shop.price:gross'\n"),
        ("duck.py", "from typing import Protocol\n\n\nclass Rated(Protocol):\n    def rate(self): ...\n"),
        ("worker.py", "import threading\n\n\nclass Worker(threading.Thread):\n    def run(self): ...\n"),
    ]);
    let mut dryfit = project.start(&[]);
    let mut doubts = |file, target| {
        let reply = dryfit.data("rename", json!({"file": file, "target": target, "new_name": "other"}));
        assert_eq!(reply["status"], "unverified", "{reply}");
        let line = |doubt: &serde_json::Value| Vec::from_iter(doubt.as_str().unwrap().split(':').take(2)).join(":");
        Vec::from_iter(reply["doubts"].as_array().unwrap().iter().map(line))
    };
    assert_eq!(doubts("shop/price.py", "gross"), ["pyproject.toml:2", "test_app.py:3"]);
    assert_eq!(doubts("shop/price.py", "rate"), ["duck.py:5", "off.py:6", "test_app.py:4"]);
    assert_eq!(doubts("worker.py", "run"), ["worker.py:4"]);
}

#[test]
fn untyped_and_switched_off_code_holds_a_rename_in_the_other_languages() {
    let script = script_with(&[
        ("a.ts", "export class Fee extends Map {\n  rate() {}\n  clear() {}\n}\n"),
        ("b.ts", "export const show = (it: any) => it.rate();\n"),
    ]);
    rename(&script, "a.ts", "rate", "share").is("unverified").says("b.ts:1:37");
    rename(&script, "a.ts", "clear", "wipe").is("unverified").says("Fee would no longer override");

    let cpp = cpp_with(&[("a.cpp", "int gross();\n#ifdef _WIN32\nint n = gross();\n#endif\n")]);
    rename(&cpp, "a.cpp", "gross", "total").is("unverified").says("a.cpp:3:9");

    let go = go_with(&[
        ("a.go", "package m\n\nfunc Gross() int { return 1 }\n"),
        ("name.go", "package m\n\nimport \"fmt\"\n\ntype T int\n\nfunc (T) String() string { return fmt.Sprint(1) }\n"),
        ("tagged.go", "//go:build special\n\npackage m\n\nvar N = Gross()\n"),
    ]);
    rename(&go, "a.go", "Gross", "Total").is("unverified").says("tagged.go:5:9");
    rename(&go, "name.go", "String", "Label").is("unverified").says("no longer implement");
}

#[test]
fn a_stub_and_another_platform_s_definition_follow() {
    let python = [
        ("a.py", "def @(): ...\n"),
        ("a.pyi", "def @(): ...\n"),
        ("b.py", "from a import @\n"),
        ("c.py", "def ##(): ...\n"),
    ];
    renames(Project::new, &python, "gross", "total");
    let go = [
        ("a_linux.go", "package m\n\nfunc @() int { return 1 }\n"),
        ("a_windows.go", "package m\n\nfunc @() int { return 2 }\n\nvar M = @()\n"),
        ("a.go", "package m\n\nvar N = @()\n"),
    ];
    renames(go_with, &go, "open", "start");
}

#[test]
fn a_name_that_is_passed_on_fitted_or_looked_up_unseen_holds_the_rename() {
    let held = |project: &Project, file, target, place| {
        rename(project, file, target, "Other").is("unverified").says(place);
    };
    let python = Project::new(&[(
        "a.py",
        "class A:\n    __match_args__ = ('mark',)\n    mark = width = depth = 0\n    def __init__(self, size=1): ...\n\
         class B(A):\n    def __init__(self, **rest): ...\nB(size=2, width=3)\n'{0.depth}'.format(A())\n",
    )]);
    for (needle, place) in [("size", "a.py:7:3"), ("width", "a.py:7:11"), ("mark =", "a.py:2:"), ("depth", "a.py:8:")] {
        let call = json!({"file": "a.py", "needle": needle, "new_name": "other"});
        python.start(&[]).call("rename", call).is("unverified").says(place);
    }
    let script = "interface Options { port?: number; host: string }\nconst base = { port: 1, host: 'h' };\n\
                  export const given: Options = base;\nclass Tcp { mark = 1 }\nexport const is = (it: Tcp) => 'mark' in it;\n";
    held(&script_with(&[("a.ts", script)]), "a.ts", "Options.port", "a.ts:2:16");
    held(&script_with(&[("a.ts", script)]), "a.ts", "mark", "a.ts:5:");
    let go = "package m\n\ntype S int\n\nfunc (S) Flush() {}\n\nvar _, Can = any(S(0)).(interface{ Flush() })\n";
    held(&go_with(&[("a.go", go)]), "a.go", "S.Flush", "a.go:7:");
    let cpp = "struct A {\n  virtual int go();\n};\ntemplate <class T> struct Mix : T { int go(); };\n";
    held(&cpp_with(&[("a.cpp", cpp)]), "a.cpp", "A.go", "a.cpp:4:");
}

#[test]
fn a_name_that_hides_a_promoted_method_or_is_hidden_from_a_subclass_is_refused() {
    let go = "package m\n\ntype Base int\n\nfunc (Base) Hello() {}\n\ntype Out struct{ Base }\n\nfunc (Out) Own() {}\n";
    collides(&go_with(&[("a.go", go)]), "a.go", "Own", "Hello", "a.go:5");
    let python = "class P:\n    def work(self): ...\nclass Q(P):\n    def run(self):\n        self.work()\n";
    collides(&Project::new(&[("a.py", python)]), "a.py", "work", "__work", "a.py:5");
}

#[test]
fn a_macro_s_parameter_and_the_error_interface_hold_nothing() {
    renames(cpp_with, &[("a.cpp", "#define TWICE(##) \\\n  (## + ##)\nstruct Point { int @; };\n")], "Point.x", "left");
    let go = "package m\n\ntype E int\n\nfunc (E) Error() string { return \"\" }\n\nfunc (E) @() {}\n";
    renames(go_with, &[("a.go", go)], "E.Code", "Status");
}
