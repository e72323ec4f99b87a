//! The files and lines that a failed check's output names.

use std::path::{Component, Path};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::paths;
use crate::secrets::Scanner;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Location {
    pub path: String,
    pub line: usize,
    /// What a compiler says is wrong there.
    pub error: Option<String>,
}

/// `path:12`, `path(12,5)`, `path:[12,5]` and Python's `"path", line 12`.
static PLACE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"File "([^"]+)", line ([0-9]+)|([^ \t"'`(:<>=\[]+\.[A-Za-z][A-Za-z0-9]*)(?::\[?|\()([0-9]+)"#).ok()
});

const FOREIGN_FOLDERS: [&str; 6] = [
    "node_modules",
    "site-packages",
    ".venv",
    "vendor",
    "target",
    ".git",
];

/// The project's own places in `output`, those beside a word of failure first.
pub fn find(output: &str, root: &Path, dir: &str) -> Vec<Location> {
    let Some(pattern) = PLACE.as_ref() else {
        return Vec::new();
    };
    let mut found: Vec<(u8, Location)> = Vec::new();
    let mut previous = String::new();
    for line in output.lines() {
        let lowered = line.to_lowercase();
        for captures in pattern.captures_iter(line) {
            let (place, [path, number]) = captures.extract();
            let error = line
                .trim_start()
                .strip_prefix(place)
                .and_then(compiler_error);
            if let (Some(path), Ok(line @ 1..)) = (in_project(path, root, dir), number.parse()) {
                found.push((
                    rank(&lowered, &previous),
                    Location {
                        path,
                        line,
                        error: error.clone(),
                    },
                ));
            }
        }
        previous = lowered;
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, location)| location).collect()
}

/// The message in what follows a place: `,5): error TS2322: …`, `:5 - error …` or `:5: error: …`.
fn compiler_error(rest: &str) -> Option<String> {
    let message = rest
        .trim_start_matches(|c: char| c.is_ascii_digit() || ",:) -".contains(c))
        .strip_prefix("error")?;
    message.starts_with([' ', ':']).then(|| {
        Scanner::default()
            .redact(message.trim_start_matches([' ', ':']))
            .shorten(300)
            .into()
    })
}

/// Compilers put the place on the line after the message, so that line counts too.
fn rank(line: &str, previous: &str) -> u8 {
    let blames = |text: &str| {
        ["error", "fail", "panicked", "assert", "❯"]
            .iter()
            .any(|word| text.contains(word))
    };
    if line.contains("warning") || previous.starts_with("warning") && !blames(line) {
        2
    } else {
        u8::from(!blames(line) && !blames(previous))
    }
}

/// The path from the repository's root, if it is a file of the project.
pub fn in_project(named: &str, root: &Path, dir: &str) -> Option<String> {
    let named = Path::new(named.trim_start_matches("//"));
    let candidates = [
        root.join(dir).join(named),
        root.join(named),
        Path::new("/").join(named),
    ];
    let file = candidates
        .iter()
        .find(|path| path.is_file())?
        .canonicalize()
        .ok()?;
    let relative = file.strip_prefix(root.canonicalize().ok()?).ok()?;
    relative
        .components()
        .try_fold(String::new(), |path, part| match part {
            Component::Normal(name) => name
                .to_str()
                .filter(|name| !FOREIGN_FOLDERS.contains(name))
                .map(|name| paths::join(&path, name)),
            _ => None,
        })
}
