#!/usr/bin/env python3
"""Holds Banister's PowerShell parser to PowerShell's own. Needs `pwsh`, which only parses: nothing is run.

    tests/heavy/powershell.py target/debug/banister [SCRIPT.ps1...]

The texts are our own cases and the scripts given. Each that pwsh accepts must parse. Then some of the
commands that pwsh finds in it are replaced in turn by one that the hook refuses, and the hook must do so.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CASES = Path(__file__).parent.parent / "cases/commands/powershell.txt"
REFUSED = "Restart-Computer"
COMMANDS_PER_TEXT = 3
# A function's body is judged only where it is called, so its commands are left out.
ORACLE = """
using namespace System.Management.Automation.Language
$results = foreach ($text in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $commands = foreach ($command in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
        $outer = $command
        while ($outer -and $outer -isnot [FunctionDefinitionAst]) { $outer = $outer.Parent }
        if (-not $outer) { $command.Extent }
    }
    $changed = foreach ($extent in @($commands | Get-Random -Count COUNT -SetSeed 1)) {
        $text.Substring(0, $extent.StartOffset) + 'REFUSED' + $text.Substring($extent.EndOffset)
    }
    @{ valid = -not $errors; changed = @($changed) }
}
ConvertTo-Json @($results) -Depth 4 -EscapeHandling EscapeNonAscii
""".replace("COUNT", str(COMMANDS_PER_TEXT)).replace("REFUSED", REFUSED)


def ask_oracle(texts: list[str], env: dict[str, str]) -> list[dict[str, Any]]:
    done = subprocess.run(["pwsh", "-NoProfile", "-Command", ORACLE], input=json.dumps(texts),
                          env=env, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def ask_hook(binary: Path, text: str, env: dict[str, str]) -> str:
    event = {"hook_event_name": "PreToolUse", "cwd": env["HOME"], "tool_name": "PowerShell",
             "tool_input": {"command": text}}
    return subprocess.run([binary, "hook"], input=json.dumps(event), cwd=env["HOME"], env=env,
                          capture_output=True, text=True, check=True).stdout


def main() -> int:
    binary = Path(sys.argv[1]).resolve()
    lines = [line for line in CASES.read_text().splitlines() if line and not line.startswith(("# ", "== "))]
    texts = {line: line.replace("⏎", "\n") for line in lines}
    texts |= {path: Path(path).read_text(encoding="utf-8-sig") for path in sys.argv[2:]}
    valid = unparsed = tried = missed = 0
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"], "POWERSHELL_TELEMETRY_OPTOUT": "1",
               "POWERSHELL_UPDATECHECK": "Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        for (name, text), result in zip(texts.items(), ask_oracle(list(texts.values()), env), strict=True):
            if not result["valid"]:
                continue
            valid += 1
            _, _, problem = ask_hook(binary, text, env).partition("does not parse as PowerShell")
            if problem:
                unparsed += 1
                print(f"does not parse: {name}{problem[:40]}")
                continue
            for changed in result["changed"]:
                tried += 1
                if "stops the machine" not in ask_hook(binary, changed, env):
                    missed += 1
                    line = next(line for line in changed.splitlines() if REFUSED in line)
                    print(f"missed in {name}: {line.strip()}")
    print(f"{valid - unparsed} of {valid} valid texts parse; {tried - missed} of {tried} commands are found")
    return 1 if unparsed or missed or not tried else 0


if __name__ == "__main__":
    sys.exit(main())
