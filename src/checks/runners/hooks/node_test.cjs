// A reporter for node:test that prints nothing, and tells Banister of each test.
const fs = require("node:fs");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const { failureStatus, folder, openReport } = require("./report.cjs");

/**
 * @typedef {Error & {failureType?: string, cause?: Error}} Failure
 * @typedef {{type?: string, duration_ms: number, error?: Failure}} Details
 * @typedef {{name: string, nesting: number, file?: string, skip?: unknown, todo?: unknown, details: Details}} Test
 */

/** @param {string} file */
function wasSkipped(file) {
  const list = path.join(folder, "skipped");
  return fs.existsSync(list) && fs.readFileSync(list, "utf8").split("\n").includes(file);
}

/**
 * @param {string} type
 * @param {Test} test
 * @param {boolean} standsForFile
 */
function statusOf(type, test, standsForFile) {
  if (test.skip || test.todo) return "skipped";
  if (type === "test:pass") return "passed";
  const { error } = test.details;
  if (standsForFile) return "not-loaded";
  return error?.failureType === "subtestsFailed" ? "failed" : failureStatus(error?.cause ?? error);
}

/** @param {AsyncIterable<{type: string, data: Test}>} events */
module.exports = async function* (events) {
  const add = openReport("node-test");
  const groups = [];
  for await (const { type, data: test } of events) {
    if (type === "test:start") groups[test.nesting] = test.name;
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (type === "test:fail" && !test.todo) fs.writeFileSync(path.join(folder, "failed"), "");
    const file = test.file?.startsWith("file:") ? fileURLToPath(test.file) : test.file;
    // A file that reports no test of its own is reported as one.
    const standsForFile = test.nesting === 0 && path.resolve(test.name) === file;
    const isOnlyAGroup = test.details.type === "suite" && (type === "test:pass" || test.details.error?.failureType === "subtestsFailed");
    if (isOnlyAGroup || (standsForFile && wasSkipped(file))) continue;
    add({
      name: [...groups.slice(0, test.nesting), test.name].join(" "),
      title: test.name,
      file,
      status: statusOf(type, test, standsForFile),
      seconds: test.details.duration_ms / 1000,
    });
  }
  yield "";
};
