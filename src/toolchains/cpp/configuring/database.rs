//! A compile database for a project that has none, or an outdated one. It is made in the mirror, and names the
//! workspace's own files.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::cmake::{CmakeRun, LISTS, Step};
use super::make::{Compilation, compilations};
use crate::error::Error;
use crate::judges::{Stage, find_program, tail};
use crate::process::Transcript;
use crate::toolchains::cpp::command::{DATABASE, split};

/// What it was made from.
const PREMISE: &str = "dryfit-premise";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Cmake,
    Meson,
    Make,
}

impl System {
    pub fn of(root: &Path) -> Option<Self> {
        let marks = [(LISTS, Self::Cmake), ("meson.build", Self::Meson)];
        let marks = marks.into_iter().chain(["GNUmakefile", "makefile", "Makefile"].map(|name| (name, Self::Make)));
        marks.into_iter().find(|(name, _)| root.join(name).is_file()).map(|(_, system)| system)
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Cmake => "cmake",
            Self::Meson => "meson",
            Self::Make => "make",
        }
    }
}

/// Gives its folder. It is made again only for another `premise`. `users` is the user's build folder.
pub async fn provide(
    stage: &Stage<'_>,
    (system, root): (System, &Path),
    users: Option<PathBuf>,
    premise: &str,
) -> Result<PathBuf, Error> {
    let (folder, name, launcher) =
        (stage.products(&format!("{}-database", system.program()), root), system.program(), stage.launcher());
    let unwritable = |cause: io::Error| Error::Unjudgeable(format!("{} cannot be written: {cause}", folder.display()));
    if std::fs::read_to_string(folder.join(PREMISE)).is_ok_and(|known| known == premise) {
        return Ok(folder);
    }
    std::fs::write(folder.join(PREMISE), "").map_err(unwritable)?;
    let program = find_program(launcher, &[], name, "install it").await.map_err(Error::Unjudgeable)?;
    let transcript = match system {
        System::Cmake => CmakeRun::new(root, users, Step::Configure).configure(stage, &program, &folder).await?,
        System::Meson => {
            let again = folder.join("build.ninja").is_file().then_some("--reconfigure");
            let words = ["setup", "--wrap-mode=nodownload", &launcher.to_guest(&folder)].map(String::from);
            stage.run(stage.command(&program, words.into_iter().chain(again.map(String::from)), root)).await?
        }
        System::Make => {
            // Autoconf's Makefile would be made anew without end.
            let always = (!root.join("config.status").exists()).then_some("-B");
            stage
                .run(stage.command(&program, ["-n", "-k", "-w"].into_iter().chain(always), root).env("LC_ALL", "C"))
                .await?
        }
    };
    let found = match system {
        System::Make => compilations(&transcript.stdout, &stage.named(root).replace('\\', "/")),
        _ if transcript.status.success() => recorded(&folder),
        _ => Vec::new(),
    };
    if found.is_empty() {
        let said = tail(&Transcript { stdout: String::new(), ..transcript });
        let said = Vec::from_iter(stage.mapped_back(&said).split_whitespace().take(60).map(str::to_owned)).join(" ");
        return Err(Error::Unjudgeable(format!("{name} gave no compile database ({said})")));
    }
    write(stage, &folder, found).and_then(|()| std::fs::write(folder.join(PREMISE), premise)).map_err(unwritable)?;
    Ok(folder)
}

fn recorded(folder: &Path) -> Vec<Compilation> {
    let records: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join(DATABASE)).unwrap_or_default()).unwrap_or_default();
    let compilation = |record: &Value| {
        let text = |key: &str| record[key].as_str().map(str::to_owned);
        let directory = text("directory")?;
        let listed = || serde_json::from_value(record["arguments"].clone()).ok();
        let arguments = text("command").and_then(|line| split(&line, !directory.starts_with('/'))).or_else(listed)?;
        Some(Compilation { directory, file: text("file")?, arguments })
    };
    records.iter().filter_map(compilation).collect()
}

/// Also mends the generated files that name sources, such as a precompiled header's.
fn write(stage: &Stage<'_>, folder: &Path, found: Vec<Compilation>) -> io::Result<()> {
    let (mirror, launcher) = (stage.mirror, stage.launcher());
    let [tree, top] = [&mirror.tree, &mirror.top].map(|path| launcher.to_guest(path).replace('\\', "/"));
    // Meson names the sources from its own folder, which lies beside the tree's.
    let beside =
        format!("../{}", mirror.tree.strip_prefix(&mirror.folder).unwrap_or(&mirror.tree).display()).replace('\\', "/");
    let led_back = |text: &str| {
        let has_backslashes = cfg!(windows) && launcher.place().is_none();
        let text = if has_backslashes { text.replace(&tree.replace('/', "\\"), &tree) } else { text.to_owned() };
        text.replace(&beside, &tree).replace(&tree, &top)
    };
    let record = |Compilation { directory, file, arguments }: Compilation| {
        let arguments = Vec::from_iter(arguments.iter().map(|word| led_back(word)));
        json!({"directory": led_back(&directory), "file": led_back(&file), "arguments": arguments})
    };
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        let name = entry.file_name().to_string_lossy();
        if (name.ends_with(".rsp") || ["cmake_pch.", "unity_"].iter().any(|start| name.starts_with(start)))
            && let Ok(text) = std::fs::read_to_string(entry.path())
        {
            std::fs::write(entry.path(), led_back(&text))?;
        }
    }
    std::fs::write(folder.join(DATABASE), Value::from_iter(found.into_iter().map(record)).to_string())
}
