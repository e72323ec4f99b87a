//! Database clients and migration tools: the uses that drop data.

use super::{Model, Options};
use crate::shell::effect::Deed;

pub fn model(model: &mut Model) -> bool {
    let options = Options::parse(model.args(), &[]);
    let has = |words: &[&str]| model.args().iter().any(|arg| words.contains(&arg.as_str()));
    let drops = match model.program() {
        "sqlite3" | "duckdb" if has(&[":memory:"]) => false,
        "psql" | "pgcli" | "mysql" | "mariadb" | "sqlite3" | "duckdb" | "sqlcmd"
        | "clickhouse-client" | "cqlsh" => drops_in_sql(model),
        "mongo" | "mongosh" => ["dropdatabase(", ".drop(", "deletemany({})", "remove({})"]
            .iter()
            .any(|call| statements(model).replace(' ', "").contains(call)),
        "redis-cli" | "valkey-cli" => statements(model)
            .split_whitespace()
            .any(|word| matches!(word, "flushall" | "flushdb")),
        "dropdb" => true,
        "mysqladmin" => has(&["drop"]),
        "pg_restore" => options.has(&["-c", "--clean"]),
        "prisma" if has(&["migrate"]) && has(&["deploy"]) && !options.is_rehearsal() => {
            model.does(Deed::Deploy, "migrates a live database");
            false
        }
        "mongorestore" => options.has(&["--drop"]),
        "prisma" => has(&["reset", "--force-reset", "--accept-data-loss"]),
        "drizzle-kit" => has(&["drop"]) || has(&["push"]) && options.has(&["--force"]),
        "alembic" => has(&["downgrade"]) && has(&["base"]),
        "manage.py" | "django-admin" => {
            has(&["flush", "reset_db"]) || has(&["migrate"]) && has(&["zero"])
        }
        "flyway" | "liquibase" => has(&["clean", "dropAll", "drop-all"]),
        "sqlx" | "diesel" | "dbmate" | "goose" | "migrate" => has(&["reset", "drop"]),
        "rails" | "artisan" | "sequelize-cli" | "sequelize" | "typeorm" | "knex" => {
            options.operands.iter().any(|task| names_a_reset(task))
                || has(&["migrate:rollback"]) && options.has(&["--all"])
        }
        _ => return false,
    };
    if drops && !options.is_rehearsal() {
        model.does(Deed::DataLoss, "drops data from a database");
    }
    true
}

/// Whether a task's name, such as `db:reset`, has_word that it empties a database.
pub fn names_a_reset(task: &str) -> bool {
    let has_word = |words: &[&str]| {
        task.split([':', '-', '_', '.'])
            .any(|word| words.contains(&word))
    };
    let empties = has_word(&["db", "database", "migrate", "schema", "ecto", "prisma"])
        && has_word(&[
            "reset", "drop", "wipe", "fresh", "refresh", "purge", "nuke", "truncate",
        ]);
    empties && !has_word(&["test", "tests", "spec"])
        || matches!(task, "db:schema:load" | "db:migrate:undo:all")
}

/// Every argument and the input, in lower case, without an option that is attached as in `-e"DROP …"`.
fn statements(model: &Model) -> String {
    let texts = model.args().iter().chain(&model.call.stdin);
    let texts = texts.map(|text| {
        text.strip_prefix("-e")
            .or(text.strip_prefix("-c"))
            .unwrap_or(text)
            .to_lowercase()
    });
    texts.collect::<Vec<_>>().join(" ; ")
}

pub fn drops_in_sql(model: &Model) -> bool {
    let sql = statements(model);
    // Text between quotes is data, not a statement.
    let code: String = sql.split('\'').step_by(2).collect();
    code.split(';').any(|statement| {
        let words: Vec<&str> = statement
            .split(|c: char| c.is_whitespace() || c == '=')
            .filter(|word| !word.is_empty())
            .collect();
        let has_pair = |first: &str, second: &[&str]| {
            words
                .windows(2)
                .any(|pair| pair[0] == first && second.contains(&pair[1]))
        };
        let changes_rows = has_pair("delete", &["from"])
            || words.first() == Some(&"update") && words.contains(&"set");
        has_pair(
            "drop",
            &["table", "database", "schema", "column", "keyspace", "owned"],
        ) || words.contains(&"truncate")
            || changes_rows && !words.contains(&"where")
    })
}
