//! C++ mutants of which most compile, and many do not link.

use crate::mutation::mutator::{Mutator, Steps};

pub fn deletion(mutator: &mut Mutator<'_>) -> Option<Steps> {
    Some(vec![mutator.any_function().deletion()])
}

pub fn copy(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let (function, neighbour) = (mutator.any_function(), mutator.any_function());
    Some(vec![neighbour.step("insert_after", &mutator.source(&function))])
}

/// Declared or defined beside one function, and perhaps called by another, which need not see it.
pub fn addition(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let (neighbour, caller) = (mutator.any_function(), mutator.any_function());
    let forms = ["int fresh_one();", "int fresh_one() { return 1; }", "inline int fresh_one() { return 1; }"];
    let code = mutator.dice.choice(forms)?;
    let caller = if mutator.dice.bool() { &neighbour } else { &caller };
    let call = (mutator.dice.u8(..4) > 0).then(|| caller.step("prepend_to_body", "fresh_one();"));
    Some(call.into_iter().chain([neighbour.step("insert_before", code)]).collect())
}

pub fn linkage(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let function = mutator.any_function();
    let source = mutator.source(&function);
    let changed = match ["static ", "inline ", "constexpr "].into_iter().find(|word| source.contains(word)) {
        Some(word) => source.replacen(word, "", 1),
        None => format!("{} {source}", mutator.dice.choice(["static", "inline", "extern \"C\""])?),
    };
    Some(vec![function.step("replace_symbol", &changed)])
}
