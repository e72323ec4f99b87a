//! Deployment, hosting and container tools: the uses that ship something or delete it.

use super::{Model, Options, data_stores};
use crate::base::paths;
use crate::shell::call::Call;
use crate::shell::effect::Deed;
use crate::shell::value::Value;
use crate::shell::workspace::{FileSet, Mode};

/// A verb may stand anywhere among the first operands. A tool without verbs deploys whenever it runs.
struct Tool {
    programs: &'static [&'static str],
    deploy_verbs: &'static [&'static str],
    delete_verbs: &'static [&'static str],
}

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    Tool {
        programs: &["terraform", "tofu", "terragrunt"],
        deploy_verbs: &["apply"],
        delete_verbs: &["destroy"],
    },
    Tool {
        programs: &["pulumi"],
        deploy_verbs: &["up", "update"],
        delete_verbs: &["destroy", "down", "rm"],
    },
    Tool {
        programs: &[
            "cdk", "aws-cdk", "cdktf", "sam", "serverless", "sls", "sst", "amplify", "eb", "azd",
            "kamal", "cap", "mina", "skaffold",
        ],
        deploy_verbs: &["deploy", "publish", "push", "up"],
        delete_verbs: &["destroy", "delete", "remove", "terminate", "down"],
    },
    Tool {
        programs: &["kubectl", "oc"],
        deploy_verbs: &["apply", "create", "replace", "patch", "scale", "set", "restart", "undo"],
        delete_verbs: &["delete", "drain"],
    },
    Tool {
        programs: &["helm", "helmfile"],
        deploy_verbs: &["install", "upgrade", "rollback", "apply", "sync", "push"],
        delete_verbs: &["uninstall", "delete", "destroy"],
    },
    Tool {
        programs: &["wrangler"],
        deploy_verbs: &["deploy", "publish", "rollback"],
        delete_verbs: &["delete"],
    },
    Tool {
        programs: &["netlify", "firebase", "railway", "heroku"],
        deploy_verbs: &["deploy", "up", "container:release"],
        delete_verbs: &[
            "delete", "database:remove", "pg:reset", "destroy", "down", "hosting:disable",
        ],
    },
    Tool {
        programs: &["fly", "flyctl"],
        deploy_verbs: &["deploy", "launch"],
        delete_verbs: &["destroy", "delete", "rm", "remove"],
    },
    Tool {
        programs: &["vercel", "vc"],
        deploy_verbs: &["deploy", "promote", "rollback", "redeploy"],
        delete_verbs: &["remove", "rm"],
    },
    Tool {
        programs: &["supabase"],
        deploy_verbs: &["deploy", "push"],
        delete_verbs: &["reset", "delete"],
    },
    Tool {
        programs: &["gcloud", "az", "doctl"],
        deploy_verbs: &["deploy", "up"],
        delete_verbs: &["delete", "rm", "delete-batch", "purge", "destroy"],
    },
    Tool {
        programs: &["gsutil", "bq", "rclone", "s3cmd"],
        deploy_verbs: &[],
        delete_verbs: &["rm", "rb", "purge", "delete", "del"],
    },
    Tool {
        programs: &[
            "eas", "expo", "vsce", "ovsx", "changeset", "changesets", "lerna", "jsr", "mkdocs",
        ],
        deploy_verbs: &["publish", "submit", "gh-deploy"],
        delete_verbs: &[],
    },
    Tool {
        programs: &["goreleaser", "fastlane", "argocd"],
        deploy_verbs: &["release", "deliver", "sync"],
        delete_verbs: &["delete"],
    },
    Tool {
        programs: &[
            "ansible-playbook", "semantic-release", "release-it", "gh-pages", "surge", "np",
        ],
        deploy_verbs: &[],
        delete_verbs: &[],
    },
    Tool {
        programs: &["eksctl", "kops", "turso", "pscale", "neonctl", "hcloud"],
        deploy_verbs: &[],
        delete_verbs: &["delete", "destroy"],
    },
    Tool { programs: &["maturin"], deploy_verbs: &["publish", "upload"], delete_verbs: &[] },
    Tool {
        programs: &["docusaurus", "ng", "convex", "shopify", "nomad", "dokku"],
        deploy_verbs: &["deploy"],
        delete_verbs: &[],
    },
    Tool { programs: &["dotnet", "nuget"], deploy_verbs: &["push"], delete_verbs: &["drop"] },
];

#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-n", "-f", "-l", "-o", "-c", "-C", "-p", "-e", "-a", "-u", "-H", "--namespace", "--context",
    "--filename", "--selector", "--output", "--config", "--profile", "--region", "--project",
    "--app", "--env", "--file", "--kubeconfig", "--token", "--scope", "--cwd", "--stack", "--stage",
    "--endpoint-url", "--resource-group",
];
/// Those that can stand before a verb of docker or of compose.
#[rustfmt::skip]
pub const CONTAINER_TOOL_VALUED_OPTIONS: &[&str] = &[
    "-f", "-l", "-c", "-p", "-H", "--file", "--host", "--context", "--config", "--log-level",
    "--project-name", "--project-directory", "--env-file", "--profile", "--ansi", "--progress",
    "--parallel", "--format", "--tlscacert", "--tlscert", "--tlskey", "--namespace",
];
/// What follows one of these is a name, not a verb: `kubectl get deploy`.
#[rustfmt::skip]
const QUERY_VERBS: &[&str] = &[
    "get", "describe", "logs", "list", "ls", "show", "plan", "diff", "status", "history",
    "template", "explain", "auth", "config", "exec", "top", "view", "init", "lint", "repo",
    "plugin", "wait", "port-forward", "preview", "synth",
];

#[rustfmt::skip]
const AWS_DEPLOY_VERBS: &[&str] = &[
    "deploy", "create-deployment", "update-function-code", "update-service", "create-stack",
    "update-stack",
];
/// A task with one of these in its name ships nothing, as in `deploy:plan`.
#[rustfmt::skip]
const PREPARATION_WORDS: &[&str] = &[
    "test", "tests", "spec", "check", "lint", "build", "dry", "plan", "preview", "validate",
    "verify", "status", "notes", "prepare", "local", "config", "changelog", "diff", "help", "list",
    "logs",
];

pub fn model(model: &mut Model) -> bool {
    let program = model.program();
    let options = Options::parse(model.args(), VALUED_OPTIONS);
    if matches!(program, "docker" | "podman" | "docker-compose" | "nerdctl") {
        containers(
            model,
            &Options::parse(model.args(), CONTAINER_TOOL_VALUED_OPTIONS),
        );
    } else if program == "aws" {
        aws(model, &options);
    } else if let Some(tool) = TOOLS.iter().find(|tool| tool.programs.contains(&program)) {
        deployment_tool(model, &options, tool);
    } else {
        if model.call.path.contains('/') || program.contains('.') {
            script(model, program, model.args());
        }
        return false;
    }
    true
}

fn deployment_tool(model: &mut Model, options: &Options, tool: &Tool) {
    let program = model.program();
    let verbs = || {
        options
            .operands
            .iter()
            .take(options.separator.unwrap_or(usize::MAX).min(5))
    };
    // To these, `logs` and `config` are things that can be deleted.
    let names_come_first = matches!(program, "gcloud" | "az" | "doctl");
    let is_query = |verb: &Value| matches!(verb.as_str(), "list" | "describe" | "show" | "status");
    let has = |wanted: &[&str]| {
        verbs()
            .take_while(|verb| names_come_first || !QUERY_VERBS.contains(&verb.as_str()))
            .take_while(|verb| !is_query(verb))
            // As in `addons:destroy`.
            .any(|verb| {
                wanted.contains(&verb.as_str())
                    || verb
                        .rsplit_once(':')
                        .is_some_and(|(_, last)| wanted.contains(&last))
            })
    };
    let deploys_by_default = match program {
        "vercel" | "vc" => {
            matches!(options.word(0), "" | ".")
                || options.has(&["--prod"]) && !has(&["build", "pull"]) && has(&[options.word(0)])
        }
        "az" => has(&["deployment"]) && has(&["create"]),
        _ => {
            tool.deploy_verbs.is_empty()
                && tool.delete_verbs.is_empty()
                && !options.has(&["--list-tasks", "--list-hosts", "--list-tags"])
        }
    };
    let deletes_otherwise = has(&["apply"])
        && model.args().iter().any(|arg| arg.text == "-destroy")
        || has(&["state"]) && has(&["rm"])
        || has(&["workspace"]) && has(&["delete"])
        || matches!(program, "wrangler" | "bq" | "turso") && data_stores::drops_in_sql(model);
    let only_reports = options.has(&[
        "-h",
        "--version",
        "--check",
        "--syntax-check",
        "--snapshot",
        "--build-only",
    ]) || model.args() == ["-v".into()];
    if options.is_rehearsal() || only_reports {
        return;
    }
    let ends_in_query = verbs().any(is_query);
    if has(tool.delete_verbs) || deletes_otherwise {
        model.does(Deed::DataLoss, "deletes live resources or their data");
    } else if has(tool.deploy_verbs) && !ends_in_query || deploys_by_default {
        model.does(Deed::Deploy, "changes a live system or publishes to one");
    } else if matches!(options.word(0), "cp" | "copy" | "sync" | "put") {
        model.access_all(options.operands.get(1), Mode::Read);
    }
}

fn aws(model: &mut Model, options: &Options) {
    let (service, verb) = (options.word(0), options.word(1));
    if options.is_rehearsal() || options.word(2) == "help" {
        return;
    }
    if ["delete-", "terminate-", "purge-", "batch-delete-"]
        .iter()
        .any(|prefix| verb.starts_with(prefix))
        || matches!(verb, "rm" | "rb")
        || verb == "sync" && options.has(&["--delete"])
    {
        model.does(Deed::DataLoss, "deletes live resources or their data");
    } else if AWS_DEPLOY_VERBS.contains(&verb) {
        model.does(Deed::Deploy, "changes a live system");
    } else if service == "s3"
        && matches!(verb, "cp" | "sync" | "mv")
        && !options.word(2).contains("://")
    {
        model.access_tree(
            options.operands.get(2..3).unwrap_or_default(),
            &FileSet::default(),
            Mode::Read,
        );
        if verb == "sync" {
            model.does(Deed::Deploy, "changes what a bucket serves");
        }
    }
}

/// Those of `docker run` and `docker exec`, which come before the image or the container.
#[rustfmt::skip]
const CONTAINER_VALUED_OPTIONS: &[&str] = &[
    "-e", "-u", "-w", "-v", "-p", "-l", "-m", "--env", "--user", "--workdir", "--volume",
    "--publish", "--label", "--memory", "--name", "--network", "--net", "--mount", "--env-file",
    "--platform", "--entrypoint", "--cpus", "--gpus", "--add-host", "--cap-add", "--shm-size",
];

fn removes_volumes_in_bulk(model: &Model) -> bool {
    let options = Options::parse(model.args(), &[]);
    let names_none = options
        .operands
        .last()
        .is_some_and(|last| last.text == "rm" || last.known().is_none());
    options.has(&["-v", "--volumes"]) && names_none
}

fn containers(model: &mut Model, options: &Options) {
    let words = options.from(usize::from(matches!(
        options.word(0),
        "compose" | "image" | "container" | "buildx"
    )));
    let word = |index: usize| words.get(index).map_or("", |word| word);
    match (word(0), word(1)) {
        _ if options.is_rehearsal() => {}
        ("volume", "rm" | "remove" | "prune") => {
            model.does(Deed::DataLoss, "deletes volumes with their data")
        }
        ("system", "prune")
            if options.has(&["--volumes", "-a", "--all"])
                || model.args().iter().any(|arg| arg.starts_with("-fa")) =>
        {
            model.does(
                Deed::DataLoss,
                "deletes containers, images and perhaps volumes",
            )
        }
        ("down", _) if options.has(&["-v", "--volumes"]) => {
            model.does(Deed::DataLoss, "deletes the volumes with their data")
        }
        // Here `-f` is a switch. One container that is named is usually the agent's own.
        ("rm", _) if removes_volumes_in_bulk(model) => {
            model.does(Deed::DataLoss, "deletes containers with their volumes")
        }
        ("system" | "machine", "reset") => {
            model.does(Deed::DataLoss, "deletes every container and volume")
        }
        ("push", _) | ("stack", "deploy") | ("service", "update") => {
            model.does(Deed::Deploy, "publishes an image or deploys it")
        }
        ("build", _) if options.has(&["--push"]) => model.does(Deed::Deploy, "publishes an image"),
        (verb @ ("exec" | "run"), _) => {
            let start = model.args().iter().position(|arg| arg.text == verb);
            let after = &model.args()[start.map_or(0, |at| at + 1)..];
            let options = Options::leading(after, CONTAINER_VALUED_OPTIONS);
            let command = options.from(1);
            model.described.in_container =
                (!command.is_empty()).then(|| Call::new(command.to_vec(), None, Vec::new(), None));
        }
        ("cp", _) => model.access_all(
            words.get(1).filter(|source| !source.contains(':')),
            Mode::Read,
        ),
        _ => {}
    }
}

/// Whether a task or script is named for shipping: `deploy:prod`, but not `test-deploy` or `build:release`.
pub fn names_a_deploy(name: &str) -> bool {
    let words = || name.split([':', '-', '_', '.']);
    let only_prepares = words().any(|word| PREPARATION_WORDS.contains(&word));
    !only_prepares
        && (words().any(|word| matches!(word, "deploy" | "redeploy" | "publish" | "ship"))
            || words().next() == Some("release"))
}

/// A script file that is not read, and so is known only by its name.
pub fn script(model: &mut Model, path: &str, args: &[Value]) {
    let options = Options::parse(args, &[]);
    let name = paths::file_name(path);
    let stays_here = options.has(&["--local"]) || matches!(options.word(0), "plan" | "status");
    if options.is_rehearsal() || options.has(&["-h"]) || stays_here {
        return;
    }
    if names_a_deploy(name) {
        model.does(Deed::Deploy, "runs a deployment script");
    } else if data_stores::names_a_reset(name) {
        model.does(Deed::DataLoss, "resets a database");
    }
}
