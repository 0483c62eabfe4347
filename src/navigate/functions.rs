//! Every use of a function, for a change that must reach them all.

use std::collections::HashSet;

use serde_json::json;
use tokio::time::Instant;

use super::audience::Audience;
use super::calls::is_call;
use super::found::{Found, Site};
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::{Error, tree_of};
use crate::files::WorkspacePath;
use crate::judges::Kinship;
use crate::ops::File;
use crate::syntax::{Kind, Symbol};

pub struct FunctionUses {
    pub found: Found,
    pub is_constructor: bool,
    /// The uses that make it the member of an interface, which is among the sites too.
    pub fillers: HashSet<Site>,
}

impl Navigator<'_> {
    /// `origin` declares it, and a server must answer.
    pub async fn uses_of_function(&self, origin: &Spot) -> Result<FunctionUses, Error> {
        self.server(&origin.path).await?;
        let (mut found, is_constructor) = match self.constructor_uses(origin).await? {
            Some(found) => (self.narrowed_to_constructor(origin, found).await?, true),
            None => (self.with_relatives(origin, self.all_uses(origin).await?).await?, false),
        };
        let twins = if self.cpp.judges(&origin.path) { Vec::new() } else { origin.twins() };
        let is_unmet = |twin: &&Spot| twin.site() != origin.site() && !found.sites.contains(&twin.site());
        let mut relatives = Vec::from_iter(twins.iter().filter(is_unmet).filter(|_| !is_constructor).cloned());
        let mut fillers = HashSet::new();
        for spot in found.sites.iter().filter_map(|site| self.spot_at(site)) {
            if let Some(member) = self.member_filled_by(&spot).await? {
                fillers.insert(spot.site());
                relatives.push(member);
            }
        }
        for relative in &relatives {
            let more = self.with_relatives(relative, self.all_uses(relative).await?).await?;
            found.sites.extend(more.sites);
            found.unresolved.extend(more.unresolved);
        }
        if Instant::now() >= self.deadline {
            let late = "the time limit left files unsearched, and nothing was changed; send the call again, or raise --time-limit";
            return Err(Error::Late(late.to_owned()));
        }
        found.sites.extend(twins.iter().chain([origin]).map(Spot::site));
        Ok(FunctionUses { found: found.tidied(), is_constructor, fillers })
    }

    /// The member of an interface that a function becomes, under its own name in an object of that type.
    async fn member_filled_by(&self, used: &Spot) -> Result<Option<Spot>, Error> {
        let Some(key) = used.file.parsed().and_then(|file| file.key_filled_by(&used.range)) else { return Ok(None) };
        let definitions = self.definitions_if_any(&used.at(key)).await?;
        let own = definitions.iter().filter(|site| self.is_own_code(&site.path)).filter_map(|site| self.spot_at(site));
        let is_member = |it: &Spot| it.declared().is_some_and(Symbol::has_parameters) && it.is_in_interface();
        Ok(own.into_iter().find(is_member))
    }

    /// Asked at one implementation, a server may leave out the uses of the others.
    async fn with_relatives(&self, origin: &Spot, mut found: Found) -> Result<Found, Error> {
        let is_followed = self.kinship(origin) == Kinship::Followed && !self.cpp.judges(&origin.path);
        if !is_followed || origin.audience() != Audience::Member {
            return Ok(found);
        }
        let mut definitions = self.definitions_if_any(origin).await?;
        if self.offers(&origin.path, "/declarationProvider").await? {
            let declared = self.ask(&origin.path, "textDocument/declaration", origin.params()).await?;
            definitions.extend(Found::from_server(declared).sites);
        }
        if let Some(foreign) = definitions.iter().find(|site| !self.is_own_code(&site.path)) {
            let place = self.place(foreign);
            return Err(origin.refusal(&format!("it implements a library's, at {place}, which fixes its parameters")));
        }
        if definitions.iter().all(|site| *site == origin.site()) {
            definitions.extend(self.demands_by_name(origin)?);
        }
        found.sites.extend(definitions);
        let (mut asked, mut next) = (HashSet::from([origin.site()]), 0);
        while let Some(site) = found.sites.get(next).cloned() {
            next += 1;
            let is_member =
                |it: &Spot| it.declared().is_some() && it.name() == origin.name() && self.is_own_code(&it.path);
            let Some(member) = self.spot_at(&site).filter(is_member).filter(|_| asked.insert(site)) else { continue };
            let mut params = member.params();
            params["context"] = json!({"includeDeclaration": true});
            found
                .sites
                .extend(Found::from_server(self.ask(&member.path, "textDocument/references", params).await?).sites);
            if self.offers(&member.path, "/implementationProvider").await? {
                let answer = self.ask(&member.path, "textDocument/implementation", member.params()).await?;
                let implementations = Found::from_server(answer).sites.into_iter();
                found.sites.extend(implementations.filter(|it| self.spot_at(it).is_some_and(|it| is_member(&it))));
            }
        }
        Ok(found)
    }

    /// The members that a method says it implements, in code that is switched off and so tells a server nothing.
    fn demands_by_name(&self, method: &Spot) -> Result<Vec<Site>, Error> {
        let interface = method.file.parsed().and_then(|file| file.interface_implemented_at(&method.range));
        let Some(interface) = interface.map(|name| method.at(name)) else { return Ok(Vec::new()) };
        let is_demand = |other: &Spot| other.owner_name().is_some_and(|owner| owner == interface.name());
        let demands = Vec::from_iter(self.namesakes(method).into_iter().filter(is_demand));
        let name = interface.name();
        match &demands[..] {
            [] => Err(method.refusal(&format!("it implements a library's, of `{name}`, which fixes its parameters"))),
            [only] => Ok(vec![only.site()]),
            _ => Err(method.refusal(&format!("no server can tell which `{name}` it implements; change that one's"))),
        }
    }

    /// A subclass's constructor overrides nothing, and a class can make itself without its name.
    async fn narrowed_to_constructor(&self, origin: &Spot, mut found: Found) -> Result<Found, Error> {
        if self.cpp.judges(&origin.path) {
            return Ok(found);
        }
        let own = Vec::from_iter(origin.twins().iter().map(Spot::site));
        let mut sites = Vec::new();
        for spot in found.sites.iter().filter_map(|site| self.spot_at(site)) {
            if spot.name() != origin.name() || self.definitions_if_any(&spot).await?.iter().any(|it| own.contains(it)) {
                sites.push(spot.site());
            }
        }
        let class = origin.owner().and_then(|owner| Some(owner.declared()?.range.clone())).unwrap_or_default();
        let words = origin.file.parsed().map_or(&[][..], |file| file.language().conventions.own_class);
        for (word, at) in
            words.iter().flat_map(|word| origin.file.source().text().match_indices(word)).map(|(at, word)| (word, at))
        {
            let spot = origin.at(at..at + word.len());
            let is_whole = !spot.text_before().ends_with(crate::syntax::is_word);
            let is_own =
                class.contains(&at) && spot.class_around().map(|it| it.site()) == origin.owner().map(|it| it.site());
            let is_code = origin.file.parsed().is_some_and(|it| it.string_around(at).is_none());
            sites.extend((is_whole && is_own && is_code && is_call(&spot)).then(|| spot.site()));
        }
        found.sites = sites;
        Ok(found)
    }

    /// The implementations of a method that are also those of a library's interface, each with that.
    pub async fn bound_to_libraries(&self, origin: &Spot) -> Result<Vec<(Spot, Site)>, Error> {
        match self.kinship(origin) == Kinship::ByImplementation && origin.audience() == Audience::Member {
            true => self.add_implementations(&mut vec![origin.clone()]).await,
            false => Ok(Vec::new()),
        }
    }
}

impl Spot {
    /// The name of the function that a target means. Its declarations and its definition count as one.
    pub fn of_function(path: &WorkspacePath, file: File, target: &str) -> Result<Self, Error> {
        let parsed = tree_of(path, &file)?;
        let is_function = |symbol: &Symbol| symbol.has_parameters();
        let symbol = parsed.outline().resolve_among(target, "a function", is_function).or_else(|error| {
            let mut all = parsed.outline().candidates(target);
            all.retain(|symbol| is_function(symbol));
            let implemented = all.iter().filter(|it| parsed.is_implemented(it)).collect::<Vec<_>>();
            match implemented[..] {
                [only] if all.iter().all(|other| parsed.declare_one_function(only, other)) => Ok(*only),
                _ => Err(error),
            }
        });
        let range = symbol.map_err(|cause| Error::Target { path: path.to_string(), cause })?.name_range.clone();
        Ok(Self { path: path.clone(), file, range })
    }

    /// The functions of its file that have its path, and itself.
    fn twins(&self) -> Vec<Self> {
        let Some((outline, own)) = self.file.parsed().map(|file| file.outline()).zip(self.declared()) else {
            return Vec::new();
        };
        // Each configuration may have its own module of one name.
        let module = |it: &Symbol| outline.parent(it).filter(|it| it.kind == Kind::Module).map(|it| outline.path(it));
        let is_beside = |it: &Symbol| it.parent == own.parent || module(it).is_some() && module(it) == module(own);
        let is_twin =
            |it: &&Symbol| it.name == own.name && it.kind.is_callable() && it.owner == own.owner && is_beside(it);
        outline.symbols().iter().filter(is_twin).map(|twin| self.at(twin.name_range.clone())).collect()
    }
}
