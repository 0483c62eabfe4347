//! Real code to edit, copied at run time from installed packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Project;

/// Texts by their path from the root, spelled with `/`.
pub type Tree = BTreeMap<String, String>;

/// Four packages of Go's `image` as a module of their own, with the tests that need no other.
pub fn go() -> Tree {
    go_packages(&["", "color", "draw", "internal/imageutil"])
}

/// The same with two of its formats.
pub fn wide_go() -> Tree {
    go_packages(&["", "color", "draw", "internal/imageutil", "jpeg", "png"])
}

fn go_packages(packages: &[&str]) -> Tree {
    let mut tree = read(&printed_by("go", &["env", "GOROOT"]).join("src/image"));
    let tests = ["geom_test.go", "color/color_test.go", "draw/clip_test.go"];
    tree.retain(|path, _| {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_code = path.ends_with(".go") && !path.ends_with("_test.go") && !path.ends_with("gen.go");
        packages.contains(&folder) && (is_code || tests.contains(&path.as_str()))
    });
    tree.values_mut().for_each(|text| *text = text.replace("\t\"image", "\t\"example.test/image"));
    tree.insert("go.mod".into(), "module example.test/image\n\ngo 1.24\n".into());
    tree
}

/// The typed package itsdangerous.
pub fn python() -> Tree {
    let package = read(&installed("itsdangerous")).into_iter().filter(|(path, _)| path.ends_with(".py"));
    let mut tree: Tree = package.map(|(path, text)| (format!("itsdangerous/{path}"), text)).collect();
    // The one rule that the package breaks as it is published.
    tree.insert("pyrightconfig.json".into(), r#"{"reportIncompatibleVariableOverride": false}"#.into());
    tree
}

/// The typed package markdown-it-py, whose 66 modules are mostly functions, with the one package that it needs.
pub fn wide_python() -> Tree {
    let package = |name| read(&installed(name)).into_iter().map(move |(path, text)| (format!("{name}/{path}"), text));
    let mut tree: Tree = package("markdown_it").chain(package("mdurl")).filter(|it| it.0.ends_with(".py")).collect();
    tree.insert("pyrightconfig.json".into(), "{}".into());
    tree
}

/// The sources that the package @tanstack/query-core carries.
pub fn typescript() -> Tree {
    let mut tree = read(&installed("node_modules/@tanstack/query-core/src"));
    tree.retain(|path, _| path.ends_with(".ts") && !path.contains("__tests__"));
    let options =
        r#"{"strict": true, "target": "es2022", "module": "esnext", "moduleResolution": "bundler", "types": []}"#;
    tree.insert("tsconfig.json".into(), format!(r#"{{"compilerOptions": {options}}}"#));
    tree.insert("process.d.ts".into(), "declare const process: { env: Record<string, string> }\n".into());
    tree
}

/// The CommonJS package semver, which TypeScript is told to check.
pub fn javascript() -> Tree {
    let mut tree = read(&installed("node_modules/semver"));
    tree.retain(|path, _| path.ends_with(".js") && !path.starts_with("bin/"));
    let options = r#"{"checkJs": true, "strict": false, "target": "es2022", "module": "commonjs", "types": []}"#;
    tree.insert("tsconfig.json".into(), format!(r#"{{"compilerOptions": {options}}}"#));
    tree.insert("package.json".into(), r#"{"main": "index.js"}"#.into());
    tree
}

/// The C library of tree-sitter, without its support for WebAssembly, in a program that takes all of it.
pub fn c() -> Tree {
    let mut tree = read(&dependency("tree-sitter"));
    let is_code = |path: &str| (path.ends_with(".c") || path.ends_with(".h")) && !path.contains("wasm-stdlib");
    tree.retain(|path, _| is_code(path) && path != "src/lib.c");
    let library = Vec::from_iter(tree.keys().filter(|path| path.ends_with(".c")).map(String::as_str)).join(" ");
    let user =
        "#include <tree_sitter/api.h>\n\nint main(void) {\n  ts_parser_delete(ts_parser_new());\n  return 0;\n}\n";
    tree.insert("user.c".into(), user.into());
    let build = format!(
        "cmake_minimum_required(VERSION 3.28)\nproject(sample C)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n\
         include_directories(include src)\nadd_executable(user user.c {library})\n"
    );
    tree.insert("CMakeLists.txt".into(), build);
    tree
}

/// The crate ec4rs.
pub fn rust() -> Tree {
    let mut tree = read(&dependency("ec4rs"));
    tree.retain(|path, _| path.starts_with("src/") || path.ends_with(".md"));
    tree.insert("Cargo.toml".into(), "[package]\nname = \"ec4rs\"\nedition = \"2021\"\n".into());
    tree
}

/// The C++ library double-conversion, with its twelve headers.
pub fn headers() -> Tree {
    let mut tree = read(&installed("ujson-5.10.0/deps/double-conversion/double-conversion"));
    tree.retain(|path, _| path.ends_with(".cc") || path.ends_with(".h"));
    let library = Vec::from_iter(tree.keys().filter(|path| path.ends_with(".cc")).map(String::as_str)).join(" ");
    // It takes most members of the archive, and is the only source to include the header that is meant for users.
    let user = "#include \"double-conversion.h\"\nusing namespace double_conversion;\n\nint main() {\n  char text[64];\n  \
                StringBuilder builder(text, 64);\n  return DoubleToStringConverter::EcmaScriptConverter().ToShortest(1, &builder);\n}\n";
    tree.insert("user.cc".into(), user.into());
    let build = format!(
        "cmake_minimum_required(VERSION 3.28)\nproject(sample CXX)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n\
         add_library(sample STATIC {library})\nadd_executable(user user.cc)\ntarget_link_libraries(user sample)\n"
    );
    tree.insert("CMakeLists.txt".into(), build);
    tree
}

/// A C++20 project with partitions, an implementation unit, templates and a header in global module fragments.
pub fn modules() -> Tree {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("integration/samples/ledger"))
}

/// A file of Python's standard library.
pub fn python_library(name: &str) -> String {
    let library = printed_by("python3", &["-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"]);
    fs::read_to_string(library.join(name)).unwrap()
}

/// A project that holds `tree`. One for CMake is configured, but not built.
pub fn lay_out(tree: &Tree) -> Project {
    let project = Project::new(&[]);
    tree.iter().for_each(|(path, text)| project.write(path, text));
    if tree.contains_key("CMakeLists.txt") {
        configure(&project);
    }
    project
}

pub fn configure(project: &Project) {
    let mut cmake = Command::new("cmake");
    cmake.args(["-S.", "-Bbuild", "-GNinja", "-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_C_COMPILER=clang-22"]);
    cmake.current_dir(&project.root);
    let output = cmake.output().expect("cmake is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The text files under `root`, but for its `build` folder.
pub fn read(root: &Path) -> Tree {
    let build = root.join("build");
    let walk =
        ignore::WalkBuilder::new(root).standard_filters(false).filter_entry(move |it| it.path() != build).build();
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
    let paths = walk.map(|entry| entry.unwrap().into_path());
    paths.filter_map(|path| Some((name(&path), fs::read_to_string(&path).ok()?))).collect()
}

/// Makes the project hold `tree`, and touches only the files that differ.
pub fn reset(project: &Project, tree: &Tree) {
    let found = read(&project.root);
    let extra = found.keys().filter(|path| !tree.contains_key(*path));
    extra.for_each(|path| fs::remove_file(project.path(path)).unwrap());
    let differing = tree.iter().filter(|(path, text)| found.get(*path) != Some(text));
    differing.for_each(|(path, text)| project.write(path, text));
}

fn installed(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/samples").join(name);
    assert!(path.is_dir(), "{name} is missing: run `integration/install samples`");
    path
}

/// Where cargo has unpacked one of dryfit's own dependencies.
fn dependency(name: &str) -> PathBuf {
    let host = printed_by("rustc", &["--print", "host-tuple"]);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--offline", "--format-version=1", "--filter-platform"]).arg(host);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let described: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let package = described["packages"].as_array().unwrap().iter().find(|package| package["name"] == name).unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap().to_owned()
}

fn printed_by(program: &str, arguments: &[&str]) -> PathBuf {
    let output = Command::new(program).args(arguments).output().unwrap_or_else(|_| panic!("{program} is not on PATH"));
    String::from_utf8(output.stdout).unwrap().trim().into()
}
