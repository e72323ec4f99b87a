//! The builtins that change the shell itself: its folder, variables and options.

use std::rc::Rc;

use super::state::{Jump, State};
use super::{Streams, Walk};
use crate::shell::call::Call;
use crate::shell::effect::Effect;
use crate::shell::programs::{self, Options};
use crate::shell::value::{Doubt, UNKNOWN, Value};
use crate::shell::workspace::Mode;

#[rustfmt::skip]
pub const BUILTINS: &[&str] = &[
    "cd", "pushd", "popd", "exit", "return", "break", "continue", "eval", "source", ".", "builtin",
    "read", "mapfile", "readarray", "getopts", "let", "set", "unset", "shift", "trap", "alias",
    "export", "declare", "typeset", "local", "readonly",
];

/// What these do to the shell is not followed in full, so none is proven to only read.
#[rustfmt::skip]
const UNFOLLOWED_BUILTINS: &[&str] = &[
    "source", ".", "trap", "alias", "unset", "mapfile", "readarray", "getopts", "let",
];

impl Walk<'_> {
    /// The states after the call, if it is such a builtin.
    pub fn builtin(
        &mut self,
        call: &Call,
        state: &State,
        streams: &mut Streams,
    ) -> Option<Vec<State>> {
        if !BUILTINS.contains(&call.path.as_str()) && !runs_builtin(call) {
            return None;
        }
        let is_harmless = |(name, value): &(String, Value)| {
            name == "IFS" && call.program == "read"
                || call.program != "eval" && programs::is_harmless_variable(name, value)
        };
        let only_reads =
            call.env.iter().all(is_harmless) && !UNFOLLOWED_BUILTINS.contains(&call.path.as_str());
        self.add_step(Some(call.clone()), Vec::new(), only_reads);

        let mut state = state.clone();
        let operands = || Options::leading(&call.args, &[]).operands;
        match &*call.path {
            "cd" | "pushd" | "popd" => return Some(self.change_folder(call, state, streams)),
            "eval" => {
                let words = &call.args
                    [usize::from(call.args.first().is_some_and(|first| first.text == "--"))..];
                return Some(self.run_text(
                    &Value::join(words, " "),
                    with_env(&call.env, state),
                    streams,
                ));
            }
            "source" | "." => return Some(self.source(call, state, streams)),
            "builtin" | "command" => {
                return Some(self.call_within(
                    Call::new(
                        operands(),
                        call.cwd.clone(),
                        call.env.clone(),
                        call.stdin.clone(),
                    ),
                    state,
                    streams,
                ));
            }
            "exit" | "return" | "break" | "continue" => state.jump = self.jump(call, &state),
            "getopts" => call
                .args
                .iter()
                .skip(1)
                .take(1)
                .for_each(|name| state.set(name, vec![Value::data()])),
            "let" => call
                .args
                .iter()
                .for_each(|expression| self.arithmetic(expression, &mut state)),
            "read" | "mapfile" | "readarray" => self.read(call, &mut state),
            "set" => self.set_options(call, &mut state, streams),
            "shift" => {
                let all = self.lookup("@", &state);
                let count = call
                    .args
                    .first()
                    .map_or(Some(1), |count| count.parse().ok());
                let rest = count.and_then(|count| {
                    all.get(count..)
                        .filter(|_| all[..count].iter().all(|value| value.known().is_some()))
                });
                state.set(
                    "@",
                    rest.map_or_else(|| vec![Value::data()], <[Value]>::to_vec),
                );
            }
            "unset" if Options::leading(&call.args, &[]).has(&["-f"]) => {
                operands()
                    .iter()
                    .for_each(|name| drop(Rc::make_mut(&mut state.functions).remove(&name.text)));
            }
            "unset" => operands()
                .iter()
                .for_each(|name| state.set(name, Vec::new())),
            "trap" => operands()
                .iter()
                .take(1)
                .filter(|code| code.text != "-")
                .for_each(|code| drop(self.run_text(code, state.clone(), &mut Streams::default()))),
            "alias" => {
                for definition in &call.args {
                    let code = definition
                        .with_text(definition.split_once('=').map_or("", |(_, code)| code));
                    self.run_text(&code, state.clone(), &mut Streams::default());
                }
            }
            keyword => self.declare_words(keyword, &call.args, true, &mut state, streams),
        }
        Some(vec![state])
    }

    /// `None` if bash would print an error and go on with the next command.
    fn jump(&mut self, call: &Call, state: &State) -> Option<Jump> {
        let count = match &call.args[..] {
            [] => Some(1),
            [count] => count.parse::<usize>().ok(),
            _ => None,
        };
        if count.is_none_or(|count| count == 0 && call.program != "exit") {
            self.unproven(format!("it is not known where `{}` goes on", call.program));
        }
        let depth = count
            .filter(|count| *count > 0 && state.loops > 0)
            .map(|count| state.loops.saturating_sub(count) + 1);
        match &*call.program {
            "exit" => Some(Jump::Exit),
            "return" => (!self.calling.is_empty()).then_some(Jump::Return),
            "break" => depth.map(Jump::Break),
            _ => depth.map(Jump::Continue),
        }
    }

    fn source(&mut self, call: &Call, state: State, streams: &mut Streams) -> Vec<State> {
        let Some(file) = call.args.first() else {
            return vec![state];
        };
        let access = self.workspace.access(file, call.cwd.as_deref(), Mode::Read);
        if self.is_env_file(&access) {
            let mut state = state;
            self.load_env_file(access, &mut state);
            return vec![state];
        }
        let text = match &*access.shown {
            "/dev/stdin" => call.stdin.clone(),
            _ => access
                .path()
                .and_then(|path| self.earlier.written.get(path))
                .cloned(),
        };
        // A secret file's values must not become known, because messages would show them.
        let is_secret = self.workspace.aimed_secret(&access).is_some();
        if self.origin.is_none() {
            self.record(Effect::File(access));
        }
        match text {
            Some(text) => self.run_text(&text, state, streams),
            None if is_secret => vec![state],
            None => self.source_file(call, state, streams),
        }
    }

    fn read(&mut self, call: &Call, state: &mut State) {
        let options = Options::leading(
            &call.args,
            if call.program == "read" {
                &["-a", "-d", "-i", "-n", "-N", "-p", "-t", "-u"]
            } else {
                &["-d", "-n", "-O", "-s", "-u", "-C", "-c"]
            },
        );
        let input = call.stdin.clone().unwrap_or_else(Value::data);
        let line = match input.known().map(str::trim_end) {
            _ if options.operands.len() != 1
                || !options.only(&["-r", "-d", "-t"])
                || options.value(&["-d"]).is_some_and(|end| !end.is_empty()) =>
            {
                Value::unknown(input.doubt.max(Doubt::Data)).tainted(input.taint)
            }
            Some(text) if !text.contains('\n') => {
                self.unproven("an earlier command may have taken the text that `read` expects");
                text.trim_start().into()
            }
            Some(_) => Value::data(),
            None if input.files.is_some() => input.with_text(UNKNOWN),
            None => Value::unknown(if input.len() == 1 {
                input.doubt
            } else {
                input.doubt.max(Doubt::Data)
            })
            .tainted(input.taint),
        };
        for name in options.operands.iter().chain(options.value(&["-a"])) {
            if options.has(&["-a"]) || call.program != "read" {
                self.assign(name, vec![line.clone()], state);
            } else {
                self.assign_first(name, line.clone(), state);
            }
        }
    }

    fn set_options(&mut self, call: &Call, state: &mut State, streams: &mut Streams) {
        if call.args.is_empty() {
            streams.stdout.append(&Value::whole_environment());
        }
        if call
            .args
            .first()
            .is_some_and(|first| first.starts_with('+'))
        {
            state.exits_on_error &= !call
                .args
                .iter()
                .any(|arg| arg.starts_with('+') && arg.contains('e') || arg.text == "errexit");
            return self.unproven("it changes the shell's options");
        }
        let options = Options::leading(&call.args, &["-o"]);
        state.exits_on_error |=
            options.has(&["-e"]) || options.values(&["-o"]).any(|name| name.text == "errexit");
        if !options.operands.is_empty() || options.separator.is_some() {
            state.set("@", options.operands.clone());
        }
        if options
            .operands
            .iter()
            .any(|word| word.known().is_none() || word.starts_with(['+', '-']))
        {
            self.unproven("the words of `set` may be options");
        }
        if !options.only(&["-e", "-u", "-o"])
            || options
                .values(&["-o"])
                .any(|name| !matches!(&**name, "pipefail" | "errexit" | "nounset"))
        {
            self.unproven("it changes the shell's options");
        }
    }
}

/// `command cd` changes this shell, which no other wrapper's program does.
fn runs_builtin(call: &Call) -> bool {
    call.path.text == "command" && {
        let options = Options::leading(&call.args, &[]);
        options.only(&["-p"])
            && (BUILTINS.contains(&options.word(0)) || options.word(0) == "command")
    }
}

pub fn with_env(env: &[(String, Value)], mut state: State) -> State {
    for (name, value) in env {
        state.set(name, vec![value.clone()]);
        state.exported.insert(name.clone());
    }
    state
}
