//! Loading an environment file shows none of its values. They only leak if a later command prints one.

use super::Walk;
use super::state::State;
use crate::shell::analysis::Step;
use crate::shell::effect::Effect;
use crate::shell::value::{Doubt, Taint, Value};
use crate::shell::workspace::{Access, FileSet, Mode};

/// What `export $(grep -v '^#' .env | xargs)` and its variants are made of.
const LINE_FILTERS: &[&str] = &["cat", "grep", "egrep", "sed", "tr", "xargs", "echo"];

impl Walk<'_> {
    /// Whether the access reads an environment file that is as it was before the command line.
    pub(super) fn is_env_file(&self, access: &Access) -> bool {
        access.path().is_some_and(|path| {
            self.workspace.is_list_of_variables(path) && !self.earlier.written.contains_key(path)
        })
    }

    /// Marks the file's secret variables as such, whatever their names. No value becomes known.
    pub(super) fn load_env_file(&mut self, access: Access, state: &mut State) {
        self.unproven("it loads an environment file");
        let file = FileSet::under(access.path().cloned().into_iter().collect());
        self.loads.push(access);
        for secret in self.workspace.secret_lines(&file) {
            if let Some((name, _)) = secret.line.trim_start_matches("export ").split_once('=') {
                let taint = Taint::Secret(format!("a value from `{}`", secret.file).into());
                state.set(
                    name.trim(),
                    vec![Value::unknown(Doubt::Environment).tainted(taint)],
                );
            }
        }
    }

    /// Takes the reads of environment files since `first_step`, whose output `export` gets, for loads.
    pub(super) fn load_exported_files(&mut self, first_step: usize, state: &mut State) {
        let steps = &self.analysis.steps[first_step..];
        let only_filters = |step: &Step| {
            let writes = |effect: &Effect| !matches!(effect, Effect::File(access) if access.mode == Mode::Read);
            step.call
                .as_ref()
                .is_none_or(|call| LINE_FILTERS.contains(&call.program.as_str()))
                && !step.effects.iter().any(writes)
        };
        if !steps.iter().all(only_filters) {
            return;
        }
        for index in first_step..self.analysis.steps.len() {
            for effect in std::mem::take(&mut self.analysis.steps[index].effects) {
                match effect {
                    Effect::File(access) if self.is_env_file(&access) => {
                        self.load_env_file(access, state)
                    }
                    other => self.analysis.steps[index].effects.push(other),
                }
            }
        }
    }
}
