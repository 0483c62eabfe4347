//! Stopping a parse or a query whose time is up. It unwinds, so that no code between has to carry the case.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

type Condition = Box<dyn Fn() -> bool>;

thread_local!(static MUST_STOP: RefCell<Option<Condition>> = const { RefCell::new(None) });

#[derive(Debug)]
pub struct Interrupted;

/// Drops `work` at a parse or a query on this thread, as soon as `must_stop` says so.
pub fn interruptible<T>(must_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> Result<T, Interrupted> {
    let outer = MUST_STOP.replace(Some(Box::new(must_stop)));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    MUST_STOP.set(outer);
    outcome.map_err(|cause| *cause.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Runs a job of tree-sitter's, giving it the callback by which it learns to stop. What it leaves then is never used.
pub(super) fn watched<T>(job: impl FnOnce(&mut dyn FnMut() -> ControlFlow<()>) -> T) -> T {
    let mut is_stopped = false;
    let result = job(&mut || {
        is_stopped |= MUST_STOP.with_borrow(|must_stop| must_stop.as_ref().is_some_and(|must_stop| must_stop()));
        if is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if is_stopped { resume_unwind(Box::new(Interrupted)) } else { result }
}

#[cfg(test)]
mod tests {
    use super::interruptible;
    use crate::syntax::Parsed;
    use crate::text::Source;

    #[test]
    fn a_parse_and_an_outline_stop_and_leave_nothing_half_done() {
        let parse =
            |name: &str| Parsed::new("a.py".as_ref(), Source::new(format!("{name} = 1\n").repeat(900))).unwrap();
        assert!(interruptible(|| true, || parse("first")).is_err());
        let parsed = interruptible(|| false, || parse("x")).unwrap();
        assert!(interruptible(|| true, || parsed.outline().symbols().len()).is_err());
        assert_eq!(parsed.outline().symbols().iter().filter(|symbol| symbol.name == "x").count(), 900);
    }
}
