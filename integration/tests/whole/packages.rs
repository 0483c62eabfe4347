//! The real packages of the seeded run, each with the commands by which its own toolchain judges it.

use std::collections::BTreeSet;
use std::process::Command;

use regex::Regex;

use crate::client::Project;
use crate::client::samples::{self, Tree};

pub struct Package {
    pub tree: Tree,
    /// The ends of the names of its sources. The first is that of a new file.
    pub endings: &'static [&'static str],
    /// A parameter to add, and its argument.
    pub parameter: &'static str,
    /// For dryfit.
    pub flags: &'static [&'static str],
    /// Each prints nothing but its objections, or what the package computes.
    commands: &'static [&'static [&'static str]],
}

const NINJA: &[&[&str]] = &[&["ninja", "-Cbuild", "--quiet"], &["build/user"]];

pub fn python() -> Package {
    let mut tree = samples::wide_python();
    tree.extend(samples::python());
    let user = "import importlib\nimport pkgutil\n\nfrom itsdangerous import URLSafeSerializer\nfrom markdown_it import MarkdownIt\n\n\
                for found in pkgutil.walk_packages([\".\"]):\n    if found.name != \"user\":\n        importlib.import_module(found.name)\n\
                text = \"# a *b* [c](http://d/é 'e') `f`\\n\\n> - g\\n\\n|h|\\n|-|\\n|~~i~~ &amp; <b>|\\n\\n```j\\nk\\n```\"\n\
                print(MarkdownIt(\"js-default\").render(text))\nsigner = URLSafeSerializer(\"key\")\nprint(signer.loads(signer.dumps([1])))\n";
    tree.insert("user.py".into(), user.into());
    Package {
        tree,
        endings: &[".py"],
        parameter: "extra: int",
        flags: &[],
        commands: &[&["pyright"], &["python3", "-B", "user.py"]],
    }
}

pub fn go() -> Package {
    let commands: &[&[&str]] = &[&["go", "test", "-vet=off", "./..."], &["gofmt", "-l", "."]];
    Package { tree: samples::wide_go(), endings: &[".go"], parameter: "extra int", flags: &[], commands }
}

pub fn typescript() -> Package {
    let commands: &[&[&str]] = &[&["tsc", "--noEmit", "--noUnusedLocals", "--verbatimModuleSyntax"]];
    Package { tree: samples::typescript(), endings: &[".ts"], parameter: "extra: number", flags: &[], commands }
}

pub fn javascript() -> Package {
    let mut tree = samples::javascript();
    let user = "const semver = require('./index')\n\nconsole.log(semver.satisfies('1.2.3', '^1.2 || 3 - 4'), \
                semver.inc('1.2.3', 'prerelease', 'a'), semver.minVersion('>1.x'), semver.subset('~1.2', '1'),\n  \
                semver.sort(['2.0.0', '1.0.0-b']), semver.gtr('3.0.0', '<2'), semver.diff('1.0.0', '1.1.0'), semver.coerce('v2'))\n";
    tree.insert("user.js".into(), user.into());
    Package {
        tree,
        endings: &[".js"],
        parameter: "extra",
        flags: &[],
        commands: &[&["tsc", "--noEmit"], &["node", "user.js"]],
    }
}

pub fn c() -> Package {
    Package { tree: samples::c(), endings: &[".h", ".c"], parameter: "int extra", flags: &[], commands: NINJA }
}

pub fn cpp() -> Package {
    Package { tree: samples::headers(), endings: &[".h", ".cc"], parameter: "int extra", flags: &[], commands: NINJA }
}

pub fn rust() -> Package {
    let commands: &[&[&str]] = &[&["cargo", "check", "--offline", "--quiet", "--all-targets", "--target-dir=build"]];
    Package { tree: samples::rust(), endings: &[".rs"], parameter: "_extra: u8", flags: &["--trust"], commands }
}

impl Package {
    /// What its toolchain says, without places and times, which an edit may change.
    pub fn judged(&self, project: &Project) -> BTreeSet<String> {
        let place = Regex::new(r"^\s*[^:(]+\.\w+[:(][\d:,]+\)?:?|\(cached\)|[\d.]+s$").unwrap();
        let mut said = BTreeSet::new();
        for words in self.commands {
            let program = if words[0].contains('/') { project.path(words[0]) } else { words[0].into() };
            let mut command = Command::new(program);
            let output =
                command.args(&words[1..]).env("RUSTFLAGS", "-Awarnings").current_dir(&project.root).output().unwrap();
            said.insert(format!("{}: {}", words[0], output.status));
            let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            let is_news = |line: &&str| {
                let is_heading = line.starts_with('/') && !line.contains(':');
                !is_heading
                    && !line.contains("warning")
                    && !line.contains("no test files")
                    && !line.starts_with("ninja: ")
            };
            // A build's warnings quote their lines.
            let lines = printed.lines().filter(is_news).filter(|_| words[0] != "ninja" || !output.status.success());
            said.extend(lines.map(|line| place.replace_all(line, "").trim().to_owned()));
        }
        said
    }
}
