mod manifests;

use std::collections::{HashMap, HashSet};

use super::listing::{self, Row};
use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::source::layout::Role;
use manifests::Dependency;

pub static RULE: Rule = Rule {
    id: "new-dependency",
    level: Level::Warn,
    finds: "dependencies that are added, changed, or taken from git or a URL",
    page: "\
A dependency runs with the project's rights, and an agent can name one that does not exist or that \
imitates another. The rule lists, in one finding, what a change adds or alters in `package.json`, \
`pyproject.toml`, `Pipfile`, `requirements*.txt`, `Cargo.toml` and `go.mod`, overrides and replacements \
included. Those from git or a URL come first. Removals, moves between sections, the repository's own \
packages, Go's indirect requirements, lock files and tests' fixtures pass.

Check that each is the package that was meant, and that it is needed. Prefer a registry's release to a \
git or URL source.",
    check,
};

const HELP: &str = "A dependency runs with the project's rights. Check that each is the package that was meant, and \
                    that it is needed.";

/// In the order in which they deserve a look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Unregistered,
    Added,
    Changed,
    Unreadable,
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, _) = subject else {
        return;
    };
    let mut found: Vec<(Kind, String, Row)> = Vec::new();
    for file in change
        .files
        .iter()
        .filter(|file| file.after.as_ref() != file.before.first() && !file.is_symlink)
    {
        let Some(read) = manifests::reader(&file.path).filter(|_| !is_copy(&file.path)) else {
            continue;
        };
        let Some(text) = change.after(file) else {
            continue;
        };
        let row = |text| Row {
            path: file.path.clone(),
            line: None,
            text,
        };
        let Ok(now) = read(&text) else {
            found.push((
                Kind::Unreadable,
                file.path.clone(),
                row("does not parse, so it was not compared".to_owned()),
            ));
            continue;
        };
        let earlier = file
            .before
            .iter()
            .filter_map(|blob| read(&change.text(blob, &file.path)?).ok());
        let earlier: Vec<Dependency> = earlier.flatten().collect();
        let mut namesakes: HashMap<&str, Vec<&Dependency>> = HashMap::new();
        earlier
            .iter()
            .for_each(|old| namesakes.entry(&old.name).or_default().push(old));
        let (mut known, kept): (HashSet<&Dependency>, HashSet<&Dependency>) =
            (earlier.iter().collect(), now.iter().collect());
        for new in now.iter().filter(|new| known.insert(new)) {
            let old = namesakes
                .get(new.name.as_str())
                .into_iter()
                .flatten()
                .min_by_key(|old| kept.contains(**old));
            let (kind, text) = match old {
                Some(old) => (
                    Kind::Changed,
                    format!("changed {} from {} to {}", new.name, old.source, new.source),
                ),
                None => (Kind::Added, format!("added {} {}", new.name, new.source)),
            };
            let (kind, note) = if new.is_unregistered() {
                (Kind::Unregistered, " (git or URL)")
            } else {
                (kind, "")
            };
            found.push((kind, new.name.clone(), row(text + note)));
        }
    }
    found.sort_by_key(|(kind, ..)| *kind);
    let clauses = found.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let names = listing::names(group.iter().map(|(_, name, _)| name.as_str()));
        match group[0].0 {
            Kind::Unregistered => format!("from git or a URL: {names}"),
            Kind::Added => format!("added: {names}"),
            Kind::Changed => format!("changed: {names}"),
            Kind::Unreadable => format!("not readable in {names}"),
        }
    });
    let message = format!("dependencies {}", clauses.collect::<Vec<_>>().join("; "));
    let rows: Vec<Row> = found.into_iter().map(|(.., row)| row).collect();
    listing::draft(&rows, message, HELP)
        .into_iter()
        .for_each(|draft| sink.push(draft));
}

/// A fixture's or a vendored package's manifest installs nothing.
fn is_copy(path: &str) -> bool {
    Role::of(path) == Role::Generated
        || path
            .split('/')
            .any(|folder| folder.contains("fixture") || folder == "testdata")
}
