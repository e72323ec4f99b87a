// Tries many faults in one run of any Node runner. Banister has put each fault behind `isOn`, and has
// wrapped some tests in `repeat`. Both hang on `process`, the one object that jest's sandbox shares.
const { appendFileSync, readFileSync } = require("node:fs");
const { Worker } = require("node:worker_threads");
const { trials } = require("./report.cjs").request;

// A test hangs if it takes this many times as long as on sound code, and the margin more.
const HANG_FACTOR = 10;
const HANG_MARGIN_MS = 1500;
// Tests may replace the clocks.
const uptime = process.uptime;

/** @typedef {(this: unknown, ...args: any[]) => unknown} Callback */

/** @type {number | undefined} */
let switchedOn;
/** The faults whose functions the running test has called. A new test makes a new set. */
let reached = new Set();
/** Each is logged once, since every test reads the log. */
const verdicts = new Set();
/** @type {Worker | undefined} */
let watchdog;

/**
 * @param {number} fault
 * @param {"passed" | "caught" | "unsure"} outcome
 * @param {number} [test]
 */
function record(fault, outcome, test) {
  const verdict = JSON.stringify({ fault, outcome, test });
  if (!verdicts.has(verdict)) appendFileSync(trials.log, `${verdict}\n`);
  verdicts.add(verdict);
}

/**
 * A loop without end blocks this thread, so another one ends the whole check. Banister starts it again.
 * @param {{fault: number, limit: number} | null} trial
 */
function watch(trial) {
  const program = `
    const { parentPort, workerData: log } = require("node:worker_threads");
    let timer;
    parentPort.on("message", (trial) => {
      clearTimeout(timer);
      timer = trial && setTimeout(() => {
        require("node:fs").appendFileSync(log, JSON.stringify({ fault: trial.fault, outcome: "hung" }) + "\\n");
        process.kill(0, "SIGTERM");
      }, trial.limit);
    });`;
  if (!watchdog && !trial) return;
  watchdog ??= new Worker(program, { eval: true, workerData: trials.log, execArgv: [], env: {} });
  watchdog.unref();
  watchdog.postMessage(trial);
}

/**
 * A failure counts if it comes again, and the test passes without the fault before and after it.
 * @param {number} test
 * @param {number[]} faults
 * @param {() => unknown} call
 * @param {number} limit
 */
async function tryFaults(test, faults, call, limit) {
  const own = reached;
  /** @param {number} [fault] */
  const passes = async (fault) => {
    if (reached !== own) return false;
    switchedOn = fault;
    if (fault !== undefined) watch({ fault, limit });
    const hasPassed = await (async () => call())().then(() => true, () => false);
    // The runner may have given up on this test, and begun the next.
    if (reached !== own) return false;
    switchedOn = undefined;
    watch(null);
    return hasPassed;
  };
  // Set-up hooks do not run again, so some tests can only pass once.
  let isRepeatable = await passes();
  for (const fault of faults) {
    if (!isRepeatable || uptime() > trials.seconds) {
      record(fault, "unsure", test);
    } else if (await passes(fault)) {
      record(fault, "passed");
    } else {
      isRepeatable = !(await passes(fault)) && (await passes()) && (await passes());
      record(fault, isRepeatable ? "caught" : "unsure", test);
    }
  }
}

/**
 * A new test that has caught nothing also meets the caught ones. Once it is seen to be steady, the base needs no second run.
 * @param {number} test
 */
function openFaults(test) {
  const faults = trials.faults.filter((fault) => fault.tests.includes(test)).map((fault) => fault.number);
  const log = readFileSync(trials.log, "utf8");
  if (trials.tests[test].is_new && !log.includes(`"caught","test":${test}}`)) return faults;
  return faults.filter((fault) => !log.includes(`{"fault":${fault},"outcome":"caught"`));
}

/**
 * @param {number} test
 * @param {Callback} callback
 */
function repeat(test, callback) {
  /** @type {Callback} */
  const repeated = function (...args) {
    [reached, switchedOn] = [new Set(), undefined];
    watch(null);
    const [own, last] = [reached, args.at(-1)];
    // vitest's context is a function too.
    const takesDone = callback.length >= args.length && typeof last === "function" && !("task" in last);
    if (takesDone) {
      openFaults(test).forEach((fault) => record(fault, "unsure", test));
      return callback.apply(this, args);
    }
    const [started, call] = [uptime(), () => callback.apply(this, args)];
    return Promise.resolve(call()).then(async () => {
      const limit = (uptime() - started) * 1000 * HANG_FACTOR + HANG_MARGIN_MS;
      const open = openFaults(test);
      const faults = open.filter((fault) => own.has(fault));
      open.filter((fault) => !own.has(fault)).forEach((fault) => record(fault, "passed"));
      if (faults.length > 0) await tryFaults(test, faults, call, limit);
    });
  };
  // Runners tell from these what to pass to a test.
  repeated.toString = () => callback.toString();
  return Object.defineProperty(repeated, "length", { value: callback.length });
}

/** @param {number} fault */
function isOn(fault) {
  reached.add(fault);
  return fault === switchedOn;
}

Object.assign(process, { banister: { isOn, repeat } });
