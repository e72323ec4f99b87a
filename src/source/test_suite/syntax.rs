//! Token trees, and the shapes in them that all languages share.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// A string, character or regular expression, without its quotes.
    Text,
    Symbol,
    /// Brackets or an indented block. Its text is the opening bracket.
    Group,
}

#[derive(Debug)]
pub struct Node<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: usize,
    /// The column, if this is the first token of its line.
    pub indent: Option<usize>,
    pub children: Vec<Node<'a>>,
}

pub type Nodes<'a> = &'a [Node<'a>];
/// The value that each name is given.
pub type Bindings<'a> = HashMap<&'a str, Nodes<'a>>;

impl Node<'_> {
    /// Whether this is that word, symbol or bracket, and not a string that spells it.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.kind != Kind::Text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        self.kind != Kind::Text && texts.contains(&self.text)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Text)
    }
}

pub fn is_at(nodes: Nodes, index: usize, text: &str) -> bool {
    nodes.get(index).is_some_and(|node| node.is(text))
}

/// Calls `see` on every node at any depth, with its siblings and its place among them.
pub fn visit<'a>(nodes: Nodes<'a>, see: &mut impl FnMut(Nodes<'a>, usize)) {
    for (index, node) in nodes.iter().enumerate() {
        see(nodes, index);
        visit(&node.children, see);
    }
}

pub fn mentions(nodes: Nodes, words: &[&str]) -> bool {
    nodes
        .iter()
        .any(|node| node.is_any(words) || mentions(&node.children, words))
}

/// The code on one line, the same whatever its layout and quotes.
pub fn render(nodes: Nodes) -> String {
    fn write(nodes: Nodes, out: &mut String) {
        for (index, node) in nodes.iter().enumerate() {
            match node.kind {
                Kind::Text => out.extend(["\"", node.text, "\""]),
                Kind::Group => {
                    out.push_str(node.text);
                    write(&node.children, out);
                    out.push(if node.is("(") {
                        ')'
                    } else if node.is("[") {
                        ']'
                    } else {
                        '}'
                    });
                }
                Kind::Symbol if node.is(";") || node.is(",") && index + 1 == nodes.len() => {}
                // TypeScript's `value!.field`.
                Kind::Symbol if node.is("!") && is_at(nodes, index + 1, ".") => {}
                Kind::Symbol => out.push_str(node.text),
                Kind::Word | Kind::Number => {
                    if index > 0 && nodes[index - 1].kind != Kind::Symbol {
                        out.push(' ');
                    }
                    out.push_str(node.text);
                }
            }
        }
    }
    let mut out = String::new();
    write(nodes, &mut out);
    out
}

/// The comma-separated parts.
pub fn items<'a>(nodes: Nodes<'a>) -> Vec<Nodes<'a>> {
    nodes
        .split(|node| node.is(","))
        .filter(|item| !item.is_empty())
        .collect()
}

pub fn starts_statement(nodes: Nodes, index: usize) -> bool {
    let Some(previous) = index.checked_sub(1).map(|before| &nodes[before]) else {
        return true;
    };
    let node = &nodes[index];
    let continues = previous.kind == Kind::Symbol && !previous.is_any(&[">", "?", "!", "+"])
        || node.is_any(&[".", "?", ":", "&&", "||", "+", "{"]);
    previous.is(";") || node.indent.is_some() && !continues
}

/// The index after the statement that holds `start`.
pub fn statement_end(nodes: Nodes, start: usize) -> usize {
    (start + 1..nodes.len())
        .find(|at| nodes[*at].is(";") || starts_statement(nodes, *at))
        .unwrap_or(nodes.len())
}

/// The index of the block that ends the header at `start`. Braces of a value within the header are passed over.
pub fn block_after(nodes: Nodes, start: usize) -> Option<usize> {
    let ends_header = |next: &Node| {
        next.indent.is_some()
            || next.kind == Kind::Word && !next.is_any(&["and", "or"])
            || next.is_any(&[";", ",", "#"])
    };
    let mut header =
        (start..nodes.len()).take_while(|at| *at == start || !starts_line_anew(nodes, *at));
    header.find(|at| nodes[*at].is("{") && nodes.get(at + 1).is_none_or(ends_header))
}

fn starts_line_anew(nodes: Nodes, index: usize) -> bool {
    let node = &nodes[index];
    node.indent.is_some()
        && starts_statement(nodes, index)
        && !node.is_any(&["throws", "where", "extends"])
}

/// Names joined by dots, with the calls between them: `expect(a).not.toBe(b)`.
pub struct Chain<'a> {
    pub links: Vec<(&'a str, Option<Nodes<'a>>)>,
    pub end: usize,
}

impl<'a> Chain<'a> {
    pub fn at(nodes: Nodes<'a>, start: usize) -> Self {
        let (mut links, mut end) = (Vec::new(), start);
        while let Some(word) = nodes.get(end).filter(|node| node.kind == Kind::Word) {
            end += 1 + usize::from(
                is_at(nodes, end + 1, "!") && nodes.get(end + 2).is_some_and(is_arguments),
            );
            let is_macro = nodes[end - 1].is("!");
            let call = nodes
                .get(end)
                .filter(|node| node.indent.is_none() && (node.is("(") || is_macro));
            end += usize::from(call.is_some());
            links.push((word.text, call.map(|node| node.children.as_slice())));
            if !nodes
                .get(end)
                .is_some_and(|node| node.is_any(&[".", "::", "->"]))
            {
                break;
            }
            end += 1;
        }
        Self { links, end }
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.links.iter().any(|(name, _)| names.contains(name))
    }

    /// The last name, and its arguments if it is called.
    pub fn last(&self) -> (&'a str, Option<Nodes<'a>>) {
        self.links.last().copied().unwrap_or(("", None))
    }

    pub fn path(&self) -> String {
        self.links
            .iter()
            .map(|(name, _)| *name)
            .collect::<Vec<_>>()
            .join(".")
    }
}

fn is_arguments(node: &Node) -> bool {
    node.kind == Kind::Group
}

pub fn starts_chain(nodes: Nodes, index: usize) -> bool {
    nodes[index].kind == Kind::Word && (index == 0 || !nodes[index - 1].is_any(&[".", "::"]))
}

/// The assignments among these statements.
pub fn bindings<'a>(nodes: Nodes<'a>) -> Bindings<'a> {
    let mut found = Bindings::new();
    let mut start = 0;
    while start < nodes.len() {
        let end = statement_end(nodes, start);
        let statement = &nodes[start..end];
        let keywords = [
            "export", "pub", "const", "let", "mut", "var", "val", "static",
        ];
        let name = statement.iter().position(|node| !node.is_any(&keywords));
        if let (Some(name), Some(sign)) = (
            name,
            statement.iter().position(|node| node.is_any(&["=", ":="])),
        ) && statement[name].kind == Kind::Word
            && !statement[name].is_any(&["if", "for"])
            && !is_at(statement, name + 1, ".")
        {
            found.insert(statement[name].text, &statement[sign + 1..]);
        }
        start = end + usize::from(is_at(nodes, end, ";"));
    }
    found
}
