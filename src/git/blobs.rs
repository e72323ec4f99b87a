//! File contents from `git cat-file --batch`, with bounded memory.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};

use super::{CANNOT_START, Repo};
use crate::base::text;

pub const MAX_TEXT_BYTES: usize = text::MAX_BYTES;
/// Opens the blob that a snapshot holds in place of a huge text file.
const HUGE_TEXT: &[u8] = b"\0banister: text too large to record\0";
/// How much of a file git itself looks at to call it binary.
const SNIFF_BYTES: usize = 8000;
/// Requests that git has in hand, so that it seldom waits for us. They fit any pipe, so we never wait for it to read.
const AHEAD: usize = 16;

#[derive(Debug)]
pub enum Blob {
    Text(String),
    Binary,
    TooLarge,
    Missing,
}

/// A running `git cat-file --batch`.
#[derive(Debug)]
pub struct BlobReader {
    child: Child,
    requests: Option<ChildStdin>,
    answers: BufReader<ChildStdout>,
    /// An oversized blob is not drained, so the process cannot answer again.
    spent: bool,
}

/// The reader that a repository keeps between questions, since git takes longer to start than to answer.
#[derive(Debug, Default)]
pub(super) struct KeptReader(Mutex<Option<BlobReader>>);

impl KeptReader {
    fn slot(&self) -> MutexGuard<'_, Option<BlobReader>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A repository is copied to give git other objects or settings, which a running reader would not see.
impl Clone for KeptReader {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Repo {
    /// A reader of its own, which reads a link as the text that it holds.
    pub fn blob_reader(&self) -> Result<BlobReader> {
        BlobReader::start(self, &[])
    }

    /// Lets git start up now, for the blobs that will be read soon.
    pub fn prepare_to_read(&self) -> Result<()> {
        self.with_reader(|_| Ok(()))
    }

    /// By id, or as `revision:path` through any links.
    pub(super) fn blob(&self, name: &str) -> Result<Blob> {
        self.with_reader(|reader| reader.read(self, name))
    }

    fn take_reader(&self) -> Result<BlobReader> {
        let kept = self.reader.slot().take();
        kept.map_or_else(|| BlobReader::start(self, &["--follow-symlinks"]), Ok)
    }

    fn with_reader<T>(&self, ask: impl FnOnce(&mut BlobReader) -> Result<T>) -> Result<T> {
        let mut reader = self.take_reader()?;
        let answer = ask(&mut reader)?;
        if !reader.spent {
            *self.reader.slot() = Some(reader);
        }
        Ok(answer)
    }

    /// The file that a commit has at `path`, through any links. `None` only if the commit surely has none.
    pub fn file_at(&self, commit: &str, path: &str) -> Result<Option<Blob>> {
        // `cat-file` says "missing" both of a path that is absent and of content that is lost.
        match self.blob(&format!("{commit}:{path}"))? {
            Blob::Missing if self.lacks_top_of(commit, path)? => Ok(None),
            Blob::Missing => {
                let listed = self.run(&[
                    "--literal-pathspecs",
                    "ls-tree",
                    "--full-tree",
                    commit,
                    "--",
                    path,
                ])?;
                Ok((!listed.is_empty()).then_some(Blob::Missing))
            }
            blob => Ok(Some(blob)),
        }
    }

    /// Whether the path's first name is surely not in the commit. Most policy files that are sought
    /// are absent, and this needs no further process.
    fn lacks_top_of(&self, commit: &str, path: &str) -> Result<bool> {
        let top = path.split('/').next().unwrap_or(path);
        // A tree holds each name between a space and a NUL.
        let entry = format!(" {top}\0");
        self.with_reader(|reader| {
            reader.request(&format!("{commit}^{{tree}}"))?;
            let lacks_it = |tree: Vec<u8>| memchr::memmem::find(&tree, entry.as_bytes()).is_none();
            Ok(reader.object("tree")?.is_some_and(lacks_it) && !reader.spent && top != ".")
        })
    }

    /// Exactly as stored, for writing to a file.
    pub fn blob_bytes(&self, id: &str) -> Result<Vec<u8>> {
        self.run(&["cat-file", "blob", id])
    }

    /// Hands over each blob in order, with its index.
    pub fn stream_blobs(&self, ids: &[&str], mut receive: impl FnMut(usize, Blob)) -> Result<()> {
        self.stream_on_demand(&mut ids.iter().copied().enumerate(), &mut receive)
    }

    /// As `stream_blobs`, for numbered ids that are drawn only a little before they are needed.
    pub fn stream_on_demand(
        &self,
        ids: &mut dyn Iterator<Item = (usize, &str)>,
        receive: &mut dyn FnMut(usize, Blob),
    ) -> Result<()> {
        let mut ids = ids.peekable();
        let mut pending: VecDeque<(usize, &str)> = ids.by_ref().take(AHEAD).collect();
        while !pending.is_empty() {
            let (mut reader, mut requested) = (self.take_reader()?, 0);
            while !reader.spent
                && let Some(&(index, _)) = pending.front()
            {
                if requested <= AHEAD / 2 && reader.requests.is_some() {
                    pending.extend(ids.by_ref().take(AHEAD - pending.len()));
                    let names: Vec<&str> = pending.range(requested..).map(|(_, id)| *id).collect();
                    reader.request(&names.join("\n"))?;
                    requested = pending.len();
                    // Without input git ends, while we are still at work.
                    reader.requests.take_if(|_| ids.peek().is_none());
                }
                receive(index, reader.answer()?);
                pending.pop_front();
                requested -= 1;
            }
        }
        Ok(())
    }
}

impl BlobReader {
    fn start(repo: &Repo, flags: &[&str]) -> Result<Self> {
        // By default git may map whole packs and cache 96 MB of deltas.
        let limits = [
            "deltaBaseCacheLimit=8m",
            "packedGitLimit=48m",
            "packedGitWindowSize=8m",
            "bigFileThreshold=32m",
        ];
        let mut args: Vec<String> = limits
            .iter()
            .flat_map(|limit| ["-c".to_owned(), format!("core.{limit}")])
            .collect();
        args.extend(
            ["cat-file", "--batch"]
                .iter()
                .chain(flags)
                .map(|arg| (*arg).to_owned()),
        );
        let mut child = repo
            .command(&args)
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context(CANNOT_START)?;
        let answers = child.stdout.take().context(CANNOT_START)?;
        // With the usual 64 KiB, git and we spend much of a long scan waking each other.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&answers, 1 << 20);
        Ok(Self {
            requests: child.stdin.take(),
            answers: BufReader::with_capacity(1 << 16, answers),
            child,
            spent: false,
        })
    }

    /// Reads a blob by id or as `revision:path`.
    pub fn read(&mut self, repo: &Repo, name: &str) -> Result<Blob> {
        if self.spent {
            *self = repo.blob_reader()?;
        }
        if name.contains('\n') {
            return Ok(Blob::Missing);
        }
        self.request(name)?;
        self.answer()
    }

    fn request(&mut self, name: &str) -> Result<()> {
        let requests = self.requests.as_mut().context(ENDED)?;
        requests
            .write_all(format!("{name}\n").as_bytes())
            .context(ENDED)
    }

    fn answer(&mut self) -> Result<Blob> {
        Ok(match self.object("blob")? {
            None => Blob::Missing,
            Some(bytes) if is_binary(&bytes, self.spent) => Blob::Binary,
            Some(bytes) if self.spent || bytes.starts_with(HUGE_TEXT) => Blob::TooLarge,
            Some(bytes) => Blob::Text(text::decode_owned(bytes)),
        })
    }

    /// The next answer, if it is an object of this kind. Of an oversized one, only the start.
    fn object(&mut self, kind: &str) -> Result<Option<Vec<u8>>> {
        let mut header = String::new();
        self.answers.read_line(&mut header).context(ENDED)?;
        if header.ends_with(" missing\n") || header.ends_with(" submodule\n") {
            return Ok(None);
        }
        // A link that leads to no file of the tree. The lines that describe it are left unread.
        if matches!(
            header.split(' ').next(),
            Some("symlink" | "dangling" | "loop" | "notdir")
        ) {
            self.spent = true;
            return Ok(None);
        }
        let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<usize>) else {
            bail!(ENDED);
        };
        self.spent = size > MAX_TEXT_BYTES;
        let wanted = if self.spent { SNIFF_BYTES } else { size };
        // A line break follows the content. The bytes become the text's own, so that none is copied.
        let mut bytes = Vec::with_capacity(wanted + 1);
        let mut content = self.answers.by_ref().take(wanted as u64 + 1);
        content.read_to_end(&mut bytes).context(ENDED)?;
        ensure!(bytes.len() > wanted, ENDED);
        bytes.pop();
        Ok((header.split(' ').nth(1) == Some(kind)).then_some(bytes))
    }
}

/// A few bytes that read as the huge file at `path` would, binary or too large, and that change when it does.
pub(super) fn stand_in(path: &Path) -> std::io::Result<Vec<u8>> {
    let (file, mut start) = (std::fs::File::open(path)?, Vec::new());
    let metadata = file.metadata()?;
    file.take(SNIFF_BYTES as u64).read_to_end(&mut start)?;
    let kind = if is_binary(&start, true) {
        b"\0\xff"
    } else {
        HUGE_TEXT
    };
    Ok([
        kind,
        format!("{} {:?}", metadata.len(), metadata.modified()?).as_bytes(),
    ]
    .concat())
}

const ENDED: &str =
    "`git cat-file` ended early; an object may be damaged, or missing from a partial clone";

/// Stricter than git's test, so that one NUL in a source file does not hide the rest of it.
fn is_binary(bytes: &[u8], oversized: bool) -> bool {
    let start = &bytes[..bytes.len().min(SNIFF_BYTES)];
    if memchr::memchr(0, start).is_none() {
        return false;
    }
    // Decoding takes long over many invalid bytes, and the first few settle it.
    let is_broken = |start: &[u8]| {
        let start = text::decode(start);
        start.contains('\0')
            && (oversized || start.trim_end_matches('\u{fffd}').contains('\u{fffd}'))
    };
    is_broken(&start[..start.len().min(256)]) || is_broken(start)
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
