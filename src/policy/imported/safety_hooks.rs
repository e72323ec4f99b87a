//! The file and the `CCSH_*` variables of claude-code-safety-hooks.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::Conversion;
use crate::base::documents::{at, entries};
use crate::base::values::is_affirmative;
use crate::base::{documents, paths};
use crate::policy::PolicyFile;
use crate::policy::file::ReadPolicy;

const FILE_NAME: &str = "claude-code-safety-hooks.config.json";
const CONFIRM_VARIABLE: &str = "CCSH_ALLOW_DEPLOY";
const DEFAULT_SOURCES: [&str; 2] = ["src/**/*.{ts,tsx,js,jsx}", "lib/**/*.{ts,js}"];

type Translate = fn(&Value) -> Result<Value>;

/// A key of their file, and the key of our policy that takes its value.
struct Key {
    theirs: &'static str,
    ours: &'static str,
    translate: Translate,
}

#[rustfmt::skip]
const KEYS: [Key; 16] = [
    Key { theirs: "devPorts.ports", ours: "dev-ports.ports", translate: ports },
    Key { theirs: "devPorts.triggers", ours: "dev-ports.triggers", translate: triggers },
    Key { theirs: "forcePush.enabled", ours: "rules.force-push", translate: deny_or_off },
    Key { theirs: "commit.types", ours: "commit.types", translate: strings },
    Key { theirs: "commit.scopes", ours: "commit.scopes", translate: strings },
    Key { theirs: "commit.requireScope", ours: "commit.require-scope", translate: switch },
    Key { theirs: "commit.maxLength", ours: "commit.max-length", translate: number },
    Key { theirs: "commit.lowercaseSubject", ours: "commit.lowercase-subject", translate: switch },
    Key { theirs: "commit.noTrailingPeriod", ours: "commit.no-trailing-period", translate: switch },
    Key { theirs: "tests.mode", ours: "rules.missing-tests", translate: mode },
    Key { theirs: "tests.sourceGlobs", ours: "tests.source-globs", translate: globs },
    Key { theirs: "tests.testPatterns", ours: "tests.test-patterns", translate: strings },
    Key { theirs: "tests.exclude", ours: "tests.exclude", translate: globs },
    Key { theirs: "deploy.commandPattern", ours: "deploy.pattern", translate: unchanged },
    Key { theirs: "deploy.confirmEnv", ours: "deploy.confirm-env", translate: unchanged },
    Key { theirs: "deploy.message", ours: "deploy.message", translate: unchanged },
];

/// A variable that switches a rule off.
struct OffSwitch {
    name: &'static str,
    rule: &'static str,
}

#[rustfmt::skip]
const SWITCHES: [OffSwitch; 5] = [
    OffSwitch { name: "CCSH_ALLOW_FORCE_PUSH", rule: "rules.force-push" },
    OffSwitch { name: "CCSH_DISABLE_GUARD_DEV_PORTS", rule: "rules.dev-port" },
    OffSwitch { name: "CCSH_DISABLE_LINT_COMMIT_MSG", rule: "rules.commit-message" },
    OffSwitch { name: "CCSH_DISABLE_REQUIRE_TESTS", rule: "rules.missing-tests" },
    OffSwitch { name: "CCSH_DISABLE_CONFIRM_DEPLOY", rule: "rules.deploy" },
];

/// The file and the variables as one policy file, if either is in use.
pub fn policy_file(here: &Path, root: &Path, read: ReadPolicy) -> Result<Option<PolicyFile>> {
    let mut conversion = Conversion::empty();
    set_defaults(&mut conversion)?;
    if let Some(file) = find(here, root, read)? {
        let document = parse(&file)?;
        for Key {
            theirs,
            ours,
            translate,
        } in KEYS
        {
            carry(at(&document, theirs), ours, translate, &mut conversion)
                .with_context(|| format!("{}: `{theirs}` is not valid", file.origin))?;
        }
        conversion.sources.push(file.origin);
    }
    apply_variables(&mut conversion)?;
    if conversion.sources.is_empty() {
        return Ok(None);
    }
    limit_blocking(&mut conversion)?;
    Ok(Some(PolicyFile::new(
        conversion.sources.join(", "),
        serde_yaml::to_string(&conversion.settings)?,
    )))
}

pub fn find(here: &Path, root: &Path, read: ReadPolicy) -> Result<Option<PolicyFile>> {
    let named = variable("CCSH_CONFIG").map(|path| here.join(path));
    let usual = [here, root]
        .into_iter()
        .flat_map(|at| [at.join(FILE_NAME), at.join(".claude").join(FILE_NAME)]);
    for path in named.into_iter().chain(usual) {
        let file = match paths::inside(root, &path) {
            Some(path) => read(&path)?,
            None => PolicyFile::optional(&path, &path.display().to_string())?,
        };
        if file.is_some() {
            return Ok(file);
        }
    }
    Ok(None)
}

/// Carries over what it can, and names the rest.
pub fn convert(file: &PolicyFile, conversion: &mut Conversion) -> Result<()> {
    let document = parse(file)?;
    set_defaults(conversion)?;
    let mut lost: Vec<String> = unknown_keys(&document, "")
        .iter()
        .map(|key| format!("`{key}` has no counterpart."))
        .collect();
    for Key {
        theirs,
        ours,
        translate,
    } in KEYS
    {
        if let Err(error) = carry(at(&document, theirs), ours, translate, conversion) {
            lost.push(format!("`{theirs}` is not valid: {error:#}."));
        }
    }
    if document.get("devPorts").is_some() {
        lost.push("only this project's processes are stopped for a port; `dev-ports.stop: any` stops all.".to_owned());
    }
    conversion
        .left_behind
        .extend(lost.iter().map(|what| format!("{}: {what}", file.origin)));
    let personal = KEYS
        .map(|key| variable_name(key.theirs))
        .into_iter()
        .chain(SWITCHES.map(|switch| switch.name.into()));
    for name in personal.filter(|name| variable(name).is_some()) {
        conversion.left_behind.push(format!(
            "{name} is not read beside .banister.yml; use a BANISTER_* variable."
        ));
    }
    conversion.sources.push(file.origin.clone());
    limit_blocking(conversion)
}

/// Where that tool's defaults are stricter than ours.
fn set_defaults(conversion: &mut Conversion) -> Result<()> {
    conversion.set("rules", json!({"force-push": "deny", "deploy": "deny"}))?;
    conversion.set(
        "deploy",
        json!({"confirm-env": CONFIRM_VARIABLE, "inline-confirm": true}),
    )
}

/// `tests.mode: block` stops the files that it stopped in that tool, and no others.
fn limit_blocking(conversion: &mut Conversion) -> Result<()> {
    let settings = &conversion.settings;
    if settings["rules"]["missing-tests"] == "deny" && settings["tests"]["source-globs"].is_null() {
        conversion.set("tests.source-globs", json!(DEFAULT_SOURCES))?;
    }
    Ok(())
}

fn apply_variables(conversion: &mut Conversion) -> Result<()> {
    for Key {
        theirs,
        ours,
        translate,
    } in KEYS
    {
        let name = variable_name(theirs);
        if let Some(text) = variable(&name) {
            carry(&json!(text), ours, translate, conversion)
                .with_context(|| format!("the variable {name} is not valid"))?;
            conversion.sources.push(name);
        }
    }
    let is_on = |name: &str| variable(name).is_some_and(|value| is_affirmative(&value));
    for OffSwitch { name, rule } in SWITCHES.into_iter().filter(|switch| is_on(switch.name)) {
        conversion.set(rule, json!("off"))?;
        conversion.sources.push(name.to_owned());
    }
    conversion
        .sources
        .extend(is_on(CONFIRM_VARIABLE).then(|| CONFIRM_VARIABLE.to_owned()));
    Ok(())
}

fn variable_name(key: &str) -> String {
    format!("CCSH_{}", key.replace('.', "_").to_uppercase())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn parse(file: &PolicyFile) -> Result<Value> {
    let document = documents::json(&file.text)
        .with_context(|| format!("{} is not valid JSON", file.origin))?;
    ensure!(
        document.is_object() || document.is_null(),
        "{} does not hold a JSON object",
        file.origin
    );
    Ok(document)
}

/// An empty value stands for the default.
fn carry(
    value: &Value,
    ours: &str,
    translate: Translate,
    conversion: &mut Conversion,
) -> Result<()> {
    let is_empty = value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    if is_empty {
        Ok(())
    } else {
        conversion.set(ours, translate(value)?)
    }
}

/// Keys such as `$schema`, `_comment` and `//` are remarks.
fn unknown_keys(section: &Value, prefix: &str) -> Vec<String> {
    let settings = entries(section).filter(|(key, _)| !key.starts_with(['$', '_', '/']));
    let unknown = settings.flat_map(|(key, value)| match format!("{prefix}{key}") {
        key if KEYS.iter().any(|known| known.theirs == key) => Vec::new(),
        key if value.is_object() => unknown_keys(value, &format!("{key}.")),
        key => vec![key],
    });
    unknown.collect()
}

fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

fn list(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        text => plain(text)
            .split([',', ' '])
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect(),
    }
}

/// Without a comma, `npm start` may be one trigger or two, so both readings count.
fn triggers(value: &Value) -> Result<Value> {
    Ok(match value.as_str() {
        Some(text) if text.contains(',') => text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect(),
        Some(text) => list(value).into_iter().chain([text.to_owned()]).collect(),
        None => value.clone(),
    })
}

fn number(value: &Value) -> Result<Value> {
    let text = plain(value);
    Ok(text
        .trim()
        .parse::<u64>()
        .ok()
        .with_context(|| format!("`{text}` is not a whole number"))?
        .into())
}

fn switch(value: &Value) -> Result<Value> {
    Ok(crate::base::values::switch(value)?.into())
}

fn mode(value: &Value) -> Result<Value> {
    match plain(value).to_lowercase().as_str() {
        "warn" => Ok(json!("warn")),
        "block" => Ok(json!("deny")),
        other => bail!("`{other}` is neither warn nor block"),
    }
}

/// In that tool a single `*` crosses folders too.
fn globs(value: &Value) -> Result<Value> {
    Ok(list(value).iter().map(|glob| widen_glob(glob)).collect())
}

/// Puts `**` before each part that starts with `*`, so that it matches at any depth.
fn widen_glob(glob: &str) -> String {
    let mut parts = Vec::new();
    for part in glob.split('/') {
        if part.starts_with('*') && parts.last() != Some(&"**") && glob.contains('/') {
            parts.push("**");
        }
        if part != "**" || parts.is_empty() {
            parts.push(part);
        }
    }
    parts.join("/")
}

fn ports(value: &Value) -> Result<Value> {
    list(value)
        .iter()
        .map(|port| number(&json!(port)))
        .collect()
}

fn deny_or_off(value: &Value) -> Result<Value> {
    let is_on = switch(value)? == true;
    Ok(json!(if is_on { "deny" } else { "off" }))
}

fn strings(value: &Value) -> Result<Value> {
    Ok(list(value).into())
}

fn unchanged(value: &Value) -> Result<Value> {
    Ok(value.clone())
}
