//! PHPUnit and PHPStan.

use anyhow::Result;
use serde_json::Value;

use super::extensions::PHP;
use super::section::{Section, is_on};
use super::{Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{at, entries, items, plain};
use crate::project::selection::{Patterns, Syntax};

const PHPUNIT_SOURCES: &[Source] = &[
    Source::file("phpunit.xml"),
    Source::file("phpunit.xml.dist"),
    Source::file("phpunit.dist.xml"),
];

pub static PHPUNIT: Reader = Reader {
    name: "PHPUnit",
    duty: Duty::RunsTests,
    extensions: PHP,
    sources: PHPUNIT_SOURCES,
    read: phpunit,
};

pub static COVERAGE: Reader = Reader {
    name: "PHPUnit's coverage",
    duty: Duty::MeasuresCoverage,
    extensions: PHP,
    sources: PHPUNIT_SOURCES,
    read: coverage,
};

pub static PHPSTAN: Reader = Reader {
    name: "PHPStan",
    duty: Duty::Lints,
    extensions: PHP,
    sources: &[
        Source::file("phpstan.neon"),
        Source::file("phpstan.neon.dist"),
        Source::file("phpstan.dist.neon"),
    ],
    read: phpstan,
};

const HIGHEST_LEVEL: i8 = 10;

/// The text of each element, with or without attributes.
fn texts(elements: &Value) -> impl Iterator<Item = String> {
    items(elements)
        .iter()
        .map(|it| plain(it.get("#text").unwrap_or(it)))
}

/// A `directory` with a `suffix` stands for the files in it that end so.
fn directories(elements: &Value) -> impl Iterator<Item = String> {
    let suffixes = items(elements).iter().map(|it| it["suffix"].as_str());
    texts(elements)
        .zip(suffixes)
        .map(|(folder, suffix)| match suffix {
            Some(suffix) if suffix != ".php" => {
                format!("{}/**/*{suffix}", folder.trim_end_matches('/'))
            }
            _ => folder,
        })
}

fn phpunit(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    let suites = items(
        config
            .get("testsuite")
            .unwrap_or(at(config, "testsuites.testsuite")),
    );
    let mut included = Vec::new();
    for suite in suites {
        included.extend(texts(&suite["directory"]).chain(texts(&suite["file"])));
    }
    // What one suite leaves out, another may name.
    let excluded = suites.iter().flat_map(|suite| texts(&suite["exclude"]));
    let excluded: Vec<String> = excluded.filter(|path| !included.contains(path)).collect();
    tool.files
        .exclude(Patterns::new(section.folder(), excluded, Syntax::Glob));
    tool.files
        .include(Patterns::new(section.folder(), included, Syntax::Glob));
    tool.filter_by("exclude group", texts(at(config, "groups.exclude.group")));
    tool.filter_by("include group", texts(at(config, "groups.include.group")));
    for (name, value) in entries(config).filter(|(name, _)| name.starts_with("failOn")) {
        tool.demand_if(name, is_on(value));
    }
    Ok(())
}

fn coverage(section: &Section, tool: &mut Tool) -> Result<()> {
    let patterns = |list: &Value| {
        let paths = directories(&list["directory"]).chain(texts(&list["file"]));
        Patterns::new(section.folder(), paths, Syntax::Glob)
    };
    // The element has had three names.
    for key in ["source", "coverage", "filter.whitelist"] {
        let holder = at(section.value, key);
        tool.files
            .include(patterns(holder.get("include").unwrap_or(holder)));
        tool.files.exclude(patterns(&holder["exclude"]));
    }
    Ok(())
}

/// NEON is close to YAML, but allows tabs and bare patterns, so only the level's line is read.
fn phpstan(section: &Section, tool: &mut Tool) -> Result<()> {
    let mut lines = section.text.lines();
    let level = lines.find_map(|line| {
        line.trim()
            .strip_prefix("level:")?
            .split_whitespace()
            .next()
    });
    if let Some(level) = level {
        tool.set("level", Strictness(level.parse().unwrap_or(HIGHEST_LEVEL)));
    }
    Ok(())
}
