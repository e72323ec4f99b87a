//! Coverage tools: what they measure, and the least that they accept.

use anyhow::Result;
use serde_json::Value;

use super::extensions::{JAVASCRIPT, PYTHON};
use super::javascript_runners::{JEST_SOURCES, root};
use super::section::{Section, is_off, patterns_in, words};
use super::{Duty, Reader, Source, Tool};
use crate::base::documents::{at, entries, plain};
use crate::project::selection::{Patterns, Syntax};

pub(super) static JEST: Reader = Reader {
    name: "Jest's coverage",
    duty: Duty::MeasuresCoverage,
    extensions: JAVASCRIPT,
    sources: JEST_SOURCES,
    read: jest,
};

pub(super) static VITEST: Reader = Reader {
    name: "Vitest's coverage",
    duty: Duty::MeasuresCoverage,
    extensions: JAVASCRIPT,
    sources: &[
        Source::section("vitest.config.*", "test.coverage"),
        Source::section("vite.config.*", "test.coverage"),
    ],
    read: vitest,
};

pub(super) static NYC: Reader = Reader {
    name: "coverage",
    duty: Duty::MeasuresCoverage,
    extensions: JAVASCRIPT,
    sources: &[
        Source::file(".nycrc*"),
        Source::file("nyc.config.*"),
        Source::file(".c8rc*"),
        Source::section("package.json", "nyc"),
        Source::section("package.json", "c8"),
    ],
    read: nyc,
};

pub(super) static COVERAGE_PY: Reader = Reader {
    name: "coverage.py",
    duty: Duty::MeasuresCoverage,
    extensions: PYTHON,
    sources: &[
        Source::file(".coveragerc"),
        Source::section("pyproject.toml", "tool.coverage"),
        Source::section("setup.cfg", "coverage:run"),
        Source::section("setup.cfg", "coverage:report"),
        Source::section("tox.ini", "coverage:run"),
        Source::section("tox.ini", "coverage:report"),
    ],
    read: coverage_py,
};

pub(super) static CODECOV: Reader = Reader {
    name: "Codecov",
    duty: Duty::MeasuresCoverage,
    extensions: &[
        "py", "js", "jsx", "ts", "tsx", "go", "rs", "java", "kt", "rb", "cs", "php",
    ],
    sources: &[Source::file("codecov.y*ml"), Source::file(".codecov.y*ml")],
    read: codecov,
};

/// What a threshold measures when its name does not say.
pub const LINES: &str = "lines";
const MEASURES: [&str; 4] = [LINES, "branches", "functions", "statements"];

/// The measure that a command-line option sets a threshold for.
pub fn measure_of_option(option: &str) -> Option<&'static str> {
    let name = option.trim_start_matches('-');
    let name = name
        .trim_start_matches("coverage.thresholds.")
        .trim_start_matches("fail-under-");
    let is_total = matches!(
        name,
        "cov-fail-under" | "fail-under" | "/p:Threshold" | "p:Threshold"
    );
    let named = MEASURES.into_iter().find(|measure| *measure == name);
    named
        .filter(|_| option.starts_with("--"))
        .or(is_total.then_some(LINES))
}

impl Tool {
    /// Takes a number, or a text such as `90%`.
    pub(super) fn set_floor(&mut self, measure: &str, value: &Value) {
        if let Ok(percent) = plain(value).trim_end_matches('%').parse() {
            self.floors.insert(measure.to_owned(), percent);
        }
    }

    /// From a table with a key for each measure. `100: true` asks for all of each.
    fn set_floors(&mut self, table: &Value, scope: &str) {
        for measure in MEASURES {
            let value = if table["100"] == true {
                &100.into()
            } else {
                &table[measure]
            };
            self.set_floor(format!("{measure} {scope}").trim_end(), value);
        }
    }
}

fn jest(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    let root = root(section, &config["rootDir"]);
    tool.files.include(patterns_in(
        &root,
        &config["collectCoverageFrom"],
        Syntax::Glob,
    ));
    tool.files.exclude(patterns_in(
        &root,
        &config["coveragePathIgnorePatterns"],
        Syntax::Regex,
    ));
    for (scope, table) in entries(&config["coverageThreshold"]) {
        tool.set_floors(table, if scope == "global" { "" } else { scope });
    }
    let has_floors = !tool.floors.is_empty();
    tool.exempt_if(
        "collectCoverage",
        has_floors && config["collectCoverage"] == false,
    );
    Ok(())
}

fn vitest(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    tool.files
        .include(section.patterns(&config["include"], Syntax::Glob));
    tool.files
        .exclude(section.patterns(&config["exclude"], Syntax::Glob));
    // Before version 1, the thresholds had no table of their own.
    tool.set_floors(config.get("thresholds").unwrap_or(config), "");
    for (scope, table) in entries(&config["thresholds"]) {
        tool.set_floors(table, scope);
    }
    let has_floors = !tool.floors.is_empty();
    tool.exempt_if("enabled", has_floors && config["enabled"] == false);
    Ok(())
}

fn nyc(section: &Section, tool: &mut Tool) -> Result<()> {
    let config = section.value;
    tool.files
        .include(section.patterns(&config["include"], Syntax::Glob));
    tool.files
        .exclude(section.patterns(&config["exclude"], Syntax::Glob));
    if !is_off(&config["check-coverage"]) && !is_off(&config["checkCoverage"]) {
        tool.set_floors(config, "");
    }
    Ok(())
}

fn coverage_py(section: &Section, tool: &mut Tool) -> Result<()> {
    for name in ["run", "report"] {
        let shared = section.document.get(format!("coverage:{name}"));
        let table = shared.unwrap_or(&section.value[name]);
        tool.files
            .include(section.word_patterns(&table["include"], Syntax::Fnmatch));
        tool.files
            .exclude(section.word_patterns(&table["omit"], Syntax::Fnmatch));
        tool.set_floor(LINES, &table["fail_under"]);
        // A source is a folder, or a package that may be anywhere.
        let sources = [words(&table["source"]), words(&table["source_pkgs"])].concat();
        let folders = sources.iter().map(|source| match source.as_str() {
            path if path.contains('/') || path == "." => path.to_owned(),
            package => format!("**/{}?(.py)", package.replace('.', "/")),
        });
        let mut measured = Patterns::new(section.folder(), folders, Syntax::Glob);
        measured.is_partial = sources.iter().any(|source| source.contains('$'));
        tool.files.include(measured);
    }
    Ok(())
}

fn codecov(section: &Section, tool: &mut Tool) -> Result<()> {
    // Wherever the file is, its paths start at the top.
    tool.files.folder.clear();
    tool.files
        .exclude(patterns_in("", &section.value["ignore"], Syntax::Glob));
    for (status, contexts) in entries(at(section.value, "coverage.status")) {
        for (name, context) in entries(contexts).filter(|(_, it)| it["informational"] != true) {
            tool.set_floor(&format!("{status}.{name}"), &context["target"]);
        }
    }
    Ok(())
}
