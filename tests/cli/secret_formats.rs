//! What the scanner finds and what it leaves alone. `«a32»` stands for 32 random characters of an alphabet.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use crate::harness::{BASE62, Project, random, token};

const DENY: &str = "deny";
const WARN: &str = "warn";
const QUIET: &str = "quiet";

fn fill(shape: &str) -> String {
    let expand = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            return part.to_owned();
        }
        if part == "uuid" {
            return fill("«h8»-«h4»-4«h3»-a«h3»-«h12»");
        }
        let alphabet = match &part[..1] {
            "a" => BASE62,
            "d" => &BASE62[..10],
            "H" => &BASE62[..16],
            "A" => &BASE62[10..36],
            "h" => "0123456789abcdef",
            "l" => "0123456789abcdefghijklmnopqrstuvwxyz",
            "z" => &BASE62[36..],
            other => panic!("no alphabet {other}"),
        };
        random(
            (shape.len() + index) as u64,
            alphabet,
            part[1..].parse().unwrap(),
        )
    };
    shape.split(['«', '»']).enumerate().map(expand).collect()
}

/// Commits each text under its name, in a folder of its own, and compares the verdicts.
#[track_caller]
fn assert_verdicts(cases: &[(&str, &str, &str)]) {
    let project = Project::with(&[]);
    for (index, (_, name, shape)) in cases.iter().enumerate() {
        project.write(&format!("{index}/{name}"), fill(shape) + "\n");
    }
    project.commit("chore: add files", &[]);
    let findings = project.check(&["--all", "--only", "secret"]).findings();
    let wrong = cases
        .iter()
        .enumerate()
        .filter_map(|(index, (expected, name, shape))| {
            let finding = findings
                .iter()
                .find(|finding| finding["path"] == format!("{index}/{name}"));
            let level = finding.map_or(QUIET, |finding| finding["level"].as_str().unwrap());
            (level != *expected).then(|| format!("{level}, not {expected}: {name}: {shape}"))
        });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_labelled_files_get_their_levels() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/secrets.txt");
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<String> = lines
        .map(|line| line.replace('⏎', "\n").replace('¦', ""))
        .collect();
    let cases = lines.iter().map(|line| {
        let (level, rest) = line.split_once(' ').unwrap();
        let (name, shape) = rest.split_once(' ').unwrap();
        (level, name, shape)
    });
    assert_verdicts(&cases.collect::<Vec<_>>());
}

#[test]
fn a_key_is_found_in_base64_that_is_wrapped_over_lines() {
    let encoded = STANDARD.encode(crate::secret_files::private_key(1));
    let lines: Vec<_> = encoded
        .as_bytes()
        .chunks(76)
        .map(String::from_utf8_lossy)
        .collect();
    assert_verdicts(&[(
        DENY,
        "a.yml",
        &format!("tls: |\n  {}\nport: 1", lines.join("\n  ")),
    )]);
}

#[test]
fn a_commit_is_caught_adding_a_row_far_below_its_heading() {
    let table = format!("user,password\n{}", "nobody,\n".repeat(200));
    let project = Project::with(&[]);
    project.commit("chore: add a table", &[("a.csv", &table)]);
    let longer = fill(&format!("{table}deploy,«a20»\n"));
    project.commit("chore: add a row", &[("a.csv", &longer)]);
    let run = project.check(&["--base", "main", "--only", "secret"]);
    assert_eq!(run.summary(), ["warn secret a.csv:202"]);
}

#[test]
fn a_long_statement_is_read_once() {
    let starts = "insert into a ".repeat(100_000);
    let dump = format!("{starts};\ninsert into b (password, id) values ('«a20»', 1);");
    assert_verdicts(&[(WARN, "a.sql", &dump)]);
}

#[test]
fn a_commit_is_caught_adding_a_value_far_below_its_name() {
    let notes = "  # a remark\n".repeat(60);
    let list = format!("api_keys:\n{notes}  - ${{OLD}}\n");
    let project = Project::with(&[]);
    project.commit("chore: add a list", &[("a.yml", &list)]);
    project.commit(
        "chore: add a key",
        &[("a.yml", &fill(&format!("{list}  - «a32»\n")))],
    );
    let run = project.check(&["--base", "main", "--only", "secret"]);
    assert_eq!(run.summary(), ["deny secret a.yml:63"]);
}

#[test]
fn a_report_counts_the_binary_files_that_it_did_not_read() {
    let project = Project::with(&[]);
    project.write("a.zip", b"PK\x03\x04\0\xff\xfe one");
    project.write("b.png", b"\x89PNG\0\xff two");
    project.commit("chore: add files", &[("c.txt", "text\n")]);
    assert_eq!(project.check(&[]).json()["checked"]["binary_files"], 2);
    let shown = project.banister(&["check"]).stdout;
    assert!(
        shown.contains("2 binary files or archives were not searched"),
        "{shown}"
    );
}

#[test]
fn a_prefix_or_a_mark_is_enough_under_any_name() {
    assert_verdicts(&[
        (DENY, "a.py", "x = 'sk-ant-api03-«a93»AA'"),
        (DENY, "a.md", "Use `sk-proj-«a74»T3BlbkFJ«a74»` here."),
        (DENY, "a.png", "AKIA«A16»"),
        (
            DENY,
            "yarn.lock",
            "resolved \"https://host/a.tgz?t=glpat-«a20»\"",
        ),
        (DENY, "a.ipynb", r#"["ready\nxoxb-«d11»-«d12»-«a24»\n"]"#),
        (
            DENY,
            "a.txt",
            "https://hooks.slack.com/services/T«A9»/B«A9»/«a24»",
        ),
        (DENY, "a.txt", "«a14».atlasv1.«a64»"),
        (DENY, "a.txt", "«a3»8Q~«a34»"),
        (
            DENY,
            "a.txt",
            "https://api.telegram.org/bot«d10»:A«a34»/getMe",
        ),
        (WARN, "a.txt", "sk_test_«a24»"),
        (QUIET, "a.txt", "AKIA«A9»EXAMPLE"),
        (
            QUIET,
            "a.css",
            ".sk-proj-fading-circle-container-large-with-long-shadow {}",
        ),
        (
            QUIET,
            "a.js",
            "{ apiKey: 'AIza«a35»', authDomain: 'a.firebaseapp.com' }",
        ),
    ]);
}

#[test]
fn a_context_format_needs_its_word() {
    assert_verdicts(&[
        (DENY, "a.py", "DD_API_KEY = '«h32»'"),
        (DENY, "a.csv", "AKIA«A9»EXAMPLE,«a40»"),
        (DENY, "a.yml", "twilio_key_sid: SK«h32»"),
        (
            DENY,
            "a.yml",
            "- name: HEROKU_API_KEY\n  value: «h8»-«h4»-«h4»-«h4»-«h12»",
        ),
        (
            DENY,
            "a.yml",
            "heroku:\n  api_key: «h8»-«h4»-«h4»-«h4»-«h12»",
        ),
        (
            DENY,
            "a.tf",
            "variable \"cursor_key\" {\n  type = string\n  default = \"key_«h64»\"\n}",
        ),
        (WARN, "a.py", "client = Mistral('«a32»')"),
        (WARN, "a.yml", "mistral: «a32»"),
        (QUIET, "a.py", "x = '«h32»'"),
        (QUIET, "a.yml", "heroku_app_id: «h8»-«h4»-«h4»-«h4»-«h12»"),
        (
            QUIET,
            "a.config",
            r#"<add key="datadogTraceId" value="«h32»" />"#,
        ),
        (QUIET, "Podfile.lock", "  Datadog: «h40»"),
    ]);
}

#[test]
fn a_token_counts_only_if_its_checksum_holds() {
    let crc = |text: &str| crc32fast::hash(text.as_bytes());
    let digits = |number: u32, alphabet: &str, width: u32| -> String {
        let base = alphabet.len() as u64;
        let digit = |place| {
            alphabet.as_bytes()[(u64::from(number) / base.pow(place) % base) as usize] as char
        };
        (0..width).rev().map(digit).collect()
    };
    let [body, gitlab, atlassian, grafana] =
        ["«a30»", "glpat-«a27».01.0r", "ATATT3«a177»=", "glsa_«a32»"].map(fill);
    let age = bech32::Hrp::parse("age-secret-key-").unwrap();
    for valid in [
        format!("ghp_{body}{}", digits(crc(&body), BASE62, 6)),
        format!("npm_{body}{}", digits(crc(&body), BASE62, 6)),
        format!(
            "{gitlab}{}",
            digits(crc(&gitlab), &BASE62[..36].to_lowercase(), 7)
        ),
        format!("{atlassian}{:08X}", crc(&atlassian)),
        format!("{grafana}_{:08x}", crc(&grafana).swap_bytes()),
        bech32::encode_upper::<bech32::Bech32>(age, fill("«a32»").as_bytes()).unwrap(),
    ] {
        let mistyped = format!(
            "TOKEN={}{}{}",
            &valid[..20],
            if &valid[20..21] == "Q" { "P" } else { "Q" },
            &valid[21..]
        );
        assert_verdicts(&[(DENY, "a.txt", &valid), (QUIET, "a.txt", &mistyped)]);
    }
}

#[test]
fn a_private_key_needs_a_body() {
    let armoured =
        |label: &str, body: &str| format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----");
    let body = "«a64»\n«a64»\n«a20»==";
    let key = armoured("RSA PRIVATE KEY", body);
    let pgp = armoured(
        "PGP PRIVATE KEY BLOCK",
        &format!("Version: GnuPG v2\n\n{body}"),
    );
    assert_verdicts(&[
        (DENY, "a.txt", &key),
        (DENY, "a.yml", &key.replace('\n', "\n    ")),
        (DENY, "a.json", &key.replace('\n', "\\n")),
        (DENY, "A.java", &key.replace('\n', "\\n\" +\n  \"")),
        (DENY, "a.asc", &pgp),
        (DENY, "a.txt", &pgp.replace('\n', " ")),
        (WARN, "testdata/a.txt", &armoured("EC PRIVATE KEY", body)),
        (
            WARN,
            "integration-test/a.txt",
            &armoured("DSA PRIVATE KEY", body),
        ),
        (DENY, "latest/a.txt", &armoured("PRIVATE KEY", body)),
        (QUIET, "a.md", &armoured("PRIVATE KEY", "<yours>")),
        (QUIET, "a.md", &armoured("PRIVATE KEY", "«a64»\n...")),
        (QUIET, "a.txt", &armoured("PUBLIC KEY", body)),
        (QUIET, "a.txt", &armoured("CERTIFICATE", body)),
    ]);
}

#[test]
fn encoded_values_are_decoded() {
    let jwt = |claims: &str| {
        format!(
            "{}.{}.«a43»",
            URL_SAFE_NO_PAD.encode(r#"{"alg":"HS256"}"#),
            URL_SAFE_NO_PAD.encode(claims)
        )
    };
    assert_verdicts(&[
        (DENY, "a.txt", &jwt(r#"{"sub":"billing"}"#)),
        (QUIET, "a.txt", &jwt(r#"{"sub":"1234567890"}"#)),
        (DENY, "a.txt", &jwt(r#"{"exp":4102444800}"#)),
        (DENY, "a.txt", &jwt(r#"{"exp":0}"#)),
        (WARN, "a.txt", &jwt(r#"{"exp":1614592800}"#)),
        (
            WARN,
            "a.yml",
            &format!("api_token: {}", jwt(r#"{"exp":1614592800}"#)),
        ),
        (
            QUIET,
            "a.txt",
            &format!(
                "https://corp.test/a.png?jwt={}",
                jwt(r#"{"exp":1614592800}"#)
            ),
        ),
        (QUIET, "a.txt", &jwt("these are not claims")),
        (DENY, "a.yml", &format!("x: {}", STANDARD.encode(token(1)))),
        (
            QUIET,
            "a.yml",
            &format!("password: {}", STANDARD.encode("change-me-please")),
        ),
        (
            QUIET,
            "a.css",
            &format!("url(data:image/png;base64,{})", STANDARD.encode(token(1))),
        ),
    ]);
}

#[test]
fn an_assigned_value_is_found_in_any_spelling() {
    assert_verdicts(&[
        (DENY, "a.ini", "db_password = «a8»#«a8»!"),
        (DENY, "a.ini", "SITE_DB_PW=«a4»'«a14»"),
        (DENY, "a.yml", "- DB_PASSWORD=M9V(«a14»"),
        (DENY, "a.yml", "api_key: >-\n  «a32»\nport: 80"),
        (DENY, "a.json", r#"{"password": "«a4»\"«a14»"}"#),
        (
            DENY,
            "mcp.json",
            "{\"args\": [\"--access-token\",\n  \"«a32»\"]}",
        ),
        (DENY, "a.ipynb", r#"["secret = \"«a32»\"\n"]"#),
        (DENY, "a.xml", "<password>«a20»</password>"),
        (DENY, "Dockerfile", "ENV CLIENT_SECRET «a32»"),
        (DENY, "a.sh", "curl -H 'Authorization: Bearer «a32»'"),
        (DENY, "a.txt", "API key: «a32»"),
        (DENY, "a.toml", "private_key = '0x«h64»'"),
        (DENY, "a.txt", "postgres://app:«a8»%40«a8»@db.internal/main"),
        (WARN, "a.txt", "redis://:Harbor«d4»@db.internal"),
        (WARN, "a.properties", "smtp.pass=Winter.Maple«d2»!"),
        (WARN, "a.yml", "password: Größe«d4»!"),
        (WARN, "a.ts", "const apiKey =\n  '«a32»';"),
        (WARN, "a.rs", "const API_KEY: &'static str = \"«a32»\";"),
        (WARN, "a.py", "os.getenv('API_KEY', '«a32»')"),
        (WARN, "a.yml", "algolia:\n  apiKey: «h32»"),
    ]);
}

#[test]
fn stand_ins_references_and_public_values_pass() {
    let values = [
        "your-api-key-here",
        "${DB_PASSWORD}",
        "${{ secrets.TOKEN }}",
        "$next-version$",
        "op://prod/«a8»/password",
        "ENC[AES256_GCM,data:«a24»]",
        "{pbkdf2}«h80»",
        "$2b$12$«a53»",
        "sha512-«a86»==",
        "pk_live_«a24»",
        "sb_publishable_«a31»",
        "ssh-ed25519 «a68»",
        "required|confirmed",
        "^4.0.0-beta.12",
        "0x«h40»",
        "Mot de passe oublié",
    ];
    let lines = values.map(|value| format!("password: \"{value}\"\napi_key: \"{value}\""));
    assert_verdicts(&lines.each_ref().map(|line| (QUIET, "a.yml", line.as_str())));
    assert_verdicts(&[
        (
            QUIET,
            "a.yml",
            "url: postgres://app:<your-password>@db.internal/main",
        ),
        (
            QUIET,
            "a.yml",
            "url: postgres://app:p%40ssw0rd@db.internal/main",
        ),
        (QUIET, "a.yml", "image: registry/auth-token@sha256:«h64»"),
        (
            QUIET,
            "a.yml",
            "SIGNING_KEY: «H40»\ncache_key: «h40»\nrecaptcha_site_key: «a40»",
        ),
        (
            QUIET,
            "a.rs",
            &format!(
                "text.split_once({:?}).unwrap().map_or({:?}, first)",
                concat!("would pass", ": "),
                ""
            ),
        ),
        (QUIET, "a.txt", "user=a&password=password&_csrf=«h32»"),
        (QUIET, "a.tf", "password = random_password.db2.result"),
        (QUIET, "a.c", "token = EVP_PKEY_CTX_X509_NID2;"),
        (QUIET, "a.php", "'--password='.$connection['password'],"),
    ]);
}

#[test]
fn encodings_and_line_endings_keep_the_line_and_the_fingerprint() {
    let text = format!("# café\r\npassword={}\r\n", fill("«a20»"));
    let wide = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(order)
            .collect::<Vec<_>>()
    };
    let project = Project::with(&[]);
    project.write("be", wide(u16::to_be_bytes));
    project.write("crlf", &text);
    project.write("latin", text.chars().map(|c| c as u8).collect::<Vec<_>>());
    project.write("le", wide(u16::to_le_bytes));
    project.write("lf", text.replace('\r', ""));
    project.commit("chore: add files", &[]);
    let run = project.check(&["--all", "--only", "secret"]);
    assert_eq!(
        run.summary(),
        ["be", "crlf", "latin", "le", "lf"].map(|name| format!("deny secret {name}:2"))
    );
    let findings = run.findings();
    assert!(
        findings
            .iter()
            .all(|finding| finding["fingerprint"] == findings[0]["fingerprint"])
    );
}

#[test]
fn an_excerpt_hides_a_neighbour_that_it_cuts() {
    for shape in [
        "sk-ant-api03-«a300»",
        "password='«a150»#«a150»'",
        "FlyV1 fm2_«a200»,«a100»",
        "redis://:«a300»@db",
    ] {
        let neighbour = fill(shape);
        let project = Project::with(&[]);
        project.commit(
            "chore: add a file",
            &[("a.txt", &format!("{neighbour} {}\n", token(1)))],
        );
        let run = project.banister(&["check", "--only", "secret"]);
        assert_eq!(run.stdout.matches("[secret]").count(), 2, "{run:?}");
        assert!(!run.stdout.contains(&neighbour[280..295]), "{run:?}");
    }
}
