use crate::fuzz;
use crate::lsp::path_of;
use crate::process::PathMap;

const PATHS: &[&str] = &[
    r"E:\año 1\a.cpp",
    r"\\?\UNC\wsl$\Ubuntu\usr\a.h",
    r"\\wsl.localhost\ubuntu\home\b.h",
    "/mnt/e/año 1/a.cpp",
    "file:///e%3A/a%C3%B1o%201/a.cpp",
    "file://wsl.localhost/Ubuntu/a.h",
];

#[test]
fn a_mapped_path_keeps_one_name_in_the_guest() {
    let map = PathMap::wsl("Ubuntu", "/mnt/", r"E:\project");
    fuzz::run(PATHS, |text| {
        path_of(text);
        map.to_host(text);
        // Windows has no name for a file with a backslash in its own.
        if let Some(guest) = map.to_guest(text).filter(|guest| !guest.contains('\\')) {
            let again = map.to_guest(&map.to_host(&guest));
            assert_eq!(again.as_deref().map(|path| path.trim_end_matches('/')), Some(guest.trim_end_matches('/')));
        }
    });
}
