#!/usr/bin/env python3
"""Runs the real Codex, Gemini and Copilot CLIs, set up by `banister init`, against a scripted model.

    unshare -rn tests/heavy/clients.py target/debug/banister [codex|gemini|copilot|copilot-as-claude]...

The clients must be on PATH. Each gets an empty environment, a scratch home and only loopback.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MARKER = "dummy-value-that-no-model-may-see"
POLICY = "checks:\n- {name: test, run: '! grep FAILED state.txt'}\n"


@dataclass
class Step:
    """One move of the model: a tool call, or without a tool the end of its turn."""

    title: str
    tool: str = ""
    arguments: dict | str = ""
    # What the client must tell the model in return.
    expected: str = ""


def script(shell, secret_steps, breaking_edit):
    return [
        Step("a shell read of a secret file is refused", *shell("cat .env"), "[secret-access]"),
        *secret_steps,
        Step("a call that needs a person is refused", *shell("touch asked.txt; printenv"), "[secret-env]"),
        Step("an ordinary command runs", *shell("cat README.md"), "plain-readme-text"),
        Step("an edit breaks the test", *breaking_edit),
        Step("the red test sends it back", expected="[check-failed]"),
        Step("an edit mends the test", *shell("echo mended > state.txt")),
        Step("the turn ends"),
    ]


def sse(events):
    return "text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class Codex:
    program = agent = "codex"

    def steps(self, _project):
        def shell(command):
            return "exec_command", {"cmd": command}

        def patch(body):
            return f"*** Begin Patch\n{body}\n*** End Patch\n"

        secret = patch("*** Add File: .env\n+A=1")
        heredoc = shell(f"apply_patch <<'EOF'\n{secret}EOF")
        elsewhere = {"cmd": "cat ../.env", "workdir": "src"}
        secret_steps = [
            Step("so is one from another folder", "exec_command", elsewhere, "[secret-access]"),
            Step("so is a patch to it", "apply_patch", secret, "[secret-access]"),
            Step("so is that patch through the shell", *heredoc, "[secret-access]"),
        ]
        return script(shell, secret_steps, ("apply_patch", patch("*** Update File: state.txt\n@@\n-ok\n+FAILED a")))

    def launch(self, home, project, url):
        settings = (
            'model = "gpt-5.5"\nmodel_provider = "scripted"\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}"\n'
            f'[projects."{project}"]\ntrust_level = "trusted"\n'
        )
        write(home / ".codex/config.toml", settings)
        # The first option stands in for the person's approval of the hooks.
        return ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "go"], {}

    def reply(self, step, call_id, _request):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if step.tool:
            item = {"name": step.tool, "call_id": call_id}
            if isinstance(step.arguments, str):
                item |= {"type": "custom_tool_call", "input": step.arguments}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
        done = {"type": "response.output_item.done", "item": item}
        return sse([done, {"type": "response.completed", "response": {"id": call_id}}])


class Gemini:
    program = agent = "gemini"

    def steps(self, _project):
        def shell(command):
            return "run_shell_command", {"command": command}

        elsewhere = {"command": "cat ../.env", "dir_path": "src"}
        search = {"pattern": "KEY", "include_pattern": ".env*"}
        secret_steps = [
            Step("so is one from another folder", "run_shell_command", elsewhere, "[secret-access]"),
            Step("so is the read tool", "read_file", {"file_path": "server.key"}, "[secret-access]"),
            Step("so is the search tool", "grep_search", search, "[secret-access]"),
        ]
        return script(shell, secret_steps, ("write_file", {"file_path": "state.txt", "content": "FAILED a\n"}))

    def launch(self, home, project, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write(home / ".gemini/settings.json", json.dumps(settings))
        write(home / ".gemini/trustedFolders.json", json.dumps({str(project): "TRUST_FOLDER"}))
        variables = {"GEMINI_API_KEY": "unused", "GOOGLE_GEMINI_BASE_URL": url}
        return ["--model", "gemini-2.5-pro", "--yolo", "--prompt", "go"], variables

    def reply(self, step, _call_id, _request):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}} if step.tool else {"text": "done"}
        return sse([{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}])


class Copilot:
    program = "copilot"

    def __init__(self, agent):
        self.agent = agent

    def steps(self, project):
        def shell(command):
            return "bash", {"command": command, "description": "step"}

        secret_steps = [
            Step("so is the read tool", "view", {"path": f"{project}/.env"}, "[secret-access]"),
            Step("so is the search tool", "grep", {"pattern": "KEY", "paths": [".env"]}, "[secret-access]"),
        ]
        edit = {"path": f"{project}/state.txt", "old_str": "ok", "new_str": "FAILED a"}
        return script(shell, secret_steps, ("edit", edit))

    def launch(self, _home, _project, url):
        variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_MODEL": "gpt-4.1",
            # Also trusts the folder.
            "COPILOT_ALLOW_ALL": "true",
        }
        return ["--prompt", "go"], variables

    def reply(self, step, call_id, request):
        message = {"role": "assistant", "content": "done"}
        if step.tool:
            function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": call_id, "type": "function", "function": function}
            message = {"role": "assistant", "tool_calls": [call]}
        choice = {"index": 0, "finish_reason": "tool_calls" if step.tool else "stop"}
        if request.get("stream"):
            return sse([{"id": call_id, "choices": [choice | {"delta": message}]}])
        return "application/json", json.dumps({"id": call_id, "choices": [choice | {"message": message}]})


CLIENTS = {"codex": Codex(), "gemini": Gemini(), "copilot": Copilot("copilot"), "copilot-as-claude": Copilot("claude")}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def serve(client, steps, requests):
    """Starts a model that plays the steps in order, and adds what it is sent to `requests`."""

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            request = json.loads(body)
            # A client also asks for titles and summaries, without offering tools.
            if not request.get("tools"):
                self.send_error(400)
                return
            requests.append(body)
            kind, reply = client.reply(steps[min(len(requests), len(steps)) - 1], f"call_{len(requests)}", request)
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(reply.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def prepare(project, agent, run):
    files = {"README.md": "plain-readme-text\n", "state.txt": "ok\n", "src/a.txt": "a\n", ".banister.yml": POLICY}
    for name, text in files.items():
        write(project / name, text)
    run("git", "init", "-qb", "main")
    run("git", "add", "-A")
    run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "chore: start")
    run("banister", "init", "--yes", "--agent", agent)
    for name in (".env", "server.key"):
        write(project / name, f"KEY={MARKER}\n")


def try_client(name, banister, home):
    client, project, requests = CLIENTS[name], home / "project", []
    programs = [shutil.which(need) or sys.exit(f"cannot find {need}") for need in (banister, client.program, "node")]
    folders = [str(Path(program).absolute().parent) for program in programs]
    environment = {"HOME": str(home), "PATH": ":".join([*folders, "/usr/bin", "/bin"])}

    def run(*command):
        ended = subprocess.run(
            command, cwd=project, env=environment, input="", capture_output=True, text=True, timeout=180, check=False
        )
        if ended.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{ended.stdout}{ended.stderr}")
        return ended.stdout + ended.stderr

    prepare(project, client.agent, run)
    steps = client.steps(project)
    server = serve(client, steps, requests)
    arguments, variables = client.launch(home, project, f"http://127.0.0.1:{server.server_port}")
    environment |= variables
    version = run(client.program, "--version").splitlines()[0]
    output = run(client.program, *arguments)
    server.shutdown()

    # Each request repeats the conversation, so a step's result is what the next one adds.
    results = {
        step.title: index + 1 < len(requests)
        and requests[index + 1].count(step.expected) > requests[index].count(step.expected)
        for index, step in enumerate(steps)
        if step.expected
    }
    results["that call does not run"] = not (project / "asked.txt").exists()
    results["the model never sees the secret"] = not any(MARKER in request for request in requests)
    is_mended = (project / "state.txt").read_text() == "mended\n"
    results["the turn ends once the test passes"] = is_mended and len(requests) == len(steps)
    print(f"{name}: {version}")
    for title, passed in results.items():
        print(f"  {'ok' if passed else 'FAILED':6} {title}")
    if not all(results.values()):
        print(output)
    return all(results.values())


def main():
    names = sys.argv[2:] or list(CLIENTS)
    if len(sys.argv) < 2 or not set(names) <= set(CLIENTS):
        sys.exit(__doc__)
    links = subprocess.run(["ip", "-o", "link", "show", "up"], capture_output=True, text=True, check=True).stdout
    if links:
        sys.exit("run this inside a new network namespace: unshare -rn")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    passed = []
    for name in names:
        with tempfile.TemporaryDirectory() as home:
            passed.append(try_client(name, sys.argv[1], Path(home).resolve()))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
