//! What a PCM says of its own making. Asking clang would cost as much as building a small module.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use llvm_bitcode::BitStreamReader;
use llvm_bitcode::read::{BlockItem, BlockIter, Error};

const MAGIC: &[u8] = b"CPCH";
const CONTROL_BLOCK: u32 = 15;
const METADATA: u64 = 1;
const INPUT_FILES_BLOCK: u32 = 16;
const INPUT_FILE: u64 = 1;

/// The control block is at the start, and takes some 200 bytes for each input.
const HEAD_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Making {
    major: u64,
    /// The part of clang's version that it prints in brackets, which may be empty.
    revision: String,
    pub inputs: Vec<Input>,
}

#[derive(Debug)]
pub struct Input {
    /// As the compiler saw it.
    pub path: String,
    pub size: u64,
    /// Seconds since 1970, or 0 where the build turned timestamps off.
    pub modified: u64,
}

impl Making {
    /// `None` for another compiler's BMI, and for a layout that is not known.
    pub fn read(path: &Path) -> Option<Self> {
        let mut head = Vec::new();
        File::open(path.is_file().then_some(path)?).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        let mut reader = BitStreamReader::new();
        let mut blocks = reader.iter_bitcode(head.strip_prefix(MAGIC)?);
        loop {
            if let BlockItem::Block(block) = blocks.try_next().ok()??
                && block.id == CONTROL_BLOCK
            {
                return Self::from_control(block).ok().filter(|making| !making.inputs.is_empty());
            }
        }
    }

    fn from_control(mut control: BlockIter<'_, '_>) -> Result<Self, Error> {
        let mut making = Self::default();
        while let Some(item) = control.try_next()? {
            match item {
                BlockItem::Record(mut record) if record.id == METADATA => {
                    let fields = std::iter::from_fn(|| record.try_next().ok()?).collect::<Vec<_>>();
                    making.major = fields.get(2).copied().unwrap_or_default();
                    making.revision = String::from_utf8_lossy(record.blob()?).into_owned();
                }
                BlockItem::Block(mut files) if files.id == INPUT_FILES_BLOCK => {
                    while let Some(mut record) = files.next_record()? {
                        if record.id == INPUT_FILE {
                            let fields = std::iter::from_fn(|| record.try_next().ok()?).collect::<Vec<_>>();
                            making.inputs.extend(Input::new(&fields, record.blob()?));
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(making)
    }

    /// `version` is what `clangd --version` prints after that word.
    pub fn is_by(&self, version: &str) -> bool {
        version.starts_with(&format!("{}.", self.major)) && version.ends_with(&self.revision)
    }
}

impl Input {
    /// `names` is the name as requested, whose length is the last field, and then the real name if it differs.
    fn new(fields: &[u64], names: &[u8]) -> Option<Self> {
        let [_, size, modified, .., length] = *fields else { return None };
        let name = names.get(..length as usize).filter(|name| !name.is_empty()).unwrap_or(names);
        Some(Self { path: String::from_utf8_lossy(name).into_owned(), size, modified })
    }
}
