//! Reads the coverage report that a check wrote: lcov, Cobertura, Go's or JaCoCo's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};

use super::{Job, locations};
use crate::base::{paths, text};
use crate::git::ChangeSet;

/// For each file, the lines that could run, and whether they did.
pub type Coverage = HashMap<String, BTreeMap<usize, bool>>;

/// When the report was last written, to tell a fresh one from one that an earlier run left.
pub fn written_at(job: &Job, root: &Path) -> Option<SystemTime> {
    root.join(&job.dir)
        .join(&job.check.coverage)
        .metadata()
        .and_then(|file| file.modified())
        .ok()
}

/// Empty for a job that names no report.
pub fn read(
    job: &Job,
    root: &Path,
    written_before: Option<SystemTime>,
    change: &ChangeSet,
) -> Result<Coverage> {
    let (name, mut coverage) = (&job.check.coverage, Coverage::new());
    if name.is_empty() {
        return Ok(coverage);
    }
    let written = written_at(job, root);
    ensure!(
        written.is_some() && written != written_before,
        "check `{}` did not write its coverage report {name}",
        job.name()
    );
    let report = text::read(&root.join(&job.dir).join(name))
        .with_context(|| format!("cannot read {name}"))?;
    let is_go = report.starts_with("mode: ");
    let files = if is_go {
        go_profile(&report)
    } else if report.trim_start().starts_with('<') {
        xml(&report, &paths::join(&job.dir, name), change)
            .with_context(|| format!("{name} is not valid XML"))?
    } else {
        lcov(&report)
    };
    for Measured {
        candidates,
        mut lines,
    } in files
    {
        let mut found = candidates
            .iter()
            .filter_map(|named| locations::in_project(named, root, &job.dir));
        let Some(path) = found.next() else {
            continue;
        };
        if is_go {
            lines = lines_of_statements(&lines, &text::read(&root.join(&path))?);
        }
        let known = coverage.entry(path).or_default();
        for Lines { first, ran, .. } in lines {
            *known.entry(first).or_default() |= ran;
        }
    }
    ensure!(
        !coverage.is_empty(),
        "{name} is not an lcov, Cobertura, Go or JaCoCo report on any file of this project"
    );
    Ok(coverage)
}

/// A line has run if any check ran it.
pub fn merge(all: &mut Coverage, more: &Coverage) {
    for (path, lines) in more {
        let known = all.entry(path.clone()).or_default();
        for (line, ran) in lines {
            *known.entry(*line).or_default() |= ran;
        }
    }
}

struct Measured {
    /// The paths that the file may have, likeliest first.
    candidates: Vec<String>,
    lines: Vec<Lines>,
}

/// Only Go's span more than one line.
struct Lines {
    first: usize,
    last: usize,
    ran: bool,
}

impl Lines {
    fn one(number: &str, hits: &str) -> Option<Self> {
        let line = number.parse().ok()?;
        Some(Self {
            first: line,
            last: line,
            ran: hits.trim() != "0",
        })
    }
}

fn lcov(report: &str) -> Vec<Measured> {
    let mut files: Vec<Measured> = Vec::new();
    for record in report.lines() {
        if let Some(path) = record.strip_prefix("SF:") {
            files.push(Measured {
                candidates: vec![path.to_owned()],
                lines: Vec::new(),
            });
        } else if let (Some(counts), Some(file)) = (record.strip_prefix("DA:"), files.last_mut()) {
            let mut fields = counts.split(',');
            file.lines.extend(
                fields
                    .next()
                    .zip(fields.next())
                    .and_then(|(line, hits)| Lines::one(line, hits)),
            );
        }
    }
    files
}

/// A file is named by its import path, which ends in its path in the module.
fn go_profile(report: &str) -> Vec<Measured> {
    let mut blocks: BTreeMap<&str, Vec<Lines>> = BTreeMap::new();
    for (file, block) in report.lines().filter_map(go_block) {
        blocks.entry(file).or_default().push(block);
    }
    let files = blocks.into_iter().map(|(file, lines)| {
        let endings = std::iter::successors(Some(file), |path| Some(path.split_once('/')?.1));
        Measured {
            candidates: endings.map(String::from).collect(),
            lines,
        }
    });
    files.collect()
}

/// `example.com/shop/cart.go:3.24,5.2 STATEMENTS COUNT`
fn go_block(record: &str) -> Option<(&str, Lines)> {
    let (file, rest) = record.rsplit_once(':')?;
    let [first, _, last, _, statements, count] =
        rest.split(['.', ',', ' ']).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let block = Lines {
        last: last.parse().ok()?,
        ..Lines::one(first, count)?
    };
    (statements != "0").then_some((file, block))
}

/// A block also spans blank lines, comments and its closing brace.
fn lines_of_statements(blocks: &[Lines], source: &str) -> Vec<Lines> {
    let is_code =
        |line: &str| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("//");
    let has_code: Vec<bool> = source.lines().map(is_code).collect();
    let mut lines = Vec::new();
    for block in blocks {
        let numbers =
            (block.first.max(1)..=block.last.min(has_code.len())).filter(|line| has_code[line - 1]);
        lines.extend(numbers.map(|line| Lines {
            first: line,
            last: line,
            ran: block.ran,
        }));
    }
    lines
}

fn xml(report: &str, report_path: &str, change: &ChangeSet) -> Result<Vec<Measured>> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = Document::parse_with_options(report, options)?;
    Ok(if document.root_element().has_tag_name("report") {
        jacoco(&document, report_path, change)
    } else {
        cobertura(&document)
    })
}

fn cobertura(document: &Document) -> Vec<Measured> {
    let named = |tag| {
        document
            .descendants()
            .filter(move |node| node.has_tag_name(tag))
    };
    let sources: Vec<&str> = named("source")
        .filter_map(|source| source.text())
        .map(str::trim)
        .collect();
    let files = named("class").filter_map(|class| {
        let name = class.attribute("filename")?;
        let candidates = sources.iter().map(|source| format!("{source}/{name}"));
        Some(Measured {
            candidates: candidates.chain([name.to_owned()]).collect(),
            lines: lines_below(class, "number", "hits"),
        })
    });
    files.collect()
}

/// JaCoCo names a file by its package, and does not say under which source folder.
fn jacoco(document: &Document, report_path: &str, change: &ChangeSet) -> Vec<Measured> {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for file in change.head_files() {
        by_name
            .entry(paths::file_name(&file.path))
            .or_default()
            .push(&file.path);
    }
    let sources = document
        .descendants()
        .filter(|node| node.has_tag_name("sourcefile"));
    let files = sources.filter_map(|source| {
        let name = source.attribute("name")?;
        let ending = format!(
            "/{}",
            paths::join(source.parent()?.attribute("name")?, name)
        );
        let mut candidates = by_name.get(name)?.clone();
        // Kotlin's folders need not follow its packages.
        if candidates.len() > 1 {
            candidates.retain(|path| format!("/{path}").ends_with(&ending));
        }
        // Of two modules with such a file, the report's own is meant.
        let shared = |path: &str| {
            path.split('/')
                .zip(report_path.split('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        candidates.sort_by_key(|path| std::cmp::Reverse(shared(path)));
        Some(Measured {
            candidates: candidates.into_iter().map(String::from).collect(),
            lines: lines_below(source, "nr", "ci"),
        })
    });
    files.collect()
}

fn lines_below(file: Node, number: &str, hits: &str) -> Vec<Lines> {
    let lines = file.descendants();
    lines
        .filter_map(|line| Lines::one(line.attribute(number)?, line.attribute(hits)?))
        .collect()
}
