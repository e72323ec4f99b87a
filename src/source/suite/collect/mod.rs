//! Finds the tests of a file, and gives each what the scopes around it say.

mod attributes;

use std::collections::HashMap;

use super::blocks::{self, Block, Declares};
use super::body::File;
use super::helpers::{self, Helpers};
use super::{
    Assertion, Claim, Condition, Declaration, Effect, Frameworks, Id, Marker, Mock, Module, Reach,
};
use super::{Suite, Test, Value, markers, styles, tables};
use crate::source::Role;
use crate::source::tree::{Comment, Node, Part, Syntax, Tree};

/// What a test inherits.
#[derive(Clone, Default)]
struct Scope<'a> {
    names: Vec<String>,
    has_computed_name: bool,
    class: Option<&'a Node<'a>>,
    is_uncollected: bool,
    /// Whether this is the product's part of a source file with inline tests.
    is_product: bool,
    markers: Vec<Marker>,
    tables: Vec<Value>,
    mocks: Vec<Mock>,
}

struct Collector<'a> {
    path: &'a str,
    comments: &'a [Comment<'a>],
    frameworks: &'static Frameworks,
    file: File<'a>,
    suite: Suite,
    surroundings: Vec<Id>,
}

pub fn suite<'a>(path: &'a str, tree: &'a Tree<'a>, frameworks: &'static Frameworks) -> Suite {
    let mut inline = Vec::new();
    find_inline_test_code(&tree.root, frameworks, &mut inline);
    let has_product = inline.iter().any(|node| node.child(Part::Body).is_some());
    // Rust marks its tests alike everywhere, but beside them in a file of tests stand only helpers.
    let helpers = if has_product && !Role::of(path).is_for_testing() {
        Helpers::within(inline.iter().copied())
    } else {
        Helpers::within([&tree.root].into_iter())
    };
    let mut collector = Collector {
        path,
        comments: &tree.comments,
        frameworks,
        file: File::new(frameworks, helpers),
        suite: Suite::default(),
        surroundings: Vec::new(),
    };
    let mut scope = Scope {
        is_product: has_product,
        ..Scope::default()
    };
    let header = tree.root.children.first().map_or(0, |first| first.start);
    for (attribute, line) in collector.comment_attributes(0, header) {
        scope
            .markers
            .extend(markers::of_attribute(frameworks, &attribute, line));
    }
    let markers = collector.statements(&tree.root.children, &scope).markers;

    let mut suite = collector.suite;
    if frameworks.allows_redefinition {
        drop_redefined(&mut suite);
    }
    Suite {
        markers,
        inline_tests: inline.iter().map(|node| node.span()).collect(),
        surroundings: Id::of(collector.surroundings),
        syntax_errors: tree.errors.clone(),
        ..suite
    }
}

fn find_inline_test_code<'a>(
    block: &'a Node<'a>,
    frameworks: &Frameworks,
    found: &mut Vec<&'a Node<'a>>,
) {
    for statement in block.statements() {
        if (frameworks.is_inline_test_code)(statement) {
            found.push(statement);
        } else if statement.is(Syntax::Module) {
            find_inline_test_code(statement, frameworks, found);
        }
    }
}

/// A function that a later one replaces never runs.
fn drop_redefined(suite: &mut Suite) {
    let key = |test: &Test| Id::of((&test.scopes, &test.name));
    // Tests in the two arms of a branch do not replace each other, and neither do blocks.
    let can_clash = |test: &Test| {
        test.name.starts_with("test")
            && !test.name.contains(' ')
            && !test.markers.iter().any(Marker::is_branch)
    };
    let clashing = suite.tests.iter().filter(|test| can_clash(test));
    let last: HashMap<Id, usize> = clashing.map(|test| (key(test), test.line())).collect();
    let is_replaced =
        |test: &mut Test| can_clash(test) && last.get(&key(test)) != Some(&test.line());
    suite
        .helpers
        .extend(suite.tests.extract_if(.., is_replaced));
}

impl<'a> Collector<'a> {
    /// Returns the scope as these statements leave it.
    fn statements(&mut self, statements: &'a [Node<'a>], outer: &Scope<'a>) -> Scope<'a> {
        let variables = self.file.variables.enter_scope();
        let mut scope = outer.clone();
        // What a scope sets up applies to all its tests, wherever it stands among them.
        let blocks: Vec<Option<Block>> = statements
            .iter()
            .map(|statement| self.prepare(statement, &mut scope))
            .collect();
        let mut previous_end = statements
            .first()
            .map_or(0, |first| self.start_of_comments(first));
        for (statement, block) in statements.iter().zip(blocks) {
            match block {
                Some(block) => self.block(statement, block, &scope),
                None => self.statement(statement, previous_end, &scope),
            }
            previous_end = statement.span().end;
        }
        self.file.variables.leave_scope(variables);
        scope
    }

    /// Notes what a statement does for the tests beside it, and returns the block that it declares.
    fn prepare(&mut self, statement: &'a Node<'a>, scope: &mut Scope<'a>) -> Option<Block<'a>> {
        let frameworks = self.frameworks;
        scope.markers.extend((frameworks.scope_marker)(statement));
        match statement.syntax {
            Syntax::Export => {
                return statement
                    .children
                    .first()
                    .and_then(|inner| self.prepare(inner, scope));
            }
            Syntax::Variable | Syntax::Assignment => self.variable(statement, scope),
            Syntax::Attribute => {
                let attribute = self.file.variables.value(statement);
                scope.markers.extend(markers::of_attribute(
                    frameworks,
                    &attribute,
                    statement.line,
                ));
            }
            Syntax::Module
                if statement.child(Part::Body).is_none() && frameworks.module_paths.is_none() =>
            {
                scope
                    .names
                    .extend(statement.child(Part::Name).map(|name| name.text.to_owned()));
            }
            Syntax::Function if self.is_set_up(statement) => {
                self.set_up(statement, &[statement], scope)
            }
            Syntax::Call => match blocks::read(statement, &self.file.variables, frameworks) {
                Some(block) if block.declares == Declares::SetUp => {
                    self.set_up(statement, &block.code, scope);
                    return Some(block);
                }
                Some(block) => return Some(block),
                None if scope.is_product || !may_switch(statement, frameworks) => {}
                None => self.run_for_scope(statement, scope),
            },
            Syntax::If | Syntax::Throw | Syntax::Return | Syntax::Try if !scope.is_product => {
                self.run_for_scope(statement, scope)
            }
            _ => {}
        }
        None
    }

    fn variable(&mut self, statement: &'a Node<'a>, scope: &mut Scope<'a>) {
        let Some(value) = self.file.variables.assign(statement, true) else {
            return;
        };
        if statement.name().is_some() && statement.name() == self.frameworks.attribute_variable {
            for attribute in std::iter::once(&value).chain(tables::rows(&value)) {
                scope.markers.extend(markers::of_attribute(
                    self.frameworks,
                    attribute,
                    statement.line,
                ));
            }
        } else if statement
            .child(Part::Target)
            .is_some_and(|target| target.is(Syntax::Member))
            || value.label == "importorskip"
        {
            self.run_for_scope(
                statement
                    .child(Part::Value)
                    .filter(|_| value.is(Syntax::Call))
                    .unwrap_or(statement),
                scope,
            );
        }
    }

    fn run_for_scope(&mut self, statement: &'a Node<'a>, scope: &mut Scope<'a>) {
        let mut code = Test::new("", statement.lines());
        self.file.read(&[statement], &mut code);
        scope.markers.extend(code.markers);
        // Those in a branch may belong to the tests inside it.
        if !statement.is(Syntax::If) {
            scope.mocks.extend(code.mocks);
        }
    }

    fn is_set_up(&self, function: &Node) -> bool {
        let attributes = || function.parts(Part::Attribute);
        let mut names = attributes().filter_map(Node::name).chain(function.name());
        names.any(|name| self.frameworks.set_ups.contains(&name))
            || attributes().any(|it| it.entry("autouse").is_some())
    }

    fn set_up(&mut self, node: &Node, code: &[&'a Node<'a>], scope: &mut Scope<'a>) {
        let mut set_up = Test::new(node.name().unwrap_or_default(), node.lines());
        self.file.read(code, &mut set_up);
        self.surroundings.push(Id::of_code([node]));
        // Only what runs before a test can stop it.
        let runs_after = node
            .chain()
            .into_iter()
            .chain(node.name())
            .any(|name| name.starts_with("after"));
        let skips = set_up
            .markers
            .iter()
            .filter(|marker| marker.effect != Effect::Return && !runs_after);
        scope.markers.extend(skips.cloned());
        scope.mocks.extend(set_up.mocks.iter().cloned());
        self.suite.set_ups.push(set_up);
    }

    fn statement(&mut self, node: &'a Node<'a>, previous_end: usize, scope: &Scope<'a>) {
        match node.syntax {
            Syntax::Import => {}
            Syntax::Class | Syntax::Module => self.container(node, previous_end, scope),
            Syntax::Function if self.is_set_up(node) => {}
            Syntax::Function => self.function(node, previous_end, scope),
            Syntax::If => self.branch(node, scope),
            Syntax::Call if node.operator == "!" => self.item_macro(node, scope),
            Syntax::Block => drop(self.statements(&node.children, scope)),
            _ => {
                if let Some((name, function)) =
                    helpers::definition(node).filter(|_| !scope.is_product)
                {
                    let helper = self.read(Test::new(name, node.lines()), &[function], scope);
                    self.suite.helpers.push(helper);
                }
                let known = self.suite.tests.len();
                self.descend(node, scope);
                if self.suite.tests.len() == known && !scope.is_product {
                    self.surroundings.push(Id::of_code([node]));
                }
            }
        }
    }

    /// Looks for tests inside any other code, such as a loop that declares one for each row.
    fn descend(&mut self, node: &'a Node<'a>, outer: &Scope<'a>) {
        let iterable = match node.syntax {
            Syntax::Loop => node.child(Part::Value),
            Syntax::Call
                if node
                    .name()
                    .is_some_and(|name| tables::LOOPS.contains(&name)) =>
            {
                node.child(Part::Callee)
                    .and_then(|callee| callee.child(Part::Receiver))
            }
            _ => None,
        };
        let looping = iterable.map(|iterable| {
            let mut scope = outer.clone();
            scope
                .tables
                .push(tables::of_iterable(&self.file.variables.value(iterable)));
            scope
        });
        let scope = looping.as_ref().unwrap_or(outer);
        for child in &node.children {
            match child.syntax {
                Syntax::Block => drop(self.statements(&child.children, scope)),
                Syntax::Call if child.part == Part::Body => {
                    drop(self.statements(std::slice::from_ref(child), scope))
                }
                Syntax::Class | Syntax::Function => self.statement(child, child.start, scope),
                _ => self.descend(child, scope),
            }
        }
    }

    fn branch(&mut self, node: &'a Node<'a>, outer: &Scope<'a>) {
        let Some(test) = node
            .child(Part::Condition)
            .map(|it| self.file.variables.value(it))
        else {
            return;
        };
        let is_inline = (self.frameworks.is_inline_test_code)(node);
        let runs_if = node.operator != "unless";
        for (part, runs_if) in [(Part::Body, runs_if), (Part::Else, !runs_if)] {
            let Some(arm) = node.child(part) else {
                continue;
            };
            let mut scope = outer.clone();
            scope.is_product &= !is_inline;
            let condition = Condition::of(&test, !runs_if);
            if !is_inline && !condition.is_never() {
                scope.markers.push(Marker {
                    condition,
                    ..Marker::skip("if", node.line)
                });
            }
            self.statements(std::slice::from_ref(arm), &scope);
        }
    }

    fn container(&mut self, node: &'a Node<'a>, previous_end: usize, outer: &Scope<'a>) {
        let mut scope = outer.clone();
        let name = node.child(Part::Name).map_or("", |name| name.text);
        self.apply(&self.attributes(node, previous_end), node, &mut scope);
        if node.is(Syntax::Module) && node.child(Part::Body).is_none() {
            if self.frameworks.module_paths.is_some() {
                let is_conditional = scope.markers.len() > outer.markers.len();
                self.suite.modules.push(Module {
                    name: name.to_owned(),
                    line: node.line,
                    is_conditional,
                });
            }
            return;
        }
        scope.names.push(name.to_owned());
        scope.is_product &= !(self.frameworks.is_inline_test_code)(node);
        if node.is(Syntax::Class) {
            scope.class = Some(node);
            scope.is_uncollected = !(self.frameworks.collects_class)(node);
        }
        self.descend(node, &scope);
    }

    fn function(&mut self, node: &'a Node<'a>, previous_end: usize, outer: &Scope<'a>) {
        let located = self.attributes(node, previous_end);
        let attributes: Vec<Value> = located
            .iter()
            .map(|(attribute, _)| attribute.clone())
            .collect();
        let name = node.name().unwrap_or_default().trim_matches('`');
        let declaration = Declaration {
            path: self.path,
            name,
            function: node,
            class: outer.class,
            attributes: &attributes,
        };
        let is_test = !outer.is_uncollected && (self.frameworks.is_test)(&declaration);
        if !is_test && outer.is_product {
            return;
        }
        let mut scope = outer.clone();
        self.apply(&located, node, &mut scope);
        let mut test = Test::new(name, node.lines());
        let errors = located
            .iter()
            .filter_map(|(attribute, line)| Some((self.expected_error(attribute)?, *line)));
        test.assertions
            .extend(errors.map(|(claim, line)| declared_assertion(claim, line, name)));
        let test = self.read(test, &[node], &scope);
        if is_test {
            return self.suite.tests.push(test);
        }
        self.surroundings.push(test.content);
        self.suite.helpers.push(test);
        if !self.frameworks.test_blocks.is_empty() {
            self.descend(node, outer);
        }
    }

    fn block(&mut self, node: &'a Node<'a>, block: Block<'a>, outer: &Scope<'a>) {
        let mut scope = outer.clone();
        scope.markers.extend(block.markers);
        scope.tables.extend(block.tables);
        scope.has_computed_name |= block.has_computed_title;
        match block.declares {
            Declares::SetUp => {}
            Declares::Group => {
                scope.names.push(block.title);
                block
                    .code
                    .iter()
                    .for_each(|function| self.descend(function, &scope));
            }
            Declares::Test | Declares::SharedExamples => {
                let mut test = Test::new(&block.title, node.lines());
                let has_own_code = block
                    .code
                    .iter()
                    .flat_map(|it| it.descendants())
                    .any(|it| it.is(Syntax::Lambda));
                // Shared examples and ava's macros do their checking elsewhere.
                if block.declares == Declares::SharedExamples
                    || !has_own_code && !block.code.is_empty()
                {
                    let skipped = usize::from(block.declares == Declares::Test);
                    let arguments: Vec<&Value> = block.head.arguments().skip(skipped).collect();
                    test.assertions.push(declared_assertion(
                        styles::custom(&block.head, &arguments),
                        node.line,
                        &block.title,
                    ));
                }
                let test = self.read(test, &block.code, &scope);
                self.suite.tests.push(test);
            }
        }
    }

    /// A macro among the items may hold tests, or declare one under the name that it is given first.
    fn item_macro(&mut self, node: &'a Node<'a>, scope: &Scope<'a>) {
        let name = node.name().unwrap_or_default();
        let definition = self.file.helpers.find(name, node.start, 0);
        let declares_test = match definition {
            Some(definition) => definition.text.contains("test]"),
            None => name.contains("test") || node.arguments().any(|it| it.is(Syntax::Lambda)),
        };
        let mut arguments = node.arguments();
        let title = arguments
            .next()
            .filter(|first| first.is(Syntax::Identifier) && declares_test);
        let Some(title) = title else {
            let mut items = node
                .children
                .split(|child| child.part != Part::Argument)
                .filter(|run| !run.is_empty());
            return items
                .next()
                .into_iter()
                .for_each(|items| drop(self.statements(items, scope)));
        };
        let mut scope = scope.clone();
        self.apply(&self.attributes(node, node.start), node, &mut scope);
        let code: Vec<&Node> = arguments.collect();
        let mut test = Test::new(title.text, node.lines());
        if !code
            .iter()
            .any(|it| matches!(it.syntax, Syntax::Lambda | Syntax::Block))
        {
            let call = self.file.variables.value(node);
            let claim = styles::custom(&call, &call.arguments().skip(1).collect::<Vec<_>>());
            test.assertions
                .push(declared_assertion(claim, node.line, title.text));
        }
        let test = self.read(test, &code, &scope);
        self.suite.tests.push(test);
    }

    fn read(&mut self, mut test: Test, code: &[&'a Node<'a>], scope: &Scope<'a>) -> Test {
        test.scopes.clone_from(&scope.names);
        test.has_computed_name = scope.has_computed_name;
        test.tables.clone_from(&scope.tables);
        test.mocks.clone_from(&scope.mocks);
        for marker in &scope.markers {
            match marker.effect {
                // A group that returns early never declares the tests after that.
                Effect::Return if marker.line < test.line() => test.markers.push(Marker {
                    effect: Effect::Skip,
                    ..marker.clone()
                }),
                Effect::Return => {}
                _ => test.markers.push(marker.clone()),
            }
        }
        self.file.read(code, &mut test);

        let cells = test.tables.iter().flat_map(Value::literals);
        test.literals.extend(cells.map(String::from));
        let bodies = code
            .iter()
            .map(|node| node.child(Part::Body).unwrap_or(node));
        let claims: Vec<(Id, Reach)> = test
            .assertions
            .iter()
            .map(|it| (it.claim.id(), it.reach))
            .collect();
        let values: Vec<Id> = test
            .steps
            .iter()
            .chain(&test.tables)
            .map(|value| value.id)
            .collect();
        let switches: Vec<Effect> = test.markers.iter().map(|marker| marker.effect).collect();
        test.code = Id::of_code(bodies);
        test.content = Id::of((test.code, claims, values, switches));
        test
    }
}

/// Whether a call beside the tests may skip them or mock something, and declares none itself.
fn may_switch(call: &Node, frameworks: &Frameworks) -> bool {
    call.chain().iter().any(|name| {
        frameworks.mockers.contains(name)
            || frameworks
                .call_switches
                .iter()
                .any(|switch| switch.name == *name)
    })
}

/// An assertion that the declaration of a test makes, not its body.
fn declared_assertion(claim: Claim, line: usize, text: &str) -> Assertion {
    Assertion {
        claim,
        reach: Reach::Always,
        line,
        text: text.to_owned(),
        step: 0,
    }
}
