//! Reading a repository's history, by commands of git's that run no program of its configuration and write nothing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use sha1::Digest;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::error::Error;
use crate::files::{Boundary, MAX_FILE_BYTES, top_of};
use crate::process::{Command, Launcher};

const SUBMODULE: &str = "160000";
const LINK: &str = "120000";
/// A hook of git's own has them set for its repository, and for a commit under way.
const NOT_PASSED_ON: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// One checkout.
#[derive(Clone)]
pub struct Git {
    launcher: Launcher,
    program: PathBuf,
    pub top: PathBuf,
}

/// The id of each file, by its absolute path.
#[derive(Default)]
pub struct Tree {
    pub files: HashMap<PathBuf, String>,
    pub submodules: Vec<(PathBuf, String)>,
}

impl Git {
    /// That of the checkout which holds the path.
    pub async fn around(path: &Path, boundary: &Boundary) -> Result<Self, Error> {
        let top = top_of(path).ok_or_else(|| Error::Refused(format!("{} is in no git checkout", path.display())))?;
        let launcher = Launcher::native(boundary);
        let program = launcher.find(&["git"]).await.ok().flatten();
        let program =
            program.ok_or_else(|| Error::Refused("git was not found outside the workspace; install it".to_owned()))?;
        Ok(Self { launcher, program, top: top.to_owned() })
    }

    /// The id of a commit. `None` where there is none of that name.
    pub async fn commit(&self, revision: &str) -> Result<Option<String>, Error> {
        let words = ["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
        Ok(self.run(&words).await?.map(|id| id.trim().to_owned()))
    }

    /// Empty for a revision that does not exist.
    pub async fn tree(&self, revision: &str) -> Tree {
        self.tree_of(revision, &[]).await.unwrap_or_default()
    }

    /// Only of these files, unless there are none.
    pub async fn tree_of(&self, revision: &str, files: &[&str]) -> Result<Tree, Error> {
        let listing = self.run(&[&["ls-tree", "-r", "-z", revision, "--"], files].concat()).await?.unwrap_or_default();
        let mut tree = Tree::default();
        for (facts, name) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
            let (path, id) = (self.path_of(name), facts.rsplit(' ').next().unwrap_or_default().to_owned());
            match facts.split(' ').next() {
                Some(SUBMODULE) => tree.submodules.push((path, id)),
                Some(LINK) => {}
                _ => drop(tree.files.insert(path, id)),
            }
        }
        Ok(tree)
    }

    /// The newest entries of a reference's log: each commit, with its time and what led to it.
    pub async fn log(&self, reference: &str, length: usize) -> Vec<String> {
        let (limit, format) = (format!("--max-count={length}"), "--format=%H %gd %gs");
        let words = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", format, &limit, reference, "--"];
        self.run(&words).await.ok().flatten().unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The files that a sparse checkout leaves out.
    pub async fn absent_files(&self) -> Result<HashSet<PathBuf>, Error> {
        let listing = self.run(&["ls-files", "-t", "-z"]).await?.unwrap_or_default();
        Ok(listing.split('\0').filter_map(|entry| entry.strip_prefix("S ")).map(|name| self.path_of(name)).collect())
    }

    /// `None` for one that is too large, or that a partial clone lacks.
    pub async fn contents(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>, Error> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut child = self.command(&["cat-file", "--batch"]).spawn().map_err(failed)?;
        let (mut output, mut contents) = (BufReader::new(&mut child.stdout), Vec::new());
        for id in ids {
            let mut heading = String::new();
            child.stdin.write_all(format!("{id}\n").as_bytes()).await.map_err(failed)?;
            child.stdin.flush().await.map_err(failed)?;
            output.read_line(&mut heading).await.map_err(failed)?;
            let size = heading.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
            let mut content = Vec::new();
            (&mut output).take(size.map_or(0, |size| size + 1)).read_to_end(&mut content).await.map_err(failed)?;
            contents.push(content.pop().filter(|_| size <= Some(MAX_FILE_BYTES)).map(|_| content));
        }
        Ok(contents)
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.top.iter().chain(name.split('/').map(AsRef::as_ref)).collect()
    }

    /// `None` where git answers no, as opposed to failing.
    async fn run(&self, words: &[&str]) -> Result<Option<String>, Error> {
        let output = self.command(words).output().await.map_err(failed)?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned())),
            Some(1) => Ok(None),
            _ => Err(failed(String::from_utf8_lossy(&output.stderr).trim())),
        }
    }

    fn command(&self, words: &[&str]) -> Command {
        let words = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"].iter().chain(words);
        let variables = std::env::vars_os().filter(|(name, _)| !NOT_PASSED_ON.iter().any(|it| name == it));
        let command = self.launcher.command(&self.program, words, &self.top).inheriting(variables.collect());
        // A partial clone would fetch what it lacks, by a program that its configuration names.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none")
    }
}

/// Whether git would store this content under that id, with or without its carriage returns. `None` stands for no file.
pub fn is_stored_as(content: Option<&[u8]>, id: Option<&String>) -> bool {
    let (Some(content), Some(id)) = (content, id) else { return content.is_none() && id.is_none() };
    let has_id = |content: &[u8]| {
        let heading = format!("blob {}\0", content.len());
        let digest = match id.len() {
            40 => sha1::Sha1::new().chain_update(heading).chain_update(content).finalize().to_vec(),
            _ => sha2::Sha256::new().chain_update(heading).chain_update(content).finalize().to_vec(),
        };
        *id == String::from_iter(digest.iter().map(|byte| format!("{byte:02x}")))
    };
    let is_kept = |at: &usize| !content[*at..].starts_with(b"\r\n");
    has_id(content)
        || (content.contains(&b'\r')
            && has_id(&Vec::from_iter((0..content.len()).filter(is_kept).map(|at| content[at]))))
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Refused(format!("git failed: {cause}"))
}
