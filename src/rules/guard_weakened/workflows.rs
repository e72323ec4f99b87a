//! CI workflows: their checking steps, the legs of their matrices, and their permissions.

use std::collections::BTreeSet;

use super::gates::{Gate, Purpose, Reader, job_place};
use super::review::{Loosening, Review};
use super::triggers;
use crate::project::workflows::{Job, Permissions, Workflow};
use crate::rules::edit::{Edit, code};

pub fn compare(edits: &[Edit], review: &mut Review) {
    let reader = review.gate_reader();
    let (mut all_before, mut all_after) = (Vec::new(), Vec::new());
    for edit in edits {
        let Some(versions) = review.parse(edit, Workflow::parse) else {
            continue;
        };
        let gates = |workflow: &Workflow| reader.workflow_gates(edit.path, workflow);
        all_before.extend(versions.before.iter().flat_map(gates));
        all_after.extend(versions.after.iter().flat_map(gates));
        let Some(after) = &versions.after else {
            continue;
        };
        let mut found = wider_permissions(versions.before.as_ref(), after);
        if let Some(before) = &versions.before {
            let checks = reader.checks_before(&gates(before));
            if !checks.is_empty() {
                found.extend(triggers::compare(review.change, before, after));
                found.extend(lost_needs(&checks, before, after));
                found.extend(lost_legs(&reader, &checks, before, after));
            }
        }
        found
            .into_iter()
            .for_each(|loosening| review.report(edit, loosening));
    }
    let losses = reader.losses(&all_before, &all_after, &|| reader.in_unchanged_workflows());
    review.report_losses(edits, &losses);
}

fn runs_check(checks: &[Gate], id: &str, is_wanted: fn(Purpose) -> bool) -> bool {
    let place = job_place(id);
    checks
        .iter()
        .any(|gate| gate.site.place == place && is_wanted(gate.purpose))
}

fn runs_tests(checks: &[Gate], id: &str) -> bool {
    runs_check(checks, id, |purpose| {
        matches!(purpose, Purpose::Test | Purpose::Banister)
    })
}

/// A job that sums up or ships must keep waiting for the tests.
fn lost_needs(checks: &[Gate], before: &Workflow, after: &Workflow) -> Vec<Loosening> {
    let mut found = Vec::new();
    for id in after
        .jobs
        .keys()
        .filter(|id| !runs_check(checks, id, |_| true))
    {
        let kept = after.all_needs(id);
        let lost = before.all_needs(id).into_iter().filter(|needed| {
            !kept.contains(needed) && after.jobs.contains_key(*needed) && runs_tests(checks, needed)
        });
        found.push(Loosening::listing(
            format!("the job {} no longer waits for", code(id)),
            lost,
        ));
    }
    found
}

/// The values that a matrix loses while it gains none. One that gains some is being brought up to date.
fn lost_legs(
    reader: &Reader,
    checks: &[Gate],
    before: &Workflow,
    after: &Workflow,
) -> Vec<Loosening> {
    let mut found = Vec::new();
    let has_new_job = after.jobs.keys().any(|id| !before.jobs.contains_key(id));
    for (id, old) in before.jobs.iter().filter(|(id, _)| runs_tests(checks, id)) {
        let Some(new) = after.jobs.get(id).filter(|job| !job.matrix.is_computed) else {
            continue;
        };
        // The keys of one leg go together, so the first that loses a value tells of it.
        let loss = old.matrix.values.iter().find_map(|(key, old_values)| {
            let kept = new
                .matrix
                .values
                .get(key)
                .filter(|it| it.is_subset(old_values))?;
            let mut lost: Vec<&String> = old_values.difference(kept).collect();
            // Such a key marks the legs that may fail, and is no platform or version.
            lost.retain(|_| !old.controls.may_fail_by(key));
            lost.retain(|value| !reader.is_deleted(value));
            let is_minor = has_new_job || is_end_of_support(reader, &lost, kept);
            let lead = format!("the job {} no longer runs for the {}", code(id), code(key));
            (!lost.is_empty()).then(|| Loosening::listing(lead, lost).at(key).minor_if(is_minor))
        });
        found.extend(loss);
    }
    found
}

/// Whether old versions go along with an edit of what the project supports, or only the oldest of several does.
fn is_end_of_support(reader: &Reader, lost: &[&String], kept: &BTreeSet<String>) -> bool {
    let oldest_kept = kept.iter().filter_map(|value| version(value)).min();
    let is_older = |value: &&String| {
        version(value).is_some_and(|it| oldest_kept.as_ref().is_none_or(|kept| it < *kept))
    };
    lost.iter().all(is_older) && (lost.len() == 1 && kept.len() > 1 || reader.edits_a_manifest())
}

/// The numbers in a value such as `3.10`, `18.x` or `pypy-3.9`.
fn version(value: &str) -> Option<Vec<u32>> {
    let numbers = value
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|it| it.parse().ok());
    Some(numbers.collect::<Vec<_>>()).filter(|numbers| !numbers.is_empty())
}

fn wider_permissions(before: Option<&Workflow>, after: &Workflow) -> Vec<Loosening> {
    let mut found = Vec::new();
    let mut gained = BTreeSet::new();
    let mut is_unset = false;
    for (id, Job { permissions, .. }) in &after.jobs {
        let old = before
            .and_then(|it| it.jobs.get(id))
            .map(|job| &job.permissions);
        match (old, permissions) {
            (Some(Permissions::WriteAll), _) => {}
            (_, Permissions::WriteAll) => drop(gained.insert("write-all".to_owned())),
            (Some(Permissions::Write(_)), Permissions::Unset) => is_unset = true,
            (Some(Permissions::Write(old)), Permissions::Write(new)) => {
                gained.extend(new.difference(old).map(|scope| format!("{scope}: write")));
            }
            _ => {}
        }
    }
    if is_unset {
        found.push(Loosening::new(
            "`permissions` is gone, so the token gets the repository's default",
        ));
    }
    // A workflow that releases or does chores needs rights, and runs no code of a pull request.
    let is_minor = !after.guards_pull_requests() && !gained.contains("write-all");
    found.push(Loosening::listing("the workflow's token gains", gained).minor_if(is_minor));
    const WITH_SECRETS: &str = "pull_request_target";
    if before.is_some_and(|it| !it.runs_on(&[WITH_SECRETS])) && after.runs_on(&[WITH_SECRETS]) {
        let message = format!("the workflow now runs on `{WITH_SECRETS}`, with secrets for forks");
        found.push(Loosening::new(message).at(WITH_SECRETS));
    }
    found
}
