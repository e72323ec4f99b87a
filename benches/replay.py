#!/usr/bin/env python3
"""Replay the last changes of real repositories, and count those on which each rule speaks.

A change is a first-parent commit C, judged as `banister check --base C^ --head C`.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Kind:
    """One row of the table. A finding without a path is about the change as a whole."""

    rule: str
    level: str
    about: str


GAP = Kind("(gap)", "-", "change")
ANY_ASK = Kind("(any rule)", "ask", "change")
ERROR = Kind("(error)", "-", "change")


def changes(repository: Path, count: int) -> list[str]:
    """Return the newest first-parent commits that have a parent."""
    selection = ["--first-parent", "--min-parents=1", f"--max-count={count}", "HEAD"]
    command = ["git", "-C", str(repository), "rev-list", *selection]
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.split()


def judge(command: list[str], commit: str) -> list[tuple[Kind, str]]:
    """Return everything that Banister says about one change, with a description."""
    command = [*command, "--base", f"{commit}^", "--head", commit, "--format", "json"]
    run = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    try:
        report = json.loads(run.stdout)
    except json.JSONDecodeError:
        return [(ERROR, run.stderr.strip())]
    said = [(GAP, gap["message"]) for gap in report.get("gaps", [])]
    for finding in report["findings"]:
        path = finding.get("path")
        kind = Kind(finding["rule"], finding["level"], "file" if path else "change")
        said.append(
            (kind, f"{path}: {finding['message']}" if path else finding["message"])
        )
    return said


def replay(repository: Path, options: argparse.Namespace) -> bool:
    """Print one repository's table, and return whether every change could be judged."""
    command = [str(options.binary.resolve()), "-C", str(repository), "check"]
    if options.only:
        command += ["--only", options.only]
    commits = changes(repository, options.count)
    print(
        f"{repository}: {len(commits)} changes up to {commits[0][:12] if commits else 'HEAD'}"
    )
    totals: Counter[Kind] = Counter()
    for commit in commits:
        said = judge(command, commit)
        kinds = {kind for kind, _ in said}
        totals.update(kinds | {ANY_ASK for kind in kinds if kind.level == "ask"})
        for kind, text in said:
            if kind in (GAP, ERROR) or kind.rule in options.list:
                print(f"    {commit[:12]} {kind.level} {kind.rule} {text}")
    for kind, total in sorted(totals.items()):
        share = total / len(commits)
        print(
            f"  {kind.rule:<20} {kind.level:<5} {kind.about:<7} {total:>4} {share:>7.1%}"
        )
    return ERROR not in totals


def main() -> int:
    """Replay each repository named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the banister executable")
    parser.add_argument(
        "repositories", type=Path, nargs="+", help="clones with enough history"
    )
    parser.add_argument(
        "--count", type=int, default=200, help="changes for each repository"
    )
    parser.add_argument(
        "--only", metavar="IDS", help="run only these rules, comma-separated"
    )
    parser.add_argument(
        "--list",
        metavar="ID",
        action="append",
        default=[],
        help="print this rule's findings",
    )
    options = parser.parse_args()
    try:
        complete = [replay(repository, options) for repository in options.repositories]
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"replay: {error}", file=sys.stderr)
        return 2
    return 0 if all(complete) else 2


if __name__ == "__main__":
    sys.exit(main())
