//! Matches a test in the source with its results in a runner's report.

use serde::{Deserialize, Serialize};

use crate::checks::{TestFilter, TestResult};
use crate::source::suite::Test;

/// What the source tells of the name under which a test is reported.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Naming {
    filter: TestFilter,
    /// If only a run can tell the whole name: a part of it, which may be empty.
    part: Option<String>,
}

impl Naming {
    pub fn of(file: &str, test: &Test) -> Self {
        let is_inexact = test.has_computed_name || fixed_start(&test.name, false) != test.name;
        let mut parts = std::iter::once(&test.name)
            .chain(test.scopes.last())
            .map(|name| fixed_start(name, test.has_computed_name));
        Self {
            filter: TestFilter {
                file: Some(file.to_owned()),
                title: Some(test.name.clone()),
                target: None,
            },
            part: is_inexact.then(|| {
                parts
                    .find(|part| !part.is_empty())
                    .unwrap_or_default()
                    .to_owned()
            }),
        }
    }

    /// Whether the result may be this test's.
    pub fn fits(&self, result: &TestResult) -> bool {
        let is_in_file = || result.is(&TestFilter::of_file(self.filter.file.clone()));
        // Some runners report the cases of a table below the function's name.
        let is_case = || {
            let mut parts = result.name.split(['/', ':', '[', '(']);
            parts.any(|part| Some(part) == self.filter.title.as_deref())
        };
        let has_part = self.part.as_ref().is_some_and(|part| {
            (result.file.is_some() || !part.is_empty()) && result.name.contains(part)
        });
        result.name.is_empty() || result.is(&self.filter) || (has_part || is_case()) && is_in_file()
    }
}

/// The start of a title that the report repeats. A placeholder ends it, and so does an escape.
fn fixed_start(title: &str, may_be_code: bool) -> &str {
    let after_name = title.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
    let is_code = after_name.is_empty()
        || after_name.starts_with(['(', '[', '"', '\''])
        || title.contains(" + ");
    if may_be_code && is_code {
        return "";
    }
    title
        .split(['%', '$', '#', '{', '\\'])
        .next()
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::suite::Suite;

    #[test]
    fn a_title_that_is_computed_is_matched_by_what_is_fixed() {
        for title in [
            "JSON.stringify(row)",
            "row.name",
            "'with ' + row",
            "`${row} works`",
            "`with ${row}`",
        ] {
            let text = format!(
                "describe('the sum', () => {{ for (const row of rows) test({title}, () => {{}}) }})"
            );
            let naming = Naming::of(
                "a.test.js",
                &Suite::read("a.test.js", &text).unwrap().tests[0],
            );
            let fits = |file: &str, name: &str| {
                naming.fits(&TestResult {
                    name: name.to_owned(),
                    file: Some(file.to_owned()),
                    ..TestResult::default()
                })
            };
            assert!(fits("a.test.js", "the sum with 1"), "{title}");
            assert!(!fits("a.test.js", "product of 1"), "{title}");
            assert!(!fits("b.test.js", "the sum with 1"), "{title}");
        }
    }
}
