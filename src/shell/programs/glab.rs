//! GitLab's command line.

use super::gh::{ApiRequest, MINOR_RESOURCES};
use super::{Model, Options, SafeOptions};
use crate::base::text::has_part;
use crate::git::{RefChange, RefUpdate};
use crate::shell::effect::{Deed, Effect};
use crate::shell::workspace::Mode;

#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-R", "-X", "-F", "-H", "--repo", "--method", "--field", "--raw-field", "--form", "--header",
    "--input", "--hostname", "--notes-file", "--message", "--description", "--title",
];
/// Left out are those that open a browser, name another server or show variables.
#[rustfmt::skip]
const SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "aAbcCdefFgGHilmMnoOpPrRsStuXy",
    long: &[
        "--repo", "--method", "--field", "--raw-field", "--header", "--include", "--paginate",
        "--silent", "--output", "--output-format", "--page", "--per-page", "--all", "--assignee",
        "--author", "--reviewer", "--closed", "--merged", "--opened", "--draft", "--not-draft",
        "--group", "--label", "--not-label", "--milestone", "--order", "--sort", "--search", "--in",
        "--source-branch", "--target-branch", "--created-after", "--created-before", "--comments",
        "--system-logs", "--resolved", "--unresolved", "--color", "--raw", "--branch", "--compact",
        "--live", "--pipeline-id", "--with-job-details", "--status", "--ref", "--sha", "--source",
        "--username", "--name", "--mine", "--member",
    ],
};
/// Any other noun may be an alias, or may show a secret.
#[rustfmt::skip]
const READABLE_NOUNS: &[&str] = &[
    "mr", "issue", "incident", "ci", "pipeline", "repo", "release", "label", "milestone", "auth",
];
/// Parts of an API path that may answer with a credential.
#[rustfmt::skip]
const SECRET_RESOURCES: &[&str] = &[
    "variables", "token", "tokens", "secure", "triggers", "hooks", "schedules", "vulnerabilities",
    "vulnerability", "terraform",
];
/// Parts of an API path that decide what a merge needs.
#[rustfmt::skip]
const PROTECTIONS: &[&str] = &[
    "protected_branches", "protected_tags", "approval_rules", "approvals", "push_rule",
    "external_status_checks",
];
const MERGE_CONDITIONS: &[&str] = &["only_allow_merge_if", "ci_config_path", "allow_merge_on"];

const APPROVES: &str = "approves a merge request in a person's name";
const DELETES: &str = "deletes data on GitLab";

pub fn model(model: &mut Model) -> bool {
    if model.program() != "glab" {
        return false;
    }
    let is_api = model.args().iter().any(|word| word.text == "api");
    let valued = [VALUED_OPTIONS, if is_api { &["-f"] } else { &[] }].concat();
    let options = Options::parse(model.args(), &valued);
    let (noun, verb) = (options.word(0), options.word(1));
    match (noun, verb) {
        _ if options.is_rehearsal() => {}
        ("api", _) => api(model, &options),
        ("mr", "approve") => model.does(Deed::HookBypass, APPROVES),
        ("mr", _) if says_approve(model) => model.does(Deed::HookBypass, APPROVES),
        ("release", "create" | "upload") => {
            model.access_all(options.values(&["-F", "--notes-file"]), Mode::Read);
            model.access_all(options.from(3), Mode::Read);
            model.does(Deed::Deploy, "publishes a release");
        }
        ("ci" | "pipeline", "trigger" | "retry")
            if super::cloud::names_a_deploy(options.word(2)) =>
        {
            model.does(Deed::Deploy, "starts a deployment")
        }
        (
            "repo" | "project" | "release" | "variable" | "issue" | "mr" | "schedule",
            "delete" | "del",
        )
        | ("repo" | "project", "transfer")
        | ("securefile", "remove" | "delete" | "rm") => model.does(Deed::DataLoss, DELETES),
        // `glab repo archive` only downloads.
        ("repo" | "project", "update") if options.has(&["--archive"]) => {
            model.does(Deed::DataLoss, "archives the project")
        }
        ("token", "create" | "rotate") => model.prints_secret("a GitLab token"),
        ("ci" | "pipeline", "get") if options.has(&["--with-variables"]) => {
            model.prints_secret("the pipeline's variables")
        }
        ("snippet", "create") => model.access_all(options.from(2), Mode::Read),
        ("securefile", "create") => model.access_all(options.from(3), Mode::Read),
        // This one is a screen from which jobs can be started.
        ("ci" | "pipeline", "view") => {}
        (_, "view" | "list" | "ls" | "status" | "diff" | "get" | "trace" | "approvers") => {
            // An option before the verb could have a value that only looks like one.
            let starts_with_verb = model.args().iter().take(2).all(|it| !it.starts_with('-'));
            model.only_reads_if(
                READABLE_NOUNS.contains(&noun)
                    && (starts_with_verb || options.only(&["-R", "--repo"])),
            );
        }
        _ => {}
    }
    if !options.are_all(&SAFE_OPTIONS) {
        model.veto();
    }
    true
}

/// GitLab runs a line of a comment or a description that starts with `/` as a command.
fn says_approve(model: &Model) -> bool {
    let texts = model.args().iter().chain(&model.call.stdin);
    let mut lines = texts.flat_map(|text| text.split(['\n', '=']));
    lines.any(|line| line.trim().eq_ignore_ascii_case("/approve"))
}

fn api(model: &mut Model, options: &Options) {
    let request = ApiRequest::read(model, options);
    let ApiRequest { method, body, .. } = &request;
    let path = request.endpoint.split('?').next().unwrap_or_default();
    let path = path.trim_end_matches('/');
    let names = |parts: &[&str]| path.split('/').any(|part| parts.contains(&part));
    let sets = |name: &&str| body.contains(name) || request.endpoint.contains(name);
    if request.only_asks {
        let shows_secrets = has_part(path, SECRET_RESOURCES)
            || path == "graphql" && body.to_lowercase().contains("variables");
        model.only_reads_if(request.is_plain && !shows_secrets);
    } else if path.ends_with("/approve") || names(&["merge_requests"]) && says_approve(model) {
        model.does(Deed::HookBypass, APPROVES);
    } else if names(PROTECTIONS) || MERGE_CONDITIONS.iter().any(sets) {
        model.does(Deed::ChangesGuard, "changes what a merge needs");
    } else if let Some((_, branch)) = path.split_once("/repository/branches/")
        && method == "DELETE"
    {
        model.described.effects.push(Effect::Push(RefUpdate {
            branch: branch.replace("%2F", "/").replace("%2f", "/"),
            kind: RefChange::Delete,
            is_by_agent: true,
        }));
    } else if method == "DELETE" && !names(MINOR_RESOURCES) {
        model.does(Deed::DataLoss, DELETES);
    }
}
