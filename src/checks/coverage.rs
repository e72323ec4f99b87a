//! Reads the lcov or Cobertura report that a check wrote.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::{Job, locations};
use crate::base::text;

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

pub fn read(
    job: &Job,
    root: &Path,
    written_before: Option<SystemTime>,
    coverage: &mut Coverage,
) -> Result<()> {
    let name = &job.check.coverage;
    let written = written_at(job, root);
    ensure!(
        written.is_some() && written != written_before,
        "check `{}` did not write its coverage report {name}",
        job.name()
    );
    let report = text::read(&root.join(&job.dir).join(name))
        .with_context(|| format!("cannot read {name}"))?;
    let files = if report.trim_start().starts_with('<') {
        cobertura(&report).with_context(|| format!("{name} is not valid XML"))?
    } else {
        lcov(&report)
    };
    let mut found = 0;
    for (candidates, lines) in files {
        let Some(path) = candidates
            .iter()
            .find_map(|named| locations::in_project(named, root, &job.dir))
        else {
            continue;
        };
        let known = coverage.entry(path).or_default();
        lines
            .into_iter()
            .for_each(|(line, ran)| *known.entry(line).or_default() |= ran);
        found += 1;
    }
    ensure!(
        found > 0,
        "{name} is not an lcov or Cobertura report on any file of this project"
    );
    Ok(())
}

/// The paths that a file may have, and its lines.
type Measured = (Vec<String>, Vec<(usize, bool)>);

fn lcov(report: &str) -> Vec<Measured> {
    let mut files: Vec<Measured> = Vec::new();
    for record in report.lines() {
        if let Some(path) = record.strip_prefix("SF:") {
            files.push((vec![path.to_owned()], Vec::new()));
        } else if let (Some(counts), Some((_, lines))) =
            (record.strip_prefix("DA:"), files.last_mut())
        {
            let mut fields = counts.split(',');
            lines.extend(
                fields
                    .next()
                    .and_then(|line| Some((line.parse().ok()?, fields.next()?.trim() != "0"))),
            );
        }
    }
    files
}

fn cobertura(report: &str) -> Result<Vec<Measured>> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(report, options)?;
    let named = |tag: &'static str| {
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
        let lines = class.descendants().filter_map(|line| {
            Some((
                line.attribute("number")?.parse().ok()?,
                line.attribute("hits")? != "0",
            ))
        });
        let candidates = sources
            .iter()
            .map(|source| format!("{source}/{name}"))
            .chain([name.to_owned()]);
        Some((candidates.collect(), lines.collect()))
    });
    Ok(files.collect())
}
