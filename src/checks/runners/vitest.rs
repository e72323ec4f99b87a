//! vitest, whose JSON report has jest's shape.

use super::{Runner, jest, node};

pub static RUNNER: Runner = Runner {
    name: "vitest",
    typical_file: "a.test.js",
    recognises: |call| node::runs(call, "vitest"),
    prepare: node::prepare,
    read: |probe, _| jest::read(probe, RUNNER.name),
    tidy: Some(|printed| jest::without_line(printed, "JSON report written to ")),
};
