//! Which functions and fields a name may mean, across several files.
//!
//! Unless its type is declared, a method called on another object may be any of that name.

use std::collections::{HashMap, HashSet};

use super::imports::Imports;
use super::reference::{Receiver, Reference};
use super::unit::Unit;
use crate::base::text;
use crate::source::Role;
use crate::source::behaviour::is_inert;
use crate::source::tree::{Node, Part, Syntax};

/// Strings, collections and streams have these, so the name alone does not lead to a project's class.
#[rustfmt::skip]
const EVERYDAY_MEMBERS: &[&str] = &[
    "get", "set", "has", "add", "append", "push", "pop", "insert", "extend", "update", "keys", "values", "items", "entries",
    "find", "index", "count", "map", "filter", "each", "sort", "copy", "clone", "join", "split", "replace", "format", "parse",
    "encode", "decode", "open", "read", "write", "flush", "close", "new", "from", "name", "value", "len", "length", "size",
];

pub struct Program<'t, 'a> {
    pub files: Vec<File<'a>>,
    pub units: Vec<Unit<'t, 'a>>,
    /// The places in `units` of those that declare or set each name.
    by_name: HashMap<&'a str, Vec<usize>>,
    /// What each class extends or implements.
    bases: HashMap<&'a str, Vec<&'a str>>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub imports: Imports<'a>,
    /// Tests and examples call the product, and it does not call them.
    pub is_product: bool,
    /// Those in its code, and not in its comments or strings.
    names: HashSet<&'a str>,
}

/// What a reference may mean.
pub struct Meaning<'a> {
    /// As it is declared.
    pub name: &'a str,
    /// Of the units that declare or set it.
    pub places: Vec<usize>,
    /// It is a member of another object, and has a name that others have too.
    pub is_guess: bool,
}

impl<'a> File<'a> {
    fn of(path: &'a str, root: &Node<'a>) -> Self {
        Self {
            path,
            imports: Imports::of(root),
            is_product: !matches!(
                Role::of(path),
                Role::Test | Role::TestSupport | Role::Auxiliary | Role::Docs
            ),
            names: (root.descendants())
                .filter(|node| node.children.is_empty() && !node.is_literal())
                .map(|node| node.text)
                .collect(),
        }
    }
}

impl<'t, 'a> Program<'t, 'a> {
    /// Each file is a path and the root of its tree.
    pub fn of(roots: &'t [(&'a str, Node<'a>)]) -> Self {
        let (mut files, mut units) = (Vec::new(), Vec::new());
        let mut bases: HashMap<_, Vec<_>> = HashMap::new();
        for (path, root) in roots {
            units.extend(Unit::all_in(root, files.len()));
            files.push(File::of(path, root));
            for class in root.descendants().filter(|node| node.is(Syntax::Class)) {
                let own = bases.entry(class.name().unwrap_or_default()).or_default();
                own.extend(class.parts(Part::Base).filter_map(base_name));
            }
        }
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (place, unit) in units.iter().enumerate() {
            let stored = unit.stores().map(|(stored, _)| stored.name);
            let names: HashSet<&str> = stored.chain(unit.name).collect();
            for name in names {
                by_name.entry(name).or_default().push(place);
            }
        }
        Self {
            files,
            units,
            by_name,
            bases,
        }
    }

    /// The places of the units that a call may run.
    pub fn run_by(&self, from: &Unit<'t, 'a>, call: &Node<'a>) -> Vec<usize> {
        let meanings = from.functions_in(call).map(|it| self.resolve(from, it));
        // Tests call everything, so guesses there would tie the whole program to one hazard.
        let likely = meanings.filter(|it| !it.is_guess || self.files[from.file].is_product);
        let declarations = |Meaning { name, places, .. }| {
            let places = places.into_iter();
            places.filter(move |&place| self.units[place].name == Some(name))
        };
        likely.flat_map(declarations).collect()
    }

    pub fn resolve(&self, from: &Unit<'t, 'a>, reference: Reference<'a>) -> Meaning<'a> {
        let file = &self.files[from.file];
        let name = file.imports.original(reference.name);
        let mut places = self.by_name.get(name).cloned().unwrap_or_default();
        self.keep(&mut places, |unit| {
            !file.is_product || self.files[unit.file].is_product
        });
        // Anyone may set an object's field from outside.
        let mut setters = places.clone();
        self.keep(&mut setters, |unit| {
            let mut stored = unit.stores().map(|(stored, _)| stored);
            reference.receiver != Receiver::None
                && stored.any(|it| it.name == name && matches!(it.receiver, Receiver::Other(_)))
        });
        let is_relative = |unit: &Unit| self.are_related(from.class, unit.class);
        let mut is_guess = false;
        match reference.receiver {
            Receiver::None => {
                let is_hiding = self.any(&places, |unit| {
                    let declares_it = unit.name == Some(name) && unit.is_function();
                    declares_it && unit.file == from.file && unit.class.is_none()
                });
                self.keep(&mut places, |unit| {
                    let is_free = unit.class.is_none() || unit.node.has_modifier("static");
                    is_relative(unit) || is_free && (unit.file == from.file || !is_hiding)
                });
            }
            // It may come from a mixin.
            Receiver::Own if !self.any(&places, is_relative) => {}
            Receiver::Own | Receiver::Base => self.keep(&mut places, is_relative),
            Receiver::Other(receiver) => {
                is_guess = self.narrow_by_receiver(&mut places, from, receiver, name);
            }
        }
        places.extend(setters);
        Meaning {
            name,
            places,
            is_guess,
        }
    }

    /// Keeps the members that the receiver may have. Returns whether they are a guess.
    fn narrow_by_receiver(
        &self,
        places: &mut Vec<usize>,
        from: &Unit,
        receiver: &'a str,
        name: &str,
    ) -> bool {
        // What implements an interface need not say so, so a declaration alone settles nothing.
        let is_method = |unit: &Unit| unit.class.is_some() && !is_inert(unit.node);
        let is_of_its_class = |unit: &Unit| self.is_class_of(unit, from, receiver);
        let is_hinted_at = |unit: &Unit| self.is_hinted_at(unit, from, receiver);
        if self.any(places, |unit| is_method(unit) && is_of_its_class(unit)) {
            self.keep(places, is_of_its_class);
            return false;
        }
        if EVERYDAY_MEMBERS.contains(&&*name.to_lowercase()) {
            self.keep(places, is_hinted_at);
            return true;
        }
        if self.any(places, is_method) {
            self.keep(places, |unit| unit.class.is_some() || is_hinted_at(unit));
        }
        places.len() > 1
    }

    fn keep(&self, places: &mut Vec<usize>, fits: impl Fn(&Unit) -> bool) {
        places.retain(|&place| fits(&self.units[place]));
    }

    fn any(&self, places: &[usize], fits: impl Fn(&Unit) -> bool) -> bool {
        places.iter().any(|&place| fits(&self.units[place]))
    }

    /// Whether the receiver is declared as the unit's class or a relative, or else has that class's very name.
    fn is_class_of(&self, unit: &Unit, from: &Unit, receiver: &str) -> bool {
        match from.types.get(receiver) {
            Some(declared) => {
                text::identifiers(declared).any(|class| self.are_related(Some(class), unit.class))
            }
            None => {
                (self.lineage(unit.class).iter()).any(|class| class.eq_ignore_ascii_case(receiver))
            }
        }
    }

    /// Whether the receiver is named after the unit's module or class, or the caller's file names that class.
    fn is_hinted_at(&self, unit: &Unit, from: &Unit, receiver: &'a str) -> bool {
        let file = &self.files[from.file];
        let receiver = file.imports.original(receiver);
        let receiver = receiver.trim_matches('_').to_lowercase();
        let is_namesake =
            |owner: &str| receiver.len() > 1 && owner.to_lowercase().contains(&receiver);
        let classes = self.lineage(unit.class);
        let mut modules = self.files[unit.file].path.split(['/', '.']);
        classes
            .iter()
            .any(|it| file.names.contains(it) || is_namesake(it))
            || modules.any(|it| it.to_lowercase() == receiver)
    }

    /// Whether one class is the other, or extends it.
    fn are_related(&self, a: Option<&str>, b: Option<&str>) -> bool {
        let (a, b) = (self.lineage(a), self.lineage(b));
        let extends =
            |child: &[&str], parent: &[&str]| parent.first().is_some_and(|it| child.contains(it));
        extends(&a, &b) || extends(&b, &a)
    }

    /// The class, then all that it extends.
    fn lineage<'n>(&'n self, class: Option<&'n str>) -> Vec<&'n str> {
        let mut classes = Vec::from_iter(class);
        let mut next = 0;
        while let Some(class) = classes.get(next) {
            let bases = self.bases.get(class).into_iter().flatten();
            let new: Vec<&str> = bases.copied().filter(|it| !classes.contains(it)).collect();
            classes.extend(new);
            next += 1;
        }
        classes
    }
}

/// `Store` for Python's `Store[str]` too.
fn base_name<'a>(base: &Node<'a>) -> Option<&'a str> {
    base.name().or_else(|| base.child(Part::Receiver)?.name())
}
