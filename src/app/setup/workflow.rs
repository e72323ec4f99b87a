//! The GitHub workflow, with the toolchains that the tests need.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::existing_ci::{self, Preparation};
use super::plan::{Plan, is_yaml};
use super::python::{INSTALL_POETRY, INSTALL_UV};
use super::stack::{Ecosystem, Project, Stack};
use super::{layout, rerun};
use crate::app::file_change::Change;
use crate::base::text::has_part;
use crate::base::{paths, text};

/// Stands in for the repository that hosts the Action when this build does not know it.
pub const UNKNOWN_ACTION: &str = "OWNER/banister";
const WORKFLOW: &str = ".github/workflows/banister.yml";
pub const CHECKOUT: &str = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1";
const ON_PULL_REQUEST: &str = "  pull_request:
    # A change of base or title is `edited`.
    types: [opened, synchronize, reopened, edited]
  merge_group:
";
/// As version 0.1 wrote it.
const FORMER_ON_PULL_REQUEST: &str = "  pull_request:\n  merge_group:\n";

/// `chosen` is the Action that the person named.
pub fn plan(plan: &mut Plan, root: &Path, stack: &Stack, chosen: Option<&str>) {
    let existing = workflows_with_banister(root);
    let path = root.join(WORKFLOW);
    if let Some((check, _)) = existing
        .iter()
        .find(|(_, text)| text.contains("pull_request"))
    {
        rerun::plan(plan, root, check);
    }
    if !existing.is_empty() || path.exists() {
        plan.replace(
            &path,
            FORMER_ON_PULL_REQUEST.to_owned(),
            ON_PULL_REQUEST.to_owned(),
        );
        return upgrade_action(plan, root, chosen);
    }
    let action = chosen.map_or_else(released_action, String::from);
    let workflow = workflow(plan, stack, &action);
    plan.add(path.clone(), Change::File(workflow));
    rerun::plan(plan, root, &path);
    if action.starts_with(UNKNOWN_ACTION) {
        plan.next_steps.push(format!(
            "In {WORKFLOW}, replace OWNER with the account that hosts Banister (or use `--action`)."
        ));
    }
    plan.next_steps.push(format!(
        "Require the check: on GitHub, under Settings, Rules, add a ruleset for `{}` that requires the status check `banister`. \
         Give .github/ and .banister.yml an owner in CODEOWNERS, since a pull request can edit its own workflow.",
        stack.default_branch
    ));
}

fn released_action() -> String {
    let home = env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/");
    format!(
        "{}@v{}",
        home.unwrap_or(UNKNOWN_ACTION),
        env!("CARGO_PKG_VERSION")
    )
}

/// Where the project gets Banister from, as `OWNER/REPO@REF` and perhaps a comment.
pub fn known_action(root: &Path) -> Option<String> {
    let used = used_actions(root).into_iter().map(|(_, action)| action);
    used.chain([released_action()])
        .find(|action| !action.starts_with(UNKNOWN_ACTION))
}

/// Each workflow's calls of the Action, with all that follows `uses: `.
fn used_actions(root: &Path) -> Vec<(PathBuf, String)> {
    let action_in = |line: &str| {
        let action = line.trim_start_matches([' ', '-']).strip_prefix("uses: ")?;
        action.contains('@').then(|| action.to_owned())
    };
    let mut found = Vec::new();
    for (path, text) in workflows_with_banister(root) {
        let lines = text.lines().filter(|line| runs_banister(line, root));
        found.extend(
            lines
                .filter_map(action_in)
                .map(|action| (path.clone(), action)),
        );
    }
    // A copy of the Action can have any name. `init` made it the last step.
    let own = root.join(WORKFLOW);
    if found.is_empty()
        && let Ok(text) = text::read(&own)
    {
        found.extend(
            text.lines()
                .last()
                .and_then(action_in)
                .map(|action| (own, action)),
        );
    }
    found
}

/// Moves to the chosen Action, or else from an older release to this one.
fn upgrade_action(plan: &mut Plan, root: &Path, chosen: Option<&str>) {
    let released = released_action();
    for (path, old) in used_actions(root) {
        let is_older = release_of(&old)
            .zip(release_of(&released))
            .is_some_and(|(old, new)| old.0 == new.0 && old.1 < new.1);
        let new = chosen.or(is_older.then_some(&released));
        if let Some(new) = new.filter(|new| old.split(' ').next() != Some(new)) {
            plan.replace(&path, format!("uses: {old}\n"), format!("uses: {new}\n"));
        }
    }
}

fn release_of(action: &str) -> Option<(&str, semver::Version)> {
    let (repository, version) = action.split_once("@v")?;
    Some((repository, version.parse().ok()?))
}

fn workflow(plan: &mut Plan, stack: &Stack, action: &str) -> String {
    let mut job = Preparation::default();
    for project in &stack.projects {
        let known = existing_ci::preparation(project, &stack.files).unwrap_or_default();
        plan.notes
            .extend(describe(&known).filter(|note| !plan.notes.contains(note)));
        for step in known
            .steps
            .iter()
            .cloned()
            .chain(own_steps(project, stack, &known.text))
        {
            // One toolchain serves all the projects of its kind.
            let is_same = |other: &String| {
                *other == step
                    || step.starts_with("- uses: actions/setup-")
                        && other.lines().next() == step.lines().next()
            };
            if !job.steps.iter().any(is_same) {
                job.steps.push(step);
            }
        }
        job.env.extend(known.env);
        job.checkout_inputs.extend(known.checkout_inputs);
        job.services.extend(known.services);
    }
    if job.services.is_empty() {
        job.services = existing_ci::compose_services(&stack.files);
    }
    if !job.services.is_empty() {
        plan.next_steps.push(format!(
            "The project runs services that {WORKFLOW} lacks: {}. If the tests need them, add them there under `services`.",
            job.services.join(", ")
        ));
    }

    job.checkout_inputs
        .insert("persist-credentials".to_owned(), false.into());
    let block =
        |value: Value, indent: usize| layout::indented(&layout::yaml(&value), &" ".repeat(indent));
    let branches = block(json!({"branches": [stack.default_branch]}), 4);
    let env = if job.env.is_empty() {
        String::new()
    } else {
        block(json!({"env": job.env}), 4)
    };
    let checkout_inputs = block(json!({"with": job.checkout_inputs}), 8);
    let steps = layout::indented(&job.steps.concat(), "      ");
    format!(
        "\
name: Banister

on:
{ON_PULL_REQUEST}  push:
{branches}
permissions:
  contents: read
  pull-requests: write

jobs:
  banister:
    runs-on: ubuntu-latest
{env}    steps:
      - uses: {CHECKOUT}
{checkout_inputs}{steps}      - uses: {action}
"
    )
}

fn describe(known: &Preparation) -> Option<String> {
    let origin = &known.origin;
    match known.left_out {
        0 if known.steps.is_empty() => None,
        0 => Some(format!(
            "The workflow takes its set-up steps from {origin}."
        )),
        left_out => Some(format!(
            "The workflow takes its set-up steps from {origin}, less {} that cannot be copied. Compare the two.",
            text::count(left_out, "step")
        )),
    }
}

/// What the checks need beyond the steps whose text is `known`.
pub fn own_steps(project: &Project, stack: &Stack, known: &str) -> Vec<String> {
    let mut steps = Vec::from_iter(toolchain(project, stack, known));
    for command in project
        .install
        .iter()
        .filter(|command| !is_covered(command, project, known))
    {
        let mut step = json!({"run": command});
        if !project.dir.is_empty() {
            step["working-directory"] = json!(project.dir);
        }
        steps.push(layout::yaml(&json!([step])));
    }
    steps
}

/// Python's packages are installed in any case: the project's workflow may leave them to tox.
fn is_covered(command: &str, project: &Project, known: &str) -> bool {
    match command {
        INSTALL_UV => has_part(known, &["uv"]),
        INSTALL_POETRY => has_part(known, &["poetry"]),
        _ if project.ecosystem != Ecosystem::Node => false,
        _ if command.contains("--global") => has_part(known, &["corepack", "pnpm", "yarn", "bun"]),
        _ => project.dir.is_empty() && known.lines().any(installs_node_packages),
    }
}

fn installs_node_packages(line: &str) -> bool {
    let command = line
        .trim_start_matches([' ', '-'])
        .trim_start_matches("run: ");
    let mut words = command.split(' ').filter(|word| !word.starts_with("--"));
    matches!(words.next(), Some("npm" | "pnpm" | "yarn" | "bun"))
        && matches!(words.next(), None | Some("ci" | "install" | "i"))
        && words.next().is_none()
}

/// The workflows that run Banister, with their text.
pub fn workflows_with_banister(root: &Path) -> Vec<(PathBuf, String)> {
    let files = std::fs::read_dir(root.join(".github/workflows"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let files = files.filter(|path| is_yaml(path));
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
fn toolchain(project: &Project, stack: &Stack, known: &str) -> Option<String> {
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
    let (language, _) = action.split_once('@')?;
    let step = format!("- uses: actions/setup-{action}\n  with:\n    {settings}\n");
    (!known.contains(&format!("setup-{language}"))).then_some(step)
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
