//! Runs the project's tasks: package scripts, and the targets of Make, just and Task.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::is_too_large;
use crate::base::documents::{self, strings};
use crate::base::{text, wildcard};
use crate::project::tasks::{Command, Tasks};
use crate::shell::call::Call;
use crate::shell::limits::MAX_SCRIPTS;
use crate::shell::origin::{Medium, ScriptFile};
use crate::shell::programs::indirect::{Language, Task};
use crate::shell::value::{UNKNOWN, Value};
use crate::shell::walk::state::State;
use crate::shell::walk::{Streams, Walk};

/// One file of tasks, as a call uses it.
struct Run<'a> {
    call: &'a Call,
    task: &'a Task,
    file: Rc<ScriptFile>,
    tasks: Tasks,
    folder: PathBuf,
}

impl Walk<'_> {
    /// False if the project has no such task.
    pub(super) fn run_task(&mut self, call: &Call, task: &Task, streams: &mut Streams) -> bool {
        let mut is_found = false;
        for file in self.task_files(task) {
            if let Some(run) = Run::new(call, task, file) {
                is_found |= self.run_named(&run, streams);
            }
        }
        self.following.unread += usize::from(!is_found && !task.may_be_program);
        is_found
    }

    fn task_files(&mut self, task: &Task) -> Vec<Rc<ScriptFile>> {
        let Some(folder) = task.folder.as_ref().filter(|_| !self.is_remote()) else {
            return Vec::new();
        };
        if let Some(file) = &task.file {
            return Vec::from_iter(self.read_script(file.clone()));
        }
        // All but Make look in the folders above too.
        let folders = folder
            .ancestors()
            .take(if is_make(task) { 1 } else { usize::MAX });
        let mut candidates =
            folders.flat_map(|it| task.runner.file_names.iter().map(|name| it.join(name)));
        if task.packages.is_empty() {
            let nearest =
                candidates.find(|path| path.is_file() || self.earlier.written.contains_key(path));
            return Vec::from_iter(nearest.and_then(|path| self.read_script(path)));
        }
        let members = candidates
            .map(|path| workspace_members(&path))
            .find(|it| !it.is_empty());
        let files = members
            .into_iter()
            .flatten()
            .filter_map(|path| self.read_script(path));
        files
            .filter(|file| is_selected(file, &task.packages))
            .collect()
    }

    fn run_named(&mut self, run: &Run, streams: &mut Streams) -> bool {
        let defaults: Vec<Value> = run.tasks.default.iter().map(Value::from).collect();
        let names = if run.task.names.is_empty() {
            &defaults
        } else {
            &run.task.names
        };
        let (mut words, mut is_found) = (names.iter(), false);
        while let Some(word) = words.next() {
            let mut variables = run.task.settings.clone();
            variables.push(("CLI_ARGS".to_owned(), Value::join(&run.task.args, " ")));
            for parameter in run.tasks.parameters(word) {
                let count = if parameter.takes_rest { usize::MAX } else { 1 };
                let given: Vec<Value> = words.by_ref().take(count).cloned().collect();
                let value = match &parameter.default {
                    Some(default) if given.is_empty() => default.into(),
                    None if given.is_empty() => Value::data(),
                    _ => Value::join(&given, " "),
                };
                variables.push((parameter.name.clone(), value));
            }
            // `run-s` and its kin take patterns, such as `build:*`.
            let is_named = |name: &&str| {
                *name == word.as_str() || word.contains('*') && wildcard::matches(word, name)
            };
            let matching: Vec<&str> = run.tasks.names().filter(is_named).collect();
            self.following.unread += usize::from(matching.is_empty() && names.len() > 1);
            for name in matching {
                is_found = true;
                self.run_one(run, name, &variables, streams);
            }
        }
        is_found
    }

    fn run_one(
        &mut self,
        run: &Run,
        name: &str,
        variables: &[(String, Value)],
        streams: &mut Streams,
    ) {
        let key = (run.file.path.clone(), name.to_owned());
        if self.following.tasks.contains(&key) || !self.has_room_for_script() {
            return;
        }
        self.following.tasks.push(key);
        let exists = |target: &str| run.folder.join(target).exists();
        let commands = run.tasks.commands_given(name, &exists).unwrap_or_default();
        // Arguments go to the script itself, and not to those before and after it.
        let own = commands
            .len()
            .saturating_sub(1 + usize::from(run.tasks.has(&format!("post{name}"))));
        let takes_args =
            run.task.runner.file_names[0].ends_with(".json") && !run.task.args.is_empty();
        self.enter(run.call, Some(run.file.clone()), Medium::Shell, |walk| {
            for (index, command) in commands.into_iter().enumerate() {
                if command.text.starts_with("#!")
                    && Language::of_shebang(&command.text) != Some(Language::Shell)
                {
                    walk.following.unread += 1;
                    continue;
                }
                let state = walk.state_for(run, command, variables);
                let args = if takes_args && index == own {
                    " \"$@\""
                } else {
                    ""
                };
                let text = format!("{}{args}", command.text);
                walk.with_origin(
                    |origin| {
                        (origin.line, origin.is_sure) =
                            (Some(command.line), !command.is_conditional)
                    },
                    |walk| walk.bounded_script(&text, state, streams),
                );
            }
        });
        self.following.tasks.pop();
    }

    fn state_for(&self, run: &Run, command: &Command, variables: &[(String, Value)]) -> State {
        let words = [&["sh".into()], &run.task.args[..]].concat();
        let cwd = match &command.folder {
            Some(name) if name.contains('$') => None,
            Some(name) => self.workspace.folder(&name.into(), Some(&run.folder)),
            None => Some(run.folder.clone()),
        };
        let mut state = State::of_shell(&Call::new(words, cwd, run.call.env.clone(), None));
        for (name, value) in variables {
            state.set(name, vec![value.clone()]);
        }
        if is_make(run.task) {
            for name in unset_variables(&command.text, &run.file.text) {
                if !state.variables.contains_key(name) {
                    state.set(name, vec![Value::default()]);
                }
            }
        }
        state
    }
}

impl<'a> Run<'a> {
    fn new(call: &'a Call, task: &'a Task, file: Rc<ScriptFile>) -> Option<Self> {
        if is_too_large(&file.text) {
            return None;
        }
        let (mut text, mut folder) = (file.text.clone(), file.path.parent()?.to_owned());
        if is_make(task) {
            folder = task.folder.clone()?;
            // The last assignment wins, as those of the command line do.
            text += &format!("\n\nRM ?= rm -f\nCURDIR = {}\n", folder.display());
            for (name, value) in &task.settings {
                text += &format!("{name} = {}\n", value.replace(UNKNOWN, "$(unknown)"));
            }
        }
        Some(Self {
            tasks: task.runner.parse(&file.name, &text).ok()?,
            call,
            task,
            file,
            folder,
        })
    }
}

fn is_make(task: &Task) -> bool {
    task.runner.programs.contains(&"make")
}

/// The variables of a recipe to which nothing gives a value. Make leaves them empty.
fn unset_variables<'a>(recipe: &'a str, makefile: &str) -> Vec<&'a str> {
    let names = recipe
        .split("${")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0));
    let is_unset = |name: &&str| {
        let is_plain = name.starts_with(|c: char| c.is_ascii_uppercase())
            && !name.contains(|c: char| c.is_ascii_lowercase() || c == ':');
        // Any mention but a reference may set it or test for it.
        let is_only_used = || {
            let mut mentions = makefile
                .match_indices(*name)
                .map(|(at, _)| &makefile[..at])
                .peekable();
            mentions.peek().is_some()
                && mentions.all(|before| before.ends_with("$(") && !before.ends_with("($("))
        };
        is_plain
            && is_only_used()
            && std::env::var_os(name).is_none()
            && !makefile.contains("include ")
    };
    names.filter(is_unset).collect()
}

/// The manifests of the packages in the workspace that this manifest is the root of.
fn workspace_members(manifest: &Path) -> Vec<PathBuf> {
    let read = |path: &Path| text::read(path.is_file().then_some(path)?).ok();
    let Some(folder) = manifest.parent() else {
        return Vec::new();
    };
    let of_pnpm =
        read(&folder.join("pnpm-workspace.yaml")).and_then(|it| documents::yaml(&it).ok());
    let settings =
        of_pnpm.or_else(|| Some(documents::json(&read(manifest)?).ok()?["workspaces"].clone()));
    let patterns = settings
        .iter()
        .flat_map(|it| strings(it.get("packages").unwrap_or(it)));
    // Looking at any depth would search every `node_modules`.
    let patterns = patterns.map(|it| format!("{}/package.json", it.replace("**", "*")));
    let names = patterns.filter_map(|pattern| wildcard::expand(&pattern, folder, MAX_SCRIPTS));
    names.flatten().map(|name| folder.join(name)).collect()
}

/// A package is selected by its name, with or without its scope, or by its folder.
fn is_selected(manifest: &ScriptFile, patterns: &[String]) -> bool {
    let name = documents::json(&manifest.text).map(|it| documents::plain(&it["name"]));
    let name = name.unwrap_or_default();
    let folder = crate::base::paths::parent(&manifest.name);
    let spellings = [&name, name.rsplit('/').next().unwrap_or_default(), folder];
    patterns.iter().any(|pattern| {
        let pattern = pattern.trim_matches(['.', '/', '{', '}', '^']);
        spellings.iter().any(|it| wildcard::matches(pattern, it))
    })
}
