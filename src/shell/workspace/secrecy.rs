//! Whether an access reaches a secret file.

use std::path::{Path, PathBuf};

use super::content::{holds_credential, small_text};
use super::{Access, FileSet, Mode, Target, Visibility, Workspace, Zone, real};
use crate::base::paths;
use crate::git::FileStatus;
use crate::secrets::files::{self, SecretFileKind};
use crate::shell::value::UNKNOWN;

pub struct Exposure {
    pub name: String,
    pub kind: SecretFileKind,
}

impl Workspace<'_> {
    /// The secret file that the access aims at. A recursive read that only passes one by is not aimed.
    pub fn aimed_secret(&self, access: &Access) -> Option<Exposure> {
        let exposure = |kind| Exposure {
            name: access.shown.clone(),
            kind,
        };
        match &access.target {
            Target::Unknown(name) => self
                .by_pattern(&name.replace(UNKNOWN, "*"))
                .filter(|_| access.mode != Mode::Mention)
                .map(exposure),
            Target::Path(path) if access.mode == Mode::Mention && !path.real.is_file() => None,
            Target::Path(path) if access.glob.is_some() && !path.real.exists() => {
                self.by_pattern(&self.name_of(&path.named)).map(exposure)
            }
            Target::Path(path) => self
                .secret_kind(&path.real, access.mode)
                .or_else(|| self.secret_kind(&path.named, access.mode))
                .map(exposure),
            Target::Files(set) => self.aimed_at_by_set(set, access.mode),
        }
    }

    fn aimed_at_by_set(&self, set: &FileSet, mode: Mode) -> Option<Exposure> {
        let by_root = |root: &PathBuf| {
            Some(Exposure {
                kind: self.secret_kind(root, mode)?,
                name: self.name_of(root),
            })
        };
        let by_content = |root: &PathBuf| self.holds_only_secrets(root, set);
        let reads_everything = mode == Mode::Read && set.visibility != Visibility::Tracked;
        (set.roots.iter().find_map(by_root))
            .or_else(|| self.secret_named_by_globs(set))
            .or_else(|| {
                set.roots
                    .iter()
                    .filter(|_| reads_everything)
                    .find_map(by_content)
            })
    }

    /// The first secret file that one of the set's globs, such as `*.pem`, asks for by name.
    fn secret_named_by_globs(&self, set: &FileSet) -> Option<Exposure> {
        let names: Vec<String> = set
            .names
            .iter()
            .filter(|glob| self.by_pattern(glob).is_some())
            .cloned()
            .collect();
        let files = (!names.is_empty()).then(|| {
            FileSet {
                names,
                ..set.clone()
            }
            .list()
        })??;
        self.first_secret(&files)
    }

    /// To read a folder of nothing but keys is to aim at them. The first ordinary entry ends the look.
    fn holds_only_secrets(&self, folder: &Path, set: &FileSet) -> Option<Exposure> {
        let mut selected = None;
        for entry in std::fs::read_dir(folder).ok()?.flatten() {
            let path = entry.path();
            let kind = self.secret_kind(&path, Mode::Read)?;
            if set.selects(&entry.file_name().to_string_lossy()) {
                selected = Some(Exposure {
                    kind,
                    name: self.name_of(&path),
                });
            }
        }
        selected
    }

    /// Why a recursive read of the set cannot be shown to be harmless, if it cannot.
    pub fn sweep_risk(&self, set: &FileSet) -> Option<String> {
        let Some(files) = set.list() else {
            return Some(format!("there are too many {} to look at", set.describe()));
        };
        // A program that is handed the names would take this one for an option.
        let is_dashed = |file: &&PathBuf| {
            file.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"))
        };
        if let Some(file) = files.iter().filter(|_| set.follows_links).find(is_dashed) {
            return Some(format!("`{}` is named like an option", self.name_of(file)));
        }
        let linked = files
            .iter()
            .filter(|file| set.follows_links && file.is_symlink())
            .find(|link| {
                let target = real(link);
                target.is_dir()
                    || self.zone(&target) == Zone::Outside
                    || self.secret_kind(&target, Mode::Read).is_some()
            });
        match linked {
            Some(link) => Some(format!("it would follow the link `{}`", self.name_of(link))),
            None => self
                .first_secret(&files)
                .map(|secret| secret.name)
                .or_else(|| self.first_ignored_credential(set, &files))
                .map(|name| format!("it would also read `{name}`")),
        }
    }

    fn first_secret(&self, files: &[PathBuf]) -> Option<Exposure> {
        files.iter().find_map(|file| {
            Some(Exposure {
                kind: self.secret_kind(file, Mode::Read)?,
                name: self.name_of(file),
            })
        })
    }

    /// What a glob is after, judged by the text around its wildcards.
    fn by_pattern(&self, pattern: &str) -> Option<SecretFileKind> {
        let classify = |filler: &str| {
            files::classify(&pattern.replace(['*', '?'], filler), self.settings.secrets)
        };
        // `*.env` and `.env*` aim at secrets; `*env*` and `.*` only happen to include them.
        classify("x")
            .or_else(|| classify("").filter(|_| !paths::file_name(pattern).starts_with('*')))
    }

    pub(super) fn secret_kind(&self, path: &Path, mode: Mode) -> Option<SecretFileKind> {
        let name = self.name_of(path);
        let kind = files::classify(&name, self.settings.secrets)?;
        let in_project = self.zone(path) == Zone::Project;
        if kind == SecretFileKind::Listed {
            return Some(kind);
        }
        if in_project
            && (files::is_test_data(&name) && kind != SecretFileKind::Environment
                || name.contains("node_modules/"))
        {
            return None;
        }
        if path.is_dir() {
            // `.env` is also a usual name for a virtual environment, and `secrets` for a module.
            let holds_secret = || {
                FileSet::under(vec![path.to_owned()])
                    .list()
                    .is_none_or(|files| self.first_secret(&files).is_some())
            };
            return (kind == SecretFileKind::CredentialStore
                || kind == SecretFileKind::InToolFolder && (!in_project || holds_secret())
                || kind == SecretFileKind::InSecretsFolder && holds_secret())
            .then_some(kind);
        }
        let content = || small_text(path);
        let file_name = paths::file_name(&name).to_lowercase();
        let is_harmless = match kind {
            SecretFileKind::KeyOrCertificate => match content() {
                Some(text) if text.contains("PRIVATE KEY") => false,
                Some(text) if files::is_public_material(&text) => true,
                _ => sounds_public(&file_name) || name.starts_with("/etc/ssl/certs/"),
            },
            SecretFileKind::ToolSettings if file_name == ".npmrc" && in_project => {
                content().is_none_or(|text| !holds_credential(&name, &text))
            }
            SecretFileKind::InSecretsFolder => {
                let may_be_folder = !path.exists() && paths::extension(&name).is_empty();
                may_be_folder && (mode != Mode::Read || name.ends_with("/secrets") && in_project)
            }
            _ => false,
        };
        let is_shared = || in_project && is_shared_settings(path, &name, kind);
        (!is_harmless && !is_shared()).then_some(kind)
    }
}

/// Whether a file with a secret's name is one that the project shares on purpose: git tracks it and
/// it holds no credential, or it is a fixture that is yet to be written.
fn is_shared_settings(path: &Path, name: &str, kind: SecretFileKind) -> bool {
    let names_its_values = match kind {
        SecretFileKind::Environment | SecretFileKind::ToolSettings => true,
        SecretFileKind::InSecretsFolder | SecretFileKind::InToolFolder => {
            matches!(paths::extension(name), "json" | "yml" | "yaml" | "toml")
        }
        _ => false,
    };
    if !path.exists() {
        return names_its_values && files::is_test_data(name) && !name.contains('*');
    }
    names_its_values
        && small_text(path).is_some_and(|text| !holds_credential(name, &text))
        && FileStatus::of(path).is_some_and(FileStatus::is_tracked)
}

fn sounds_public(file_name: &str) -> bool {
    let says = |words: &[&str]| {
        file_name
            .split(['.', '-', '_'])
            .any(|word| words.contains(&word))
    };
    let is_certificate = says(&[
        "cert",
        "cacert",
        "certificate",
        "ca",
        "chain",
        "fullchain",
        "bundle",
    ]);
    says(&["pub", "public", "pubkey"]) || is_certificate && !says(&["key", "private", "privkey"])
}
