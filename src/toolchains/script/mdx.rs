//! MDX: Markdown that can import scripts, and mostly only quotes them.

/// The text outside its fenced blocks, or nothing if that imports and exports nothing.
pub fn code_in(text: &str) -> String {
    let (mut fence, mut lines) = (None::<&str>, Vec::new());
    for line in text.lines() {
        let rest = line.trim_start();
        let run = |mark: char| &rest[..rest.len() - rest.trim_start_matches(mark).len()];
        let opening = [run('`'), run('~')].into_iter().find(|it| it.len() >= 3 && !rest[it.len()..].contains('`'));
        match fence {
            Some(open) if opening.is_some_and(|it| it.starts_with(open) && it == rest.trim_end()) => fence = None,
            Some(_) => {}
            // Docusaurus runs what stands in such a block.
            None if opening.is_some() && !rest.contains("mdx-code-block") => fence = opening,
            None if opening.is_some() => return text.to_owned(),
            None => lines.push(line),
        }
    }
    let is_statement = |line: &&str| {
        let rest = line.strip_prefix("import").or(line.strip_prefix("export"));
        rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    if lines.iter().any(is_statement) { lines.join("\n") } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::code_in;

    #[test]
    fn only_a_page_that_imports_has_code() {
        let quoting =
            "# Use `port`\r\n\r\n````md\r\n```ts\r\n```\r\nimport { port } from './a'\r\n````\r\nimportant\r\n";
        assert_eq!(code_in(quoting), "");
        assert_eq!(code_in("~~~\nport()\n~~~\nimport A from './a'\n<A />"), "import A from './a'\n<A />");
        assert!(code_in("```mdx-code-block\nimport { port } from './a'\n```\n").contains("port"));
    }
}
