//! Projects and environments, found as their toolchains find them.

use std::process::Command;

use serde_json::json;

use super::{GROSS, PORT, edit, go, taxed, widened};
use crate::client::{Dryfit, Project, text};

#[test]
fn members_of_a_python_monorepo_see_each_other_uninstalled() {
    let project = Project::new(&[
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['packages/*']\n"),
        ("packages/core/pyproject.toml", "[project]\nname = 'shop_core'\n"),
        ("packages/core/src/core/__init__.py", GROSS),
        ("packages/core/tests/test_a.py", "from core import gross\n\ngross(3)\n"),
        ("packages/api/pyproject.toml", "[project]\nname = 'api'\ndependencies = ['shop-core>=1']\n"),
        ("packages/api/src/api/__init__.py", "import core\n\ncore.gross(3)\n"),
        ("scripts/run.py", "import core\n\ncore.gross(3)\n"),
    ]);
    let file = "packages/core/src/core/__init__.py";
    let mut dryfit = project.start(&[]);
    let reply = dryfit.call("edit", json!({"edits": [taxed(file)], "check": "warn", "dry_run": true}));
    reply.says("test_a.py:3").says("api/__init__.py:3").says("run.py:3");
    dryfit.call("rename", json!({"file": file, "target": "gross", "new_name": "total"})).is("applied").says("clean");
}

#[test]
fn a_worktree_inside_the_root_is_a_project_of_its_own() {
    let project = Project::new(&[
        (".gitignore", "trees\n.venv\n"),
        ("pyproject.toml", "[project]\nname = 'shop'\n"),
        ("lib/shop/__init__.py", GROSS),
        ("tests/test_a.py", "from shop import gross\n\ngross(3)\n"),
        (".venv/pyvenv.cfg", ""),
    ]);
    project.write(".venv/lib/python3.12/site-packages/shop.pth", project.path("lib").to_str().unwrap());
    for words in
        ["init -q", "add -A", "-c user.name=t -c user.email=t@example.test commit -qm start", "worktree add -q trees/w"]
    {
        assert!(Command::new("git").args(words.split(' ')).current_dir(&project.root).status().unwrap().success());
    }
    let (mut dryfit, library) = (project.start(&[]), "trees/w/lib/shop/__init__.py");
    dryfit.edit([taxed(library)]).is("rejected").says("1 new error").says("trees/w/tests/test_a.py:3");
    dryfit
        .edit([taxed(library), text("trees/w/tests/test_a.py", "(3)", "(3, 1)")])
        .is("applied")
        .says("clean (pyright, 2 files)");
}

#[test]
fn pixi_conda_and_poetry_environments_are_found() {
    let poetry_name = "import base64, hashlib, os; print(base64.urlsafe_b64encode(hashlib.sha256(os.getcwd().encode()).digest()).decode()[:8])";
    for kind in ["pixi", "conda", "poetry"] {
        let project = Project::new(&[("pyproject.toml", ""), ("environment.yml", "name: shop\n"), ("a.py", "x = 1\n")]);
        let hash =
            Command::new("python3").args(["-c", poetry_name]).current_dir(&project.root).output().unwrap().stdout;
        let environment = match kind {
            "pixi" => project.path(".pixi/envs/test"),
            "conda" => project.outside("conda/envs/shop"),
            _ => {
                project.outside(&format!("poetry/virtualenvs/shop-{}-py3.12", String::from_utf8(hash).unwrap().trim()))
            }
        };
        project.write(environment.join(if kind == "poetry" { "pyvenv.cfg" } else { "conda-meta/history" }), "");
        project.write(environment.join("lib/python3.12/site-packages/tariff.py"), GROSS);
        project.write(
            project.outside("user/.conda/environments.txt"),
            format!("{}\n", project.outside("conda/envs/shop").display()),
        );
        let mut command = project.command();
        command.env("HOME", project.outside("user")).env("POETRY_CACHE_DIR", project.outside("poetry"));
        Dryfit::spawn(command)
            .edit([text("a.py", "x = 1", "import tariff\n\nx = tariff.gross(1)")])
            .is("applied")
            .says("clean");
    }
}

#[test]
fn go_modules_see_what_they_replace_or_use_and_one_that_does_not_load_takes_nothing_from_the_rest() {
    let user = "package main\n\nimport \"example.test/m\"\n\nfunc main() { m.F() }\n";
    let requires = "module user\n\ngo 1.24\n\nrequire example.test/m v1.0.0\n";
    let project = go(&[
        ("a.go", "package m\n\nfunc F() {}\n\nfunc G() { F() }\n"),
        ("_examples/main.go", user),
        ("published/go.mod", requires),
        ("published/main.go", user),
    ]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.go", "F() {}", "F(...int) {}")]).is("applied").says("clean (gopls, 1 file)");
    project.write("broken/go.mod", format!("{requires}replace example.test/m => ../\nnonsense\n"));
    project.write("broken/main.go", user);
    dryfit.call("references", json!({"file": "a.go", "target": "F"})).succeeds().says("a.go:5");
    let held = dryfit.call("rename", json!({"file": "a.go", "target": "F", "new_name": "H"}));
    held.is("unverified").says("broken/main.go:5:17");
    dryfit.call("edit", json!({"draft": held.draft()})).is("applied").says("partial").says("broken/go.mod");
}

#[cfg(unix)]
#[test]
fn a_package_is_seen_through_a_project_reference_and_not_through_its_stale_build() {
    let project = Project::new(&[
        ("package.json", "{}"),
        (".gitignore", "dist\n"),
        ("core/package.json", r#"{"name": "core", "types": "dist/index.d.ts"}"#),
        (
            "core/tsconfig.json",
            r#"{"compilerOptions": {"composite": true, "rootDir": "src", "outDir": "dist"}, "include": ["src"]}"#,
        ),
        ("core/src/index.ts", PORT),
        ("app/tsconfig.json", r#"{"references": [{"path": "../core"}]}"#),
        ("app/main.ts", "import { port } from 'core';\nport();\n"),
        ("app/node_modules/.modules.yaml", ""),
    ]);
    std::os::unix::fs::symlink("../../core", project.path("app/node_modules/core")).unwrap();
    edit(&project, [widened("core/src/index.ts")]).is("rejected").says("app/main.ts:2");
    project.write("app/tsconfig.json", "{}");
    project.write("core/dist/index.d.ts", "export declare function port(): number;\n");
    edit(&project, [widened("core/src/index.ts")]).is("applied").says("partial").says("core/dist/index.d.ts");
}

#[cfg(unix)]
#[test]
fn a_server_behind_a_pnpm_shim_finds_its_typescript() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(&[("tsconfig.json", "{}"), ("a.ts", PORT)]);
    let installed = which::which("typescript-language-server").unwrap().canonicalize().unwrap();
    let shim = project.outside("pnpm/typescript-language-server");
    project.write(&shim, "#!/bin/sh\nbasedir=$(dirname \"$0\")\nexec node \"$basedir/global/typescript-language-server/lib/cli.mjs\" \"$@\"\n");
    std::fs::set_permissions(&shim, PermissionsExt::from_mode(0o755)).unwrap();
    symlink(installed.ancestors().nth(3).unwrap(), project.outside("pnpm/global")).unwrap();
    project.write(
        project.home().join("lsp-profiles/typescript-language-server.toml"),
        format!("commands = {}", json!([shim])),
    );
    edit(&project, [text("a.ts", "return 1", "return 'x'")]).is("rejected");
}

#[test]
fn a_script_is_judged_under_each_program_that_imports_it() {
    let settings = |options: &str| format!(r#"{{"compilerOptions": {{"lib": ["es2022"], "noEmit": true{options}}}}}"#);
    let first = "export function first(all: number[]): number {\n  return 1;\n}\n";
    let project = Project::new(&[
        ("core/tsconfig.json", &settings("")),
        ("core/first.ts", first),
        ("core/demo/tsconfig.json", &settings(r#", "noUnusedLocals": true"#)),
        ("core/demo/main.ts", "import { first } from '../first';\nfirst([]);\n"),
        ("app/tsconfig.json", &settings(r#", "noUncheckedIndexedAccess": true"#)),
        ("app/main.ts", "import { first } from '../core/first';\nfirst([]);\n"),
        ("app/globals.d.ts", "declare const SITE: string;\n"),
        ("app/site.ts", "export const site = SITE;\n"),
    ]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("core/first.ts", "return 1", "return all[0]")]).is("rejected").says("core/first.ts:2");
    dryfit
        .edit([text("core/first.ts", "export", "import '../app/site';\nexport")])
        .is("rejected")
        .says("app/site.ts:1");
    dryfit.edit([text("core/first.ts", "return 1", "const idle = 1;\n  return 2")]).is("applied").says("clean");
}

#[test]
fn pages_and_examples_that_only_quote_a_package_leave_an_edit_clean() {
    let project = Project::new(&[
        ("package.json", r#"{"name": "harbour"}"#),
        ("tsconfig.json", r#"{"include": ["src"]}"#),
        ("node_modules/.package-lock.json", "{}"),
        ("src/index.ts", PORT),
        ("docs/use.mdx", "Call `port`:\n\n```ts\nimport { port } from 'harbour'\n```\n"),
        ("example/package.json", r#"{"dependencies": {"harbour": "^1.0.0"}}"#),
        ("example/tsconfig.json", "{}"),
        ("example/main.ts", "import { port } from 'harbour';\nport();\n"),
    ]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([widened("src/index.ts"), text("docs/use.mdx", "Call", "Give a scheme to")]).says("applied: clean");
    project.write("docs/live.mdx", "import { port } from '../src'\n\n{port('a')}\n");
    dryfit.edit([text("src/index.ts", "string", "number")]).says("applied: partial").says("(docs/live.mdx)");
}
