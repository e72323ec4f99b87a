//! Works out each file's new content without writing anything, and then writes it.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json_edit;
use super::plan::Item;
use crate::app::file_change::Change;
use crate::base::{documents, paths};

const BOM: &str = "\u{feff}";

/// One file's change. Stored in the receipt, so its fields may only be added to.
#[derive(Serialize, Deserialize)]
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
        let pending = edits
            .iter()
            .rfind(|edit| edit.path == item.path)
            .map(|edit| edit.after.clone());
        let edit = edit(item, pending).with_context(|| {
            format!(
                "nothing was changed, because {} cannot be edited",
                item.path.display()
            )
        })?;
        edits.extend(edit.filter(|edit| edit.before != edit.after));
    }
    Ok(edits)
}

fn edit(item: &Item, pending: Option<Option<String>>) -> Result<Option<Edit>> {
    let path = item.path.clone();
    let is_script = matches!(item.change, Change::Script(_) | Change::Displace(..));
    let mut edit = Edit {
        path,
        before: None,
        after: None,
        added: Value::Null,
        is_script,
        moved: None,
    };
    match &item.change {
        Change::File(_) if item.path.symlink_metadata().is_ok() => return Ok(None),
        Change::File(text) => {
            return Ok(Some(Edit {
                after: Some(text.clone()),
                ..edit
            }));
        }
        Change::Displace(text, to) => {
            return Ok(Some(Edit {
                after: Some(text.clone()),
                moved: Some((item.path.clone(), to.clone())),
                ..edit
            }));
        }
        _ => edit.before = pending.map_or_else(|| read(&item.path), Ok)?,
    }
    let start = match &item.change {
        Change::Script(_) => "#!/bin/sh\n",
        Change::Json(_) => "{}\n",
        _ => "",
    };
    let after = inside_bom(edit.before.as_deref().unwrap_or(start), |text| {
        let (after, added) = match &item.change {
            Change::Json(wanted) => json_edit::add(text, wanted)?,
            Change::Lines {
                text: lines,
                before,
            } => insert(text, lines, *before),
            Change::Script(lines) => insert(text, lines, Some(usize::from(text.starts_with("#!")))),
            Change::File(_) | Change::Displace(..) => (text.to_owned(), Value::Null),
        };
        if item
            .path
            .extension()
            .is_some_and(|extension| extension == "yml" || extension == "yaml")
        {
            documents::yaml(&after)?;
        }
        edit.added = added;
        Ok(after)
    })?;
    Ok(Some(Edit {
        after: Some(after),
        ..edit
    }))
}

fn insert(text: &str, lines: &str, before: Option<usize>) -> (String, Value) {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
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
