//! The subcommands of package, container and cloud tools that only list, and cannot print a secret.
//!
//! Logs, and descriptions that include a program's environment, are left out on purpose.

use super::{Model, Options};
use crate::shell::value::Value;
use crate::shell::workspace::{FileSet, Mode};

/// An option in neither list forbids approval, so no option's value can be taken for a verb.
struct Queries {
    programs: &'static [&'static str],
    /// The first operands of each query. Names may follow them.
    commands: &'static [&'static [&'static str]],
    valued_options: &'static [&'static str],
    switches: &'static [&'static str],
}

#[rustfmt::skip]
const QUERIES: &[Queries] = &[
    Queries {
        programs: &["npm"],
        commands: &[&["ls"], &["list"], &["explain"], &["why"], &["root"], &["prefix"]],
        valued_options: &["--depth", "--omit", "-w", "--workspace"],
        switches: &[
            "-a", "-g", "-l", "--all", "--global", "--json", "--long", "--parseable",
            "--workspaces",
        ],
    },
    Queries {
        programs: &["pip", "pip3"],
        commands: &[&["list"], &["show"], &["check"], &["freeze"]],
        valued_options: &["--format", "--exclude"],
        switches: &[
            "-f", "-l", "-v", "--files", "--local", "--verbose", "--user", "--not-required",
        ],
    },
    Queries {
        programs: &["uv"],
        commands: &[
            &["pip", "list"], &["pip", "show"], &["pip", "check"], &["pip", "freeze"],
            &["pip", "tree"], &["tool", "list"],
        ],
        valued_options: &["--format", "--depth"],
        switches: &[],
    },
    Queries {
        programs: &["conda", "mamba", "micromamba"],
        commands: &[&["list"], &["env", "list"]],
        valued_options: &["-n", "--name"],
        switches: &["--json"],
    },
    Queries {
        programs: &["cargo"],
        commands: &[&["tree"], &["locate-project"], &["pkgid"]],
        valued_options: &[
            "-p", "-i", "-e", "-F", "--package", "--invert", "--edges", "--depth", "--prefix",
            "--features", "--target",
        ],
        switches: &[
            "-d", "-q", "--duplicates", "--workspace", "--all-features", "--no-default-features",
            "--no-dedupe", "--locked", "--offline", "--frozen",
        ],
    },
    Queries {
        programs: &["rustup"],
        commands: &[&["toolchain", "list"], &["target", "list"], &["component", "list"]],
        valued_options: &[],
        switches: &["-v", "--installed"],
    },
    Queries {
        programs: &["gem"],
        commands: &[&["list"]],
        valued_options: &[],
        switches: &["-l", "--local"],
    },
    Queries {
        programs: &["brew"],
        commands: &[&["list"], &["ls"], &["leaves"]],
        valued_options: &[],
        switches: &["--versions", "--formula", "--cask"],
    },
    Queries {
        programs: &["docker", "podman", "nerdctl"],
        commands: &[
            &["ps"], &["images"], &["version"], &["port"], &["container", "ls"], &["image", "ls"],
            &["volume", "ls"], &["network", "ls"], &["context", "ls"], &["system", "df"],
        ],
        valued_options: &["-f", "-n", "--filter", "--format", "--last"],
        switches: &["-a", "-l", "-q", "-s", "--all", "--quiet", "--latest", "--size", "--digests"],
    },
    Queries {
        programs: &["docker", "podman"],
        commands: &[
            &["compose", "ps"], &["compose", "ls"], &["compose", "images"], &["compose", "version"],
        ],
        valued_options: &[
            "-f", "-p", "--file", "--project-name", "--profile", "--format", "--status", "--filter",
        ],
        switches: &["-a", "-q", "--all", "--quiet", "--services"],
    },
    Queries {
        programs: &["docker-compose"],
        commands: &[&["ps"], &["ls"], &["images"], &["version"]],
        valued_options: &[
            "-f", "-p", "--file", "--project-name", "--profile", "--format", "--status", "--filter",
        ],
        switches: &["-a", "-q", "--all", "--quiet", "--services"],
    },
    Queries {
        programs: &["kubectl", "oc"],
        commands: &[
            &["get"], &["top"], &["explain"], &["version"], &["api-resources"], &["api-versions"],
            &["cluster-info"], &["auth", "can-i"], &["config", "current-context"],
            &["config", "get-contexts"], &["rollout", "status"], &["describe", "node"],
            &["describe", "nodes"], &["describe", "service"], &["describe", "svc"],
            &["describe", "ingress"], &["describe", "pvc"], &["describe", "pv"],
            &["describe", "namespace"], &["describe", "hpa"],
        ],
        valued_options: &[
            "-n", "-l", "-o", "--namespace", "--selector", "--output", "--context",
            "--field-selector", "--sort-by",
        ],
        switches: &["-A", "--all-namespaces", "--no-headers", "--show-labels", "--client"],
    },
    Queries {
        programs: &["helm"],
        commands: &[&["list"], &["ls"], &["history"], &["version"]],
        valued_options: &["-n", "--namespace", "--kube-context"],
        switches: &["-a", "-A", "-q", "--all", "--all-namespaces", "--short"],
    },
    Queries {
        programs: &["terraform", "tofu"],
        commands: &[
            &["version"], &["state", "list"], &["workspace", "list"], &["workspace", "show"],
        ],
        valued_options: &[],
        switches: &[],
    },
    Queries {
        programs: &["aws"],
        commands: &[
            &["sts", "get-caller-identity"], &["s3", "ls"], &["s3api", "list-buckets"],
            &["s3api", "list-objects-v2"], &["configure", "list-profiles"],
            &["ec2", "describe-instances"], &["ec2", "describe-regions"], &["ec2", "describe-vpcs"],
            &["ec2", "describe-subnets"], &["ec2", "describe-security-groups"],
            &["ec2", "describe-volumes"], &["rds", "describe-db-instances"],
            &["ecs", "list-clusters"], &["ecs", "list-services"], &["ecs", "list-tasks"],
            &["eks", "list-clusters"], &["ecr", "describe-repositories"], &["ecr", "list-images"],
            &["iam", "list-users"], &["iam", "list-roles"], &["logs", "describe-log-groups"],
            &["dynamodb", "list-tables"], &["dynamodb", "describe-table"], &["sqs", "list-queues"],
            &["sns", "list-topics"], &["cloudformation", "list-stacks"],
            &["route53", "list-hosted-zones"], &["secretsmanager", "list-secrets"],
        ],
        valued_options: &[
            "--region", "--profile", "--output", "--query", "--bucket", "--prefix", "--cluster",
            "--filters", "--instance-ids", "--table-name", "--repository-name", "--max-items",
        ],
        switches: &["--recursive", "--human-readable", "--summarize", "--no-cli-pager"],
    },
    // With `--format`, a list shows whole resources with their variables.
    Queries {
        programs: &["gcloud"],
        commands: &[
            &["projects", "list"], &["projects", "describe"], &["auth", "list"],
            &["config", "get-value"], &["services", "list"], &["compute", "instances", "list"],
            &["compute", "zones", "list"], &["compute", "disks", "list"],
            &["container", "clusters", "list"], &["run", "services", "list"],
            &["functions", "list"], &["sql", "instances", "list"], &["sql", "backups", "list"],
            &["secrets", "list"], &["storage", "ls"],
        ],
        valued_options: &["--project", "--region", "--zone", "--filter", "--limit", "--instance"],
        switches: &[],
    },
    Queries {
        programs: &["az"],
        commands: &[
            &["account", "show"], &["account", "list"], &["group", "list"], &["group", "show"],
            &["resource", "list"], &["vm", "list"], &["aks", "list"], &["acr", "list"],
            &["storage", "account", "list"], &["keyvault", "list"], &["keyvault", "secret", "list"],
        ],
        valued_options: &[
            "-g", "-n", "-o", "--resource-group", "--name", "--output", "--query", "--subscription",
            "--vault-name",
        ],
        switches: &[],
    },
    Queries {
        programs: &["gsutil"],
        commands: &[&["ls"], &["du"]],
        valued_options: &[],
        switches: &["-h", "-l", "-r", "-s"],
    },
    Queries {
        programs: &["fly", "flyctl"],
        commands: &[&["status"], &["apps", "list"], &["volumes", "list"], &["secrets", "list"]],
        valued_options: &["-a", "--app"],
        switches: &[],
    },
    Queries {
        programs: &["heroku"],
        commands: &[&["apps"], &["apps:info"], &["ps"], &["releases"]],
        valued_options: &["-a", "--app"],
        switches: &[],
    },
];

pub fn model(model: &mut Model) {
    let program = model.program();
    if matches!(program, "unzip" | "zipinfo") {
        return list_zip(model);
    } else if matches!(program, "go" | "gofmt") {
        return go(model);
    }
    for queries in QUERIES
        .iter()
        .filter(|queries| queries.programs.contains(&program))
    {
        let options = Options::parse(model.args(), queries.valued_options);
        let is_meant = |command: &&[&str]| {
            command
                .iter()
                .enumerate()
                .all(|(index, word)| options.word(index) == *word)
        };
        if queries.commands.iter().any(is_meant)
            && options.only(&[queries.valued_options, queries.switches].concat())
            && options.separator.is_none()
            && !shows_more_than_names(model, &options)
        {
            model.only_reads_if(true);
        }
    }
}

fn shows_more_than_names(model: &Model, options: &Options) -> bool {
    let is_table = |format: &Value| matches!(format.as_str(), "wide" | "name");
    match model.program() {
        "kubectl" | "oc" => {
            // `describe svc,secret` and `describe svc secret/x` name further kinds.
            !options.values(&["-o", "--output"]).all(is_table)
                || options.word(1) == "dump"
                || options.word(0) == "describe"
                    && options.from(2).iter().any(|name| name.contains('/'))
        }
        // These replace such a value with a file's content.
        "aws" | "az" => options
            .all_values()
            .any(|value| value.starts_with('@') || value.contains("://")),
        _ => false,
    }
}

fn list_zip(model: &mut Model) {
    let options = Options::leading(model.args(), &[]);
    let lists = model.program() == "zipinfo" || options.has(&["-l", "-Z"]);
    if lists && options.only(&["-l", "-Z", "-q", "-v"]) && options.operands.len() == 1 {
        model.access_all(&options.operands, Mode::List);
        model.only_reads_if(true);
    }
}

/// Go's options are whole words with one dash.
fn go(model: &mut Model) {
    let (options, operands): (Vec<&Value>, Vec<&Value>) =
        model.args().iter().partition(|arg| arg.starts_with('-'));
    let has_only = |safe: &[&str]| options.iter().all(|option| safe.contains(&option.as_str()));
    if model.program() == "gofmt" {
        let sources = FileSet {
            names: vec!["*.go".to_owned()],
            ..FileSet::default()
        };
        let roots: Vec<Value> = operands.into_iter().cloned().collect();
        if has_only(&["-l", "-d", "-s", "-e"]) {
            model.access_tree(&roots, &sources, Mode::Read);
            model.only_reads_if(true);
        }
    } else if model.args().first().is_some_and(|verb| verb.text == "doc") {
        model.only_reads_if(has_only(&["-all", "-src", "-short", "-u", "-c"]));
    }
}
