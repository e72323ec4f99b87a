//! The command lines of `pwsh`, `powershell`, `cmd` and `wsl`, and the script files that they run.

use base64::Engine;

use super::{Objects, Session, Word};
use crate::base::text;
use crate::git::FileStatus;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::limits::MAX_COMMAND_BYTES;
use crate::shell::parse::windows::Language;
use crate::shell::parse::windows::syntax::Form;
use crate::shell::programs::Options;
use crate::shell::quoted;
use crate::shell::value::{UNKNOWN, Value};
use crate::shell::walk::state::State;
use crate::shell::walk::{Streams, Walk};
use crate::shell::workspace::Mode;

/// `-w`, `-i` and `-o` are enough for the first three.
#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "windowstyle", "inputformat", "outputformat", "executionpolicy", "ep", "configurationname",
    "settingsfile", "psconsolefile", "version",
];

impl Walk<'_> {
    /// Follows the call if it starts one of these shells.
    pub fn windows_shell(&mut self, call: &Call, streams: &mut Streams) -> bool {
        let language = match call.program.trim_end_matches(".exe") {
            "pwsh" | "powershell" | "pwsh-preview" => Language::PowerShell,
            "cmd" => Language::Cmd,
            "wsl" => {
                self.wsl(call, streams);
                return true;
            }
            _ => return false,
        };
        self.add_step(Some(call.clone()), Vec::new(), false);
        let mut session = Session::new(self, language, call);
        let output = match language {
            Language::PowerShell => session.start_powershell(call),
            Language::Cmd => session.start_cmd(call),
        };
        session.finish(output, streams);
        true
    }

    /// The way back from Windows to a POSIX shell, which starts in the same folder.
    fn wsl(&mut self, call: &Call, streams: &mut Streams) {
        let options = Options::leading(
            &call.args,
            &["-d", "-u", "--distribution", "--user", "--cd"],
        );
        let erases = options.has(&["--unregister"]).then(|| {
            Effect::Deed(
                Deed::DataLoss,
                "`wsl --unregister` deletes a distribution's files".to_owned(),
            )
        });
        self.add_step(Some(call.clone()), erases.into_iter().collect(), false);
        let cwd = match options.value(&["--cd"]) {
            Some(folder) => self.workspace.folder(folder, call.cwd.as_deref()),
            None => call.cwd.clone(),
        };
        let quote = |word: &Value| match word.contains(char::is_whitespace) {
            true => word.with_text(quoted(word)),
            false => word.clone(),
        };
        let words: Objects = options.operands.iter().map(quote).collect();
        self.run_text(
            &Value::join(&words, " "),
            State {
                cwd,
                ..State::default()
            },
            streams,
        );
    }
}

impl Session<'_, '_> {
    fn start_powershell(&mut self, call: &Call) -> Objects {
        let mut rest = &call.args[..];
        while let Some((first, after)) = rest.split_first().filter(|(first, _)| first.text != "-") {
            let option = first.trim_start_matches(['-', '/']).to_lowercase();
            if option.len() == first.len() || option.is_empty() || option.contains(['/', '.']) {
                // Only the old Windows PowerShell takes a bare operand for a command.
                return if call.program.starts_with("powershell") {
                    self.run_text(&Value::join(rest, " "))
                } else {
                    self.start_file(rest)
                };
            }
            let is = |name: &str| name.starts_with(&option);
            rest = after;
            if rest.first().is_some_and(|next| next.text == "-") {
                break;
            } else if is("commandwithargs") || option == "cwa" {
                return self.run_text(&Value::join(rest, " "));
            } else if is("encodedcommand") || option == "ec" {
                return self.run_encoded(rest.first());
            } else if is("file") {
                return self.start_file(rest);
            } else if option == "wd" || option.len() > 1 && is("workingdirectory") {
                self.enter(rest.first());
            } else if !VALUED_OPTIONS.iter().any(|name| is(name)) || option == "s" {
                continue;
            }
            rest = rest.get(1..).unwrap_or_default();
        }
        self.run_input(call)
    }

    fn run_encoded(&mut self, encoded: Option<&Value>) -> Objects {
        let bytes =
            encoded.and_then(|text| base64::prelude::BASE64_STANDARD.decode(text.as_str()).ok());
        let Some(bytes) = bytes else {
            self.walk.gap("its encoded command cannot be decoded");
            return Vec::new();
        };
        let (text, _) = encoding_rs::UTF_16LE.decode_with_bom_removal(&bytes);
        self.run_text(&Value::from(text))
    }

    fn start_file(&mut self, words: &[Value]) -> Objects {
        let Some((file, arguments)) = words.split_first() else {
            return Vec::new();
        };
        let bare = |argument: &Value| Word {
            objects: vec![argument.clone()],
            form: Form::Bare,
        };
        let arguments: Vec<Word> = arguments.iter().map(bare).collect();
        self.run_native(file, &arguments, None)
    }

    fn start_cmd(&mut self, call: &Call) -> Objects {
        // Git Bash needs the slash doubled.
        let is_switch = |word: &Value| {
            let name = word.trim_start_matches('/');
            word.starts_with('/') && matches!(name, "c" | "C" | "k" | "K")
        };
        let Some(switch) = call.args.iter().position(is_switch) else {
            return self.run_input(call);
        };
        let words = &call.args[switch + 1..];
        let quote = |word: &Value| match word.contains(' ') && words.len() > 1 {
            true => word.with_text(format!("\"{}\"", word.text)),
            false => word.clone(),
        };
        self.run_text(&Value::join(
            &words.iter().map(quote).collect::<Vec<_>>(),
            " ",
        ))
    }

    fn run_input(&mut self, call: &Call) -> Objects {
        match &call.stdin {
            Some(text) => self.run_text(text),
            None => Vec::new(),
        }
    }

    /// Follows a `.ps1`, `.bat` or `.cmd` file, if the path names one that is there.
    pub(super) fn follow_script(&mut self, path: &Value, arguments: &[Word]) {
        let language = match crate::base::paths::extension(&path.to_lowercase()) {
            "ps1" => Language::PowerShell,
            "bat" | "cmd" => Language::Cmd,
            _ => return,
        };
        let access = self
            .walk
            .workspace
            .access(path, self.cwd.as_deref(), Mode::Read);
        let Some(file) = access.path() else { return };
        let written = self.walk.earlier.written.get(file).cloned();
        let was_just_written = written.is_some();
        let is_small = file
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() <= MAX_COMMAND_BYTES as u64);
        let on_disk = || is_small.then(|| text::read(file).ok()).flatten();
        let Some(script) = written.or_else(|| Some(on_disk()?.replace(UNKNOWN, "").into())) else {
            return;
        };
        let name = file.to_string_lossy().into_owned();
        if self.calling.contains(&name) {
            return;
        }
        // A script that is new or edited is judged as if it had been typed.
        let is_committed = !was_just_written
            && matches!(
                FileStatus::of(file),
                Some(FileStatus::Committed | FileStatus::Ignored)
            );
        let folder = Value::from(crate::base::paths::parent(&name.replace('\\', "/")));
        let (first_step, gaps) = (
            self.walk.analysis.steps.len(),
            self.walk.analysis.gaps.len(),
        );
        let outer = (self.language, self.is_in_committed_script);
        (self.language, self.is_in_committed_script) = (language, is_committed);
        self.variables
            .insert("PSSCRIPTROOT".to_owned(), vec![folder]);
        self.with_arguments(name, arguments, |session| session.run_text(&script));
        (self.language, self.is_in_committed_script) = outer;
        // What cannot be followed inside a committed script is no question.
        if is_committed && self.walk.spend(0) {
            self.walk.analysis.gaps.truncate(gaps);
            for step in &mut self.walk.analysis.steps[first_step..] {
                step.effects.retain(|effect| !is_routine(effect));
            }
        }
    }
}

fn is_routine(effect: &Effect) -> bool {
    match effect {
        Effect::File(access) => access.is_unknown() || !access.mode.changes(),
        Effect::Deed(deed, _) => matches!(deed, Deed::Install | Deed::Network),
        _ => false,
    }
}
