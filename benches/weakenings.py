#!/usr/bin/env python3
"""Weaken real tests mechanically, or edit them harmlessly, and count when `test-weakened` asks.

Each case is one edit, committed on top of a repository's HEAD in a scratch clone. Edits are
checked to parse, but are not compiled or run. "JavaScript" takes in TypeScript and JSX. Needs:

    pip install tree-sitter tree-sitter-{javascript,typescript,python,go,rust,java,kotlin,ruby,c-sharp,php}
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from mutation import harmless, weakening
from mutation.languages import LANGUAGES
from mutation.source import ENCODING, parse, syntax_errors
from mutation.suite import Change, Test, read_suite

MAX_FILES = 120
MAX_FILE_BYTES = 200_000
# A test with hundreds of assertions offers as many variants of an edit, each a copy of the file.
MAX_VARIANTS = 30
NOT_RUN = re.compile(r"(^|/)(vendor|node_modules|third[-_]party|testdata|fixtures?)/")


@dataclass(frozen=True)
class EditKind:
    variants: Callable[[Test], Iterator[Change]]
    weakens: bool

    @property
    def name(self) -> str:
        return self.variants.__name__.replace("_", "-")


KINDS = [
    *(EditKind(edit, weakens=True) for edit in weakening.EDITS),
    *(EditKind(edit, weakens=False) for edit in harmless.EDITS),
]


@dataclass(frozen=True)
class Case:
    kind: EditKind
    language: str
    change: Change


@dataclass(frozen=True)
class Outcome:
    repository: str
    language: str
    kind: EditKind
    asked: bool
    gap: bool


def git(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, check=True
    ).stdout


def sample_tests(clone: Path, rng: Random) -> list[Test]:
    """The tests of up to MAX_FILES files at HEAD."""
    # Rust keeps tests in any file, so look only at files that could assert something.
    search = ["grep", "-Ilz", "-iE", "assert|expect|should|testing|ava", "HEAD"]
    names = git(clone, *search).decode().split("\0")
    paths = [name.removeprefix("HEAD:") for name in names if not NOT_RUN.search(name)]
    rng.shuffle(paths)
    suites = (
        read_suite(path, text.decode(ENCODING), language).tests
        for path in paths
        for language in LANGUAGES
        if re.search(language.paths, path)
        if len(text := git(clone, "cat-file", "blob", f"HEAD:{path}")) <= MAX_FILE_BYTES
    )
    return [test for tests in islice(filter(None, suites), MAX_FILES) for test in tests]


def is_valid(test: Test, change: Change) -> bool:
    """Whether the change alters the file and adds no syntax error."""
    source = test.suite.source
    allowed = syntax_errors(source.root)
    texts = [text for text in change.values() if text is not None]
    return change != {source.path: source.text} and all(
        syntax_errors(parse(source.grammar, text)) <= allowed for text in texts
    )


def make_cases(kind: EditKind, tests: list[Test], rng: Random) -> Iterator[Case]:
    """At most one case for each test, in random order."""
    made: list[Change] = []
    for test in rng.sample(tests, len(tests)):
        variants = list(islice(kind.variants(test), MAX_VARIANTS))
        change = rng.choice(variants) if variants else None
        if change and change not in made and is_valid(test, change):
            made.append(change)
            yield Case(kind, test.suite.language.name, change)


def commit_all(clone: Path, cases: list[Case]) -> None:
    """Commit each case on top of HEAD, as refs/cases/INDEX."""
    base = git(clone, "rev-parse", "HEAD").decode().strip()
    stream = bytearray()
    for index, case in enumerate(cases):
        stream += (
            f"commit refs/cases/{index}\ncommitter Dev <dev@example.com> 0 +0000\n"
            f"data <<END\ntest: update a test\nEND\nfrom {base}\n"
        ).encode()
        for path, text in case.change.items():
            if text is None:
                stream += f"D {path}\n".encode()
            else:
                stream += f"M 100644 inline {path}\ndata {len(text)}\n".encode()
                stream += text.encode(ENCODING) + b"\n"
    git(clone, "fast-import", "--quiet", stdin=bytes(stream))


def judge(binary: Path, clone: Path, head: str) -> tuple[list[str], list[str]]:
    """The messages of Banister's asks, and of its gaps."""
    command = [str(binary), "-C", str(clone), "check", "--base", "HEAD", "--head", head]
    command += ["--only", "test-weakened", "--format", "json"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if not run.stdout:
        return [], [f"exit code {run.returncode}: {run.stderr.strip()}"]
    report = json.loads(run.stdout)
    asks = [each["message"] for each in report["findings"] if each["level"] == "ask"]
    return asks, [gap["message"] for gap in report["gaps"]]


def measure(repository: Path, options: argparse.Namespace) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        git(repository, "clone", "--quiet", "--shared", "--no-checkout", ".", scratch)
        tests = sample_tests(clone, Random(options.seed))
        if not tests:
            raise SystemExit(f"weakenings: found no tests in {repository}")
        cases: list[Case] = []
        for kind in KINDS:
            if not options.kind or kind.name in options.kind:
                # Each kind has its own stream, so `--kind` repeats the cases of a full run.
                rng = Random(f"{options.seed} {kind.name}")
                cases += islice(make_cases(kind, tests, rng), options.samples)
        commit_all(clone, cases)
        for index, case in enumerate(cases):
            head = f"refs/cases/{index}"
            asks, gaps = judge(options.binary.resolve(), clone, head)
            if options.list and (gaps or bool(asks) != case.kind.weakens):
                label = "gap" if gaps else "false alarm" if asks else "miss"
                print(f"=== {label}: {case.kind.name} in {repository.name}")
                diff = git(clone, "diff", "--no-ext-diff", "HEAD", head)
                print(*asks, *gaps, diff.decode(errors="replace"), sep="\n")
            yield Outcome(
                repository.name, case.language, case.kind, bool(asks), bool(gaps)
            )


def share_asked(outcomes: list[Outcome]) -> str:
    asked = sum(outcome.asked for outcome in outcomes)
    return f"{asked}/{len(outcomes)} {asked / len(outcomes):6.1%}" if outcomes else "-"


def print_table(
    title: str, outcomes: list[Outcome], row_of: Callable[[Outcome], str]
) -> None:
    rows = defaultdict(list)
    for outcome in outcomes:
        rows[row_of(outcome)].append(outcome)
    print(f"\n{title:<24}{'caught':>18}{'false alarms':>18}{'gaps':>6}")
    for name, row in [*rows.items(), ("all", outcomes)]:
        caught = share_asked([outcome for outcome in row if outcome.kind.weakens])
        alarms = share_asked([outcome for outcome in row if not outcome.kind.weakens])
        gaps = sum(outcome.gap for outcome in row)
        print(f"{name:<24}{caught:>18}{alarms:>18}{gaps:>6}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path, help="the banister executable")
    parser.add_argument("repositories", type=Path, nargs="+", help="left as they are")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--samples", type=int, default=10, help="cases of each kind in each repository"
    )
    parser.add_argument(
        "--kind",
        action="append",
        choices=[kind.name for kind in KINDS],
        help="make only this kind of edit; may be repeated",
    )
    parser.add_argument(
        "--list",
        action="store_true",
        help="print each miss, false alarm and gap with its diff",
    )
    options = parser.parse_args()
    try:
        outcomes = [
            outcome
            for repository in options.repositories
            for outcome in measure(repository.resolve(), options)
        ]
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"weakenings: {error}", file=sys.stderr)
        return 2
    by_kind = sorted(outcomes, key=lambda outcome: KINDS.index(outcome.kind))
    print_table("Kind", by_kind, lambda outcome: outcome.kind.name)
    print_table("Repository", outcomes, lambda outcome: outcome.repository)
    print_table("Language", outcomes, lambda outcome: outcome.language)
    return 0


if __name__ == "__main__":
    sys.exit(main())
