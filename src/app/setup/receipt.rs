//! What `init` did, kept so that `uninstall` takes away that and nothing else.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::apply::{self, Edit};
use super::json_edit;
use super::plan::Item;
use crate::app::agent;
use crate::app::file_change::Change;
use crate::base::store;

/// A stored format: fields may be added, with defaults, but never changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    /// Paths are absolute as of this folder, which may since have moved.
    #[serde(with = "crate::app::state::stored_path")]
    root: PathBuf,
    edits: Vec<Edit>,
    /// The folders that were made, innermost first.
    #[serde(with = "crate::app::state::stored_path")]
    folders: Vec<PathBuf>,
    #[serde(skip)]
    file: PathBuf,
    /// The files are a person's own settings, which may hold credentials, so they are not copied.
    #[serde(skip)]
    pub is_private: bool,
}

impl Receipt {
    pub fn open(file: PathBuf, root: &Path) -> Result<Self> {
        let stored = apply::read(&file)?.map(|text| serde_json::from_str::<Self>(&text));
        let mut receipt = stored
            .transpose()
            .with_context(|| format!("{} is damaged; delete it", file.display()))?
            .unwrap_or_default();
        let moves = receipt.edits.iter_mut().flat_map(|edit| {
            edit.moved
                .iter_mut()
                .flat_map(|(from, to)| [from, to])
                .chain([&mut edit.path])
        });
        for path in moves.chain(&mut receipt.folders) {
            if let Ok(inside) = path.strip_prefix(&receipt.root) {
                *path = root.join(inside);
            }
        }
        Ok(Self {
            version: 1,
            root: root.to_owned(),
            file,
            ..receipt
        })
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Recorded before any is carried out, so that an `init` that is killed can still be undone.
    pub fn record(&mut self, edits: Vec<Edit>) -> Result<()> {
        let missing = edits.iter().flat_map(|edit| {
            edit.path
                .ancestors()
                .skip(1)
                .take_while(|folder| !folder.exists())
        });
        self.folders.extend(missing.map(Path::to_owned));
        self.folders
            .sort_by_key(|folder| std::cmp::Reverse(folder.iter().count()));
        self.edits.extend(edits);
        if self.is_private {
            for edit in self.edits.iter_mut().filter(|edit| edit.before.is_some()) {
                edit.stencil = edit.before.take().as_deref().map(json_edit::stencil);
                edit.after = None;
            }
        }
        store::write(&self.file, self)
    }

    /// The edits that undo the recorded ones, and a note for each file that must be left.
    pub fn undoing(&self) -> Result<(Vec<Edit>, Vec<String>)> {
        let (mut undoing, mut notes): (Vec<Edit>, _) = Default::default();
        for done in self.edits.iter().rev() {
            // An `init` that was killed, or run again after that, recorded a wrapping that it never finished.
            if let Some((from, to)) = &done.moved {
                if undoing
                    .iter()
                    .any(|edit| edit.path == *to || edit.moved.is_some() && edit.path == *from)
                    || to.symlink_metadata().is_err()
                {
                    continue;
                } else if apply::is_second_name(from, to) {
                    undoing.push(Edit {
                        path: to.clone(),
                        before: apply::read(to).ok().flatten(),
                        ..Edit::default()
                    });
                    continue;
                }
            }
            let Some(now) = apply::read_after(&undoing, &done.path)? else {
                continue;
            };
            let after = match &done.added {
                _ if done.after.as_ref() == Some(&now) => done.before.clone(),
                Value::String(new) if !done.replaced.is_empty() => {
                    Some(now.replace(new, &done.replaced))
                }
                Value::String(lines) => Some(now.replacen(lines, "", 1)),
                Value::Object(_) => without_settings(&now, done)?,
                _ => {
                    Vec::push(
                        &mut notes,
                        format!(
                            "Left {}: it was changed after `init` wrote it.",
                            done.path.display()
                        ),
                    );
                    continue;
                }
            };
            if after.as_ref() != Some(&now) {
                let moved = done.moved.clone().map(|(from, to)| (to, from));
                undoing.push(Edit {
                    path: done.path.clone(),
                    before: Some(now),
                    after,
                    moved,
                    ..Edit::default()
                });
            }
        }
        Ok((undoing, notes))
    }

    pub fn discard(self) -> Result<()> {
        // A folder that holds anything else stays.
        self.folders
            .iter()
            .for_each(|folder| drop(std::fs::remove_dir(folder)));
        if self.file.exists() {
            std::fs::remove_file(&self.file)
                .with_context(|| format!("cannot remove {}", self.file.display()))?;
        }
        Ok(())
    }

    /// For a clone in which `init` never ran: what it would add, wherever that is plainly Banister's.
    pub fn assume(&mut self, items: Vec<Item>) {
        let mut upgrades = Vec::new();
        for item in items {
            let mut edit = Edit {
                path: item.path,
                ..Edit::default()
            };
            edit.added = match item.change {
                // Droid's file holds nothing but events.
                Change::Json(wanted) if wanted["Stop"].is_array() => wanted,
                Change::Json(wanted) => serde_json::json!({"hooks": wanted["hooks"]}),
                Change::Lines { text, .. } | Change::Script(text) => text.into(),
                Change::Replace { old, new } => {
                    upgrades.push(Edit {
                        added: old.into(),
                        replaced: new,
                        ..edit
                    });
                    continue;
                }
                Change::File(text) if agent::is_plugin(&text) => {
                    edit.after = Some(text);
                    self.edits.push(edit);
                    continue;
                }
                Change::File(_) | Change::Displace(..) => continue,
            };
            // An empty `before` keeps the file, which `init` may not have made.
            self.edits.push(Edit {
                before: Some(String::new()),
                ..edit
            });
        }
        upgrades.retain(|upgrade| self.edits.iter().any(|edit| edit.path == upgrade.path));
        // These are undone first, which gives a hook of an earlier form the one that is looked for.
        self.edits.extend(upgrades.into_iter().rev());
    }
}

/// The JSON file without what the edit added. `None` if the edit made it and nothing else is in it.
fn without_settings(now: &str, done: &Edit) -> Result<Option<String>> {
    let rest =
        apply::inside_bom(now, |text| json_edit::remove(text, &done.added)).with_context(|| {
            format!(
                "nothing was changed, because {} cannot be edited",
                done.path.display()
            )
        })?;
    if let Some(stencil) = &done.stencil {
        return Ok(Some(json_edit::in_stencil(&rest, stencil).unwrap_or(rest)));
    }
    Ok(Some(rest).filter(|rest| done.before.is_some() || !json_edit::is_blank(rest)))
}
