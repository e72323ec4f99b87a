// Loaded into each Node process of a check. In a test runner, it adds the arguments that Banister needs.
const fs = require("node:fs");
const path = require("node:path");
const { folder, reportPath, request, wantsFile } = require("./report.cjs");

const args = process.argv.slice(2);
const shims = path.join(folder, "bin");
const isChoosing = Boolean(request.files || request.titles);
/** @param {string[]} names */
const has = (...names) => args.some((arg) => names.includes(arg.split("=")[0]));

/** @param {string[]} titles */
function titlePattern(titles) {
  const escaped = titles.map((title) => title.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return `--testNamePattern=(?:${escaped.join("|")})$`;
}

/** jest and vitest spell these alike. */
function filters() {
  const byTitle = request.titles && !has("-t", "--testNamePattern") ? [titlePattern(request.titles)] : [];
  return [...byTitle, ...(isChoosing && !has("--passWithNoTests") ? ["--passWithNoTests"] : [])];
}

// jest's `--bail` exits before the report is written.
function jestArguments() {
  if (has("--outputFile")) return [];
  const files = request.files ? ["--runTestsByPath", ...request.files] : [];
  const coverage = isChoosing ? ["--coverage=false"] : [];
  return ["--json", `--outputFile=${reportPath("jest")}`, ...filters(), ...coverage, ...files];
}

function vitestArguments() {
  if (has("--outputFile", "--outputFile.json") || args.includes("--reporter=json")) return [];
  const shown = has("--reporter") ? [] : ["--reporter=default"];
  const bail = request.failFast && !has("--bail") ? ["--bail=1"] : [];
  const coverage = isChoosing ? ["--coverage.enabled=false"] : [];
  const report = ["--reporter=json", `--outputFile.json=${reportPath("vitest")}`];
  return [...shown, ...report, ...filters(), ...bail, ...coverage, ...(request.files ?? [])];
}

function mochaArguments() {
  return [`--require=${path.join(__dirname, "mocha.cjs")}`, ...(request.failFast ? ["--bail"] : [])];
}

/** @param {string[]} added */
function addArguments(added) {
  // A few tests would miss a coverage threshold, and measuring slows them.
  const kept = args.filter((arg) => !(isChoosing && added.length > 0 && /^--coverage(\.enabled)?(=|$)/.test(arg)));
  const end = kept.includes("--") ? kept.indexOf("--") : kept.length;
  process.argv.splice(2, args.length, ...kept.slice(0, end), ...added, ...kept.slice(end));
}

/** Keeps the hooks out of the programs that tests start. */
function leaveEnvironment() {
  const ours = /--require="([^"]*)"|--test-reporter="([^"]*)" --test-reporter-destination=stdout( --test-reporter=tap)?( --test-reporter-destination=stdout)*/g;
  const rest = (process.env.NODE_OPTIONS ?? "").replace(ours, (option) => (option.includes(folder) ? "" : option)).trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
  process.env.PATH = pathEntries().filter((entry) => entry !== shims).join(path.delimiter);
}

function pathEntries() {
  return (process.env.PATH ?? "").split(path.delimiter);
}

/** node:test runs each file in a process of its own. */
function skipUnwantedFile() {
  const hasFailed = request.failFast && fs.existsSync(path.join(folder, "failed"));
  if (hasFailed || !wantsFile(process.argv[1])) {
    fs.appendFileSync(path.join(folder, "skipped"), `${process.argv[1]}\n`);
    process.exit(0);
  }
}

const runners = new Map([
  ["jest", jestArguments],
  ["vitest", vitestArguments],
  ["mocha", mochaArguments],
]);
const script = process.argv[1] ?? "";
const program = path.basename(script).split(".")[0];
const isInstalled = /[\\/]\.?bin[\\/]|node_modules/.test(script);
const runnerArguments = runners.get(program);
/** @param {{program: string, argument: string | null}} linter */
const isSkipped = (linter) => linter.program === program && (!linter.argument || has(linter.argument));
if (process.env.NODE_TEST_CONTEXT) {
  skipUnwantedFile();
  leaveEnvironment();
} else if (isInstalled && request.skipped.some(isSkipped)) {
  process.exit(0);
} else if (isInstalled && runnerArguments) {
  addArguments(runnerArguments());
  leaveEnvironment();
} else if (fs.existsSync(shims) && !pathEntries().includes(shims)) {
  // A package manager came through the shim for `node`, and its scripts must too.
  process.env.PATH = [shims, ...pathEntries()].join(path.delimiter);
}
