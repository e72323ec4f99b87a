//! The report for a person at a terminal.

use anstyle::{AnsiColor, Style};

use crate::base::finding::Level;
use crate::base::text::{inert, one_line};
use crate::rules::{Finding, Report, Status};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const MAGENTA: Style = AnsiColor::Magenta.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();

pub fn render(report: &Report, status: Status) -> String {
    let mut lines = Vec::new();
    for finding in report.by_gravity() {
        lines.extend(finding_lines(finding));
        lines.push(String::new());
    }
    for gap in &report.gaps {
        lines.extend([
            format!("{MAGENTA}gap{MAGENTA:#}: {}", gap.message.one_line()),
            String::new(),
        ]);
    }
    for (name, passed) in report.check_results() {
        lines.push(format!(
            "Check `{}` {}.",
            name.one_line(),
            if passed { "passed" } else { "failed" }
        ));
    }
    lines.extend(report.notes.iter().map(|note| note.one_line().into()));
    let (style, word) = match status {
        Status::Passed => (GREEN, "Passed"),
        Status::Blocked => (RED, "Blocked"),
        Status::CouldNotCheck => (MAGENTA, "Could not check everything"),
    };
    lines.push(format!(
        "{style}{word}{style:#}: {}. {}\n",
        report.tally(),
        report.coverage().one_line()
    ));
    lines.join("\n")
}

pub fn finding_lines(finding: &Finding) -> Vec<String> {
    let style = if finding.level == Level::Deny {
        RED
    } else {
        YELLOW
    };
    let Finding { level, rule, .. } = finding;
    let mut lines = vec![format!(
        "{style}{level}[{rule}]{style:#}: {BOLD}{}{BOLD:#}",
        finding.message.one_line()
    )];
    let commit = finding.short_commit().map(|id| format!("commit {id}"));
    let place: Vec<String> = finding
        .place()
        .map(String::from)
        .into_iter()
        .chain(commit)
        .collect();
    if !place.is_empty() {
        lines.push(format!("  {DIM}-->{DIM:#} {}", one_line(&place.join(", "))));
    }
    let excerpt = finding.excerpt.iter().flat_map(|excerpt| excerpt.lines());
    lines.extend(excerpt.map(|line| format!("   {DIM}|{DIM:#} {}", inert(line))));
    lines.push(format!("  {BOLD}help{BOLD:#}: {}", finding.help.one_line()));
    lines
}
