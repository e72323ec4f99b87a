//! ESLint, in its flat and its older form, and Biome.

use anyhow::Result;
use serde_json::Value;

use super::extensions::JAVASCRIPT;
use super::section::{Section, level, literals};
use super::{Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{entries, items};
use crate::base::text::has_part;
use crate::project::formats::{blocks, computed_name};
use crate::project::selection::{Patterns, Syntax};

pub static ESLINT: Reader = Reader {
    name: "ESLint",
    duty: Duty::Lints,
    extensions: JAVASCRIPT,
    sources: &[
        Source::file("eslint.config.*"),
        Source::file(".eslintrc*"),
        Source::file(".oxlintrc.json"),
        Source::section("package.json", "eslintConfig"),
    ],
    read: eslint,
};

pub static IGNORE_FILE: Reader = Reader {
    name: "ESLint",
    duty: Duty::Lints,
    extensions: JAVASCRIPT,
    sources: &[Source::file(".eslintignore")],
    read: ignore_file,
};

pub static BIOME: Reader = Reader {
    name: "Biome",
    duty: Duty::Lints,
    extensions: JAVASCRIPT,
    sources: &[Source::file("biome.json"), Source::file("biome.jsonc")],
    read: biome,
};

#[rustfmt::skip]
const STYLE_WORDS: &[&str] = &[
    "stylistic", "style", "prettier", "order", "sort", "quotes", "semi", "indent", "spacing",
    "newline", "dangle", "camelcase", "naming", "len", "jsdoc", "padding",
];

fn is_about_style(rule: &str) -> bool {
    has_part(rule, STYLE_WORDS)
}

fn eslint(section: &Section, tool: &mut Tool) -> Result<()> {
    tool.is_about_style = is_about_style;
    let is_manifest = section.path.ends_with("package.json");
    let root = if is_manifest {
        section.value
    } else {
        section.document
    };
    for block in blocks(root).into_iter().chain(items(&root["overrides"])) {
        match computed_name(block) {
            Some(call) if call.ends_with("globalIgnores") => {
                let patterns = blocks(block).into_iter().filter_map(Value::as_str);
                tool.files
                    .exclude(Patterns::new(section.folder(), patterns, Syntax::Glob));
            }
            // A call with blocks in it, such as `defineConfig`, only gathers them.
            Some(_) if blocks(block).iter().skip(1).any(|it| it.is_object()) => {}
            Some(preset) => drop(tool.presets.insert(preset.to_owned())),
            None => read_block(section, block, tool),
        }
    }
    Ok(())
}

fn read_block(section: &Section, block: &Value, tool: &mut Tool) {
    tool.files
        .exclude(section.patterns(&block["ignorePatterns"], Syntax::Gitignore));
    // Beside any other key, `ignores` holds only for its own block.
    if entries(block).all(|(key, _)| key == "ignores" || key == "name") {
        tool.files
            .exclude(section.patterns(&block["ignores"], Syntax::Glob));
    }
    let scopes = scopes(section, &block["files"]);
    if !scopes.is_empty() {
        let presets = items(&block["extends"]).iter();
        let names = presets.filter_map(|it| it.as_str().or(computed_name(it)));
        tool.presets.extend(names.map(String::from));
    }
    for (rule, setting) in entries(&block["rules"]) {
        let Some(level) = level(setting) else {
            continue;
        };
        for scope in &scopes {
            tool.set_for(scope, rule, level);
        }
    }
}

/// The parts of the product that a block is for. A pattern that only names a language stands for all.
fn scopes(section: &Section, files: &Value) -> Vec<String> {
    if files.is_null() {
        return vec![String::new()];
    }
    let mut scopes = section.product_scopes(literals(files), "ts");
    // Declaration files hold no code that runs.
    scopes.retain(|scope| !scope.contains(".d."));
    for scope in &mut scopes {
        if scope.trim_start_matches("**/").starts_with("*.") {
            scope.clear();
        }
    }
    scopes
}

fn ignore_file(section: &Section, tool: &mut Tool) -> Result<()> {
    let lines = section.text.lines().map(str::trim);
    let patterns = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    tool.is_supplement = true;
    tool.files
        .exclude(Patterns::new(section.folder(), patterns, Syntax::Gitignore));
    Ok(())
}

fn biome(section: &Section, tool: &mut Tool) -> Result<()> {
    let linter = &section.value["linter"];
    tool.is_about_style = is_about_style;
    tool.exempt_if("linter.enabled", linter["enabled"] == false);
    tool.exempt_if("recommended", linter["rules"]["recommended"] == false);
    for (group, rules) in entries(&linter["rules"]) {
        if rules == "off" {
            tool.set(group, Strictness::OFF);
        }
        for (rule, setting) in entries(rules) {
            if let Some(level) = level(setting) {
                tool.set(&format!("{group}/{rule}"), level);
            }
        }
    }
    for holder in [&section.value["files"], linter] {
        tool.files
            .include(section.patterns(&holder["includes"], Syntax::Glob));
        tool.files
            .include(section.patterns(&holder["include"], Syntax::Gitignore));
        tool.files
            .exclude(section.patterns(&holder["ignore"], Syntax::Gitignore));
    }
    Ok(())
}
