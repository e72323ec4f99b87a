//! Gradle's test tasks, analysis plugins and coverage rules.

use anyhow::Result;

use super::extensions::JVM;
use super::maven::{class_patterns, percent};
use super::section::Section;
use super::{Bypass, Duty, Reader, Source, Tool};
use crate::project::formats::gradle::statements;

const SOURCES: &[Source] = &[
    Source::file("build.gradle"),
    Source::file("build.gradle.kts"),
];

pub static TESTS: Reader = Reader {
    name: "Gradle",
    duty: Duty::RunsTests,
    extensions: JVM,
    sources: SOURCES,
    read: tests,
};

pub static LINTS: Reader = Reader {
    name: "Gradle",
    duty: Duty::Lints,
    extensions: JVM,
    sources: SOURCES,
    read: lints,
};

pub static COVERAGE: Reader = Reader {
    name: "Gradle's coverage",
    duty: Duty::MeasuresCoverage,
    extensions: JVM,
    sources: SOURCES,
    read: coverage,
};

/// The usual task, and the type of every test task.
const TEST_TASKS: &[&str] = &["test", "Test"];
/// A new task of the type `Test` takes nothing from the others, and a source set is no task.
const OTHER_BLOCKS: &[&str] = &[
    "register",
    "registering",
    "create",
    "task",
    "sourceSets",
    "dependencies",
    "if",
];
const ANALYSERS: &[&str] = &[
    "checkstyle",
    "detekt",
    "ktlint",
    "lint",
    "lintOptions",
    "pmd",
    "spotbugs",
];

fn tests(section: &Section, tool: &mut Tool) -> Result<()> {
    for statement in statements(section.path, section.text)? {
        if !statement.is_within(TEST_TASKS) || statement.is_within(OTHER_BLOCKS) {
            continue;
        }
        let name = statement.name.as_str();
        match name {
            "enabled" | "isEnabled" | "setEnabled" => {
                tool.bypass_if(
                    "enabled = false",
                    Bypass::SwitchesOff,
                    statement.is_given("false"),
                );
            }
            "ignoreFailures" | "setIgnoreFailures" => {
                tool.bypass_if(
                    "ignoreFailures",
                    Bypass::IgnoresFailures,
                    statement.is_given("true"),
                );
            }
            "onlyIf" => tool.bypass_if(name, Bypass::Filters, true),
            "exclude" => tool
                .files
                .exclude(class_patterns(section.folder(), &statement.values)),
            "include"
            | "includeTestsMatching"
            | "excludeTestsMatching"
            | "includeTags"
            | "excludeTags"
            | "includeCategories"
            | "excludeCategories" => {
                tool.filter_by(name, statement.values);
            }
            _ => {}
        }
    }
    Ok(())
}

fn lints(section: &Section, tool: &mut Tool) -> Result<()> {
    for statement in statements(section.path, section.text)? {
        let is_on = statement.is_given("true");
        let analyser = ANALYSERS.iter().find(|name| statement.is_within(&[name]));
        match (statement.name.as_str(), analyser) {
            ("allWarningsAsErrors" | "warningsAsErrors", _) => {
                tool.demand_if("warnings as errors", !statement.is_given("false"));
            }
            ("ignoreFailures" | "isIgnoreFailures", Some(name)) => tool.exempt_if(name, is_on),
            ("abortOnError", Some(name)) => tool.exempt_if(name, statement.is_given("false")),
            _ => tool.demand_if("warnings as errors", statement.is_given("-Werror")),
        }
    }
    Ok(())
}

fn coverage(section: &Section, tool: &mut Tool) -> Result<()> {
    let mut counter = "INSTRUCTION".to_owned();
    for statement in statements(section.path, section.text)? {
        let Some(value) = statement.values.first() else {
            continue;
        };
        match statement.name.as_str() {
            "counter" => counter.clone_from(value),
            "minimum" if statement.is_within(&["limit"]) => {
                tool.floors
                    .extend(percent(value).map(|floor| (counter.clone(), floor)));
            }
            "minBound" | "minValue" => {
                tool.set_floor(super::coverage::LINES, &value.as_str().into())
            }
            _ => {}
        }
    }
    Ok(())
}
