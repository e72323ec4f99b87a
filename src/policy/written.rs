//! The shape of `.banister.yml`. The doc comments here become the JSON Schema and the key reference.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU64;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::agent::{
    CommandRule, DeploySettings, DevPortSettings, NetworkSettings, OnError, PackageSettings,
    StopSettings,
};
use super::{Override, known_rules};
use crate::base::finding::Level;
use crate::base::values::{Choice, Globs, List, scalar, switch};
use crate::secrets::SecretSettings;

/// Banister's policy. Every key is optional.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "Banister policy")]
pub struct Settings {
    /// The format of this file.
    #[serde(deserialize_with = "known_version")]
    pub version: u32,
    /// The oldest Banister that can read this policy, such as `"0.2"`.
    #[serde(skip_serializing)]
    #[schemars(with = "String")]
    requires: IgnoredAny,
    /// Policies that this one builds on: each a path from this file, or `GIT-URL#REF:PATH`.
    pub extends: List<String>,
    /// Rules that nothing can lower below the level that they have in this file.
    pub locked: List<RuleId>,
    /// With `false`, every finding is reported as a warning and nothing blocks, apart from locked rules.
    #[serde(deserialize_with = "switch")]
    pub enforce: bool,
    /// A level for each rule that should not have its default: `off`, `warn`, `ask` or `deny`.
    pub rules: RuleLevels,
    /// Other levels for some paths. The last one that covers a path decides.
    pub overrides: List<Override>,
    /// Branches that may not be forced or deleted. Globs such as `release/*` work.
    pub protected_branches: List<String>,
    /// What the agent hook does with input that it cannot read: `deny` or `pass`.
    pub on_error: Choice<OnError>,
    /// Whether an agent's commands that only read run without a prompt.
    #[serde(deserialize_with = "switch")]
    pub auto_approve: bool,
    /// Whether the agent hook keeps a log of its decisions for `banister log`.
    #[serde(deserialize_with = "switch")]
    pub log: bool,
    /// Whether the agent hook saves uncommitted work for `banister undo`.
    #[serde(deserialize_with = "switch")]
    pub undo: bool,
    /// Folders beside the project in which reads are approved too, such as `~/.cargo/registry`.
    pub trusted_roots: List<String>,
    /// The project's own commands, which must succeed.
    pub checks: List<Check>,
    pub proof: ProofSettings,
    pub commit: CommitSettings,
    pub tests: TestSettings,
    pub secrets: SecretSettings,
    pub stop: StopSettings,
    pub deploy: DeploySettings,
    pub dev_ports: DevPortSettings,
    pub network: NetworkSettings,
    pub packages: PackageSettings,
    /// The team's own rules for an agent's commands.
    pub commands: List<CommandRule>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: 1,
            requires: IgnoredAny,
            extends: List::default(),
            locked: List::default(),
            enforce: true,
            rules: RuleLevels::default(),
            overrides: List::default(),
            network: NetworkSettings::default(),
            packages: PackageSettings::default(),
            protected_branches: ["main", "master"].into(),
            on_error: Choice(OnError::Deny),
            auto_approve: true,
            log: true,
            undo: true,
            stop: StopSettings::default(),
            dev_ports: DevPortSettings::default(),
            trusted_roots: List::default(),
            deploy: DeploySettings::default(),
            commands: List::default(),
            checks: List::default(),
            proof: ProofSettings::default(),
            commit: CommitSettings::default(),
            tests: TestSettings::default(),
            secrets: SecretSettings::default(),
        }
    }
}

impl Settings {
    /// What is wrong with an entry's keys taken together.
    pub(super) fn mistake(&self) -> Option<String> {
        let in_check = |(number, check): (usize, &Check)| {
            Some(format!("check number {number} {}", check.mistake()?))
        };
        (1..)
            .zip(self.checks.iter())
            .find_map(in_check)
            .or_else(|| {
                let index = self.overrides.iter().position(|it| it.paths.is_empty())?;
                Some(format!("override number {} needs `paths`", index + 1))
            })
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    scalar(deserializer, |text| match text {
        "1" => Ok(1),
        _ => Err(format!(
            "this Banister reads version 1, not {text}; upgrade Banister"
        )),
    })
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct RuleId(pub &'static str);

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, |id| match known_rules::find(id) {
            Ok(rule) => Ok(Self(rule.id)),
            Err(error) => Err(error.to_string()),
        })
    }
}

impl JsonSchema for RuleId {
    fn schema_name() -> Cow<'static, str> {
        "RuleId".into()
    }
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let ids: Vec<&str> = known_rules::all().iter().map(|rule| rule.id).collect();
        json_schema!({"type": "string", "enum": ids})
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RuleLevels(BTreeMap<RuleId, Choice<Level>>);

impl std::ops::Deref for RuleLevels {
    type Target = BTreeMap<RuleId, Choice<Level>>;
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The parser refuses a repeated key, but does not know that `Secret` is `secret`.
impl<'de> Deserialize<'de> for RuleLevels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EachOnce;
        impl<'de> de::Visitor<'de> for EachOnce {
            type Value = RuleLevels;
            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a map")
            }
            fn visit_map<A: de::MapAccess<'de>>(
                self,
                mut entries: A,
            ) -> Result<RuleLevels, A::Error> {
                let mut levels = BTreeMap::new();
                while let Some((RuleId(id), level)) = entries.next_entry()? {
                    if levels.insert(RuleId(id), level).is_some() {
                        return Err(de::Error::duplicate_field(id));
                    }
                }
                Ok(RuleLevels(levels))
            }
        }
        deserializer.deserialize_map(EachOnce)
    }
}

impl JsonSchema for RuleLevels {
    fn inline_schema() -> bool {
        true
    }
    fn schema_name() -> Cow<'static, str> {
        "RuleLevels".into()
    }
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let level = generator.subschema_for::<Level>();
        let properties: serde_json::Map<_, _> = known_rules::all()
            .iter()
            .map(|rule| (rule.id.to_owned(), level.clone().to_value()))
            .collect();
        json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Check {
    /// What reports call the check. Defaults to its command.
    #[serde(default)]
    pub name: String,
    /// A shell command.
    #[serde(
        default,
        deserialize_with = "shell_command",
        skip_serializing_if = "String::is_empty"
    )]
    pub run: String,
    /// A ready-made check, in place of `run`: `typescript`.
    #[serde(default)]
    pub preset: Option<Choice<CheckPreset>>,
    /// Run only when one of these paths changed. A leading `!` excludes.
    #[serde(default)]
    pub paths: Globs,
    /// Run once in each project that holds a changed file: the closest folder with this file, such as `package.json`.
    #[serde(default)]
    pub nearest: List<String>,
    /// Run in this folder instead of the repository's root.
    #[serde(default)]
    pub dir: String,
    /// Seconds until the check is killed and counts as failed.
    #[serde(default = "Check::default_timeout")]
    pub timeout: NonZeroU64,
    /// Where it runs: `stop`, `push` and `ci`, which includes `banister check`.
    #[serde(default = "Check::everywhere")]
    pub when: List<Choice<Occasion>>,
    /// Whether to run it again with the base's tests when a change edits them.
    #[serde(default, deserialize_with = "switch")]
    pub base_tests: bool,
    /// Whether to show that its tests test the change: new ones must fail without it, and notice faults in it.
    #[serde(default, deserialize_with = "switch")]
    pub prove: bool,
    /// The lcov, Cobertura, Go or JaCoCo report that it writes, from the folder where it runs.
    #[serde(default)]
    pub coverage: String,
    /// Named by `--run`, so it runs in every mode.
    #[serde(skip)]
    pub on_the_spot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckPreset {
    Typescript,
}

fn shell_command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    scalar(deserializer, |text| match text.trim() {
        "" => Err("the command is empty, so it could never fail".to_owned()),
        command => Ok(command.to_owned()),
    })
}

impl Check {
    pub fn on_the_spot(command: &str) -> Self {
        Self {
            name: String::new(),
            run: command.to_owned(),
            paths: Globs::default(),
            preset: None,
            nearest: List::default(),
            dir: String::new(),
            timeout: Self::default_timeout(),
            when: Self::everywhere(),
            base_tests: false,
            prove: false,
            coverage: String::new(),
            on_the_spot: true,
        }
    }

    /// What is wrong with the keys taken together.
    pub fn mistake(&self) -> Option<&'static str> {
        if self.run.is_empty() == self.preset.is_none() {
            Some("needs either `run` or `preset`")
        } else {
            (!self.dir.is_empty() && !self.nearest.is_empty())
                .then_some("has both `dir` and `nearest`")
        }
    }

    fn default_timeout() -> NonZeroU64 {
        NonZeroU64::MIN.saturating_add(599)
    }

    fn everywhere() -> List<Choice<Occasion>> {
        List(
            [Occasion::Stop, Occasion::Push, Occasion::Ci]
                .map(Choice)
                .into(),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Occasion {
    Stop,
    Push,
    Ci,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProofSettings {
    /// Seconds for all proof runs together. What is left untried is counted, and fails nothing.
    pub budget: u32,
}

impl Default for ProofSettings {
    fn default() -> Self {
        Self { budget: 300 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CommitSettings {
    /// `default`, or `commitlint` to judge as commitlint's config-conventional does.
    pub preset: Choice<Preset>,
    /// The allowed types. Empty means the usual eleven.
    pub types: List<String>,
    /// The allowed scopes. Empty means any.
    pub scopes: List<String>,
    /// Whether every subject needs a scope.
    #[serde(deserialize_with = "switch")]
    pub require_scope: bool,
    /// The longest subject line: 72 characters, or 100 with the `commitlint` preset. 0 means no limit.
    pub max_length: Option<usize>,
    /// Whether the description must start in lower case.
    #[serde(deserialize_with = "switch")]
    pub lowercase_subject: bool,
    /// Whether a final period is refused.
    #[serde(deserialize_with = "switch")]
    pub no_trailing_period: bool,
    /// Also lint the pull request's title, which a squash merge turns into the subject.
    #[serde(deserialize_with = "switch")]
    pub pr_title: bool,
}

impl Default for CommitSettings {
    fn default() -> Self {
        Self {
            preset: Choice(Preset::Default),
            types: List::default(),
            scopes: List::default(),
            require_scope: false,
            max_length: None,
            lowercase_subject: true,
            no_trailing_period: true,
            pr_title: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Default,
    Commitlint,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TestSettings {
    /// The sources that need a test whenever they change. Empty means new sources in known languages.
    pub source_globs: Globs,
    /// Where a source's test is, with `{dir}`, `{name}` and `{ext}`. Empty means the language's conventions.
    pub test_patterns: List<String>,
    /// Sources that need no test.
    pub exclude: Globs,
}
