//! A file cut into declarations, by its tokens alone. Whatever is not surely of a known kind is of the kind `Other`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::lex::{Class, Lexer, Token, is_keyword};
use super::statement::{ItemKind, Opening, Statement};
use crate::text::{Word, Words};

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// A constructor's is its class's, and an operator's is `operator`. Empty where none was found.
    pub name: Box<str>,
    /// Further names that it brings into scope, or may: enumerators, and the tags of `struct tag`.
    pub brings: Vec<Box<str>>,
    /// The classes that it is a member of, or may be, the outermost first.
    pub owners: Vec<Box<str>>,
    /// The place among the items of the outermost class that it lies in or begins.
    pub class: Option<usize>,
    /// It lies in a class, and declares nothing outside that.
    pub is_contained: bool,
    pub is_template: bool,
    /// It has a body, or may define a variable.
    pub is_definition: bool,
    /// A hash of what other units can see of it, and of the scopes around it.
    pub shape: u64,
    /// A hash of its own text without its body. `None` where it only says that there is such a class.
    pub signature: Option<u64>,
    /// What other units can see it spell, but for a plain function's own name.
    pub words: Words,
    /// What it spells outside its body.
    pub head: Words,
    pub range: Range<usize>,
}

struct Scope<'a> {
    /// `None` for a namespace and the like.
    class: Option<(&'a str, usize)>,
    /// The parameters of a class template.
    parameters: Option<Vec<&'a str>>,
    shape: u64,
    /// What is defined in it belongs to no module.
    is_detached: bool,
}

struct Cutter<'a> {
    tokens: &'a [Token<'a>],
    scopes: Vec<Scope<'a>>,
    is_in_module: bool,
    items: Vec<Item>,
    /// The heads of a class template's member functions, which every user of the class instantiates.
    heads: Vec<(usize, Vec<Word>)>,
}

/// In file order. A file whose braces cannot be followed is one item.
pub fn items(text: &str) -> Vec<Item> {
    let tokens = Vec::from_iter(Lexer::new(text));
    let mut cutter = Cutter { tokens: &tokens, scopes: vec![], is_in_module: false, items: vec![], heads: vec![] };
    if !are_branches_balanced(&tokens) || cutter.cut().is_none() {
        (cutter.scopes, cutter.items, cutter.heads) = Default::default();
        cutter.push(ItemKind::Other, 0..tokens.len()).is_definition = true;
    }
    cutter.finish()
}

fn hash(scope: Option<u64>, tokens: &[Token]) -> u64 {
    let mut hasher = DefaultHasher::new();
    scope.hash(&mut hasher);
    for (index, token) in tokens.iter().enumerate() {
        // Marks are single characters, and only their spacing tells `++` from `+ +`.
        let follows_closely = index > 0 && tokens[index - 1].end() == token.start;
        (token.text, follows_closely).hash(&mut hasher);
    }
    hasher.finish()
}

fn changes_macros(token: &Token) -> bool {
    matches!(token.keyword(), "define" | "undef" | "include" | "pragma" | "line")
}

/// Whether each branch of an `#if` leaves as many braces open as it would if it were the only one.
fn are_branches_balanced(tokens: &[Token]) -> bool {
    let (mut starts, mut depth) = (Vec::new(), 0);
    tokens.iter().all(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        match token.keyword() {
            "if" | "ifdef" | "ifndef" => starts.push(depth),
            "endif" => drop(starts.pop()),
            keyword if keyword.starts_with("el") => return starts.last() == Some(&depth),
            _ => {}
        }
        true
    })
}

impl<'a> Cutter<'a> {
    fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn cut(&mut self) -> Option<()> {
        let mut at = 0;
        while let Some(token) = self.tokens.get(at) {
            let is_label = matches!(token.text, "public" | "protected" | "private") && self.word(at + 1) == ":";
            at = if token.class == Class::Preprocessor || is_label {
                let end = at + 1 + usize::from(is_label);
                self.push(ItemKind::Other, at..end);
                end
            } else if token.text == "}" {
                self.close(at)?
            } else {
                self.declaration(at)?
            };
        }
        self.scopes.is_empty().then_some(())
    }

    fn close(&mut self, at: usize) -> Option<usize> {
        let is_class = self.scopes.last()?.class.is_some();
        let end = if is_class { Statement::read(self.tokens, at + 1, false)?.end } else { at + 1 };
        // Only a bare `};` is a mere part of the type. Anything else declares a variable or an alias.
        let (is_bare, is_nested) =
            (is_class && end == at + 2, self.scopes.iter().filter(|it| it.class.is_some()).count() > 1);
        let item = self.push(if is_bare { ItemKind::Type } else { ItemKind::Other }, at..end);
        (item.is_definition, item.is_contained) = (is_class && !is_bare, is_bare || is_nested);
        self.scopes.pop();
        Some(end)
    }

    fn declaration(&mut self, at: usize) -> Option<usize> {
        let class = self.scopes.last().and_then(|scope| scope.class).map(|(name, _)| name);
        let head = Statement::read(self.tokens, at, true)?;
        let tokens = &self.tokens[at..head.body.as_ref().map_or(head.end, |body| body.start)];
        let has = |word: &str| tokens.iter().any(|token| token.text == word);
        let (mut kind, name) = head.classify(self.tokens, class);
        let is_template = has("template") || self.scopes.iter().any(|scope| scope.parameters.is_some());
        if self.tokens[at..head.end].iter().any(changes_macros)
            || tokens.iter().any(|it| it.class == Class::Preprocessor)
        {
            kind = ItemKind::Other;
        }
        let is_hidden = self.is_in_module
            && !is_template
            && !has("extern")
            && !self.scopes.iter().any(|scope| scope.is_detached)
            && !tokens.iter().any(super::hidden::exposes_body)
            && !self
                .items
                .iter()
                .any(|earlier| *earlier.name == *name && earlier.head.has_any(&["inline", "constexpr"].map(Word::of)));
        let visible = head.body.as_ref().filter(|_| is_hidden).map_or(head.end, |body| body.start);
        let is_member_of_template = class.is_some() && self.scopes.iter().any(|scope| scope.parameters.is_some());
        if kind == ItemKind::Function && is_member_of_template {
            let parameters = self.scopes.iter().flat_map(|scope| scope.parameters.iter().flatten());
            self.heads.push((self.items.len(), parameters.chain(&["decltype"]).map(|it| Word::of(it)).collect()));
            self.push_named(kind, name, at..at + tokens.len()).is_template = true;
        }
        let (all, place) = (self.tokens, self.items.len());
        let item = self.push_named(kind, name, at..visible);
        (item.is_template, item.range.end) = (is_template, all[head.end - 1].end());
        item.head = Words::of(tokens.iter().map(|token| token.text));
        let is_forward = kind == ItemKind::Type
            && matches!(tokens, [.., key, _, end] if end.text == ";" && matches!(key.text, "class" | "struct"));
        item.signature = (!is_forward).then(|| hash(None, tokens));
        item.brings = head.brings(all).map(Box::from).collect();
        item.owners.extend(head.qualifiers(all).map(Box::from));
        item.is_definition = head.body.is_some() || has("default") || head.may_define_variable(all, class.is_some());
        if let Some(opening) = head.opening {
            let class = (opening == Opening::Class).then_some((name, place));
            item.class = item.class.or(class.map(|(_, place)| place));
            let parameters = (class.is_some() && has("template")).then(|| head.template_parameters(all).collect());
            let shape = item.shape;
            self.scopes.push(Scope { class, parameters, shape, is_detached: has("extern") });
        }
        self.is_in_module |= matches!(tokens, [first, second, _, ..] if first.text == "module" || (first.text, second.text) == ("export", "module"));
        Some(head.end)
    }

    /// `name` is a token's own text.
    fn push_named(&mut self, kind: ItemKind, name: &'a str, range: Range<usize>) -> &mut Item {
        let others = self.tokens[range.clone()].iter().map(|token| token.text).filter(|it| !std::ptr::eq(*it, name));
        let item = self.push(kind, range);
        item.name = name.into();
        if kind == ItemKind::Function {
            item.words = Words::of(others);
        }
        item
    }

    fn push(&mut self, kind: ItemKind, range: Range<usize>) -> &mut Item {
        let tokens = &self.tokens[range];
        let classes = || self.scopes.iter().filter_map(|scope| scope.class);
        let reaches_out = |token: &Token| token.text == "friend" || changes_macros(token);
        let words = Words::of(tokens.iter().filter(|token| token.keyword() != "include").map(|token| token.text));
        let item = Item {
            kind,
            name: Box::default(),
            brings: Vec::new(),
            owners: classes().map(|(name, _)| name.into()).collect(),
            class: classes().next().map(|(_, place)| place),
            is_contained: classes().next().is_some() && !tokens.iter().any(reaches_out),
            is_template: false,
            is_definition: false,
            shape: hash(self.scopes.last().map(|scope| scope.shape), tokens),
            signature: Some(hash(None, tokens)),
            head: words.clone(),
            words,
            range: tokens.first().map_or(0, |first| first.start)..tokens.last().map_or(0, Token::end),
        };
        self.items.push_mut(item)
    }

    /// A head that may depend on a template's argument can fail in a unit that never spells the function.
    fn finish(mut self) -> Vec<Item> {
        for (place, parameters) in self.heads {
            let head = &self.items[place];
            let members = self.items.iter().filter(|it| it.class == head.class && it.kind != ItemKind::Function);
            let mut nested = members.filter(|it| !it.owners.is_empty() && it.name != head.owners[0]);
            let is_spelt = |name: &str| !name.is_empty() && !is_keyword(name) && head.words.has(Word::of(name));
            if head.words.has_any(&parameters)
                || nested.any(|it| is_spelt(&it.name) || it.brings.iter().any(|it| is_spelt(it)))
            {
                self.items[place].kind = ItemKind::Other;
            }
        }
        self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let show = |item: &Item| format!("{:?} {}", item.kind, item.name).trim().to_owned();
        assert_eq!(Vec::from_iter(items(text).iter().map(show)).join(", "), expected, "{text}");
    }

    #[test]
    fn functions_and_variables_are_found_by_their_names() {
        check("API std::map<int, F<void(int)>> load(int a = 1) LOCKS(mu);", "Function load");
        check(
            "template <class T = int> [[nodiscard]] auto twice(T it) -> decltype(it) { return it; };",
            "Function twice",
        );
        check("inline int Box<T>::get() const noexcept(true) { if (a < b) {} }", "Function get");
        check(
            "constexpr int sides = a < 4; extern int table[2]; inline Box box{1};",
            "Variable sides, Variable table, Variable box",
        );
        check("inline auto call = [](int a) { return a; };", "Variable call");
        check("struct point MAKE(int x) { return x; }", "Function MAKE");
    }

    #[test]
    fn what_can_be_used_unspelt_or_is_not_understood_is_other() {
        check(
            "int a, b; int f(), g(); void (*hook)(int); API Status (*next)(int);",
            "Other b, Other f, Other, Other Status",
        );
        check(
            "bool operator<(A a, A b) { return true; } Box::Box() : a{1}, b(2) {} Box(int) -> Box<int>;",
            "Other operator, Other Box, Other Box",
        );
        check(
            "template class Box<int>; template <> void f<int>(); TEST(a, b) {} using std::swap;",
            "Other Box, Other f, Other TEST, Other swap",
        );
        check("inline void f() {\n#define A 1\n}", "Other f");
        check("#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n}", "Other");
    }

    #[test]
    fn only_a_classs_plain_member_functions_are_functions() {
        check(
            "class API Box final : Base<int()> { public: Box(); virtual void draw(); void hide() override; int width = f(); \
             static int count; friend int peek(Box); int area() const { return 1; } };",
            "Type Box, Other, Other Box, Other draw, Other hide, Type width, Type count, Other peek, Function area, Type",
        );
        check(
            "enum class Kind : int { a, b = c }; using Id = int; typedef int Age; struct Box;",
            "Type Kind, Type Id, Type Age, Type Box",
        );
        check("struct Box {} box; template <> struct hash<Box> {};", "Type Box, Other, Other hash, Type");
    }

    #[test]
    fn a_dependent_head_in_a_class_template_is_other_and_its_body_is_not() {
        check(
            "template <class T> struct Box { using Ref = T&; int count() { return T::n; } T get() { return {}; } Ref at(); };",
            "Type Box, Type Ref, Function count, Function count, Other get, Function get, Other at, Function at, Type",
        );
    }

    #[test]
    fn a_module_hides_the_bodies_that_are_not_inline() {
        let spells = |text: &str| items(text).last().unwrap().words.has(Word::of("inner"));
        assert!(!spells("export module a;\nexport int f() { return inner(); }"));
        assert!(spells("export module a;\nexport inline int f() { return inner(); }"));
        assert!(spells("export module a;\ninline int f();\nint f() { return inner(); }"));
        assert!(spells("module;\nint f() { return inner(); }"));
    }
}
