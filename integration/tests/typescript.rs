//! typescript-language-server.

use serde_json::json;

use crate::client::{Project, body, create, text};

fn shop() -> Project {
    Project::new(&[
        ("tsconfig.json", "{\"compilerOptions\": {\"strict\": true, \"jsx\": \"preserve\"}}"),
        ("price.ts", "export function gross(net: number): number {\n  return net * 2;\n}\n"),
        ("app.ts", "import { gross } from \"./price\";\n\nexport function main(): number {\n  return gross(3);\n}\n"),
    ])
}

#[test]
fn a_type_error_is_rejected_and_a_good_edit_is_applied() {
    let project = shop();
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("price.ts", "gross", "return \"x\";")]).is("rejected").says("price.ts:2:3");
    dryfit.edit([body("price.ts", "gross", "return net;")]).is("applied").says("typescript-language-server");
    dryfit.call("definition", json!({"file": "app.ts", "needle": "gross(3)"})).says("price.ts:1:17");
}

#[test]
fn a_broken_importer_rejects_the_edit() {
    shop()
        .start(&[])
        .edit([text("price.ts", "net: number", "net: number, tax: number")])
        .is("rejected")
        .says("app.ts:4");
}

#[test]
fn new_files_are_seen_in_a_batch_and_on_disk() {
    let project = shop();
    let mut dryfit = project.start(&[]);
    let uses = |name: &str| {
        text("app.ts", "export function", &format!("export {{ {name} }} from \"./{name}\";\nexport function"))
    };
    dryfit.edit([create("tax.ts", "export const tax = 1;\n"), uses("tax")]).is("applied");
    dryfit.edit([uses("fee")]).is("rejected");
    project.write("fee.ts", "export const other = 1;\n");
    dryfit.edit([uses("fee")]).is("rejected").says("no exported member");
    project.write("fee.ts", "export const fee = 1;\n");
    dryfit.edit([uses("fee")]).is("applied");
}

#[test]
fn javascript_is_clean_only_where_it_is_checked() {
    let code = "export function run() {\n  return 1;\n}\n";
    let project = Project::new(&[("plain.js", code), ("checked.js", &format!("// @ts-check\n{code}"))]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("checked.js", "run", "return absent;")]).is("rejected");
    dryfit.edit([body("plain.js", "run", "return (;")]).is("rejected");
    dryfit.edit([body("plain.js", "run", "return absent;")]).is("applied").says("syntax only").says("checkJs");
}

#[test]
fn the_workspace_s_own_typescript_and_plugins_are_not_run() {
    let project = shop();
    let witness = project.outside("ran");
    let code = format!("require('fs').writeFileSync({}, '');", json!(witness));
    project.write("node_modules/typescript/package.json", "{\"name\": \"typescript\", \"version\": \"5.9.0\"}");
    project.write("node_modules/typescript/lib/tsserver.js", &code);
    project.write("node_modules/plugin/index.js", &code);
    project.write("tsconfig.json", "{\"compilerOptions\": {\"plugins\": [{\"name\": \"plugin\"}]}}");
    project.start(&[]).edit([body("price.ts", "gross", "return \"x\";")]).is("rejected");
    assert!(!witness.exists());
}

#[test]
fn a_file_can_move_to_where_its_imports_still_find_it() {
    let project = shop();
    let mut dryfit = project.start(&[]);
    let moved = |from: &str, to: &str| json!({"op": "move_file", "file": from, "target": to});
    dryfit
        .edit([moved("price.ts", "price.tsx"), text("price.tsx", "(net", "(a: 1, net")])
        .is("rejected")
        .says("app.ts:4");
    dryfit.edit([moved("price.ts", "price.tsx")]).is("applied").says("clean");
    dryfit.edit([moved("price.tsx", "price/index.ts")]).is("applied").says("clean");
    dryfit.edit([moved("price/index.ts", "lib/cost.ts")]).is("applied").says("clean");
    assert!(project.read("app.ts").contains("\"./lib/cost\""));
}

#[cfg(unix)]
#[test]
fn users_that_name_no_file_are_dependents_too() {
    let project = Project::new(&[
        ("tsconfig.json", "{}"),
        ("globals.d.ts", "declare const RATE: number;\n"),
        ("core/package.json", r#"{"name": "@shop/core", "types": "src/main.ts"}"#),
        ("core/src/main.ts", "export function gross(net: number) {}\n"),
        ("app.ts", "import { gross } from \"@shop/core\";\ngross(RATE);\n"),
        ("node_modules/@shop/README", ""),
    ]);
    std::os::unix::fs::symlink("../../core", project.path("node_modules/@shop/core")).unwrap();
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("core/src/main.ts", "number", "string")]).is("rejected").says("app.ts:2");
    dryfit.edit([text("globals.d.ts", "RATE", "TAX")]).is("rejected").says("app.ts:2");
}

#[test]
fn a_move_to_a_new_file_makes_that_file_only_when_it_is_applied() {
    let project = shop();
    project.write("price.ts", project.read("price.ts") + "export const rate = 1;\n");
    let before = project.snapshot();
    let call =
        |dry_run| json!({"file": "price.ts", "target": "gross", "title": "Move to a new file", "dry_run": dry_run});
    project.start(&["--read-only"]).call("code_action", call(true)).is("preview").says("+++ gross.ts");
    assert_eq!(project.snapshot(), before);
    project.start(&[]).call("code_action", call(false)).is("applied").says("clean");
    assert!(project.read("gross.ts").contains("net * 2") && project.read("app.ts").contains("./gross"));
}

#[cfg(unix)]
#[test]
fn code_that_moves_to_a_new_file_stays_as_private_as_it_was() {
    use std::os::unix::fs::PermissionsExt;
    let project = shop();
    project.write("price.ts", project.read("price.ts") + "export const rate = 1;\n");
    std::fs::set_permissions(project.path("price.ts"), PermissionsExt::from_mode(0o600)).unwrap();
    project.write(".gitignore", "price.ts\n");
    let call = json!({"file": "price.ts", "target": "rate", "title": "Move to a new file"});
    let mut dryfit = project.start(&[]);
    dryfit.call("code_action", call.clone()).fails().says("would not ignore rate.ts");
    project.write(".gitignore", "price.ts\nrate.ts\n");
    dryfit.call("code_action", call).is("applied");
    assert_eq!(project.path("rate.ts").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
