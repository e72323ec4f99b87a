// What Banister's hooks for Node share: the tests that it chose, and the report that it reads.
const { appendFileSync } = require("node:fs");
const path = require("node:path");

const folder = path.dirname(__dirname);
/** @typedef {{log: string, seconds: number, tests: {is_new: boolean}[], faults: {number: number, tests: number[]}[]}} Trials */
/** @type {{files: string[] | null, titles: string[] | null, failFast: boolean, skipped: {program: string, argument: string | null}[], trials: Trials}} */
const request = require(path.join(folder, "request.json"));

/** @param {string} runner */
function reportPath(runner) {
  return path.join(folder, `${runner}-${process.pid}`);
}

/**
 * Creates a runner's report, and returns a function that adds a result to it.
 * @param {string} runner
 * @returns {(result: object) => void}
 */
function openReport(runner) {
  const file = reportPath(runner);
  appendFileSync(file, "");
  return (result) => appendFileSync(file, `${JSON.stringify(result)}\n`);
}

/**
 * A compiled file, such as `dist/a.test.js`, counts as its source.
 * @param {string} [file]
 */
function wantsFile(file) {
  if (!request.files || !file) return true;
  const running = path.parse(file);
  return request.files.some((wanted) => {
    const source = path.parse(wanted);
    return wanted === file || (source.name === running.name && source.ext !== running.ext);
  });
}

/** @param {Error & {code?: string}} [error] */
function failureStatus(error) {
  return /Assert/.test(error?.name ?? "") || error?.code === "ERR_ASSERTION" ? "failed" : "crashed";
}

module.exports = { failureStatus, folder, openReport, reportPath, request, wantsFile };
