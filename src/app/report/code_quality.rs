//! GitLab's Code Quality report.

use serde_json::{Value, json};

use crate::base::finding::Level;
use crate::base::store;
use crate::policy;
use crate::rules::Report;

/// Gaps are entries too, since an empty report reads as clean.
pub fn render(report: &Report) -> Value {
    let findings = super::identified(report).map(|(finding, identity)| {
        let severity = match finding.level {
            Level::Deny => "blocker",
            Level::Ask => "major",
            Level::Warn | Level::Off => "minor",
        };
        json!({
            "description": super::sentence(finding),
            "check_name": finding.rule,
            "fingerprint": store::key(identity),
            "severity": severity,
            "location": location(finding.path.as_deref(), finding.head_line.or(finding.line)),
        })
    });
    let gaps = report.gaps.iter().map(|gap| {
        json!({
            "description": format!("Banister could not check everything: {}", gap.message),
            "check_name": "gap",
            "fingerprint": store::key(&*gap.message),
            "severity": "critical",
            "location": location(None, None),
        })
    });
    findings.chain(gaps).collect()
}

/// Both parts are required, so what has no file points at the policy.
fn location(path: Option<&str>, line: Option<usize>) -> Value {
    json!({"path": path.unwrap_or(policy::FILE_NAME), "lines": {"begin": line.unwrap_or(1)}})
}
