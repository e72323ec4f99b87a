//! Findings in a few plain lines, for an agent and for the person who watches it.

use crate::rules::Finding;
use crate::secrets::Redacted;

const MAX_LISTED: usize = 6;
const MAX_MESSAGE: usize = 600;
const MAX_EXCERPT_BYTES: usize = 3500;
/// Clients cut a reason at 10,000 characters.
const MAX_LENGTH: usize = 9000;

pub fn render(findings: &[&Finding]) -> Redacted {
    let (listed, left_out) = findings.split_at(findings.len().min(MAX_LISTED));
    let mut lines: Vec<Redacted> = listed.iter().flat_map(|finding| lines(finding)).collect();
    if !left_out.is_empty() {
        let number = Redacted::number(left_out.len());
        lines.push(Redacted::concat(["And ".into(), number, " more.".into()]));
    }
    Redacted::join(lines, "\n").shorten(MAX_LENGTH)
}

/// What was found, and where.
pub fn headline(finding: &Finding) -> Redacted {
    let mut parts = vec![finding.message.without_final_period().shorten(MAX_MESSAGE)];
    if let Some(place) = finding.place() {
        parts.extend([" (".into(), place, ")".into()]);
    }
    Redacted::concat(parts)
}

fn lines(finding: &Finding) -> Vec<Redacted> {
    let parts = [
        "Banister [".into(),
        finding.rule.into(),
        "]: ".into(),
        headline(finding),
        ". ".into(),
        finding.help.clone(),
    ];
    let mut lines = vec![Redacted::concat(parts).one_line()];
    if let Some(excerpt) = &finding.excerpt {
        // The end of an output is the useful part.
        lines.push(excerpt.tail(MAX_EXCERPT_BYTES).inert());
    }
    lines
}
