//! Credentials inside base64, as in a Kubernetes Secret.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::{Findings, Match};

const MAX_ENCODED: usize = 64 * 1024;
const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// The text that either alphabet of base64 encodes, if it is text.
pub fn decode(encoded: &str) -> Option<String> {
    let bytes = LENIENT
        .decode(
            encoded
                .trim_end_matches('=')
                .replace('-', "+")
                .replace('_', "/"),
        )
        .ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()))
}

pub fn find(findings: &mut Findings, span: Range<usize>) {
    let encoded = &findings.text[span.clone()];
    // Nearly everything fails on its first characters, at no cost.
    let mut start = [0; 12];
    let starts_as_text = LENIENT.decode_slice(&encoded[..16], &mut start).is_ok()
        && start
            .iter()
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let Some(plain) = (starts_as_text && findings.layers < 2 && encoded.len() <= MAX_ENCODED)
        .then(|| decode(encoded))
        .flatten()
    else {
        return;
    };
    let mut inner = Findings {
        layers: findings.layers + 1,
        ..Findings::new(&plain, findings.path)
    };
    inner.search();
    match inner.matches.iter().max_by_key(|found| found.sure) {
        Some(found) => findings.matches.push(Match {
            span,
            kind: "credential in base64",
            ..found.clone()
        }),
        None if !inner.dismissed.is_empty() => findings.dismissed.push(span),
        None => {}
    }
}
