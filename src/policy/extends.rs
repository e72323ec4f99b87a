//! Follows `extends`. A source in another repository is read from its committed copy, never from the network.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

use super::file::{PolicyFile, ReadPolicy};
use crate::base::{documents, paths, store};

/// Beside the policy file.
const COPIES_FOLDER: &str = ".banister/extends";
/// Opens the first line of a copy, which is no part of the policy.
const COPY_HEADING: &str = "# Copied by `banister update` from ";
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Path(String),
    Git(GitSource),
}

#[derive(Clone, Debug, PartialEq)]
pub struct GitSource {
    pub url: String,
    pub reference: String,
    pub path: String,
}

impl Source {
    /// Reads an entry of `extends` as it is written.
    pub fn parse(entry: &str) -> Result<Self> {
        ensure!(!entry.trim().is_empty(), "an entry is empty");
        ensure!(
            !entry.contains(char::is_control),
            "an entry holds a control character"
        );
        let login = entry
            .split_once("://")
            .and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
        ensure!(
            login.is_none_or(|(login, _)| !login.contains(':')),
            "a URL holds a password; leave that to git's credential helper"
        );
        let parts = entry
            .split_once('#')
            .and_then(|(url, rest)| Some((url, rest.split_once(':')?)));
        let Some((url, (reference, path))) = parts else {
            let is_url =
                entry.contains("://") || entry.starts_with("git@") || entry.contains(".git#");
            ensure!(!is_url, "`{entry}` is not of the form GIT-URL#REF:PATH");
            return Ok(Self::Path(entry.to_owned()));
        };
        ensure!(
            [url, reference, path]
                .iter()
                .all(|part| !part.is_empty() && !part.starts_with('-')),
            "`{entry}` is not of the form GIT-URL#REF:PATH"
        );
        Ok(Self::Git(GitSource {
            url: url.to_owned(),
            reference: reference.to_owned(),
            path: tidy(path.trim_start_matches('/')),
        }))
    }

    /// The source that an entry of this one names. A path in another repository stays in that repository.
    fn follow(&self, entry: &str) -> Result<Self> {
        let path = match Self::parse(entry)? {
            Self::Path(path) => path,
            remote => return Ok(remote),
        };
        let is_absolute = std::path::Path::new(&path).has_root();
        let beside = |file: &str| tidy(&paths::join(paths::parent(file), &path));
        Ok(match self {
            Self::Path(_) if is_absolute => Self::Path(tidy(&path)),
            Self::Path(file) => Self::Path(beside(file)),
            Self::Git(remote) => {
                let path = beside(&remote.path);
                ensure!(
                    !is_absolute && !path.starts_with("../"),
                    "`{entry}` leaves the repository that names it"
                );
                Self::Git(GitSource {
                    path,
                    ..remote.clone()
                })
            }
        })
    }

    /// The same for every version of one policy.
    pub fn identity(&self) -> String {
        match self {
            Self::Path(path) => tidy(path),
            Self::Git(GitSource { url, path, .. }) => format!("{url}#{path}"),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(path),
            Self::Git(remote) => remote.fmt(f),
        }
    }
}

impl fmt::Display for GitSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}#{}:{}", self.url, self.reference, self.path)
    }
}

/// Where the policy file at `policy` keeps its copies.
pub fn copies_folder(policy: &str) -> String {
    paths::join(paths::parent(policy), COPIES_FOLDER)
}

/// The policy in a copy's text. `None` if `banister update` did not write it.
pub fn copied_text(copy: &str) -> Option<&str> {
    Some(copy.strip_prefix(COPY_HEADING)?.split_once('\n')?.1)
}

impl GitSource {
    /// A stored format: the name must stay the same for the same source.
    pub fn copy_path(&self, policy: &str) -> String {
        let repository = paths::file_name(self.url.trim_end_matches('/')).trim_end_matches(".git");
        let file = paths::file_name(&self.path).trim_end_matches(".yml");
        let name = format!("{repository}-{}", file.trim_start_matches('.'));
        let name: String = name
            .chars()
            .take(60)
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
            .collect();
        format!(
            "{}/{name}-{}.yml",
            copies_folder(policy),
            &store::key(self.to_string())[..12]
        )
    }

    pub fn copy(&self, commit: &str, text: &str) -> String {
        format!("{COPY_HEADING}{self} at {commit}. Do not edit.\n{text}")
    }
}

/// Removes `.` and `..` as far as the path itself allows.
fn tidy(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in path.split('/').enumerate() {
        match (part, parts.last()) {
            (".", _) => {}
            ("", _) if index > 0 => {}
            ("..", Some(last)) if !matches!(*last, ".." | "") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl PolicyFile {
    /// The file at `path` and all that it extends.
    pub fn read_whole(path: &str, read: ReadPolicy) -> Result<Option<Self>> {
        let file = read(path)?;
        Ok(file.map(|file| file.with_extended(path, &|source| read_committed(source, path, read))))
    }

    /// What cannot be read is kept as a problem, since the agent hook goes on with the rest.
    pub fn with_extended(mut self, path: &str, read: &dyn Fn(&Source) -> Result<Self>) -> Self {
        path.clone_into(&mut self.path);
        if self.text.contains("extends") {
            let top = Source::Path(tidy(&path.replace(std::path::MAIN_SEPARATOR, "/")));
            let mut walk = Walk {
                read,
                trail: vec![top],
                files: 0,
            };
            walk.extend(&mut self);
        }
        self
    }
}

/// Reads a source for the policy file at `policy`, without the network.
pub fn read_committed(source: &Source, policy: &str, read: ReadPolicy) -> Result<PolicyFile> {
    match source {
        Source::Path(path) => {
            let file = read(path)?.with_context(|| format!("{path} does not exist"))?;
            Ok(PolicyFile {
                path: path.clone(),
                ..file
            })
        }
        Source::Git(remote) => {
            let path = remote.copy_path(policy);
            let copy = read(&path)?.with_context(|| {
                format!("there is no copy of {remote}; run `banister update` and commit {path}")
            })?;
            let text = copied_text(&copy.text).unwrap_or(&copy.text);
            Ok(PolicyFile {
                path,
                ..PolicyFile::new(remote.to_string(), text)
            })
        }
    }
}

struct Walk<'a> {
    read: &'a dyn Fn(&Source) -> Result<PolicyFile>,
    /// From the first file to the one at hand.
    trail: Vec<Source>,
    files: usize,
}

impl Walk<'_> {
    fn extend(&mut self, file: &mut PolicyFile) {
        // A file that does not parse is reported when its settings are read.
        let document = super::document::parse(file).and_then(|it| Ok(serde_json::to_value(it)?));
        for entry in documents::strings(&document.unwrap_or_default()["extends"]) {
            let extended = self.read_entry(&entry).unwrap_or_else(|error| PolicyFile {
                problem: Some(format!("{}: `extends`: {error:#}", file.origin)),
                ..PolicyFile::default()
            });
            file.extended.push(extended);
            if self.files > MAX_FILES {
                return;
            }
        }
    }

    fn read_entry(&mut self, entry: &str) -> Result<PolicyFile> {
        self.files += 1;
        ensure!(
            self.files <= MAX_FILES,
            "more than {MAX_FILES} policies are extended"
        );
        let source = self.trail[self.trail.len() - 1].follow(entry)?;
        if self.trail.contains(&source) {
            let circle: Vec<String> = self
                .trail
                .iter()
                .chain([&source])
                .map(Source::to_string)
                .collect();
            bail!(
                "the policies extend each other in a circle: {}",
                circle.join(" extends ")
            );
        }
        ensure!(
            self.trail.len() <= MAX_DEPTH,
            "policies extend each other more than {MAX_DEPTH} deep"
        );
        let mut file = (self.read)(&source)?;
        self.trail.push(source);
        self.extend(&mut file);
        self.trail.pop();
        Ok(file)
    }
}
