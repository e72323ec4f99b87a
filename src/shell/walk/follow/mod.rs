//! Follows a call into what it runs: scripts, tasks, code, SQL files and containers.

mod code;
mod files;
mod names;
mod remote;
mod routine;
mod sql;
mod tasks;

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use sql::mark_sql_files;

use super::state::State;
use super::{Reach, Streams, Walk};
use crate::shell::call::Call;
use crate::shell::origin::{Medium, Origin, Script, ScriptFile};
use crate::shell::programs::indirect::Indirect;
use crate::shell::value::{Taint, Value};

#[derive(Default)]
pub struct Following {
    /// What could not be understood in scripts. Not all of it becomes a gap.
    pub gaps: Vec<(Origin, String)>,
    /// Where each function of a script was defined.
    pub definitions: HashMap<String, Origin>,
    /// How often something was run whose effects could not all be seen.
    unread: usize,
    scripts: usize,
    files: HashMap<PathBuf, Option<Rc<ScriptFile>>>,
    /// The tasks being run, innermost last, each with its file.
    tasks: Vec<(PathBuf, String)>,
    /// Scripts have limits of their own, so that a long one does not hide the rest of the command.
    steps: usize,
    expanded_bytes: usize,
}

impl Walk<'_> {
    /// Follows what the newest step runs. True if that was a task of the project.
    pub fn follow(&mut self, call: &Call, targets: Vec<Indirect>, streams: &mut Streams) -> bool {
        if targets.is_empty() || self.reach == Reach::Line {
            return false;
        }
        let caller = self.analysis.steps.len() - 1;
        let unknowns = self.following.unread + self.following.gaps.len();
        let names_task = targets.iter().any(|it| matches!(it, Indirect::Task(_)));
        let mut ran_task = false;
        let mut own = Streams::reading(call.stdin.clone());
        for target in targets {
            match target {
                Indirect::File(script, language) => {
                    self.run_file(call, &script, language, &mut own)
                }
                Indirect::Code {
                    text,
                    extension,
                    args,
                } => {
                    self.run_inline_code(call, &text, extension, &args, &mut own);
                }
                Indirect::Task(task) => ran_task |= self.run_task(call, &task, &mut own),
                Indirect::SqlFile(path) => self.run_sql_file(call, path),
                Indirect::Remote(remote) => self.run_remotely(call, remote, &mut own),
                Indirect::Keys(keys) => self.enter(call, None, Medium::Keys, |walk| {
                    walk.run_text(&keys, State::of_shell(call), &mut Streams::default());
                }),
            }
        }
        if let Taint::Secret(what) = &own.stdout.taint {
            let what = match self.origin {
                Some(_) => what.clone(),
                None => format!("{what}, through `{}`", call.path.shown()).into(),
            };
            streams
                .stdout
                .append(&Value::data().tainted(Taint::Secret(what)));
        }
        let is_all_read = unknowns == self.following.unread + self.following.gaps.len();
        self.drop_guess_from_name(caller, is_all_read && ran_task == names_task);
        ran_task
    }

    /// Does `work` inside what `call` runs.
    fn enter<T>(
        &mut self,
        call: &Call,
        file: Option<Rc<ScriptFile>>,
        medium: Medium,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let caller = self.origin.clone();
        let is_outermost = caller.is_none();
        let origin = Origin {
            line: None,
            is_sure: true,
            is_captured: caller.as_ref().is_some_and(|it| it.is_captured),
            has_offsets: false,
            script: Rc::new(Script {
                command: call.line(),
                caller,
                file,
                medium,
            }),
        };
        let outer = self.origin.replace(origin);
        self.swap_limits_if(is_outermost);
        let result = work(self);
        self.swap_limits_if(is_outermost);
        self.origin = outer;
        result
    }

    fn swap_limits_if(&mut self, condition: bool) {
        if condition {
            std::mem::swap(&mut self.steps, &mut self.following.steps);
            std::mem::swap(&mut self.expanded_bytes, &mut self.following.expanded_bytes);
        }
    }

    /// Does `work` with the origin changed, if there is one.
    fn with_origin<T>(
        &mut self,
        change: impl FnOnce(&mut Origin),
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.origin.clone();
        if let Some(origin) = &mut self.origin {
            change(origin);
        }
        let result = work(self);
        self.origin = outer;
        result
    }

    pub fn branch<T>(&mut self, is_sure: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_origin(|origin| origin.is_sure &= is_sure, work)
    }

    /// For text that is parsed by itself, and so has no lines of its own in the file.
    pub fn in_fragment<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_origin(|origin| origin.has_offsets = false, work)
    }

    pub fn in_substitution<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_origin(
            |origin| (origin.has_offsets, origin.is_captured) = (false, true),
            work,
        )
    }

    /// A function's lines are in the file that defined it.
    pub fn in_function<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let Some(mut origin) = self.following.definitions.get(name).cloned() else {
            return self.in_fragment(work);
        };
        if let Some(here) = &self.origin {
            origin.is_sure = here.links().all(|link| link.is_sure);
            origin.is_captured = here.is_captured;
        }
        let outer = self.origin.replace(origin);
        let result = work(self);
        self.origin = outer;
        result
    }

    pub fn move_to(&mut self, offset: usize) {
        if let Some(origin) = self.origin.as_mut().filter(|origin| origin.has_offsets) {
            origin.line = origin.script.file.as_ref().map(|file| file.line_at(offset));
        }
    }

    pub fn is_remote(&self) -> bool {
        let mut links = self.origin.iter().flat_map(Origin::links);
        links.any(|link| link.script.medium == Medium::Remote)
    }
}
