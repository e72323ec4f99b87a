//! The names that an import binds.

use super::tree::{Node, Syntax};

pub struct Imported<'a> {
    /// What the importing file calls it.
    pub name: &'a str,
    /// As written, such as `node:fs` or `os.path`.
    pub module: &'a str,
    /// `None` if the name stands for the whole module.
    pub member: Option<&'a str>,
}

/// The module that stands in quotes, as in JavaScript. It is loaded even if no name is bound.
pub fn specifier<'a>(import: &Node<'a>) -> Option<&'a str> {
    import.children.iter().find_map(Node::string_value)
}

pub fn names<'a>(import: &Node<'a>) -> Vec<Imported<'a>> {
    if let Some(module) = specifier(import) {
        let clauses = import.children.iter();
        clauses.flat_map(|it| in_clause(it, module)).collect()
    } else if let ("from", [source, names @ ..]) = (import.operator, &import.children[..]) {
        names.iter().map(|it| member(it, source.text)).collect()
    } else {
        let modules = import.children.iter().map(original_and_alias);
        modules.map(|(module, name)| whole(name, module)).collect()
    }
}

pub fn original_and_alias<'a>(name: &Node<'a>) -> (&'a str, &'a str) {
    match (name.operator, &name.children[..]) {
        ("as", [original, alias]) => (original.text, alias.text),
        _ => (name.text, name.text),
    }
}

/// `fs`, `* as fs` or `{ rm, rmSync as remove }`.
fn in_clause<'a>(clause: &Node<'a>, module: &'a str) -> Vec<Imported<'a>> {
    if clause.is(Syntax::Identifier) {
        return vec![whole(clause.text, module)];
    }
    let in_child = |child: &Node<'a>| {
        if clause.text.starts_with('{') && !child.text.starts_with('{') {
            vec![member(child, module)]
        } else {
            in_clause(child, module)
        }
    };
    clause.children.iter().flat_map(in_child).collect()
}

fn whole<'a>(name: &'a str, module: &'a str) -> Imported<'a> {
    Imported {
        name,
        module,
        member: None,
    }
}

fn member<'a>(node: &Node<'a>, module: &'a str) -> Imported<'a> {
    let (original, name) = original_and_alias(node);
    Imported {
        name,
        module,
        member: Some(original),
    }
}
