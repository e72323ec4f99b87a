//! A test runner's configuration as flat settings, whatever its format.

use super::lexer;
use super::syntax::{self, Kind, Nodes, block_after, is_at, mentions};
use crate::base::paths;
use crate::source::layout::Language;

pub struct Setting {
    /// The sections or objects around it, joined by dots.
    pub section: String,
    pub key: String,
    pub values: Vec<String>,
    /// Whether code computes a part of the value, so that `values` is not all of it.
    pub is_partial: bool,
    pub line: usize,
}

/// The key under which a hook of a `conftest.py` is listed if it drops tests or rewrites their results.
pub const OVERRIDING_HOOK: &str = "hook";

pub fn is_runner_config(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "package.json",
        "pyproject.toml",
        "pytest.ini",
        ".pytest.ini",
        "pytest.toml",
        "setup.cfg",
        "tox.ini",
        ".coveragerc",
        "conftest.py",
        "Cargo.toml",
        "nextest.toml",
    ];
    const STARTS: &[&str] = &[
        "vitest.config.",
        "vite.config.",
        "jest.config.",
        ".mocharc.",
        ".nycrc",
        ".c8rc",
    ];
    let name = paths::file_name(path);
    NAMES.contains(&name) || STARTS.iter().any(|start| name.starts_with(start))
}

/// `None` if the text is too long or nests too deeply.
pub fn read(path: &str, text: &str) -> Option<Vec<Setting>> {
    let mut settings = Vec::new();
    match paths::extension(path) {
        "toml" | "ini" | "cfg" | "coveragerc" => sections(text, '=', &mut settings),
        "yml" | "yaml" => sections(text, ':', &mut settings),
        "py" => conftest(&lexer::parse(text, Language::Python)?, &mut settings),
        _ => objects(
            &lexer::parse(text, Language::JavaScript)?,
            "",
            &mut settings,
        ),
    }
    Some(settings)
}

/// INI, and as much of TOML and YAML as looks like it. Values are split into words, as pytest splits them.
fn sections(text: &str, sign: char, settings: &mut Vec<Setting>) {
    let mut section = "";
    let words = |value: &str| {
        let words = value
            .split([' ', '\t', ',', '"', '\'', '[', ']'])
            .filter(|word| !matches!(*word, "" | "-"));
        words
            .take_while(|word| !word.starts_with('#'))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    for (index, line) in text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim_start().starts_with(['#', ';']))
    {
        let is_key = |key: &str| {
            key.trim().starts_with(char::is_alphabetic) && !key.trim().contains([' ', '"'])
        };
        if let Some(header) = line.strip_prefix('[') {
            section = header
                .trim_start_matches('[')
                .split(']')
                .next()
                .unwrap_or_default();
        } else if let Some((key, value)) = line.split_once(sign).filter(|(key, _)| is_key(key)) {
            let (section, key) = (section.to_owned(), key.trim().to_owned());
            settings.push(Setting {
                section,
                key,
                values: words(value),
                is_partial: false,
                line: index + 1,
            });
        } else if let Some(setting) = settings.last_mut() {
            setting.values.extend(words(line));
        }
    }
}

fn objects(nodes: Nodes, section: &str, settings: &mut Vec<Setting>) {
    for item in nodes.split(|node| node.is(",")) {
        match item {
            [key, colon, value @ ..] if colon.is(":") => {
                settings.push(setting(section, key.text, key.line, value));
                objects(
                    value,
                    format!("{section}.{}", key.text).trim_start_matches('.'),
                    settings,
                );
            }
            _ => item
                .iter()
                .for_each(|node| objects(&node.children, section, settings)),
        }
    }
}

fn setting(section: &str, key: &str, line: usize, value: Nodes) -> Setting {
    let (mut values, mut is_partial) = (Vec::new(), false);
    syntax::visit(value, &mut |nodes, at| match &nodes[at] {
        node if node.is_literal() || node.is_any(&["true", "false"]) => {
            values.push(node.text.replace("\\\\", "\\"))
        }
        node => is_partial |= node.kind == Kind::Word,
    });
    Setting {
        section: section.to_owned(),
        key: key.to_owned(),
        values,
        is_partial,
        line,
    }
}

fn conftest(nodes: Nodes, settings: &mut Vec<Setting>) {
    syntax::visit(nodes, &mut |nodes, at| {
        let node = &nodes[at];
        if node.is_any(&["collect_ignore", "collect_ignore_glob"]) {
            settings.push(setting(
                "pytest",
                node.text,
                node.line,
                &nodes[at + 1..syntax::statement_end(nodes, at)],
            ));
        }
        let Some(block) = (at > 0 && nodes[at - 1].is("def"))
            .then(|| block_after(nodes, at))
            .flatten()
        else {
            return;
        };
        let body = &nodes[block].children;
        let skips = mentions(body, &["skip", "xfail"]);
        let overrides = match node.text {
            "pytest_collection_modifyitems" => {
                // Skipping by a mark drops no test until a test is given that mark.
                let by_mark = mentions(body, &["keywords", "get_closest_marker", "iter_markers"])
                    && mentions(body, &["getoption"]);
                let reorders = mentions(body, &["sorted", "reversed"]) && !mentions(body, &["if"]);
                !by_mark
                    && (skips
                        || mentions(body, &["remove", "pop", "clear", "del"])
                        || assigns(body, "items") && !reorders)
            }
            "pytest_ignore_collect" | "pytest_pyfunc_call" | "pytest_runtest_protocol" => {
                mentions(body, &["return"])
            }
            "pytest_runtest_makereport" | "pytest_runtest_logreport" => {
                assigns(body, "outcome") && syntax::render(body).contains(".outcome=\"")
            }
            "pytest_sessionfinish" => assigns(body, "exitstatus"),
            "pytest_runtest_setup" | "pytest_runtest_call" => {
                skips && !mentions(body, &["keywords", "get_closest_marker", "iter_markers"])
                    || mentions(body, &["force_result"])
            }
            _ => skips && at > 1 && mentions(&nodes[at - 2].children, &["autouse"]),
        };
        if overrides {
            settings.push(Setting {
                values: vec![node.text.to_owned()],
                ..setting("pytest", OVERRIDING_HOOK, node.line, &[])
            });
        }
    });
}

/// Whether the code assigns to the name, or to a slice of it.
fn assigns(body: Nodes, name: &str) -> bool {
    let mut found = false;
    syntax::visit(body, &mut |nodes, at| {
        found |= nodes[at].is(name)
            && is_at(nodes, at + 1 + usize::from(is_at(nodes, at + 1, "[")), "=");
    });
    found
}
