"""The kinds of file, names and encodings in which a value is placed."""

from __future__ import annotations

import json
import textwrap
from random import Random

# NAME, snake, camel and kebab are spellings of the name; VALUE is the value.
TEMPLATES = [
    ("app.env", "PORT=80\nNAME=VALUE\nDEBUG=0"),
    ("prod.env", 'NAME="VALUE" # rotated in May'),
    ("values.yaml", 'app:\n  camel: "VALUE"\n  replicas: 2'),
    ("config.yml", "app:\n  snake: 'VALUE'"),
    ("compose.yml", "services:\n  web:\n    environment:\n      - NAME=VALUE"),
    ("pod.yaml", 'env:\n  - name: NAME\n    value: "VALUE"'),
    ("settings.json", '{\n  "camel": "VALUE",\n  "retries": 3\n}'),
    ("min.json", '{"a":1,"snake":"VALUE","b":2}'),
    ("mcp.json", '{"mcpServers": {"a": {"command": "npx", "env": {"NAME": "VALUE"}}}}'),
    (".mcp.json", '{"mcpServers": {"a": {"args": ["--kebab", "VALUE"]}}}'),
    ("app.ini", "[main]\nsnake = VALUE"),
    ("app.properties", "app.kebab=VALUE"),
    ("app.toml", '[main]\nsnake = "VALUE"'),
    ("main.tf", 'resource "a" "b" {\n  snake    = "VALUE"\n}'),
    ("vars.tf", 'variable "snake" {\n  type    = string\n  default = "VALUE"\n}'),
    ("deploy.sh", "#!/bin/sh\nexport NAME='VALUE'\nmake"),
    ("run.ps1", "$env:NAME = 'VALUE'"),
    ("Dockerfile", 'FROM alpine\nENV NAME="VALUE"'),
    ("Dockerfile", "FROM alpine\nENV NAME VALUE"),
    ("app.py", '# caf\xe9\nNAME = "VALUE"'),
    ("client.py", 'client = Client(snake="VALUE", timeout=3)'),
    ("env.py", 'os.environ["NAME"] = "VALUE"'),
    ("conf.py", 'value = os.getenv("NAME", "VALUE")'),
    ("app.ts", "const camel: string = 'VALUE';"),
    ("app.js", 'module.exports = { camel: "VALUE" };'),
    ("main.go", 'func main() {\n\tcamel := "VALUE"\n}'),
    ("main.rs", 'const NAME: &str = "VALUE";'),
    ("App.java", 'private static final String NAME = "VALUE";'),
    ("app.php", "<?php return ['snake' => 'VALUE'];"),
    ("app.rb", "config.snake = 'VALUE'"),
    ("web.config", '<add key="camel" value="VALUE" />'),
    ("README.md", "# Set-up\n\n```sh\nexport NAME='VALUE'\n```"),
    ("work.ipynb", 'snake = "VALUE"\n'),
    ("notes", "NAME: VALUE"),
]
BARE = [
    ("notes.md", "Use `VALUE` for staging."),
    ("out.log", "12:00:01 sent VALUE to the gateway"),
    ("call.sh", 'curl -H "Authorization: Bearer VALUE" https://api.internal/v1'),
    ("yarn.lock", 'a@1:\n  resolved "https://packages.internal/a.tgz?t=VALUE"'),
    ("logo.png", "VALUE"),
    ("out.ipynb", "ready\nVALUE\n"),
]


def place(rng: Random, name: str, value: str, *, bare: bool = False) -> tuple[str, str]:
    """Return a file's name and text. `bare` allows files in which the value has no name."""
    path, text = rng.choice(TEMPLATES + BARE * bare)
    first, *rest = name.split("_")
    spellings = {
        "NAME": name.upper(),
        "snake": name,
        "camel": first + "".join(word.title() for word in rest),
        "kebab": name.replace("_", "-"),
        "VALUE": value,
    }
    for mark, spelling in spellings.items():
        text = text.replace(mark, spelling)
    return path, notebook(text) if path.endswith(".ipynb") else text


def place_block(rng: Random, block: str) -> tuple[str, str]:
    joined = " +\n".join(json.dumps(line + "\n") for line in block.splitlines())
    return rng.choice(
        [
            ("material.txt", block),
            ("tls.yaml", "tls:\n  data: |\n" + textwrap.indent(block, "    ")),
            ("account.json", json.dumps({"type": "service_account", "data": block})),
            ("app.env", f"MATERIAL={json.dumps(block)}"),
            ("flat.env", "MATERIAL=" + block.replace("\n", " ")),
            ("app.py", f'DATA = """{block}"""'),
            ("App.java", f"String data = {joined};"),
            ("work.ipynb", notebook(f"data = {json.dumps(block)}")),
            ("lines.ipynb", notebook(f'data = """{block}"""')),
        ]
    )


def notebook(source: str) -> str:
    cell = {"cell_type": "code", "source": source.splitlines(keepends=True)}
    return json.dumps({"cells": [cell], "nbformat": 4}, indent=1)


def encode(rng: Random, text: str) -> bytes:
    text = (text + "\n").replace("\n", rng.choice(["\n"] * 5 + ["\r\n"]))
    encoding = rng.choice(["utf-8"] * 12 + ["latin-1", "utf-16-le", "utf-16-be"])
    return ("\ufeff" * encoding.startswith("utf-16") + text).encode(encoding)
