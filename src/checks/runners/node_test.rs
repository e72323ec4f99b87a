//! Node's own runner, through a second reporter. It runs whole files.

use anyhow::Result;

use super::{Probe, Runner, events, has_argument, node};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "node-test",
    typical_file: "a.test.js",
    recognises: |call| {
        matches!(call.program.as_str(), "node" | "tsx" | "c8" | "nyc")
            && has_argument(call, "--test")
    },
    prepare,
    read: |probe, _| events::read(probe, RUNNER.name),
    tidy: None,
};

fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    node::prepare(probe, calls)?;
    // One variable serves every call, and reporters that the user's own value names cannot be counted.
    let lacking = lacking_options(&calls[0]);
    let inherited = std::env::var("NODE_OPTIONS").unwrap_or_default();
    let is_alike = |call: &Call| {
        let own = call.variable("NODE_OPTIONS");
        lacking_options(call) == lacking && !own.is_some_and(|own| own.contains("--test-reporter"))
    };
    if calls.iter().all(is_alike) && !inherited.contains("--test-reporter") {
        let reporter = probe.write("node/node_test.cjs", include_str!("hooks/node_test.cjs"))?;
        let options =
            format!("--test-reporter=\"{reporter}\" --test-reporter-destination=stdout{lacking}");
        node::add_option(probe, calls, &options);
    }
    Ok(())
}

/// With a second reporter, the first is no longer implied, and each needs a destination.
fn lacking_options(call: &Call) -> &'static str {
    let names = |option: &str| {
        let mut args = call.args.iter();
        args.any(|arg| arg.split('=').next() == Some(option))
    };
    if !names("--test-reporter") {
        " --test-reporter=tap --test-reporter-destination=stdout"
    } else if !names("--test-reporter-destination") {
        " --test-reporter-destination=stdout"
    } else {
        ""
    }
}
