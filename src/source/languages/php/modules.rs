//! How PHP's files refer to each other.

use crate::source::references::{Import, Modules};
use crate::source::tree::{Node, Syntax};

pub const MODULES: Modules = Modules {
    imports,
    ..Modules::DEFAULT
};

/// Only `require` and `include` name a file. A `use` names a class, which is an identifier like any other.
fn imports(node: &Node, importer: &str) -> Vec<Import> {
    if !node.is(Syntax::Import) {
        return Vec::new();
    }
    let is_from_own_folder = node.descendants().any(|part| part.text == "__DIR__");
    let paths = node.descendants().filter_map(Node::string_value);
    paths
        .map(|path| {
            if is_from_own_folder {
                Import::relative(importer, path)
            } else {
                Import::of_file(importer, path)
            }
        })
        .collect()
}
