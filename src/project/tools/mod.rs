//! The settings of linters, type checkers, test runners and coverage tools, all in one shape.

mod cargo;
pub mod coverage;
mod dotnet;
mod eslint;
pub mod extensions;
mod golangci;
mod gradle;
mod javascript_runners;
mod maven;
mod php;
mod pytest;
mod python_linters;
mod ruby;
mod section;
mod tool;
mod typescript;

use anyhow::Result;
use serde_json::Value;

pub use tool::{Bypass, Check, Strictness, Tool};

use super::{ReadFile, formats};
use crate::base::documents::at;
use crate::base::{paths, wildcard};
use section::Section;

#[derive(Clone, Copy, PartialEq)]
pub enum Duty {
    /// Type checkers are among these.
    Lints,
    RunsTests,
    MeasuresCoverage,
}

/// How to find and read one tool's settings.
pub struct Reader {
    pub name: &'static str,
    pub duty: Duty,
    /// Those of the files that it works on.
    extensions: &'static [&'static str],
    sources: &'static [Source],
    read: fn(&Section, &mut Tool) -> Result<()>,
}

/// A place where a tool looks for its settings.
struct Source {
    /// It may have a `*`.
    file_name: &'static str,
    /// The dotted key of the tool's section, or empty for the whole file.
    key: &'static str,
}

impl Source {
    const fn file(file_name: &'static str) -> Self {
        Self::section(file_name, "")
    }

    const fn section(file_name: &'static str, key: &'static str) -> Self {
        Self { file_name, key }
    }

    fn is_at(&self, path: &str) -> bool {
        let name = paths::file_name(path);
        match self.file_name.split_once('*') {
            Some((start, _)) => name.starts_with(start) && wildcard::matches(self.file_name, name),
            None => name == self.file_name,
        }
    }
}

static READERS: &[&Reader] = &[
    &typescript::READER,
    &eslint::ESLINT,
    &eslint::IGNORE_FILE,
    &eslint::BIOME,
    &javascript_runners::JEST,
    &javascript_runners::VITEST,
    &javascript_runners::MOCHA,
    &javascript_runners::PLAYWRIGHT,
    &coverage::JEST,
    &coverage::VITEST,
    &coverage::NYC,
    &coverage::COVERAGE_PY,
    &coverage::CODECOV,
    &python_linters::MYPY,
    &python_linters::PYRIGHT,
    &python_linters::RUFF,
    &python_linters::FLAKE8,
    &python_linters::PYLINT,
    &pytest::PYTEST,
    &pytest::CONFTEST,
    &pytest::TOX,
    &cargo::LINTS,
    &cargo::TESTS,
    &cargo::NEXTEST,
    &golangci::READER,
    &maven::TESTS,
    &maven::COVERAGE,
    &gradle::TESTS,
    &gradle::LINTS,
    &gradle::COVERAGE,
    &ruby::RSPEC,
    &ruby::SPEC_HELPER,
    &ruby::SIMPLECOV,
    &ruby::RUBOCOP,
    &php::PHPUNIT,
    &php::COVERAGE,
    &php::PHPSTAN,
    &dotnet::TESTS,
    &dotnet::COMPILER,
];

fn readers<'a>(path: &'a str, duties: &'a [Duty]) -> impl Iterator<Item = &'static Reader> + 'a {
    READERS.iter().copied().filter(move |reader| {
        duties.contains(&reader.duty) && reader.sources.iter().any(|source| source.is_at(path))
    })
}

/// Whether a file of this name can hold settings for a tool with one of these duties.
pub fn is_settings_file(path: &str, duties: &[Duty]) -> bool {
    readers(path, duties).next().is_some()
}

/// The tools that a file has settings for. `read` gives the files that it extends.
pub fn parse(path: &str, text: &str, duties: &[Duty], read: ReadFile) -> Result<Vec<Tool>> {
    let mut document = formats::parse(path, text)?;
    let whole = document.clone();
    if !document.is_null() {
        document = formats::merged(&document);
    }
    let mut tools = Vec::new();
    for reader in readers(path, duties) {
        let mut sources = reader.sources.iter().filter(|source| source.is_at(path));
        let found = sources.find_map(|source| match source.key {
            "" => Some(&document),
            key => document
                .get(key)
                .or(Some(at(&document, key)))
                .filter(|it| !it.is_null()),
        });
        if let Some(value) = found {
            let section = Section {
                path,
                text,
                document: &whole,
                value,
                read,
            };
            tools.push(reader.tool(&section)?);
        }
    }
    Ok(tools)
}

impl Reader {
    fn tool(&'static self, section: &Section) -> Result<Tool> {
        let mut tool = Tool::new(self, section.path);
        (self.read)(section, &mut tool)?;
        Ok(tool)
    }
}

impl Tool {
    /// What the same tool does in the same place when it has no settings.
    pub fn defaults(&self) -> Self {
        let empty = Section {
            path: &self.path,
            text: "",
            document: &Value::Null,
            value: &Value::Null,
            read: &|_| None,
        };
        let defaults = self.reader.tool(&empty);
        defaults.unwrap_or_else(|_| Self::new(self.reader, &self.path))
    }
}
