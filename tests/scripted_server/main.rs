//! A language server that misbehaves on request, for faults that a real one cannot be made to show.
//!
//! usage: scripted_server FOLDER push|pull [HABIT...]
//!
//! Each line of a document that holds `BAD` is an error. Other words in a document, and the habits, choose a fault.
//! The server appends what happens to `FOLDER/log`, and holds a shared lock on `FOLDER/alive` while it lives.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio, exit};
use std::time::Duration;

use serde_json::{Value, json};

struct Server {
    folder: PathBuf,
    habits: Vec<String>,
    documents: HashMap<String, String>,
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().expect("a folder"));
    let mut server = Server { folder, habits: arguments.collect(), documents: HashMap::new() };
    let alive = File::options().read(true).append(true).create(true).open(server.folder.join("alive")).unwrap();
    alive.lock_shared().unwrap();
    if server.has("helper") {
        println!("locked");
        freeze();
    }
    server.log("start");
    if server.has("stillborn") {
        eprintln!("cannot load libscripted.so");
        exit(3);
    }
    if server.has("stubborn") {
        server.start_helper();
    }
    while let Some(message) = receive() {
        server.handle(&message);
    }
    if server.has("stubborn") {
        freeze();
    }
}

impl Server {
    fn has(&self, habit: &str) -> bool {
        self.habits.iter().any(|known| known == habit)
    }

    fn log(&self, event: &str) {
        let mut log = File::options().append(true).create(true).open(self.folder.join("log")).unwrap();
        log.write_all(format!("{event}\n").as_bytes()).unwrap();
    }

    /// A grandchild of dryfit that never ends by itself.
    fn start_helper(&self) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut helper =
            command.arg(&self.folder).arg("helper").stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        helper.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        std::thread::spawn(move || helper.wait());
        let scratch = std::env::temp_dir().join("preamble");
        std::fs::write(&scratch, "").unwrap();
        self.log(&format!("scratch {}", scratch.display()));
    }

    fn handle(&mut self, message: &Value) {
        let (id, params) = (&message["id"], &message["params"]);
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default().to_owned();
        self.make_noise();
        match message["method"].as_str().unwrap_or_default() {
            "initialize" => send(&json!({"id": id, "result": {"capabilities": {}}})),
            "textDocument/didOpen" | "textDocument/didChange" => {
                let text = document["text"].as_str().or(params["contentChanges"][0]["text"].as_str()).unwrap();
                self.documents.insert(uri.clone(), text.to_owned());
                self.log(&format!("open {}", self.documents.len()));
                if self.has("push") && params["wantDiagnostics"] != false {
                    self.publish(&uri, document["version"].as_i64().unwrap());
                }
            }
            "textDocument/didClose" => drop(self.documents.remove(&uri)),
            "textDocument/diagnostic" => self.answer_pull(&uri, id),
            "textDocument/rename" => send(&json!({"id": id, "result": half_usable_edit(&uri, &self.documents[&uri])})),
            "textDocument/documentSymbol" if self.has("stuck") && self.is_first_time() => {
                send(&json!({"id": id, "error": {"code": -32603, "message": "stuck for good"}}));
            }
            "textDocument/documentSymbol" => send(&json!({"id": id, "result": []})),
            "$/cancelRequest" => self.log("cancel"),
            "" => {}
            _ if id.is_null() => {}
            _ => send(&json!({"id": id, "error": {"code": -32601, "message": "unknown"}})),
        }
    }

    fn make_noise(&self) {
        if self.has("banner") {
            print!("Scripted Server 1.0\n\nready> ");
        }
        if self.has("null-id") {
            send(&json!({"id": null, "error": {"code": -32700, "message": "parse error"}}));
        }
        if self.has("deep") {
            let deep = format!("{}{}", "[".repeat(5_000), "]".repeat(5_000));
            send_text(&format!(r#"{{"jsonrpc":"2.0","method":"scripted/tree","params":{deep}}}"#));
        }
        if self.has("chatty") {
            send(&json!({"method": "scripted/news", "params": {}}));
            send(&json!({"id": "question", "method": "scripted/question", "params": {}}));
            send(&json!({"id": 1_000_000, "result": {"items": []}}));
        }
    }

    fn publish(&self, uri: &str, version: i64) {
        let text = &self.documents[uri];
        let publication = |version: Value, found: Vec<Value>| json!({"method": "textDocument/publishDiagnostics", "params": {"uri": uri, "version": version, "diagnostics": found}});
        if text.contains("STALE") {
            send(&publication(json!(version - 1), Vec::new()));
            send(&publication(Value::Null, Vec::new()));
        }
        self.deliver(text, publication(json!(version), errors(text)));
    }

    fn answer_pull(&self, uri: &str, id: &Value) {
        self.log("pull");
        let text = &self.documents[uri];
        let answer = match text {
            _ if text.contains("NULL") => json!({"id": id, "result": null}),
            _ if text.contains("UNCHANGED") => json!({"id": id, "result": {"kind": "unchanged", "resultId": "1"}}),
            _ if text.contains("GARBLED") => json!({"id": id, "result": {"items": [{"message": "no range"}]}}),
            _ if text.contains("REFUSE") => json!({"id": id, "error": {"code": -32603, "message": "out of luck"}}),
            _ if text.contains("AGAIN") && self.is_first_time() => {
                json!({"id": id, "error": {"code": -32801, "message": "modified"}})
            }
            _ => json!({"id": id, "result": {"kind": "full", "items": errors(text)}}),
        };
        self.deliver(text, answer);
    }

    fn deliver(&self, text: &str, answer: Value) {
        let strikes = |fault: &str| text.contains(fault) && (!text.contains("ONCE") || self.is_first_time());
        if strikes("DIE") {
            print!("Content-Length: 500\r\n\r\n{{");
            eprintln!("stack overflow in the parser");
            exit(2);
        } else if strikes("FREEZE") {
            freeze();
        } else if strikes("LATE") {
            let release = self.folder.join("release");
            std::thread::spawn(move || {
                while !release.exists() {
                    std::thread::sleep(Duration::from_millis(5));
                }
                send(&answer);
            });
        } else if !strikes("SILENT") {
            send(&answer);
        }
    }

    /// Counts across restarts.
    fn is_first_time(&self) -> bool {
        File::create_new(self.folder.join("once")).is_ok()
    }
}

fn errors(text: &str) -> Vec<Value> {
    let error = |line: usize| {
        let range = json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 1}});
        json!({"range": range, "severity": 1, "message": "that is bad"})
    };
    text.lines().enumerate().filter(|(_, line)| line.contains("BAD")).map(|(line, _)| error(line)).collect()
}

/// A good change to the document, and one that cannot be applied.
fn half_usable_edit(uri: &str, text: &str) -> Value {
    let change = |uri: &str, line: u32| {
        let range = json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 5}});
        json!({"textDocument": {"uri": uri, "version": null}, "edits": [{"range": range, "newText": "other"}]})
    };
    let unusable = if text.contains("OUTSIDE") { change(&uri.replace("a.py", "../b.py"), 0) } else { change(uri, 99) };
    json!({"documentChanges": [change(uri, 0), unusable]})
}

fn freeze() -> ! {
    loop {
        std::thread::park();
    }
}

fn receive() -> Option<Value> {
    let mut input = std::io::stdin().lock();
    let mut header = String::new();
    input.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    input.read_line(&mut header).ok()?;
    input.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

fn send(message: &Value) {
    let mut message = message.clone();
    message["jsonrpc"] = "2.0".into();
    send_text(&message.to_string());
}

fn send_text(body: &str) {
    let mut output = std::io::stdout().lock();
    // A stubborn server goes on when nobody listens.
    drop(write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush()));
}
