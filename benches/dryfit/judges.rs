//! A trusted edit beside its judge's own incremental run, and the mirror's upkeep beside a bare `stat` of every file.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project, text};
use crate::measure::Target::AtMost;
use crate::measure::{hold, show, side_by_side, time};

const FILES: usize = 10_000;
const FILES_A_FOLDER: usize = 20;
const PYTHON_EDITS: [Edit; 2] = [
    ("markdown_it/_punycode.py", "obj[4:]", "obj[4 + #:]"),
    ("markdown_it/common/utils.py", "def isSpace(code: int | None)", "def isSpace(code: int | None, n#: int = 0)"),
];

/// A file, a text in it, and what takes its place, with the number of the round for `#`.
type Edit = (&'static str, &'static str, &'static str);

struct Case {
    command: &'static [&'static str],
    sample: fn() -> Tree,
    /// A body, and a signature.
    edits: [Edit; 2],
}

const CASES: &[Case] = &[
    Case { command: &["mypy", "."], sample: || python("mypy.ini", "[mypy]\n"), edits: PYTHON_EDITS },
    Case { command: &["ty", "check"], sample: || python("ty.toml", ""), edits: PYTHON_EDITS },
    Case { command: &["pyrefly", "check"], sample: || python("pyrefly.toml", ""), edits: PYTHON_EDITS },
    Case {
        command: &["cargo", "check", "--offline", "--all-targets"],
        sample: rust,
        edits: [
            ("src/lib.rs", "let mut count = 0;", "let mut count = 0 * #;"),
            ("src/lib.rs", "pub fn hamming(", "pub fn fresh#() {}\npub fn hamming("),
        ],
    },
    Case {
        command: &["node_modules/.bin/tsc", "--noEmit", "--incremental"],
        sample: samples::typescript,
        edits: [
            ("utils.ts", "- Date.now(), 0)", "- Date.now(), #)"),
            ("utils.ts", "staleTime?: number): number", "staleTime?: number, n# = 0): number"),
        ],
    },
    Case {
        command: &["javac", "-d", "out", "App.java", "Price.java"],
        sample: java,
        edits: [("Price.java", "return net;", "return net + #;"), ("Price.java", "int net)", "int net, int... n#)")],
    },
];

fn python(name: &str, settings: &str) -> Tree {
    let mut tree = samples::wide_python();
    tree.remove("pyrightconfig.json");
    tree.insert(name.to_owned(), settings.to_owned());
    tree
}

/// One of dryfit's own dependencies.
fn rust() -> Tree {
    let metadata = Command::new("cargo")
        .args(["metadata", "--offline", "--format-version=1", "--filter-platform=host-tuple"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "strsim").unwrap();
    let source = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/lib.rs");
    let manifest = "[package]\nname = 'strsim'\nversion = '0.1.0'\nedition = '2021'\n".to_owned();
    [("Cargo.toml".to_owned(), manifest), ("src/lib.rs".to_owned(), fs::read_to_string(source).unwrap())].into()
}

fn java() -> Tree {
    let files = [
        (
            "dryfit.toml",
            "[[judge]]\nname = 'javac'\nfiles = ['*.java']\ncommand = ['javac', '-d', 'out', 'App.java', 'Price.java']\n",
        ),
        ("Price.java", "class Price {\n    static int gross(int net) {\n        return net;\n    }\n}\n"),
        ("App.java", "class App {\n    int total = Price.gross(3);\n}\n"),
    ];
    files.map(|(name, text)| (name.to_owned(), text.to_owned())).into()
}

pub fn beside_their_own_runs() {
    for case in CASES {
        let tree = (case.sample)();
        let (project, twin) = (samples::lay_out(&tree), samples::lay_out(&tree));
        if tree.contains_key("tsconfig.json") {
            let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/typescript-7/node_modules");
            let copy =
                |project: &Project| Command::new("cp").arg("-a").arg(&packages).arg(&project.root).status().unwrap();
            assert!(copy(&project).success() && copy(&twin).success());
        }
        let mut dryfit = project.start(&["--trust", "--time-limit", "300"]);
        let name = case.command[0].rsplit('/').next().unwrap();
        for (kind, (file, old, new)) in ["a body", "a signature"].into_iter().zip(case.edits) {
            // Each text has another size, or mypy could take the twin's for the last.
            let text_of = |round: usize| new.replace('#', &"1".repeat(round + 1));
            let mut edit = |round: usize| {
                let present = round.checked_sub(1).map_or(old.to_owned(), text_of);
                time(|| dryfit.edit([text(file, &present, &text_of(round))]).says("applied: clean").is_error)
            };
            let mut own = |round| {
                twin.write(file, tree[file].replacen(old, &text_of(round), 1));
                let program = if case.command[0].contains('/') { twin.path(case.command[0]) } else { name.into() };
                time(|| Command::new(program).args(&case.command[1..]).current_dir(&twin.root).output().unwrap())
            };
            let [ours, theirs] = side_by_side(7, [&mut edit, &mut own]);
            [&project, &twin].into_iter().for_each(|copy| copy.write(file, &tree[file]));
            show(format!("{name}, {kind}: its own run"), theirs, "ms");
            hold(format!("{name}, {kind}: dryfit"), ours, "ms", AtMost(1.2 * theirs + 50.0));
        }
    }
}

/// dryfit logs how long each step of that upkeep takes.
pub fn mirror_beside_a_stat() {
    let project = Project::new(&[
        ("dryfit.toml", "[[judge]]\nname = 'true'\nfiles = ['a.txt']\ncommand = ['true']\n"),
        ("a.txt", "0"),
    ]);
    let paths = Vec::from_iter((0..FILES).map(|n| project.path(&format!("src/p{}/m{n}.py", n / FILES_A_FOLDER))));
    paths.iter().for_each(|path| project.write(path, "N = 1\n"));
    let (log, mut command) = (project.outside("log"), project.command());
    command.args(["--trust", "--log", "debug"]).stderr(File::create(&log).unwrap());
    let mut dryfit = Dryfit::spawn(command);
    let logged = || -> f64 {
        let steps = fs::read_to_string(&log).unwrap();
        steps
            .lines()
            .filter_map(|line| line.split_once("mirror's upkeep: ")?.1.strip_suffix(" µs")?.parse::<f64>().ok())
            .sum()
    };
    let mut whole = Vec::new();
    let mut upkeep = |round: usize| {
        let (before, edits) =
            (logged(), json!({"edits": [text("a.txt", &round.to_string(), &(round + 1).to_string())]}));
        whole.push(time(|| dryfit.call("edit", edits).says("applied: clean (true").is_error));
        (logged() - before) / 1000.0
    };
    let mut stat = |_| time(|| paths.iter().filter(|path| path.symlink_metadata().is_ok()).count());
    let [ours, theirs] = side_by_side(21, [&mut upkeep, &mut stat]);
    assert!(ours > 0.0);
    show(format!("a bare stat of {FILES} files"), theirs, "ms");
    hold("the mirror's upkeep after one has changed", ours, "ms", AtMost(1.2 * theirs + 5.0));
    show("the whole of that edit", crate::measure::median(whole[1..].to_vec()), "ms");
    show("the first, which copies them all", whole[0], "ms");
}
