#!/usr/bin/env python3
"""Sends each text file of some repositories to the hook as a command's output, and lists what it masks.

Whether a masked value is a credential or ordinary text is for the reader to judge.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

MASK = re.compile(r"\[hidden by Banister: (.*?), a credential \(secret-output\)\]")


def text_files(repository: Path) -> Iterator[tuple[str, str]]:
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=repository, check=True, capture_output=True, text=True)
    for name in listing.stdout.split("\0"):
        try:
            text = (repository / name).read_bytes().decode()
        except (OSError, UnicodeDecodeError):
            continue
        if "\0" not in text:
            yield name, text


def masked(banister: Path, repository: Path, home: str, text: str) -> str:
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": text}}
    event = {"session_id": "masks", "cwd": str(repository), "hook_event_name": "PostToolUse", **call}
    environment = {"HOME": home, "PATH": os.environ["PATH"]}
    done = subprocess.run([banister, "hook"], input=json.dumps(event), env=environment, check=True, capture_output=True, text=True)
    return json.loads(done.stdout)["hookSpecificOutput"]["updatedToolOutput"]["stdout"] if done.stdout else text


def hidden(before: str, after: str) -> Iterator[str]:
    """For each mask in a line: its kind, the text before it, and the start of what it hides."""
    kept, kinds = MASK.split(after)[::2], MASK.findall(after)
    start = len(kept[0])
    for kind, previous, following in zip(kinds if before != after else [], kept, kept[1:]):
        end = before.find(following, start + 1) if following else len(before)
        yield f"{kind}: {previous[-40:].lstrip()}«{before[start:end][:70]}»"
        start = end + len(following)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banister", type=Path)
    parser.add_argument("repositories", nargs="+", type=Path)
    args = parser.parse_args()
    for repository in args.repositories:
        files = masks = 0
        with tempfile.TemporaryDirectory() as home:
            for name, text in text_files(repository):
                files += 1
                shown = masked(args.banister.resolve(), repository.resolve(), home, text)
                # Masking keeps the number of lines.
                for number, (before, after) in enumerate(zip(text.split("\n"), shown.split("\n"), strict=True), 1):
                    for line in hidden(before, after):
                        masks += 1
                        print(f"  {name}:{number}: {line}")
        print(f"{repository.name}: {masks} masks in {files} text files", flush=True)


if __name__ == "__main__":
    main()
