//! Time and dryfit's own memory at ten times the file, the workspace and the dependents.

use serde_json::{Value, json};

use crate::client::{Dryfit, Project, body};
use crate::measure::Target::AtMost;
use crate::measure::{hold, show, side_by_side, time};

const GO_MOD: (&str, &str) = ("go.mod", "module example.test/shop\n\ngo 1.22\n");

pub fn run() {
    tenfold(
        "functions in the file, syntax only",
        (2_000, 12.0),
        long_file,
        |round| json!({"check": "syntax", "edits": [body("long.py", "f1000", &format!("return {round}"))]}),
    );
    tenfold(
        "files in the workspace, gopls",
        (1_000, 10.0),
        wide_workspace,
        |round| json!({"edits": [body("price/price.go", "Gross", &format!("return net + {round}"))]}),
    );
    tenfold("dependents, gopls", (20, 10.0), go_dependents, |round| {
        signature("price/price.go", "Gross", "func Gross(n# int) int", round)
    });
    // Up to 64 files stay open in pyright, which makes a few dependents cheaper than their share.
    for size in [20, 100] {
        tenfold("dependents, pyright", (size, 10.0), python_dependents, |round| {
            signature("price.py", "gross", "def gross(n#: int) -> int:", round)
        });
    }
    tenfold("dependents, clangd", (20, 10.0), cpp_dependents, |round| {
        let content = format!("int gross(int n{round});");
        json!({"edits": [{"op": "replace_symbol", "file": "price.h", "target": "gross", "content": content}]})
    });
}

/// `bound` is how many times the time may grow.
fn tenfold(what: &str, (size, bound): (usize, f64), make: fn(usize) -> Project, edit: fn(usize) -> Value) {
    let projects = [make(size), make(10 * size)];
    let mut sessions = projects.each_ref().map(|project| project.start(&[]));
    let processes = sessions.each_mut().map(Dryfit::worker);
    let [mut small, mut large] = sessions
        .each_mut()
        .map(|dryfit| move |round| time(|| dryfit.call("edit", edit(round)).is("applied").omits("partial").is_error));
    let [small, large] = side_by_side(7, [&mut small, &mut large]);
    show(format!("{what}: an edit with {size}"), small, "ms");
    hold(format!("{what}: time at ten times that"), large / small, "times", AtMost(bound));
    hold(format!("{what}: peak memory"), processes[1].peak_mib() / processes[0].peak_mib(), "times", AtMost(10.0));
}

fn signature(file: &str, target: &str, pattern: &str, round: usize) -> Value {
    let content = pattern.replace('#', &round.to_string());
    json!({"edits": [body(file, target, "return 1"), {"op": "replace_signature", "file": file, "target": target, "content": content}]})
}

fn long_file(functions: usize) -> Project {
    let text: String = (0..functions).map(|n| format!("def f{n}(x: int) -> int:\n    return x + {n}\n\n\n")).collect();
    Project::new(&[("long.py", &text)])
}

fn go_dependents(count: usize) -> Project {
    let project =
        Project::new(&[GO_MOD, ("price/price.go", "package price\n\nfunc Gross(net int) int {\n\treturn net\n}\n")]);
    for n in 0..count {
        let text = format!("package p{n}\n\nimport \"example.test/shop/price\"\n\nvar Total = price.Gross({n})\n");
        project.write(format!("p{n}/p.go"), text);
    }
    project
}

fn wide_workspace(files: usize) -> Project {
    let project = go_dependents(0);
    (0..files).for_each(|n| project.write(format!("p{}/f{n}.go", n / 20), format!("package p\n\nconst C{n} = {n}\n")));
    project
}

fn python_dependents(count: usize) -> Project {
    let project = Project::new(&[("price.py", "def gross(net: int) -> int:\n    return net\n")]);
    (0..count)
        .for_each(|n| project.write(format!("m{n}.py"), format!("from price import gross\n\ntotal = gross({n})\n")));
    project
}

fn cpp_dependents(count: usize) -> Project {
    let project = Project::new(&[("price.h", "#pragma once\nint gross(int net);\n")]);
    let unit = |n| {
        let file = format!("u{n}.cpp");
        project.write(&file, format!("#include \"price.h\"\nint total{n} = gross({n});\n"));
        json!({"directory": project.root, "file": file, "arguments": ["clang++-22", "-c", file]})
    };
    project.write("compile_commands.json", (0..count).map(unit).collect::<Value>().to_string());
    project
}
