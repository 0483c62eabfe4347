//! Mutants whose other places dryfit finds itself.

use serde_json::json;

use crate::mutation::dialect::marked;
use crate::mutation::mutator::{MARK, Mutator, Steps};
use crate::whole::draws::with_first_parameter;

/// One time in four, callers pass what does not fit.
pub fn signature(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let function = mutator.any_function();
    let old = mutator.read(&function, "signature");
    let list = with_first_parameter(&old, &function.name, mutator.sample.dialect.parameters[0], &mut mutator.dice)?;
    let mut step = function.step("change_signature", &list);
    step["arguments"] = json!([if mutator.dice.u8(..4) == 0 { "\"0\"" } else { "0" }]);
    Some(vec![step])
}

pub fn relocation(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let symbol = mutator.any_symbol();
    let to = if mutator.dice.bool() { marked(&symbol.file) } else { mutator.any_file() };
    Some(vec![json!({"op": "move_symbol", "file": symbol.file, "target": symbol.target, "to": to})])
}

/// One time in four, to a name that is taken somewhere.
pub fn rename(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let symbol = mutator.any_symbol();
    let name = if mutator.dice.u8(..4) == 0 { mutator.any_symbol().name } else { format!("{}{MARK}", symbol.name) };
    Some(vec![symbol.step("rename", &name)])
}
