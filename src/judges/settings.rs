//! Reading `dryfit.toml`. Pure.

use std::ops::Range;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use toml::Spanned;

const VERSION: i64 = 1;

/// A `[[judge]]`.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    /// Over paths from the root.
    pub files: GlobSet,
    pub program: String,
    pub arguments: Vec<String>,
}

#[derive(Debug)]
pub struct Mistake {
    pub bytes: Range<usize>,
    /// From 1.
    pub line: usize,
    pub message: String,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    judge: Vec<WrittenJudge>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenJudge {
    name: Spanned<String>,
    files: Spanned<Vec<Spanned<String>>>,
    command: Spanned<Vec<String>>,
}

pub fn read(text: &str) -> Result<Vec<Declared>, Mistake> {
    let mistake = |bytes: Range<usize>, message: &str| {
        let line = text.get(..bytes.start).unwrap_or_default().matches('\n').count() + 1;
        Mistake { bytes, line, message: message.to_owned() }
    };
    let unreadable = |error: toml::de::Error| mistake(error.span().unwrap_or_default(), error.message());
    let Versioned { version } = toml::from_str(text).map_err(unreadable)?;
    if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
        let message = format!("it has version {}, and this dryfit reads version {VERSION}", version.get_ref());
        return Err(mistake(version.span(), &message));
    }
    let mut declared = Vec::<Declared>::new();
    for WrittenJudge { name, files, command } in toml::from_str::<Written>(text).map_err(unreadable)?.judge {
        if name.get_ref().trim().is_empty() || name.get_ref().contains(char::is_control) {
            return Err(mistake(name.span(), "`name` must be one line of text"));
        } else if declared.iter().any(|earlier| earlier.name == *name.get_ref()) {
            return Err(mistake(name.span(), "an earlier judge has this name"));
        } else if files.get_ref().is_empty() {
            return Err(mistake(files.span(), "`files` needs a pattern, such as \"**/*.java\""));
        }
        let Some((program, arguments)) = command.get_ref().split_first().filter(|(program, _)| !program.is_empty())
        else {
            return Err(mistake(command.span(), "`command` needs a program, as in [\"make\", \"check\"]"));
        };
        let mut patterns = GlobSetBuilder::new();
        for pattern in files.get_ref() {
            let written = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
            if written.is_empty() || written.starts_with(['/', '!']) || written.split('/').any(|part| part == "..") {
                return Err(mistake(pattern.span(), "a pattern names files below the root, such as \"src/**\""));
            }
            let glob = GlobBuilder::new(written).literal_separator(true).build();
            patterns.add(glob.map_err(|error| mistake(pattern.span(), &error.to_string()))?);
        }
        let files = patterns.build().map_err(|error| mistake(files.span(), &error.to_string()))?;
        declared.push(Declared {
            name: name.into_inner(),
            files,
            program: program.clone(),
            arguments: arguments.into(),
        });
    }
    Ok(declared)
}

#[cfg(test)]
mod tests {
    use super::read;

    const GOOD: &str = "version = 1\n[[judge]]\nname = 'a'\nfiles = ['**/*.x']\ncommand = ['b', 'c']\n";

    #[test]
    fn each_mistake_is_named_with_its_line() {
        assert_eq!(read(GOOD).unwrap()[0].arguments, ["c"]);
        for (old, new, line, word) in [
            ("= 1", "= 2\nlater = 1", 1, "version 2"),
            ("[[judge]]", "[[judges]]", 2, "judges"),
            ("name", "nmae", 3, "nmae"),
            ("'a'", "''", 3, "name"),
            ("'**/*.x'", "", 4, "pattern"),
            ("**/*.x", "[", 4, "["),
            ("**/*.x", "../a", 4, "below the root"),
            ("['b', 'c']", "'b c'", 5, "sequence"),
            ("['b', 'c']", "[]", 5, "program"),
            ("command = ['b', 'c']", "", 2, "command"),
            ("'c']\n", "'c']\n[[judge]]\nname = 'a'\nfiles = []\ncommand = []", 7, "earlier"),
        ] {
            let mistake = read(&GOOD.replace(old, new)).unwrap_err();
            assert!(mistake.line == line && mistake.message.contains(word), "{new}: {mistake:?}");
        }
    }
}
