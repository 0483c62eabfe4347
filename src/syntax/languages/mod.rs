//! The built-in languages. Each is a row in a file of its own, with its query beside it.

mod c;
mod data;
mod go;
mod go_mask;
pub(super) mod import_ranks;
mod java;
mod javascript;
mod javascript_mask;
mod python;
mod python_indentation;
mod python_lines;
mod python_mask;
mod ruby;
mod rust;

use std::sync::LazyLock;

use super::Language;

pub(super) static LANGUAGES: LazyLock<[Language; 13]> = LazyLock::new(|| {
    [
        python::python(),
        javascript::javascript(),
        javascript::typescript(),
        javascript::tsx(),
        c::c(),
        c::cpp(),
        ruby::ruby(),
        go::go(),
        java::java(),
        rust::rust(),
        data::json(),
        data::yaml(),
        data::toml(),
    ]
});

#[cfg(test)]
mod tests {
    #[test]
    fn every_query_compiles() {
        for language in super::Language::all() {
            let compiled = tree_sitter::Query::new(&language.grammar, language.query);
            assert_eq!(compiled.err().map(|error| error.to_string()), None, "{language:?}");
        }
    }
}
