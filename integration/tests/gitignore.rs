//! What searches cover, held against git itself.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;

use crate::client::{Dryfit, Project, setting};

const FOLDERS: [&str; 4] = ["", "lib/", "lib/made/", "{a,b}/"];
const NAMES: [&str; 5] = ["a.py", "B.py", "v1.py", "my año.py", "#c.py"];
const PATTERNS: [&str; 18] = [
    "a.py",
    "/a.py",
    "b.py",
    "*.py",
    "[a-c].py",
    "[!a].py",
    "v[[:digit:]].py",
    "my año.py  ",
    "\\#c.py",
    "#c.py",
    "made/",
    "LIB",
    "lib/*.py",
    "**/made/v?.py",
    "lib/**",
    "{a,b}",
    "{a,B}.py",
    "mi año/lib/a.py",
];

fn git(project: &Project, folder: &str, words: &str) -> String {
    let mut command = project.with_own_git_user(Command::new("git"));
    command.current_dir(project.path(folder)).args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
    let ended = command.args(words.split(' ')).output().expect("git is installed");
    assert!(ended.status.success(), "git {words}: {}", String::from_utf8_lossy(&ended.stderr));
    String::from_utf8(ended.stdout).unwrap()
}

fn fill(project: &Project, checkout: &str) {
    for (folder, name) in FOLDERS.into_iter().flat_map(|folder| NAMES.map(|name| (folder, name))) {
        project.write(format!("{checkout}{folder}{name}"), "key = 1\n");
    }
}

fn random_rules(random: &mut fastrand::Rng) -> String {
    let (mark, end) = if random.bool() { ("", "\n") } else { ("\u{feff}", "\r\n") };
    let lines = (0..random.usize(..3))
        .map(|_| format!("{}{}{end}", if random.u8(..3) == 0 { "!" } else { "" }, random.choice(PATTERNS).unwrap()));
    mark.to_owned() + &lines.collect::<String>()
}

fn not_ignored(project: &Project, checkout: &str) -> Vec<String> {
    let listed = git(project, checkout, "ls-files -z --others --exclude-standard");
    listed.split('\0').filter(|name| name.ends_with(".py")).map(|name| format!("{checkout}{name}")).collect()
}

/// The root is a subfolder of a repository, and holds a worktree of it and a repository whose files lie elsewhere.
#[test]
fn searches_cover_what_git_lists_while_its_rules_change() {
    let project = Project::new(&[("../user/.gitconfig", "[includeIf \"gitdir:inner.git\"]\npath = more\n")]);
    project.write("../user/more", "[core]\n\texcludesFile = \"~/my rules\" # for one repository\n");
    git(&project, "..", "init");
    git(&project, "..", "commit --allow-empty -m first");
    git(&project, "", "worktree add tree");
    git(&project, "", "init --separate-git-dir ../inner.git inner");
    let checkouts = ["", "tree/", "inner/"];
    checkouts.iter().for_each(|checkout| fill(&project, checkout));
    let outside =
        ["user/.config/git/ignore", "user/my rules", ".git/info/exclude", "inner.git/info/exclude", ".gitignore"];
    let inside = ["", "lib/", "lib/made/", "tree/", "inner/lib/"].map(|folder| format!("{folder}.gitignore"));
    let rule_files = [outside.map(|name| project.outside(name)), inside.map(|name| project.path(&name))].concat();

    let mut dryfit = Dryfit::spawn(project.with_own_git_user(project.command_without_servers()));
    let mut random = fastrand::Rng::with_seed(setting("DRYFIT_SEED", 1));
    for round in 0..200 {
        if random.u8(..10) == 0 {
            let checkout = random.choice(checkouts).unwrap();
            git(&project, checkout, &format!("config core.ignoreCase {}", random.bool()));
        } else {
            project.write(random.choice(&rule_files).unwrap(), random_rules(&mut random));
        }
        let found = dryfit.data("find_definition", json!({"name": "key"}));
        let found = found["definitions"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().to_owned());
        let expected: BTreeSet<_> = checkouts.iter().flat_map(|checkout| not_ignored(&project, checkout)).collect();
        assert_eq!(found.collect::<BTreeSet<_>>(), expected, "in round {round}");
    }
}
