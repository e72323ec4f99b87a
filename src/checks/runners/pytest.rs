//! pytest, through a plugin.

use super::{Runner, events, python};

pub static RUNNER: Runner = Runner {
    name: "pytest",
    typical_file: "test_a.py",
    recognises: |call| python::runs_module(call, "pytest") || call.program == "py.test",
    prepare: python::prepare,
    read: |probe, _| events::read(probe, RUNNER.name),
    tidy: None,
};
