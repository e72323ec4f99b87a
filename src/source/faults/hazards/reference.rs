//! The uses of names in a piece of code.

use crate::source::behaviour::is_inert;
use crate::source::tree::{Node, Part, Syntax};

pub const OWN_RECEIVERS: &[&str] = &["self", "Self", "this", "$this", "cls", "static"];
const BASE_RECEIVERS: &[&str] = &["super", "super()"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reference<'a> {
    pub name: &'a str,
    pub receiver: Receiver<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Receiver<'a> {
    None,
    /// Such as `self`.
    Own,
    /// Such as `super`.
    Base,
    /// By its last name: `client` in `self.client.get`.
    Other(&'a str),
}

impl<'a> Reference<'a> {
    pub fn of(node: &Node<'a>) -> Option<Self> {
        let receiver = match (node.syntax, node.child(Part::Receiver)) {
            (Syntax::Identifier, _) if node.text.starts_with('@') => Receiver::Own,
            (Syntax::Identifier, _) => Receiver::None,
            (Syntax::Member, Some(it)) if OWN_RECEIVERS.contains(&it.text) => Receiver::Own,
            (Syntax::Member, Some(it)) if BASE_RECEIVERS.contains(&it.text) => Receiver::Base,
            (Syntax::Member, it) => {
                Receiver::Other(without_sigil(it.and_then(Node::name).unwrap_or_default()))
            }
            _ => return None,
        };
        let name = without_sigil(node.name()?);
        Some(Self { name, receiver })
    }

    /// Without those that no value comes from: in types, logs and errors, and a field that is only set.
    pub fn all_in(node: &Node<'a>) -> impl Iterator<Item = Self> {
        let mut pending = vec![node];
        let nodes = std::iter::from_fn(move || {
            let node = pending.pop()?;
            let is_read = |child: &&Node| match (child.syntax, child.part) {
                (Syntax::Identifier, Part::Name | Part::Key) | (Syntax::Throw, _) => false,
                (Syntax::Member, Part::Target) => node.operator != "=",
                _ => !is_inert(child),
            };
            pending.extend(node.children.iter().filter(is_read));
            Some(node)
        });
        nodes.filter_map(Self::of)
    }
}

/// PHP declares `$root` and reads `$this->root`. Ruby sets `@root` and reads `root`.
pub fn without_sigil(name: &str) -> &str {
    name.trim_start_matches(['$', '@'])
}

/// What a call is made on.
pub fn receiver_of<'t, 'a>(call: &'t Node<'a>) -> Option<&'t Node<'a>> {
    call.child(Part::Callee)?.child(Part::Receiver)
}
