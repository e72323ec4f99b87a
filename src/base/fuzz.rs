//! Seeded random text for the property tests. `PROPTEST_CASES` sets the length of a run.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A run of the pieces, with a few characters of any kind among them.
pub fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> + use<> {
    let piece = prop_oneof![20 => select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

/// A few lines of real cases, with pieces put in and parts cut out: this gets further into a reader.
pub fn damaged(
    cases: &str,
    lines: usize,
    pieces: &'static [&'static str],
) -> impl Strategy<Value = String> + use<> {
    let all: Vec<String> = cases.lines().map(String::from).collect();
    let edits = prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            0..6_usize,
            text_of(pieces),
            0..8_usize,
        ),
        0..4,
    );
    (0..all.len(), edits).prop_map(move |(first, edits)| {
        let mut text = all[first..all.len().min(first + lines)]
            .join("\n")
            .replace("\\n", "\n")
            .replace('⏎', "\n");
        for (place, cut, new, kept) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(
                start..text.floor_char_boundary(start + cut),
                &new[..new.floor_char_boundary(kept)],
            );
        }
        text
    })
}
