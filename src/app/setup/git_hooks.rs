//! Git hooks that live beside whatever hooks and hook managers a repository already has.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::plan::Plan;
use crate::app::file_change::Change;
use crate::base::{documents, paths, text};
use crate::git::Repo;
use crate::project::install_hint::unless_installed;

pub const HOOKS: [&str; 3] = ["pre-commit", "commit-msg", "pre-push"];
const OPENING: &str = "# >>> banister";
const CLOSING: &str = "# <<< banister";

#[derive(Clone, Copy, PartialEq)]
pub enum Manager {
    Husky,
    Lefthook,
    PreCommit,
}

impl Manager {
    /// The file in which the project tells this manager what the hook does, if it uses the manager.
    pub fn settings(self, root: &Path, hook: &str) -> Option<PathBuf> {
        let names: &[&str] = match self {
            Self::Husky => {
                return root
                    .join(".husky")
                    .is_dir()
                    .then(|| root.join(".husky").join(hook));
            }
            Self::Lefthook => &[
                "lefthook.yml",
                "lefthook.yaml",
                ".lefthook.yml",
                ".lefthook.yaml",
            ],
            Self::PreCommit => &[".pre-commit-config.yaml"],
        };
        names
            .iter()
            .map(|name| root.join(name))
            .find(|path| path.is_file())
    }

    /// The manager that wrote this hook, and would overwrite any edit to it.
    pub fn of(hook: &Path) -> Option<Self> {
        let script = text::read(hook).ok()?;
        if hook.parent()?.ends_with(".husky/_") {
            Some(Self::Husky)
        } else if script.contains("call_lefthook") {
            Some(Self::Lefthook)
        } else {
            (script.contains("hook-impl")
                && (script.contains("pre-commit.com") || script.contains("prek")))
            .then_some(Self::PreCommit)
        }
    }
}

pub fn calls_banister(text: &str, hook: &str) -> bool {
    let call = format!("git-hook {hook}");
    text.lines().any(|line| {
        !line.trim_start().starts_with('#')
            && (line.contains(&call) || line.contains(&format!("id: banister-{hook}")))
    })
}

pub fn plan(plan: &mut Plan, repo: &Repo) -> Result<()> {
    let (root, folder) = (&repo.root, repo.hooks_folder()?);
    // A folder that all the user's repositories share must run Banister for this one only.
    let is_shared = !folder.starts_with(root) && !folder.starts_with(&repo.common_dir);
    let only_in = is_shared.then_some(repo.common_dir.as_path());
    if let Some(path) = Manager::PreCommit.settings(root, "") {
        pre_commit(plan, path)?;
    }
    if let Some(path) = Manager::Lefthook.settings(root, "") {
        lefthook(plan, &path)?;
    }
    for hook in HOOKS {
        let husky = Manager::Husky.settings(root, hook);
        if let Some(path) = husky.clone().filter(|path| !is_hand_written(path, hook)) {
            plan.add(path, Change::Script(snippet(hook, None)));
        }
        // Until a manager is installed in this clone, git still runs what is in its own folder.
        let path = folder.join(hook);
        if Manager::of(&path).is_some_and(|manager| manager.settings(root, hook).is_some())
            || husky.as_ref() == Some(&path)
            || is_hand_written(&path, hook)
        {
        } else if folder.exists() && !folder.is_dir() {
            plan.next_steps.push(format!(
                "`core.hooksPath` is {}, so git runs no hooks. Unset it and run `banister init` again.",
                folder.display()
            ));
            break;
        } else {
            direct(plan, path, hook, only_in);
        }
    }
    Ok(())
}

fn is_hand_written(path: &Path, hook: &str) -> bool {
    text::read(path).is_ok_and(|script| calls_banister(&script, hook) && !script.contains(OPENING))
}

/// Git gives a script without a `#!` line to the shell.
fn is_shell(script: &str) -> bool {
    let first = script.lines().next().unwrap_or_default();
    !first.starts_with("#!")
        || first
            .split([' ', '/'])
            .any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh"))
}

fn direct(plan: &mut Plan, path: PathBuf, hook: &str, only_in: Option<&Path>) {
    let is_editable = !path.is_symlink()
        && paths::is_executable(&path)
        && std::fs::read_to_string(&path).is_ok_and(|script| is_shell(&script));
    if is_editable
        || path.symlink_metadata().is_err()
        || text::read(&path).is_ok_and(|script| script.contains(OPENING))
    {
        return plan.add(path, Change::Script(snippet(hook, only_in)));
    }
    let earlier = path.with_extension("before-banister");
    let script = format!(
        "#!/bin/sh\n{}[ ! -x \"$0.before-banister\" ] || exec \"$0.before-banister\" \"$@\"\n",
        snippet(hook, only_in)
    );
    plan.add(path, Change::Displace(script, earlier));
}

fn snippet(hook: &str, only_in: Option<&Path>) -> String {
    let mut lines = vec![unless_installed(1)];
    if hook == "pre-push" {
        // The rest of the hook needs the ref updates too.
        lines.push("banister_refs=$(cat)".to_owned());
        lines.push(
            "printf '%s' \"$banister_refs\" | banister git-hook pre-push \"$@\" || exit".to_owned(),
        );
        lines.push(
            "[ -z \"$banister_refs\" ] || exec <<BANISTER\n$banister_refs\nBANISTER".to_owned(),
        );
    } else {
        lines.push(format!("banister git-hook {hook} \"$@\" || exit"));
    }
    if let Some(repository) = only_in {
        let quoted = repository.to_string_lossy().replace('\'', r"'\''");
        lines.insert(
            0,
            format!("if [ \"$(git rev-parse --path-format=absolute --git-common-dir)\" = '{quoted}' ]; then"),
        );
        lines.push("fi".to_owned());
    }
    marked(&lines.join("\n"), "")
}

pub fn marked(lines: &str, indent: &str) -> String {
    [OPENING]
        .into_iter()
        .chain(lines.lines())
        .chain([CLOSING])
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

fn read_yaml(path: &Path) -> Result<(String, serde_json::Value)> {
    let text = text::read(path)?;
    let document = documents::yaml(&text).with_context(|| {
        format!(
            "nothing was changed, because {} is not valid YAML",
            path.display()
        )
    })?;
    Ok((text, document))
}

/// Where the entries under a key begin, and their indentation. `None` for one written in flow style.
fn entries_of<'a>(text: &'a str, key: &str, from: usize) -> Option<(usize, &'a str)> {
    let is_key = |line: &str| line.split(" #").next().unwrap_or(line).trim_end() == key;
    let index = from + text.lines().skip(from).position(is_key)?;
    let first = text
        .lines()
        .skip(index + 1)
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .unwrap_or("");
    Some((index + 1, &first[..first.len() - first.trim_start().len()]))
}

fn pre_commit_entry(hook: &str) -> String {
    // Only `commit-msg` takes a file name, that of the message.
    let files = if hook == "commit-msg" {
        ""
    } else {
        "\n      pass_filenames: false\n      always_run: true"
    };
    format!(
        "\n    - id: banister-{hook}\n      name: banister\n      entry: banister git-hook {hook}\n      language: system\n      stages: [{hook}]{files}"
    )
}

fn pre_commit(plan: &mut Plan, path: PathBuf) -> Result<()> {
    let (text, _) = read_yaml(&path)?;
    match entries_of(&text, "repos:", 0) {
        _ if calls_banister(&text, "pre-commit") && !text.contains(OPENING) => {}
        Some((before, indent)) => {
            let lines = marked(
                &format!(
                    "- repo: local\n  hooks:{}",
                    HOOKS.map(pre_commit_entry).concat()
                ),
                indent,
            );
            plan.add(
                path,
                Change::Lines {
                    text: lines,
                    before: Some(before),
                },
            );
        }
        None => plan.next_steps.push(format!(
            "Add Banister's hooks to {} by hand: its `repos` is not a plain list.",
            path.display()
        )),
    }
    Ok(())
}

fn lefthook(plan: &mut Plan, path: &Path) -> Result<()> {
    let (text, document) = read_yaml(path)?;
    let mut insertions = Vec::new();
    for hook in HOOKS
        .into_iter()
        .filter(|hook| !calls_banister(&text, hook))
    {
        let arguments = match hook {
            "commit-msg" => " {1}",
            "pre-push" => "\n  use_stdin: true",
            _ => "",
        };
        let command = format!("banister:\n  run: banister git-hook {hook}{arguments}");
        let under = |key: &str, inner: &str| format!("{key}:\n  {}", inner.replace('\n', "\n  "));
        let place = match (
            document.get(hook),
            entries_of(&text, &format!("{hook}:"), 0),
        ) {
            (None, _) => Some((None, marked(&under(hook, &under("commands", &command)), ""))),
            (Some(section), Some((before, indent))) if section.get("commands").is_none() => Some((
                Some(before),
                marked(
                    &under("commands", &command),
                    if section.is_null() { "  " } else { indent },
                ),
            )),
            (_, Some((from, indent))) => entries_of(&text, &format!("{indent}commands:"), from)
                .map(|(before, indent)| (Some(before), marked(&command, indent))),
            _ => None,
        };
        match place {
            Some(place) => insertions.push(place),
            None => plan.next_steps.push(format!(
                "Add `banister git-hook {hook}` to {} by hand: that section is in flow style.",
                path.display()
            )),
        }
    }
    // From the bottom up, so that the earlier line numbers stay true.
    insertions.sort_by_key(|(before, _)| std::cmp::Reverse(before.unwrap_or(usize::MAX)));
    insertions
        .into_iter()
        .for_each(|(before, text)| plan.add(path.to_owned(), Change::Lines { text, before }));
    Ok(())
}
