//! How C#'s files refer to each other.

use crate::source::references::{Modules, declarations};
use crate::source::tree::{Node, Part};

pub const MODULES: Modules = Modules {
    exports,
    ..Modules::DEFAULT
};

/// The callers of an extension method never name its class.
fn exports<'a>(root: &Node<'a>, _: &str) -> Vec<&'a str> {
    let members = declarations(root).flat_map(Node::statements);
    let extensions = members.filter(|member| {
        let first = member.child(Part::Parameter);
        first.is_some_and(|parameter| parameter.text.starts_with("this "))
    });
    declarations(root)
        .chain(extensions)
        .filter_map(Node::name)
        .collect()
}
