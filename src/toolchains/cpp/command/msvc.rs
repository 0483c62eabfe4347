//! An MSVC or clang-cl command in the flags of clang's own driver, so that the rest knows one syntax. Pure.

use super::database::program_name;

/// Options with a value, joined or next, and what goes before that value. Longer names come first.
const VALUED: &[(&str, Option<&str>)] = &[
    ("external:I", Some("-isystem")),
    ("imsvc", Some("-isystem")),
    ("ifcOutput", Some("-fmodule-output=")),
    ("reference", Some("-fmodule-file=")),
    ("ifcSearchDir", None),
    ("ifcMap", None),
    ("stdIfcDir", None),
    ("scanDependencies", None),
    ("sourceDependencies:directives", None),
    ("sourceDependencies", None),
    ("headerUnit:angle", None),
    ("headerUnit:quote", None),
    ("headerUnit", None),
    ("Fo", Some("-o")),
    ("FI", Some("-include")),
    ("I", Some("-I")),
    ("D", Some("-D")),
    ("U", Some("-U")),
];

pub fn is_msvc(driver: &str, arguments: &[String]) -> bool {
    let name = program_name(driver);
    name == "cl" || name.starts_with("clang-cl") || arguments.iter().any(|argument| argument == "--driver-mode=cl")
}

/// Options that clang has no use for are left out. `is_source` tells a path such as `/Users/a.cpp` from an option.
pub fn translate(driver: &str, arguments: &[String], is_source: impl Fn(&str) -> bool) -> Vec<String> {
    let is_clang = program_name(driver) != "cl";
    let folder = driver.to_lowercase().replace('\\', "/");
    let targets = [("/arm64/cl", "aarch64"), ("/x86/cl", "i686")];
    let processor = targets.iter().find(|(end, _)| folder.contains(end)).map_or("x86_64", |(_, processor)| processor);
    let mut flags = vec![format!("--target={processor}-pc-windows-msvc")];
    let mut arguments = arguments.iter().take_while(|argument| !matches!(argument.as_str(), "--" | "/link" | "-link"));
    while let Some(argument) = arguments.next() {
        let Some(option) = argument.strip_prefix(['/', '-']).filter(|_| !is_source(argument)) else { continue };
        if let Some((name, flag)) = VALUED.iter().find(|(name, _)| option.starts_with(name)) {
            let joined = Some(&option[name.len()..]).filter(|value| !value.is_empty());
            let value = joined.or_else(|| arguments.next().map(String::as_str));
            flags.extend(flag.zip(value).map(|(flag, value)| format!("{flag}{value}")));
        } else if let Some(same) = equivalent(option, is_clang) {
            flags.extend(same.iter().map(|flag| (*flag).to_owned()));
        } else if let Some(standard) = option.strip_prefix("std:") {
            let standard = standard.replace("c++latest", "c++26").replace("clatest", "c23").replace("preview", "");
            flags.push(format!("-std={standard}"));
        } else if let Some(own) = option.strip_prefix("clang:") {
            flags.push(own.to_owned());
        } else if is_clang && is_clangs_own(argument) {
            flags.push(argument.clone());
            flags.extend(super::flags::takes_value(argument).then(|| arguments.next().cloned()).flatten());
        }
    }
    flags
}

fn equivalent(option: &str, is_clang: bool) -> Option<&'static [&'static str]> {
    Some(match option {
        "interface" | "internalPartition" => &["-xc++-module"],
        "TP" => &["-xc++"],
        "TC" => &["-xc"],
        "MD" => &["-fms-runtime-lib=dll"],
        "MDd" => &["-fms-runtime-lib=dll_dbg"],
        "MT" => &["-fms-runtime-lib=static"],
        "MTd" => &["-fms-runtime-lib=static_dbg"],
        "GR-" => &["-fno-rtti-data"],
        "J" => &["-funsigned-char"],
        "Zc:char8_t-" => &["-fno-char8_t"],
        "Zc:twoPhase-" => &["-fdelayed-template-parsing"],
        "permissive-" | "Zc:twoPhase" => &["-fno-delayed-template-parsing"],
        "openmp" => &["-fopenmp"],
        "arch:AVX" => &["-mavx"],
        "arch:AVX2" => &["-march=haswell"],
        "arch:AVX512" => &["-march=skylake-avx512"],
        "w" | "W0" => &["-w"],
        "W1" | "W2" | "W3" => &["-Wall"],
        "W4" | "Wall" => &["-Wall", "-Wextra"],
        // MSVC warns of other things than clang does.
        "WX" if is_clang => &["-Werror"],
        "WX" | "WX-" => &[],
        _ => return None,
    })
}

fn is_clangs_own(argument: &str) -> bool {
    ["-W", "-f", "-m", "-x", "-std=", "-Xclang", "--target="].iter().any(|start| argument.starts_with(start))
        && !argument.contains(':')
        || argument.starts_with("-fmodule-")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(driver: &str, line: &str) -> String {
        translate(driver, &winsplit::split(line), |argument| argument.ends_with(".ixx")).join(" ")
    }

    #[test]
    fn an_interface_keeps_its_meaning_and_loses_msvcs_own_files() {
        let line = r"/nologo /TP -DA /D B /IC:\inc -external:I lib /EHsc /std:c++latest /W4 /WX /interface
            /ifcOutput a.ifc /reference b=b.ifc /ifcSearchDir /Include /scanDependencies a.json /Foa.obj /c /Users/a.ixx";
        assert_eq!(
            translated(r"C:\VC\bin\Hostx64\x64\cl.exe", &line.replace('\n', " ")),
            "--target=x86_64-pc-windows-msvc -xc++ -DA -DB -IC:\\inc -isystemlib -std=c++26 -Wall -Wextra \
             -xc++-module -fmodule-output=a.ifc -fmodule-file=b=b.ifc -oa.obj"
        );
    }

    #[test]
    fn clang_cl_keeps_clangs_flags() {
        let flags = translated("clang-cl-22", "-Wno-unused /clang:-fno-rtti -fp:fast /WX -- a.cpp");
        assert_eq!(flags, "--target=x86_64-pc-windows-msvc -Wno-unused -fno-rtti -Werror");
    }
}
