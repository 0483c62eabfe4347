//! The disk as the resolver must see it: with a draft over it, and with every program as if it were built.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};

use crate::files::{Overlays, read_source};

/// How each kind of product ends, and the sources that it may be made from.
const PRODUCTS: [(&str, &[&str]); 7] = [
    (".d.ts", &[".ts", ".tsx"]),
    (".d.mts", &[".mts"]),
    (".d.cts", &[".cts"]),
    (".js", &[".ts", ".tsx"]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts"]),
    (".cjs", &[".cts"]),
];

#[derive(Clone, Default)]
pub struct Disk(Arc<Layers>);

#[derive(Default)]
struct Layers {
    overlays: Overlays,
    /// Each output folder, with a folder of sources that it may mirror.
    outputs: Vec<(PathBuf, PathBuf)>,
    /// Else settings are read from the disk, whatever a draft does to them, as servers do it.
    reads_overlays: bool,
}

impl Disk {
    pub fn with(overlays: Overlays, outputs: Vec<(PathBuf, PathBuf)>) -> Self {
        Self(Arc::new(Layers { overlays, outputs, reads_overlays: false }))
    }

    pub fn reading(overlays: Overlays) -> Self {
        Self(Arc::new(Layers { overlays, outputs: Vec::new(), reads_overlays: true }))
    }

    /// The source that a build makes this path from.
    pub fn source_of(&self, product: &Path) -> Option<PathBuf> {
        self.mirrored(product).find_map(|path| {
            let path = path.to_str()?;
            let (stem, endings) =
                PRODUCTS.iter().find_map(|(end, sources)| Some((path.strip_suffix(end)?, sources)))?;
            endings.iter().map(|ending| PathBuf::from(format!("{stem}{ending}"))).find(|source| self.has_file(source))
        })
    }

    fn mirrored<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
        self.0.outputs.iter().filter_map(move |(output, sources)| Some(sources.join(path.strip_prefix(output).ok()?)))
    }

    fn has_file(&self, path: &Path) -> bool {
        self.0.overlays.get(path).map_or_else(|| path.is_file(), Option::is_some)
    }

    fn look(&self, path: &Path, on_disk: impl FnOnce() -> io::Result<FileMetadata>) -> io::Result<FileMetadata> {
        let found = match self.0.overlays.get(path) {
            Some(Some(_)) => Ok(FileMetadata::new(true, false, false)),
            Some(None) => Err(io::ErrorKind::NotFound.into()),
            None => on_disk(),
        };
        found.or_else(|absent| {
            let holds_new = self.0.overlays.iter().any(|(file, text)| text.is_some() && file.starts_with(path));
            let leads_to_output = self.0.outputs.iter().any(|(output, _)| output.starts_with(path));
            let is_folder = holds_new || leads_to_output || self.mirrored(path).any(|it| it.is_dir());
            let is_file = !is_folder && self.source_of(path).is_some();
            if is_file || is_folder { Ok(FileMetadata::new(is_file, is_folder, false)) } else { Err(absent) }
        })
    }
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        if let Some(text) = self.0.overlays.get(path).filter(|_| self.0.reads_overlays) {
            return Ok(text.as_ref().ok_or(io::ErrorKind::NotFound)?.text().to_owned());
        }
        path.metadata()?;
        read_source(path).map(|source| source.text().to_owned()).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.look(path, || FileSystemOs::metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.look(path, || FileSystemOs::symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        crate::files::canonical(path)
    }
}
