//! Two clients of one workspace send bursts of calls, amid outside edits, cancellations, and kills of servers, of
//! clients and of the process that they share.
//!
//! `DRYFIT_CALLS` sets how many calls, and `DRYFIT_SEED` which.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{Dryfit, Process, Project, Reply, body, setting};

const CLIENTS: usize = 2;

/// In the texts, `@` stands for a client's number and `%` for any other.
struct Language {
    /// Every client writes here, each to its own function `slot@`.
    shared: &'static str,
    good_body: &'static str,
    bad_body: &'static str,
    /// Fine in its own file, but not for the caller in another.
    bad_signature: (&'static str, &'static str),
    /// Only changed from outside, where its one function gets a new name.
    library: &'static str,
    library_text: &'static str,
    library_call: &'static str,
}

const LANGUAGES: [Language; 3] = [
    Language {
        shared: "slots.py",
        good_body: "return %",
        bad_body: "return 'text'",
        bad_signature: ("slots.py", "def fixed(extra: int) -> int:"),
        library: "lib@.py",
        library_text: "def version@_%() -> int:\n    return 1\n",
        library_call: "import lib@\nreturn lib@.version@_%()",
    },
    Language {
        shared: "go/slots.go",
        good_body: "return %",
        bad_body: "return \"text\"",
        bad_signature: ("go/slots.go", "func fixed(extra int) int"),
        library: "go/lib@.go",
        library_text: "package slots\n\nfunc version@_%() int { return 1 }\n",
        library_call: "return version@_%()",
    },
    Language {
        shared: "slots.cpp",
        good_body: "return %;",
        bad_body: "return \"text\";",
        bad_signature: ("fixed.h", "inline int fixed(int extra)"),
        library: "lib@.h",
        library_text: "int version@_%();\n",
        library_call: "return version@_%();",
    },
];

fn fill(text: &str, client: usize, number: u64) -> String {
    text.replace('@', &client.to_string()).replace('%', &number.to_string())
}

fn workspace() -> Project {
    let each = |text: &str| (0..CLIENTS).map(|client| fill(text, client, 0)).collect::<String>();
    let python = each("def slot@() -> int:\n    return 0\n\n\n") + "def fixed() -> int:\n    return 1\n";
    let go = format!(
        "package slots\n\n{}func fixed() int {{\n\treturn 1\n}}\n",
        each("func slot@() int {\n\treturn 0\n}\n\n")
    );
    let project = crate::shops::cpp_with(&[
        ("slots.py", &python),
        ("caller.py", "from slots import fixed\n\nfixed()\n"),
        ("go/go.mod", "module example.test/slots\n\ngo 1.22\n"),
        ("go/slots.go", &go),
        ("go/caller.go", "package slots\n\nvar _ = fixed()\n"),
        ("slots.cpp", &each("#include \"lib@.h\"\nint slot@() {\n    return 0;\n}\n")),
        ("fixed.h", "inline int fixed() {\n    return 1;\n}\n"),
        ("caller.cpp", "#include \"fixed.h\"\nint value = fixed();\n"),
    ]);
    for (language, client) in LANGUAGES.iter().flat_map(|language| (0..CLIENTS).map(move |client| (language, client))) {
        project.write(fill(language.library, client, 0), fill(language.library_text, client, 0));
    }
    project
}

#[derive(Clone, Copy, Debug)]
enum Expectation {
    /// Written as clean, unless no verdict can be had.
    Written {
        language: usize,
        value: u64,
    },
    Stopped,
    CleanPreview,
    Answered,
}

struct Client<'a> {
    number: usize,
    project: &'a Project,
    dryfit: Dryfit,
    dice: Rng,
    calls: u64,
    /// By language, what its slot may return. A cancellation that comes late leaves two possibilities.
    slots: [Vec<u64>; 3],
    versions: [u64; 3],
    /// As it was when the burst began.
    host: Process,
    kills_hosts: bool,
    servers_seen: Vec<Process>,
    tally: BTreeMap<String, usize>,
}

impl Client<'_> {
    /// One call in each language, all under way at once.
    fn burst(&mut self) {
        let mut waiting = HashMap::new();
        self.host = self.dryfit.worker();
        for language in 0..LANGUAGES.len() {
            if self.dice.u8(..10) == 0 {
                self.edit_from_outside(language);
            }
            let (tool, arguments, expectation) = self.next_call(language);
            waiting.insert(self.dryfit.begin_call(tool, arguments), expectation);
        }
        // The pause only varies the moment at which the mishap strikes.
        std::thread::sleep(Duration::from_micros(self.dice.u64(..10_000)));
        match self.dice.u8(..50) {
            0 => self.kill_a_server(),
            10..14 if self.kills_hosts => return self.kill_the_host(waiting),
            9 => return self.be_killed(waiting),
            1..=7 => {
                let id = *waiting.keys().max().unwrap() - self.dice.u64(..3);
                self.dryfit.notify("notifications/cancelled", json!({"requestId": id}));
                if let Some(Expectation::Written { language, value }) = waiting.remove(&id) {
                    self.slots[language].push(value);
                }
                self.count("cancelled");
            }
            _ => {}
        }
        self.await_all(waiting);
    }

    fn await_all(&mut self, mut waiting: HashMap<u64, Expectation>) {
        while !waiting.is_empty() {
            let response = self.dryfit.next_response();
            if let Some(expectation) = waiting.remove(&response["id"].as_u64().unwrap()) {
                self.compare(&Reply::of(&response), expectation);
            }
        }
        self.assert_nothing_is_lost();
    }

    fn next_call(&mut self, index: usize) -> (&'static str, Value, Expectation) {
        self.calls += 1;
        let (language, slot, version) = (&LANGUAGES[index], format!("slot{}", self.number), self.versions[index]);
        let with_body =
            |text, number| json!({"edits": [body(language.shared, &slot, &fill(text, self.number, number))]});
        let (file, signature) = language.bad_signature;
        let place = json!({"file": language.shared, "target": slot});
        match self.dice.u8(..12) {
            0..4 => (
                "edit",
                with_body(language.good_body, self.calls),
                Expectation::Written { language: index, value: self.calls },
            ),
            4 => ("edit", with_body(language.bad_body, 0), Expectation::Stopped),
            5 => (
                "replace_signature",
                json!({"file": file, "target": "fixed", "content": signature}),
                Expectation::Stopped,
            ),
            6 if version > 0 => ("edit", with_body(language.library_call, version - 1), Expectation::Stopped),
            6 | 7 => {
                let mut arguments = with_body(language.library_call, version);
                arguments["dry_run"] = true.into();
                ("edit", arguments, Expectation::CleanPreview)
            }
            8 => ("read_symbol", place, Expectation::Answered),
            9 => ("references", place, Expectation::Answered),
            10 => ("diagnostics", json!({"file": language.shared}), Expectation::Answered),
            _ => ("search_symbols", json!({"query": "slot"}), Expectation::Answered),
        }
    }

    fn compare(&mut self, reply: &Reply, expectation: Expectation) {
        let is_unverified =
            reply.status() == "unverified" || reply.text.starts_with("preview: the check did not finish");
        let outcome = match expectation {
            _ if is_unverified => "unverified",
            Expectation::Written { language, value } => {
                self.slots[language] = vec![value];
                reply.says("applied: clean").status()
            }
            Expectation::Stopped => reply.is("rejected").status(),
            Expectation::CleanPreview => reply.says("preview: clean").status(),
            Expectation::Answered if reply.is_error => {
                println!("a query failed: {}", reply.text);
                "query failed"
            }
            // No query may see the candidate of an edit under way.
            Expectation::Answered => {
                reply.omits(": error:");
                "answered"
            }
        };
        self.count(outcome);
    }

    fn assert_nothing_is_lost(&self) {
        for (language, values) in LANGUAGES.iter().zip(&self.slots) {
            let text = self.project.read(language.shared);
            let statement = text.split_once(&format!("slot{}(", self.number)).unwrap().1.lines().nth(1).unwrap().trim();
            let is_expected = values.iter().any(|value| statement == fill(language.good_body, 0, *value));
            assert!(is_expected, "slot{} should return one of {values:?}:\n{text}", self.number);
        }
    }

    fn edit_from_outside(&mut self, index: usize) {
        self.versions[index] += 1;
        let [name, text] = [LANGUAGES[index].library, LANGUAGES[index].library_text]
            .map(|it| fill(it, self.number, self.versions[index]));
        let staged = self.project.outside(&format!("staged{}", self.number));
        std::fs::write(&staged, text).unwrap();
        std::fs::rename(staged, self.project.path(&name)).unwrap();
        self.count("outside edits");
    }

    fn kill_a_server(&mut self) {
        let children = self.host.descendants();
        let is_server =
            |child: &&Process| ["gopls", "clangd", "pyright"].iter().any(|name| child.command_line().contains(name));
        if let Some(server) = self.dice.choice(children.iter().filter(is_server).collect::<Vec<_>>()) {
            server.kill();
            self.count("servers killed");
        }
        self.servers_seen.extend(children);
    }

    fn kill_the_host(&mut self, waiting: HashMap<u64, Expectation>) {
        self.servers_seen.extend(self.host.descendants());
        self.host.kill();
        self.count("hosts killed");
        self.await_all(waiting);
    }

    /// Each edit under way is then written whole or not at all.
    fn be_killed(&mut self, waiting: HashMap<u64, Expectation>) {
        self.servers_seen.extend(self.host.descendants().into_iter().chain([self.host]));
        self.dryfit.kill();
        self.dryfit = self.project.start(&[]);
        for expectation in waiting.into_values() {
            if let Expectation::Written { language, value } = expectation {
                self.slots[language].push(value);
            }
        }
        self.count("clients killed");
        self.assert_nothing_is_lost();
    }

    fn count(&mut self, what: &str) {
        *self.tally.entry(what.to_owned()).or_default() += 1;
    }

    /// Gives dryfit's resident mebibytes and its descriptors afterwards.
    fn run_until(&mut self, calls: u64) -> (f64, usize) {
        while self.calls < calls {
            self.burst();
        }
        let process = self.dryfit.worker();
        (process.resident_mib(), process.descriptors())
    }
}

#[test]
fn parallel_clients_lose_nothing_and_leave_nothing_behind() {
    endure(false);
}

#[test]
fn parallel_clients_outlast_the_process_that_they_share() {
    endure(true);
}

/// Only a host that lives throughout shows whether it grows.
fn endure(kills_hosts: bool) {
    let (project, share) = (&workspace(), setting("DRYFIT_CALLS", 200) / CLIENTS as u64);
    let paths = || project.snapshot().into_keys().collect::<Vec<_>>();
    let before = paths();
    let run = |number: usize| {
        let mut client = Client {
            number,
            project,
            dryfit: project.start(&[]),
            dice: Rng::with_seed(setting("DRYFIT_SEED", 1) * 100 + number as u64),
            calls: 0,
            slots: [vec![0], vec![0], vec![0]],
            versions: [0; 3],
            host: Process(0),
            kills_hosts: kills_hosts && number == 0,
            servers_seen: Vec::new(),
            tally: BTreeMap::new(),
        };
        let usage = [1, 2, 3, 4, 5].map(|fifth| client.run_until(share * fifth / 5));
        println!(
            "client {number}: {} calls, {:?}\n  MiB and descriptors by fifths: {usage:.1?}",
            client.calls, client.tally
        );
        let [_, (early_memory, early_descriptors), .., (memory, descriptors)] = usage;
        // A server that is down, or a store not yet opened, accounts for the margins.
        assert!(kills_hosts || (memory < early_memory * 1.2 + 10.0 && descriptors <= early_descriptors + 16));
        assert!(client.tally["applied"] > 0 && client.tally["rejected"] > 0);
        client
    };
    let clients = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..CLIENTS).map(|number| scope.spawn(move || run(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    assert_eq!(clients[0].tally.contains_key("hosts killed"), kills_hosts);
    let mut seen = Vec::new();
    for mut client in clients {
        let host = client.dryfit.worker();
        seen.extend(host.descendants().into_iter().chain([host]).chain(client.servers_seen.drain(..)));
        assert!(client.dryfit.close().success());
        client.assert_nothing_is_lost();
    }
    seen.into_iter().for_each(Process::wait_for_the_end);
    assert_eq!(paths(), before);
}
