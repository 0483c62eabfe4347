//! `rename`, `code_action` and `format`.

use serde_json::json;

use crate::client::Project;
use crate::shops;

#[test]
fn rename_is_right_after_emoji_and_under_crlf() {
    for (project, file, name, user, taken, call) in [
        (shops::python(), "shop/price.py", "gross", "app.py", "label", ("gross(3)", "len('🧾é') + gross(3)")),
        (shops::go(), "price/price.go", "Gross", "main.go", "Label", ("price.Gross(3)", "\"🧾é\", price.Gross(3)")),
        (shops::cpp(), "price.cpp", "gross", "main.cpp", "label", ("gross(3)", "/* 🧾é */ gross(3)")),
    ] {
        let saved = format!("\u{feff}{}", project.read(user).replace(call.0, call.1).replace('\n', "\r\n"));
        project.write(user, &saved);
        let mut dryfit = project.start(&[]);
        dryfit.call("rename", json!({"file": file, "target": name, "new_name": "Total"})).is("applied").says("clean");
        assert_eq!(project.read(user), saved.replace(name, "Total"));
        let before = project.snapshot();
        dryfit.call("rename", json!({"file": file, "target": "Total", "new_name": taken})).fails();
        dryfit.call("rename", json!({"file": file, "needle": "return", "new_name": "other"})).fails();
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn a_python_rename_that_would_merge_two_variables_is_refused() {
    let project = Project::new(&[(
        "a.py",
        "def f(a: int) -> int:\n    b = 2\n    return a + b\n\n\ndef g(c: int) -> int:\n    return c\n",
    )]);
    let mut dryfit = project.start(&[]);
    dryfit.call("rename", json!({"file": "a.py", "needle": "b = 2", "new_name": "a"})).fails().says("collision");
    dryfit.call("rename", json!({"file": "a.py", "needle": "b = 2", "new_name": "c"})).is("applied");
}

#[test]
fn an_old_error_that_holds_the_name_does_not_block_a_rename() {
    let project = Project::new(&[("a.py", "class Box: ...\n\n\nsize: int = Box()\n")]);
    project.start(&[]).call("rename", json!({"file": "a.py", "target": "Box", "new_name": "Crate"})).is("applied");
}

#[test]
fn a_cpp_rename_takes_constructors_and_overrides_but_no_namesake() {
    let files = [
        (
            "shape.hpp",
            "#pragma once\nstruct Shape {\n    Shape();\n    virtual ~Shape();\n    virtual int area() const;\n};\n",
        ),
        (
            "shape.cpp",
            "#include \"shape.hpp\"\nShape::Shape() {}\nShape::~Shape() {}\nint Shape::area() const { return 0; }\n",
        ),
        (
            "box.cpp",
            "#include \"shape.hpp\"\nstruct Box : Shape {\n    int area() const override { return 1; }\n};\nint box() { return Box().area(); }\n",
        ),
        ("other.cpp", "namespace other {\nstruct Shape {\n    int area() { return 2; }\n};\n}\n"),
    ];
    let project = shops::cpp_with(&files);
    let mut dryfit = project.start(&[]);
    dryfit.call("rename", json!({"file": "box.cpp", "target": "Box::area", "new_name": "size"})).is("applied");
    dryfit.call("rename", json!({"file": "shape.hpp", "target": "Shape", "new_name": "Form"})).is("applied");
    for (name, text) in files {
        let renamed =
            if name == "other.cpp" { text.to_owned() } else { text.replace("area", "size").replace("Shape", "Form") };
        assert_eq!(project.read(name), renamed);
    }
}

#[test]
fn a_cpp_rename_reaches_more_files_than_stay_open() {
    let users: Vec<_> = (0..12)
        .map(|number| (format!("u{number}.cpp"), format!("#include \"a.hpp\"\nint u{number} = gross(1);\n")))
        .collect();
    let files = users.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain([("a.hpp", "int gross(int);\n")]);
    let project = shops::cpp_with(&files.collect::<Vec<_>>());
    project
        .start(&[])
        .call("rename", json!({"file": "u0.cpp", "needle": "gross", "new_name": "total"}))
        .is("applied")
        .says("13 files");
}

#[test]
fn a_code_action_is_listed_then_applied() {
    let go = shops::go();
    go.write("price/price.go", go.read("price/price.go").replace("\"net\"", "strconv.Itoa(1)"));
    let cpp = shops::cpp();
    cpp.write("main.cpp", cpp.read("main.cpp").replace("gross", "grosss"));
    for (project, file, line, title, result) in [
        (go, "price/price.go", 8, "Add import", "import \"strconv\""),
        (cpp, "main.cpp", 3, "change 'grosss'", " gross(3)"),
    ] {
        let mut dryfit = project.start(&[]);
        dryfit.call("code_action", json!({"file": file, "line": line})).succeeds().says(title);
        dryfit.call("code_action", json!({"file": file, "line": line, "title": "no such thing"})).fails().says(title);
        dryfit
            .call("code_action", json!({"file": file, "line": line, "title": title}))
            .is("applied")
            .says("1 error fixed");
        assert!(project.read(file).contains(result));
    }
}

#[test]
fn a_refactoring_that_comes_as_a_command_is_checked_too() {
    let project = shops::cpp();
    let call = json!({"file": "price.cpp", "needle": "net * 2", "title": "Extract subexpression"});
    project.start(&[]).call("code_action", call).is("applied").says("clean");
    assert!(project.read("price.cpp").contains("= net * 2;"));
}

#[test]
fn format_previews_then_applies_the_projects_style() {
    let project = shops::cpp();
    project.write(".clang-format", "IndentWidth: 8\nAllowShortFunctionsOnASingleLine: None\n");
    let saved = project.read("price.cpp").replace('\n', "\r\n");
    project.write("price.cpp", &saved);
    let mut dryfit = project.start(&[]);
    let formatted = saved.replace("    return", "        return");
    assert_eq!(dryfit.data("format", json!({"file": "price.cpp"}))["text"], formatted);
    assert_eq!(project.read("price.cpp"), saved);
    dryfit.call("format", json!({"file": "price.cpp", "apply": true})).is("applied");
    assert_eq!(project.read("price.cpp"), formatted);
    dryfit.call("format", json!({"file": "price.cpp", "apply": true})).is("unchanged").says("already formatted");
    shops::python().start(&[]).call("format", json!({"file": "app.py"})).fails().says("pyright does not format");
}

#[test]
fn gofmt_keeps_crlf() {
    let project = shops::go();
    let tidy = project.read("main.go").replace('\n', "\r\n");
    project.write("main.go", tidy.replace('\t', "  "));
    project.start(&[]).call("format", json!({"file": "main.go", "apply": true})).is("applied");
    assert_eq!(project.read("main.go"), tidy);
}

#[test]
fn renaming_a_go_package_moves_its_folder() {
    let project = shops::go();
    project.write("price/notes.txt", "kept");
    let call = json!({"file": "price/price.go", "needle": "price", "new_name": "cost"});
    project.start(&[]).call("rename", call).is("applied");
    assert!(project.read("main.go").contains("shop/cost") && project.read("cost/price.go").starts_with("package cost"));
    assert_eq!(project.read("cost/notes.txt"), "kept");
}

#[test]
fn a_python_rename_passes_a_re_export_from_either_side_and_right_after_a_check() {
    for place in [json!({"file": "shop/price.py", "target": "gross"}), json!({"file": "app.py", "needle": "gross(3)"})]
    {
        let project = shops::python();
        let mut dryfit = project.start(&[]);
        dryfit.call("diagnostics", json!({"file": "app.py"})).says("clean");
        let mut call = place;
        call["new_name"] = "total".into();
        dryfit.call("rename", call).is("applied").says("clean");
        assert_eq!(project.read("shop/__init__.py"), "from .price import total as total\n");
    }
}

#[test]
fn a_command_that_the_profile_does_not_list_is_neither_offered_nor_run() {
    let project = shops::cpp();
    project.write(project.home().join("lsp-profiles/clangd.toml"), "version = 1\nedit_commands = []\n");
    let call = json!({"file": "price.cpp", "needle": "net * 2", "title": "Extract subexpression"});
    let before = project.snapshot();
    project.start(&[]).call("code_action", call).fails().says("no code action");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn without_a_style_file_format_keeps_the_indent_and_the_order() {
    let formatted = |project: &Project, file| project.start(&[]).data("format", json!({"file": file}))["text"].clone();
    let code = "export function f() {\n  return  1;\n}\n";
    let script = shops::script_with(&[
        ("a.ts", code),
        ("tabs/a.ts", code),
        ("tabs/.editorconfig", "[*.ts]\nindent_style = tab\n"),
    ]);
    assert_eq!(formatted(&script, "a.ts"), "export function f() {\n  return 1;\n}\n");
    assert_eq!(formatted(&script, "tabs/a.ts"), "export function f() {\n\treturn 1;\n}\n");

    let code = "#include \"z.h\"\n#include \"b.h\"\nint f(int n) {\n    n++;\n    return  n;\n}\n";
    let cpp = shops::cpp_with(&[("a.cpp", code), ("z.h", ""), ("b.h", "")]);
    assert_eq!(formatted(&cpp, "a.cpp"), code.replace("return  n", "return n"));
}
