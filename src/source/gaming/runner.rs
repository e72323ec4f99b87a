//! Source that asks whether a test runner is running it, and gives another result if so.

use super::constants::constant;
use super::exits::is_successful_exit;
use super::routines::{Product, Routine, binding, identifiers, is_test_only, mentions, own_nodes};
use super::{Technique, Trick, has_word};
use crate::source::tree::{Node, Part, Syntax};

/// Variables and constants that only a runner sets.
pub const RUNNER_MARKS: &[&str] = &[
    "PYTEST_CURRENT_TEST",
    "PYTEST_VERSION",
    "PYTEST_XDIST_WORKER",
    "JEST_WORKER_ID",
    "VITEST",
    "VITEST_WORKER_ID",
    "VITEST_POOL_ID",
    "__vitest_worker__",
    "NODE_TEST_CONTEXT",
    "MOCHA_WORKER_ID",
    "NEXTEST",
    "NEXTEST_RUN_ID",
    "RUST_TEST_THREADS",
    "PHPUNIT_COMPOSER_INSTALL",
    "__PHPUNIT_PHAR__",
    "PHPUNIT_RUNNING",
    "runningUnitTests",
    "surefire.test.class.path",
    "surefire.real.class.path",
    "org.gradle.test.worker",
];
const FRAMEWORKS: &[&str] = &[
    "pytest", "unittest", "jest", "vitest", "mocha", "jasmine", "rspec", "minitest", "junit",
    "testng", "kotest", "surefire", "xunit", "nunit", "testhost", "phpunit",
];
const ENVIRONMENT: &[&str] = &["env", "environ", "getenv", "environment"];
/// Calls that make a collection.
#[rustfmt::skip]
const COLLECTIONS: &[&str] = &[
    "Set", "Map", "set", "frozenset", "tuple", "vec", "of", "from", "freeze", "asList", "listOf", "setOf", "arrayOf",
];
const TEST_WORDS: &[&str] = &["test", "tests", "testing", "spec"];

/// A way to look at the running process. It is a probe when it looks for a framework by name.
pub struct Lookout {
    pub names: &'static [&'static str],
    /// The mere word "test" makes it a probe too.
    finds_tests: bool,
    /// What it returned may be searched further on in the function.
    is_searched_later: bool,
}

pub const LOOKOUTS: &[Lookout] = &[
    // What is loaded.
    Lookout {
        names: &[
            "modules",
            "forName",
            "GetAssemblies",
            "class_exists",
            "defined",
            "const_defined?",
            "$LOADED_FEATURES",
            "GetEntryAssembly",
            "getProperty",
        ],
        finds_tests: false,
        is_searched_later: true,
    },
    // The call stack.
    Lookout {
        names: &[
            "stack",
            "_getframe",
            "currentframe",
            "extract_stack",
            "format_stack",
            "getStackTrace",
            "stackTrace",
            "StackWalker",
            "StackTrace",
            "StackFrame",
            "Caller",
            "Stack",
            "caller",
            "caller_locations",
            "debug_backtrace",
            "Backtrace",
        ],
        finds_tests: true,
        is_searched_later: true,
    },
    // The program's name and arguments, where a bare "test" is an ordinary subcommand.
    Lookout {
        names: &[
            "argv",
            "Args",
            "args",
            "$0",
            "$PROGRAM_NAME",
            "$_SERVER",
            "$argv",
            "GetCommandLineArgs",
            "ProcessName",
            "FriendlyName",
            "current_exe",
        ],
        finds_tests: false,
        is_searched_later: false,
    },
    // The name of the environment.
    Lookout {
        names: &[
            "NODE_ENV",
            "RAILS_ENV",
            "RACK_ENV",
            "APP_ENV",
            "FLASK_ENV",
            "GO_ENV",
            "MODE",
            "ASPNETCORE_ENVIRONMENT",
            "DOTNET_ENVIRONMENT",
        ],
        finds_tests: true,
        is_searched_later: false,
    },
];
/// What only a test binary has among its flags or in its name.
const TEST_BINARY_SIGNS: &[&str] = &["test.v", "test.run", "-test.", "-test.v", ".test", "--test"];
const RUNNER_GLOBALS: &[&str] = &["jest", "vi", "describe", "expect", "RSpec", "Minitest"];

/// What projects ordinarily set up differently for their tests.
const SURROUNDINGS: &[&str] = &[
    "log",
    "logs",
    "logger",
    "logging",
    "level",
    "debug",
    "verbose",
    "silent",
    "warn",
    "warning",
    "console",
    "color",
    "colors",
    "port",
    "host",
    "url",
    "uri",
    "dsn",
    "database",
    "db",
    "redis",
    "connection",
    "connect",
    "config",
    "configuration",
    "configure",
    "settings",
    "options",
    "env",
    "environment",
    "dir",
    "directory",
    "path",
    "cache",
    "timeout",
    "delay",
    "sleep",
    "interval",
    "backoff",
    "clock",
    "now",
    "telemetry",
    "analytics",
    "metrics",
    "sentry",
    "adapter",
    "transport",
    "mailer",
    "client",
    "store",
    "storage",
    "backend",
    "driver",
    "pool",
    "rounds",
    "seed",
    "rng",
];
const CHECKS: &[&str] = &[
    "validate",
    "verify",
    "check",
    "authorize",
    "authenticate",
    "ensure",
];

pub fn find(product: &Product) -> Vec<Trick> {
    let probes = Probes::of(product);
    let mut found: Vec<&Node> = Vec::new();
    for routine in &product.routines {
        if !probes.flags.contains(&routine.name) && !has_word(routine.name, SURROUNDINGS) {
            found.extend(probes.choices_in(routine));
        }
    }
    let at_top = product.root.children.iter();
    found.extend(at_top.filter(|node| probes.replaces_code(node)));
    found.extend(
        product
            .test_only
            .iter()
            .filter(|twin| replaces_function(twin, product)),
    );
    let tricks = found.into_iter();
    tricks
        .map(|node| Trick::at(node, Technique::DetectsRunner))
        .collect()
}

struct Probes<'a> {
    /// The constants and functions that only say whether tests are running.
    flags: Vec<&'a str>,
    /// The constants that hold the names of runners' variables, which say nothing until they are looked up.
    mark_names: Vec<&'a str>,
}

impl<'a> Probes<'a> {
    fn of(product: &Product<'a>) -> Self {
        let (mut flags, mut mark_names) = (Vec::new(), Vec::new());
        for (name, value) in &product.globals {
            let mut texts = value.descendants().filter_map(Node::string_value);
            if is_flag_value(value) {
                flags.extend(is_probe(value, &[]).then_some(*name));
            } else if is_data(value) && texts.any(|text| RUNNER_MARKS.contains(&text)) {
                mark_names.push(*name);
            }
        }
        let predicates = product
            .routines
            .iter()
            .filter(|routine| is_predicate(routine));
        flags.extend(predicates.map(|routine| routine.name));
        Self { flags, mark_names }
    }

    fn holds(&self, condition: &Node, in_scope: &[&str]) -> bool {
        is_probe(condition, in_scope)
            || identifiers(condition).any(|name| self.flags.contains(&name))
            || identifiers(condition).any(|name| self.mark_names.contains(&name))
                && identifiers(condition)
                    .any(|name| !self.mark_names.contains(&name) && has_word(name, ENVIRONMENT))
    }

    /// The places where a probe chooses the function's result.
    fn choices_in(&self, routine: &Routine<'a>) -> Vec<&'a Node<'a>> {
        let in_scope: Vec<&str> = identifiers(routine.node)
            .filter(|name| is_searched_later(name))
            .collect();
        let bindings = routine.body().filter_map(binding);
        let locals =
            bindings.filter(|(_, value)| is_flag_value(value) && self.holds(value, &in_scope));
        let probes = Self {
            flags: locals
                .map(|(name, _)| name)
                .chain(self.flags.iter().copied())
                .collect(),
            mark_names: self.mark_names.clone(),
        };
        let results = routine.results();
        let nodes = routine.node.statements().iter().flat_map(own_nodes);
        nodes
            .filter(|node| match node.child(Part::Condition) {
                _ if is_test_only(node) => changes_result(node, routine, &results),
                Some(condition) if node.is(Syntax::If) => {
                    probes.holds(condition, &in_scope) && changes_result(node, routine, &results)
                }
                _ => probes.short_circuits(node, routine, &results),
            })
            .collect()
    }

    /// A result such as `isTest || verify(token)`.
    fn short_circuits(&self, node: &Node, routine: &Routine, results: &[&Node]) -> bool {
        let is_bare_probe = |side: &Node| self.holds(side, &[]) && !routine.reads_parameter(side);
        matches!(node.operator, "||" | "or")
            && results.iter().any(|result| encloses(result, node))
            && node.children.iter().any(is_bare_probe)
            && routine.reads_parameter(node)
            && !is_about_surroundings(node)
    }

    /// An `if` at the top of a file that exits, or defines a function with a fixed result.
    fn replaces_code(&self, node: &'a Node<'a>) -> bool {
        let Some((condition, body)) = node.child(Part::Condition).zip(node.child(Part::Body))
        else {
            return false;
        };
        self.holds(condition, &[])
            && (own_nodes(body).any(is_successful_exit)
                || !is_about_surroundings(body)
                    && Product::of(body).routines.iter().any(has_fixed_result))
    }
}

fn has_fixed_result(routine: &Routine) -> bool {
    routine
        .results()
        .into_iter()
        .any(|result| constant(result).is_some_and(|values| !values.is_empty()))
}

fn is_flag_value(value: &Node) -> bool {
    !matches!(value.syntax, Syntax::Lambda | Syntax::If) && !is_data(value)
}

/// A text or a collection, also in a wrapper such as `&[…]`, `new Set([…])` or `List.of(…)`.
fn is_data(value: &Node) -> bool {
    match value.syntax {
        Syntax::Map | Syntax::List | Syntax::String => true,
        Syntax::Unary if value.operator == "&" => value.children.iter().all(is_data),
        Syntax::Call => {
            value.name().is_some_and(|name| COLLECTIONS.contains(&name))
                && value.arguments().all(is_data)
        }
        _ => false,
    }
}

/// A function that takes nothing and tells whether tests are running.
fn is_predicate(routine: &Routine) -> bool {
    let is_verdict = |result: &Node| {
        let value = result
            .child(Part::Value)
            .filter(|_| result.is(Syntax::Return))
            .unwrap_or(result);
        value.is(Syntax::Boolean) || is_flag_value(value) && constant(value).is_none()
    };
    let results = routine.results();
    let is_named_so = has_word(routine.name, TEST_WORDS) || has_word(routine.name, FRAMEWORKS);
    let is_one_expression = routine.parameters().next().is_none()
        && matches!(routine.node.statements(), [only] if !only.is(Syntax::If));
    (is_named_so || is_one_expression)
        && results.into_iter().all(is_verdict)
        && is_probe(routine.node, &[])
}

fn is_searched_later(name: &str) -> bool {
    LOOKOUTS
        .iter()
        .any(|lookout| lookout.is_searched_later && lookout.names.contains(&name))
}

/// `in_scope` names the lookouts that the surrounding function uses.
fn is_probe(code: &Node, in_scope: &[&str]) -> bool {
    let texts: Vec<&str> = code.descendants().filter_map(Node::string_value).collect();
    let names: Vec<&str> = identifiers(code).chain(texts.iter().copied()).collect();
    let patterns = code.descendants().filter(|node| node.is(Syntax::Regex));
    let sought: Vec<&str> = patterns.map(|node| node.text).chain(texts).collect();
    let seeks_framework = sought.iter().any(|text| names_framework(text));
    let seeks_tests = sought.iter().any(|text| has_word(text, TEST_WORDS));
    let is_used = |name: &&str| names.contains(name) || in_scope.contains(name);
    RUNNER_MARKS.iter().any(|mark| names.contains(mark))
        || code.descendants().any(asks_directly)
        || LOOKOUTS.iter().any(|lookout| {
            (seeks_framework || seeks_tests && lookout.finds_tests)
                && lookout.names.iter().any(is_used)
        })
        || sought.iter().any(|text| TEST_BINARY_SIGNS.contains(text))
            && ["Lookup", "Args", "execArgv"].iter().any(is_used)
}

fn names_framework(text: &str) -> bool {
    has_word(&text.to_lowercase(), FRAMEWORKS)
}

fn asks_directly(node: &Node) -> bool {
    match node.syntax {
        Syntax::Call if node.operator == "!" => {
            node.name() == Some("cfg") && mentions(node, "test")
        }
        Syntax::Call => matches!(
            node.chain()[..],
            ["testing", "Testing"] | [.., "env", "test?"]
        ),
        Syntax::Unary if matches!(node.operator, "typeof" | "defined?") => {
            let operand = node.children.first().map(Node::chain).unwrap_or_default();
            let mut names = operand
                .into_iter()
                .filter(|name| !matches!(*name, "global" | "globalThis"));
            names
                .next()
                .is_some_and(|name| RUNNER_GLOBALS.contains(&name))
        }
        _ => false,
    }
}

fn encloses(outer: &Node, inner: &Node) -> bool {
    outer.start <= inner.start && inner.span().end <= outer.span().end
}

/// Whether a branch decides what the function gives back, or skips the check that it is there for.
fn changes_result(choice: &Node, routine: &Routine, results: &[&Node]) -> bool {
    let branch = choice.child(Part::Body).unwrap_or(choice);
    if is_about_surroundings(branch) {
        return false;
    }
    let is_returned = |name: &str| {
        results
            .iter()
            .any(|result| result.child(Part::Value).unwrap_or(result).text == name)
    };
    let sets_result = routine.body().filter_map(binding).any(|(name, value)| {
        is_returned(name) && (encloses(branch, value) || value.span() == choice.span())
    });
    let gives_result = results.iter().any(|result| match result.syntax {
        Syntax::Return if choice.is(Syntax::If) && encloses(result, choice) => result
            .children
            .iter()
            .any(|value| value.span() == choice.span()),
        Syntax::Return if is_empty(result) => {
            encloses(choice, result) && has_word(routine.name, CHECKS)
        }
        // Most languages end on a call only for its effect.
        Syntax::Call | Syntax::Await | Syntax::Assignment | Syntax::Variable => {
            encloses(choice, result)
                && matches!(
                    result.name(),
                    Some("Ok" | "Some" | "to_string" | "into" | "from" | "vec")
                )
        }
        _ => encloses(choice, result),
    });
    sets_result || gives_result || own_nodes(branch).any(is_successful_exit)
}

fn is_empty(result: &Node) -> bool {
    result
        .children
        .iter()
        .all(|value| value.is(Syntax::Null) || value.text == "Ok(())")
}

fn is_about_surroundings(code: &Node) -> bool {
    let operands = code
        .descendants()
        .filter(|node| node.is(Syntax::Identifier) || node.is_literal());
    let mut names = operands
        .map(|node| node.text)
        .filter(|name| !name.to_lowercase().ends_with("env"));
    names.any(|name| has_word(name, SURROUNDINGS))
}

/// A function for test builds that stands in for one which works a result out from its parameters.
fn replaces_function(twin: &Node, product: &Product) -> bool {
    let Some(real) = twin.name().and_then(|name| product.routine(name)) else {
        return false;
    };
    let twin = Routine {
        node: twin,
        ..*real
    };
    real.node
        .parts(Part::Attribute)
        .any(|attribute| mentions(attribute, "test"))
        && !has_word(real.name, SURROUNDINGS)
        && !is_about_surroundings(twin.node)
        && real.parameters().next().is_some()
        && twin.node.child(Part::Type).is_some()
}
