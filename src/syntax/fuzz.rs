use std::path::Path;

use super::{Kind, Parsed, scan_cxx};
use crate::fuzz;
use crate::text::Source;

const FILES: [(&str, &str); 5] = [
    (
        "a.cpp",
        "namespace geo {\ntemplate <class T> struct Box { Box(); int size() const; int size(); T operator()(int); };\nint add(int, const std::string& s);\nint add(long (*f)(int));\n}\n",
    ),
    (
        "a.py",
        "LIMITS = {'cpu': [1]}\nclass Año:\n    @property\n    def size(self): ...\n    @size.setter\n    def size(self, n: int): ...\n",
    ),
    ("a.go", "package a\ntype Stack[T any] struct{ n int }\nfunc (s *Stack[T]) Len() int { return s.n }\n"),
    ("a.yaml", "jobs:\n  test:\n    steps:\n      - run: a\n      - run: b\na:\n  b.c: 1\n  '': 2\n"),
    ("a.json", r#"{"a": {"b.c": [1, {"d#2": 2}], "e\"(f)": 3}, "[0]": null}"#),
];

const MODULE_UNITS: &[&str] = &[
    "module;\n#include <a.h>\n#  include \"b c.h\" // import no;\nexport module geo.core:units;\nexport import :part;\nimport <vector>;\nmodule :private;\n",
    "#ifndef G\n#define G\n#if 0\nimport off;\n#elif defined(A) && !B\nimport maybe;\n#else\nimport \"h.h\";\n#endif\n#endif\n",
    "/* import a; */ auto s = u8R\"x(\nimport b;\n)x\"; char c = '\"'; int n = 1'000;\nimp\\\nort c [[d]];\nexport { class API E {}; }\nvoid f(int a = {}) { co_return {}; }\n",
];

fn parse(name: &str, text: &str) -> Parsed {
    Parsed::new(Path::new(name), Source::new(text)).unwrap()
}

#[test]
fn any_target_resolves_or_is_explained() {
    let files = FILES.map(|(name, text)| parse(name, text));
    let targets = ["geo::Box<T>::size() const", "add(int, const std::string&)", "Box.operator()(int)", "Año.size#2"];
    let paths = ["(*Stack).Len", "jobs.test.steps[1].run", "a.\"b.c\"[1]['d#2']", "LIMITS.\"cpu\""];
    fuzz::run(&[targets, paths].concat(), |target| {
        for outline in files.iter().map(Parsed::outline) {
            match outline.resolve(target) {
                Ok(symbol) => assert_eq!(outline.resolve(&outline.target(symbol)).unwrap().range, symbol.range),
                Err(error) => assert!(!error.to_string().is_empty()),
            }
        }
    });
}

#[test]
fn every_printed_target_selects_its_symbol() {
    fuzz::run(&FILES.map(|(_, text)| text), |text| {
        for parsed in FILES.map(|(name, _)| parse(name, text)) {
            let outline = parsed.outline();
            for symbol in outline.symbols() {
                let target = outline.target(symbol);
                assert_eq!(outline.resolve(&target).map(|found| &found.range), Ok(&symbol.range), "{target}");
            }
        }
    });
}

#[test]
fn a_constructor_and_a_type_of_one_path_are_twins() {
    let parsed = parse("a.py", "class Box:\n    def Box(self): ...\n    class Box: ...\n");
    let kind = |target| parsed.outline().resolve(target).ok().map(|symbol| symbol.kind);
    assert_eq!(["Box.Box#1", "Box.Box#2", "Box.Box"].map(kind), [Some(Kind::Method), Some(Kind::Class), None]);
}

#[test]
fn the_number_of_a_twin_is_not_taken_for_a_key() {
    let parsed = parse("a.json", r#"{"a": {"1": 1}, "a": 2, "a#2": 3, "b": 4, "b#1": 5}"#);
    let text = |target| &parsed.source().text()[parsed.outline().resolve(target).unwrap().range.clone()];
    assert_eq!(
        ["a#1", "a#2", "\"a#2\"", "b#1"].map(text),
        [r#""a": {"1": 1}"#, r#""a": 2"#, r#""a#2": 3"#, r#""b#1": 5"#]
    );
}

#[test]
fn text_that_does_not_parse_is_not_a_name() {
    let parsed = parse("a.cpp", "struct A { int (s# *f)(int); };\n");
    let outline = parsed.outline();
    assert_eq!(outline.symbols().iter().map(|symbol| outline.target(symbol)).collect::<Vec<_>>(), ["A", "A.f"]);
}

#[test]
fn the_scanner_gives_ordered_directives_and_the_mask_keeps_every_offset() {
    fuzz::run(MODULE_UNITS, |text| {
        let directives = scan_cxx(text);
        assert!(directives.iter().all(|directive| text.get(directive.range.clone()).is_some()));
        assert!(directives.is_sorted_by(|earlier, later| earlier.range.end <= later.range.start));
        let parsed = parse("a.cppm", text);
        assert!(parsed.identifiers().all(|word| parsed.source().text().get(word).is_some()));
    });
}

#[test]
fn no_text_upsets_a_mask() {
    let texts = [
        "@é\n# é\n  class A[T = é, *U = f'{a[\"(\"]:{w}}']:\n    x = (1 + # é\n\\é 2)\n",
        "interface A<in /* é */ out T> { in?: import('a').B[] }\nexport { é as if } from 'a' with { type: 'b' }",
        "def é = raise A, 'b'\ndef a = b c\nnew([]é{1}) safe fn f(); impl<T> const A",
        "API template <class T, ON(a), class P = T*> struct A : decltype(b) { API A(IN T (&a X)[1] = {1}) pre(a); friend T...; } PACKED;",
        "T (max)(); RUN(void f(int)) { x = [] mutable -> a::b { ^^int; [:a:]; a.operator()(b::*c); l: }; }\nTEST(é, \"\\u{1}\") {}",
        "enum : long { A [[b]]\n#define A A\n}; typeof(a) b = (static int){1}; int : 3; case 1 ... 2: X(\n)\n",
    ];
    fuzz::run(&texts, |text| {
        for masked in super::Language::all().iter().filter_map(|language| language.masked(text)) {
            assert_eq!(masked.bytes.len(), text.len());
            assert!(masked.attached.iter().all(|range| text.get(range.clone()).is_some()));
        }
    });
}
