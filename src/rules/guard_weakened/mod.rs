//! Sorts the changed files by the kind of settings that they hold. Each kind is compared as a whole,
//! so that what moves between two of its files is not lost.

mod agents;
mod commands;
mod conditions;
mod gates;
mod hooks;
mod owners;
mod policy;
mod strictness;
mod tasks;
mod tools;
mod values;
mod workflows;

use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::text::is_in;
use crate::base::{paths, text};
use crate::git::ChangeSet;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "guard-weakened",
    level: Level::Ask,
    finds: "CI, hook, lint, agent or Banister settings loosened",
    page: "\
A change that loosens its own checks can turn green without being right. The rule compares settings by \
meaning and says what was loosened.

| Settings | Reported |
|---|---|
| GitHub workflows and composite actions | A test, lint, type or Banister step that is removed, narrowed, skipped by `if` or unable to fail (`continue-on-error`, `true` as a fallback); dropped or filtered triggers; wider permissions |
| `package.json` scripts, Makefiles, justfiles, shell scripts named for tests | A test or lint task that stops checking, is narrowed or cannot fail |
| husky, lefthook, pre-commit, simple-git-hooks, lint-staged, `.githooks` | A hook that is removed, skipped or unable to fail |
| tsconfig, mypy, pyright, ruff, flake8, ESLint, Biome, golangci-lint, Cargo lints | A strict option or rule switched off; new exclusions |
| `.banister.yml` | Any key that asks for less, also by deleting the file |
| `CODEOWNERS` | Paths that lose their owners |
| Claude Code, Codex, Gemini, Copilot, Cursor, `.mcp.json` | Hooks removed, added or disabled; wider allow rules; fewer deny rules; a mode that asks less; a redirected API; a new or changed MCP server |

Dropping a formatter, a lock-file hook or a rule about style is only a warning. A file that no longer \
parses is reported too. Tightening, reformatting, version bumps, moving a step, \
replacing a tool by another of its kind and adding `banister hook` pass. A hook's file mode is not \
compared, and of a JavaScript ESLint configuration only literal rule levels are.

Restore the setting and fix what it reports. If the loosening is intended, a person approves it.",
    check,
};

struct Family {
    holds: fn(&str) -> bool,
    compare: fn(&[Edit], &mut Review),
    /// Why a loosening matters.
    risk: &'static str,
}

const FAMILIES: [Family; 7] = [
    Family {
        holds: workflows::holds,
        compare: workflows::compare,
        risk: "CI now guards less than it did.",
    },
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
        holds: strictness::holds,
        compare: strictness::compare,
        risk: "Errors that were reported now pass.",
    },
    Family {
        holds: policy::holds,
        compare: policy::compare,
        risk: "Later changes are judged by this policy.",
    },
    Family {
        holds: owners::holds,
        compare: owners::compare,
        risk: "These paths can now change without an owner.",
    },
    Family {
        holds: agents::holds,
        compare: agents::compare,
        risk: "This decides what everyone's agent runs unasked.",
    },
];

/// Settings in these folders are material, and guard nothing.
const SPECIMENS: &str = "node_modules vendor third_party fixture fixtures __fixtures__ testdata __tests__ \
    example examples playground template templates";

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, _) = subject else {
        return;
    };
    for family in &FAMILIES {
        let edits = edits(change, |path| (family.holds)(path) && !is_specimen(path));
        if !edits.is_empty() {
            (family.compare)(
                &edits,
                &mut Review {
                    change,
                    sink,
                    risk: family.risk,
                    ceiling: Level::Deny,
                },
            );
        }
    }
}

fn is_specimen(path: &str) -> bool {
    let mut folders = paths::parent(path).split('/');
    !path.starts_with(".github/")
        && folders.any(|name| {
            is_in(name, SPECIMENS) || name.starts_with("template-") || name.contains("{{")
        })
}

/// Both versions of a file. A rename to a name that its tool does not read is a deletion.
struct Edit<'a> {
    path: &'a str,
    before: Option<Rc<str>>,
    after: Option<Rc<str>>,
}

fn edits<'a>(change: &'a ChangeSet, holds: impl Fn(&str) -> bool) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    for file in &change.files {
        let old_path = file.renamed_from.as_deref().unwrap_or(&file.path);
        let (was_held, is_held) = (holds(old_path), holds(&file.path));
        let before = was_held.then(|| change.before(file)).flatten();
        let after = is_held.then(|| change.after(file)).flatten();
        if before != after {
            edits.push(Edit {
                path: if is_held { &file.path } else { old_path },
                before,
                after,
            });
        }
    }
    edits
}

struct Review<'a, 'b> {
    change: &'a ChangeSet<'a>,
    sink: &'a mut Sink<'b>,
    risk: &'static str,
    ceiling: Level,
}

impl<'b> Review<'_, 'b> {
    /// What concerns only the look of the code hides no fault, so it is a warning.
    fn cosmetic_if(&mut self, is_cosmetic: bool) -> Review<'_, 'b> {
        let ceiling = if is_cosmetic {
            Level::Warn
        } else {
            self.ceiling
        };
        Review {
            change: self.change,
            sink: self.sink,
            risk: self.risk,
            ceiling,
        }
    }

    fn report(&mut self, edit: &Edit, message: impl Into<String>) {
        self.report_at(edit, "", message);
    }

    /// Points at a line that holds `needle`, a new one if there is one.
    fn report_at(&mut self, edit: &Edit, needle: &str, message: impl Into<String>) {
        let help = format!(
            "{} Restore it, or have a person approve the change if it is intended.",
            self.risk
        );
        let draft = Draft::new(message, help)
            .path(edit.path)
            .at_most(self.ceiling);
        let after = edit
            .after
            .as_deref()
            .filter(|_| !needle.is_empty())
            .unwrap_or_default();
        let added = text::added_lines(edit.before.as_deref().unwrap_or_default(), after);
        let lines = (1..)
            .zip(after.lines())
            .filter(|(_, line)| line.contains(needle));
        self.sink.push(
            match lines.min_by_key(|(number, _)| added.binary_search(number).is_err()) {
                Some((number, _)) => draft.line(number),
                None => draft,
            },
        );
    }

    /// One finding for a list, if it has any item.
    fn report_list<T: AsRef<str>>(
        &mut self,
        edit: &Edit,
        lead: &str,
        items: impl IntoIterator<Item = T>,
    ) {
        const SHOWN: usize = 8;
        let items: Vec<T> = items.into_iter().collect();
        let Some(first) = items.first() else { return };
        let shown: Vec<String> = items
            .iter()
            .take(SHOWN)
            .map(|item| code(item.as_ref()))
            .collect();
        let rest = if items.len() > SHOWN {
            format!(" and {} more", items.len() - SHOWN)
        } else {
            String::new()
        };
        self.report_at(
            edit,
            first.as_ref(),
            format!("{lead} {}{rest}", shown.join(", ")),
        );
    }

    /// Both versions parsed, with null for one that is absent or was already broken.
    fn parse(
        &mut self,
        edit: &Edit,
        parse: impl Fn(&str) -> Result<Value>,
    ) -> Option<(Value, Value)> {
        let read = |text: &Option<Rc<str>>| text.as_deref().map_or(Ok(Value::Null), &parse);
        match (read(&edit.before), read(&edit.after)) {
            (Err(error), _) | (_, Err(error))
                if error.is::<crate::base::documents::PastLimit>() =>
            {
                self.sink
                    .gap(format!("{} was not compared: {error}", edit.path));
            }
            (before, Ok(after)) => return Some((before.unwrap_or_default(), after)),
            (Ok(_), Err(error)) if edit.before.is_some() => {
                self.report(
                    edit,
                    format!("the file no longer parses, so its settings do not apply: {error}"),
                );
            }
            (_, Err(error)) => self.sink.gap(format!(
                "{} was not compared: it does not parse: {error}",
                edit.path
            )),
        }
        None
    }
}

/// The lower-case words of a name such as `test:unit` or `run_tests.sh`.
fn name_parts(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty())
        .map(str::to_lowercase)
}

/// A value of the user's for a message. It is not shortened, which could cut a secret short of its redaction.
fn code(value: &str) -> String {
    format!(
        "`{}`",
        value
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace('`', "'")
    )
}

/// A package or action without its `@version` or `==version`.
fn unversioned(word: &str) -> &str {
    let is_version = |version: &str| {
        let digits = version.trim_start_matches(['v', '^', '~']);
        version == "latest"
            || digits.starts_with(|c: char| c.is_ascii_digit()) && !version.contains(['/', ':'])
    };
    let split = word.rsplit_once("==").or(word.rsplit_once('@'));
    split
        .filter(|(name, version)| !name.is_empty() && !name.contains("://") && is_version(version))
        .map_or(word, |it| it.0)
}
