//! How Ruby's files refer to each other.

use crate::source::names::fold;
use crate::source::references::{Import, Modules, Reference};
use crate::source::tree::{Node, Syntax};

pub const MODULES: Modules = Modules {
    has_top_package: true,
    imports,
    exports,
    is_boilerplate,
    uses,
    ..Modules::DEFAULT
};

fn imports(node: &Node, importer: &str) -> Vec<Import> {
    let path = node.arguments().next().and_then(Node::string_value);
    match (node.name(), path) {
        (Some("require_relative"), Some(path)) => vec![Import::relative(importer, path)],
        (Some("require"), Some(path)) => vec![Import::of_file(importer, path)],
        _ => Vec::new(),
    }
}

/// The file's own class, not the modules around it, which every file reopens.
fn exports<'a>(root: &Node<'a>, stem: &str) -> Vec<&'a str> {
    let own = fold(stem);
    root.descendants()
        .filter(|node| {
            matches!(
                node.syntax,
                Syntax::Class | Syntax::Module | Syntax::Assignment
            )
        })
        .filter_map(Node::name)
        .filter(|name| name.starts_with(char::is_uppercase) && fold(name) == own)
        .collect()
}

fn is_boilerplate(node: &Node) -> bool {
    match node.syntax {
        Syntax::Call => matches!(
            node.name(),
            Some("require" | "require_relative" | "autoload")
        ),
        Syntax::Assignment => node.name() == Some("VERSION"),
        _ => false,
    }
}

/// Constants are loaded on demand, so a name needs no import.
fn uses(reference: &Reference) -> bool {
    let uses_constant = reference.used_names().next().is_some() && !reference.has_generic_name();
    reference.imports_source() || reference.uses_class() || uses_constant && reference.is_nearest()
}
