//! The GitHub workflow, with the toolchains that the tests need.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::plan::Plan;
use super::rerun;
use super::stack::{Ecosystem, Project, Stack};
use crate::app::file_change::Change;
use crate::base::{paths, text};

/// Stands in for the repository that hosts the Action when this build does not know it.
pub const UNKNOWN_ACTION: &str = "OWNER/banister";

pub fn plan(plan: &mut Plan, root: &Path, stack: &Stack, action: &str) {
    let mut steps: Vec<String> = Vec::new();
    for project in &stack.projects {
        steps.extend(toolchain(project, stack).filter(|step| {
            !steps
                .iter()
                .any(|known| known.lines().next() == step.lines().next())
        }));
        let folder = if project.dir.is_empty() {
            String::new()
        } else {
            format!("\n  working-directory: {}", json!(project.dir))
        };
        steps.extend(
            project
                .install
                .iter()
                .map(|command| format!("- run: {command}{folder}")),
        );
    }
    let steps: String = steps
        .iter()
        .flat_map(|step| step.lines())
        .map(|line| format!("      {line}\n"))
        .collect();
    let branch = json!(stack.default_branch);
    let workflow = format!(
        "\
name: Banister

on:
  pull_request:
    # A change of base or title is `edited`.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: [{branch}]

permissions:
  contents: read
  pull-requests: write

jobs:
  banister:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
{steps}      - uses: {action}
"
    );
    let existing = workflows_with_banister(root);
    if let Some((path, _)) = existing
        .iter()
        .find(|(_, text)| text.contains("pull_request"))
    {
        rerun::plan(plan, root, path);
    }
    if existing.is_empty() {
        let path = root.join(".github/workflows/banister.yml");
        plan.add(path.clone(), Change::File(workflow));
        rerun::plan(plan, root, &path);
        if action.starts_with(UNKNOWN_ACTION) {
            plan.next_steps.push("In .github/workflows/banister.yml, replace OWNER with the account that hosts Banister (or use `--action`).".to_owned());
        }
        plan.next_steps.push(format!(
            "Require the check: on GitHub, under Settings, Rules, add a ruleset for `{}` that requires the status check `banister`. \
             Give .github/ and .banister.yml an owner in CODEOWNERS, since a pull request can edit its own workflow.",
            stack.default_branch
        ));
    }
}

/// The workflows that run Banister, with their text.
pub fn workflows_with_banister(root: &Path) -> Vec<(PathBuf, String)> {
    let files = std::fs::read_dir(root.join(".github/workflows"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let files = files.filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "yml" || extension == "yaml")
    });
    files
        .filter_map(|path| {
            Some((
                text::read(&path)
                    .ok()
                    .filter(|text| text.lines().any(|line| runs_banister(line, root)))?,
                path,
            ))
        })
        .map(|(text, path)| (path, text))
        .collect()
}

/// GitHub's runners have rustup, which follows the project's own toolchain file.
fn toolchain(project: &Project, stack: &Stack) -> Option<String> {
    let pinned_in = |key: &str, names: &[&str], default: &str| match names
        .iter()
        .find(|name| stack.files.has(&project.dir, name))
    {
        Some(name) => format!(
            "{key}-version-file: {}",
            json!(paths::join(&project.dir, name))
        ),
        None => format!("{key}-version: \"{default}\""),
    };
    let (action, settings) = match project.ecosystem {
        Ecosystem::Rust => return None,
        Ecosystem::Node => (
            "node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0",
            pinned_in("node", &[".nvmrc", ".node-version"], "lts/*"),
        ),
        Ecosystem::Python => (
            "python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
            pinned_in("python", &[".python-version"], "3.x"),
        ),
        Ecosystem::Go => (
            "go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0",
            pinned_in("go", &["go.mod"], "stable"),
        ),
        Ecosystem::Jvm => (
            "java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0",
            format!(
                "distribution: temurin\n    {}",
                pinned_in("java", &[".java-version"], "21")
            ),
        ),
    };
    Some(format!(
        "- uses: actions/setup-{action}\n  with:\n    {settings}"
    ))
}

fn runs_banister(line: &str, root: &Path) -> bool {
    let line = line.trim_start_matches([' ', '-']).to_lowercase();
    let is_own_action = line.trim_end().starts_with("uses: ./")
        && text::read(&root.join("action.yml"))
            .is_ok_and(|action| action.contains("name: Banister"));
    is_own_action
        || line.starts_with("uses:") && line.contains("/banister")
        || line.contains("banister ci") && !line.starts_with('#')
}
