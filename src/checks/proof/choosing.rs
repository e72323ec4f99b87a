//! Turns the tests that the proof wants into a choice that a runner can take.

use crate::checks::{Choice, TestFilter, TestResult};

/// More filters than these would not fit on a command line.
const MAX_FILTERS: usize = 100;

/// What must run with a test. Some tests depend on what earlier ones leave behind.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Company {
    #[default]
    Alone,
    File,
    Check,
}

/// The whole check, but for its linters.
pub fn all(fail_fast: bool) -> Choice {
    Choice {
        fail_fast,
        is_for_proof: true,
        ..Choice::default()
    }
}

/// Their whole files if there are too many to name, or else all tests, as for a check that cannot tell them apart.
pub fn choose(tests: &[TestResult], company: Company, fail_fast: bool) -> Choice {
    let whole_file = |test: &TestResult| TestFilter::of_file(test.file.clone());
    let files = || distinct(tests.iter().map(whole_file));
    let filters = match company {
        Company::Alone => distinct(tests.iter().map(TestResult::filter)).or_else(files),
        Company::File => files(),
        Company::Check => None,
    };
    Choice {
        tests: filters.unwrap_or_default(),
        ..all(fail_fast)
    }
}

/// `None` if there are too many, or if one would match every test.
fn distinct(filters: impl Iterator<Item = TestFilter>) -> Option<Vec<TestFilter>> {
    let mut found = Vec::new();
    for filter in filters {
        let matches_all =
            filter.file.is_none() && filter.title.as_deref().is_none_or(str::is_empty);
        if matches_all || found.len() > MAX_FILTERS {
            return None;
        } else if !found.contains(&filter) {
            found.push(filter);
        }
    }
    Some(found)
}
