//! Every operation, with what its tool shows of it.

use super::{Argument, Operation, Slot};
use super::{
    body, comments, definitions, import_names, imports, insertion, keys, members, occurrences, parameters, rewrite,
    sections, snippets, statements, values,
};
use crate::syntax::Depth;

const fn argument(slot: Slot, tool_name: &'static str, description: &'static str) -> Argument {
    Argument { slot, tool_name, description, required: true, choices: &[], may_be_empty: false, also: None }
}

const fn content(tool_name: &'static str, description: &'static str) -> Argument {
    argument(Slot::Content, tool_name, description)
}

const fn snippet(tool_name: &'static str, description: &'static str) -> Argument {
    argument(Slot::Match, tool_name, description)
}

const fn position(choices: &'static [&'static str], description: &'static str) -> Argument {
    Argument { choices, ..argument(Slot::Position, "position", description).optional() }
}

impl Argument {
    const fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    const fn needed(self) -> Self {
        Self { required: true, ..self }
    }

    const fn or_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    const fn or(self, slot: Slot) -> Self {
        Self { also: Some(slot), ..self }
    }
}

const SYMBOL: Argument = argument(Slot::Target, "target", "Path of the symbol, such as Cache.get");
const FUNCTION: Argument = argument(Slot::Target, "target", "Path of the function: Cache.get, add(int) or size#2");
const CLASS: Argument = argument(Slot::Target, "class_target", "Path of the class, struct or interface");
const MODULE: Argument = argument(Slot::Target, "module", "The module that is imported from");
const KEY: Argument = argument(Slot::Target, "target", r#"Key path, such as steps[1].run or LIMITS."cpu""#);
const ARRAY: Argument = argument(Slot::Target, "target", "Key path of the array; empty for the root").or_empty();
const STATEMENTS: Argument = content("content", "Statements at any indentation, without the body's braces");
const DEFINITION: Argument = content("content", "The new definition, at any indentation");
const IN_BODY: &str = "Literal text that occurs once in the body";
const COMMENT: &str = "The comment, with its marks";
const VALUE: &str = "The value as the file's language writes it, quotes included";

impl Operation {
    /// Whether it takes the file as text, and does to it just what its arguments spell.
    pub(super) fn is_literal(&self) -> bool {
        self.name == "replace_text"
    }
}

pub static OPERATIONS: &[Operation] = &[
    Operation {
        name: "replace_function",
        summary: "Replace a whole function or method, decorators and signature included.",
        example: r#"{"file":"a.py","target":"Till.total","content":"def total(self):\n    return 1"}"#,
        arguments: &[FUNCTION, content("content", "The whole new definition")],
        overwrites: Some(Depth::Full),
        run: definitions::replace_function,
    },
    Operation {
        name: "replace_symbol",
        summary: "Replace the whole definition of any symbol: a type, a variable, a field or a function.",
        example: r#"{"file":"a.py","target":"LIMIT","content":"LIMIT = 20"}"#,
        arguments: &[SYMBOL, content("content", "The whole new definition")],
        overwrites: Some(Depth::Full),
        run: definitions::replace_symbol,
    },
    Operation {
        name: "replace_function_body",
        summary: "Replace a function's statements and keep its signature. The cheapest way to rewrite one.",
        example: r#"{"file":"a.py","target":"Till.total","content":"return sum(self.items)"}"#,
        arguments: &[FUNCTION, STATEMENTS],
        overwrites: Some(Depth::Full),
        run: body::replace_function_body,
    },
    Operation {
        name: "replace_signature",
        summary: "Replace a function's signature and keep its body and decorators.",
        example: r#"{"file":"a.go","target":"Cache.Get","new_signature":"func (c *Cache) Get(key string) int"}"#,
        arguments: &[FUNCTION, content("new_signature", "The new signature, without the body")],
        overwrites: Some(Depth::Signature),
        run: definitions::replace_signature,
    },
    Operation {
        name: "prepend_to_body",
        summary: "Add statements at the top of a function, below its docstring.",
        example: r#"{"file":"a.py","target":"fetch","content":"check(url)"}"#,
        arguments: &[FUNCTION, STATEMENTS],
        overwrites: None,
        run: body::prepend_to_body,
    },
    Operation {
        name: "append_to_body",
        summary: "Add statements at the end of a function.",
        example: r#"{"file":"a.py","target":"close","content":"self.open = False"}"#,
        arguments: &[FUNCTION, STATEMENTS],
        overwrites: None,
        run: body::append_to_body,
    },
    Operation {
        name: "insert_in_body",
        summary: "Add statements to a function: at its top or bottom, or before or after a snippet.",
        example: r#"{"file":"a.py","target":"fetch","new_snippet":"log(url)","after":"check(url)"}"#,
        arguments: &[
            FUNCTION,
            content("new_snippet", "The statements to add"),
            position(&["top", "bottom", "before", "after"], "Where they go").needed(),
            snippet("match", "For before and after: literal text that occurs once in the body").optional(),
        ],
        overwrites: None,
        run: statements::insert_in_body,
    },
    Operation {
        name: "replace_in_body",
        summary: "Replace a snippet inside one function. Best for a small change to a long one.",
        example: r#"{"file":"a.py","target":"fetch","old_snippet":"timeout=5","new_snippet":"timeout=30"}"#,
        arguments: &[
            FUNCTION,
            snippet("old_snippet", IN_BODY),
            content("new_snippet", "What takes its place").or_empty(),
        ],
        overwrites: None,
        run: snippets::replace_in_body,
    },
    Operation {
        name: "delete_in_body",
        summary: "Delete a snippet inside one function.",
        example: r#"{"file":"a.py","target":"fetch","snippet":"print(url)"}"#,
        arguments: &[FUNCTION, snippet("snippet", IN_BODY)],
        overwrites: None,
        run: snippets::delete_in_body,
    },
    Operation {
        name: "add_top_level",
        summary: "Add a definition at the top level of a file or of a namespace.",
        example: r#"{"file":"a.py","content":"def main():\n    run()"}"#,
        arguments: &[
            DEFINITION,
            position(&["bottom", "top"], "Bottom (the default), or top, which is below the imports"),
            argument(Slot::Target, "target", "A namespace to go into").optional(),
        ],
        overwrites: None,
        run: insertion::add_top_level,
    },
    Operation {
        name: "add_method",
        summary: "Add a method at the end of a class or interface; in Go after the type, in Rust to its impl.",
        example: r#"{"file":"a.py","class_target":"Till","content":"def clear(self):\n    self.items = []"}"#,
        arguments: &[CLASS, DEFINITION, position(sections::ACCESSES, "In C++, the section at whose end it goes")],
        overwrites: None,
        run: members::add_method,
    },
    Operation {
        name: "add_field",
        summary: "Add a field at the top of a class or struct, exactly as written.",
        example: r#"{"file":"a.py","class_target":"Till","content":"limit = 3"}"#,
        arguments: &[CLASS, DEFINITION],
        overwrites: None,
        run: members::add_field,
    },
    Operation {
        name: "insert_before",
        summary: "Add a definition above a symbol and its comment.",
        example: r#"{"file":"a.py","target":"main","content":"def setup():\n    pass"}"#,
        arguments: &[SYMBOL, DEFINITION],
        overwrites: None,
        run: insertion::insert_before,
    },
    Operation {
        name: "insert_after",
        summary: "Add a definition below a symbol.",
        example: r#"{"file":"a.py","target":"LIMIT","content":"FLOOR = 1"}"#,
        arguments: &[SYMBOL, DEFINITION],
        overwrites: None,
        run: insertion::insert_after,
    },
    Operation {
        name: "insert_sibling",
        summary: "Add a definition before or after a symbol.",
        example: r#"{"file":"a.py","target":"LIMIT","content":"FLOOR = 1","position":"after"}"#,
        arguments: &[SYMBOL, DEFINITION, position(&["before", "after"], "On which side; after by default")],
        overwrites: None,
        run: insertion::insert_sibling,
    },
    Operation {
        name: "delete_symbol",
        summary: "Delete a definition with its decorators and its leading comment.",
        example: r#"{"file":"a.py","target":"Till.total"}"#,
        arguments: &[
            SYMBOL,
            argument(Slot::IncludeLeadingComments, "include_leading_comments", "False keeps the comment above it")
                .optional(),
        ],
        overwrites: Some(Depth::Full),
        run: definitions::delete_symbol,
    },
    Operation {
        name: "add_parameter",
        summary: "Add one parameter to a function: after the receiver, before a variadic.",
        example: r#"{"file":"a.py","target":"send","parameter":"retries=3"}"#,
        arguments: &[
            FUNCTION,
            content("parameter", "The parameter as it is written"),
            position(&["end", "start"], "End (the default) or start"),
        ],
        overwrites: None,
        run: parameters::add_parameter,
    },
    Operation {
        name: "remove_parameter",
        summary: "Remove one parameter from a function.",
        example: r#"{"file":"a.py","target":"send","parameter_name":"retries"}"#,
        arguments: &[FUNCTION, snippet("parameter_name", "The parameter's name").or(Slot::Content)],
        overwrites: None,
        run: parameters::remove_parameter,
    },
    Operation {
        name: "add_import",
        summary: "Add an import or #include where the file keeps them. One that is there is not doubled.",
        example: r#"{"file":"a.py","import_text":"import os"}"#,
        arguments: &[content("import_text", "The import statement").or(Slot::Match)],
        overwrites: None,
        run: imports::add_import,
    },
    Operation {
        name: "remove_import",
        summary: "Remove an import or #include.",
        example: r#"{"file":"a.py","import_text":"import os"}"#,
        arguments: &[snippet("import_text", "The import statement").or(Slot::Content)],
        overwrites: None,
        run: imports::remove_import,
    },
    Operation {
        name: "add_import_name",
        summary: "Add a name to a Python `from m import` or a JavaScript `import { }`.",
        example: r#"{"file":"a.ts","module":"react","name":"useMemo"}"#,
        arguments: &[MODULE, content("name", "The name to import").or(Slot::Match)],
        overwrites: None,
        run: import_names::add_import_name,
    },
    Operation {
        name: "remove_import_name",
        summary: "Remove a name from a Python `from m import` or a JavaScript `import { }`.",
        example: r#"{"file":"a.py","module":"typing","name":"Any"}"#,
        arguments: &[MODULE, snippet("name", "The imported name").or(Slot::Content)],
        overwrites: None,
        run: import_names::remove_import_name,
    },
    Operation {
        name: "add_comment_before",
        summary: "Add a comment directly above a symbol or a key.",
        example: r#"{"file":"a.go","target":"Cache","comment":"// Cache holds prices."}"#,
        arguments: &[SYMBOL, content("comment", COMMENT)],
        overwrites: None,
        run: comments::add_comment_before,
    },
    Operation {
        name: "replace_leading_comment",
        summary: "Replace the comment above a symbol or a key, or add one.",
        example: r#"{"file":"a.ts","target":"go","new_comment":"/** Starts. */"}"#,
        arguments: &[SYMBOL, content("new_comment", COMMENT)],
        overwrites: None,
        run: comments::replace_leading_comment,
    },
    Operation {
        name: "remove_leading_comment",
        summary: "Remove the comment above a symbol or a key.",
        example: r#"{"file":"a.ts","target":"go"}"#,
        arguments: &[SYMBOL],
        overwrites: None,
        run: comments::remove_leading_comment,
    },
    Operation {
        name: "replace_docstring",
        summary: "Replace the docstring of a Python function or class, or add one.",
        example: r#"{"file":"a.py","target":"Till","new_docstring":"\"\"\"Takes money.\"\"\""}"#,
        arguments: &[SYMBOL, content("new_docstring", "The docstring, with its quotes")],
        overwrites: Some(Depth::Full),
        run: body::replace_docstring,
    },
    Operation {
        name: "replace_value",
        summary: "Replace a value in JSON, YAML, TOML, or a module-level literal of Python, JS or TS.",
        example: r#"{"file":"ci.yml","target":"jobs.test.steps[1].run","content":"make check"}"#,
        arguments: &[KEY, content("content", VALUE)],
        overwrites: Some(Depth::Full),
        run: values::replace_value,
    },
    Operation {
        name: "add_key",
        summary: "Add a key to an object, mapping, table or dict literal.",
        example: r#"{"file":"package.json","parent_target":"scripts","key":"test","value":"\"vitest\""}"#,
        arguments: &[
            argument(Slot::Target, "parent_target", "Key path of the parent; empty for the root").optional().or_empty(),
            argument(Slot::Key, "key", "The new key"),
            content("value", VALUE),
        ],
        overwrites: None,
        run: keys::add_key,
    },
    Operation {
        name: "delete_key",
        summary: "Delete a key with its value and its comma.",
        example: r#"{"file":"package.json","target":"scripts.test"}"#,
        arguments: &[KEY],
        overwrites: Some(Depth::Full),
        run: keys::delete_key,
    },
    Operation {
        name: "append_to_array",
        summary: "Add an item at the end of an array, sequence or list literal.",
        example: r#"{"file":"a.toml","target":"project.dependencies","value":"\"rich\""}"#,
        arguments: &[ARRAY, content("value", VALUE).or(Slot::Match)],
        overwrites: None,
        run: values::append_to_array,
    },
    Operation {
        name: "remove_from_array",
        summary: "Remove the first equal item from an array, sequence or list literal.",
        example: r#"{"file":"ci.yml","target":"os","value_match":"macos"}"#,
        arguments: &[ARRAY, snippet("value_match", "The item as it is written").or(Slot::Content)],
        overwrites: None,
        run: values::remove_from_array,
    },
    Operation {
        name: "replace_text",
        summary: "Replace literal text in any text file: one match, or with all every match, in a file or a glob.",
        example: r#"{"file":"a.c","match":"MAX 8","content":"MAX 16"}"#,
        arguments: &[
            snippet("match", "Literal text that occurs once in the file, unless all, line or occurrence is given"),
            content("content", "What takes its place, verbatim").or_empty(),
            argument(Slot::All, "all", "Every match; file may then be a glob").optional(),
            argument(Slot::Line, "line", "The match on this line").optional(),
            argument(Slot::Occurrence, "occurrence", "This match, from 1").optional(),
        ],
        overwrites: None,
        run: occurrences::replace_text,
    },
    Operation {
        name: "rewrite",
        summary: "Replace all code that fits a structural pattern, in a file or a glob. Comments and strings never match.",
        example: r#"{"file":"**/*.py","match":"gross($NET, $FEE)","content":"gross(net=$NET, fee=$FEE)"}"#,
        arguments: &[
            snippet("match", "Code in which $X stands for one node, and $$$X for any number"),
            content("content", "What takes its place, with the same variables").or_empty(),
        ],
        overwrites: None,
        run: rewrite::rewrite,
    },
];
