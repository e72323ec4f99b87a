// What Banister's hooks for Node share: the tests that it chose, and the report that it reads.
const { appendFileSync } = require("node:fs");
const path = require("node:path");

const request = require("../request.json");
const folder = path.dirname(__dirname);

function reportPath(runner) {
  return path.join(folder, `${runner}-${process.pid}`);
}

/** Creates a runner's report, and returns a function that adds a result to it. */
function openReport(runner) {
  const file = reportPath(runner);
  appendFileSync(file, "");
  return (result) => appendFileSync(file, `${JSON.stringify(result)}\n`);
}

/** A compiled file, such as `dist/a.test.js`, counts as its source. */
function wantsFile(file) {
  if (!request.files || !file) return true;
  const running = path.parse(file);
  return request.files.some((wanted) => {
    const source = path.parse(wanted);
    return wanted === file || (source.name === running.name && source.ext !== running.ext);
  });
}

function failureStatus(error) {
  return /Assert/.test(error?.name) || error?.code === "ERR_ASSERTION" ? "failed" : "crashed";
}

module.exports = { failureStatus, folder, openReport, reportPath, request, wantsFile };
