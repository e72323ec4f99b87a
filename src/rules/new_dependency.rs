use std::collections::{HashMap, HashSet};

use super::listing::{self, Row};
use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::git::{ChangeSet, Entry};
use crate::project::manifests::{Dependency, Format};
use crate::rules::subject::Subject;
use crate::source::Role;

pub static RULE: Rule = Rule {
    id: "new-dependency",
    level: Level::Warn,
    finds: "dependencies that are added, changed, or taken from git or a URL",
    example: "```diff
--- requirements.txt
 flask==3.0.0
+reqeusts==2.32.0
```",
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
enum Novelty {
    Unregistered,
    Added,
    Changed,
    Unreadable,
}

struct Difference {
    novelty: Novelty,
    /// The dependency, or the manifest that could not be read.
    name: String,
    row: Row,
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, _) = subject else {
        return;
    };
    let mut differences = Vec::new();
    for file in &change.files {
        let is_edited = file.after.as_ref() != file.before.first() && !file.is_symlink;
        if let Some(format) = Format::of(&file.path).filter(|_| is_edited && !is_copy(&file.path)) {
            differences.extend(compare(change, file, format));
        }
    }
    differences.sort_by_key(|difference| difference.novelty);
    for group in sink.by_level(differences, |difference| &difference.row.path) {
        report(group, sink);
    }
}

fn report(differences: Vec<Difference>, sink: &mut Sink) {
    let groups = differences.chunk_by(|a, b| a.novelty == b.novelty);
    let clauses: Vec<String> = groups.map(summarise).collect();
    let message = format!("dependencies {}", clauses.join("; "));
    let rows: Vec<Row> = differences.into_iter().map(|it| it.row).collect();
    listing::draft(&rows, message, HELP)
        .into_iter()
        .for_each(|draft| sink.push(draft));
}

fn compare(change: &ChangeSet, file: &Entry, format: Format) -> Vec<Difference> {
    let Some(text) = change.after(file) else {
        return Vec::new();
    };
    let Ok(after) = format.dependencies(&text) else {
        return vec![Difference {
            novelty: Novelty::Unreadable,
            name: file.path.clone(),
            row: row(file, "does not parse, so it was not compared".to_owned()),
        }];
    };
    let before: Vec<Dependency> = file
        .before
        .iter()
        .filter_map(|blob| format.dependencies(&change.text(blob, &file.path)?).ok())
        .flatten()
        .collect();

    // A name can stand in several sections. The entry that is gone is the one that was changed.
    let kept: HashSet<&Dependency> = after.iter().collect();
    let mut predecessors: HashMap<&str, &Dependency> = HashMap::new();
    for old in &before {
        let chosen = predecessors.entry(&old.name).or_insert(old);
        if kept.contains(*chosen) && !kept.contains(old) {
            *chosen = old;
        }
    }
    let mut known: HashSet<&Dependency> = before.iter().collect();
    after
        .iter()
        .filter(|new| known.insert(new))
        .map(|new| describe(file, predecessors.get(new.name.as_str()).copied(), new))
        .collect()
}

fn describe(file: &Entry, old: Option<&Dependency>, new: &Dependency) -> Difference {
    let Dependency { name, source } = new;
    let (mut novelty, mut text) = match old {
        Some(old) => (
            Novelty::Changed,
            format!("changed {name} from {} to {source}", old.source),
        ),
        None => (Novelty::Added, format!("added {name} {source}")),
    };
    if new.is_unregistered() {
        novelty = Novelty::Unregistered;
        text.push_str(" (git or URL)");
    }
    Difference {
        novelty,
        name: name.clone(),
        row: row(file, text),
    }
}

fn row(file: &Entry, text: String) -> Row {
    Row {
        path: file.path.clone(),
        line: None,
        text,
    }
}

fn summarise(group: &[Difference]) -> String {
    let names = listing::names(group.iter().map(|difference| difference.name.as_str()));
    match group[0].novelty {
        Novelty::Unregistered => format!("from git or a URL: {names}"),
        Novelty::Added => format!("added: {names}"),
        Novelty::Changed => format!("changed: {names}"),
        Novelty::Unreadable => format!("not readable in {names}"),
    }
}

/// A fixture's or a vendored package's manifest installs nothing.
fn is_copy(path: &str) -> bool {
    Role::of(path) == Role::Generated
        || path
            .split('/')
            .any(|folder| folder.contains("fixture") || folder == "testdata")
}
