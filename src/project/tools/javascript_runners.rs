//! Jest, Vitest, Mocha and Playwright.

use anyhow::Result;
use serde_json::Value;

use super::extensions::JAVASCRIPT;
use super::section::{Section, is_off, is_on, literals, or_default, patterns_in};
use super::{Bypass, Duty, Reader, Source, Tool};
use crate::base::documents::items;
use crate::base::paths;
use crate::project::selection::{Patterns, Syntax};

pub(super) const JEST_SOURCES: &[Source] = &[
    Source::file("jest.config.*"),
    Source::section("package.json", "jest"),
];

pub static JEST: Reader = Reader {
    name: "Jest",
    duty: Duty::RunsTests,
    extensions: JAVASCRIPT,
    sources: JEST_SOURCES,
    read: jest,
};

pub static VITEST: Reader = Reader {
    name: "Vitest",
    duty: Duty::RunsTests,
    extensions: JAVASCRIPT,
    sources: &[
        Source::section("vitest.config.*", "test"),
        Source::section("vite.config.*", "test"),
    ],
    read: vitest,
};

pub static MOCHA: Reader = Reader {
    name: "Mocha",
    duty: Duty::RunsTests,
    extensions: JAVASCRIPT,
    sources: &[
        Source::file(".mocharc.*"),
        Source::section("package.json", "mocha"),
    ],
    read: mocha,
};

pub static PLAYWRIGHT: Reader = Reader {
    name: "Playwright",
    duty: Duty::RunsTests,
    extensions: JAVASCRIPT,
    sources: &[Source::file("playwright.config.*")],
    read: playwright,
};

const NAMED_AS_TESTS: &str = "**/*.{test,spec}.*";

/// The folder that a runner's patterns start from.
pub(super) fn root(section: &Section, setting: &Value) -> String {
    paths::resolve(section.folder(), setting.as_str().unwrap_or_default())
}

/// Each project has patterns of its own, so that any file may belong to one.
fn leave_to_projects(tool: &mut Tool) {
    tool.files.included = vec![Patterns {
        is_partial: true,
        ..Patterns::default()
    }];
    tool.files.excluded.clear();
}

fn jest(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    let root = root(section, &config["rootDir"]);
    let patterns = |list: &Value, syntax| patterns_in(&root, list, syntax);
    tool.files.include(patterns(
        &or_default(&config["roots"], &["."]),
        Syntax::Glob,
    ));
    if config["testRegex"].is_null() {
        let globs = or_default(&config["testMatch"], &[NAMED_AS_TESTS, "**/__tests__"]);
        tool.files.include(patterns(&globs, Syntax::Glob));
    } else {
        tool.files
            .include(patterns(&config["testRegex"], Syntax::Regex));
    }
    for key in ["testPathIgnorePatterns", "modulePathIgnorePatterns"] {
        tool.files.exclude(patterns(&config[key], Syntax::Regex));
    }
    if !config["projects"].is_null() {
        leave_to_projects(tool);
    }
    tool.filter_by("testNamePattern", literals(&config["testNamePattern"]));
    tool.bypass_if(
        "testFailureExitCode: 0",
        Bypass::IgnoresFailures,
        config["testFailureExitCode"] == 0,
    );
    tool.bypass_if(
        "onlyChanged",
        Bypass::Filters,
        config["onlyChanged"] == true,
    );
    Ok(())
}

fn vitest(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    let root = root(section, config.get("dir").unwrap_or(&config["root"]));
    let included = or_default(&config["include"], &[NAMED_AS_TESTS]);
    tool.files
        .include(patterns_in(&root, &included, Syntax::Glob));
    tool.files
        .exclude(patterns_in(&root, &config["exclude"], Syntax::Glob));
    if !config["projects"].is_null() || !config["workspace"].is_null() {
        leave_to_projects(tool);
    }
    tool.filter_by("testNamePattern", literals(&config["testNamePattern"]));
    for key in ["dangerouslyIgnoreUnhandledErrors", "update"] {
        tool.bypass_if(key, Bypass::IgnoresFailures, config[key] == true);
    }
    tool.exempt_if("allowOnly", config["allowOnly"] == true);
    Ok(())
}

fn mocha(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    let specs = or_default(&config["spec"], &["test"]);
    tool.files.include(section.patterns(&specs, Syntax::Glob));
    for key in ["ignore", "exclude"] {
        tool.files
            .exclude(section.patterns(&config[key], Syntax::Glob));
    }
    for key in ["grep", "fgrep"] {
        tool.filter_by(key, literals(&config[key]));
    }
    let is_set = |dashed: &str, camel: &str| is_on(&config[dashed]) || is_on(&config[camel]);
    tool.bypass_if("dry-run", Bypass::SwitchesOff, is_set("dry-run", "dryRun"));
    let always_passes = is_set("pass-on-failing-test-suite", "passOnFailingTestSuite");
    tool.bypass_if(
        "pass-on-failing-test-suite",
        Bypass::IgnoresFailures,
        always_passes,
    );
    tool.demand_if("forbid-only", is_set("forbid-only", "forbidOnly"));
    tool.demand_if("forbid-pending", is_set("forbid-pending", "forbidPending"));
    Ok(())
}

fn playwright(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    tool.is_extra_run = true;
    let projects = items(&config["projects"]);
    let has_own_files =
        |project: &Value| !project["testDir"].is_null() || !project["testMatch"].is_null();
    let matched = or_default(&config["testMatch"], &[NAMED_AS_TESTS]);
    tool.files
        .include(section.patterns(&config["testDir"], Syntax::Glob));
    tool.files.include(anywhere(section, &matched));
    tool.files.exclude(anywhere(section, &config["testIgnore"]));
    if !projects.is_empty() && projects.iter().all(has_own_files) {
        leave_to_projects(tool);
    }
    for key in ["grep", "grepInvert"] {
        tool.filter_by(key, literals(&config[key]));
    }
    tool.bypass_if(
        "ignoreSnapshots",
        Bypass::IgnoresFailures,
        config["ignoreSnapshots"] == true,
    );
    tool.bypass_if(
        "updateSnapshots: all",
        Bypass::IgnoresFailures,
        config["updateSnapshots"] == "all",
    );
    // It is usually computed, so that it is on in CI.
    tool.demand_if(
        "forbidOnly",
        config.get("forbidOnly").is_some_and(|it| !is_off(it)),
    );
    Ok(())
}

/// Playwright looks for a glob at any depth.
fn anywhere(section: &Section, list: &Value) -> Patterns {
    let deepened = items(list).iter().map(|item| match item.as_str() {
        Some(glob) if !glob.starts_with("**/") => format!("**/{glob}").into(),
        _ => item.clone(),
    });
    section.patterns(&deepened.collect(), Syntax::Glob)
}
