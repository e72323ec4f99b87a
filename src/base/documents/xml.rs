//! XML settings, such as a Maven POM.

use anyhow::{Result, bail};
use roxmltree::{Document, Node};
use serde_json::{Map, Value};

use super::cost::{PastLimit, limit_size};

/// The parser and the conversion both recurse for each level.
const MAX_DEPTH: usize = 200;

/// The root element. An element that holds only text is that text. Any other is a map of its
/// attributes and children, in which a repeated name has a list and its own text is under `#text`.
pub fn xml(text: &str) -> Result<Value> {
    limit_size(text)?;
    if nests_too_deeply(text) {
        bail!(PastLimit(format!(
            "it nests deeper than {MAX_DEPTH} levels"
        )));
    }
    Ok(convert(Document::parse(text)?.root_element()))
}

fn nests_too_deeply(text: &str) -> bool {
    let mut depth: usize = 0;
    text.split('<').skip(1).any(|tag| {
        let is_empty = tag.split('>').next().is_some_and(|it| it.ends_with('/'));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !is_empty && !tag.starts_with(['!', '?']) {
            depth += 1;
        }
        depth > MAX_DEPTH
    })
}

fn convert(element: Node) -> Value {
    let text = element.text().unwrap_or_default().trim();
    let mut members: Map<String, Value> = element
        .attributes()
        .map(|attribute| (attribute.name().to_owned(), attribute.value().into()))
        .collect();
    for child in element.children().filter(Node::is_element) {
        match members
            .entry(child.tag_name().name())
            .or_insert(Value::Null)
        {
            slot @ Value::Null => *slot = convert(child),
            Value::Array(earlier) => earlier.push(convert(child)),
            first => *first = Value::Array(vec![first.take(), convert(child)]),
        }
    }
    if !text.is_empty() {
        if members.is_empty() {
            return text.into();
        }
        members.insert("#text".to_owned(), text.into());
    }
    Value::Object(members)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn attributes_and_repeated_children_become_members() {
        let text = "<a on='1'><!-- c --><b>x</b><b k='v'>y</b><c/></a>";
        let expected = json!({"on": "1", "b": ["x", {"k": "v", "#text": "y"}], "c": {}});
        assert_eq!(super::xml(text).unwrap(), expected);
    }

    #[test]
    fn deep_nesting_is_refused() {
        let error = super::xml(&"<a>".repeat(100_000)).unwrap_err();
        assert!(error.is::<super::PastLimit>());
    }
}
