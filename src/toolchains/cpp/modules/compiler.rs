//! One run of clang over the overlaid text. All that it writes goes to a scratch folder in the store.

use std::fmt;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Demand, Sources, Store, layer};
use crate::text::Source;
use crate::toolchains::cpp::Unprepared;
use crate::toolchains::cpp::command::{Clang, Command};
use crate::toolchains::cpp::messages::{self, Level, Message};

const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

/// Else clang may start an assembler or a device's compiler, from a folder that the project names.
const ALONE: &[&str] = &["--offload-host-only", "-fintegrated-as"];

/// One compiler for each core, whatever the number of projects.
pub static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get)));

#[derive(Clone, Copy)]
pub enum Input<'a> {
    File(&'a Path),
    /// A file, with another text than it has for all other jobs.
    Changed(&'a Path, &'a Source),
    /// A header, as all that an empty unit includes.
    Alone(&'a Path),
    /// A header that the compiler finds on its own search path.
    Named(&'a str),
    /// A unit that is no file.
    Text(&'a str),
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) | Self::Changed(file, _) | Self::Alone(file) => file.display().fmt(formatter),
            Self::Named(name) => formatter.write_str(name),
            Self::Text(_) => formatter.write_str("the libraries"),
        }
    }
}

#[derive(Clone)]
pub struct Job<'a> {
    pub command: &'a Command,
    pub input: Input<'a>,
    pub language: &'a str,
    /// What to do with the input, and the flags that name BMIs.
    pub action: Vec<String>,
    pub product: Product,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    File,
    FileAndBmi,
    /// What it prints, also in spite of errors.
    Printed,
}

pub struct Ran {
    pub messages: Vec<Message>,
    /// `None` after an error.
    pub output: Option<Vec<u8>>,
    pub bmi_beside: Option<Vec<u8>>,
    /// `None` where a file was not found, and so the list would not say when to try again.
    pub read: Option<Vec<PathBuf>>,
}

impl<'a> Job<'a> {
    pub fn new(command: &'a Command, input: Input<'a>, language: &'a str, action: &[&str]) -> Self {
        Self {
            command,
            input,
            language,
            action: action.iter().map(|&it| it.to_owned()).collect(),
            product: Product::File,
        }
    }

    /// All that decides the result, apart from the text of files.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = self.command.all_flags();
        flags.extend(self.action.iter().cloned());
        flags.extend(["-x".to_owned(), self.language.to_owned()]);
        flags
    }

    pub async fn run(
        &self,
        clang: &Clang,
        sources: &Sources,
        store: &Store,
        demand: &Demand,
    ) -> Result<Ran, Unprepared> {
        if !self.command.is_clangs_language() {
            return Err(Unprepared::OtherLanguage);
        }
        let (site, scratch) = (&sources.site, store.scratch()?);
        let guest = |name: &str| site.launcher.to_guest(&scratch.path().join(name));
        let mut texts = sources.overlays.clone();
        if let Input::Changed(file, text) = self.input {
            texts.insert(file.to_owned(), Some(text.clone()));
        }
        let mut arguments = layer::flags(&texts, sources, store)?;
        arguments.extend(self.flags());
        arguments
            .extend(messages::FORM.iter().chain(ALONE).chain(&["-MD", "-MT", "read"]).map(|&flag| flag.to_owned()));
        arguments.extend(["-MF".to_owned(), guest("read"), "-o".to_owned()]);
        arguments.push(if self.product == Product::Printed { "-".to_owned() } else { guest("output") });
        arguments.extend((self.product == Product::FileAndBmi).then(|| format!("-fmodule-output={}", guest("bmi"))));
        let run = async |arguments: &[String]| {
            // A flag for each import can pass the 32,000 characters of a Windows command line.
            let quote = |word: &String| format!("\"{}\"\n", word.replace('\\', r"\\").replace('"', "\\\""));
            std::fs::write(scratch.path().join("flags"), arguments.iter().map(quote).collect::<String>())?;
            let run = site.launcher.command(&clang.program, [format!("@{}", guest("flags"))], &self.command.directory);
            tokio::time::timeout(TIME_LIMIT, run.output_giving_way(demand.end()))
                .await
                .map_err(|_| Unprepared::Interrupted(format!("clang ran for over {} s", TIME_LIMIT.as_secs())))?
                .map_err(|error| Unprepared::Interrupted(error.to_string()))
        };
        let input = |text: &str| std::fs::write(scratch.path().join("input"), text).map(|()| guest("input"));
        match self.input {
            Input::Named(name) => arguments.push(name.to_owned()),
            Input::Text(text) => arguments.push(input(text)?),
            Input::Alone(header) => {
                arguments.extend(["-Wno-empty-translation-unit", "-Xclang", "-include", "-Xclang"].map(String::from));
                arguments.extend([site.launcher.to_guest(header), input("")?]);
            }
            Input::File(file) | Input::Changed(file, _) if file.exists() => {
                arguments.push(site.launcher.to_guest(file))
            }
            // The driver refuses an input that is not on disk, but the front end does not.
            Input::File(file) | Input::Changed(file, _) => {
                arguments.extend(["-###".to_owned(), input("")?]);
                let plan = run(&arguments).await?;
                let plan = String::from_utf8_lossy(&plan.stderr);
                arguments = front_end_arguments(&plan, site.launcher.to_guest(file))
                    .ok_or_else(|| Unprepared::Interrupted(format!("clang refused its flags: {}", complaint(&plan))))?;
            }
        }
        let ended = run(&arguments).await?;
        let said = String::from_utf8_lossy(&ended.stderr);
        let locate = |named: &str| sources.real(site.locate(&self.command.directory, named));
        let mut messages = messages::read(&said, locate);
        for message in &mut messages {
            message.text = site.launcher.to_host_within(&message.text, site.boundary.root());
        }
        let has_crashed = ended.status.code() != Some(1) || said.contains("PLEASE submit a bug report");
        if !ended.status.success() && (has_crashed || !messages.iter().any(Message::is_error)) {
            return Err(Unprepared::Interrupted(format!("clang ended with {}: {}", ended.status, complaint(&said))));
        }
        let product = |name: &str| std::fs::read(scratch.path().join(name));
        let ours = site.real(scratch.path().parent().unwrap_or(scratch.path()));
        let read = product("read").ok().map(|rule| prerequisites(&String::from_utf8_lossy(&rule)));
        let read = read.map(|named| named.iter().map(|it| locate(it)).filter(|it| !it.starts_with(&ours)).collect());
        let output = match self.product {
            Product::Printed => messages.iter().all(|it| it.level < Level::Fatal).then_some(ended.stdout),
            Product::File | Product::FileAndBmi => ended.status.success().then(|| product("output")).transpose()?,
        };
        Ok(Ran { messages, bmi_beside: output.as_ref().and_then(|_| product("bmi").ok()), output, read })
    }
}

/// The arguments of the one job that `clang -###` prints, with another input.
fn front_end_arguments(plan: &str, input: String) -> Option<Vec<String>> {
    let words = shlex::split(plan.lines().find(|line| line.contains("\"-cc1\""))?)?;
    let [_program, arguments @ .., _input] = words.as_slice() else { return None };
    Some([arguments, &[input]].concat())
}

fn complaint(said: &str) -> &str {
    said.lines().find(|line| line.contains("error")).or(said.lines().next()).unwrap_or_default()
}

/// The files after the colon of a Make rule.
pub fn prerequisites(rule: &str) -> Vec<String> {
    let list = rule.split_once(": ").map_or("", |(_, list)| list).replace("\r\n", "\n");
    let list = list.replace("\\\n", " ").replace("\\#", "#").replace("$$", "$").replace("\\ ", "\0");
    list.lines().next().unwrap_or_default().split_ascii_whitespace().map(|name| name.replace('\0', " ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_make_rule_gives_paths_with_spaces_and_backslashes() {
        assert_eq!(prerequisites("read: /p\\ a/a\\#.cppm \\\r\n  C:\\inc\\$$b.h\n"), ["/p a/a#.cppm", r"C:\inc\$b.h"]);
    }
}
