//! Which C or C++ entity a name means, by clangd's unified symbol names (USRs).

use std::ops::Range;

use serde::Deserialize;

use super::found::Site;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::lsp;
use crate::syntax::{DirectiveKind, scan_cxx};
use crate::text::Position;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entity {
    key: String,
    /// Unlike the key, it tells a class from each of its constructors.
    pub usr: String,
    /// The module that it surely belongs to. A USR does not tell the private names of two modules apart.
    module: Option<String>,
}

/// An item of the answer to `textDocument/symbolInfo`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SymbolInfo {
    name: String,
    usr: String,
    declaration_range: Option<Location>,
    definition_range: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    uri: String,
    range: Range<Position>,
}

impl Location {
    fn site(&self) -> Option<Site> {
        Some(Site { path: lsp::path_of(&self.uri)?, start: self.range.start, end: self.range.end })
    }
}

impl Entity {
    pub fn is_method(&self) -> bool {
        self.key.split_once("@F@").is_some_and(|(owner, _)| owner.contains("@S"))
    }

    fn is(&self, other: &Self) -> bool {
        self.key == other.key && self.module.as_ref().zip(other.module.as_ref()).is_none_or(|(own, its)| own == its)
    }
}

pub(super) fn overlap(some: &[Entity], others: &[Entity]) -> bool {
    some.iter().any(|one| others.iter().any(|other| one.is(other)))
}

impl Navigator<'_> {
    /// What the name may mean: nothing if clangd cannot resolve it, and several for a set of overloads.
    pub(super) async fn entities(&self, spot: &Spot, caveats: &mut Vec<String>) -> Result<Vec<Entity>, Error> {
        let symbols = self.symbols_at(spot, caveats).await?;
        Ok(symbols.into_iter().map(|symbol| self.entity(symbol, spot.name())).collect())
    }

    /// The same by names that outlast an edit, and without the entities whose declarations are `passed_over`.
    pub async fn cpp_meaning(
        &self,
        spot: &Spot,
        passed_over: impl Fn(&Spot) -> bool,
    ) -> Result<Option<Vec<String>>, Error> {
        let symbols = self.symbols_at(spot, &mut Vec::new()).await?;
        let counts = |symbol: &&SymbolInfo| {
            let places = [&symbol.declaration_range, &symbol.definition_range].into_iter().flatten();
            !places.filter_map(|it| self.spot_at(&it.site()?)).any(|it| passed_over(&it))
        };
        // That of a macro or a local holds its offset.
        let lasting = |symbol: &SymbolInfo| {
            Vec::from_iter(symbol.usr.split('@').filter(|part| part.parse::<usize>().is_err())).join("@")
        };
        let mut names = Vec::from_iter(symbols.iter().filter(counts).map(lasting));
        names.sort();
        Ok((!symbols.is_empty()).then_some(names))
    }

    async fn symbols_at(&self, spot: &Spot, caveats: &mut Vec<String>) -> Result<Vec<SymbolInfo>, Error> {
        let answer = self.ask(&spot.path, "textDocument/symbolInfo", spot.params()).await?;
        caveats.extend(answer.caveats);
        let items = answer.value.as_array().into_iter().flatten();
        let mut symbols: Vec<_> = items.filter_map(|item| SymbolInfo::deserialize(item).ok()).collect();
        // An alias comes with what it stands for, which other aliases may share.
        if symbols.iter().any(|symbol| symbol.name == spot.name()) {
            symbols.retain(|symbol| symbol.name == spot.name());
        }
        Ok(symbols)
    }

    fn entity(&self, SymbolInfo { usr, declaration_range, .. }: SymbolInfo, name: &str) -> Entity {
        let mut key = key_of(&usr, name);
        // The USR of a static or local name starts with its file's name, without the folder.
        if !usr.starts_with("c:@") {
            key.extend(declaration_range.as_ref().map(|location| location.uri.as_str()));
        }
        // Any module may open a namespace again, or specialise a template.
        let is_open = usr.rsplit('@').nth(1) == Some("N") || usr.contains(['<', '>']);
        let module = declaration_range.filter(|_| !is_open).and_then(|it| module_around(&self.spot_at(&it.site()?)?));
        Entity { key, usr, module }
    }
}

/// `None` in a global fragment, and wherever `extern "C"` or `extern "C++"` may take the name out of its module.
fn module_around(declaration: &Spot) -> Option<String> {
    let above = Some(&declaration.file.source().text()[..declaration.range.start]);
    scan_cxx(above.filter(|text| !text.contains("extern \"C"))?).into_iter().find_map(|line| match line.kind {
        DirectiveKind::Module { name, .. } => name.split(':').next().map(String::from),
        _ => None,
    })
}

/// One key for a class, its specialisations, its constructors and its destructor, which all bear its name.
fn key_of(usr: &str, name: &str) -> String {
    let mut parts = usr.split('@');
    let mut scope = parts.next().unwrap_or_default().to_owned();
    while let (Some(tag), Some(part)) = (parts.next(), parts.clone().next()) {
        let is_class = matches!(tag, "S" | "U") || tag.starts_with("ST>") || tag.starts_with("SP>");
        if is_class && part.split('>').next() == Some(name) {
            return format!("{scope}@S@{name}");
        }
        if tag == "F" {
            break;
        }
        scope += &format!("@{tag}");
    }
    usr.to_owned()
}

#[cfg(test)]
mod tests {
    use super::key_of;

    #[test]
    fn a_class_is_one_entity_with_its_constructors_and_specialisations() {
        let forms = ["c:@N@g@S@Box", "c:@N@g@S@Box@F@Box#I#", "c:@N@g@ST>1#T@Box@F@~Box#", "c:@N@g@S@Box>#I"];
        assert_eq!(forms.map(|usr| key_of(usr, "Box")), ["c:@N@g@S@Box"; 4]);
    }

    #[test]
    fn namesakes_stay_apart() {
        for usr in ["c:@N@other@S@Box", "c:@F@Box#$@N@g@S@Box#", "c:@S@Shelf@FI@Box"] {
            assert_ne!(key_of(usr, "Box"), "c:@N@g@S@Box");
        }
    }
}
