//! The first step: do the new tests fail on the base's source?

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::Head;
use super::Proof;
use super::bench::{Bench, Observation, Overlay};
use super::change::{Change, ChangedTest, Source, Version, difference};
use super::choosing;
use super::intent::Intent;
use crate::checks::{Results, TestFilter, TestResult, TestStatus};
use crate::source::behaviour::Difference;
use crate::source::{Role, operating_system};

pub fn run(bench: &mut Bench, head: &Head, change: &Change, proof: &mut Proof) -> Result<()> {
    let tests: Vec<&ChangedTest> = change
        .tests
        .iter()
        .filter(|test| test.was_run_by(head))
        .collect();
    proof.counts.new_tests += tests.len();
    let sources: Vec<&Source> = change
        .sources
        .iter()
        .filter(|source| source.is_tested_by(head))
        .collect();
    let difference = difference(sources.iter().map(|it| (it.path, &it.before, &it.after)));
    if tests.is_empty() || difference == Difference::None {
        return Ok(());
    }

    let results = results_of(&tests, head);
    let base = base_source(bench, change)?;
    // This comes first, since only its time tells when the base hangs.
    bench.control(head, &results)?;
    let choice = bench.choose(&head.job, &results, false);
    let failing = match bench.observe(head, &base, &choice)? {
        Observation::Passed(_) if head.results == Results::ExitCodeOnly => 0,
        // A test inside a new source, or over a list that the change extends, does not exist on the base.
        Observation::Passed(passed) => {
            let passed: HashSet<String> = passed.iter().map(TestResult::id).collect();
            let absent: Vec<TestResult> = results
                .iter()
                .filter(|result| !passed.contains(&result.id()))
                .filter(|result| !bench.is_unreliable(&head.job, result))
                .cloned()
                .collect();
            count_among(&tests, &absent)
        }
        Observation::Failed(failed) => {
            let mut causes: Vec<TestResult> = failed
                .iter()
                .filter(|result| result.status == TestStatus::NotLoaded)
                .cloned()
                .collect();
            let of_new_tests = failed
                .into_iter()
                .filter(|result| tests.iter().any(|test| test.is(result)));
            causes.extend(bench.believe(head, &base, of_new_tests.collect())?);
            let failing = count_among(&tests, &causes);
            // A check without results for each test does not say which one failed.
            if head.results == Results::ExitCodeOnly {
                failing.min(1)
            } else {
                failing
            }
        }
        // A test of what the base does not have fails there, whatever it asserts. The second step judges those.
        Observation::NotBuilt(unloaded) if unloaded.is_empty() => tests.len(),
        Observation::NotBuilt(unloaded) => count_among(&tests, &unloaded).max(1),
        Observation::Hung => 1,
    };
    proof.counts.failing_without_change += failing;
    proof.has_tried_base = true;

    if results
        .iter()
        .any(|result| bench.is_unreliable(&head.job, result))
    {
        proof.remarks.push(format!(
            "A new test of check `{}` is flaky, or fails in a scratch copy, so it proves nothing.",
            head.job.name()
        ));
    } else if failing == 0 && sources.iter().any(|source| asks_anew_for_platform(source)) {
        proof.remarks.push(
            "The change depends on the platform, so its tests may fail without it only on another."
                .to_owned(),
        );
    } else if failing == 0
        && alters_behaviour(difference, change.intent)
        && tests.iter().any(|test| test.checks_more)
        && !other_test_fails(bench, head, change, &base)?
    {
        let is_named = tests
            .iter()
            .any(|test| sources.iter().any(|source| source.is_named_by(test)));
        ensure!(
            !is_named || bench.loads(head, sources.iter().map(|source| source.path))?,
            "its tests do not load the changed source from a scratch copy, but an installed or built version"
        );
        proof.passing_anyway.extend(tests.into_iter().cloned());
    }
    Ok(())
}

fn asks_anew_for_platform(source: &Source) -> bool {
    let questions = |version: &Version| {
        operating_system::questions(source.path, &version.text, &version.inline_tests)
    };
    questions(&source.after) > questions(&source.before)
}

/// A test can change in ways that its own text does not show, as through a fixture or a macro.
fn other_test_fails(
    bench: &mut Bench,
    head: &Head,
    change: &Change,
    base: &Overlay,
) -> Result<bool> {
    let edited: Vec<TestFilter> = (change.files.files.iter())
        .filter(|file| Role::of(&file.path) == Role::Test)
        .map(|file| TestFilter::of_file(Some(file.path.clone())))
        .collect();
    let neighbours: Vec<TestResult> = (head.results.passed())
        .filter(|result| edited.iter().any(|file| result.is(file)))
        .filter(|result| !change.tests.iter().any(|test| test.is(result)))
        .cloned()
        .collect();
    // A check without results for each test has run whole already.
    let choice = match head.results {
        Results::ExitCodeOnly => return Ok(false),
        _ if change.edits_test_support => choosing::all(true),
        _ if neighbours.is_empty() => return Ok(false),
        _ => bench.choose(&head.job, &neighbours, true),
    };
    Ok(match bench.observe(head, base, &choice)? {
        Observation::Failed(failed) => !bench.believe(head, base, failed)?.is_empty(),
        _ => false,
    })
}

fn count_among(tests: &[&ChangedTest], results: &[TestResult]) -> usize {
    tests
        .iter()
        .filter(|test| results.iter().any(|result| test.is(result)))
        .count()
}

/// The tests as the head's run reported them.
fn results_of(tests: &[&ChangedTest], head: &Head) -> Vec<TestResult> {
    if head.results == Results::ExitCodeOnly {
        return vec![TestResult::default()];
    }
    head.results
        .passed()
        .filter(|result| tests.iter().any(|test| test.is(result)))
        .cloned()
        .collect()
}

fn alters_behaviour(difference: Difference, intent: Intent) -> bool {
    difference
        >= match intent {
            Intent::AltersBehaviour => Difference::Removal,
            Intent::Unstated => Difference::NewLogic,
            Intent::KeepsBehaviour => Difference::OperatorOnly,
        }
}

/// The head's tests and manifests on the base's product.
fn base_source(bench: &Bench, change: &Change) -> Result<Overlay> {
    let mut overlay = Overlay::new();
    for file in &change.product {
        overlay.insert(file.path.clone(), None);
    }
    for file in &change.product {
        let Some(blob) = file.before.first() else {
            continue;
        };
        let source = change
            .sources
            .iter()
            .find(|source| source.path == file.path);
        let content = match source.and_then(Source::base_with_new_tests) {
            Some(text) => text.into_bytes(),
            None => bench.blob(blob)?,
        };
        overlay.insert(
            file.renamed_from.as_ref().unwrap_or(&file.path).clone(),
            Some(content),
        );
    }
    Ok(overlay)
}
