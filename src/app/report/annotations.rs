//! GitHub workflow commands. Users' text is escaped so that it cannot become a command of its own.

use crate::base::finding::Level;
use crate::base::text::inert;
use crate::rules::{Finding, Report};
use crate::secrets::{Redacted, Scanner};

/// The runner cuts a message at 4096 characters.
const MAX_MESSAGE: usize = 4000;

/// Findings of level `blocking` and above are errors.
pub fn render(report: &Report, blocking: Level) -> String {
    let findings = report
        .by_gravity()
        .into_iter()
        .map(|finding| annotation(finding, blocking));
    let gaps = report
        .gaps
        .iter()
        .map(|gap| titled("error", "Banister could not check", &gap.message));
    let summary = format!(
        "Banister: {}. {}\n",
        report.tally(),
        data(&report.coverage())
    );
    findings.chain(gaps).chain([summary]).collect()
}

fn annotation(finding: &Finding, blocking: Level) -> String {
    let mut properties = Vec::new();
    properties.extend(finding.path.clone().map(|path| ("file", path.into())));
    properties.extend(finding.head_line.map(|line| ("line", line.to_string())));
    properties.push(("title", format!("Banister {}", finding.rule)));
    let commit = finding
        .short_commit()
        .map(|id| format!(" (commit {id})"))
        .unwrap_or_default();
    let excerpt = finding
        .excerpt
        .as_ref()
        .map(|text| format!("\n{text}"))
        .unwrap_or_default();
    let message = format!("{}{commit}. {}{excerpt}", finding.message, finding.help);
    command(
        if finding.level >= blocking {
            "error"
        } else {
            "warning"
        },
        &properties,
        &message,
    )
}

/// An annotation that belongs to no file. `name` is `notice`, `warning` or `error`.
pub fn titled(name: &str, title: &'static str, message: &Redacted) -> String {
    command(name, &[("title", title.to_owned())], message)
}

fn command(name: &str, properties: &[(&str, String)], message: &str) -> String {
    let property = |(key, value): &(&str, String)| {
        format!(
            "{key}={}",
            data(value).replace(':', "%3A").replace(',', "%2C")
        )
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    let space = if properties.is_empty() { "" } else { " " };
    format!(
        "::{name}{space}{}::{}\n",
        properties.join(","),
        data(&Scanner::default().redact(message).shorten(MAX_MESSAGE))
    )
}

/// The runner also obeys `##[command]` anywhere in a line, and has no escape for it.
fn data(text: &str) -> String {
    inert(text)
        .replace('%', "%25")
        .replace('\n', "%0A")
        .replace("##[", "## [")
}
