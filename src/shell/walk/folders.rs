//! `cd`, `pushd` and `popd`.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::state::State;
use super::{Streams, Walk};
use crate::base::paths;
use crate::shell::call::Call;
use crate::shell::programs::Options;
use crate::shell::value::Value;

/// Folders that `pushd` remembers. Beyond them, `popd` leads to an unknown place.
const MAX_PUSHED: usize = 8;
/// A deeper folder counts as unknown, because every path in it would be slow to resolve.
const MAX_FOLDER_DEPTH: usize = 48;
/// What resolving one byte of a path costs, counted in bytes of expanded text.
const LOOKUP_COST: usize = 128;

impl Walk<'_> {
    pub fn change_folder(
        &mut self,
        call: &Call,
        state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let options = Options::leading(&call.args, &[]);
        let mut moved = State {
            previous: state.cwd.clone(),
            ..state.clone()
        }
        .with_outcome(Some(true));
        if ["PWD", "OLDPWD"]
            .iter()
            .any(|name| state.variables.contains_key(*name))
        {
            Rc::make_mut(&mut moved.variables).retain(|name, _| name != "PWD" && name != "OLDPWD");
        }
        if call.program != "cd" || options.word(0) == "-" {
            streams.stdout.append(&Value::data());
        }
        let variable = |name: &str| Value::join(&self.lookup(name, &state), "");
        let is_plain = call
            .args
            .iter()
            .all(|arg| !arg.starts_with(['-', '+']) || matches!(&**arg, "-" | "--" | "-P" | "-L"));
        let operand = match (&*call.program, &options.operands[..]) {
            ("popd", []) if is_plain => {
                moved.cwd = moved.pushed.pop().flatten();
                return vec![moved];
            }
            ("cd", []) if is_plain => variable("HOME"),
            ("cd" | "pushd", [only]) if is_plain && only.text == "-" => variable("OLDPWD"),
            ("cd" | "pushd", [only]) if is_plain => only.clone(),
            _ => {
                moved.pushed.clear();
                return vec![State {
                    cwd: None,
                    previous: None,
                    succeeded: None,
                    ..moved
                }];
            }
        };
        if call.program == "pushd" {
            moved
                .pushed
                .drain(..moved.pushed.len().saturating_sub(MAX_PUSHED - 1));
            moved.pushed.push(state.cwd.clone());
        }
        let written = state
            .cwd
            .clone()
            .unwrap_or_default()
            .join(paths::native(&operand));
        let is_too_deep = written.components().nth(MAX_FOLDER_DEPTH).is_some();
        moved.cwd = if is_too_deep {
            None
        } else {
            self.workspace.folder(&operand, state.cwd.as_deref())
        };
        let Some(folder) = moved.cwd.clone() else {
            return vec![moved];
        };
        self.spend(folder.as_os_str().len() * LOOKUP_COST);
        if folder != without_dots(&written) {
            self.unproven("after `cd` through a symlink, `..` has two meanings");
        }
        if !operand.starts_with(['/', '.']) && std::env::var_os("CDPATH").is_some() {
            self.unproven("`CDPATH` may lead `cd` elsewhere");
        }
        // If `cd` fails, what follows a `;` runs where it was.
        let is_made = self
            .created
            .iter()
            .any(|made| made.starts_with(&folder) || folder.starts_with(made));
        // A script is taken to find its own folders.
        if is_folder(&written) || is_made || self.origin.is_some() {
            vec![moved]
        } else {
            vec![moved, state.with_outcome(Some(false))]
        }
    }
}

/// Windows drops `missing/..` without looking for `missing`, and a shell does not.
fn is_folder(path: &Path) -> bool {
    path.is_dir() && (!cfg!(windows) || path.ancestors().all(Path::is_dir))
}

/// The path as `cd` reads it: `..` takes back the name before it, even that of a symlink.
fn without_dots(path: &Path) -> PathBuf {
    path.components()
        .fold(PathBuf::new(), |mut path, component| {
            match component {
                Component::ParentDir => drop(path.pop()),
                other => path.push(other),
            }
            path
        })
}
