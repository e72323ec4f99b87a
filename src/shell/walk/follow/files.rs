//! Scripts on disk: which are read, and how one is run or sourced.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::base::text;
use crate::shell::call::Call;
use crate::shell::limits::{MAX_CHAIN, MAX_SCRIPT_BYTES, MAX_SCRIPTS};
use crate::shell::origin::{Medium, Origin, ScriptFile};
use crate::shell::programs::indirect::Language;
use crate::shell::walk::state::{Jump, State};
use crate::shell::walk::{Reach, Streams, Walk};
use crate::shell::workspace::Zone;

/// What is in these folders was installed, and is a program like any other.
const INSTALLED: &[&str] = &[
    "node_modules",
    "vendor",
    "site-packages",
    "venv",
    ".venv",
    ".tox",
];
/// Enough of a file to tell a script from a compiled program.
const HEAD_BYTES: u64 = 256;
/// A script that knows one of these is taken to obey it.
const REHEARSAL_OPTIONS: &[&str] = &["--help", "--dry-run", "--dryrun", "--version"];

impl Walk<'_> {
    /// The file, up to one byte past the limit for scripts. `None` if it is not to be followed.
    pub(super) fn read_script(&mut self, path: PathBuf) -> Option<Rc<ScriptFile>> {
        let name = self.workspace.name_of(&path);
        if let Some(written) = self.earlier.written.get(&path) {
            let text = written.known()?.to_owned();
            return Some(Rc::new(ScriptFile::new(path, name, text)));
        }
        if !self.following.files.contains_key(&path) {
            let text = self.is_own_file(&path).then(|| read_text(&path)).flatten();
            let file = text.map(|text| Rc::new(ScriptFile::new(path.clone(), name, text)));
            self.following.files.insert(path.clone(), file);
        }
        self.following.files[&path].clone()
    }

    /// Whether the project or the person wrote it, as against the system or a package.
    fn is_own_file(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.workspace.root).unwrap_or(path);
        let is_installed = inside
            .iter()
            .any(|part| INSTALLED.iter().any(|it| part == *it));
        let home = self.workspace.home.as_ref();
        let is_document = home
            .and_then(|home| path.strip_prefix(home).ok())
            .is_some_and(|rest| !rest.to_string_lossy().starts_with('.'));
        !is_installed && (self.workspace.zone(path) != Zone::Outside || is_document)
    }

    /// Counts one more script against the limit; false once that is passed.
    pub(super) fn has_room_for_script(&mut self) -> bool {
        self.following.scripts += 1;
        if self.following.scripts > MAX_SCRIPTS {
            self.gap(format!("it runs more than {MAX_SCRIPTS} scripts"));
        }
        self.following.scripts <= MAX_SCRIPTS
    }

    /// The file that a call's first word names, unless it is already running.
    fn script_of(&mut self, script: &Call) -> Option<Rc<ScriptFile>> {
        if self.is_remote() {
            return None;
        }
        let file = self.read_script(self.workspace.folder(&script.path, script.cwd.as_deref())?)?;
        // A script may call itself with other arguments, so only the same call is a circle.
        let line = script.line();
        let is_running = self.origin.iter().flat_map(Origin::links).any(|link| {
            let is_same_file = link
                .script
                .file
                .as_ref()
                .is_some_and(|it| it.path == file.path);
            is_same_file && link.script.command.ends_with(&line)
        });
        (!is_running && self.has_room_for_script()).then_some(file)
    }

    pub(super) fn run_file(
        &mut self,
        caller: &Call,
        script: &Call,
        language: Option<Language>,
        streams: &mut Streams,
    ) {
        let file = self
            .script_of(script)
            .filter(|file| !only_rehearses(script, file));
        let language = language.or_else(|| {
            let text = &file.as_ref()?.text;
            Language::of_shebang(text).or((!text.starts_with("#!")).then_some(Language::Shell))
        });
        match file.zip(language) {
            Some((file, Language::Shell)) => {
                let mut state = State::of_shell(script);
                state.set("BASH_SOURCE", vec![script.path.clone()]);
                // Its functions end with it.
                let definitions = std::mem::take(&mut self.following.definitions);
                let calling = std::mem::take(&mut self.calling);
                self.run_shell_file(caller, &file, state, streams);
                (self.following.definitions, self.calling) = (definitions, calling);
            }
            Some((file, Language::Code(extension))) => {
                self.run_code_file(caller, script, &file, extension, streams);
            }
            None => self.following.unread += 1,
        }
    }

    /// `source FILE`, which runs in this shell and changes it.
    pub fn source_file(
        &mut self,
        call: &Call,
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let script = Call::new(call.args.clone(), call.cwd.clone(), Vec::new(), None);
        let is_followed = self.reach == Reach::Scripts && script.program != "activate";
        let Some(file) = is_followed.then(|| self.script_of(&script)).flatten() else {
            return vec![state];
        };
        let outer = state.clone();
        let mut own_names = vec!["BASH_SOURCE"];
        state.set("BASH_SOURCE", vec![script.path.clone()]);
        if !script.args.is_empty() {
            own_names.push("@");
            state.set("@", script.args);
        }
        // `return` leaves the file as it would a function.
        self.calling.push(file.name.clone());
        let mut states = self.run_shell_file(call, &file, state, streams);
        self.calling.pop();
        for state in &mut states {
            state.land(Jump::Return);
            for name in &own_names {
                state.set(name, self.lookup(name, &outer));
            }
        }
        states
    }

    fn run_shell_file(
        &mut self,
        caller: &Call,
        file: &Rc<ScriptFile>,
        state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        self.enter(caller, Some(file.clone()), Medium::Shell, |walk| {
            walk.with_origin(
                |origin| origin.has_offsets = true,
                |walk| walk.bounded_script(&file.text, state, streams),
            )
        })
    }

    pub(super) fn bounded_script(
        &mut self,
        text: &str,
        state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        if is_too_large(text) {
            self.gap(format!("it is larger than {} KiB", MAX_SCRIPT_BYTES >> 10));
        } else if longest_chain(text) > MAX_CHAIN {
            self.gap(format!("it joins more than {MAX_CHAIN} commands into one"));
        } else {
            return self.script(text, state, streams);
        }
        vec![state]
    }
}

pub fn is_too_large(text: &str) -> bool {
    text.len() as u64 > MAX_SCRIPT_BYTES
}

fn read_text(path: &Path) -> Option<String> {
    // Opening a pipe or a device could wait for ever.
    let mut file = File::open(path.is_file().then_some(path)?).ok()?;
    let mut bytes = Vec::new();
    (&mut file).take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    if text::decode(&bytes).contains('\0') {
        return None;
    }
    let rest = MAX_SCRIPT_BYTES + 1 - HEAD_BYTES;
    file.take(rest).read_to_end(&mut bytes).ok()?;
    let text = text::decode(&bytes);
    // A file that was cut short must stay too large.
    Some(if bytes.len() as u64 > MAX_SCRIPT_BYTES {
        text.into_owned()
    } else {
        text.replace("\r\n", "\n")
    })
}

/// The most operators in one command, which may go on over several lines.
fn longest_chain(text: &str) -> usize {
    let (mut longest, mut current) = (0, 0);
    for line in text
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty())
    {
        current += line.matches('|').count() + line.matches("&&").count();
        longest = longest.max(current);
        if !line.ends_with(['\\', '|', '&']) {
            current = 0;
        }
    }
    longest
}

fn only_rehearses(script: &Call, file: &ScriptFile) -> bool {
    let mut options = script
        .args
        .iter()
        .filter(|arg| REHEARSAL_OPTIONS.contains(&arg.as_str()));
    // Libraries that read options add `--help` by themselves.
    options
        .any(|option| option.text == "--help" || file.text.contains(option.trim_start_matches('-')))
}
