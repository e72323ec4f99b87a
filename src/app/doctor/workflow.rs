use std::path::Path;

use serde_json::Value;

use crate::app::diagnosis::Diagnosis;
use crate::app::setup::{UNKNOWN_ACTION, workflows_with_banister};
use crate::base::documents;

pub fn examine(diagnosis: &mut Diagnosis, root: &Path) {
    let workflows = workflows_with_banister(root);
    if workflows.is_empty() {
        diagnosis.warn(
            "no workflow runs Banister, so nothing checks a pull request",
            "Run `banister init`.",
        );
    }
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
        if runs_on(&triggers, "pull_request") || runs_on(&triggers, "pull_request_target") {
            diagnosis.fine(format!("{name} runs on pull requests"));
        } else {
            diagnosis.fail(
                format!("{name} does not run on pull requests"),
                "Add `pull_request:` under `on`.",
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
fn runs_on(triggers: &Value, event: &str) -> bool {
    triggers == event
        || triggers.get(event).is_some()
        || triggers
            .as_array()
            .is_some_and(|events| events.contains(&Value::from(event)))
}
