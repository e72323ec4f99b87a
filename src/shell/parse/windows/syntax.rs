//! The grammar of PowerShell, reduced to what decides which commands run with which values.

use std::rc::Rc;

#[derive(Debug)]
pub enum Node {
    Text(String),
    /// In upper case, with its drive if it has one, as in `ENV:PATH`.
    Variable(String),
    /// The parts of a word or of a string.
    Joined(Vec<Node>),
    /// Statements or the items of a list. Its value is all of theirs.
    Sequence(Vec<Node>),
    /// A value that is only tested, as a condition is.
    Discarded(Box<Node>),
    /// The body of a branch or a loop, which may not run.
    Maybe(Box<Node>),
    Block(Rc<Node>),
    /// Keys with their values.
    Table(Vec<(Node, Node)>),
    /// In lower case, without `system.`.
    Type(String),
    Member {
        object: Box<Node>,
        /// In lower case. Empty for an index, or for a name that is computed.
        name: String,
        arguments: Vec<Node>,
    },
    /// The first operand, and each later one with its operator in lower case.
    Operation(Box<Node>, Vec<(String, Node)>),
    Assignment {
        target: Box<Node>,
        value: Box<Node>,
        /// As with `+=`.
        keeps_old: bool,
    },
    Command {
        name: Box<Node>,
        arguments: Vec<Argument>,
    },
    Pipeline(Vec<Node>),
    Redirected(Box<Node>, Vec<Redirect>),
    ForEach {
        variable: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    Function {
        name: String,
        body: Rc<Node>,
    },
    Parameters(Vec<Parameter>),
}

#[derive(Debug)]
pub struct Argument {
    pub node: Node,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// It starts with unquoted text, so it may be a parameter's name.
    Bare,
    Value,
    /// `@name`: each item is an argument of its own.
    Splat,
}

#[derive(Debug)]
pub struct Redirect {
    pub target: Node,
    pub appends: bool,
    pub takes_output: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub is_switch: bool,
    pub default: Option<Node>,
}

impl Node {
    /// The node itself, out of any parentheses.
    pub fn unwrapped(&self) -> &Self {
        match self {
            Self::Sequence(nodes) if nodes.len() == 1 => nodes[0].unwrapped(),
            other => other,
        }
    }

    /// Adds a character to the text at the end of a word's parts.
    pub fn push_character(parts: &mut Vec<Self>, character: char) {
        match parts.last_mut() {
            Some(Self::Text(text)) => text.push(character),
            _ => parts.push(Self::Text(character.into())),
        }
    }

    /// A part that stands alone keeps its value, which may be a list.
    pub fn word(mut parts: Vec<Self>) -> Self {
        match parts.len() {
            1 => parts.remove(0),
            _ => Self::Joined(parts),
        }
    }

    pub fn redirected(self, redirects: Vec<Redirect>) -> Self {
        if redirects.is_empty() {
            self
        } else {
            Self::Redirected(Box::new(self), redirects)
        }
    }

    pub fn pipeline(mut stages: Vec<Self>) -> Self {
        match stages.len() {
            1 => stages.remove(0),
            _ => Self::Pipeline(stages),
        }
    }
}
