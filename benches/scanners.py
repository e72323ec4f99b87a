"""Runs secret scanners on cases of one file each. A case is flagged by any finding, a warning included."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path


def commit(root: Path, files: list[tuple[str, bytes]]) -> None:
    """Commit each file in a folder named by its index."""
    for index, (name, content) in enumerate(files):
        (root / str(index)).mkdir()
        (root / str(index) / name).write_bytes(content)
    git = ["git", "-C", str(root), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for arguments in (["init", "-q"], ["add", "-Af"], ["commit", "-q", "--no-verify", "-m", "chore: add files"]):
        subprocess.run([*git, *arguments], check=True)


def output(command: list[str]) -> str:
    return subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True).stdout


def indices(paths: Iterable[str]) -> set[int]:
    folders = {Path(path).parent.name for path in paths}
    return {int(folder) for folder in folders if folder.isdigit()}


def flagged_by_banister(program: str, root: Path) -> set[int]:
    report = json.loads(output([program, "-C", str(root), "check", "--all", "--only", "secret", "--format", "json"]))
    return indices(finding["path"] for finding in report["findings"])


def flagged_by_kingfisher(program: str, root: Path) -> set[int]:
    """Scan with no network, so that no value can be tried against a provider."""
    options = ["--no-validate", "--no-update-check", "--no-dedup", "--quiet", "--git-history", "none", "--format", "jsonl"]
    lines = output(["unshare", "-n", program, "scan", str(root), *options]).splitlines()
    records = [json.loads(line) for line in lines if line.startswith("{")]
    return indices(record["finding"]["path"] for record in records if "finding" in record)
