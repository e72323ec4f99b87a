//! Finds credentials in text, and hides them.

mod addresses;
mod armour;
mod assigned;
mod assignment;
mod cues;
mod excerpt;
mod expiry;
pub mod files;
mod findings;
mod formats;
mod keys;
mod logins;
mod masks;
mod names;
mod placeholder;
mod public;
mod randomness;
mod redacted;
mod settings;
mod structure;
mod tokens;
mod unlisted;
mod variables;
mod wrapped;

use std::ops::Range;

use sha2::{Digest, Sha256};

pub use masks::{Credential, Credentials, Masked, masks_in};
pub use names::is_secret_variable;
pub use redacted::{Layout, Redacted};

pub use settings::SecretSettings;
pub use variables::KnownValue;

use findings::Findings;

use crate::base::text::{self, hex};
use crate::base::values::Pattern;

pub const MASK: &str = "[redacted]";
const MARKERS: [&str; 3] = [
    "banister:allow",
    "gitleaks:allow",
    "pragma: allowlist secret",
];
/// How far along its line a marker may stand from a secret. Without a limit, a minified file is read once for each.
const MARKER_REACH: usize = 8192;

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// Where the value is in the scanned text.
    pub span: Range<usize>,
    /// What it is, such as "GitHub token".
    pub kind: &'static str,
    pub sure: bool,
    /// A person may have chosen it, so that it could be guessed from a full hash.
    pub guessable: bool,
}

impl Match {
    fn generated(span: Range<usize>, kind: &'static str, sure: bool) -> Self {
        Self {
            span,
            kind,
            sure,
            guessable: false,
        }
    }

    /// The value without the layout that a key gets when it is indented or escaped.
    pub fn identity(&self, text: &str) -> String {
        let value = &text[self.span.clone()];
        match self.kind {
            armour::KIND => armour::body(value),
            wrapped::KIND | keys::KIND => wrapped::without_layout(value),
            _ => value.to_owned(),
        }
    }

    /// A piece of the value that any layout keeps whole, to look for it in other text.
    pub fn probe<'a>(&self, text: &'a str) -> &'a str {
        let value = &text[self.span.clone()];
        match self.kind {
            armour::KIND => armour::distinctive_line(value),
            wrapped::KIND | keys::KIND => value
                .split_whitespace()
                .rfind(|line| line.len() >= 60)
                .unwrap_or(value),
            _ => value,
        }
    }

    /// Depends on the value alone, so it survives rebases and moves. Stored in policy files:
    /// it must never change.
    ///
    /// A guessable value gets only 20 bits: enough to tell a repository's findings apart, while
    /// a search over likely passwords meets many that fit.
    pub fn fingerprint(&self, text: &str) -> String {
        let digest = Sha256::new()
            .chain_update("banister secret v1\0")
            .chain_update(self.identity(text))
            .finalize();
        format!("s-{}", &hex(&digest)[..if self.guessable { 5 } else { 16 }])
    }
}

#[derive(Clone, Copy, Default)]
pub struct Scanner<'a> {
    team_patterns: &'a [Pattern],
}

impl<'a> Scanner<'a> {
    pub fn new(team_patterns: &'a [Pattern]) -> Self {
        Self { team_patterns }
    }

    /// The credentials in `text`, in order and never overlapping. `path` may be empty.
    pub fn scan(&self, text: &str, path: &str) -> Vec<Match> {
        let mut findings = Findings::new(text, path);
        findings.search();
        if findings.structure.needs_parser() {
            findings.add(structure::find);
        }
        expiry::lower_expired(&mut findings);
        findings.lower_in_inline_tests();
        let mut found = findings.matches;
        found.retain(|it| it.sure || !public::is_in_badge(text, &it.span));
        for regex in self.team_patterns.iter().flat_map(Pattern::regex) {
            let values = regex
                .captures_iter(text)
                .filter_map(|groups| groups.get(1).or(groups.get(0)));
            found.extend(values.filter(|value| !value.is_empty()).map(|value| Match {
                span: value.range(),
                kind: "credential in one of the team's formats",
                sure: true,
                guessable: value.len() < 20,
            }));
        }
        // The sort is stable, so of two that are as sure the more specific finder wins.
        found.sort_by_key(|found| (found.span.start, !found.sure));
        found.dedup_by(|later, earlier| {
            let overlaps = later.span.start < earlier.span.end;
            earlier.sure |= overlaps && later.sure;
            overlaps
        });
        found
    }

    /// Whether these parts of a file are reason to scan all of it. The team's patterns are not tried.
    pub fn is_suspect(&self, parts: &str, path: &str) -> bool {
        let mut findings = Findings::new(parts, path);
        findings.search();
        !findings.matches.is_empty()
            || findings.structure.needs_parser()
            || structure::may_be_named_elsewhere(&findings)
    }

    pub fn redact(&self, text: &str) -> Redacted {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for Match { span, .. } in self.scan(text, "") {
            if spans.last().is_none_or(|last| last.end < span.end) {
                spans.push(span.start..excerpt::true_end(text, span.end));
            }
        }
        Redacted(mask(text, &spans))
    }
}

/// `span` with about `reach` bytes more on each side.
fn window(text: &str, span: &Range<usize>, reach: usize) -> Range<usize> {
    text.floor_char_boundary(span.start.saturating_sub(reach))
        ..text.ceil_char_boundary(span.end + reach)
}

/// `text` with the sorted `spans` hidden. They may overlap.
fn mask(text: &str, spans: &[Range<usize>]) -> String {
    let (mut masked, mut next) = (String::new(), 0);
    for span in spans {
        if span.start >= next {
            masked.push_str(&text[next..span.start]);
            masked.push_str(MASK);
        }
        next = next.max(span.end);
    }
    masked + &text[next..]
}

/// If an inline exception covers the line at `offset`, the line's text up to there, trimmed.
pub fn marker_before(text: &str, offset: usize) -> Option<&str> {
    let near = window(text, &(offset..offset), MARKER_REACH);
    let (text, offset) = (&text[near.clone()], offset - near.start);
    let line = text::line_span(text, offset);
    let previous = line
        .start
        .checked_sub(1)
        .map(|end| &text[text::line_span(text, end).start..end]);
    let is_marked = MARKERS
        .iter()
        .any(|marker| text[line.clone()].contains(marker))
        || previous.is_some_and(|previous| previous.contains("pragma: allowlist nextline secret"));
    is_marked.then(|| text[line.start..offset].trim_start())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Pieces that lead into each finder, and runs of wide characters that put a window's edge inside one.
    fn piece() -> impl Strategy<Value = String> {
        prop_oneof![
            "(password|API key|--token|aws_secret|heroku|value|variable|AKIA|eyJ|sk_live_|glpat-|ATATT3|AccountKey=)",
            r#"(=|: |: \|\n |"|'|\\|\\n|%2|://|@|:|\$\{|\}|<|>|\(|, |\r\n| |\.|banister:allow)"#,
            r#"(password|api_key|aws_key)(=|: "|=\n')[!-~é𝒳]{8,40}["'\n]"#,
            r#"(curl -u |mysql -p| \| chpasswd|IDENTIFIED BY |@tcp\(|sqlplus |"kty"|"d":|<D>|Private-Lines:|\\/|%3A|\?sig=|Bearer |&a |insert into |\n\||net use |&se=|</key>|\x1b\[3m)"#,
            "-----(BEGIN|END) PRIVATE KEY-----(Version:)?",
            "[A-Za-z0-9]{16,70}",
            "[é€𝒳İ]{1,200}",
            "(?s).{0,12}",
        ]
    }

    proptest! {
        #![proptest_config(crate::base::fuzz::config())]
        #[test]
        fn any_text_is_scanned_and_masked(pieces in prop::collection::vec(piece(), 0..60), path in r"(a\.(py|json|yml|xml|csv|md|sql))?") {
            let (text, scanner) = (pieces.concat(), Scanner::default());
            let mut end = 0;
            for found in scanner.scan(&text, &path) {
                prop_assert!(found.span.start >= end);
                end = found.span.end;
                prop_assert!(scanner.excerpt(&text, &found).ends_with(MASK));
                prop_assert!(text.contains(found.probe(&text)));
                prop_assert!(found.fingerprint(&text).starts_with("s-"));
                prop_assert!(marker_before(&text, found.span.start).is_none() || text.contains(MARKERS[0]));
            }
            prop_assert!(!path.is_empty() || scanner.redact(&text).contains(MASK) == (end > 0));
        }
    }
}
