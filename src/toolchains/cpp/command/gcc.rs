//! A GCC's own command for a file, with only the flags that are known to load no code and to write no file.

use std::path::{Path, PathBuf};

use super::FileKind;
use super::database::Entry;
use super::flags::{Flag, Flags};
use super::table::implied_language;
use crate::toolchains::cpp::site::Site;

/// Those whose value is a place to read.
const READING: [&str; 7] = ["-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-isysroot"];
const PLAIN: [&str; 9] = ["-D", "-U", "-W", "-O", "-m", "-nostdinc", "-pthread", "-pedantic", "--pedantic"];
/// How the names begin, after `-f` or `-fno-`, of the flags that only choose a dialect or how code is made.
const DIALECT: &str = "PIC PIE pic pie abi- access-control aligned-new asm asynchronous-unwind builtin cf-protection \
    char8_t common concepts constexpr- coroutines data-sections delete-null dollars elide- exceptions extended-identifiers \
    fast-math finite-math fp-contract freestanding function-sections gnu-keywords gnu89-inline hosted implicit-templates \
    inline lax-vector math-errno ms-extensions nonansi omit-frame openmp operator-names optimize-sibling pack-struct \
    permissive plt rtti sanitize= semantic-interposition short- signed- single-precision sized-deallocation stack-clash \
    stack-protector strict- template-depth threadsafe-statics trapv tree- trivial-auto unroll- unsigned- unwind-tables \
    use-cxa-atexit visibility wrapv";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GccCommand {
    pub driver: String,
    pub directory: PathBuf,
    pub language: String,
    /// Each with the place that follows it, if it takes one.
    pub flags: Vec<(String, Option<PathBuf>)>,
}

impl GccCommand {
    /// `None` for a language whose compiler is neither that of C nor that of C++, and for modules.
    pub(super) fn of(site: &Site, entry: &Entry, file: &Path) -> Option<Self> {
        let read = Flags::read(&entry.arguments);
        let language = read.language.unwrap_or_else(|| implied_language(&entry.driver, &entry.file).to_owned());
        let is_cxx = matches!(FileKind::of(file), Some(FileKind::Cxx | FileKind::CxxHeader | FileKind::Interface));
        if !(language == "c++" || (language == "c" && !is_cxx)) {
            return None;
        }
        let place = |named: &str| Some(site.real(&site.locate(&entry.directory, named)));
        let kept = |flag| match flag {
            // That of the driver would also choose its specs.
            Flag::Valued(name, named) if name == "--sysroot" => Some(vec![("-isysroot".to_owned(), place(&named))]),
            Flag::Alone(flag) if flag.starts_with("--sysroot=") => Some(vec![("-isysroot".into(), place(&flag[10..]))]),
            // A forced header may lie on the search path.
            Flag::Valued(name, named) if super::FORCING.contains(&&*name) && !place(&named)?.is_file() => {
                Some(vec![(name, None), (named, None)])
            }
            Flag::Valued(name, named) if READING.contains(&&*name) => Some(vec![(name, place(&named))]),
            Flag::Valued(name, value) => ["-D", "-U"].contains(&&*name).then(|| vec![(name + &value, None)]),
            Flag::Alone(flag) => is_harmless(&flag).then(|| vec![(flag, None)]),
        };
        let standard = read.standard.map(|standard| (format!("-std={standard}"), None));
        let flags = read.kept.into_iter().filter_map(kept).flatten().chain(standard).collect();
        Some(Self { driver: entry.driver.clone(), directory: site.real(&entry.directory), language, flags })
    }

    pub fn fails_on_warnings(&self) -> bool {
        self.flags.iter().any(|(flag, _)| flag.starts_with("-Werror") || flag.ends_with("pedantic-errors"))
    }
}

fn is_harmless(flag: &str) -> bool {
    let dialect = flag.strip_prefix("-fno-").or(flag.strip_prefix("-f"));
    let is_known = PLAIN.iter().any(|start| flag.starts_with(start))
        || ["-w", "-ansi", "-undef", "-trigraphs"].contains(&flag)
        || dialect.is_some_and(|name| DIALECT.split(' ').any(|start| name.starts_with(start)));
    // Some targets read a specs file that is named after the processor.
    is_known && (flag.starts_with("-D") || !flag.contains(['/', '\\', '%']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_flags_reach_gcc() {
        let (_scratch, site) = Site::with_files(&[]);
        let line = "-D A=/b -Wall -Werror -O2 -fno-rtti -std=c89 -wrapper w -B x -Bx -specs=s --specs=s -fplugin=p -iplugindir=p \
            -fmodule-mapper=|m -fopt-info=o -fdump-tree-all -fcompare-debug=-Bx -Wa,-x -Wp,-MD,d -mmcu=../s -save-temps -o a.o";
        let (directory, arguments) = (site.boundary.root().to_owned(), shlex::split(line).unwrap());
        let entry =
            Entry { file: directory.join("a.c"), directory, driver: "gcc".into(), arguments, ..Entry::default() };
        let flags = GccCommand::of(&site, &entry, &entry.file).unwrap().flags;
        let flags = Vec::from_iter(flags.into_iter().map(|(flag, _)| flag));
        assert_eq!(flags.join(" "), "-DA=/b -Wall -Werror -O2 -fno-rtti -std=c89");
    }
}
