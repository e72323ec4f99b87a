//! Finds the prefixed formats. A pattern is compiled only once its prefix has been seen.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::formats::FORMATS;
use super::{Match, placeholder};

static BODIES: LazyLock<Vec<OnceLock<Option<Regex>>>> =
    LazyLock::new(|| FORMATS.iter().map(|_| OnceLock::new()).collect());

pub fn find(text: &str, found: &mut Vec<Match>) {
    let bytes = text.as_bytes();
    for (format, body) in FORMATS.iter().zip(BODIES.iter()) {
        for prefix in format.prefixes {
            for start in memchr::memmem::find_iter(bytes, prefix)
                .filter(|start| *start == 0 || !bytes[start - 1].is_ascii_alphanumeric())
            {
                let pattern =
                    body.get_or_init(|| RegexBuilder::new(&format!("^{}", format.body)).unicode(false).build().ok());
                let rest = start + prefix.len();
                let end =
                    pattern.as_ref().and_then(|pattern| pattern.find(&bytes[rest..])).map(|body| rest + body.end());
                if let Some(end) = end.filter(|end| !placeholder::is_fake_token(&text[rest..*end])) {
                    found.push(Match { span: start..end, kind: format.kind, sure: true, guessable: false });
                }
            }
        }
    }
}
