//! Statements that only put a message together, for an error or a log further on.

use std::collections::HashSet;

use super::arid;
use crate::source::behaviour::is_inert;
use crate::source::tree::{Node, Part, Syntax};

/// Methods that add to a text or a list.
const APPENDERS: &[&str] = &["append", "push", "push_str", "WriteString", "Append"];

/// The variables of a function that hold text, and are read only as a message.
#[derive(Default)]
pub struct Messages<'t> {
    given_text: HashSet<&'t str>,
    shown: HashSet<&'t str>,
    read_otherwise: HashSet<&'t str>,
}

impl<'t> Messages<'t> {
    pub fn of(function: &Node<'t>) -> Self {
        let mut messages = Self::default();
        messages.read(function, false, None);
        messages
    }

    /// Whether the statement writes to such a variable, or chooses between statements that do.
    pub fn are_all_of(&self, statement: &Node) -> bool {
        match statement.syntax {
            Syntax::If | Syntax::Block if !self.shown.is_empty() => {
                let children = statement.children.iter();
                let mut parts = children.filter(|child| child.part != Part::Condition);
                parts.all(|part| arid::is_arid(part) || self.are_all_of(part))
            }
            _ => written_name(statement).is_some_and(|name| {
                self.given_text.contains(name)
                    && self.shown.contains(name)
                    && !self.read_otherwise.contains(name)
            }),
        }
    }

    /// `written` is the variable that the statement around the node adds to.
    fn read(&mut self, node: &Node<'t>, is_shown: bool, written: Option<&str>) {
        if node.is(Syntax::Identifier) && node.part != Part::Name && written != Some(node.text) {
            let names = if is_shown {
                &mut self.shown
            } else {
                &mut self.read_otherwise
            };
            names.insert(node.text);
        }
        let target = written_name(node);
        self.given_text
            .extend(target.filter(|_| node.descendants().any(|it| it.is(Syntax::String))));
        let shows = node.is(Syntax::Call) && (arid::holds_message(node) || is_inert(node));
        for child in &node.children {
            let is_shown = is_shown || shows && child.part == Part::Argument;
            self.read(child, is_shown, target.or(written));
        }
    }
}

fn written_name<'t>(statement: &Node<'t>) -> Option<&'t str> {
    match statement.syntax {
        Syntax::Variable | Syntax::Assignment if statement.parts(Part::Target).count() == 1 => {
            let target = statement.child(Part::Target)?;
            target.is(Syntax::Identifier).then_some(target.text)
        }
        Syntax::Call => match statement.chain()[..] {
            [name, method] if APPENDERS.contains(&method) => Some(name),
            _ => None,
        },
        _ => None,
    }
}
