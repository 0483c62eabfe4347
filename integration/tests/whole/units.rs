//! C and C++ definitions and files move among headers, interfaces and sources.

use serde_json::json;

use super::{changes, modules_with, moving, writes_nothing};
use crate::shops::cpp_with;

#[test]
fn a_cpp_body_leaves_its_header_and_a_declaration_stays() {
    let header = "#pragma once\nnamespace shop {\nstruct Fee {\n    using Sum = int;\n    // In cents.\n    \
                  static Sum due(int net = 1)« { return 2 * net; }¦;»\n    template <class T> T same(T it) { return it; }\n};\n}\n";
    let source = "#include \"fee.hpp\"\n\nnamespace shop {\nint one() { return 1; }\n\
                  «¦\nFee::Sum Fee::due(int net) { return 2 * net; }\n»}\n";
    let main = ("main.cpp", "#include \"fee.hpp\"\nint main() { return shop::Fee::due(); }\n");
    let files = [("fee.hpp", header), ("fee.cpp", source), main];
    changes(cpp_with, &files, &[moving("fee.hpp", "Fee::due", "fee.cpp")]).says("clean");
    let plain =
        [("fee.hpp", "template <class T> T same(T it) { return it; }\n"), ("fee.cpp", "#include \"fee.hpp\"\n")];
    writes_nothing(cpp_with, &plain, moving("fee.hpp", "same", "fee.cpp")).says("it is a template");
}

#[test]
fn a_module_and_its_partition_are_renamed_and_a_body_leaves_its_interface() {
    let files = [
        (
            "geo.cppm",
            "export module «geo¦shapes.flat»;\nexport import :«units¦sizes»;\n\nexport int area(int side)« {\n    return side * unit;\n}¦;»\n",
        ),
        ("units.cppm", "export module «geo:units¦shapes.flat:sizes»;\n\nexport constexpr int unit = 1;\n"),
        ("geo.cpp", "module «geo¦shapes.flat»;\n«¦\nint area(int side) {\n    return side * unit;\n}\n»"),
        ("main.cpp", "import «geo¦shapes.flat»;\n\nint main() { return area(0); }\n"),
    ];
    let rename = |target, name| json!({"op": "rename", "file": "geo.cppm", "target": target, "content": name});
    let steps = [moving("geo.cppm", "area", "geo.cpp"), rename(":units", "sizes"), rename("module geo", "shapes.flat")];
    changes(modules_with, &files, &steps).says("clean");
}

#[test]
fn a_new_header_is_guarded_like_its_source_and_takes_no_state() {
    let guarded = |name: &str, code: &str| {
        format!("#ifndef MY_{name}_H_\n#define MY_{name}_H_\n\n{code}\n#endif  // MY_{name}_H_\n")
    };
    let fee = "struct Fee {\n  size_t rate;\n};\n";
    let price =
        guarded("PRICE", &format!("#include <stddef.h>\n«¦#include \"fee.h\"\n»\n«{fee}\n¦»size_t due(Fee);\n"));
    let new = format!("«¦{}»", guarded("FEE", &format!("#include <stddef.h>\n\n{fee}")));
    let main = ("main.cpp", "#include \"price.h\"\nstatic int calls = 0;\nint main() { return calls + Fee{}.rate; }\n");
    changes(cpp_with, &[("price.h", &price), ("fee.h", &new), main], &[moving("price.h", "Fee", "fee.h")])
        .says("clean");
    writes_nothing(
        cpp_with,
        &[("price.h", "struct Fee { int rate; };\n"), main],
        moving("main.cpp", "calls", "price.h"),
    )
    .says("a copy of its state");
}

#[test]
fn a_class_takes_the_members_below_it_and_sees_the_aliases_above() {
    let fee = "struct Fee {\n    ~Fee();\n    Sum sum;\n};\n\ninline Fee::~Fee() {}\n";
    let files = [
        ("price.h", &*format!("#pragma once\nusing Sum = int;\n«\n{fee}¦»")),
        ("fee.h", &format!("«¦#pragma once\n\n#include \"price.h\"\n\n{fee}»")),
        ("main.cpp", "#include \"price.h\"\n«¦#include \"fee.h\"\n»int main() { return Fee{}.sum; }\n"),
    ];
    changes(cpp_with, &files, &[moving("price.h", "Fee", "fee.h")]).says("clean");
}

#[test]
fn a_definition_is_exported_once_and_only_if_it_was() {
    let old = "export module a;\nexport namespace n {\nint one() { return 1; }\n«int two() { return 2; }\n¦»}\n";
    let new = "export module b;\nexport namespace n {\nint three() { return 3; }\n«¦\nint two() { return 2; }\n»}\n";
    let passed_on = old.replace("a;\n", "a;\n«¦export import b;\n»");
    changes(modules_with, &[("a.cppm", &passed_on), ("b.cppm", new)], &[moving("a.cppm", "two", "b.cppm")]);
    let own = "export module a;\nnamespace n {\nint one() { return 1; }\n«int two() { return 2; }\n¦»}\n";
    let apart =
        "export module b;\nexport namespace n {\nint three();\n}\n«¦\nnamespace n {\n\nint two() { return 2; }\n\n}\n»";
    changes(modules_with, &[("a.cppm", own), ("b.cppm", apart)], &[moving("a.cppm", "two", "b.cppm")]);
}

#[test]
fn cpp_code_takes_along_only_the_includes_that_it_needs() {
    let count = "int count(const std::vector<Fee>& fees) { return fees.size(); }\n";
    let main = format!("#include <cstdio>\n#include \"shop.h\"\n«\n{count}¦»\nint main() {{ return count({{}}); }}\n");
    let fee = format!("#pragma once\n«¦\n#include <vector>\n»\nstruct Fee {{}};\n«¦\ninline {count}»");
    let files = [("main.cpp", &*main), ("fee.h", &fee), ("shop.h", "#include <vector>\n#include \"fee.h\"\n")];
    changes(cpp_with, &files, &[moving("main.cpp", "count", "fee.h")]).says("clean");
}

#[test]
fn a_class_leaves_the_header_that_declares_it_ahead() {
    let list = "struct List { Node head; };\n";
    let files = [
        ("node.h", &*format!("#pragma once\nstruct List;\nstruct Node {{ List* owner; }};\n«{list}¦»")),
        ("list.h", &format!("«¦#pragma once\n\n#include \"node.h\"\n\n{list}»")),
        ("main.cpp", "#include \"node.h\"\n«¦#include \"list.h\"\n»int main() { return sizeof(List); }\n"),
    ];
    changes(cpp_with, &files, &[moving("node.h", "List", "list.h")]).says("clean");
}

#[test]
fn a_class_and_a_body_leave_a_source_file_for_its_header() {
    let class = "struct Shelf {\n    int find();\n};\n";
    let files = [
        ("a.h", &*format!("#pragma once\n\nint two();\n«¦\n{class}\ninline int two() {{ return 2; }}\n»")),
        (
            "a.cpp",
            &format!(
                "#include \"a.h\"\n\n«{class}\n¦»int Shelf::find() {{ return 1; }}\n«\nint two() {{ return 2; }}\n¦»"
            ),
        ),
    ];
    changes(cpp_with, &files, &[moving("a.cpp", "Shelf", "a.h"), moving("a.cpp", "two", "a.h")]).says("clean");
}
