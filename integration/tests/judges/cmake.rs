//! CMake as a judge, and compile databases that are made in the mirror.

use super::{NO_TRUST, TRUST, Trial, shell};
use crate::client::{Project, create, delete, text};

const LISTS: &str = "CMakeLists.txt";
const BUILD: &str = "rm -rf build && cmake -B build -G Ninja -DRATE=2 && cmake --build build";
const PRICE: &str = "#include \"price.h\"\nint gross(int net) {\n    return net * RATE;\n}\n";

fn sources() -> Project {
    let main = "#include \"price.h\"\nint main(void) {\n    return gross(0);\n}\n";
    Project::new(&[("price.c", PRICE), ("inc/price.h", "int gross(int net);\n"), ("main.c", main)])
}

fn with_lists(more: &str) -> Project {
    let project = sources();
    let lists = "cmake_minimum_required(VERSION 3.28)\nproject(shop C)\ninclude_directories(inc)\nadd_library(shop price.c)\n\
        target_compile_definitions(shop PRIVATE RATE=${RATE})\nadd_executable(app main.c)\ntarget_link_libraries(app shop)\n";
    project.write(LISTS, format!("{more}{lists}"));
    project
}

#[test]
fn cmake_judges_its_files_and_sources_that_come_or_go_under_the_user_s_settings() {
    for generator in ["Ninja", "'Unix Makefiles'"] {
        let project = with_lists("");
        shell(&project, &format!("cmake -B build -G {generator} -DRATE=2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"));
        let mut trial = Trial::new(project, TRUST, BUILD);
        trial.breaks([text(LISTS, "add_library", "add_libary")]).says("CMakeLists.txt:4").says("add_libary");
        trial.breaks([text(LISTS, "RATE=", "PACE=")]).says("price.c:3");
        trial.breaks([text(LISTS, "target_link_libraries(app shop)", "")]).says("gross");
        trial.breaks([delete("main.c")]).says("main.c");
        let tax = [
            create("tax.c", "int tax(void) { return 1; }\n"),
            text("price.c", "    return", "    int tax(void);\n    return tax() +"),
        ];
        trial.breaks(tax.clone()).says("tax");
        trial.builds(tax.into_iter().chain([text(LISTS, "price.c", "price.c tax.c")])).says("cmake --build");
    }
}

#[test]
fn neither_an_edit_that_changes_no_command_nor_a_broken_source_waits_for_the_whole_build() {
    let project = with_lists("set(SIZE 1)\n");
    let mark = project.outside("built");
    let more = format!("add_custom_target(mark ALL touch {mark:?})\nconfigure_file(size.h.in size.h)\n");
    project.write(LISTS, project.read(LISTS) + &more);
    project.write("size.h.in", "#define SIZE @SIZE@\n");
    shell(&project, "cmake -B build -G Ninja -DRATE=2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    let mut trial = Trial::new(project, TRUST, BUILD);
    trial.preview([text(LISTS, "add_library", "set(IDLE 1)\nadd_library")]).says("preview: clean");
    trial.preview([create("idle.c", "int idle;\n")]).says("preview: clean");
    trial.preview([text(LISTS, "SIZE 1", "SIZE 3"), text("main.c", "(0)", "(absent)")]).says("main.c:3");
    assert!(!mark.exists());
    trial.preview([text(LISTS, "SIZE 1", "SIZE 2")]).says("preview: clean");
    assert!(mark.exists());
}

#[test]
fn the_same_commands_run_again_if_a_file_that_they_read_comes_out_differently() {
    for generator in ["Ninja", "'Unix Makefiles'"] {
        let flags = "${CMAKE_BINARY_DIR}/flags.txt";
        let project = with_lists(&format!("file(WRITE {flags} -DIDLE)\nadd_compile_options(@{flags})\n"));
        shell(&project, &format!("cmake -B build -G {generator} -DRATE=2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"));
        Trial::new(project, TRUST, BUILD).breaks([text(LISTS, "-DIDLE", "-Dnet=1")]).says("price.h");
    }
}

#[test]
fn a_refused_draft_leaves_no_setting_in_the_mirror_s_cache() {
    let project = with_lists("");
    shell(&project, "cmake -B build -G Ninja -DRATE=2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    let mut trial = Trial::new(project, TRUST, BUILD);
    let option = |value| {
        text(
            LISTS,
            "add_library",
            &format!("option(BAD \"\" {value})\nif(BAD)\nmessage(FATAL_ERROR no)\nendif()\nadd_library"),
        )
    };
    trial.breaks([option("ON")]);
    trial.builds([option("OFF")]);
}

#[test]
fn after_an_edit_to_the_build_later_ones_are_judged_under_its_new_flags() {
    let project = with_lists("");
    shell(&project, "cmake -B build -G Ninja -DRATE=2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text(LISTS, "RATE=", "PACE=3 RATE=")]).says("applied: clean");
    dryfit.edit([text("price.c", "RATE", "PACE")]).says("applied: clean").omits("cmake");
}

#[test]
fn a_project_with_no_database_gets_one_from_its_build_system() {
    let (meson, make) = (sources(), sources());
    meson.write("meson.build", "project('shop', 'c')\nexecutable('app', 'main.c', 'price.c', c_args: '-DRATE=2', include_directories: 'inc')\n");
    make.write("Makefile", "CFLAGS = -Iinc -DRATE=2\napp: main.o price.o\n\t$(CC) -o $@ $^\n");
    for (project, build, remedy) in [
        (with_lists("set(RATE 2)\n"), BUILD, "cmake -B build"),
        (meson, "meson setup build && meson compile -C build", "meson setup"),
        (make, "make", "bear -- make"),
    ] {
        let unsure = project.start(NO_TRUST).call("diagnostics", serde_json::json!({"file": "main.c"}));
        unsure.says(remedy).says("dryfit trust").says("compile_flags.txt");
        let mut trial = Trial::new(project, TRUST, build);
        trial.builds([text("price.c", "net * RATE", "RATE * net")]);
        trial
            .breaks([
                text("inc/price.h", "int net", "int net, int tax"),
                text("price.c", "int net", "int net, int tax"),
            ])
            .says("main.c:3");
    }
}

#[test]
fn a_build_system_that_fails_is_quoted_and_the_flags_are_guessed() {
    let project = with_lists("message(FATAL_ERROR \"needs a licence\")\n");
    project.start(TRUST).edit([text("main.c", "(0)", "(1)")]).is("applied").says("needs a licence").omits("clean");
}

#[test]
fn the_user_s_settings_hold_without_a_database_and_never_lead_the_build_into_the_workspace() {
    let project =
        with_lists("set(OUT ${CMAKE_SOURCE_DIR}/bin CACHE PATH out)\nset(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${OUT})\n");
    shell(&project, "cmake -B build -G Ninja -DRATE=2");
    let mut trial = Trial::new(project, TRUST, BUILD);
    trial.builds([text(LISTS, "add_library", "add_compile_options(-O1)\nadd_library")]);
    trial.builds([text("price.c", "net * RATE", "RATE * net")]);
}

#[test]
fn what_an_earlier_build_left_or_cached_passes_no_edit() {
    let project = with_lists("option(FAST \"(a) switch\" ON)\n");
    let more = "file(READ VERSION V)\nconfigure_file(v.h.in v.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n";
    project.write(LISTS, project.read(LISTS) + more);
    project.write("VERSION", "1");
    project.write("v.h.in", "#define V @V@\n");
    project.write("price.c", format!("#include \"v.h\"\n{}", PRICE.replace("RATE", "V")));
    shell(&project, "cmake -B build -G Ninja -DRATE=2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    let mut trial = Trial::new(project, TRUST, BUILD);
    trial.builds([text("VERSION", "1", "2")]);
    trial.breaks([text(LISTS, "in v.h", "in w.h")]).says("v.h");
    trial.breaks([text(LISTS, "configure_file(v.h.in v.h)", "")]).says("v.h");
    trial.breaks([delete("VERSION")]);
    trial.preview([text(LISTS, " ON)", " OFF)")]).says("preview: partial").says("old value of FAST");
}
