//! GitHub workflows and composite actions: their checking steps, triggers and permissions.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::commands::Shell;
use super::gates::{self, Gate, Site};
use super::tools::{self, Kind};
use super::values::{covers, items, missing, plain, strings, uncovered};
use super::{Edit, Review, code, conditions, name_parts};
use crate::base::documents::entries;
use crate::base::text::is_in;
use crate::base::{documents, paths};

pub fn holds(path: &str) -> bool {
    let is_action = path.starts_with(".github/") && paths::file_name(path).starts_with("action.");
    (paths::parent(path) == ".github/workflows" || is_action)
        && is_in(paths::extension(path), "yml yaml")
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let (mut all_before, mut all_after) = (Vec::new(), Vec::new());
    for edit in edits {
        let Some((before, after)) = review.parse(edit, documents::yaml) else {
            continue;
        };
        let old_gates: Vec<Gate> = gates(edit.path, &before)
            .into_iter()
            .filter(|it| it.kind != Kind::Unknown)
            .collect();
        if !after.is_null() && old_gates.iter().any(Gate::is_armed) {
            compare_filters(edit, &before, &after, review);
            compare_needs(edit, &before, &after, review);
        }
        compare_permissions(edit, &before, &after, review);
        all_before.extend(old_gates);
        all_after.extend(gates(edit.path, &after));
    }
    let change = review.change;
    let unchanged = || {
        let files = change
            .head_files()
            .iter()
            .filter(|file| holds(&file.path) && edits.iter().all(|it| it.path != file.path));
        let read = |path: &str| {
            Some(gates(
                path,
                &documents::yaml(&change.head_text(path)?).ok()?,
            ))
        };
        files
            .filter_map(|file| read(&file.path))
            .flatten()
            .collect()
    };
    gates::compare(&all_before, &all_after, &unchanged, edits, review);
}

/// An event's filters, if the workflow has that trigger.
fn trigger<'a>(workflow: &'a Value, event: &str) -> Option<&'a Value> {
    let on = &workflow["on"];
    on.get(event).or(items(on)
        .iter()
        .any(|name| name == event)
        .then_some(&Value::Null))
}

fn has_trigger(workflow: &Value, events: &str) -> bool {
    events
        .split(' ')
        .any(|event| trigger(workflow, event).is_some())
}

fn gates(path: &str, workflow: &Value) -> Vec<Gate> {
    let mut gates = Vec::new();
    for step in items(&workflow["runs"]["steps"]) {
        gates.extend(step_gates(
            Site::new(path, "the action".to_owned()),
            &[step],
        ));
    }
    for (id, job) in entries(&workflow["jobs"]) {
        let mut site = Site::new(path, format!("the job {}", code(id)));
        if !has_trigger(workflow, "pull_request pull_request_target workflow_call") {
            let every_push = trigger(workflow, "push")
                .is_some_and(|it| it["branches"].is_null() && it["tags"].is_null());
            if !every_push {
                site.limit("no pull request", "no longer runs on pull requests", "on:");
            }
            if !has_trigger(workflow, "push merge_group") {
                site.limit("no push", "no longer runs on pushes", "on:");
            }
        }
        let is_off = |job: &Value| conditions::holds(&job["if"]) == Some(false);
        if let Some(needed) = needs(workflow, id)
            .iter()
            .find(|it| job["if"].is_null() && is_off(&workflow["jobs"][it]))
        {
            site.limit(
                "condition",
                format!("is skipped along with the job {}", code(needed)),
                "needs",
            );
        }
        if job["uses"].is_string() {
            gates.extend(step_gates(site.clone(), &[workflow, job]));
        }
        for step in items(&job["steps"]) {
            gates.extend(step_gates(site.clone(), &[workflow, job, step]));
        }
    }
    gates
}

/// `scopes` ends with the step, after the workflow and the job that it is in.
fn step_gates(mut site: Site, scopes: &[&Value]) -> Vec<Gate> {
    let (mut shell, mut step) = (Shell::ERREXIT, &Value::Null);
    for scope in scopes {
        step = scope;
        if conditions::holds(&scope["if"]) == Some(false) {
            site.limit(
                "condition",
                format!(
                    "is skipped by {}",
                    code(&format!("if: {}", plain(&scope["if"])))
                ),
                "if:",
            );
        }
        let tolerates = &scope["continue-on-error"];
        if !tolerates.is_null()
            && conditions::holds(tolerates).unwrap_or(!plain(tolerates).contains("matrix."))
        {
            site.ignore_failure("it has `continue-on-error`", "continue-on-error");
        }
        entries(&scope["env"]).for_each(|(name, value)| site.set_variable(name, &plain(value)));
        for settings in [&scope["defaults"]["run"], scope] {
            match settings["shell"].as_str() {
                Some("bash") => {
                    shell = Shell {
                        errexit: true,
                        pipefail: true,
                    }
                }
                Some(custom) if custom.contains("{0}") => shell = Shell::started_as(custom),
                _ => {}
            }
            if let Some(folder) = settings["working-directory"].as_str() {
                site.folder = folder
                    .trim_start_matches("./")
                    .trim_end_matches(['/', '.'])
                    .to_owned();
            }
        }
    }
    let Some(action) = step["uses"]
        .as_str()
        .and_then(|uses| uses.split('@').next())
    else {
        return site.gates(&without_expressions(&plain(&step["run"])), shell);
    };
    let inputs = &step["with"];
    let mut gates: Vec<Gate> = ["run", "command", "test-command"]
        .iter()
        .flat_map(|input| site.gates(&without_expressions(&plain(&inputs[input])), shell))
        .collect();
    let kind = match action {
        "github/codeql-action/analyze" | "actions/dependency-review-action" => Some(Kind::Security),
        "pre-commit/action" | "j178/prek-action" => Some(Kind::Lint),
        "./" if name_parts(&site.place).any(|part| part == "banister") => Some(Kind::Banister),
        _ => tools::kind_of_name(paths::file_name(action))
            .filter(|kind| *kind != Kind::General || action.contains(".github/")),
    };
    for (input, value) in
        entries(inputs).filter(|it| kind == Some(Kind::Banister) && is_in(it.0, "config base head"))
    {
        let setting = format!("{input}: {}", plain(value));
        site.limit(&setting, format!("now runs with {}", code(&setting)), input);
    }
    // The steps of a local action or workflow are gates of their own.
    let is_local = action.starts_with("./.github/");
    gates.extend(
        kind.or(is_local.then_some(Kind::Unknown))
            .map(|kind| site.gate(kind, action)),
    );
    gates
}

/// Each `${{ a.b }}` as the shell variable `$a_b`.
fn without_expressions(script: &str) -> String {
    let mut pieces = script.split("${{");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let (expression, rest) = piece.split_once("}}").unwrap_or(("", piece));
        format!(
            "{done}${{_{}}}{rest}",
            name_parts(expression).collect::<Vec<_>>().join("_")
        )
    })
}

fn compare_filters(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    let on_pull_requests = |workflow| has_trigger(workflow, "pull_request pull_request_target");
    for event in ["push", "merge_group"] {
        let is_dropped =
            has_trigger(before, event) && !has_trigger(after, "push merge_group workflow_call");
        if is_dropped && on_pull_requests(before) && on_pull_requests(after) {
            review.report(
                edit,
                format!("the workflow's checks no longer run on `{event}`"),
            );
        }
    }
    let event = if on_pull_requests(after) {
        "pull_request"
    } else {
        "push"
    };
    let (Some(old), Some(new)) = (trigger(before, event), trigger(after, event)) else {
        return;
    };
    let matters = |pattern: &String| {
        let prose = "md mdx rst txt doc docs license readme changelog png svg gitignore vscode";
        !name_parts(pattern).any(|part| is_in(&part, prose))
    };
    for key in ["paths", "branches"] {
        let ignore = format!("{key}-ignore");
        let mut ignored = uncovered(&new[&ignore], &old[&ignore]);
        ignored.extend(
            missing(&new[key], &old[key])
                .iter()
                .filter_map(|it| it.strip_prefix('!'))
                .map(String::from),
        );
        review.report_list(
            edit,
            &format!("`{event}` now skips the {key}"),
            ignored.into_iter().filter(matters),
        );
        let is_usual = key == "branches"
            && strings(&new[key])
                .iter()
                .any(|it| is_in(it, "main master trunk"));
        if new[key].is_null() || is_usual || strings(&new[key]).iter().any(|it| it == "**") {
            continue;
        }
        if old[key].is_null() {
            review.report_list(
                edit,
                &format!("`{event}` is now limited to the {key}"),
                strings(&new[key]),
            );
        } else {
            let files = review.change.head_files();
            let is_live = |it: &String| {
                key == "branches"
                    || files
                        .iter()
                        .any(|file| covers(&it.replace("**/", "*"), &file.path))
            };
            let lost = uncovered(&old[key], &new[key])
                .into_iter()
                .filter(|it| !it.starts_with('!') && matters(it) && is_live(it));
            review.report_list(edit, &format!("`{event}` no longer covers the {key}"), lost);
        }
    }
    let usual = json!(["opened", "synchronize"]);
    let lacks = |filters: &Value| {
        if filters["types"].is_null() {
            Vec::new()
        } else {
            missing(&usual, &filters["types"])
        }
    };
    review.report_list(
        edit,
        "`pull_request` no longer has the types",
        lacks(new).into_iter().filter(|it| !lacks(old).contains(it)),
    );
}

/// The jobs that a job waits for, directly or not.
fn needs(workflow: &Value, id: &str) -> BTreeSet<String> {
    let (mut found, mut queue) = (BTreeSet::new(), strings(&workflow["jobs"][id]["needs"]));
    while let Some(next) = queue.pop() {
        if found.insert(next.clone()) {
            queue.extend(strings(&workflow["jobs"][&next]["needs"]));
        }
    }
    found
}

/// A job that sums up or ships must keep waiting for the tests.
fn compare_needs(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    let gates = gates(edit.path, after);
    let has_gate = |id: &str, wanted: fn(Kind) -> bool| {
        gates
            .iter()
            .any(|it| wanted(it.kind) && it.site.place.ends_with(&code(id)))
    };
    for (id, _) in
        entries(&after["jobs"]).filter(|(id, _)| !has_gate(id, |kind| kind != Kind::Unknown))
    {
        let (old, new) = (needs(before, id), needs(after, id));
        let lost = old
            .difference(&new)
            .filter(|id| has_gate(id, |kind| matches!(kind, Kind::Test | Kind::Banister)));
        review.report_list(
            edit,
            &format!("the job {} no longer waits for", code(id)),
            lost,
        );
    }
}

fn compare_permissions(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    fn granted<'a>(workflow: &'a Value, id: &str) -> &'a Value {
        workflow["jobs"][id]
            .get("permissions")
            .unwrap_or(&workflow["permissions"])
    }
    let mut wider = BTreeSet::new();
    for (id, _) in entries(&after["jobs"]) {
        let (old, new) = (granted(before, id), granted(after, id));
        let is_known = before["jobs"].get(id).is_some() && !old.is_null();
        if old == "write-all" {
            continue;
        } else if new == "write-all" {
            wider.insert("write-all".to_owned());
        } else if is_known && new.is_null() {
            review.report(
                edit,
                "`permissions` is gone, so the token gets the repository's default",
            );
        } else if is_known {
            let gained =
                entries(new).filter(|(scope, level)| *level == "write" && old[scope] != "write");
            wider.extend(gained.map(|(scope, _)| format!("{scope}: write")));
        }
    }
    review.report_list(edit, "the workflow's token gains", wider);
    if !before.is_null()
        && !has_trigger(before, "pull_request_target")
        && has_trigger(after, "pull_request_target")
    {
        review.report_at(
            edit,
            "pull_request_target",
            "the workflow now runs on `pull_request_target`, with secrets for forks",
        );
    }
}
