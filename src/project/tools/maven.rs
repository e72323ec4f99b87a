//! Maven's `pom.xml`. Its profiles are not read, since they are off unless they are asked for.

use anyhow::Result;
use serde_json::Value;

use super::extensions::JVM;
use super::section::{Section, is_on, literals};
use super::{Bypass, Duty, Reader, Source, Tool};
use crate::base::documents::{at, entries, items, plain};
use crate::project::selection::{Patterns, Syntax};

pub static TESTS: Reader = Reader {
    name: "Maven",
    duty: Duty::RunsTests,
    extensions: JVM,
    sources: &[Source::file("pom.xml")],
    read: tests,
};

pub static COVERAGE: Reader = Reader {
    name: "JaCoCo",
    duty: Duty::MeasuresCoverage,
    extensions: JVM,
    sources: &[Source::file("pom.xml")],
    read: coverage,
};

const SKIPS: &[&str] = &[
    "skipTests",
    "skipITs",
    "maven.test.skip",
    "maven.test.skip.exec",
];
const EXCUSES: &[&str] = &["testFailureIgnore", "maven.test.failure.ignore"];
const FILTERS: &[&str] = &["test", "groups", "excludedGroups"];
const DEFAULT_TESTS: [&str; 4] = ["**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"];

/// The configuration of a plugin and of each of its executions.
fn configurations<'a>(pom: &'a Value, artifact: &'a str) -> impl Iterator<Item = &'a Value> {
    [
        "build.pluginManagement.plugins.plugin",
        "build.plugins.plugin",
    ]
    .into_iter()
    .flat_map(|key| items(at(pom, key)))
    .filter(move |plugin| plugin["artifactId"] == artifact)
    .flat_map(|plugin| std::iter::once(plugin).chain(items(&plugin["executions"]["execution"])))
    .map(|holder| &holder["configuration"])
}

/// The value, or that of the property which it refers to.
fn resolved<'a>(pom: &'a Value, value: &'a Value) -> &'a Value {
    let name = value
        .as_str()
        .and_then(|it| it.strip_prefix("${")?.strip_suffix('}'));
    name.map_or(value, |name| &pom["properties"][name])
}

/// Patterns for classes, as patterns for their sources.
pub(super) fn class_patterns(
    folder: &str,
    classes: impl IntoIterator<Item = impl AsRef<str>>,
) -> Patterns {
    let globs = classes.into_iter().map(|class| {
        let name = class
            .as_ref()
            .trim_end_matches(".java")
            .trim_end_matches(".class");
        format!(
            "**/{}?(.*)",
            name.trim_end_matches(".*")
                .trim_start_matches("**/")
                .replace('.', "/")
        )
    });
    Patterns::new(folder, globs, Syntax::Glob)
}

fn tests(section: &Section, tool: &mut Tool) -> Result<()> {
    let pom = section.value;
    let surefire: Vec<&Value> = configurations(pom, "maven-surefire-plugin").collect();
    let failsafe = configurations(pom, "maven-failsafe-plugin");
    let properties = entries(&pom["properties"]).filter(|(key, _)| *key != "skip");
    for (key, value) in surefire
        .iter()
        .copied()
        .chain(failsafe)
        .flat_map(entries)
        .chain(properties)
    {
        let value = resolved(pom, value);
        match key.as_str() {
            name if SKIPS.contains(&name) || name == "skip" => {
                tool.bypass_if(name, Bypass::SwitchesOff, is_on(value));
            }
            name if EXCUSES.contains(&name) => {
                tool.bypass_if(name, Bypass::IgnoresFailures, is_on(value))
            }
            name if FILTERS.contains(&name) => tool.filter_by(name, literals(value)),
            _ => {}
        }
    }
    let listed = |key: &str| -> Vec<String> {
        surefire
            .iter()
            .flat_map(|it| literals(at(it, key)))
            .collect()
    };
    let mut included = listed("includes.include");
    if included.is_empty() {
        included.extend(DEFAULT_TESTS.map(String::from));
    }
    tool.files
        .include(class_patterns(section.folder(), included));
    // What one execution leaves out, another usually runs.
    if surefire.iter().filter(|it| it.is_object()).count() == 1 {
        tool.files
            .exclude(class_patterns(section.folder(), listed("excludes.exclude")));
    }
    Ok(())
}

fn coverage(section: &Section, tool: &mut Tool) -> Result<()> {
    let pom = section.value;
    tool.exempt_if("jacoco.skip", is_on(&pom["properties"]["jacoco.skip"]));
    for configuration in configurations(pom, "jacoco-maven-plugin") {
        let excluded = literals(at(configuration, "excludes.exclude"));
        tool.files
            .exclude(class_patterns(section.folder(), excluded));
        tool.exempt_if("haltOnFailure", configuration["haltOnFailure"] == "false");
        let rules = items(at(configuration, "rules.rule")).iter();
        for limit in rules.flat_map(|rule| items(at(rule, "limits.limit"))) {
            let counter = limit["counter"].as_str().unwrap_or("INSTRUCTION");
            tool.floors.extend(
                percent(&plain(resolved(pom, &limit["minimum"])))
                    .map(|it| (counter.to_owned(), it)),
            );
        }
    }
    Ok(())
}

/// JaCoCo takes a ratio such as `0.8`, or `80%`.
pub(super) fn percent(minimum: &str) -> Option<f64> {
    match minimum.strip_suffix('%') {
        Some(percent) => percent.parse().ok(),
        None => minimum
            .parse()
            .ok()
            .map(|ratio: f64| (ratio * 1e4).round() / 1e2),
    }
}
