//! Completes a CI checkout, which by default holds one commit and may hold no credentials.

use anyhow::{Context, Result};
use base64::Engine;

use super::Repo;
use crate::base::text::abbreviate;

const REMOTE: &str = "origin";
/// Most changes end within the first step, which spares large repositories a full clone.
/// The last is `--unshallow`, in a spelling that a complete clone accepts too.
const DEEPENING: [&str; 3] = ["--deepen=64", "--deepen=1024", "--depth=2147483647"];
const FETCH: [&str; 9] = [
    // Gives up on a transfer that has stalled.
    "-c",
    "http.lowSpeedLimit=1",
    "-c",
    "http.lowSpeedTime=300",
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-auto-gc",
];

impl Repo {
    /// Lets git use `token` with `server`, unless the checkout kept a credential of its own.
    /// Only git's processes see it: it is in no file, no argument and not in our environment.
    pub fn authenticate(&mut self, server: &str, user: &str, token: &str) -> Result<()> {
        let key = format!("http.{}/.extraheader", server.trim_end_matches('/'));
        if !self
            .config(&key)?
            .is_some_and(|header| header.to_lowercase().starts_with("authorization:"))
        {
            let credential =
                base64::engine::general_purpose::STANDARD.encode(format!("{user}:{token}"));
            self.settings
                .push((key, format!("AUTHORIZATION: basic {credential}")));
            // One that is already running could not fetch what a partial clone lacks.
            self.reader = Default::default();
        }
        Ok(())
    }

    /// Takes branches from the repository `name` on `server`. `origin` serves only if it is that repository.
    pub fn set_upstream(&mut self, server: &str, name: &str) -> Result<()> {
        let origin = self.config("remote.origin.url")?.unwrap_or_default();
        let origin = origin.to_lowercase();
        let path = origin.trim_end_matches('/').trim_end_matches(".git");
        let is_origin = path
            .strip_suffix(&name.to_lowercase())
            .is_some_and(|host| host.ends_with(['/', ':']));
        self.upstream = (!is_origin).then(|| format!("{}/{name}", server.trim_end_matches('/')));
        Ok(())
    }

    pub fn is_origin_upstream(&self) -> bool {
        self.upstream.is_none()
    }

    /// The commit with this id, fetched if it is not here.
    pub fn obtain_commit(&self, id: &str) -> Result<String> {
        if let Some(commit) = self.resolve(id)? {
            return Ok(commit);
        }
        self.fetch_commits(self.tip_depth()?, &[id])
            .with_context(|| format!("cannot fetch commit {}", abbreviate(id)))?;
        self.require(id)
    }

    /// The tip of the upstream's branch, or the clone's copy of it if the server does not answer.
    pub fn obtain_branch(&self, name: &str) -> Result<String> {
        match &self.upstream {
            Some(address) => self.obtain_branch_of(address, name, "refs/banister/upstream"),
            None => self.obtain_origin_branch(name),
        }
    }

    fn obtain_origin_branch(&self, name: &str) -> Result<String> {
        self.obtain_branch_of(REMOTE, name, "refs/remotes/origin")
    }

    fn obtain_branch_of(&self, remote: &str, name: &str, copies: &str) -> Result<String> {
        let copy = format!("{copies}/{name}");
        let refspec = format!("+refs/heads/{name}:{copy}");
        let fetched = self.fetch(remote, self.tip_depth()?, &[&refspec]);
        if let Some(tip) = self.resolve(&copy)? {
            return Ok(tip);
        }
        fetched.with_context(|| format!("cannot fetch the branch `{name}`"))?;
        self.require(&copy)
    }

    /// The commit that a person's spelling names: a branch, tag or id, perhaps with `~` or `^`.
    pub fn obtain_revision(&self, revision: &str) -> Result<String> {
        if let Some(commit) = self.resolve(revision)? {
            return Ok(commit);
        }
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let fetch = || {
            self.obtain_origin_branch(name.strip_prefix("origin/").unwrap_or(name))
                .or_else(|_| {
                    self.fetch(REMOTE, self.tip_depth()?, &[name])?;
                    self.require("FETCH_HEAD")
                })
        };
        let start = self
            .resolve(name)?
            .map_or_else(fetch, Ok)
            .with_context(|| format!("cannot find `{revision}`"))?;
        let wanted = format!("{start}{steps}");
        for step in DEEPENING {
            if self.resolve(&wanted)?.is_some() || !self.is_shallow()? {
                break;
            }
            self.fetch_commits(&[step], &[&start])
                .with_context(|| format!("cannot find `{revision}`"))?;
        }
        self.resolve(&wanted)?
            .with_context(|| format!("`{revision}` is not a commit; check the spelling"))
    }

    /// Deepens a shallow clone until it holds all of `base..head`. No base means all history.
    pub fn obtain_range(&self, base: Option<&str>, head: &str) -> Result<()> {
        let tips: Vec<&str> = base.into_iter().chain([head]).collect();
        for step in DEEPENING {
            if !self.is_shallow()? {
                break;
            }
            let range = self.dated(
                &[
                    &[head.to_owned()][..],
                    base.map(|base| format!("^{base}")).as_slice(),
                ]
                .concat(),
            )?;
            let ends: Vec<&Dated> = range
                .iter()
                .filter(|commit| commit.looks_like_root)
                .collect();
            if ends.is_empty() && !self.may_hide_ancestors(base, &range)? {
                break;
            }
            if let Err(error) = self.fetch_commits(&[step], &tips) {
                for end in ends {
                    if self.has_parents(&end.id)? {
                        return Err(error.context(
                            "this shallow clone lacks part of the range, and it cannot be fetched; give the job \
                             `contents: read`, or check out with `fetch-depth: 0` (on GitLab, `GIT_DEPTH: 0`)",
                        ));
                    }
                }
                break;
            }
        }
        Ok(())
    }

    /// Whether the clone was made without files' contents, as a sparse checkout is.
    pub fn is_partial(&self) -> Result<bool> {
        Ok(self.config("remote.origin.promisor")?.as_deref() == Some("true"))
    }

    /// Fetches at once the blobs that a partial clone lacks, which git would fetch one by one.
    pub fn obtain_blobs<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<()> {
        let input: String = ids.flat_map(|id| [id, "\n"]).collect();
        // Without a name to fetch, git would fetch every branch.
        if input.is_empty() {
            return Ok(());
        }
        // To name the commits that are here would tell the server that their blobs are too.
        let without_negotiation = ["-c", "fetch.negotiationAlgorithm=noop"];
        let flags = [
            "--no-write-fetch-head",
            "--filter=blob:none",
            "--stdin",
            REMOTE,
        ];
        let args = [&without_negotiation[..], &FETCH, &flags].concat();
        self.run_with_input(&args, input.as_bytes()).map(drop)
    }

    /// A commit's real parents, which a shallow clone hides from `rev-list`.
    pub fn parents(&self, commit: &str) -> Result<Vec<String>> {
        let object = self.run(&["cat-file", "commit", commit])?;
        let object = String::from_utf8_lossy(&object);
        Ok(object
            .lines()
            .skip(1)
            .map_while(|line| line.strip_prefix("parent "))
            .map(String::from)
            .collect())
    }

    /// If the base's history is cut off after a commit of the range was made, the base may hold that commit too.
    fn may_hide_ancestors(&self, base: Option<&str>, range: &[Dated]) -> Result<bool> {
        let (Some(base), Some(oldest)) = (base, range.iter().map(|commit| commit.time).min())
        else {
            return Ok(false);
        };
        Ok(self
            .dated(&["--max-parents=0".to_owned(), base.to_owned()])?
            .iter()
            .any(|end| end.time > oldest))
    }

    fn dated(&self, selection: &[String]) -> Result<Vec<Dated>> {
        let mut args = vec!["rev-list", "--timestamp", "--parents"];
        args.extend(selection.iter().map(String::as_str));
        args.push("--");
        Ok(String::from_utf8_lossy(&self.run(&args)?)
            .lines()
            .filter_map(parse_dated)
            .collect())
    }

    fn is_shallow(&self) -> Result<bool> {
        Ok(!self.shallow_boundary()?.is_empty())
    }

    /// A depth would make a full clone shallow.
    fn tip_depth(&self) -> Result<&'static [&'static str]> {
        Ok(if self.is_shallow()? {
            &["--depth=64"]
        } else {
            &[]
        })
    }

    /// An id means the same everywhere, so a fork may supply a commit, though never a branch.
    fn fetch_commits(&self, flags: &[&str], ids: &[&str]) -> Result<()> {
        let Some(upstream) = &self.upstream else {
            return self.fetch(REMOTE, flags, ids);
        };
        ids.iter().try_for_each(|id| {
            self.fetch(upstream, flags, &[id])
                .or_else(|error| self.fetch(REMOTE, flags, &[id]).map_err(|_| error))
        })
    }

    fn fetch(&self, remote: &str, flags: &[&str], refspecs: &[&str]) -> Result<()> {
        self.run(&[&FETCH[..], flags, &["--", remote], refspecs].concat())
            .map(drop)
    }
}

struct Dated {
    id: String,
    time: u64,
    looks_like_root: bool,
}

/// Reads a line of `rev-list --timestamp --parents`: the time, the commit, then its parents.
fn parse_dated(line: &str) -> Option<Dated> {
    let mut fields = line.split(' ');
    let (time, id) = (fields.next()?.parse().ok()?, fields.next()?.to_owned());
    Some(Dated {
        id,
        time,
        looks_like_root: fields.next().is_none(),
    })
}
