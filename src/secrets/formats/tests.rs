//! Generates samples from every row, and holds the manual's count to the tables.

use std::collections::HashSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::{CONTEXTUAL, Format, JWT, MARKED, PREFIXED};
use crate::secrets::Findings;

const SAMPLES: usize = 8;

fn generate(pattern: &Hir, rng: &mut TestRng, sample: &mut Vec<u8>) {
    let mut below = |limit: usize| rng.next_u32() as usize % limit;
    match pattern.kind() {
        HirKind::Literal(literal) => sample.extend(&literal.0),
        HirKind::Class(Class::Bytes(class)) => {
            let bytes: Vec<u8> = class.iter().flat_map(|it| it.start()..=it.end()).collect();
            sample.push(bytes[below(bytes.len())]);
        }
        HirKind::Repetition(repeated) => {
            let spare = repeated.max.unwrap_or(repeated.min + 2) - repeated.min;
            for _ in 0..repeated.min as usize + below(spare as usize + 1) {
                generate(&repeated.sub, rng, sample);
            }
        }
        HirKind::Concat(parts) => parts.iter().for_each(|part| generate(part, rng, sample)),
        HirKind::Alternation(choices) => generate(&choices[below(choices.len())], rng, sample),
        other => panic!("no sample can be made of {other:?}"),
    }
}

/// `place` is given a sign and a sample of the pattern, and returns a line that ends with the credential.
fn assert_found(table: &[Format], place: fn(&str, &str) -> String) {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut missed = Vec::new();
    for format in table {
        let mut parser = ParserBuilder::new().unicode(false).build();
        let pattern = parser.parse(format.pattern).unwrap();
        for sign in format.signs.iter().flat_map(|sign| [sign; SAMPLES]) {
            let mut sample = Vec::new();
            generate(&pattern, &mut rng, &mut sample);
            let line = place(sign, str::from_utf8(&sample).unwrap());
            let mut findings = Findings::new(&line, "");
            findings.search();
            let is_found = findings
                .matches
                .iter()
                .any(|found| found.kind == format.kind && found.span.end == line.len());
            // A random sample has no valid checksum. The tests of the command line have valid ones.
            let is_refused = format.checksum.is_some() && !findings.dismissed.is_empty();
            missed.extend((!is_found && !is_refused).then_some(line));
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn every_prefixed_format_is_found_under_any_name() {
    assert_found(PREFIXED, |prefix, body| format!("x {prefix}{body}"));
}

#[test]
fn every_marked_format_is_found_under_any_name() {
    assert_found(MARKED, |_, token| format!("x {token}"));
}

#[test]
fn every_contextual_format_is_found_beside_its_word() {
    assert_found(CONTEXTUAL, |word, value| format!("{word} login {value}"));
}

#[test]
fn the_manual_counts_the_kinds() {
    let formats = PREFIXED.iter().chain(MARKED).chain(CONTEXTUAL);
    let kinds: HashSet<&str> = formats.map(|it| it.kind).filter(|it| *it != JWT).collect();
    let claim = format!("{} kinds of credential", kinds.len());
    let manual = include_str!("../../../docs/secrets.md");
    assert!(manual.contains(&claim), "docs/secrets.md must say: {claim}");
}
