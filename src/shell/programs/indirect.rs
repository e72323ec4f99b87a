//! What a call runs from a file or in another place. The models only name it, and the walk reads it.

use std::path::PathBuf;

use super::{Model, Options, interpreters, remote, shells, tasks};
use crate::base::paths;
use crate::shell::call::Call;
use crate::shell::value::{Taint, Value};

pub use super::remote::{Lifetime, Mount, Remote};
pub use super::tasks::Task;

pub enum Indirect {
    /// The call's first word is the file. Without a language, its `#!` line decides.
    File(Call, Option<Language>),
    Code {
        text: Value,
        extension: &'static str,
        args: Vec<Value>,
    },
    Task(Task),
    SqlFile(PathBuf),
    Remote(Remote),
    /// Text that is typed into a terminal of this machine.
    Keys(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Shell,
    /// With the ending that its files have.
    Code(&'static str),
}

impl Language {
    pub fn of_shebang(text: &str) -> Option<Self> {
        let line = text.lines().next()?.strip_prefix("#!")?;
        let mut programs = line.split_whitespace().map(paths::file_name);
        programs.find_map(|program| {
            let shell = shells::is_shell(program).then_some(Self::Shell);
            shell.or_else(|| interpreters::language_of(program))
        })
    }
}

#[rustfmt::skip]
const SQL_CLIENTS: &[&str] = &[
    "psql", "pgcli", "mysql", "mariadb", "sqlite3", "duckdb", "sqlcmd", "clickhouse-client",
    "cqlsh", "cockroach", "turso", "bq",
];
/// A client's own commands that run a file.
const INCLUDE_COMMANDS: &[&str] = &[".read ", "source ", "\\i ", "\\ir ", "\\. "];
/// Their wrappers only fetch and start the tool.
const BUILD_WRAPPERS: &[&str] = &["gradlew", "mvnw"];

impl Model<'_> {
    pub fn follows(&mut self, indirect: Indirect) {
        self.described.follows.push(indirect);
    }

    /// Runs the file that the first word names.
    pub fn runs_file(&mut self, words: &[Value], language: Option<Language>) {
        let (env, stdin) = (self.call.env.clone(), self.call.stdin.clone());
        let call = Call::new(words.to_vec(), self.cwd.clone(), env, stdin);
        self.follows(Indirect::File(call, language));
    }

    pub fn runs_code(&mut self, text: Value, extension: &'static str, args: Vec<Value>) {
        self.follows(Indirect::Code {
            text,
            extension,
            args,
        });
    }
}

/// Adds to what the program's own family found.
pub fn model(model: &mut Model) {
    let (call, program) = (model.call, model.program());
    if call.path.contains('/')
        && model.described.inner.is_empty()
        && !BUILD_WRAPPERS.contains(&program)
    {
        model.follows(Indirect::File(call.clone(), None));
    }
    match program {
        "manage.py" | "django-admin" => console(model, "shell", &["-c", "--command"], "py"),
        "artisan" => console(model, "tinker", &["--execute"], "php"),
        "rails" => rails_runner(model),
        "prisma" | "wrangler" if call.args.iter().any(|arg| arg.text == "execute") => {
            sql_files(model);
        }
        _ if SQL_CLIENTS.contains(&program) => sql_files(model),
        _ => {
            tasks::model(model);
            remote::model(model);
        }
    }
}

/// A framework's console, which takes code in an option or as its input.
fn console(model: &mut Model, verb: &str, code_options: &[&str], extension: &'static str) {
    let options = Options::parse(model.args(), code_options);
    let code = options.value(code_options).or(model.call.stdin.as_ref());
    if let Some(code) = code.filter(|_| options.word(0).starts_with(verb)) {
        model.runs_code(code.clone(), extension, Vec::new());
    }
}

fn rails_runner(model: &mut Model) {
    let options = Options::parse(model.args(), &["-e", "--environment"]);
    match (options.word(0), options.from(1)) {
        ("runner" | "r", words @ [file, ..]) if file.ends_with(".rb") => {
            model.runs_file(words, Some(Language::Code("rb")));
        }
        ("runner" | "r", [code, args @ ..]) => model.runs_code(code.clone(), "rb", args.to_vec()),
        _ => {}
    }
}

fn sql_files(model: &mut Model) {
    let file_options: &[&str] = match model.program() {
        "sqlcmd" => &["-i"],
        "sqlite3" | "duckdb" => &["-init", "-f"],
        "mysql" | "mariadb" => &[],
        _ => &["-f", "--file", "--queries-file"],
    };
    let options = Options::parse(model.args(), file_options);
    let mut names: Vec<Value> = options.values(file_options).cloned().collect();
    for text in model.args().iter().chain(&model.call.stdin) {
        let included = text.lines().filter_map(|line| {
            let mut commands = INCLUDE_COMMANDS.iter();
            commands.find_map(|command| line.trim().strip_prefix(command))
        });
        names.extend(included.map(|name| name.trim_matches([' ', ';', '\'', '"']).into()));
        if let Taint::SqlFiles(files) = &text.taint {
            let files = files.iter().cloned().map(Indirect::SqlFile);
            model.described.follows.extend(files);
        }
    }
    for name in &names {
        let file = model.folder(name).map(Indirect::SqlFile);
        model.described.follows.extend(file);
    }
}
