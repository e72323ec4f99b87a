//! The report for a person at a terminal.

use anstyle::{AnsiColor, Style};

use super::{Report, Status};
use crate::base::finding::{Finding, Level};
use crate::base::text::inert;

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
            format!("{MAGENTA}gap{MAGENTA:#}: {}", inert(&gap.message)),
            String::new(),
        ]);
    }
    for (name, passed) in report.check_results() {
        lines.push(format!(
            "Check `{}` {}.",
            inert(&name),
            if passed { "passed" } else { "failed" }
        ));
    }
    lines.extend(report.notes.iter().map(|note| inert(note)));
    let (style, word) = match status {
        Status::Passed => (GREEN, "Passed"),
        Status::Blocked => (RED, "Blocked"),
        Status::CouldNotCheck => (MAGENTA, "Could not check everything"),
    };
    lines.push(format!(
        "{style}{word}{style:#}: {}. {}\n",
        report.tally(),
        inert(&report.coverage())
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
        inert(&finding.message)
    )];
    let commit = finding.short_commit().map(|id| format!("commit {id}"));
    let place: Vec<String> = finding.place().into_iter().chain(commit).collect();
    if !place.is_empty() {
        lines.push(format!(
            "  {DIM}-->{DIM:#} {}",
            inert(&place.join(", ")).replace('\n', "\\n")
        ));
    }
    let excerpt = finding.excerpt.iter().flat_map(|excerpt| excerpt.lines());
    lines.extend(excerpt.map(|line| format!("   {DIM}|{DIM:#} {}", inert(line))));
    lines.push(format!("  {BOLD}help{BOLD:#}: {}", inert(&finding.help)));
    lines
}
