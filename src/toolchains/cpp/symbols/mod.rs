//! The symbols of bitcode, object files and libraries, in ELF, COFF and Mach-O.

mod bitcode;
mod name;
mod table;

use std::collections::HashSet;
use std::path::Path;

pub use name::Name;
use object::read::archive::ArchiveFile;
use object::{
    Architecture, BinaryFormat, Object, ObjectComdat, ObjectKind, ObjectSymbol, ReadCache, ReadRef, SymbolFlags,
    SymbolScope,
};
use table::symbol_of;
pub use table::{Definition, Symbol, Symbols};

/// Of an archive, only what its index says that it defines. `None` for what cannot be read.
pub fn symbols_in<'a>(bytes: impl ReadRef<'a>) -> Option<Symbols> {
    of_archive(bytes)
        .or_else(|| of_object(bytes))
        .or_else(|| bitcode::read(bytes.read_bytes_at(0, bytes.len().ok()?).ok()?))
}

/// Reads only the tables: debug information is most of a file.
pub fn symbols_at(path: &Path) -> Option<Symbols> {
    symbols_in(&ReadCache::new(std::fs::File::open(path.is_file().then_some(path)?).ok()?))
}

fn of_archive<'a>(bytes: impl ReadRef<'a>) -> Option<Symbols> {
    let archive = ArchiveFile::parse(bytes).ok()?;
    let Some(index) = archive.symbols().ok()? else { return archive.members().next().is_none().then(Symbols::default) };
    let mut symbols = Symbols::default();
    for symbol in index {
        // The index does not say which target it is for.
        let name = String::from_utf8_lossy(symbol.ok()?.name());
        symbols.defined.extend([false, true].map(|has_underscore| (symbol_of(&name, has_underscore), 0.into())));
    }
    Some(symbols)
}

fn of_object<'a>(bytes: impl ReadRef<'a>) -> Option<Symbols> {
    let (file, mut symbols) = (object::File::parse(bytes).ok()?, Symbols::default());
    let (format, is_shared) = (file.format(), file.kind() == ObjectKind::Dynamic);
    let has_underscore =
        format == BinaryFormat::MachO || (format == BinaryFormat::Coff && file.architecture() == Architecture::I386);
    let grouped: HashSet<_> = file.comdats().map(|comdat| comdat.symbol()).collect();
    let table = if is_shared && format == BinaryFormat::Elf { file.dynamic_symbols() } else { file.symbols() };
    for symbol in table.filter(|symbol| symbol.is_global()) {
        let name = symbol_of(symbol.name().ok()?, has_underscore);
        // With `-flto`, GCC's object has no other symbol.
        if name.ends_with("_gnu_lto_slim") {
            return None;
        } else if !symbol.is_undefined() {
            let is_unique = matches!(symbol.flags(), SymbolFlags::Elf { st_info, .. } if st_info.st_bind() == object::elf::STB_GNU_UNIQUE);
            let may_repeat = symbol.is_weak() || symbol.is_common() || is_unique || grouped.contains(&symbol.index());
            let is_hidden = format != BinaryFormat::Coff && symbol.scope() == SymbolScope::Linkage;
            symbols.defined.insert(name, Definition { is_strong: !may_repeat && !is_shared, is_hidden });
        } else if !symbol.is_weak() && !is_shared {
            symbols.needed.insert(name);
        }
    }
    Some(symbols)
}
