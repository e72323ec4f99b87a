//! One finding for many small things, so that a reviewer gets a list and not a comment for each.

use super::Draft;
use crate::base::text::one_line;

const MAX_ROWS: usize = 40;

pub struct Row {
    pub path: String,
    pub line: Option<usize>,
    pub text: String,
}

/// The finding stands at the first row's file. `None` without rows.
pub fn draft(rows: &[Row], message: String, help: &str) -> Option<Draft> {
    let first = rows.first()?;
    let show = |Row { path, line, text }: &Row| match line {
        Some(line) => format!("{}:{line}: {text}", one_line(path)),
        None => format!("{}: {text}", one_line(path)),
    };
    let mut lines: Vec<String> = rows.iter().take(MAX_ROWS).map(show).collect();
    if rows.len() > MAX_ROWS {
        lines.push(format!("and {} more", rows.len() - MAX_ROWS));
    }
    Some(
        Draft::new(message, help)
            .path(&first.path)
            .excerpt(lines.join("\n")),
    )
}

/// The first few distinct names, as code.
pub fn names<'a>(all: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let mut seen = std::collections::HashSet::new();
    let distinct: Vec<String> = all
        .into_iter()
        .filter(|name| seen.insert(*name))
        .map(|name| format!("`{name}`"))
        .collect();
    let more = if distinct.len() > SHOWN {
        " and others"
    } else {
        ""
    };
    distinct[..distinct.len().min(SHOWN)].join(", ") + more
}
