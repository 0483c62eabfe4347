//! The first signature edit in a workspace of 100,000 files, beside a parse of them all.

use rayon::prelude::*;
use serde_json::json;

use crate::bare::{Bare, parse};
use crate::client::{Project, samples};
use crate::measure::Target::AtMost;
use crate::measure::{hold, show, time};

const FILES: usize = 100_000;
const FILES_A_FOLDER: usize = 100;
const CALLERS: usize = 10;

/// Each file is a real module of ordinary size. A few of them call the function whose signature changes.
pub fn run() {
    let modules = ["bisect.py", "colorsys.py", "fnmatch.py", "glob.py"].map(samples::python_library);
    let project = Project::new(&[("price.py", "def gross(net: int) -> int:\n    return net\n")]);
    let name = |n: usize| format!("p{}/m{n}.py", n / FILES_A_FOLDER);
    for n in 0..FILES {
        let call = if n % (FILES / CALLERS) == 0 { "\nfrom price import gross\n\ngross(1)\n" } else { "" };
        project.write(name(n), modules[n % modules.len()].clone() + call);
    }
    let parsing =
        time(|| (0..FILES).into_par_iter().for_each(|n| parse(tree_sitter_python::LANGUAGE, project.read(&name(n)))));

    let listing = time(|| {
        let mut pyright = Bare::start(&["pyright-langserver", "--stdio"], &project.root, "price.py", "python");
        pyright.wait_for_log("source files");
        pyright.errors(&project.read("price.py"))
    });

    let mut dryfit = project.start(&["--time-limit", "600"]);
    let process = dryfit.worker();
    let mut edit = |parameter: &str| {
        let content = format!("def gross(net: int, {parameter}: int = 0) -> int:");
        let step = json!({"op": "replace_signature", "file": "price.py", "target": "gross", "content": content});
        time(|| dryfit.edit([step]).is("applied").says(&format!("clean (pyright, {} files)", CALLERS + 1)).is_error)
    };
    let (first, own, second) = (edit("tax"), process.processor_seconds() * 1000.0, edit("rate"));
    show(format!("only parsing {FILES} files, on all cores"), parsing, "ms");
    show("bare pyright starts, lists them and checks one", listing, "ms");
    show("the first signature edit, with pyright's start", first, "ms");
    show("dryfit's own processor time in it", own, "ms");
    show("the second", second, "ms");
    hold("the first / parsing", first / parsing, "times", AtMost(0.1));
    show("peak memory", process.peak_mib(), "MiB");
}
