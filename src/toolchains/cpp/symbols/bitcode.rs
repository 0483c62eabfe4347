//! The table of symbols that LLVM puts into bitcode for linkers.

use llvm_bitcode::BitStreamReader;
use llvm_bitcode::read::BlockItem;

use super::name::Name;
use super::table::{Definition, Symbol, Symbols, symbol_of};

const MAGIC: &[u8] = b"BC\xC0\xDE";
/// Apple's targets put a header before the bitcode.
const WRAPPER: &[u8] = b"\xDE\xC0\x17\x0B";
const STRINGS_BLOCK: u32 = 23;
const SYMBOLS_BLOCK: u32 = 25;

/// In words of 32 bits: where the header has the place and number of the symbols, and the size of each.
const SYMBOLS_AT: usize = 7;
const TARGET_AT: usize = 11;
const SYMBOL_WORDS: usize = 6;

const VISIBILITY: usize = 0b11;
const HIDDEN: usize = 1;
const UNDEFINED: usize = 1 << 3;
const WEAK: usize = 1 << 4;
const COMMON: usize = 1 << 5;
const GLOBAL: usize = 1 << 10;
/// LLVM's own, such as an intrinsic.
const INTERNAL: usize = 1 << 11;

pub fn read(mut bytes: &[u8]) -> Option<Symbols> {
    if bytes.starts_with(WRAPPER) {
        bytes = bytes.get(word(bytes, 2)?..)?.get(..word(bytes, 3)?)?;
    }
    let (mut reader, mut strings, mut table) = (BitStreamReader::new(), None, None);
    let mut blocks = reader.iter_bitcode(bytes.strip_prefix(MAGIC)?);
    while strings.is_none() || table.is_none() {
        if let BlockItem::Block(mut block) = blocks.try_next().ok()??
            && [STRINGS_BLOCK, SYMBOLS_BLOCK].contains(&block.id)
        {
            let blob = if block.id == STRINGS_BLOCK { &mut strings } else { &mut table };
            *blob = Some(block.next_record().ok()??.blob().ok()?.to_vec());
        }
    }
    let (strings, table, mut symbols) = (strings?, table?, Symbols::default());
    let text =
        |words: &[u8], at| Some(String::from_utf8_lossy(strings.get(word(words, at)?..)?.get(..word(words, at + 1)?)?));
    let target = text(&table, TARGET_AT)?;
    let has_underscore = target.contains("apple") || (target.contains("86-") && target.contains("windows"));
    let entries = table.get(word(&table, SYMBOLS_AT)?..)?.chunks_exact(4 * SYMBOL_WORDS);
    for entry in entries.take(word(&table, SYMBOLS_AT + 1)?) {
        let name = symbol_of(&text(entry, 0)?, has_underscore);
        let flags = word(entry, SYMBOL_WORDS - 1)?;
        if flags & (GLOBAL | INTERNAL) != GLOBAL {
            symbols.needed.extend(call_for(&name));
        } else if flags & UNDEFINED == 0 {
            let (is_strong, is_hidden) = (flags & (WEAK | COMMON) == 0, flags & VISIBILITY == HIDDEN);
            symbols.defined.insert(name, Definition { is_strong, is_hidden });
        } else if flags & WEAK == 0 {
            symbols.needed.insert(name);
        }
    }
    Some(symbols)
}

/// The library's function that a back end may call for an intrinsic.
fn call_for(intrinsic: &str) -> Option<Symbol> {
    let (operation, kind) = intrinsic.strip_prefix("llvm.")?.split_once('.')?;
    let suffix = [("f32", "f"), ("f64", ""), ("f80", "l")].into_iter().find(|(its, _)| kind.ends_with(its))?.1;
    let function = format!("{}{suffix}", operation.replace("maxnum", "fmax").replace("minnum", "fmin"));
    Name::of(&function).is_arithmetic().then(|| function.as_str().into())
}

fn word(bytes: &[u8], index: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?) as usize)
}
