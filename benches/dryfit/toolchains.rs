//! Four kinds of edit to real code, beside the warm run of the toolchain that `clean` lets an agent skip.

use std::process::Command;

use crate::client::samples::{self, Tree};
use crate::client::{Project, text};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{hold, median, show, side_by_side, time};

const NEW_FUNCTION: &str = "a new function";
const KINDS: [&str; 4] = ["a body", NEW_FUNCTION, "a signature", "a type"];

struct Case {
    command: &'static [&'static str],
    target: f64,
    sample: fn() -> Tree,
    /// For each of `KINDS`: a file, a text in it, and what takes its place, with the number of the round for `#`.
    edits: [(&'static str, &'static str, &'static str); 4],
}

const PUNYCODE: &str = "markdown_it/_punycode.py";
const CASES: &[Case] = &[
    Case {
        command: &["pyright"],
        target: 5.0,
        sample: samples::wide_python,
        edits: [
            (PUNYCODE, "obj[4:]", "obj[4 + #:]"),
            (PUNYCODE, "def to_ascii(", "def fresh#() -> int:\n    return 1\n\n\ndef to_ascii("),
            // The package keeps this module in a field of its central class, which is the worst case for pruning.
            (
                "markdown_it/common/utils.py",
                "def isSpace(code: int | None)",
                "def isSpace(code: int | None, n#: int = 0)",
            ),
            ("markdown_it/token.py", "    def __post_init__(", "    n#: int = 0\n\n    def __post_init__("),
        ],
    },
    Case {
        command: &["tsc", "--noEmit"],
        target: 3.0,
        sample: samples::typescript,
        edits: [
            ("utils.ts", "- Date.now(), 0)", "- Date.now(), #)"),
            ("utils.ts", "export function noop() {}", "export function noop() {}\nexport function fresh#(): void {}"),
            ("utils.ts", "staleTime?: number): number", "staleTime?: number, n# = 0): number"),
            ("types.ts", "export interface CancelOptions {", "export interface CancelOptions {\n  n#?: number"),
        ],
    },
    Case {
        // Compiles and links the tests too, and runs none.
        command: &["go", "test", "-vet=off", "-exec=true", "./..."],
        target: 2.0,
        sample: samples::wide_go,
        edits: [
            ("geom.go", "return r.Max.X - r.Min.X", "return r.Max.X - r.Min.X + #"),
            ("geom.go", "// Pt is shorthand", "func Fresh#() {}\n\n// Pt is shorthand"),
            ("geom.go", "func Pt(X, Y int)", "func Pt(X, Y int, n# ...int)"),
            ("geom.go", "// Pt is shorthand", "func (Point) Method#() {}\n\n// Pt is shorthand"),
        ],
    },
];

pub fn run() {
    for case in CASES {
        let tree = (case.sample)();
        let (project, twin) = (samples::lay_out(&tree), samples::lay_out(&tree));
        let mut dryfit = project.start(&[]);
        let (name, mut ratios) = (case.command[0], Vec::new());
        for (kind, (file, old, new)) in KINDS.into_iter().zip(case.edits) {
            let text_of = |round: usize| new.replace('#', &(round + 1).to_string());
            let mut checked = 0;
            let mut edit = |round: usize| {
                let present = round.checked_sub(1).map_or(old.to_owned(), text_of);
                let edits = serde_json::json!({"edits": [text(file, &present, &text_of(round))]});
                time(|| {
                    let reply = dryfit.data("edit", edits);
                    assert_eq!(reply["verdict"], "clean", "{reply}");
                    checked = reply["checked"].as_array().unwrap().len();
                })
            };
            let mut build = |round| {
                twin.write(file, tree[file].replacen(old, &text_of(round), 1));
                time(|| judge(case.command, &twin))
            };
            let [ours, theirs] = side_by_side(5, [&mut edit, &mut build]);
            [&project, &twin].into_iter().for_each(|copy| samples::reset(copy, &tree));
            show(format!("{name}, {kind}: the toolchain"), theirs, "ms");
            show(format!("{name}, {kind}: dryfit"), ours, "ms");
            match kind {
                NEW_FUNCTION => hold(format!("{name}, {kind}: checked"), checked as f64, "files", AtMost(1.0)),
                _ => show(format!("{name}, {kind}: checked"), checked as f64, "files"),
            }
            ratios.push(theirs / ours);
        }
        // Of the two in the middle, the worse one counts.
        let ratio = -median(ratios.iter().map(|ratio| -ratio).collect());
        hold(format!("{name} / dryfit, the median"), ratio, "times", AtLeast(case.target));
    }
}

/// A sample may hold errors as it is published, so any verdict will do, but not a crash.
fn judge(command: &[&str], project: &Project) {
    let output = Command::new(command[0]).args(&command[1..]).current_dir(&project.root).output().unwrap();
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
}
