//! Merging dryfit's entries into Codex's TOML. All else in it stays as it is.

use serde_json::{Map, Value, json};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::hooks::is_ours;

pub fn merge(text: &str, wanted: &Map<String, Value>) -> Result<String, String> {
    let parse = |text: &str| text.parse::<DocumentMut>().map_err(|error| error.to_string());
    let (mut document, ours) = (parse(text)?, parse(&toml::to_string(wanted).map_err(|error| error.to_string())?)?);
    for (key, item) in ours.iter() {
        match item.as_table().filter(|_| key == "hooks") {
            Some(events) => merge_hooks(table_in(document.as_table_mut(), key)?, events)?,
            None => merge_item(document.as_table_mut(), key, item)?,
        }
    }
    let merged = document.to_string();
    parse(&merged).map(|_| merged)
}

/// An empty list gives way to the user's own. The variables that the user passes on stay, and so does a longer time.
fn merge_item(table: &mut dyn TableLike, key: &str, item: &Item) -> Result<(), String> {
    match (item, table.get_mut(key).and_then(Item::as_value_mut)) {
        (Item::Table(fields), _) => {
            let inner = table_in(table, key)?;
            fields.iter().try_for_each(|(key, item)| merge_item(inner, key, item))?;
        }
        (Item::Value(toml_edit::Value::Array(new)), Some(toml_edit::Value::Array(old)))
            if new.is_empty() || key == "env_vars" =>
        {
            let missing = Vec::from_iter(new.iter().filter(|name| old.iter().all(|it| it.as_str() != name.as_str())));
            old.extend(missing.into_iter().filter_map(|name| name.as_str()));
        }
        (Item::Value(new), Some(old)) if new.is_integer() && old.as_integer() >= new.as_integer() => {}
        (Item::Value(new), Some(old)) => {
            let comments = old.decor().clone();
            *old = new.clone();
            *old.decor_mut() = comments;
        }
        _ => drop(table.insert(key, item.clone())),
    }
    Ok(())
}

fn merge_hooks(hooks: &mut dyn TableLike, events: &Table) -> Result<(), String> {
    for (_, list) in hooks.iter_mut().filter(|(event, _)| !events.contains_key(event)) {
        list.as_array_of_tables_mut().into_iter().for_each(|list| merge_entry(list, None));
    }
    for (event, entries) in events {
        let list = hooks.entry(event).or_insert(ArrayOfTables::new().into()).as_array_of_tables_mut();
        let list = list.ok_or_else(|| format!("dryfit adds only to hooks that are written as [[hooks.{event}]]"))?;
        merge_entry(list, entries.as_array_of_tables().and_then(|entries| entries.get(0)));
    }
    Ok(())
}

/// Codex trusts a hook by its place in the list, so the entry stays where dryfit's was.
fn merge_entry(list: &mut ArrayOfTables, mut wanted: Option<&Table>) {
    let runs_guard = |handler: &Table| is_ours(&json!({"command": handler.get("command").and_then(Item::as_str)}));
    let mut emptied = Vec::new();
    for (place, entry) in list.iter_mut().enumerate() {
        let Some(handlers) = entry.get_mut("hooks").and_then(Item::as_array_of_tables_mut) else { continue };
        if !handlers.iter().all(runs_guard) {
            handlers.retain(|handler| !runs_guard(handler));
        } else if let Some(wanted) = wanted.take() {
            overwrite(entry, wanted);
        } else {
            emptied.push(place);
        }
    }
    emptied.into_iter().rev().for_each(|place| drop(list.remove(place)));
    if let Some(wanted) = wanted {
        let mut entry = Table::new();
        overwrite(&mut entry, wanted);
        list.push(entry);
    }
}

/// Field by field, since a table that is taken whole brings the place that it had in its own document.
fn overwrite(table: &mut Table, wanted: &Table) {
    for (key, item) in wanted {
        let Some(first) = item.as_array_of_tables().and_then(|tables| tables.get(0)) else {
            drop(merge_item(table, key, item));
            continue;
        };
        let inner = table.entry(key).or_insert(ArrayOfTables::from_iter([Table::new()]).into());
        inner
            .as_array_of_tables_mut()
            .and_then(|tables| tables.get_mut(0))
            .into_iter()
            .for_each(|it| overwrite(it, first));
    }
}

fn table_in<'t>(table: &'t mut dyn TableLike, key: &str) -> Result<&'t mut dyn TableLike, String> {
    let mut new = Table::new();
    new.set_implicit(true);
    if !table.contains_key(key) {
        table.insert(key, Item::Table(new));
    }
    table.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| format!("its `{key}` is no table"))
}
