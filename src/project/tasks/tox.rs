//! The environments of `tox.ini`. The one that the others inherit from is called `testenv`.

use anyhow::Result;

use super::{Action, Command, LineFinder, TaskRunner, Tasks, logical_lines, shell_variable};
use crate::base::documents::{self, entries, plain};

pub static RUNNER: TaskRunner = TaskRunner {
    programs: &["tox"],
    file_names: &["tox.ini"],
    parse,
};

const BASE: &str = "testenv";

fn parse(path: &str, text: &str) -> Result<Tasks> {
    let sections = documents::ini(text)?;
    let mut lines = LineFinder::new(text);
    let mut tasks = Tasks {
        default: vec![BASE.to_owned()],
        ..Tasks::default()
    };
    for (header, section) in entries(&sections) {
        let Some(name) = header.strip_prefix(BASE) else {
            continue;
        };
        let name = name.strip_prefix(':').unwrap_or(BASE);
        lines.advance_to(&format!("[{header}]"));
        if section["commands"].is_null() {
            tasks.add(name, [Action::Call(BASE.to_owned())]);
        }
        let is_excused = plain(&section["ignore_outcome"]).eq_ignore_ascii_case("true");
        for (_, written) in logical_lines(plain(&section["commands"]).trim()) {
            let line = lines.advance_to(written.split("  ").next().unwrap_or_default());
            let mut command =
                Command::of_recipe(&substitute(without_factors(&written)), path, line);
            command.ignores_failure |= is_excused;
            tasks.add(name, [Action::Run(command)]);
        }
    }
    Ok(tasks)
}

/// `py39: pytest` runs only in the environments with that factor.
fn without_factors(line: &str) -> &str {
    match line.split_once(": ") {
        Some((factors, command)) if !factors.contains(' ') => command,
        _ => line,
    }
}

/// Fills in each `{…}` as it is when tox is given no arguments.
fn substitute(command: &str) -> String {
    let mut pieces = command.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (reference, rest) = piece.split_once('}').unwrap_or(("", piece));
        match reference.split_once(':').unwrap_or((reference, "")) {
            ("posargs", default) => filled.push_str(default),
            ("envpython" | "env_python", _) => filled.push_str("python"),
            ("toxinidir" | "tox_root", _) => filled.push('.'),
            _ => filled.push_str(&shell_variable(reference)),
        }
        filled.push_str(rest);
    }
    filled
}
