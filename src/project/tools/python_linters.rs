//! mypy, Pyright, Ruff, Flake8 and Pylint.

use anyhow::Result;
use serde_json::Value;

use super::extensions::PYTHON;
use super::section::{Section, is_off, is_on, level, switch, words};
use super::tool::{EVERY_CHECK, families};
use super::{Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{entries, items, plain, strings};
use crate::base::text::has_part;
use crate::project::selection::{Patterns, Syntax};

pub static MYPY: Reader = Reader {
    name: "mypy",
    duty: Duty::Lints,
    extensions: PYTHON,
    sources: &[
        Source::section("pyproject.toml", "tool.mypy"),
        Source::section("mypy.ini", "mypy"),
        Source::section(".mypy.ini", "mypy"),
        Source::section("setup.cfg", "mypy"),
    ],
    read: mypy,
};

pub static PYRIGHT: Reader = Reader {
    name: "pyright",
    duty: Duty::Lints,
    extensions: PYTHON,
    sources: &[
        Source::file("pyrightconfig.json"),
        Source::section("pyproject.toml", "tool.pyright"),
        Source::section("pyproject.toml", "tool.basedpyright"),
    ],
    read: pyright,
};

pub static RUFF: Reader = Reader {
    name: "ruff",
    duty: Duty::Lints,
    extensions: PYTHON,
    sources: &[
        Source::file("ruff.toml"),
        Source::file(".ruff.toml"),
        Source::section("pyproject.toml", "tool.ruff"),
    ],
    read: ruff,
};

pub static FLAKE8: Reader = Reader {
    name: "flake8",
    duty: Duty::Lints,
    extensions: PYTHON,
    sources: &[
        Source::section(".flake8", "flake8"),
        Source::section("setup.cfg", "flake8"),
        Source::section("tox.ini", "flake8"),
    ],
    read: flake8,
};

pub static PYLINT: Reader = Reader {
    name: "Pylint",
    duty: Duty::Lints,
    extensions: PYTHON,
    sources: &[
        Source::file(".pylintrc"),
        Source::section("pyproject.toml", "tool.pylint"),
    ],
    read: pylint,
};

#[rustfmt::skip]
const MYPY_STRICT: &[&str] = &[
    "disallow_any_generics", "disallow_subclassing_any", "disallow_untyped_calls",
    "disallow_untyped_defs", "disallow_incomplete_defs", "check_untyped_defs",
    "disallow_untyped_decorators", "warn_redundant_casts", "warn_unused_ignores",
    "warn_return_any", "strict_equality", "no_implicit_reexport",
];
const MYPY_DEMANDS: &[&str] = &[
    "strict",
    "warn_unreachable",
    "disallow_any_explicit",
    "disallow_any_unimported",
];
const MYPY_EXEMPTIONS: &[&str] = &[
    "ignore_errors",
    "ignore_missing_imports",
    "implicit_optional",
];
/// From the loosest, with the default in the place of `Strictness::UNSET`.
const PYRIGHT_MODES: [&str; 6] = ["off", "basic", "standard", "strict", "recommended", "all"];
const RUFF_DEFAULTS: &[&str] = &["E4", "E7", "E9", "F"];
/// The codes for layout, naming, docstrings, import order and newer syntax.
const STYLE_FAMILIES: &[&str] = &[
    "COM", "D", "I", "N", "Q", "UP", "E1", "E2", "E3", "E5", "E70", "W1", "W2", "W3", "W5",
];
const PYLINT_STYLE_WORDS: &[&str] = &["docstring", "long", "many", "few", "name", "order", "fixme"];

fn mypy(section: &Section, tool: &mut Tool) -> Result<()> {
    let options = section.value;
    tool.implied_by_strict = MYPY_STRICT;
    for name in MYPY_STRICT {
        tool.demand_if(
            name,
            switch(&options[name]).unwrap_or(is_on(&options["strict"])),
        );
    }
    MYPY_DEMANDS
        .iter()
        .for_each(|name| tool.demand_if(name, is_on(&options[name])));
    MYPY_EXEMPTIONS
        .iter()
        .for_each(|name| tool.exempt_if(name, is_on(&options[name])));
    tool.exempt_if("strict_optional", is_off(&options["strict_optional"]));
    tool.exempt_if("follow_imports", options["follow_imports"] == "skip");
    set_each(tool, &options["enable_error_code"], Strictness::FAILS);
    set_each(tool, &options["disable_error_code"], Strictness::OFF);

    tool.files
        .include(section.word_patterns(&options["files"], Syntax::Glob));
    tool.files
        .exclude(section.patterns(&options["exclude"], Syntax::Regex));
    for overrides in items(&options["overrides"]) {
        mypy_overrides(section, words(&overrides["module"]), overrides, tool);
    }
    for (header, overrides) in entries(section.document) {
        if let Some(modules) = header.strip_prefix("mypy-") {
            mypy_overrides(section, words(&modules.into()), overrides, tool);
        }
    }
    Ok(())
}

fn mypy_overrides(section: &Section, modules: Vec<String>, options: &Value, tool: &mut Tool) {
    let is_product = |module: &String| {
        !section
            .product_scopes(vec![module.replace('.', "/")], "py")
            .is_empty()
    };
    for module in modules.into_iter().filter(is_product) {
        for name in MYPY_STRICT.iter().filter(|name| is_off(&options[**name])) {
            tool.set_for(&module, name, Strictness::UNSET);
        }
        let ignores_all = is_on(&options["ignore_errors"]).then(|| "ignore_errors".to_owned());
        for name in words(&options["disable_error_code"])
            .into_iter()
            .chain(ignores_all)
        {
            tool.set_for(&module, &name, Strictness::OFF);
        }
    }
}

fn set_each(tool: &mut Tool, names: &Value, level: Strictness) {
    words(names).iter().for_each(|name| tool.set(name, level));
}

fn pyright(section: &Section, tool: &mut Tool) -> Result<()> {
    let options = section.value;
    for (name, value) in entries(options).filter(|(name, _)| name.starts_with("report")) {
        tool.set(name, level(value).unwrap_or(Strictness::UNSET));
    }
    let mut modes = (-2..).zip(PYRIGHT_MODES);
    if let Some((rank, mode)) = modes.find(|(_, mode)| options["typeCheckingMode"] == *mode) {
        // Counted in steps of two, so that `strict` is not taken for a mere warning.
        tool.set("typeCheckingMode", Strictness(rank * 2));
        tool.presets.extend((rank > 0).then(|| mode.to_owned()));
    }
    for folder in strings(&options["strict"]) {
        tool.set_for(&folder, "typeCheckingMode", Strictness::FAILS);
    }
    tool.files
        .include(section.patterns(&options["include"], Syntax::Glob));
    for key in ["exclude", "ignore"] {
        tool.files
            .exclude(section.patterns(&options[key], Syntax::Glob));
    }
    Ok(())
}

fn ruff(section: &Section, tool: &mut Tool) -> Result<()> {
    // The file that it extends may select anything.
    let inherits = section.value["extend"].is_string();
    selected_codes(
        section,
        if inherits {
            &[EVERY_CHECK]
        } else {
            RUFF_DEFAULTS
        },
        tool,
    );
    Ok(())
}

fn flake8(section: &Section, tool: &mut Tool) -> Result<()> {
    selected_codes(section, &[EVERY_CHECK], tool);
    Ok(())
}

/// The values of a setting in each spelling: also under `lint`, with `extend-` and with underscores.
fn spellings<'a>(options: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    let all = entries(options).chain(entries(&options["lint"]));
    all.filter(move |(key, _)| key.replace('_', "-").trim_start_matches("extend-") == name)
        .map(|(_, value)| value)
}

/// A code that is not selected is as silent as one that is ignored, so both are `UNSET`.
fn selected_codes(section: &Section, defaults: &[&str], tool: &mut Tool) {
    let options = section.value;
    tool.is_about_style = |code| families(code).any(|family| STYLE_FAMILIES.contains(&family));
    let ignored: Vec<String> = spellings(options, "ignore").flat_map(words).collect();
    if options["select"].is_null() && options["lint"]["select"].is_null() {
        for code in defaults {
            let is_ignored = families(code).any(|family| ignored.iter().any(|it| it == family));
            tool.demand_if(code, !is_ignored);
        }
    }
    spellings(options, "select").for_each(|codes| set_each(tool, codes, Strictness::FAILS));
    ignored
        .iter()
        .for_each(|code| tool.set(code, Strictness::UNSET));
    for excluded in spellings(options, "exclude") {
        tool.files
            .exclude(section.word_patterns(excluded, Syntax::Gitignore));
    }
    for (files, codes) in spellings(options, "per-file-ignores").flat_map(per_file_ignores) {
        // A package's `__init__.py` imports names only to pass them on.
        let scopes = section.product_scopes(vec![files], "py");
        for scope in scopes.iter().filter(|it| !it.ends_with("__init__.py")) {
            codes
                .iter()
                .for_each(|code| tool.set_for(scope, code, Strictness::UNSET));
        }
    }
}

/// Each pattern with its codes, from a table or from lines such as `a.py: E1, E2`.
fn per_file_ignores(value: &Value) -> Vec<(String, Vec<String>)> {
    if value.is_object() {
        return entries(value)
            .map(|(files, codes)| (files.clone(), words(codes)))
            .collect();
    }
    let text = plain(value);
    let lines = text.lines().filter_map(|line| line.split_once(':'));
    lines
        .map(|(files, codes)| (files.trim().to_owned(), words(&codes.into())))
        .collect()
}

fn pylint(section: &Section, tool: &mut Tool) -> Result<()> {
    tool.is_about_style = |name| name.starts_with(['C', 'R']) || has_part(name, PYLINT_STYLE_WORDS);
    // Pylint takes an option from whichever of its sections has it.
    for options in entries(section.value)
        .map(|(_, it)| it)
        .chain([section.value])
    {
        set_each(tool, &options["disable"], Strictness::OFF);
        let ignored = [words(&options["ignore"]), words(&options["ignore-paths"])].concat();
        tool.files
            .exclude(Patterns::new(section.folder(), ignored, Syntax::Regex));
        if let Ok(score) = plain(&options["fail-under"]).parse::<f64>() {
            // In tenths of a point below the default, which is the full score.
            tool.set("fail-under", Strictness(((score - 10.0) * 10.0) as i8));
        }
    }
    Ok(())
}
