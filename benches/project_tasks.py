#!/usr/bin/env python3
"""Judge each package script and Make target of some repositories as a command, and list the stops.

No task is run. Needs only git and the binary:

    benches/project_tasks.py target/release/banister CLONE...
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

TARGET = re.compile(r"^([A-Za-z][\w./-]*)\s*:(?![:=])", re.MULTILINE)
# Their manifests are the input of tests, and nobody runs them.
SAMPLES = re.compile(r"(^|/)(fixtures?|__tests__|testdata|playground|template[^/]*)/")


def tasks(root: Path) -> Iterator[tuple[Path, str]]:
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=root, capture_output=True, text=True, check=True)
    for name in listing.stdout.split("\0"):
        path = root / name
        if SAMPLES.search(name):
            continue
        if path.name == "package.json":
            for script in json.loads(path.read_text()).get("scripts", {}):
                yield path.parent, f"npm run {shlex.quote(script)}"
        elif path.name in ("Makefile", "GNUmakefile"):
            for target in dict.fromkeys(TARGET.findall(path.read_text())):
                yield path.parent, f"make {target}"


def judge(binary: Path, folder: Path, command: str, home: str) -> tuple[str, str]:
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "bench",
        "cwd": str(folder),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    env = {"PATH": os.environ["PATH"], "HOME": home}
    run = subprocess.run(
        [binary, "hook"], input=json.dumps(event), cwd=folder, env=env, capture_output=True, text=True, check=True
    )
    answer = json.loads(run.stdout or "{}").get("hookSpecificOutput", {})
    return answer.get("permissionDecision", "pass"), answer.get("permissionDecisionReason", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        for root in arguments.repositories:
            verdicts: Counter[str] = Counter()
            for folder, command in tasks(root.resolve()):
                verdict, reason = judge(arguments.binary.resolve(), folder, command, home)
                verdicts[verdict] += 1
                if verdict != "pass":
                    print(f"  {verdict} {folder.relative_to(root.resolve())}: {command}")
                    for line in reason.splitlines():
                        print(f"      {line.split('. ')[0]}")
            print(f"{root.name}: {dict(verdicts)}")
            total += verdicts
    print(f"{total.total()} tasks: {dict(total)}")


if __name__ == "__main__":
    main()
