//! The settings in a Gradle build script, each with the blocks around it.

use anyhow::Result;

use super::syntax_tree;
use crate::base::documents;
use crate::source::tree::{Node, Part, Syntax};

/// A deeper block has no settings that are read here.
const MAX_DEPTH: usize = 16;

/// An assignment or a call, such as `enabled = false` or `exclude("a")`.
pub struct Statement {
    /// The words that lead to it: those that open the blocks around it, and its receivers.
    pub context: Vec<String>,
    pub name: String,
    /// The literals that it is given, without quotes.
    pub values: Vec<String>,
}

pub fn statements(path: &str, text: &str) -> Result<Vec<Statement>> {
    if !path.ends_with(".kts") {
        documents::limit_size(text)?;
        return Ok(groovy(text));
    }
    let mut found = Vec::new();
    kotlin(&syntax_tree(path, text)?.root, &[], &mut found);
    Ok(found)
}

fn kotlin(block: &Node, outer: &[String], found: &mut Vec<Statement>) {
    for node in block.statements() {
        let is_head = |child: &&Node| !child.is(Syntax::Lambda);
        let head = match node.syntax {
            Syntax::Assignment => node.child(Part::Target),
            Syntax::Call => Some(node),
            _ => None,
        };
        let Some(head) = head else { continue };
        let parts: Vec<&Node> = node.children.iter().filter(is_head).collect();
        let literals = parts
            .iter()
            .flat_map(|it| it.descendants())
            .filter(|it| it.is_literal());
        let values = literals.map(|it| it.string_value().unwrap_or(it.text).to_owned());
        let names = head.chain().into_iter().map(String::from);
        found.extend(Statement::new(outer, names.collect(), values.collect()));

        let lambdas = node.arguments().filter(|it| it.is(Syntax::Lambda));
        for lambda in lambdas.filter(|_| outer.len() < MAX_DEPTH) {
            let header = node.text[..lambda.start - node.start].to_owned();
            kotlin(lambda, &[outer, &[header]].concat(), found);
        }
    }
}

/// There is no grammar for Groovy here, so a statement ends at a brace or at the end of its line.
fn groovy(text: &str) -> Vec<Statement> {
    let mut found = Vec::new();
    let mut headers: Vec<String> = Vec::new();
    let lines = text.lines().map(str::trim);
    let code = lines.filter(|line| !line.starts_with(['/', '*']));
    for piece in code.flat_map(|line| line.split_inclusive(['{', '}', ';'])) {
        let statement = piece.split(" //").next().unwrap_or_default().trim();
        let (target, rest) = statement.split_at(statement.find([' ', '=', '(']).unwrap_or(0));
        let values = rest.split([' ', '=', '(', ')', ',', '[', ']', '{', '}', ';']);
        let values = values
            .map(|it| it.trim_matches(['\'', '"']))
            .filter(|it| !it.is_empty());
        found.extend(Statement::new(
            &headers[..headers.len().min(MAX_DEPTH)],
            target.split('.').map(String::from).collect(),
            values.map(String::from).collect(),
        ));
        if piece.ends_with('{') {
            headers.push(statement.to_owned());
        } else if piece.ends_with('}') {
            headers.pop();
        }
    }
    found
}

impl Statement {
    fn new(headers: &[String], mut names: Vec<String>, values: Vec<String>) -> Option<Self> {
        // `enabled.set(false)` is another spelling of an assignment.
        names.pop_if(|name| name == "set");
        let name = names.pop()?;
        let words = headers
            .iter()
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
        Some(Self {
            context: words.map(String::from).chain(names).collect(),
            name,
            values,
        })
    }

    pub fn is_within(&self, words: &[&str]) -> bool {
        self.context
            .iter()
            .any(|word| words.contains(&word.as_str()))
    }

    pub fn is_given(&self, value: &str) -> bool {
        self.values.iter().any(|given| given == value)
    }
}
