//! One build of compiled code that holds many faults, each switched on by a file.

use std::collections::HashSet;

use anyhow::Result;

use super::bench::{Bench, Overlay};
use super::mutant::{self, Mutant, State};
use super::{Head, likely};
use crate::checks::TestResult;
use crate::source::faults::Switching;
use crate::source::faults::detours::{self, Placed};

/// The folder of those files in the copy. No build tool watches it.
const FLAGS: &str = ".git/banister-faults";
/// A compiler reports its errors in stages, so leaving out the faults that it refused may show more.
const MAX_BUILDS: usize = 3;

pub struct Build {
    pub sources: Overlay,
    /// With their paths.
    placed: Vec<(String, Placed)>,
}

impl Build {
    /// Builds it, and sees the likeliest tests pass with no fault on. Faults that it cannot hold become slow.
    pub fn make(
        bench: &mut Bench,
        head: &Head,
        mutants: &mut [&mut Mutant],
        likely: &likely::Tests,
    ) -> Result<Option<Self>> {
        let is_candidate = |mutant: &Mutant| {
            let switching = detours::switching(mutant.source.path);
            !mutant.is_slow && matches!(switching, Some(Switching::Flag(_)))
        };
        let mut refused = HashSet::new();
        let mut made = None;
        for _ in 0..MAX_BUILDS {
            let wanted = || {
                let all = mutants.iter().map(|mutant| &**mutant);
                all.filter(|mutant| is_candidate(mutant) && !refused.contains(&mutant.number))
            };
            if wanted().next().is_none() {
                break;
            }
            let flags = bench.root()?.join(FLAGS);
            let (sources, placed) = mutant::with_detours(wanted(), &flags.to_string_lossy());
            if placed.is_empty() {
                break;
            }
            let tests: Vec<TestResult> = wanted()
                .flat_map(|mutant| likely.of(mutant.source, &mutant.fault))
                .collect();
            let run = bench.rehearse(&head.job, &sources, &tests)?;
            if run.results.passed().next().is_some() && run.results.failed().next().is_none() {
                made = Some(Self { sources, placed });
                break;
            }
            let is_blamed = |(path, place): &&(String, Placed)| run.blames(path, &place.lines);
            let before = refused.len();
            refused.extend(placed.iter().filter(is_blamed).map(|(_, it)| it.number));
            if refused.len() == before {
                break;
            }
        }
        for mutant in mutants.iter_mut().filter(|mutant| is_candidate(mutant)) {
            // Where no detour compiled, the detours themselves may be what the compiler minds.
            if made.is_some() && refused.contains(&mutant.number) {
                mutant.state = State::Refused;
            }
            mutant.is_slow = !made.as_ref().is_some_and(|build| build.has(mutant));
        }
        Ok(made)
    }

    pub fn has(&self, mutant: &Mutant) -> bool {
        self.place(mutant).is_some()
    }

    /// The build with these faults on. `None` if it lacks one, or two are in one function.
    pub fn with(&self, mutants: &[&Mutant]) -> Option<Overlay> {
        let (mut overlay, mut functions) = (self.sources.clone(), HashSet::new());
        for mutant in mutants {
            let (path, place) = self.place(mutant)?;
            functions.insert((path, place.function)).then_some(())?;
            overlay.insert(format!("{FLAGS}/{}", mutant.number), Some(Vec::new()));
        }
        Some(overlay)
    }

    fn place(&self, mutant: &Mutant) -> Option<&(String, Placed)> {
        let mut placed = self.placed.iter();
        placed.find(|(_, place)| place.number == mutant.number)
    }
}
