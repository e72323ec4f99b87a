//! Tools for git and for the sites that host it: commits, branches, reviews, workflows and releases.

use super::files::PATH_ARGUMENTS;
use super::name::Verb;
use super::request::Request;
use crate::git::{RefChange, RefUpdate};
use crate::shell::effect::{Deed, Effect};
use crate::shell::workspace::Mode;

const BRANCH_ARGUMENTS: &[&str] = &["branch", "branch_name", "ref"];
const MESSAGE_ARGUMENTS: &[&str] = &["message", "commit_message"];
const REPOSITORY_ARGUMENTS: &[&str] = &["repo", "repository", "repository_id", "project_id"];

/// Whether the tool is one of these.
pub fn model(request: &mut Request) -> bool {
    if request.name.only_looks() {
        return false;
    }
    if approves(request) {
        request.does(
            Deed::HookBypass,
            "approves a pull request in a person's name",
        );
        return true;
    }
    local_git(request) || commit(request) || branch(request) || automation(request)
}

fn approves(request: &Request) -> bool {
    let (name, input) = (&request.name, request.input);
    let is_pull_request =
        name.has(&["pr", "mr"]) || name.has(&["pull", "merge"]) && name.has(&["request"]);
    let verdict = input
        .text(&["event", "action", "state"])
        .unwrap_or_default();
    let says_approve = matches!(verdict.to_lowercase().as_str(), "approve" | "approved");
    let comment = input.text(&["body"]).unwrap_or_default().to_lowercase();
    is_pull_request && name.verb == Some(Verb::Approve)
        || (is_pull_request || name.has(&["review"])) && says_approve
        || comment
            .lines()
            .any(|line| line.trim_start().starts_with("/banister approve"))
}

/// Tools such as `git_push`, whose arguments stand for git's options.
fn local_git(request: &mut Request) -> bool {
    let input = request.input;
    let Some(verb) = ["commit", "push", "reset", "clean"]
        .into_iter()
        .find(|verb| request.name.ends_with(&format!("git_{verb}")))
    else {
        return false;
    };
    let mut words = vec!["git"];
    if let Some(folder) = input.text(&["repo_path", "path"]) {
        words.extend(["-C", folder]);
    }
    words.push(verb);
    words.extend(input.is_true(&["force"]).then_some("--force"));
    words.extend(input.is_true(&["force_with_lease"]).then_some("--force"));
    words.extend(input.is_true(&["no_verify"]).then_some("--no-verify"));
    words.extend(input.is_true(&["delete"]).then_some("--delete"));
    words.extend((input.text(&["mode"]) == Some("hard")).then_some("--hard"));
    if let Some(message) = input.text(MESSAGE_ARGUMENTS) {
        words.extend(["-m", message]);
    }
    if let Some(branch) = input.text(BRANCH_ARGUMENTS).filter(|_| verb == "push") {
        words.extend([input.text(&["remote"]).unwrap_or("origin"), branch]);
    }
    let effects = request.effects_of(&words);
    request.effects.extend(effects);
    true
}

/// A commit that is made on the server, so that no git hook sees it.
fn commit(request: &mut Request) -> bool {
    let input = request.input;
    let mut files = input.objects(&["files", "actions", "changes"]);
    files.push(input);
    files.retain(|file| file.text(PATH_ARGUMENTS).is_some());
    let Some(message) = input
        .text(MESSAGE_ARGUMENTS)
        .filter(|_| !files.is_empty() && input.has(BRANCH_ARGUMENTS))
    else {
        return false;
    };
    request.effects.push(Effect::Commit {
        message: message.to_owned(),
        is_exempt: false,
    });
    change_branch(request, RefChange::DirectCommit);
    for file in files {
        let path = file.text(PATH_ARGUMENTS).unwrap_or_default();
        let path = path.trim_start_matches('/');
        let workspace = request.workspace;
        let same_file_here = workspace.tool_access(path, &workspace.root, Mode::Write);
        if let Some(guard) = workspace.guard_reached(&same_file_here) {
            let what = format!("changes `{path}`, which controls {guard}");
            request.does(Deed::ChangesGuard, &what);
        }
        if let Some(text) = file.text(&["content"]) {
            request.effects.push(Effect::Upload {
                path: Some(path.to_owned()),
                text: text.to_owned(),
            });
        }
    }
    true
}

fn branch(request: &mut Request) -> bool {
    let name = &request.name;
    if name.has(&["protection", "ruleset"]) || name.has(&["unprotect"]) {
        request.does(Deed::ChangesGuard, "changes the branch protection");
        return true;
    }
    if !name.has(&["branch", "ref"]) || !request.input.has(REPOSITORY_ARGUMENTS) {
        return false;
    }
    if name.verb == Some(Verb::Delete) {
        change_branch(request, RefChange::Delete)
    } else {
        request.input.is_true(&["force"]) && change_branch(request, RefChange::Force)
    }
}

/// Whether the call names a branch.
fn change_branch(request: &mut Request, kind: RefChange) -> bool {
    let Some(name) = request.input.text(BRANCH_ARGUMENTS) else {
        return false;
    };
    let branch = name
        .trim_start_matches("refs/")
        .trim_start_matches("heads/");
    request.effects.push(Effect::Push(RefUpdate {
        branch: branch.to_owned(),
        kind,
        is_by_agent: true,
    }));
    true
}

fn automation(request: &mut Request) -> bool {
    let (name, input) = (&request.name, request.input);
    let workflow = input.text(&["workflow_id", "workflow"]);
    if name.ends_with("disable_workflow") {
        request.does(Deed::ChangesGuard, "switches a workflow off");
    } else if let Some(workflow) = workflow.filter(|_| name.verb == Some(Verb::Run)) {
        let words = ["gh", "workflow", "run", workflow];
        request.does_if_like(&words, Deed::Deploy, "starts a deployment");
    } else if name.ends_with("create_release") && !input.is_true(&["draft"]) {
        request.does(Deed::Deploy, "publishes a release");
    } else {
        return false;
    }
    true
}
