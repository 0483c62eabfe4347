//! The layouts of code. They own every comma, blank line and indent.

pub mod fit;
pub mod interior;
pub mod lines;
pub mod list;
pub mod rearrange;
pub mod spacing;
