//! Servers count lines and columns in their own ways.

use serde_json::json;

use crate::client::{Project, text};
use crate::shops::cpp_with;

#[test]
fn renames_and_findings_are_in_place_past_a_bom_a_lone_cr_and_a_line_separator() {
    let python = Project::new(&[
        ("a.py", "\u{feff}def gross(net: int): ...\n"),
        ("b.py", "\u{feff}from a import gross\nS = '''x\ry\u{2028}'''; gross(1)\ngross(2)\n"),
    ]);
    let typescript = Project::new(&[
        ("tsconfig.json", "{}"),
        ("a.ts", "\u{feff}/* \u{2028} */ export function gross(net: number) {}\n"),
        ("b.ts", "\u{feff}import { gross } from './a';\n/* x\ry\u{2028} */ gross(1);\ngross(2);\n"),
    ]);
    let go = Project::new(&[
        ("go.mod", "module m\n\ngo 1.24\n"),
        ("a.go", "\u{feff}package m; func gross(net int) int { return net }\n"),
        ("b.go", "\u{feff}package m; var x = gross(0)\n/* x\ry\u{2028} */ var y = gross(1)\nvar z = gross(2)\n"),
    ]);
    let cpp = cpp_with(&[
        ("a.hpp", "\u{feff}int gross(int net);\n"),
        ("b.cpp", "\u{feff}#include \"a.hpp\"\n/* x\ry\u{2028} */ int y = gross(1);\nint z = gross(2);\n"),
    ]);
    for (project, [home, user]) in
        [(python, ["a.py", "b.py"]), (typescript, ["a.ts", "b.ts"]), (go, ["a.go", "b.go"]), (cpp, ["a.hpp", "b.cpp"])]
    {
        let (mut dryfit, before) = (project.start(&[]), [home, user].map(|file| project.read(file)));
        let broken = dryfit
            .data("edit", json!({"edits": [text(user, "gross(1)", "gross(absent)"), text(user, "(2)", "(missing)")]}));
        let places = broken["introduced"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| [&it["line"], &it["column"]].map(|it| it.as_u64().unwrap()));
        let column = |line: usize| {
            before[1].split('\n').nth(line).unwrap().split("gross(").next().unwrap().chars().count() as u64 + 7
        };
        assert_eq!(Vec::from_iter(places), [[2, column(1)], [3, column(2)]], "{broken}");
        dryfit
            .call("rename", json!({"file": home, "target": "gross", "new_name": "total"}))
            .is("applied")
            .says("clean");
        assert_eq!([home, user].map(|file| project.read(file)), before.map(|text| text.replace("gross", "total")));
    }
}

#[test]
fn renames_and_findings_are_in_place_where_all_lines_end_in_a_lone_cr() {
    let python =
        Project::new(&[("a.py", "# c\rdef gross(net: int): ...\r"), ("b.py", "# c\rfrom a import gross\rgross(1)\r")]);
    let typescript = Project::new(&[
        ("tsconfig.json", "{}"),
        ("a.ts", "// c\rexport function gross(net: number) {}\r"),
        ("b.ts", "// c\rimport { gross } from './a';\rgross(1);\r"),
    ]);
    let cpp = cpp_with(&[
        ("a.hpp", "// c\rint gross(int net);\r"),
        ("b.cpp", "#include \"a.hpp\"\rint y = // c\rgross(1);\r"),
    ]);
    for (project, [home, user]) in
        [(python, ["a.py", "b.py"]), (typescript, ["a.ts", "b.ts"]), (cpp, ["a.hpp", "b.cpp"])]
    {
        let (mut dryfit, before) = (project.start(&[]), [home, user].map(|file| project.read(file)));
        dryfit.call("rename", json!({"file": home, "target": "gross", "new_name": "total"})).is("applied");
        assert_eq!([home, user].map(|file| project.read(file)), before.map(|text| text.replace("gross", "total")));
        dryfit.edit([text(user, "(1)", "(absent)")]).is("rejected").says(&format!("{user}:3:7"));
    }
}
