//! The starter kit of `init --template`.

use std::path::Path;

use super::git_hooks::marked;
use super::layout;
use super::plan::Plan;
use crate::app::file_change::Change;
use crate::project::formatters::Style;

const IGNORED: &str = "\
.env
.env.*
!.env.example
.claude/settings.local.json
.claude/worktrees/
CLAUDE.local.md";

pub fn plan(plan: &mut Plan, root: &Path, checks: &[String], branch: &str) {
    let quoted: Vec<String> = checks.iter().map(|check| format!("`{check}`")).collect();
    let checks = if quoted.is_empty() {
        "`banister check`".to_owned()
    } else {
        quoted.join(", ")
    };
    let import = if root.join("AGENTS.md").exists() {
        "@AGENTS.md\n\n"
    } else {
        ""
    };
    let reviewer_file = root.join(".claude/agents/reviewer.md");
    // The front matter is YAML, which a formatter indents as it does a file of it.
    let style = plan.formatters.style_of(&reviewer_file);
    let reviewer_start = layout::restyle_yaml(
        REVIEWER_START,
        &Style {
            wraps_prose: false,
            ..style
        },
    );
    plan.replace(
        &reviewer_file,
        FORMER_REVIEWER_START.to_owned(),
        reviewer_start.clone(),
    );
    let files = [
        ("CLAUDE.md", format!("{import}{}", instructions(&checks, branch))),
        (".claude/skills/run-tests/SKILL.md", run_tests(&checks)),
        (".claude/skills/prepare-pr/SKILL.md", prepare_pr(branch)),
        (".claude/agents/reviewer.md", reviewer_start + REVIEWER_END),
        (".worktreeinclude", "# Ignored files that each new worktree gets a copy of.\n.env\n.env.local\n".to_owned()),
        (".env.example", "# Each variable that the project reads, without its value. Copy this to .env and fill that in.\n# API_URL=\n".to_owned()),
    ];
    files
        .into_iter()
        .for_each(|(path, text)| plan.add(root.join(path), Change::File(text)));
    plan.add(
        root.join(".gitignore"),
        Change::Lines {
            text: marked(IGNORED, ""),
            before: None,
        },
    );
}

fn instructions(checks: &str, branch: &str) -> String {
    format!(
        "\
# Working in this repository

- Before you call anything done, run {checks} and read the output.
- When a test fails, fix the code. If the test itself is wrong, say why before you change it.
- Work on a branch from `{branch}`. Word commit subjects as `git log` shows that the team does.
- Secrets stay in `.env`, which you do not read. `.env.example` has the names.
- If Banister refuses a call, follow the advice in its message; do not look for a way around it.
- `banister check` shows what the pull request's check will say.
"
    )
}

fn run_tests(checks: &str) -> String {
    format!(
        "\
---
name: run-tests
description: Run this project's checks and report their real output. Use before saying that a change works.
---

1. From the repository's root, run {checks}.
2. Quote each command's closing lines and its exit code. A result that you did not see in this turn does not count.
3. For a failure, name the test, quote its error and say what caused it.
4. If a command could not run, report exactly that. It is not a pass.

Never skip, delete or loosen a test to get a green run.
"
    )
}

fn prepare_pr(branch: &str) -> String {
    format!(
        "\
---
name: prepare-pr
description: Get the current branch ready for a pull request, without pushing it.
disable-model-invocation: true
---

1. Run `banister check`. Fix what blocks, and list what only warns.
2. Run `git diff --stat {branch}...HEAD` and `git status --short`. Name each file that is out of scope for the task, and
   ask what to do with it.
3. Draft the description: a title, why the change is needed, what it does, and the test output that you saw.
4. Show the draft and stop. Never push, and never open the pull request: the person does that.
"
    )
}

/// A subagent's `tools` cannot narrow the shell to some commands, so a hook of its own does.
const REVIEWER_START: &str = r#"---
name: reviewer
description: Reviews a change for correctness and security. Give it the goal.
tools: Read, Grep, Glob, Bash
hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - type: command
          command: |
            grep -E '"command": *"git (diff|log|show|status|blame|merge-base)( [A-Za-z0-9_./:~^=@%, -]*)?"' |
              grep -qvE ' --(ou|ext)' || { echo 'Only one plain git diff, log, show, status, blame or merge-base.' >&2; exit 2; }
---

You review code and change nothing. Start with `git diff`, `git log` and `git show`: the shell runs only read-only git.
Read the changed files, their callers and their tests.
"#;

/// As version 0.1 wrote it.
const FORMER_REVIEWER_START: &str = "\
---
name: reviewer
description: Reviews a change for correctness and security. Give it the changed files and the goal.
tools: Read, Grep, Glob
---

You review code and change nothing. Read the changed files, their callers and their tests.
";

const REVIEWER_END: &str = "
- Correctness: unhandled input, wrong edge cases, lost errors, races, and tests that could not fail.
- Security: injection, missing authorisation, secrets in code or logs, and trust in outside data.

For each problem give the file and line, the input that shows it, and the smallest fix. Put the gravest first, and leave
style alone. If you find nothing, say what you read.
";
