//! How Go's files refer to each other.

use crate::base::paths;
use crate::source::names::is_compound;
use crate::source::references::{Import, Modules, Reference, declarations, ends_with_path};
use crate::source::tree::{Node, Part, Syntax};

pub const MODULES: Modules = Modules {
    is_tested_by_folder: true,
    imports,
    exports,
    resolves,
    uses,
    ..Modules::DEFAULT
};

fn imports(node: &Node, _: &str) -> Vec<Import> {
    if !node.is(Syntax::Import) {
        return Vec::new();
    }
    let paths = node.children.iter().filter_map(Node::string_value);
    paths.map(|path| Import::Rooted(path.to_owned())).collect()
}

/// A method with a plain name, such as `Close`, could be any type's.
fn exports<'a>(root: &Node<'a>, _: &str) -> Vec<&'a str> {
    declarations(root)
        .filter(|node| node.child(Part::Receiver).is_none() || node.name().is_some_and(is_compound))
        .filter_map(Node::name)
        .collect()
}

/// Only `go.mod` knows what the path of the module's top package is, so any import may be that.
fn resolves(reference: &Reference, import: &str, package: &str) -> bool {
    match reference.in_project(package) {
        "" => reference.is_in_scope(),
        inner => ends_with_path(import, inner),
    }
}

fn uses(reference: &Reference) -> bool {
    let package = paths::parent(reference.source);
    reference.used_names().next().is_some()
        && (paths::parent(reference.user) == package || reference.imports(package))
}
