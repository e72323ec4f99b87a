//! Python's unittest, which Django's `manage.py test` also uses.

use super::{Runner, events, has_argument, python};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "unittest",
    typical_file: "test_a.py",
    recognises,
    prepare: python::prepare,
    read: |probe, _| events::read(probe, RUNNER.name),
    tidy: None,
};

fn recognises(call: &Call) -> bool {
    let mut words = call.args.iter().chain([&call.path]);
    python::runs_module(call, "unittest")
        || words.any(|word| word.ends_with("manage.py")) && has_argument(call, "test")
}
