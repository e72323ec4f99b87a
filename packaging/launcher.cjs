#!/usr/bin/env node
// The `banister` command of the npm package. It starts this platform's binary. Hooks start that directly.
"use strict";

const { spawn } = require("node:child_process");

/**
 * Ends with Banister's code for "could not check".
 * @param {string} reason
 * @returns {never}
 */
function giveUp(reason) {
  console.error(`banister: ${reason}`);
  process.exit(2);
}

function findBinary() {
  // Windows on Arm runs x64 programs.
  const isWindows = process.platform === "win32";
  const name = `@banister/${process.platform}-${isWindows ? "x64" : process.arch}`;
  try {
    return require.resolve(`${name}/bin/banister${isWindows ? ".exe" : ""}`);
  } catch {
    return giveUp(
      `the package ${name} is not installed. Install again without --omit=optional, ` +
        "or build Banister from source if there is none for this platform.",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => giveUp(error.message));
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? 2;
});
