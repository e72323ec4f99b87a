//! How Rust's files refer to each other.

use crate::source::names::is_compound;
use crate::source::references::{Import, Modules, Reference, declarations};
use crate::source::tree::{Node, Syntax};

const STANDARD_CRATES: &[&str] = &["std", "core", "alloc"];

pub const MODULES: Modules = Modules {
    folder_entry: Some("mod"),
    imports,
    doctests: super::doctests::lines,
    exports,
    resolves,
    uses: |reference| {
        reference.imports_source()
            || reference.used_names().any(is_compound) && reference.is_nearest()
    },
    ..Modules::DEFAULT
};

/// A path such as `shop::cart::total` needs no `use`.
fn imports(node: &Node, _: &str) -> Vec<Import> {
    let paths = match node.syntax {
        Syntax::Import => node.children.iter().flat_map(expand).collect(),
        Syntax::Member if node.operator == "::" => expand(node),
        _ => Vec::new(),
    };
    paths
        .into_iter()
        .filter(|path| path.len() > 1 && !STANDARD_CRATES.contains(&path[0]))
        .map(|path| Import::Rooted(path.join("/")))
        .collect()
}

/// Spells out each path of a tree such as `a::{b, c::*}`.
fn expand<'a>(node: &Node<'a>) -> Vec<Vec<&'a str>> {
    match (node.kind, node.children.as_slice()) {
        ("scoped_use_list", [prefix, list]) => {
            let prefix = prefix.chain();
            let paths = expand(list).into_iter();
            paths
                .map(|path| [prefix.as_slice(), &path].concat())
                .collect()
        }
        ("use_list", items) => items.iter().flat_map(expand).collect(),
        ("use_as_clause" | "use_wildcard", [path, ..]) => expand(path),
        _ => vec![node.chain()],
    }
}

/// An `impl` names a type that is declared elsewhere.
fn exports<'a>(root: &Node<'a>, _: &str) -> Vec<&'a str> {
    declarations(root)
        .filter(|node| node.kind != "impl_item")
        .filter_map(Node::name)
        .collect()
}

/// The first segment is the crate.
fn resolves(reference: &Reference, import: &str, module: &str) -> bool {
    let module = reference.in_source_root(module);
    let in_crate = import.split_once('/').map_or("", |(_, rest)| rest);
    let below = in_crate.strip_prefix(module);
    !module.is_empty()
        && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
        && reference.is_in_scope()
}
