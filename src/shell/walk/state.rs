//! What a shell remembers between commands, on one of the paths that a script can take.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use crate::shell::call::Call;
use crate::shell::parse::syntax::Node;
use crate::shell::value::{Doubt, Value};

/// Paths through a script that are kept apart. Beyond it, what differs between them becomes unknown.
const MAX_PATHS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub cwd: Option<PathBuf>,
    /// The folder for `cd -`.
    pub previous: Option<PathBuf>,
    /// The folders for `popd`, as far as they are known.
    pub pushed: Vec<Option<PathBuf>>,
    /// A plain variable is an array of one. Positional parameters are the array `@`.
    pub variables: Rc<BTreeMap<String, Vec<Value>>>,
    pub exported: BTreeSet<String>,
    pub functions: Rc<BTreeMap<String, Rc<Node>>>,
    /// A file that a test on this path showed to be absent.
    pub absent: Option<PathBuf>,
    /// `set -e`
    pub exits_on_error: bool,
    /// The last command's success, where this path depends on it.
    pub succeeded: Option<bool>,
    /// Loops that a `break` here could leave.
    pub loops: usize,
    /// Why this path skips the commands that follow.
    pub jump: Option<Jump>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    Exit,
    Return,
    /// With the depth of the loop that is meant, the outermost being 1.
    Break(usize),
    Continue(usize),
}

impl State {
    /// A child shell starts with the exported variables only. The call gives `$0` and the arguments.
    pub fn of_shell(shell: &Call) -> Self {
        let mut state = Self {
            cwd: shell.cwd.clone(),
            ..Self::default()
        };
        for (name, value) in &shell.env {
            state.set(name, vec![value.clone()]);
            state.exported.insert(name.clone());
        }
        state.set("0", vec![shell.path.clone()]);
        state.set("@", shell.args.clone());
        state
    }

    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), values);
    }

    /// `None` if an argument is not known, because it may be several or none.
    pub fn argument_count(&self) -> Option<usize> {
        let all = self.variables.get("@")?;
        all.iter()
            .all(|value| value.known().is_some())
            .then_some(all.len())
    }

    /// The state in which a subshell starts.
    pub fn forked(&self) -> Self {
        Self {
            loops: 0,
            ..self.clone()
        }
    }

    /// Goes on from here, if this is where the path jumped to.
    pub fn land(&mut self, jump: Jump) {
        if self.jump == Some(jump) {
            (self.jump, self.succeeded) = (None, None);
        }
    }

    pub fn has_same_memory(&self, other: &Self) -> bool {
        (&self.cwd, &self.previous, &self.pushed, &self.variables)
            == (&other.cwd, &other.previous, &other.pushed, &other.variables)
    }

    pub fn with_outcome(mut self, succeeded: Option<bool>) -> Self {
        self.succeeded = succeeded;
        self
    }

    /// Forgets whatever differs from `other`, so that one state stands for both.
    pub fn widen(&mut self, other: &Self) {
        if self.cwd != other.cwd {
            self.cwd = None;
        }
        if self.previous != other.previous {
            self.previous = None;
        }
        if self.pushed != other.pushed {
            self.pushed.clear();
        }
        let names: BTreeSet<String> = self
            .variables
            .keys()
            .chain(other.variables.keys())
            .cloned()
            .collect();
        for name in names {
            let (mine, theirs) = (self.variables.get(&name), other.variables.get(&name));
            if mine != theirs {
                let values: Vec<Value> =
                    mine.into_iter().chain(theirs).flatten().cloned().collect();
                let is_count = |value: &Value| {
                    value.doubt == Doubt::Harmless && value.files.is_none() && value.len() == 1
                        || value.parse::<i64>().is_ok()
                };
                let doubt = if values.iter().all(is_count) {
                    Doubt::Harmless
                } else {
                    Doubt::Data
                };
                let merged = Value::join(&values, "");
                self.set(
                    &name,
                    vec![Value::unknown(doubt.max(merged.doubt)).tainted(merged.taint)],
                );
            }
        }
        self.exported.extend(other.exported.iter().cloned());
        Rc::make_mut(&mut self.functions).extend(
            other
                .functions
                .iter()
                .map(|(name, body)| (name.clone(), body.clone())),
        );
        self.absent = None;
        self.succeeded = None;
        self.exits_on_error &= other.exits_on_error;
    }
}

/// Joins paths that differ at most in their outcome, and keeps their number bounded.
pub fn merge(states: Vec<State>) -> Vec<State> {
    let mut merged: Vec<State> = Vec::new();
    for mut state in states {
        let outcome = state.succeeded;
        let same = merged.iter().position(|other| {
            state.succeeded = other.succeeded;
            state == *other
        });
        match same {
            Some(index) => {
                merged[index].succeeded = outcome.filter(|_| outcome == merged[index].succeeded)
            }
            None => match merged
                .iter_mut()
                .filter(|other| other.jump == state.jump)
                .nth(MAX_PATHS - 1)
            {
                Some(last) => last.widen(&state),
                None => merged.push(state.with_outcome(outcome)),
            },
        }
    }
    merged
}

/// The paths on which the last command may have had this outcome, and those on which it may not.
pub fn split(states: Vec<State>, wanted: bool) -> (Vec<State>, Vec<State>) {
    let (mut matching, mut others) = (Vec::new(), Vec::new());
    for state in states {
        match state.succeeded {
            _ if state.jump.is_some() => others.push(state),
            Some(outcome) if outcome == wanted => matching.push(state),
            Some(_) => others.push(state),
            None => {
                others.push(state.clone().with_outcome(Some(!wanted)));
                matching.push(state);
            }
        }
    }
    (matching, others)
}
