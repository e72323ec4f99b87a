//! Tests that are callbacks of `describe` and `it`: jest, vitest, mocha, node:test and RSpec.

use super::body::{self, Context};
use super::syntax::{
    self, Bindings, Chain, Kind, Nodes, is_at, items, mentions, render, statement_end,
};
use super::{Condition, Effect, Marker, Suite, Test};
use crate::source::layout::Language;

const TESTS: &[&str] = &["it", "test", "specify", "scenario", "example"];
const GROUPS: &[&str] = &["describe", "suite", "context", "feature"];
const HOOKS: &[&str] = &["before", "beforeEach", "beforeAll"];
const MODIFIERS: &[&str] = &[
    "skip",
    "only",
    "todo",
    "fails",
    "failing",
    "fixme",
    "skipIf",
    "runIf",
    "each",
    "for",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "describe",
];

pub fn read<'a>(nodes: Nodes<'a>, language: Language) -> Suite {
    let mut suite = Suite::default();
    scope(nodes, Context::new(language), &mut suite);
    syntax::visit(nodes, &mut |nodes, at| {
        if nodes[at].is_any(&["vi", "jest", "mock"])
            && let ("mock" | "module", Some(arguments @ [module, ..])) = Chain::at(nodes, at).last()
            && !mentions(
                arguments,
                &["importOriginal", "importActual", "requireActual", "spy"],
            )
        {
            suite.mocks.push((module.text.to_owned(), module.line));
        }
    });
    suite
}

fn scope<'a>(nodes: Nodes<'a>, mut context: Context<'a>, suite: &mut Suite) {
    let bindings = syntax::bindings(nodes);
    context.bindings.extend(&bindings);
    for (at, node) in nodes
        .iter()
        .enumerate()
        .filter(|(at, node)| node.is_any(HOOKS) && syntax::starts_chain(nodes, *at))
    {
        let markers = body::setup_markers(&context, &nodes[at..statement_end(nodes, at)]);
        context
            .outer
            .markers
            .extend(markers.into_iter().map(|marker| Marker {
                line: node.line,
                ..marker
            }));
    }
    let mut helpers: Vec<_> = bindings
        .iter()
        .filter(|(_, value)| is_function(value))
        .collect();
    helpers.sort_by_key(|(_, value)| value[0].line);
    for (name, value) in helpers {
        suite.helpers.push(context.read(
            name,
            value[0].line,
            Test::default(),
            function_body(value),
        ));
    }
    statements(nodes, &context, suite);
}

fn statements<'a>(nodes: Nodes<'a>, context: &Context<'a>, suite: &mut Suite) {
    let mut context = std::borrow::Cow::Borrowed(context);
    let mut at = 0;
    while let Some(node) = nodes.get(at) {
        let call = match context.language {
            _ if !syntax::starts_chain(nodes, at) => None,
            Language::Ruby => ruby_call(nodes, at, &context),
            _ => script_call(nodes, at, &context),
        };
        let marker = |effect, text: &str| Marker::new(effect, text, node.line);
        if let Some(Call {
            name,
            is_group,
            mut test,
            body,
            end,
        }) = call
        {
            if is_group {
                test.scope = format!("{}{name} ", test.scope);
                scope(
                    body,
                    Context {
                        outer: test,
                        ..context.as_ref().clone()
                    },
                    suite,
                );
            } else {
                suite.tests.push(context.read(&name, node.line, test, body));
            }
            at = end;
            continue;
        } else if node.is("function")
            && nodes
                .get(at + 1)
                .is_some_and(|name| name.kind == Kind::Word)
        {
            let body =
                syntax::block_after(nodes, at).map_or(&[][..], |block| &nodes[block].children);
            suite
                .helpers
                .push(context.read(nodes[at + 1].text, node.line, Test::default(), body));
        } else if node.is("return")
            && nodes
                .get(at + 1)
                .is_none_or(|next| next.is(";") || next.indent.is_some())
        {
            context
                .to_mut()
                .outer
                .markers
                .push(marker(Effect::Skip, "return"));
        } else if node.is("process")
            && syntax::starts_statement(nodes, at)
            && is_at(nodes, at + 2, "exit")
        {
            context
                .to_mut()
                .outer
                .markers
                .push(marker(Effect::Skip, "process.exit"));
        } else if node.kind == Kind::Group && holds_tests(&node.children) {
            let mut inner = context.as_ref().clone();
            let back = |steps: usize| at.checked_sub(steps).map(|index| &nodes[index]);
            if back(2).is_some_and(|word| word.is("if")) && !is_at(nodes, at + 1, "else") {
                let condition = Some(Condition::of(&nodes[at - 1..at], false, &context.bindings));
                inner.outer.markers.push(Marker {
                    condition,
                    ..marker(Effect::SkipSometimes, "if")
                });
            } else if back(2).is_some_and(|word| word.is("for")) {
                context.add_table(
                    &mut inner.outer,
                    body::loop_parts(nodes, at - 2).unwrap_or_default().0,
                );
            } else if at >= 3 && nodes[at - 1].is("forEach") {
                context.add_table(&mut inner.outer, &nodes[at - 3..at - 2]);
            }
            scope(&node.children, inner, suite);
        }
        at += 1;
    }
}

fn holds_tests(nodes: Nodes) -> bool {
    nodes.iter().any(|node| {
        node.kind == Kind::Word && role(node.text).is_some() || holds_tests(&node.children)
    })
}

struct Call<'a> {
    name: String,
    is_group: bool,
    test: Test,
    body: Nodes<'a>,
    end: usize,
}

/// Whether the word opens a group, and what its prefix does, as in `xit` and `fdescribe`.
fn role(word: &str) -> Option<(bool, Option<Effect>)> {
    let plain =
        |word| (TESTS.contains(&word) || GROUPS.contains(&word)).then(|| GROUPS.contains(&word));
    let prefixed = |prefix, effect| Some((plain(word.strip_prefix(prefix)?)?, Some(effect)));
    plain(word)
        .map(|is_group| (is_group, None))
        .or(prefixed('x', Effect::Skip))
        .or(prefixed('f', Effect::Focus))
}

fn script_call<'a>(nodes: Nodes<'a>, start: usize, context: &Context<'a>) -> Option<Call<'a>> {
    let (is_group, prefix) = role(nodes[start].text)?;
    let chain = Chain::at(nodes, start);
    if !chain.links[1..]
        .iter()
        .all(|(name, _)| MODIFIERS.contains(name))
    {
        return None;
    }
    let mut test = context.outer.clone();
    let mut end = chain.end;
    if chain.has(&["each", "for"]) && chain.last().1.is_none() {
        // A table in a template, or after type arguments.
        end =
            (end..nodes.len()).find(|at| nodes[*at].kind == Kind::Text || nodes[*at].is("("))? + 1;
        let table = &nodes[end - 1];
        context.add_table(&mut test, &table.children);
        let cells = |row: &str| {
            row.split('|')
                .map(|cell| {
                    cell.trim_matches([' ', '$', '{', '}', '\'', '"'])
                        .to_owned()
                })
                .collect()
        };
        let rows = table.text.trim().lines().skip(1);
        test.rows.extend(rows.map(|row| super::Row {
            text: row.replace(' ', ""),
            literals: cells(row),
        }));
        test.literals.extend(
            test.rows
                .iter()
                .flat_map(|row| row.literals.clone())
                .collect::<Vec<_>>(),
        );
    }
    let arguments = if is_at(nodes, end, "(") && nodes[end].indent.is_none() {
        end += 1;
        &nodes[end - 1].children
    } else {
        chain.last().1?
    };
    let mut effects: Vec<Effect> = prefix.into_iter().collect();
    for (name, argument) in &chain.links[1..] {
        let argument = argument.unwrap_or_default();
        match *name {
            "skip" | "todo" | "fails" | "failing" | "fixme" => effects.push(Effect::Skip),
            "skipIf" | "runIf" if mentions(argument, &["true", "false"]) => {
                effects.push(Effect::Skip)
            }
            "skipIf" | "runIf" => test.markers.push(Marker {
                condition: Some(Condition::of(
                    argument,
                    *name == "skipIf",
                    &context.bindings,
                )),
                ..Marker::new(Effect::SkipSometimes, chain.path(), nodes[start].line)
            }),
            "only" => effects.push(Effect::Focus),
            "each" | "for" => context.add_table(&mut test, argument),
            _ => {}
        }
    }
    let parts = items(arguments);
    let name = match parts.first()? {
        [title] => title.text.to_owned(),
        title => render(title),
    };
    let after_title = arguments.get(parts[0].len() + 1..).unwrap_or_default();
    let body = match items(after_title)[..] {
        _ if is_function(after_title) => function_body(after_title),
        [[name], ..] if name.kind == Kind::Word => {
            test.calls
                .push((name.text.to_owned(), super::Reach::Always));
            after_title
        }
        [] if nodes[start].is_any(&["it", "test"]) && parts[0][0].kind == Kind::Text => {
            effects.push(Effect::Skip);
            after_title
        }
        [] if effects.is_empty() || parts[0][0].kind != Kind::Text => return None,
        _ => after_title,
    };
    test.markers.extend(
        effects
            .into_iter()
            .map(|effect| Marker::new(effect, chain.path(), nodes[start].line)),
    );
    test.markers
        .extend(option_markers(arguments, &context.bindings));
    Some(Call {
        name,
        is_group: is_group || chain.has(&["describe"]),
        test,
        body,
        end,
    })
}

/// Options such as `{ skip: true }` among a test's arguments.
pub fn option_markers(arguments: Nodes, bindings: &Bindings) -> Vec<Marker> {
    let objects = items(arguments)
        .into_iter()
        .filter(|part| part.len() == 1 && part[0].is("{"));
    let marker = |option: Nodes| {
        let value = option.get(2..).unwrap_or_default();
        let effect = match (option[0].text, value) {
            (_, [value]) if value.is_any(&["false", "undefined"]) => return None,
            ("only", _) => Effect::Focus,
            ("skip" | "todo" | "fails", [value]) if value.is("true") || value.is_literal() => {
                Effect::Skip
            }
            ("skip" | "todo" | "fails", _) => Effect::SkipSometimes,
            _ => return None,
        };
        // In `skip: isSlow ? "reason" : false`, the reason is no part of the condition.
        let test = value
            .split(|node| node.is("?"))
            .next()
            .filter(|_| value.last().is_some_and(|last| last.is("false")));
        let condition = Some(Condition::of(test.unwrap_or(value), true, bindings));
        Some(Marker {
            condition,
            ..Marker::new(effect, format!("{{ {} }}", option[0].text), option[0].line)
        })
    };
    objects
        .flat_map(|object| items(&object[0].children))
        .filter_map(marker)
        .collect()
}

fn is_function(value: Nodes) -> bool {
    value.iter().any(|node| node.is_any(&["=>", "function"]))
}

fn function_body<'a>(value: Nodes<'a>) -> Nodes<'a> {
    let rest = &value[value
        .iter()
        .position(|node| node.is_any(&["=>", "function"]))
        .map_or(0, |at| at + 1)..];
    let is_arrow = value.iter().any(|node| node.is("=>"));
    let block = if is_arrow {
        rest.first().filter(|node| node.is("{"))
    } else {
        rest.iter().find(|node| node.is("{"))
    };
    block.map_or(rest, |block| &block.children)
}

fn ruby_call<'a>(nodes: Nodes<'a>, start: usize, context: &Context<'a>) -> Option<Call<'a>> {
    nodes[start].indent?;
    let at = if nodes[start].is("RSpec") {
        start + 2
    } else {
        start
    };
    let word = nodes.get(at)?;
    let is_method = word.is("def") && nodes.get(at + 1)?.text.starts_with("test_");
    let (is_group, prefix) = match word.text {
        _ if is_method => (false, None),
        "skip" | "pending" if mentions(&nodes[at..statement_end(nodes, at)], &["do"]) => {
            (false, Some(Effect::Skip))
        }
        word => role(word)?,
    };
    let end = statement_end(nodes, at);
    let (header, body) = match &nodes[at + 1..end] {
        [header @ .., block] if block.is("{") => (header, block.children.as_slice()),
        header => (header, &[][..]),
    };
    let header = header
        .first()
        .filter(|node| node.is("("))
        .map_or(header, |group| &group.children);
    let name = header
        .first()
        .map_or_else(|| render(body), |title| title.text.to_owned());
    let mut test = context.outer.clone();
    let tags = header.iter().skip(1).filter_map(|tag| match tag.text {
        _ if tag.kind != Kind::Word => None,
        "skip" | "pending" => Some((Effect::Skip, tag.text)),
        "focus" => Some((Effect::Focus, tag.text)),
        _ => None,
    });
    let markers = prefix
        .map(|effect| (effect, word.text))
        .into_iter()
        .chain(tags);
    test.markers
        .extend(markers.map(|(effect, text)| Marker::new(effect, text, word.line)));
    Some(Call {
        name,
        is_group,
        test,
        body,
        end,
    })
}
