//! What implements a type or overrides a method.

use super::cpp_entity::Entity;
use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::syntax::{Kind, Symbol};

impl Navigator<'_> {
    pub(super) async fn implementations(&self, spot: &Spot) -> Result<Found, Error> {
        match self.offers(&spot.path, "/implementationProvider").await {
            Ok(true) if !self.is_beyond_clangds_index(spot).await? => {
                self.introduce_users(spot).await?;
                Ok(Found::from_server(self.ask(&spot.path, "textDocument/implementation", spot.params()).await?))
            }
            Err(error) if !error.is_no_server() => Err(error),
            _ => self.implementations_by_inheritance(spot).await,
        }
    }

    /// That index holds overriding methods, but not the subtypes of `export class Base`.
    async fn is_beyond_clangds_index(&self, spot: &Spot) -> Result<bool, Error> {
        Ok(self.cpp.judges(&spot.path) && !self.entities(spot, &mut Vec::new()).await?.iter().any(Entity::is_method))
    }

    /// For C++ types, for pyright, which offers none, and for syntax: a subtype names its base before its body.
    async fn implementations_by_inheritance(&self, spot: &Spot) -> Result<Found, Error> {
        let mut found = self.definition(spot).await?;
        let definitions = std::mem::take(&mut found.sites).into_iter().filter_map(|site| self.spot_at(&site));
        let origin = std::iter::once(spot.clone()).chain(definitions).find(|spot| spot.declared().is_some());
        let origin = origin.unwrap_or(spot.clone());
        let method = origin.declared().filter(|symbol| symbol.kind == Kind::Method);
        let owner = method.and_then(|method| symbols(&origin).get(method.parent?));
        let mut bases = vec![owner.map_or(origin.clone(), |owner| origin.at(owner.name_range.clone()))];
        let mut seen = vec![bases[0].site()];
        while let Some(base) = bases.pop() {
            for used in self.uses(&base, false).await?.sites.iter().filter_map(|site| self.spot_at(site)) {
                let Some(index) = symbols(&used).iter().position(|symbol| derives_at(symbol, used.range.start)) else {
                    continue;
                };
                let subtype = used.at(symbols(&used)[index].name_range.clone());
                if seen.contains(&subtype.site()) {
                    continue;
                }
                seen.push(subtype.site());
                match method {
                    None => found.sites.push(subtype.site()),
                    Some(method) => {
                        let overrides = symbols(&used)
                            .iter()
                            .filter(|member| member.parent == Some(index) && member.name == method.name);
                        found.sites.extend(overrides.map(|member| used.at(member.name_range.clone()).site()));
                    }
                }
                bases.push(subtype);
            }
        }
        Ok(found)
    }
}

fn symbols(spot: &Spot) -> &[Symbol] {
    spot.file.parsed().map_or(&[], |parsed| parsed.outline().symbols())
}

fn derives_at(symbol: &Symbol, offset: usize) -> bool {
    let is_type = matches!(symbol.kind, Kind::Class | Kind::Struct | Kind::Interface | Kind::Enum);
    is_type && symbol.body.as_ref().is_some_and(|body| (symbol.name_range.end..body.range.start).contains(&offset))
}
