//! The functions of a source file, and what they give back.

use std::collections::HashMap;

use crate::source::tree::{Node, Part, Syntax};

const OWN_OBJECT: &[&str] = &["self", "cls", "this"];

/// The code that ships: a file without what is compiled only for its tests.
pub struct Product<'a> {
    pub root: &'a Node<'a>,
    pub nodes: Vec<&'a Node<'a>>,
    pub routines: Vec<Routine<'a>>,
    /// What is bound to each name outside any function.
    pub globals: HashMap<&'a str, &'a Node<'a>>,
    /// The functions that exist only in a build for tests.
    pub test_only: Vec<&'a Node<'a>>,
}

/// A function, or a lambda that is bound to a name.
pub struct Routine<'a> {
    pub name: &'a str,
    pub owner: Option<&'a Node<'a>>,
    pub node: &'a Node<'a>,
}

impl<'a> Product<'a> {
    pub fn of(root: &'a Node<'a>) -> Self {
        let mut product = Self {
            root,
            nodes: Vec::new(),
            routines: Vec::new(),
            globals: HashMap::new(),
            test_only: Vec::new(),
        };
        product.visit(root, None, false);
        product
    }

    fn visit(&mut self, node: &'a Node<'a>, owner: Option<&'a Node<'a>>, is_local: bool) {
        if is_test_only(node) && !is_local {
            self.test_only
                .extend(node.is(Syntax::Function).then_some(node));
            return;
        }
        self.nodes.push(node);
        let value = node.child(Part::Value);
        let function = match node.syntax {
            Syntax::Function => Some(node),
            Syntax::Variable | Syntax::Assignment | Syntax::Pair => {
                value.filter(|value| value.is(Syntax::Lambda))
            }
            _ => None,
        };
        if let Some(function) = function {
            let name = node.child(Part::Name).map(|name| name.text);
            self.routines.push(Routine {
                name: node.name().or(name).unwrap_or(node.operator),
                owner,
                node: function,
            });
        } else if !is_local && let Some((name, value)) = binding(node) {
            self.globals.insert(name, value);
        }
        let owner = node.is(Syntax::Class).then_some(node).or(owner);
        for child in &node.children {
            self.visit(child, owner, is_local || is_function(node));
        }
    }

    pub fn routine(&self, name: &str) -> Option<&Routine<'a>> {
        self.routines.iter().find(|routine| routine.name == name)
    }
}

impl<'a> Routine<'a> {
    pub fn owner_name(&self) -> &'a str {
        self.owner.and_then(Node::name).unwrap_or_default()
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'a str> {
        let names = self.node.parts(Part::Parameter).filter_map(Node::name);
        names.filter(|name| !OWN_OBJECT.contains(name))
    }

    /// Everything in the body, with the functions inside it.
    pub fn body(&self) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        self.node.statements().iter().flat_map(Node::descendants)
    }

    pub fn reads_parameter(&self, code: &Node) -> bool {
        self.parameters().any(|name| mentions(code, name))
    }

    /// The `return` statements, and the expressions that the body can end on.
    pub fn results(&self) -> Vec<&'a Node<'a>> {
        let statements = self.node.statements();
        let mut results: Vec<_> = statements.iter().flat_map(own_nodes).collect();
        results.retain(|node| node.is(Syntax::Return));
        if let Some(last) = statements.last() {
            push_endings(last, &mut results);
        }
        results
    }
}

fn push_endings<'a>(node: &'a Node<'a>, endings: &mut Vec<&'a Node<'a>>) {
    match node.syntax {
        Syntax::Block | Syntax::Case => {
            if let Some(last) = node.children.last() {
                push_endings(last, endings);
            }
        }
        Syntax::If | Syntax::Switch | Syntax::Try => {
            for child in &node.children {
                if matches!(child.part, Part::Body | Part::Else) || child.is(Syntax::Case) {
                    push_endings(child, endings);
                }
            }
        }
        Syntax::Return | Syntax::Throw | Syntax::Loop => {}
        _ => endings.push(node),
    }
}

/// The node and all below it that runs when it does, so nothing in a function that it defines.
pub fn own_nodes<'a>(node: &'a Node<'a>) -> impl Iterator<Item = &'a Node<'a>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if !is_function(node) {
            pending.extend(node.children.iter().rev());
        }
        Some(node)
    })
}

pub fn is_function(node: &Node) -> bool {
    matches!(node.syntax, Syntax::Function | Syntax::Lambda)
}

/// The name and the value of a declaration or an assignment.
pub fn binding<'a>(node: &'a Node<'a>) -> Option<(&'a str, &'a Node<'a>)> {
    let is_binding = matches!(node.syntax, Syntax::Variable | Syntax::Assignment);
    is_binding.then(|| node.name().zip(node.child(Part::Value)))?
}

pub fn identifiers<'a>(node: &'a Node<'a>) -> impl Iterator<Item = &'a str> {
    let identifiers = node
        .descendants()
        .filter(|node| node.is(Syntax::Identifier));
    identifiers.map(|node| node.text)
}

pub fn mentions(node: &Node, name: &str) -> bool {
    identifiers(node).any(|identifier| identifier == name)
}

/// Whether an attribute makes the node a test, or compiles it only for tests.
pub fn is_test_only(node: &Node) -> bool {
    let mut attributes = node
        .children
        .iter()
        .filter(|child| child.is(Syntax::Attribute));
    attributes.any(|attribute| {
        mentions(attribute, "test")
            && !mentions(attribute, "not")
            && matches!(attribute.name(), Some("cfg" | "test"))
    })
}
