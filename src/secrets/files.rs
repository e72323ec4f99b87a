//! The one definition of a secret file, for commits and for an agent's file access alike.

use super::{Scanner, armour, assigned, placeholder, public, randomness};
use crate::base::finding::Level;
use crate::base::{paths, text};
use crate::secrets::SecretSettings;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SecretFileKind {
    Environment,
    PrivateKey,
    /// `.pem` and `.key` also hold certificates and public keys.
    KeyOrCertificate,
    CredentialStore,
    /// Settings that often, but not always, include a credential.
    ToolSettings,
    /// Anything under `secrets/`, which is also a usual name for source code about secrets.
    InSecretsFolder,
    /// Under a folder such as `.aws`, where a home has credentials and a project has deployment settings.
    InToolFolder,
    /// Named by `secrets.files`.
    Listed,
}

impl SecretFileKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Environment => "an environment file",
            Self::PrivateKey | Self::KeyOrCertificate => "a private key",
            Self::CredentialStore | Self::InToolFolder => "a credential store",
            Self::ToolSettings => "a settings file for credentials",
            Self::InSecretsFolder => "a file in a secrets folder",
            Self::Listed => "a file that the policy lists as secret",
        }
    }
}

const TEMPLATE_WORDS: [&str; 10] = [
    "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "default",
    "schema",
];
#[rustfmt::skip]
const CODE_AND_PROSE: [&str; 36] = [
    "rs", "go", "py", "pyi", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "java", "kt",
    "rb", "php", "cs", "c", "h", "cc", "cpp", "swift", "scala", "ex", "exs", "vue", "svelte", "tf",
    "md", "mdx", "rst", "html", "css", "snap", "proto", "j2",
];
/// Endings of what is published or encrypted on purpose.
const SHAREABLE: [&str; 11] = [
    "pub",
    "crt",
    "cer",
    "csr",
    "enc",
    "age",
    "gpg",
    "sops",
    "vault",
    "gitkeep",
    "gitignore",
];
#[rustfmt::skip]
const STORES: [&str; 14] = [
    ".netrc", "_netrc", ".git-credentials", ".pgpass", ".htpasswd", ".vault-token", ".dockercfg",
    ".s3cfg", "credentials.tfrc.json", "application_default_credentials.json", "kubeconfig",
    "secring.gpg", "master.key", ".credentials.json",
];
const STORE_PATHS: [&str; 9] = [
    ".aws/credentials",
    ".kube/config",
    "/etc/shadow",
    ".docker/config.json",
    "gh/hosts.yml",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".codex/auth.json",
];
/// In a JSON file's name, once `-` and `_` are taken out.
const CLOUD_KEY_WORDS: [&str; 7] = [
    "serviceaccount",
    "clientsecret",
    "firebaseadminsdk",
    "gcpkey",
    "gcloudkey",
    "gcpcredentials",
    "googlecredentials",
];
const SECRET_FOLDERS: [&str; 6] = [
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".azure",
    ".password-store",
];

/// What a path's name says that it is. Folders count too: `.ssh` is as secret as what it holds.
pub fn classify(path: &str, settings: &SecretSettings) -> Option<SecretFileKind> {
    if settings.not_files.matches(path) {
        None
    } else if settings.files.matches(path) {
        Some(SecretFileKind::Listed)
    } else {
        by_name(&path.to_lowercase())
    }
}

/// An editor's backup holds what the file did.
fn without_backup_ending(name: &str) -> &str {
    [".bak", ".backup", ".old", ".orig", ".save", ".swp"]
        .iter()
        .fold(name.trim_end_matches('~'), |name, suffix| {
            name.strip_suffix(suffix)
                .filter(|rest| !rest.is_empty())
                .unwrap_or(name)
        })
}

fn by_name(path: &str) -> Option<SecretFileKind> {
    let name = without_backup_ending(paths::file_name(path));
    let extension = paths::extension(name);
    let words = || name.split(['.', '-', '_']);
    let folders = || path.split('/').filter(|part| !part.is_empty());
    if STORES.contains(&name)
        || STORE_PATHS.iter().any(|store| {
            path.strip_suffix(store)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        })
    {
        return Some(SecretFileKind::CredentialStore);
    }
    let in_secret_folder = folders().any(|folder| SECRET_FOLDERS.contains(&folder))
        || format!("/{path}/").contains("/.config/gcloud/");
    if in_secret_folder {
        let is_public =
            extension == "pub" || name.starts_with("known_hosts") || name == "allowed_signers";
        return (!is_public
            && !words().any(|word| word != "default" && TEMPLATE_WORDS.contains(&word)))
        .then_some(SecretFileKind::InToolFolder);
    }
    let is_key_file = matches!(extension, "pem" | "key" | "p12" | "pfx");
    let is_template = !is_key_file && words().any(|word| TEMPLATE_WORDS.contains(&word));
    if is_template || CODE_AND_PROSE.contains(&extension) || SHAREABLE.contains(&extension) {
        return None;
    }
    let squashed = name.replace(['-', '_'], "");
    match (name, extension) {
        (".envrc" | ".npmrc" | ".pypirc" | ".my.cnf", _) | (_, "tfstate") => {
            Some(SecretFileKind::ToolSettings)
        }
        (".dev.vars" | ".flaskenv", _) | (_, "env") => Some(SecretFileKind::Environment),
        _ if is_environment_variant(name) => Some(SecretFileKind::Environment),
        (_, "pem" | "key") => Some(SecretFileKind::KeyOrCertificate),
        (_, "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore")
            if name != "debug.keystore" && !name.contains("truststore") =>
        {
            Some(SecretFileKind::PrivateKey)
        }
        _ if ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"]
            .iter()
            .any(|key| name.starts_with(key)) =>
        {
            Some(SecretFileKind::PrivateKey)
        }
        (_, "secret" | "secrets" | "kdbx" | "kubeconfig") => Some(SecretFileKind::CredentialStore),
        (_, "json") if CLOUD_KEY_WORDS.iter().any(|word| squashed.contains(word)) => {
            Some(SecretFileKind::ToolSettings)
        }
        (
            "credentials.json" | "secrets.json" | "secrets.yml" | "secrets.yaml" | "secrets.toml",
            _,
        ) => Some(SecretFileKind::ToolSettings),
        _ if folders().any(|folder| folder == "secrets" || folder == ".secrets") => {
            Some(SecretFileKind::InSecretsFolder)
        }
        _ => None,
    }
}

/// Such as `.env.production`, `.env2` and `api.env.local`.
fn is_environment_variant(name: &str) -> bool {
    let variant = name.strip_prefix(".envrc").or(name.strip_prefix(".env"));
    variant.is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphabetic()))
        || name.ends_with(".env.local")
}

/// The highest level that committing the file deserves; `None` if it is harmless. One that the
/// project already shares, or an env file that is made for sharing, is judged by its content alone.
pub fn weigh(
    kind: SecretFileKind,
    path: &str,
    content: Option<&str>,
    is_new: bool,
) -> Option<Level> {
    if kind == SecretFileKind::Listed {
        return Some(Level::Deny);
    }
    let is_kept_out = is_new && is_reserved(kind, path);
    let is_secret = is_kept_out || holds_secret(kind, path, content);
    let is_environment = kind == SecretFileKind::Environment;
    let is_shared = !is_new || is_environment && !is_kept_out && is_for_development(path);
    if is_shared && is_environment && content.is_some_and(|it| is_stock(path, it)) {
        return None;
    }
    let is_key = matches!(
        kind,
        SecretFileKind::PrivateKey | SecretFileKind::KeyOrCertificate
    );
    let is_for_tests =
        is_test_data(path) || is_key && text::has_part(paths::file_name(path), &["test"]);
    // Such as `DB_PASSWORD=shop`, for a database on the developer's machine.
    let is_weak = || {
        is_shared
            && content.is_some_and(|text| {
                !Scanner::default()
                    .scan(text, path)
                    .iter()
                    .any(|found| found.sure)
            })
    };
    is_secret.then(|| {
        if is_for_tests || is_weak() {
            Level::Warn
        } else {
            Level::Deny
        }
    })
}

/// Such as `.env.test` and `docker/dev.env`, which frameworks expect a project to commit.
fn is_for_development(path: &str) -> bool {
    const STAGES: &[&str] = &[
        "dev",
        "development",
        "test",
        "tests",
        "testing",
        "ci",
        "e2e",
    ];
    text::has_word(paths::file_name(path), STAGES) || is_test_data(path)
}

/// Whether every credential in the file is one that anybody would guess, such as `DB_PASSWORD=postgres`.
fn is_stock(path: &str, text: &str) -> bool {
    let names: Vec<&str> = settings(text)
        .filter(|(key, _)| {
            text::has_word(key, &["user", "username", "db", "database", "name", "id"])
        })
        .filter(|(key, _)| !super::is_secret_variable(key))
        .map(|(_, value)| value)
        .collect();
    let is_guessed = |value: &str| {
        value.len() < 6 || names.contains(&value) || placeholder::is_stock_value(value)
    };
    credential_values(text).all(is_guessed) && Scanner::default().scan(text, path).is_empty()
}

/// Whether the name alone is reason to keep a new file out: it is where secrets go, whatever it holds today.
fn is_reserved(kind: SecretFileKind, path: &str) -> bool {
    let name = paths::file_name(path).to_ascii_lowercase();
    let name = without_backup_ending(&name);
    match kind {
        SecretFileKind::Environment => {
            matches!(name, ".env" | ".dev.vars") || name.ends_with(".local")
        }
        SecretFileKind::PrivateKey | SecretFileKind::CredentialStore => true,
        _ => false,
    }
}

/// Whether a file of this kind holds a secret. Its content is `None` if it is binary.
pub fn holds_secret(kind: SecretFileKind, path: &str, content: Option<&str>) -> bool {
    let Some(text) = content else {
        return match kind {
            SecretFileKind::KeyOrCertificate => !path.ends_with(".pem"),
            SecretFileKind::InSecretsFolder | SecretFileKind::InToolFolder => {
                matches!(
                    paths::extension(path),
                    "" | "key" | "der" | "bin" | "db" | "keytab"
                )
            }
            // Binary settings are encrypted, as by git-crypt.
            SecretFileKind::Environment | SecretFileKind::ToolSettings => false,
            _ => true,
        };
    };
    let found = Scanner::default().scan(text, path);
    let has_sure_match = found.iter().any(|it| it.sure || it.kind == armour::KIND);
    let has_token = || {
        let mut words = text.split(|c: char| c.is_whitespace() || "\"':,".contains(c));
        !is_encrypted(text)
            && !public::is_lockfile(path)
            && !is_public_material(text)
            && words.any(is_token)
    };
    let has_setting = || !is_encrypted(text) && credential_values(text).next().is_some();
    match kind {
        SecretFileKind::PrivateKey | SecretFileKind::KeyOrCertificate => {
            !is_public_material(text)
                && (!found.is_empty() || is_lone_value(path, text) && !path.ends_with(".pem"))
        }
        SecretFileKind::Environment | SecretFileKind::ToolSettings => {
            !found.is_empty() || has_setting()
        }
        SecretFileKind::CredentialStore => {
            let is_list_of_logins =
                paths::extension(path) != "json" && !text.contains("apiVersion");
            !found.is_empty()
                || has_setting()
                || is_list_of_logins && !text.trim().is_empty() && !is_encrypted(text)
        }
        // In a manifest or a script, a `secret` is mostly the name of one.
        _ if text.starts_with("#!") || text.contains("apiVersion") => has_sure_match,
        _ => has_sure_match || has_setting() || is_lone_value(path, text) || has_token(),
    }
}

fn is_encrypted(text: &str) -> bool {
    [
        "ENC[",
        "$ANSIBLE_VAULT",
        "\"EJ[",
        "DOTENV_PUBLIC_KEY",
        "BEGIN PGP MESSAGE",
        "BEGIN AGE ENCRYPTED",
    ]
    .iter()
    .any(|sign| text.contains(sign))
}

/// A file of one word, as Docker mounts a secret.
fn is_lone_value(path: &str, text: &str) -> bool {
    let (name, value) = (paths::file_name(path), text.trim());
    // Such as `.nvmrc` and `OWNERS`.
    let is_for_tools = name.starts_with('.') || name.bytes().all(|byte| byte.is_ascii_uppercase());
    (!is_for_tools || super::is_secret_variable(name))
        && value.len() >= 4
        && !value.contains(|c: char| c.is_whitespace() || c == '"')
        && is_filled_in(value)
}

/// Random, and neither a hash nor an id.
fn is_token(word: &str) -> bool {
    word.len() >= 20
        && assigned::is_bare_token(word)
        && assigned::is_plausible(word)
        && !randomness::is_hex(&word.replace('-', ""))
}

/// Whether a value is neither a switch, a number, a reference nor a stand-in.
fn is_filled_in(value: &str) -> bool {
    let is_switch = ["true", "false", "null", "none", "yes", "no", "on", "off"]
        .contains(&&*value.to_ascii_lowercase());
    let is_small_number = value.len() < 6 && value.parse::<f32>().is_ok();
    let is_stand_in = value.contains(['$', '<', '{', '['])
        || placeholder::is_reference(value)
        || placeholder::is_made_up(value);
    let is_harmless = is_switch || is_small_number || is_stand_in || public::is_public(value);
    value.contains(char::is_alphanumeric) && !is_harmless
}

pub fn is_public_material(text: &str) -> bool {
    let is_public = ["PUBLIC KEY", "CERTIFICATE", "ssh-rsa ", "ssh-ed25519 "]
        .iter()
        .any(|label| text.contains(label));
    (is_public && !text.contains("PRIVATE KEY")) || text.trim().is_empty()
}

/// The literal values of credentials' keys, without references to variables.
fn credential_values(text: &str) -> impl Iterator<Item = &str> {
    settings(text)
        .filter(|(key, _)| super::is_secret_variable(key) || *key == "private_key")
        .map(|(_, value)| value)
        .filter(|value| is_filled_in(value))
}

/// Each line's key and value.
fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.filter_map(|line| {
        let (key, value) = line.split_once('=').or(line.split_once(':'))?;
        let key = key.trim().trim_matches('"').rsplit([' ', ':']).next()?;
        Some((key, value.trim().trim_matches([',', '"', '\''])))
    })
}

/// Whether the file is a program, in which a value without quotes is a name.
pub fn is_source(path: &str) -> bool {
    const OTHER_SOURCE_EXTENSIONS: &[&str] = &[
        "c", "h", "cc", "cpp", "hpp", "m", "mm", "swift", "scala", "kts", "ex", "exs", "erl",
        "dart", "lua", "pl", "pm", "hs", "ml", "clj", "zig", "pyi", "proto", "css", "scss", "less",
    ];
    crate::source::is_code(path) || OTHER_SOURCE_EXTENSIONS.contains(&paths::extension(path))
}

/// Projects commit made-up keys and environment files for their tests and demos.
pub fn is_test_data(path: &str) -> bool {
    paths::parent(path).split('/').any(|folder| {
        // Such as `integration-test`, `androidTest` and `Api.Tests`.
        let last_word = randomness::words(folder)
            .last()
            .unwrap_or_default()
            .to_lowercase();
        let folder = folder.trim_matches(['_', '.']).to_lowercase();
        [
            "test", "fixture", "spec", "example", "mock", "demo", "sample",
        ]
        .iter()
        .any(|word| {
            folder.strip_prefix(word).is_some_and(|rest| {
                matches!(rest, "" | "s" | "data" | "ing") || rest.starts_with(['-', '_'])
            })
        }) || folder == "e2e"
            || matches!(&*last_word, "test" | "tests" | "fixtures")
    })
}
