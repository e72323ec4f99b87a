//! Which version of a pull request a review was of, and whether that still makes the head's change.

use anyhow::Result;
use serde::Deserialize;

use super::client::{Client, Refusal, encoded};
use super::event::{ObjectId, Repository};
use super::origins::Pull;
use crate::git::Repo;

pub struct Versions<'a> {
    pub client: &'a Client,
    pub repo: &'a Repo,
    pub pull: &'a Pull,
    /// What the pull request is merged into.
    pub base: Option<&'a str>,
}

#[derive(Deserialize)]
struct IssueEvent {
    event: Option<String>,
    created_at: Option<String>,
    /// For a forced push, the head that it brought.
    commit_id: Option<String>,
}

impl Versions<'_> {
    /// The commit that a review was of, if it is the head or makes the same change.
    pub fn still_current(
        &self,
        reported: Option<&str>,
        reviewed_at: Option<&str>,
    ) -> Result<Option<String>> {
        let Some(reported) = reported.and_then(|id| ObjectId::try_from(id.to_owned()).ok()) else {
            return Ok(None);
        };
        let mut since: Vec<IssueEvent> = Refusal::unless_absent(
            self.client
                .list(&format!("issues/{}/events", self.pull.number)),
        )?;
        since.retain(|item| item.created_at.as_deref() > reviewed_at);
        if since
            .iter()
            .any(|item| item.event.as_deref() == Some("base_ref_changed"))
        {
            return Ok(None);
        }
        since.retain(|item| item.event.as_deref() == Some("head_ref_force_pushed"));
        // A version that cannot be found or compared is one that differs.
        Ok(self
            .reviewed(reported, reviewed_at, &since)
            .ok()
            .flatten()
            .filter(|commit| self.makes_same_change(commit).unwrap_or(false)))
    }

    /// After a forced push, GitHub can report an old review as one of the new head.
    fn reviewed(
        &self,
        reported: ObjectId,
        reviewed_at: Option<&str>,
        forced_pushes: &[IssueEvent],
    ) -> Result<Option<String>> {
        let reported = reported.as_str();
        let Some((_, earlier_pushes)) = forced_pushes.split_last() else {
            return Ok(Some(reported.to_owned()));
        };
        self.obtain(reported)?;
        let may_have_moved = self.repo.is_ancestor(reported, &self.pull.head)?
            || earlier_pushes
                .iter()
                .any(|push| push.commit_id.as_deref().is_none_or(|id| id == reported));
        if may_have_moved {
            return self.head_at(reviewed_at);
        }
        Ok(Some(reported.to_owned()))
    }

    /// Where the branch stood at a time, if that is within its last 100 pushes.
    fn head_at(&self, time: Option<&str>) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Current {
            head: Branch,
        }
        #[derive(Deserialize)]
        struct Branch {
            #[serde(rename = "ref")]
            name: String,
            repo: Repository,
        }
        #[derive(Deserialize)]
        struct Push {
            after: ObjectId,
            timestamp: String,
        }
        let Current { head } = self.client.get(&format!("pulls/{}", self.pull.number))?;
        let pushes: Vec<Push> = self.client.get_from(
            &head.repo.full_name.unwrap_or_default(),
            &format!("activity?per_page=100&ref={}", encoded(&head.name)),
        )?;
        let earlier = pushes
            .iter()
            .filter(|push| Some(push.timestamp.as_str()) < time);
        Ok(earlier
            .max_by_key(|push| &push.timestamp)
            .map(|push| push.after.as_str().to_owned()))
    }

    fn makes_same_change(&self, commit: &str) -> Result<bool> {
        if commit == self.pull.head {
            return Ok(true);
        }
        let Some(base) = self.base else {
            return Ok(false);
        };
        self.obtain(commit)?;
        self.repo.is_same_change(base, commit, &self.pull.head)
    }

    /// Fetches a version and the head, which a squash merge leaves out of the clone.
    fn obtain(&self, version: &str) -> Result<()> {
        for commit in [version, &self.pull.head] {
            self.repo.obtain_commit(commit)?;
            self.repo.obtain_range(self.base, commit)?;
        }
        Ok(())
    }
}
