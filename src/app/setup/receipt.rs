//! What `init` did, kept so that `uninstall` takes away that and nothing else.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::apply::{self, Edit};
use super::json_edit;
use super::plan::Item;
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
    pub fn record(&mut self, edits: Vec<Edit>) -> Result<&[Edit]> {
        let missing = edits.iter().flat_map(|edit| {
            edit.path
                .ancestors()
                .skip(1)
                .take_while(|folder| !folder.exists())
        });
        self.folders.extend(missing.map(Path::to_owned));
        self.folders
            .sort_by_key(|folder| std::cmp::Reverse(folder.iter().count()));
        let earlier = self.edits.len();
        self.edits.extend(edits);
        store::write(&self.file, self)?;
        Ok(&self.edits[earlier..])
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
                    let path = to.clone();
                    undoing.push(Edit {
                        path,
                        before: Some(String::new()),
                        after: None,
                        added: Value::Null,
                        is_script: false,
                        moved: None,
                    });
                    continue;
                }
            }
            let pending = undoing
                .iter()
                .rfind(|edit| edit.path == done.path)
                .map(|edit| edit.after.clone());
            let Some(now) = pending.map_or_else(|| apply::read(&done.path), Ok)? else {
                continue;
            };
            let after = match &done.added {
                _ if done.after.as_ref() == Some(&now) => done.before.clone(),
                Value::String(lines) => Some(now.replacen(lines, "", 1)),
                Value::Object(_) => {
                    let without =
                        apply::inside_bom(&now, |text| json_edit::remove(text, &done.added));
                    Some(without.with_context(|| {
                        format!(
                            "nothing was changed, because {} cannot be edited",
                            done.path.display()
                        )
                    })?)
                }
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
                    added: Value::Null,
                    is_script: false,
                    moved,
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
        for item in items {
            let added = match item.change {
                Change::Json(wanted) => serde_json::json!({"hooks": wanted["hooks"]}),
                Change::Lines { text, .. } | Change::Script(text) => text.into(),
                Change::File(_) | Change::Displace(..) => continue,
            };
            self.edits.push(Edit {
                path: item.path,
                before: None,
                after: None,
                added,
                is_script: false,
                moved: None,
            });
        }
    }
}
