//! From a draft to a verdict: reach, judges, ledger, decide. Names no language.

mod account;
mod assembly;
mod case;
mod checker;
mod compare;
mod decide;
mod declaration;
mod finding;
mod first_instance;
mod gate;
mod graph;
mod inert;
mod judge;
mod ledger;
mod memory;
mod own;
mod reach;
mod reserve;
mod rounds;
mod sitting;
mod switched_off;
mod toolchain;
mod verdict;
mod weigh;

pub use case::Case;
pub use checker::Checker;
pub use declaration::{Declaration, Exposure, Form, Takes};
pub use finding::Finding;
pub use gate::syntax_errors;
pub use graph::{Graph, Link, Standing, To, Way};
pub use inert::is_inert;
pub use judge::{Answer, Hearing, Judge, Judgement, Side};
pub use ledger::Ledger;
pub use own::{Covers, OwnJudge, Rank, Reserve};
pub use toolchain::{Assembly, Edit, Soundness, Suspect, Toolchain, Weight};
pub use verdict::{CheckLevel, Grade, Status, Verdict};
