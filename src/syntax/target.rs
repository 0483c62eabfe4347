//! From a target to the one symbol that it names. Several matches are never guessed between.

use std::fmt;

use super::extract::path_segments;
use super::literal::{quoted, tokens};
use super::outline::{file_order, is_index};
use super::{Kind, Outline, Symbol};

const LISTED_MATCHES: usize = 20;
const SUGGESTIONS: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub enum TargetError {
    NotFound {
        target: String,
        nearest: Vec<String>,
        /// What in the file may hide a symbol.
        obstacle: Option<String>,
    },
    Ambiguous {
        target: String,
        count: usize,
        matches: Vec<String>,
    },
    /// The symbol exists, but is not what the operation works on.
    Unsuitable {
        target: String,
        kind: Kind,
        wanted: &'static str,
    },
}

impl std::error::Error for TargetError {}

impl fmt::Display for TargetError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound { target, nearest, obstacle } => {
                write!(formatter, "no symbol matches `{target}`")?;
                match &nearest[..] {
                    [] => write!(formatter, ": the file has none. Use replace_text to edit it")?,
                    nearest => write!(formatter, ". Nearest: {}. list_symbols shows them all", nearest.join(", "))?,
                }
                obstacle.iter().try_for_each(|obstacle| {
                    write!(formatter, ". The file has {obstacle}, which can hide a symbol; replace_text reaches it")
                })
            }
            Self::Ambiguous { target, count, matches } => {
                write!(formatter, "`{target}` matches {count} symbols. Send one of these targets:")?;
                matches.iter().try_for_each(|each| write!(formatter, "\n  {each}"))?;
                match count - matches.len() {
                    0 => Ok(()),
                    more => write!(formatter, "\n  and {more} more, which list_symbols shows"),
                }
            }
            Self::Unsuitable { target, kind, wanted } => {
                write!(formatter, "the {kind} `{target}` is not {wanted}")
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    Ending,
}

impl<'a> Outline<'a> {
    pub fn resolve(self, target: &str) -> Result<&'a Symbol, TargetError> {
        self.resolve_among(target, "a symbol", |_| true)
    }

    /// Ignores matches that are not `suitable`. `wanted` describes those that are, and may add what to do instead.
    pub fn resolve_among(
        self,
        target: &str,
        wanted: &'static str,
        suitable: impl Fn(&Symbol) -> bool,
    ) -> Result<&'a Symbol, TargetError> {
        let all = self.matches(target.trim());
        let Some(&(_, first)) = all.first() else { return Err(self.not_found(target)) };
        let candidates = self.best(all.iter().copied().filter(|(_, symbol)| suitable(symbol)).collect());
        match candidates[..] {
            [only] => Ok(only),
            [] => Err(TargetError::Unsuitable { target: self.target(first), kind: first.kind, wanted }),
            _ => Err(self.ambiguous(target, &candidates)),
        }
    }

    /// The best matches, whether or not that settles it.
    pub fn candidates(self, target: &str) -> Vec<&'a Symbol> {
        self.best(self.matches(target.trim()))
    }

    pub fn ambiguous(self, target: &str, candidates: &[&Symbol]) -> TargetError {
        let describe = |symbol: &&Symbol| {
            let line = self.parsed.source().line_of(symbol.name_range.start) + 1;
            let block = self.block_of(symbol).map(|block| format!(", in {}", block.name)).unwrap_or_default();
            format!("{} (line {line}): {}{block}", self.target(symbol), self.parsed.summary(symbol))
        };
        let matches = candidates.iter().take(LISTED_MATCHES).map(describe).collect();
        TargetError::Ambiguous { target: target.to_owned(), count: candidates.len(), matches }
    }

    fn best(self, mut matches: Vec<(Fit, &'a Symbol)>) -> Vec<&'a Symbol> {
        let best = matches.iter().map(|(fit, _)| *fit).min();
        matches.retain(|(fit, _)| Some(*fit) == best);
        // A type's name means the type, though it also ends the paths of its constructors.
        let types: Vec<_> = matches.iter().filter(|(_, symbol)| symbol.kind.is_type()).map(|(_, s)| &s.name).collect();
        let is_constructor = |symbol: &'a Symbol| {
            best == Some(Fit::Ending)
                && symbol.kind.is_callable()
                && types.contains(&&symbol.name)
                && self.segments_outwards(symbol).nth(1).is_some_and(|(owner, _)| owner == symbol.name)
        };
        matches.iter().map(|(_, symbol)| *symbol).filter(|symbol| !is_constructor(symbol)).collect()
    }

    /// A name may itself end in `#2`. Quotes can say so, but twins have no other spelling, so they come first.
    fn matches(self, target: &str) -> Vec<(Fit, &'a Symbol)> {
        let found = self.overloads(target);
        let numbered = target.rsplit_once('#').and_then(|(rest, number)| {
            let at = number.parse::<usize>().ok()?.checked_sub(1)?;
            let twins = self.best(self.overloads(rest));
            twins.get(at).copied().filter(|_| twins.len() > 1 || found.is_empty())
        });
        numbered.map_or(found, |symbol| vec![(Fit::Whole, symbol)])
    }

    /// A name may itself end in `()`, so the plain reading of a target comes first.
    fn overloads(self, target: &str) -> Vec<(Fit, &'a Symbol)> {
        let found = self.paths(target);
        let Some((path, types, qualifiers)) = split_parameters(target).filter(|_| found.is_empty()) else {
            return found;
        };
        let closeness = |symbol| self.parsed.accepts(symbol, types, qualifiers);
        let ranked: Vec<_> = self.paths(path).into_iter().filter_map(|each| Some((closeness(each.1)?, each))).collect();
        let closest = ranked.iter().map(|(closeness, _)| *closeness).min();
        ranked.into_iter().filter(|(closeness, _)| Some(*closeness) == closest).map(|(_, each)| each).collect()
    }

    fn paths(self, path: &str) -> Vec<(Fit, &'a Symbol)> {
        let find =
            |path: &str| self.targets().filter_map(|symbol| Some((self.fit(symbol, 0, path)?, symbol))).collect();
        let mut found: Vec<_> = find(path);
        if found.is_empty() {
            found =
                self.targets().filter(|own| self.is_named_by_block(own, path)).map(|own| (Fit::Whole, own)).collect();
        }
        // As the code spells it: `Stack<T>::len`, `(*Stack).Len`, `Box.prototype.size`.
        if found.is_empty()
            && !self.parsed.language().is_data()
            && let Some(cut) = path.rfind(['.', ':'])
        {
            let mut segments = path_segments(&path[..cut]);
            segments.push(path[cut + 1..].to_owned());
            found = if path.contains('[') && !path.contains('(') { found } else { find(&segments.join(".")) };
        }
        found.sort_by_key(|(_, symbol)| file_order(symbol));
        found
    }

    /// The block that holds a member, where that has a name of its own, as `impl Display for Box` has.
    fn block_of(self, member: &Symbol) -> Option<&'a Symbol> {
        self.parent(member).filter(|parent| parent.scope.is_some())
    }

    /// `impl Display for Box.fmt` and `<Box as Display>::fmt` tell apart the members of a type's blocks.
    fn is_named_by_block(self, member: &Symbol, path: &str) -> bool {
        let Some((block, qualifier)) = self.block_of(member).zip(path.strip_suffix(&member.name)) else { return false };
        match tokens(qualifier).collect::<Vec<_>>()[..] {
            ["<", owner, "as", .., interface, ">", ":", ":"] => {
                block.name.ends_with(&format!(" {interface} for {owner}"))
            }
            _ => [".", "::"].iter().any(|separator| qualifier.strip_suffix(separator) == Some(&block.name)),
        }
    }

    /// The keys that imply a table at `path`, as `[a.b]` and `a.b = 1` imply `a`. Each comes with how many segments of
    /// its owner belong to that path.
    pub fn implying(self, path: &str) -> Vec<(&'a Symbol, usize)> {
        let kept = |symbol: &'a Symbol| {
            let count = symbol.owner.len();
            (1..=count).find(|kept| self.fit(symbol, count + 1 - kept, path.trim()) == Some(Fit::Whole))
        };
        let keys = self.symbols().iter().filter(|symbol| symbol.kind == Kind::Key);
        keys.filter_map(|symbol| Some((symbol, kept(symbol)?))).collect()
    }

    /// How `path` fits the symbol's own, without the last `skipped` segments of that.
    fn fit(self, symbol: &'a Symbol, skipped: usize, path: &str) -> Option<Fit> {
        let mut rest = path;
        let mut segments = self.segments_outwards(symbol).skip(skipped).peekable();
        while let Some((segment, from)) = segments.next() {
            rest = strip_segment(rest, segment, from.kind == Kind::Key)?;
            match (rest, segments.peek()) {
                ("" | "::", None) => return Some(Fit::Whole),
                // The path of a key starts at the root, or at the variable that holds it.
                ("", Some(_)) => return (symbol.kind != Kind::Key || from.kind != Kind::Key).then_some(Fit::Ending),
                _ => {}
            }
            let is_subscript = is_index(segment) || path[rest.len()..].starts_with('[');
            let separated = ["::", ".", "#"].iter().find_map(|separator| rest.strip_suffix(separator));
            rest = separated.or(is_subscript.then_some(rest))?;
        }
        None
    }

    fn not_found(self, target: &str) -> TargetError {
        const COMPARED: usize = 200;
        let bare = target.rsplit_once('#').map_or(target, |(bare, _)| bare);
        let bare = split_parameters(bare).map_or(bare, |(path, ..)| path).replace("::", ".").to_lowercase();
        let bare = &bare[..bare.floor_char_boundary(COMPARED)];
        let name = bare.rsplit('.').next().unwrap_or(bare).trim_matches('"');
        let likeness = |wanted: &str, own: &str| {
            (1000.0 * strsim::jaro_winkler(wanted, &own[..own.floor_char_boundary(COMPARED)].to_lowercase())) as i32
        };
        let mut ranked: Vec<_> = self.targets().map(|symbol| (-likeness(name, &symbol.name), symbol)).collect();
        ranked.sort_by_key(|(distance, _)| *distance);
        ranked.truncate(COMPARED);
        ranked.sort_by_cached_key(|(distance, symbol)| 2 * distance - likeness(bare, &self.path(symbol)));
        let show = |symbol: &Symbol| match self.target(symbol) {
            target if target.contains('#') => format!("{target} ({})", self.parsed.summary(symbol)),
            target => target,
        };
        let nearest = ranked.iter().take(SUGGESTIONS).map(|(_, symbol)| show(symbol)).collect();
        TargetError::NotFound { target: target.to_owned(), nearest, obstacle: self.parsed.obstacle() }
    }
}

/// What is left of `path` before its last segment, if that is `segment` in one of its spellings.
fn strip_segment<'p>(path: &'p str, segment: &str, is_key: bool) -> Option<&'p str> {
    let strip_quoted = |path: &'p str| match path.chars().next_back()? {
        '"' => path.strip_suffix(&quoted(segment)),
        '\'' => path.strip_suffix('\'')?.strip_suffix(segment)?.strip_suffix('\''),
        _ => None,
    };
    let subscript = || strip_quoted(path.strip_suffix(']')?)?.strip_suffix('[');
    let respaced = || {
        let mut wanted = segment.chars().rev().filter(|character| *character != ' ');
        wanted.try_fold(path, |rest, character| rest.trim_end().strip_suffix(character))
    };
    let bare = || path.strip_suffix(segment).filter(|_| !segment.is_empty());
    strip_quoted(path).or_else(bare).or_else(subscript).or_else(|| (!is_key && path.contains(' ')).then(respaced)?)
}

/// `add(int, T) const` gives `add`, `int, T` and ` const`.
fn split_parameters(target: &str) -> Option<(&str, &str, &str)> {
    let close = target.rfind(')')?;
    let mut depth = 0;
    let (open, _) = target[..=close].char_indices().rev().find(|(_, character)| {
        depth += i32::from(*character == ')') - i32::from(*character == '(');
        depth == 0
    })?;
    let qualifiers = &target[close + 1..];
    let is_call = tokens(qualifiers).all(|token| !matches!(token, "." | ":"));
    is_call.then(|| (target[..open].trim_end(), &target[open + 1..close], qualifiers))
}
