//! A change of signature with 50 callers in 20 files, beside the same edit sent by hand.

use serde_json::{Value, json};

use crate::client::{Dryfit, Project, text};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{hold, show, side_by_side, time};
use crate::tokens::mean;

const CALLERS: usize = 50;
const FILES: usize = 20;

/// In its texts, `#` stands for a number, `PARAMETERS` for `parameters`, and `CALL` for `call` with its arguments.
struct Sample {
    language: &'static str,
    /// The first defines the function.
    files: &'static [(&'static str, &'static str)],
    target: &'static str,
    parameters: &'static str,
    user: &'static str,
    imports: &'static str,
    caller: &'static str,
    call: &'static str,
}

const SAMPLES: [Sample; 4] = [
    Sample {
        language: "Python",
        files: &[("price.py", "def gross(PARAMETERS) -> int:\n    return net\n")],
        target: "gross",
        parameters: "net: int, fee#: int",
        user: "user#.py",
        imports: "from price import gross\n",
        caller: "\n\ndef total#(net: int) -> int:\n    return CALL\n",
        call: "gross",
    },
    Sample {
        language: "Go",
        files: &[
            ("price/price.go", "package price\n\nfunc Gross(PARAMETERS) int {\n\treturn net\n}\n"),
            ("go.mod", "module example.test/shop\n\ngo 1.22\n"),
        ],
        target: "Gross",
        parameters: "net int, fee# int",
        user: "user#/user.go",
        imports: "package user\n\nimport \"example.test/shop/price\"\n",
        caller: "\nfunc Total#(net int) int {\n\treturn price.CALL\n}\n",
        call: "Gross",
    },
    Sample {
        language: "TypeScript",
        files: &[
            ("price.ts", "export function gross(PARAMETERS): number {\n  return net;\n}\n"),
            ("tsconfig.json", r#"{"compilerOptions": {"strict": true, "types": []}}"#),
        ],
        target: "gross",
        parameters: "net: number, fee#: number",
        user: "user#.ts",
        imports: "import { gross } from \"./price\";\n",
        caller: "\nexport function total#(net: number): number {\n  return CALL;\n}\n",
        call: "gross",
    },
    Sample {
        language: "C++",
        files: &[("price.h", "#pragma once\n\ninline int gross(PARAMETERS) { return net; }\n")],
        target: "gross",
        parameters: "int net, int fee#",
        user: "user#.cpp",
        imports: "#include \"price.h\"\n",
        caller: "\nint total#(int net) { return CALL; }\n",
        call: "gross",
    },
];

pub fn run() {
    for sample in &SAMPLES {
        let projects = [sample.project(), sample.project()];
        let [mut one, mut other] = projects.each_ref().map(|project| project.start(&[]));
        let (mut whole_words, mut hand_words) = (String::new(), String::new());
        let mut whole = |round| send(&mut one, vec![sample.whole_change(round)], &mut whole_words);
        let mut by_hand = |round| send(&mut other, sample.steps_by_hand(round), &mut hand_words);
        let [whole, by_hand] = side_by_side(9, [&mut whole, &mut by_hand]);
        assert!((0..FILES).map(|n| numbered(sample.user, n)).all(|it| projects[0].read(&it) == projects[1].read(&it)));
        let (language, [ours, theirs]) = (sample.language, [whole_words, hand_words].map(|words| mean([words])));
        show(format!("{language}: by hand"), by_hand, "ms");
        show(format!("{language}: change_signature"), whole, "ms");
        hold(format!("{language}: change_signature / by hand"), whole / by_hand, "times", AtMost(1.5));
        hold(format!("{language}: fewer tokens ({theirs:.0} / {ours:.0})"), theirs / ours, "times", AtLeast(10.0));
    }
}

/// Leaves the call and its reply in `words`.
fn send(dryfit: &mut Dryfit, steps: Vec<Value>, words: &mut String) -> f64 {
    let call = json!({"edits": steps});
    time(|| *words = format!("{call}{}", dryfit.call("edit", call.clone()).is("applied").says("clean").text))
}

fn numbered(pattern: &str, number: usize) -> String {
    pattern.replace('#', &number.to_string())
}

/// Each round replaces the last parameter, so that no text is ever judged twice.
impl Sample {
    fn project(&self) -> Project {
        let project = Project::new(&[]);
        let parameters = numbered(self.parameters, 0);
        self.files.iter().for_each(|(path, text)| project.write(path, text.replace("PARAMETERS", &parameters)));
        let files = Vec::from_iter((0..FILES).map(|n| numbered(self.user, n)));
        for (index, file) in files.iter().enumerate() {
            let caller = |n| numbered(self.caller, n).replace("CALL", &self.call(n, 0));
            project
                .write(file, self.imports.to_owned() + &String::from_iter((index..CALLERS).step_by(FILES).map(caller)));
        }
        if self.user.ends_with(".cpp") {
            let unit = |file| json!({"directory": project.root, "file": file, "arguments": ["clang++-22", "-c", file]});
            project.write("compile_commands.json", Value::from_iter(files.iter().map(unit)).to_string());
        }
        project
    }

    fn call(&self, caller: usize, round: usize) -> String {
        format!("{}(net + {caller}, {round})", self.call)
    }

    fn whole_change(&self, round: usize) -> Value {
        let (content, argument) = (numbered(self.parameters, round + 1), (round + 1).to_string());
        let (file, target) = (self.files[0].0, self.target);
        json!({"op": "change_signature", "file": file, "target": target, "content": content, "arguments": [argument]})
    }

    fn steps_by_hand(&self, round: usize) -> Vec<Value> {
        let [old, new] = [round, round + 1].map(|round| numbered(self.parameters, round));
        let call = |n| text(&numbered(self.user, n % FILES), &self.call(n, round), &self.call(n, round + 1));
        [text(self.files[0].0, &old, &new)].into_iter().chain((0..CALLERS).map(call)).collect()
    }
}
