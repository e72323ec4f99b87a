//! Follows one command, without running it: redirects, functions, and programs with whatever they wrap.

use std::rc::Rc;

use super::builtins::with_env;
use super::follow::mark_sql_files;
use super::state::{Jump, State};
use super::{Streams, Walk};
use crate::shell::call::Call;
use crate::shell::limits::{MAX_EXPANDED_BYTES, check_depth};
use crate::shell::parse::syntax::{Assignment, Node, Part, Redirect, Word};
use crate::shell::value::{Taint, UNKNOWN, Value};

use crate::shell::effect::{Deed, Effect};
use crate::shell::programs::{self, Inner};
use crate::shell::workspace::{Access, Mode, Target};

impl Walk<'_> {
    pub fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let words = self.expand_all(words, &mut state);
        if words.is_empty() {
            assignments
                .iter()
                .for_each(|assignment| self.apply(assignment, &mut state));
            return vec![state];
        }
        let mut env: Vec<(String, Value)> = state
            .exported
            .iter()
            .map(|name| (name.clone(), Value::join(&self.lookup(name, &state), " ")))
            .collect();
        for assignment in assignments {
            let values: Vec<Value> = assignment
                .values
                .iter()
                .map(|word| self.expand_whole(word, &mut state))
                .collect();
            env.push((assignment.name.clone(), Value::join(&values, " ")));
        }
        if let Some(body) = state.functions.get(&words[0].text).cloned() {
            return self.call_function(
                &words[0],
                &body,
                words[1..].to_vec(),
                with_env(&env, state),
                streams,
            );
        }
        self.spend(
            env.iter().map(|(_, value)| value.len() + 64).sum::<usize>()
                + streams.stdin.as_ref().map_or(0, |input| input.len()),
        );
        self.forget_output_variable(&words, &mut state);
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            return vec![state];
        }
        let call = Call::new(words, state.cwd.clone(), env, streams.stdin.clone());
        self.call(call, state, streams)
    }

    pub fn call_function(
        &mut self,
        name: &str,
        body: &Rc<Node>,
        args: Vec<Value>,
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        if self.calling.iter().any(|caller| caller == name) {
            if forks_itself(name, body) {
                self.record(Effect::Deed(
                    Deed::SystemDamage,
                    format!("the function `{name}` is a fork bomb"),
                ));
            }
            return vec![state];
        }
        let (outer, first_local) = (state.clone(), self.locals.len());
        state.set("@", args);
        state.loops = 0;
        self.calling.push(name.to_owned());
        let mut states = self.in_function(name, |walk| walk.nested(body, state, streams));
        self.calling.pop();
        let locals = self.locals.split_off(first_local);
        for state in &mut states {
            state.land(Jump::Return);
            state.loops = outer.loops;
            for name in locals.iter().map(String::as_str).chain(["@"]) {
                state.set(name, self.lookup(name, &outer));
            }
        }
        states
    }

    /// `printf -v name` and `wait -p name` assign.
    fn forget_output_variable(&mut self, words: &[Value], state: &mut State) {
        let option = match &*words[0] {
            "printf" => "-v",
            "wait" => "-p",
            _ => return,
        };
        if let Some(name) = programs::Options::leading(&words[1..], &[option]).value(&[option]) {
            self.assign_first(name, Value::data(), state);
        }
    }

    /// A call that another call makes.
    pub fn call_within(&mut self, call: Call, state: State, streams: &mut Streams) -> Vec<State> {
        if let Err(cause) = check_depth(self.depth + 1) {
            self.gap(cause);
            return vec![state];
        }
        if !self.spend(call.args.iter().map(|arg| arg.len() + 64).sum()) {
            return vec![state];
        }
        self.depth += 1;
        let states = self.call(call, state, streams);
        self.depth -= 1;
        states
    }

    pub fn call(&mut self, call: Call, state: State, streams: &mut Streams) -> Vec<State> {
        if let Some(states) = self.builtin(&call, &state, streams) {
            return states;
        }
        if self.windows_shell(&call, streams) {
            return vec![state];
        }
        if call.path.taint == Taint::Downloaded {
            self.record(Effect::Deed(
                Deed::RemoteCode,
                "this runs downloaded text as a command".to_owned(),
            ));
        } else if call.program.contains(UNKNOWN)
            && call.program.len() < 3
            && call.path.files.is_none()
        {
            self.gap("the name of a program is only known when it runs");
        }
        if call.program != "echo" && call.args.iter().any(may_be_any_option) {
            self.unproven("an option's name is only known when it runs");
        }
        let mut described = programs::describe(&call, self.workspace, &self.earlier);
        let mut inner = std::mem::take(&mut described.inner);
        described.gaps.drain(..).for_each(|gap| self.gap(gap));
        self.created.append(&mut described.created);
        self.earlier.stash = described.stash.take().or(self.earlier.stash.take());
        self.earlier.branch = described.switches_to.take().or(self.earlier.branch.take());
        for effect in &mut described.effects {
            self.observe(effect, &state);
        }
        self.spend(described.output.len());
        if self.origin.as_ref().is_some_and(|origin| !origin.is_sure) {
            described.output.taint.forget_secret();
        }
        if call.program == "cat" {
            mark_sql_files(&mut described.output, &described.effects);
        }
        streams.stdout.append(&described.output);
        let existence = described.tests_existence.take();
        self.add_step(Some(call.clone()), described.effects, described.only_reads);

        let own_index = self.analysis.steps.len() - 1;
        // In `pnpm build`, the word names a program only if there is no such script.
        if self.follow(&call, described.follows, streams) {
            inner.clear();
        }
        for inner in inner {
            let (index, is_program) = (
                self.analysis.steps.len(),
                matches!(inner, Inner::Program(_)),
            );
            self.run_inner(inner, &state, streams);
            if is_program && index < self.analysis.steps.len() {
                self.analysis.wrappers.insert(index, own_index);
            }
        }
        if let Some(outcome) = self.known_outcome(&call) {
            return vec![state.with_outcome(Some(outcome))];
        }
        match existence {
            Some((path, succeeds_if_present)) => vec![
                state.clone().with_outcome(Some(succeeds_if_present)),
                State {
                    absent: Some(path),
                    ..state
                }
                .with_outcome(Some(!succeeds_if_present)),
            ],
            None => vec![state],
        }
    }

    fn run_inner(&mut self, inner: Inner, state: &State, streams: &mut Streams) {
        match inner {
            Inner::Program(call) => drop(self.call_within(call, state.forked(), streams)),
            Inner::Script { text, shell } => {
                let child = State {
                    functions: state.functions.clone(),
                    ..State::of_shell(&shell)
                };
                let mut own = Streams::reading(shell.stdin);
                self.run_text(&text, child, &mut own);
                streams.stdout.append(&own.stdout);
            }
        }
    }

    /// Runs a value as shell code. Its known parts are judged even if others are not known.
    pub fn run_text(
        &mut self,
        text: &Value,
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        if text.known().is_some() {
            return self.in_fragment(|walk| walk.script(text, state, streams));
        }
        self.unproven("it runs text that is only known when it runs");
        match text.taint {
            Taint::Downloaded => self.record(Effect::Deed(
                Deed::RemoteCode,
                "this runs a downloaded script unread".to_owned(),
            )),
            Taint::ShellSetup => {}
            _ => {
                const PLACEHOLDER: &str = "BANISTER_UNKNOWN";
                state.set(PLACEHOLDER, vec![text.with_text(UNKNOWN)]);
                let text = text.replace(UNKNOWN, &format!("${{{PLACEHOLDER}}}"));
                return self.in_fragment(|walk| walk.script(&text, state, streams));
            }
        }
        vec![state]
    }

    /// Remembers what an effect puts in a file, and whether the file is known to be absent.
    fn observe(&mut self, effect: &mut Effect, state: &State) {
        let Effect::File(
            access @ Access {
                mode: Mode::Write | Mode::Append | Mode::CopyTo,
                ..
            },
        ) = effect
        else {
            return;
        };
        let Target::Path(path) = &access.target else {
            return;
        };
        if state.absent.as_ref() == Some(&path.real) {
            access.mode = Mode::Create;
        }
        let mut content = match access.mode {
            Mode::Append => self.earlier.written.remove(&path.real).unwrap_or_default(),
            _ => Value::default(),
        };
        content.append(&access.content.clone().unwrap_or_else(Value::data));
        self.earlier.written.insert(path.real.clone(), content);
    }

    pub fn redirected(
        &mut self,
        inner: &Node,
        redirects: &[Redirect],
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let mut own = Streams::reading(streams.stdin.clone());
        let (mut writes, mut may_fail) = (Vec::new(), false);
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => own.stdin = Some(self.expand_whole(word, &mut state)),
                Redirect::Descriptor { is_input } => {
                    self.guesses += 1;
                    may_fail = true;
                    own.stdin = if *is_input {
                        Some(Value::data())
                    } else {
                        own.stdin
                    };
                }
                Redirect::Read(word) => {
                    for access in self.redirect_targets(word, Mode::Read, &mut state) {
                        let known = access
                            .path()
                            .and_then(|path| self.earlier.written.get(path));
                        may_fail |=
                            known.is_none() && !access.path().is_some_and(|path| path.exists());
                        let mut input = known.cloned().unwrap_or_else(Value::data);
                        let effect = Effect::File(access);
                        mark_sql_files(&mut input, std::slice::from_ref(&effect));
                        own.stdin = Some(input);
                        self.record(effect);
                    }
                }
                Redirect::Write {
                    target,
                    append,
                    is_stdout,
                } => {
                    let accesses = self.redirect_targets(
                        target,
                        if *append { Mode::Append } else { Mode::Write },
                        &mut state,
                    );
                    writes.extend(accesses.into_iter().map(|access| (access, *is_stdout)));
                }
            }
        }
        let before = state.clone();
        let states = self.node(inner, state, &mut own);
        // A command whose redirect fails does not run.
        if may_fail
            && !states
                .iter()
                .any(|state| state.jump.is_none() && state.has_same_memory(&before))
        {
            self.unproven("a change is only made if a redirect succeeds");
        }
        // `$(< file)` prints the file.
        if matches!(inner, Node::Simple { words, .. } if words.is_empty()) {
            self.guesses += 1;
            own.stdout = own.stdin.take().unwrap_or_default();
        }
        for (mut access, is_stdout) in writes {
            let is_terminal = access.is_stream() && access.shown != "/dev/null";
            self.guesses += usize::from(is_terminal);
            if is_stdout && !is_terminal {
                access.content = Some(std::mem::take(&mut own.stdout));
            }
            if !access.is_stream() {
                let mut effect = Effect::File(access);
                self.observe(&mut effect, &before);
                self.record(effect);
            }
        }
        streams.stdout.append(&own.stdout);
        states
    }

    fn redirect_targets(&mut self, word: &Word, mode: Mode, state: &mut State) -> Vec<Access> {
        let names = self.expand_all(std::slice::from_ref(word), state);
        for name in &names {
            // Bash itself opens a connection for these names.
            let host = name
                .strip_prefix("/dev/tcp/")
                .or(name.strip_prefix("/dev/udp/"))
                .and_then(|rest| rest.split('/').next());
            let is_known =
                |host: &str| programs::is_loopback_host(host) || self.workspace.allows_host(host);
            if let Some(host) = host.filter(|host| !is_known(host)) {
                self.record(Effect::Deed(
                    Deed::Network,
                    format!("this connects to `{}`", name.with_text(host).shown()),
                ));
            }
        }
        names
            .iter()
            .map(|name| self.workspace.access(name, state.cwd.as_deref(), mode))
            .collect()
    }
}

/// Even a harmless part may be empty, which makes `-de$!lete` an option.
fn may_be_any_option(word: &Value) -> bool {
    let name = word.split('=').next().unwrap_or_default();
    name.trim_start_matches(UNKNOWN).starts_with('-')
        && name.contains(UNKNOWN)
        && !name.contains(' ')
}

/// Whether the node calls `name` in a pipeline or in the background.
fn forks_itself(name: &str, node: &Node) -> bool {
    match node {
        Node::Sequence(nodes) => nodes.iter().any(|node| forks_itself(name, node)),
        Node::Pipeline(stages) => stages.iter().any(|stage| is_call_of(name, stage)),
        Node::Subshell(inner) => is_call_of(name, inner) || forks_itself(name, inner),
        _ => false,
    }
}

fn is_call_of(name: &str, node: &Node) -> bool {
    let Node::Simple { words, .. } = node else {
        return false;
    };
    words
        .first()
        .is_some_and(|word| word[..] == [Part::Bare(name.to_owned())])
}
