//! .NET projects and run settings.

use anyhow::Result;
use serde_json::Value;

use super::extensions::C_SHARP;
use super::section::{Section, is_off, is_on, literals};
use super::{Bypass, Duty, Reader, Source, Strictness, Tool, coverage};
use crate::base::documents::{at, items};
use crate::project::selection::Syntax;

pub static TESTS: Reader = Reader {
    name: "dotnet test",
    duty: Duty::RunsTests,
    extensions: C_SHARP,
    sources: &[
        Source::file("*.csproj"),
        Source::file("Directory.Build.props"),
        Source::file("*.runsettings"),
    ],
    read: tests,
};

pub static COMPILER: Reader = Reader {
    name: "the C# compiler",
    duty: Duty::Lints,
    extensions: C_SHARP,
    sources: &[
        Source::file("*.csproj"),
        Source::file("Directory.Build.props"),
    ],
    read: compiler,
};

/// A property's value in the last group that sets it under no condition.
fn property<'a>(project: &'a Value, name: &str) -> &'a Value {
    let groups = items(&project["PropertyGroup"]).iter();
    let mut unconditional = groups.filter(|group| group["Condition"].is_null()).rev();
    unconditional
        .find_map(|group| group.get(name))
        .unwrap_or(&Value::Null)
}

fn tests(section: &Section, tool: &mut Tool) -> Result<()> {
    let project = section.value;
    tool.bypass_if(
        "IsTestProject false",
        Bypass::SwitchesOff,
        is_off(property(project, "IsTestProject")),
    );
    tool.filter_by(
        "VSTestTestCaseFilter",
        literals(property(project, "VSTestTestCaseFilter")),
    );
    tool.filter_by(
        "TestCaseFilter",
        literals(at(project, "RunConfiguration.TestCaseFilter")),
    );
    tool.set_floor(coverage::LINES, property(project, "Threshold"));
    let groups = items(&project["ItemGroup"])
        .iter()
        .filter(|group| group["Condition"].is_null());
    for item in groups.flat_map(|group| items(&group["Compile"])) {
        let removed = literals(&item["Remove"]).join(";").replace('\\', "/");
        let globs = removed
            .split(';')
            .filter(|glob| !glob.is_empty() && item["Condition"].is_null());
        tool.files
            .exclude(section.patterns(&globs.collect(), Syntax::Glob));
    }
    Ok(())
}

fn compiler(section: &Section, tool: &mut Tool) -> Result<()> {
    let project = section.value;
    // A project inherits these from `Directory.Build.props`, so only saying no takes them away.
    let is_inheriting = section.path.ends_with(".csproj");
    let warnings_fail = property(project, "TreatWarningsAsErrors");
    tool.demand_if(
        "TreatWarningsAsErrors",
        is_on(warnings_fail) && !is_inheriting,
    );
    tool.exempt_if("TreatWarningsAsErrors", is_off(warnings_fail));
    if property(project, "Nullable") == "disable" {
        tool.set("Nullable", Strictness::OFF);
    }
    Ok(())
}
