//! From the symbols that an edit changes to the faults of the link. Only the units that bear on those are compiled.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::foreign::Provided;
use super::leads::Leads;
use super::linker::Linker;
use super::suspects::{Fault, Suspects, Trouble};
use super::tables::Tables;
use super::target::{Input, Kind, Target};
use crate::check::Side;
use crate::toolchains::cpp::Unprepared;
use crate::toolchains::cpp::lexicon::Node;
use crate::toolchains::cpp::symbols::{Name, Symbol, Symbols};

pub struct Inquiry<'a, 'w> {
    pub tables: &'w mut Tables<'a>,
    pub targets: &'w [Target],
    pub leads: &'w Leads<'a>,
    /// For each target, the objects that it may take.
    pub reaches: Vec<HashSet<usize>>,
    /// For each target that may take a changed object.
    pub provided: HashMap<usize, Provided>,
    pub renames: &'w [(String, String)],
}

impl Inquiry<'_, '_> {
    /// Whether every object is known, and each link would pass. The earlier symbols then do not matter.
    pub fn is_all_well(&self) -> bool {
        let tables = self.tables.all(Side::After);
        let linker = Linker::new(self.targets, tables.clone());
        let is_met =
            |user: usize, symbol: &Symbol| !linker.definers(symbol).is_empty() || self.is_provided(user, symbol);
        let is_whole = |(user, table): (usize, &Option<&Symbols>)| {
            table.is_some_and(|it| it.needed.iter().all(|symbol| is_met(user, symbol)))
        };
        let passes = |&target: &usize| self.faults_of(&linker, target).is_empty();
        tables.iter().enumerate().all(is_whole) && self.linking().iter().all(passes)
    }

    /// The new ones.
    pub async fn faults(&mut self, suspects: &Suspects) -> Result<Vec<Fault>, Unprepared> {
        let mut faults = self.look_around(suspects).await?;
        let linker = self.linker(Side::After);
        let unsettled =
            Vec::from_iter(self.linking().into_iter().filter(|it| self.is_unsettled(&linker, *it, suspects)));
        let loose = self.loose_ends(&linker, suspects);
        for target in unsettled {
            self.complete(target, Side::After).await?;
            let found = self.faults_of(&self.linker(Side::After), target);
            if !found.is_empty() {
                self.complete(target, Side::Before).await?;
                let old = self.faults_of(&self.linker(Side::Before), target);
                faults.extend(
                    found.into_iter().filter(|new| !old.iter().any(|old| self.is_same(&old.symbol, &new.symbol))),
                );
            }
            let unknown = self.linker(Side::After).link(target, true).unknown;
            let is_in_reach =
                |fault: &&Fault| fault.trouble.objects().iter().all(|it| self.reaches[target].contains(it));
            for (object, fault) in unknown
                .first()
                .into_iter()
                .flat_map(|it| loose.iter().filter(is_in_reach).map(move |fault| (it, fault)))
            {
                faults.push(Fault { trouble: Trouble::Unreadable(*object), ..fault.clone() });
            }
        }
        let failing = HashSet::<Symbol>::from_iter(faults.iter().map(|fault| fault.symbol.clone()));
        faults.extend(loose.into_iter().filter(|fault| !failing.contains(&fault.symbol)));
        Ok(faults)
    }

    fn linker(&self, side: Side) -> Linker<'_> {
        Linker::new(self.targets, self.tables.all(side))
    }

    /// The programs and shared libraries that may take a changed object.
    fn linking(&self) -> BTreeSet<usize> {
        self.provided.keys().copied().filter(|target| self.targets[*target].kind != Kind::Archive).collect()
    }

    fn is_provided(&self, user: usize, symbol: &str) -> bool {
        self.provided.iter().any(|(target, provided)| self.reaches[*target].contains(&user) && provided.has(symbol))
    }

    /// Another signature, or a new name, does not make an old fault a new one.
    fn is_same(&self, old: &str, new: &str) -> bool {
        let renamed = |word| self.renames.iter().find(|(old, _)| old == word).map_or(word, |(_, new)| new.as_str());
        Name::of(old).path.into_iter().map(renamed).eq(Name::of(new).path)
    }

    pub fn objects_of<'n>(&self, sources: impl IntoIterator<Item = &'n Node>) -> Vec<usize> {
        let objects = || self.tables.objects.iter().enumerate();
        sources
            .into_iter()
            .flat_map(|source| objects().filter(move |(_, it)| it.source == *source))
            .map(|(place, _)| place)
            .collect()
    }

    /// Gets to know the objects that could use what was lost, repeat what was added, or define what is wanted.
    async fn look_around(&mut self, suspects: &Suspects) -> Result<Vec<Fault>, Unprepared> {
        let (all, mut bearing) = (HashSet::from_iter(0..self.tables.objects.len()), Vec::new());
        let is_all_known = all.iter().all(|object| self.tables.get(*object, Side::After).is_some());
        for (symbol, losers) in suspects.lost.iter().filter(|_| !is_all_known) {
            let name = Name::of(symbol);
            let was_strong = self.tables.get(losers[0], Side::Before).is_some_and(|it| it.defined[symbol].is_strong);
            if was_strong || self.leads.may_have_instantiated(&name) {
                bearing.extend(self.objects_of(self.leads.possible_users(&name)).into_iter().map(|it| (symbol, it)));
            }
        }
        for (symbol, adders) in suspects.added.iter().filter(|(symbol, _)| !is_all_known && &***symbol != "main") {
            let twins = self.leads.possible_twins(&Name::of(symbol), &self.tables.objects[adders[0]].source);
            bearing.extend(self.objects_of(twins).into_iter().map(|it| (symbol, it)));
        }
        self.tables.fetch(bearing.iter().map(|(_, object)| *object), Side::After).await?;
        let used = self.linker(Side::After);
        let lost = suspects.lost.keys().filter_map(|symbol| Some((symbol.clone(), *used.users(symbol).first()?)));
        let open = Vec::from_iter(lost.chain(suspects.wanted.iter().map(|(symbol, users)| (symbol.clone(), users[0]))));
        while self.seek(&open, &all, Side::After).await? {}
        let unread = bearing.into_iter().filter(|(_, object)| self.tables.get(*object, Side::After).is_none());
        Ok(unread
            .map(|(symbol, it)| Fault { symbol: symbol.clone(), trouble: Trouble::Unreadable(it), target: None })
            .collect())
    }

    /// For each symbol that none of these objects is known to define, compiles the likeliest. False if none is left.
    async fn seek(
        &mut self,
        needs: &[(Symbol, usize)],
        among: &HashSet<usize>,
        side: Side,
    ) -> Result<bool, Unprepared> {
        let (linker, mut next) = (self.linker(side), BTreeSet::new());
        let is_open = |object: &usize| among.contains(object) && self.tables.is_open(*object, side);
        for (symbol, user) in needs.iter().filter(|_| among.iter().any(is_open)) {
            if linker.definers(symbol).iter().any(|it| among.contains(it)) || self.is_provided(*user, symbol) {
                continue;
            }
            let name = Name::of(symbol);
            if let Some(likeliest) = self.objects_of(self.leads.likely_definers(&name)).into_iter().find(is_open) {
                next.insert(likeliest);
            } else {
                next.extend(self.possible_definers(&name).into_iter().filter(is_open));
            }
        }
        self.tables.fetch(next, side).await
    }

    /// A name that only a library declares is that one's to define.
    pub fn possible_definers(&self, name: &Name) -> Vec<usize> {
        match self.leads.in_sight_of(name) {
            Some(files) if self.leads.is_ours(name) => self.objects_of(files),
            Some(_) => Vec::new(),
            None => (0..self.tables.objects.len()).collect(),
        }
    }

    /// Whether the edit may change which members the target takes from its archives, or leave it a fault.
    fn is_unsettled(&self, linker: &Linker, target: usize, suspects: &Suspects) -> bool {
        let (own, reach) = (&self.targets[target], &self.reaches[target]);
        let within = |objects: &[usize]| Vec::from_iter(objects.iter().copied().filter(|it| reach.contains(it)));
        let was_used = |(symbol, losers): (&Symbol, &Vec<usize>)| {
            !within(losers).is_empty() && (&**symbol == "main" || !within(&linker.users(symbol)).is_empty())
        };
        let is_repeated = |symbol: &Symbol| within(linker.definers(symbol)).len() > 1;
        let is_met = |symbol: &Symbol, user: usize| {
            let is_taken = |definer: &usize| {
                let before = self.tables.get(user, Side::Before).zip(self.tables.get(*definer, Side::After));
                let was_needed =
                    before.is_some_and(|(user, definer)| definer.strong().any(|it| user.needed.contains(it)));
                let is_hidden = self.tables.get(*definer, Side::After).is_some_and(|it| it.defined[symbol].is_hidden);
                own.inputs.contains(&Input::Object(*definer)) || (was_needed && !is_hidden)
            };
            self.provided[&target].has(symbol) || within(linker.definers(symbol)).iter().any(is_taken)
        };
        suspects.lost.iter().any(was_used)
            || suspects.added.keys().any(is_repeated)
            || suspects.wanted.iter().any(|(symbol, users)| !within(users).into_iter().all(|user| is_met(symbol, user)))
    }

    /// Gets to know every object that the target takes.
    async fn complete(&mut self, target: usize, side: Side) -> Result<(), Unprepared> {
        let reach = self.reaches[target].clone();
        loop {
            let linked = self.linker(side).link(target, true);
            let needs = Vec::from_iter(linked.undefined.iter().map(|(symbol, user)| (Symbol::from(*symbol), *user)));
            let unknown = linked.unknown;
            if !self.tables.fetch(unknown, side).await? && !self.seek(&needs, &reach, side).await? {
                return Ok(());
            }
        }
    }

    fn faults_of(&self, linker: &Linker, target: usize) -> Vec<Fault> {
        let (rules, linked, in_order) =
            (self.targets[target].rules, linker.link(target, true), linker.link(target, false));
        let fault = |symbol: &str, trouble| Fault { symbol: symbol.into(), trouble, target: Some(target) };
        let counts =
            |symbol: &str| rules.must_resolve && !rules.allows_undefined && !self.provided[&target].has(symbol);
        let undefined = in_order.undefined.iter().chain(&linked.undefined).filter(|(symbol, _)| counts(symbol));
        let undefined = BTreeMap::from_iter(undefined).into_iter().map(|(symbol, &user)| {
            fault(
                symbol,
                if linked.undefined.contains_key(symbol) {
                    Trouble::Undefined(user)
                } else {
                    Trouble::OutOfOrder(user)
                },
            )
        });
        let twice = linked.twice.iter().filter(|_| !rules.allows_duplicates);
        undefined.chain(twice.map(|(symbol, objects)| fault(symbol, Trouble::Twice(*objects)))).collect()
    }

    /// What is used and defined nowhere, or twice in one library, whether or not a link comes to it.
    fn loose_ends(&self, linker: &Linker, suspects: &Suspects) -> Vec<Fault> {
        let (earlier, mut faults) = (self.linker(Side::Before), Vec::new());
        for symbol in BTreeSet::from_iter(suspects.lost.keys().chain(suspects.wanted.keys())) {
            let was_loose = |user: usize| {
                let mut needed = self.tables.get(user, Side::Before).into_iter().flat_map(|table| &table.needed);
                !suspects.lost.contains_key(symbol)
                    && needed.any(|old| self.is_same(old, symbol) && earlier.definers(old).is_empty())
            };
            let users = linker.users(symbol).into_iter().filter(|_| linker.definers(symbol).is_empty());
            let user = users.into_iter().find(|user| !self.is_provided(*user, symbol) && !was_loose(*user));
            let is_ours = || suspects.lost.contains_key(symbol) || self.leads.is_ours(&Name::of(symbol));
            faults.extend(user.filter(|_| is_ours()).map(|user| (symbol, Trouble::Undefined(user))));
        }
        for symbol in suspects.added.keys() {
            let definers = linker.strong_definers(symbol);
            let described = self.targets.iter().filter(|it| it.kind == Kind::Archive && definers.len() > 1);
            let pair = described.into_iter().find_map(|archive| {
                let mut members = archive.objects().filter(|member| definers.contains(member));
                let first = members.next()?;
                Some([first, members.find(|it| self.tables.objects[*it].source != self.tables.objects[first].source)?])
            });
            faults.extend(pair.map(|pair| (symbol, Trouble::Twice(pair))));
        }
        faults.into_iter().map(|(symbol, trouble)| Fault { symbol: symbol.clone(), trouble, target: None }).collect()
    }
}
