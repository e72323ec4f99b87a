//! RSpec's option file, and RuboCop.

use anyhow::Result;

use super::section::{CommandOption, Section, command_options};
use super::{Bypass, Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{entries, strings};
use crate::project::selection::{Patterns, Syntax};

pub static RSPEC: Reader = Reader {
    name: "RSpec",
    duty: Duty::RunsTests,
    extensions: &["rb"],
    sources: &[Source::file(".rspec")],
    read: rspec,
};

pub static RUBOCOP: Reader = Reader {
    name: "RuboCop",
    duty: Duty::Lints,
    extensions: &["rb"],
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
