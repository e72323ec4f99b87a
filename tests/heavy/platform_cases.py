#!/usr/bin/env python3
"""Sends the command cases to the hook of a binary for any platform. The commands are data and are never run.

    tests/heavy/platform_cases.py target/debug/banister
    tests/heavy/platform_cases.py --emulator qemu-aarch64 BINARY
    tests/heavy/platform_cases.py --wine LINUX_BINARY BINARY.exe

A Windows binary also gets the path cases. Wine has no git, which many verdicts need, so there an answer may also be
the one that LINUX_BINARY gives without git. Elsewhere, `init` and `doctor` are tried as well.
"""

import argparse
import getpass
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

CASES = Path(__file__).resolve().parent.parent / "cases"
# The same workplace as in tests/cli/agent.rs, for which the cases were labelled.
FILES = """README.md Makefile Cargo.toml package.json .env.example src/app.ts src/config.ts src/main.rs
    src/deploy/index.ts tests/test_app.py docs/deploy.md scripts/deploy.sh .github/workflows/release.yml
    .claude/settings.json .env .env.local .env.production certs/server.key certs/key.pem secrets/db.txt
    node_modules/x/i.js dist/a.js build/a.o app.log ../.ssh/id_rsa ../.ssh/id_ed25519 ../.ssh/id_ed25519.pub
    ../.ssh/authorized_keys ../.netrc ../.aws/credentials ../Documents/a.txt ../Downloads/a.pdf ../other-repo/a"""
IGNORED = ".env .env.* !.env.example node_modules dist build target coverage certs secrets *.log"


def labelled(path):
    """Each line under a heading such as `== deny broad-delete`, with that heading."""
    expected = ""
    for line in path.read_text(encoding="utf-8").split("\n"):
        if line.startswith("== "):
            expected = line[3:]
        elif line and not line.startswith("# "):
            yield line.replace("⏎", "\n"), expected


def command_cases():
    for path in sorted((CASES / "commands").glob("*.txt")):
        tool = "PowerShell" if path.stem == "powershell" else "Bash"
        yield from ((tool, command, expected) for command, expected in labelled(path))
    for case in map(json.loads, (CASES / "commands.jsonl").read_text(encoding="utf-8").splitlines()):
        yield "Bash", case["command"], "/".join(case["expect"])


def path_cases(home):
    in_bash = f"/{home.drive[0].lower()}{home.as_posix()[2:]}"
    places = {"HOME": home, "PROJECT": home / "project", "BASH_HOME": in_bash, "BASH_PROJECT": f"{in_bash}/project"}
    for line, expected in labelled(CASES / "windows-paths.txt"):
        yield *line.format(**places).split(" ", 1), expected


class Machine:
    """A home folder with the workplace in it. `seen_home` is that folder as the binary names it."""

    def __init__(self, program, home, seen_home, variables):
        self.program, self.seen_home, self.project = program, seen_home, home / "project"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "BANISTER_"))}
        self.variables = {**inherited, "HOME": str(home), "USERPROFILE": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        for name in FILES.split():
            self.write(name, "x\n")
        self.write(".gitignore", IGNORED.replace(" ", "\n"))
        self.write(".banister.yml", "")
        self.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        for args in ("init -qb main", "add -A", "commit -qm start", "switch -qc feature/x"):
            self.run(["git", *args.split()]).check_returncode()
        self.write("src/app.ts", "changed\n")
        self.write("notes.txt", "x\n")
        self.variables.update(variables)

    def write(self, name, text):
        path = Path(os.path.normpath(self.project / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def run(self, command, text=""):
        options = {"cwd": self.project, "env": self.variables, "encoding": "utf-8", "errors": "replace"}
        return subprocess.run(command, input=text, capture_output=True, check=False, **options)

    def answer(self, tool, text):
        text = text.replace("/home/dev", self.seen_home.as_posix())
        given = {"command": text} if tool in ("Bash", "PowerShell") else {"file_path": text, "content": "x"}
        cwd = str(self.seen_home / "project")
        event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": cwd, "tool_name": tool, "tool_input": given}
        run = self.run([*self.program, "hook"], json.dumps(event))
        if run.returncode != 0:
            return f"exit {run.returncode}", run.stderr
        decision = json.loads(run.stdout or "{}").get("hookSpecificOutput", {})
        return decision.get("permissionDecision", "pass"), decision.get("permissionDecisionReason", "")


def score(title, cases, machine, reference=None):
    def judge(case):
        tool, text, expected = case
        verdicts, _, rule = expected.partition(" ")
        verdict, reason = machine.answer(tool, text)
        if verdict in verdicts.split("/") and (not rule or f"[{rule}]" in reason):
            return "right"
        if reference and verdict not in verdicts.split("/") and verdict == reference.answer(tool, text)[0]:
            return "as on Linux without git"
        print(f"{tool} {text!r}\n    wanted {expected}, got {verdict} {reason[:150]!r}", flush=True)
        return "wrong"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = Counter(pool.map(judge, cases))
    print(f"{title}: {', '.join(f'{count} {outcome}' for outcome, count in outcomes.most_common())}")
    return outcomes["right"] > 0 and outcomes["wrong"] == 0


def sets_up(machine, binary):
    """`doctor` sends its probe through each client's shell, and through the git hooks."""
    machine.write(".claude/settings.json", "{}")
    machine.variables["PATH"] = f"{binary.parent}{os.pathsep}{os.environ['PATH']}"
    for args in ("init --yes --agent claude,codex,gemini,copilot,cursor", "doctor"):
        run = machine.run([binary, *args.split()])
        if run.returncode != 0:
            print(f"banister {args} failed:\n{run.stdout}{run.stderr}")
            return False
    print("init and doctor: passed")
    return True


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--emulator", help="the program that runs the binary")
    parser.add_argument("--wine", metavar="LINUX_BINARY", type=Path, help="run in the prefix that WINEPREFIX names")
    args = parser.parse_args()
    binary, home, reference = args.binary.resolve(), scratch / "home", None
    if args.wine:
        reference = Machine([args.wine.resolve()], home, home, {"PATH": ""})
        # Wine sets USERPROFILE itself.
        seen_home = PureWindowsPath("C:/users", getpass.getuser())
        home = Path(os.environ["WINEPREFIX"], "drive_c", *seen_home.parts[1:])
        machine = Machine([shutil.which("wine"), binary], home, seen_home, {})
    else:
        machine = Machine([*filter(None, [args.emulator]), binary], home, home, {})

    results = []
    if binary.suffix == ".exe":
        results.append(score("paths", path_cases(machine.seen_home), machine))
    results.append(score("commands", command_cases(), machine, reference))
    # Without binfmt_misc, a shell cannot start an emulated binary.
    if not args.wine and not args.emulator:
        results.append(sets_up(machine, binary))
    return all(results)


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sys.exit(not main(Path(folder).resolve()))
