//! Checked C++ edits beside Ninja's rebuild, in processor time. Ninja builds a twin, so dryfit gets nothing from it.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Dryfit, Process, Project, samples, text};
use crate::cpp_project::{PARTS, Style, generate};
use crate::measure::{Target, hold, median, show};

const TRIALS: usize = 3;

/// The call for each trial, given the core's interface.
type Call = fn(&str, usize) -> (&'static str, Value);

/// Each with the least that Ninja's time may be, as a multiple of dryfit's.
const CASES: &[(&str, f64, Call)] = &[
    ("a new member", 5.0, new_member),
    ("a new function, with its definition", 5.0, new_function),
    ("a function that two units call", 2.0, signature),
    ("the same, breaking those", 1.0, |core, trial| {
        edit([text(core, "checksum_of(", &format!("checksum_of(char (*)[{}], ", trial + 1))])
    }),
    ("a definition that they need, gone", 1.0, |_, trial| {
        edit([text("core.cpp", "int checksum_of", &format!("int gone{trial}"))])
    }),
    ("a new field", 0.8, new_field),
    ("a body in a source", 0.8, body),
    ("a rename that two units spell", 1.0, |core, trial| rename(core, "checksum_of", trial)),
    ("a rename that all units spell", 1.0 / 1.5, |core, trial| rename(core, "weight_of", trial)),
];
/// Sent four times over.
const MIXED: [Call; 5] = [new_member, body, signature, new_function, new_field];

pub fn headers() {
    run(Style::Headers);
}

pub fn modules() {
    run(Style::Modules);
}

struct Race {
    dryfit: Dryfit,
    project: Project,
    /// It writes into the twin what the other refuses.
    splicer: Dryfit,
    twin: Project,
}

fn run(style: Style) {
    let (tree, core) = (generate(style), style.interface("core"));
    let [project, twin] = [(); 2].map(|()| samples::lay_out(&tree));
    show("Ninja's first build", [&project, &twin].map(|it| ninja(it, true))[1], "s");
    let (dryfit, splicer) = (project.start(&["--time-limit", "600"]), twin.start_without_servers(&["--check", "off"]));
    let mut race = Race { dryfit, project, splicer, twin };
    show("the first edit after it, a new member", race.run(new_member(&core, 99)).0, "s");
    let mixed = (0..20).map(|turn| race.run(MIXED[turn % MIXED.len()](&core, 10 + turn)));
    let (ours, theirs) = mixed.fold((0.0, 0.0), |sums, times| (sums.0 + times.0, sums.1 + times.1));
    report("twenty mixed edits", &[(ours, theirs)], 0.8);
    // The first search also has clangd index the standard library.
    race.dryfit.call("definition", json!({"file": "user0.cpp", "needle": "checksum_of"})).succeeds();
    for (name, least, call) in CASES {
        report(name, &Vec::from_iter((0..TRIALS).map(|trial| race.run(call(&core, trial)))), *least);
    }
    hold("clangd's peak memory", clangd_peak(&mut race.dryfit), "MiB", Target::AtMost(2_000.0));
}

fn report(name: &str, times: &[(f64, f64)], least: f64) {
    let of = |figure: fn(&(f64, f64)) -> f64| median(times.iter().map(figure).collect());
    show(name, of(|(ours, _)| *ours), "s");
    show("  Ninja's rebuild", of(|(_, theirs)| *theirs), "s");
    hold("  Ninja / dryfit", of(|(ours, theirs)| theirs / ours), "times", Target::AtLeast(least));
}

impl Race {
    /// dryfit's time, with all that goes on after its reply, and Ninja's.
    fn run(&mut self, (tool, arguments): (&str, Value)) -> (f64, f64) {
        let started = self.time_at_rest();
        let reply = self.dryfit.call(tool, arguments.clone());
        let ours = self.time_at_rest() - started;
        if reply.status() != "rejected" {
            reply.says("applied: clean");
            samples::reset(&self.twin, &samples::read(&self.project.root));
            return (ours, ninja(&self.twin, true));
        }
        self.splicer.call(tool, arguments).is("applied");
        let theirs = ninja(&self.twin, false);
        self.splicer.call("undo", json!({})).is("applied");
        ninja(&self.twin, true);
        (ours, theirs)
    }

    fn time_at_rest(&mut self) -> f64 {
        let processes = BTreeSet::from([self.dryfit.pid(), self.dryfit.worker().0]);
        let spent = || processes.iter().map(|id| Process(*id).processor_seconds_of_all()).sum::<f64>();
        let mut time = spent();
        loop {
            std::thread::sleep(std::time::Duration::from_millis(200));
            let earlier = std::mem::replace(&mut time, spent());
            if (time - earlier).abs() < 0.015 {
                return time;
            }
        }
    }
}

fn edit(steps: impl IntoIterator<Item = Value>) -> (&'static str, Value) {
    ("edit", json!({"edits": Vec::from_iter(steps)}))
}

fn new_member(core: &str, trial: usize) -> (&'static str, Value) {
    edit([text(
        core,
        "struct Record {\n",
        &format!("struct Record {{\n    bool has_{trial}() const {{ return label.empty(); }}\n"),
    )])
}

fn new_function(core: &str, trial: usize) -> (&'static str, Value) {
    let add = |file, end| text(file, "int checksum_of", &format!("int extra_{trial}(){end}\nint checksum_of"));
    edit([add(core, ";"), add("core.cpp", " { return 1; }")])
}

fn signature(core: &str, trial: usize) -> (&'static str, Value) {
    let add = |file, value| text(file, "Record& record", &format!("Record& record, int more{trial}{value}"));
    edit([add(core, " = 0"), add("core.cpp", "")])
}

fn new_field(core: &str, trial: usize) -> (&'static str, Value) {
    edit([text(core, "> amounts;\n", &format!("> amounts;\n    int field{trial} = 0;\n"))])
}

fn body(_: &str, trial: usize) -> (&'static str, Value) {
    edit([text(&format!("part{}.cpp", trial % PARTS), "return total", &format!("return total + {trial}"))])
}

/// Each trial adds a letter.
fn rename(core: &str, name: &str, trial: usize) -> (&'static str, Value) {
    let [old, new] = [trial, trial + 1].map(|letters| format!("{name}{}", "x".repeat(letters)));
    ("rename", json!({"file": core, "target": old, "new_name": new}))
}

/// It stops at the first unit that fails, as it does for its users.
fn ninja(project: &Project, passes: bool) -> f64 {
    let (own, cores) = (std::process::id(), std::thread::available_parallelism().unwrap().to_string());
    let started = Process(own).processor_seconds_of_all();
    let output = Command::new("ninja").args(["-C", "build", "-j", &cores]).current_dir(&project.root).output().unwrap();
    assert_eq!(output.status.success(), passes, "{}", String::from_utf8_lossy(&output.stdout));
    Process(own).processor_seconds_of_all() - started
}

fn clangd_peak(dryfit: &mut Dryfit) -> f64 {
    Process(dryfit.data("workspace_status", json!({}))["servers"][0]["pid"].as_u64().unwrap() as u32).peak_mib()
}
