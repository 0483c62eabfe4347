//! A warm checked edit of a function's body, beside the bare server and beside agent-lsp.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::bare::{Bare, write_durably};
use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project, body};
use crate::measure::Target::AtMost;
use crate::measure::{hold, show, side_by_side, time};

pub struct Case {
    pub server: &'static str,
    command: &'static [&'static str],
    language: &'static str,
    pub sample: fn() -> Tree,
    pub file: &'static str,
    target: &'static str,
    /// The function's last statement, which occurs nowhere else in the file.
    pub statement: &'static str,
    /// What takes its place, with the number of the round for `#`.
    replacement: &'static str,
}

pub const CASES: &[Case] = &[
    Case {
        server: "pyright",
        command: &["pyright-langserver", "--stdio"],
        language: "python",
        sample: samples::python,
        file: "itsdangerous/timed.py",
        target: "TimestampSigner.get_timestamp",
        statement: "return int(time.time())",
        replacement: "return int(time.time()) + #",
    },
    Case {
        server: "gopls",
        command: &["gopls"],
        language: "go",
        sample: samples::go,
        file: "geom.go",
        target: "Rectangle.Dx",
        statement: "return r.Max.X - r.Min.X",
        replacement: "return r.Max.X - r.Min.X + #",
    },
    Case {
        server: "clangd",
        command: &["clangd-22", "--background-index=false", "--clang-tidy=false"],
        language: "cpp",
        sample: samples::headers,
        file: "bignum.cc",
        target: "BitSize",
        statement: "return 8 * sizeof(value);",
        replacement: "return 8 * sizeof(value) + #;",
    },
];

impl Case {
    pub fn statement_of(&self, round: usize) -> String {
        self.replacement.replace('#', &(round + 1).to_string())
    }

    fn edit(&self, dryfit: &mut Dryfit, round: usize) -> f64 {
        let step = body(self.file, self.target, &self.statement_of(round));
        time(|| assert_eq!(dryfit.edit([step]).text, format!("applied: clean ({}, 1 file)", self.server)))
    }
}

pub fn beside_the_server() {
    for case in CASES {
        let tree = (case.sample)();
        let (project, twin) = (samples::lay_out(&tree), samples::lay_out(&tree));
        let text = |statement: &str| tree[case.file].replace(case.statement, statement);
        let mut dryfit = project.start(&[]);
        let mut bare = Bare::start(case.command, &twin.root, case.file, case.language);
        assert!(bare.errors(&text("return unknown;")) > 0);
        let [edit, check, write] = side_by_side(
            61,
            [
                &mut |round| case.edit(&mut dryfit, round),
                &mut |round| time(|| assert_eq!(bare.errors(&text(&case.statement_of(round))), 0)),
                &mut |_| time(|| write_durably(&twin.outside("written"), &tree[case.file])),
            ],
        );
        show(format!("{}: the bare server's check", case.server), check, "ms");
        show(format!("{}: the bare durable write", case.server), write, "ms");
        hold(format!("{}: dryfit's checked edit", case.server), edit, "ms", AtMost(1.25 * check + write + 5.0));
        show(format!("{}: dryfit / (check + write)", case.server), edit / (check + write), "times");
    }
}

pub fn beside_the_rival() {
    for case in CASES {
        let tree = (case.sample)();
        let (project, twin) = (samples::lay_out(&tree), samples::lay_out(&tree));
        let (mut dryfit, mut rival) = (project.start(&[]), agent_lsp(case, &twin));
        let mut old = case.statement.to_owned();
        let mut rival_edit = |round| {
            let new = case.statement_of(round);
            let edit = json!({"file_path": twin.path(case.file), "old_text": old, "new_text": new});
            old = new;
            time(|| rival.call("safe_apply_edit", edit).says("applied=true").is_error)
        };
        let [ours, theirs] = side_by_side(9, [&mut |round| case.edit(&mut dryfit, round), &mut rival_edit]);
        show(format!("{}: agent-lsp's safe_apply_edit", case.server), theirs, "ms");
        show(format!("{}: agent-lsp / dryfit", case.server), theirs / ours, "times");
    }
}

/// With its defaults, no network, and a scratch home for the log and the cache that it writes.
fn agent_lsp(case: &Case, project: &Project) -> Dryfit {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "agent-lsp", &format!("{}:{}", case.language, case.command.join(","))]);
    command.current_dir(&project.root).env("HOME", project.home()).env("GO_TELEMETRY_CHILD", "2").stderr(Stdio::null());
    let mut rival = Dryfit::spawn(command);
    rival.call("start_lsp", json!({"root_dir": project.root})).succeeds();
    rival
}
