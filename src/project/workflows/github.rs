//! GitHub's workflows and composite actions.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Condition, Controls, Filter, Job, Matrix, Permissions, Step, Trigger, Workflow};
use crate::base::documents::{entries, items, plain, strings};
use crate::project::tasks::shell_variable;

pub fn read(document: &Value) -> Workflow {
    if let Some(runs) = document.get("runs") {
        return Workflow {
            triggers: BTreeMap::from([("workflow_call".to_owned(), Trigger::default())]),
            jobs: BTreeMap::from([(String::new(), job(document, runs))]),
        };
    }
    let triggers = match &document["on"] {
        Value::Object(events) => events
            .iter()
            .map(|(event, filters)| (event.clone(), trigger(filters)))
            .collect(),
        names => strings(names)
            .into_iter()
            .map(|event| (event, Trigger::default()))
            .collect(),
    };
    let jobs = entries(&document["jobs"]).map(|(id, it)| (id.clone(), job(document, it)));
    Workflow {
        triggers,
        jobs: jobs.collect(),
    }
}

fn trigger(filters: &Value) -> Trigger {
    Trigger {
        branches: filter(&filters["branches"], &filters["branches-ignore"]),
        paths: filter(&filters["paths"], &filters["paths-ignore"]),
        names_tags: !filters["tags"].is_null(),
        types: strings(&filters["types"]),
    }
}

fn filter(only: &Value, ignore: &Value) -> Filter {
    let mut filter = Filter {
        only: Vec::new(),
        ignore: strings(ignore),
    };
    for pattern in strings(only) {
        match pattern.strip_prefix('!') {
            Some(ignored) => filter.ignore.push(ignored.to_owned()),
            None => filter.only.push(pattern),
        }
    }
    filter
}

fn job(workflow: &Value, job: &Value) -> Job {
    let steps = if job["uses"].is_string() {
        std::slice::from_ref(job)
    } else {
        items(&job["steps"])
    };
    Job {
        needs: strings(&job["needs"]),
        controls: controls(job),
        permissions: permissions(job.get("permissions").unwrap_or(&workflow["permissions"])),
        matrix: matrix(&job["strategy"]["matrix"]),
        steps: steps.iter().map(|it| step(workflow, job, it)).collect(),
        ..Job::default()
    }
}

fn controls(holder: &Value) -> Controls {
    let condition = |key: &'static str| {
        holder
            .get(key)
            .map(|value| Condition::new(key, plain(value)))
    };
    Controls {
        runs_if: condition("if"),
        may_fail_if: condition("continue-on-error"),
    }
}

fn permissions(value: &Value) -> Permissions {
    match value {
        Value::Null => Permissions::Unset,
        _ if value == "write-all" => Permissions::WriteAll,
        scopes => {
            let writable = entries(scopes).filter(|(_, level)| *level == "write");
            Permissions::Write(writable.map(|(scope, _)| scope.clone()).collect())
        }
    }
}

fn matrix(table: &Value) -> Matrix {
    let mut matrix = Matrix {
        is_computed: table.is_string() || entries(table).any(|(_, list)| list.is_string()),
        ..Matrix::default()
    };
    let axes = entries(table).filter(|(key, _)| !matches!(key.as_str(), "include" | "exclude"));
    for (key, list) in axes.filter(|(_, list)| list.is_array()) {
        // An exclusion that names nothing else removes the value from every leg.
        let is_excluded = |value: &&Value| {
            let mut exclusions = items(&table["exclude"]).iter();
            exclusions.any(|leg| entries(leg).count() == 1 && leg[key] == **value)
        };
        let kept = items(list).iter().filter(|value| !is_excluded(value));
        matrix.values.insert(key.clone(), kept.map(plain).collect());
    }
    for (key, value) in items(&table["include"]).iter().flat_map(entries) {
        let values = matrix.values.entry(key.clone()).or_default();
        values.insert(plain(value));
    }
    matrix
}

fn step(workflow: &Value, job: &Value, step: &Value) -> Step {
    let setting = |key: &str| {
        let scopes = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
        scopes.into_iter().find_map(|scope| scope[key].as_str())
    };
    let shell = match setting("shell") {
        Some("bash") => "bash -eo pipefail",
        Some(custom) if custom.contains("{0}") => custom,
        _ => "bash -e",
    };
    let uses = step["uses"]
        .as_str()
        .and_then(|uses| uses.split('@').next());
    let variables = [workflow, job, step].map(|scope| &scope["env"]);
    Step {
        controls: controls(step),
        env: variables.into_iter().flat_map(texts).collect(),
        folder: without_expressions(setting("working-directory").unwrap_or_default()),
        shell: shell.to_owned(),
        script: without_expressions(&plain(&step["run"])),
        uses: uses.map(String::from),
        is_unread: false,
        inputs: texts(&step["with"]).collect(),
    }
}

fn texts(table: &Value) -> impl Iterator<Item = (String, String)> {
    entries(table).map(|(name, value)| (name.clone(), without_expressions(&plain(value))))
}

/// Each `${{ a.b }}` as the shell variable `${a_b}`.
fn without_expressions(text: &str) -> String {
    let mut pieces = text.split("${{");
    let mut done = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (expression, rest) = piece.split_once("}}").unwrap_or(("", piece));
        done.push_str(&shell_variable(expression));
        done.push_str(rest);
    }
    done
}
