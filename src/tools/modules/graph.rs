//! The `module_graph` and `module_search` tools.

use serde_json::{Value, json};

use crate::files::Boundary;
use crate::toolchains::cpp::Modules;
use crate::toolchains::cpp::{Freshness, Module, Unit};
use crate::tools::{Call, Param, Reply, Set, Tool, ToolError};

const NO_MODULES: &str = "no file here declares or imports a C++20 module, or `mode` is cpp";

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "module_graph",
            &[Set::Core, Set::Modules],
            "C++20 modules with their units, imports, importers and stale PCMs. Use it before changing an interface. \
             Example: {\"name\":\"geo\",\"transitive\":true}",
            module_graph,
        )
        .with([Param::text("name", "Omit for all"), Param::boolean("transitive", "")]),
        Tool::new(
            "module_search",
            &[Set::Modules],
            "Finds C++20 modules and partitions by part of their name, each with its file, importers and staleness. \
             Example: {\"query\":\"units\"}",
            module_search,
        )
        .with([Param::text("query", "Omit for all")]),
    ]
}

async fn module_graph(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let modules = workspace.cpp.modules(&call.budget).await?;
    let chosen = match call.arguments.text("name") {
        Some(name) => vec![modules.graph.module(name).ok_or_else(|| unknown(name, &modules))?],
        None => modules.graph.modules().collect(),
    };
    let report =
        Report { modules: &modules, boundary: &workspace.boundary, transitive: call.arguments.flag("transitive") };
    Ok(report.reply(call, &chosen, Report::in_full, NO_MODULES))
}

async fn module_search(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let modules = workspace.cpp.searchable_modules(&call.budget).await?;
    let query = call.arguments.text("query").unwrap_or_default();
    let none = match modules.graph.modules().count() {
        0 => NO_MODULES.to_owned(),
        count => format!("none of the {count} modules has `{query}` in its name; module_graph lists them"),
    };
    let report = Report { modules: &modules, boundary: &workspace.boundary, transitive: false };
    Ok(report.reply(call, &named_like(&modules, query), Report::in_short, &none))
}

/// The modules whose name holds the query in any case, the shortest first.
pub(super) fn named_like<'a>(modules: &'a Modules, query: &str) -> Vec<&'a Module> {
    let query = query.to_lowercase();
    let mut found: Vec<_> = modules.graph.modules().filter(|it| it.name.to_lowercase().contains(&query)).collect();
    found.sort_by_key(|module| if query.is_empty() { 0 } else { module.name.len() });
    found
}

fn unknown(name: &str, modules: &Modules) -> ToolError {
    let asked = &name[..name.floor_char_boundary(100)];
    let mut names: Vec<&str> = modules.graph.modules().map(|module| module.name.as_str()).collect();
    names.sort_by_cached_key(|known| (!known.contains(asked), strsim::levenshtein(asked, known)));
    names.truncate(5);
    let hint = if names.is_empty() { NO_MODULES.to_owned() } else { format!("the nearest are {}", names.join(", ")) };
    let causes = std::iter::once(hint).chain(modules.problems.iter().cloned());
    ToolError::new(format!("no module is named `{name}`; {}", causes.collect::<Vec<_>>().join("; ")))
}

struct Report<'a> {
    modules: &'a Modules,
    boundary: &'a Boundary,
    transitive: bool,
}

impl Report<'_> {
    fn reply(&self, call: &Call, chosen: &[&Module], describe: fn(&Self, &Module) -> String, none: &str) -> Reply {
        let problems = if chosen.is_empty() { &[][..] } else { &self.modules.problems };
        let text = || {
            let lines = chosen.iter().map(|module| describe(self, module));
            let lines = lines.chain(chosen.is_empty().then(|| none.to_owned()));
            lines.chain(problems.iter().map(|problem| format!("warning: {problem}"))).collect::<Vec<_>>().join("\n")
        };
        let modules = || chosen.iter().map(|module| self.to_json(module)).collect::<Value>();
        call.reply(text, || json!({"modules": modules(), "warnings": problems}))
    }

    fn headline(&self, module: &Module) -> String {
        let interface = |unit: &Unit| format!(" {}, PCM {}", self.show(unit), self.pcm(unit));
        let files: Vec<_> = module.interfaces.iter().map(|unit| interface(unit)).collect();
        format!("{} ({}){}", module.name, module.kind(), files.join(";"))
    }

    fn in_short(&self, module: &Module) -> String {
        self.headline(module) + &row("importers", self.importers(module))
    }

    fn in_full(&self, module: &Module) -> String {
        let graph = &self.modules.graph;
        let part = |unit: &Unit| {
            let imports = Vec::from_iter(unit.written_imports());
            let imports = if unit.provides().is_some() || imports.is_empty() {
                String::new()
            } else {
                format!("; imports {}", imports.join(" "))
            };
            format!("{} ({}{imports})", self.show(unit), unit.kind.as_str())
        };
        let imports = graph.imports(module, self.transitive).into_iter().map(|import| {
            let note = if import.exported { " (exported)" } else { indirect(import.direct) };
            format!("{}{note}", import.module.name)
        });
        let cycle = if self.is_in_cycle(module) { "\n  error: it is part of an import cycle" } else { "" };
        self.headline(module)
            + &row("units", module.parts.iter().map(|unit| part(unit)).collect())
            + &row("imports", imports.collect())
            + &row("importers", self.importers(module))
            + cycle
    }

    fn importers(&self, module: &Module) -> Vec<String> {
        let importers = self.modules.graph.importers(module, self.transitive);
        importers.into_iter().map(|(unit, direct)| format!("{}{}", self.show(unit), indirect(direct))).collect()
    }

    fn to_json(&self, module: &Module) -> Value {
        let (graph, interface) = (&self.modules.graph, module.interfaces.first());
        let unit = |unit: &Unit| json!({"file": self.show(unit), "kind": unit.kind.as_str(), "module": unit.module, "imports": unit.written_imports()});
        let imports = graph
            .imports(module, self.transitive)
            .into_iter()
            .map(|import| json!({"name": import.module.name, "direct": import.direct, "exported": import.exported}));
        let importers = graph.importers(module, self.transitive).into_iter();
        let importers =
            importers.map(|(unit, direct)| json!({"file": self.show(unit), "module": unit.module, "direct": direct}));
        json!({
            "name": module.name,
            "kind": module.kind(),
            "file": interface.map(|unit| self.show(unit)),
            "pcm": interface.map(|unit| self.pcm(unit)),
            "stale": interface.is_some_and(|unit| self.modules.freshness.get(&unit.file) == Some(&Freshness::Stale)),
            "cycle": self.is_in_cycle(module),
            "units": module.interfaces.iter().chain(&module.parts).map(|part| unit(part)).collect::<Value>(),
            "imports": imports.collect::<Value>(),
            "importers": importers.collect::<Value>(),
        })
    }

    fn is_in_cycle(&self, module: &Module) -> bool {
        self.modules.graph.imports(module, true).iter().any(|import| import.module.name == module.name)
    }

    fn pcm(&self, unit: &Unit) -> &'static str {
        match self.modules.freshness.get(&unit.file) {
            Some(Freshness::Fresh) => "fresh",
            Some(Freshness::Stale) => "stale",
            Some(Freshness::Unbuilt) | None => "not built",
        }
    }

    fn show(&self, unit: &Unit) -> String {
        self.boundary.show(&unit.file)
    }
}

fn indirect(direct: bool) -> &'static str {
    if direct { "" } else { " (indirect)" }
}

/// Nothing for an empty list.
fn row(label: &str, items: Vec<String>) -> String {
    if items.is_empty() { String::new() } else { format!("\n  {label}: {}", items.join(", ")) }
}
