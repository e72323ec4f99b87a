"""A parsed source file, and edits to its text."""

from __future__ import annotations

import importlib
import re
from dataclasses import dataclass
from functools import cache

import tree_sitter  # type: ignore[import-not-found]
from tree_sitter import Node

# One character to a byte, so that tree-sitter's offsets index the text.
ENCODING = "latin-1"
STRINGS = (
    "string",
    "template_string",
    "regex",
    "jsx_text",
    "string_literal",
    "raw_string_literal",
    "interpreted_string_literal",
    "verbatim_string_literal",
    "multiline_string_literal",
    "interpolated_string_expression",
    "encapsed_string",
    "char_literal",
    "character_literal",
    "rune_literal",
    "heredoc",
    "nowdoc",
    "heredoc_body",
)
COMMENTS = ("comment", "line_comment", "block_comment")


@dataclass(frozen=True)
class Grammar:
    package: str
    function: str = "language"


@dataclass(frozen=True, order=True)
class Span:
    start: int
    end: int

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, order=True)
class Edit:
    span: Span
    text: str


def insert(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def ancestors(node: Node) -> list[Node]:
    return [node.parent, *ancestors(node.parent)] if node.parent else []


def children(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


@cache
def load(grammar: Grammar) -> tree_sitter.Language:
    package = importlib.import_module(grammar.package)
    return tree_sitter.Language(getattr(package, grammar.function)())


@cache
def query(grammar: Grammar, types: tuple[str, ...]) -> tree_sitter.Query | None:
    """Ask for those of the node types that the grammar has."""
    language = load(grammar)
    known = [f"({name})" for name in types if language.id_for_node_kind(name, True)]
    return tree_sitter.Query(language, f"[{' '.join(known)}] @node") if known else None


def parse(grammar: Grammar, text: str) -> Node:
    return tree_sitter.Parser(load(grammar)).parse(text.encode(ENCODING)).root_node


def syntax_errors(node: Node) -> int:
    if not node.has_error:
        return 0
    return max(1, node.is_error + sum(map(syntax_errors, node.children)))


class Source:
    """`code` is `text` with each string filled with quotes and each comment with spaces."""

    def __init__(self, path: str, text: str, grammar: Grammar) -> None:
        self.path = path
        self.text = text
        self.grammar = grammar
        self.root = parse(grammar, text)
        self.strings = [span_of(node) for node in self.find(STRINGS)]
        code = bytearray(text, ENCODING)
        for node in self.find(COMMENTS):
            code[node.start_byte : node.end_byte] = b" " * len(node.text)
        for span in self.strings:
            code[span.start : span.end] = b'"' * (span.end - span.start)
        self.code = code.decode(ENCODING)
        self.heredocs = list(
            zip(self.find(("heredoc_beginning",)), self.find(("heredoc_body",)))
        )

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def find(self, types: tuple[str, ...]) -> list[Node]:
        wanted = query(self.grammar, types)
        found = tree_sitter.QueryCursor(wanted).captures(self.root) if wanted else {}
        return sorted(found.get("node", []), key=lambda node: node.start_byte)

    def extent(self, node: Node) -> Span:
        """A node's span with its Ruby heredocs, whose text lies outside the node."""
        span = span_of(node)
        ends = [
            body.end_byte
            for marker, body in self.heredocs
            if span.start <= marker.start_byte < span.end
        ]
        return Span(span.start, max([span.end, *ends]))

    def lines(self, span: Span) -> Span:
        end = self.text.find("\n", span.end) + 1 or len(self.text)
        return Span(self.text.rfind("\n", 0, span.start) + 1, end)

    def indent(self, span: Span) -> str:
        return self.text[self.lines(span).start : span.start]

    def stands_alone(self, span: Span) -> bool:
        """Whether no other code shares the span's lines."""
        after = self.code[span.end : self.lines(span).end]
        return not (self.indent(span) + after).strip()

    def compact(self, span: Span) -> str:
        return re.sub(r"\s+", "", self[span])

    def edited(self, edits: list[Edit], within: Span | None = None) -> str:
        """The text of the file, or of a part of it, after edits that do not overlap."""
        within = within or Span(0, len(self.text))
        pieces, position = [], within.start
        for edit in sorted(edits):
            pieces += [self.text[position : edit.span.start], edit.text]
            position = edit.span.end
        return "".join([*pieces, self.text[position : within.end]])
