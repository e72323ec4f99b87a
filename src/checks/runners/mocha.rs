//! mocha, through a global fixture. It needs mocha 8.2.

use super::{Runner, events, node};

pub static RUNNER: Runner = Runner {
    name: "mocha",
    typical_file: "a.test.js",
    recognises: |call| node::runs(call, "mocha"),
    prepare: node::prepare,
    read: |probe, _| events::read(probe, RUNNER.name),
    tidy: None,
};
