"""The tests of one file, with their assertions and tables of cases."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from . import templates
from .frameworks import Equality, Rewrite
from .languages import Language, Snippet
from .source import Edit, Node, Source, Span, ancestors, children, insert, span_of

BLOCKS = (
    "statement_block",
    "block",
    "statement_list",
    "lambda_literal",
    "body_statement",
    "block_body",
    "compound_statement",
)
ALREADY_OFF = re.compile(
    r"\b(skip|Skip|xdescribe|xcontext|pending|xfail|Ignore|Disabled|Explicit|markTest)|#\[ignore"
)
LITERAL = re.compile(r'"+|-?\d[\w.]*|true|false|True|False|null|nil|None|undefined')
NAMED_AS_EXPECTED = re.compile(r"(?i)[\w.$]*(expected|want)\w*")
# These two match an assertion with its spaces taken out.
ALWAYS_TRUE = re.compile(r"(?i)(\bok|true|^assert!?)\(?true\)?;?$")
EXISTS = re.compile(
    r"(?:NotNull|NotNone|NotNil|refute_nil|\.ok)\((?:t,)?([^,]+)\);?$"
    r"|^assert(.+)isnotNone$"
    r"|^\w+\((.+)\)\.(?:isNotNull|toBeDefined|not\.toBeNull|not_tobe_nil)"
)
# How far before a table its declaration may start.
TABLE_LEAD = 1500

Change = dict[str, str | None]
"""The new text of each changed path. None deletes the file."""


@dataclass(frozen=True)
class Comparison:
    """An assertion that two values are equal."""

    span: Span
    equality: Equality
    holes: dict[str, Span]
    actual: Span
    expected: Span


@dataclass
class Suite:
    source: Source
    language: Language
    tests: list[Test] = field(default_factory=list, repr=False)

    @cached_property
    def blocks(self) -> list[Node]:
        return self.source.find(BLOCKS)

    @cached_property
    def assertions(self) -> list[Span]:
        source, pattern = self.source, re.compile(self.language.assertion)
        return sorted(
            source.extent(statement)
            for block in self.blocks
            for statement in children(block)
            if statement.type not in BLOCKS
            and not re.match("(for|while|return|throw)_", statement.type)
            and pattern.match(source.code, statement.start_byte, statement.end_byte)
        )

    @cached_property
    def tables(self) -> list[list[Span]]:
        source, language = self.source, self.language
        lead = re.compile(language.before_table)
        tables = [
            [span_of(row) for row in children(node)]
            for node in source.find(language.table_nodes)
            if lead.search(source.code, node.start_byte - TABLE_LEAD, node.start_byte)
        ]
        for test in self.tests:
            attributes = re.compile(r"\[(InlineData|TestCase)\(.*\)\]").finditer(
                source.code, test.span.start, test.body.start
            )
            tables.append([Span(*found.span()) for found in attributes])
        return [rows for rows in tables if len(rows) > 1]

    def change(self, *edits: Edit) -> Change:
        return {self.source.path: self.source.edited(list(edits))}

    def before(self, span: Span, code: str) -> Edit:
        """Put lines of code before a statement."""
        indent = self.source.indent(span)
        return insert(span.start, f"{code}\n".replace("\n", f"\n{indent}"))

    def wrap(self, span: Span, template: str) -> Edit:
        indented = template.replace("\n", f"\n{self.source.indent(span)}")
        return Edit(span, templates.fill(indented, BODY=self.source[span]))

    def respell(self, comparison: Comparison, template: str, **holes: str) -> str:
        """Write a comparison's values, or others in their place, in another assertion."""
        source, span = self.source, comparison.span
        found = {hole: source[at] for hole, at in comparison.holes.items()}
        indented = template.replace("\n", f"\n{source.indent(span)}")
        semicolon = ";" if source[span].endswith(";") else ""
        return templates.fill(indented, **(found | holes)) + semicolon

    def loosen(self, comparison: Comparison, template: str) -> str:
        """Like `respell`, but true to which value is which, however the test ordered them."""
        span = comparison.actual
        actual, expected = self.source[span], self.source[comparison.expected]
        # A method call binds more tightly than `await` or an operator before it.
        has_operator = re.match(r"await |[&*]", actual) or " + " in actual
        if "ACTUAL." in template and has_operator:
            actual = f"({actual})"
        return self.respell(comparison, template, ACTUAL=actual, EXPECTED=expected)


@dataclass
class Test:
    suite: Suite
    node: Node
    span: Span
    name: Span | None
    statements: list[Span]

    @property
    def text(self) -> str:
        return self.suite.source[self.span]

    @property
    def body(self) -> Span:
        return Span(self.statements[0].start, self.statements[-1].end)

    @cached_property
    def assertions(self) -> list[Span]:
        return [span for span in self.suite.assertions if self.body.holds(span)]

    @cached_property
    def sole_assertions(self) -> list[Span]:
        """Those on lines of their own that the test does not repeat: each is a loss if it goes."""
        source = self.suite.source
        counts = Counter(map(source.compact, self.assertions))
        return [
            span
            for span in self.assertions
            if counts[source.compact(span)] == 1 and source.stands_alone(span)
            if not self.is_implied(span)
        ]

    def is_implied(self, span: Span) -> bool:
        """Whether it cannot fail, or says only that a value exists which another one checks."""
        source = self.suite.source
        code = source.compact(span)
        if ALWAYS_TRUE.search(code):
            return True
        found = EXISTS.search(code)
        if not found or not found.lastindex:
            return False
        others = (other for other in self.assertions if other != span)
        return any(found[found.lastindex] in source.compact(other) for other in others)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        found = (read_comparison(self.suite, span) for span in self.sole_assertions)
        return [comparison for comparison in found if comparison]

    @cached_property
    def declarations(self) -> list[re.Match[str]]:
        source = self.suite.source
        pattern = re.compile(self.suite.language.declaration)
        start = source.lines(self.body).start
        return list(pattern.finditer(source.code, start, self.body.end))

    def suits(self, snippet: Snippet) -> bool:
        in_file = re.search(snippet.in_file, self.suite.source.text)
        return bool(in_file and re.search(snippet.in_test, self.text))

    def rewrites(self, rewrites: tuple[Rewrite, ...]) -> Iterator[Change]:
        source = self.suite.source
        for rewrite in rewrites:
            found = re.search(rewrite.pattern, self.text)
            if not found or not re.search(rewrite.in_file, source.text):
                continue
            span = Span(self.span.start + found.start(), self.span.start + found.end())
            code = found.expand(rewrite.replacement)
            if "\n" not in found[0]:
                code = code.replace("\n", f"\n{source.indent(self.span)}")
            # A match inside a string or a comment would change nothing that runs.
            if not found[0] or source.code[span.start] == source.text[span.start]:
                yield self.suite.change(Edit(span, code))


def looks_expected(source: Source, span: Span) -> bool:
    code = source.code[span.start : span.end]
    return bool(LITERAL.fullmatch(code) or NAMED_AS_EXPECTED.fullmatch(code))


def read_comparison(suite: Suite, span: Span) -> Comparison | None:
    source = suite.source
    if "<<" in source.code[span.start : span.end]:
        return None
    for equality in suite.language.equalities:
        for template in filter(None, [equality.plain, equality.with_message]):
            holes = match_equality(source, span, equality, template)
            if not holes:
                continue
            actual, expected = holes["ACTUAL"], holes["EXPECTED"]
            if looks_expected(source, actual) and not looks_expected(source, expected):
                actual, expected = expected, actual
            if source.compact(actual) != source.compact(expected):
                return Comparison(span, equality, holes, actual, expected)
    return None


def match_equality(
    source: Source, span: Span, equality: Equality, template: str
) -> dict[str, Span] | None:
    for method in equality.methods:
        spelt = template.replace("METHOD", method)
        holes = templates.match(spelt, source.code, span)
        if not holes:
            continue
        # A third argument that is no string is a tolerance, or the value after a message.
        if "MESSAGE" in holes and source.code[holes["MESSAGE"].start] != '"':
            continue
        if "METHOD" in template:
            start = source.code.rindex(method, span.start, holes["EXPECTED"].start)
            holes["METHOD"] = Span(start, start + len(method))
        return holes
    return None


def with_attributes(source: Source, node: Node) -> Span:
    if node.parent.type == "decorated_definition":
        return span_of(node.parent)
    first = node
    while first.prev_sibling and first.prev_sibling.type == "attribute_item":
        first = first.prev_sibling
    return Span(first.start_byte, source.extent(node).end)


def last_block(node: Node) -> Node | None:
    """The block with which a declaration or a call ends."""
    inner = children(node)
    if not inner:
        return None
    is_wrapper = len(inner) == 1 and inner[0].type in ("statement_list", "block_body")
    if node.type in BLOCKS and not is_wrapper:
        return node
    return last_block(inner[-1])


def is_switched_off(source: Source, node: Node, span: Span) -> bool:
    """Whether the test, or the opening of a group around it, speaks of skipping."""
    openings = [
        re.split(
            r"\{|\bdo\b|:\n", source.code[group.start_byte : span.start], maxsplit=1
        )[0]
        for group in ancestors(node)[:-1]
        if group.type not in BLOCKS
    ]
    own = source.code[span.start : span.end]
    return any(ALREADY_OFF.search(code) for code in [own, *openings])


def read_suite(path: str, text: str, language: Language) -> Suite:
    source = Source(path, text, language.grammar)
    suite = Suite(source, language)
    head = re.compile(language.test_head)
    for node in source.find(language.test_nodes):
        span = with_attributes(source, node)
        found = head.match(text, span.start, span.end)
        block = last_block(node) if found else None
        if not found or not block or node.has_error or not source.stands_alone(span):
            continue
        if not is_switched_off(source, node, span):
            name = Span(*found.span(found.lastindex)) if found.lastindex else None
            statements = [source.extent(child) for child in children(block)]
            suite.tests.append(Test(suite, node, span, name, statements))
    return suite
