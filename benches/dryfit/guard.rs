//! A warm hook beside the same check through `edit`, and an event after which nothing has changed beside a `stat`.

use std::path::PathBuf;

use crate::client::{Agent, Project, samples, text};
use crate::edits::CASES;
use crate::measure::Target::AtMost;
use crate::measure::{hold, show, side_by_side, time};

const FILES: usize = 10_000;
const ROUNDS: usize = 41;

pub fn run() {
    for case in CASES {
        let statement = |round: usize| if round == 0 { case.statement.to_owned() } else { case.statement_of(round) };
        let projects = [(); 2].map(|()| samples::lay_out(&(case.sample)()));
        compare(&format!("{}, a body", case.server), &projects, |round| {
            (case.file, statement(round), statement(round + 1))
        });
    }
    let projects = [(); 2].map(|()| wide_workspace());
    let signature = |round: usize| format!("def gross(n{}: int)", round / 2);
    compare("pyright, signatures in turn among 10,000 files", &projects, |round| {
        (["p0/m0.py", "p1/m50.py"][round % 2], signature(round), signature(round + 2))
    });

    let (agent, files) = (Agent::new(&projects[0]), Vec::<PathBuf>::from_iter(projects[0].snapshot().into_keys()));
    let [event, stat] = side_by_side(
        ROUNDS,
        [&mut |_| time(|| agent.after("ls").is_silent().code), &mut |_| {
            time(|| files.iter().filter(|it| it.metadata().is_ok()).count())
        }],
    );
    show(format!("a bare stat of {FILES} files"), stat, "ms");
    hold("an event after which nothing has changed", event, "ms", AtMost(1.2 * stat + 5.0));
    let start = |round: usize| time(|| Agent { session: &round.to_string(), ..agent.clone() }.started().session.len());
    show("the baseline of a further session", side_by_side(5, [&mut { start }])[0], "ms");
}

/// `change` gives a round's file, and the text there before and after.
fn compare(what: &str, [guarded, edited]: &[Project; 2], change: impl Fn(usize) -> (&'static str, String, String)) {
    let (agent, mut dryfit) = (Agent::new(guarded).started(), edited.start(&[]));
    let mut hook = |round| {
        let (file, old, new) = change(round);
        guarded.replace(file, &old, &new);
        time(|| agent.event("PostToolUse", agent.replacing(file, &old, &new)).is_silent().code)
    };
    let mut edit = |round| {
        let (file, old, new) = change(round);
        time(|| dryfit.edit([text(file, &old, &new)]).says("applied: clean").is_error)
    };
    let [hook, edit] = side_by_side(ROUNDS, [&mut hook, &mut edit]);
    show(format!("{what}: edit"), edit, "ms");
    hold(format!("{what}: the hook"), hook, "ms", AtMost(edit + 15.0));
}

/// The first file of each folder has three callers.
fn wide_workspace() -> Project {
    let project = Project::new(&[]);
    for number in 0..FILES {
        let text = match number % 50 {
            0 => "def gross(n0: int) -> int:\n    return 1\n".to_owned(),
            1..4 => format!("from .m{} import gross\n\ntotal = gross({number})\n", number / 50 * 50),
            _ => format!("value = {number}\n"),
        };
        project.write(format!("p{}/m{number}.py", number / 50), text);
    }
    project
}
