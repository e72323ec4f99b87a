//! Findings in a few plain lines, for an agent and for the person who watches it.

use crate::base::finding::Finding;
use crate::base::text::{inert, shorten};

const MAX_LISTED: usize = 6;
/// Clients cut a reason at 10,000 characters.
const MAX_LENGTH: usize = 9000;

pub fn render(findings: &[&Finding]) -> String {
    let mut lines: Vec<String> = findings
        .iter()
        .take(MAX_LISTED)
        .map(|finding| describe(finding))
        .collect();
    if findings.len() > MAX_LISTED {
        lines.push(format!("And {} more.", findings.len() - MAX_LISTED));
    }
    shorten(&inert(&lines.join("\n")), MAX_LENGTH)
}

fn describe(finding: &Finding) -> String {
    let place = finding
        .place()
        .map(|place| format!(" ({place})"))
        .unwrap_or_default();
    let mut text = format!(
        "Banister [{}]: {}{place}. {}",
        finding.rule,
        shorten(finding.message.trim_end_matches('.'), 600),
        finding.help
    );
    if let Some(excerpt) = &finding.excerpt {
        // The end of an output is the useful part.
        text.push('\n');
        text.push_str(&excerpt[excerpt.ceil_char_boundary(excerpt.len().saturating_sub(3500))..]);
    }
    text
}
