// Makes mocha report each test to Banister, and run only the chosen ones.
const { failureStatus, openReport, request, wantsFile } = require("./report.cjs");

/**
 * @typedef {{title: string, file?: string, duration?: number, fullTitle(): string}} Test
 * @typedef {{tests: Test[], suites: Suite[]}} Suite
 * @typedef {{suite: Suite, on(event: string, listener: (test: Test, error?: Error) => void): void}} Runner
 */

/** @param {Suite} suite */
function keepChosen(suite) {
  suite.tests = suite.tests.filter((test) => wantsFile(test.file) && (request.titles?.includes(test.title) ?? true));
  suite.suites.forEach(keepChosen);
}

/**
 * @param {Test} test
 * @param {string} status
 */
function describe(test, status) {
  return { name: test.fullTitle(), title: test.title, file: test.file, status, seconds: (test.duration ?? 0) / 1000 };
}

/**
 * mocha calls this on its runner, once the files are loaded.
 * @this {Runner}
 */
exports.mochaGlobalSetup = function () {
  const add = openReport("mocha");
  if (request.files || request.titles) keepChosen(this.suite);
  this.on("pass", (test) => add(describe(test, "passed")));
  this.on("pending", (test) => add(describe(test, "skipped")));
  this.on("fail", (test, error) => add(describe(test, failureStatus(error))));
};
