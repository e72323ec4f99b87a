//! Hosted agents run a repository's hooks on a fresh machine, so their set-up step must bring Banister.

use std::path::Path;

use serde_json::json;

use super::plan::Plan;
use super::stack::{Ecosystem, Project, Stack};
use super::{binary, layout, workflow};
use crate::app::file_change::Change;
use crate::base::text;
use crate::project::hook_line::Lookup;
use crate::project::install_hint::IfMissing;

/// Copilot's cloud agent runs the job of this name before it starts.
const COPILOT_WORKFLOW: &str = ".github/workflows/copilot-setup-steps.yml";

/// The others keep their step in a service's settings, which a file of ours would override or not reach.
pub fn plan(plan: &mut Plan, root: &Path, stack: &Stack, form: &IfMissing, has_copilot: bool) {
    let (command, steps) = match declaring_project(stack, form.lookup) {
        Some(project) => (
            project.install.join(" && "),
            workflow::own_steps(project, stack, "").concat(),
        ),
        None => {
            let Some(command) = own_install(form) else {
                return;
            };
            let step = layout::yaml(&json!([{"run": command}]));
            (command, step)
        }
    };
    plan.next_steps.push(format!(
        "If you use hosted agents, such as Claude Code on the web, have their set-up script run `{command}`."
    ));
    if !has_copilot {
        return;
    }
    let path = root.join(COPILOT_WORKFLOW);
    match text::read(&path) {
        Err(_) => plan.add(path, Change::File(copilot_workflow(&steps))),
        Ok(text) if command.split(" && ").all(|step| text.contains(step)) => {}
        Ok(_) => plan.next_steps.push(format!(
            "See that {COPILOT_WORKFLOW} installs Banister, as `{command}` does."
        )),
    }
}

fn declaring_project(stack: &Stack, lookup: Lookup) -> Option<&Project> {
    let ecosystem = match lookup {
        Lookup::Npm | Lookup::Pnpm => Ecosystem::Node,
        Lookup::Venv => Ecosystem::Python,
        Lookup::Home | Lookup::PathOnly => return None,
    };
    let mut projects = stack.projects.iter();
    projects.find(|project| project.ecosystem == ecosystem && project.dir.is_empty())
}

/// `None` if it is not known where Banister can be had.
fn own_install(form: &IfMissing) -> Option<String> {
    let wheel = format!("pipx install banister=={}", binary::own_version());
    binary::packaged().map(|_| wheel).or(form.cargo_install())
}

fn copilot_workflow(steps: &str) -> String {
    format!(
        "\
# Copilot's cloud agent runs these steps first. They install Banister for its hooks.
name: Copilot setup steps

on: workflow_dispatch

permissions:
  contents: read

jobs:
  copilot-setup-steps:
    runs-on: ubuntu-latest
    steps:
      - uses: {}
        with:
          persist-credentials: false
{}",
        workflow::CHECKOUT,
        layout::indented(steps, "      ")
    )
}
