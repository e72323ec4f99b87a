//! Database clients and migration tools: the uses that drop data.

use super::{Model, Options, sql};
use crate::base::paths;
use crate::shell::effect::Deed;
use crate::shell::value::Value;
use crate::shell::workspace::Zone;

pub fn model(model: &mut Model) -> bool {
    let options = Options::parse(model.args(), &[]);
    let has = |words: &[&str]| model.args().iter().any(|arg| words.contains(&arg.as_str()));
    let drops = match model.program() {
        "sqlite3" | "duckdb" if has(&[":memory:"]) => false,
        "psql" | "pgcli" | "mysql" | "mariadb" | "sqlite3" | "duckdb" | "sqlcmd"
        | "clickhouse-client" | "cqlsh" => drops_in_sql(model),
        "mongo" | "mongosh" => [
            "dropdatabase(",
            ".drop(",
            "deletemany({})",
            "deletemany()",
            "remove({})",
        ]
        .iter()
        .any(|call| statements(model).replace(' ', "").contains(call)),
        "redis-cli" | "valkey-cli" | "keydb-cli" => drops_keys(model),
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
    if drops && !options.is_rehearsal() && !is_throwaway_database(model) {
        model.does(Deed::DataLoss, "drops data from a database");
    }
    true
}

/// Whether a task's name, such as `db:reset`, says that it empties a database.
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
    let texts = texts.map(|text| without_option(text).to_lowercase());
    texts.collect::<Vec<_>>().join(" ; ")
}

/// Whether an argument or the input is SQL that destroys data.
pub fn drops_in_sql(model: &Model) -> bool {
    let mut texts = model.args().iter().chain(&model.call.stdin);
    texts.any(|text| sql::destroys_data(without_option(text)))
}

/// The value in `--command=…`, `-c…` or `-e…`, or else the whole word.
fn without_option(word: &str) -> &str {
    let long = word
        .split_once('=')
        .filter(|(name, _)| name.starts_with("--") && !name.contains(char::is_whitespace));
    long.map(|(_, value)| value)
        .or(word.strip_prefix("-e"))
        .or(word.strip_prefix("-c"))
        .unwrap_or(word)
}

/// Whether the command says that its database is one for tests, or a file in a temporary folder.
pub fn is_throwaway_database(model: &Model) -> bool {
    #[rustfmt::skip]
    const TARGET_OPTIONS: &[&str] = &[
        "-d", "-D", "--dbname", "--database", "--db", "--url", "--database-url", "--env",
        "--environment", "--settings",
    ];
    #[rustfmt::skip]
    const OTHER_VALUED_OPTIONS: &[&str] = &[
        "-c", "-e", "-f", "-h", "-p", "-P", "-u", "-U", "-v", "--command", "--execute", "--eval",
        "--file", "--host", "--port", "--user", "--username",
    ];
    let options = Options::parse(
        model.args(),
        &[TARGET_OPTIONS, OTHER_VALUED_OPTIONS].concat(),
    );
    let program = model.program();
    if matches!(program, "sqlite3" | "duckdb") {
        let file = options.operands.first().and_then(|name| model.folder(name));
        if file.is_some_and(|file| model.workspace.zone(&file) == Zone::Temp) {
            return true;
        }
    }
    let takes_name_first = matches!(
        program,
        "psql"
            | "pgcli"
            | "mysql"
            | "mariadb"
            | "dropdb"
            | "sqlite3"
            | "duckdb"
            | "mongo"
            | "mongosh"
    );
    let named = options
        .value(TARGET_OPTIONS)
        .or(options.operands.first().filter(|_| takes_name_first));
    // Rails takes its variables as operands too.
    let assigned = options
        .operands
        .iter()
        .filter_map(|word| word.split_once('='));
    let variables = model
        .call
        .env
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    let mut targets: Vec<&str> = variables
        .chain(assigned)
        .filter(|(name, _)| {
            // A client goes where it is told, whatever the application's environment is.
            let is_environment = name.ends_with("_ENV") && !takes_name_first;
            named.is_none()
                && (is_environment
                    || matches!(
                        *name,
                        "DATABASE_URL" | "PGDATABASE" | "DB_DATABASE" | "DB_NAME"
                    ))
        })
        .map(|(_, value)| value)
        .collect();
    targets.extend(named.map(Value::as_str));
    let is_scratch = |target: &&str| {
        sql::is_scratch_name(paths::file_name(target.split('?').next().unwrap_or(target)))
    };
    !targets.is_empty() && targets.iter().all(is_scratch)
}

/// Everything, or whichever keys a pattern or another command selects.
fn drops_keys(model: &Model) -> bool {
    let text = statements(model);
    let has_word = |words: &[&str]| {
        text.split(|c: char| !c.is_alphanumeric())
            .any(|word| words.contains(&word))
    };
    let takes_many =
        has_word(&["keys", "scan"]) || model.args().last().is_some_and(|key| key.text == "\0");
    text.split_whitespace()
        .any(|word| matches!(word, "flushall" | "flushdb"))
        || has_word(&["del", "unlink"]) && takes_many
}
