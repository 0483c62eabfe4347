//! A plain change reaches only the units that spell it, and no change is plain that could reach another.

use serde_json::json;

use super::{Files, Site};
use crate::client::text;

const TILL: &str = "struct Till {\n    int tally_up(int n) const;\n    int other() const;\n};\n\
                    inline int doubled(Till it) { return 2 * it.tally_up(1); }\n";
const USERS: [(&str, &str); 3] = [
    ("caller.cpp", "int call(Till it) { return it.tally_up(1); }\n"),
    ("relay.cpp", "int relay(Till it) { return doubled(it); }\n"),
    ("other.cpp", "int leave(Till it) { return it.other(); }\n"),
];

/// A library of all the `.cpp` files.
fn library(files: Files) -> Site {
    let units = Vec::from_iter(files.iter().map(|(name, _)| *name).filter(|name| name.ends_with(".cpp")));
    Site::cmake(&format!("add_library(shop {})", units.join(" ")), files)
}

fn with_users(own: (&str, &str), first_line: &str, more: &str) -> Site {
    let users = USERS.map(|(name, code)| (name, format!("{first_line}\n{code}")));
    let files = Vec::from_iter(users.iter().map(|(name, code)| (*name, code.as_str())).chain([own]));
    Site::cmake(&format!("add_library(shop caller.cpp relay.cpp other.cpp)\n{more}"), &files)
}

#[test]
fn a_headers_plain_change_reaches_those_that_spell_it() {
    let mut site =
        with_users(("till.hpp", &format!("#pragma once\n#include <string>\n{TILL}")), "#include \"till.hpp\"", "");
    assert_eq!(site.checked(text("till.hpp", "int other", "int fresh_one() const;\n    int other")), "till.hpp");
    assert_eq!(
        site.checked(text("till.hpp", "struct Till", "struct Drawer { Drawer(); int size(); };\nstruct Till")),
        "till.hpp"
    );
    assert_eq!(site.checked(text("till.hpp", "2 *", "3 *")), "relay.cpp till.hpp");
    assert_eq!(site.checked(text("till.hpp", "int n", "long n")), "caller.cpp relay.cpp till.hpp");
    let all = "caller.cpp other.cpp relay.cpp till.hpp";
    assert_eq!(site.checked(text("till.hpp", "int other", "int length() const;\n    int other")), all);
    assert_eq!(site.checked(text("till.hpp", "int other", "int field;\n    int other")), all);
}

#[test]
fn an_interfaces_plain_change_builds_no_bmi_until_an_importer_needs_it() {
    let interface = format!("export module till;\nexport {{\n{TILL}}}\n");
    let mut site = with_users(
        ("till.cppm", &interface),
        "import till;",
        "target_sources(shop PUBLIC FILE_SET CXX_MODULES FILES till.cppm)",
    );
    site.dryfit
        .edit([text("till.cppm", "int other", "int fresh_one() const;\n    int other")])
        .says("clean (clangd, 1 file)");
    assert_eq!(site.dryfit.data("workspace_status", json!({}))["bmis"]["built"], 0);
    site.breaks([text("other.cpp", "other()", "fresh_one(1)")]).says("Too many arguments");
    assert_eq!(site.checked(text("till.cppm", "int n", "long n")), "caller.cpp relay.cpp till.cppm");
}

#[test]
fn a_name_that_is_used_unspelt_is_not_plain() {
    let header = "#pragma once\n#include <mutex>\nstruct Till {\n    void lock();\n    void unlock();\n    int get_width();\n    \
                  const int* begin();\n    const int* end();\n};\n#define GET(it, name) it.get_##name()\n";
    let mut site = library(&[
        ("till.hpp", header),
        ("guard.cpp", "#include \"till.hpp\"\nvoid guard(Till it) { std::lock_guard held(it); }\n"),
        ("loop.cpp", "#include \"till.hpp\"\nvoid loop(Till it) { for (int n : it) {} }\n"),
        ("paste.cpp", "#include \"till.hpp\"\nint paste(Till it) { return GET(it, width); }\n"),
    ]);
    site.breaks([text("till.hpp", "void unlock", "void release_it")]).says("guard.cpp");
    site.breaks([text("till.hpp", "begin", "start_at")]).says("loop.cpp");
    site.breaks([text("till.hpp", "get_width()", "get_width(int)")]).says("paste.cpp");
}

#[test]
fn a_member_may_be_virtual_without_saying_so() {
    let base = "#pragma once\n#define ABSTRACT virtual\n#define PURE = 0\nstruct Shape {\n    virtual int sides_of() = 0;\n};\n";
    let dot = "#pragma once\n#include \"base.hpp\"\nstruct Dot : Shape {\n    int sides_of() { return 0; }\n};\n";
    let mut site = library(&[("base.hpp", base), ("dot.hpp", dot), ("a.cpp", "#include \"dot.hpp\"\nDot dot;\n")]);
    site.breaks([text("dot.hpp", "sides_of()", "sides_of(int)")]).says("a.cpp:2");
    site.breaks([text("dot.hpp", "    int sides", "    ABSTRACT int fresh_one() PURE;\n    int sides")])
        .says("a.cpp:2");
}

#[test]
fn a_class_templates_member_reaches_its_instantiations() {
    let header = "#pragma once\ntemplate <class T>\nstruct Box {\n    int tally_up() { return 1; }\n};\n";
    let mut site = library(&[
        ("box.hpp", header),
        ("whole.cpp", "#include \"box.hpp\"\ntemplate struct Box<int>;\n"),
        ("empty.cpp", "#include \"box.hpp\"\nBox<void> empty;\n"),
    ]);
    site.breaks([text("box.hpp", "return 1", "return T::count")]).says("whole.cpp");
    site.breaks([text("box.hpp", "    int tally_up", "    T& fresh_one();\n    int tally_up")]).says("empty.cpp");
    assert_eq!(site.checked(text("box.hpp", "return 1", "return 2")), "box.hpp whole.cpp");
}

#[test]
fn a_header_is_judged_in_each_unit_that_gives_it_another_context() {
    let header = "#pragma once\n#ifndef COIN\n#define COIN int\n#endif\nstruct Till {};\n";
    let mut site = library(&[
        ("till.hpp", header),
        ("plain.cpp", "#include \"till.hpp\"\n"),
        ("macro.cpp", "#define COIN double\n#include \"till.hpp\"\n"),
        ("late.cpp", "namespace shop { struct Till; }\nusing namespace shop;\n#include \"till.hpp\"\n"),
        ("library.cpp", "#include <cstdio>\n#include \"till.hpp\"\n"),
        ("bare.hpp", "int first();\n"),
        ("twice.cpp", "#include \"bare.hpp\"\n#include \"bare.hpp\"\n"),
    ]);
    let adding = |code: &str| [text("till.hpp", "{};\n", &format!("{{}};\n{code}\n"))];
    site.breaks(adding("inline int fresh_one(COIN it) { return it % 2; }")).says("macro.cpp");
    site.breaks(adding("int fresh_one(Till it);")).says("late.cpp");
    site.breaks(adding("int fresh_one(int, int EOF);")).says("library.cpp");
    site.breaks([text("bare.hpp", "int first", "inline void fresh_one() {}\nint first")]).says("twice.cpp");
}

#[test]
fn a_header_that_relies_on_an_earlier_include_is_judged_with_it() {
    let mut site = library(&[
        ("rate.hpp", "#pragma once\nint rate_of(long);\n"),
        ("use.hpp", "#pragma once\nint rate_of(char);\ninline int charged() { return rate_of(1L); }\n"),
        ("a.cpp", "#include \"rate.hpp\"\n#include \"use.hpp\"\n"),
    ]);
    site.breaks([text("rate.hpp", "long", "short")]).says("a.cpp:2").says("ambiguous");
}

#[test]
fn a_rename_to_a_fresh_name_is_checked_and_one_that_captures_is_refused() {
    let header = "#pragma once\n#include <utility>\nint rate_of(long);\nint charged(int);\n";
    let mut site = library(&[("rate.hpp", header), ("a.cpp", "#include \"rate.hpp\"\nint n = rate_of(1);\n")]);
    let mut rename =
        |name: &str| site.dryfit.call("rename", json!({"file": "a.cpp", "needle": "rate_of", "new_name": name}));
    rename("charged").fails().says("collision");
    rename("fresh_one").says("applied: clean");
}

#[test]
fn a_private_field_that_loses_its_last_use_is_an_error_where_its_class_is_implemented() {
    let header = "#pragma once\nclass Till {\n    int coins = 0;\n\npublic:\n    void open_up();\n    int tally_up() { return coins; }\n};\n";
    let files = [("till.hpp", header), ("till.cpp", "#include \"till.hpp\"\nvoid Till::open_up() {}\n")];
    let mut site = Site::cmake("add_compile_options(-Wall -Werror)\nadd_library(shop till.cpp)", &files);
    site.breaks([text("till.hpp", "return coins", "return 0")]).says("till.cpp").says("coins");
}
