//! New methods and fields of a type.

use super::editor::{Editor, refuse, splice};
use super::insertion::{Side, beside};
use super::layout::fit::Place;
use super::layout::interior::Interior;
use super::layout::spacing::{Size, gap};
use super::layout::{lines, list};
use super::{OpError, Step, sections};
use crate::syntax::{Fragment, Holds, Kind, Methods, Parsed, Symbol};
use crate::text::Splice;

const A_TYPE: &str = "a class, a struct or another type with a body";

fn has_members(symbol: &Symbol) -> bool {
    symbol.body.is_some() && !symbol.kind.is_callable()
}

pub fn add_method(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file_if(|language| language.methods != Methods::Nowhere, "use add_top_level or replace_text")?;
    let (outline, methods) = (file.outline(), file.language().conventions.methods);
    if step.position.is_some() && !file.language().conventions.sections {
        return refuse(format!("a type of {} has no sections; leave out `position`", file.language().name));
    }
    let object = |symbol: &Symbol| {
        file.collection(symbol).filter(|own| own.holds == Holds::Keys && file.language().conventions.padded_braces)
    };
    let is_suitable = |symbol: &Symbol| {
        has_members(symbol) || object(symbol).is_some() || symbol.kind.is_type() && methods != Methods::Inside
    };
    let mut owner = outline.resolve_among(step.target(), A_TYPE, is_suitable);
    if let Methods::InBlock(keyword) = methods {
        let blocks: Vec<_> = match &owner {
            Ok(owner) if matches!(owner.kind, Kind::Interface | Kind::Module) || owner.scope.is_some() => vec![*owner],
            Ok(owner) => {
                blocks_named(&file, keyword, &owner.name).filter(|block| block.parent == owner.parent).collect()
            }
            Err(_) => blocks_named(&file, keyword, step.target()).collect(),
        };
        match blocks[..] {
            [] => return new_block(editor, &file, owner?, keyword, step.content()),
            [only] => owner = Ok(only),
            _ => return Err(outline.ambiguous(step.target(), &blocks).into()),
        }
    }
    let owner = owner?;
    if let Some(object) = object(owner) {
        return editor.apply(list::insert(&file, &object.list, object.list.items.len(), step.content()));
    }
    if methods == Methods::AfterType && owner.kind != Kind::Interface {
        return editor.apply(beside(
            &file,
            owner,
            file.top_level_statement(owner.range.clone()),
            Side::After,
            step.content(),
        )?);
    }
    let interior = Interior::open(editor, owner)?;
    let (file, text) = (&*interior.file, interior.place().definition(step.content()));
    let new = Size::of_content(file, step.content(), true).unwrap_or(Size::Definition);
    let (bottom, label) = end_of_section(editor, &interior, step.position.as_deref());
    if let Some(label) = label {
        let insertion =
            lines::below(file, bottom, usize::from(interior.content().is_some()), &format!("{label}\n{text}"));
        return editor.apply_inside(&interior.symbol, [insertion]);
    }
    let above = file.outline().members(Some(&interior.symbol)).into_iter().rfind(|member| member.range.start < bottom);
    let last = above.map_or(Size::Definition, |last| Size::of(file, last));
    let is_first = bottom <= interior.header_end() || file.text()[..bottom].ends_with(':');
    let blank_lines = if is_first { 0 } else { gap(file, Some(&interior.symbol), bottom, [last, new]) };
    let insertion =
        in_place_of_filler(&interior, &text).unwrap_or_else(|| lines::below(file, bottom, blank_lines, &text));
    editor.apply_inside(
        &interior.symbol,
        end_of_constants(&interior).and_then(|(_, semicolon)| semicolon).into_iter().chain([insertion]),
    )
}

/// Where a method of this access goes, and the label that must stand above it if no section has that access.
fn end_of_section(editor: &mut Editor, interior: &Interior, access: Option<&str>) -> (usize, Option<String>) {
    let (source, name) = (interior.file.source(), &interior.symbol.name);
    if !interior.file.language().conventions.sections || !interior.symbol.kind.is_type() {
        return (interior.bottom(), None);
    }
    let all = sections::of(interior);
    let is_wanted = |section: &&sections::Section| match access {
        // Nothing goes above the first label of a class that starts with one.
        Some(access) => {
            section.access == access && (section.label.is_some() || !section.inside.is_empty() || all.len() == 1)
        }
        None => true,
    };
    match all.iter().rfind(is_wanted) {
        Some(section) => {
            if access.is_none() && section.access != "public" {
                editor.note(format!("it is {} in `{name}`; `position` chooses the section", section.access));
            }
            (section.inside.end, None)
        }
        None => {
            let model = all.iter().find_map(|section| section.label).unwrap_or(interior.symbol.range.start);
            (interior.bottom(), access.map(|access| format!("{}{access}:", source.indentation_at(model))))
        }
    }
}

fn blocks_named<'f>(file: &'f Parsed, keyword: &str, name: &str) -> impl Iterator<Item = &'f Symbol> + use<'f> {
    let name = format!("{keyword} {name}");
    file.outline().symbols().iter().filter(move |symbol| symbol.name == name)
}

fn new_block(editor: &mut Editor, file: &Parsed, owner: &Symbol, keyword: &str, content: &str) -> Result<(), OpError> {
    let name = &owner.name;
    if file.text()[owner.name_range.end..].starts_with('<') {
        return refuse(format!(
            "the generic type `{name}` has no `{keyword}` block of its own; add one with insert_after"
        ));
    }
    let method = Place::at(file, owner.range.start).with_indent("").deeper().definition(content);
    editor.note(format!("added `{keyword} {name}`"));
    editor.apply(beside(file, owner, owner.range.clone(), Side::After, &format!("{keyword} {name} {{\n{method}\n}}"))?)
}

pub fn add_field(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    let owner = file.outline().resolve_among(step.target(), A_TYPE, has_members)?;
    let listed = file.outline().members(Some(owner)).first().and_then(|first| file.list_around(first));
    if let Some((members, _)) = listed.filter(|_| !step.content().contains(';')) {
        return editor.apply_inside(owner, list::insert(&file, &members, 0, step.content()));
    }
    let interior = Interior::open(editor, owner)?;
    let (file, text) = (&*interior.file, interior.place().definition(step.content()));
    let is_member = || Fragment::new(file.language(), &text, true).is_sound() && text.ends_with(';');
    if let Some((end, semicolon)) = end_of_constants(&interior).filter(|_| is_member()) {
        return editor.apply_inside(&interior.symbol, semicolon.into_iter().chain([lines::below(file, end, 0, &text)]));
    }
    // Where a blank line parts the first field from what is above, the new one joins it.
    let next = file.source().text_after(lines::end_of(file, interior.top()));
    let first = file.outline().members(Some(&interior.symbol)).first().copied();
    let insertion = match first
        .filter(|first| first.kind.is_value() && file.with_leading_comment(first.range.start) == next)
    {
        Some(_) => lines::above(file, next, &text, 0),
        None => in_place_of_filler(&interior, &text).unwrap_or_else(|| lines::below(file, interior.top(), 0, &text)),
    };
    editor.apply_inside(&interior.symbol, [insertion])
}

/// The first member of a class makes its `pass` needless.
fn in_place_of_filler(interior: &Interior, text: &str) -> Option<Splice> {
    let ([only], file) = (&interior.block.statements[..], &interior.file) else { return None };
    let is_filler =
        Some(&file.text()[only.clone()]) == file.language().conventions.filler && file.source().ends_line(only.end);
    is_filler.then(|| splice(only.clone(), text.trim_start()))
}

/// In an enum that can have other members: where its constants end, and the semicolon that they still need.
fn end_of_constants(interior: &Interior) -> Option<(usize, Option<Splice>)> {
    let file = &interior.file;
    if interior.symbol.kind != Kind::Enum || !file.language().conventions.enum_members {
        return None;
    }
    let mut end = interior.range.start;
    for statement in &interior.block.statements {
        let next = file.skip_trivia(end);
        if file.text()[next..].starts_with(';') {
            return Some((next + 1, None));
        }
        let after = file.skip_trivia(statement.end);
        end = if file.text()[after..].starts_with(',') { after + 1 } else { statement.end };
    }
    let next = file.skip_trivia(end);
    Some(if file.text()[next..].starts_with(';') { (next + 1, None) } else { (end, Some(splice(end..end, ";"))) })
}
