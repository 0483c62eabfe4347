//! A generated C++ project with the shape of real ones: a core that all see, parts above it, their users, and a program.

use crate::client::samples::Tree;

pub const PARTS: usize = 8;
const USERS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Headers,
    Modules,
}

impl Style {
    pub fn interface(self, name: &str) -> String {
        format!("{name}.{}", if self == Self::Headers { "hpp" } else { "cppm" })
    }

    fn uses(self, names: &[&str]) -> String {
        let (library, line): (_, fn(&&str) -> String) = match self {
            Self::Headers => (
                "#include <algorithm>\n#include <map>\n#include <memory>\n#include <string>\n#include <vector>\n",
                |name| format!("#include \"{name}.hpp\"\n"),
            ),
            Self::Modules => ("import std;\n", |name| format!("import {name};\n")),
        };
        library.to_owned() + &names.iter().map(line).collect::<String>()
    }

    /// The interface and the source of one component.
    fn component(self, name: &str, uses: &[&str], declared: &str, defined: &str) -> [(String, String); 2] {
        let uses = self.uses(uses);
        let (interface, source) = match self {
            Self::Headers => (format!("#pragma once\n{uses}"), format!("#include \"{name}.hpp\"\n")),
            Self::Modules => (format!("export module {name};\n{uses}export "), format!("module {name};\n{uses}")),
        };
        [
            (self.interface(name), format!("{interface}namespace shop {{\n{declared}}}\n")),
            (format!("{name}.cpp"), format!("{source}namespace shop {{\n{defined}}}\n")),
        ]
    }
}

/// Every unit calls `weight_of`, and two call `checksum_of`.
pub fn generate(style: Style) -> Tree {
    let declared = "struct Record {\n    std::string label;\n    std::vector<int> amounts;\n    int weight_of() const;\n};\n\
                    int checksum_of(const Record& record);\n";
    let defined = "int Record::weight_of() const {\n    return amounts.size() + 1;\n}\n\
                   int checksum_of(const Record& record) {\n    return record.label.size();\n}\n";
    let mut tree = Tree::from(style.component("core", &[], declared, defined));
    for part in 0..PARTS {
        let declared = format!(
            "class Shelf{part} {{\npublic:\n    void shelve(Record record);\n    int total_of() const;\n\nprivate:\n    \
             std::map<std::string, std::shared_ptr<Record>> records;\n}};\n"
        );
        let defined = format!(
            "void Shelf{part}::shelve(Record record) {{\n    std::sort(record.amounts.begin(), record.amounts.end());\n    \
             records[record.label] = std::make_shared<Record>(record);\n}}\n\
             int Shelf{part}::total_of() const {{\n    int total = 0;\n    \
             for (const auto& entry : records) total += entry.second->weight_of();\n    return total;\n}}\n"
        );
        tree.extend(style.component(&format!("part{part}"), &["core"], &declared, &defined));
    }
    for user in 0..USERS {
        let (one, other) = (user % PARTS, (user + 3) % PARTS);
        let uses = style.uses(&["core", &format!("part{one}"), &format!("part{other}")]);
        let rare = if user < 2 { " + checksum_of(record)" } else { "" };
        let code = format!(
            "{uses}int use{user}() {{\n    shop::Record record{{\"a\", {{3, 2}}}};\n    shop::Shelf{one} one;\n    \
             shop::Shelf{other} other;\n    one.shelve(record);\n    \
             return one.total_of() + other.total_of() + record.weight_of(){rare};\n}}\n"
        );
        tree.insert(format!("user{user}.cpp"), code);
    }
    let [declared, called] = ["int useN();\n", " + useN()"]
        .map(|form| (0..USERS).map(|user| form.replace('N', &user.to_string())).collect::<String>());
    tree.insert("main.cpp".to_owned(), format!("{declared}int main() {{\n    return 0{called};\n}}\n"));
    tree.insert("CMakeLists.txt".to_owned(), build_file(style));
    tree
}

fn build_file(style: Style) -> String {
    let clang = dunce::canonicalize(which::which("clang++-22").unwrap()).unwrap();
    let library = clang.ancestors().nth(2).unwrap().join("share/libc++/v1").display().to_string();
    // CMake's own support for `import std` needs a key that changes with each release.
    let (settings, interfaces) = match style {
        Style::Headers => ("set(CMAKE_CXX_STANDARD 17)", String::new()),
        Style::Modules => (
            "set(CMAKE_CXX_STANDARD 23)\nadd_compile_options(-stdlib=libc++ -Wno-reserved-module-identifier)\n\
             add_link_options(-stdlib=libc++)\nfile(GLOB interfaces *.cppm)",
            format!(
                "target_sources(shop PUBLIC FILE_SET CXX_MODULES BASE_DIRS . {library} FILES ${{interfaces}} {library}/std.cppm)"
            ),
        ),
    };
    format!(
        "cmake_minimum_required(VERSION 3.28)\nproject(shop CXX)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n{settings}\n\
         file(GLOB sources core.cpp part*.cpp user*.cpp)\nadd_library(shop STATIC ${{sources}})\n{interfaces}\n\
         add_executable(app main.cpp)\ntarget_link_libraries(app shop)\n"
    )
}
