//! A hook that runs in every repository meets policies that nobody here has read. Until the person
//! trusts one, it may only tighten the guard.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::known_rules;
use super::{Policy, PolicyFile};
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
    json!({"version": 1, "repository": repository_of(root).to_string_lossy(), "policy": store::key(&file.text)})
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

/// The part of `file` that tightens `base`.
pub fn tightening(file: &PolicyFile, base: &Policy) -> Result<PolicyFile> {
    let theirs = file.settings()?;
    let is_stricter =
        |id: &str, level| known_rules::find(id).is_ok_and(|rule| level > base.level(rule));
    let levels: Value = theirs
        .rules
        .iter()
        .filter(|(id, level)| is_stricter(id.0, level.0))
        .map(|(id, level)| (id.0, level.0.to_string()))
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
    let commands = [&base.commands[..], &theirs.commands].concat();
    let settings = json!({
        "rules": levels,
        "protected-branches": branches,
        "auto-approve": base.auto_approve && theirs.auto_approve,
        "secrets": {"files": secret_files.collect::<Vec<_>>(), "patterns": patterns},
        "commands": commands,
    });
    Ok(PolicyFile {
        origin: format!("{} (not trusted)", file.origin),
        text: serde_yaml::to_string(&settings)?,
    })
}
