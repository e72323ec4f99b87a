//! Other tools' settings, turned into ours.

mod commitlint;
mod safety_hooks;

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::layers::{Lists, merge};
use super::{PolicyFile, Settings};
use crate::base::documents::entries;

pub(super) use safety_hooks::policy_file;

pub struct Conversion {
    /// The files that were read.
    pub sources: Vec<String>,
    /// Only the keys that are set, in the shape of `.banister.yml`.
    pub settings: Value,
    /// A sentence for each thing that could not be carried over.
    pub left_behind: Vec<String>,
}

/// What the files of claude-code-safety-hooks and commitlint say. Variables are one person's, so they stay out.
pub fn convert(root: &Path) -> Result<Option<Conversion>> {
    let mut conversion = Conversion::empty();
    commitlint::convert(root, &mut conversion)?;
    let linted = conversion.settings["commit"].clone();
    if let Some(file) = safety_hooks::find(root, root, &|path| PolicyFile::in_folder(root, path))? {
        safety_hooks::convert(&file, &mut conversion)?;
        for (key, value) in entries(&linted) {
            if conversion.settings["commit"][key] != *value {
                let sentence = format!(
                    "commitlint and {} disagree on `commit.{key}`; the latter won.",
                    file.origin
                );
                conversion.left_behind.push(sentence);
            }
        }
    }
    Ok(Some(conversion)
        .filter(|conversion| !conversion.sources.is_empty() || !conversion.left_behind.is_empty()))
}

impl Conversion {
    fn empty() -> Self {
        Self {
            sources: Vec::new(),
            settings: json!({}),
            left_behind: Vec::new(),
        }
    }

    /// Sets a dotted key, unless the policy would refuse the value.
    fn set(&mut self, key: &str, value: Value) -> Result<()> {
        let layer = key
            .rsplit('.')
            .fold(value, |inner, part| json!({ part: inner }));
        Settings::deserialize(&layer)?;
        merge(&mut self.settings, layer, Lists::Replace);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(files: &[(&str, &str)]) -> Result<Option<Conversion>> {
        let root = tempfile::tempdir()?;
        files
            .iter()
            .try_for_each(|(name, text)| std::fs::write(root.path().join(name), text))?;
        convert(root.path())
    }

    #[test]
    fn commitlint_rules_are_carried_or_named() {
        let yaml = "extends: '@commitlint/config-conventional'\nrules:\n  scope-enum: [2, always, [api]]\n  \
                    subject-case: [0]\n  header-max-length: [2, always, 80]\n  signed-off-by: [2, always]\n";
        let manifest =
            r#"{"commitlint": {"extends": ["ours"], "rules": {"scope-empty": [2, "never"]}}}"#;
        let preset = json!({"preset": "commitlint", "scopes": ["api"], "lowercase-subject": false, "max-length": 80});
        for (name, text, commit, lost) in [
            (".commitlintrc", yaml, preset, "signed-off-by"),
            (
                "package.json",
                manifest,
                json!({"require-scope": true}),
                "`ours`",
            ),
            (
                "commitlint.config.mjs",
                "export default {}",
                Value::Null,
                "is code",
            ),
        ] {
            let conversion = converted(&[(name, text)]).unwrap().unwrap();
            assert_eq!(conversion.settings["commit"], commit);
            assert!(
                matches!(&conversion.left_behind[..], [only] if only.contains(lost)),
                "{name}"
            );
        }
        assert!(
            converted(&[("package.json", r#"{"scripts": {"lint": "commitlint"}}"#)])
                .unwrap()
                .is_none()
        );
        assert!(converted(&[(".commitlintrc.json", "{")]).is_err());
    }

    #[test]
    fn both_tools_merge_and_a_disagreement_is_named() {
        let old = r#"{"_note": 1, "commit": {"maxLength": 50, "emoji": true}, "tests": {"mode": "loud"}}"#;
        let lint = "extends: ['@commitlint/config-conventional']\nrules: {header-max-length: [2, always, 80]}";
        let files = [
            ("claude-code-safety-hooks.config.json", old),
            (".commitlintrc.yml", lint),
        ];
        let conversion = converted(&files).unwrap().unwrap();
        assert_eq!(
            conversion.settings["commit"],
            json!({"preset": "commitlint", "max-length": 50})
        );
        assert_eq!(
            conversion.settings["rules"],
            json!({"force-push": "deny", "deploy": "deny"})
        );
        assert_eq!(
            (conversion.sources.len(), conversion.left_behind.len()),
            (2, 3)
        );
        for (sentence, key) in
            conversion
                .left_behind
                .iter()
                .zip(["commit.emoji", "tests.mode", "commit.max-length"])
        {
            assert!(sentence.contains(key), "{sentence}");
        }
    }
}
