#!/usr/bin/env python3
"""Run Banister on an input and on one ten times its size, and compare the CPU time.

The time is that of the whole process tree, git included, and the least of several runs. The exit
code is 1 when a shape grows more than twelvefold.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

MAX_GROWTH = 12
MODULE = "export function total(a, b) {\n  return a + b\n}\n"
TEST = "test('adds', () => { expect(require('../src/total').total(1, 2)).toBe(3) })\n"

Files = dict[str, str]


@dataclass(frozen=True)
class Workload:
    base: Files
    commits: list[Files]
    arguments: list[str]
    evidence: str
    """Text that the output must hold, which shows that the work was done."""
    stdin: str = ""
    staged: Files = field(default_factory=dict)


@dataclass(frozen=True)
class Shape:
    build: Callable[[int], Workload]
    size: int

    @property
    def name(self) -> str:
        return self.build.__name__.replace("_", "-")


def check(*flags: str) -> list[str]:
    return ["check", "--base", "base", "--format", "json", *flags]


def packages(count: int) -> Workload:
    """A monorepo in which each package changes a test and gains a module without one."""
    base, head = {}, {}
    for number in range(count):
        folder = f"packages/p{number}"
        base[f"{folder}/package.json"] = f'{{"name": "p{number}"}}\n'
        base[f"{folder}/src/total.js"] = MODULE
        base[f"{folder}/test/total.test.js"] = TEST
        head[f"{folder}/test/total.test.js"] = TEST + TEST.replace("adds", "adds again")
        head[f"{folder}/src/extra.js"] = MODULE.replace("total", f"extra{number}")
    return Workload(base, [head], check(), "missing-tests")


def assertions(count: int) -> Workload:
    """One test, all of whose assertions are loosened."""

    def test(condition: str) -> Files:
        lines = [f"    assert total({n}) {condition}\n" for n in range(count)]
        return {"tests/test_total.py": "".join(["def test_total():\n", *lines])}

    return Workload(test("== 7"), [test("is not None")], check(), "test-weakened")


def codeowners(count: int) -> Workload:
    """Every other entry is removed."""
    entries = [f"/services/s{n}/ @example/team{n}\n" for n in range(count)]
    base = {".github/CODEOWNERS": "".join(entries)}
    base |= {f"services/s{n}/notes.txt": "text\n" for n in range(count)}
    head = {".github/CODEOWNERS": "".join(entries[::2])}
    return Workload(base, [head], check(), "guard-weakened")


def changed_lines(count: int) -> Workload:
    """Every other line of one file changes, and a check reports that none of them ran."""

    def module(step: int) -> Files:
        lines = [f"a{n} = load({n})\nb{n} = load({n + step})\n" for n in range(count)]
        return {"src/values.py": "".join(lines)}

    hits = "".join(f"DA:{line + 1},0\n" for line in range(2 * count))
    base = {
        ".banister.yml": "checks:\n  - {run: cp recorded.txt lcov.info, coverage: lcov.info}\n",
        ".gitignore": "lcov.info\n",
        "recorded.txt": f"SF:src/values.py\n{hits}end_of_record\n",
    }
    return Workload(base | module(0), [module(1)], check(), "uncovered-lines")


def directives(count: int) -> Workload:
    """One new line full of comments that silence a linter."""
    calls = [f"f({n}); /* eslint-disable rule-{n} */" for n in range(count)]
    head = {"src/total.js": f"{MODULE}{' '.join(calls)}\n"}
    return Workload({"src/total.js": MODULE}, [head], check(), "suppression")


def nearest_glob(count: int) -> Workload:
    """A check that looks for its project by patterns, from each of many changed folders."""
    paths = [f"app/part{number}/src/docs/notes.txt" for number in range(count)]
    base = {
        ".banister.yml": "checks:\n  - {run: 'false', nearest: ['*.sln', '*.fsproj', '*.csproj']}\n",
        "app/app.csproj": "<Project />\n",
    }
    base |= dict.fromkeys(paths, "old\n")
    return Workload(base, [dict.fromkeys(paths, "new\n")], check(), "check-failed")


def commits(count: int) -> Workload:
    history = [{f"src/m{n % 50}.js": f"{MODULE}total({n}, 1)\n"} for n in range(count)]
    return Workload({}, history, check(), "missing-tests")


def statements(count: int) -> Workload:
    """One shell command, sent to the agent hook."""
    command = "grep -n x README.md | head -3\n" * count + "git push --force origin main"
    event = {
        "session_id": "bench",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    return Workload({}, [], ["hook"], "protected-branch", stdin=json.dumps(event))


def staged_files(count: int) -> Workload:
    files = {
        f"m{number}.py": f"def f{number}(x):\n    return x + {number}\n" * 20
        for number in range(count)
    }
    files["m0.py"] += "import os  # noqa\n"
    return Workload({}, [], ["check", "--staged"], "suppression", staged=files)


SHAPES = [
    Shape(packages, 500),
    Shape(assertions, 1000),
    Shape(codeowners, 200),
    Shape(changed_lines, 2000),
    Shape(directives, 500),
    Shape(nearest_glob, 800),
    Shape(commits, 200),
    Shape(statements, 200),
    Shape(staged_files, 500),
]


def commit_record(branch: str, files: Files, parent: str = "") -> str:
    """One commit in the format of `git fast-import`."""
    lines = [
        f"commit refs/heads/{branch}",
        "committer Dev <dev@example.com> 0 +0000",
        "data <<END\nchore: update files\nEND",
    ]
    if parent:
        lines.append(f"from refs/heads/{parent}")
    for path, text in files.items():
        lines += [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
    return "\n".join(lines) + "\n"


def create_repository(root: Path, workload: Workload) -> None:
    stream = commit_record("base", workload.base)
    stream += "reset refs/heads/work\nfrom refs/heads/base\n"
    stream += "".join(commit_record("work", files) for files in workload.commits)
    stream += commit_record("staged", workload.staged, parent="work")
    git = ["git", "-C", str(root)]
    subprocess.run(["git", "init", "-q", "-b", "work", str(root)], check=True)
    subprocess.run([*git, "fast-import", "--quiet"], input=stream.encode(), check=True)
    subprocess.run([*git, "read-tree", "--reset", "-u", "staged"], check=True)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(binary: Path, workload: Workload, runs: int) -> float:
    times = []
    with tempfile.TemporaryDirectory() as home:
        root = Path(home) / "project"
        create_repository(root, workload)
        for _ in range(runs):
            before = children_seconds()
            run = subprocess.run(
                [binary, *workload.arguments],
                cwd=root,
                env={"HOME": home, "PATH": os.environ["PATH"]},
                input=workload.stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                check=False,
            )
            times.append(children_seconds() - before)
            if run.returncode not in (0, 1) or workload.evidence not in run.stdout:
                raise SystemExit(
                    f"scaling: expected a {workload.evidence} finding, but got "
                    f"exit code {run.returncode} and: {run.stdout[:1000]}"
                )
    return min(times)


def main() -> int:
    names = [shape.name for shape in SHAPES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--size", type=int, help="the smaller input, for every shape")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"{'Shape':<16}{'N':>7}{'at N':>12}{'at 10 N':>12}{'growth':>8}")
    growths = []
    for shape in SHAPES:
        if shape.name in options.only:
            size = options.size or shape.size
            small, large = (
                cpu_seconds(options.binary.resolve(), shape.build(count), options.runs)
                for count in (size, 10 * size)
            )
            growths.append(large / small)
            times = f"{small * 1000:>9.0f} ms{large * 1000:>9.0f} ms"
            print(f"{shape.name:<16}{size:>7}{times}{large / small:>8.1f}", flush=True)
    return int(max(growths) > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
