//! A precompiled header is read as the text that it was made from. Meson's commands name only the product.

use std::collections::HashMap;
use std::path::PathBuf;

use super::FileKind;
use super::database::Entry;
use super::flags::{Flag, Flags};
use crate::files::tidied;
use crate::toolchains::cpp::site::Site;

pub fn include_as_text(site: &Site, entries: &mut [Entry]) {
    let made = |entry: &Entry| {
        let product = Flags::read(&entry.arguments).object?;
        Some((tidied(&site.locate(&entry.directory, &product)), site.launcher.to_guest(&entry.file)))
    };
    let headers = entries.iter().filter(|entry| FileKind::of(&entry.file).is_some_and(FileKind::is_header));
    let headers = HashMap::<PathBuf, String>::from_iter(headers.filter_map(made));
    for Entry { directory, arguments, .. } in entries.iter_mut().filter(|_| !headers.is_empty()) {
        let searched = Flags::read(arguments).kept.into_iter().filter_map(|flag| match flag {
            Flag::Valued(name, folder) if name == "-I" => Some(site.locate(directory, &folder)),
            _ => None,
        });
        let folders = Vec::from_iter(searched.chain([directory.clone()]));
        for at in 1..arguments.len() {
            let product = match arguments[at - 1].as_str() {
                "-include-pch" => arguments[at].clone(),
                "-include" => format!("{}.gch", arguments[at]),
                _ => continue,
            };
            if let Some(header) = folders.iter().find_map(|folder| headers.get(&tidied(&site.locate(folder, &product))))
            {
                (arguments[at - 1], arguments[at]) = ("-include".to_owned(), header.clone());
            }
        }
    }
}
