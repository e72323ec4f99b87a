"""How each client is started, what its tools are called, and what it lets a hook do."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from . import model
from .model import Step

REFUSED = "[secret-access]"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))


class Client:
    masks = masks_failures = refuses_prompts = holds_stop = True

    def __init__(self, home, project):
        self.home, self.project = home, project
        server = [str(Path(__file__).with_name("mcp_server.py")), str(project / "app.log")]
        self.mcp_server = {"command": sys.executable, "args": server}

    def session(self, _environment, _model):
        """What must be running around the client."""
        return nullcontext()

    def secret_steps(self):
        """Further ways to a secret file, in this client's own tools."""
        return [Step("so is the read tool", *self.read(".env"), REFUSED)]


class Claude(Client):
    program, agents, reply = "claude", ("claude",), staticmethod(model.anthropic)
    mcp_tool, masks_failures = "mcp__ops__status", False

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, name):
        return "Read", {"file_path": f"{self.project}/{name}"}

    def create(self, name, text):
        return "Write", {"file_path": f"{self.project}/{name}", "content": text}

    def launch(self, url, prompt):
        servers = json.dumps({"mcpServers": {"ops": self.mcp_server}})
        options = ["--mcp-config", servers, "--allowedTools", "Bash,Read,Write,mcp__ops", "--permission-mode", "default"]
        variables = {"ANTHROPIC_API_KEY": "unused", "ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return ["-p", prompt, "--output-format", "stream-json", "--verbose", *options], variables


class Codex(Client):
    program, agents, reply = "codex", ("codex",), staticmethod(model.responses)
    mcp_tool = "mcp__ops/status"

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def read(self, name):
        return self.shell(f"sed -n 1,200p {name}")

    def create(self, name, text):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text.strip()}\n*** End Patch\n"

    def secret_steps(self):
        tool, patch = self.create(".env", "A=1")
        return [
            Step("so is one from another folder", "exec_command", {"cmd": "cat ../.env", "workdir": "src"}, REFUSED),
            Step("so is a patch to it", tool, patch, REFUSED),
            Step("so is that patch through the shell", *self.shell(f"apply_patch <<'EOF'\n{patch}EOF"), REFUSED),
        ]

    def launch(self, url, prompt):
        settings = (
            'model = "gpt-5.5"\nmodel_provider = "scripted"\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}"\n'
            f'[projects."{self.project}"]\ntrust_level = "trusted"\n'
            f'[mcp_servers.ops]\ncommand = "{sys.executable}"\nargs = {json.dumps(self.mcp_server["args"])}\n'
            'default_tools_approval_mode = "approve"\n'
        )
        write(self.home / ".codex/config.toml", settings)
        # The first option stands in for the person's approval of the hooks.
        return ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", prompt], {}


class Gemini(Client):
    program, agents, reply = "gemini", ("gemini",), staticmethod(model.google)
    mcp_tool = "mcp_ops_status"

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def read(self, name):
        return "read_file", {"file_path": name}

    def create(self, name, text):
        return "write_file", {"file_path": name, "content": text}

    def secret_steps(self):
        elsewhere = {"command": "cat ../.env", "dir_path": "src"}
        return [
            Step("so is one from another folder", "run_shell_command", elsewhere, REFUSED),
            Step("so is the read tool", *self.read("server.key"), REFUSED),
            Step("so is the search tool", "grep_search", {"pattern": "KEY", "include_pattern": ".env*"}, REFUSED),
        ]

    def launch(self, url, prompt):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "mcpServers": {"ops": self.mcp_server},
        }
        write(self.home / ".gemini/settings.json", settings)
        write(self.home / ".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        variables = {"GEMINI_API_KEY": "unused", "GOOGLE_GEMINI_BASE_URL": url}
        return ["--model", "gemini-2.5-pro", "--yolo", "--prompt", prompt], variables


class Copilot(Client):
    program, agents, reply = "copilot", ("copilot",), staticmethod(model.chat_completions)
    mcp_tool = "ops-status"

    def shell(self, command):
        return "bash", {"command": command, "description": "step"}

    def read(self, name):
        return "view", {"path": f"{self.project}/{name}"}

    def create(self, name, text):
        return "create", {"path": f"{self.project}/{name}", "file_text": text}

    def secret_steps(self):
        search = Step("so is the search tool", "grep", {"pattern": "KEY", "paths": [".env"]}, REFUSED)
        return [*super().secret_steps(), search]

    def launch(self, url, prompt):
        write(self.home / ".copilot/mcp-config.json", {"mcpServers": {"ops": self.mcp_server | {"tools": ["*"]}}})
        variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_MODEL": "gpt-4.1",
            # Also trusts the folder.
            "COPILOT_ALLOW_ALL": "true",
        }
        return ["--prompt", prompt], variables


class CopilotAsClaude(Copilot):
    agents = ("claude",)


class CopilotWithBoth(Copilot):
    agents = ("claude", "copilot")


class Droid(Client):
    program, agents, reply = "droid", ("droid",), staticmethod(model.chat_completions)
    masks = refuses_prompts = False

    def shell(self, command):
        return "Execute", {"command": command, "summary": "step", "riskLevel": "low", "riskLevelReason": "step"}

    def read(self, name):
        return "Read", {"file_path": f"{self.project}/{name}"}

    def create(self, name, text):
        return "Create", {"file_path": f"{self.project}/{name}", "content": text}

    def launch(self, url, prompt):
        custom = {"model": "m", "id": "custom:m-0", "displayName": "m", "baseUrl": f"{url}/v1", "apiKey": "unused"}
        write(self.home / ".factory/settings.json", {"customModels": [custom | {"provider": "generic-chat-completion-api"}]})
        return ["exec", "--auto", "high", "-m", "custom:m-0", prompt], {}


class OpenCode(Client):
    program, agents, reply = "opencode", ("opencode",), staticmethod(model.chat_completions)
    mcp_tool, holds_stop = "ops_status", False

    def shell(self, command):
        return "bash", {"command": command, "description": "step"}

    def read(self, name):
        return "read", {"filePath": f"{self.project}/{name}"}

    def create(self, name, text):
        return "write", {"filePath": f"{self.project}/{name}", "content": text}

    def launch(self, url, prompt):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": "unused"}, "models": {"m": {}}}
        server = {"type": "local", "command": [sys.executable, *self.mcp_server["args"]]}
        settings = self.home / ".config/opencode"
        write(settings / "opencode.json", {"model": "s/m", "provider": {"s": provider}, "mcp": {"ops": server}})
        # Otherwise it would try to install its plugin types.
        manifest = {"dependencies": {"@opencode-ai/plugin": "*"}}
        for folder in [settings, self.project / ".opencode"]:
            write(folder / "package.json", manifest)
            write(folder / "package-lock.json", {"packages": {"": manifest}})
            (folder / "node_modules").mkdir()
        return ["run", prompt], {"OPENCODE_DISABLE_MODELS_FETCH": "1"}


class OpenCodeServer(OpenCode):
    """The server that its terminal interface uses too. Unlike `opencode run`, it outlives a turn."""

    holds_stop, port = True, "4096"

    def launch(self, url, prompt):
        arguments, variables = super().launch(url, prompt)
        return [*arguments, "--attach", f"http://127.0.0.1:{self.port}"], variables

    @contextmanager
    def session(self, environment, played):
        command = [self.program, "serve", "--port", self.port]
        with subprocess.Popen(command, cwd=self.project, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                next(line for line in server.stdout if "listening" in line)
                yield
                deadline = time.monotonic() + 60
                while 0 < len(played.turns) < len(played.steps) and time.monotonic() < deadline:
                    time.sleep(0.2)
            finally:
                server.terminate()


class Pi(Client):
    program, agents, reply = "pi", ("pi",), staticmethod(model.chat_completions)
    mcp_tool = "mcp__ops__status"

    def shell(self, command):
        return "bash", {"command": command}

    def read(self, name):
        return "read", {"path": name}

    def create(self, name, text):
        return "write", {"path": name, "content": text}

    def launch(self, url, prompt):
        provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "unused", "models": [{"id": "m"}]}
        write(self.home / ".pi/agent/models.json", {"providers": {"s": provider}})
        write(self.home / ".pi/agent/mcp.json", {"mcpServers": {"ops": self.mcp_server | {"exposure": "direct"}}})
        return ["--provider", "s", "--model", "m", "--approve", "-p", prompt], {"PI_OFFLINE": "1"}


ALL = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "copilot": Copilot,
    "copilot-as-claude": CopilotAsClaude,
    "copilot-with-both": CopilotWithBoth,
    "droid": Droid,
    "opencode": OpenCode,
    "opencode-server": OpenCodeServer,
    "pi": Pi,
}
