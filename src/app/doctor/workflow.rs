use std::path::Path;

use serde_json::Value;

use crate::app::diagnosis::Diagnosis;
use crate::app::setup::{UNKNOWN_ACTION, workflows_with_banister};
use crate::base::documents;

const PULL_REQUEST_EVENTS: [&str; 2] = ["pull_request", "pull_request_target"];

pub fn examine(diagnosis: &mut Diagnosis, root: &Path) {
    let workflows = workflows_with_banister(root);
    if workflows.is_empty() {
        return diagnosis.warn(
            "no workflow runs Banister, so nothing checks a pull request",
            "Run `banister init`.",
        );
    }
    let files: Vec<_> = workflows.iter().map(|(path, _)| path.clone()).collect();
    super::rerun::examine(diagnosis, root, &files);
    for (path, text) in workflows {
        let name = path.strip_prefix(root).unwrap_or(&path).display();
        let triggers = match documents::yaml(&text) {
            Ok(workflow) => workflow["on"].clone(),
            Err(error) => {
                return diagnosis.fail(
                    format!("{name} is not valid YAML: {error}"),
                    "Mend it; GitHub does not run it.",
                );
            }
        };
        if PULL_REQUEST_EVENTS
            .iter()
            .any(|event| runs_on(&triggers, event))
        {
            diagnosis.fine(format!("{name} runs on pull requests"));
        } else {
            diagnosis.fail(
                format!("{name} does not run on pull requests"),
                "Add `pull_request:` under `on`.",
            );
        }
        if let Some(event) = PULL_REQUEST_EVENTS
            .iter()
            .find(|event| runs_on(&triggers, event) && !starts_on(&triggers, event, "edited"))
        {
            diagnosis.warn(
                format!("{name} lacks the type `edited`, so a check stays green when a pull request's base is changed"),
                format!("Add `types: [opened, synchronize, reopened, edited]` under `{event}`."),
            );
        }
        if !runs_on(&triggers, "merge_group") {
            diagnosis.warn(
                format!("{name} lacks `merge_group`, so a merge queue would wait for it for ever"),
                "Add `merge_group:` under `on`.",
            );
        }
        if ["paths", "paths-ignore"]
            .iter()
            .any(|filter| !triggers["pull_request"][filter].is_null())
        {
            diagnosis.warn(
                format!("{name} has a path filter, so some pull requests are not checked"),
                "Remove it, and give the policy's checks `paths` instead.",
            );
        }
        if text.contains(UNKNOWN_ACTION) {
            diagnosis.warn(
                format!("{name} still says `{UNKNOWN_ACTION}`"),
                "Replace OWNER with the account that hosts Banister.",
            );
        }
    }
}

/// `on` may be one event, a list of them, or a map.
pub fn runs_on(triggers: &Value, event: &str) -> bool {
    triggers == event
        || triggers.get(event).is_some()
        || triggers
            .as_array()
            .is_some_and(|events| events.contains(&Value::from(event)))
}

/// Whether one type of an event starts the workflow.
pub fn starts_on(triggers: &Value, event: &str, activity: &str) -> bool {
    let types = &triggers[event]["types"];
    if !types.is_null() {
        return runs_on(types, activity);
    }
    // Other events have all their types by default.
    let is_default = !PULL_REQUEST_EVENTS.contains(&event)
        || ["opened", "synchronize", "reopened"].contains(&activity);
    is_default && runs_on(triggers, event)
}
