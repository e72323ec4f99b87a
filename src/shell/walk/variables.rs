//! Assignments, and `export` with its kin.

use super::state::State;
use super::{Streams, Walk};
use crate::shell::call::Call;
use crate::shell::parse::syntax::{Assignment, Part, Word};
use crate::shell::parse::words::is_name;
use crate::shell::programs::{self, Options};
use crate::shell::value::Value;

impl Walk<'_> {
    pub fn declare(
        &mut self,
        keyword: &str,
        words: &[Word],
        assignments: &[Assignment],
        mut state: State,
        streams: &mut Streams,
    ) -> State {
        let first_step = self.analysis.steps.len();
        let words = self.expand_all(words, &mut state);
        if keyword == "export" && !words.iter().any(|word| word.starts_with('-')) {
            self.load_exported_files(first_step, &mut state);
        }
        // All operands are expanded before any is assigned.
        let values: Vec<_> = assignments
            .iter()
            .map(|assignment| self.assigned(assignment, &mut state))
            .collect();
        for (assignment, values) in assignments.iter().zip(values) {
            self.assign(&assignment.name, values, &mut state);
        }
        if matches!(keyword, "local" | "declare" | "typeset")
            && !self.calling.is_empty()
            && !Options::leading(&words, &[]).has(&["-g"])
        {
            self.locals
                .extend(assignments.iter().map(|assignment| assignment.name.clone()));
            self.locals
                .extend(words.iter().map(|word| word.text.clone()));
        }
        if exports(keyword, &words) {
            state
                .exported
                .extend(assignments.iter().map(|assignment| assignment.name.clone()));
            assignments
                .iter()
                .for_each(|assignment| self.record_export(&assignment.name, &state));
        }
        self.declare_words(keyword, &words, assignments.is_empty(), &mut state, streams);
        state
    }

    /// The operands of `export` and its kin that are only words until they are expanded.
    pub fn declare_words(
        &mut self,
        keyword: &str,
        words: &[Value],
        may_list: bool,
        state: &mut State,
        streams: &mut Streams,
    ) {
        let options = Options::leading(words, &[]);
        if may_list && options.operands.is_empty() && !options.has(&["-f", "-F"]) {
            streams.stdout.append(&Value::whole_environment());
        }
        if keyword != "export" || !options.only(&[]) {
            self.unproven(format!(
                "`{keyword}` can change how variables are set and read"
            ));
        }
        for operand in &options.operands {
            let (name, value) = operand
                .split_once('=')
                .map_or((&**operand, None), |(name, value)| (name, Some(value)));
            match value {
                Some(value) => self.assign_first(name, operand.with_text(value), state),
                None if options.has(&["-p"]) => streams
                    .stdout
                    .append(&Value::join(&self.lookup(name, state), " ")),
                None => self.check_name(name),
            }
            if exports(keyword, words) {
                state.exported.insert(name.to_owned());
                self.record_export(name, state);
            }
        }
    }

    /// An export outlasts the command in some agents' shells, so it is judged as a step of its own.
    fn record_export(&mut self, name: &str, state: &State) {
        let env = vec![(name.to_owned(), Value::join(&self.lookup(name, state), " "))];
        let call = Call::new(
            vec!["export".into(), name.into()],
            state.cwd.clone(),
            env,
            None,
        );
        let described = programs::describe(&call, self.workspace, &self.earlier);
        self.add_step(Some(call), described.effects, described.only_reads);
    }

    pub fn apply(&mut self, assignment: &Assignment, state: &mut State) {
        let values = self.assigned(assignment, state);
        self.assign(&assignment.name, values, state);
    }

    /// All elements of the variable after the assignment.
    fn assigned(&mut self, assignment: &Assignment, state: &mut State) -> Vec<Value> {
        let Assignment {
            name,
            values: words,
            is_array,
            is_partial,
        } = assignment;
        let old = |walk: &Self, state: &State| match state.variables.get(name) {
            None if !is_partial => Vec::new(),
            _ => walk.lookup(name, state),
        };
        if *is_array {
            let new = self.expand_all(words, state);
            let has_subscripts = words.iter().any(
                |word| matches!(word.first(), Some(Part::Bare(text)) if text.starts_with('[')),
            );
            if has_subscripts {
                self.unproven("an array's subscripts are evaluated");
                return vec![Value::data()];
            }
            return if *is_partial {
                [old(self, state), new].concat()
            } else {
                new
            };
        }
        let mut new: Vec<Value> = words
            .iter()
            .map(|word| self.expand_whole(word, state))
            .collect();
        // The first of two words is a subscript.
        if new.len() > 1 {
            return vec![Value::data()];
        }
        let mut old = old(self, state).into_iter();
        if let Some(first) = old.next().filter(|_| *is_partial) {
            new.insert(0, first);
        }
        let first = Value::join(&new, "");
        self.spend(first.len() + old.len() * 64);
        std::iter::once(first).chain(old).collect()
    }

    /// `name=value` keeps the later elements of an array.
    pub fn assign_first(&mut self, name: &str, value: Value, state: &mut State) {
        let later = state
            .variables
            .get(name)
            .into_iter()
            .flatten()
            .skip(1)
            .cloned();
        self.assign(name, std::iter::once(value).chain(later).collect(), state);
    }

    pub fn assign(&mut self, name: &str, values: Vec<Value>, state: &mut State) {
        // Bash overwrites `_` after every command.
        if name != "_" {
            self.check_name(name);
            state.set(name, values);
        }
    }

    /// Assigning to a variable that is already exported, or that the shell reads, changes what runs.
    fn check_name(&mut self, name: &str) {
        #[rustfmt::skip]
        const SPECIAL_PREFIXES: &[&str] = &[
            "PATH", "IFS", "HOME", "PWD", "CDPATH", "ENV", "PS", "GLOBIGNORE", "SHELL", "BASH",
            "LD_", "DYLD_", "GIT_", "GH_", "XDG_", "LESS", "PAGER", "PROMPT", "RIPGREP", "CURL",
            "TMPDIR", "OPTIND", "path",
        ];
        #[rustfmt::skip]
        const KEPT_BY_BASH: &[&str] = &[
            "OLDPWD", "REPLY", "RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "EPOCHREALTIME",
            "LINENO", "HISTCMD", "UID", "EUID", "PPID", "GROUPS", "FUNCNAME", "DIRSTACK",
            "PIPESTATUS", "POSIXLY_CORRECT", "EXECIGNORE",
        ];
        let is_special = SPECIAL_PREFIXES
            .iter()
            .any(|&prefix| name.starts_with(prefix) && (prefix != "path" || name == prefix))
            || KEPT_BY_BASH.contains(&name)
            || name.to_lowercase().ends_with("_proxy");
        if !is_name(name) || is_special || std::env::var_os(name).is_some() {
            self.unproven(format!(
                "it sets the variable `{}`",
                Value::from(name).shown()
            ));
        }
    }
}

fn exports(keyword: &str, words: &[Value]) -> bool {
    keyword == "export" || Options::leading(words, &[]).has(&["-x"])
}
