//! RSpec, SimpleCov and RuboCop.

use anyhow::Result;

use super::extensions::RUBY;
use super::section::{CommandOption, Section, command_options};
use super::{Bypass, Duty, Reader, Source, Strictness, Tool, coverage};
use crate::base::documents::{entries, strings};
use crate::project::formats::syntax_tree;
use crate::project::selection::{Patterns, Syntax};
use crate::source::tree::{self, Node};

pub static RSPEC: Reader = Reader {
    name: "RSpec",
    duty: Duty::RunsTests,
    extensions: RUBY,
    sources: &[Source::file(".rspec")],
    read: rspec,
};

pub static SPEC_HELPER: Reader = Reader {
    name: "RSpec",
    duty: Duty::RunsTests,
    extensions: RUBY,
    sources: &[
        Source::file("spec_helper.rb"),
        Source::file("rails_helper.rb"),
    ],
    read: spec_helper,
};

pub static SIMPLECOV: Reader = Reader {
    name: "SimpleCov",
    duty: Duty::MeasuresCoverage,
    extensions: RUBY,
    sources: &[Source::file(".simplecov"), Source::file("*_helper.rb")],
    read: simplecov,
};

pub static RUBOCOP: Reader = Reader {
    name: "RuboCop",
    duty: Duty::Lints,
    extensions: RUBY,
    sources: &[Source::file(".rubocop.yml")],
    read: rubocop,
};

/// The departments whose cops find faults. The others are about style.
const FAULT_DEPARTMENTS: &[&str] = &["Lint", "Security", "AllCops"];

fn rspec(section: &Section, tool: &mut Tool) -> Result<()> {
    let lines = section.text.lines().filter(|line| !line.starts_with('#'));
    for CommandOption { name, value } in command_options(&lines.collect()) {
        let globs = || {
            Patterns::new(
                section.folder(),
                [format!("?(spec/){{{value}}}")],
                Syntax::Glob,
            )
        };
        match name.as_str() {
            "--pattern" | "-P" | "--default-path" => tool.files.include(globs()),
            "--exclude-pattern" => tool.files.exclude(globs()),
            "--tag" | "-t" | "--example" | "-e" | "--only-failures" => {
                tool.filter_by(&name, [value])
            }
            "--dry-run" => tool.bypass_if(name, Bypass::SwitchesOff, true),
            "--failure-exit-code" => tool.bypass_if(name, Bypass::IgnoresFailures, value == "0"),
            _ => {}
        }
    }
    Ok(())
}

fn spec_helper(section: &Section, tool: &mut Tool) -> Result<()> {
    const FILTERS: [&str; 2] = ["filter_run_excluding", "filter_run_including"];
    tool.is_supplement = true;
    if !FILTERS.iter().any(|name| section.text.contains(name)) {
        return Ok(());
    }
    let tree = syntax_tree(section.path, section.text)?;
    for call in unconditional_calls(&tree.root) {
        if let Some(name) = call.name().filter(|name| FILTERS.contains(name)) {
            let tags = call
                .arguments()
                .filter_map(|tag| tag.string_value().or(tag.name()));
            // A focus has no effect until a test is given it.
            tool.filter_by(name, tags.filter(|tag| *tag != "focus").map(String::from));
        }
    }
    Ok(())
}

/// The calls that are not under an `if`, such as one for a platform.
fn unconditional_calls<'t, 'a>(node: &'t Node<'a>) -> Vec<&'t Node<'a>> {
    let children = node
        .children
        .iter()
        .filter(|child| !child.is(tree::Syntax::If));
    let own = node.is(tree::Syntax::Call).then_some(node);
    own.into_iter()
        .chain(children.flat_map(unconditional_calls))
        .collect()
}

fn simplecov(section: &Section, tool: &mut Tool) -> Result<()> {
    // Its paths start at the top of the project, wherever it is set up.
    tool.files.folder.clear();
    if !section.text.contains("SimpleCov") {
        return Ok(());
    }
    let tree = syntax_tree("simplecov.rb", section.text)?;
    for call in tree
        .root
        .descendants()
        .filter(|node| node.is(tree::Syntax::Call))
    {
        let values = call.arguments().flat_map(Node::descendants);
        match call.name() {
            Some("add_filter") => {
                let parts = values.filter_map(Node::string_value).map(regex::escape);
                tool.files.exclude(Patterns::new("", parts, Syntax::Regex));
            }
            Some("minimum_coverage") => {
                let lines = call.entry("line").or(call.arguments().next());
                for (measure, value) in
                    [(coverage::LINES, lines), ("branches", call.entry("branch"))]
                {
                    tool.set_floor(measure, &value.map(|node| node.text).into());
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn rubocop(section: &Section, tool: &mut Tool) -> Result<()> {
    let all_cops = &section.value["AllCops"];
    tool.is_about_style = |cop| !FAULT_DEPARTMENTS.iter().any(|it| cop.starts_with(it));
    tool.files
        .exclude(section.patterns(&all_cops["Exclude"], Syntax::Glob));
    tool.exempt_if(
        "AllCops/DisabledByDefault",
        all_cops["DisabledByDefault"] == true,
    );
    for (cop, settings) in entries(section.value).filter(|(name, _)| *name != "AllCops") {
        tool.exempt_if(cop, settings["Enabled"] == false);
        for scope in section.product_scopes(strings(&settings["Exclude"]), "rb") {
            tool.set_for(&scope, cop, Strictness::OFF);
        }
    }
    Ok(())
}
