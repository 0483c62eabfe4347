//! One run of clang over the overlaid text. All that it writes goes to a scratch folder in the store.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use tokio::sync::Semaphore;

use super::{Sources, Store, layer};
use crate::text::Position;
use crate::toolchains::cpp::command::{Clang, Command};
use crate::toolchains::cpp::{CompilerError, Unprepared};

const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

/// One compiler for each core, whatever the number of projects.
pub static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get)));

static ERROR_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:(.+?):(\d+):(\d+): |[^ ]+: )?(?:fatal )?error: (.*)$").expect("a valid pattern"));

pub enum Input<'a> {
    File(&'a Path),
    /// A header that the compiler finds on its own search path.
    Named(&'a str),
}

pub struct Job<'a> {
    pub command: &'a Command,
    pub input: Input<'a>,
    pub language: &'a str,
    /// What to do with the input, and the flags that name BMIs.
    pub action: Vec<String>,
}

pub enum Ran {
    Made { output: Vec<u8>, read: Vec<PathBuf>, warned: bool },
    Failed { first: CompilerError, others: Vec<CompilerError> },
}

impl Job<'_> {
    /// All that decides the result, apart from the text of files.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = self.command.all_flags();
        if !self.command.native {
            // The build's compiler warns of other things, and may well accept what this one does not like.
            flags.retain(|flag| !flag.starts_with("-Werror"));
        }
        flags.extend(self.action.iter().cloned());
        flags.extend(["-x".to_owned(), self.language.to_owned()]);
        flags
    }

    pub async fn run(&self, clang: &Clang, sources: &Sources, store: &Store) -> Result<Ran, Unprepared> {
        let (site, scratch) = (&sources.site, store.scratch()?);
        let guest = |name: &str| site.launcher.to_guest(&scratch.path().join(name));
        let mut arguments = layer::flags(sources.overlays.keys(), sources, store)?;
        arguments.extend(self.flags());
        arguments.extend(["-fno-crash-diagnostics", "-fno-caret-diagnostics", "-MD", "-MT", "read"].map(String::from));
        arguments.extend(["-MF".to_owned(), guest("read"), "-o".to_owned(), guest("output")]);
        let run = async |arguments: &[String]| {
            // A flag for each import can pass the 32,000 characters of a Windows command line.
            let quote = |word: &String| format!("\"{}\"\n", word.replace('\\', r"\\").replace('"', "\\\""));
            std::fs::write(scratch.path().join("flags"), arguments.iter().map(quote).collect::<String>())?;
            let run = site.launcher.command(&clang.program, [format!("@{}", guest("flags"))], &self.command.directory);
            tokio::time::timeout(TIME_LIMIT, run.output())
                .await
                .map_err(|_| Unprepared::Interrupted(format!("clang ran for over {} s", TIME_LIMIT.as_secs())))?
                .map_err(|error| Unprepared::Interrupted(error.to_string()))
        };
        match self.input {
            Input::Named(name) => arguments.push(name.to_owned()),
            Input::File(file) if file.exists() => arguments.push(site.launcher.to_guest(file)),
            // The driver refuses an input that is not on disk, but the front end does not.
            Input::File(file) => {
                std::fs::write(scratch.path().join("input"), "")?;
                arguments.extend(["-###".to_owned(), guest("input")]);
                let plan = run(&arguments).await?;
                let plan = String::from_utf8_lossy(&plan.stderr);
                arguments = front_end_arguments(&plan, site.launcher.to_guest(file))
                    .ok_or_else(|| Unprepared::Interrupted(format!("clang refused its flags: {}", complaint(&plan))))?;
            }
        }
        let output = run(&arguments).await?;
        let said = String::from_utf8_lossy(&output.stderr);
        let locate = |named: &str| site.real(&site.locate(&self.command.directory, named));
        if output.status.success() {
            let rule = std::fs::read(scratch.path().join("read"))?;
            let named = prerequisites(&String::from_utf8_lossy(&rule));
            let ours = site.real(scratch.path().parent().unwrap_or(scratch.path()));
            let read = named.iter().map(|name| locate(name)).filter(|path| !path.starts_with(&ours)).collect();
            let output = std::fs::read(scratch.path().join("output"))?;
            return Ok(Ran::Made { output, read, warned: !said.is_empty() });
        }
        let mut errors = faults_in(&said, locate, self.own_file()).into_iter();
        let crashed = output.status.code() != Some(1) || said.contains("PLEASE submit a bug report");
        let Some(first) = errors.next().filter(|_| !crashed) else {
            return Err(Unprepared::Interrupted(format!("clang ended with {}: {}", output.status, complaint(&said))));
        };
        Ok(Ran::Failed { first, others: errors.collect() })
    }

    fn own_file(&self) -> &Path {
        match self.input {
            Input::File(file) => file,
            Input::Named(name) => Path::new(name),
        }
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
fn prerequisites(rule: &str) -> Vec<String> {
    let list = rule.split_once(':').map_or("", |(_, list)| list).replace("\r\n", "\n");
    let list = list.replace("\\\n", " ").replace("\\#", "#").replace("$$", "$").replace("\\ ", "\0");
    list.split_ascii_whitespace().map(|name| name.replace('\0', " ")).collect()
}

/// An error without a place is put at the start of `own_file`.
fn faults_in(said: &str, locate: impl Fn(&str) -> PathBuf, own_file: &Path) -> Vec<CompilerError> {
    let error = |found: regex::Captures| {
        let from_zero = |group| found.get(group).and_then(|it| it.as_str().parse::<u32>().ok()?.checked_sub(1));
        CompilerError {
            file: found.get(1).map_or_else(|| own_file.to_owned(), |file| locate(file.as_str())),
            position: Position { line: from_zero(2).unwrap_or(0), character: from_zero(3).unwrap_or(0) },
            message: found[4].to_owned(),
        }
    };
    said.lines().filter_map(|line| ERROR_LINE.captures(line)).map(error).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_make_rule_gives_paths_with_spaces_and_backslashes() {
        assert_eq!(prerequisites("read: /p\\ a/a\\#.cppm \\\r\n  C:\\inc\\$$b.h\n"), ["/p a/a#.cppm", r"C:\inc\$b.h"]);
    }

    #[test]
    fn errors_are_read_with_their_places() {
        let said = "In file included from a.cppm:2:\nC:\\p (1)\\b.h:3:7: error: no: x\nb.h:1:1: note: here\n\
                    b.h:4:1: warning: error: no\nclang++: error: unknown flag\n2 errors generated.\n";
        let errors = faults_in(said, |name| name.into(), Path::new("a.cppm"));
        let read: Vec<_> =
            errors.iter().map(|it| (it.file.to_str().unwrap(), it.position.line, &*it.message)).collect();
        assert_eq!(read, [(r"C:\p (1)\b.h", 2, "no: x"), ("a.cppm", 0, "unknown flag")]);
    }
}
