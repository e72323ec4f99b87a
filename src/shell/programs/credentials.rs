//! Commands that print stored credentials. What they print is only a leak if it reaches the conversation.

use super::usage::{self, ANY, Usage};
use super::{Model, Options};
use crate::base::text;
use crate::secrets;
use crate::shell::workspace::FileSet;

#[rustfmt::skip]
const PRINTING_USAGES: &[Usage] = &[
    // Secret stores and password managers
    Usage {
        programs: &["vault", "bao"],
        verbs: &["get", "read", "unwrap"],
        unless: &["metadata", "policy"],
        ..ANY
    },
    Usage { programs: &["vault", "bao"], nouns: &["token"], verbs: &["create", "lookup"], ..ANY },
    Usage { programs: &["vault", "bao"], nouns: &["print"], verbs: &["token"], ..ANY },
    Usage {
        programs: &["doppler", "infisical"],
        nouns: &["secrets", "export"],
        unless: &[
            "set", "unset", "add", "delete", "remove", "rm", "edit", "push", "upload", "import",
            "--only-names",
        ],
        ..ANY
    },
    Usage { programs: &["doppler"], nouns: &["configure"], options: &["--all", "--plain"], ..ANY },
    Usage { programs: &["op"], verbs: &["read", "inject"], unless: &["-o", "--out-file"], ..ANY },
    Usage { programs: &["op"], nouns: &["item", "document"], verbs: &["get"], ..ANY },
    Usage {
        programs: &["bw", "bws", "rbw", "lpass", "gopass", "pass", "keepassxc-cli"],
        verbs: &["get", "show", "export"],
        ..ANY
    },
    Usage { programs: &["bw", "bws"], nouns: &["items", "secret"], verbs: &["list"], ..ANY },
    Usage { programs: &["chamber"], verbs: &["read", "export", "env"], ..ANY },
    Usage { programs: &["secret-tool", "keyring"], verbs: &["lookup", "search", "get"], ..ANY },
    Usage {
        programs: &["security"],
        verbs: &["find-generic-password", "find-internet-password", "dump-keychain"],
        options: &["-w", "-g", "-d"],
        ..ANY
    },
    // Encrypted files
    Usage {
        programs: &["sops", "age", "gpg", "gpg2"],
        options: &["-d", "--decrypt"],
        unless: &["-i", "--in-place", "-o", "--output"],
        ..ANY
    },
    Usage {
        programs: &["sops", "ejson"],
        verbs: &["decrypt"],
        unless: &["-i", "--in-place", "-o", "--output"],
        ..ANY
    },
    Usage {
        programs: &["gpg", "gpg2"],
        options: &["--export-secret-keys", "--export-secret-subkeys"],
        ..ANY
    },
    Usage { programs: &["ansible-vault"], verbs: &["view"], ..ANY },
    Usage { programs: &["dotenvx"], verbs: &["get", "keypair"], ..ANY },
    Usage {
        programs: &["rails", "rake"],
        nouns: &["credentials", "secrets", "encrypted"],
        verbs: &["show", "fetch"],
        ..ANY
    },
    Usage { programs: &["artisan"], nouns: &["config"], verbs: &["show"], ..ANY },
    Usage { programs: &["dotnet"], nouns: &["user-secrets"], verbs: &["list"], ..ANY },
    // Hosts
    Usage {
        programs: &["heroku", "dokku"],
        nouns: &["config"],
        unless: &[
            "set", "unset", "add", "delete", "remove", "rm", "edit", "push", "upload", "import",
            "get",
        ],
        ..ANY
    },
    Usage { programs: &["heroku"], nouns: &["pg", "redis"], verbs: &["credentials"], ..ANY },
    Usage { programs: &["heroku"], nouns: &["authorizations"], verbs: &["create", "info"], ..ANY },
    Usage {
        programs: &["heroku", "fly", "flyctl", "turso"],
        nouns: &["auth"],
        verbs: &["token"],
        ..ANY
    },
    Usage { programs: &["fly", "flyctl", "turso"], nouns: &["tokens"], verbs: &["create"], ..ANY },
    Usage {
        programs: &["railway"],
        nouns: &["variables", "variable", "vars"],
        unless: &[
            "set", "unset", "add", "delete", "remove", "rm", "edit", "push", "upload", "import",
            "--set",
        ],
        ..ANY
    },
    Usage {
        programs: &["netlify", "ntl"],
        nouns: &["env"],
        verbs: &["list"],
        options: &["--plain", "--json"],
        ..ANY
    },
    Usage { programs: &["convex"], nouns: &["env"], verbs: &["list"], ..ANY },
    Usage { programs: &["firebase"], nouns: &["secrets"], verbs: &["access"], ..ANY },
    Usage { programs: &["firebase"], nouns: &["config"], verbs: &["get"], ..ANY },
    Usage { programs: &["supabase"], nouns: &["projects"], verbs: &["api-keys"], ..ANY },
    Usage { programs: &["neonctl", "neon"], verbs: &["connection-string"], ..ANY },
    Usage { programs: &["kamal"], nouns: &["secrets"], verbs: &["print", "fetch"], ..ANY },
    Usage { programs: &["sst"], nouns: &["secret"], verbs: &["list"], ..ANY },
    Usage { programs: &["glab"], nouns: &["auth"], options: &["-t", "--show-token"], ..ANY },
    Usage { programs: &["glab"], nouns: &["variable"], verbs: &["get", "export", "list", "ls"], ..ANY },
    // Clouds and clusters
    Usage { programs: &["pulumi", "esc"], options: &["--show-secrets"], ..ANY },
    Usage {
        programs: &["terraform", "tofu", "terragrunt"],
        nouns: &["state"],
        verbs: &["pull"],
        ..ANY
    },
    Usage {
        programs: &["terraform", "tofu", "terragrunt"],
        verbs: &["show", "output"],
        options: &["-json"],
        ..ANY
    },
    Usage {
        programs: &["gcloud"],
        verbs: &[
            "print-access-token", "print-identity-token", "print-refresh-token", "get-key-string",
        ],
        ..ANY
    },
    Usage { programs: &["gcloud"], nouns: &["secrets"], verbs: &["access"], ..ANY },
    Usage {
        programs: &["az"],
        verbs: &[
            "get-access-token", "show-connection-string", "list-keys",
            "list-publishing-credentials", "list-publishing-profiles", "create-for-rbac",
            "generate-sas",
        ],
        ..ANY
    },
    Usage {
        programs: &["az"],
        nouns: &["secret", "credential"],
        verbs: &["show"],
        unless: &["list"],
        ..ANY
    },
    Usage {
        programs: &["az"],
        nouns: &["keys", "appsettings", "connection-string"],
        verbs: &["list"],
        ..ANY
    },
    Usage {
        programs: &["aws"],
        verbs: &[
            "get-secret-value", "batch-get-secret-value", "get-login-password", "get-login",
            "export-credentials", "get-session-token", "get-federation-token", "assume-role",
            "get-authorization-token", "get-token", "create-access-key", "generate-db-auth-token",
            "get-function-configuration", "get-password-data",
        ],
        ..ANY
    },
    Usage {
        programs: &["aws"],
        options: &["--with-decryption", "--include-value", "--include-values"],
        ..ANY
    },
    Usage { programs: &["aws-vault"], verbs: &["export"], ..ANY },
    Usage {
        programs: &["doctl"],
        nouns: &["auth", "databases", "kubeconfig"],
        verbs: &["token", "connection", "show"],
        ..ANY
    },
    Usage {
        programs: &["kubectl", "oc"],
        nouns: &["config"],
        verbs: &["view"],
        options: &["--raw", "--flatten"],
        ..ANY
    },
    Usage { programs: &["kubectl", "oc"], nouns: &["create"], verbs: &["token"], ..ANY },
    Usage { programs: &["oc"], nouns: &["whoami"], options: &["-t", "--show-token"], ..ANY },
    Usage { programs: &["helm"], nouns: &["get"], verbs: &["values", "all", "manifest"], ..ANY },
];

/// These print one setting, and its name says whether it is a secret.
#[rustfmt::skip]
const NAMED_SETTING_USAGES: &[Usage] = &[
    Usage { programs: &["dotenv"], options: &["-p"], ..ANY },
    Usage { programs: &["dotenv"], verbs: &["get"], ..ANY },
    Usage { programs: &["aws"], nouns: &["configure"], verbs: &["get"], ..ANY },
    Usage {
        programs: &["heroku", "dokku", "pulumi", "npm", "pnpm", "yarn", "pip", "glab"],
        nouns: &["config"],
        verbs: &["get"],
        ..ANY
    },
    Usage { programs: &["netlify", "ntl", "convex"], nouns: &["env"], verbs: &["get"], ..ANY },
    Usage { programs: &["terraform", "tofu", "terragrunt"], verbs: &["output"], ..ANY },
];

pub fn model(model: &mut Model) {
    let names_a_secret = || {
        let words = Options::parse(model.args(), &[]).operands;
        words.iter().any(|word| secrets::is_secret_variable(word))
    };
    if usage::is_among(model, PRINTING_USAGES)
        || usage::is_among(model, NAMED_SETTING_USAGES) && names_a_secret()
        || asks_credential_helper(model)
        || dumps_cluster_secret(model)
    {
        model.prints_secret("a stored credential");
    } else if shows_container_variables(model) {
        model.prints_secret("the variables of a container");
    }
}

/// As in `git credential-osxkeychain get` and `docker-credential-desktop get`.
fn asks_credential_helper(model: &Model) -> bool {
    let is_helper = model.program().contains("-credential-")
        || model.program() == "git"
            && model
                .args()
                .first()
                .is_some_and(|verb| verb.starts_with("credential-"));
    is_helper && model.args().last().is_some_and(|verb| verb.text == "get")
}

fn dumps_cluster_secret(model: &Model) -> bool {
    if !matches!(model.program(), "kubectl" | "oc") {
        return false;
    }
    let options = Options::parse(
        model.args(),
        &[
            "-o",
            "-n",
            "--output",
            "--namespace",
            "--context",
            "--template",
        ],
    );
    let is_secret = |kind: &str| matches!(kind, "secret" | "secrets");
    let shows_data = |format: &str| {
        matches!(format, "json" | "yaml")
            || format.contains("{{") && !format.contains(".metadata")
            || format.contains(".data")
    };
    options.word(0) == "get"
        && options.word(1).split([',', '/']).any(is_secret)
        && options
            .values(&["-o", "--output", "--template"])
            .any(|format| shows_data(format))
}

fn shows_container_variables(model: &Model) -> bool {
    if !matches!(
        model.program(),
        "docker" | "podman" | "nerdctl" | "docker-compose"
    ) {
        return false;
    }
    let options = Options::parse(model.args(), super::cloud::CONTAINER_TOOL_VALUED_OPTIONS);
    let is_compose = model.program() == "docker-compose" || options.word(0) == "compose";
    let verb = options.word(usize::from(matches!(
        options.word(0),
        "compose" | "container"
    )));
    if verb == "inspect" {
        let shows_all =
            |format: &str| format.replace(' ', "").contains(".Config}}") || format == "json";
        return options
            .value(&["-f", "--format"])
            .is_some_and(|format| text::has_part(format, &["env"]) || shows_all(format));
    }
    // `config` fills in the values of the environment files beside it.
    let holds_secrets = || {
        let beside = FileSet {
            max_depth: Some(1),
            ..FileSet::under(model.cwd.iter().cloned().collect())
        };
        !model.workspace.secret_lines(&beside).is_empty()
    };
    is_compose
        && matches!(verb, "config" | "convert")
        && options.only(&[
            "-f",
            "-p",
            "--file",
            "--project-name",
            "--profile",
            "--env-file",
            "--format",
            "--environment",
        ])
        && holds_secrets()
}
