//! What the shared process costs a call, and what it saves five clients.

use std::collections::BTreeSet;

use serde_json::json;

use crate::client::{Dryfit, Process, Project, body, samples};
use crate::measure::Target::AtMost;
use crate::measure::{hold, show, side_by_side, time};

const FILE: &str = "itsdangerous/timed.py";
const TARGET: &str = "TimestampSigner.get_timestamp";

pub fn run() {
    let projects = [(); 2].map(|()| samples::lay_out(&samples::python()));
    let mut alone = projects[1].command();
    alone.env("DRYFIT_ALONE", "1");
    let (mut shared, mut alone) = (projects[0].start(&[]), Dryfit::spawn(alone));
    let read = |dryfit: &mut Dryfit, _| {
        time(|| dryfit.call("read_symbol", json!({"file": FILE, "target": TARGET})).succeeds().is_error)
    };
    let write = |dryfit: &mut Dryfit, round| {
        let arguments = json!({"edits": [body(FILE, TARGET, &format!("return {round}"))], "check": "syntax"});
        time(|| dryfit.call("edit", arguments).is("applied").is_error)
    };
    for (what, call) in
        [("read_symbol", &read as &dyn Fn(&mut Dryfit, usize) -> f64), ("an edit with no server", &write)]
    {
        let [through, own] =
            side_by_side(301, [&mut |round| call(&mut shared, round), &mut |round| call(&mut alone, round)]);
        show(format!("{what}, alone"), own, "ms");
        hold(format!("{what}, shared: more than that"), through - own, "ms", AtMost(1.0));
    }
    drop((shared, alone));
    let [one, five] = [1, 5].map(|clients| memory_of(&projects[0], clients));
    show("one client that has edited, with its server", one, "MiB");
    hold("five such clients / one", five / one, "times", AtMost(1.3));
}

/// Of the fronts, their host and all that it has started, with each shared page counted once.
fn memory_of(project: &Project, clients: usize) -> f64 {
    let (mut fronts, mut processes) = (Vec::from_iter((0..clients).map(|_| project.start(&[]))), BTreeSet::new());
    for round in 0..10 {
        fronts[round % clients].edit([body(FILE, TARGET, &format!("return -{round}"))]).says("applied: clean");
    }
    for front in &mut fronts {
        let host = front.worker();
        processes.extend([front.pid(), host.0].into_iter().chain(host.descendants().iter().map(|it| it.0)));
    }
    processes.into_iter().map(|id| Process(id).proportional_mib()).sum()
}
