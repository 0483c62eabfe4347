//! The project's own TypeScript, and `tsc` for settings and data.

use super::{NO_TRUST, TRUST, Trial, installed, shell};
use crate::client::{Project, create, delete, text};

const SETTINGS: &str = r#"{"compilerOptions": {"strict": true, "noEmit": true, "noUnusedLocals": true,
    "module": "esnext", "moduleResolution": "bundler", "resolveJsonModule": true}}"#;
const USER: &str = "import { gross } from './price';\nexport const total: number = gross(1);\n";

fn shop(major: u32) -> Project {
    let project = Project::new(&[
        ("tsconfig.json", SETTINGS),
        ("package.json", "{}"),
        ("price.ts", "export function gross(net: number) {\n    return net;\n}\n"),
        ("app.ts", USER),
        ("node_modules/@types/host/index.d.ts", "declare const process: { pid: number };\n"),
    ]);
    let packages =
        installed(&if major == 6 { "npm".to_owned() } else { format!("typescript-{major}") }).join("node_modules");
    std::fs::create_dir(project.path("node_modules/.bin")).unwrap();
    for name in ["typescript", ".bin/tsc"] {
        std::os::unix::fs::symlink(packages.join(name), project.path("node_modules").join(name)).unwrap();
    }
    project
}

#[test]
fn each_version_judges_as_its_own_compiler_does() {
    for (major, judge) in [(5, "typescript-language-server,"), (6, "typescript-language-server,"), (7, "typescript-7,")]
    {
        let mut trial = Trial::new(shop(major), TRUST, "node_modules/.bin/tsc");
        trial.breaks([text("price.ts", "return net", "return `${net}`")]).says("app.ts:2");
        trial.breaks([text("price.ts", "return", "const idle = 1;\n    return")]).says("price.ts:2");
        trial
            .builds([
                create("new/tax.ts", "export const tax = 2;\n"),
                text("app.ts", "export", "export * from './new/tax';\nexport"),
            ])
            .says(judge);
        // Only 5 loads `@types` unasked.
        let global = [text("price.ts", "return net", "return net + process.pid")];
        drop(if major == 5 { trial.builds(global) } else { trial.breaks(global) });
    }
}

#[test]
fn version_7_judges_a_file_in_each_program_that_lists_it() {
    let project = shop(7);
    project.write(
        "strict/tsconfig.json",
        r#"{"compilerOptions": {"noUncheckedIndexedAccess": true, "noEmit": true}, "include": ["../*.ts"]}"#,
    );
    let mut trial = Trial::new(project, TRUST, "node_modules/.bin/tsc -p strict");
    trial.breaks([text("price.ts", "return net", "return [net, 1].slice()[0] + 1")]).says("price.ts:2").says("(tsc");
}

#[test]
fn without_trust_another_major_version_is_named_and_its_missing_globals_reject_nothing() {
    let mut trial = Trial::new(shop(5), NO_TRUST, "");
    trial.preview([text("price.ts", "return net", "return -net")]).says("with TypeScript 6").says("dryfit trust");
    trial.preview([text("price.ts", "return net", "return process.pid + net")]).says("partial").omits("new error");
}

#[test]
fn settings_and_imported_data_are_judged_by_their_effect_without_trust() {
    let project = shop(6);
    project.write("rates.json", "{\"vat\": 1}\n");
    project.write("tax.ts", "import rates from './rates.json';\nexport const vat: number = rates.vat;\n");
    let trace = project.outside("trace");
    let mut trial = Trial::new(project, NO_TRUST, "tsc");
    trial.breaks([text("rates.json", "1", "\"1\"")]).says("tax.ts:2");
    trial.builds([text("rates.json", "1", "2")]);
    trial.breaks([text("tsconfig.json", "Module\": true", "Module\": false")]).says("tax.ts:1");
    trial.breaks([text("tsconfig.json", "strict", "strikt")]).says("tsconfig.json:1");
    let alias = text("tsconfig.json", "\"strict\"", "\"paths\": {\"@/*\": [\"./*\"]}, \"strict\"");
    trial.builds([alias, text("app.ts", "./price", "@/price")]);
    trial.builds([
        create("more.json", "{\"a\": 1}"),
        text("app.ts", "export", "export { default } from './more.json';\nexport"),
    ]);
    trial
        .preview([text("tsconfig.json", "\"strict\"", &format!("\"generateTrace\": {trace:?}, \"strict\""))])
        .says("(tsc");
    assert!(!trace.exists());
}

#[test]
fn a_linked_package_s_new_entry_point_is_judged_by_its_importers() {
    let project = shop(6);
    project.write("packages/rates/package.json", r#"{"name": "rates", "exports": "./a.ts"}"#);
    project.write("packages/rates/a.ts", "export const vat = 1;\n");
    project.write("packages/rates/b.ts", "export const duty = 1;\n");
    project.write("tax.ts", "export { vat } from 'rates';\n");
    std::os::unix::fs::symlink("../packages/rates", project.path("node_modules/rates")).unwrap();
    Trial::new(project, TRUST, "tsc").breaks([text("packages/rates/package.json", "a.ts", "b.ts")]).says("tax.ts:1");
}

#[test]
fn output_that_was_built_under_other_settings_passes_no_edit() {
    let project = shop(7);
    let lib = r#"{"extends": "../base.json", "compilerOptions": {"outDir": "dist"}, "files": ["a.ts"]}"#;
    let app = r#"{"extends": "./base.json", "files": ["app.ts"], "references": [{"path": "lib"}]}"#;
    for (name, content) in [
        (".gitignore", "dist\nnode_modules\n"),
        ("base.json", r#"{"compilerOptions": {"composite": true, "module": "nodenext"}}"#),
        ("tsconfig.json", app),
        ("app.ts", "export { one } from 'lib';\n"),
        ("lib/tsconfig.json", lib),
        ("lib/package.json", r#"{"name": "lib", "exports": {".": "./dist/a.js"}}"#),
        ("lib/a.ts", "export const one = 1;\n"),
    ] {
        project.write(name, content);
    }
    shell(&project, "ln -s ../lib node_modules/lib && node_modules/.bin/tsc -b");
    let mut trial = Trial::new(project, TRUST, "rm -rf lib/dist && node_modules/.bin/tsc -b --force");
    trial.builds([text("base.json", "true", "true, \"strict\": true")]);
    trial.breaks([text("lib/package.json", "\".\":", "\"./a\":")]).says("app.ts:1");
    trial.breaks([text("lib/tsconfig.json", "dist", "dist/esm")]).says("app.ts:1");
    trial.breaks([delete("base.json")]).says("base.json");
}
