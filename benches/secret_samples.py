#!/usr/bin/env python3
"""Measure how many of other scanners' rule samples are found, once refilled with random characters.

Takes folders of rules in the YAML form of Nosey Parker and kingfisher 1.x, and needs the packages pyyaml and regex.
A rule's own pattern only says where a sample's value is, and which of its characters are fixed. Rules that their
scanner marks as a hash, an id or a helper are left out. Providers are split in two by a hash of their name: `--show` lists the
misses of the half for tuning, and never those of the half that is reported.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import re
import string
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import regex  # type: ignore[import-untyped,import-not-found,unused-ignore]
import yaml  # type: ignore[import-untyped,import-not-found,unused-ignore]
from corpus.values import BASE62, digits
from scanners import commit, flagged_by_banister, flagged_by_kingfisher

TELLING_NAME = re.compile("key|token|secret|pass|pwd|auth|cred|bearer", re.IGNORECASE)
GROUPS = ["as written", "written with no telling name", "value alone"]


@dataclass(frozen=True)
class Sample:
    rule: str
    text: str
    groups: tuple[str, ...]


def value_span(pattern: regex.Pattern[str], text: str) -> tuple[int, int] | None:
    """Of the longest group, or else of the whole match."""
    found = pattern.search(text)
    if not found:
        return None
    spans = [found.span(group) for group in range(1, pattern.groups + 1) if found.group(group)]
    return max(spans or [found.span()], key=lambda span: span[1] - span[0])


def alphabet_of(run: str) -> str:
    for alphabet in (string.digits, "0123456789abcdef", "0123456789ABCDEF"):
        if set(run) <= set(alphabet):
            return alphabet
    classes = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
    return "".join(letters for letters in classes if set(run) & set(letters))


def encodes_text(run: str) -> bool:
    start = run[: len(run) // 4 * 4][:24]
    return len(start) >= 16 and all(chr(byte) in string.printable for byte in base64.b64decode(start))


def refill(pattern: regex.Pattern[str], text: str, span: tuple[int, int], rng: Random) -> str:
    """Redraw each character of the value that the rule lets vary. Short words and encoded text are structure."""
    for run in re.compile(r"[A-Za-z0-9]{8,}|\b[0-9a-f]{4}\b").finditer(text, *span):
        if encodes_text(run[0]):
            continue
        alphabet = alphabet_of(run[0])
        for at in range(*run.span()):
            redrawn = text[:at] + rng.choice(alphabet) + text[at + 1 :]
            if value_span(pattern, redrawn) == span:
                text = redrawn
    text = re.sub(r"(ATATT3[\w=-]{150,})\w{8}", lambda token: f"{token[1]}{zlib.crc32(token[1].encode()):08X}", text)
    return re.sub(r"\b((?:gh[pousr]|npm)_)([A-Za-z0-9]{30})[A-Za-z0-9]{6}\b", with_checksum, text)


def with_checksum(token: re.Match[str]) -> str:
    return token[1] + token[2] + digits(zlib.crc32(token[2].encode()), BASE62, 6)


def is_reported(file: Path) -> bool:
    return hashlib.sha256(file.stem[:4].lower().encode()).digest()[0] % 2 == 1


def samples(files: list[Path], rng: Random) -> Iterator[Sample]:
    rules = (rule for file in files for rule in yaml.safe_load(file.read_text(encoding="utf-8"))["rules"])
    for rule in rules:
        labels = rule.get("categories", ["secret"])
        if not rule.get("visible", True) or "hashed" in labels or "identifier" in labels and "secret" not in labels:
            continue
        pattern = regex.compile(rule["pattern"])
        for text in map(str, rule["examples"]):
            span = value_span(pattern, text)
            if span is None:
                yield Sample(rule["name"], text, (GROUPS[0],))
                continue
            text = refill(pattern, text, span, rng)
            is_named = TELLING_NAME.search(text[: span[0]] + " " + text[span[1] :])
            yield Sample(rule["name"], text, tuple(GROUPS[: 1 if is_named else 2]))
            alone = f'x = "{text[span[0] : span[1]]}"'
            if pattern.search(alone):
                yield Sample(rule["name"], alone, (GROUPS[2],))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banister", help="the program to measure")
    parser.add_argument("rules", type=Path, nargs="+", help="a folder of one scanner's rules")
    parser.add_argument("--kingfisher", help="also measure this kingfisher program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="measure the half for tuning, and list its misses")
    options = parser.parse_args()
    for folder in options.rules:
        files = [file for file in sorted(folder.glob("*.yml")) if is_reported(file) != options.show]
        cases = list(samples(files, Random(options.seed)))
        with tempfile.TemporaryDirectory() as scratch:
            commit(Path(scratch), [("notes.txt", f"{case.text}\n".encode()) for case in cases])
            flagged = {"banister": flagged_by_banister(options.banister, Path(scratch))}
            if options.kingfisher:
                flagged["kingfisher"] = flagged_by_kingfisher(options.kingfisher, Path(scratch))
        print(folder)
        for group in GROUPS:
            members = {index for index, case in enumerate(cases) if group in case.groups}
            shares = [f"{tool} {len(members & found) / len(members):.1%}" for tool, found in flagged.items()]
            print(f"  {group}, of {len(members)}: {', '.join(shares)}")
        for index, case in enumerate(cases):
            if options.show and index not in flagged["banister"]:
                print(f"    missed: {case.rule}: {' '.join(case.text.split())[:170]}")


if __name__ == "__main__":
    main()
