#!/usr/bin/env python3
"""Kills the hook during snapshots, fills the disk, and outgrows the store's limits, all in a temporary folder.

    tests/heavy/undo.py BANISTER [--only kills cap count full]

Needs Linux, git and 1 GB of disk. `full` mounts a small tmpfs in a namespace of its own, with `unshare`.
"""

import argparse
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KILLS = 200
MIB = 1 << 20


class Project:
    def __init__(self, banister: Path, home: Path) -> None:
        self.banister, self.root = str(banister), home / "project"
        self.state = home / ".local/state"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home)}
        self.root.mkdir()
        self.run("git", "init", "-q")

    def run(self, *argv: str) -> str:
        return subprocess.run(argv, cwd=self.root, env=self.environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    def start_hook(self, command: str, event: str = "PreToolUse") -> "subprocess.Popen[str]":
        call = {"session_id": "s", "cwd": str(self.root), "hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}}
        with tempfile.TemporaryFile("w+") as stdin:
            json.dump(call, stdin)
            stdin.seek(0)
            return subprocess.Popen([self.banister, "hook"], env=self.environment, stdin=stdin, stdout=subprocess.PIPE, text=True, start_new_session=True)

    def hook(self, command: str, event: str = "PreToolUse") -> str:
        process = self.start_hook(command, event)
        answer = process.communicate()[0]
        assert process.returncode == 0, command
        return answer

    def snapshots(self) -> dict[str, str]:
        """The id for each command."""
        return {command: name for name, command in re.findall(r"^(\w{8})  \S+  before (.*)$", self.run(self.banister, "undo"), re.MULTILINE)}

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.root.iterdir() if path.is_file()}

    def restored(self, snapshot: str) -> dict[str, bytes]:
        for name in self.files():
            (self.root / name).unlink()
        self.run(self.banister, "undo", snapshot, "--yes")
        return self.files()

    def stored(self) -> dict[Path, int]:
        return {Path(folder, name): Path(folder, name).stat().st_size for folder, _, names in os.walk(self.state) for name in names}


def kills(project: Project, chance: random.Random) -> str:
    """Only a kill that lands after the hook's first write and before its exit counts."""
    states: dict[str, dict[str, bytes]] = {}

    def edit() -> str:
        for index in chance.sample(range(12), 8):
            (project.root / f"file-{index}").write_bytes(chance.randbytes(40_000))
        command = f"generate {len(states)}"
        states[command] = project.files()
        return command

    project.hook("", "SessionStart")
    landed, whole, duration = 0, set[str](), 0.0
    while landed < KILLS:
        if len(states) % 10 == 0:
            command, began = edit(), time.perf_counter()
            project.hook(command)
            duration = time.perf_counter() - began
            whole.add(command)
        before = project.stored()
        process = project.start_hook(edit())
        time.sleep(chance.uniform(0.2, 1.1) * duration)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        landed += process.returncode == -signal.SIGKILL and project.stored() != before
        listed = set(project.snapshots())
        assert whole <= listed, f"lost: {whole - listed}"
        whole = listed
    for command, snapshot in project.snapshots().items():
        assert project.restored(snapshot) == states[command], command
    return f"{landed} kills while writing, in {len(states)} calls; all {len(whole)} snapshots restored byte for byte"


def cap(project: Project, chance: random.Random) -> str:
    (project.root / "mine").write_text("from before the conversation")
    project.hook("", "SessionStart")
    sizes = []
    for index in range(70):
        (project.root / "big").write_bytes(chance.randbytes(10 * MIB))
        project.hook(f"generate {index}")
        if index < 5:
            project.hook("", "Stop")
        sizes.append(sum(project.stored().values()))
    assert max(sizes) <= 512 * MIB
    last, snapshots = project.files(), project.snapshots()
    assert "generate 0" not in snapshots and project.restored(snapshots["generate 69"]) == last
    assert all(project.restored(snapshot)["mine"] for snapshot in snapshots.values())
    assert "the conversation's start" in snapshots
    return f"five versions of 10 MiB take {sizes[4] / MIB:.1f} MiB; seventy take at most {max(sizes) / MIB:.0f} MiB, with {len(snapshots)} snapshots left"


def count(project: Project, _chance: random.Random) -> str:
    for index in range(1050):
        (project.root / "file").write_text(str(index))
        project.hook(f"generate {index}")
    snapshots = project.snapshots()
    assert len(snapshots) <= 1000 and project.restored(snapshots["generate 200"]) == {"file": b"200"}
    return f"{len(snapshots)} of 1,050 snapshots are kept"


def full(project: Project, chance: random.Random) -> str:
    project.state.mkdir(parents=True)
    project.run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", str(project.state))
    try:
        (project.root / "mine").write_text("saved in time")
        project.hook("generate 0")
        (project.root / "big").write_bytes(chance.randbytes(2 * MIB))
        first, second = project.hook("generate 1"), project.hook("generate 2")
        assert "No space left" in first and "permissionDecision" not in first and not second, (first, second)
        assert project.restored(project.snapshots()["generate 0"]) == {"mine": b"saved in time"}
    finally:
        project.run("umount", str(project.state))
    return "told once, nothing blocked, and the earlier snapshot is whole"


def main() -> None:
    checks = {check.__name__: check for check in [kills, cap, count, full]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banister", type=Path)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    for name in args.only:
        if name == "full" and not args.in_namespace:
            subprocess.run(["unshare", "--map-root-user", "--mount", sys.executable, __file__, str(args.banister), "--only", name, "--in-namespace"], check=True)
            continue
        with tempfile.TemporaryDirectory() as home:
            # A rebuild must not change the binary halfway.
            banister = Path(shutil.copy(args.banister, home))
            print(f"{name}: {checks[name](Project(banister, Path(home).resolve()), random.Random(1))}", flush=True)


if __name__ == "__main__":
    main()
