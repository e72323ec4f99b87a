//! A folder of objects in git's loose format, read and written without git.
//!
//! Git can use the folder as an object store, and what is put here needs no repository to come back.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use miniz_oxide::{deflate, inflate};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::nested::GITLINK_MODE;
use crate::base::store;
use crate::base::text::hex;

const FASTEST: u8 = 1;
const FOLDER_MODE: &str = "40000";

/// How a repository names its objects.
#[derive(Clone, Copy, Default)]
pub enum ObjectFormat {
    #[default]
    Sha1,
    Sha256,
}

impl ObjectFormat {
    pub fn of(id: &str) -> Self {
        if id.len() == 64 {
            Self::Sha256
        } else {
            Self::Sha1
        }
    }

    pub fn blob_id(self, content: &[u8]) -> String {
        self.digest(&blob_header(content), content)
    }

    fn digest(self, header: &[u8], content: &[u8]) -> String {
        match self {
            Self::Sha1 => hex(&Sha1::new_with_prefix(header)
                .chain_update(content)
                .finalize()),
            Self::Sha256 => hex(&Sha256::new_with_prefix(header)
                .chain_update(content)
                .finalize()),
        }
    }
}

fn blob_header(content: &[u8]) -> Vec<u8> {
    format!("blob {}\0", content.len()).into_bytes()
}

pub struct LooseObjects(pub PathBuf);

pub struct LooseFile {
    pub path: PathBuf,
    /// `None` for the draft of an object, which a killed writer may have left.
    pub id: Option<String>,
    pub metadata: fs::Metadata,
}

impl LooseObjects {
    fn path(&self, id: &str) -> PathBuf {
        let (folder, name) = id.split_at_checked(2).unwrap_or_default();
        self.0.join(folder).join(name)
    }

    pub fn has(&self, id: &str) -> bool {
        self.path(id).metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Adds a blob, whole or not at all, or mends a damaged copy. Gives its id and the bytes written.
    pub fn write_blob(&self, format: ObjectFormat, content: &[u8]) -> Result<(String, u64)> {
        let id = format.blob_id(content);
        if self.read(&id).is_ok() {
            return Ok((id, 0));
        }
        let packed =
            deflate::compress_to_vec_zlib(&[&blob_header(content), content].concat(), FASTEST);
        let path = self.path(&id);
        let folder = path.parent().unwrap_or(&self.0);
        store::create_private(folder)?;
        write_whole(folder, &path, &packed)
            .with_context(|| format!("cannot write in {}", self.0.display()))?;
        Ok((id, packed.len() as u64))
    }

    /// An object's content, checked against its id.
    pub fn read(&self, id: &str) -> Result<Vec<u8>> {
        const DAMAGED: &str = "its saved copy is damaged";
        let packed = fs::read(self.path(id)).context("its saved copy cannot be read")?;
        let mut object = inflate::decompress_to_vec_zlib(&packed)
            .ok()
            .context(DAMAGED)?;
        ensure!(ObjectFormat::of(id).digest(&[], &object) == id, DAMAGED);
        object.drain(..=memchr::memchr(0, &object).context(DAMAGED)?);
        Ok(object)
    }

    /// The tree and all that it holds, as far as the trees on the way are in this folder.
    pub fn reached_from(&self, tree: &str) -> Vec<String> {
        let (mut reached, mut trees) = (vec![tree.to_owned()], vec![tree.to_owned()]);
        while let Some(tree) = trees.pop() {
            let content = self.read(&tree).unwrap_or_default();
            let mut rest = &content[..];
            while let Some(name_end) = memchr::memchr(0, rest)
                && let Some((id, after)) = rest[name_end + 1..].split_at_checked(tree.len() / 2)
            {
                // A snapshot names an edited submodule by a tree.
                let is_tree = [FOLDER_MODE, GITLINK_MODE]
                    .iter()
                    .any(|mode| rest.starts_with(mode.as_bytes()));
                trees.extend(is_tree.then(|| hex(id)));
                reached.push(hex(id));
                rest = after;
            }
        }
        reached
    }

    pub fn files(&self) -> Vec<LooseFile> {
        let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
        let mut files = Vec::new();
        for folder in entries(&self.0).filter(|folder| folder.file_name().len() == 2) {
            files.extend(entries(&folder.path()).filter_map(|file| {
                let mut name = folder.file_name();
                name.push(file.file_name());
                let is_id = |name: &String| name.bytes().all(|byte| byte.is_ascii_hexdigit());
                Some(LooseFile {
                    path: file.path(),
                    id: name.into_string().ok().filter(is_id),
                    metadata: file.metadata().ok()?,
                })
            }));
        }
        files
    }
}

fn write_whole(folder: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}
