//! What following a command line found.

use crate::shell::call::Call;
use crate::shell::effect::Effect;
use crate::shell::origin::Origin;

/// A call, or a bare redirect, and what it does.
#[derive(Debug)]
pub struct Step {
    pub call: Option<Call>,
    pub effects: Vec<Effect>,
    /// The program is known to do nothing but the reads among its effects.
    pub only_reads: bool,
    /// `None` on the command line itself.
    pub origin: Option<Origin>,
}

#[derive(Debug, Default)]
pub struct Analysis {
    pub steps: Vec<Step>,
    /// What could not be understood.
    pub gaps: Vec<String>,
    /// The first thing in the shell's own syntax that rules out a proof that the command only reads.
    pub unproven: Option<String>,
    /// For the index of a step that a wrapper such as `timeout` starts, the wrapper's index.
    pub wrappers: std::collections::BTreeMap<usize, usize>,
}

impl Step {
    pub fn may_write(&self) -> bool {
        let reads = |effect: &Effect| matches!(effect, Effect::File(it) if !it.mode.changes());
        self.call.is_some() && !self.only_reads || !self.effects.iter().all(reads)
    }
}

impl Analysis {
    pub fn may_write(&self) -> bool {
        !self.gaps.is_empty() || self.unproven.is_some() || self.steps.iter().any(Step::may_write)
    }
}
