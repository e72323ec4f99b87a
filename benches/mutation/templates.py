"""Code with holes, such as `assertEquals(EXPECTED, ACTUAL)`, to match and to fill in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from .source import Span

HOLE = re.compile(r"(ACTUAL|EXPECTED|MESSAGE|METHOD|OWNER|SETUP|BODY|NAME|VALUE)")
# These take any balanced text. The other holes take one operand.
STATEMENT_HOLES = ("SETUP", "BODY")
END_OF_OPERAND = re.compile(r"[,;]|&&|\|\||[=!]=|\s(and|or|if|unless)\s")


def fill(template: str, **holes: str) -> str:
    return HOLE.sub(lambda hole: holes[hole[0]], template)


@cache
def literal(piece: str) -> re.Pattern[str]:
    """Match a template's fixed text with any spacing, and with a trailing comma."""
    tokens = re.findall(r"\w+|\S", piece)
    patterns = [
        r"(?:,\s*)?\)" if token == ")" else re.escape(token) for token in tokens
    ]
    whole_words = [rf"\b{p}\b" if p.isidentifier() else p for p in patterns]
    return re.compile(r"\s*".join(["", *whole_words, ""]))


def hole_ends(code: str, hole: str, span: Span) -> Iterator[int]:
    """Each offset at which a hole that starts with the span could end."""
    depth = 0
    for offset in range(span.start, span.end):
        depth += (code[offset] in "([{") - (code[offset] in ")]}")
        is_operand = depth == 0 and hole not in STATEMENT_HOLES
        if depth < 0 or (is_operand and END_OF_OPERAND.match(code, offset)):
            return
        if depth == 0 and not code[offset].isspace():
            yield offset + 1


def match_pieces(pieces: list[str], code: str, span: Span) -> dict[str, Span] | None:
    fixed = literal(pieces[0]).match(code, span.start, span.end)
    if not fixed:
        return None
    if len(pieces) == 1:
        return None if code[fixed.end() : span.end].strip("; ") else {}
    for end in hole_ends(code, pieces[1], Span(fixed.end(), span.end)):
        rest = match_pieces(pieces[2:], code, Span(end, span.end))
        if rest is not None:
            return {pieces[1]: Span(fixed.end(), end), **rest}
    return None


def match(template: str, code: str, span: Span) -> dict[str, Span] | None:
    """Where each hole lies, if the whole span has the template's shape."""
    return match_pieces(HOLE.split(template), code, span)
