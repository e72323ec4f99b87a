//! The lints and test targets in `Cargo.toml`, and nextest.

use anyhow::Result;

use super::extensions::RUST;
use super::section::{Section, level, literals};
use super::{Bypass, Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{at, entries, items, plain, strings};
use crate::base::paths;

pub static LINTS: Reader = Reader {
    name: "Cargo",
    duty: Duty::Lints,
    extensions: RUST,
    sources: &[Source::file("Cargo.toml")],
    read: lints,
};

pub static TESTS: Reader = Reader {
    name: "Cargo",
    duty: Duty::RunsTests,
    extensions: RUST,
    sources: &[Source::file("Cargo.toml")],
    read: tests,
};

pub static NEXTEST: Reader = Reader {
    name: "nextest",
    duty: Duty::RunsTests,
    extensions: RUST,
    sources: &[Source::file("nextest.toml")],
    read: nextest,
};

#[rustfmt::skip]
const LINT_GROUPS: &[&str] = &[
    "all", "pedantic", "nursery", "cargo", "restriction", "style", "complexity", "perf",
    "suspicious", "correctness", "rust_2018_idioms", "unused",
];

fn lints(section: &Section, tool: &mut Tool) -> Result<()> {
    let manifest = section.value;
    if manifest["lints"]["workspace"] == true {
        tool.presets.insert("lints.workspace".to_owned());
    }
    let tables = entries(at(manifest, "workspace.lints")).chain(entries(&manifest["lints"]));
    for (name, setting) in tables.flat_map(|(_, table)| entries(table)) {
        let Some(level) = level(setting) else {
            continue;
        };
        let name = name.replace('-', "_");
        tool.set(&name, level);
        if level > Strictness::UNSET && LINT_GROUPS.contains(&name.as_str()) {
            tool.presets.insert(name);
        }
    }
    Ok(())
}

fn tests(section: &Section, tool: &mut Tool) -> Result<()> {
    let manifest = section.value;
    // Listing the tests by hand takes the place of finding them.
    let finds_none = manifest["package"]["autotests"] == false && manifest["test"].is_null();
    tool.bypass_if("autotests = false", Bypass::SwitchesOff, finds_none);
    for key in ["test", "doctest", "harness"] {
        tool.bypass_if(
            format!("{key} = false"),
            Bypass::SwitchesOff,
            manifest["lib"][key] == false,
        );
    }
    for target in items(&manifest["test"]) {
        let name = plain(&target["name"]);
        let file = target["path"]
            .as_str()
            .map_or(format!("tests/{name}.rs"), String::from);
        let bypass = Bypass::SwitchesOffFile(paths::resolve(section.folder(), &file));
        for key in ["test", "harness"] {
            tool.bypass_if(
                format!("{key} = false for {name}"),
                bypass.clone(),
                target[key] == false,
            );
        }
        let needs_features = !strings(&target["required-features"]).is_empty();
        tool.bypass_if(
            format!("required-features for {name}"),
            bypass,
            needs_features,
        );
    }
    Ok(())
}

fn nextest(section: &Section, tool: &mut Tool) -> Result<()> {
    // The file is in `.config`, beside the workspace's manifest.
    tool.files.folder = paths::parent(section.folder()).to_owned();
    for profile in ["default", "ci"] {
        let filter = &section.value["profile"][profile]["default-filter"];
        tool.filter_by(
            "default-filter",
            literals(filter).into_iter().filter(|it| it != "all()"),
        );
    }
    Ok(())
}
