//! One file of another repository.

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::{Blob, REPOSITORY_VARIABLES, Repo, line, succeeded};

/// One commit of another repository, fetched into a temporary folder.
pub struct RemoteCommit {
    pub id: String,
    repo: Repo,
    _folder: TempDir,
}

impl RemoteCommit {
    /// A `url` that is a relative path counts from the folder `here`.
    pub fn fetch(url: &str, reference: &str, here: &std::path::Path) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let mut repo = Repo::unlocated(here);
        let run = |repo: &Repo, args: &[&str]| {
            let mut command = repo.command(args);
            // Inside a git hook they would point at the project's own repository.
            for name in REPOSITORY_VARIABLES {
                command.env_remove(name);
            }
            command.env("GIT_DIR", folder.path());
            succeeded(args, command.output().context(super::CANNOT_START)?)
        };
        run(&repo, &["init", "--quiet", "--bare", "--template="])?;
        let give_up_on_stall = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=300"];
        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--depth=1",
            "--",
            url,
            reference,
        ];
        run(&repo, &[&give_up_on_stall[..], &fetch].concat())?;
        let id = line(&run(
            &repo,
            &["rev-parse", "--verify", "FETCH_HEAD^{commit}"],
        )?);
        repo.variables.push(("GIT_DIR", folder.path().into()));
        Ok(Self {
            id,
            repo,
            _folder: folder,
        })
    }

    pub fn text(&self, path: &str) -> Result<String> {
        match self
            .repo
            .blob_reader()?
            .read(&self.repo, &format!("{}:{path}", self.id))?
        {
            Blob::Text(text) => Ok(text),
            Blob::Missing => bail!("it has no file {path}"),
            Blob::Binary | Blob::TooLarge => bail!("{path} is not a readable text file"),
        }
    }
}
