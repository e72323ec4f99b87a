//! Generates the reference pages and the JSON Schema, and fails when the committed ones are stale.
//!
//! `UPDATE_DOCS=1 cargo test manual` rewrites them.

use std::path::Path;

use serde_json::Value;

use crate::base::documents::entries;
use crate::policy::Settings;
use crate::rules;

/// In a page, everything below this line is generated.
const DIVIDER: &str = "<!-- Generated from the code: UPDATE_DOCS=1 cargo test manual -->\n";

fn assert_current(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(name);
    let committed = std::fs::read_to_string(&path)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let expected = match committed.split_once(DIVIDER) {
        Some((written, _)) => format!("{written}{DIVIDER}{generated}"),
        None => generated.to_owned(),
    };
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    } else {
        assert!(
            committed == expected,
            "docs/{name} is stale; run `UPDATE_DOCS=1 cargo test manual`"
        );
    }
}

fn schema() -> Value {
    rules::register();
    schemars::schema_for!(Settings).to_value()
}

/// A table row for each key under `node`, descending into sections and lists of sections.
fn key_rows(root: &Value, node: &Value, prefix: &str, rows: &mut String) {
    for (key, property) in entries(&node["properties"]) {
        let follow = |node: &Value| root.pointer(node["$ref"].as_str()?.trim_start_matches('#'));
        let has_keys = |node: &&Value| node.get("properties").is_some();
        if let Some(section) = follow(property).filter(has_keys) {
            key_rows(root, section, &format!("{prefix}{key}."), rows);
            continue;
        }
        let default = match &property["default"] {
            Value::Null => String::new(),
            value if ["\"\"", "[]", "{}"].contains(&value.to_string().as_str()) => String::new(),
            value => format!(
                "`{}`",
                value.to_string().replace('"', "").replace(',', ", ")
            ),
        };
        let description = property["description"]
            .as_str()
            .unwrap_or_else(|| panic!("`{key}` has no doc comment"));
        rows.push_str(&format!(
            "| `{prefix}{key}` | {default} | {} |\n",
            description.replace('\n', " ")
        ));
        if let Some(item) = follow(&property["anyOf"][1]).filter(has_keys) {
            key_rows(root, item, &format!("{prefix}{key}[]."), rows);
        }
    }
}

#[test]
fn the_schema_is_current() {
    assert_current("policy.schema.json", &format!("{:#}\n", schema()));
}

#[test]
fn the_key_reference_is_current() {
    let mut table = "\n| Key | Default | Meaning |\n|---|---|---|\n".to_owned();
    key_rows(&schema(), &schema(), "", &mut table);
    assert_current("configuration.md", &table);
}

#[test]
fn the_rule_reference_is_current() {
    let row = |rule: &&rules::Rule| {
        format!(
            "| [`{0}`](#{0}) | {1} | {2} |\n",
            rule.id, rule.level, rule.finds
        )
    };
    let page = |rule: &&rules::Rule| format!("\n## {}\n\n{}", rule.id, rule.description());
    let rows: String = rules::ALL.iter().map(row).collect();
    let pages: String = rules::ALL.iter().map(page).collect();
    assert_current(
        "rules.md",
        &format!("\n| Rule | Default | Finds |\n|---|---|---|\n{rows}{pages}"),
    );
}
