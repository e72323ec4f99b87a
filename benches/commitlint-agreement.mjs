// @ts-check
// Measures how often `preset: commitlint` and commitlint give one verdict on real commit messages.
//
//   npm install --prefix DIR @commitlint/cli@20 @commitlint/config-conventional@20
//   node benches/commitlint-agreement.mjs BANISTER DIR REPOSITORY...
//
// Exits with 1 below 99.5%.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** Newest commits of each repository. A report lists at most 2,000 findings. */
const COMMITS = 2000;
const TARGET = 0.995;
const OUTPUT = /** @type {const} */ ({ encoding: "utf8", maxBuffer: 1 << 30 });

/** @type {(repository: string, args: string[], input?: string) => string} */
const git = (repository, args, input) => execFileSync("git", ["-C", repository, ...args], { ...OUTPUT, input });

/**
 * @param {string} folder where commitlint is installed
 * @returns {Promise<(message: string) => Promise<boolean>>} whether commitlint accepts a message
 */
async function loadCommitlint(folder) {
  const require = createRequire(resolve(folder, "package.json"));
  /** @param {string} name */
  const open = async (name) => (await import(pathToFileURL(require.resolve(name)).href)).default;
  const [load, lint] = await Promise.all([open("@commitlint/load"), open("@commitlint/lint")]);
  const config = await load({ extends: ["@commitlint/config-conventional"] }, { cwd: resolve(folder) });
  return async (message) => (await lint(message, config.rules, { parserOpts: config.parserPreset.parserOpts })).valid;
}

/**
 * Replays the messages as empty commits, so that one range holds exactly these and no file is read.
 * @param {string} banister
 * @param {string[]} messages
 * @returns {boolean[]} whether Banister accepts each
 */
function banisterVerdicts(banister, messages) {
  const scratch = mkdtempSync(join(tmpdir(), "agreement-"));
  try {
    /** @param {string} message */
    const commit = (message) =>
      `commit refs/heads/main\ncommitter Dev <dev@example.com> 0 +0000\ndata ${Buffer.byteLength(message)}\n${message}\n`;
    git(scratch, ["init", "--quiet", "--initial-branch=main"]);
    git(scratch, ["fast-import", "--quiet"], ["chore: start", ...messages].map(commit).join(""));
    const [base, ...ids] = git(scratch, ["rev-list", "--reverse", "main"]).trim().split("\n");
    const policy = join(scratch, "policy.yml");
    writeFileSync(policy, "commit: {preset: commitlint}\n");
    const args = ["--config", policy, "check", "--base", base, "--only", "commit-message", "--format", "json"];
    const run = spawnSync(banister, ["-C", scratch, ...args], OUTPUT);
    if (run.status !== 0 && run.status !== 1) throw new Error(`Banister failed: ${run.error ?? run.stderr}`);
    /** @type {{findings: {commit: string}[], gaps: unknown[]}} */
    const report = JSON.parse(run.stdout);
    if (report.gaps.length > 0) throw new Error(`Banister left gaps: ${JSON.stringify(report.gaps)}`);
    const refused = new Set(report.findings.map((finding) => finding.commit));
    return ids.map((id) => !refused.has(id));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const [banister, folder, ...repositories] = process.argv.slice(2);
if (repositories.length === 0) {
  console.error("usage: commitlint-agreement.mjs BANISTER COMMITLINT_DIR REPOSITORY...");
  process.exit(2);
}
const accepts = await loadCommitlint(folder);
let [agreed, total] = [0, 0];
for (const repository of repositories) {
  const messages = git(repository, ["log", "-z", `-${COMMITS}`, "--format=%B"]).split("\0").slice(0, -1);
  const theirs = await Promise.all(messages.map(accepts));
  const ours = banisterVerdicts(banister, messages);
  const disputed = messages.filter((_, index) => ours[index] !== theirs[index]);
  for (const message of disputed) console.log(`  differs: ${JSON.stringify(message.slice(0, 100))}`);
  const same = messages.length - disputed.length;
  const head = git(repository, ["rev-parse", "--short", "HEAD"]).trim();
  const refused = theirs.filter((valid) => !valid).length;
  console.log(`${repository} at ${head}: ${same} of ${messages.length} agree; commitlint refuses ${refused}`);
  agreed += same;
  total += messages.length;
}
console.log(`${agreed} of ${total} agree (${((100 * agreed) / total).toFixed(2)}%)`);
process.exitCode = agreed / total >= TARGET ? 0 : 1;
