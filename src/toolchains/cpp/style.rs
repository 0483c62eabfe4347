//! A style for files that have no `.clang-format`. clangd would take LLVM's, which sorts includes and so can change
//! what a program does. It finds a style only beside the file, so the text is formatted at a path in the cache.

use std::io;
use std::path::{Path, PathBuf};

use crate::files::replace_file;
use crate::judges::Indent;

const STYLE_FILES: [&str; 2] = [".clang-format", "_clang-format"];

/// `None` for a file that has a style of its own.
pub fn place_for(file: &Path, indent: Indent, cache: &Path) -> io::Result<Option<PathBuf>> {
    if file.ancestors().skip(1).any(|folder| STYLE_FILES.iter().any(|name| folder.join(name).is_file())) {
        return Ok(None);
    }
    let (columns, tabs) = (indent.columns, if indent.has_spaces { "Never" } else { "ForIndentation" });
    let style = format!(
        "BasedOnStyle: LLVM\nIndentWidth: {columns}\nTabWidth: {columns}\nUseTab: {tabs}\n\
         AccessModifierOffset: -{columns}\nSortIncludes: Never\nSortUsingDeclarations: Never\nFixNamespaceComments: false\n"
    );
    let folder = cache.join(format!("style-{columns}-{tabs}"));
    replace_file(&folder.join(STYLE_FILES[0]), style.as_bytes())?;
    Ok(file.file_name().map(|name| folder.join(name)))
}
