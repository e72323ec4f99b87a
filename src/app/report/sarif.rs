//! SARIF 2.1.0, as GitHub's code scanning reads it.

use serde_json::{Value, json};

use crate::base::finding::Level;
use crate::rules::{Finding, Report};
use crate::{policy, rules};

/// Code scanning allows 1,024 characters.
const MAX_DESCRIPTION: usize = 1000;

pub fn render(report: &Report) -> Value {
    let rules: Vec<Value> = rules::ALL
        .iter()
        .map(|rule| {
            json!({
                "id": rule.id,
                "shortDescription": {"text": rule.finds},
                "fullDescription": {"text": first_paragraph(rule.page)},
                "help": {"text": rule.page, "markdown": rule.page},
                "defaultConfiguration": {"level": level(rule.level)},
            })
        })
        .collect();
    let gaps: Vec<Value> = report
        .gaps
        .iter()
        .map(|gap| json!({"level": "error", "message": {"text": literal(&gap.message)}}))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "Banister", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": gaps.is_empty(), "toolExecutionNotifications": gaps}],
            "results": results(report),
        }],
    })
}

fn first_paragraph(page: &str) -> String {
    page.chars()
        .take_while(|character| *character != '\n')
        .take(MAX_DESCRIPTION)
        .collect()
}

fn level(level: Level) -> &'static str {
    if level >= Level::Ask {
        "error"
    } else {
        "warning"
    }
}

/// In a message, square brackets would start a link and braces a placeholder.
fn literal(text: &str) -> String {
    text.replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

fn results(report: &Report) -> Vec<Value> {
    super::identified(report)
        .map(|(finding, identity)| result(finding, &identity))
        .collect()
}

/// `identity` is how code scanning knows an alert again. It reads no other fingerprint.
fn result(finding: &Finding, identity: &str) -> Value {
    let text = literal(&super::sentence(finding));
    let line = finding.head_line.or(finding.line).unwrap_or(1);
    // Code scanning rejects a result without a file, so those point at the policy.
    let path = finding.path.as_deref().unwrap_or(policy::FILE_NAME);
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(finding.level),
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": percent_encoding::utf8_percent_encode(path, NOT_IN_PATHS).to_string()},
            // Columns are required and a finding has none, so this is the line's first character.
            "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
        }}],
        "partialFingerprints": {"primaryLocationLineHash": identity},
    });
    if let Some(fingerprint) = &finding.fingerprint {
        result["partialFingerprints"]["banister/v1"] = json!(fingerprint);
    }
    result
}

const NOT_IN_PATHS: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
