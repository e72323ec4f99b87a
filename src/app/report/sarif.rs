//! SARIF 2.1.0, as GitHub's code scanning reads it.

use serde_json::{Value, json};

use crate::base::finding::Level;
use crate::rules::{Finding, Report};
use crate::{policy, rules};

pub fn render(report: &Report) -> Value {
    let rules: Vec<Value> = rules::ALL
        .iter()
        .map(|rule| {
            json!({
                "id": rule.id,
                "shortDescription": {"text": rule.finds},
                "help": {"text": rule.page, "markdown": rule.page},
                "defaultConfiguration": {"level": level(rule.level)},
            })
        })
        .collect();
    let gaps: Vec<Value> = report
        .gaps
        .iter()
        .map(|gap| json!({"level": "error", "message": {"text": gap.message}}))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "Banister", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": gaps.is_empty(), "toolExecutionNotifications": gaps}],
            "results": report.by_gravity().into_iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn level(level: Level) -> &'static str {
    if level >= Level::Ask {
        "error"
    } else {
        "warning"
    }
}

fn result(finding: &Finding) -> Value {
    let commit = finding
        .short_commit()
        .map(|id| format!(" (commit {id})"))
        .unwrap_or_default();
    // Square brackets would start a link.
    let text = format!("{}{commit}. {}", finding.message, finding.help)
        .replace('[', "\\[")
        .replace(']', "\\]");
    // Code scanning rejects a result without a file, so those point at the policy.
    let path = finding.path.as_deref().unwrap_or(policy::FILE_NAME);
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(finding.level),
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": percent_encoding::utf8_percent_encode(path, NOT_IN_PATHS).to_string()},
            "region": {"startLine": finding.head_line.or(finding.line).unwrap_or(1)},
        }}],
    });
    if let Some(fingerprint) = &finding.fingerprint {
        result["partialFingerprints"] = json!({"banister/v1": fingerprint});
    }
    result
}

const NOT_IN_PATHS: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
