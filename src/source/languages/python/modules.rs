//! How Python's files refer to each other.

use crate::source::references::{Import, Modules};
use crate::source::tree::{Node, Syntax};

pub const MODULES: Modules = Modules {
    folder_entry: Some("__init__"),
    has_top_package: true,
    imports,
    doctests: super::doctests::lines,
    is_boilerplate: |node| {
        node.is(Syntax::Assignment) && matches!(node.name(), Some("__all__" | "__version__"))
    },
    uses: |reference| reference.imports_source() || reference.uses_through_package(),
    ..Modules::DEFAULT
};

/// `from a import b` gives both `a` and `a/b`, since `b` may be a module.
fn imports(node: &Node, importer: &str) -> Vec<Import> {
    if !node.is(Syntax::Import) {
        return Vec::new();
    }
    let mut names = node.children.iter().map(|child| match child.kind {
        "aliased_import" => child.children.first().unwrap_or(child).text,
        _ => child.text,
    });
    if node.operator != "from" {
        return names.map(|name| locate(importer, name)).collect();
    }
    let package = names.next().unwrap_or_default();
    let dot = if package.ends_with('.') { "" } else { "." };
    let members = names.map(|name| locate(importer, &format!("{package}{dot}{name}")));
    members.chain([locate(importer, package)]).collect()
}

fn locate(importer: &str, dotted: &str) -> Import {
    let name = dotted.trim_start_matches('.');
    let path = name.replace('.', "/");
    match dotted.len() - name.len() {
        0 => Import::Rooted(path),
        dots => Import::relative(importer, &format!("{}{path}", "../".repeat(dots - 1))),
    }
}
