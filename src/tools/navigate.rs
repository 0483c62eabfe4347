//! The `definition` and `references` tools.

use serde_json::{Value, json};

use super::findings::source_line;
use super::{Call, Param, Reply, Set, Tool, ToolError, place};
use crate::navigate::{Found, Navigator, Relation, Site, Spot};
use crate::text::count;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "definition",
            &[Set::Core, Set::Modules],
            "Where a name that a file uses is defined, with its type and docs. \
             Example: {\"file\":\"app.py\",\"needle\":\"gross(3)\"}",
            definition,
        )
        .with(place::params())
        .with([Param::boolean("includeHover", "Default true")]),
        Tool::new(
            "references",
            &[Set::Core, Set::Modules],
            "Every use of a symbol, or its callers, callees or implementations. \
             Example: {\"file\":\"price.py\",\"target\":\"gross\"}",
            references,
        )
        .with(place::params())
        .with([
            Param::choice("kind", &["uses", "callers", "callees", "implementations"], ""),
            Param::integer_within("depth", 1..=8, "Of callers or callees"),
            Param::boolean("includeDeclaration", "Default true"),
        ]),
    ]
}

async fn definition(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let servers = workspace.navigator([&call.file()?], &call.budget).await?;
    let spot = call.spot()?;
    let found = servers.definition(&spot).await?;
    let wants_hover = found.server.is_some() && call.arguments.boolean("includeHover").unwrap_or(true);
    // The place is the answer; a hover that fails must not cost it.
    let hover = if wants_hover { servers.hover(&spot).await.unwrap_or_default() } else { String::new() };
    Ok(call.reply(
        || format!("{}\n{hover}", to_text(&servers, &spot, (&found, &[]), "definition")).trim_end().to_owned(),
        || {
            let mut json = to_json(&servers, &found, "definitions");
            json["hover"] = hover.as_str().into();
            json
        },
    ))
}

async fn references(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let servers = workspace.navigator([&call.file()?], &call.budget).await?;
    let spot = call.spot()?;
    let relation = call.arguments.choice("kind").unwrap_or(Relation::Uses);
    let with_declaration = call.arguments.boolean("includeDeclaration").unwrap_or(true);
    let (found, depths) = match (call.arguments.integer("depth").unwrap_or(1), relation) {
        (1, _) => (servers.references(&spot, relation, with_declaration).await?, Vec::new()),
        (depth, Relation::Callers | Relation::Callees) => servers.call_tree(&spot, relation, depth).await?,
        _ => return Err(ToolError::wrong_call("`depth` is for the kinds callers and callees; send one of those")),
    };
    let noun = match relation {
        Relation::Uses => "reference",
        Relation::Callers => "caller",
        Relation::Callees => "callee",
        Relation::Implementations => "implementation",
    };
    let json = || {
        let mut json = to_json(&servers, &found, "references");
        depths.iter().enumerate().for_each(|(index, depth)| json["references"][index]["depth"] = (*depth).into());
        json
    };
    Ok(call.reply(|| to_text(&servers, &spot, (&found, &depths), noun), json))
}

fn answerer(found: &Found) -> &str {
    found.server.as_deref().unwrap_or("syntax only")
}

/// A site is indented by its depth, where it has one.
fn to_text(navigator: &Navigator<'_>, spot: &Spot, (found, depths): (&Found, &[usize]), noun: &str) -> String {
    let name = if spot.name().is_empty() { "that place" } else { spot.name() };
    let mut lines = vec![format!("{} of {name} ({})", count(found.sites.len(), noun), answerer(found))];
    if found.sites.is_empty() && found.unresolved.is_empty() {
        lines[0] += ": there is none, or the place is not on a name that resolves; diagnostics shows whether the file has errors";
    }
    lines.extend(found.caveats.iter().map(|caveat| format!("may be partial: {caveat}")));
    let line = |site: &Site| {
        let code = match navigator.spot_at(site) {
            Some(there) => source_line(there.line(), there.enclosing_target().as_deref()),
            None => "(outside the workspace)".to_owned(),
        };
        format!("{}: {code}", navigator.place(site))
    };
    let indent = |index: usize| "  ".repeat(depths.get(index).map_or(0, |depth| depth - 1));
    lines.extend(found.sites.iter().enumerate().map(|(index, site)| indent(index) + &line(site)));
    if !found.unresolved.is_empty() {
        lines.push(format!("may be partial: {}:", found.unresolved_note()));
        lines.extend(found.unresolved.iter().map(line));
    }
    lines.join("\n")
}

fn to_json(navigator: &Navigator<'_>, found: &Found, list: &str) -> Value {
    let describe = |site: &Site| {
        let there = navigator.spot_at(site);
        json!({
            "file": navigator.boundary().show(&site.path),
            "line": site.start.line + 1,
            "column": site.start.character + 1,
            "snippet": there.as_ref().map(Spot::line),
            "symbol": there.as_ref().and_then(Spot::enclosing_target),
        })
    };
    json!({
        list: found.sites.iter().map(describe).collect::<Value>(),
        "source": answerer(found),
        "unresolved": found.unresolved.iter().map(describe).collect::<Value>(),
        "partial": !found.caveats.is_empty() || !found.unresolved.is_empty(),
        "caveats": found.caveats,
    })
}
