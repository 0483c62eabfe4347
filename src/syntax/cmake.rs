//! The syntax of CMake's language, which has no grammar here: commands, arguments, and the nesting of blocks.

use std::path::Path;

use super::gate::Problem;

const BLOCKS: [&str; 6] = ["if", "foreach", "while", "function", "macro", "block"];

pub fn is_cmake(path: &Path) -> bool {
    path.ends_with("CMakeLists.txt") || path.extension().is_some_and(|extension| extension == "cmake")
}

/// The first, as CMake itself stops there.
pub fn cmake_problem(text: &str) -> Option<Problem> {
    Reader { text, at: 0 }.file().err()
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

fn problem(at: usize, message: impl Into<String>) -> Problem {
    Problem { range: at..at, message: message.into() }
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let taken = &self.rest()[..self.rest().find(|it| !is_wanted(it)).unwrap_or(self.rest().len())];
        self.at += taken.len();
        taken
    }

    fn file(&mut self) -> Result<(), Problem> {
        let (mut open, mut last_end) = (Vec::<(String, usize)>::new(), None);
        loop {
            self.take_while(char::is_whitespace);
            let start = self.at;
            if self.rest().is_empty() {
                return open
                    .pop()
                    .map_or(Ok(()), |(name, at)| Err(problem(at, format!("this {name} has no end{name}"))));
            } else if self.comment()? {
                continue;
            }
            let name = self.take_while(|it| it.is_ascii_alphanumeric() || it == '_').to_lowercase();
            self.take_while(|it| it == ' ' || it == '\t');
            if !name.starts_with(|it: char| !it.is_ascii_digit()) || !self.rest().starts_with('(') {
                return Err(problem(start, "expected a command and its arguments, as in name(...)"));
            } else if last_end.is_some_and(|end| !self.text[end..start].contains('\n')) {
                return Err(problem(start, "a command must start a line"));
            }
            self.arguments(start)?;
            last_end = Some(self.at);
            let block = if name.starts_with("else") && name.len() <= 6 { Some("if") } else { name.strip_prefix("end") };
            match block.filter(|block| BLOCKS.contains(block)) {
                Some(block) if open.last().is_none_or(|(inner, _)| inner != block) => {
                    return Err(problem(start, format!("this {name} belongs to no open {block}")));
                }
                Some(_) => drop(open.pop_if(|_| name.starts_with("end"))),
                None => open.extend(BLOCKS.contains(&&*name).then_some((name, start))),
            }
        }
    }

    fn comment(&mut self) -> Result<bool, Problem> {
        if !self.rest().starts_with('#') {
            return Ok(false);
        }
        self.at += 1;
        if !self.bracket()? {
            self.take_while(|it| it != '\n');
        }
        Ok(true)
    }

    /// As in `[==[ text ]==]`.
    fn bracket(&mut self) -> Result<bool, Problem> {
        let Some(inner) = self.rest().strip_prefix('[') else { return Ok(false) };
        let Some(content) = inner.trim_start_matches('=').strip_prefix('[') else { return Ok(false) };
        let end = format!("]{}]", &inner[..inner.len() - content.len() - 1]);
        let length =
            content.find(&end).ok_or_else(|| problem(self.at, format!("this bracket is not closed by {end}")))?;
        self.at = self.text.len() - content.len() + length + end.len();
        Ok(true)
    }

    fn arguments(&mut self, command: usize) -> Result<(), Problem> {
        let (mut depth, mut quote, mut starts_argument) = (0, None, true);
        loop {
            if quote.is_none() && (self.comment()? || (starts_argument && self.bracket()?)) {
                continue;
            }
            let Some(next) = self.rest().chars().next() else {
                return Err(quote.map_or(problem(command, "this command lacks its )"), |at| {
                    problem(at, "this string is not closed")
                }));
            };
            match next {
                '\\' => self.at += self.rest()[1..].chars().next().map_or(0, char::len_utf8),
                '"' => quote = quote.xor(Some(self.at)),
                '(' if quote.is_none() => depth += 1,
                ')' if quote.is_none() => depth -= 1,
                _ => {}
            }
            self.at += next.len_utf8();
            starts_argument = next.is_whitespace() || next == '(';
            if depth == 0 {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cmake_takes_has_no_problem() {
        let text = "#[[ a (\r\n]]\r\nIF (A AND (B)) # c )\r\n  set(a \"x ) \\\" # y\" [=[ ]] ) ]=] b[[ \\) é\\é)\r\nelseif(C)\r\nelse()\r\nendif()";
        assert_eq!(cmake_problem(text), None);
    }

    #[test]
    fn each_problem_has_its_place() {
        for (text, place, says) in [
            ("a(b\nc(d)\n", "a(b", "lacks its )"),
            ("a(\"b)\n", "\"b", "string"),
            ("a(b))\n", ")\n", "expected a command"),
            ("a() b()\n", "b()", "start a line"),
            ("if(a)\nforeach(b)\nendif()\n", "endif", "no open if"),
            ("a()\nmacro(b)\n", "macro", "no endmacro"),
            ("#[=[ a ]]\n", "[=[", "]=]"),
        ] {
            let found = cmake_problem(text).unwrap();
            assert!(text[found.range.start..].starts_with(place) && found.message.contains(says), "{text}: {found:?}");
        }
    }
}
