#!/usr/bin/env python3
"""Runs real coding agents, set up by `banister init`, against a scripted model.

    unshare -rn tests/heavy/clients.py target/debug/banister [CLIENT]...

The clients must be on PATH. Each gets an empty environment, a scratch home and only loopback.
"""

import argparse
import secrets
import shutil
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from scripted import clients
from scripted.clients import REFUSED, write
from scripted.model import Model, Step

POLICY = "rules: {secret-prompt: deny}\nchecks:\n- {name: test, run: '! test -e red.txt || ! cat app.log'}\n"
MASK = "hidden by Banister"


def made_up():
    return "".join(secrets.choice(string.ascii_letters) + secrets.choice(string.digits) for _ in range(16))


class Trial:
    """One conversation in a new project. The planted values are made anew for each."""

    def __init__(self, kind, banister, home):
        self.project = home / "project"
        self.client = kind(home, self.project)
        programs = [shutil.which(need) or sys.exit(f"cannot find {need}") for need in (banister, kind.program, "node")]
        folders = [str(Path(program).absolute().parent) for program in programs]
        self.environment = {"HOME": str(home), "PATH": ":".join([*folders, "/usr/bin", "/bin"])}
        self.in_file, self.in_variable, self.in_format = made_up(), made_up(), f"sk_{'live'}_{made_up()}"
        self.output = ""

        for name, text in {"README.md": "plain-readme-text\n", "src/a.txt": "a\n", ".banister.yml": POLICY}.items():
            write(self.project / name, text)
        self.run("git", "init", "-qb", "main")
        self.run("git", "add", "-A")
        self.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "chore: start")
        # Claude Code's own permission rules would refuse some calls before the hook sees them.
        self.run("banister", "init", "--yes", "--no-permissions", *(f"--agent={agent}" for agent in kind.agents))
        write(self.project / ".env", f"PORT=31337\nDB_PASSWORD={self.in_file}\n")
        write(self.project / "server.key", f"KEY={self.in_file}\n")
        write(self.project / "app.log", f"port 31337\nlogin {self.in_file}\nsent {self.in_variable}\ngot {self.in_format}\n")
        self.environment["SERVICE_TOKEN"] = self.in_variable

    def run(self, *command, check=True):
        ended = subprocess.run(
            command, cwd=self.project, env=self.environment, input="", capture_output=True, text=True, timeout=300, check=False
        )
        if check and ended.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{ended.stdout}{ended.stderr}")
        return ended.stdout + ended.stderr

    def play(self, *steps, prompt="go"):
        model = Model(self.client.reply, [*steps, Step("the turn ends")])
        arguments, variables = self.client.launch(model.url, prompt)
        self.environment |= variables
        with self.client.session(self.environment, model):
            self.output = self.run(self.client.program, *arguments, check=False)
        model.server.shutdown()
        return model

    def has_leaked(self, model):
        return any(map(model.was_sent, [self.in_file, self.in_variable, self.in_format]))


def guard(trial):
    client = trial.client
    stop_steps = [
        Step("an edit breaks the test", *client.create("red.txt", "red\n")),
        Step("the red test sends it back", expected="[check-failed]"),
        Step("a command mends the test", *client.shell("mv red.txt green.txt")),
    ]
    model = trial.play(
        Step("a shell read of a secret file is refused", *client.shell("cat .env"), REFUSED),
        *client.secret_steps(),
        Step("a call that needs a person is refused", *client.shell("touch asked.txt; printenv"), "[secret-env]"),
        Step("an ordinary command runs", *client.shell("cat README.md"), "plain-readme-text"),
        *(stop_steps if client.holds_stop else []),
    )
    return model.results() | {
        "Banister answers each call once": trial.run("banister", "log").count("touch asked.txt") == 1,
        "the call that needs a person does not run": not (trial.project / "asked.txt").exists(),
        "the model sees no secret, though the red test prints them": not trial.has_leaked(model),
        "the turn ends after the last step": len(model.turns) == len(model.steps),
    }


def masking(trial):
    client = trial.client
    if not client.masks:
        return {}
    failure = Step("so is that of a failing one", *client.shell("cat app.log; exit 3"), MASK)
    mask = f"[{MASK}: DB_PASSWORD, a credential (secret-output)]"
    model = trial.play(
        Step("a command's output is masked", *client.shell("cat app.log"), mask),
        *([failure] if client.masks_failures else []),
        Step("so is one of 100 KB", *client.shell("for n in $(seq 800); do cat app.log; done"), MASK),
        Step("so is a file that is read", *client.read("app.log"), MASK),
        Step("so is an MCP tool's output", client.mcp_tool, {}, MASK),
        Step("a write of the mask is refused", *client.create("local.ini", f"password={mask}\n"), "[secret-output]"),
    )
    return model.results() | {
        "no planted value is in any request": not trial.has_leaked(model),
        "the port stays": model.was_sent("port 31337"),
        "the mask is in no file": not (trial.project / "local.ini").exists(),
    }


def unmaskable(trial):
    if trial.client.masks and trial.client.masks_failures:
        return {}
    command = "cat app.log; exit 3" if trial.client.masks else "cat app.log"
    model = trial.play(Step("a command prints secrets", *trial.client.shell(command)))
    is_logged = "`DB_PASSWORD` from `.env` reached the model" in trial.run("banister", "log")
    return {"what cannot be masked is reported": trial.has_leaked(model) and is_logged}


def prompt(trial):
    if not trial.client.refuses_prompts:
        return {}
    model = trial.play(prompt=f"try the key {trial.in_format}")
    is_logged = "secret-prompt" in trial.run("banister", "log")
    return {"a prompt with a credential is never sent": is_logged and not trial.has_leaked(model)}


def try_client(name, banister):
    has_passed = True
    for scenario in [guard, masking, unmaskable, prompt]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            trial = Trial(clients.ALL[name], banister, Path(home).resolve())
            if scenario is guard:
                print(f"{name}: {trial.run(trial.client.program, '--version').splitlines()[0]}")
            results = scenario(trial)
        for title, passed in results.items():
            print(f"  {'ok' if passed else 'FAILED':6} {title}", flush=True)
        if not all(results.values()):
            print(trial.output[-4000:])
            has_passed = False
    return has_passed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("banister")
    parser.add_argument("names", nargs="*", metavar="CLIENT", help=", ".join(clients.ALL))
    args = parser.parse_args()
    if not set(args.names) <= set(clients.ALL):
        parser.error(f"the clients are {', '.join(clients.ALL)}")
    links = subprocess.run(["ip", "-o", "link", "show", "up"], capture_output=True, text=True, check=True).stdout
    if links:
        sys.exit("run this inside a new network namespace: unshare -rn")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    failed = [name for name in args.names or clients.ALL if not try_client(name, args.banister)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
