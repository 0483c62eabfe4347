//! All that is known of each language's projects.

pub mod cpp;
