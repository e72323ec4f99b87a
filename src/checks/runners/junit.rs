//! JUnit's XML, which Maven, Gradle and PHPUnit write.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use roxmltree::{Document, Node};

use super::Probe;
use crate::base::text;
use crate::checks::{TestResult, TestStatus};

/// Modules are looked for this far below the folder where the check runs.
const MAX_MODULE_DEPTH: usize = 5;

/// Notes the reports that match `pattern` in any module, to tell them from those of the coming run.
pub fn note_old_reports(probe: &mut Probe, pattern: &str) {
    let reports = module_reports(&probe.cwd, pattern);
    probe.old_reports.extend(reports);
}

/// Reads the reports that the run wrote, and the old ones that are `still_valid`.
pub fn read_module_reports(
    probe: &Probe,
    pattern: &str,
    still_valid: impl Fn(&Path) -> bool,
) -> Option<Vec<TestResult>> {
    let mut reports = module_reports(&probe.cwd, pattern);
    reports.retain(|(path, written)| {
        probe.old_reports.get(path) != Some(written) || still_valid(path)
    });
    let texts: Option<Vec<_>> = reports
        .iter()
        .map(|(path, _)| text::read(path).ok())
        .collect();
    parse_all(&texts.filter(|texts| !texts.is_empty())?)
}

fn module_reports(top: &Path, pattern: &str) -> Vec<(PathBuf, SystemTime)> {
    const NO_MODULES: [&str; 4] = ["src", "target", "build", "node_modules"];
    let (mut reports, mut level) = (Vec::new(), vec![top.to_owned()]);
    for _ in 0..=MAX_MODULE_DEPTH {
        let mut below = Vec::new();
        for module in level {
            let escaped = glob::Pattern::escape(&module.to_string_lossy());
            let files = glob::glob(&format!("{escaped}/{pattern}"))
                .into_iter()
                .flatten()
                .flatten();
            reports.extend(files.filter_map(|file| {
                let written = file.metadata().ok()?.modified().ok()?;
                Some((file, written))
            }));
            for entry in module.read_dir().into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && !name.starts_with('.') && !NO_MODULES.contains(&&*name) {
                    below.push(entry.path());
                }
            }
        }
        level = below;
    }
    reports
}

pub fn parse_all(reports: &[String]) -> Option<Vec<TestResult>> {
    let mut tests = Vec::new();
    for report in reports {
        let document = Document::parse(report).ok()?;
        let cases = document
            .descendants()
            .filter(|node| node.has_tag_name("testcase"));
        tests.extend(cases.map(test));
    }
    Some(tests)
}

fn test(case: Node) -> TestResult {
    let attribute = |name| case.attribute(name).unwrap_or_default();
    let (class, name) = (attribute("classname"), attribute("name"));
    // Parameters follow as `sums(int)[1]`, `sums[0]` or `testSums with data set #0`.
    let title = name.split(['(', '[']).next().unwrap_or(name);
    let title = title.split(" with data set ").next().unwrap_or(title);
    TestResult {
        name: format!("{}.{name}", class.rsplit('.').next().unwrap_or(class)),
        title: title.trim_end().to_owned(),
        suite: class.to_owned(),
        file: case.attribute("file").map(String::from),
        status: case
            .children()
            .find_map(status)
            .unwrap_or(TestStatus::Passed),
        seconds: attribute("time")
            .replace(',', "")
            .parse()
            .unwrap_or_default(),
    }
}

fn status(detail: Node) -> Option<TestStatus> {
    // Gradle calls every failure a `failure`, so the exception's type must tell.
    let is_assertion = detail.attribute("type").is_none_or(|exception| {
        ["Assert", "Fail"]
            .iter()
            .any(|word| exception.contains(word))
    });
    match detail.tag_name().name() {
        "skipped" => Some(TestStatus::Skipped),
        "failure" if is_assertion => Some(TestStatus::Failed),
        "failure" | "error" => Some(TestStatus::Crashed),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statuses_and_titles_are_read() {
        let report = r#"<testsuite>
            <testcase classname="shop.CartTest" name="sums(int)[1]" time="1,200.5"><system-out>x</system-out></testcase>
            <testcase classname="shop.CartTest" name="wraps"><failure type="org.junit.ComparisonFailure"/></testcase>
            <testcase classname="shop.CartTest" name="empty"><failure type="java.lang.NullPointerException"/></testcase>
            <testcase classname="CartTest" name="testOld with data set #0" file="/p/CartTest.php"><skipped/></testcase>
        </testsuite>"#;
        let tests = parse_all(&[report.to_owned()]).unwrap();
        let described: Vec<_> = tests
            .iter()
            .map(|test| format!("{} {:?}", test.title, test.status))
            .collect();
        assert_eq!(
            described,
            [
                "sums Passed",
                "wraps Failed",
                "empty Crashed",
                "testOld Skipped"
            ]
        );
        assert_eq!(
            (&*tests[0].name, tests[0].seconds),
            ("CartTest.sums(int)[1]", 1200.5)
        );
        assert_eq!(parse_all(&[String::new()]), None);
    }
}
