#!/usr/bin/env python3
"""Measure recall and false alarms on generated secrets and look-alikes, one to a file.

A file counts as flagged when it has any finding, a warning included.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path
from random import Random

from corpus.cases import Case, look_alikes, secrets
from corpus.files import encode
from scanners import commit, flagged_by_banister, flagged_by_kingfisher


def score(
    tool: str, flagged: set[int], cases: list[Case], real: int, *, show: bool
) -> None:
    """Print the figures. The first `real` cases are the secrets."""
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
        commit(root, [(name, encode(rng, text)) for _, (name, text) in cases])
        flagged = flagged_by_banister(options.banister, root)
        score("banister", flagged, cases, len(real), show=options.show)
        if options.kingfisher:
            flagged = flagged_by_kingfisher(options.kingfisher, root)
            score("kingfisher", flagged, cases, len(real), show=False)


if __name__ == "__main__":
    main()
