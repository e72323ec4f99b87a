//! CI workflows: their checking steps, the legs of their matrices, and their permissions.

use std::collections::BTreeSet;

use super::gates::{Gate, Purpose, Reader, job_place};
use super::review::{Loosening, Review};
use super::triggers;
use crate::project::workflows::gitlab::{self, Pipeline};
use crate::project::workflows::{self, Job, Permissions, Workflow};
use crate::rules::edit::{self, Edit, Versions, code};

pub fn compare(review: &mut Review) {
    let reader = review.gate_reader();
    let mut edits = edit::edits(review.change, workflows::is_workflow);
    let mut gates = Gates::default();
    for edit in &edits {
        if let Some(versions) = review.parse(edit, |_, text| Workflow::parse(text)) {
            for loosening in gates.add(edit.path, &versions, &reader, review) {
                review.report(edit, loosening);
            }
        }
    }
    let of_pipeline = (reader.pipelines())
        .map(|pipelines| compare_pipelines(pipelines, &mut gates, &reader, review))
        .unwrap_or_default();
    let mut losses = reader.losses(&gates.before, &gates.after, &|| {
        reader.in_unchanged_workflows()
    });
    for loss in losses.iter_mut().filter(|it| it.path == gitlab::FILE_NAME) {
        let needle = loss.limit.as_ref().map_or(&loss.text, |it| &it.needle);
        if let Some(edit) = to_blame(&of_pipeline, needle) {
            edit.path.clone_into(&mut loss.path);
        }
    }
    edits.extend(of_pipeline);
    review.report_losses(&edits, &losses);
}

/// Compares GitLab's pipeline as one workflow, and gives the edits of its files.
fn compare_pipelines<'a>(
    [before, after]: [Pipeline; 2],
    gates: &mut Gates,
    reader: &Reader,
    review: &mut Review<'a, '_>,
) -> Vec<Edit<'a>> {
    let is_source = |path: &str| before.sources.contains(path) || after.sources.contains(path);
    let edits = edit::edits(review.change, is_source);
    let Some(first) = edits.first() else {
        return edits;
    };
    match Versions::of(before.workflow, after.workflow) {
        Ok(versions) => {
            for loosening in gates.add(gitlab::FILE_NAME, &versions, reader, review) {
                review.report(
                    to_blame(&edits, &loosening.needle).unwrap_or(first),
                    loosening,
                );
            }
        }
        Err(reason) => review.report_unreadable(first, reason),
    }
    edits
}

/// A job can be weakened from any file of a pipeline. This finds the one in which the text came or went.
fn to_blame<'e, 'a>(edits: &'e [Edit<'a>], needle: &str) -> Option<&'e Edit<'a>> {
    let count = |text: Option<&str>| text.unwrap_or_default().matches(needle).count();
    let has_changed = |edit: &&Edit| count(edit.before.as_deref()) != count(edit.after.as_deref());
    edits.iter().find(has_changed).or(edits.first())
}

/// Those of all changed workflows, since a step may move from one to another.
#[derive(Default)]
struct Gates {
    before: Vec<Gate>,
    after: Vec<Gate>,
}

impl Gates {
    /// Takes in a workflow's gates, and gives what else was loosened in it.
    fn add(
        &mut self,
        path: &str,
        versions: &Versions<Workflow>,
        reader: &Reader,
        review: &Review,
    ) -> Vec<Loosening> {
        let gates = |workflow: &Workflow| reader.workflow_gates(path, workflow);
        let old: Vec<Gate> = versions.before.iter().flat_map(gates).collect();
        self.before.extend_from_slice(&old);
        self.after.extend(versions.after.iter().flat_map(gates));
        let Some(after) = &versions.after else {
            return Vec::new();
        };
        let mut found = wider_permissions(versions.before.as_ref(), after);
        if let Some(before) = &versions.before {
            let checks = reader.checks_before(&old);
            if !checks.is_empty() {
                found.extend(triggers::compare(review.change, before, after));
                found.extend(lost_paths(review, &checks, before, after));
                found.extend(lost_needs(&checks, before, after));
                found.extend(lost_legs(reader, &checks, before, after));
            }
        }
        found
    }
}

fn lost_paths(
    review: &Review,
    checks: &[Gate],
    before: &Workflow,
    after: &Workflow,
) -> Vec<Loosening> {
    let checking = before
        .jobs
        .iter()
        .filter(|(id, _)| runs_check(checks, id, |it| it != Purpose::Format));
    checking
        .filter_map(|(id, old)| {
            let (old, new) = (old.paths.as_ref()?, after.jobs.get(id)?.paths.as_ref()?);
            let lead = format!("{} no longer starts for", job_place(id));
            Some(triggers::paths(review.change, lead, old, new)?.at("changes"))
        })
        .collect()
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
