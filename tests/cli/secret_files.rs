use crate::harness::{BASE62, Project, random};

pub fn private_key(seed: u64) -> String {
    let body: String = (0..4)
        .map(|line| random(seed * 10 + line, BASE62, 64) + "\n")
        .collect();
    format!(
        "-----BEGIN {0}-----\n{body}-----END {0}-----\n",
        "PRIVATE KEY"
    )
}

fn flagged(project: &Project) -> Vec<String> {
    project.check(&["--only", "secret-file"]).summary()
}

#[test]
fn secret_files_are_refused_in_all_their_spellings() {
    let project = Project::with(&[]);
    let mut names = vec![
        ".env",
        ".env.local",
        ".env.production.local",
        "api/.ENV",
        ".env.bak",
        ".env~",
        "id_rsa",
        "keys/id_ed25519",
        "cert.p12",
        "app.jks",
        ".netrc",
        ".git-credentials",
        ".aws/credentials",
        ".docker/config.json",
        "secrets/db.txt",
        "db.secret",
        "config/master.key",
        "server.key",
    ];
    names
        .iter()
        .for_each(|name| project.write(name, format!("{name}=1\n")));
    project.write("tls.pem", private_key(1));
    project.write(
        ".npmrc",
        format!("//registry.example/:_authToken={}\n", random(1, BASE62, 30)),
    );
    for name in [
        ".env-prod",
        ".env_old",
        "prod.env",
        "secrets/prod.yml",
        ".aws/backup",
    ] {
        project.write(name, "DB_PASSWORD=harbor\n");
        names.push(name);
    }
    names.extend(["tls.pem", ".npmrc"]);
    names.sort();
    assert_eq!(
        flagged(&project),
        names
            .iter()
            .map(|name| format!("deny secret-file {name}"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn templates_public_material_and_code_pass() {
    let project = Project::with(&[]);
    for name in [
        ".env.example",
        ".env.sample",
        ".env.template",
        ".env.dist",
        ".env.defaults",
        ".env.schema",
        ".env.local.example",
        "example.env",
        "id_rsa.pub",
        "ca.crt",
        "src/env.ts",
        "src/.env.d.ts",
        "src/secrets/mod.rs",
        "secrets/README.md",
        "secrets/.gitkeep",
        "docs/environment.txt",
        ".ssh/known_hosts",
    ] {
        project.write(name, "A=1\n");
    }
    project.write(
        "chain.pem",
        "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n",
    );
    project.write(
        "signing.key",
        "-----BEGIN PUBLIC KEY-----\nMIIB\n-----END PUBLIC KEY-----\n",
    );
    project.write(
        ".npmrc",
        "save-exact=true\n//registry.example/:_authToken=${NPM_TOKEN}\n",
    );
    project.write(".envrc", "use flake\n");
    for (name, text) in [
        ("ios/.xcode.env", "export NODE_BINARY=$(command -v node)"),
        (".env.development", "PORT=3000\nUSE_AUTH=false\nAPI_KEY="),
        (
            ".aws/task-definition.json",
            r#"{"family": "web", "cpu": "256"}"#,
        ),
        (
            ".kube/deployment.yaml",
            "apiVersion: apps/v1\nsecret: shop-tls",
        ),
        (
            "packages/secrets/package.json",
            "{\n\"name\": \"secrets\",\n\"auth-token\": \"^1.2.0\"\n}",
        ),
        (
            "secrets/prod.yml",
            "password: ENC[AES256_GCM,data:abc]\nsops: {}",
        ),
    ] {
        project.write(name, text);
    }
    assert_eq!(flagged(&project), [""; 0]);
}

#[test]
fn an_old_secret_file_may_be_edited_moved_or_removed_but_a_template_may_not_become_one() {
    let project = Project::with(&[
        ("a/.env", "A=1\n"),
        ("b/.env", "B=1\n"),
        ("c/.env", "C=1\n"),
        (".env.example", "D=\n"),
    ]);
    project.git(&["mv", "b", "moved"]);
    project.git(&["rm", "-q", "c/.env"]);
    project.git(&["mv", ".env.example", ".env"]);
    project.commit("chore: tidy", &[("a/.env", "A=2\n")]);
    assert_eq!(flagged(&project), ["deny secret-file .env"]);
}

#[test]
fn files_that_a_project_already_shares_are_judged_by_their_content() {
    let secret = format!("API_KEY={}\n", random(1, BASE62, 30));
    let project = Project::with(&[
        ("a/.env", "PORT=80\n"),
        ("b/.env", "DB_PASSWORD=harbor\n"),
        ("d/.env", "DB_PASSWORD=postgres\nAPP_SECRET=test-secret\n"),
        ("c/.env", &secret),
    ]);
    assert_eq!(
        project.check(&["--all", "--only", "secret-file"]).summary(),
        ["deny secret-file c/.env", "warn secret-file b/.env"]
    );
}

#[test]
fn a_new_env_file_for_development_is_denied_only_for_a_credential() {
    let secret = format!("API_KEY={}\n", random(1, BASE62, 30));
    let project = Project::with(&[("README.md", "")]);
    let files = [
        (".env.test", "DB_PASSWORD=postgres\nMAIL_TOKEN=xyzw\n"),
        ("docker/dev.env", "DB_USER=harbor\nDB_PASSWORD=harbor\n"),
        (".env.ci", "DB_PASSWORD=harbor\n"),
        (".env.development", &secret),
        (".env.development.local", "PORT=80\n"),
        (".env.production", "DB_PASSWORD=harbor\n"),
    ];
    project.commit("chore: add settings", &files);
    let expected = [
        "deny secret-file .env.development",
        "deny secret-file .env.development.local",
        "deny secret-file .env.production",
        "warn secret-file .env.ci",
    ];
    assert_eq!(flagged(&project), expected);
}

#[test]
fn the_policy_adds_and_exempts_names_but_a_change_cannot_exempt_itself() {
    let policy = "secrets: {files: '*.license', not-files: .env.test}\n";
    let project = Project::with(&[(".banister.yml", policy)]);
    let widened = policy.replace(".env.test", "[.env.test, .env.ci]");
    let secret = format!("API_KEY={}\n", random(1, BASE62, 30));
    let files = [
        ("a.license", "1"),
        (".env.test", &secret),
        (".env.ci", &secret),
        ("tests/fixtures/.env", "4"),
        (".banister.yml", &widened),
    ];
    project.commit("chore: add", &files);
    let expected = [
        "deny secret-file a.license",
        "ask secret-file .env.ci",
        "warn secret-file tests/fixtures/.env",
    ];
    assert_eq!(flagged(&project), expected);
    assert_eq!(
        project
            .check(&["--only", "secret-file", "--base", "main"])
            .summary(),
        expected
    );
}
