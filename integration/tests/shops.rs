//! One small program in each language: `gross` is defined in one file and called from another.

use serde_json::json;

use crate::client::Project;

pub fn python() -> Project {
    Project::new(&[
        ("pyproject.toml", "[project]\nname = 'shop'\nversion = '1'\n"),
        ("shop/__init__.py", "from .price import gross as gross\n"),
        (
            "shop/price.py",
            "def gross(net: int) -> int:\n    return net * 2\n\n\ndef label(net: int) -> str:\n    return str(net)\n",
        ),
        ("app.py", "from shop import gross\n\n\ndef main() -> int:\n    return gross(3)\n"),
    ])
}

pub fn go() -> Project {
    Project::new(&[
        ("go.mod", "module example.test/shop\n\ngo 1.22\n"),
        (
            "price/price.go",
            "package price\n\nfunc Gross(net int) int {\n\treturn net * 2\n}\n\nfunc Label() string {\n\treturn \"net\"\n}\n",
        ),
        (
            "main.go",
            "package main\n\nimport \"example.test/shop/price\"\n\nfunc main() {\n\tprintln(price.Gross(3))\n}\n",
        ),
    ])
}

pub fn cpp() -> Project {
    cpp_with(&[
        ("price.hpp", "#pragma once\nint gross(int net);\nint label(int net);\n"),
        ("shop.hpp", "#pragma once\n#include \"price.hpp\"\n"),
        ("price.cpp", "#include \"price.hpp\"\nint gross(int net) {\n    return net * 2;\n}\n"),
        ("main.cpp", "#include \"shop.hpp\"\nint main() {\n    return gross(3);\n}\n"),
    ])
}

/// With a compile database that lists each `.cpp` file.
pub fn cpp_with(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    let units = files.iter().map(|(name, _)| name).filter(|name| name.ends_with(".cpp"));
    let entry =
        |name| json!({"directory": project.root, "file": name, "arguments": ["clang++-22", "-std=c++20", "-c", name]});
    project.write("build/compile_commands.json", json!(units.map(entry).collect::<Vec<_>>()).to_string());
    project
}

pub fn go_with(files: &[(&str, &str)]) -> Project {
    Project::new(&[&[("go.mod", "module example.test/m\n\ngo 1.24\n")], files].concat())
}

pub fn script_with(files: &[(&str, &str)]) -> Project {
    let options = json!({"strict": true, "module": "esnext", "moduleResolution": "bundler", "target": "es2022"});
    Project::new(&[&[("tsconfig.json", &*json!({"compilerOptions": options}).to_string())], files].concat())
}
