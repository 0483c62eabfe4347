//! What stands above a Go file's first declaration, found without a grammar.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, Default)]
pub struct Header {
    pub imports: Vec<Import>,
    /// A build constraint or cgo may take the file out of its package.
    pub is_constrained: bool,
}

#[derive(Debug)]
pub struct Import {
    pub path: Box<str>,
    pub at: usize,
    /// It brings all of the package's names into the file.
    pub is_dot: bool,
}

impl Header {
    pub fn of(text: &str) -> Self {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"//.*|(?s:/\*.*?\*/)|"[^"\n]*"|`[^`]*`|\w+|\."#).expect("a valid pattern"));
        let (mut header, mut previous) = (Self::default(), "");
        for found in TOKEN.find_iter(text).take_while(|it| !["func", "type", "var", "const"].contains(&it.as_str())) {
            let token = found.as_str();
            if token.starts_with('/') {
                header.is_constrained |= token.starts_with("//go:build") || token.starts_with("// +build");
                continue;
            }
            if token.starts_with(['"', '`']) {
                let path = &token[1..token.len() - 1];
                header.is_constrained |= path == "C";
                header.imports.push(Import { path: path.into(), at: found.start(), is_dot: previous == "." });
            }
            previous = token;
        }
        header
    }
}

#[cfg(test)]
mod tests {
    use super::Header;

    #[test]
    fn imports_are_found_past_comments_and_up_to_the_first_declaration() {
        let header =
            Header::of("// func \"a\"\npackage p /* \"b\"\n*/\nimport (\n\t. \"c\"\n\tx `d/e`\n)\nvar s = \"f\"");
        let found = Vec::from_iter(header.imports.iter().map(|import| (&*import.path, import.is_dot)));
        assert_eq!((found, header.is_constrained), (vec![("c", true), ("d/e", false)], false));
    }
}
