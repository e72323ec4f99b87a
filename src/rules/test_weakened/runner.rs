//! Runner settings that leave out existing tests or ask for less coverage.

use globset::Glob;
use regex::Regex;

use super::inventory::{is_collected, old_path};
use crate::base::paths;
use crate::git::{ChangeSet, Entry};
use crate::rules::Sink;
use crate::source::layout::{self, Language, Role};
use crate::source::test_suite::settings::{self, OVERRIDING_HOOK, Setting};

const EXCLUDING: &[&str] = &[
    "exclude",
    "ignore",
    "testPathIgnorePatterns",
    "modulePathIgnorePatterns",
    "norecursedirs",
    "collect_ignore",
    "collect_ignore_glob",
    "--ignore",
    "--ignore-glob",
];
const INCLUDING: &[&str] = &[
    "include",
    "testMatch",
    "testRegex",
    "roots",
    "spec",
    "testpaths",
    "python_files",
];
const FILTERING: &[&str] = &[
    "--deselect",
    "-k",
    "-m",
    "--collect-only",
    "--co",
    "testNamePattern",
    "grep",
    "fgrep",
    "default-filter",
];
const MEASURES: &[&str] = &["lines", "branches", "functions", "statements"];

pub fn losses<'a>(change: &'a ChangeSet, sink: &mut Sink) -> Vec<(&'a str, usize, String)> {
    let is_config =
        |file: &&Entry| settings::is_runner_config(&file.path) && !file.path.contains("fixtures/");
    let files: Vec<_> = change
        .files
        .iter()
        .filter(is_config)
        .filter_map(|file| {
            let Some(after) = read(&file.path, change.after(file).as_deref()) else {
                let path = &file.path;
                sink.gap(format!(
                    "the settings in {path} were not compared: it nests too deeply or is larger than 2 MiB"
                ));
                return None;
            };
            // If only the old version is unreadable, every setting counts as new.
            Some((file, read(old_path(file), change.before(file).as_deref()).unwrap_or_default(), after))
        })
        .collect();
    let mut found = Vec::new();
    for (file, before, after) in &files {
        // Settings may move between the files of one folder.
        let nearby = || {
            files
                .iter()
                .filter(|(other, ..)| paths::parent(&other.path) == paths::parent(&file.path))
        };
        let earlier: Vec<&Setting> = nearby().flat_map(|(_, before, _)| before).collect();
        for setting in after {
            let old: Vec<&String> = earlier
                .iter()
                .filter(|old| old.key == setting.key)
                .flat_map(|old| &old.values)
                .collect();
            let all: Vec<&String> = after
                .iter()
                .filter(|new| new.key == setting.key)
                .flat_map(|new| &new.values)
                .collect();
            found.extend(
                narrowing(change, file, setting, &old, &all)
                    .map(|message| (file.path.as_str(), setting.line, message)),
            );
        }
        for (old, limit) in before.iter().filter_map(|old| Some((old, threshold(old)?))) {
            let later: Vec<&Setting> = nearby()
                .flat_map(|(.., after)| after)
                .filter(|new| threshold(new).is_some() && measure(new) == measure(old))
                .collect();
            let new = later
                .iter()
                .find(|new| new.section == old.section)
                .or(later.first());
            let (line, now) = match new.and_then(|new| Some((new.line, threshold(new)?))) {
                Some((line, now)) if now < limit => {
                    (line, format!("lowered from {limit} to {now}"))
                }
                None if limit > 0.0 && file.after.is_some() => (1, format!("of {limit} removed")),
                _ => continue,
            };
            found.push((
                &file.path,
                line,
                format!("coverage threshold `{}` {now}", old.key),
            ));
        }
    }
    found
}

/// The settings that belong to a test runner or a coverage tool, with pytest's `addopts` taken apart.
fn read(path: &str, text: Option<&str>) -> Option<Vec<Setting>> {
    let name = paths::file_name(path);
    let is_for_tests = |setting: &Setting| {
        let within = |parts: &[&str]| {
            setting
                .section
                .split(['.', ':'])
                .any(|part| parts.contains(&part))
        };
        match name {
            "package.json" => ["jest", "mocha", "nyc", "c8"]
                .contains(&setting.section.split('.').next().unwrap_or_default()),
            "Cargo.toml" => matches!(
                (setting.section.as_str(), setting.key.as_str()),
                ("package", "autotests")
                    | ("lib" | "test", "test" | "doctest" | "harness")
                    | ("test", "required-features")
            ),
            "pyproject.toml" | "setup.cfg" | "tox.ini" => within(&["pytest", "coverage"]),
            _ if name.starts_with("vite") => {
                setting.section.rsplit('.').next() == Some("test") || within(&["coverage"])
            }
            _ => true,
        }
    };
    let mut kept = Vec::new();
    for setting in settings::read(path, text.unwrap_or_default())?
        .into_iter()
        .filter(is_for_tests)
    {
        if setting.key != "addopts" {
            kept.push(setting);
            continue;
        }
        for option in setting.values.chunk_by(|_, next| !next.starts_with('-')) {
            let (key, attached) = option[0].split_once('=').unwrap_or((&option[0], ""));
            let words: Vec<&str> = [attached]
                .into_iter()
                .chain(option[1..].iter().map(String::as_str))
                .collect();
            let values = vec![words.join(" ").trim_matches([' ', '\\']).to_owned()];
            kept.push(Setting {
                section: setting.section.clone(),
                key: key.to_owned(),
                values,
                ..setting
            });
        }
    }
    Some(kept)
}

fn measure(setting: &Setting) -> &str {
    if matches!(setting.key.as_str(), "fail_under" | "--cov-fail-under") {
        "lines"
    } else {
        &setting.key
    }
}

fn threshold(setting: &Setting) -> Option<f64> {
    setting
        .values
        .first()
        .filter(|_| MEASURES.contains(&measure(setting)))?
        .parse()
        .ok()
}

/// `old` and `all` are the values of the setting's key before and after.
fn narrowing(
    change: &ChangeSet,
    file: &Entry,
    setting: &Setting,
    old: &[&String],
    all: &[&String],
) -> Option<String> {
    let key = setting.key.as_str();
    let name = paths::file_name(&file.path);
    let is_about_coverage = ["coverage", "nyc", "c8"]
        .iter()
        .any(|tool| setting.section.contains(tool) || name.contains(tool));
    if old == all || is_about_coverage {
        return None;
    }
    let added: Vec<&String> = setting
        .values
        .iter()
        .filter(|value| !old.contains(value))
        .collect();
    let existing = || existing_tests(change, &file.path);
    let selects = |patterns: &[&String], paths: Vec<String>, wanted: bool| {
        let matchers: Vec<_> = patterns
            .iter()
            .map(|pattern| matcher(key, pattern))
            .collect();
        paths
            .into_iter()
            .filter(|path| matchers.iter().any(|matches| matches(path)) == wanted)
            .collect::<Vec<_>>()
    };
    let left_out = if EXCLUDING.contains(&key) && !added.is_empty() {
        selects(old, selects(&added, existing(), true), false)
    } else if INCLUDING.contains(&key) && !setting.is_partial {
        let is_default = |path: &String| layout::tested_name(path) != layout::stem(path);
        let ran = if old.is_empty() {
            existing().into_iter().filter(is_default).collect()
        } else {
            selects(old, existing(), true)
        };
        selects(all, ran, false)
    } else {
        let value = added.first()?;
        let message = match key {
            OVERRIDING_HOOK => format!("`{value}` can drop tests or override their results"),
            "test" | "autotests" | "doctest" | "harness"
                if *value == "false" && !file.before.is_empty() =>
            {
                format!("`{key} = false` switches tests off")
            }
            "required-features" if !adds_test_file(change) => {
                format!("`{key}` leaves tests out unless `{value}` is on")
            }
            "python_functions"
                if !all
                    .iter()
                    .any(|prefix| matches!(prefix.trim_end_matches(['*', '_']), "test" | "")) =>
            {
                format!("`{key}` now collects only `{value}`")
            }
            _ if FILTERING.contains(&key) => format!(
                "`{}` now leaves tests out",
                format!("{key} {value}").trim_end()
            ),
            _ => return None,
        };
        return (!existing().is_empty()).then_some(message);
    };
    let first = left_out.first()?;
    let others = if left_out.len() > 1 {
        format!(" and {} more", left_out.len() - 1)
    } else {
        String::new()
    };
    Some(format!("`{key}` now leaves out `{first}`{others}"))
}

fn adds_test_file(change: &ChangeSet) -> bool {
    change
        .files
        .iter()
        .any(|file| file.before.is_empty() && Role::of(&file.path) == Role::Test)
}

/// The test files that the configuration governs and that the change did not add or move, relative to its folder.
fn existing_tests(change: &ChangeSet, config: &str) -> Vec<String> {
    let language = match paths::extension(config) {
        _ if config.ends_with("Cargo.toml") || config.ends_with("nextest.toml") => Language::Rust,
        "py" | "toml" | "ini" | "cfg" => Language::Python,
        _ => Language::JavaScript,
    };
    let folder = paths::join(
        paths::parent(config)
            .trim_end_matches(".config")
            .trim_end_matches('/'),
        "",
    );
    let is_new = |path: &str| {
        change
            .file(path)
            .is_some_and(|file| file.before.is_empty() || file.renamed_from.is_some())
    };
    let tests = change
        .head_files()
        .iter()
        .map(|file| file.path.as_str())
        .filter(|path| {
            path.starts_with(&folder)
                && Language::of(path) == Some(language)
                && is_collected(path)
                && !is_new(path)
        });
    tests
        .filter(|path| language == Language::Rust || Role::of(path) == Role::Test)
        .map(|path| path[folder.len()..].to_owned())
        .collect()
}

fn matcher(key: &str, pattern: &str) -> Box<dyn Fn(&str) -> bool> {
    if key.ends_with("Patterns") || key == "testRegex" {
        let regex = Regex::new(&pattern.replace("<rootDir>", "^")).ok();
        return Box::new(move |path| {
            regex
                .as_ref()
                .is_some_and(|regex| regex.is_match(&format!("/{path}")))
        });
    }
    let pattern = pattern
        .trim_start_matches("<rootDir>")
        .trim_start_matches("./")
        .trim_matches('/');
    let anywhere = if matches!(key, "python_files" | "norecursedirs") {
        "**/"
    } else {
        ""
    };
    let glob = if matches!(pattern, "" | ".") {
        "**".to_owned()
    } else {
        format!("{anywhere}{}", plain_glob(pattern))
    };
    let glob = Glob::new(&glob).ok().map(|glob| glob.compile_matcher());
    Box::new(move |path| {
        glob.as_ref().is_some_and(|glob| {
            glob.is_match(path) || paths::folders_above(path).any(|folder| glob.is_match(folder))
        })
    })
}

/// Widens groups such as `?(x)` and `+(spec|test)`, which `globset` lacks, to `*`.
fn plain_glob(pattern: &str) -> String {
    let mut plain = String::new();
    for (index, part) in pattern.split(['(', ')']).enumerate() {
        if index % 2 == 0 {
            plain.push_str(part);
        } else {
            plain.truncate(plain.trim_end_matches(['?', '+', '@', '*']).len());
            plain.push('*');
        }
    }
    plain
}
