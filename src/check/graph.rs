//! Which files see which, for one set of texts.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, OnceLock};

type Node = Arc<Path>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum To {
    Node(Node),
    /// An installed library.
    Outside,
    /// dryfit cannot tell where the toolchain takes it.
    Anywhere,
    /// The toolchain finds nothing there either, so the file can gain no error by it. Yet it may lead to any file when
    /// the code runs, so the file counts if it spells a changed name.
    Unresolved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// It sees declarations, by their names.
    Import,
    /// It compiles the other file as a part of itself, bodies and all.
    Text,
    /// It sees globals, which it need not name.
    Ambient,
    /// An import goes through it and sees nothing of it, but may lead elsewhere when it comes or goes.
    Passing,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// The module as the file spells it. It tells the same import in two graphs.
    pub written: Arc<str>,
    /// Where the import stands, if it would fail for certain without its target.
    pub at: Option<usize>,
    pub to: To,
    pub way: Way,
    /// The file may use the module as a whole, and so all of its names unspelt.
    pub may_take_whole: bool,
}

/// How a file counts that is not simply built and judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No file, but what is compiled as one: a package, a crate, a program.
    Group,
    /// It is judged as a part of the files that include it.
    Included,
    /// The same, but only its own judgement shows which of its code is switched off.
    IncludedWithConditions,
    /// No build compiles it.
    Unbuilt,
    /// No judge can see the edit from it, for this reason.
    Blind(String),
}

#[derive(Default)]
pub struct Graph {
    links: HashMap<Node, Vec<Link>>,
    standings: HashMap<Node, Standing>,
    /// The group that a file is compiled with although that group's importers do not see it, as with a Go test.
    hosts: HashMap<Node, Node>,
    reverse: OnceLock<Reverse>,
}

/// Each viewer with the index of its link.
#[derive(Default)]
struct Reverse {
    of_node: HashMap<Node, Vec<(Node, usize)>>,
    of_anything: Vec<(Node, usize)>,
}

pub struct Viewer<'a> {
    pub file: &'a Node,
    /// How many files lie between, plus one.
    pub distance: usize,
    /// The modules, as written, by which it may take an origin as a whole.
    pub wholes: Vec<&'a str>,
}

impl Link {
    pub fn new(written: impl Into<Arc<str>>, to: To) -> Self {
        Self { written: written.into(), at: None, to, way: Way::Import, may_take_whole: false }
    }

    /// One that no import shows.
    pub fn implied(to: impl Into<Node>, way: Way) -> Self {
        Self { way, ..Self::new("", To::Node(to.into())) }
    }

    /// Whether a judge can see through it.
    pub fn is_followed(&self) -> bool {
        self.to != To::Unresolved
    }

    pub fn target(&self) -> Option<&Node> {
        if let To::Node(node) = &self.to { Some(node) } else { None }
    }
}

impl Graph {
    pub fn add(&mut self, from: &Node, links: impl IntoIterator<Item = Link>) {
        self.links.entry(from.clone()).or_default().extend(links);
    }

    pub fn add_group(&mut self, group: &Node, links: impl IntoIterator<Item = Link>) {
        self.add(group, links);
        self.set_standing(group, Standing::Group);
    }

    /// For a file whose text cannot be read.
    pub fn add_unknown(&mut self, file: &Node) {
        self.add(file, [Link::new("", To::Anywhere)]);
    }

    pub fn set_standing(&mut self, file: &Node, standing: Standing) {
        self.standings.insert(file.clone(), standing);
    }

    pub fn set_host(&mut self, file: &Node, group: Node) {
        self.hosts.insert(file.clone(), group);
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.links.keys()
    }

    pub fn has(&self, node: &Path) -> bool {
        self.links.contains_key(node)
    }

    pub fn links(&self, file: &Path) -> &[Link] {
        self.links.get(file).map_or(&[], Vec::as_slice)
    }

    pub fn standing(&self, file: &Path) -> Option<&Standing> {
        self.standings.get(file)
    }

    pub fn host(&self, file: &Path) -> Option<&Node> {
        self.hosts.get(file)
    }

    pub fn is_group(&self, node: &Path) -> bool {
        self.standing(node) == Some(&Standing::Group)
    }

    pub fn has_ambient_links(&self) -> bool {
        self.links.values().flatten().any(|link| link.way == Way::Ambient)
    }

    fn reverse(&self) -> &Reverse {
        self.reverse.get_or_init(|| {
            let mut reverse = Reverse::default();
            for (from, links) in &self.links {
                for (index, link) in links.iter().enumerate().filter(|(_, link)| link.way != Way::Passing) {
                    match &link.to {
                        To::Node(to) => reverse.of_node.entry(to.clone()).or_default().push((from.clone(), index)),
                        To::Anywhere | To::Unresolved => reverse.of_anything.push((from.clone(), index)),
                        To::Outside => {}
                    }
                }
            }
            reverse
        })
    }

    /// The links that lead straight to a node, each with its file.
    pub fn links_to(&self, node: &Path) -> impl Iterator<Item = (&Node, &Link)> {
        self.reverse().of_node.get(node).into_iter().flatten().map(|(from, index)| (from, &self.links[from][*index]))
    }

    /// Every file that sees one of `origins` through the links that `follows` takes, directly or not, nearest first.
    pub fn viewers<'p>(
        &self,
        origins: impl IntoIterator<Item = &'p Path>,
        follows: impl Fn(&Link) -> bool,
    ) -> Vec<Viewer<'_>> {
        let mut pending: VecDeque<(&Path, usize)> = origins.into_iter().map(|origin| (origin, 0)).collect();
        let mut unknown = self.reverse().of_anything.iter().map(|(from, index)| (from, &self.links[from][*index]));
        let (mut viewers, mut found) = (Vec::<Viewer>::new(), HashMap::<&Path, Option<usize>>::new());
        while let Some((node, distance)) = pending.pop_front() {
            for (from, link) in self.links_to(node).chain(&mut unknown).filter(|(_, link)| follows(link)) {
                let place = *found.entry(from).or_insert_with(|| {
                    if self.is_group(from) {
                        pending.push_front((from, distance));
                        return None;
                    }
                    pending.push_back((from, distance + 1));
                    viewers.push(Viewer { file: from, distance: distance + 1, wholes: Vec::new() });
                    Some(viewers.len() - 1)
                });
                if let Some(place) = place.filter(|_| distance == 0 && link.may_take_whole) {
                    viewers[place].wholes.push(&link.written);
                }
            }
        }
        viewers
    }

    /// These nodes and all that they import, directly or not.
    pub fn seen_from<'a>(&'a self, starts: impl IntoIterator<Item = &'a Node>) -> HashSet<&'a Node> {
        let mut seen: HashSet<&Node> = starts.into_iter().collect();
        let mut pending = Vec::from_iter(seen.iter().copied());
        while let Some(node) = pending.pop() {
            let imports = self.links(node).iter().filter(|link| matches!(link.way, Way::Import | Way::Text));
            pending.extend(imports.filter_map(Link::target).filter(|target| seen.insert(target)));
        }
        seen
    }
}
