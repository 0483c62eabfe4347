//! Reading the flags of a GCC or clang command. Pure.

/// Flags whose value may be the next argument.
#[rustfmt::skip]
const SEPARATE: &[&str] = &[
    "-D", "-U", "-I", "-F", "-B", "-L", "-l", "-o", "-x", "-u", "-z", "-T", "-MF", "-MT", "-MQ", "-MJ", "-arch",
    "-include", "-include-pch", "-imacros", "-iquote", "-isystem", "-isystem-after", "-idirafter", "-iframework",
    "-isysroot", "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-imultilib", "-cxx-isystem",
    "-stdlib++-isystem", "-ivfsoverlay", "-vfsoverlay", "-target", "-resource-dir", "--sysroot", "--param", "--config",
    "--output", "--std", "-Xclang", "-Xpreprocessor", "-Xlinker", "-Xassembler", "-Xanalyzer", "-mllvm", "-framework",
    "-wrapper", "-specs", "-dumpbase", "-dumpdir", "-aux-info", "--serialize-diagnostics", "-serialize-diagnostics",
    "-dependency-file", "-dependency-dot", "-gen-cdb-fragment-path", "-index-store-path", "-ccc-install-dir",
];

/// The starts of the flags that can change what a program means. All others choose outputs, tools or the linker.
#[rustfmt::skip]
const KEPT: &[&str] = &[
    "-D", "-U", "-I", "-F", "-W", "-O", "-f", "-m", "-i", "-arch", "-target", "--target=", "--sysroot", "-nostdinc",
    "-nostdlibinc", "-nobuiltininc", "-stdlib", "--stdlib=", "-cxx-isystem", "--gcc-toolchain=", "--gcc-install-dir=",
    "-pthread", "-pedantic", "--pedantic", "-ansi", "-undef", "-trigraphs", "--embed-dir=", "--include-directory=",
    "--system-header-prefix=", "--no-system-header-prefix=", "--cuda-path=", "--cuda-gpu-arch=", "-nocuda",
];

/// Starts among the kept ones that load code, write a file, change the form of messages, or are dryfit's to give.
#[rustfmt::skip]
const DROPPED: &[&str] = &[
    "-fplugin", "-fpass-plugin", "-fcas-", "-fdepscan", "-mllvm", "-mmlir", "-module", "-Wl,", "-Wa,", "-Wp,",
    "-Wfatal-errors", "-include-pch", "-index-", "-ivfsoverlay", "-fmodule", "-fno-module", "-fprebuilt-", "-fdeps-",
    "-fimplicit-module", "-fexperimental-modules", "-fpch-", "-fconcepts-diagnostics-depth", "-fdiagnostics-",
    "-fcolor-diagnostics", "-fansi-escape-codes", "-fmessage-length", "-ferror-limit", "-fmax-errors", "-fsyntax-only",
    "-ftime-", "-fproc-stat-report", "-fcrash-diagnostics", "-fsave-optimization-record", "-foptimization-record-",
    "-fprofile-", "-fcoverage-", "-ftest-coverage", "-fstack-usage", "-fdump-", "-fthin", "-fuse-ld", "-fdriver-only",
    "-fopenmp-targets", "-fsycl", "-foffload", "-fno-integrated", "-fix", "-fshow-", "-fno-show-", "-fcaret-",
];

/// Flags that pass their value on, where it could be anything.
const PASSING: &[&str] = &["-Xclang", "-Xpreprocessor"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// In order. Paths are left as written.
    pub kept: Vec<Flag>,
    pub standard: Option<String>,
    pub language: Option<String>,
    pub modular: bool,
    pub object: Option<String>,
    pub is_only_a_bmi: bool,
    pub module_output: Option<String>,
    pub module_files: Vec<(String, String)>,
    pub module_folders: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flag {
    Alone(String),
    Valued(String, String),
}

pub fn takes_value(flag: &str) -> bool {
    SEPARATE.contains(&flag) || flag.starts_with("-Xarch_")
}

impl Flags {
    pub fn read(arguments: &[String]) -> Self {
        let mut flags = Self::default();
        let (mut output, mut output_is_bmi, mut bmi_beside_output) = (None, false, false);
        for flag in paired(arguments) {
            match flag {
                Flag::Valued(name, value) if name == "-x" => {
                    flags.language = Some(if value == "cu" { "cuda".to_owned() } else { value })
                }
                Flag::Valued(name, value) if name == "-o" => output = Some(value),
                Flag::Valued(name, value) if name == "--std" => flags.standard = Some(value),
                Flag::Alone(flag) if flag == "--precompile" => output_is_bmi = true,
                Flag::Alone(flag) if flag == "-fmodule-output" => bmi_beside_output = true,
                Flag::Alone(flag) if flags.note(&flag) => {}
                flag if flag.is_kept() => flags.kept.push(flag),
                _ => {}
            }
        }
        (flags.object, flags.is_only_a_bmi) = (output.clone().filter(|_| !output_is_bmi), output_is_bmi);
        if output_is_bmi {
            flags.module_output = output;
        } else if bmi_beside_output {
            flags.module_output = output.and_then(|object| Some(format!("{}.pcm", object.rsplit_once('.')?.0)));
        }
        flags.modular |= output_is_bmi || bmi_beside_output || flags.language.as_deref() == Some("c++-module");
        flags
    }

    /// Takes in a flag about the standard or about modules, and tells whether it was one.
    fn note(&mut self, flag: &str) -> bool {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        match name {
            "-std" | "--std" => {
                self.standard = Some(value.to_owned());
                return true;
            }
            "-fmodule-output" => self.module_output = Some(value.to_owned()),
            "-fmodule-file" => self.module_files.extend(value.split_once('=').map(|(a, b)| (a.into(), b.into()))),
            "-fprebuilt-module-path" => self.module_folders.push(value.to_owned()),
            "-fmodules-ts" | "-fmodule-only" => {}
            _ => return false,
        }
        self.modular = true;
        true
    }
}

impl Flag {
    fn is_kept(&self) -> bool {
        let (Self::Alone(name) | Self::Valued(name, _)) = self;
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match self {
            Self::Valued(_, passed) if PASSING.contains(&name.as_str()) => {
                !takes_value(passed) && passed.starts_with("-f") && Self::Alone(passed.clone()).is_kept()
            }
            // clang would read the value as a response file.
            Self::Valued(_, value) if value.starts_with('@') => false,
            // clang looks for a configuration file that is named after the target.
            Self::Alone(target) | Self::Valued(_, target)
                if name.contains("-target") && target.contains(['/', '\\']) =>
            {
                false
            }
            _ => name == "-w" || (starts(KEPT) && !starts(DROPPED)),
        }
    }
}

/// Joins each flag with its value, and drops the input files.
fn paired(arguments: &[String]) -> Vec<Flag> {
    const JOINED: &[&str] = &["-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-x", "-o"];
    let mut flags = Vec::new();
    let mut arguments = unwrapped(arguments).into_iter().take_while(|argument| argument != "--");
    while let Some(argument) = arguments.next() {
        if takes_value(&argument) {
            flags.extend(arguments.next().map(|value| Flag::Valued(argument, value)));
        } else if let Some(name) = JOINED.iter().find(|name| argument.starts_with(**name)) {
            flags.push(Flag::Valued((*name).to_owned(), argument[name.len()..].to_owned()));
        } else if argument.starts_with('-') {
            flags.push(Flag::Alone(argument));
        }
    }
    flags
}

/// Turns `-Wp,-DA` and `-Xclang -include -Xclang a.h`, as CMake writes a precompiled header, into plain flags.
fn unwrapped(mut arguments: &[String]) -> Vec<String> {
    let mut plain = Vec::new();
    loop {
        arguments = match arguments {
            [first, flag, second, value, rest @ ..]
                if first == "-Xclang" && second == first && ["-include", "-isystem"].contains(&flag.as_str()) =>
            {
                plain.extend([flag.clone(), value.clone()]);
                rest
            }
            [argument, rest @ ..] => {
                let passed = argument.strip_prefix("-Wp,").into_iter().flat_map(|list| list.split(','));
                plain.push(argument.clone());
                plain.extend(passed.filter(|flag| flag.starts_with("-D") || flag.starts_with("-U")).map(String::from));
                rest
            }
            [] => return plain,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Flags {
        Flags::read(&shlex::split(line).unwrap())
    }

    fn kept(line: &str) -> String {
        let words = read(line).kept.into_iter().map(|flag| match flag {
            Flag::Alone(flag) => flag,
            Flag::Valued(name, value) => format!("{name} {value}"),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn outputs_and_inputs_go_and_meaning_stays() {
        let line = "-DA -D B -Iinc -O2 -g -MD -MT a.o -MF a.d -o a.o -c a.cpp -save-temps -ftime-trace -Wall -fno-rtti";
        assert_eq!(kept(line), "-DA -D B -I inc -O2 -Wall -fno-rtti");
    }

    #[test]
    fn no_spelling_of_a_plugin_survives() {
        for line in [
            "-fplugin=p.so -fplugin-arg-p-x -fpass-plugin=p.so",
            "-Xclang -load -Xclang p.so -Xclang -add-plugin -Xclang p",
            "-Xclang=-load -Xclang=p.so -Xclang -fpass-plugin=p.so",
            "-Xpreprocessor -load -Xpreprocessor p.so -Wp,-load,p.so",
            "-mllvm -load=p.so -Xarch_host -fplugin=p.so",
            "--target=./p -target ./p",
            "--config ./p.cfg --config=p.cfg -B tools -Btools -specs=p -wrapper p -I @p.rsp",
        ] {
            assert_eq!(kept(line), "", "{line}");
        }
    }

    #[test]
    fn a_precompiled_header_is_read_as_text() {
        assert_eq!(kept("-Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.hxx"), "-include p.hxx");
    }

    #[test]
    fn a_modmap_is_noted_and_never_passed_on() {
        let flags = read("-std=c++20 -x c++-module -fmodule-output=a.pcm -fmodule-file=geo:units=b.pcm -fdeps-file=x");
        assert!(flags.modular && flags.kept.is_empty());
        assert_eq!(flags.standard.as_deref(), Some("c++20"));
        assert_eq!(flags.module_output.as_deref(), Some("a.pcm"));
        assert_eq!(flags.module_files, [("geo:units".to_owned(), "b.pcm".to_owned())]);
    }

    #[test]
    fn a_bmi_may_be_named_by_the_output() {
        assert_eq!(read("--precompile -o a.pcm").module_output.as_deref(), Some("a.pcm"));
        assert_eq!(read("-fmodule-output -o d/a.o").module_output.as_deref(), Some("d/a.pcm"));
    }
}
