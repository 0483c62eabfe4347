//! The members that must go by one name, where a server's own search does not follow them.

use std::collections::{HashMap, HashSet};

use super::found::{Found, Site};
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::judges::Kinship;
use crate::syntax::Symbol;

pub(super) struct Family {
    pub members: Vec<Spot>,
    /// Namesakes of which nobody can tell whether they belong.
    pub doubtful: Vec<Spot>,
}

/// A class with all that it inherits from.
#[derive(Clone, Default)]
struct Lineage {
    classes: HashSet<Site>,
    has_unknown_base: bool,
}

/// The direct bases of each class that was met. `None` stands for one that does not resolve.
type Bases = HashMap<Site, Vec<Option<Site>>>;

impl Navigator<'_> {
    pub fn kinship(&self, spot: &Spot) -> Kinship {
        self.setup_of(&spot.path).map_or(Kinship::Followed, |setup| setup.kinship())
    }

    /// `namesakes` are the other definitions of the origin's name.
    pub(super) async fn family(&self, origin: &Spot, namesakes: &HashSet<&Site>) -> Result<Family, Error> {
        let same = self.ask_definition(origin).await?.sites;
        let same = same.iter().filter_map(|site| self.spot_at(site)).filter(|spot| spot.name() == origin.name());
        let mut family = Family { members: vec![origin.clone()], doubtful: Vec::new() };
        family.members.extend(same.filter(|spot| spot.site() != origin.site()));
        match self.kinship(origin) {
            Kinship::Followed => {}
            Kinship::ByImplementation => drop(self.add_implementations(&mut family.members).await?),
            Kinship::ByInheritance { structural_base } => {
                let others = namesakes.iter().filter_map(|site| self.spot_at(site));
                let others = others.filter(|other| other.name() == origin.name() && self.is_own_code(&other.path));
                let others = others.filter_map(|other| Some((other.owner()?, other))).collect();
                self.add_overrides_by_bases(&mut family, others, structural_base).await?;
            }
        }
        Ok(family)
    }

    /// The server leads from an interface's method to its implementations, and back. Gives each implementation that
    /// is also one of a library's interface, with that.
    pub async fn add_implementations(&self, members: &mut Vec<Spot>) -> Result<Vec<(Spot, Site)>, Error> {
        let (mut next, mut bound) = (0, Vec::new());
        while let Some(member) = members.get(next).cloned() {
            next += 1;
            let related = match self.ask(&member.path, "textDocument/implementation", member.params()).await {
                Ok(answer) => Found::from_server(answer).sites,
                Err(error) if error.is_late() => return Err(error),
                // It is no method.
                Err(_) => continue,
            };
            let has_body = member.declared().is_some_and(|method| method.body.is_some());
            // For any method of an error type, gopls also gives the word `error`.
            let is_as_long =
                |site: &&Site| site.start.character as usize + member.name().len() == site.end.character as usize;
            let foreign = related.iter().filter(is_as_long).find(|site| has_body && !self.is_own_code(&site.path));
            bound.extend(foreign.map(|site| (member.clone(), site.clone())));
            for other in related.iter().filter_map(|site| self.spot_at(site)) {
                let is_new = members.iter().all(|known| known.site() != other.site());
                let is_method = other.declared().is_some_and(|symbol| symbol.kind.is_callable());
                if is_new && is_method && other.name() == member.name() && self.is_own_code(&other.path) {
                    members.push(other);
                }
            }
        }
        Ok(bound)
    }

    /// Two members belong together where one class inherits from both owners. `others` come each after its owner.
    async fn add_overrides_by_bases(
        &self,
        family: &mut Family,
        mut others: Vec<(Spot, Spot)>,
        structural_base: &str,
    ) -> Result<(), Error> {
        let (mut bases, mut classes) = (Bases::new(), Vec::from_iter(family.members.iter().filter_map(Spot::owner)));
        let mut owners: HashSet<_> = classes.iter().map(Spot::site).collect();
        classes.extend(others.iter().map(|(owner, _)| owner.clone()));
        let (mut searched, mut known) = (HashSet::new(), 0);
        while !others.is_empty() && known < classes.len() + owners.len() {
            known = classes.len() + owners.len();
            for class in classes.clone() {
                let lineage = self.lineage(&class, &mut bases).await?.classes;
                if lineage.is_disjoint(&owners) {
                    continue;
                }
                for (owner, member) in others.extract_if(.., |(owner, _)| lineage.contains(&owner.site())) {
                    owners.insert(owner.site());
                    family.members.push(member);
                }
                // A class that does not spell the name can still join two that do, as the user of a mixin does.
                if searched.insert(class.site()) {
                    classes.extend(self.classes_naming_as_base(&class));
                }
            }
        }
        let is_structural = |class: &Spot| base_names(class).iter().any(|base| base.name() == structural_base);
        let has_structural = family.members.iter().filter_map(Spot::owner).any(|owner| is_structural(&owner));
        for (owner, member) in others.into_iter().filter(|_| !owners.is_empty()) {
            if has_structural || is_structural(&owner) || self.lineage(&owner, &mut bases).await?.has_unknown_base {
                family.doubtful.push(member);
            }
        }
        Ok(())
    }

    fn classes_naming_as_base(&self, class: &Spot) -> Vec<Spot> {
        let uses = self.files_naming(class).into_iter().flat_map(|path| self.spots_named(&path, class.name()));
        uses.filter_map(|spot| spot.heir()).collect()
    }

    async fn lineage(&self, class: &Spot, bases: &mut Bases) -> Result<Lineage, Error> {
        let (mut lineage, mut pending) = (Lineage::default(), vec![class.site()]);
        while let Some(site) = pending.pop() {
            if !lineage.classes.insert(site.clone()) {
                continue;
            }
            if !bases.contains_key(&site) {
                bases.insert(site.clone(), self.direct_bases(&site).await?);
            }
            lineage.has_unknown_base |= bases[&site].contains(&None);
            pending.extend(bases[&site].iter().flatten().cloned());
        }
        Ok(lineage)
    }

    async fn direct_bases(&self, class: &Site) -> Result<Vec<Option<Site>>, Error> {
        let mut bases = Vec::new();
        for name in self.spot_at(class).filter(|class| self.is_own_code(&class.path)).iter().flat_map(base_names) {
            // Unlike its definition, this sees through a variable that holds the class.
            let answer = self.ask(&name.path, "textDocument/typeDefinition", name.params()).await?;
            let mut sites = Found::from_server(answer).sites;
            if sites.is_empty() {
                sites = self.ask_definition(&name).await?.sites;
                sites.retain(|site| self.spot_at(site).is_none_or(|spot| !self.is_own_code(&spot.path)));
            }
            bases.extend(sites.is_empty().then_some(None).into_iter().chain(sites.into_iter().map(Some)));
        }
        Ok(bases)
    }
}

impl Spot {
    /// The type in whose list of bases it stands.
    pub(super) fn heir(&self) -> Option<Self> {
        let names_base = |symbol: &&Symbol| {
            let header = symbol.name_range.end..symbol.body.as_ref().map_or(0, |body| body.range.start);
            symbol.kind.is_type() && header.contains(&self.range.start)
        };
        self.symbols_around().into_iter().find(names_base).map(|heir| self.at(heir.name_range.clone()))
    }
}

/// `Base` in each of `Base`, `module.Base` and `Base[T]`, and nothing of `metaclass=M`.
fn base_names(class: &Spot) -> Vec<Spot> {
    let (Some(parsed), Some(body)) = (class.file.parsed(), class.declared().and_then(|it| it.body.as_ref())) else {
        return Vec::new();
    };
    let words = parsed.identifiers().skip_while(|word| word.start < class.range.end);
    let is_base = |name: &Spot| {
        let before = &name.text_before()[class.range.end..];
        let depth = before.matches(['(', '[']).count().saturating_sub(before.matches([')', ']']).count());
        let is_option = name.is_label() || before.rsplit(',').next().is_some_and(|item| item.contains('='));
        depth == 1 && before.contains('(') && !is_option && !name.text_after().starts_with('.')
    };
    words.take_while(|word| word.start < body.range.start).map(|word| class.at(word)).filter(is_base).collect()
}
