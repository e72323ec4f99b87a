//! Works out each file's new content without writing anything, and then writes it.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json_edit;
use super::plan::{Item, is_yaml};
use crate::app::file_change::Change;
use crate::base::{documents, paths};

const BOM: &str = "\u{feff}";

/// One file's change. Stored in the receipt, so its fields may only be added to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edit {
    #[serde(with = "crate::app::state::stored_path")]
    pub path: PathBuf,
    /// `None` if there was no file.
    pub before: Option<String>,
    /// `None` if there will be none.
    pub after: Option<String>,
    /// Lines as text, or JSON as an object; null for a whole file.
    pub added: Value,
    pub is_script: bool,
    /// A file that is moved first, from the one path to the other.
    #[serde(with = "crate::app::state::stored_path")]
    pub moved: Option<(PathBuf, PathBuf)>,
    /// The text whose place `added` took.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub replaced: String,
    /// Kept in place of `before` and `after` for a private file. See [`json_edit::stencil`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stencil: Option<String>,
}

impl Edit {
    /// Whether it writes to this file, perhaps by another of its names.
    fn writes_to(&self, path: &Path) -> bool {
        self.path == path || self.moved.is_none() && paths::real(&self.path) == paths::real(path)
    }
}

/// What a file will hold once these edits are carried out.
pub fn read_after(edits: &[Edit], path: &Path) -> Result<Option<String>> {
    match edits.iter().rfind(|edit| edit.writes_to(path)) {
        Some(edit) => Ok(edit.after.clone()),
        None => read(path),
    }
}

/// The same change with one edit for each file.
pub fn combined(edits: &[Edit]) -> Vec<Edit> {
    let mut all: Vec<Edit> = Vec::new();
    for edit in edits {
        let is_earlier = |other: &&mut Edit| {
            other.path == edit.path || edit.moved.is_none() && other.writes_to(&edit.path)
        };
        match all.iter_mut().rfind(is_earlier) {
            Some(earlier) => {
                earlier.after.clone_from(&edit.after);
                earlier.is_script |= edit.is_script;
                earlier.moved = earlier.moved.take().or_else(|| edit.moved.clone());
            }
            None => all.push(edit.clone()),
        }
    }
    all
}

/// Fails if a file is no longer what its [`combined`] edit was worked out from.
pub fn ensure_unchanged(edits: &[Edit]) -> Result<()> {
    for edit in edits {
        // A hook that is to be wrapped is moved as it is then, whatever it holds.
        let is_kept = edit.moved.is_some() && edit.after.is_some();
        ensure!(
            is_kept || read(&edit.path).ok().flatten() == edit.before,
            "nothing was changed, because {} was changed in the meantime; run the command again",
            edit.path.display()
        );
    }
    Ok(())
}

/// Exactly as saved, since the file is written back. Text that is not UTF-8 is refused.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read
            .map(Some)
            .with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Applies `change` to the text between a file's byte order mark and its end.
pub fn inside_bom(text: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    Ok(format!(
        "{}{}",
        &text[..text.len() - body.len()],
        change(body)?
    ))
}

/// The edits that the items still need. An error here leaves every file as it was.
pub fn prepare(items: &[Item]) -> Result<Vec<Edit>> {
    let mut edits: Vec<Edit> = Vec::new();
    for item in items {
        let edit = edit(item, &edits).with_context(|| {
            format!(
                "nothing was changed, because {} cannot be edited",
                item.path.display()
            )
        })?;
        edits.extend(edit.filter(|edit| edit.before != edit.after));
    }
    Ok(edits)
}

fn edit(item: &Item, earlier: &[Edit]) -> Result<Option<Edit>> {
    let mut edit = Edit {
        path: item.path.clone(),
        is_script: matches!(item.change, Change::Script(_) | Change::Displace(..)),
        ..Edit::default()
    };
    let empty_file = match &item.change {
        Change::File(_) if item.path.symlink_metadata().is_ok() => return Ok(None),
        Change::File(text) | Change::Displace(text, _) => {
            if let Change::Displace(_, to) = &item.change {
                edit.moved = Some((item.path.clone(), to.clone()));
            }
            edit.after = Some(text.clone());
            return Ok(Some(edit));
        }
        // A file that cannot be read holds nothing of ours to upgrade.
        Change::Replace { .. } if !matches!(read(&item.path), Ok(Some(_))) => return Ok(None),
        Change::Script(_) => "#!/bin/sh\n",
        _ => "",
    };
    edit.before = read_after(earlier, &item.path)?;
    // A script that is already there keeps its permissions.
    edit.is_script &= edit.before.is_none();
    let after = inside_bom(edit.before.as_deref().unwrap_or(empty_file), |text| {
        let (after, added) = match &item.change {
            Change::Json(wanted) => json_edit::add(text, wanted, &item.style)?,
            Change::Lines {
                text: lines,
                before,
            } => insert(text, lines, *before),
            Change::Script(lines) => insert(text, lines, Some(usize::from(text.starts_with("#!")))),
            Change::Replace { old, new } => {
                let [old, new] = [old, new].map(|lines| lines.replace('\n', line_ending(text)));
                edit.replaced.clone_from(&old);
                (text.replace(&old, &new), new.into())
            }
            Change::File(_) | Change::Displace(..) => (text.to_owned(), Value::Null),
        };
        if is_yaml(&item.path) && after != text {
            documents::yaml(&after)?;
        }
        edit.added = added;
        Ok(after)
    })?;
    edit.after = Some(after);
    Ok(Some(edit))
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn insert(text: &str, lines: &str, before: Option<usize>) -> (String, Value) {
    let ending = line_ending(text);
    let lines = lines.replace('\n', ending);
    if text.contains(&lines) {
        return (text.to_owned(), Value::Null);
    }
    let offset = text
        .split_inclusive('\n')
        .take(before.unwrap_or(usize::MAX))
        .map(str::len)
        .sum();
    let (head, tail) = text.split_at(offset);
    let separator = if head.is_empty() || head.ends_with('\n') {
        ""
    } else {
        ending
    };
    (format!("{head}{separator}{lines}{tail}"), lines.into())
}

pub fn carry_out(edit: &Edit) -> Result<()> {
    let failed = || format!("cannot change {}", edit.path.display());
    match (&edit.after, &edit.moved) {
        (Some(text), None) => write(&paths::real(&edit.path), text, edit.is_script),
        // The file is linked first and replaced second, so that there is a hook at every moment.
        (Some(text), Some((from, to))) if is_second_name(from, to) => write(from, text, true),
        (Some(text), Some((from, to))) => fs::hard_link(from, to)
            .map_err(Into::into)
            .and_then(|()| write(from, text, true)),
        (None, Some((from, to))) => Ok(fs::rename(from, to)?),
        (None, None) => Ok(fs::remove_file(&edit.path)?),
    }
    .with_context(failed)
}

/// Whether `to` is the link to `from` that a killed `init` left behind.
pub fn is_second_name(from: &Path, to: &Path) -> bool {
    let content = |path: &Path| {
        let target = path
            .read_link()
            .map(|target| target.into_os_string().into_encoded_bytes());
        target.or_else(|_| fs::read(path)).ok()
    };
    content(to).is_some_and(|second| content(from) == Some(second))
}

/// Whole or not at all, and with the permissions that the file had.
pub fn write(path: &Path, text: &str, is_script: bool) -> Result<()> {
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    // A run that was killed leaves its draft behind.
    const DRAFT: &str = ".banister-draft-";
    let drafts = fs::read_dir(folder)?
        .flatten()
        .filter(|file| file.file_name().to_string_lossy().starts_with(DRAFT));
    drafts.for_each(|draft| drop(fs::remove_file(draft.path())));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_script {
        0o777
    } else {
        0o666
    }));
    let mut file = builder.prefix(DRAFT).tempfile_in(folder)?;
    if let Some(old) = path
        .symlink_metadata()
        .ok()
        .filter(|old| old.is_file() && (!is_script || crate::base::paths::is_executable(path)))
    {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
