#!/usr/bin/env python3
"""Measure recall and false alarms on generated secrets and look-alikes, one to a file.

A file counts as flagged when it has any finding, a warning included.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from random import Random

from corpus.cases import Case, look_alikes, secrets
from corpus.files import encode


def commit(root: Path, cases: list[Case], rng: Random) -> None:
    """Commit each case in a folder named by its index, after an empty first commit."""
    for index, (_, (name, text)) in enumerate(cases):
        (root / str(index)).mkdir()
        (root / str(index) / name).write_bytes(encode(rng, text))
    git = [
        "git",
        "-C",
        str(root),
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
    ]
    save = ["commit", "-q", "--no-verify", "--allow-empty", "-m", "chore: add files"]
    for arguments in (["init", "-q"], save, ["add", "-Af"], save):
        subprocess.run([*git, *arguments], check=True)


def output(command: list[str]) -> str:
    return subprocess.run(
        command, check=False, stdout=subprocess.PIPE, text=True
    ).stdout


def run_banister(program: str, root: Path) -> list[str]:
    options = ["--base", "HEAD^", "--only", "secret", "--format", "json"]
    report = json.loads(output([program, "-C", str(root), "check", *options]))
    return [finding["path"] for finding in report["findings"]]


def run_kingfisher(program: str, root: Path) -> list[str]:
    """Scan with no network, so that no value can be tried against a provider."""
    options = ["--no-validate", "--no-update-check", "--no-dedup", "--quiet"]
    options += ["--git-history", "none", "--format", "jsonl"]
    lines = output(["unshare", "-n", program, "scan", str(root), *options]).splitlines()
    records = [json.loads(line) for line in lines if line.startswith("{")]
    return [record["finding"]["path"] for record in records if "finding" in record]


def score(
    tool: str, paths: list[str], cases: list[Case], real: int, *, show: bool
) -> None:
    """Print the figures. The first `real` cases are the secrets."""
    folders = {Path(path).parent.name for path in paths}
    flagged = {int(folder) for folder in folders if folder.isdigit()}
    missed = set(range(real)) - flagged
    alarms = flagged - set(range(real))
    found, harmless = real - len(missed), len(cases) - real
    print(
        f"{tool}: recall {found}/{real} ({found / real:.1%}),",
        f"false alarms {len(alarms)}/{harmless} ({len(alarms) / harmless:.1%})",
    )
    for label, indices in [("missed", missed), ("false alarm", alarms)] * show:
        for kind, (name, text) in sorted(cases[index] for index in indices):
            print(f"  {label}: {kind}: {name}: {' '.join(text.split())[:150]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--banister", default="banister", help="the program to measure")
    parser.add_argument("--kingfisher", help="also measure this kingfisher program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="list the errors by kind")
    options = parser.parse_args()
    rng = Random(options.seed)
    real = list(secrets(rng))
    cases = [*real, *look_alikes(rng)]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        commit(root, cases, rng)
        paths = run_banister(options.banister, root)
        score("banister", paths, cases, len(real), show=options.show)
        if options.kingfisher:
            paths = run_kingfisher(options.kingfisher, root)
            score("kingfisher", paths, cases, len(real), show=False)


if __name__ == "__main__":
    main()
