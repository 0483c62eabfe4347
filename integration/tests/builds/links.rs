//! What is used and defined nowhere, or defined twice.

use super::{CONFIGURE, Files, HEAD, Site};
use crate::client::{Project, body, create, delete, relocate, text};

const TARGETS: &str =
    "add_library(shop price.cpp spare.cpp)\nadd_executable(app main.cpp)\ntarget_link_libraries(app shop)";
const GROSS: &str = "int gross(int net) {\n    return net * 2;\n}\n";
const SHOP: Files = &[
    ("price.hpp", "#pragma once\nint gross(int net);\nint spare();\nint tax();\n"),
    ("price.cpp", "#include \"price.hpp\"\nint gross(int net) {\n    return net * 2;\n}\n"),
    ("spare.cpp", "#include \"price.hpp\"\nint spare() {\n    return 1;\n}\n"),
    ("main.cpp", "#include \"price.hpp\"\nint main() {\n    return gross(3);\n}\n"),
];

fn hold_the_usual_faults(mut site: Site) {
    site.breaks([text("price.cpp", GROSS, "")]).says("main.cpp:3:12: error: undefined reference to gross(int)");
    site.breaks([text("price.hpp", "int net", "long net")]).says("gross(long)");
    site.breaks([body("main.cpp", "main", "return tax();")]).says("undefined reference to tax()");
    site.breaks([text("price.hpp", "int tax();", "int tax() { return 1; }")])
        .says("price.hpp:4:5: error: multiple definition");
    site.breaks([text("main.cpp", "int main", "int start")]).says("undefined reference to main");
    site.builds([text("price.hpp", "int tax();", "int tax();\nint unused();")]);
    site.builds([text("price.cpp", GROSS, ""), text("spare.cpp", "int spare", &format!("{GROSS}int spare"))]);
}

#[test]
fn a_project_that_is_only_configured_is_linked() {
    hold_the_usual_faults(Site::cmake(TARGETS, SHOP));
}

#[test]
fn a_built_project_is_linked_from_its_objects_and_they_stay_untouched() {
    let mut site = Site::cmake(TARGETS, SHOP).built();
    site.run("touch ../mark");
    site.dryfit.edit([text("price.cpp", GROSS, "")]).is("rejected");
    site.run("test -z \"$(find build -newer ../mark)\"");
    hold_the_usual_faults(site);
}

#[test]
fn make_and_gcc_describe_a_link_too() {
    let lists = format!("{HEAD}{TARGETS}");
    let configure =
        "cmake -B build -DCMAKE_CXX_COMPILER=g++ -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE=Release";
    hold_the_usual_faults(
        Site::new(&[SHOP, &[("CMakeLists.txt", &lists)]].concat(), configure, "make -C build").built(),
    );
}

#[test]
fn meson_describes_a_link_too() {
    let build = "project('shop', 'cpp')\nshop = shared_library('shop', 'price.cpp', 'spare.cpp')\n\
                 executable('app', 'main.cpp', link_with: shop)\n";
    let files = [SHOP, &[("meson.build", build)]].concat();
    hold_the_usual_faults(Site::new(&files, "CXX=clang++-22 meson setup build", "ninja -C build"));
}

#[test]
fn a_member_that_no_program_takes_gives_a_warning_until_one_does() {
    let mut site = Site::cmake(TARGETS, SHOP);
    let loose = body("spare.cpp", "spare", "return tax();");
    site.builds([loose.clone()]).says("spare.cpp:3:12: warning: undefined reference to tax()");
    site.dryfit.edit([loose]).is("applied");
    site.breaks([body("main.cpp", "main", "return spare();")])
        .says("spare.cpp:3:12: error: undefined reference to tax()");
}

#[test]
fn every_kind_of_symbol_counts() {
    let header = "#pragma once\nstruct Till {\n    Till();\n    virtual int open();\n    virtual int close();\n    int count() const;\n    \
                  static int made;\n};\ntemplate <class T> T twice(T);\nextern \"C\" int plain();\n";
    let definitions = [
        "Till::Till() {}\n",
        "int Till::open() { return 1; }\n",
        "int Till::close() { return 1; }\n",
        "int Till::count() const { return 1; }\n",
        "int Till::made = 0;\n",
        "template int twice<int>(int);\n",
    ];
    let source =
        format!("#include \"till.hpp\"\ntemplate <class T> T twice(T it) {{ return it; }}\n{}", definitions.concat());
    let main = "#include \"till.hpp\"\nint main() {\n    return Till().count() + Till::made + twice(1) + plain();\n}\n";
    let files = [
        ("till.hpp", header),
        ("till.cpp", &source),
        ("main.cpp", main),
        ("plain.c", "int plain(void) { return 1; }\n"),
    ];
    let mut site = Site::cmake("add_executable(app main.cpp till.cpp plain.c)", &files);
    for (definition, name) in definitions.into_iter().zip(["Till()", "vtable", "close", "count", "made", "twice"]) {
        site.breaks([text("till.cpp", definition, "")]).says("undefined reference").says(name);
    }
    site.breaks([text("plain.c", "int plain", "static int plain")]).says("undefined reference to plain");
    site.breaks([text("till.hpp", "extern \"C\" ", "")]).says("undefined reference to plain()");
}

#[test]
fn a_modules_symbols_belong_to_it() {
    let files = [
        ("geo.cppm", "export module geo;\nexport int area(int side);\n"),
        ("geo.cpp", "module geo;\nint area(int side) {\n    return side;\n}\n"),
        ("main.cpp", "import geo;\nint main() {\n    return area(1);\n}\n"),
    ];
    let targets =
        "add_executable(app main.cpp geo.cpp)\ntarget_sources(app PRIVATE FILE_SET CXX_MODULES FILES geo.cppm)";
    for mut site in [Site::cmake(targets, &files), Site::cmake(targets, &files).built()] {
        site.breaks([text("geo.cpp", "module geo;\n", "")]).says("main.cpp:3:12: error: undefined reference to area");
        site.breaks([text("geo.cppm", "int side", "long side")]).says("undefined reference to area");
        site.builds([text("geo.cppm", "int side", "long side"), text("geo.cpp", "int side", "long side")]);
    }
}

#[test]
fn libraries_from_outside_the_build_are_read() {
    let main = "#include <math.h>\n#include <stdio.h>\nint vendor(void);\nint main(int count, char** words) {\n    return 0;\n}\n";
    let targets = "add_executable(app main.c)\ntarget_link_libraries(app ${CMAKE_SOURCE_DIR}/libvendor.a)";
    let mut site = Site::cmake(targets, &[("main.c", main)]);
    site.run("echo 'int vendor(void) { return 1; }' | clang-22 -xc -c - -o v.o && ar rcs libvendor.a v.o");
    site.builds([body("main.c", "main", "return puts(words[0]) + vendor();")]);
    site.breaks([body("main.c", "main", "return cbrt(count);")]).says("undefined reference to cbrt");
    site.run("printf '\\0\\1 no archive' > libvendor.a");
    site.doubts([body("main.c", "main", "return vendor();")], false).says("libvendor.a, which cannot be read");
}

#[test]
fn a_damaged_or_stale_object_misleads_nobody() {
    let mut site = Site::cmake(TARGETS, SHOP).built();
    site.run("echo damaged > build/CMakeFiles/app.dir/main.cpp.o");
    site.dryfit.edit([text("price.cpp", GROSS, "")]).is("rejected").says("main.cpp:3");
    site.project.write("spare.cpp", "int tax() { return 1; }\n");
    site.dryfit.edit([body("main.cpp", "main", "return tax();")]).says("applied: clean");
    site.dryfit.edit([body("main.cpp", "main", "return spare();")]).is("rejected").says("spare()");
}

#[test]
fn a_use_that_the_optimiser_drops_is_none() {
    let main = "#include <algorithm>\nstruct Till {\n    static const int most = 3;\n};\nint main(int count, char**) {\n    return 0;\n}\n";
    let step = || [body("main.cpp", "main", "return std::min(count, Till::most);")];
    let site = |kind: &str| {
        Site::cmake_with("add_executable(app main.cpp)", &[("main.cpp", main)], &format!("-DCMAKE_BUILD_TYPE={kind}"))
    };
    site("Debug").breaks(step()).says("Till::most");
    site("Release").builds(step());
}

#[test]
fn a_shared_library_keeps_what_it_hides() {
    let mut site = Site::cmake_with(TARGETS, SHOP, "-DBUILD_SHARED_LIBS=ON");
    site.breaks([text("price.cpp", "int gross", "[[gnu::visibility(\"hidden\")]] int gross")]).says("gross(int)");
    site.breaks([body("spare.cpp", "spare", "return tax();")]).says("tax()");
}

#[test]
fn what_the_build_may_yet_gain_is_doubted() {
    let mut site = Site::cmake(TARGETS, SHOP);
    let (call, definition) =
        (body("main.cpp", "main", "return tax();"), create("tax.cpp", "int tax() { return 1; }\n"));
    site.doubts([call.clone(), definition.clone()], false).says("a source that the build lacks").says("tax.cpp");
    site.doubts([delete("main.cpp")], false).says("main.cpp");
    site.doubts([call, definition, text("CMakeLists.txt", "spare.cpp", "spare.cpp tax.cpp")], true);
}

#[test]
fn a_linker_that_drops_dead_code_is_not_second_guessed() {
    let targets = format!("add_compile_options(-ffunction-sections)\nadd_link_options(-Wl,--gc-sections)\n{TARGETS}");
    let dead = text("main.cpp", "int main", "int dead() { return tax(); }\nint main");
    Site::cmake(&targets, SHOP).doubts([dead], true).says("dead code");
}

#[test]
fn without_a_description_of_the_link_a_program_is_what_its_main_needs() {
    let lists = format!("{HEAD}{TARGETS}");
    let set_up = format!("{CONFIGURE} && mv build/compile_commands.json .");
    let mut site = Site::new(&[SHOP, &[("CMakeLists.txt", &lists)]].concat(), &set_up, "ninja -C build");
    site.breaks([text("price.cpp", GROSS, "")]).says("the program of main.cpp");
    site.doubts([body("main.cpp", "main", "return tax();")], false).says("does not say what it links");
}

#[test]
fn a_program_must_supply_what_a_library_behind_a_library_lacks() {
    let files = [
        ("low.c", "int helper(void) { return 1; }\nint low(void) { return helper(); }\n"),
        ("mid.c", "int low(void);\nint mid(void) { return low(); }\n"),
        ("main.c", "int mid(void);\nint main(void) { return mid(); }\n"),
    ];
    let targets = "add_library(low SHARED low.c)\nadd_library(mid SHARED mid.c)\ntarget_link_libraries(mid PRIVATE low)\n\
                   add_executable(app main.c)\ntarget_link_libraries(app mid)";
    let mut site = Site::cmake(targets, &files);
    site.breaks([text("low.c", " { return 1; }", ";")]).says("undefined reference to helper");
    site.builds([text("low.c", "return 1", "return 2")]);
}

#[test]
fn calls_that_only_the_compiler_makes_or_spares_count_as_it_does() {
    let main = "#include <math.h>\nstruct Wide { long a, b, c; };\n_Atomic struct Wide wide;\nint main(int count, char** words) {\n    return 0;\n}\n";
    let site = |more: &str| Site::cmake_with("add_executable(app main.c)", &[("main.c", main)], more);
    let step = |code: &str| [body("main.c", "main", code)];
    for mut site in [site(""), site("-DCMAKE_BUILD_TYPE=Release")] {
        site.breaks(step("return round(count * .5);")).says("undefined reference to round");
        site.breaks(step("struct Wide copy = wide;\nreturn copy.a;")).says("__atomic_load");
    }
    site("-DCMAKE_C_FLAGS=-msse4.1 -DCMAKE_BUILD_TYPE=Release").builds(step("return floor(count * .5);"));
    site("-DCMAKE_C_COMPILER=gcc").doubts(step("return sqrt(2.0) + count;"), true).says("-lm");
}

#[test]
fn what_gccs_own_object_needs_is_needed() {
    let files = [
        ("main.c", "int old(void);\nstatic int unused(void) { return old(); }\nint main(void) { return 0; }\n"),
        ("old.c", "int old(void) { return 1; }\nint kept;\n"),
    ];
    let mut site = Site::cmake_with("add_executable(app main.c old.c)", &files, "-DCMAKE_C_COMPILER=gcc").built();
    site.breaks([text("old.c", "int old(void) { return 1; }", "")]).says("undefined reference to old");
}

#[test]
fn a_source_that_only_the_build_file_lists_so_far_is_not_deleted_cleanly() {
    let mut site = Site::cmake(TARGETS, SHOP);
    site.dryfit
        .edit([create("new.cpp", "int fresh;\n"), text("CMakeLists.txt", "spare.cpp", "spare.cpp new.cpp")])
        .is("applied");
    site.doubts([delete("new.cpp")], false).says("still lists");
}

#[test]
fn under_fixed_flags_each_source_is_linked_and_a_new_folder_leads_back_out() {
    let project = Project::new(&[
        ("compile_flags.txt", "-Wall\n"),
        ("a.h", "#include \"b.h\"\n"),
        ("b.h", "int f(void);\n"),
        ("a.c", "#include \"a.h\"\nint f(void) { return 0; }\n"),
        ("m.c", "#include \"a.h\"\nint main(void) { return f(); }\n"),
    ]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.c", "int f(void) { return 0; }", "")]).is("rejected").says("undefined reference to f");
    dryfit.edit([delete("a.c")]).is("rejected").says("undefined reference to f");
    dryfit.edit([relocate("a.c", "src/deep/a.c")]).says("applied: clean");
    assert!(project.read("src/deep/a.c").contains("../../a.h"));
}
