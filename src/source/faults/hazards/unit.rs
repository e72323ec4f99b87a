//! A function, or a statement outside of functions, and where the values in it come from.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::control::Control;
use super::reference::{OWN_RECEIVERS, Receiver, Reference, receiver_of, without_sigil};
use crate::base::text;
use crate::source::tree::{Node, Part, Syntax};

/// Methods that put their arguments into their receiver, in lower case.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "add", "addall", "append", "extend", "insert", "push", "push_str", "put", "set", "update", "arg", "args",
];

pub struct Unit<'t, 'a> {
    pub node: &'t Node<'a>,
    pub name: Option<&'a str>,
    pub class: Option<&'a str>,
    /// Its file's place among those that are read.
    pub file: usize,
    pub control: Control<'t, 'a>,
    /// Of the parameters and variables that declare one, as written.
    pub types: HashMap<&'a str, &'a str>,
    locals: HashSet<&'a str>,
    /// Each place that gets a value, with the code that gives it.
    flows: Vec<Flow<'t, 'a>>,
}

struct Flow<'t, 'a> {
    target: &'t Node<'a>,
    /// An assignment, a loop, a parameter with a default, or a call such as `paths.append(path)`.
    node: &'t Node<'a>,
    /// The names in its value and in the conditions around it.
    inputs: OnceCell<Vec<Reference<'a>>>,
}

pub struct Sources<'a> {
    /// Parameters are among them.
    pub locals: HashSet<&'a str>,
    pub outer: Vec<Reference<'a>>,
}

impl<'t, 'a> Unit<'t, 'a> {
    pub fn all_in(root: &'t Node<'a>, file: usize) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![(root, None)]);
        while let Some((node, class)) = pending.pop() {
            match node.syntax {
                Syntax::Block | Syntax::Module | Syntax::Export => {
                    pending.extend(node.children.iter().map(|child| (child, class)));
                }
                Syntax::Class => pending.extend(node.parts(Part::Body).map(|it| (it, node.name()))),
                Syntax::Identifier | Syntax::Import => {}
                _ => found.push((node, class)),
            }
        }
        let variables: HashSet<&str> = (found.iter())
            .filter(|(node, _)| matches!(node.syntax, Syntax::Variable | Syntax::Assignment))
            .filter_map(|(node, _)| node.name())
            .collect();
        let unit = |(node, class): (&'t Node<'a>, Option<&'a str>)| Self {
            node,
            name: (node.name().filter(|_| !node.is(Syntax::Call))).map(without_sigil),
            class: class.or_else(|| receiver_class(node)),
            file,
            control: Control::of(node),
            types: declared_types(node),
            locals: local_names(node, &variables),
            flows: node.descendants().flat_map(flows).collect(),
        };
        found.into_iter().map(unit).collect()
    }

    pub fn is_function(&self) -> bool {
        let mut children = self.node.children.iter();
        self.node.is(Syntax::Function) || children.any(|child| child.is(Syntax::Lambda))
    }

    /// A name that stands as a statement is a call in Ruby.
    pub fn calls(&self) -> impl Iterator<Item = &'t Node<'a>> {
        self.node.descendants().filter(|node| match node.syntax {
            Syntax::Identifier => {
                matches!(node.part, Part::Item | Part::Body) && !self.locals.contains(node.text)
            }
            syntax => syntax == Syntax::Call,
        })
    }

    /// What a call runs: its callee, and the functions that it is handed.
    pub fn functions_in(&self, call: &Node<'a>) -> impl Iterator<Item = Reference<'a>> {
        let handed = (call.arguments())
            .map(|argument| argument.child(Part::Value).unwrap_or(argument))
            .filter_map(Reference::of)
            .filter(|it| !matches!(it.receiver, Receiver::Other(_)) && !self.is_local(it));
        let callee = Reference::of(call.child(Part::Callee).unwrap_or(call));
        callee.into_iter().chain(handed)
    }

    /// The fields and outer variables that it sets or fills, each with the code that does so.
    pub fn stores(&self) -> impl Iterator<Item = (Reference<'a>, &'t Node<'a>)> {
        self.flows.iter().filter_map(|flow| {
            let target = Reference::of(flow.target).filter(|it| !self.is_local(it))?;
            Some((target, flow.node))
        })
    }

    /// What a piece of it depends on, also through its variables.
    pub fn sources_of(&self, piece: &Node<'a>) -> Sources<'a> {
        let mut names: HashSet<Reference> = Reference::all_in(piece).collect();
        let end = self.control.horizon(piece);
        // Values flow forwards, so one pass backwards finds their sources.
        for flow in self.flows.iter().rev().filter(|it| it.node.start < end) {
            let is_needed = |target: Reference| {
                self.is_local(&target)
                    && !OWN_RECEIVERS.contains(&target.name)
                    && names.contains(&target)
            };
            if Reference::all_in(flow.target).any(is_needed) {
                names.extend(flow.inputs.get_or_init(|| self.inputs_of(flow.node)));
            }
        }
        let (locals, outer): (Vec<_>, _) = names.into_iter().partition(|it| self.is_local(it));
        let locals = locals.into_iter().map(|it| it.name).collect();
        Sources { locals, outer }
    }

    fn inputs_of(&self, flow: &Node<'a>) -> Vec<Reference<'a>> {
        let values = flow.parts(Part::Value).chain(flow.arguments());
        let conditions = self.control.branches_around(flow).map(|it| it.condition);
        values
            .chain(conditions)
            .flat_map(Reference::all_in)
            .collect()
    }

    /// The arguments of a call that can end up in these of its locals. Where that is unclear, all can.
    pub fn arguments_for<'c>(
        &self,
        locals: &HashSet<&str>,
        call: &'c Node<'a>,
    ) -> Vec<&'c Node<'a>> {
        let parameters = self.parameters_filled_by(call).unwrap_or_default();
        let is_used = |&(place, argument): &(usize, &Node)| {
            let parameter = match argument.syntax {
                Syntax::Pair => argument.name().filter(|key| parameters.contains(key)),
                _ => parameters.get(place).copied(),
            };
            parameter.is_none_or(|name| locals.contains(name))
        };
        let used = call.arguments().enumerate().filter(is_used);
        used.map(|(_, argument)| argument).collect()
    }

    /// In order. `None` if a spread, a pattern or a decorator may shift them, or the call only hands it on.
    fn parameters_filled_by(&self, call: &Node) -> Option<Vec<&'a str>> {
        let is_plain = self.node.is(Syntax::Function)
            && call.name() == self.name
            && self.node.child(Part::Attribute).is_none()
            && !call.arguments().any(|argument| argument.is(Syntax::Spread));
        let declared = self.node.parts(Part::Parameter).map(single_name);
        let mut names = declared.collect::<Option<Vec<_>>>().filter(|_| is_plain)?;
        let is_through_class = receiver_of(call).is_some_and(|it| it.name() == self.class);
        names.retain(|name| is_through_class || !OWN_RECEIVERS.contains(name));
        Some(names)
    }

    fn is_local(&self, reference: &Reference) -> bool {
        reference.receiver == Receiver::None && self.locals.contains(reference.name)
    }
}

fn flows<'t, 'a>(node: &'t Node<'a>) -> impl Iterator<Item = Flow<'t, 'a>> {
    let fills = |name: &str| FILLERS.contains(&&*name.to_lowercase());
    let other = match node.syntax {
        Syntax::Call if node.name().is_some_and(fills) => receiver_of(node),
        Syntax::Parameter => node.child(Part::Value).and(node.child(Part::Name)),
        _ => None,
    };
    let targets = node.parts(Part::Target).chain(other);
    targets.map(move |target| Flow {
        target,
        node,
        inputs: OnceCell::new(),
    })
}

/// `None` for a pattern, for several parameters that share a type, and for C#'s extended object.
fn single_name<'a>(parameter: &Node<'a>) -> Option<&'a str> {
    match &parameter.children[..] {
        [only] if OWN_RECEIVERS.contains(&only.text) => Some(only.text),
        _ if parameter.parts(Part::Name).count() > 1 || parameter.text.starts_with("this ") => None,
        _ => parameter.name().map(without_sigil),
    }
}

/// Go declares a method outside of its class.
fn receiver_class<'a>(unit: &Node<'a>) -> Option<&'a str> {
    let receiver = (unit.child(Part::Receiver)).filter(|_| unit.is(Syntax::Function))?;
    let declared = receiver.children.first()?.child(Part::Type)?;
    text::identifiers(declared.text).find(|word| !word.is_empty())
}

fn declared_types<'a>(unit: &Node<'a>) -> HashMap<&'a str, &'a str> {
    (unit.descendants())
        .filter(|node| matches!(node.syntax, Syntax::Parameter | Syntax::Variable))
        .filter_map(|node| Some((without_sigil(node.name()?), node.child(Part::Type)?.text)))
        .collect()
}

/// Its parameters, variables and inner functions. To import, or to assign to one of the file's own variables, declares none.
fn local_names<'a>(unit: &Node<'a>, outer: &HashSet<&str>) -> HashSet<&'a str> {
    let mut locals = HashSet::new();
    for parent in unit.descendants() {
        for child in &parent.children {
            let is_outer = std::ptr::eq(parent, unit) && !unit.is(Syntax::Loop)
                || parent.child(Part::Value).and_then(Node::name) == Some("require")
                || parent.is(Syntax::Assignment) && outer.contains(child.text);
            match child.part {
                Part::Parameter => locals.extend(bound_names(child)),
                Part::Target if !is_outer => locals.extend(bound_names(child)),
                _ if child.is(Syntax::Function) => locals.extend(child.name()),
                _ => {}
            }
        }
    }
    let locals = locals.into_iter().filter(|name| !name.starts_with('@'));
    locals.map(without_sigil).collect()
}

/// Of a parameter or a target, which may be a pattern such as `*args` or `{path, force}`.
fn bound_names<'a>(pattern: &Node<'a>) -> Vec<&'a str> {
    match (pattern.syntax, pattern.name()) {
        (Syntax::Identifier | Syntax::Parameter, Some(name)) => vec![name],
        (Syntax::Member | Syntax::Index | Syntax::Call | Syntax::Type, _) => Vec::new(),
        _ => pattern.children.iter().flat_map(bound_names).collect(),
    }
}
