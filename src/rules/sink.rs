//! Turns what a rule saw into a finding: it applies the level and redacts every text.

use std::collections::BTreeMap;

use super::{Finding, Rule};
use crate::base::finding::Level;
use crate::checks::{TestFilter, TestStatus};
use crate::policy::Policy;
use crate::rules::Report;
use crate::rules::subject::Subject;
use crate::secrets::{Redacted, Scanner};
use crate::shell::programs::Deed;

const MAX_NAMES: usize = 3;
const MAX_NAME_LENGTH: usize = 80;

pub struct Sink<'a> {
    pub policy: &'a Policy,
    rule: &'static Rule,
    /// The file that a tool call touches. Its findings have no place, but overrides apply to them.
    subject_path: Option<&'a str>,
    report: &'a mut Report,
}

impl<'a> Sink<'a> {
    pub fn new(
        rule: &'static Rule,
        policy: &'a Policy,
        subject_path: Option<&'a str>,
        report: &'a mut Report,
    ) -> Self {
        Self {
            policy,
            rule,
            subject_path,
            report,
        }
    }

    /// `default` stands in for the rule's own, unless the policy sets a level.
    fn level_at(&self, path: Option<&str>, default: Option<Level>) -> Level {
        let mut rule = self.rule.known();
        rule.level = default.unwrap_or(rule.level);
        match path.or(self.subject_path) {
            Some(path) => self.policy.level_at(rule, path),
            None => self.policy.level(rule),
        }
    }

    /// For a finding that lists several files: sets apart those to which overrides give another level.
    pub fn by_level<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        path: impl Fn(&T) -> &str,
    ) -> Vec<Vec<T>> {
        let mut groups = BTreeMap::<Level, Vec<T>>::new();
        for item in items {
            groups
                .entry(self.level_at(Some(path(&item)), None))
                .or_default()
                .push(item);
        }
        groups.into_values().collect()
    }

    pub fn push(&mut self, mut draft: Draft) {
        let written = self
            .level_at(draft.path.as_deref(), draft.default_level)
            .min(draft.ceiling);
        let level = self.policy.enforced_level(self.rule.id, written);
        if level == Level::Off || !self.report.has_room(level) {
            return;
        }
        if level < written {
            draft.help = format!(
                "Without `enforce: false`, the level would be {written}. {}",
                draft.help
            );
        }
        let scanner = self.policy.scanner();
        let redact = |text: String| scanner.redact(&text);
        self.report.add(Finding {
            rule: self.rule.id,
            level,
            message: with_names(redact(draft.message), &draft.names, scanner),
            help: redact(draft.help),
            path: draft.path.map(redact),
            line: draft.line,
            commit: draft.commit,
            fingerprint: draft.fingerprint,
            excerpt: draft.excerpt.map(redact),
            head_line: draft.head_line,
        });
    }

    /// The whole of a rule that is about one kind of deed.
    pub fn report_deed(&mut self, subject: &Subject, wanted: Deed, help: &str) {
        if let Subject::Deed(deed, what, _) = subject
            && *deed == wanted
        {
            self.push(Draft::new(*what, help));
        }
    }

    /// Whether a `base-tests` run had this test of the base, in its old file, pass on the new code.
    pub fn base_test_passed(&self, path: &str, title: &str) -> bool {
        let wanted = TestFilter {
            file: Some(path.to_owned()),
            title: Some(title.to_owned()),
            target: None,
        };
        let mut results = self
            .report
            .base_tests
            .iter()
            .filter(|test| test.is(&wanted))
            .peekable();
        results.peek().is_some() && results.all(|test| test.status == TestStatus::Passed)
    }

    pub fn gap(&mut self, message: impl AsRef<str>) {
        self.report.gap(message);
    }
}

fn with_names(message: Redacted, names: &[String], scanner: Scanner) -> Redacted {
    if names.is_empty() {
        return message;
    }
    let (shown, left_out) = names.split_at(names.len().min(MAX_NAMES));
    let quoted = shown
        .iter()
        .map(|name| scanner.redact(name).shorten(MAX_NAME_LENGTH).quoted());
    let mut words = vec![message, Redacted::join(quoted, ", ")];
    if !left_out.is_empty() {
        words.extend([
            "and".into(),
            Redacted::number(left_out.len()),
            "more".into(),
        ]);
    }
    Redacted::join(words, " ")
}

/// A finding before the policy and redaction. Both texts are plain, with code in backticks.
///
/// Give it the user's text whole, since half a secret is no longer recognised. What may be long goes
/// through `naming`, or through `policy.scanner().redact(text).shorten(limit)`.
pub struct Draft {
    message: String,
    names: Vec<String>,
    help: String,
    ceiling: Level,
    default_level: Option<Level>,
    path: Option<String>,
    line: Option<usize>,
    head_line: Option<usize>,
    commit: Option<String>,
    fingerprint: Option<String>,
    excerpt: Option<String>,
}

impl Draft {
    /// `message` says what was found; `help` says why it matters and what to do instead.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            names: Vec::new(),
            help: help.into(),
            ceiling: Level::Deny,
            default_level: None,
            path: None,
            line: None,
            head_line: None,
            commit: None,
            fingerprint: None,
            excerpt: None,
        }
    }

    /// Ends the message with the first few of these names, each redacted, then cut and quoted.
    pub fn naming(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names.extend(names.into_iter().map(Into::into));
        self
    }

    /// Keeps the finding at or below a level, whatever the policy gives the rule.
    pub fn at_most(mut self, level: Level) -> Self {
        self.ceiling = self.ceiling.min(level);
        self
    }

    /// Takes the place of the rule's own default. A level that the policy gives the rule still wins.
    pub fn by_default(mut self, level: Level) -> Self {
        self.default_level = Some(level);
        self
    }

    pub fn path(mut self, path: &str) -> Self {
        self.path = Some(path.to_owned());
        self
    }

    pub fn line(mut self, line: usize) -> Self {
        (self.line, self.head_line) = (Some(line), Some(line));
        self
    }

    /// Where the line is in the newest version, when that differs from `line`.
    pub fn head_line(mut self, line: Option<usize>) -> Self {
        self.head_line = line;
        self
    }

    pub fn commit(mut self, id: Option<&str>) -> Self {
        self.commit = id.map(String::from);
        self
    }

    pub fn fingerprint(mut self, fingerprint: String) -> Self {
        self.fingerprint = Some(fingerprint);
        self
    }

    pub fn excerpt(mut self, text: impl Into<String>) -> Self {
        self.excerpt = Some(text.into());
        self
    }
}
