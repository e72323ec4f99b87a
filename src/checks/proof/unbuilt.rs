//! Tells a survivor from a fault in code that the check does not compile, as behind a feature that is off.

use anyhow::Result;

use super::Head;
use super::bench::{Bench, has_lost_every_test};
use super::mutant::{self, Mutant};
use crate::base::text;
use crate::checks::Ending;
use crate::source::faults::{self, Fault};

/// A compiler stops at the first package that it refuses, so the next may need another run.
const MAX_RUNS: usize = 3;

/// The numbers of those with which the check passes even when their code cannot compile.
pub fn among(bench: &mut Bench, head: &Head, survivors: &[&mut Mutant]) -> Result<Vec<usize>> {
    let mut asked: Vec<(&Mutant, Fault)> = Vec::new();
    for mutant in survivors {
        let is_free = |refusal: &Fault| {
            !asked.iter().any(|(other, theirs)| {
                other.source.path == mutant.source.path
                    && faults::overlap(&theirs.span, &refusal.span)
            })
        };
        let refusal = mutant
            .fault
            .refusal(mutant.source.path, &mutant.source.after.text);
        asked.extend(refusal.filter(is_free).map(|refusal| (&**mutant, refusal)));
    }
    for _ in 0..MAX_RUNS {
        if asked.is_empty() {
            break;
        }
        let refusals = asked.iter().map(|(mutant, refusal)| (*mutant, refusal));
        let run = bench.rehearse(&head.job, &mutant::overlay(refusals), &[])?;
        if run.ending == Ending::Passed && !has_lost_every_test(head, &run) {
            return Ok(asked.iter().map(|(mutant, _)| mutant.number).collect());
        }
        let before = asked.len();
        asked.retain(|(Mutant { source, .. }, Fault { span, .. })| {
            let line = |at| text::line_number(&source.after.text, at);
            !run.blames(source.path, &(line(span.start)..=line(span.end)))
        });
        if asked.len() == before {
            break;
        }
    }
    Ok(Vec::new())
}
