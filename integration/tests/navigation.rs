//! `definition` and `references`.

use serde_json::json;

use crate::client::Project;
use crate::shops;

#[test]
fn the_first_call_crosses_files() {
    for (project, server, file, name, user, defined) in [
        (shops::python(), "pyright", "shop/price.py", "gross", "app.py", "shop/price.py:1:5"),
        (shops::go(), "gopls", "price/price.go", "Gross", "main.go", "price/price.go:3:6"),
        (shops::cpp(), "clangd", "price.cpp", "gross", "main.cpp", "price.cpp:2:5"),
    ] {
        project
            .start(&[])
            .call("definition", json!({"file": user, "needle": format!("{name}(3)")}))
            .says(defined)
            .says(server);
        let mut dryfit = project.start(&[]);
        dryfit
            .call("references", json!({"file": file, "target": name}))
            .says(defined)
            .says(user)
            .says("[in main]")
            .omits("partial");
        dryfit
            .call("references", json!({"file": file, "target": name, "includeDeclaration": false}))
            .says(user)
            .omits(defined);
        dryfit
            .call("references", json!({"file": file, "target": name, "kind": "callers"}))
            .says("1 caller of")
            .says(user);
        dryfit.call("references", json!({"file": user, "target": "main", "kind": "callees"})).says(defined);
    }
}

#[test]
fn implementations_are_found_in_other_files() {
    let python = Project::new(&[
        ("base.py", "class Shape:\n    def area(self) -> int: ...\n"),
        ("box.py", "from base import Shape\n\n\nclass Box(Shape):\n    def area(self) -> int: ...\n"),
    ]);
    let go = shops::go();
    go.write("base.go", "package main\n\ntype Shape interface {\n\tarea() int\n}\n");
    go.write("box.go", "package main\n\ntype Box struct{}\n\nfunc (Box) area() int { return 1 }\n");
    let cpp = shops::cpp_with(&[
        ("base.hpp", "struct Shape {\n    virtual int area() = 0;\n};\n"),
        ("box.cpp", "#include \"base.hpp\"\n\n\nstruct Box : Shape {\n    int area() override { return 1; }\n};\n"),
    ]);
    for (project, base, implementation) in
        [(python, "base.py", "box.py"), (go, "base.go", "box.go"), (cpp, "base.hpp", "box.cpp")]
    {
        let mut dryfit = project.start(&[]);
        dryfit
            .call("references", json!({"file": base, "target": "Shape", "kind": "implementations"}))
            .says(implementation)
            .says("Box");
        dryfit
            .call("references", json!({"file": base, "target": "Shape.area", "kind": "implementations"}))
            .says(&format!("{implementation}:5:"));
    }
}

#[test]
fn a_library_definition_is_reported_but_not_read() {
    let project = shops::python();
    let reply = project.start(&[]).call("definition", json!({"file": "shop/price.py", "line": 6, "character": 13}));
    reply.says("builtins.pyi").says("(outside the workspace)").says("class str");
}

#[test]
fn without_a_server_syntax_answers_and_says_so() {
    let project = shops::python();
    let mut dryfit = project.start_without_servers(&[]);
    dryfit
        .call("definition", json!({"file": "app.py", "needle": "gross", "occurrence": 2}))
        .says("shop/price.py:1:5")
        .says("syntax only");
    dryfit
        .call("references", json!({"file": "shop/price.py", "target": "gross"}))
        .says("app.py:5:12")
        .says("may be partial");
}

/// The lines of a constructor's callers.
fn callers(project: &Project, file: &str, line: usize, name: &str) -> Vec<u64> {
    let found =
        project.start(&[]).data("references", json!({"file": file, "line": line, "needle": name, "kind": "callers"}));
    found["references"].as_array().unwrap().iter().map(|site| site["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_constructor_has_the_calls_that_run_it_and_not_the_uses_of_its_class() {
    let python = "class Box:\n    def __init__(self): ...\nclass Same(Box): ...\nclass Big(Box):\n    def __init__(self):\n        \
                  super().__init__()\nunmade: Box\nBox()\nSame()\nBig()\n";
    assert_eq!(callers(&Project::new(&[("a.py", python)]), "a.py", 2, "__init__"), [6, 8, 9]);
    let java = "class Box {\n    Box() {}\n    Box unmade;\n    Object made = new Box();\n}\n";
    assert_eq!(callers(&Project::new(&[("Box.java", java)]), "Box.java", 2, "Box"), [4]);
    let ruby = "class Box\n  def initialize; end\nend\nputs Box\nBox.new\n";
    assert_eq!(callers(&Project::new(&[("a.rb", ruby)]), "a.rb", 2, "initialize"), [5]);

    let user = "#include \"box.hpp\"\nBox make(Box unmade) {\n  Box a(1);\n  Box b;\n  Box c{2};\n  Box d = 3;\n  \
                new Box(4);\n  return {5};\n}\n";
    let cpp = shops::cpp_with(&[("box.hpp", "struct Box {\n  Box(int n);\n  Box();\n};\n"), ("a.cpp", user)]);
    assert_eq!(callers(&cpp, "box.hpp", 2, "Box"), [3, 5, 6, 7, 8]);
    assert_eq!(callers(&cpp, "box.hpp", 3, "Box"), [4]);
    cpp.start(&[]).call("references", json!({"file": "box.hpp", "line": 3, "needle": "Box"})).says("2 references");
}

#[test]
fn the_first_completion_after_a_dot_gives_members() {
    let project = shops::cpp_with(&[("a.cpp", "struct Box { int width; };\nint area(Box box) {\n  return box.\n}\n")]);
    let reply = project.start(&[]).call("lsp_completion", json!({"file": "a.cpp", "line": 2, "character": 13})).json();
    assert_eq!(Vec::from_iter(reply["items"].as_array().unwrap().iter().map(|item| &item["label"])), ["width"]);
}
