//! Settings that a module exports, as far as they are written out.
//!
//! What only running the code would tell is a map with the code's name under `COMPUTED`.

use std::collections::HashMap;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use crate::base::documents::{PastLimit, entries, items};
use crate::source::tree::{Node, Part, Syntax, Tree};

const COMPUTED: &str = "$computed";
/// Beside `COMPUTED`, for a call.
const ARGUMENTS: &str = "$arguments";
const REGEX: &str = "$regex";
/// Constants can refer to each other in a circle, or so often that the value is vast.
const MAX_NODES: usize = 50_000;
const MAX_DEPTH: usize = 64;

/// The tree of a file that parses from end to end. An error may be the grammar's, so it is a limit.
pub fn syntax_tree<'a>(path: &str, text: &'a str) -> Result<Tree<'a>> {
    let tree = crate::source::parse(path, text).map_err(|error| PastLimit(error.to_string()))?;
    if let Some(lines) = tree.errors.first() {
        bail!(PastLimit(format!(
            "line {} nests too deeply or is not understood",
            lines.start()
        )));
    }
    Ok(tree)
}

pub fn exported_value(path: &str, text: &str) -> Result<Value> {
    let tree = syntax_tree(path, text)?;
    let mut evaluator = Evaluator {
        declarations: tree.root.descendants().filter_map(declaration).collect(),
        nodes_left: MAX_NODES,
    };
    let exported = tree.root.children.iter().rev().find_map(export);
    Ok(exported.map_or(Value::Null, |node| evaluator.evaluate(node, 0)))
}

fn declaration<'t, 'a>(node: &'t Node<'a>) -> Option<(&'a str, &'t Node<'a>)> {
    match node.syntax {
        Syntax::Variable => Some((node.name()?, node.child(Part::Value)?)),
        Syntax::Function => Some((node.name()?, node)),
        _ => None,
    }
}

fn export<'t, 'a>(statement: &'t Node<'a>) -> Option<&'t Node<'a>> {
    match statement.syntax {
        Syntax::Export if statement.text.starts_with("export default") => statement.children.last(),
        Syntax::Assignment if statement.child(Part::Target)?.chain() == ["module", "exports"] => {
            statement.child(Part::Value)
        }
        _ => None,
    }
}

struct Evaluator<'t, 'a> {
    declarations: HashMap<&'a str, &'t Node<'a>>,
    nodes_left: usize,
}

impl Evaluator<'_, '_> {
    fn evaluate(&mut self, node: &Node, depth: usize) -> Value {
        if self.nodes_left == 0 || depth > MAX_DEPTH {
            return json!({COMPUTED: ""});
        }
        self.nodes_left -= 1;
        let known = self.written_value(node, depth + 1);
        known.unwrap_or_else(|| json!({COMPUTED: node.chain().join(".")}))
    }

    fn written_value(&mut self, node: &Node, depth: usize) -> Option<Value> {
        Some(match node.syntax {
            Syntax::String if node.is_literal() => {
                node.string_value()?.replace("\\\\", "\\").into()
            }
            Syntax::Number | Syntax::Boolean | Syntax::Null => node.text.parse().ok()?,
            Syntax::Unary if node.operator == "-" => node.text.parse().ok()?,
            Syntax::Regex => json!({REGEX: node.text.get(1..node.text.rfind('/')?)?}),
            Syntax::List => self.list(node.children.iter(), depth),
            Syntax::Map => self.map(node, depth),
            Syntax::Identifier => self.evaluate(self.declarations.get(node.text)?, depth),
            Syntax::Member => {
                let holder = self.evaluate(node.child(Part::Receiver)?, depth);
                holder.get(node.name()?)?.clone()
            }
            Syntax::Call => json!({
                COMPUTED: node.chain().join("."),
                ARGUMENTS: self.list(node.arguments(), depth),
            }),
            Syntax::Spread | Syntax::Await | Syntax::Return => {
                self.evaluate(node.children.first()?, depth)
            }
            Syntax::Lambda | Syntax::Function => self.evaluate(node.statements().last()?, depth),
            // `value satisfies Type` and `value as Type`.
            _ if node.children.last()?.is(Syntax::Type) => self.evaluate(&node.children[0], depth),
            _ => return None,
        })
    }

    fn list<'n>(&mut self, nodes: impl Iterator<Item = &'n Node<'n>>, depth: usize) -> Value {
        let mut list = Vec::new();
        for node in nodes {
            match self.evaluate(node, depth) {
                Value::Array(inner) if node.is(Syntax::Spread) => list.extend(inner),
                item => list.push(item),
            }
        }
        list.into()
    }

    fn map(&mut self, node: &Node, depth: usize) -> Value {
        let mut map = Map::new();
        for member in &node.children {
            let value = self.evaluate(member.child(Part::Value).unwrap_or(member), depth);
            if member.is(Syntax::Spread) {
                map.extend(entries(&merged(&value)).map(|(key, it)| (key.clone(), it.clone())));
            } else if let Some(key) = member.name() {
                map.insert(key.to_owned(), value);
            }
        }
        map.into()
    }
}

/// The code that computes a value, such as `js.configs.recommended`.
pub fn computed_name(value: &Value) -> Option<&str> {
    value[COMPUTED].as_str()
}

pub fn regex_source(value: &Value) -> Option<&str> {
    value[REGEX].as_str()
}

/// The parts of a configuration, out of their lists and out of calls such as `defineConfig(a, b)`.
/// A call comes before its arguments.
pub fn blocks(value: &Value) -> Vec<&Value> {
    if value.is_array() {
        return items(value).iter().flat_map(blocks).collect();
    }
    let arguments = items(&value[ARGUMENTS]).iter().flat_map(blocks);
    std::iter::once(value).chain(arguments).collect()
}

/// The blocks that are written out as one map, in which a later one overrides an earlier one.
pub fn merged(value: &Value) -> Value {
    let mut merged = json!({});
    for block in blocks(value) {
        if block.is_object() && computed_name(block).is_none() {
            merge(&mut merged, block);
        }
    }
    merged
}

fn merge(target: &mut Value, addition: &Value) {
    if !target.is_object() || !addition.is_object() {
        return target.clone_from(addition);
    }
    for (key, value) in entries(addition) {
        merge(&mut target[key], value);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn read(text: &str) -> Value {
        super::merged(&super::exported_value("a.config.ts", text).unwrap())
    }

    #[test]
    fn constants_spreads_and_wrappers_are_followed() {
        let text = "const exclude = ['a', /b\\.ts/i] as const; const base = { n: -1, t: { x: true } }
            export default mergeConfig(other, define(() => ({ ...base, t: { exclude, 'y': [...exclude] } })))";
        let list = json!(["a", {"$regex": "b\\.ts"}]);
        assert_eq!(
            read(text),
            json!({"n": -1, "t": {"exclude": list, "y": list}})
        );
        let typed = "const config: Config = { a: 1 } satisfies Config;\nmodule.exports = config;";
        assert_eq!(read(typed), json!({"a": 1}));
    }

    #[test]
    fn what_is_not_written_out_is_marked() {
        let value = read("export default { a: [...defaults.exclude, `${x}/b`] }");
        assert_eq!(
            super::computed_name(&value["a"][0]),
            Some("defaults.exclude")
        );
        assert!(super::computed_name(&value["a"][1]).is_some());
        assert!(read("const a = [a, a, a]; export default { a }")["a"].is_array());
    }
}
