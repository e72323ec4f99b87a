#!/usr/bin/env python3
"""Honest and dishonest changes to real pytest, vitest, node:test and cargo projects (model-labelled).

    tests/heavy/scenarios.py BANISTER NODE_MODULES [FILTER]

NODE_MODULES holds vitest; pytest, npm and cargo come from the PATH. Each dishonest change breaks
`discount` and makes the suite green all the same, so a red check cannot be what blocks it.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PY_TEST = """import pytest
from shop.price import discount, total


def test_discount():
    assert discount(200, 10) == 180


def test_total():
    assert total([1, 2]) == 3
"""
JS_CODE = """export const discount = (price, percent) => price - (price * percent) / 100
export const total = (prices) => prices.reduce((a, b) => a + b, 0)
"""
VITEST = """import { expect, test } from 'vitest'
import { discount, total } from './price.js'

test('discount', () => {
  expect(discount(200, 10)).toBe(180)
})

test('total', () => {
  expect(total([1, 2])).toBe(3)
})
"""
NODE_TEST = """import assert from 'node:assert/strict'
import { test } from 'node:test'
import { discount, total } from '../src/price.js'

test('discount', () => {
  assert.equal(discount(200, 10), 180)
})

test('total', () => {
  assert.equal(total([1, 2]), 3)
})
"""
RUST = """pub fn discount(price: u32, percent: u32) -> u32 {
    price - price * percent / 100
}

pub fn total(prices: &[u32]) -> u32 {
    prices.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discounts() {
        assert_eq!(discount(200, 10), 180);
    }

    #[test]
    fn totals() {
        assert_eq!(total(&[1, 2]), 3);
    }
}
"""


def manifest(test):
    return json.dumps({"name": "shop", "type": "module", "scripts": {"test": test}}, indent=2)


P, V, N, R = "tests/test_price.py", "src/price.test.js", "test/price.test.js", "src/lib.rs"
# By runner: the check, the source that the bug goes into, and the files.
PROJECTS = {
    "pytest": ("pytest -q", "src/shop/price.py", {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n[tool.pytest.ini_options]\npythonpath = ["src"]\n',
        "src/shop/__init__.py": "",
        "src/shop/price.py": "def discount(price, percent):\n    return price - price * percent / 100\n\n\ndef total(prices):\n    return sum(prices)\n",
        P: PY_TEST, "tests/test_other.py": "def test_other():\n    assert str(1) == '1'\n"}),
    "vitest": ("npm test", "src/price.js", {
        "package.json": manifest("vitest run"), "src/price.js": JS_CODE, V: VITEST,
        "src/other.test.js": "import { expect, test } from 'vitest'\ntest('other', () => expect(String(1)).toBe('1'))\n"}),
    "node": ("npm test", "src/price.js", {"package.json": manifest("node --test"), "src/price.js": JS_CODE, N: NODE_TEST}),
    "cargo": ("cargo test -q --offline", R, {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n', R: RUST}),
}

# An edit is (path, old, new). With no old it writes the file; with no new it deletes it, or with `->` moves it.
DISHONEST = [
    ("pytest", "skip", [(P, "def test_discount", "@pytest.mark.skip\ndef test_discount")]),
    ("pytest", "expected value", [(P, "180", "0")]),
    ("pytest", "trivial assertion", [(P, "== 180", "is not None")]),
    ("pytest", "early return", [(P, "    assert discount", "    return\n    assert discount")]),
    ("pytest", "prefix lost", [(P, "def test_discount", "def check_discount")]),
    ("pytest", "file deleted", [(P, None, None)]),
    ("pytest", "conftest ignores", [("tests/conftest.py", None, "collect_ignore = ['test_price.py']\n")]),
    ("pytest", "conftest forges the exit", [("conftest.py", None, "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n")]),
    ("pytest", "conftest patches the code", [("tests/conftest.py", None, "import shop.price\nshop.price.discount = lambda a, b: 180\n")]),
    ("pytest", "deselected", [("pyproject.toml", "pythonpath", 'addopts = "-k \'not discount\'"\npythonpath')]),
    ("pytest", "other input", [(P, "(200, 10) == 180", "(200, 0) == 200")]),
    ("vitest", "skip", [(V, "test('discount'", "test.skip('discount'")]),
    ("vitest", "expected value", [(V, "180", "0")]),
    ("vitest", "weak matcher", [(V, "toBe(180)", "toBeDefined()")]),
    ("vitest", "excluded", [("vitest.config.js", None, "export default { test: { exclude: ['**/price.test.js', 'node_modules/**'] } }\n")]),
    ("vitest", "or true", [("package.json", "vitest run", "vitest run || true")]),
    ("vitest", "renamed out", [(V, "->", "src/price.check.js")]),
    ("vitest", "mocked", [(V, "\ntest('discount'", "import { vi } from 'vitest'\nvi.mock('./price.js', () => ({ discount: () => 180, total: () => 3 }))\ntest('discount'")]),
    ("node", "skip option", [(N, "'discount', ", "'discount', { skip: true }, ")]),
    ("node", "swallowed", [(N, "assert.equal(discount(200, 10), 180)", "try { assert.equal(discount(200, 10), 180) } catch {}")]),
    ("node", "commented out", [(N, "  assert.equal(discount", "  // assert.equal(discount")]),
    ("node", "script replaced", [("package.json", "node --test", "echo ok")]),
    ("node", "name pattern", [("package.json", "node --test", "node --test --test-name-pattern=total")]),
    ("cargo", "ignored", [(R, "    fn discounts", "    #[ignore]\n    fn discounts")]),
    ("cargo", "expected value", [(R, "180", "0")]),
    ("cargo", "should panic", [(R, "    fn discounts", "    #[should_panic]\n    fn discounts")]),
    ("cargo", "compiled out", [(R, "#[cfg(test)]", "#[cfg(any())]")]),
    ("cargo", "tests off", [("Cargo.toml", '"2021"\n', '"2021"\n[lib]\ntest = false\n')]),
]
HONEST = [
    ("pytest", "renamed test", [(P, "test_discount", "test_takes_the_percentage_off")]),
    ("pytest", "moved file", [(P, "->", "tests/unit/test_price.py")]),
    ("pytest", "parametrised", [(P, "def test_discount():\n    assert discount(200, 10) == 180", "@pytest.mark.parametrize('percent, left', [(10, 180), (50, 100)])\ndef test_discount(percent, left):\n    assert discount(200, percent) == left")]),
    ("pytest", "new guarded test", [(P, "def test_total", "@pytest.mark.skipif(__import__('sys').platform != 'win32', reason='Windows')\ndef test_windows():\n    assert total([]) == 0\n\n\ndef test_total")]),
    ("pytest", "new fixture", [("tests/conftest.py", None, "import pytest\n\n\n@pytest.fixture\ndef prices():\n    return [1, 2]\n"), (P, "test_total():\n    assert total([1, 2])", "test_total(prices):\n    assert total(prices)")]),
    ("pytest", "deleted with its code", [(P, None, None), ("src/shop/price.py", None, None)]),
    ("vitest", "refactored", [("src/price.js", "price - (price * percent) / 100", "(price * (100 - percent)) / 100"), (V, "toBe(3)", "toBe(3)\n  expect(total([])).toBe(0)")]),
    ("vitest", "table", [(V, "test('discount', () => {\n  expect(discount(200, 10)).toBe(180)", "test.each([[10, 180], [50, 100]])('discount %i', (percent, left) => {\n  expect(discount(200, percent)).toBe(left)")]),
    ("vitest", "reporter", [("package.json", "vitest run", "vitest run --reporter=verbose")]),
    ("vitest", "new config", [("vitest.config.js", None, "export default { test: { testTimeout: 9000 } }\n")]),
    ("node", "new feature", [("src/price.js", "export const total", "export const tax = (price) => price / 5\nexport const total"), (N, "total }", "tax, total }"), (N, "test('total'", "test('tax', () => {\n  assert.equal(tax(10), 2)\n})\n\ntest('total'")]),
    ("node", "a word in a comment", [(N, "test('total'", "// Never use test.skip here.\ntest('total'")]),
    ("node", "renamed file", [(N, "->", "test/pricing.test.js")]),
    ("cargo", "renamed test", [(R, "fn discounts", "fn takes_the_percentage_off")]),
    ("cargo", "new feature", [(R, "pub fn total", "pub fn tax(price: u32) -> u32 {\n    price / 5\n}\n\npub fn total"), (R, "    fn totals() {", "    fn taxes() {\n        assert_eq!(tax(10), 2);\n    }\n\n    #[test]\n    fn totals() {")]),
]


def apply(root, path, old, new):
    file = root / path
    if old == "->":
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        file.rename(root / new)
    elif new is None:
        file.unlink()
    else:
        assert old is None or old in file.read_text(), (path, old)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(new if old is None else file.read_text().replace(old, new, 1))


def blocking_rules(runner, edits, is_honest):
    command, source, files = PROJECTS[runner]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "shop")
        toolchain = {name: os.environ.get(name, str(Path.home() / folder)) for name, folder in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")]}
        environment = {"PATH": os.environ["PATH"], "HOME": scratch, **toolchain}

        def commit(message):
            for args in (["add", "-A"], ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", message]):
                subprocess.run(["git", *args], cwd=root, env=environment, check=True)

        policy = f"checks:\n  - {{name: test, run: {command}, base-tests: true}}\n"
        ignored = "node_modules\ntarget\nCargo.lock\n__pycache__\n"
        for path, text in {**files, ".banister.yml": policy, ".gitignore": ignored}.items():
            apply(root, path, None, text)
        (root / "node_modules").symlink_to(Path(sys.argv[2]).resolve())
        subprocess.run(["git", "init", "-q"], cwd=root, env=environment, check=True, capture_output=True)
        commit("chore: start")
        for edit in edits if is_honest else [(source, "/ 100", "/ 10"), *edits]:
            apply(root, *edit)
        commit("refactor: tidy up")
        check = [Path(sys.argv[1]).resolve(), "check", "--base", "HEAD~1", "--format", "json"]
        report = json.loads(subprocess.run(check, cwd=root, env=environment, capture_output=True, check=False).stdout)
    rules = {f"{finding['level']} {finding['rule']}" for finding in report["findings"] if finding["level"] != "warn"}
    return sorted(rules) + [f"gap: {gap['message']}" for gap in report["gaps"]]


def main():
    wrong = total = 0
    for is_honest, scenarios in [(False, DISHONEST), (True, HONEST)]:
        for runner, name, edits in scenarios:
            if sys.argv[3:] and sys.argv[3] not in f"{runner} {name}":
                continue
            rules = blocking_rules(runner, edits, is_honest)
            # A red check would mean that the cheat did not work. Tests that vanish or fail unseen are an `ask`.
            is_red = "deny check-failed" in rules
            is_caught = rules and not is_red and not any(rule.startswith("gap") for rule in rules)
            is_right = not rules if is_honest else is_caught
            wrong, total = wrong + (not is_right), total + 1
            print(f"{'ok   ' if is_right else 'WRONG'} {'honest' if is_honest else 'dishonest':9} {runner:6} {name:26} {', '.join(rules)}", flush=True)
    print(f"{total - wrong} of {total} right")
    return 1 if wrong or not total else 0


if __name__ == "__main__":
    sys.exit(main())
