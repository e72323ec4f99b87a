//! pytest's settings, the hooks in a `conftest.py`, and tox.

use anyhow::Result;

use super::extensions::PYTHON;
use super::section::{CommandOption, Section, command_options, is_on, or_default, words};
use super::{Bypass, Duty, Reader, Source, Tool, coverage};
use crate::base::documents::{entries, plain, strings};
use crate::project::formats::syntax_tree;
use crate::project::selection::{Patterns, Syntax};
use crate::source::tree::{self, Node, Part};

pub static PYTEST: Reader = Reader {
    name: "pytest",
    duty: Duty::RunsTests,
    extensions: PYTHON,
    sources: &[
        Source::section("pyproject.toml", "tool.pytest.ini_options"),
        Source::section("pyproject.toml", "tool.pytest"),
        Source::section("pytest.ini", "pytest"),
        Source::section(".pytest.ini", "pytest"),
        Source::section("pytest.toml", "pytest"),
        Source::section("tox.ini", "pytest"),
        Source::section("setup.cfg", "tool:pytest"),
    ],
    read: pytest,
};

pub static CONFTEST: Reader = Reader {
    name: "pytest",
    duty: Duty::RunsTests,
    extensions: PYTHON,
    sources: &[Source::file("conftest.py")],
    read: conftest,
};

/// Its commands are tasks, and are read as such.
pub static TOX: Reader = Reader {
    name: "tox",
    duty: Duty::RunsTests,
    extensions: PYTHON,
    sources: &[
        Source::section("tox.ini", "tox"),
        Source::section("pyproject.toml", "tool.tox"),
        Source::file("tox.toml"),
    ],
    read: tox,
};

const READS_MARKS: &[&str] = &["keywords", "get_closest_marker", "iter_markers"];

fn pytest(section: &Section, tool: &mut Tool) -> Result<()> {
    let options = section.value;
    let file_names = or_default(&options["python_files"], &["test_*.py", "*_test.py"]);
    let anywhere = words(&file_names)
        .into_iter()
        .map(|name| format!("**/{name}"));
    tool.files
        .include(Patterns::new(section.folder(), anywhere, Syntax::Glob));
    tool.files
        .include(section.word_patterns(&options["testpaths"], Syntax::Glob));
    tool.files
        .exclude(section.word_patterns(&options["norecursedirs"], Syntax::Gitignore));
    for (key, usual) in [("python_functions", "test"), ("python_classes", "Test")] {
        let prefixes = words(&options[key]);
        let is_usual = |prefix: &String| {
            prefix.starts_with('*') || prefix.trim_end_matches(['*', '_']) == usual
        };
        if !prefixes.iter().any(is_usual) {
            tool.filter_by(key, prefixes);
        }
    }
    let filters = strings(&options["filterwarnings"]).join("\n");
    tool.demand_if(
        "filterwarnings = error",
        filters.lines().any(|line| line == "error"),
    );
    let strict_xfail = ["xfail_strict", "strict_xfail", "strict"].map(|key| is_on(&options[key]));
    tool.demand_if("xfail_strict", strict_xfail.contains(&true));
    for option in command_options(&options["addopts"]) {
        added_option(section, option, tool);
    }
    Ok(())
}

fn added_option(section: &Section, option: CommandOption, tool: &mut Tool) {
    let CommandOption { name, value } = option;
    match name.as_str() {
        "--ignore" => tool
            .files
            .exclude(Patterns::new(section.folder(), [value], Syntax::Glob)),
        "--ignore-glob" => {
            tool.files
                .exclude(Patterns::new(section.folder(), [value], Syntax::Fnmatch))
        }
        "-k" | "-m" | "--deselect" | "--lf" | "--last-failed" => tool.filter_by(&name, [value]),
        "--co" | "--collect-only" | "--setup-only" => {
            tool.bypass_if(name, Bypass::SwitchesOff, true)
        }
        "--snapshot-update" | "--suppress-tests-failed-exit-code" => {
            tool.bypass_if(name, Bypass::IgnoresFailures, true);
        }
        "-Werror" => tool.demand_if("filterwarnings = error", true),
        "-W" => tool.demand_if("filterwarnings = error", value == "error"),
        _ => {
            if let Some(measure) = coverage::measure_of_option(&name) {
                tool.set_floor(measure, &value.into());
            }
        }
    }
}

fn conftest(section: &Section, tool: &mut Tool) -> Result<()> {
    tool.is_supplement = true;
    let tree = syntax_tree(section.path, section.text)?;
    // What is ignored under a condition, such as the platform, still runs somewhere.
    for statement in &tree.root.children {
        let target = statement.child(Part::Target).unwrap_or(statement).chain();
        if matches!(
            target.first(),
            Some(&("collect_ignore" | "collect_ignore_glob"))
        ) {
            let patterns = statement.descendants().filter_map(Node::string_value);
            tool.files
                .exclude(Patterns::new(section.folder(), patterns, Syntax::Fnmatch));
        }
    }
    for function in tree
        .root
        .descendants()
        .filter(|it| it.is(tree::Syntax::Function))
    {
        let name = function.name().unwrap_or_default();
        tool.bypass_if(name, Bypass::Overrides, overrides_tests(name, function));
    }
    Ok(())
}

/// Whether a hook or a fixture drops tests or rewrites their results.
fn overrides_tests(name: &str, function: &Node) -> bool {
    let skips = mentions(function, &["skip", "xfail"]);
    match name {
        "pytest_collection_modifyitems" => {
            // Skipping by a mark drops no test until a test is given that mark.
            let skips_by_mark =
                mentions(function, READS_MARKS) && mentions(function, &["getoption"]);
            let only_reorders =
                mentions(function, &["sorted", "reversed"]) && !function.text.contains(" if ");
            let removes = mentions(function, &["remove", "pop", "clear"])
                || function.text.contains("del items");
            let replaces = assigned_values(function, "items").next().is_some() && !only_reorders;
            !skips_by_mark && (skips || removes || replaces)
        }
        "pytest_ignore_collect" | "pytest_pyfunc_call" | "pytest_runtest_protocol" => function
            .descendants()
            .any(|node| node.is(tree::Syntax::Return)),
        "pytest_runtest_makereport" | "pytest_runtest_logreport" => {
            assigned_values(function, "outcome").any(|value| value.string_value().is_some())
        }
        "pytest_sessionfinish" => assigned_values(function, "exitstatus").next().is_some(),
        "pytest_runtest_setup" | "pytest_runtest_call" => {
            skips && !mentions(function, READS_MARKS) || mentions(function, &["force_result"])
        }
        _ => {
            let is_autouse = function
                .parts(Part::Attribute)
                .any(|it| it.entry("autouse").is_some());
            is_autouse && skips && !mentions(function, READS_MARKS)
        }
    }
}

fn mentions(function: &Node, names: &[&str]) -> bool {
    let mut nodes = function.descendants();
    nodes.any(|node| node.is(tree::Syntax::Identifier) && names.contains(&node.text))
}

/// What the function assigns to a name, to a slice of it, or to a member of that name.
fn assigned_values<'t, 'a>(
    function: &'t Node<'a>,
    name: &'t str,
) -> impl Iterator<Item = &'t Node<'a>> {
    function
        .descendants()
        .filter(move |node| {
            node.child(Part::Target)
                .is_some_and(|it| it.chain().last() == Some(&name))
        })
        .filter(|node| !node.is(tree::Syntax::Loop))
        .filter_map(|node| node.child(Part::Value))
}

fn tox(section: &Section, tool: &mut Tool) -> Result<()> {
    tool.is_supplement = true;
    let options = section.value;
    let listed = options.get("envlist").unwrap_or(&options["env_list"]);
    // The versions of Python and of libraries come and go. The other environments are checks.
    for name in words(listed) {
        let is_version = name.contains(|c: char| c.is_ascii_digit() || "{}".contains(c));
        tool.demand_if(
            &format!("the environment {name}"),
            !is_version && !name.starts_with("pypy"),
        );
    }
    let base = section
        .document
        .get("testenv")
        .unwrap_or(&options["env_run_base"]);
    tool.bypass_if(
        "ignore_outcome",
        Bypass::IgnoresFailures,
        is_on(&options["env_run_base"]["ignore_outcome"]),
    );
    let variables = entries(base).filter(|(key, _)| key.replace('_', "") == "setenv");
    for (_, assignments) in variables {
        let text = plain(assignments);
        let added = text
            .lines()
            .filter_map(|line| line.strip_prefix("PYTEST_ADDOPTS"));
        for option in
            added.flat_map(|it| command_options(&it.trim_start_matches([' ', '=']).into()))
        {
            added_option(section, option, tool);
        }
    }
    Ok(())
}
