//! Steps of a command that only judge how code is written, as in `eslint . && vitest run`.
//!
//! They would refuse code that was broken on purpose before any test had seen it.

use serde::Serialize;

use super::{Probe, has_argument};
use crate::shell::Call;

#[derive(Clone, Copy, Serialize)]
pub struct Linter {
    program: &'static str,
    /// For a program that does other work too, the argument with which it only lints.
    argument: Option<&'static str>,
}

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "eslint", "oxlint", "biome", "prettier", "standard", "xo", "ruff", "flake8", "pylint", "black", "isort", "mypy", "pyright",
    "golangci-lint", "staticcheck", "rubocop", "standardrb", "phpcs", "phpstan", "psalm",
];
#[rustfmt::skip]
const SUBCOMMANDS: &[Linter] = &[
    Linter { program: "tsc", argument: Some("--noEmit") },
    Linter { program: "go", argument: Some("vet") },
    Linter { program: "cargo", argument: Some("clippy") },
    Linter { program: "cargo", argument: Some("fmt") },
];

pub fn among(calls: &[Call]) -> Vec<Linter> {
    let programs = PROGRAMS.iter().map(|&program| Linter {
        program,
        argument: None,
    });
    let all = programs.chain(SUBCOMMANDS.iter().copied());
    all.filter(|linter| calls.iter().any(|call| linter.is_run_by(call)))
        .collect()
}

impl Linter {
    fn is_run_by(&self, call: &Call) -> bool {
        call.program == self.program
            && self
                .argument
                .is_none_or(|argument| has_argument(call, argument))
    }

    /// Makes it pass at once when it is started from the PATH. Node's hook does so for a package's programs.
    pub(super) fn skip(&self, probe: &mut Probe) {
        let code = match self.argument {
            Some(argument) => format!("case \" $* \" in *' {argument} '*) exit 0 ;; esac"),
            None => "exit 0".to_owned(),
        };
        probe.shim(self.program, &code);
    }
}
