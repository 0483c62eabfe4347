//! One run of the binary as a shell would start it, with pipes for its streams.

use std::io::Write;
use std::process::{Command, Stdio};

#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub code: i32,
    pub output: String,
    /// Standard error.
    pub remarks: String,
}

pub fn run(command: &mut Command, words: &[&str], input: &str) -> Ran {
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("dryfit starts");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let ended = child.wait_with_output().unwrap();
    let [output, remarks] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: ended.status.code().unwrap(), output, remarks }
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}{}", self.output, self.remarks);
        self
    }

    #[track_caller]
    pub fn is_silent(&self) -> &Self {
        assert_eq!((self.code, &*self.output, &*self.remarks), (0, "", ""));
        self
    }

    #[track_caller]
    pub fn prints(&self, words: &str) -> &Self {
        assert!(self.output.contains(words), "{words:?} is not in: {}", self.output);
        self
    }

    #[track_caller]
    pub fn remarks(&self, words: &str) -> &Self {
        assert!(self.remarks.contains(words), "{words:?} is not in: {}", self.remarks);
        self
    }
}
