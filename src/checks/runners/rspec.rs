//! RSpec, through a file that `SPEC_OPTS` requires. The project's own formatters stay as they are.

use anyhow::Result;

use super::{Probe, Runner, events, operands, quote};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "rspec",
    typical_file: "a_spec.rb",
    recognises: |call| {
        call.program == "rspec"
            || call.program == "rake" && operands(call).any(|task| task == "spec")
    },
    prepare,
    read: |probe, _| events::read(probe, RUNNER.name),
    tidy: None,
};

fn prepare(probe: &mut Probe, _: &[Call]) -> Result<()> {
    let hook = probe.write("ruby/hook.rb", include_str!("hooks/rspec.rb"))?;
    probe.prepend("SPEC_OPTS", &format!("--require {}", quote(&hook)), " ");
    Ok(())
}
