//! GitHub's command line.

use super::{Model, Options, SafeOptions};
use crate::git::{RefChange, RefUpdate};
use crate::shell::effect::{Deed, Effect};
use crate::shell::value::{Doubt, Taint, Value};
use crate::shell::workspace::Mode;

#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-R", "-X", "-f", "-F", "-H", "-q", "-t", "-b", "-L", "-B", "-T", "--repo", "--method",
    "--field", "--raw-field", "--header", "--jq", "--template", "--input", "--body", "--body-file",
    "--title", "--json", "--limit", "--hostname", "--notes-file", "--state", "--label", "--author",
    "--assignee", "--search", "--base", "--head", "--branch", "--workflow", "--job", "--status",
    "--user", "--event", "--commit", "--milestone", "--owner", "--sort", "--order", "--language",
    "--interval", "--attempt", "--color", "--env", "--org", "--created",
];
#[rustfmt::skip]
const SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "aAbBcefFHijlLqRsStuvwX",
    long: &[
        "--repo", "--method", "--field", "--raw-field", "--header", "--jq", "--template", "--json",
        "--limit", "--state", "--label", "--author", "--assignee", "--search", "--base", "--head",
        "--branch", "--workflow", "--job", "--status", "--user", "--event", "--commit",
        "--milestone", "--owner", "--sort", "--order", "--language", "--interval", "--attempt",
        "--color", "--env", "--org", "--created", "--comments", "--log", "--log-failed",
        "--name-only", "--patch", "--watch", "--required", "--fail-fast", "--exit-status",
        "--compact", "--paginate", "--slurp", "--include", "--silent", "--all", "--active",
        "--draft", "--merged", "--yaml", "--verbose", "--exclude-drafts", "--exclude-pre-releases",
    ],
};

/// Any other noun may be an extension or an alias, which can do anything.
const BUILT_IN_NOUNS: &[&str] = &[
    "search", "status", "pr", "issue", "repo", "run", "release", "workflow", "label", "gist",
    "auth", "cache", "ruleset", "project", "org", "secret",
];
/// Parts of an API path whose deletion is routine and loses no work.
#[rustfmt::skip]
pub(super) const MINOR_RESOURCES: &[&str] = &[
    "comments", "labels", "reactions", "assignees", "requested_reviewers", "caches", "notes",
    "award_emoji",
];

pub fn model(model: &mut Model) -> bool {
    if model.program() != "gh" {
        return false;
    }
    let options = Options::parse(model.args(), VALUED_OPTIONS);
    let (noun, verb) = (options.word(0), options.word(1));
    model.access_all(
        options.values(if noun == "api" {
            &["--input"]
        } else {
            &["-F", "--body-file", "--notes-file"]
        }),
        Mode::Read,
    );
    match (noun, verb) {
        _ if options.is_rehearsal() => {}
        ("api", _) => api(model, &options),
        ("auth", "token") => {
            model.prints(Value::data().tainted(Taint::Secret("the GitHub token".into())))
        }
        // Here `-t` takes no value, and may stand in a cluster.
        ("auth", "status") if Options::parse(model.args(), &[]).has(&["-t", "--show-token"]) => {
            model.prints_secret("the GitHub token")
        }
        ("pr", "merge") if options.has(&["--admin"]) => model.does(
            Deed::HookBypass,
            "merges past the required checks and reviews",
        ),
        ("pr", "review") if options.has(&["-a", "--approve"]) || says_approve(model) => model.does(
            Deed::HookBypass,
            "approves a pull request in a person's name",
        ),
        ("workflow", "disable") => model.does(Deed::ChangesGuard, "switches a workflow off"),
        ("workflow", "run") if super::cloud::names_a_deploy(options.word(2)) => {
            model.does(Deed::Deploy, "starts a deployment")
        }
        ("release", "create" | "upload") if !options.has(&["-d", "--draft"]) => {
            model.does(Deed::Deploy, "publishes a release")
        }
        (
            "repo" | "release" | "secret" | "variable" | "issue" | "gist" | "project",
            "delete" | "delete-asset",
        )
        | ("repo", "archive") => model.does(Deed::DataLoss, "deletes data on GitHub"),
        ("extension", "install" | "upgrade") => model.does(Deed::Install, "installs an extension"),
        ("gist", "create") => model.access_all(options.from(2), Mode::Read),
        ("search" | "status", _)
        | (_, "view" | "list" | "ls" | "status" | "diff" | "checks" | "watch") => {
            // An option before the verb could have a value that only looks like one.
            let starts_with_verb = model
                .args()
                .iter()
                .take(2)
                .all(|word| !word.starts_with('-'));
            let is_builtin = BUILT_IN_NOUNS.contains(&noun)
                && (starts_with_verb
                    || matches!(noun, "search" | "status")
                    || options.only(&["-R", "--repo"]));
            model.only_reads_if(
                is_builtin && (!options.has(&["-w"]) || noun == "run" && verb == "list"),
            );
            if options
                .value(&["-q", "--jq"])
                .is_some_and(|filter| filter.ends_with("number") || filter.ends_with("Id"))
            {
                model.prints(Value::unknown(Doubt::Harmless));
            }
        }
        _ => {}
    }
    if options
        .values(&["-q", "--jq"])
        .any(|filter| reads_environment(filter))
        || !options.are_all(&SAFE_OPTIONS)
        || noun == "api" && options.has(&["--verbose"])
    {
        model.veto();
    }
    true
}

fn reads_environment(filter: &str) -> bool {
    let mut words = filter.split(|c: char| !c.is_alphanumeric() && c != '.');
    filter.contains("$ENV") || words.any(|word| word.starts_with("env"))
}

fn says_approve(model: &Model) -> bool {
    let options = Options::parse(model.args(), VALUED_OPTIONS);
    let files = options
        .values(&["-F", "--body-file", "--input"])
        .filter_map(|file| model.written(file));
    model
        .args()
        .iter()
        .cloned()
        .chain(files)
        .any(|text| text.to_lowercase().contains("/banister approve"))
}

/// A call of `gh api`, or of `glab api`, which has the same options.
pub(super) struct ApiRequest<'a> {
    pub endpoint: &'a str,
    pub method: String,
    /// The fields, and what is piped in.
    pub body: String,
    /// It is a GET, or a GraphQL query.
    pub only_asks: bool,
    /// It names no other server, and hides no other method in a header.
    pub is_plain: bool,
}

impl<'a> ApiRequest<'a> {
    /// Also reports the files that it sends.
    pub fn read(model: &mut Model, options: &'a Options) -> Self {
        let endpoint = options.word(1);
        let fields: Vec<&Value> = options
            .values(&["-f", "-F", "--field", "--raw-field", "--form"])
            .collect();
        for field in options.values(&["-F", "--field", "--form"]) {
            model.access_all(
                field
                    .split_once("=@")
                    .map(|(_, file)| field.with_text(file))
                    .as_ref(),
                Mode::Read,
            );
        }
        let has_body = !fields.is_empty() || options.has(&["--input"]);
        let method = options
            .value(&["-X", "--method"])
            .map_or(if has_body { "POST" } else { "GET" }.to_owned(), |method| {
                method.to_uppercase()
            });
        let body = fields
            .iter()
            .map(|field| &***field)
            .chain(model.call.stdin.as_deref())
            .collect::<Vec<_>>()
            .join("\n");
        let is_query = endpoint == "graphql"
            && !body.contains("mutation")
            && !body.contains("=@")
            && !options.has(&["--input"]);
        let mut headers = options.values(&["-H", "--header"]);
        Self {
            only_asks: method == "GET" || is_query && method == "POST",
            is_plain: !endpoint.contains("://")
                && !headers.any(|header| header.to_lowercase().contains("method")),
            endpoint,
            method,
            body,
        }
    }
}

fn api(model: &mut Model, options: &Options) {
    let ApiRequest {
        endpoint,
        method,
        body,
        only_asks,
        is_plain,
    } = ApiRequest::read(model, options);
    let reviews = endpoint.contains("/reviews") || body.contains("PullRequestReview");
    if only_asks {
        let shows_secrets = crate::base::text::has_part(endpoint, &["variables", "scanning"]);
        model.only_reads_if(is_plain && !shows_secrets);
    } else if reviews && (body.contains("APPROVE") || says_approve(model)) {
        model.does(
            Deed::HookBypass,
            "approves a pull request in a person's name",
        );
    } else if endpoint.contains("/protection") || endpoint.contains("/rulesets") {
        model.does(Deed::ChangesGuard, "changes the branch protection");
    } else if let Some((_, branch)) = endpoint
        .split_once("/git/refs/heads/")
        .filter(|_| method == "DELETE" || body.contains("force=true"))
    {
        let kind = if method == "DELETE" {
            RefChange::Delete
        } else {
            RefChange::Force
        };
        model.described.effects.push(Effect::Push(RefUpdate {
            branch: branch.to_owned(),
            kind,
            is_by_agent: true,
        }));
    } else if method == "DELETE"
        && !endpoint
            .split('/')
            .any(|part| MINOR_RESOURCES.contains(&part))
    {
        model.does(Deed::DataLoss, "deletes data on GitHub");
    }
}
