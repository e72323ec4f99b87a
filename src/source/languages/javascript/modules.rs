//! How JavaScript's files refer to each other.

use crate::base::paths;
use crate::source::names::fold;
use crate::source::references::{Import, Modules, Reference, ends_with_path, top_level};
use crate::source::tree::{Node, Syntax};

/// `vi.mock` and `jest.mock` are not among them: a mocked module does not run.
const LOADERS: &[&str] = &["require", "import", "importActual", "requireActual"];
/// Scoped packages and path aliases start with these.
const SIGILS: [char; 4] = ['@', '~', '#', '$'];

pub const MODULES: Modules = Modules {
    folder_entry: Some("index"),
    imports,
    exports,
    resolves,
    uses: |reference| reference.imports_source() || reference.uses_through_package(),
    ..Modules::DEFAULT
};

fn imports(node: &Node, importer: &str) -> Vec<Import> {
    let specifier = match node.syntax {
        Syntax::Import | Syntax::Export => {
            node.children.iter().find(|child| child.field == "source")
        }
        Syntax::Call if node.name().is_some_and(|name| LOADERS.contains(&name)) => {
            node.arguments().next()
        }
        _ => None,
    };
    let path = specifier.and_then(Node::string_value);
    Vec::from_iter(path.map(|path| Import::of_file(importer, path)))
}

fn exports<'a>(root: &Node<'a>, _: &str) -> Vec<&'a str> {
    let statements = top_level(root).filter(|node| node.is(Syntax::Export));
    let mut names = Vec::new();
    for exported in statements.flat_map(|statement| &statement.children) {
        match exported.kind {
            // In `export { a, b as c }`, the last name of each is the public one.
            "export_clause" => names.extend(
                exported
                    .children
                    .iter()
                    .filter_map(|item| item.children.last()?.name()),
            ),
            _ if exported.is(Syntax::Call) => {}
            _ => names.extend(exported.name()),
        }
    }
    names.retain(|name| *name != "default");
    names
}

fn resolves(reference: &Reference, import: &str, module: &str) -> bool {
    let spellings = [
        reference.in_project(module),
        reference.in_source_root(module),
    ];
    let (first, rest) = import.split_once('/').unwrap_or((import, ""));
    let alias = first.strip_prefix(SIGILS);

    // `shop/cart` or `@acme/shop/cart`, where `shop` is the source's package.
    let (package, subpath) = match alias {
        Some(_) => rest.split_once('/').unwrap_or((rest, "")),
        None => (first, rest),
    };
    let project = paths::file_name(reference.project());
    if spellings.contains(&subpath) && !project.is_empty() && fold(package) == fold(project) {
        return true;
    }

    // `@/shop/cart` or `$lib/cart`.
    let is_from_root = matches!(alias, Some("" | "src" | "lib" | "app"))
        && !rest.is_empty()
        && spellings.contains(&rest);
    // `#cart`, or a path's end such as `shop/cart`. One bare word is a library.
    let bare = import.trim_start_matches(SIGILS);
    let is_by_path = alias.is_some() && spellings.contains(&bare)
        || bare.contains('/') && ends_with_path(module, bare);
    (is_from_root || is_by_path) && reference.is_in_scope()
}
