//! SQL that reaches a database from a file or from code. The models of the clients judge its text.

use std::path::PathBuf;

use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::origin::Medium;
use crate::shell::programs;
use crate::shell::value::{Taint, Value};
use crate::shell::walk::Walk;
use crate::shell::workspace::Mode;

/// Notes that `content` is that of the SQL files which the effects read.
pub fn mark_sql_files(content: &mut Value, effects: &[Effect]) {
    let read = effects.iter().filter_map(|effect| match effect {
        Effect::File(access) if access.mode == Mode::Read => access.path(),
        _ => None,
    });
    let is_sql = |path: &&PathBuf| path.extension().is_some_and(|it| it == "sql");
    let files: Vec<PathBuf> = read.filter(is_sql).cloned().collect();
    if !files.is_empty() && content.known().is_none() && content.taint == Taint::None {
        content.taint = Taint::SqlFiles(files.into());
    }
}

impl Walk<'_> {
    pub(super) fn run_sql_file(&mut self, call: &Call, path: PathBuf) {
        // In a container, only what is piped in comes from this machine.
        let is_piped = call
            .stdin
            .iter()
            .any(|it| matches!(it.taint, Taint::SqlFiles(_)));
        let is_here = is_piped || !self.is_remote();
        let Some(file) = is_here.then(|| self.read_script(path)).flatten() else {
            return;
        };
        let sql = Value::from(&file.text);
        // The client's own arguments may show that the database is a scratch one.
        let drops = if matches!(
            call.program.as_str(),
            "psql" | "mysql" | "sqlite3" | "duckdb"
        ) {
            self.loses_data(&Call {
                stdin: Some(sql),
                ..call.clone()
            })
        } else {
            self.drops_data(sql)
        };
        if drops {
            self.enter(call, Some(file), Medium::Code, |walk| {
                walk.record_deed(
                    Deed::DataLoss,
                    "this runs SQL that drops data from a database",
                );
            });
        }
    }

    pub(super) fn drops_data(&self, sql: Value) -> bool {
        self.loses_data(&Call::new(vec!["psql".into()], None, Vec::new(), Some(sql)))
    }

    fn loses_data(&self, client: &Call) -> bool {
        let effects = programs::describe(client, self.workspace, &self.earlier).effects;
        effects
            .iter()
            .any(|effect| matches!(effect, Effect::Deed(Deed::DataLoss, _)))
    }
}
