// Written by `banister init`, which replaces this file when it is run again.
import { spawn } from "node:child_process";

const BEFORE_TOOL = "$BEFORE_TOOL";
const AT_OTHER_EVENTS = "$AT_OTHER_EVENTS";

function run(line, event, seconds) {
  const [shell, ...options] =
    process.platform === "win32"
      ? ["powershell", "-NoProfile", "-Command"]
      : ["sh", "-c"];
  return new Promise((resolve, reject) => {
    const hook = spawn(shell, [...options, line], { cwd: event.cwd });
    const timer = setTimeout(() => {
      hook.kill();
      reject(new Error(`no answer in ${seconds} s`));
    }, seconds * 1000).unref();
    let [answer, complaint] = ["", ""];
    hook.stdout.setEncoding("utf8").on("data", (text) => (answer += text));
    hook.stderr.setEncoding("utf8").on("data", (text) => (complaint += text));
    hook.on("error", reject).on("close", (code) => {
      clearTimeout(timer);
      if (code === 0) resolve(answer);
      else reject(new Error(complaint.trim() || `exit code ${code}`));
    });
    // The exit code tells of a hook that did not read its input.
    hook.stdin.on("error", () => {}).end(JSON.stringify(event));
  });
}

// Events and answers have Claude Code's shape. A failure refuses a tool call,
// and at any other event is only told to the person.
async function callHook(event, tell) {
  const name = event.hook_event_name;
  const line = name === "PreToolUse" ? BEFORE_TOOL : AT_OTHER_EVENTS;
  try {
    const text = await run(line, event, name === "Stop" ? 600 : 30);
    const answer = JSON.parse(text || "{}");
    if (answer.systemMessage) tell(answer.systemMessage);
    return { ...answer, ...answer.hookSpecificOutput };
  } catch (error) {
    const reason = `Banister could not check this: ${error.message}`;
    if (name === "PreToolUse") {
      return { permissionDecision: "deny", permissionDecisionReason: reason };
    }
    tell(reason);
    return {};
  }
}

function textOf(parts = []) {
  const texts = parts.filter((part) => part.type === "text");
  return texts.map((part) => part.text).join("\n");
}

