//! What implements a type or overrides a method.

use super::cpp_entity::Entity;
use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::syntax::Kind;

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
        let mut bases = vec![method.and_then(|_| origin.owner()).unwrap_or(origin.clone())];
        let mut seen = vec![bases[0].site()];
        while let Some(base) = bases.pop() {
            for used in self.uses(&base, false).await?.sites.iter().filter_map(|site| self.spot_at(site)) {
                let Some(subtype) = used.heir() else { continue };
                if seen.contains(&subtype.site()) {
                    continue;
                }
                seen.push(subtype.site());
                match method {
                    None => found.sites.push(subtype.site()),
                    Some(method) => {
                        let members =
                            used.file.parsed().into_iter().flat_map(|it| it.outline().members(subtype.declared()));
                        let overrides = members.filter(|member| member.name == method.name);
                        found.sites.extend(overrides.map(|member| used.at(member.name_range.clone()).site()));
                    }
                }
                bases.push(subtype);
            }
        }
        Ok(found)
    }
}
