//! What `go.mod` and `go.work` say of where import paths lead.

use std::path::{Path, PathBuf};

use crate::files::Boundary;
use crate::lsp::Version;

pub const GO_MOD: &str = "go.mod";
pub const GO_WORK: &str = "go.work";

#[derive(Debug, Default)]
pub struct Manifest {
    pub module: Option<String>,
    pub go: Option<Version>,
    /// Each module with its version.
    pub required: Vec<(String, String)>,
    /// Each module that a folder of the workspace stands in for.
    pub replaced: Vec<(String, PathBuf)>,
    /// The folders of a `go.work`.
    pub used: Vec<PathBuf>,
}

impl Manifest {
    pub fn parse(text: &str, folder: &Path, boundary: &Boundary) -> Self {
        let (mut manifest, mut block) = (Self::default(), None::<String>);
        let place = |named: &str| Some(boundary.resolve(folder.join(named)).ok()?.to_path_buf());
        for line in text.lines() {
            let code = line.split("//").next().unwrap_or_default().replace('\\', "/").replace('(', " ( ");
            let words: Vec<String> = block.iter().cloned().chain(shlex::split(&code).unwrap_or_default()).collect();
            match Vec::from_iter(words.iter().map(String::as_str))[..] {
                [verb, "("] => block = Some(verb.to_owned()),
                [_, ")"] => block = None,
                ["module", path] => manifest.module = Some(path.to_owned()),
                ["go", version] => manifest.go = Version::find(version),
                ["require", path, version] => manifest.required.push((path.to_owned(), version.to_owned())),
                ["use", named] => manifest.used.extend(place(named)),
                ["replace", path, .., "=>", named] => {
                    manifest.replaced.extend(place(named).map(|to| (path.to_owned(), to)))
                }
                _ => {}
            }
        }
        manifest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_count_alone_and_in_blocks() {
        let boundary = Boundary::new(&std::env::temp_dir(), &[]).unwrap();
        let text = "module \"a/b\" // c\r\ngo 1.24.1\nrequire(\n\td v1 // indirect\n)\nreplace (\n\td v1 => ./d\n\te => f v2\n)\n";
        let manifest = Manifest::parse(text, boundary.root(), &boundary);
        assert_eq!((manifest.module.as_deref(), manifest.go), (Some("a/b"), Version::find("1.24.1")));
        assert_eq!(manifest.required, [("d".to_owned(), "v1".to_owned())]);
        assert_eq!(manifest.replaced, [("d".to_owned(), boundary.root().join("d"))]);
    }
}
