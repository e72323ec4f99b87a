//! The builtins that change the shell itself: its folder, variables and options.

use super::state::State;
use super::syntax::{Assignment, Word};
use super::walk::{Streams, Walk};
use super::{Call, Doubt, Step, Taint, Value};
use crate::programs::{self, Effect, Options};
use crate::workspace::Mode;

impl Walk<'_> {
    /// The states after the call, if it is such a builtin.
    pub fn builtin(&mut self, call: &Call, state: &State, streams: &mut Streams) -> Option<Vec<State>> {
        const NAMES: &str = "cd pushd popd exit eval source . builtin read mapfile readarray set unset shift trap alias export declare typeset local readonly";
        if !NAMES.split(' ').any(|name| name == call.path.text) {
            return None;
        }
        let only_reads =
            call.env.iter().all(|(name, value)| name == "IFS" || programs::is_harmless_variable(name, value))
                && !matches!(&*call.path, "source" | "." | "trap" | "alias" | "unset" | "mapfile" | "readarray");
        self.analysis.steps.push(Step { call: Some(call.clone()), effects: Vec::new(), only_reads });

        let mut state = state.clone();
        let operands = || Options::leading(&call.args, "").operands;
        match &*call.path {
            "cd" | "pushd" | "popd" => return Some(self.change_folder(call, state)),
            "eval" => return Some(self.run_text(&Value::join(&call.args, " "), with_env(call, state), streams)),
            "source" | "." => return Some(self.source(call, state, streams)),
            "builtin" => {
                return Some(self.call(
                    Call::new(call.args.clone(), call.cwd.clone(), call.env.clone(), call.stdin.clone()),
                    state,
                    streams,
                ));
            }
            "exit" => state.has_exited = true,
            "read" | "mapfile" | "readarray" => self.read(call, &mut state),
            "set" => self.set_options(call, &mut state, streams),
            "shift" => state.set("@", vec![Value::data()]),
            "unset" => operands().iter().for_each(|name| state.set(name, Vec::new())),
            "trap" => operands()
                .iter()
                .take(1)
                .filter(|code| code.text != "-")
                .for_each(|code| drop(self.run_text(code, state.clone(), &mut Streams::default()))),
            "alias" => {
                for definition in &call.args {
                    let code = definition.with_text(definition.split_once('=').map_or("", |(_, code)| code));
                    self.run_text(&code, state.clone(), &mut Streams::default());
                }
            }
            keyword => self.declare_words(keyword, &call.args, true, &mut state, streams),
        }
        Some(vec![state])
    }

    fn change_folder(&mut self, call: &Call, state: State) -> Vec<State> {
        let mut moved = state.clone().with_outcome(Some(true));
        let home = Value::join(&self.lookup("HOME", &state), "");
        let operand = Options::leading(&call.args, "").operands.into_iter().next().unwrap_or(home);
        if call.program == "popd" || operand.text == "-" {
            moved.cwd = moved.visited.pop().flatten();
            return vec![moved];
        }
        moved.visited.drain(..moved.visited.len().saturating_sub(8));
        moved.visited.push(state.cwd.clone());
        moved.cwd = self.workspace.folder(&operand, state.cwd.as_deref());
        // If `cd` fails, what follows a `;` runs where it was.
        let is_made = |folder: &std::path::PathBuf| {
            folder.is_dir() || self.created.iter().any(|made| made.starts_with(folder) || folder.starts_with(made))
        };
        if moved.cwd.as_ref().is_none_or(is_made) { vec![moved] } else { vec![moved, state.with_outcome(Some(false))] }
    }

    fn source(&mut self, call: &Call, state: State, streams: &mut Streams) -> Vec<State> {
        let Some(file) = call.args.first() else { return vec![state] };
        let access = self.workspace.access(file, call.cwd.as_deref(), Mode::Read);
        let text = match &*access.shown {
            "/dev/stdin" => call.stdin.clone(),
            _ => access.path().and_then(|path| self.earlier.written.get(path)).cloned(),
        };
        self.record(Effect::File(access));
        match text {
            Some(text) => self.run_text(&text, state, streams),
            None => vec![state],
        }
    }

    fn read(&mut self, call: &Call, state: &mut State) {
        let options = Options::leading(
            &call.args,
            if call.program == "read" { "-a -d -i -n -N -p -t -u" } else { "-d -n -O -s -u -C -c" },
        );
        let input = call.stdin.clone().unwrap_or_else(Value::data);
        let line = match input.known().map(str::trim_end) {
            _ if options.operands.len() != 1 => Value::unknown(input.doubt.max(Doubt::Data)).tainted(input.taint),
            Some(text) if !text.contains('\n') => text.into(),
            Some(_) => Value::data(),
            None if input.files.is_some() => input.with_text(super::UNKNOWN),
            None => Value::unknown(if input.len() == 1 { input.doubt } else { input.doubt.max(Doubt::Data) })
                .tainted(input.taint),
        };
        for name in options.operands.iter().chain(options.value("-a")) {
            self.assign(name, vec![line.clone()], state);
        }
    }

    fn set_options(&mut self, call: &Call, state: &mut State, streams: &mut Streams) {
        if call.args.is_empty() {
            streams.stdout.append(&whole_environment());
        }
        let options = Options::leading(&call.args, "-o");
        state.exits_on_error |= options.has("-e") || options.values("-o").any(|name| name.text == "errexit");
        if !options.operands.is_empty() {
            state.set("@", options.operands.clone());
        }
        if !options.only("-e -u -o")
            || options.values("-o").any(|name| !matches!(&**name, "pipefail" | "errexit" | "nounset"))
        {
            self.unproven("it changes the shell's options");
        }
    }

    pub fn declare(
        &mut self,
        keyword: &str,
        options: &[Word],
        names: &[String],
        assignments: &[Assignment],
        mut state: State,
        streams: &mut Streams,
    ) -> State {
        let mut words = self.expand_all(options, &mut state);
        words.extend(names.iter().map(|name| Value::from(name.as_str())));
        assignments.iter().for_each(|assignment| self.apply(assignment, &mut state));
        if exports(keyword, &words) {
            state.exported.extend(assignments.iter().map(|assignment| assignment.name.clone()));
            assignments.iter().for_each(|assignment| self.record_export(&assignment.name, &state));
        }
        self.declare_words(keyword, &words, assignments.is_empty(), &mut state, streams);
        state
    }

    /// The operands of `export` and its kin that are only words until they are expanded.
    fn declare_words(
        &mut self,
        keyword: &str,
        words: &[Value],
        may_list: bool,
        state: &mut State,
        streams: &mut Streams,
    ) {
        let options = Options::leading(words, "");
        if may_list && options.operands.is_empty() && !options.has("-f -F") {
            streams.stdout.append(&whole_environment());
        }
        if !options.only("-a -r -x") {
            self.unproven(format!("`{keyword}` has options that change how variables are read"));
        }
        for operand in &options.operands {
            let (name, value) = operand.split_once('=').map_or((&**operand, None), |(name, value)| (name, Some(value)));
            match value {
                Some(value) => self.assign(name, vec![operand.with_text(value)], state),
                None if options.has("-p") => streams.stdout.append(&Value::join(&self.lookup(name, state), " ")),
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
        let call = Call::new(vec!["export".into(), name.into()], state.cwd.clone(), env, None);
        let described = programs::describe(&call, self.workspace, &self.earlier);
        self.analysis.steps.push(Step {
            call: Some(call),
            effects: described.effects,
            only_reads: described.only_reads,
        });
    }

    pub fn apply(&mut self, assignment: &Assignment, state: &mut State) {
        let mut values = if assignment.is_array {
            self.expand_all(&assignment.values, state)
        } else {
            assignment.values.iter().map(|word| self.expand_whole(word, state)).collect()
        };
        if assignment.is_partial {
            let is_element = !assignment.is_array && values.len() > 1;
            values.splice(..0, self.lookup(&assignment.name, state));
            if is_element {
                values = vec![Value::data()];
            } else if !assignment.is_array {
                values = vec![Value::join(&values, "")];
            }
        }
        self.assign(&assignment.name, values, state);
    }

    pub fn assign(&mut self, name: &str, values: Vec<Value>, state: &mut State) {
        self.check_name(name);
        state.set(name, values);
    }

    /// Assigning to a variable that is already exported, or that the shell reads, changes what runs.
    fn check_name(&mut self, name: &str) {
        const PREFIXES: &str = "PATH IFS HOME PWD CDPATH ENV PS GLOBIGNORE SHELL BASH LD_ DYLD_ GIT_ GH_ XDG_ LESS PAGER PROMPT RIPGREP CURL TMPDIR OPTIND path";
        let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_special =
            PREFIXES.split(' ').any(|prefix| name.starts_with(prefix) && (prefix != "path" || name == prefix))
                || name.to_lowercase().ends_with("_proxy");
        if !is_plain || is_special || std::env::var_os(name).is_some() && name != "_" {
            self.unproven(format!("it sets the variable `{}`", Value::from(name).shown()));
        }
    }
}

fn exports(keyword: &str, words: &[Value]) -> bool {
    keyword == "export" || Options::leading(words, "").has("-x")
}

fn with_env(call: &Call, mut state: State) -> State {
    for (name, value) in &call.env {
        state.set(name, vec![value.clone()]);
        state.exported.insert(name.clone());
    }
    state
}

pub fn whole_environment() -> Value {
    Value::unknown(Doubt::Environment).tainted(Taint::Secret("the whole environment".into()))
}
