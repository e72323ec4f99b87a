//! JUnit's XML, which Maven, Gradle and PHPUnit write.

use roxmltree::{Document, Node};

use crate::checks::{TestResult, TestStatus};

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
        target: None,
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
