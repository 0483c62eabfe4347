use serde_json::json;

use super::flags::{Flag, Flags};
use super::{find_database, msvc};
use crate::fuzz;
use crate::toolchains::cpp::site::Site;

const COMMANDS: &[&str] = &[
    "ccache c++ -std=c++20 '-DA=x y' -I inc -Xclang -load -Xclang p.so -fplugin=q.so -Wp,-MD,a.d @a.modmap -o a.o -c a.cpp",
    "C:\\VC\\cl.exe /std:c++latest /IC:\\inc \"/DA=x y\" /interface /ifcOutput a.ifc /reference m=m.ifc @a.modmap /TP a.ixx",
    "g++ -fmodules-ts -fmodule-mapper=a.modmap -MD -MF a.d -Xpreprocessor -include -Xpreprocessor b.h -x c++ a.cpp",
    "-x c++-module\n-fmodule-output=\"a b.pcm\"\n-fmodule-file=geo:units=geo-units.pcm\n@a.modmap\n",
    "$root .\ngeo CMakeFiles/geo.gcm\ngeo:units CMakeFiles/geo-units.gcm\n",
];

/// The input serves as the command and as its modmap.
#[test]
fn no_command_or_modmap_gets_a_plugin_or_an_output_through() {
    let (_scratch, site) = Site::with_files(&[]);
    let root = site.boundary.root();
    fuzz::run(COMMANDS, |text| {
        let entry = |command: &str| json!({"directory": ".", "file": "a.cpp", "command": command});
        let database = json!([entry(text), entry("c++ @a.modmap"), entry("g++ -fmodule-mapper=a.modmap")]);
        std::fs::write(root.join("compile_commands.json"), database.to_string()).unwrap();
        std::fs::write(root.join("a.modmap"), text).unwrap();
        for entry in find_database(&site, root, None, None).read(&site, root, &mut Vec::new()).unwrap_or_default() {
            let translated = msvc::translate(&entry.driver, &entry.arguments, |word| word == "a.cpp");
            for flag in [entry.arguments, translated].iter().flat_map(|arguments| Flags::read(arguments).kept) {
                let (Flag::Alone(name) | Flag::Valued(name, _)) = &flag;
                let is_unsafe =
                    |word: &str| ["-fplugin", "-load", "-o", "-M", "@"].iter().any(|it| word.starts_with(it));
                let passes_unsafe =
                    matches!(&flag, Flag::Valued(name, value) if name.starts_with("-X") && is_unsafe(value));
                assert!(!is_unsafe(name) && !passes_unsafe, "{flag:?}");
            }
        }
    });
}
