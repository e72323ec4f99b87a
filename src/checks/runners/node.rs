//! Node's runners load a hook through `NODE_OPTIONS`, which adds to their arguments.

use anyhow::Result;

use super::{Probe, operands};
use crate::base::paths;
use crate::shell::Call;

pub fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    probe.write("node/report.cjs", include_str!("hooks/report.cjs"))?;
    probe.write("node/mocha.cjs", include_str!("hooks/mocha.cjs"))?;
    let hook = probe.write("node/preload.cjs", include_str!("hooks/preload.cjs"))?;
    add_option(probe, calls, &format!("--require=\"{hook}\""));
    if probe.choice.trials.is_some() {
        let hook = probe.write("node/trials.cjs", include_str!("hooks/trials.cjs"))?;
        // With this spelling it stays in the environment, and so reaches the runner's workers.
        add_option(probe, calls, &format!("-r \"{hook}\""));
    }
    Ok(())
}

pub fn add_option(probe: &mut Probe, calls: &[Call], option: &str) {
    probe.prepend("NODE_OPTIONS", option, " ");
    if calls
        .iter()
        .any(|call| call.variable("NODE_OPTIONS").is_some())
    {
        probe.restore_in("node", "NODE_OPTIONS", option, " ");
    }
}

/// Whether a call runs a package's program: by name, as `node …/jest.js`, or under a coverage tool.
pub fn runs(call: &Call, program: &str) -> bool {
    let is_it = |path: &str| paths::file_name(path).split('.').next() == Some(program);
    match call.program.as_str() {
        "node" | "c8" | "nyc" | "tsx" => operands(call).any(is_it),
        other => is_it(other),
    }
}
