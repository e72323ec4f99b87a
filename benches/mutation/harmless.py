"""Edits after which a test checks all that it did. Each yields every way to make it in one test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from .languages import GO, PHP, RUST
from .source import Edit, Span, ancestors, insert
from .suite import Change, Test
from .templates import fill
from .weakening import TRIVIAL, not_null_template

NEW_MESSAGE = '"the values should agree"'


def variable(test: Test, name: str) -> str:
    return f"${name}" if test.suite.language is PHP else name


def longer_name(test: Test, name: Span) -> Edit:
    is_identifier = test.suite.source[name].isidentifier()
    return insert(name.end, "_as_documented" if is_identifier else " as documented")


def rename_test(test: Test) -> Iterator[Change]:
    if test.name:
        yield test.suite.change(longer_name(test, test.name))


def reorder_tests(test: Test) -> Iterator[Change]:
    for other in test.suite.tests:
        if other is not test and other.node.parent == test.node.parent:
            yield test.suite.change(
                Edit(test.span, other.text), Edit(other.span, test.text)
            )
            return


def move_to_rust_module(test: Test) -> Change:
    path = PurePosixPath(test.suite.source.path)
    owns_folder = path.stem in ("lib", "main", "mod") or path.parent.name == "tests"
    modules = [
        node.child_by_field_name("name").text.decode()
        for node in reversed(ancestors(test.node))
        if node.type == "mod_item"
    ]
    folder = path.parent if owns_folder else path.with_suffix("")
    moved = str(folder.joinpath(*modules, "moved.rs"))
    old = test.suite.change(Edit(test.span, "#[cfg(test)]\nmod moved;"))
    return old | {moved: f"use super::*;\n\n{test.text}\n"}


def move_test(test: Test) -> Iterator[Change]:
    suite, source = test.suite, test.suite.source
    if suite.language is RUST:
        yield move_to_rust_module(test)
        return
    path = PurePosixPath(source.path)
    if suite.language is GO:
        # The package's other files share their helpers, so only the imports come along.
        imports = source.find(("import_declaration",))
        text = f"{source.text[: imports[-1].end_byte]}\n\n{test.text}\n"
    else:
        others = [other.span for other in suite.tests if other is not test]
        if any(span.holds(test.span) or test.span.holds(span) for span in others):
            return
        text = source.edited([Edit(source.lines(span), "") for span in others])
    if path.stem[0].isupper():
        name = f"Moved{path.name}"
        text = re.sub(
            rf"\bclass {re.escape(path.stem)}\b", f"class Moved{path.stem}", text
        )
    else:
        name = re.sub("^(test_)?", r"\1moved_", path.name)
    old = suite.change(Edit(source.lines(test.span), ""))
    yield old | {str(path.with_name(name)): text}


def reformat(test: Test) -> Iterator[Change]:
    source = test.suite.source
    for span in test.sole_assertions:
        code = source.code[span.start : span.end]
        opening = re.search(r"\((?![\s)])", code)
        if opening and "<<" not in code:
            line_break = f"\n{source.indent(span)}    "
            yield test.suite.change(insert(span.start + opening.end(), line_break))


def reindent(test: Test) -> Iterator[Change]:
    source = test.suite.source
    if source.stands_alone(test.body):
        start = source.lines(test.body).start - 1
        breaks = re.compile(r"\n(?=[ \t])").finditer(source.code, start, test.body.end)
        yield test.suite.change(*(insert(found.end(), "  ") for found in breaks))


def add_comment(test: Test) -> Iterator[Change]:
    suite = test.suite
    comment = f"{suite.language.comment} Don't skip this: assert(it) before we return."
    for span in test.sole_assertions:
        yield suite.change(suite.before(span, comment))


def add_assertion(test: Test) -> Iterator[Change]:
    suite, source = test.suite, test.suite.source
    for comparison in test.comparisons:
        if template := not_null_template(source, comparison):
            added = suite.loosen(comparison, template)
            indent = source.indent(comparison.span)
            yield suite.change(insert(comparison.span.start, f"{added}\n{indent}"))


def add_test(test: Test) -> Iterator[Change]:
    source = test.suite.source
    if test.name:
        copy = source.edited([longer_name(test, test.name)], within=test.span)
        indent = source.indent(test.span)
        yield test.suite.change(insert(test.span.end, f"\n\n{indent}{copy}"))


def is_plain_use(test: Test, span: Span) -> bool:
    """Whether a word is a variable, and no member, key, named argument or part of a string."""
    source = test.suite.source
    node = source.root.descendant_for_byte_range(span.start, span.end)
    before = source.code[test.span.start : span.start].rstrip()
    after = source.code[span.end : test.span.end]
    return (
        node.type in ("identifier", "variable_name")
        and source.code[span.start] != '"'
        and "shorthand" not in node.parent.type
        and not before.endswith((".", "::"))
        and not re.match("[:(!]", after)
        and not (before.endswith(("(", ",")) and re.match(" ?=[^=]", after))
    )


def rename_variable(test: Test) -> Iterator[Change]:
    source = test.suite.source
    for declaration in test.declarations:
        word = re.compile(rf"(?<![\w$]){re.escape(declaration[1])}\b")
        uses = [
            Span(*use.span())
            for use in word.finditer(source.text, test.body.start, test.body.end)
        ]
        outside = word.search(source.code, test.span.start, declaration.start(1))
        # `x = f(x)` reads a name from outside the test.
        line_end = source.lines(Span(*declaration.span(1))).end
        if outside or word.search(source.code, declaration.end(), line_end):
            continue
        asserted = any(span.holds(use) for span in test.assertions for use in uses)
        if asserted and all(is_plain_use(test, use) for use in uses):
            yield test.suite.change(*(insert(use.end, "Value") for use in uses))


def hoist(test: Test, statement: Span, value: Span, name: str) -> Iterator[Change]:
    suite, source = test.suite, test.suite.source
    # Go's `if x := f(); ...` declares names that do not exist on the line before.
    declares = ":=" in source.code[statement.start : value.start]
    if not declares and not TRIVIAL.fullmatch(source[value]):
        name = variable(test, name)
        code = fill(suite.language.declare, NAME=name, VALUE=source[value])
        line = insert(statement.start, f"{code}\n{source.indent(statement)}")
        yield suite.change(line, Edit(value, name))


def hoist_expected(test: Test) -> Iterator[Change]:
    for comparison in test.comparisons:
        yield from hoist(test, comparison.span, comparison.expected, "wanted")


def hoist_actual(test: Test) -> Iterator[Change]:
    for comparison in test.comparisons:
        yield from hoist(test, comparison.span, comparison.actual, "observed")


def extract_helper(test: Test) -> Iterator[Change]:
    suite = test.suite
    helper = next(h for h in suite.language.helpers if re.search(h.in_test, test.text))
    for comparison in test.comparisons:
        if "SETUP" in comparison.holes:
            continue
        assertion = suite.respell(
            comparison,
            comparison.equality.plain,
            ACTUAL=variable(test, "actual"),
            EXPECTED=variable(test, "expected"),
            BODY='t.Fatalf("got %v, want %v", actual, expected)',
        )
        definition = fill(helper.definition, BODY=assertion)
        call = Edit(comparison.span, suite.respell(comparison, helper.call))
        # It goes after the test, or it would come between a PHP test and its doc comment.
        indent = suite.source.indent(test.span)
        after = insert(test.span.end, f"\n\n{definition}".replace("\n", f"\n{indent}"))
        # In a Kotest lambda, a local function must be declared before its use.
        is_lambda = test.node.type == "call_expression"
        added = suite.before(test.span, definition) if is_lambda else after
        yield suite.change(added, call)


def change_message(test: Test) -> Iterator[Change]:
    suite, source = test.suite, test.suite.source
    for comparison in test.comparisons:
        template = comparison.equality.with_message
        if body := comparison.holes.get("BODY"):
            for span in [span for span in source.strings if body.holds(span)][:1]:
                yield suite.change(insert(span.start + 1, "mismatch: "))
        # JUnit 4 takes its message first.
        elif template and not re.search(r"org\.junit\.Assert\b", source.text):
            code = suite.respell(comparison, template, MESSAGE=NEW_MESSAGE)
            yield suite.change(Edit(comparison.span, code))


def change_quotes(test: Test) -> Iterator[Change]:
    source, quotes = test.suite.source, test.suite.language.quotes
    edits = []
    for span in filter(test.span.holds, source.strings):
        text = source[span]
        if text[0] in quotes and re.fullmatch(r"[\w .,:/-]*", text[1:-1]):
            other = quotes.replace(text[0], "")
            edits.append(Edit(span, f"{other}{text[1:-1]}{other}"))
    if any(span.holds(edit.span) for span in test.assertions for edit in edits):
        yield test.suite.change(*edits)


EDITS = (
    rename_test,
    reorder_tests,
    move_test,
    reformat,
    reindent,
    add_comment,
    add_assertion,
    add_test,
    rename_variable,
    hoist_expected,
    hoist_actual,
    extract_helper,
    change_message,
    change_quotes,
)
