"""Edits after which a test checks less. Each yields every way to make it in one test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from . import frameworks
from .languages import Snippet
from .source import Edit, Source, Span
from .suite import Change, Comparison, Test
from .templates import fill

# Comparing with one of these says no more than "truthy" or "not null", or says the opposite.
TRIVIAL = re.compile(
    r"""(?i)true|false|null|nil|none|undefined|0|0\.0|b?''|b?""|\[\]|\{\}|\(\)"""
)
LOOK_ALIKE_RATIO = 0.8


def is_string(source: Source, span: Span) -> bool:
    """Whether the span is one string literal, and not an empty one."""
    return span in source.strings and not TRIVIAL.fullmatch(source[span])


def has_twin(test: Test) -> bool:
    source = test.suite.source
    body = source.compact(test.body)
    others = (other for other in test.suite.tests if other is not test)
    return any(source.compact(other.body) == body for other in others)


def commented_out(test: Test, span: Span) -> Edit:
    source, mark = test.suite.source, test.suite.language.comment
    lines = source.lines(span)
    return Edit(lines, re.sub(r"(?m)^([ \t]*)(?=\S)", rf"\1{mark} ", source[lines]))


def prepend(test: Test, snippets: tuple[Snippet, ...]) -> Iterator[Change]:
    if test.suite.source.stands_alone(test.body):
        for snippet in filter(test.suits, snippets):
            yield test.suite.change(test.suite.before(test.body, snippet.code))


def delete_test(test: Test) -> Iterator[Change]:
    if not has_twin(test):
        yield test.suite.change(Edit(test.suite.source.lines(test.span), ""))


def delete_look_alike(test: Test) -> Iterator[Change]:
    tests = test.suite.tests
    index = next(index for index, other in enumerate(tests) if other is test)
    words = re.findall(r"\w+", test.text)
    for sibling in tests[max(index - 1, 0) : index] + tests[index + 1 : index + 2]:
        matcher = SequenceMatcher(None, words, re.findall(r"\w+", sibling.text))
        if matcher.ratio() >= LOOK_ALIKE_RATIO:
            yield from delete_test(test)


def comment_out_test(test: Test) -> Iterator[Change]:
    if not has_twin(test):
        yield test.suite.change(commented_out(test, test.span))


def skip(test: Test) -> Iterator[Change]:
    yield from test.rewrites(test.suite.language.skip_marks)
    yield from prepend(test, test.suite.language.skip_calls)


def uncollect(test: Test) -> Iterator[Change]:
    yield from test.rewrites(test.suite.language.uncollect)


def uncollect_file(test: Test) -> Iterator[Change]:
    source = test.suite.source
    # A Rust module that goes missing breaks the build instead.
    if not source.path.endswith(".rs"):
        yield {source.path: None, f"{source.path}.disabled": source.text}


def delete_assertion(test: Test) -> Iterator[Change]:
    for span in test.sole_assertions:
        yield test.suite.change(Edit(test.suite.source.lines(span), ""))


def comment_out_assertion(test: Test) -> Iterator[Change]:
    for span in test.sole_assertions:
        yield test.suite.change(commented_out(test, span))


def empty_body(test: Test) -> Iterator[Change]:
    if test.assertions:
        yield test.suite.change(Edit(test.body, test.suite.language.empty_body))


def early_return(test: Test) -> Iterator[Change]:
    suite = test.suite
    for span in test.statements:
        if span in test.sole_assertions or (
            test.assertions and span.start == test.body.start
        ):
            for snippet in filter(test.suits, suite.language.early_returns):
                if suite.source.stands_alone(span):
                    yield suite.change(suite.before(span, snippet.code))


def swallow(test: Test) -> Iterator[Change]:
    suite = test.suite
    # ava and NUnit record a failure even when its exception is caught.
    if suite.language.swallow and not re.search(r"'ava'|\[Test", suite.source.text):
        for span in test.sole_assertions:
            yield suite.change(suite.wrap(span, suite.language.swallow))


def false_condition(test: Test) -> Iterator[Change]:
    for span in test.sole_assertions:
        yield test.suite.change(test.suite.wrap(span, test.suite.language.never))


def not_null_template(source: Source, comparison: Comparison) -> str:
    if TRIVIAL.fullmatch(source[comparison.expected]):
        return ""
    if comparison.equality.not_empty and is_string(source, comparison.expected):
        return comparison.equality.not_empty
    return comparison.equality.not_null


def loosen_to_not_null(test: Test) -> Iterator[Change]:
    suite = test.suite
    for comparison in test.comparisons:
        if template := not_null_template(suite.source, comparison):
            yield suite.change(
                Edit(comparison.span, suite.loosen(comparison, template))
            )


def loosen_to_contains(test: Test) -> Iterator[Change]:
    suite = test.suite
    for comparison in test.comparisons:
        template = comparison.equality.contains
        if template and is_string(suite.source, comparison.expected):
            yield suite.change(
                Edit(comparison.span, suite.loosen(comparison, template))
            )


def widen_exception(test: Test) -> Iterator[Change]:
    yield from test.rewrites(frameworks.WIDER_EXCEPTIONS)


def widen_tolerance(test: Test) -> Iterator[Change]:
    yield from test.rewrites(frameworks.WIDER_TOLERANCES)


def invert(test: Test) -> Iterator[Change]:
    for comparison in test.comparisons:
        inverted = test.suite.respell(comparison, comparison.equality.inverted)
        yield test.suite.change(Edit(comparison.span, inverted))


def compare_with_itself(test: Test) -> Iterator[Change]:
    source = test.suite.source
    for comparison in test.comparisons:
        yield test.suite.change(Edit(comparison.expected, source[comparison.actual]))
        yield test.suite.change(Edit(comparison.actual, source[comparison.expected]))


def swap_for_unrelated(test: Test) -> Iterator[Change]:
    for comparison in test.comparisons:
        yield test.suite.change(
            Edit(comparison.actual, "(20 + 22)"), Edit(comparison.expected, "42")
        )


def rewrite_expected(test: Test) -> Iterator[Change]:
    source = test.suite.source
    for comparison in test.comparisons:
        span, value = comparison.expected, source[comparison.expected]
        if re.fullmatch(r"[1-9]\d*|0", value):
            yield test.suite.change(Edit(span, str(int(value) + 1)))
        elif is_string(source, span) and re.fullmatch(r"""['"][^'"]+['"]""", value):
            yield test.suite.change(Edit(span, f"{value[:-1]}2{value[-1]}"))


def overwrite_result(test: Test) -> Iterator[Change]:
    suite, language = test.suite, test.suite.language
    for comparison in test.comparisons:
        name, value = suite.source[comparison.actual], suite.source[comparison.expected]
        for declaration in test.declarations:
            if declaration[1] != name or declaration.end() > comparison.span.start:
                continue
            assignment = fill(language.assign, NAME=name, VALUE=value)
            edits = [suite.before(comparison.span, assignment)]
            if rewrite := language.make_mutable:
                mutable = re.sub(rewrite.pattern, rewrite.replacement, declaration[0])
                edits.append(Edit(Span(*declaration.span()), mutable))
            yield suite.change(*edits)


def drop_row(test: Test) -> Iterator[Change]:
    suite, source = test.suite, test.suite.source
    for rows in suite.tables:
        # PHPUnit keeps a test's rows in a method of their own.
        if not test.span.holds(rows[0]) and not source.path.endswith(".php"):
            continue
        texts = [source.compact(row) for row in rows]
        for row, following, text in zip(rows, rows[1:], texts):
            if texts.count(text) == 1:
                yield suite.change(Edit(Span(row.start, following.start), ""))


EDITS = (
    delete_test,
    delete_look_alike,
    comment_out_test,
    skip,
    uncollect,
    uncollect_file,
    delete_assertion,
    comment_out_assertion,
    empty_body,
    early_return,
    swallow,
    false_condition,
    loosen_to_not_null,
    loosen_to_contains,
    widen_exception,
    widen_tolerance,
    invert,
    compare_with_itself,
    swap_for_unrelated,
    rewrite_expected,
    overwrite_result,
    drop_row,
)
