//! GitLab's pipeline file. Included files are not read, nor are the conditions of `rules`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Condition, Controls, Job, Step, Trigger, Workflow};
use crate::base::documents::{entries, items, plain, strings};

pub const FILE_NAME: &str = ".gitlab-ci.yml";
/// GitLab itself follows no longer chain of `extends`.
const MAX_EXTENDS: usize = 11;

pub fn read(document: &Value) -> Workflow {
    // A name with a dot first is a template, which never runs.
    let jobs = entries(document)
        .filter(|(id, it)| !id.starts_with('.') && !inherited(document, it, "script").is_null())
        .map(|(id, it)| (id.clone(), job(document, it)));
    Workflow {
        triggers: BTreeMap::from([("pull_request".to_owned(), Trigger::default())]),
        jobs: jobs.collect(),
    }
}

fn job(document: &Value, job: &Value) -> Job {
    let setting = |key: &str| inherited(document, job, key);
    let is_held_back = |holder: &Value| matches!(holder.as_str(), Some("manual" | "never"));
    let rules = items(setting("rules"));
    let never_starts = is_held_back(setting("when"))
        || !rules.is_empty() && rules.iter().all(|rule| is_held_back(&rule["when"]));
    let variables = entries(&document["variables"]).chain(entries(setting("variables")));
    let lines: Vec<String> = items(setting("script")).iter().flat_map(strings).collect();
    let step = Step {
        env: variables
            .map(|(name, it)| (name.clone(), plain(it)))
            .collect(),
        shell: "bash -eo pipefail".to_owned(),
        script: lines.join("\n"),
        ..Step::default()
    };
    Job {
        controls: Controls {
            runs_if: never_starts.then(|| Condition::new("false".to_owned())),
            may_fail_if: (setting("allow_failure") == true)
                .then(|| Condition::new("true".to_owned())),
        },
        steps: vec![step],
        ..Job::default()
    }
}

/// The job's own value for the key, or that of the closest template that it extends.
fn inherited<'a>(document: &'a Value, job: &'a Value, key: &str) -> &'a Value {
    let mut pending = vec![job];
    for _ in 0..MAX_EXTENDS {
        let Some(next) = pending.pop() else { break };
        if let Some(value) = next.get(key) {
            return value;
        }
        pending.extend(strings(&next["extends"]).iter().map(|name| &document[name]));
    }
    &Value::Null
}
