"""Tries many faults in one run of pytest or unittest.

Once the tests are loaded, the process forks for each trial. The child swaps the code of the loaded
functions for broken code and runs some tests, so the parent stays sound.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import signal
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any, NamedTuple

# A test hangs if it takes this many times as long as on sound code, and the margin more.
HANG_FACTOR = 10
HANG_MARGIN_SECONDS = 1.5
PASSED, FAILED, CANNOT_SWAP = 0, 1, 2


class Case(NamedTuple):
    # Its place among the request's tests.
    test: int
    seconds: float
    # The runner's own object.
    item: Any


class Failure(NamedTuple):
    case: Case
    has_hung: bool


class CannotSwap(Exception):
    """The fault cannot be tried in this process."""


def code_objects(code: CodeType, place: str = "") -> Iterator[tuple[str, CodeType]]:
    """Each with a name that is the same in a broken version of the file."""
    yield place, code
    names: list[str] = []
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from code_objects(inner, f"{place}/{inner.co_name}{names.count(inner.co_name)}")
            names.append(inner.co_name)


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = os.path.realpath(path), text.encode()
        self.places = {code: place for place, code in code_objects(self.compile(self.text))}
        name = os.path.basename(path)
        self.functions = [
            function
            for function in gc.get_objects()
            if type(function) is FunctionType
            and function.__code__.co_filename.endswith(name)
            and os.path.realpath(function.__code__.co_filename) == self.path
        ]

    def compile(self, text: bytes) -> CodeType:
        return compile(text.decode(), self.path, "exec", dont_inherit=True)

    def swap_in(self, fault: dict[str, Any]) -> None:
        start, end = fault["span"]["start"], fault["span"]["end"]
        module = self.compile(self.text[:start] + fault["replacement"].encode() + self.text[end:])
        broken = dict(code_objects(module))
        for function in self.functions:
            # This raises for code that a plugin rewrote, and for a closure that would lose a variable.
            function.__code__ = broken[self.places[function.__code__]]
        get_code = SourceFileLoader.get_code

        def get_broken_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            return module if os.path.realpath(loader.path) == self.path else get_code(loader, name)

        # The tests may import the file only as they run.
        SourceFileLoader.get_code = get_broken_code  # type: ignore[assignment, method-assign]


def passes_pytest(items: list[Any], announce: Callable[[int], None]) -> bool:
    from _pytest import runner  # type: ignore[import-not-found]

    try:
        for position, (item, following) in enumerate(zip(items, [*items[1:], None])):
            announce(position)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if item.session.testsfailed:
                return False
        return True
    finally:
        # Takes down the fixtures that are still up.
        runner.pytest_sessionfinish(items[0].session)


def passes_unittest(items: list[Any], announce: Callable[[int], None]) -> bool:
    import unittest

    class Result(unittest.TestResult):
        def startTest(self, test: unittest.TestCase) -> None:
            announce(self.testsRun)
            super().startTest(test)

    result = Result()
    result.failfast = True
    return unittest.TestSuite(items).run(result).wasSuccessful()


RUNNERS = {"pytest": passes_pytest, "unittest": passes_unittest}


class Bench:
    def __init__(self, report: Any, runner: str) -> None:
        self.report, self.passes = report, RUNNERS[runner]
        self.passes_alone: dict[int, bool] = {}

    def first_failure(self, cases: list[Case], prepare: Callable[[], None]) -> Failure | None:
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            status = CANNOT_SWAP
            try:
                prepare()
                status = FAILED
                status = PASSED if self.passes_in_child(cases, writer) else FAILED
            finally:
                os._exit(status)
        os.close(writer)
        position = 0
        with os.fdopen(reader) as progress:
            for line in progress:
                position = int(line)
        status = os.waitpid(child, 0)[1]
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
        if code == CANNOT_SWAP:
            raise CannotSwap
        return None if code == PASSED else Failure(cases[position], code == -signal.SIGALRM)

    def passes_in_child(self, cases: list[Case], progress: int) -> bool:
        self.report.add = lambda **_: None
        signal.signal(signal.SIGALRM, signal.SIG_DFL)

        def announce(position: int) -> None:
            self.report.write(progress, b"%d\n" % position)
            signal.setitimer(signal.ITIMER_REAL, cases[position].seconds * HANG_FACTOR + HANG_MARGIN_SECONDS)

        signal.setitimer(signal.ITIMER_REAL, cases[0].seconds * HANG_FACTOR + HANG_MARGIN_SECONDS)
        return self.passes([case.item for case in cases], announce)

    def judge(self, cases: list[Case], swap_in: Callable[[], None]) -> dict[str, Any]:
        """A failure counts if it comes again, and the test passes without the fault."""
        failure = self.first_failure(cases, swap_in)
        if failure is None:
            return {"outcome": "passed"}
        alone, key = [failure.case], id(failure.case.item)
        if not failure.has_hung and self.first_failure(alone, swap_in) is None:
            return {"outcome": "unsure"}
        if key not in self.passes_alone:
            self.passes_alone[key] = self.first_failure(alone, lambda: None) is None
        if not self.passes_alone[key]:
            return {"outcome": "unsure"}
        return {"outcome": "caught", "test": None if failure.has_hung else failure.case.test}


def run(report: Any, runner: str, loaded: list[tuple[str | None, str, Any]]) -> None:
    trials, bench = report.trials, Bench(report, runner)
    deadline = time.monotonic() + trials["seconds"]
    items: dict[tuple[str, str], list[Any]] = {}
    for file, title, item in loaded:
        items.setdefault((os.path.realpath(file or ""), title), []).append(item)
    cases = [
        [Case(index, test["seconds"], item) for item in items.get(key, [])]
        for index, test in enumerate(trials["tests"])
        for key in [(os.path.realpath(os.path.join(report.root, test["file"])), test["title"])]
    ]
    sources = {path: Source(os.path.join(report.root, path), text) for path, text in trials["sources"].items()}
    for fault in trials["faults"]:
        chosen = [case for test in fault["tests"] for case in cases[test]]
        verdict = {"outcome": "unsure"}
        is_hopeless = False in bench.passes_alone.values() and True not in bench.passes_alone.values()
        if chosen and time.monotonic() < deadline and not is_hopeless:
            with contextlib.suppress(CannotSwap):
                verdict = bench.judge(chosen, partial(sources[fault["file"]].swap_in, fault))
        with open(trials["log"], "a", encoding="utf-8") as log:
            print(json.dumps({"fault": fault["number"], **verdict}), file=log)
