//! Whole changes in one call.

mod packages;
mod seeded;
