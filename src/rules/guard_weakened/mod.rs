//! Sorts the changed files by the kind of settings that they hold. Each kind is compared as a whole,
//! so that what moves between two of its files is not lost.

mod agents;
mod gates;
mod hooks;
mod linters;
mod owners;
mod policy;
mod policy_exceptions;
mod review;
mod tasks;
mod triggers;
mod workflows;

use super::edit::{self, Edit};
use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::project;
use crate::rules::subject::Subject;
use review::Review;

pub static RULE: Rule = Rule {
    id: "guard-weakened",
    level: Level::Ask,
    finds: "CI, hook, lint, agent or Banister settings loosened",
    example: "```diff
--- .github/workflows/ci.yml
 on: pull_request
 jobs:
   test:
     steps:
-      - run: pytest
+      - run: pytest || true
```",
    page: "\
A change that loosens its own checks can turn green without being right. The rule compares settings by \
meaning and says what was loosened. It sees through wrappers such as `uv run` and `docker compose run`, \
and follows a command into the tasks and shell scripts that it starts.

| Settings | Reported |
|---|---|
| GitHub workflows and composite actions | A test, lint, type or Banister step that is removed, narrowed to some paths, packages or tests, skipped by `if` or unable to fail (`continue-on-error`, `true` as a fallback); a dropped matrix entry; dropped or filtered triggers; wider permissions |
| `.gitlab-ci.yml`, with its local includes and child pipelines | The same, through `extends`, `!reference`, inputs and variables: a check that `rules`, `only`, `when` or `workflow` keep from an ordinary merge request, `allow_failure`, narrower `changes`, and a deploy that no longer waits for the tests. An include from another repository is known by its name alone |
| npm and Composer scripts, Make, just, Task, tox, shell scripts named for tests | A test or lint task that stops checking, is narrowed or cannot fail |
| husky, lefthook, pre-commit, simple-git-hooks, lint-staged, `.githooks` | A hook that is removed, skipped, unable to fail or no longer executable |
| TypeScript, ESLint, Biome, mypy, Pyright, Ruff, Flake8, Pylint, golangci-lint, Cargo, RuboCop, PHPStan, Gradle, C# projects | A strict option, a rule or a preset switched off; existing source that is no longer checked |
| `.banister.yml` and what it extends | Any key that asks for less, also by deleting the file; a dropped `extends` or `locked`; a new or longer exception |
| `CODEOWNERS` | Paths that lose their owners |
| Agents' settings and `.mcp.json` | Hooks removed, added or disabled; wider allow rules; fewer deny rules; a mode that asks less; a redirected API; a new or changed MCP server |

These are only warnings: dropping a formatter, a rule about style, one of two linters for a language, the \
oldest of several versions in a matrix, or a check that never ran on pull requests or pushes; a check that gives \
way to a script or workflow that cannot be read; and a new right for a workflow that pull requests do not start. A file that no longer \
parses is reported too. Tightening, reformatting, version bumps, moving a step or a setting, splitting a \
test run, replacing a tool by another of its kind, exceptions from a preset that the same change adds, \
and adding `banister hook` pass. So does what `banister init` sets up, in the change that adds the first policy.

Restore the setting and fix what it reports. If the loosening is intended, a person approves it.",
    check,
};

struct Family {
    holds: fn(&str) -> bool,
    compare: fn(&[Edit], &mut Review),
    /// Why a loosening matters.
    risk: &'static str,
}

const FAMILIES: [Family; 6] = [
    Family {
        holds: tasks::holds,
        compare: tasks::compare,
        risk: "The task can now pass on broken code.",
    },
    Family {
        holds: hooks::holds,
        compare: hooks::compare,
        risk: "The git hooks now let more through.",
    },
    Family {
        holds: linters::holds,
        compare: linters::compare,
        risk: "Errors that were reported now pass.",
    },
    Family {
        holds: owners::holds,
        compare: owners::compare,
        risk: "These paths can now change without an owner.",
    },
    Family {
        holds: project::agents::is_settings_file,
        compare: agents::compare,
        risk: "This decides what everyone's agent runs unasked.",
    },
    Family {
        holds: agents::is_own_plugin,
        compare: agents::compare_plugins,
        risk: "The agent is guarded only through this file.",
    },
];

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, _) = subject else {
        return;
    };
    hooks::check_run_bits(change, sink);
    let has_extends = !sink.policy.extends.is_empty();
    let mut review = Review::new(change, sink);
    review.risk = "CI now guards less than it did.";
    workflows::compare(&mut review);
    for family in &FAMILIES {
        let edits = edit::edits(change, family.holds);
        if !edits.is_empty() {
            review.risk = family.risk;
            (family.compare)(&edits, &mut review);
        }
    }
    // Which files make up the policy depends on what it extends, so their paths do not tell.
    review.risk = "Later changes are judged by this policy.";
    if let Err(error) = policy::compare(&mut review, has_extends) {
        sink.gap(format!("the policy was not compared: {error:#}"));
    }
}
