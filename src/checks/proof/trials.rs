//! Has a runner's hook try many faults in one run, where starting the runner costs more than the tests.
//!
//! A hook cannot break what ran while the code was loaded, so a fault that passes here has not yet survived.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;

use super::Head;
use super::bench::{Bench, Overlay};
use super::change::Change;
use super::mutant::{self, Mutant};
use super::naming::Naming;
use crate::base::text;
use crate::checks::{TestResult, TrialFault, TrialTest, Trials};
use crate::source::faults::{self, Switching, detours};
use crate::source::suite::Suite;

/// The trials of one run get this many times what the whole check took, and `MARGIN` more.
const RUNS_OF_TIME: u32 = 10;
const MARGIN: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub enum Outcome {
    /// With a test that failed, unless one hung.
    Caught(Option<TestResult>),
    Passed,
    /// It needs a run of its own.
    Unsure,
    NotTried,
}

/// A line of the hook's log. A fault may have one for each test.
#[derive(Deserialize)]
struct Verdict {
    fault: usize,
    outcome: Word,
    test: Option<usize>,
}

impl Verdict {
    fn group<'g>(&self, groups: &'g [Group]) -> Option<&'g Group> {
        groups.get(self.test?)
    }
}

/// A later one overrules an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    Passed,
    Unsure,
    /// The hook had to end the run.
    Hung,
    Caught,
}

/// The tests that a fault is to meet.
#[derive(Default)]
pub struct Guess {
    pub likeliest: Vec<TestResult>,
    /// These may catch it too, but it needs no run of its own if they cannot judge it.
    pub others: Vec<TestResult>,
}

struct Trial<'m> {
    mutant: &'m Mutant<'m>,
    guess: Guess,
}

impl Trial<'_> {
    fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.guess.likeliest.iter().chain(&self.guess.others)
    }

    /// The one that counts.
    fn verdict<'v>(&self, verdicts: &'v [Verdict], groups: &[Group]) -> Option<&'v Verdict> {
        let is_likeliest = |group: &Group| {
            let id = group[0].id();
            self.guess.likeliest.iter().any(|test| test.id() == id)
        };
        let own = verdicts.iter().filter(|it| it.fault == self.mutant.number);
        own.filter(|it| it.outcome != Word::Unsure || it.group(groups).is_none_or(is_likeliest))
            .max_by_key(|verdict| verdict.outcome)
    }
}

/// The results of one test in the source.
type Group = Vec<TestResult>;

/// An outcome for each fault, in their order.
pub fn run(
    bench: &mut Bench,
    head: &Head,
    change: &Change,
    mutants: &[&mut Mutant],
    guess: impl Fn(&Mutant) -> Guess,
) -> Result<Vec<Outcome>> {
    let has_hook = |mutant: &&&mut Mutant| {
        let switching = detours::switching(mutant.source.path);
        !mutant.is_slow && matches!(switching, Some(Switching::Hook(_) | Switching::Swap))
    };
    let mut open: Vec<Trial> = (mutants.iter().filter(has_hook))
        .map(|mutant| Trial {
            mutant,
            guess: guess(mutant),
        })
        .filter(|trial| trial.tests().next().is_some())
        .collect();
    let mut outcomes = HashMap::new();
    while !open.is_empty() {
        let (verdicts, groups) = run_once(bench, head, change, &open)?;
        let is_cut_short = verdicts.iter().any(|it| it.outcome == Word::Hung);
        for verdict in verdicts.iter().filter(|it| it.outcome >= Word::Hung) {
            bench.trust(&head.job, verdict.group(&groups).map_or(&[], Vec::as_slice));
        }
        open.retain(|trial| {
            let verdict = trial.verdict(&verdicts, &groups);
            let outcome = match verdict.map(|it| (it.outcome, it.group(&groups))) {
                Some((Word::Caught | Word::Hung, group)) => {
                    Outcome::Caught(group.and_then(|group| group.first().cloned()))
                }
                _ if is_cut_short => return true,
                Some((Word::Passed, _)) => Outcome::Passed,
                Some((Word::Unsure, _)) | None => Outcome::Unsure,
            };
            outcomes.insert(trial.mutant.number, outcome);
            false
        });
    }
    let outcome =
        |mutant: &&mut Mutant| outcomes.remove(&mutant.number).unwrap_or(Outcome::NotTried);
    Ok(mutants.iter().map(outcome).collect())
}

/// Verdicts name tests by their places among the groups.
fn run_once(
    bench: &mut Bench,
    head: &Head,
    change: &Change,
    trials: &[Trial],
) -> Result<(Vec<Verdict>, Vec<Group>)> {
    let is_swapped = |trial: &&Trial| is_swapped(trial.mutant.source.path);
    let detoured = trials.iter().filter(|trial| !is_swapped(trial));
    let (mut overlay, placed) = mutant::with_detours(detoured.map(|trial| trial.mutant), "");
    let placed: HashSet<usize> = placed.iter().map(|(_, place)| place.number).collect();
    let trials: Vec<&Trial> = (trials.iter())
        .filter(|trial| is_swapped(trial) || placed.contains(&trial.mutant.number))
        .collect();

    let mut seen = HashSet::new();
    let tests: Vec<TestResult> = (trials.iter().flat_map(|trial| trial.tests()))
        .filter(|test| !bench.is_unreliable(&head.job, test) && seen.insert(test.id()))
        .cloned()
        .collect();
    let groups = group(&tests, change, &mut overlay);
    if groups.is_empty() {
        return Ok((Vec::new(), groups));
    }
    let log = tempfile::NamedTempFile::with_prefix("banister-")?;
    let time_left = bench.last_start.saturating_duration_since(Instant::now());
    let sources = trials
        .iter()
        .copied()
        .filter(is_swapped)
        .map(|it| it.mutant.source);
    let mut choice = bench.choose(&head.job, &tests, false);
    choice.trials = Some(Trials {
        log: log.path().to_owned(),
        seconds: time_left
            .min(head.duration * RUNS_OF_TIME + MARGIN)
            .as_secs_f64(),
        tests: groups.iter().map(|it| describe(it, change)).collect(),
        faults: request(&trials, &groups),
        sources: sources
            .map(|it| (it.path.to_owned(), it.after.text.to_string()))
            .collect(),
    });
    bench.run_trials(head, &overlay, &choice)?;

    let log = text::read(log.path())?;
    let verdicts = (log.lines()).filter_map(|line| serde_json::from_str(line).ok());
    Ok((verdicts.collect(), groups))
}

fn is_swapped(path: &str) -> bool {
    matches!(detours::switching(path), Some(Switching::Swap))
}

/// Also adds to `overlay` the files whose tests must be wrapped for the hook.
fn group(tests: &[TestResult], change: &Change, overlay: &mut Overlay) -> Vec<Group> {
    let mut groups = Vec::new();
    let files: BTreeSet<&str> = tests.iter().filter_map(|it| it.file.as_deref()).collect();
    for file in files {
        let own = || tests.iter().filter(|it| it.file.as_deref() == Some(file));
        if is_swapped(file) {
            let mut by_title: BTreeMap<&str, Group> = BTreeMap::new();
            own().for_each(|test| by_title.entry(&test.title).or_default().push(test.clone()));
            groups.extend(by_title.into_values());
            continue;
        }
        // Tests that stand in a source file would have to share it with the detours.
        let Some(code) = change
            .files
            .head_text(file)
            .filter(|_| !overlay.contains_key(file))
        else {
            continue;
        };
        let suite = Suite::read(file, &code).unwrap_or_default();
        let mut numbered = Vec::new();
        for test in &suite.tests {
            let naming = Naming::of(file, test);
            let results: Group = own()
                .filter(|result| naming.fits(result))
                .cloned()
                .collect();
            if !results.is_empty() {
                numbered.push((groups.len(), test));
                groups.push(results);
            }
        }
        let code = faults::without_type_checks(file, detours::with_repeats(file, &code, &numbered));
        overlay.insert(file.to_owned(), Some(code.into_bytes()));
    }
    groups
}

fn describe(group: &Group, change: &Change) -> TrialTest {
    TrialTest {
        file: group[0].file.clone().unwrap_or_default(),
        title: group[0].title.clone(),
        seconds: group.iter().map(|test| test.seconds).sum(),
        is_new: change.tests.iter().any(|test| test.is(&group[0])),
    }
}

fn request(trials: &[&Trial], groups: &[Group]) -> Vec<TrialFault> {
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, group) in groups.iter().enumerate() {
        group
            .iter()
            .for_each(|test| places.entry(test.id()).or_default().push(place));
    }
    let fault = |trial: &&Trial| {
        let (mutant, mut seen) = (trial.mutant, HashSet::new());
        let tests = trial
            .tests()
            .filter_map(|test| places.get(&test.id()))
            .flatten();
        TrialFault {
            number: mutant.number,
            tests: tests.copied().filter(|place| seen.insert(*place)).collect(),
            file: mutant.source.path.to_owned(),
            span: mutant.fault.span.clone(),
            replacement: mutant.fault.replacement.clone(),
        }
    };
    trials.iter().map(fault).collect()
}
