//! Whether a job starts for an ordinary change: one with no label and no special branch, author or message.

use serde_json::Value;

use super::Files;
use super::expression::{self, Term};
use crate::base::documents::{items, plain, strings};
use crate::project::workflows::Filter;

/// The repository does not say which of these it has, so each is tried.
const DEFAULT_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
const BRANCH: &str = "ordinary-work";
const WORDS: &str = "Ordinary work";

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    MergeRequest,
    /// To a branch with an open merge request.
    Push,
    PushToDefault,
}

#[derive(Clone, Copy)]
pub struct Situation {
    pub event: Event,
    default_branch: &'static str,
    /// The pipeline was started by a job of another.
    pub is_child: bool,
}

impl Situation {
    /// Those before a merge come first.
    pub fn all() -> Vec<Self> {
        let of = |event| {
            DEFAULT_BRANCHES.map(|default_branch| Self {
                event,
                default_branch,
                is_child: false,
            })
        };
        [Event::MergeRequest, Event::Push, Event::PushToDefault]
            .map(of)
            .concat()
    }

    fn branch(self) -> &'static str {
        if self.event == Event::PushToDefault {
            self.default_branch
        } else {
            BRANCH
        }
    }

    /// `scopes` are tables of `variables`, the strongest last. One that is in none is taken to be unset.
    fn variable(self, name: &str, scopes: &[&Value]) -> Term {
        if let Some(value) = scopes.iter().rev().find_map(|scope| scope.get(name)) {
            let text = super::variable_text(value);
            return if text.contains('$') && !text.starts_with('/') {
                Term::Unknown
            } else {
                Term::Text(text)
            };
        }
        let (is_request, is_default) = (
            self.event == Event::MergeRequest,
            self.event == Event::PushToDefault,
        );
        let text = match name {
            "CI" | "GITLAB_CI" => "true",
            "CI_PIPELINE_SOURCE" if self.is_child => "parent_pipeline",
            "CI_PIPELINE_SOURCE" if is_request => "merge_request_event",
            "CI_PIPELINE_SOURCE" => "push",
            "CI_DEFAULT_BRANCH" => self.default_branch,
            "CI_COMMIT_BRANCH" if is_request => return Term::Unset,
            "CI_COMMIT_BRANCH" | "CI_COMMIT_REF_NAME" | "CI_COMMIT_REF_SLUG" => self.branch(),
            "CI_COMMIT_REF_PROTECTED" if is_default => "true",
            "CI_COMMIT_REF_PROTECTED" => "false",
            "CI_OPEN_MERGE_REQUESTS" if is_default => return Term::Unset,
            "CI_COMMIT_TAG" | "CI_DEPLOY_FREEZE" | "CI_MERGE_REQUEST_LABELS" => return Term::Unset,
            _ if name.starts_with("CI_MERGE_REQUEST_") && !is_request => return Term::Unset,
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME" => self.default_branch,
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME" => BRANCH,
            "CI_MERGE_REQUEST_DRAFT" => "false",
            "CI_OPEN_MERGE_REQUESTS" | "CI_MERGE_REQUEST_ID" | "CI_MERGE_REQUEST_IID" => "1",
            "CI_COMMIT_MESSAGE" | "CI_COMMIT_TITLE" | "CI_COMMIT_AUTHOR" => WORDS,
            "CI_MERGE_REQUEST_TITLE" => WORDS,
            _ if name.starts_with("GITLAB_USER_") => WORDS,
            _ if name.starts_with("CI_") || name.starts_with("GITLAB_") => return Term::Unknown,
            _ => return Term::Unset,
        };
        Term::Text(text.to_owned())
    }

    fn holds(self, condition: &Value, scopes: &[&Value]) -> Option<bool> {
        expression::holds(&plain(condition), &|name| self.variable(name, scopes))
    }

    /// Whether an entry of `only` or `except` names this pipeline.
    fn is_named_by(self, name: &str) -> bool {
        let name = name.split('@').next().unwrap_or_default();
        match name {
            "merge_requests" => self.event == Event::MergeRequest,
            _ if self.event == Event::MergeRequest => false,
            "branches" | "pushes" => true,
            _ => expression::matches(name, self.branch()).unwrap_or(name == self.branch()),
        }
    }
}

#[derive(Default)]
pub struct Start<'a> {
    pub runs: bool,
    /// The changes for which it does.
    pub paths: Filter,
    /// The rule that starts it, which may set `allow_failure` and `variables`.
    pub rule: Option<&'a Value>,
}

/// Whether `when` lets a job start by itself while all is well.
pub fn is_automatic(when: &Value) -> bool {
    !matches!(when.as_str(), Some("manual" | "never" | "on_failure"))
}

/// The first rule that matches decides. What is not known is taken in the job's favour.
pub fn start<'a>(list: &'a Value, at: &Situation, scopes: &[&Value], files: &Files) -> Start<'a> {
    let mut start = Start::default();
    for rule in items(list) {
        let holds = rule.get("if").map_or(Some(true), |it| at.holds(it, scopes));
        let exists = rule.get("exists").is_none_or(|exists| {
            let is_there = |it: &String| it.contains('$') || files.has_match(it);
            !exists["project"].is_null() || patterns(exists).iter().any(is_there)
        });
        let runs = is_automatic(&rule["when"]);
        if !exists || holds == Some(false) || holds.is_none() && !runs {
            continue;
        }
        if runs {
            start.runs = true;
            start.rule.get_or_insert(rule);
        }
        match (rule.get("changes").map(patterns), runs) {
            (Some(changes), true) => start.paths.only.extend(changes),
            (Some(changes), false) if !start.runs => start.paths.ignore.extend(changes),
            (Some(_), false) => {}
            (None, true) => {
                start.paths.only.clear();
                break;
            }
            (None, false) => break,
        }
    }
    start
}

/// For a job without `rules`. Unless `workflow` has rules, one without `only` joins no merge request.
pub fn start_by_only(
    job: &Value,
    at: &Situation,
    scopes: &[&Value],
    has_workflow_rules: bool,
) -> Start<'static> {
    let refs = |holder: &Value| match holder {
        Value::Object(_) => strings(&holder["refs"]),
        _ => strings(holder),
    };
    let (only, except) = (&job["only"], &job["except"]);
    let conditions = |holder: &Value| -> Vec<Option<bool>> {
        let list = items(&holder["variables"]).iter();
        list.map(|it| at.holds(it, scopes)).collect()
    };
    let is_listed = match refs(only) {
        names if names.is_empty() => has_workflow_rules || at.event != Event::MergeRequest,
        names => names.iter().any(|name| at.is_named_by(name)),
    };
    let wanted = conditions(only);
    Start {
        runs: is_listed
            && (wanted.is_empty() || wanted.iter().any(|it| *it != Some(false)))
            && !refs(except).iter().any(|name| at.is_named_by(name))
            && !conditions(except).contains(&Some(true)),
        paths: Filter {
            only: patterns(&only["changes"]),
            ignore: patterns(&except["changes"]),
        },
        rule: None,
    }
}

fn patterns(list: &Value) -> Vec<String> {
    strings(list.get("paths").unwrap_or(list))
}
