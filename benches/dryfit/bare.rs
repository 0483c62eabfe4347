//! The floors: a language server with nothing in front of it, and a durable write.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// A server that checks one document, by the same recipe as dryfit's profile for it.
pub struct Bare {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    document: String,
    language: &'static str,
    version: u64,
}

impl Bare {
    pub fn start(command: &[&str], root: &Path, file: &str, language: &'static str) -> Self {
        let mut program = Command::new(command[0]);
        program.args(&command[1..]).current_dir(root).env("GO_TELEMETRY_CHILD", "2");
        let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let mut bare = Self { child, input, output, document: uri(&root.join(file)), language, version: 0 };
        let hello = json!({
            "processId": std::process::id(),
            "rootUri": uri(root),
            "workspaceFolders": [{"uri": uri(root), "name": "sample"}],
            "capabilities": {"textDocument": {
                "diagnostic": {"dynamicRegistration": true},
                "publishDiagnostics": {"versionSupport": true},
            }},
            "initializationOptions": {"pullDiagnostics": true, "diagnosticsTrigger": "Save", "diagnosticsDelay": "1h"},
        });
        bare.request("initialize", hello);
        bare.send(&json!({"method": "initialized", "params": {}}));
        bare
    }

    /// How many errors the server finds in this text.
    pub fn errors(&mut self, text: &str) -> usize {
        self.version += 1;
        let found = if self.language == "cpp" { self.published(text) } else { self.pulled(text) };
        found.as_array().unwrap().iter().filter(|diagnostic| diagnostic["severity"] == 1).count()
    }

    pub fn wait_for_log(&mut self, words: &str) {
        self.wait_for(|message| message["params"]["message"].as_str().is_some_and(|line| line.contains(words)));
    }

    fn pulled(&mut self, text: &str) -> Value {
        let document = json!({"uri": self.document, "version": self.version});
        if self.version == 1 {
            self.open(text);
        } else {
            let change = json!({"textDocument": document, "contentChanges": [{"text": text}]});
            self.send(&json!({"method": "textDocument/didChange", "params": change}));
        }
        self.request("textDocument/diagnostic", json!({"textDocument": document}))["items"].take()
    }

    /// The comment leaves clangd no preamble, which would hide errors in headers.
    fn published(&mut self, text: &str) -> Value {
        self.send(&json!({"method": "textDocument/didClose", "params": {"textDocument": {"uri": self.document}}}));
        self.open(&text.replacen("#include", "/**/#include", 1));
        let version = self.version;
        self.wait_for(|message| message["params"]["version"] == version)["params"]["diagnostics"].take()
    }

    fn open(&mut self, text: &str) {
        let document =
            json!({"uri": self.document, "languageId": self.language, "version": self.version, "text": text});
        self.send(&json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"id": self.version, "method": method, "params": params}));
        self.wait_for(|message| message.get("method").is_none())["result"].take()
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let headers = self.output.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
            let mut body = vec![0; length.expect("the server runs")];
            self.output.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
            if let Some(id) = message.get("id") {
                self.send(&json!({"id": id, "result": null}));
            }
        }
    }

    fn send(&mut self, message: &Value) {
        let mut message = message.clone();
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), ESCAPED))
}

/// Replaces a file so that a power cut leaves either text whole.
pub fn write_durably(path: &Path, text: &str) {
    let staged = path.with_extension("staged");
    let mut file = File::create(&staged).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file.sync_all().unwrap();
    fs::rename(staged, path).unwrap();
    File::open(path.parent().unwrap()).unwrap().sync_all().unwrap();
}

/// With tree-sitter as it comes, and one parser for each thread.
pub fn parse(grammar: impl Into<tree_sitter::Language>, text: impl AsRef<[u8]>) {
    thread_local!(static PARSER: std::cell::RefCell<tree_sitter::Parser> = Default::default());
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.into()).unwrap();
        parser.parse(text, None).unwrap();
    });
}
