//! find: which files its expression selects, and what it does to them.

use super::Model;
use super::wrappers::substitute;
use crate::shell::value::Value;
use crate::shell::workspace::{FileSet, Mode};

#[rustfmt::skip]
const VALUED_TESTS: &[&str] = &[
    "-path", "-ipath", "-wholename", "-regex", "-iregex", "-regextype", "-type", "-xtype", "-size",
    "-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum", "-mtime", "-mmin", "-atime",
    "-amin", "-ctime", "-cmin", "-newer", "-newermt", "-newerct", "-anewer", "-cnewer", "-samefile",
    "-lname", "-fstype", "-mindepth", "-printf",
];
#[rustfmt::skip]
const PLAIN_TESTS: &[&str] = &[
    "(", ")", "!", ",", "-not", "-a", "-and", "-o", "-or", "-print", "-print0", "-ls", "-prune",
    "-quit", "-empty", "-true", "-false", "-depth", "-xdev", "-mount", "-readable", "-writable",
    "-executable", "-nouser", "-nogroup", "-daystart", "-follow", "-noleaf",
];

pub fn model(model: &mut Model) -> bool {
    if !matches!(model.program(), "find" | "gfind") {
        return false;
    }
    let args = model.args();
    let args = &args[args
        .iter()
        .take_while(|arg| matches!(arg.as_str(), "-H" | "-L" | "-P" | "-E" | "-s" | "-x"))
        .count()..];
    let (roots, expression) = args.split_at(
        args.iter()
            .take_while(|arg| !arg.starts_with(['-', '(', '!']))
            .count(),
    );
    model.access_tree(roots, &FileSet::default(), Mode::List);
    model.only_reads_if(true);

    let mut selection = Selection::default();
    let (mut deletes, mut commands, mut formats) = (false, Vec::new(), false);
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        match &**word {
            "-delete" => (deletes, selection.has_acted) = (true, true),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                selection.has_acted = true;
                commands.push((
                    word.ends_with("dir"),
                    words
                        .by_ref()
                        .take_while(|word| !matches!(word.as_str(), ";" | "+"))
                        .cloned()
                        .collect::<Vec<_>>(),
                ));
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                model.access_all(words.next(), Mode::Write)
            }
            test if VALUED_TESTS.contains(&test)
                || matches!(test, "-name" | "-iname" | "-maxdepth") =>
            {
                formats |= test == "-printf";
                selection.test(test, words.next().map_or("", |value| value));
            }
            test if PLAIN_TESTS.contains(&test) => {
                formats |= test == "-ls";
                selection.test(test, "");
            }
            _ => model.veto(),
        }
    }
    let only_empty = selection.only_empty;
    let found = model.names_under(roots, selection.finish());
    if deletes && only_empty {
        model.veto();
    } else if deletes {
        model.access(&found, Mode::DeleteTree);
    }
    if commands.is_empty() {
        model.prints(if formats {
            Value::data()
        } else {
            found.clone()
        });
    }
    let cwd = model.cwd.clone();
    for (in_own_folder, command) in commands {
        model.cwd = cwd.clone().filter(|_| !in_own_folder);
        model.runs(&substitute(&command, "{}", &found));
    }
    true
}

/// Reads the expression as alternatives joined by `-o`. The result may include more than find
/// selects, never less.
#[derive(Default)]
struct Selection {
    set: FileSet,
    /// The names that the current alternative requires.
    required: Vec<String>,
    /// What the current alternative matches by name or path, in case it ends in `-prune`.
    matched: Vec<String>,
    unwanted_files: Vec<String>,
    unwanted_folders: Vec<String>,
    /// Tests that follow an action come too late to narrow it.
    has_acted: bool,
    prunes: bool,
    has_unnamed_alternative: bool,
    alternatives: usize,
    is_negated: bool,
    /// Inside a negated group nothing narrows the set.
    has_negated_group: bool,
    only_empty: bool,
}

impl Selection {
    fn test(&mut self, test: &str, value: &str) {
        let is_negated = std::mem::take(&mut self.is_negated);
        match (test, is_negated) {
            ("!" | "-not", _) => self.is_negated = !is_negated,
            ("(", true) => self.has_negated_group = true,
            ("-o" | "-or" | ",", _) => self.end_alternative(),
            ("-maxdepth", _) => self.set.max_depth = value.parse().ok(),
            _ if self.has_acted => {}
            ("-name" | "-iname", false) => {
                self.required.push(value.to_owned());
                self.matched.push(value.to_owned());
            }
            ("-name", true) => self.unwanted_files.push(value.to_owned()),
            ("-path", true) if value.ends_with('*') => {
                self.unwanted_folders.extend(folder_name(value))
            }
            ("-path", true) => self.unwanted_files.extend(folder_name(value)),
            ("-path", false) => {
                self.matched.extend(folder_name(value));
                self.set.is_narrowed = true;
            }
            ("-prune", _) => self.prunes = true,
            ("-print" | "-print0", _) => (self.prunes, self.has_acted) = (false, true),
            ("-empty", false) => self.only_empty = true,
            ("(" | ")" | "-type" | "-mindepth" | "-depth" | "-a" | "-and", _) => {}
            _ => self.set.is_narrowed = true,
        }
    }

    fn end_alternative(&mut self) {
        self.has_acted = false;
        let (required, matched) = (
            std::mem::take(&mut self.required),
            std::mem::take(&mut self.matched),
        );
        if std::mem::take(&mut self.prunes)
            && required
                .iter()
                .all(|name| !name.contains('*') && name != ".env")
        {
            self.set.excluded.extend(matched);
        } else {
            self.has_unnamed_alternative |= required.is_empty();
            self.set.names.extend(required);
            self.alternatives += 1;
        }
    }

    fn finish(mut self) -> FileSet {
        // With nothing after it, `-prune` only stops the descent into what it selects.
        self.prunes = false;
        self.end_alternative();
        if self.has_unnamed_alternative || self.has_negated_group {
            self.set.is_narrowed |= !self.set.names.is_empty();
            self.set.names.clear();
        }
        if self.alternatives == 1 && !self.has_negated_group {
            self.set.excluded_files = self.unwanted_files;
            self.set.excluded_folders = self.unwanted_folders;
        }
        FileSet {
            follows_links: true,
            ..self.set
        }
    }
}

/// The name in a path pattern such as `./dist/*` or `*/dist/*`. A longer path gives none,
/// because folders of the same name elsewhere would not match it.
fn folder_name(pattern: &str) -> Option<String> {
    let name = pattern
        .trim_end_matches('*')
        .trim_end_matches('/')
        .trim_start_matches("./");
    Some(
        name.trim_start_matches('*')
            .trim_start_matches('/')
            .to_owned(),
    )
    .filter(|name| !name.contains('/'))
}
