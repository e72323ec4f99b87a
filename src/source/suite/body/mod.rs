//! Reads a test's body in order, and follows it into the helpers of its file.

mod calls;
mod flow;

use std::collections::{BTreeSet, HashMap, HashSet};

use super::helpers::{self, Helpers};
use super::value::is_literal;
use super::variables::{self, Variables};
use super::{
    Assertion, Claim, Condition, Frameworks, Id, Mock, Reach, Relation, Test, comparisons,
};
use crate::source::tree::{Node, Part, Syntax};

/// Stops helpers that call each other many times from multiplying without bound.
const MAX_HELPER_BYTES_IN_FILE: usize = 32 << 20;
/// Each level of the tree and of helpers takes a few frames of the stack.
const MAX_NESTING: usize = 250;
const MAX_TEXT_CHARS: usize = 200;

/// What all the tests of a file share.
pub struct File<'a> {
    pub frameworks: &'static Frameworks,
    pub variables: Variables,
    pub helpers: Helpers<'a>,
    helper_bytes_left: usize,
}

impl<'a> File<'a> {
    pub fn new(frameworks: &'static Frameworks, helpers: Helpers<'a>) -> Self {
        Self {
            frameworks,
            variables: Variables::new(frameworks),
            helpers,
            helper_bytes_left: MAX_HELPER_BYTES_IN_FILE,
        }
    }

    /// Adds what this code does to the test. Functions among the nodes are the test's own.
    pub fn read(&mut self, code: &[&'a Node<'a>], test: &mut Test) {
        let scope = self.variables.enter_scope();
        let mut body = Body {
            file: self,
            test,
            code,
            place: Place {
                reach: Reach::Always,
                is_certain: true,
                is_in_callback: false,
                is_in_catch: false,
            },
            conditions: Vec::new(),
            established: HashSet::new(),
            callers: Vec::new(),
            mentions: None,
            nesting: 0,
        };
        for node in code {
            match node.syntax {
                Syntax::Function | Syntax::Lambda => body.function(node),
                _ => body.visit(node, Position::Statement),
            }
        }
        self.variables.leave_scope(scope);
    }
}

/// What holds at a place in the code, and no longer after the construct around it.
#[derive(Clone, Copy)]
struct Place {
    reach: Reach,
    /// Whether it runs exactly once.
    is_certain: bool,
    /// A skip there is about a subtest, not about this test.
    is_in_callback: bool,
    is_in_catch: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Statement,
    /// A statement that is awaited or returned.
    Awaited,
    Operand,
}

struct Body<'r, 'a> {
    file: &'r mut File<'a>,
    test: &'r mut Test,
    code: &'r [&'a Node<'a>],
    place: Place,
    /// Those of the branches around this place.
    conditions: Vec<Condition>,
    /// The claims that have been asserted, so that a branch on one of them is always taken.
    established: HashSet<Id>,
    /// The calls that led to this helper, and the helpers that they entered.
    callers: Vec<(&'a Node<'a>, &'a Node<'a>)>,
    /// How the test uses each name. It is counted only if the test defines a function.
    mentions: Option<HashMap<&'a str, Mentions>>,
    nesting: usize,
}

#[derive(Clone, Copy, Default)]
struct Mentions {
    all: usize,
    calls: usize,
}

impl<'a> Body<'_, 'a> {
    fn function(&mut self, function: &'a Node<'a>) {
        for parameter in function.parts(Part::Parameter) {
            self.file.variables.declare(parameter);
        }
        self.statements(function);
    }

    fn statements(&mut self, owner: &'a Node<'a>) {
        let is_expression = owner
            .child(Part::Body)
            .is_some_and(|body| !body.is(Syntax::Block));
        let position = if is_expression {
            Position::Awaited
        } else {
            Position::Statement
        };
        for statement in owner.statements() {
            self.visit(statement, position);
        }
    }

    fn visit(&mut self, node: &'a Node<'a>, position: Position) {
        if self.nesting == MAX_NESTING {
            return;
        }
        self.nesting += 1;
        match node.syntax {
            Syntax::Class | Syntax::Map => self.members(node),
            Syntax::Block if node.part == Part::Argument => self.members(node),
            Syntax::Block => self.statements(node),
            Syntax::If => self.branch(node, position),
            Syntax::Loop => self.repeat(node),
            Syntax::Try => self.attempt(node),
            Syntax::With => self.context(node),
            Syntax::Case => self.case(node),
            Syntax::Return | Syntax::Jump => self.leave(node),
            Syntax::Throw => self.throw(node),
            Syntax::Assert => self.assert_statement(node),
            Syntax::Lambda => self.callback(node),
            Syntax::Function if node.has_modifier("override") => self.callback(node),
            Syntax::Function => self.local_function(node, node),
            Syntax::Variable | Syntax::Assignment => self.assignment(node),
            Syntax::Unary if matches!(node.operator, "++" | "--") => {
                node.parts(Part::Value)
                    .for_each(|target| self.file.variables.update(target));
            }
            Syntax::Call => self.call(node, position),
            Syntax::Binary if variables::is_infix_call(node.operator) => self.call(node, position),
            // chai asserts with properties, as in `expect(a).to.exist`.
            Syntax::Member if position != Position::Operand => self.call(node, position),
            // Ruby calls a method by its name alone.
            Syntax::Identifier if position == Position::Statement => self.call(node, position),
            Syntax::Await | Syntax::Unary if position != Position::Operand => {
                self.children(node, Position::Awaited)
            }
            Syntax::Finally | Syntax::Switch | Syntax::Other if position != Position::Operand => {
                self.children(node, position)
            }
            _ => {
                self.note_word(node);
                self.children(node, Position::Operand);
            }
        }
        self.nesting -= 1;
    }

    fn children(&mut self, node: &'a Node<'a>, position: Position) {
        for child in &node.children {
            self.visit(child, position);
        }
    }

    fn note_word(&mut self, node: &Node) {
        if is_literal(node.syntax) {
            self.test.literals.insert(variables::literal_text(node));
        } else if node.is(Syntax::Identifier)
            && !self.test.names.contains(node.text)
            && (node.part == Part::Name || !self.file.variables.is_defined(node.text))
        {
            self.test.names.insert(node.text.to_owned());
        }
    }

    fn assignment(&mut self, node: &'a Node<'a>) {
        if let Some((_, function)) = helpers::definition(node) {
            self.local_function(node, function);
        } else {
            node.parts(Part::Value)
                .for_each(|value| self.visit(value, Position::Operand));
        }
        let value = self.file.variables.assign(node, self.place.is_certain);
        for target in node.parts(Part::Target) {
            self.visit(target, Position::Operand);
            let is_function = value.as_ref().is_some_and(|value| {
                value.is(Syntax::Lambda) || value.names().take(4).any(is_stub_maker)
            });
            if let Some(name) = target
                .name()
                .filter(|_| target.is(Syntax::Member) && is_function)
            {
                let mock = Mock {
                    target: name.to_owned(),
                    line: self.line(node),
                };
                self.test.mocks.push(mock);
            }
        }
        self.test.steps.extend(value);
    }

    /// One that is only called is read at each call.
    fn local_function(&mut self, definition: &'a Node<'a>, function: &'a Node<'a>) {
        let code = self.code;
        let mentions = self.mentions.get_or_insert_with(|| count_mentions(code));
        let name = definition.name().unwrap_or_default();
        let Mentions { all, calls } = mentions.get(name).copied().unwrap_or_default();
        // A decorator may hand it on without naming it.
        let is_traceable = function.child(Part::Attribute).is_none() && self.callers.is_empty();
        let outer = self.place;
        if is_traceable && all == 1 {
            self.place.reach = Reach::Never;
        } else if is_traceable && all == calls + 1 {
            return;
        }
        self.callback(function);
        self.place = outer;
    }

    /// The methods of a class or an object that the test defines are called by others.
    fn members(&mut self, owner: &'a Node<'a>) {
        for member in &owner.children {
            match helpers::definition(member) {
                Some((_, method)) => self.callback(method),
                None if member.is(Syntax::Block) => self.members(member),
                None => self.visit(member, Position::Operand),
            }
        }
    }

    fn callback(&mut self, function: &'a Node<'a>) {
        let outer = self.place;
        (self.place.is_certain, self.place.is_in_callback) = (false, true);
        let scope = self.file.variables.enter_scope();
        self.function(function);
        self.file.variables.leave_callback(scope);
        self.place = outer;
    }

    fn assert_statement(&mut self, node: &'a Node<'a>) {
        let Some(condition) = node.child(Part::Condition) else {
            return;
        };
        self.visit(condition, Position::Operand);
        let claims = comparisons::of_condition(&self.file.variables.value(condition), false);
        self.record(claims, node);
    }

    fn record(&mut self, claims: Vec<Claim>, node: &Node) {
        let text: String = node
            .text
            .lines()
            .map(str::trim)
            .flat_map(str::chars)
            .take(MAX_TEXT_CHARS)
            .collect();
        for claim in claims {
            if self.place.reach == Reach::Always {
                self.established.insert(branch_key(&claim));
            }
            self.test.assertions.push(Assertion {
                claim,
                reach: self.place.reach,
                line: self.line(node),
                text: text.clone(),
                step: self.test.steps.len(),
            });
        }
    }

    fn line(&self, node: &Node) -> usize {
        self.callers
            .first()
            .map_or(node.line, |(call, _)| call.line)
    }
}

fn count_mentions<'a>(code: &[&'a Node<'a>]) -> HashMap<&'a str, Mentions> {
    let mut mentions: HashMap<&str, Mentions> = HashMap::new();
    for node in code.iter().flat_map(|node| node.descendants()) {
        match (node.syntax, node.name()) {
            (Syntax::Identifier, Some(name)) => mentions.entry(name).or_default().all += 1,
            (Syntax::Call, Some(name)) if node.chain().len() == 1 => {
                mentions.entry(name).or_default().calls += 1
            }
            _ => {}
        }
    }
    mentions
}

fn is_stub_maker(name: &str) -> bool {
    matches!(name, "fn" | "Mock" | "MagicMock" | "AsyncMock" | "stub")
}

/// The same for a claim and for the condition of a branch that it makes certain.
fn branch_key(claim: &Claim) -> Id {
    let is_present = match claim.relation {
        Relation::IsTrue => !claim.negated,
        Relation::IsNull => claim.negated,
        _ => return claim.id(),
    };
    Id::of((claim.subject.id, is_present))
}

fn insert_name(names: &mut BTreeSet<String>, name: &str) {
    if !names.contains(name) {
        names.insert(name.to_owned());
    }
}
