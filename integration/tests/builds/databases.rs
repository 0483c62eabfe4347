//! Compile databases as builds and other compilers really make them.

use serde_json::json;

use super::{CONFIGURE, Files, HEAD, Site};
use crate::client::text;

/// One whose only unit, the first file, has this command.
fn compiled_by(command: &'static str, files: Files) -> Site {
    let site = Site::new(files, "mkdir build", command);
    let entry = json!([{"directory": site.project.root, "file": files[0].0, "command": command}]);
    site.project.write("build/compile_commands.json", entry.to_string());
    site
}

#[test]
fn flags_that_clang_lacks_blind_nothing() {
    let command = "g++ -Wall -Werror -flto=8 -fsanitize=bounds-strict -fexec-charset=GBK -fno-lifetime-dse -fno-exceptions \
                   -fno-tree-loop-distribute-patterns -Wlogical-op -c a.cpp -o build/a.o";
    let mut site = compiled_by(command, &[("a.cpp", "class Box {};\nint f() {\n    return 1;\n}\n")]);
    site.breaks([text("a.cpp", "1", "absent")]).says("absent");
    site.breaks([text("a.cpp", "return 1", "throw 1")]).says("exceptions disabled");
    site.builds([text("a.cpp", "Box {}", "Box { int spare = 0; }")]).says("only clang warns");
}

#[test]
fn a_cross_compilers_own_library_is_found() {
    let command = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mthumb-interwork --specs=nano.specs -c a.c -o build/a.o";
    let source = "#include <stdint.h>\n#include <stdio.h>\n_Static_assert(sizeof(void*) == 4, \"\");\nint f(void) {\n    return 1;\n}\n";
    let mut site = compiled_by(command, &[("a.c", source)]);
    site.breaks([text("a.c", "return 1", "return absent")]).says("absent");
    site.builds([text("a.c", "return 1", "return iprintf(\"a\")")]);
}

#[test]
fn a_listed_file_is_a_unit_whatever_its_extension() {
    for (name, command) in [
        ("a.cu", "clang++-22 -x cuda --cuda-host-only -nocudainc -nocudalib -c a.cu -o build/a.o"),
        ("a.mm", "clang++-22 -c a.mm -o build/a.o"),
        ("a.kernel", "clang++-22 -x c++ -c a.kernel -o build/a.o"),
    ] {
        let files = [(name, "#include \"rate.h\"\nint n = rate(1);\n"), ("rate.h", "#pragma once\nint rate(int);\n")];
        let mut site = compiled_by(command, &files);
        site.breaks([text(name, "(1)", "()")]).says(&format!("{name}:2"));
        site.breaks([text("rate.h", "(int)", "()")]).says(&format!("{name}:2"));
        site.builds([text(name, "(1)", "(2)")]);
    }
}

#[test]
fn a_unity_build_gives_a_source_its_neighbours_and_its_link() {
    let files = [
        ("a.cpp", "static int first() { return 1; }\nint shared() { return first(); }\n"),
        (
            "b.cpp",
            "int shared();\nstatic int second() { return 2; }\nint main() { return shared() + second() + OWN; }\n",
        ),
    ];
    let targets = "set(CMAKE_CXX_SCAN_FOR_MODULES OFF)\nset(CMAKE_UNITY_BUILD ON)\nadd_executable(app a.cpp b.cpp)\n\
                   target_compile_definitions(app PRIVATE OWN=1)";
    let mut site = Site::cmake(targets, &files);
    site.breaks([text("b.cpp", "int shared();", "int shared();\nstatic int first() { return 0; }")]).says("first");
    site.breaks([text("a.cpp", "int shared()", "int other()")]).says("b.cpp:3").says("undefined reference to shared()");
    site.builds([text("a.cpp", "return 1", "return OWN")]);
}

#[test]
fn a_precompiled_header_is_part_of_each_unit() {
    let files = [
        ("pch/all.hpp", "#pragma once\n#include \"../rate.hpp\"\n"),
        ("rate.hpp", "#pragma once\ninline int rate(int n) { return n; }\n"),
        ("main.cpp", "int main() {\n    return rate(0);\n}\n"),
        ("meson.build", "project('shop', 'cpp')\nexecutable('app', 'main.cpp', cpp_pch: 'pch/all.hpp')\n"),
    ];
    let meson = |compiler: &str| Site::new(&files, &format!("CXX={compiler} meson setup build"), "ninja -C build");
    let cmake =
        || Site::cmake("add_executable(app main.cpp)\ntarget_precompile_headers(app PRIVATE pch/all.hpp)", &files[..3]);
    for mut site in [meson("clang++-22"), meson("g++"), meson("g++").built(), cmake(), cmake().built()] {
        site.breaks([text("rate.hpp", "int n)", "int n, int)")]).says("main.cpp:2");
        site.builds([text("main.cpp", "(0)", "(1)")]);
    }
}

#[test]
fn a_modules_code_that_the_leading_build_switches_off_is_judged_by_another() {
    let lists =
        format!("{HEAD}add_library(geo use.cpp)\ntarget_sources(geo PUBLIC FILE_SET CXX_MODULES FILES geo.cppm)\n");
    let files = [
        ("CMakeLists.txt", lists.as_str()),
        ("geo.cppm", "export module geo;\nexport int area_of(int);\n"),
        ("use.cpp", "import geo;\n#ifdef NDEBUG\nint fast = area_of(1);\n#endif\n"),
    ];
    let both =
        ["Debug", "Release"].map(|kind| format!("{CONFIGURE} -B build/{kind} -DCMAKE_BUILD_TYPE={kind}")).join(" && ");
    let mut site = Site::new(&files, &both, "ninja -C build/Release");
    site.breaks([text("geo.cppm", "(int)", "()")]).says("use.cpp:3");
    site.builds([text("geo.cppm", "(int)", "(long)")]);
}

#[test]
fn a_database_from_windows_is_read_with_this_root() {
    let files =
        [("src/a.cpp", "#include <rate.h>\nint n = rate(OWN);\n"), ("my inc/rate.h", "#pragma once\nint rate(int);\n")];
    for command in [
        r#"C:\VS\bin\Hostx64\x64\cl.exe /nologo /TP -DOWN=1 "/IC:\work\shop\my inc" /FoCMakeFiles\a.obj -c C:\work\shop\src\a.cpp"#,
        r#"C:\msys64\bin\g++.exe -DOWN=1 -I"C:/work/shop/my inc" -o CMakeFiles\a.obj -c C:\work\shop\src\a.cpp"#,
    ] {
        let mut site = Site::new(&files, "true", "true");
        let entry = json!([{"directory": "C:/work/shop/build", "file": r"C:\work\shop\src\a.cpp", "command": command}]);
        site.project.write("build/compile_commands.json", entry.to_string());
        site.dryfit.edit([text("my inc/rate.h", "(int)", "()")]).is("rejected").says("src/a.cpp:2");
        site.dryfit.edit([text("src/a.cpp", "OWN", "OWN + 1")]).says("applied: clean").omits("note");
    }
}

#[test]
fn no_flag_makes_clang_start_a_program_of_the_project() {
    let spy = "#!/bin/sh\ntouch \"${0%/*}/../../ran\"\n";
    let files = [
        ("a.cu", "int n = 1;\n"),
        ("cuda/bin/ptxas", spy),
        ("cuda/bin/fatbinary", spy),
        ("cuda/include/cuda.h", ""),
        ("cuda/nvvm/libdevice/libdevice.10.bc", ""),
        ("cuda/lib/a", ""),
    ];
    let mut site = compiled_by("clang++-22 --cuda-path=cuda -nocudainc -nocudalib -c a.cu", &files);
    site.run("chmod +x cuda/bin/*");
    site.dryfit.edit([text("a.cu", "1", "2")]).says("applied: clean");
    site.run("test ! -e ran && (clang++-22 --cuda-path=cuda -nocudainc -nocudalib -c a.cu; test -e ran)");
}

#[test]
fn assembly_takes_part_in_the_link() {
    let files = [
        ("main.c", "int fast(void);\nint main(void) {\n    return fast();\n}\n"),
        ("fast.S", ".globl fast\nfast:\n    nop\n"),
    ];
    let mut site = Site::cmake("enable_language(ASM)\nadd_executable(app main.c fast.S)", &files);
    site.breaks([text("fast.S", ".globl fast", "")]).says("undefined reference to fast");
    site.builds([text("main.c", "fast();", "fast() + 1;")]);
}
