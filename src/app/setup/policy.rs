//! The first `.banister.yml`.

use anyhow::Result;
use serde_json::{Value, json};

use super::history::History;
use super::layout;
use super::plan::Plan;
use super::stack::Stack;
use crate::app::file_change::Change;
use crate::base::documents::entries;
use crate::git::Repo;
use crate::policy::{self, PolicyFile};

/// The first release that knows every key written here.
const REQUIRES: &str = "0.2";

/// Returns the commands of the policy's checks, for use from the repository's root.
pub fn plan(plan: &mut Plan, repo: &Repo, stack: &Stack) -> Result<Vec<String>> {
    let path = repo.root.join(policy::FILE_NAME);
    let text = match super::apply::read(&path)? {
        Some(_) => crate::base::text::read(&path)?,
        None => format!(
            "# `banister rules` lists the rules and their levels.\n{}",
            layout::yaml(&settings(plan, repo, stack)?)
        ),
    };
    let settings = PolicyFile::new(policy::FILE_NAME, &text).settings()?;
    plan.add(path, Change::File(text));
    let commands = settings.checks.iter().filter(|check| !check.run.is_empty());
    Ok(commands
        .map(|check| {
            if check.dir.is_empty() {
                check.run.clone()
            } else {
                format!("cd {} && {}", check.dir, check.run)
            }
        })
        .collect())
}

fn settings(plan: &mut Plan, repo: &Repo, stack: &Stack) -> Result<Value> {
    let mut settings = json!({"version": 1, "requires": REQUIRES});
    if let Some(conversion) = policy::imported::convert(&repo.root)? {
        entries(&conversion.settings).for_each(|(key, value)| settings[key] = value.clone());
        plan.notes.extend(
            conversion
                .sources
                .iter()
                .map(|source| format!("Carried over the settings in {source}.")),
        );
        plan.notes.extend(
            conversion
                .left_behind
                .iter()
                .map(|what| format!("Not carried over: {what}")),
        );
    }
    let history = History::read(repo)?;
    if settings["commit"].is_null() && settings["rules"]["commit-message"].is_null() {
        plan.notes.extend(history.fit(&mut settings));
    }
    if history.squashes() && settings["commit"]["pr-title"].is_null() {
        if settings["rules"]["commit-message"] != "off" {
            plan.notes.push(
                "Pull requests are squashed here, so their titles will be linted.".to_owned(),
            );
        }
        settings["commit"]["pr-title"] = true.into();
    }
    if !matches!(&*stack.default_branch, "main" | "master") {
        settings["protected-branches"] = json!([stack.default_branch, "main", "master"]);
    }
    // A headless agent could not otherwise start work in a fresh clone.
    settings["packages"]["locked-installs"] = "pass".into();
    let mut checks = Vec::new();
    for project in &stack.projects {
        for (purpose, command) in [("test", &project.test), ("typecheck", &project.typecheck)] {
            let Some(command) = command else { continue };
            let is_only = stack.projects.len() == 1 || !project.dir.is_empty();
            let mut check = json!({"name": if is_only { purpose.to_owned() } else { format!("{purpose} {:?}", project.ecosystem).to_lowercase() }, "run": command});
            if !project.dir.is_empty() {
                (check["dir"], check["paths"]) =
                    (json!(project.dir), json!(format!("{}/**", project.dir)));
            }
            if purpose == "test" {
                check["base-tests"] = true.into();
                check["prove"] = true.into();
            }
            checks.push(check);
        }
    }
    checks.extend(
        stack
            .has_typescript
            .then(|| json!({"preset": "typescript"})),
    );
    if checks.is_empty() {
        plan.next_steps
            .push("No test command was found. Add one to `checks` in .banister.yml.".to_owned());
    } else {
        settings["checks"] = checks.into();
        plan.has_new_checks = true;
    }
    Ok(settings)
}
