//! golangci-lint, in versions 1 and 2 of its settings.

use anyhow::Result;

use super::extensions::GO;
use super::section::Section;
use super::tool::EVERY_CHECK;
use super::{Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{at, strings};
use crate::project::selection::Syntax;

pub static READER: Reader = Reader {
    name: "golangci-lint",
    duty: Duty::Lints,
    extensions: GO,
    sources: &[Source::file(".golangci.*")],
    read,
};

const STANDARD: &[&str] = &["errcheck", "govet", "ineffassign", "staticcheck", "unused"];
/// These were removed, or merged into others, so that every project drops them in time.
#[rustfmt::skip]
const RETIRED: &[&str] = &[
    "deadcode", "execinquery", "exhaustivestruct", "exportloopref", "goerr113", "golint", "gomnd",
    "gosimple", "gas", "ifshort", "interfacer", "maligned", "megacheck", "nosnakecase",
    "scopelint", "structcheck", "stylecheck", "tenv", "typecheck", "varcheck", "vet",
];
/// Version 2 lists these apart from the linters.
const FORMATTERS: &[&str] = &["gci", "gofmt", "gofumpt", "goimports", "golines"];
const STYLE: &[&str] = &[
    "godot",
    "lll",
    "misspell",
    "nlreturn",
    "whitespace",
    "wsl",
    "wsl_v5",
];
#[rustfmt::skip]
const EXCLUSIONS: &[&str] = &[
    "linters.exclusions.paths", "issues.exclude-dirs", "issues.exclude-files", "run.skip-dirs",
    "run.skip-files",
];

fn read(section: &Section, tool: &mut Tool) -> Result<()> {
    let linters = &section.value["linters"];
    tool.is_about_style = |name| STYLE.contains(&name);
    if linters["enable-all"] == true || linters["default"] == "all" {
        tool.set(EVERY_CHECK, Strictness::FAILS);
    } else if linters["disable-all"] != true && linters["default"] != "none" {
        STANDARD
            .iter()
            .for_each(|name| tool.set(name, Strictness::FAILS));
    }
    for (list, level) in [
        ("enable", Strictness::FAILS),
        ("disable", Strictness::UNSET),
    ] {
        for name in strings(&linters[list])
            .iter()
            .filter(|it| !RETIRED.contains(&it.as_str()) && !FORMATTERS.contains(&it.as_str()))
        {
            tool.set(name, level);
        }
    }
    for key in EXCLUSIONS {
        tool.files
            .exclude(section.patterns(at(section.value, key), Syntax::Regex));
    }
    tool.exempt_if(
        "issues-exit-code",
        section.value["run"]["issues-exit-code"] == 0,
    );
    Ok(())
}
