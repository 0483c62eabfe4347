//! Adding and removing import statements.

use super::editor::{Editor, refuse, splice};
use super::import_order::{self, Entry, Placing};
use super::layout::fit::{Place, tidy};
use super::layout::lines;
use super::{OpError, Step, import_names};
use crate::syntax::{Fragment, Import, ImportKind, Parsed, is_word, same_code, tokens};
use crate::text::Splice;

/// The text as import statements, completed where it is only a module's name.
fn parse(file: &Parsed, text: &str) -> Result<Fragment, OpError> {
    let (language, text) = (file.language(), Place::at(file, 0).with_indent("").statements(text));
    // Anything would parse between quotes.
    let forms = language.conventions.import_forms.iter().filter(|form| !(form.contains('"') && text.contains(' ')));
    let mut forms = forms.map(|form| Fragment::within(language, form, &text));
    match forms.find(|fragment| fragment.is_sound() && fragment.is_only_imports()) {
        Some(fragment) => Ok(fragment),
        None => refuse(format!(
            "`{}` is not an import in {}; send the whole statement, and other code with add_top_level",
            text.trim(),
            language.name
        )),
    }
}

/// Whether `old` imports all that `new` does.
fn covers(file: &Parsed, old: &Import, fragment: &Parsed, new: &Import) -> bool {
    let words = |file: &Parsed, import: &Import| -> Vec<String> {
        let head =
            &file.text()[import.range.start..import.name_ranges.first().map_or(import.range.end, |first| first.start)];
        tokens(head).filter(|token| token.starts_with(is_word)).map(str::to_owned).collect()
    };
    let has_name = |name: &std::ops::Range<usize>| {
        old.name_ranges.iter().any(|own| same_code(&file.text()[own.clone()], &fragment.text()[name.clone()]))
    };
    let has_names = || {
        let (old_words, new_words) = (words(file, old), words(fragment, new));
        let is_type = |words: &[String]| words.iter().any(|word| word == "type");
        new.name_ranges.iter().all(has_name)
            && new_words.iter().all(|word| old_words.contains(word))
            && is_type(&old_words) == is_type(&new_words)
    };
    let is_same = || same_code(&file.text()[old.entry.clone()], &fragment.text()[new.entry.clone()]);
    old.module == new.module && (is_same() || !new.names.is_empty() && has_names())
}

/// The unconditional imports above the first function or type. One further down is there for a reason.
fn leading(file: &Parsed) -> impl DoubleEndedIterator<Item = &Import> + Clone {
    let first = file.outline().symbols().iter().find(|symbol| symbol.body.is_some() && symbol.parent.is_none());
    let limit = first.map_or(usize::MAX, |first| first.range.start);
    let imports = file.imports().iter().filter(|import| import.kind != ImportKind::Reexport);
    let has_leading = imports.clone().any(|import| import.is_top_level() && import.range.start < limit);
    imports.filter(move |import| {
        import.is_top_level()
            && (import.range.start < limit
                || !has_leading && import.kind == ImportKind::Module && file.language().conventions.filler.is_none())
    })
}

/// The end of the imports, or of what would stand above them.
pub fn header_end(file: &Parsed) -> Option<usize> {
    let landmarks = file.landmarks();
    let last = leading(file).next_back().map(|import| import.range.end);
    let mut end = last.max(landmarks.preamble).max(landmarks.module_declaration.map(|line| line.end));
    // Conditional imports that follow are part of it.
    for import in file.imports().iter().filter(|import| import.conditional && !import.nested) {
        let statement = file.top_level_statement(import.range.clone());
        if statement.start == file.skip_trivia(end.unwrap_or(0))
            && !file.outline().symbols().iter().any(|own| own.body.is_some() && statement.contains(&own.range.start))
        {
            end = Some(file.source().text_before(statement.end));
        }
    }
    end
}

pub fn add_import(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    add(editor, step.content())
}

pub fn add(editor: &mut Editor, statements: &str) -> Result<(), OpError> {
    add_by(editor, statements, import_order::among_statements)
}

pub fn add_by(editor: &mut Editor, statements: &str, placing: Placing) -> Result<(), OpError> {
    let fragment = parse(&*editor.code()?, statements)?;
    let fragment = fragment.parsed();
    let with_comments = |range: &std::ops::Range<usize>| {
        &fragment.text()[fragment.with_leading_comment(range.start)..fragment.skip_trailing_comments(range.end)]
    };
    for entries in fragment.imports().chunk_by(|left, right| left.range == right.range) {
        let file = editor.file()?;
        let is_there =
            |new: &&Import| file.imports().iter().any(|old| old.is_top_level() && covers(&file, old, fragment, new));
        let missing: Vec<&Import> = entries.iter().filter(|new| !is_there(new)).collect();
        match missing.first() {
            None => editor.note("already imported"),
            Some(_) if leading(&file).any(|old| is_grouped(&file, old)) => {
                for new in missing {
                    let (file, entry) = (editor.file()?, Entry::new(fragment, new, &new.entry));
                    editor.apply(in_parentheses(
                        &file,
                        &entry,
                        with_comments(&new.entry),
                        &fragment.text()[new.entry.clone()],
                    ))?;
                }
            }
            Some(first) => {
                let (entry, text) = (Entry::new(fragment, first, &first.range), with_comments(&first.range));
                editor.apply([place(&file, (first, &entry), text, placing)])?;
            }
        }
    }
    Ok(())
}

/// In the last statement that has parentheses. Where they are on one line, it comes `bare`, without its comments.
fn in_parentheses(file: &Parsed, new: &Entry, text: &str, bare: &str) -> Option<Splice> {
    let last = leading(file).rfind(|import| is_grouped(file, import))?;
    let lines = file.imports().iter().filter(|import| import.range == last.range);
    let entries: Vec<_> = lines.map(|import| Entry::new(file, import, &import.entry)).collect();
    let end = last.entry.end;
    import_order::among_lines(file, &entries, new, text).or_else(|| Some(splice(end..end, format!("; {bare}"))))
}

fn is_grouped(file: &Parsed, import: &Import) -> bool {
    import.entry != import.range && file.text()[import.range.clone()].ends_with(')')
}

fn place(file: &Parsed, (new, entry): (&Import, &Entry), text: &str, placing: Placing) -> Splice {
    let (source, landmarks) = (file.source(), file.landmarks());
    let is_include = new.kind == ImportKind::Include;
    let leads = |import: &Import| Some(import.module.as_str()) == file.language().conventions.first_import;
    let must_lead = leads(new);
    let declaration = landmarks.module_declaration.as_ref();
    let is_peer = |old: &&Import| {
        let is_on_its_side = declaration.is_none_or(|line| (old.range.start < line.start) == is_include);
        old.kind == new.kind && is_on_its_side && (!must_lead || old.module == new.module)
    };
    let reexports = file.imports().iter().filter(|old| old.kind == ImportKind::Reexport && old.is_top_level());
    let mut peers: Vec<&Import> = leading(file).chain(reexports).filter(is_peer).collect();
    if let Some(&last) = peers.last() {
        peers.retain(|old| leads(old) == must_lead);
        peers.dedup_by_key(|old| old.range.start);
        let entries: Vec<_> = peers.into_iter().map(|old| Entry::new(file, old, &old.range)).collect();
        let gap = usize::from(entries.is_empty());
        return placing(file, &entries, entry, text).unwrap_or_else(|| lines::below(file, last.range.end, gap, text));
    }
    match (declaration, landmarks.global_fragment, leading(file).next()) {
        (Some(_), Some(fragment), _) if is_include => lines::below(file, fragment.end, 0, text),
        (Some(line), None, _) if is_include => lines::above(file, line.start, &format!("module;\n{text}"), 0),
        (Some(line), ..) => lines::below(file, line.end, 0, text),
        (None, _, Some(first)) if is_include => lines::above(file, first.range.start, text, 0),
        (None, _, Some(first)) if !must_lead => {
            lines::below(file, leading(file).next_back().unwrap_or(first).range.end, 0, text)
        }
        _ => {
            let end = landmarks.preamble.map(|end| lines::end_of(file, end));
            let next = source.text_after(end.unwrap_or(0));
            let existing = end.map_or(0, |end| source.blank_lines(end, next));
            let defines =
                |symbol: &crate::syntax::Symbol| symbol.body.is_some() && symbol.range.start == file.skip_trivia(next);
            let wanted = if file.outline().symbols().iter().any(defines) {
                file.language().conventions.top_level_gap
            } else {
                1
            };
            match end {
                None if next == file.text().len() => splice(0..0, format!("{text}\n")),
                None => lines::above(file, next, text, wanted),
                Some(end) => {
                    let is_last = next == file.text().len();
                    let is_shebang = source.line_at(end).starts_with("#!") && existing == 0;
                    let more = if is_last || existing > 0 { 0 } else { wanted };
                    lines::below(file, end, usize::from(!is_shebang), &(text.to_owned() + &"\n".repeat(more)))
                }
            }
        }
    }
}

pub fn remove_import(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let (file, text) = (editor.code()?, tidy(step.snippet()));
    let by_module = |file: &Parsed, editor: &mut Editor| {
        let old = the_one(file, &text, |old| old.module == crate::syntax::unquoted(text.trim()))?;
        editor.apply(removal(file, old))
    };
    let Ok(fragment) = parse(&file, &text) else { return by_module(&file, editor) };
    let fragment = fragment.parsed();
    for unwanted in fragment.imports() {
        let file = editor.file()?;
        let old = match the_one(&file, &text, |old| covers(&file, old, fragment, unwanted)) {
            // The text was only the name of a module, which may be imported under another.
            Err(_)
                if fragment.text().trim() != text.trim()
                    && file.imports().iter().any(|old| old.module == crate::syntax::unquoted(text.trim())) =>
            {
                return by_module(&file, editor);
            }
            old => old?,
        };
        if unwanted.names.is_empty()
            || same_code(&file.text()[old.entry.clone()], &fragment.text()[unwanted.entry.clone()])
        {
            editor.apply(removal(&file, old))?;
        } else {
            for name in &unwanted.name_ranges {
                import_names::remove(editor, old.kind, &old.module, &fragment.text()[name.clone()])?;
            }
        }
    }
    Ok(())
}

/// The one import that `is_wanted`, with those at the top level taking precedence, and re-exports coming last.
pub fn the_one<'f>(file: &'f Parsed, wanted: &str, is_wanted: impl Fn(&Import) -> bool) -> Result<&'f Import, OpError> {
    const SHOWN: usize = 20;
    let mut found: Vec<&Import> = file.imports().iter().filter(|import| is_wanted(import)).collect();
    if found.iter().any(|import| import.kind != ImportKind::Reexport) {
        found.retain(|import| import.kind != ImportKind::Reexport);
    }
    if found.iter().any(|import| import.is_top_level()) {
        found.retain(|import| import.is_top_level());
    }
    let is_repeated = found
        .windows(2)
        .all(|pair| pair[0].is_top_level() && file.text()[pair[0].entry.clone()] == file.text()[pair[1].entry.clone()]);
    match found[..] {
        [.., last] if is_repeated => Ok(last),
        [] => {
            let mut modules: Vec<_> = file.imports().iter().map(|import| import.module.as_str()).take(SHOWN).collect();
            modules.dedup();
            let modules = if modules.is_empty() { "nothing".to_owned() } else { modules.join(", ") };
            refuse(format!(
                "no import matches `{wanted}`; the file imports {modules}. read_imports shows the statements"
            ))
        }
        _ => {
            let lines: Vec<_> =
                found.iter().map(|import| (file.source().line_of(import.entry.start) + 1).to_string()).collect();
            refuse(format!(
                "`{wanted}` matches the imports on lines {}; send one whole, or use replace_text",
                lines.join(", ")
            ))
        }
    }
}

/// The last entry of a statement takes the statement along.
pub fn removal(file: &Parsed, import: &Import) -> Vec<Splice> {
    let entries: Vec<_> =
        file.imports().iter().filter(|other| other.range == import.range).map(|other| other.entry.clone()).collect();
    match entries.iter().position(|entry| *entry == import.entry).filter(|_| entries.len() > 1) {
        None => vec![lines::remove_statement(file, import.range.clone())],
        Some(_) if is_grouped(file, import) => vec![lines::remove(file, import.entry.clone())],
        Some(index) => {
            let inside = entries[0].start..import.range.end;
            let list = crate::syntax::List { inside, bracketed: false, items: entries, is_tuple: false };
            super::layout::list::remove(file, &list, index, import.entry.start)
        }
    }
}
