//! What a file says that it exports.

use tree_sitter::Node;

use crate::syntax::nodes::{parts, walk};
use crate::syntax::{Parsed, cxx, unquoted};

/// A query for each family of languages whose files list their exports. Each string in `@names` is one,
/// and so is each `@statement`.
const QUERIES: [(&str, &str); 2] = [
    (
        "python",
        r#"(module (expression_statement [
            (assignment left: (identifier) @_all right: (_) @names)
            (augmented_assignment left: (identifier) @_all right: (_) @names)
            (call
                function: (attribute object: (identifier) @_all attribute: (identifier) @_method (#any-of? @_method "append" "extend"))
                arguments: (_) @names)
        ]) (#eq? @_all "__all__"))"#,
    ),
    ("javascript", "(program (export_statement) @statement)"),
];

impl Parsed {
    /// The names in Python's `__all__`, or the heads of what a script or a C++ module exports. Other languages have
    /// no such list.
    pub fn exports(&self) -> Vec<String> {
        if self.language().conventions.preprocessor {
            return cxx::exports(self);
        }
        let query = QUERIES.iter().find(|(family, _)| *family == self.language().family);
        let matches =
            query.and_then(|(_, query)| self.query(query, || true).ok()).map_or(Vec::new(), |(matches, _)| matches);
        let mut exports = Vec::new();
        for (capture, node) in matches.into_iter().flat_map(|found| found.captures) {
            match capture.as_str() {
                "names" => walk(node, |inner| {
                    let is_string = self.language().nodes.strings.has(inner);
                    exports.extend(is_string.then(|| unquoted(self.text_of(inner)).to_string()));
                    !is_string
                }),
                "statement" => exports.push(self.head_of(node)),
                _ => {}
            }
        }
        exports
    }

    /// Of a definition, its line that holds `export`; a list of names is given whole, on one line.
    fn head_of(&self, statement: Node) -> String {
        let keyword = parts(statement).find(|part| !part.is_named()).unwrap_or(statement);
        let text = &self.text()[keyword.start_byte()..statement.end_byte()];
        if ["declaration", "value"].iter().any(|field| statement.child_by_field_name(field).is_some()) {
            text.lines().next().unwrap_or(text).trim_end().to_owned()
        } else {
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    fn exports(file: &str, text: &str) -> Vec<String> {
        Parsed::new(file.as_ref(), Source::new(text)).unwrap().exports()
    }

    #[test]
    fn python_exports_what_all_lists() {
        let text = "__all__ = (\n 'a',  # 'no'\n \"b\",\n)\n__all__ += ['c']\n__all__.append('d')\n__all__.remove('a')\nx = ['no']\n";
        assert_eq!(exports("a.py", text), ["a", "b", "c", "d"]);
        assert!(exports("a.py", "def public(): ...\n").is_empty());
    }

    #[test]
    fn a_module_exports_declarations_blocks_namespaces_and_imports() {
        let text = "export module geo;\nexport import :units;\nimport std;\nint hidden();\n\
                    export template <class T>\nT twice(T a, /* unused */ B b = {}) { return a; }\n\
                    export {\n  struct Box { int side; };\n#if WIDE\n  using ::Wide;\n#endif\n  static_assert(true);\n}\n\
                    export namespace flat {\n  int sides[] = {3};\n}\n\
                    namespace deep {\n  int inner();\n  export API int outer();\n}\nexport extern \"C\" int plain();\n";
        let expected = [
            "export import :units",
            "export template <class T> T twice(T a, B b = {})",
            "struct Box",
            "using ::Wide",
            "export namespace flat",
            "int sides[]",
            "export API int outer()",
            "export extern \"C\" int plain()",
        ];
        assert_eq!(exports("a.cppm", text), expected);
        assert!(exports("a.cpp", "module geo;\n// export int no();\nint f();\n").is_empty());
    }

    #[test]
    fn scripts_export_by_statement() {
        let text = "export function f(a) {\r\n}\r\nconst b = 1;\r\nexport {\r\n  b,\r\n};\r\n";
        for file in ["a.js", "a.ts", "a.tsx"] {
            assert_eq!(exports(file, text), ["export function f(a) {", "export { b, };"]);
        }
    }
}
