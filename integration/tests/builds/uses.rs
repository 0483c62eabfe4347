//! A unit's use of a name is taken without a parse only where it can mean nothing else.

use serde_json::json;

use super::{Files, Site};

const TILL: &str =
    "#pragma once\nstruct Till {\n    int get_sum() const { return 1; }\n    int length() const { return 1; }\n};\n";

fn site(files: Files) -> Site {
    let units = Vec::from_iter(files.iter().map(|(name, _)| *name).filter(|name| name.ends_with(".cpp")));
    Site::cmake(&format!("add_library(shop {})", units.join(" ")), &[files, &[("till.hpp", TILL)]].concat())
}

fn user(header: &str, class: &str, member: &str) -> String {
    format!("#include \"till.hpp\"\n#include \"{header}\"\nint use({class} it) {{ return it.{member}(); }}\n")
}

#[test]
fn a_use_of_the_only_entity_in_sight_needs_no_parse() {
    // clangd would not see what an assertion holds here.
    let asserting =
        "#define NDEBUG\n#include <cassert>\n#include \"till.hpp\"\nvoid check(Till it) { assert(it.get_sum()); }\n";
    let mut site = site(&[("plain.cpp", &user("till.hpp", "Till", "get_sum")), ("asserting.cpp", asserting)]);
    site.dryfit.call("rename", json!({"file": "till.hpp", "target": "get_sum", "new_name": "total_due"})).is("applied");
    assert!(site.project.read("asserting.cpp").contains("assert(it.total_due())"));
    site.run(site.build);
}

#[test]
fn a_namesake_from_anywhere_else_keeps_its_name() {
    let mut site = site(&[
        ("own.cpp", &user("till.hpp", "Till", "get_sum")),
        ("safe.hpp", "struct Safe { int get_sum(); };\n"),
        ("other.cpp", &user("safe.hpp", "Safe", "get_sum")),
        ("made.hpp", "#define GETTER(name) int get_##name();\nstruct Made { GETTER(sum) };\n"),
        ("pasted.cpp", &user("made.hpp", "Made", "get_sum")),
        ("library.cpp", &user("string", "std::string", "length")),
    ]);
    for (old, new) in [("get_sum", "total_due"), ("length", "queue_length")] {
        site.dryfit.call("rename", json!({"file": "till.hpp", "target": old, "new_name": new})).is("applied");
    }
    site.run(site.build);
}

#[test]
fn a_unit_that_lacks_a_header_may_have_the_name_from_there() {
    let mut site = site(&[("vendor.cpp", &user("vendor/absent.hpp", "Absent", "get_sum"))]);
    let reply = site.dryfit.call("rename", json!({"file": "till.hpp", "target": "get_sum", "new_name": "total_due"}));
    reply.is("unverified").says("vendor.cpp:3");
}
