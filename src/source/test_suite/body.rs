//! Reads a function's body: what it asserts, whether a failure there counts, and what it runs over.

use std::collections::BTreeSet;

use super::syntax::{
    self, Bindings, Chain, Kind, Nodes, block_after, is_at, items, mentions, render, statement_end,
};
use super::{Assertion, Condition, Effect, Marker, Reach, Row, Strength, Test, callbacks};
use crate::source::layout::Language;

const FAILURES: &[&str] = &[
    "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow", "fail", "panic",
];

/// What a test inherits from the file, class or block around it.
#[derive(Clone)]
pub struct Context<'a> {
    pub language: Language,
    pub bindings: Bindings<'a>,
    /// The scope, markers, rows and literals so far.
    pub outer: Test,
}

impl<'a> Context<'a> {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            bindings: Bindings::new(),
            outer: Test::default(),
        }
    }

    pub fn read(&self, name: &str, line: usize, mut test: Test, body: Nodes<'a>) -> Test {
        (test.name, test.line) = (name.to_owned(), line);
        let locals = syntax::bindings(body);
        let (names, literals) = vocabulary(body);
        test.literals.extend(literals);
        for name in names
            .into_iter()
            .filter(|name| !locals.contains_key(name.as_str()))
        {
            test.literals.extend(
                self.bindings
                    .get(name.as_str())
                    .map(|value| vocabulary(value).1)
                    .unwrap_or_default(),
            );
            test.names.insert(name);
        }
        let mut reader = Reader {
            context: self,
            body,
            locals,
            test,
        };
        reader.block(body, Reach::Always);
        reader.test
    }

    /// Adds the rows of a table, given as a literal or by name.
    pub fn add_table(&self, test: &mut Test, table: Nodes<'a>) {
        // The rows that survive a cut are not known, so none is counted.
        if table
            .windows(2)
            .any(|pair| pair[0].is(".") && pair[1].is_any(&["slice", "filter", "take", "skip"]))
        {
            return;
        }
        let is_name = |node: &&syntax::Node| {
            node.kind == Kind::Word && !table.iter().any(|node| node.is_any(&["[", "{"]))
        };
        let table = table
            .iter()
            .filter(is_name)
            .find_map(|node| self.bindings.get(node.text).copied())
            .unwrap_or(table);
        let list = table
            .iter()
            .rev()
            .find(|node| node.is_any(&["[", "{"]))
            .or(match table {
                [tuple] if tuple.is("(") => Some(tuple),
                _ => None,
            });
        test.has_unread_table |= list.is_none();
        for row in list.map(|list| items(&list.children)).unwrap_or_default() {
            add_row(test, row);
        }
    }
}

pub fn add_row(test: &mut Test, row: Nodes) {
    let (names, literals) = vocabulary(row);
    if names.contains("marks")
        && ["skip", "skipif", "xfail"]
            .iter()
            .any(|mark| names.contains(*mark))
    {
        return;
    }
    test.literals.extend(literals.iter().cloned());
    test.names.extend(names);
    test.rows.push(Row {
        text: render(row),
        literals,
    });
}

/// The names and the literals in some code.
pub fn vocabulary(nodes: Nodes) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut names, mut literals) = (BTreeSet::new(), BTreeSet::new());
    syntax::visit(nodes, &mut |siblings, at| {
        let node = &siblings[at];
        if node.is_literal() {
            literals.insert(node.text.to_owned());
        } else if node.kind == Kind::Word {
            names.insert(node.text.to_owned());
        }
    });
    (names, literals)
}

struct Reader<'a, 'c> {
    context: &'c Context<'a>,
    body: Nodes<'a>,
    locals: Bindings<'a>,
    test: Test,
}

impl<'a> Reader<'a, '_> {
    /// Returns whether the block leaves early.
    fn block(&mut self, nodes: Nodes<'a>, mut reach: Reach) -> bool {
        let (mut at, mut leaves) = (0, false);
        while let Some(node) = nodes.get(at) {
            at = if !syntax::starts_chain(nodes, at) {
                self.block(&node.children, reach);
                at + 1
            } else if node.is_any(&["return", "continue"]) && syntax::starts_statement(nodes, at) {
                let ends_line = nodes.get(at + 1).is_some_and(|next| next.indent.is_some());
                let end = if ends_line {
                    at + 1
                } else {
                    statement_end(nodes, at)
                };
                self.block(&nodes[at + 1..end], reach);
                (reach, leaves) = (Reach::AfterReturn, true);
                end
            } else {
                let compound = match node.text {
                    "if" => self.branches(nodes, at, &mut reach),
                    "try" => self.attempt(nodes, at, reach),
                    "with" => self.with(nodes, at, reach),
                    "for" => self.repetition(nodes, at),
                    "def" | "function" | "fn" | "const" | "let" => self.unused_function(nodes, at),
                    _ => None,
                };
                compound.unwrap_or_else(|| self.expression(nodes, at, reach))
            };
        }
        leaves
    }

    fn branches(&mut self, nodes: Nodes<'a>, start: usize, reach: &mut Reach) -> Option<usize> {
        let language = self.context.language;
        let in_parentheses = !matches!(
            language,
            Language::Python | Language::Go | Language::Rust | Language::Ruby
        );
        let (header, body, end) = if in_parentheses && !is_at(nodes, start + 2, "{") {
            nodes.get(start + 2)?;
            let end = statement_end(nodes, start + 2);
            (&nodes[start + 1..start + 2], &nodes[start + 2..end], end)
        } else {
            let at = if in_parentheses {
                start + 2
            } else {
                block_after(nodes, start)?
            };
            (&nodes[start + 1..at], nodes[at].children.as_slice(), at + 1)
        };
        self.block(header, *reach);
        if fails(body) {
            self.test.assertions.push(Assertion {
                reach: *reach,
                ..Assertion::failing_when(header)
            });
            return Some(end);
        }
        // With an alternative, one of the branches runs.
        let has_alternative = nodes
            .get(end)
            .is_some_and(|node| node.is_any(&["else", "elif"]))
            || start > 0 && nodes[start - 1].is("else");
        let (assertions, markers) = (self.test.assertions.len(), self.test.markers.len());
        let leaves = self.block(
            body,
            if has_alternative {
                *reach
            } else {
                (*reach).max(Reach::Conditional)
            },
        );
        if !matches!(render(header).trim_matches(['(', ')']), "true" | "True") {
            for marker in &mut self.test.markers[markers..] {
                let parts = marker.condition.take().into_iter().chain([Condition::of(
                    header,
                    true,
                    &self.context.bindings,
                )]);
                (marker.effect, marker.condition) =
                    (Effect::SkipSometimes, Some(Condition::All(parts.collect())));
            }
        }
        if leaves && self.test.assertions.len() == assertions {
            *reach = (*reach).max(Reach::AfterConditionalReturn);
        }
        Some(end)
    }

    fn attempt(&mut self, nodes: Nodes<'a>, start: usize, reach: Reach) -> Option<usize> {
        let body = nodes.get(start + 1).filter(|node| node.is("{"))?;
        let (mut end, mut swallows) = (start + 2, false);
        while nodes
            .get(end)
            .is_some_and(|node| node.is_any(&["catch", "except"]))
        {
            let Some(at) = (end..nodes.len()).find(|at| nodes[*at].is("{")) else {
                break;
            };
            let (caught, handler) = (&nodes[end + 1..at], &nodes[at].children);
            let catches_failures = caught.is_empty()
                || mentions(
                    caught,
                    &["AssertionError", "BaseException", "Throwable", "Error"],
                )
                || match self.context.language {
                    Language::JavaScript => true,
                    Language::Jvm => false,
                    _ => mentions(caught, &["Exception"]),
                };
            let before = self.test.assertions.len();
            self.block(handler, reach);
            let reports = self.test.assertions.len() > before
                || mentions(handler, &["throw", "raise", "fail", "reject"])
                || mentions(handler, &["done"]);
            swallows |= catches_failures && !reports;
            end = at + 1;
        }
        self.block(
            &body.children,
            if swallows {
                reach.max(Reach::Swallowed)
            } else {
                reach
            },
        );
        Some(end)
    }

    fn with(&mut self, nodes: Nodes<'a>, start: usize, reach: Reach) -> Option<usize> {
        let at = block_after(nodes, start)?;
        let header = &nodes[start + 1..at];
        self.block(header, reach);
        let swallows = mentions(header, &["suppress", "raises", "assertRaises"])
            && mentions(header, &["AssertionError", "Exception", "BaseException"]);
        self.block(
            &nodes[at].children,
            if swallows {
                reach.max(Reach::Swallowed)
            } else {
                reach
            },
        );
        Some(at + 1)
    }

    /// Takes the rows of a loop whose body asserts. The loop itself is then read like any other code.
    fn repetition(&mut self, nodes: Nodes<'a>, start: usize) -> Option<usize> {
        let (table, body) = loop_parts(nodes, start)?;
        if matches!(render(table).as_str(), "[]" | "()" | "range(0)" | "0..0") {
            self.block(body, Reach::Never);
            return block_after(nodes, start).map(|at| at + 1);
        }
        let mut probe = false;
        syntax::visit(body, &mut |nodes, at| {
            probe |= ["assert", "expect", "require", "check"]
                .iter()
                .any(|word| nodes[at].text.starts_with(word))
                || nodes[at].is_any(FAILURES)
                || nodes[at].is("Run");
        });
        if probe {
            let local = table.iter().find_map(|node| {
                self.locals
                    .get(node.text)
                    .filter(|_| node.kind == Kind::Word)
            });
            let is_literal = table.iter().any(|node| node.is_any(&["[", "{"]));
            self.context.add_table(
                &mut self.test,
                local.copied().filter(|_| !is_literal).unwrap_or(table),
            );
        }
        None
    }

    /// Reads a function that the test defines and never mentions again.
    fn unused_function(&mut self, nodes: Nodes<'a>, start: usize) -> Option<usize> {
        if !std::ptr::eq(nodes, self.body) || !syntax::starts_statement(nodes, start) {
            return None;
        }
        let end = statement_end(nodes, start);
        let (name, rest) = nodes.get(start + 1..end)?.split_first()?;
        let is_closure =
            is_at(rest, 1, "||") || rest.iter().any(|node| node.is_any(&["=>", "function"]));
        let is_decorated = nodes[..start]
            .iter()
            .rfind(|node| node.indent.is_some())
            .is_some_and(|node| node.is("@"));
        let is_function = is_closure || !nodes[start].is_any(&["const", "let"]);
        if !is_function || is_decorated || self.uses(name.text) != 1 {
            return None;
        }
        self.block(rest, Reach::Never);
        Some(end)
    }

    fn uses(&self, name: &str) -> usize {
        let mut count = 0;
        syntax::visit(self.body, &mut |nodes, at| {
            count += usize::from(nodes[at].is(name))
        });
        count
    }

    /// Whether the test's own variables settle the assertion: a constant, or two names for one value.
    fn is_foregone(&self, assertion: &Assertion) -> bool {
        let is_wording = |name: &str| {
            [
                "assert",
                "expect",
                "self",
                "equal",
                "strictEqual",
                "deepEqual",
                "deepStrictEqual",
            ]
            .contains(&name)
                || ["assert_", "assertEq", "toBe", "toEqual", "toStrictEqual"]
                    .iter()
                    .any(|it| name.starts_with(it))
        };
        let variables = assertion.names.iter().filter(|name| !is_wording(name));
        let Some(values) = variables
            .map(|name| Some((name, *self.locals.get(name.as_str())?)))
            .collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        // Any further use could change the variable.
        let is_alias = |(name, value): (&String, Nodes), of: &String| {
            render(value) == *of && self.uses(name) == 2 && self.uses(of) == 3
        };
        match values[..] {
            [(name, [value])] => {
                value.is_literal() && !value.text.contains('{') && self.uses(name) == 2
            }
            [first, second] => is_alias(first, second.0) || is_alias(second, first.0),
            _ => false,
        }
    }

    fn expression(&mut self, nodes: Nodes<'a>, start: usize, reach: Reach) -> usize {
        let chain = Chain::at(nodes, start);
        let language = self.context.language;
        if let Some(effect) = skip_effect(nodes, start, &chain, language) {
            self.test
                .markers
                .push(Marker::new(effect, chain.path(), nodes[start].line));
        } else if language == Language::JavaScript && matches!(chain.last().0, "test" | "it") {
            self.test.markers.extend(callbacks::option_markers(
                chain.last().1.unwrap_or_default(),
                &self.context.bindings,
            ));
        }
        if let Some((mut assertion, end)) = Assertion::at(nodes, start, &chain, language) {
            let is_dropped = start > 0 && syntax::starts_statement(nodes, start)
                || is_at(nodes, end, ";") && start == 0;
            let floats = language == Language::JavaScript
                && is_dropped
                && chain.has(&["rejects", "resolves"]);
            assertion.reach = if floats {
                reach.max(Reach::NotAwaited)
            } else {
                reach
            };
            if assertion.helper.is_none() && self.is_foregone(&assertion) {
                assertion.strength = Strength::Trivial;
            }
            self.test
                .calls
                .extend(assertion.helper.clone().map(|name| (name, reach)));
            self.test.assertions.push(assertion);
            return end;
        }
        let catches = chain.has(&["catch_unwind"])
            && (start == 0
                || !nodes[start - 1].is("=")
                || is_at(nodes, start.wrapping_sub(2), "_"));
        for (index, (name, arguments)) in chain.links.iter().enumerate() {
            let Some(arguments) = arguments else { continue };
            if index == 0 || index == 1 && chain.links[0].1.is_none() {
                self.test.calls.push(((*name).to_owned(), reach));
            }
            self.block(
                arguments,
                if catches {
                    reach.max(Reach::Swallowed)
                } else {
                    reach
                },
            );
        }
        chain.end
    }
}

/// What a `for` runs over, and its body.
pub fn loop_parts<'a>(nodes: Nodes<'a>, start: usize) -> Option<(Nodes<'a>, Nodes<'a>)> {
    let at = block_after(nodes, start)?;
    let header = match &nodes[start + 1..at] {
        [group] => group.children.as_slice(),
        header => header,
    };
    let keyword = header
        .iter()
        .position(|node| node.is_any(&["in", "of", "range", ":"]))?;
    Some((&header[keyword + 1..], &nodes[at].children))
}

/// Whether the block reports a failure itself, as in `t.Errorf(..)` or `panic!(..)`.
fn fails(body: Nodes) -> bool {
    (0..body.len())
        .filter(|at| syntax::starts_statement(body, *at))
        .any(|at| {
            let chain = Chain::at(body, at);
            let (name, arguments) = chain.last();
            FAILURES.contains(&name) && arguments.is_some() && chain.links.len() <= 2
                || body[at].is("raise") && is_at(body, at + 1, "AssertionError")
        })
}

fn skip_effect(nodes: Nodes, start: usize, chain: &Chain, language: Language) -> Option<Effect> {
    let (name, arguments) = chain.last();
    let owner = if chain.links.len() > 1 {
        chain.links[0].0
    } else {
        ""
    };
    let is_statement =
        syntax::starts_statement(nodes, start) || start > 0 && nodes[start - 1].is("return");
    let is_plain = chain.links.len() <= 2 && (chain.links.len() == 1 || chain.links[0].1.is_none());
    let always = match (language, name) {
        (Language::Python, "skip" | "xfail" | "exit") => {
            owner == "pytest" || owner.is_empty() && is_statement
        }
        (Language::Python, "skipTest" | "SkipTest") => true,
        (Language::Python, "importorskip") => return Some(Effect::SkipSometimes),
        (Language::JavaScript, "skip" | "todo") => {
            arguments.is_some()
                && matches!(
                    owner,
                    "" | "t" | "this" | "ctx" | "context" | "test" | "it" | "c"
                )
        }
        (Language::JavaScript | Language::Rust, "exit") => {
            owner == "process" || chain.has(&["process"])
        }
        (Language::Go, "Skip" | "Skipf" | "SkipNow") => {
            matches!(owner, "t" | "b" | "tb") || chain.has(&["T"])
        }
        (Language::Jvm, "assumeTrue" | "assumeFalse" | "assumeThat")
        | (Language::CSharp, "SkipWhen" | "SkipUnless") => {
            return Some(Effect::SkipSometimes);
        }
        (Language::Jvm, "abort") => owner == "Assumptions",
        (Language::Ruby, "skip" | "pending") => is_statement && is_plain,
        (Language::CSharp, "Skip" | "Ignore" | "Inconclusive" | "Pass") => owner == "Assert",
        (Language::CSharp, "That") => owner == "Assume",
        (
            Language::Php,
            "markTestSkipped" | "markTestIncomplete" | "expectNotToPerformAssertions",
        ) => true,
        _ => false,
    };
    always.then_some(Effect::Skip)
}

/// The markers of statements that run before a file's or a block's tests, such as a set-up hook.
pub fn setup_markers<'a>(context: &Context<'a>, code: Nodes<'a>) -> Vec<Marker> {
    context.read("", 0, Test::default(), code).markers
}
