//! Type checkers and linters. Each tool's settings become ranks, so that one comparison serves all.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use serde_json::{Value, json};

use super::values::{items, plain, strings};
use super::{Edit, Review, name_parts};
use crate::base::documents::{at, entries};
use crate::base::text::is_in;
use crate::base::{documents, paths};
use crate::git::ChangeSet;

const FILES: &str = "pyproject.toml setup.cfg tox.ini mypy.ini .mypy.ini .flake8 pyrightconfig.json ruff.toml .ruff.toml \
    Cargo.toml biome.json biome.jsonc .golangci.yml .golangci.yaml";
const TS_STRICT: &str = "noImplicitAny strictNullChecks strictFunctionTypes strictBindCallApply noImplicitThis \
    strictPropertyInitialization strictBuiltinIteratorReturn useUnknownInCatchVariables";
const TS_EXTRA: &str = "noUnusedLocals noUnusedParameters noImplicitReturns noFallthroughCasesInSwitch checkJs \
    noUncheckedIndexedAccess noImplicitOverride exactOptionalPropertyTypes noEmitOnError noPropertyAccessFromIndexSignature";
const TS_LAX: &str =
    "noCheck suppressImplicitAnyIndexErrors suppressExcessPropertyErrors noStrictGenericChecks";
const MYPY_STRICT: &str = "disallow_any_generics disallow_subclassing_any disallow_untyped_calls disallow_untyped_defs \
    disallow_incomplete_defs check_untyped_defs disallow_untyped_decorators warn_redundant_casts warn_unused_ignores \
    warn_return_any strict_equality";
const MYPY_EXTRA: &str =
    "warn_unreachable disallow_any_explicit disallow_any_unimported no_implicit_reexport";
/// Excluding paths with these words leaves the project's own code checked.
const NOT_CODE: &str = "node modules dist build out target coverage vendor venv generated gen fixtures testdata docs \
    examples cache git tmp temp migrations test tests spec stories next tox";
/// The ruff and flake8 codes for layout, naming, docstrings, import order and newer syntax.
const STYLE_FAMILIES: &str = "COM D I N Q UP";
const STYLE_GROUPS: &str = "E1 E2 E3 E5 W1 W2 W3 W5";
const STYLE_WORDS: &str =
    "stylistic prettier order sort quotes semi indent spacing newline dangle camelcase naming";
const MAX_EXTENDS: usize = 4;

/// What a tool is asked to do. An absent setting ranks 0, a demand above and an exemption below.
type Ranks = BTreeMap<String, i8>;
type Ranker = fn(&Value) -> Ranks;

pub fn holds(path: &str) -> bool {
    let name = paths::file_name(path);
    is_in(name, FILES)
        || is_tsconfig(name)
        || name.starts_with(".eslintrc")
        || name.starts_with("eslint.config.")
}

fn is_tsconfig(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    // By folder and tool, since settings move between files such as `setup.cfg` and `pyproject.toml`.
    let mut before: BTreeMap<(&str, &str), (&Edit, Ranks)> = BTreeMap::new();
    let mut after: BTreeMap<(&str, &str), (&Edit, Ranks)> = BTreeMap::new();
    for edit in edits {
        let (folder, name) = (paths::parent(edit.path), paths::file_name(edit.path));
        let Some((old, new)) = review.parse(edit, |text| parse(name, text)) else {
            continue;
        };
        if is_tsconfig(name) {
            compare_tsconfig(edit, &old, &new, review);
            continue;
        }
        for (side, settings) in [(&mut before, &old), (&mut after, &new)] {
            for (tool, ranks) in tools(name, settings) {
                side.entry((folder, tool))
                    .or_insert((edit, Ranks::new()))
                    .1
                    .extend(ranks);
            }
        }
    }
    let has_new_tool = after.keys().any(|key| !before.contains_key(key));
    for (key @ (folder, tool), (old_edit, old)) in &before {
        let is_left = || {
            review
                .change
                .head_files()
                .iter()
                .any(|file| file.path.starts_with(folder))
        };
        match after.get(key) {
            Some((edit, new)) => report(edit, tool, old, new, review),
            None if !has_new_tool && is_left() => {
                report(old_edit, tool, old, &Ranks::new(), review)
            }
            None => {}
        }
    }
}

fn report(edit: &Edit, tool: &str, before: &Ranks, after: &Ranks, review: &mut Review) {
    // A ruff or flake8 code is also selected by any prefix of it.
    let is_selected = |key: &str| {
        key.starts_with("select ")
            && after.keys().any(|it| {
                it == "select ALL"
                    || key
                        .strip_prefix(it.as_str())
                        .is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit()))
            })
    };
    let rank = |ranks: &Ranks, key: &str| ranks.get(key).copied().unwrap_or(0);
    let mut lowered: Vec<&String> = before
        .keys()
        .chain(after.keys().filter(|key| !before.contains_key(*key)))
        .collect();
    lowered.retain(|key| rank(after, key) < rank(before, key) && !is_selected(key));
    if lowered.iter().any(|key| *key == "strict") {
        lowered.retain(|key| !is_in(key, TS_STRICT) && !is_in(key, MYPY_STRICT));
        if lowered.len() == 1
            && before
                .keys()
                .filter(|key| is_in(key, TS_STRICT) || is_in(key, MYPY_STRICT))
                .all(|key| rank(after, key) >= before[key])
        {
            return;
        }
    }
    let is_cosmetic = lowered.iter().all(|key| is_about_style(key));
    review.cosmetic_if(is_cosmetic).report_list(
        edit,
        &format!("{tool} is less strict about"),
        lowered,
    );
}

fn is_about_style(key: &str) -> bool {
    match key.rsplit_once(' ') {
        Some((list, code)) if list.ends_with("ignore") || list == "select" => {
            let family = code.trim_end_matches(|c: char| c.is_ascii_digit());
            is_in(family, STYLE_FAMILIES)
                || code
                    .get(..2)
                    .is_some_and(|group| is_in(group, STYLE_GROUPS))
        }
        Some(_) => false,
        None => name_parts(key).any(|part| is_in(&part, STYLE_WORDS)),
    }
}

fn parse(name: &str, text: &str) -> Result<Value> {
    match paths::extension(name) {
        "toml" => documents::toml(text),
        "json" | "jsonc" => documents::json(text),
        "yml" | "yaml" => documents::yaml(text),
        "eslintrc" => documents::json(text).or_else(|_| documents::yaml(text)),
        "ini" | "cfg" | "flake8" => Ok(ini(text)),
        _ => Ok(literal_rules(text)),
    }
}

fn ini(text: &str) -> Value {
    let (mut sections, mut section, mut key) = (json!({}), "", "");
    for line in text
        .lines()
        .filter_map(|line| line.split(['#', ';']).next())
    {
        if let Some(name) = line
            .trim_end()
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            section = name;
        } else if line.starts_with([' ', '\t']) {
            sections[section][key] =
                format!("{} {}", plain(&sections[section][key]), line.trim()).into();
        } else if let Some((name, value)) = line.split_once(['=', ':']) {
            key = name.trim();
            sections[section][key] = value.trim().into();
        }
    }
    sections
}

/// The `'rule-name': 'level'` pairs of a JavaScript configuration, as the blocks of a JSON one.
fn literal_rules(text: &str) -> Value {
    let code: String = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| [line, " "])
        .collect();
    let pieces: Vec<&str> = code.split(':').collect();
    let is_name = |c: char| c.is_ascii_alphanumeric() || "@/-_".contains(c);
    let rule = |pair: &[&str]| {
        let name = pair[0]
            .trim_end_matches(['\'', '"', ' '])
            .rsplit(|c| !is_name(c))
            .next()?;
        let level = pair[1]
            .trim_start_matches([' ', '[', '\'', '"'])
            .split(|c| !is_name(c))
            .next()?;
        let is_level =
            is_in(level, "off warn error") || is_in(level, "0 1 2") && name.contains('-');
        is_level.then(|| json!({"rules": {name: level}}))
    };
    json!({"overrides": pieces.windows(2).filter_map(rule).collect::<Vec<_>>()})
}

fn tools(name: &str, settings: &Value) -> Vec<(&'static str, Ranks)> {
    let section = |key: &str| at(settings, key);
    let found: Vec<(&str, &Value, Ranker)> = match name {
        "pyproject.toml" => vec![
            ("mypy", section("tool.mypy"), mypy),
            ("pyright", section("tool.pyright"), pyright),
            ("pyright", section("tool.basedpyright"), pyright),
            ("ruff", section("tool.ruff"), selection),
        ],
        "pyrightconfig.json" => vec![("pyright", settings, pyright)],
        "ruff.toml" | ".ruff.toml" => vec![("ruff", settings, selection)],
        "Cargo.toml" => vec![
            ("Cargo", section("lints"), levels),
            ("Cargo", section("workspace.lints"), levels),
        ],
        "biome.json" | "biome.jsonc" => vec![("Biome", settings, |it| levels(&it["linter"]))],
        _ if name.starts_with(".golangci") => vec![("golangci-lint", settings, golangci)],
        _ if name.contains("eslint") => vec![("ESLint", settings, eslint)],
        _ => vec![
            (
                "mypy",
                if section("mypy").is_null() {
                    &Value::Null
                } else {
                    settings
                },
                mypy_ini,
            ),
            ("flake8", section("flake8"), selection),
        ],
    };
    let is_own = |settings: &Value| !settings.is_null() && settings["workspace"] != true;
    found
        .into_iter()
        .filter(|(_, settings, _)| is_own(settings))
        .map(|(tool, it, rank)| (tool, rank(it)))
        .collect()
}

fn switch(value: &Value) -> Option<bool> {
    value.as_bool().or(value
        .as_str()
        .map(|text| is_in(&text.to_lowercase(), "true yes on 1")))
}

/// A list, or INI's text with commas.
fn words(value: &Value) -> Vec<String> {
    strings(value)
        .iter()
        .flat_map(|text| text.split([',', ' ']))
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

fn add_list(ranks: &mut Ranks, label: &str, list: &Value, rank: i8) {
    ranks.extend(
        words(list)
            .iter()
            .map(|item| (format!("{label} {item}"), rank)),
    );
}

fn add_exclusions(ranks: &mut Ranks, list: &Value) {
    let is_code = |path: &&String| !name_parts(path).any(|part| is_in(&part, NOT_CODE));
    ranks.extend(
        words(list)
            .iter()
            .filter(is_code)
            .map(|path| (format!("exclude {path}"), -1)),
    );
}

/// `strict` with the options that it implies, further demands, and the options that relax.
fn switches(options: &Value, implied: &str, extra: &str, lax: &str) -> Ranks {
    let is_strict = switch(&options["strict"]) == Some(true);
    let rank = |key: &str, default: bool, on: i8| {
        (
            key.to_owned(),
            on * i8::from(switch(&options[key]).unwrap_or(default)),
        )
    };
    let implied = implied
        .split_whitespace()
        .chain(["strict"])
        .map(|key| rank(key, is_strict, 1));
    let extra = extra.split_whitespace().map(|key| rank(key, false, 1));
    implied
        .chain(extra)
        .chain(lax.split_whitespace().map(|key| rank(key, false, -1)))
        .collect()
}

fn compare_tsconfig(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    if before.is_null() || edit.after.is_none() {
        return;
    }
    let change = review.change;
    let mut old = compiler_options(edit.path, before, &|path| earlier_text(change, path), 0);
    let mut new = compiler_options(edit.path, after, &|path| change.head_text(path), 0);
    // A package that is extended may set any option: take one that is left to it as unchanged, and as on before.
    if strings(&after["extends"])
        .iter()
        .any(|base| !base.starts_with('.'))
    {
        let keys = || {
            ["strict", TS_STRICT, TS_EXTRA]
                .into_iter()
                .flat_map(str::split_whitespace)
        };
        for key in keys() {
            match (old.get(key), new.get(key)) {
                (Some(value), None) => new[key] = value.clone(),
                (None, Some(_)) => old[key] = true.into(),
                _ => {}
            }
        }
    }
    let ranks = |options: &Value, file: &Value| {
        let mut ranks = switches(options, TS_STRICT, TS_EXTRA, TS_LAX);
        add_exclusions(&mut ranks, &file["exclude"]);
        ranks
    };
    report(
        edit,
        "TypeScript",
        &ranks(&old, before),
        &ranks(&new, after),
        review,
    );
}

fn earlier_text(change: &ChangeSet, path: &str) -> Option<Rc<str>> {
    let changed = change
        .files
        .iter()
        .find(|file| file.renamed_from.as_ref().unwrap_or(&file.path) == path);
    changed.map_or_else(|| change.head_text(path), |file| change.before(file))
}

/// With those of the repository's files that it extends.
fn compiler_options(
    path: &str,
    file: &Value,
    read: &dyn Fn(&str) -> Option<Rc<str>>,
    depth: usize,
) -> Value {
    let mut options = json!({});
    for base in strings(&file["extends"])
        .iter()
        .filter(|base| base.starts_with('.') && depth < MAX_EXTENDS)
    {
        let base =
            base.split('/')
                .fold(paths::parent(path).to_owned(), |folder, part| match part {
                    "." => folder,
                    ".." => paths::parent(&folder).to_owned(),
                    _ => paths::join(&folder, part),
                });
        let text = read(&base).or_else(|| read(&format!("{base}.json")));
        let inherited = text
            .and_then(|text| documents::json(&text).ok())
            .unwrap_or_default();
        entries(&compiler_options(&base, &inherited, read, depth + 1))
            .for_each(|(key, value)| options[key] = value.clone());
    }
    entries(&file["compilerOptions"]).for_each(|(key, value)| options[key] = value.clone());
    options
}

fn mypy(options: &Value) -> Ranks {
    let mut ranks = switches(
        options,
        MYPY_STRICT,
        MYPY_EXTRA,
        "ignore_errors ignore_missing_imports implicit_optional",
    );
    ranks.insert(
        "strict_optional".to_owned(),
        -i8::from(switch(&options["strict_optional"]) == Some(false)),
    );
    ranks.insert(
        "follow_imports".to_owned(),
        -i8::from(options["follow_imports"] == "skip"),
    );
    add_list(
        &mut ranks,
        "disable_error_code",
        &options["disable_error_code"],
        -1,
    );
    add_list(
        &mut ranks,
        "enable_error_code",
        &options["enable_error_code"],
        1,
    );
    add_exclusions(&mut ranks, &options["exclude"]);
    for section in items(&options["overrides"]) {
        let relaxes = |(key, value): &(&String, &Value)| match key.as_str() {
            "ignore_errors" => switch(value) == Some(true),
            "disable_error_code" => true,
            key => {
                is_in(key, MYPY_STRICT)
                    && switch(value) == Some(false)
                    && switch(options.get(key).unwrap_or(&options["strict"])) == Some(true)
            }
        };
        for (key, _) in entries(section).filter(relaxes) {
            add_list(&mut ranks, &format!("{key} for"), &section["module"], -1);
        }
    }
    ranks
}

fn mypy_ini(sections: &Value) -> Ranks {
    let for_module = |(name, section): (&String, &Value)| {
        let mut section = section.clone();
        section["module"] = name.strip_prefix("mypy-")?.into();
        Some(section)
    };
    let mut options = sections["mypy"].clone();
    options["overrides"] = entries(sections).filter_map(for_module).collect();
    mypy(&options)
}

fn level(value: &Value) -> Option<i8> {
    let value = value.get("level").or(value.get(0)).unwrap_or(value);
    match plain(value).as_str() {
        "off" | "allow" | "none" | "false" | "0" => Some(-1),
        "warn" | "warning" | "information" | "info" | "1" => Some(1),
        "error" | "deny" | "forbid" | "2" => Some(2),
        _ => None,
    }
}

/// Every rule with a level in nested tables.
fn levels(table: &Value) -> Ranks {
    let of_entry = |(name, value): (&String, &Value)| {
        level(value).map_or_else(|| levels(value), |rank| Ranks::from([(name.clone(), rank)]))
    };
    entries(table).flat_map(of_entry).collect()
}

fn pyright(options: &Value) -> Ranks {
    let rules = entries(options).filter(|(name, _)| name.starts_with("report"));
    let rank = |value: &Value| if value == true { Some(2) } else { level(value) };
    let mut ranks: Ranks = rules
        .filter_map(|(name, value)| Some((name.clone(), rank(value)?)))
        .collect();
    let modes = [
        ("off", -2),
        ("basic", -1),
        ("strict", 1),
        ("recommended", 2),
        ("all", 3),
    ];
    let mode = modes
        .iter()
        .find(|(name, _)| options["typeCheckingMode"] == *name);
    ranks.insert(
        "typeCheckingMode".to_owned(),
        mode.map_or(0, |(_, rank)| *rank),
    );
    add_list(&mut ranks, "strict", &options["strict"], 1);
    ["exclude", "ignore"]
        .iter()
        .for_each(|key| add_exclusions(&mut ranks, &options[key]));
    ranks
}

/// ruff and flake8.
fn selection(options: &Value) -> Ranks {
    let mut ranks = Ranks::new();
    for (key, value) in entries(options).chain(entries(&options["lint"])) {
        match key.replace('_', "-").trim_start_matches("extend-") {
            "select" => add_list(&mut ranks, "select", value, 1),
            "ignore" => add_list(&mut ranks, "ignore", value, -1),
            "exclude" => add_exclusions(&mut ranks, value),
            "per-file-ignores" => {
                for (files, codes) in entries(value)
                    .filter(|(files, _)| !name_parts(files).any(|it| is_in(&it, NOT_CODE)))
                {
                    add_list(&mut ranks, &format!("{files}: ignore"), codes, -1);
                }
            }
            _ => {}
        }
    }
    ranks
}

/// A rule ranks as in the most lenient block that names it.
fn eslint(settings: &Value) -> Ranks {
    let mut ranks = Ranks::new();
    for block in items(&settings["overrides"]).iter().chain([settings]) {
        for (name, rank) in levels(&block["rules"]) {
            ranks
                .entry(name)
                .and_modify(|lowest| *lowest = rank.min(*lowest))
                .or_insert(rank);
        }
    }
    add_exclusions(&mut ranks, &settings["ignorePatterns"]);
    ranks
}

fn golangci(settings: &Value) -> Ranks {
    let mut ranks = Ranks::new();
    for group in ["linters", "formatters"] {
        add_list(&mut ranks, "linter", &settings[group]["enable"], 1);
        add_list(&mut ranks, "linter", &settings[group]["disable"], -1);
    }
    ranks
}
