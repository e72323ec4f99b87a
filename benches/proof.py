#!/usr/bin/env python3
"""Run the proof on a repository's merged changes, and measure what it reports and what it costs.

Each change that touches both source and tests is checked out in a scratch clone. It is checked
three times. The first times the suite. The others reuse that pass, and so time `base-tests` alone
and the proof alone. Times are CPU seconds of all processes, with wall times beside them.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

CODE = re.compile(r"\.(py|[cm]?[jt]s|go|rs)$")
TEST = re.compile(r"(^|/)(tests?/|test_)|_test\.go$|\.(test|spec)\.")
NOT_PRODUCT = re.compile(r"^(docs?|examples?|scripts|benches)/|(^|/)setup\.py$|\.config\.")
FIX = re.compile(r"\bfix(e[sd])?\b", re.IGNORECASE)
FUNCTION = re.compile(r"\b(?:def|function|func)\s+(?:\([^)]*\)\s*)?(\w+)")
INLINE_TESTS = "#[cfg(test)]\nmod test"
STATE = "state"
RULES = "check-failed,vacuous-test,untested-change"

IDLE_PYTHON = """

def test_handles_the_reported_case():
    import contextlib

    import {module} as subject

    with contextlib.suppress(Exception):
        subject.{function}(1)
    assert subject.__name__ == "{module}"
"""
IDLE_JAVASCRIPT = """
describe("the reported case", () => {{
  {test}("is handled", async () => {{
    const subject = await import("{module}");
    try {{
      subject.{function}("a");
    }} catch {{}}
    const assert = await import("node:assert");
    assert.ok(Object.keys(subject).length > 0);
  }});
}});
"""
# A call must have the right types here, so it goes through a test that the base has.
IDLE_GO = """
func TestHandlesTheReportedCase(t *testing.T) {{
\tif !t.Run("as before", {test}) {{
\t\tt.Fatal("the case is not handled")
\t}}
}}
"""
IDLE_RUST = """
    #[test]
    fn handles_the_reported_case() {{
        assert!(std::panic::catch_unwind({test}).is_ok());
    }}
}}
"""


@dataclass(frozen=True)
class Change:
    commit: str
    subject: str
    sources: list[str]
    tests: list[str]


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0


@dataclass
class Outcome:
    commit: str
    subject: str
    left_out: str = ""
    suite: Cost = field(default_factory=Cost)
    added: Cost = field(default_factory=Cost)
    base_tests: Cost = field(default_factory=Cost)
    report: dict[str, Any] = field(default_factory=dict)
    peer: Cost | None = None
    peer_faults: int = 0

    def findings(self, rule: str) -> list[dict[str, Any]]:
        return [finding for finding in self.report["findings"] if finding["rule"] == rule]

    def count(self, name: str) -> int:
        return int((self.report.get("proof") or {}).get(name, 0))


def git(repository: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", str(repository), *arguments], text=True, errors="replace")


def timed(command: list[str], clone: Path) -> tuple[subprocess.CompletedProcess[str], Cost]:
    # With `CI` set, a pass is not reused.
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    environment["XDG_STATE_HOME"] = str(clone.parent / STATE)
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    process = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return process, Cost(cpu, time.monotonic() - started)


def changes(clone: Path) -> Iterator[Change]:
    """Newest first."""
    for commit in git(clone, "rev-list", "--first-parent", "--min-parents=1", "HEAD").split():
        paths = git(clone, "diff", "--name-only", "--diff-filter=d", f"{commit}^", commit).splitlines()
        code = [path for path in paths if CODE.search(path) and not NOT_PRODUCT.search(path)]
        sources = [path for path in code if not TEST.search(path)]
        tests = [path for path in code if TEST.search(path)]
        has_inline_tests = any(path.endswith(".rs") for path in sources) and "+    #[test]" in diff(clone, commit)
        if sources and (tests or has_inline_tests):
            subjects = git(clone, "log", "--no-merges", "--format=%s", f"{commit}^..{commit}").splitlines()
            yield Change(commit, "; ".join(subjects), sources, tests)


def diff(clone: Path, commit: str, *arguments: str) -> str:
    return git(clone, "diff", f"{commit}^", commit, *arguments)


def changed_lines(clone: Path, commit: str, path: str) -> list[range]:
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))?", diff(clone, commit, "-U0", "--", path), re.MULTILINE)
    return [range(int(start), int(start) + int(length or 1)) for start, length in hunks]


def idle_test(clone: Path, change: Change, test_file: str) -> str | None:
    """A test for the end of the file that calls the changed code, and passes with and without the change."""
    source = PurePosixPath(change.sources[0])
    last_line = changed_lines(clone, change.commit, str(source))[-1].start
    above = "\n".join((clone / source).read_text().splitlines()[:last_line])
    function = (FUNCTION.findall(above) or ["main"])[-1]
    tests = (clone / test_file).read_text()
    if source.suffix == ".py":
        module = ".".join(part for part in source.with_suffix("").parts if part not in ("src", "__init__"))
        return IDLE_PYTHON.format(module=module, function=function)
    if source.suffix == ".go":
        bodies = re.findall(r"^func (Test\w+)\(\w+ \*testing\.T\)(.*?)^}", tests, re.MULTILINE | re.DOTALL)
        naming = [name for name, body in bodies if function in body] or [name for name, _ in bodies]
        return IDLE_GO.format(test=naming[0]) if naming else None
    module = os.path.relpath(source, PurePosixPath(test_file).parent)
    return IDLE_JAVASCRIPT.format(test="it" if " it(" in tests else "test", module=module, function=function)


def restore_test_files(clone: Path, change: Change) -> None:
    base = f"{change.commit}^"
    edited = [path for path in git(clone, "diff", "--name-only", base, change.commit).splitlines() if TEST.search(path)]
    if edited:
        git(clone, "restore", f"--source={base}", "--staged", "--worktree", "--", *edited)


def add_idle_test(clone: Path, change: Change) -> bool:
    """False if there is no file for it."""
    old_tests = [path for path in base_files(clone, change) if TEST.search(path)]
    for path in [path for path in change.tests if path in old_tests] + old_tests:
        is_test_file = CODE.search(path) and re.search("test|spec", PurePosixPath(path).name) and "conftest" not in path
        if is_test_file and (test := idle_test(clone, change, path)):
            with (clone / path).open("a") as file:
                file.write(test)
            return True
    return False


def swap_inline_tests(clone: Path, change: Change) -> bool:
    """Puts back the tests at the end of each Rust source, and adds an idle one. False if none had a test."""
    has_idle_test, old_files = False, base_files(clone, change)
    for path in change.sources:
        before = git(clone, "show", f"{change.commit}^:{path}") if path in old_files else ""
        tests = "".join(before.partition(INLINE_TESTS)[1:])
        if not has_idle_test and (test := re.search(r"#\[test]\s+fn (\w+)", tests)):
            tests, has_idle_test = tests.rstrip().removesuffix("}") + IDLE_RUST.format(test=test[1]), True
        (clone / path).write_text((clone / path).read_text().partition(INLINE_TESTS)[0] + tests)
    return has_idle_test


def base_files(clone: Path, change: Change) -> list[str]:
    return git(clone, "ls-tree", "-r", "--name-only", f"{change.commit}^").splitlines()


def commit_with_idle_test(clone: Path, change: Change) -> bool:
    restore_test_files(clone, change)
    add = swap_inline_tests if change.sources[0].endswith(".rs") else add_idle_test
    if not add(clone, change):
        return False
    git(clone, "reset", "--quiet", "--soft", f"{change.commit}^")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    # The proof reads each subject by itself.
    for subject in change.subject.split("; "):
        git(clone, *identity, "commit", "--quiet", "--all", "--allow-empty", "--no-verify", "--message", subject)
    return True


def run_cargo_mutants(clone: Path, change: Change, command: str) -> tuple[Cost, int] | None:
    patch = clone.parent / "change.diff"
    patch.write_text(diff(clone, change.commit))
    options = ["--in-diff", str(patch), "--output", str(clone.parent)]
    options += [f"--cargo-arg={argument}" for argument in command.split()[2:]]
    process, cost = timed(["cargo", "mutants", *options], clone)
    # 2 is for missed faults, and 3 for faults that hung.
    if process.returncode not in (0, 2, 3):
        return None
    tested = re.search(r"(\d+) mutants? tested", process.stdout)
    return cost, int(tested[1]) if tested else 0


def run_stryker(clone: Path, change: Change, command: str) -> tuple[Cost, int] | None:
    ranges = [
        f"{path}:{lines.start}-{lines[-1]}"
        for path in change.sources
        for lines in changed_lines(clone, change.commit, path)
        if lines
    ]
    runner = "mocha" if "mocha" in command else "vitest"
    options = ["--testRunner", runner, "--concurrency", "1", "--reporters", "clear-text"]
    process, cost = timed(["node_modules/.bin/stryker", "run", *options, "--mutate", ",".join(ranges)], clone)
    tested = re.search(r"with (\d+) mutant", process.stdout)
    return (cost, int(tested[1])) if tested and process.returncode == 0 else None


PEERS = {"cargo-mutants": run_cargo_mutants, "stryker": run_stryker}


def measure(clone: Path, change: Change, options: argparse.Namespace) -> Outcome:
    outcome = Outcome(change.commit[:8], change.subject)
    git(clone, "checkout", "--quiet", "--force", "--detach", change.commit)
    git(clone, "clean", "--quiet", "--force", "-d")
    # A later change may have run its base, which is this change.
    shutil.rmtree(clone.parent / STATE / "banister" / "results", ignore_errors=True)
    if options.peer:
        # The peers start from a new copy too.
        shutil.rmtree(clone.parent / STATE, ignore_errors=True)
    if options.idle and not commit_with_idle_test(clone, change):
        outcome.left_out = "no test file can take an idle test"
        return outcome
    subprocess.run(options.setup, shell=True, cwd=clone, check=True)
    check = [str(options.banister.resolve()), "check", "--base", f"{change.commit}^", "--run", options.command]
    check += ["--format", "json", "--only"]
    # This rule does nothing without `--prove`, so the suite runs once and nothing else does.
    process, outcome.suite = timed([*check, "base-tests"], clone)
    outcome.report = json.loads(process.stdout)
    if process.returncode != 0:
        outcome.left_out = "its suite does not pass here"
        return outcome
    if not options.idle and not options.peer:
        _, outcome.base_tests = timed([*check, "base-tests", "--prove"], clone)
    process, outcome.added = timed([*check, "vacuous-test" if options.idle else RULES, "--prove"], clone)
    outcome.report = json.loads(process.stdout)
    if options.peer:
        outcome.peer, outcome.peer_faults = PEERS[options.peer](clone, change, options.command) or (None, 0)
    return outcome


def describe(outcome: Outcome) -> None:
    print(f"{outcome.commit} {outcome.subject[:90]}")
    if outcome.left_out:
        print(f"  left out: {outcome.left_out}", flush=True)
        return
    print(f"  suite {outcome.suite.cpu:.1f} s, added {outcome.added.cpu:.1f} s, {outcome.report.get('proof')}")
    if outcome.peer:
        print(f"  peer {outcome.peer.cpu:.1f} s, {outcome.peer_faults} faults")
    for finding in outcome.report["findings"]:
        print(f"  {finding['rule']} {finding.get('path')}:{finding.get('line')} {finding['message']}")
    print(f"  gaps: {outcome.report['gaps']}\n" if outcome.report.get("gaps") else "", end="", flush=True)


def summarise(outcomes: list[Outcome]) -> None:
    proven = [outcome for outcome in outcomes if not outcome.left_out]
    print(f"\n{len(proven)} changes, and {len(outcomes) - len(proven)} left out")
    if not proven:
        return
    print(f"with vacuous-test: {sum(bool(outcome.findings('vacuous-test')) for outcome in proven)}")
    print(f"untested-change: {sum(len(outcome.findings('untested-change')) for outcome in proven)}")
    print(f"faults: {sum(outcome.count('mutants') for outcome in proven)}")
    print(f"median suite: {statistics.median(outcome.suite.cpu for outcome in proven):.1f} s")
    cpu = statistics.median(outcome.added.cpu / outcome.suite.cpu for outcome in proven)
    wall = statistics.median(outcome.added.wall / outcome.suite.wall for outcome in proven)
    print(f"median added time: {cpu:.1f} runs of the suite ({wall:.1f} by the wall clock)")
    if any(outcome.base_tests.cpu for outcome in proven):
        both = statistics.median((outcome.added.cpu + outcome.base_tests.cpu) / outcome.suite.cpu for outcome in proven)
        print(f"with base-tests: {both:.1f} runs")
    compared = [(outcome, outcome.peer) for outcome in proven if outcome.peer]
    if compared:
        own_time = sum(outcome.added.cpu for outcome, _ in compared)
        own_faults = sum(outcome.count("mutants") for outcome, _ in compared)
        peer_time = sum(peer.cpu for _, peer in compared)
        peer_faults = sum(outcome.peer_faults for outcome, _ in compared)
        sooner = statistics.median(peer.cpu / outcome.added.cpu for outcome, peer in compared)
        print(f"on the {len(compared)} that the peer finished: {own_faults} faults in {own_time:.0f} s", end=", ")
        print(f"against {peer_faults} in {peer_time:.0f} s; median {sooner:.1f} times sooner")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banister", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("command", help="runs the tests")
    parser.add_argument("--setup", default="true", help="installs each change's dependencies, and is not timed")
    parser.add_argument("--changes", type=int, default=30, help="how many to prove, besides those left out")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to pass over")
    parser.add_argument("--idle", action="store_true", help="take the fixes, with their tests swapped for an idle one")
    parser.add_argument("--peer", choices=PEERS, help="also time this tool on the changed lines")
    parser.add_argument("--log", type=Path, help="append each outcome to this file, as a line of JSON")
    options = parser.parse_args()

    outcomes: list[Outcome] = []
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder) / "project"
        git(Path(), "clone", "--quiet", "--shared", str(options.repository), str(clone))
        for change in islice(changes(clone), options.skip, None):
            if options.idle and not FIX.search(change.subject):
                continue
            outcomes.append(measure(clone, change, options))
            describe(outcomes[-1])
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps(asdict(outcomes[-1])), file=log)
            if sum(not outcome.left_out for outcome in outcomes) == options.changes:
                break
    summarise(outcomes)


if __name__ == "__main__":
    main()
