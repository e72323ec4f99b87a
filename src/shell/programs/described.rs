//! Collects what one call does, as its model describes it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::indirect::Indirect;
use super::is_harmless_variable;
use crate::base::paths;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::value::{Doubt, Taint, Value};
use crate::shell::workspace::{Access, FileSet, Mode, Workspace, Zone};

#[derive(Default)]
pub struct Described {
    pub effects: Vec<Effect>,
    /// What it runs in turn.
    pub inner: Vec<Inner>,
    /// What it runs from a file or in another place.
    pub follows: Vec<Indirect>,
    /// What it runs in a container, where the files are not this machine's.
    pub in_container: Option<Call>,
    pub output: Value,
    pub only_reads: bool,
    pub gaps: Vec<String>,
    /// Folders that it makes.
    pub created: Vec<PathBuf>,
    /// The git branch that it switches to.
    pub switches_to: Option<Value>,
    pub stash: Option<Stash>,
    /// A file whose presence decides the outcome, and the outcome if it is present.
    pub tests_existence: Option<(PathBuf, bool)>,
}

/// What earlier parts of the same command line did.
#[derive(Default)]
pub struct Earlier {
    /// The content that they put in files.
    pub written: HashMap<PathBuf, Value>,
    /// The branch that they switched to.
    pub branch: Option<Value>,
    pub stash: Option<Stash>,
}

/// The latest use of `git stash`.
pub struct Stash {
    /// The work tree that it left clean, if it did.
    pub work_tree: Option<PathBuf>,
    pub has_untracked: bool,
}

pub enum Inner {
    Program(Call),
    /// `shell` gives the script's `$0`, arguments, folder, variables and input.
    Script {
        text: Value,
        shell: Call,
    },
}

pub struct Model<'a> {
    pub call: &'a Call,
    pub workspace: &'a Workspace<'a>,
    /// Where relative paths start. An option such as `git -C` moves it.
    pub cwd: Option<PathBuf>,
    pub described: Described,
    earlier: &'a Earlier,
    output: Option<Value>,
    takes_any_text: bool,
    is_vetoed: bool,
}

impl<'a> Model<'a> {
    pub fn new(call: &'a Call, workspace: &'a Workspace<'a>, earlier: &'a Earlier) -> Self {
        Self {
            call,
            workspace,
            cwd: call.cwd.clone(),
            described: Described::default(),
            earlier,
            output: None,
            takes_any_text: false,
            is_vetoed: false,
        }
    }

    pub fn program(&self) -> &'a str {
        &self.call.program
    }

    pub fn args(&self) -> &'a [Value] {
        &self.call.args
    }

    /// Declares, if `condition` holds, that the program does nothing but the reads that it reports.
    pub fn only_reads_if(&mut self, condition: bool) {
        self.described.only_reads = condition;
    }

    /// Overrules `only_reads_if`, before or after it.
    pub fn veto(&mut self) {
        self.is_vetoed = true;
    }

    /// Declares that no argument, whatever its text, makes the program do more.
    pub fn takes_any_text(&mut self) {
        self.takes_any_text = true;
    }

    pub fn deed(&mut self, deed: Deed, what: impl Into<String>) {
        self.described.effects.push(Effect::Deed(deed, what.into()));
    }

    /// A deed of the form "`npm publish` …", naming the call by its first words.
    pub fn does(&mut self, deed: Deed, what: &str) {
        let line = self
            .workspace
            .settings
            .secrets
            .scanner()
            .redact(&self.call.line())
            .without_logins();
        self.deed(deed, format!("`{}` {what}", line.shorten(80)));
    }

    pub fn enter(&mut self, folder: &Value) {
        self.cwd = self.folder(folder);
    }

    pub fn folder(&self, name: &Value) -> Option<PathBuf> {
        self.workspace.folder(name, self.cwd.as_deref())
    }

    pub fn resolve(&self, name: &Value, mode: Mode) -> Access {
        self.workspace.access(name, self.cwd.as_deref(), mode)
    }

    pub fn push(&mut self, access: Access) {
        if !access.is_stream() {
            self.described.effects.push(Effect::File(access));
        }
    }

    pub fn access(&mut self, name: &Value, mode: Mode) {
        if name.text != "-" && !name.is_empty() {
            self.push(self.resolve(name, mode));
        }
    }

    pub fn access_all<'v>(&mut self, names: impl IntoIterator<Item = &'v Value>, mode: Mode) {
        names.into_iter().for_each(|name| self.access(name, mode));
    }

    /// Reads files and shows none of their content, as `grep -q` does. With a secret file that is
    /// no leak, but it is not approved either: enough such questions would spell a value out.
    pub fn reads_unseen(&mut self, names: &[Value]) {
        for name in names {
            let access = self.resolve(name, Mode::Read);
            if self.workspace.aimed_secret(&access).is_some() {
                self.veto();
            } else {
                self.access(name, Mode::Read);
            }
        }
    }

    /// Shows what stands before the `=` of each line, which hides the values of an environment file only.
    pub fn reads_variable_names(&mut self, names: &[Value]) {
        for name in names {
            let path = self.folder(name);
            if path.is_some_and(|path| self.workspace.is_list_of_variables(&path)) {
                self.veto();
            } else {
                self.access(name, Mode::Read);
            }
        }
    }

    /// Prints something that the conversation must not get, such as "a stored credential".
    pub fn prints_secret(&mut self, what: &str) {
        self.veto();
        self.prints(Value::data().tainted(Taint::Secret(what.into())));
    }

    /// Reaches everything under `roots`, or under the current folder, that `filter` admits.
    pub fn access_tree(&mut self, roots: &[Value], filter: &FileSet, mode: Mode) {
        let here = [Value::from(".")];
        for root in if roots.is_empty() { &here } else { roots } {
            match (
                &root.files,
                self.folder(root).filter(|folder| folder.is_dir()),
            ) {
                (Some(files), _) => self.push(Access::of_files(
                    Rc::new(FileSet::under(files.roots.clone())),
                    mode,
                )),
                (_, Some(folder)) => self.push(Access::of_files(
                    Rc::new(FileSet {
                        roots: vec![folder],
                        ..filter.clone()
                    }),
                    mode,
                )),
                _ => self.access(root, mode),
            }
        }
    }

    /// The names that a listing of `roots` would print.
    pub fn names_under(&self, roots: &[Value], filter: FileSet) -> Value {
        let here = [Value::from(".")];
        let roots: Option<Vec<PathBuf>> = (if roots.is_empty() { &here } else { roots })
            .iter()
            .map(|root| self.folder(root))
            .collect();
        roots.map_or_else(Value::data, |roots| {
            Value::names_of(FileSet { roots, ..filter })
        })
    }

    /// What an earlier part of the command line put in the file; `-` is standard input.
    pub fn written(&self, name: &Value) -> Option<Value> {
        if matches!(name.as_str(), "-" | "/dev/stdin") {
            return self.call.stdin.clone();
        }
        (!self.earlier.written.is_empty()).then(|| {
            self.earlier
                .written
                .get(self.resolve(name, Mode::Read).path()?)
                .cloned()
        })?
    }

    pub fn earlier_stash(&self) -> Option<&Stash> {
        self.earlier.stash.as_ref()
    }

    pub fn current_branch(&self) -> Option<String> {
        match &self.earlier.branch {
            Some(branch) => branch.known().map(String::from),
            None => crate::git::current_branch(self.cwd.as_deref()?),
        }
    }

    /// In a throwaway repository, neither its history nor the project's conventions matter.
    pub fn is_in_scratch_folder(&self) -> bool {
        self.cwd
            .as_ref()
            .is_some_and(|cwd| self.workspace.zone(cwd) == Zone::Temp)
    }

    pub fn prints(&mut self, output: Value) {
        self.output = Some(output);
    }

    /// Runs `words` as a program, with this call's folder, variables and input.
    pub fn runs(&mut self, words: &[Value]) {
        self.runs_with(words, Vec::new(), self.call.stdin.clone());
    }

    pub fn runs_with(&mut self, words: &[Value], env: Vec<(String, Value)>, stdin: Option<Value>) {
        if !words.is_empty() {
            let env = self.call.env.iter().cloned().chain(env).collect();
            self.described.inner.push(Inner::Program(Call::new(
                words.to_vec(),
                self.cwd.clone(),
                env,
                stdin,
            )));
            self.output.get_or_insert_default();
        }
    }

    /// Runs text in a new shell; `parameters` start at `$0`.
    pub fn runs_script(&mut self, text: Value, parameters: &[Value]) {
        let parameters = if parameters.is_empty() {
            vec!["sh".into()]
        } else {
            parameters.to_vec()
        };
        let stdin = self.call.stdin.clone().filter(|input| *input != text);
        let shell = Call::new(parameters, self.cwd.clone(), self.call.env.clone(), stdin);
        self.described.inner.push(Inner::Script { text, shell });
        self.output.get_or_insert_default();
    }

    pub fn finish(mut self) -> Described {
        let call = self.call;
        let is_installed = matches!(
            paths::parent(&call.path),
            "/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin"
        ) || !call.path.contains('/');
        let is_filter = self.described.only_reads;
        // Unknown text could be an option that writes or runs something.
        let limit = if self.takes_any_text {
            Doubt::Data
        } else {
            Doubt::Harmless
        };
        self.described.only_reads &= !self.is_vetoed
            && is_installed
            && Path::new(&*call.path)
                .file_name()
                .is_some_and(|name| *name == *call.program)
            && call.args.iter().all(|arg| arg.doubt <= limit)
            && call
                .env
                .iter()
                .all(|(name, value)| is_harmless_variable(name, value));

        // A filter passes on what it is given, in some form.
        let input = call
            .stdin
            .as_ref()
            .map(|input| input.taint.clone())
            .unwrap_or_default();
        let passes_on = input == Taint::Downloaded || is_filter;
        self.described.output = self
            .output
            .unwrap_or_else(|| Value::data().tainted(if passes_on { input } else { Taint::None }));
        self.described
    }
}
