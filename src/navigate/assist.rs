//! Hover, completion and signature help in LSP's shapes: the server's where there is one, else from syntax.

use std::collections::HashSet;

use lsp_types::CompletionItemKind;
use serde_json::{Value, json};

use super::constructors::is_constructor_name;
use super::navigator::Navigator;
use super::place::Spot;
use super::search::Scope;
use crate::error::Error;
use crate::index::{Matching, Query, Refreshing, Summary};
use crate::syntax::{Depth, Kind, Parsed, Symbol, is_word};
use crate::text::{code_block, code_span};

/// Namesakes past these say nothing that the first ones have not.
const MAX_DEFINITIONS: usize = 8;

/// The fields of a reply, and who gave them.
pub struct Assistance {
    pub fields: Value,
    /// `None` where only syntax answered.
    pub server: Option<String>,
    pub caveats: Vec<String>,
}

impl Navigator<'_> {
    pub async fn hover_help(&self, spot: &Spot, scope: &Scope) -> Result<Assistance, Error> {
        let by_syntax = async || {
            let definitions = self.definitions_of(spot, scope).await?;
            let described = declarations(&definitions).map(|(place, parsed, symbol)| {
                let (file, line) = (&place.path, place.site().start.line + 1);
                let signature = code_block(parsed.language().name, &parsed.read(symbol, Depth::Signature));
                format!("{signature}\n{} in {}", symbol.kind, code_span(&format!("{file}:{line}")))
            });
            Ok(json!({"contents": {"kind": "markdown", "value": described.collect::<Vec<_>>().join("\n\n")}}))
        };
        let mut help = self.assist(spot, "textDocument/hover", by_syntax).await?;
        let site = spot.site();
        let value = super::definition::hover_text(&help.fields["contents"]);
        let kind = help.fields["contents"]["kind"].as_str().unwrap_or("markdown");
        help.fields = json!({"contents": {"kind": kind, "value": value}, "range": site.start..site.end});
        Ok(help)
    }

    /// `cursor` is a point, which may lie inside a word: the part before it is completed.
    pub async fn completion(&self, cursor: &Spot, scope: &Scope, limit: usize) -> Result<Assistance, Error> {
        let before = &cursor.file.source().text()[..cursor.range.start];
        let prefix = &before[before.trim_end_matches(is_word).len()..];
        let by_syntax = async || self.completion_by_name(cursor, prefix, scope, limit).await;
        let mut help = self.assist(cursor, "textDocument/completion", by_syntax).await?;
        let is_incomplete = help.fields["isIncomplete"] == true;
        let list = if help.fields.is_array() { help.fields.take() } else { help.fields["items"].take() };
        let mut items: Vec<Value> = serde_json::from_value(list).unwrap_or_default();
        items.sort_by(|a, b| a["sortText"].as_str().cmp(&b["sortText"].as_str()));
        let is_incomplete = is_incomplete || items.len() > limit;
        items.truncate(limit);
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            // `data` is for the server alone, and clangd pads labels to align them in a menu.
            item.shift_remove("data");
            let label =
                item.get("label").and_then(Value::as_str).map(|label| label.trim_start_matches([' ', '•']).to_owned());
            item.insert("label".to_owned(), label.into());
        }
        help.fields = json!({"prefix": prefix, "isIncomplete": is_incomplete, "items": items});
        Ok(help)
    }

    pub async fn signature_help(&self, cursor: &Spot, scope: &Scope) -> Result<Assistance, Error> {
        let by_syntax = async || self.signatures_by_name(cursor, scope).await;
        let mut help = self.assist(cursor, "textDocument/signatureHelp", by_syntax).await?;
        let signatures = help.fields["signatures"].as_array().cloned().unwrap_or_default();
        let active = signatures.first().map(|_| help.fields["activeSignature"].as_u64().unwrap_or(0) as usize);
        let parameter = active.map(|active| {
            let own = signatures.get(active).and_then(|signature| signature["activeParameter"].as_u64());
            own.or(help.fields["activeParameter"].as_u64()).unwrap_or(0)
        });
        help.fields = json!({"signatures": signatures, "activeSignature": active, "activeParameter": parameter});
        Ok(help)
    }

    async fn assist(
        &self,
        spot: &Spot,
        method: &str,
        by_syntax: impl AsyncFn() -> Result<Value, Error>,
    ) -> Result<Assistance, Error> {
        match self.ask(&spot.path, method, spot.params()).await {
            Ok(answer) => Ok(Assistance { fields: answer.value, server: Some(answer.server), caveats: answer.caveats }),
            Err(error) if error.is_no_server() => Ok(Assistance {
                fields: by_syntax().await?,
                server: None,
                caveats: vec![format!("matched by name only ({error})")],
            }),
            Err(error) => Err(error),
        }
    }

    async fn definitions_of(&self, name: &Spot, scope: &Scope) -> Result<Vec<Spot>, Error> {
        let sites = self
            .definition(name)
            .await?
            .sites
            .into_iter()
            .filter(|site| site.path == *name.path || scope.holds(&site.path));
        Ok(sites.filter_map(|site| self.spot_at(&site)).take(MAX_DEFINITIONS).collect())
    }

    /// The file's own symbols, then those of its language's other files, then its other words.
    async fn completion_by_name(
        &self,
        cursor: &Spot,
        prefix: &str,
        scope: &Scope,
        limit: usize,
    ) -> Result<Value, Error> {
        let parsed = self.parse(&cursor.path)?;
        let query = Query { family: Some(parsed.language().family), ..Query::new(prefix, Matching::Prefix, limit + 1) };
        let own = Summary::all_of(&parsed).filter(|symbol| query.matches(symbol));
        let (others, _) = self.search.find_symbols(query.clone(), scope, Refreshing::Noticed, self.budget).await?;
        let symbols = own.chain(others.found.into_iter().map(|definition| definition.symbol));
        let symbols = symbols.filter(|symbol| !symbol.name.contains(' '));
        let symbols =
            symbols.map(|symbol| (symbol.name, completion_kind(symbol.kind), Some(symbol.snippet.trim().to_owned())));
        let words = parsed.identifiers().filter(|word| !(word.start..=word.end).contains(&cursor.range.start));
        let words = words.map(|word| &parsed.text()[word]).filter(|word| query.matches_name(word));
        let mut seen = HashSet::new();
        let all = symbols.chain(words.map(|word| (word.to_owned(), CompletionItemKind::TEXT, None)));
        let items = all.filter(|(label, ..)| seen.insert(label.clone())).take(limit + 1);
        let items: Value =
            items.map(|(label, kind, detail)| json!({"label": label, "kind": kind, "detail": detail})).collect();
        Ok(json!({"isIncomplete": others.has_more, "items": items}))
    }

    async fn signatures_by_name(&self, cursor: &Spot, scope: &Scope) -> Result<Value, Error> {
        let calling = self.parse(&cursor.path)?;
        let Some(call) = calling.open_call(cursor.range.start) else { return Ok(Value::Null) };
        let definitions = self.definitions_of(&cursor.at(call.callee), scope).await?;
        let mut signatures: Vec<_> =
            declarations(&definitions).flat_map(|(_, parsed, symbol)| Signature::all_of(parsed, symbol)).collect();
        let mut seen = HashSet::new();
        signatures.retain(|signature| seen.insert(signature.label.clone()));
        let active = signatures.iter().position(|signature| call.argument < signature.parameters.len()).unwrap_or(0);
        let argument = &calling.text()[call.argument_start..];
        let parameter = signatures.get(active).map(|signature| signature.parameter_for(call.argument, argument));
        let described = signatures.iter().map(|Signature { label, parameters }| {
            json!({"label": label, "parameters": parameters.iter().map(|(label, _)| json!({"label": label})).collect::<Value>()})
        });
        Ok(json!({"signatures": described.collect::<Value>(), "activeSignature": active, "activeParameter": parameter}))
    }
}

fn declarations(spots: &[Spot]) -> impl Iterator<Item = (&Spot, &Parsed, &Symbol)> {
    spots.iter().filter_map(|spot| Some((spot, &**spot.file.parsed()?, spot.declared()?)))
}

struct Signature {
    label: String,
    /// The text and the name of each one that a caller passes.
    parameters: Vec<(String, String)>,
}

impl Signature {
    /// That of a function, or those of a type's constructors.
    fn all_of(parsed: &Parsed, symbol: &Symbol) -> Vec<Self> {
        let mut callables = vec![symbol];
        if symbol.kind.is_type() {
            callables = parsed.outline().members(Some(symbol));
            callables.retain(|member| member.name == symbol.name || is_constructor_name(parsed, &member.name));
        }
        callables.into_iter().filter_map(|callable| Self::of(parsed, callable)).collect()
    }

    fn of(parsed: &Parsed, symbol: &Symbol) -> Option<Self> {
        let (written, conventions) = (parsed.parameters(symbol)?, &parsed.language().conventions);
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let each = written.list.items.iter().zip(&written.each).map(|(item, parameter)| {
            let name = parameter.name.clone().map_or("", |name| &parsed.text()[name]);
            (one_line(&parsed.text()[item.clone()]), name.to_owned())
        });
        let is_passed = |(place, (text, name)): &(usize, (String, String))| {
            let is_receiver = *place == 0
                && conventions.receivers.iter().any(|own| own == name || text.rsplit([' ', '&']).next() == Some(own));
            !is_receiver && !matches!(text.as_str(), "*" | "/") && Some(text.as_str()) != conventions.no_parameters
        };
        let parameters = each.enumerate().filter(is_passed).map(|(_, parameter)| parameter).collect();
        Some(Self { label: one_line(&parsed.read(symbol, Depth::Signature)), parameters })
    }

    /// An argument that starts with `name=` or `name:` fills that parameter; surplus ones fill the last.
    fn parameter_for(&self, place: usize, argument: &str) -> usize {
        let rest = argument.trim_start();
        let (word, after) = rest.split_at(rest.len() - rest.trim_start_matches(is_word).len());
        let is_keyword =
            after.trim_start().starts_with(['=', ':']) && !after.trim_start()[1..].starts_with(['=', ':', '>']);
        let named = self.parameters.iter().position(|(_, name)| is_keyword && name == word);
        named.unwrap_or(place.min(self.parameters.len().saturating_sub(1)))
    }
}

fn completion_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Function => CompletionItemKind::FUNCTION,
        Kind::Method => CompletionItemKind::METHOD,
        Kind::Class | Kind::Type => CompletionItemKind::CLASS,
        Kind::Struct => CompletionItemKind::STRUCT,
        Kind::Enum => CompletionItemKind::ENUM,
        Kind::Interface => CompletionItemKind::INTERFACE,
        Kind::Module => CompletionItemKind::MODULE,
        Kind::Variable => CompletionItemKind::VARIABLE,
        Kind::Field => CompletionItemKind::FIELD,
        Kind::Key => CompletionItemKind::PROPERTY,
    }
}
