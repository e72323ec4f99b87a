//! Tools for databases, clouds and other services: statements, deletions, deploys and text that others will read.

use super::name::{Name, Verb};
use super::request::Request;
use crate::shell::effect::{Deed, Effect};

#[rustfmt::skip]
const SQL_ARGUMENTS: &[&str] = &[
    "sql", "sql_query", "sql_statement", "sql_statements", "migration_sql", "statement", "statements",
];
#[rustfmt::skip]
const SQL_KEYWORDS: &[&str] = &[
    "select", "with", "insert", "update", "delete", "drop", "truncate", "alter", "create", "begin",
    "start", "set", "use", "do", "explain", "grant", "revoke", "lock", "pragma",
];
/// Things whose deletion is routine and loses no work.
#[rustfmt::skip]
const MINOR_OBJECTS: &[&str] = &[
    "comment", "label", "reaction", "assignee", "reviewer", "cache", "cookie", "breakpoint", "draft",
    "pending", "tab", "session", "todo", "memory", "observation", "relation", "entities", "node",
    "element", "layer", "shape", "object", "text", "paragraph", "cell", "cron", "reminder", "sandbox",
];
/// Things that hold data or serve users.
#[rustfmt::skip]
const MAJOR_OBJECTS: &[&str] = &[
    "database", "db", "table", "schema", "collection", "index", "bucket", "volume", "cluster",
    "instance", "project", "repository", "repo", "branch", "stack", "namespace", "queue", "topic",
    "s3", "helm", "backup", "snapshot",
];
const PUBLISHED_ARGUMENTS: &[&str] = &[
    "title",
    "body",
    "content",
    "text",
    "comment",
    "description",
    "message",
];

pub fn run_statements(request: &mut Request) {
    let (name, input) = (&request.name, request.input);
    // `EXPLAIN ANALYZE` runs the statement.
    if name.verb == Some(Verb::Inspect) && !input.is_true(&["analyze"]) {
        return;
    }
    let mut statements = input.texts(SQL_ARGUMENTS);
    if name.has(&["sql", "query", "execute", "migration"]) && !name.has(&["doc", "documentation"]) {
        let queries = input.texts(&["query", "queries"]).into_iter();
        statements.extend(queries.filter(|query| starts_like_sql(query)));
    }
    if !statements.is_empty() {
        // The first line break keeps a leading `--` comment from being read as an option.
        let sql = format!("\n{}", statements.join("\n;\n"));
        let words = ["psql", "-c", &sql];
        request.does_if_like(&words, Deed::DataLoss, "drops data from a database");
    }
}

/// A `query` may as well be a question in words.
fn starts_like_sql(query: &str) -> bool {
    let query = query.trim_start();
    let first = query.split(|c: char| !c.is_alphabetic()).next();
    query.starts_with("--")
        || query.starts_with("/*")
        || SQL_KEYWORDS.contains(&first.unwrap_or_default().to_lowercase().as_str())
}

pub fn model(request: &mut Request) {
    let (name, input) = (&request.name, request.input);
    // One tool may do several jobs, of which an argument picks one.
    let job = input
        .text(&["method", "action", "operation"])
        .map(Name::new);
    let job_deletes = job.is_some_and(|job| job.verb == Some(Verb::Delete) && !is_minor(&job));
    match name.verb {
        Some(Verb::Inspect) => {}
        Some(Verb::Read) if names_a_credential(name) => {
            request.does(Deed::PrintsSecret, "prints a stored credential")
        }
        Some(Verb::Read) => {}
        Some(Verb::Clear) if name.has(&["pause"]) && name.has(MAJOR_OBJECTS) => {
            request.does(Deed::Deploy, "takes a live service down")
        }
        Some(Verb::Clear)
            if name.has(MAJOR_OBJECTS)
                && !name.has(MINOR_OBJECTS)
                && !name.has(&["item", "member"]) =>
        {
            request.does(Deed::DataLoss, "deletes data in a service")
        }
        verb if (verb == Some(Verb::Delete) || job_deletes) && !is_minor(name) => {
            request.does(Deed::DataLoss, "deletes data in a service")
        }
        Some(Verb::Deploy) if !name.has(&["message", "event", "diagnostic", "status", "log"]) => {
            request.does(Deed::Deploy, "deploys or publishes")
        }
        Some(Verb::Write | Verb::Run) if name.ends_with("deployment") => {
            request.does(Deed::Deploy, "starts a deployment")
        }
        // A database's branch is merged into production.
        None if name.ends_with("merge_branch") && input.has(&["branch_id"]) => {
            request.does(Deed::Deploy, "migrates a live database")
        }
        Some(Verb::Write) => {
            let text = input.texts(PUBLISHED_ARGUMENTS).join("\n");
            request.effects.push(Effect::Upload { path: None, text });
        }
        _ => {}
    }
}

fn is_minor(name: &Name) -> bool {
    name.has(MINOR_OBJECTS) && !name.has(&["s3", "bucket", "cluster"])
}

fn names_a_credential(name: &Name) -> bool {
    [
        "secret",
        "secret_value",
        "secret_version",
        "password",
        "credentials",
    ]
    .iter()
    .any(|ending| name.ends_with(ending))
}
