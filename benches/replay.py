#!/usr/bin/env python3
"""Replay the last changes of real repositories, and count those on which each rule speaks.

A change is a first-parent commit C, judged as `banister check --base C^ --head C`. Every ask,
gap and error is printed under its commit, so that it can be read with `git show`.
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
class Row:
    """One row of the table. A finding without a path is about the change as a whole."""

    rule: str
    level: str
    about: str


GAP = Row("(gap)", "-", "change")
ANY_ASK = Row("(any rule)", "ask", "change")
ERROR = Row("(error)", "-", "change")


@dataclass(frozen=True)
class Remark:
    row: Row
    text: str


def changes(repository: Path, count: int) -> dict[str, str]:
    """Return the newest first-parent commits that have a parent, with their subjects."""
    selection = ["--first-parent", "--min-parents=1", f"--max-count={count}", "HEAD"]
    command = ["git", "-C", str(repository), "log", "-z", "--format=%H %s", *selection]
    log = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    entries = log.decode(errors="replace").split("\0")[:-1]
    return dict(entry.split(" ", 1) for entry in entries)


def judge(command: list[str], commit: str) -> list[Remark]:
    """Return everything that Banister says about one change."""
    command = [*command, "--base", f"{commit}^", "--head", commit, "--format", "json"]
    run = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    try:
        report = json.loads(run.stdout)
    except json.JSONDecodeError:
        return [Remark(ERROR, run.stderr.strip())]
    remarks = [Remark(GAP, gap["message"]) for gap in report.get("gaps", [])]
    for finding in report["findings"]:
        path = finding.get("path")
        row = Row(finding["rule"], finding["level"], "file" if path else "change")
        place = ":".join(str(part) for part in (path, finding.get("line")) if part)
        remarks.append(Remark(row, f"{place} {finding['message']}".strip()))
    return remarks


def replay(repository: Path, options: argparse.Namespace) -> list[set[Row]]:
    """Print what there is to read in one repository, and return each change's rows."""
    command = [str(options.binary.resolve()), "-C", str(repository), "check"]
    if options.only:
        command += ["--only", options.only]
    else:
        # A repository's own policy could name commands, and a replay must not run them.
        command += ["--skip", "check-failed,base-tests,uncovered-lines"]
    print(f"\n{repository}")
    judged = []
    for commit, subject in changes(repository, options.count).items():
        remarks = judge(command, commit)
        rows = {remark.row for remark in remarks}
        if any(row.level == "ask" for row in rows):
            rows.add(ANY_ASK)
        judged.append(rows)
        listed = [remark for remark in remarks if is_listed(remark.row, options.list)]
        if listed:
            print(f"    {commit[:12]} {subject}")
        for remark in listed:
            print(f"        {remark.row.level} {remark.row.rule}: {remark.text}")
    return judged


def is_listed(row: Row, rules: list[str]) -> bool:
    return row.level == "ask" or row in (GAP, ERROR) or row.rule in rules


def print_shares(judged: list[set[Row]]) -> None:
    totals = Counter(row for rows in judged for row in rows)
    print(f"  Of {len(judged)} changes:")
    for row in sorted({ANY_ASK, *totals}):
        share = totals[row] / max(len(judged), 1)
        label = f"{row.rule:<20} {row.level:<5} {row.about:<7}"
        print(f"  {label} {totals[row]:>4} {share:>7.1%}", flush=True)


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
        help="also print this rule's findings at other levels",
    )
    options = parser.parse_args()
    everything: list[set[Row]] = []
    try:
        for repository in options.repositories:
            judged = replay(repository, options)
            print_shares(judged)
            everything += judged
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"replay: {error}", file=sys.stderr)
        return 2
    if len(options.repositories) > 1:
        print("\nAll repositories")
        print_shares(everything)
    return 2 if any(ERROR in rows for rows in everything) else 0


if __name__ == "__main__":
    sys.exit(main())
