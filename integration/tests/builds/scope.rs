//! The build's own units come first, and what CMake would refuse is not called clean.

use serde_json::json;

use super::{Files, Site};
use crate::client::{create, text};

const TARGETS: &str = "add_library(geo extra.cpp)\ntarget_sources(geo PUBLIC FILE_SET CXX_MODULES FILES geo.cppm)\n\
    target_sources(geo PRIVATE FILE_SET own TYPE CXX_MODULES FILES detail.cppm)\n\
    add_executable(app main.cpp unscanned.cpp)\ntarget_link_libraries(app geo)\n\
    set_source_files_properties(unscanned.cpp PROPERTIES CXX_SCAN_FOR_MODULES OFF)";
const GEO: Files = &[
    ("geo.cppm", "export module geo;\nexport int area_of(int side) { return side; }\n"),
    ("detail.cppm", "export module detail;\n"),
    ("spare.cppm", "export module spare;\nimport geo;\n"),
    ("extra.cpp", "// Nothing yet.\n"),
    ("unscanned.cpp", "// Nothing yet.\n"),
    ("main.cpp", "import geo;\nint main() { return area_of(1); }\n"),
];

#[test]
fn cmakes_rules_for_modules_are_kept() {
    let mut site = Site::cmake(TARGETS, GEO);
    let importing = |file: &str, after: &str, module: &str| [text(file, after, &format!("{after}\nimport {module};"))];
    site.doubts(importing("main.cpp", "import geo;", "detail"), false).says("private to the target geo");
    site.doubts(importing("geo.cppm", "module geo;", "detail"), false).says("private to the target geo");
    site.doubts(importing("main.cpp", "import geo;", "spare"), false).says("spare.cppm, which the build lacks");
    site.doubts(importing("unscanned.cpp", "yet.", "geo"), false).says("does not scan");
    site.doubts([text("extra.cpp", "yet.", "yet.\nexport module extra;")], false).says("FILE_SET");
    let partition =
        [create("part.cppm", "export module geo:part;\n"), text("geo.cppm", "geo;", "geo;\nexport import :part;")];
    site.doubts(partition, false).says("part.cppm, which the build lacks");
    site.builds(importing("extra.cpp", "yet.", "detail"));
}

#[test]
fn a_source_outside_the_build_is_looked_at_only_if_it_spells_the_name() {
    let outside = [
        ("silent.cpp", "import geo;\nint broken = absent;\n"),
        ("windows.cpp", "#include <windows.h>\nimport geo;\nint n = area_of(1);\n"),
        ("optional.cpp", "import geo;\nimport spare;\nint n = area_of(1);\n"),
        ("lost.cpp", "import absent;\nint n = area_of(1);\n"),
    ];
    let mut site = Site::cmake(TARGETS, &[GEO, &outside].concat());
    let reply = site.doubts([text("geo.cppm", "int side", "long side")], true);
    reply.says("windows.cpp").says("modules that it imports (optional.cpp)").omits("silent.cpp").omits("error");
    let found = site.dryfit.call("references", json!({"file": "geo.cppm", "target": "area_of"}));
    found.succeeds().says("main.cpp:2").says("no server could resolve").says("optional.cpp:3");
    site.project.write("example.cpp", "import geo;\nint n = area_of(1);\n");
    let more = [text("geo.cppm", "int side", "int side, int"), text("main.cpp", "(1)", "(1, 2)")];
    site.dryfit.edit(more).is("rejected").says("example.cpp:2");
}

#[test]
fn new_sources_get_one_note_and_may_await_their_targets_flags() {
    let mut site = Site::cmake(TARGETS, GEO);
    let reply = site.builds([create("a.cpp", "int a;\n"), create("b.cpp", "int b;\n")]);
    assert_eq!(reply.text.matches("add it to the build").count(), 1, "{}", reply.text);
    site.dryfit.edit([create("t.cpp", "#include <absent.hpp>\n")]).is("rejected");
    let target = "add_executable(t t.cpp)\ntarget_include_directories(t PRIVATE inc)\nadd_executable(app";
    let test = [
        create("inc/check.hpp", "#define OK 0\n"),
        create("t.cpp", "#include <check.hpp>\nint main() { return OK; }\n"),
    ];
    site.doubts(test.into_iter().chain([text("CMakeLists.txt", "add_executable(app", target)]), true);
}

#[test]
fn a_cmake_files_syntax_is_checked() {
    let mut site = Site::cmake(TARGETS, GEO);
    site.dryfit.edit([text("CMakeLists.txt", "extra.cpp)", "extra.cpp")]).is("rejected").says("CMakeLists.txt:4");
    site.dryfit.edit([create("cmake/more.cmake", "if(A)\n")]).is("rejected").says("no endif");
    site.dryfit.edit([text("CMakeLists.txt", "extra.cpp)", "extra.cpp) # (")]).says("applied: syntax only");
}

#[test]
fn a_module_line_that_is_switched_off_does_not_call_for_another_mode() {
    let files = [("a.cpp", "#ifdef AS_MODULE\nexport module a;\n#endif\nint n = 1;\n")];
    let mut site = Site::cmake("add_library(a a.cpp)\nset_target_properties(a PROPERTIES CXX_STANDARD 17)", &files);
    site.builds([text("a.cpp", "1", "2")]).omits("mode");
}

#[test]
fn an_unconfigured_project_is_told_to_configure_and_not_to_change_its_library() {
    let mut site = Site::new(&[("a.cpp", "import std;\nint n = 1;\n")], "true", "true");
    site.dryfit.edit([text("a.cpp", "1", "2")]).is("applied").says("cmake -B build").omits("libc++");
}
