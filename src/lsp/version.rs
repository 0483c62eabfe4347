//! Version numbers, as programs print them and profiles ask for them.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version(Vec<u32>);

impl Version {
    /// The first number with a dot in a text.
    pub fn find(text: &str) -> Option<Self> {
        static DOTTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d+(\.\d+)+").expect("a valid pattern"));
        DOTTED.find(text)?.as_str().to_owned().try_into().ok()
    }

    /// Without the patch level.
    pub fn release(&self) -> Self {
        Self(self.0.iter().copied().take(2).collect())
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.split('.').map(str::parse).collect::<Result<_, _>>().map(Self).or(Err("expected a version such as 1.2"))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Vec::from_iter(self.0.iter().map(u32::to_string)).join("."))
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_are_found_in_text_and_ordered_by_number() {
        let found = ["gopls v0.9.5", "x86 v0.20.0 (1.2)", "Debian clangd version 19.1.7"].map(Version::find);
        assert!(found.is_sorted() && found.iter().all(Option::is_some));
        assert!(Version::try_from("19".to_owned()).ok() < found[2]);
    }
}
