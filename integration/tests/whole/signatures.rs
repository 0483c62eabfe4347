//! A function's declarations and calls follow its parameters, or are named.

use super::{changes, modules_with, signature, writes_nothing};
use crate::client::marked::{self, Files};
use crate::client::{Project, text};
use crate::shops::{cpp_with, go_with, script_with};

fn crate_with(files: Files<'_>) -> Project {
    Project::new(&[&[("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n")], files].concat())
}

#[test]
fn python_calls_follow_through_aliases_keywords_and_each_other() {
    let price = "def gross(«net: int, tax: int¦tax: int, fee: int, net: int») -> int:\n    return net + tax\n";
    let app = "import price\nfrom price import gross as whole\n\nwhole(«1, 2¦2, 0, 1»)\n\
               price.gross(«1, tax=2¦net=1, tax=2, fee=0»)\nwhole(«whole(3, 4), 5¦5, 0, whole(4, 0, 3)»)\n\
               whole(\n«    6,  # net\n    7,  # tax\n¦    7,  # tax\n    0,\n    6,  # net\n»)\n";
    let step = signature("price.py", "gross", "tax: int, fee: int, net: int", &["0"]);
    changes(Project::new, &[("price.py", price), ("café app.py", app)], &[step]).says("also changes café app.py");
}

#[test]
fn python_overrides_keep_their_own_names_and_constructors_are_called_by_their_class() {
    let base = "class Fee:\n    def __init__(self, «¦kind: str, »rate: int) -> None:\n        self.rate = rate\n\n    \
                def due(self, «net: int, days: int¦days: int») -> int:\n        return days\n";
    let late = "from base import Fee\n\n\nclass Same(Fee): ...\n\n\nclass Late(Fee):\n    def __init__(self) -> None:\n        \
                super().__init__(«¦\"flat\", »2)\n\n    def due(self, «net: int, ¦»days: int, grace: int = 0) -> int:\n        \
                return Fee.due(self, «1, ¦»days)\n\n\nSame(«¦\"flat\", »3).due(«1, ¦»2)\nLate().due(«1, ¦»2, 3)\n";
    let steps = [
        signature("base.py", "Fee.__init__", "kind: str, rate: int", &["\"flat\""]),
        signature("base.py", "Fee.due", "self, days: int", &[]),
    ];
    changes(Project::new, &[("base.py", base), ("late.py", late)], &steps).says("clean");
}

#[test]
fn an_argument_brings_its_import_and_a_dropped_one_takes_its_own_along() {
    let price = "RATE = 3\n\n\ndef gross(net: int, «day: float¦rate: int») -> int:\n    return net\n";
    let app = "«import time\n\n¦»from price import gross«¦, RATE»\n\ngross(1, «time.time()¦RATE»)\n";
    let step = signature("price.py", "gross", "net: int, rate: int", &["RATE"]);
    changes(Project::new, &[("price.py", price), ("app.py", app)], &[step])
        .says("a dropped argument may have had side effects: app.py:5");
}

#[test]
fn what_cannot_follow_is_named_in_the_order_of_its_lines() {
    let app = format!("from price import gross\n\n\ndef f(all):\n    gross(*all)\n{}g = gross\n", "\n".repeat(5));
    let files = [("price.py", "def gross(net, tax):\n    return net\n"), ("app.py", &app)];
    writes_nothing(Project::new, &files, signature("price.py", "gross", "tax, net", &[])).is("unverified").says(
        "app.py:5:5: gross(*all) (a spread argument hides what it passes)\napp.py:11:5: g = gross (it is used as",
    );
    for (content, arguments, words) in [
        ("net, tax, fee", &[][..], "`fee` is new and has no default"),
        ("net, tax", &["1"], "`arguments` has 1 item for 0 new parameters"),
        ("net,, tax", &[], "no list of parameters"),
    ] {
        writes_nothing(Project::new, &files, signature("price.py", "gross", content, arguments)).says(words);
    }
}

#[test]
fn go_interfaces_and_their_implementations_follow() {
    let shape = "package shape\n\ntype Shape interface {\n\tArea(«w, h int¦h int, unit string, w int») int\n}\n\n\
                 func Of(s Shape) int { return s.Area(«1, 2¦2, \"m\", 1») }\n";
    let square = "package square\n\ntype Square struct{}\n\n\
                  func (Square) Area(«a, b int¦b int, unit string, a int») int { return a * b }\n\n\
                  var One = Square.Area(Square{}, «3, 4¦4, \"m\", 3»)\n";
    let step = signature("shape/s.go", "Shape.Area", "h int, unit string, w int", &["\"m\""]);
    changes(go_with, &[("shape/s.go", shape), ("square/s.go", square)], &[step]).says("clean");
}

#[test]
fn typescript_members_follow_as_methods_and_as_fields_that_hold_functions() {
    let fee = "export interface Fee {\n  due: (net: number«¦, days: number») => number;\n}\n\n\
               export class Flat implements Fee {\n  constructor(«¦name: string, »readonly rate: number) {}\n  \
               due(net: number«¦, days: number») {\n    return net;\n  }\n}\n";
    let app = "import { type Fee, Flat as Plain } from \"./fee\";\n\n\
               const free: Fee = { due: (net«¦, days: number») => net };\n\
               export const sum = free.due(1«¦, 30») + new Plain(«¦\"a\", »2).due(3«¦, 30»);\n";
    let steps = [
        signature("fee.ts", "Fee.due", "net: number, days: number", &["30"]),
        signature("fee.ts", "Flat.constructor", "name: string, readonly rate: number", &["\"a\""]),
    ];
    changes(script_with, &[("fee.ts", fee), ("app.ts", app)], &steps).says("clean");
}

#[test]
fn javascript_calls_follow_through_require() {
    let price = "function gross(«net, tax¦tax, net») {\n  return net + tax\n}\n\nmodule.exports = { gross }\n";
    let app = "const { gross: whole } = require('./price')\n\nwhole(«1, 2¦2, 1»)\nwhole(«¦undefined, »3)\n";
    let files = [("price.js", price), ("app.js", app), ("jsconfig.json", "{}\n")];
    changes(Project::new, &files, &[signature("price.js", "gross", "tax, net", &[])]);
}

#[test]
fn cpp_defaults_stay_in_the_declaration_and_other_overloads_stay_as_they_are() {
    let header = "#pragma once\nstruct Fee {\n    explicit Fee(«¦char kind, »int rate);\n    \
                  virtual int due(«¦long days, »int net, int tax = 1) const;\n    int due(const char* name) const;\n};\n";
    let source = "#include \"fee.hpp\"\nFee::Fee(«¦char kind, »int rate) {}\n\
                  int Fee::due(«¦long days, »int net, int tax) const { return net + tax; }\n\
                  int Fee::due(const char* name) const { return due(«¦30, »1); }\n";
    let main = "#include \"fee.hpp\"\nstruct Late : Fee {\n    Late() : Fee(«¦'a', »2) {}\n    \
                int due(«¦long days, »int n, int t) const override { return n + t; }\n};\n\
                int main() {\n    Fee fee{«¦'a', »3};\n    return fee.due(\"a\") + Late().due(«¦30, »1, 2);\n}\n";
    let steps = [
        signature("fee.cpp", "Fee::due(int, int)", "long days, int net, int tax", &["30"]),
        signature("fee.hpp", "Fee::Fee", "char kind, int rate", &["'a'"]),
    ];
    changes(cpp_with, &[("fee.hpp", header), ("fee.cpp", source), ("main.cpp", main)], &steps).says("clean");
}

#[test]
fn a_call_in_a_macro_is_named() {
    let main = "int gross(int net, int tax) { return net - tax; }\n#define NET(x) gross(x, 0)\nint main() { return NET(1); }\n";
    writes_nothing(cpp_with, &[("main.cpp", main)], signature("main.cpp", "gross", "int tax, int net", &[]))
        .is("unverified")
        .says("main.cpp:2:16: #define NET(x) gross(x, 0)");
}

#[test]
fn rust_traits_follow_unless_they_are_a_librarys() {
    let library = "pub trait Due {\n    fn due(&self, «¦days: u8, »net: u8) -> u8;\n}\n\npub struct Fee;\n\n\
                   impl Due for Fee {\n    fn due(&self, «¦days: u8, »sum: u8) -> u8 {\n        sum\n    }\n}\n\n\
                   pub fn both() -> u8 {\n    Fee.due(«¦9, »1) + Due::due(&Fee, «¦9, »2)\n}\n";
    changes(crate_with, &[("src/lib.rs", library)], &[signature("src/lib.rs", "Due.due", "days: u8, net: u8", &["9"])]);
    let foreign = "pub struct Fee;\n\nimpl From<u8> for Fee {\n    fn from(_: u8) -> Self {\n        Fee\n    }\n}\n";
    writes_nothing(crate_with, &[("src/lib.rs", foreign)], signature("src/lib.rs", "Fee.from", "a: u8, _: u8", &["1"]))
        .says("it implements a library's");
}

#[test]
fn rust_code_that_is_switched_off_follows_by_its_names() {
    let library = "pub trait Due {\n    fn due(&self«¦, days: u8»);\n}\n\npub struct Fee {\n    #[cfg(windows)]\n    pub due: u8,\n}\n\n\
                   #[cfg(windows)]\nimpl crate::Due for Fee {\n    fn due(&self«¦, days: u8») {\n        drop(self.due);\n    }\n}\n\n\
                   #[cfg(unix)]\nmod os {\n    pub fn page(«¦size: u8») {}\n}\n\n\
                   #[cfg(windows)]\nmod os {\n    pub fn page(«¦size: u8») {}\n}\n\n\
                   pub fn run(fee: &dyn Due) {\n    fee.due(«¦9»);\n    os::page(«¦4»);\n}\n";
    let steps = [
        signature("src/lib.rs", "Fee.due#2", "days: u8", &["9"]),
        signature("src/lib.rs", "os.page#2", "size: u8", &["4"]),
    ];
    changes(crate_with, &[("src/lib.rs", library)], &steps);
    let foreign = "pub struct Fee;\n\n#[cfg(windows)]\nimpl From<u8> for Fee {\n    fn from(_: u8) -> Self {\n        Fee\n    }\n}\n";
    writes_nothing(crate_with, &[("src/lib.rs", foreign)], signature("src/lib.rs", "Fee.from", "a: u8, _: u8", &["1"]))
        .says("it implements a library's, of `From`");
}

#[test]
fn a_python_overload_keeps_what_it_takes_only_by_label() {
    let price = "from typing import overload\n\n\n@overload\ndef gross(«¦fee: int, »net: int, tax: int, kind: str) -> str: ...\n\
                 @overload\ndef gross(«¦fee: int, »net: int, tax: int = 0, *, kind: str) -> str: ...\n\
                 def gross(«¦fee: int, »net: int, tax: int = 0, kind: str = \"\") -> str:\n    return kind\n\n\n\
                 gross(«¦0, »1, kind=\"a\")\n";
    let step = signature("price.py", "gross", "fee: int, net: int, tax: int = 0, kind: str = \"\"", &["0"]);
    changes(Project::new, &[("price.py", price)], &[step]).says("clean");
}

#[test]
fn a_namesake_that_is_indexed_or_looped_over_is_no_method() {
    let cache = "class Shelf {\n  set («¦age, »key) {}\n}\n\nfunction first (range) {\n  for (const it of range.set) return it\n  \
                 return range.set[range.set.length - 1]\n}\n\nnew Shelf().set(«¦0, »first([]))\n";
    changes(script_with, &[("cache.js", cache)], &[signature("cache.js", "Shelf.set", "age, key", &["0"])]);
}

#[test]
fn a_cpp_call_that_would_come_to_mean_something_else_is_named() {
    let main = "namespace n {\nconstexpr int most = 9;\nint clamp(int v, int low = 0, int high = most) { return v; }\n}\n\
                struct Base {\n    Base(int w = 0, int h = 0) {}\n};\nstruct Heir : Base {\n    using Base::Base;\n};\n\
                int scale(long v, bool twice) { return 1; }\nint scale(int v) { return 2; }\nconstexpr int most = 5;\n\
                int main() {\n    Base plain;\n    Heir heir(1, 2);\n    scale(1, true);\n    return n::clamp(3);\n}\n";
    for (target, content, words) in [
        ("Base::Base", "int h = 0, int w = 0", "main.cpp:16:5: Heir heir(1, 2);"),
        ("scale(long, bool)", "long v", "main.cpp:17:5: scale(1); (it would no longer mean this overload)"),
        (
            "clamp",
            "int v, int high, int low = 0",
            "main.cpp:18:15: return n::clamp(3); (it relies on the default `most`",
        ),
    ] {
        writes_nothing(cpp_with, &[("main.cpp", main)], signature("main.cpp", target, content, &[]))
            .says(words)
            .omits("plain");
    }
}

#[test]
fn an_untyped_value_is_in_doubt_only_where_it_can_hold_the_function() {
    let order = ("order.py", "def sort(items, key):\n    items.sort(key, 1)\n");
    let step = signature("order.py", "sort", "key, items", &[]);
    let changed = ("order.py", "def sort(«items, key¦key, items»):\n    items.sort(key, 1)\n");
    changes(
        Project::new,
        &[changed, ("app.py", "import order\n\norder.sort(«[], 1¦1, []»)\n")],
        std::slice::from_ref(&step),
    );
    writes_nothing(Project::new, &[order, ("app.py", "import order\n\norder.sort(order, 1)\n")], step)
        .says("order.py:2:11");
}

#[test]
fn what_the_language_calls_itself_keeps_its_parameters() {
    let fee = "class Fee:\n    @property\n    def rate(self): ...\n    def __len__(self): ...\n";
    let files = [
        ("fee.py", fee),
        ("fee.js", "class Fee {\n  get rate() {}\n}\nfunction sum(a, b) {\n  return arguments[0]\n}\n"),
    ];
    for (file, target) in [("fee.py", "rate"), ("fee.py", "__len__"), ("fee.js", "rate")] {
        writes_nothing(Project::new, &files, signature(file, target, "days", &["1"])).says("the language calls");
    }
    writes_nothing(Project::new, &files, signature("fee.js", "sum", "b, a", &[])).says("fee.js:5:10");
}

#[test]
fn a_type_that_fits_an_interface_without_saying_so_is_named() {
    let main = "import { Fee } from './fee';\n\ninterface Due {\n  due(a: number, b: number): number;\n}\n\n\
                export const it: Due = new Fee();\n";
    let files = [
        ("fee.ts", "export class Fee {\n  due(a: number, b: number) {\n    return a - b;\n  }\n}\n"),
        ("main.ts", main),
    ];
    writes_nothing(script_with, &files, signature("fee.ts", "due", "b: number, a: number", &[])).says("main.ts:4:3");
    writes_nothing(script_with, &files, signature("main.ts", "due", "b: number, a: number", &[])).says("fee.ts:2:3");
    let fee =
        ("fee/fee.go", "package fee\n\ntype Fee struct{}\n\nfunc (*Fee) Due(«a, b¦b, a» int) int { return a - b }\n");
    let step = signature("fee/fee.go", "Due", "b, a int", &[]);
    let main = "package main\n\nimport \"example.test/m/fee\"\n\nfunc main() { (*fee.Fee).Due(nil, «1, 2¦2, 1») }\n";
    changes(go_with, &[fee, ("main.go", main)], std::slice::from_ref(&step));
    let local = "package main\n\nfunc pay(it any) int {\n\ttype due interface{ Due(a, b int) int }\n\treturn it.(due).Due(1, 2)\n}\n";
    let project = marked::before(go_with, &[fee, ("main.go", local)]);
    project.start(&[]).edit([step]).is("unverified").says("main.go:4:");
}

#[test]
fn a_constructor_is_followed_where_no_call_spells_it() {
    let size = "export module size;\nexport namespace n {\nstruct Size {\n    Size(int «w, int h¦h, int w») {}\n};\nvoid show(Size);\n}\n";
    let files = [
        ("size.cppm", size),
        ("main.cpp", "import size;\nint main() { n::Size size = {«1, 2¦2, 1»}; }\n"),
        ("show.cpp", "import size;\nvoid run() { n::show({«3, 4¦4, 3»}); }\n"),
    ];
    changes(modules_with, &files, &[signature("size.cppm", "Size::Size", "int h, int w", &[])]).says("clean");
}

#[test]
fn a_container_that_makes_its_element_is_named() {
    let main = "#include <map>\nstruct Fee {\n    Fee(int a, int b) {}\n};\nint main() {\n    std::map<int, Fee> fees;\n    \
                fees.try_emplace(0, 5, 1);\n    std::map<int, int> rows;\n    rows.emplace(5, 1);\n}\n";
    writes_nothing(cpp_with, &[("main.cpp", main)], signature("main.cpp", "Fee::Fee", "int b, int a", &[]))
        .says("main.cpp:7:10")
        .omits("rows");
}

#[test]
fn a_dropped_parameter_that_is_still_used_and_a_decorator_are_named() {
    let price = "tax = 9\n\n\ndef gross(net«, tax¦»):\n    return net« + tax¦»\n\n\n@print\ndef hook(a, b): ...\n";
    let (step, project) =
        (signature("price.py", "gross", "net", &[]), marked::before(Project::new, &[("price.py", price)]));
    let mut dryfit = project.start(&[]);
    dryfit
        .edit([step.clone()])
        .is("unverified")
        .says("price.py:5:18: return net + tax (the parameter that it meant is gone)");
    dryfit.edit([signature("price.py", "hook", "b, a", &[])]).is("unverified").says("price.py:8:1: @print");
    changes(Project::new, &[("price.py", price)], &[step, text("price.py", " + tax", "")]);
}

#[test]
fn a_lookup_by_a_computed_name_is_named_where_it_fits() {
    let till = "class Till:\n    def run(self, event):\n        getattr(self, f\"on_{event}\")(1, 2)\n\n    \
                def on_pay(self, a, b): ...\n    def ring(self, «a, b¦b, a»): ...\n";
    changes(Project::new, &[("till.py", till)], &[signature("till.py", "ring", "b, a", &[])]);
    let project = marked::before(Project::new, &[("till.py", till)]);
    project.start(&[]).edit([signature("till.py", "on_pay", "b, a", &[])]).is("unverified").says("till.py:3:9");
}

#[test]
fn a_function_takes_along_the_member_that_it_fills() {
    let till = "export interface Till {\n  ring: («¦times: number») => void;\n}\n\nexport function open(): Till {\n  \
                const ring = («¦times: number») => {};\n  return { ring };\n}\n\nopen().ring(«¦1»);\n";
    changes(script_with, &[("till.ts", till)], &[signature("till.ts", "open.ring", "times: number", &["1"])])
        .says("clean");
}

#[test]
fn an_override_keeps_its_own_default_and_type() {
    let fees = "class Fee:\n    def due(self, days: int = «1¦2», net: int«¦ | str» = 0) -> None: ...\n\n\n\
                class Same(Fee):\n    def due(self, days: int = «1¦2», net: int«¦ | str» = 0) -> None: ...\n\n\n\
                class Late(Fee):\n    def due(self, days: int = 50, net: object = 0) -> None: ...\n";
    let step = signature("fees.py", "Fee.due", "days: int = 2, net: int | str = 0", &[]);
    changes(Project::new, &[("fees.py", fees)], &[step]).says("clean");
    let fees = "class Fee:\n    def due(self, days=1): ...\n\n\nclass Late(Fee):\n    def due(self, days=50): ...\n";
    writes_nothing(Project::new, &[("fees.py", fees)], signature("fees.py", "Fee.due", "days", &[]))
        .says("calls may rely on its own default for `days`");
}

#[test]
fn a_constructor_that_a_template_may_run_is_named() {
    let main = "struct Box { Box(int w, int h) {} };\n\
                template <class T> void local(T a) { Box box(a, 2); Box plain(1, 2); }\n\
                template <class T> struct Shelf { Box box; Shelf(T a) : box(a, 2) {} };\n\
                template <class T> Box made(T a) { return {a, 2}; }\n\
                auto lambda = [](auto a) { Box box{a, 2}; };\n\
                template <class T> T any() { return T(1, 2); }\n\
                int main() { Box box(1, 2); any<Box>(); }\n";
    let reply = writes_nothing(cpp_with, &[("main.cpp", main)], signature("main.cpp", "Box::Box", "int h, int w", &[]));
    reply.says("5 places in doubt").says("main.cpp:2:").says("main.cpp:3:").says("main.cpp:4:").says("main.cpp:5:");
}

#[test]
fn a_new_last_parameter_takes_no_argument_from_an_override() {
    let fees = "class Fee:\n    def due(self, net: int«¦, tax: int = 0») -> None: ...\n\n\n\
                class Late(Fee):\n    def due(self, net: int, «¦tax: int = 0, »days: int = 9) -> None: ...\n\n\n\
                Fee().due(1)\nLate().due(1, «¦0, »3)\n";
    changes(Project::new, &[("fees.py", fees)], &[signature("fees.py", "Fee.due", "net: int, tax: int = 0", &[])]);
    let fees = fees.replace("«¦tax: int = 0, »", "").replace("«¦0, »", "").replace("tax", "days");
    changes(Project::new, &[("fees.py", &fees)], &[signature("fees.py", "Fee.due", "net: int, days: int = 0", &[])]);
}

#[test]
fn a_shorter_overload_gets_a_new_keyword_and_an_example_is_noted() {
    let price = "from typing import overload\n\n\n@overload\ndef gross(net: int«¦, *, fee: int = 0») -> int: ...\n\
                 @overload\ndef gross(net: str, tax: int«¦, *, fee: int = 0») -> int: ...\n\
                 def gross(net: int | str, tax: int = 1«¦, *, fee: int = 0») -> int:\n    \"\"\">>> gross(1)\"\"\"\n    return tax\n\n\n\
                 gross(1«¦, fee=4»)\n";
    let step = signature("price.py", "gross", "net: int | str, tax: int = 1, *, fee: int = 0", &["4"]);
    changes(Project::new, &[("price.py", price)], &[step])
        .says("a call in a comment or a string is left in price.py:9");
}

#[test]
fn a_comma_in_a_rust_macro_may_part_no_arguments() {
    let library = "pub fn pick<F>(_f: F, _n: u8) -> u8 {\n    0\n}\n\npub fn run() {\n    assert_eq!(pick(|a: u8, _b: u8| a, 9), 0);\n}\n";
    writes_nothing(crate_with, &[("src/lib.rs", library)], signature("src/lib.rs", "pick", "_n: u8, _f: F", &[]))
        .says("a macro or an #if hides its arguments");
}
