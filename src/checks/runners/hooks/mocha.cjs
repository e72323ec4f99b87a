// Makes mocha report each test to Banister, and run only the chosen ones.
const { readFileSync } = require("node:fs");
const { failureStatus, openReport, request, wantsFile } = require("./report.cjs");

/**
 * @typedef {{title: string, file?: string, duration?: number, fullTitle(): string}} Test
 * @typedef {{tests: Test[], suites: Suite[]}} Suite
 * @typedef {{suite: Suite, on(event: string, listener: (test: Test, error?: Error) => void): void}} Runner
 */

/**
 * Whether the file declares suites, and no hook that other files' tests would need.
 * @param {string} file
 */
function holdsOnlySuites(file) {
  const text = readFileSync(file, "utf8");
  return /^(describe|context|suite)\b/m.test(text) && !/^(before|after|setup|teardown|suiteSetup|suiteTeardown)/m.test(text);
}

/** To load every file takes longer than most chosen tests do. */
function loadOnlyChosenFiles() {
  const loaded = Object.values(require.cache).map((module) => module?.exports?.prototype);
  const mocha = loaded.find((prototype) => prototype?.loadFilesAsync);
  const load = mocha?.loadFilesAsync;
  if (!load) return;
  /** @this {{files: string[]}} @param {unknown[]} options */
  mocha.loadFilesAsync = function (...options) {
    this.files = this.files.filter((file) => wantsFile(file) || !holdsOnlySuites(file));
    return load.apply(this, options);
  };
}

if (request.files) loadOnlyChosenFiles();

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
