//! Tests that are named functions: pytest, unittest, Go, Rust, JUnit, xUnit, NUnit and PHPUnit.

use super::body::{self, Context};
use super::syntax::{
    self, Chain, Kind, Nodes, block_after, is_at, items, mentions, render, statement_end,
};
use super::{Condition, Effect, Marker, Module, Suite, Test};
use crate::source::layout::Language;

const SETUP: &[&str] = &[
    "setUp",
    "setUpClass",
    "setUpModule",
    "setup_method",
    "setup_class",
    "setup_module",
];

/// A decorator, annotation or attribute.
struct Attribute<'a> {
    name: &'a str,
    arguments: Nodes<'a>,
    line: usize,
}

struct Reader<'a> {
    suite: Suite,
    text: &'a str,
    /// Skips in set-up code, with the scope that they apply to.
    setups: Vec<(String, Marker)>,
}

pub fn read<'a>(nodes: Nodes<'a>, text: &'a str, language: Language) -> Suite {
    let mut context = Context::new(language);
    if language == Language::Go {
        let header = text
            .lines()
            .take_while(|line| !line.starts_with("package "))
            .enumerate();
        for (index, line) in header.filter(|(_, line)| line.starts_with("//go:build ")) {
            let effect = if line.contains("ignore") {
                Effect::Skip
            } else {
                Effect::SkipSometimes
            };
            context
                .outer
                .markers
                .push(Marker::new(effect, line.trim(), index + 1));
        }
    }
    let mut reader = Reader {
        suite: Suite::default(),
        text,
        setups: Vec::new(),
    };
    reader.scope(nodes, context, true);
    let Reader {
        mut suite, setups, ..
    } = reader;
    for test in &mut suite.tests {
        let inherited = setups
            .iter()
            .filter(|(scope, _)| test.scope.starts_with(scope));
        test.markers
            .extend(inherited.map(|(_, marker)| marker.clone()));
    }
    // Python keeps only the last definition of a name.
    if language == Language::Python {
        let mut seen = std::collections::HashSet::new();
        let tests = std::mem::take(&mut suite.tests).into_iter().rev();
        let (mut kept, shadowed): (Vec<_>, Vec<_>) =
            tests.partition(|test| seen.insert((test.scope.clone(), test.name.clone())));
        kept.reverse();
        suite.tests = kept;
        suite.helpers.extend(shadowed);
    }
    suite
}

impl<'a> Reader<'a> {
    fn scope(&mut self, nodes: Nodes<'a>, mut context: Context<'a>, is_collected: bool) {
        let language = context.language;
        let bindings = syntax::bindings(nodes);
        context.bindings.extend(&bindings);
        if let Some(marks) = bindings.get("pytestmark") {
            let marks = marks
                .first()
                .filter(|list| list.is("["))
                .map_or(*marks, |list| &list.children);
            let marks: Vec<_> = items(marks)
                .into_iter()
                .map(|mark| attribute(mark, 0).0)
                .collect();
            context.outer = annotate(&context, &marks);
        }
        let is_collected = is_collected
            && !bindings
                .get("__test__")
                .is_some_and(|value| mentions(value, &["False"]));
        let (mut at, mut attributes) = (0, Vec::new());
        while let Some(node) = nodes.get(at) {
            if node.is("@") {
                let (found, end) = attribute(nodes, at + 1);
                attributes.push(found);
                at = end;
            } else if node.is("[")
                && (at > 0 && nodes[at - 1].is_any(&["#", "!"]) || language == Language::CSharp)
            {
                attributes.extend(
                    items(&node.children)
                        .into_iter()
                        .map(|item| attribute(item, 0).0),
                );
                if at > 1 && nodes[at - 1].is("!") && nodes[at - 2].is("#") {
                    context.outer = annotate(&context, &std::mem::take(&mut attributes));
                }
                at += 1;
            } else if let Some(end) = self.item(nodes, at, &context, &attributes, is_collected) {
                attributes.clear();
                at = end;
            } else {
                if node.is_any(&[";", "{"]) {
                    attributes.clear();
                    self.scope_if_any(&node.children, &context, is_collected);
                }
                at += 1;
            }
        }
    }

    fn scope_if_any(&mut self, nodes: Nodes<'a>, context: &Context<'a>, is_collected: bool) {
        if mentions(nodes, &["def", "fn", "class"]) {
            self.scope(nodes, context.clone(), is_collected);
        }
    }

    /// Reads the class, module or function at `at`, and returns the index after it.
    fn item(
        &mut self,
        nodes: Nodes<'a>,
        at: usize,
        context: &Context<'a>,
        attributes: &[Attribute<'a>],
        is_collected: bool,
    ) -> Option<usize> {
        let (node, language) = (&nodes[at], context.language);
        if node.kind != Kind::Word || !syntax::starts_chain(nodes, at) {
            return None;
        }
        if node.is_any(&["class", "mod"]) {
            let name = nodes.get(at + 1)?.text;
            let mut outer = annotate(context, attributes);
            if is_at(nodes, at + 2, ";") {
                let is_conditional = outer.markers.len() > context.outer.markers.len();
                self.suite.modules.push(Module {
                    name: name.to_owned(),
                    line: node.line,
                    is_conditional,
                });
                return Some(at + 3);
            }
            let block = (at..nodes.len()).find(|index| nodes[*index].is("{"))?;
            outer.scope = format!("{}{name} ", outer.scope);
            let is_test_class = language != Language::Python
                || name.starts_with("Test")
                    && !(block == at + 2 && is_unittest_style(&nodes[block].children))
                || nodes[at..block]
                    .iter()
                    .skip(2)
                    .any(|bases| render(&bases.children).contains("Test"))
                || name.ends_with("Mixin");
            self.scope(
                &nodes[block].children,
                Context {
                    outer,
                    ..context.clone()
                },
                is_collected && is_test_class,
            );
            return Some(block + 1);
        }
        if language == Language::Python
            && node.is_any(&["pytest", "raise", "if"])
            && node.indent == Some(0)
        {
            let statement = &nodes[at..statement_end(nodes, at)];
            if !mentions(statement, &["def", "class", "__name__"]) {
                self.setups.extend(
                    body::setup_markers(context, statement)
                        .into_iter()
                        .map(|marker| (String::new(), marker)),
                );
            } else if node.is("if") && !is_at(nodes, at + statement.len(), "else") {
                let mut inner = context.clone();
                inner
                    .outer
                    .markers
                    .push(Marker::new(Effect::SkipSometimes, "if", node.line));
                self.scope_if_any(&statement.last()?.children, &inner, is_collected);
                return Some(at + statement.len());
            }
        }
        if language == Language::Rust && is_at(nodes, at + 1, "!") {
            // A macro such as `case!(name, input, expected)` makes a test.
            let arguments = &nodes.get(at + 2).filter(|group| group.is("("))?.children;
            let name = arguments
                .first()
                .filter(|name| name.kind == Kind::Word && is_at(arguments, 1, ","))?;
            if node.text.contains("test") || context.outer.scope.contains("test") {
                self.suite.tests.push(context.read(
                    name.text,
                    node.line,
                    annotate(context, attributes),
                    &arguments[2..],
                ));
            }
            return Some(at + 3);
        }
        let (name, body, end) = function(nodes, at, language)?;
        let mut test = context.read(name, node.line, annotate(context, attributes), body);
        if is_collected && self.is_test(name, node.line, attributes, language) {
            self.suite.tests.push(test);
            return Some(end);
        }
        test.markers.drain(..context.outer.markers.len());
        let runs_first = |attribute: &Attribute| {
            attribute.name.starts_with("Before")
                || attribute.name == "SetUp"
                || mentions(attribute.arguments, &["autouse"])
        };
        if SETUP.contains(&name) || attributes.iter().any(runs_first) {
            self.setups.extend(
                test.markers
                    .iter()
                    .map(|marker| (test.scope.clone(), marker.clone())),
            );
        } else if name == "TestMain" && !mentions(body, &["m", "Run"]) {
            self.setups
                .push((String::new(), Marker::new(Effect::Skip, name, node.line)));
        }
        self.suite.helpers.push(test);
        Some(end)
    }

    fn is_test(
        &self,
        name: &str,
        line: usize,
        attributes: &[Attribute],
        language: Language,
    ) -> bool {
        let has = |is_wanted: fn(&str) -> bool| {
            attributes.iter().any(|attribute| is_wanted(attribute.name))
        };
        match language {
            Language::Python => name.starts_with("test") && !has(|name| name == "fixture"),
            Language::Go => ["Test", "Fuzz"]
                .iter()
                .filter_map(|prefix| name.strip_prefix(prefix))
                .any(|rest| rest != "Main" && !rest.starts_with(char::is_lowercase)),
            Language::Rust => {
                has(|name| name.ends_with("test") || matches!(name, "test_case" | "quickcheck"))
            }
            Language::Php => {
                let comment = || {
                    self.text
                        .lines()
                        .take(line)
                        .skip(line.saturating_sub(4))
                        .any(|line| line.contains("@test"))
                };
                name.starts_with("test") || has(|name| name == "Test") || comment()
            }
            _ => {
                has(|name| {
                    name.ends_with("Test") || name.ends_with("Fact") || name.ends_with("Theory")
                }) || has(|name| {
                    matches!(
                        name,
                        "TestCase" | "TestCaseSource" | "TestMethod" | "TestFactory"
                    )
                }) || name.starts_with("test") && self.text.contains("extends TestCase")
            }
        }
    }
}

/// Such a class works only below `TestCase`.
fn is_unittest_style(body: Nodes) -> bool {
    mentions(body, &["assertEqual", "assertTrue", "assertRaises"])
}

/// The name and body of the function that starts at `at`, and the index after it.
fn function<'a>(
    nodes: Nodes<'a>,
    at: usize,
    language: Language,
) -> Option<(&'a str, Nodes<'a>, usize)> {
    let name = if nodes[at].is_any(&["def", "fn", "func", "fun", "function"]) {
        nodes.get(at + 1 + usize::from(is_at(nodes, at + 1, "(")))?
    } else if matches!(language, Language::Jvm | Language::CSharp) && is_at(nodes, at + 1, "(") {
        if is_at(nodes, at + 2, "=>") {
            let end = statement_end(nodes, at + 2);
            return Some((nodes[at].text, &nodes[at + 3..end], end));
        }
        nodes
            .get(at + 2)
            .filter(|next| next.is_any(&["{", "throws"]))
            .map(|_| &nodes[at])?
    } else {
        return None;
    };
    let block = match language {
        Language::Go | Language::Python => block_after(nodes, at)?,
        _ => (at..nodes.len()).find(|index| nodes[*index].is_any(&["{", ";"]))?,
    };
    Some((name.text, &nodes[block].children, block + 1))
}

fn attribute<'a>(nodes: Nodes<'a>, start: usize) -> (Attribute<'a>, usize) {
    let chain = Chain::at(nodes, start);
    let (name, arguments) = chain.last();
    let line = nodes.get(start).map_or(1, |node| node.line);
    (
        Attribute {
            name,
            arguments: arguments.unwrap_or_default(),
            line,
        },
        chain.end,
    )
}

/// What the surroundings and the attributes give to a test or a group.
fn annotate<'a>(context: &Context<'a>, attributes: &[Attribute<'a>]) -> Test {
    let mut test = context.outer.clone();
    for Attribute {
        name,
        arguments,
        line,
    } in attributes
    {
        let parts = items(arguments);
        // An alias, as in `needs_git = pytest.mark.skipif(..)`.
        let alias = context
            .bindings
            .get(name)
            .map(|value| attribute(value, 0).0);
        let (kind, given) =
            alias.map_or((*name, *arguments), |alias| (alias.name, alias.arguments));
        let text = if name.starts_with("cfg") {
            format!("{name}({})", render(arguments))
        } else {
            (*name).to_owned()
        };
        test.markers.extend(effect(kind, given).map(|effect| {
            let skips_if_true =
                !matches!(kind, "cfg" | "skipUnless") && !kind.starts_with("Enabled");
            let condition = items(given)
                .first()
                .map(|test| Condition::of(test, skips_if_true, &context.bindings));
            Marker {
                effect,
                text,
                line: *line,
                condition,
            }
        }));
        match *name {
            "parametrize" => {
                context.add_table(&mut test, parts.get(1).copied().unwrap_or_default())
            }
            "expand" | "ValueSource" | "CsvSource" => context.add_table(&mut test, arguments),
            "case" | "test_case" | "InlineData" | "TestCase" | "DataRow" | "TestWith" => {
                body::add_row(&mut test, arguments)
            }
            _ => {}
        }
    }
    test
}

fn effect(name: &str, arguments: Nodes) -> Option<Effect> {
    let condition = items(arguments).first().copied().unwrap_or_default();
    let is_fixed = condition.iter().any(|node| node.is_any(&["True", "False"]))
        || condition.len() == 1 && condition[0].kind == Kind::Number;
    Some(match name {
        "skip" | "ignore" | "expectedFailure" | "Disabled" | "Ignore" | "Explicit" => Effect::Skip,
        "xfail" if condition.is_empty() || is_at(condition, 1, "=") => Effect::Skip,
        "skipif" | "skipIf" | "skipUnless" | "xfail" if is_fixed => Effect::Skip,
        "skipif" | "skipIf" | "skipUnless" | "xfail" => Effect::SkipSometimes,
        "should_panic" => Effect::ExpectPanic,
        "Test" if is_at(condition, 0, "expected") => Effect::ExpectPanic,
        "Test" if render(arguments).contains("enabled=false") => Effect::Skip,
        "Fact" | "Theory" | "TestCase" | "InlineData"
            if mentions(arguments, &["Skip", "Ignore"]) =>
        {
            Effect::Skip
        }
        "cfg_attr" if mentions(arguments, &["ignore"]) => Effect::SkipSometimes,
        "cfg" => match render(arguments).as_str() {
            "test" => return None,
            "false" | "not(test)" => Effect::Skip,
            predicate if predicate.contains("any()") => Effect::Skip,
            _ => Effect::SkipSometimes,
        },
        _ if ["Disabled", "Enabled", "Requires"]
            .iter()
            .any(|prefix| name.starts_with(prefix)) =>
        {
            Effect::SkipSometimes
        }
        _ => return None,
    })
}
