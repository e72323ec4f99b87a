"""Makes pytest and unittest report each test to Banister, and run only the chosen ones.

Python loads this at start-up. It imports no runner itself: it waits until the project does.
"""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.dirname(HERE)


class Report:
    """One runner's results. Only the first runner of a process has one: any other is under test."""

    is_taken = False

    def __init__(self, runner: str) -> None:
        import json

        Report.is_taken = True
        # Tests may replace any of these with mocks.
        self.encode, self.write, self.clock = json.JSONEncoder().encode, os.write, time.perf_counter
        with open(os.path.join(FOLDER, "request.json"), encoding="utf-8") as file:
            request = json.load(file)
        self.files, self.titles, self.fail_fast = request["files"], request["titles"], request["failFast"]
        self.root, self.trials, self.is_for_proof = request["root"], request["trials"], request["isForProof"]
        self.descriptor = open_report(runner)
        leave_environment()

    def wants(self, file: str | None, title: str) -> bool:
        has_file = not self.files or file is None or os.path.realpath(file) in self.files
        return has_file and (not self.titles or title in self.titles)

    def run_trials(self, runner: str, cases: list[tuple[str | None, str, Any]]) -> None:
        """Tries the faults that Banister asks for, if any. Each case comes with its file and title."""
        if not self.trials or not hasattr(os, "fork"):
            return
        sys.path.insert(0, HERE)
        import banister_trials

        sys.path.remove(HERE)
        banister_trials.run(self, runner, cases)

    def add(self, **result: object) -> None:
        try:
            self.write(self.descriptor, (self.encode(result) + "\n").encode())
        except OSError:
            return


def open_report(runner: str) -> int:
    path = os.path.join(FOLDER, f"{runner}-{os.getpid()}")
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)


def leave_environment() -> None:
    """Keeps this hook out of the programs that tests start."""
    rest = [path for path in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if path != HERE]
    if any(rest):
        os.environ["PYTHONPATH"] = os.pathsep.join(rest)


class PytestPlugin:
    def __init__(self) -> None:
        self.report = Report("pytest")
        self.root = ""
        self.running: dict[str, dict[str, Any]] = {}

    def pytest_cmdline_main(self, config: Any) -> None:
        self.root = str(config.rootdir)
        if self.report.fail_fast:
            config.option.maxfail = 1
        if self.report.is_for_proof:
            # Nobody reads these tracebacks, and pytest parses each file in one to show its source.
            config.option.tbstyle = "line"
        if self.report.files or self.report.titles:
            config.option.continue_on_collection_errors = True
            # The workers of pytest-xdist would not know of the choice.
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if self.report.wants(str(item.fspath), title_of(item.nodeid))]

    def pytest_make_collect_report(self, collector: Any) -> Any:
        """Spares importing the modules that hold no chosen test."""
        import pytest  # type: ignore[import-not-found]

        is_module = isinstance(collector, pytest.Module) and not isinstance(collector, pytest.Package)
        if is_module and self.report.files and os.path.realpath(str(collector.fspath)) not in self.report.files:
            from _pytest.reports import CollectReport  # type: ignore[import-not-found]

            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_runtestloop(self, session: Any) -> None:
        self.report.run_trials("pytest", [(str(item.fspath), title_of(item.nodeid), item) for item in session.items])

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.report.add(**self.describe(report.nodeid), status="not-loaded" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        result = self.running.setdefault(report.nodeid, {"status": "passed", "seconds": 0.0})
        result["seconds"] += report.duration
        if report.failed:
            result["status"] = "failed" if is_assertion(report) else "crashed"
        elif report.skipped and result["status"] == "passed":
            result["status"] = "skipped"
        # A worker that dies sends one report, from no phase.
        if report.when not in ("setup", "call"):
            self.report.add(**self.describe(report.nodeid), **self.running.pop(report.nodeid))

    def pytest_sessionfinish(self, session: Any) -> None:
        # The chosen tests may be those of a later command.
        no_tests_collected = 5
        if session.exitstatus == no_tests_collected and (self.report.files or self.report.titles):
            session.exitstatus = 0

    def describe(self, node: str) -> dict[str, str]:
        file, _, name = node.partition("::")
        return {"name": name or file, "title": title_of(node), "file": os.path.join(self.root, file)}


def title_of(node: str) -> str:
    return node.partition("::")[2].partition("[")[0].rpartition("::")[2]


def is_assertion(report: Any) -> bool:
    crash = getattr(report.longrepr, "reprcrash", None)
    message = str(getattr(crash, "message", ""))
    return message.startswith(("assert", "AssertionError", "Failed:"))


def patch_pytest(module: Any) -> None:
    get_config = module.get_config

    def get_config_with_plugin(*args: Any, **kwargs: Any) -> Any:
        config = get_config(*args, **kwargs)
        if not Report.is_taken:
            plugin: Any = PytestPlugin
            plugin.pytest_cmdline_main.pytest_impl = plugin.pytest_runtestloop.pytest_impl = {"tryfirst": True}
            config.pluginmanager.register(plugin(), "banister")
        return config

    module.get_config = get_config_with_plugin


def patch_unittest(module: Any) -> None:
    runner = module.TextTestRunner
    run = runner.run

    def run_with_report(self: Any, suite: Any) -> Any:
        if not Report.is_taken:
            report = Report("unittest")
            self.failfast = self.failfast or report.fail_fast
            if report.files or report.titles:
                suite = sys.modules["unittest"].TestSuite(chosen_cases(suite, report))
            if report.trials:
                cases = [(describe_case(case), case) for case in chosen_cases(suite, report)]
                report.run_trials("unittest", [(about["file"], about["title"], case) for about, case in cases])
            make_result = self._makeResult
            self._makeResult = lambda: observed(make_result(), report)
        return run(self, suite)

    runner.run = run_with_report


def patch_unittest_main(module: Any) -> None:
    """Starts the report before the tests are loaded, since an import may end the process."""
    create_tests = module.TestProgram.createTests

    def create_report_and_tests(*args: Any, **kwargs: Any) -> Any:
        if not Report.is_taken:
            os.close(open_report("unittest"))
        return create_tests(*args, **kwargs)

    module.TestProgram.createTests = create_report_and_tests


def chosen_cases(suite: Any, report: Report) -> Iterator[Any]:
    if hasattr(suite, "__iter__"):
        for part in suite:
            yield from chosen_cases(part, report)
        return
    case = describe_case(suite)
    if is_unloaded(suite):
        if not report.files or case["file"] is None or os.path.realpath(case["file"]) in report.files:
            yield suite
    elif report.wants(case["file"], case["title"]):
        yield suite


def is_unloaded(case: Any) -> bool:
    """unittest stands a failing test in for a module that it cannot import."""
    return type(case).__name__ == "_FailedTest"


def describe_case(case: Any) -> dict[str, Any]:
    case = getattr(case, "test_case", case)
    title = getattr(case, "_testMethodName", None) or case.id()
    if is_unloaded(case):
        ending = os.sep + title.replace(".", os.sep) + ".py"
        files = [folder + ending for folder in map(os.path.abspath, sys.path) if os.path.isfile(folder + ending)]
        return {"name": title, "title": title, "file": files[0] if files else None}
    module = sys.modules.get(type(case).__module__)
    file = getattr(module, "__file__", None)
    return {"name": f"{type(case).__name__}.{title}", "title": title, "file": file and os.path.abspath(file)}


def observed(result: Any, report: Report) -> Any:
    """Has a unittest result pass on what it is told."""
    started = [report.clock()]

    def record(case: Any, status: str) -> None:
        status = "not-loaded" if is_unloaded(case) else status
        report.add(**describe_case(case), status=status, seconds=report.clock() - started[0])
        started[0] = report.clock()

    def observe(method: str, status: str) -> None:
        original = getattr(result, method)

        def notify(case: Any, *details: Any) -> Any:
            if method != "addSubTest":
                record(case, status)
            elif details[1] is not None:
                record(case, status if issubclass(details[1][0], AssertionError) else "crashed")
            return original(case, *details)

        setattr(result, method, notify)

    observe("addSuccess", "passed")
    observe("addFailure", "failed")
    observe("addSubTest", "failed")
    observe("addUnexpectedSuccess", "failed")
    observe("addError", "crashed")
    observe("addSkip", "skipped")
    observe("addExpectedFailure", "skipped")
    return result


PATCHES = {"_pytest.config": patch_pytest, "unittest.runner": patch_unittest, "unittest.main": patch_unittest_main}


class PatchOnImport:
    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        patch = PATCHES.pop(name, None)
        if patch is None:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path, target)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module: Any) -> None:
            execute(module)
            patch(module)

        spec.loader.exec_module = execute_and_patch
        return spec


def load_hidden_sitecustomize() -> None:
    """Runs the module of the same name that this one stands in front of."""
    from importlib.machinery import PathFinder

    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != HERE]
    if PathFinder.find_spec("sitecustomize") is not None:
        del sys.modules["sitecustomize"]
        __import__("sitecustomize")


sys.meta_path.insert(0, PatchOnImport())
load_hidden_sitecustomize()
