//! The gates of a workflow.

use super::gate::{Gate, Target};
use super::programs::Checker;
use super::purpose::Purpose;
use super::reader::{Reader, Version};
use super::site::{Cause, Site};
use crate::base::paths;
use crate::base::text::has_part;
use crate::project::workflows::gitlab::{self, Files, Pipeline};
use crate::project::workflows::{self, Condition, Controls, Job, Step, Workflow};
use crate::rules::edit::code;

/// An action that runs the command line in its inputs.
struct CommandAction {
    /// Empty for any action.
    action: &'static str,
    program: &'static str,
    inputs: &'static [&'static str],
}

#[rustfmt::skip]
const COMMAND_ACTIONS: &[CommandAction] = &[
    CommandAction { action: "actions-rs/cargo", program: "cargo", inputs: &["command", "args"] },
    CommandAction { action: "gradle/gradle-build-action", program: "gradle", inputs: &["arguments"] },
    CommandAction { action: "", program: "", inputs: &["run", "command", "test-command"] },
];
/// With these inputs, Banister's action judges by other settings, by fewer rules or another change.
const BANISTER_INPUTS: &[&str] = &["config", "base", "head", "skip"];
/// Words in the names of the security scans that GitLab offers as templates.
const GITLAB_SCANNERS: &[&str] = &["sast", "dast", "scanning", "detection"];

pub fn job_place(id: &str) -> String {
    match id {
        "" => "the action".to_owned(),
        _ => format!("the job {}", code(id)),
    }
}

impl Reader<'_> {
    pub fn workflow_gates(&self, path: &str, workflow: &Workflow) -> Vec<Gate> {
        let mut gates = Vec::new();
        for (id, job) in &workflow.jobs {
            let mut site = Site::new(path, job_place(id));
            if !workflow.guards_pull_requests() {
                site.limit(
                    Cause::NoPullRequests,
                    "no longer runs on pull requests",
                    "on:",
                );
                if !workflow.runs_on(&["push", "merge_group"]) {
                    site.limit(Cause::NoPushes, "no longer runs on pushes", "on:");
                }
            }
            if job.skips_pull_requests {
                site.limit(
                    Cause::NoPullRequests,
                    "no longer runs on merge requests",
                    "CI_",
                );
            }
            // A job with a condition of its own may run though one that it needs was skipped.
            let is_skipped = |id: &&str| {
                workflow
                    .jobs
                    .get(*id)
                    .is_some_and(|it| it.controls.skipped_by().is_some())
            };
            let skipped = workflow.all_needs(id).into_iter().find(is_skipped);
            if let Some(needed) = skipped.filter(|_| job.controls.runs_if.is_none()) {
                let effect = format!("is skipped along with the job {}", code(needed));
                site.limit(Cause::Condition, effect, "needs");
            }
            gates.extend(self.job_gates(site, job));
        }
        gates
    }

    /// The gates that the change gives to workflows.
    pub fn in_changed_workflows(&self) -> Vec<Gate> {
        let read = || {
            let paths = self.change.files.iter().map(|file| file.path.as_str());
            let mut gates = Vec::new();
            let pipeline = self.may_change_pipeline().then_some(gitlab::FILE_NAME);
            for path in paths
                .filter(|path| workflows::is_workflow(path))
                .chain(pipeline)
            {
                let earlier = self.file_gates(path, Version::Base);
                let all = self.file_gates(path, Version::Head).into_iter();
                gates.extend(all.filter(|new| earlier.iter().all(|old| old.text != new.text)));
            }
            gates
        };
        self.changed_workflows.get_or_init(read).clone()
    }

    pub fn in_unchanged_workflows(&self) -> Vec<Gate> {
        let paths = self
            .change
            .head_files_in(".github/workflows")
            .iter()
            .map(|file| file.path.as_str());
        let unchanged =
            paths.filter(|path| workflows::is_workflow(path) && self.change.file(path).is_none());
        unchanged
            .chain([gitlab::FILE_NAME])
            .flat_map(|path| self.file_gates(path, Version::Head))
            .collect()
    }

    /// A workflow that only others start has none of its own.
    fn file_gates(&self, path: &str, version: Version) -> Vec<Gate> {
        let starts_itself =
            |it: &Workflow| it.triggers.keys().any(|event| event != "workflow_call");
        let workflow = self.workflow(path, version).filter(starts_itself);
        workflow
            .map(|it| self.workflow_gates(path, &it))
            .unwrap_or_default()
    }

    fn workflow(&self, path: &str, version: Version) -> Option<Workflow> {
        if path == gitlab::FILE_NAME {
            return self.pipeline(version).workflow?.ok();
        }
        Workflow::parse(&self.text(path, version)?).ok()
    }

    /// GitLab's pipeline before and after the change, unless that cannot have touched it.
    pub fn pipelines(&self) -> Option<[Pipeline; 2]> {
        self.may_change_pipeline()
            .then(|| [Version::Base, Version::Head].map(|version| self.pipeline(version)))
    }

    fn may_change_pipeline(&self) -> bool {
        self.change.touched_paths().any(workflows::is_yaml)
    }

    fn pipeline(&self, version: Version) -> Pipeline {
        let files = self.change.head_files().iter();
        let mut paths: Vec<&str> = files.map(|file| file.path.as_str()).collect();
        if version == Version::Base {
            let changed = self.change.files.iter();
            let old = changed.filter(|file| !file.before.is_empty());
            paths.retain(|path| self.change.file(path).is_none());
            paths.extend(old.map(|file| file.renamed_from.as_deref().unwrap_or(&file.path)));
            paths.sort_unstable();
        }
        let read = |path: &str| self.text(path, version);
        Pipeline::read(&Files { read: &read, paths })
    }

    pub(super) fn called_workflow_gates(
        &self,
        site: &Site,
        path: &str,
        version: Version,
    ) -> Option<Vec<Gate>> {
        let files = [
            path.to_owned(),
            paths::join(path, "action.yml"),
            paths::join(path, "action.yaml"),
        ];
        let workflow = files.iter().find_map(|file| self.workflow(file, version))?;
        let jobs = workflow.jobs.values();
        // An action that is written in JavaScript, or runs in a container, has no steps.
        jobs.clone().any(|job| !job.steps.is_empty()).then(|| {
            jobs.flat_map(|job| self.job_gates(site.clone(), job))
                .collect()
        })
    }

    fn job_gates(&self, mut site: Site, job: &Job) -> Vec<Gate> {
        apply_controls(&mut site, &job.controls);
        job.steps
            .iter()
            .flat_map(|step| self.step_gates(site.clone(), step))
            .collect()
    }

    fn step_gates(&self, mut site: Site, step: &Step) -> Vec<Gate> {
        apply_controls(&mut site, &step.controls);
        step.env
            .iter()
            .for_each(|(name, value)| site.set_variable(name, value));
        site.folder = paths::resolve("", &step.folder);
        let Some(action) = &step.uses else {
            return self.gates(&site, &step.script, &step.shell);
        };
        let mut gates = self.gates(&site, &command_in_inputs(action, step), &step.shell);
        gates.extend(action_gate(site, action, step));
        gates
    }
}

fn apply_controls(site: &mut Site, controls: &Controls) {
    if let Some(condition) = controls.skipped_by() {
        let Condition { key, text, .. } = condition;
        let effect = format!("is skipped by {}", code(&format!("{key}: {text}")));
        site.limit(Cause::Condition, effect, &format!("{key}:"));
    }
    if let Some(Condition { key, .. }) = controls
        .may_fail_if
        .as_ref()
        .filter(|_| controls.may_fail())
    {
        site.ignore_failure(&format!("it has `{key}` or its like"), key);
    }
}

fn command_in_inputs(action: &str, step: &Step) -> String {
    let known = COMMAND_ACTIONS
        .iter()
        .find(|it| it.action == action || it.action.is_empty());
    let words = known.into_iter().flat_map(|it| {
        let given = it.inputs.iter().filter_map(|input| step.inputs.get(*input));
        std::iter::once(it.program).chain(given.map(String::as_str))
    });
    words.collect::<Vec<_>>().join(" ")
}

fn action_gate(mut site: Site, action: &str, step: &Step) -> Option<Gate> {
    let name = paths::file_name(action);
    // Those of another repository cannot be read, and are then known by their names alone.
    let has_steps = step.is_unread
        || action.starts_with("./.github/")
        || action.contains("/.github/workflows/");
    let purpose = match action {
        "github/codeql-action/analyze" | "actions/dependency-review-action" => {
            Some(Purpose::Security)
        }
        _ if step.is_unread && has_part(name, GITLAB_SCANNERS) => Some(Purpose::Security),
        "pre-commit/action" | "j178/prek-action" => Some(Purpose::Hooks),
        "cypress-io/github-action" => Some(Purpose::Test),
        "./" if has_part(&site.place, &["banister"]) => Some(Purpose::Banister),
        // Many an action has `check` or `ci` in its name, but a workflow of that name runs checks.
        _ => Purpose::of_task(name)
            .filter(|it| *it != Purpose::General || action.contains(".github/") || step.is_unread),
    };
    if purpose == Some(Purpose::Banister) {
        for (input, value) in step
            .inputs
            .iter()
            .filter(|(it, _)| BANISTER_INPUTS.contains(&it.as_str()))
        {
            let setting = format!("{input}: {value}");
            site.run_with(Cause::Setting(setting.clone()), &setting);
        }
    }
    let mut gate = Gate::named(
        &site,
        purpose.or(has_steps.then_some(Purpose::Unknown))?,
        action,
    );
    if purpose == Some(Purpose::Banister) {
        // Its inputs are named as the options that they become.
        let given = step.inputs.iter().filter(|(_, value)| !value.is_empty());
        let options = given.map(|(input, value)| format!("--{input}={value}"));
        gate.read_demands(&Vec::from_iter(options));
    }
    gate.extensions = Checker::named_in(name).map_or(&[], |checker| checker.extensions);
    gate.target = has_steps.then(|| Target::Workflow(paths::resolve("", action)));
    Some(gate)
}
