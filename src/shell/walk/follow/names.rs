//! A script named `deploy` or `db-reset` is taken at its word, until its text shows better.

use crate::shell::analysis::Step;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::walk::Walk;
use crate::shell::walk::builtins::BUILTINS;

/// Programs that work on local files whatever they are told, or that only run what is judged too.
#[rustfmt::skip]
const LOCAL_PROGRAMS: &[&str] = &[
    "echo", "printf", "test", "[", "cat", "sed", "awk", "grep", "find", "xargs", "dirname",
    "basename", "date", "pwd", "ls", "jq", "tee", "mktemp", "rm", "rimraf", "mkdir", "cp", "mv",
    "ln", "touch", "chmod", "tar", "zip", "gzip", "strip", "shasum", "sha256sum", "cc", "gcc", "g++",
    "clang", "clang++", "rustc", "javac", "cmake", "ninja", "tsc", "tsup", "tsdown", "esbuild",
    "rollup", "webpack", "babel", "swc", "unbuild", "terser", "sass", "postcss", "pyinstaller",
    "eslint", "prettier", "jest", "vitest", "mocha", "pytest", "ruff", "env", "cross-env", "exec",
    "time", "sh", "bash", "npm", "npx", "pnpm", "yarn", "run-s", "run-p", "npm-run-all", "make",
    "just", "task", "node", "tsx", "python", "python3", "ruby",
];
const LOCAL_VERBS: &[&str] = &[
    "build", "compile", "test", "check", "lint", "fmt", "clean", "pack",
];

impl Walk<'_> {
    /// Takes back the deed that the step at `caller` has for its name, if the steps after it show
    /// the deed itself, or that there is none.
    pub(super) fn drop_guess_from_name(&mut self, caller: usize, is_all_read: bool) {
        let Some((step, inside)) = self.analysis.steps[caller..].split_first_mut() else {
            return;
        };
        // The deeds of a database client come from its arguments.
        let has_own_deeds = step
            .call
            .as_ref()
            .is_some_and(|call| !call.path.contains('/') && !is_local(call));
        let only_builds = is_all_read
            && !has_own_deeds
            && inside
                .iter()
                .all(|step| step.only_reads || step.call.as_ref().is_none_or(is_local));
        step.effects.retain(|effect| match effect {
            Effect::Deed(deed @ (Deed::Deploy | Deed::DataLoss), _) => {
                !only_builds && !inside.iter().any(|step| is_sure_to(*deed, step))
            }
            _ => true,
        });
    }
}

fn is_local(call: &Call) -> bool {
    let program = call.program.as_str();
    // A script that is called by its path has been followed, or is counted as unread.
    call.path.contains('/')
        || LOCAL_PROGRAMS.contains(&program)
        || BUILTINS.contains(&program)
        || call
            .args
            .first()
            .is_some_and(|verb| LOCAL_VERBS.contains(&verb.as_str()))
}

fn is_sure_to(wanted: Deed, step: &Step) -> bool {
    let is_wanted = |effect: &Effect| matches!(effect, Effect::Deed(deed, _) if *deed == wanted);
    step.effects.iter().any(is_wanted)
        && step
            .origin
            .as_ref()
            .is_some_and(|origin| origin.links().all(|link| link.is_sure))
}
