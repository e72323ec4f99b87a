#!/usr/bin/env python3
"""Whole-process medians, peak memory and ratios, for Banister and its peers side by side.

Programs that are compared take turns, so that a busy machine slows them alike. Needs Linux, git,
rustc and GNU time. Peers are taken from the PATH, and a missing one is reported as such.
"""

import argparse
import json
import os
import secrets
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

POLICY = "version: 1\nrules: {force-push: deny}\nchecks:\n  - {name: test, run: npm test, when: [stop, push]}\n"
COMMAND = "git diff main --name-only | grep -E '\\.(md|ts)$' | head -20"
KINGFISHER = ["kingfisher", "scan", ".", "--no-validate", "--no-update-check", "--quiet"]


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float


@dataclass(frozen=True)
class Program:
    name: str
    argv: list[str]
    stdin: Path = Path(os.devnull)
    exit_codes: tuple[int, ...] = (0,)
    before: Callable[[], None] = lambda: None
    """Runs before each timed run, and is not timed."""

    def seconds(self) -> Seconds:
        self.before()
        path = shutil.which(self.argv[0]) or self.argv[0]
        with self.stdin.open("rb") as stdin, open(os.devnull, "wb") as null:
            streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), fd) for fd, file in enumerate([stdin, null, null])]
            environment = dict(os.environb)
            start = time.perf_counter()
            _, status, usage = os.wait4(os.posix_spawn(path, self.argv, environment, file_actions=streams), 0)
            elapsed = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in self.exit_codes:
            raise SystemExit(f"{self.argv} exited with {os.waitstatus_to_exitcode(status)}")
        return Seconds(elapsed, usage.ru_utime + usage.ru_stime)

    def megabytes(self) -> float:
        """Of the largest process, git's included."""
        with self.stdin.open("rb") as stdin:
            done = subprocess.run(["/usr/bin/time", "-f", "%M", *self.argv], stdin=stdin, capture_output=True, check=False)
        return int(done.stderr.split()[-1]) / 1024


def compare(title: str, runs: int, ours: Program, *others: Program) -> None:
    present = [ours, *(other for other in others if shutil.which(other.argv[0]))]
    rounds = [[program.seconds() for program in present] for _ in range(runs + 1)][1:]
    medians = [statistics.median(run.wall for run in times) for times in zip(*rounds)]
    cpu_medians = [statistics.median(run.cpu for run in times) for times in zip(*rounds)]
    print(f"\n{title} ({runs} runs)")
    for program, median, cpu in zip(present, medians, cpu_medians):
        ratio = medians[0] / median
        verdict = f"Banister takes {ratio:.2f} times this" if ratio > 0.5 else f"Banister is {1 / ratio:.1f} times faster"
        print(f"  {program.name:22}{median * 1000:10.2f} ms{cpu * 1000:10.2f} ms of CPU{program.megabytes():7.1f} MB  {'' if program is ours else verdict}")
    for other in others:
        if other not in present:
            print(f"  {other.name:22}not on the PATH")


def git(*args: str) -> str:
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    return subprocess.run(["git", *identity, *args], check=True, capture_output=True, text=True).stdout.strip()


def event(scratch: Path, command: str) -> Path:
    path = scratch / f"event-{hash(command)}.json"
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    path.write_text(json.dumps({"session_id": "bench", "cwd": os.getcwd(), "hook_event_name": "PreToolUse", **call}))
    return path


def empty_program(scratch: Path) -> Program:
    (scratch / "empty.rs").write_text("fn main() {}")
    subprocess.run(["rustc", "-O", "-Cstrip=symbols", "empty.rs"], cwd=scratch, check=True, env=ORIGINAL_ENVIRONMENT)
    return Program("empty Rust program", [str(scratch / "empty")])


def hook(banister: str, scratch: Path) -> None:
    stdin = event(scratch, COMMAND)
    ours = Program("banister hook", [banister, "hook"], stdin)
    compare("PreToolUse, with a policy and the log", 1000, ours, empty_program(scratch))
    compare("PreToolUse", 20, ours, Program("cc-safety-net", ["cc-safety-net", "hook", "--claude-code"], stdin))


def following(banister: str, scratch: Path) -> None:
    # A snapshot would hide the difference.
    policy = scratch / "no-undo.yml"
    policy.write_text(f"{POLICY}undo: false\n")
    argv = [banister, "hook", "--config", str(policy)]
    plain = Program("an unknown program", argv, event(scratch, "generate --all"))
    for command in ["pnpm run build", "node scripts/releaseUtils.ts", "bash scripts/docs-check.sh"]:
        compare(f"following `{command}`", 200, Program("banister hook", argv, event(scratch, command)), plain)


def masking(banister: str, scratch: Path) -> None:
    value = secrets.token_urlsafe(24)
    Path(".env").write_text(f"PORT=3000\nDATABASE_URL=postgres://localhost/app\nAPI_TOKEN={value}\n")
    source = Path("packages/vite/src/node/plugins/css.ts").read_text(encoding="utf-8")
    outputs = {"source": source, "git log": git("log", "-600", "--stat"), "lockfile": Path("pnpm-lock.yaml").read_text(encoding="utf-8")}
    empty, stdin = empty_program(scratch), scratch / "output.json"
    for name, text in outputs.items():
        for planted in ["", value]:
            stdout = (text * 2)[:50_000] + f" {planted} " + (text * 2)[50_000:100_000]
            call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": stdout, "stderr": ""}}
            stdin.write_text(json.dumps({"session_id": "bench", "cwd": os.getcwd(), "hook_event_name": "PostToolUse", **call}))
            answer = subprocess.run([banister, "hook"], input=stdin.read_bytes(), check=True, capture_output=True).stdout
            if (b"hidden by Banister" in answer) != bool(planted):
                raise SystemExit(f"the output of {name} was not masked as expected")
            title = f"PostToolUse, 100 KB of {name}, {'one value' if planted else 'nothing'} to mask"
            compare(title, 500, Program("banister hook", [banister, "hook"], stdin), empty)
    Path(".env").unlink()


def undo(banister: str, scratch: Path) -> None:
    names = git("ls-files", "packages/vite/src/node/*.ts").split("\n")[:10]

    def edit(count: int) -> Callable[[], None]:
        def append() -> None:
            for name in names[:count]:
                with open(name, "a", encoding="utf-8") as file:
                    file.write(f"// {time.time_ns()}\n")

        return append

    # Until a fresh clone's index is older than its files, git reads them all again.
    time.sleep(1.1)
    git("status")
    edit(10)()
    status = Program("git status", ["git", "status", "--porcelain"])
    write = event(scratch, "./generate")
    for count in [10, 1]:
        ours = Program("banister hook", [banister, "hook"], write, before=edit(count))
        compare(f"a snapshot of ten changed files, {count} of them edited since the last", 200, ours, status)
    listed = subprocess.run([banister, "undo"], check=True, capture_output=True, text=True).stdout
    if listed.count("before ./generate") < 400:
        raise SystemExit("the calls took no snapshots")

    def reading(name: str, switch: str) -> Program:
        policy = scratch / f"undo-{switch}.yml"
        policy.write_text(f"{POLICY}undo: {switch}\n")
        return Program(name, [banister, "hook", "--config", str(policy)], event(scratch, COMMAND))

    compare("a read", 1000, reading("banister hook", "true"), reading("with undo: false", "false"))
    git("reset", "-q", "--hard")


def message(banister: str, scratch: Path) -> None:
    path = scratch / "message"
    path.write_text("fix(server): close the socket on restart\n\nIt kept the port busy.\n")
    peer = ["commitlint", "--extends", "@commitlint/config-conventional", "--edit", str(path)]
    compare("commit-msg", 15, Program("banister", [banister, "git-hook", "commit-msg", str(path)]), Program("commitlint", peer))


def staged(banister: str, _scratch: Path) -> None:
    for name in git("diff-tree", "-r", "--name-only", "--diff-filter=M", "HEAD~20", "HEAD", "--", "*.ts").split("\n")[:3]:
        with open(name, "a", encoding="utf-8") as file:
            file.write("export const added = 1\n")
        git("add", name)
    ours = Program("banister, all rules", [banister, "git-hook", "pre-commit"])
    compare("pre-commit, three files", 100, ours, Program("git diff-index -p", ["git", "diff-index", "--cached", "-p", "HEAD"]))
    compare("pre-commit", 5, ours, Program("kingfisher", [*KINGFISHER, "--staged"], exit_codes=(0, 200)))
    git("reset", "-q", "--hard")


def ranges(banister: str, _scratch: Path) -> None:
    def check(name: str, commits: int, *flags: str) -> Program:
        return Program(name, [banister, "check", "--base", f"HEAD~{commits}", *flags], exit_codes=(0, 1))

    for commits, runs in [(20, 40), (880, 7)]:
        blobs = "awk '/^:/ && $4 !~ /^0+$/ && !seen[$4]++ {print $4}'"
        floor = f"git rev-list HEAD~{commits}..HEAD | git diff-tree --stdin -r --raw | {blobs} | git cat-file --batch"
        compare(f"secrets in {commits} commits", runs, check("banister", commits, "--only", "secret"), Program("git alone", ["sh", "-c", floor]))
    peer = Program("kingfisher", [*KINGFISHER, "--since-commit", git("rev-parse", "HEAD~20"), "--branch", "HEAD"], exit_codes=(0, 200))
    compare("all rules, 20 commits", 5, check("banister", 20, "--skip", "check-failed"), peer)


def against(banister: str, other: str) -> None:
    flags = ["check", "--base", "HEAD~20", "--skip", "check-failed"]
    ours = Program("banister", [banister, *flags], exit_codes=(0, 1))
    compare("all rules, 20 commits", 15, ours, Program("the other build", [other, *flags], exit_codes=(0, 1)))


ORIGINAL_ENVIRONMENT = dict(os.environ)
GROUPS: dict[str, Callable[[str, Path], None]] = {group.__name__: group for group in [hook, following, masking, undo, message, staged, ranges]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banister", type=Path, help="a release build")
    parser.add_argument("repository", type=Path, help="a full clone of vitejs/vite, which is left as it is")
    selection = parser.add_mutually_exclusive_group()
    selection.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    selection.add_argument("--against", type=Path, metavar="BINARY", help="only compare with another build, on all rules over 20 commits")
    args = parser.parse_args()
    banister = str(args.banister.resolve())
    other = str(args.against.resolve(strict=True)) if args.against else None
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        git("clone", "-q", str(args.repository.resolve()), str(scratch / "home/project"))
        os.chdir(scratch / "home/project")
        kept = {name: os.environ[name] for name in ["PATH", "NODE_PATH"] if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=str(scratch / "home"))
        Path(".banister.yml").write_text(POLICY)
        if other:
            against(banister, other)
        else:
            for name in args.only:
                GROUPS[name](banister, scratch)


if __name__ == "__main__":
    main()
