//! A hook that runs in every repository meets policies that nobody here has read. Until the person
//! trusts one, it may only tighten the guard.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::known_rules;
use super::{Override, Policy, PolicyFile};
use crate::base::{paths, store, text};

/// The git folder that a repository's worktrees share, found without starting git.
fn repository_of(root: &Path) -> PathBuf {
    let git = root.join(".git");
    let linked = text::read(&git)
        .ok()
        .and_then(|link| Some(root.join(link.strip_prefix("gitdir:")?.trim())));
    let shared =
        linked.and_then(|own| Some(own.join(text::read(&own.join("commondir")).ok()?.trim())));
    paths::real(&shared.unwrap_or(git))
}

/// A project's hook follows the agent into any repository that it clones, and vouches only for its own.
pub fn is_foreign(root: &Path) -> bool {
    let registering = std::env::var_os("CLAUDE_PROJECT_DIR")
        .map(PathBuf::from)
        .filter(|launch| launch != root && launch.join(".claude/settings.json").exists());
    let home = registering.as_deref().and_then(paths::work_tree_root);
    home.is_some_and(|home| repository_of(home) != repository_of(root))
}

fn record_of(root: &Path) -> Result<PathBuf> {
    let folder = paths::user_config_dir().context("there is no home folder")?;
    Ok(folder.join("trusted").join(store::key(
        repository_of(root).as_os_str().as_encoded_bytes(),
    )))
}

/// A stored format: fields may be added, but never changed.
fn record(file: &PolicyFile, root: &Path) -> Value {
    json!({"version": 1, "repository": repository_of(root).to_string_lossy(), "policy": digest(file)})
}

/// Covers all that the file extends. For a file that extends nothing, it is the key of its text.
fn digest(file: &PolicyFile) -> String {
    let extended: String = file
        .extended
        .iter()
        .map(|it| format!("\0{}", digest(it)))
        .collect();
    store::key(format!("{}{extended}", file.text))
}

pub fn grant(file: &PolicyFile, root: &Path) -> Result<()> {
    store::write(&record_of(root)?, &record(file, root))
}

/// Whether there was any trust to end.
pub fn revoke(root: &Path) -> Result<bool> {
    let path = record_of(root)?;
    Ok(path.exists()
        && std::fs::remove_file(&path)
            .map(|()| true)
            .with_context(|| format!("cannot remove {}", path.display()))?)
}

pub fn is_trusted(file: &PolicyFile, root: &Path) -> bool {
    let stored = record_of(root)
        .ok()
        .and_then(|path| store::read::<Value>(&path));
    stored.is_some_and(|stored| stored["policy"] == record(file, root)["policy"])
}

/// The part of `theirs` that tightens `base`.
pub fn tightening(theirs: &Policy, base: &Policy) -> Result<PolicyFile> {
    let (mut levels, mut locked) = (json!({}), Vec::new());
    for &rule in known_rules::all() {
        let is_locked = theirs.levels.lock(rule.id).is_some();
        let is_stricter =
            theirs.levels.origin(rule).is_some() && theirs.level(rule) > base.level(rule);
        if is_locked || is_stricter {
            levels[rule.id] = json!(theirs.level(rule).max(base.level(rule)));
        }
        locked.extend(is_locked.then_some(rule.id));
    }
    let only_raises = |it: &&Override| {
        let mut rules = known_rules::all().iter();
        rules.all(|&rule| {
            it.level(rule.id)
                .is_none_or(|level| level >= base.level(rule))
        })
    };
    let overrides: Vec<_> = theirs
        .overrides
        .iter()
        .filter(only_raises)
        .chain(base.overrides.iter())
        .collect();
    let secret_files = base.secrets.files.patterns().chain(
        theirs
            .secrets
            .files
            .patterns()
            .filter(|glob| !glob.starts_with('!')),
    );
    let branches = [&base.protected_branches[..], &theirs.protected_branches].concat();
    let patterns = [&base.secrets.patterns[..], &theirs.secrets.patterns].concat();
    let objections = theirs.commands.iter().filter(|rule| !rule.allows());
    let commands: Vec<_> = base.commands.iter().chain(objections).collect();
    let settings = json!({
        "rules": levels,
        "locked": locked,
        "overrides": overrides,
        "protected-branches": branches,
        "auto-approve": base.auto_approve && theirs.auto_approve,
        "secrets": {"files": secret_files.collect::<Vec<_>>(), "patterns": patterns},
        "commands": commands,
    });
    let origin = format!("{} (not trusted)", theirs.origin());
    Ok(PolicyFile::new(origin, serde_yaml::to_string(&settings)?))
}
