//! Many calls at once: ten times as many may take at most twelve times as long.

use serde_json::json;

use crate::client::{Dryfit, Project, Reply};
use crate::measure::{Target, hold, show, side_by_side, time};

const FEW: usize = 200;

pub fn run() {
    let gross = "def gross(net: int) -> int:\n    return net\n";
    let project = Project::new(&[("a.py", gross), ("u.py", "from a import gross\n\ngross(1)\n")]);
    for tool in ["references", "read_symbol"] {
        let [mut one, mut other] = [(); 2].map(|()| project.start(&[]));
        let [few, many] =
            side_by_side(3, [&mut |_| flood(&mut one, tool, FEW), &mut |_| flood(&mut other, tool, 10 * FEW)]);
        show(format!("{tool}, {FEW} calls at once"), few, "ms");
        show(format!("{tool}, {} calls at once", 10 * FEW), many, "ms");
        hold("  ten times the calls take", many / few, "times", Target::AtMost(12.0));
    }
}

fn flood(dryfit: &mut Dryfit, tool: &str, count: usize) -> f64 {
    time(|| {
        for _ in 0..count {
            dryfit.begin_call(tool, json!({"file": "a.py", "target": "gross"}));
        }
        for _ in 0..count {
            Reply::of(&dryfit.next_response()).succeeds();
        }
    })
}
