//! From the build's description to a command that clang understands, and that loads no code and writes no file.

mod clangd_config;
mod database;
mod flags;
#[cfg(test)]
mod fuzz;
mod gcc;
mod msvc;
mod precompiled;
mod refusals;
mod relocation;
mod table;
mod targets;
mod toolchain;
mod windows;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use database::{
    DATABASE, build_folders, find_database, has_database_at, is_configured_on_linux, other_databases, program_name,
    split, users_database,
};
pub use flags::takes_value;
pub use gcc::GccCommand;
pub use table::Commands;
pub use targets::FileSet;
pub use toolchain::{Clang, installed_driver, is_compiler};

use super::Caveat;

/// The flags that put a header before the source.
const FORCING: [&str; 2] = ["-include", "-imacros"];

/// How one file is compiled, apart from its modules. `driver` and `flags` hold paths as programs see them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Command {
    pub directory: PathBuf,
    pub driver: String,
    pub flags: Vec<String>,
    /// The value of `-std=`.
    pub standard: Option<String>,
    /// The value of `-x`, given or implied.
    pub language: String,
    pub search: Search,
    pub products: Products,
    /// Whether these are the build's very flags, for a clang of clangd's version.
    pub native: bool,
    /// The build's compiler is no clang.
    pub is_foreign: bool,
    pub caveats: Vec<Caveat>,
}

/// Where headers are looked for, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Search {
    pub quoted: Vec<PathBuf>,
    pub angled: Vec<PathBuf>,
    pub system: Vec<PathBuf>,
    /// The names given to `-include`.
    pub forced: Vec<String>,
}

/// The object file and the BMIs that the build itself writes and reads for a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Products {
    pub object: Option<PathBuf>,
    /// The command makes nothing to link.
    pub is_only_a_bmi: bool,
    pub output: Option<PathBuf>,
    pub imports: BTreeMap<String, PathBuf>,
    /// Folders that hold `NAME.pcm`.
    pub folders: Vec<PathBuf>,
}

impl Products {
    pub fn has_any_bmi(&self) -> bool {
        self.output.is_some() || !self.imports.is_empty() || !self.folders.is_empty()
    }
}

impl Command {
    pub fn is_cxx(&self) -> bool {
        self.language.contains("c++")
    }

    /// Whether the language is C++20 or later.
    pub fn allows_modules(&self) -> bool {
        let year = self.standard.as_deref().and_then(|standard| standard.split_once("++"));
        year.is_some_and(|(_, year)| year.starts_with(['2', '3']))
    }

    /// For any other, clang would start some other compiler.
    pub fn is_clangs_language(&self) -> bool {
        let own = ["c", "c++", "objective-c", "objective-c++", "cuda", "hip", "assembler", "assembler-with-cpp"];
        own.contains(&self.plain_language())
    }

    /// Whether an object file costs little more than the errors do. Another compiler's assembly may not suit clang.
    pub fn is_cheap_to_finish(&self) -> bool {
        let optimises = self.flags.iter().rfind(|flag| flag.starts_with("-O")).is_some_and(|level| level != "-O0");
        !optimises && !self.is_foreign && !self.language.ends_with("-header")
    }

    /// For a header that the unit includes.
    pub fn for_header(&self) -> Self {
        let language = format!("{}-header", self.plain_language());
        Self { language, products: Products::default(), ..self.clone() }
    }

    pub fn plain_language(&self) -> &str {
        self.language.trim_end_matches("-module").trim_end_matches("-header")
    }

    /// Drops the flag that forces this header in.
    pub fn unforce(&mut self, header: &str) {
        self.search.forced.retain(|forced| forced != header);
        if let Some(at) = self.flags.windows(2).position(|pair| FORCING.contains(&&*pair[0]) && pair[1] == header) {
            self.flags.drain(at..at + 2);
        }
    }

    /// The flags that decide which code is compiled and what is an error in it.
    pub fn meaning(&self) -> impl PartialEq {
        let is_idle =
            |flag: &&String| ["-O", "-g", "-fPI", "-fpi", "-fvisibility"].iter().any(|it| flag.starts_with(it));
        (Vec::from_iter(self.flags.iter().filter(|flag| !is_idle(flag))), &self.standard, &self.language)
    }

    pub fn all_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for (at, flag) in self.flags.iter().enumerate() {
            // The driver would take the build's precompiled header in place of this one, whatever its age.
            let is_forcing = flag == "-include" || (at > 0 && self.flags[at - 1] == "-include");
            flags.extend(is_forcing.then(|| "-Xclang".to_owned()).into_iter().chain([flag.clone()]));
        }
        flags.into_iter().chain(self.standard.iter().map(|standard| format!("-std={standard}"))).collect()
    }
}

/// What a file's extension says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    C,
    Cxx,
    Interface,
    /// A `.h`, which may be either language.
    Header,
    CxxHeader,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "c" => Self::C,
            "cpp" | "cc" | "cxx" | "c++" | "C" | "CPP" => Self::Cxx,
            "cppm" | "ixx" | "ccm" | "cxxm" | "c++m" | "mpp" | "mxx" => Self::Interface,
            "h" | "inc" => Self::Header,
            "hpp" | "hh" | "hxx" | "h++" | "H" | "ipp" | "tpp" | "inl" | "tcc" => Self::CxxHeader,
            _ => return None,
        })
    }

    pub fn is_header(self) -> bool {
        matches!(self, Self::Header | Self::CxxHeader)
    }
}

/// How many leading components two paths share.
pub fn closeness(left: &Path, right: &Path) -> usize {
    left.components().zip(right.components()).take_while(|(left, right)| left == right).count()
}
