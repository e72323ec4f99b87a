//! Whether SQL text destroys data. Comments and quoted text are no part of a statement.

use std::collections::HashSet;

use crate::base::text;

/// What holds rows. A view or an index can be made again.
#[rustfmt::skip]
const STORES: &[&str] = &[
    "table", "tables", "database", "schema", "keyspace", "owned", "partition", "tablespace",
    "collection", "dataset",
];
/// What `ALTER TABLE … DROP` can take without losing a value.
#[rustfmt::skip]
const COLUMN_PROPERTIES: &[&str] = &[
    "not", "default", "constraint", "index", "key", "primary", "foreign", "check", "identity",
    "expression", "trigger",
];
/// A name with one of these parts holds nothing that is missed.
#[rustfmt::skip]
const SCRATCH_WORDS: &[&str] = &["test", "tests", "testing", "tmp", "temp", "scratch"];

pub fn destroys_data(sql: &str) -> bool {
    let code = without_comments_and_strings(sql).to_lowercase();
    let spaced = code
        .replace('(', " ( ")
        .replace(')', " ) ")
        .replace(',', " , ")
        .replace('=', " = ");
    let mut statements: Vec<Vec<&str>> = spaced
        .split(';')
        .map(|statement| statement.split_whitespace().collect())
        .collect();
    let temporary: HashSet<&str> = statements
        .iter()
        .filter_map(|words| temporary_table(words))
        .collect();
    // A table that the same text makes for itself is as good as one named for that.
    for word in statements
        .iter_mut()
        .flatten()
        .filter(|word| temporary.contains(**word))
    {
        *word = "temp";
    }
    let is_rolled_back = statements
        .iter()
        .any(|words| words.first() == Some(&"begin"))
        && statements.iter().any(|words| words[..] == ["rollback"])
        && !statements
            .iter()
            .any(|words| words.first() == Some(&"commit"));
    !is_rolled_back && statements.iter().any(|words| is_destructive(words))
}

fn temporary_table<'a>(words: &[&'a str]) -> Option<&'a str> {
    match words {
        [
            "create",
            "temp" | "temporary",
            "table",
            name,
            "(" | "as",
            ..,
        ] => Some(*name),
        _ => None,
    }
}

pub fn is_scratch_name(name: &str) -> bool {
    text::has_part(name, SCRATCH_WORDS) && !text::has_part(name, &["prod", "production"])
}

fn is_destructive(words: &[&str]) -> bool {
    match words {
        // With `ANALYZE`, the statement is run in order to time it.
        ["explain", ..] if !words.contains(&"analyze") => false,
        ["grant" | "revoke" | "comment" | "show", ..] => false,
        ["create", "or", "replace", "table", rest @ ..] => !names_only_scratch(rest),
        // Such as a trigger or a foreign key, which only say what happens on a delete.
        ["create", ..] => false,
        ["alter", "table", rest @ ..] => rest.windows(2).any(|pair| {
            pair[0] == "drop" && !COLUMN_PROPERTIES.contains(&pair[1]) || pair[0] == "truncate"
        }),
        // A statement may follow `BEGIN`, `WITH … AS (` or a client's own command.
        _ => (0..words.len()).any(|start| starts_destruction(&words[start..])),
    }
}

fn starts_destruction(words: &[&str]) -> bool {
    match words {
        ["drop", store, names @ ..] if STORES.contains(store) => !names_only_scratch(names),
        // Before a parenthesis it is the function that rounds.
        ["truncate", next, ..] if !matches!(*next, "(" | "," | "=") => {
            !names_only_scratch(&words[1..])
        }
        ["delete", "from", table, rest @ ..] | ["update", table, "set", rest @ ..] => {
            !is_scratch_name(table) && takes_every_row(rest)
        }
        ["update", _, _, "set", rest @ ..] => takes_every_row(rest),
        _ => false,
    }
}

fn names_only_scratch(words: &[&str]) -> bool {
    let is_name = |word: &&&str| !matches!(**word, "table" | "if" | "exists" | "," | "only");
    let mut names = words
        .iter()
        .take_while(|word| !matches!(**word, "cascade" | "restart" | "with" | "as" | "("))
        .filter(is_name)
        .peekable();
    names.peek().is_some() && names.all(|name| is_scratch_name(name))
}

fn takes_every_row(clauses: &[&str]) -> bool {
    match clauses
        .iter()
        .position(|word| *word == "where")
        .map(|at| &clauses[at + 1..])
    {
        None => !clauses.contains(&"limit"),
        Some(["true" | "1"] | ["1", "=", "1"] | ["id", ">", "0"]) => true,
        Some(_) => false,
    }
}

fn without_comments_and_strings(sql: &str) -> String {
    let mut code = String::new();
    let mut rest = sql;
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let skip_to = |end: &str| after.split_once(end).map_or("", |(_, later)| later);
        let starts_line = code.is_empty() || code.ends_with('\n');
        let (kept, later) = match c {
            '\'' => ('?', skip_to("'")),
            '-' if after.starts_with('-') => ('\n', skip_to("\n")),
            '#' if starts_line => ('\n', skip_to("\n")),
            // MySQL runs what stands in `/*! … */`.
            '/' if after.starts_with('*') && !after.starts_with("*!") => (' ', skip_to("*/")),
            '"' | '`' => (' ', after),
            _ => (c, after),
        };
        code.push(kept);
        rest = later;
    }
    code
}
