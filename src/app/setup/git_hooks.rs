//! Git hooks that live beside whatever hooks and hook managers a repository already has.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook_managers::{lefthook, pre_commit};
use super::plan::Plan;
use crate::app::file_change::Change;
use crate::base::{paths, text};
use crate::git::Repo;
use crate::project::install_hint::IfMissing;

pub const HOOKS: [&str; 3] = ["pre-commit", "commit-msg", "pre-push"];
pub(super) const OPENING: &str = "# >>> banister";
const CLOSING: &str = "# <<< banister";
/// The end of the script that stands in for a hook which cannot be edited.
const RUN_WRAPPED: &str = include_str!("run_wrapped.sh");
/// As version 0.1 wrote it.
const FORMER_RUN_WRAPPED: &str =
    "[ ! -x \"$0.before-banister\" ] || exec \"$0.before-banister\" \"$@\"\n";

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

pub fn plan(plan: &mut Plan, repo: &Repo, if_missing: &IfMissing) -> Result<()> {
    let (root, folder) = (&repo.root, repo.hooks_folder()?);
    // A folder that all the user's repositories share must run Banister for this one only.
    let is_shared = !folder.starts_with(root) && !folder.starts_with(&repo.common_dir);
    let only_in = is_shared.then_some(repo.common_dir.as_path());
    if let Some(path) = Manager::PreCommit.settings(root, "") {
        pre_commit(plan, path, if_missing)?;
    }
    if let Some(path) = Manager::Lefthook.settings(root, "") {
        lefthook(plan, &path, if_missing)?;
    }
    for hook in HOOKS {
        let husky = Manager::Husky.settings(root, hook);
        if let Some(path) = husky.clone().filter(|path| !is_hand_written(path, hook)) {
            edit_script(plan, path, hook, None, if_missing);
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
            direct(plan, path, hook, only_in, if_missing);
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

fn direct(
    plan: &mut Plan,
    path: PathBuf,
    hook: &str,
    only_in: Option<&Path>,
    if_missing: &IfMissing,
) {
    let is_editable = !path.is_symlink()
        && paths::is_executable(&path)
        && std::fs::read_to_string(&path).is_ok_and(|script| is_shell(&script));
    if is_editable
        || path.symlink_metadata().is_err()
        || text::read(&path).is_ok_and(|script| script.contains(OPENING))
    {
        plan.replace(&path, FORMER_RUN_WRAPPED.to_owned(), RUN_WRAPPED.to_owned());
        return edit_script(plan, path, hook, only_in, if_missing);
    }
    let earlier = path.with_extension("before-banister");
    let script = format!(
        "#!/bin/sh\n{}{RUN_WRAPPED}",
        snippet(hook, only_in, if_missing)
    );
    plan.add(path, Change::Displace(script, earlier));
}

fn edit_script(
    plan: &mut Plan,
    path: PathBuf,
    hook: &str,
    only_in: Option<&Path>,
    if_missing: &IfMissing,
) {
    let in_form = |form: &IfMissing| snippet(hook, only_in, form);
    if upgrade(
        plan,
        &path,
        &format!("git-hook {hook}"),
        if_missing,
        in_form,
    ) {
        plan.add(path, Change::Script(in_form(if_missing)));
    }
}

/// Brings the lines that an earlier `init` wrote for `call` up to date. Returns false if someone
/// has edited them, in which case they stay, and must not be added a second time.
pub(super) fn upgrade(
    plan: &mut Plan,
    path: &Path,
    call: &str,
    wanted: &IfMissing,
    in_form: impl Fn(&IfMissing) -> String,
) -> bool {
    let text = text::read(path).unwrap_or_default().replace("\r\n", "\n");
    let forms = IfMissing::possible_in(&text);
    let Some(old) = forms.iter().map(&in_form).find(|old| text.contains(old)) else {
        let is_edited = text.contains(call);
        if is_edited && text.contains(OPENING) {
            plan.notes.push(format!(
                "Left Banister's lines in {}: they were changed by hand.",
                path.display()
            ));
        }
        return !is_edited || !text.contains(OPENING);
    };
    plan.replace(path, old, in_form(wanted));
    true
}

fn snippet(hook: &str, only_in: Option<&Path>, if_missing: &IfMissing) -> String {
    let mut lines = Vec::new();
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
    let mut lines = vec![if_missing.git_hook(&lines.join("\n"))];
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
