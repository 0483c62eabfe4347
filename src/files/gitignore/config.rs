//! The syntax of git's configuration files. Pure.

use std::iter::Peekable;
use std::str::Chars;

type Input<'a> = Peekable<Chars<'a>>;

#[derive(Clone)]
pub(super) struct Setting {
    /// `section.key` or `section.Subsection.key`. Only a subsection keeps its case.
    pub name: String,
    pub value: String,
}

/// Where git would refuse the whole file, this passes over what makes no sense.
pub(super) fn parse(text: &str) -> Vec<Setting> {
    let text = text.replace("\r\n", "\n");
    let (mut input, mut section, mut settings) = (text.chars().peekable(), String::new(), Vec::new());
    while let Some(&next) = input.peek() {
        match next {
            '[' => section = header(&mut input),
            '#' | ';' => skip_line(&mut input),
            _ if next.is_ascii_alphabetic() => settings.push(setting(&section, &mut input)),
            _ => _ = input.next(),
        }
    }
    settings
}

pub(super) fn is_true(value: &str) -> bool {
    ["true", "yes", "on"].iter().any(|word| value.eq_ignore_ascii_case(word))
        || value.parse::<i64>().is_ok_and(|number| number != 0)
}

fn header(input: &mut Input) -> String {
    input.next();
    let mut section = name(input);
    if input.next_if_eq(&'"').is_some() {
        section.push('.');
        while let Some(next) = input.next().filter(|next| !matches!(next, '"' | '\n')) {
            section.extend(if next == '\\' { input.next() } else { Some(next) });
        }
    }
    section
}

fn setting(section: &str, input: &mut Input) -> Setting {
    let name = format!("{section}.{}", name(input));
    Setting { name, value: if input.next_if_eq(&'=').is_some() { value(input) } else { "true".to_owned() } }
}

/// Takes the blanks after it too.
fn name(input: &mut Input) -> String {
    let letters = std::iter::from_fn(|| input.next_if(|next| next.is_ascii_alphanumeric() || "-.".contains(*next)));
    let name = letters.map(|letter| letter.to_ascii_lowercase()).collect();
    while input.next_if(|next| matches!(next, ' ' | '\t')).is_some() {}
    name
}

fn value(input: &mut Input) -> String {
    // Blanks count only inside quotes, or once something follows them.
    let (mut value, mut end, mut is_quoted) = (String::new(), 0, false);
    while let Some(next) = input.next_if(|next| *next != '\n' && (is_quoted || !matches!(next, '#' | ';'))) {
        match next {
            ' ' | '\t' if !is_quoted => {
                value.extend((end > 0).then_some(next));
                continue;
            }
            '"' => is_quoted = !is_quoted,
            '\\' => value.extend(input.next().and_then(unescaped)),
            _ => value.push(next),
        }
        end = value.len();
    }
    value.truncate(end);
    value
}

fn unescaped(letter: char) -> Option<char> {
    match letter {
        '\n' => None,
        'n' => Some('\n'),
        't' => Some('\t'),
        'b' => Some('\u{8}'),
        other => Some(other),
    }
}

fn skip_line(input: &mut Input) {
    input.find(|next| *next == '\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(Vec::from_iter(parse(text).iter().map(|it| format!("{}={}", it.name, it.value))), expected);
    }

    #[test]
    fn only_a_subsection_keeps_its_case() {
        check(
            "[Core] IgnoreCase\r\n[includeIf \"gitdir:A]\\\"\"]\npath=b",
            &["core.ignorecase=true", "includeif.gitdir:A]\".path=b"],
        );
    }

    #[test]
    fn values_are_quoted_escaped_and_continued() {
        check("[a]\nb =  my file  ; c = 1\nd = \" #\"C:\\\\e\\\n f\ng =", &["a.b=my file", "a.d= #C:\\e f", "a.g="]);
    }

    #[test]
    fn comments_and_nonsense_hide_nothing_after_them() {
        check("# [x] y = 1\n[a \"open\n[\n[b]\n\u{fffd}=\nc = \"open\nd = 1\\", &["b.c=open", "b.d=1"]);
    }
}
