//! Which pull requests brought the commits of a range that no pull request's event describes.

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::client::{Client, Refusal};
use super::event::{Event, Head, User};
use crate::app::forge::job::Range;
use crate::git::Repo;

/// Each commit costs a request. Older ones count as pushed directly.
const MAX_LOOKUPS: usize = 250;
const QUEUE_BRANCHES: &str = "heads/gh-readonly-queue/";
/// Just after a merge, GitHub can name no pull request for its commits. These are the seconds between tries.
const WAITS_AFTER_MERGE: &[u64] = &[1, 2, 4, 8, 15, 30];
/// A rebase merge looks like a direct push, whose author should not wait long for the verdict.
const WAITS_AFTER_PUSH: &[u64] = &[1, 2, 3];

/// Consecutive commits on the range's first-parent line that have one origin.
pub struct Part {
    pub base: Option<String>,
    pub head: String,
    /// `None` for commits that no pull request brought.
    pub pull: Option<Pull>,
}

#[derive(Clone, PartialEq)]
pub struct Pull {
    pub number: u64,
    pub head: String,
    pub author: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    number: u64,
    head: Head,
    user: Option<User>,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
}

/// The range in parts, newest first.
pub fn parts(client: &Client, event: &Event, repo: &Repo, range: &Range) -> Result<Vec<Part>> {
    let line = repo.first_parent_line(range.base.as_deref(), &range.head)?;
    let mut origins = queued(client, event, &line)?;
    let mut waits = waits(event, repo, range)?.iter();
    for index in origins.len()..line.len().min(MAX_LOOKUPS) {
        let mut pull = bringer(client, repo, &line[..=index])?;
        while pull.is_none()
            && let Some(seconds) = waits.next()
        {
            std::thread::sleep(Duration::from_secs(*seconds));
            pull = bringer(client, repo, &line[..=index])?;
        }
        origins.push(pull);
    }
    origins.resize(line.len(), None);
    let mut parts: Vec<Part> = Vec::new();
    for (index, pull) in origins.into_iter().enumerate() {
        let base = line.get(index + 1).or(range.base.as_ref()).cloned();
        match parts.last_mut().filter(|part| part.pull == pull) {
            Some(part) => part.base = base,
            None => parts.push(Part {
                base,
                head: line[index].clone(),
                pull,
            }),
        }
    }
    Ok(parts)
}

fn waits(event: &Event, repo: &Repo, range: &Range) -> Result<&'static [u64]> {
    if event.name != "push" {
        return Ok(&[]);
    }
    let tip = repo.commits(&["--max-count=1".to_owned(), range.head.clone()])?;
    let is_merge = tip.iter().any(|commit| commit.is_by_github);
    Ok(if is_merge {
        WAITS_AFTER_MERGE
    } else {
        WAITS_AFTER_PUSH
    })
}

/// The origins of the first commits of `line`, as far as the merge queue made them. Only its branches'
/// names say so: a commit's message is its author's to write.
fn queued(client: &Client, event: &Event, line: &[String]) -> Result<Vec<Option<Pull>>> {
    #[derive(Deserialize)]
    struct Current {
        head: Head,
        user: Option<User>,
    }
    let group = event.merge_group.as_ref().filter(|group| {
        line.first()
            .is_some_and(|tip| tip == group.head_sha.as_str())
    });
    let mut branch = group.and_then(|group| group.head_ref.clone());
    let mut origins = Vec::new();
    while let Some((number, parent)) = branch.as_deref().and_then(queue_entry) {
        let current: Current = client.get(&format!("pulls/{number}"))?;
        let end = (origins.len() + 1..line.len())
            .find(|index| line[*index] == parent)
            .unwrap_or(line.len());
        origins.resize(
            end,
            Some(Pull {
                number,
                head: current.head.sha.as_str().to_owned(),
                author: current.user.map(|user| user.login),
            }),
        );
        branch = line
            .get(end)
            .map(|commit| queue_branch_at(client, commit))
            .transpose()?
            .flatten();
    }
    Ok(origins)
}

/// The pull request and the commit that it is queued on, from `gh-readonly-queue/main/pr-7-COMMIT`.
fn queue_entry(branch: &str) -> Option<(u64, &str)> {
    let (number, parent) = branch
        .rsplit('/')
        .next()?
        .strip_prefix("pr-")?
        .split_once('-')?;
    Some((number.parse().ok()?, parent))
}

fn queue_branch_at(client: &Client, commit: &str) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Branch {
        #[serde(rename = "ref")]
        name: String,
        object: Head,
    }
    let branches: Vec<Branch> = client.list(&format!("git/matching-refs/{QUEUE_BRANCHES}"))?;
    Ok(branches
        .into_iter()
        .find(|branch| branch.object.sha.as_str() == commit)
        .map(|branch| branch.name))
}

/// The pull request that brought the last of `newer`. It must end in one of them: to share a commit
/// with an approved pull request is not to be what was approved.
fn bringer(client: &Client, repo: &Repo, newer: &[String]) -> Result<Option<Pull>> {
    let Some(commit) = newer.last() else {
        return Ok(None);
    };
    let mut pulls: Vec<Listed> =
        Refusal::unless_absent(client.list(&format!("commits/{commit}/pulls")))?;
    pulls.sort_by_key(|pull| pull.merged_at.is_none());
    for pull in pulls {
        let head = pull.head.sha.as_str();
        let merged_as = pull
            .merge_commit_sha
            .as_deref()
            .filter(|_| pull.merged_at.is_some());
        let end = merged_as.unwrap_or(head);
        if newer.iter().any(|id| id == end)
            && (end != commit || end == head || adds_nothing(repo, commit, head)?)
        {
            return Ok(Some(Pull {
                number: pull.number,
                head: head.to_owned(),
                author: pull.user.map(|user| user.login),
            }));
        }
    }
    Ok(None)
}

/// GitHub also counts a merge made elsewhere as the pull request's, whatever else was put into it.
fn adds_nothing(repo: &Repo, commit: &str, head: &str) -> Result<bool> {
    Ok(match &repo.parents(commit)?[..] {
        // A git too old to repeat the merge leaves GitHub's word for it.
        [base, merged] => {
            merged == head && repo.is_plain_merge(commit, base, merged).unwrap_or(true)
        }
        parents => parents.len() < 2,
    })
}
