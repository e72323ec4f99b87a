//! The events, branches and paths for which a workflow with checks runs.

use super::review::Loosening;
use crate::base::text::has_part;
use crate::base::wildcard::uncovered;
use crate::git::ChangeSet;
use crate::project::selection::{Patterns, Syntax};
use crate::project::workflows::{Filter, Trigger, Workflow};
use crate::source::Role;

const PULL_REQUESTS: &[&str] = &["pull_request", "pull_request_target"];
const MAIN_BRANCHES: &[&str] = &["main", "master", "trunk"];
/// A change to paths with these words in them breaks no check.
#[rustfmt::skip]
const PROSE_WORDS: &[&str] = &[
    "md", "mdx", "rst", "txt", "doc", "docs", "license", "readme", "changelog", "png", "svg",
    "gitignore", "vscode",
];

pub fn compare(change: &ChangeSet, before: &Workflow, after: &Workflow) -> Vec<Loosening> {
    let mut found = Vec::new();
    let on_pull_requests = after.runs_on(PULL_REQUESTS);
    let after_merging = after.runs_on(&["push", "merge_group", "workflow_call"]);
    for event in ["push", "merge_group"] {
        if before.runs_on(&[event])
            && !after_merging
            && before.runs_on(PULL_REQUESTS)
            && on_pull_requests
        {
            found.push(Loosening::new(format!(
                "the workflow's checks no longer run on `{event}`"
            )));
        }
    }
    let event = if on_pull_requests {
        "pull_request"
    } else {
        "push"
    };
    if let (Some(old), Some(new)) = (before.triggers.get(event), after.triggers.get(event)) {
        found.extend(branches(event, &old.branches, &new.branches));
        let lead = format!("`{event}` no longer starts the checks for");
        found.extend(paths(change, lead, &old.paths, &new.paths));
        let lost = ["opened", "synchronize"]
            .into_iter()
            .filter(|it| has_type(old, it) && !has_type(new, it));
        found.push(Loosening::listing(
            format!("`{event}` no longer has the types"),
            lost,
        ));
    }
    found
}

fn has_type(trigger: &Trigger, name: &str) -> bool {
    trigger.types.is_empty() || trigger.types.iter().any(|it| it == name)
}

fn branches(event: &str, old: &Filter, new: &Filter) -> Vec<Loosening> {
    let ignored = uncovered(&new.ignore, &old.ignore).filter(|it| !has_part(it, PROSE_WORDS));
    let mut found = vec![Loosening::listing(
        format!("`{event}` now skips the branches"),
        ignored,
    )];
    // Branches that are named apart from the main one are there for trying the workflow out.
    let is_trial = event == "push" && !old.only.is_empty() && !names_main(old);
    if new.only.is_empty() || names_main(new) || is_trial {
        return found;
    }
    found.push(if old.only.is_empty() {
        Loosening::listing(
            format!("`{event}` is now limited to the branches"),
            &new.only,
        )
    } else {
        Loosening::listing(
            format!("`{event}` no longer covers the branches"),
            uncovered(&old.only, &new.only),
        )
    });
    found
}

fn names_main(branches: &Filter) -> bool {
    branches
        .only
        .iter()
        .any(|it| it == "**" || MAIN_BRANCHES.contains(&it.as_str()))
}

/// Judged by the code that the repository has, or by the patterns' names if it has none.
pub fn paths(change: &ChangeSet, lead: String, old: &Filter, new: &Filter) -> Option<Loosening> {
    if old == new {
        return None;
    }
    let is_code = |path: &&str| matches!(Role::of(path), Role::Source | Role::Test);
    let files = change.head_files().iter().map(|file| file.path.as_str());
    let mut code = files.filter(is_code).peekable();
    if code.peek().is_some() {
        let (old, new) = (PathFilter::new(old), PathFilter::new(new));
        let lost = code.filter(|path| old.starts_for(path) && !new.starts_for(path));
        return Some(Loosening::listing(lead, lost).at("paths"));
    }
    let everything = ["**".to_owned()];
    let [old_only, new_only] = [old, new].map(|it| {
        if it.only.is_empty() {
            &everything[..]
        } else {
            &it.only
        }
    });
    let lost = uncovered(&new.ignore, &old.ignore).chain(uncovered(old_only, new_only));
    Some(Loosening::listing(lead, lost.filter(|it| !has_part(it, PROSE_WORDS))).at("paths"))
}

struct PathFilter {
    only: Patterns,
    ignore: Patterns,
}

impl PathFilter {
    fn new(filter: &Filter) -> Self {
        Self {
            only: Patterns::new("", &filter.only, Syntax::Glob),
            ignore: Patterns::new("", &filter.ignore, Syntax::Glob),
        }
    }

    fn starts_for(&self, path: &str) -> bool {
        let is_listed = self.only.is_empty() || self.only.matches(path) != Some(false);
        is_listed && self.ignore.matches(path) != Some(true)
    }
}
