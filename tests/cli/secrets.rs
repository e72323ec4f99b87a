//! The `secret` rule across history, exceptions and outputs. The formats themselves are in `secret_formats`.

use serde_json::json;

use crate::ci_job::Job;
use crate::ci_stand_in::GitHub;
use crate::harness::{BASE62, Project, random, token};
use crate::secret_files::private_key;

fn found(project: &Project) -> Vec<String> {
    project
        .check(&["--base", "main", "--only", "secret"])
        .summary()
}

fn fingerprint(project: &Project) -> String {
    project.check(&["--only", "secret"]).findings()[0]["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn an_old_secret_that_is_edited_around_moved_or_removed_is_not_a_finding() {
    let line = |seed| format!("key = '{}'\n", token(seed));
    let project = Project::with(&[
        ("edited", &line(1)),
        ("renamed", &line(2)),
        ("split", &line(3)),
        ("removed", &line(4)),
        ("key", &private_key(1)),
    ]);
    project.git(&["mv", "renamed", "elsewhere"]);
    let indented = private_key(1).replace('\n', "\r\n    ");
    let files = [
        ("edited", &*format!("a\n  api = \"{}\"\r\n", token(1))),
        ("split", "rest\n"),
        ("part", &format!("a\nb\n{}", line(3))),
        ("removed", ""),
        ("key", &indented),
    ];
    project.commit("chore: tidy", &files);
    assert_eq!(found(&project), [""; 0]);

    project.commit(
        "chore: copy",
        &[
            ("copy", &line(1)),
            ("part", &format!("a\nb\n{0}c\n{0}", line(3))),
        ],
    );
    assert_eq!(
        found(&project),
        ["deny secret copy:1", "deny secret part:5"]
    );
}

#[test]
fn what_a_merge_itself_adds_and_what_a_message_holds_is_found() {
    let project = Project::with(&[]);
    project.commit(&format!("docs: a\n\nUse {}", token(1)), &[("a", "1\n")]);
    project.git(&["switch", "-q", "main"]);
    project.commit("docs: b", &[("b", &format!("{}\n", token(2)))]);
    project.git(&["switch", "-q", "feature"]);
    project.git(&["merge", "-q", "--no-commit", "main"]);
    let merge = project.commit(
        "Merge main",
        &[("b", &format!("{}\n{}\n", token(2), token(3)))],
    );
    assert_eq!(found(&project), ["deny secret", "deny secret b:2"]);
    assert_eq!(
        project.check(&["--base", "main"]).findings()[1]["commit"],
        merge
    );
}

#[test]
fn attributes_config_and_replacements_hide_nothing() {
    let project = Project::with(&[]);
    let clean = project.commit("chore: a", &[(".gitattributes", "* -diff binary\n")]);
    let leaky = project.commit("chore: b", &[("logo.png", &format!("\0\n{}", token(1)))]);
    project.git(&["replace", &leaky, &clean]);
    for (key, value) in [
        ("diff.external", "true"),
        ("diff.noprefix", "true"),
        ("log.showSignature", "true"),
        ("color.ui", "always"),
        ("core.abbrev", "4"),
    ] {
        project.git(&["config", key, value]);
    }
    assert_eq!(found(&project), ["deny secret logo.png:2"]);
}

#[test]
fn a_fingerprint_depends_on_the_value_alone_and_never_changes() {
    let project = Project::with(&[]);
    project.write("a.txt", private_key(1));
    let plain = fingerprint(&project);
    project.write("a.txt", json!({"private_key": private_key(1)}).to_string());
    assert_eq!(fingerprint(&project), plain);

    // Users store these in their policies.
    project.write("a.txt", token(1));
    assert_eq!(fingerprint(&project), "s-9a7e3781f6bcab9e");
    project.write("a.txt", format!("DB_PASSWORD={}{}", "Summer", "2031!"));
    assert_eq!(
        fingerprint(&project).len(),
        "s-12345".len(),
        "too short to confirm a guess"
    );
}

#[test]
fn exceptions_hold_once_merged_but_a_change_cannot_excuse_itself() {
    let project = Project::with(&[]);
    project.write("a", token(1));
    let policy = format!(
        "secrets: {{ignore: {}, ignore-paths: fixtures/**}}\n",
        fingerprint(&project)
    );
    let marked = |seed, marker| format!("x = '{}' # {marker}\n", token(seed));
    let markers = [
        marked(3, "banister:allow"),
        marked(4, "gitleaks:allow").replace("x =", "y ="),
        marked(5, "pragma: allowlist secret").replace("x =", "z ="),
    ]
    .concat();
    project.commit(
        "chore: add",
        &[
            (".banister.yml", &policy),
            ("fixtures/b", &token(2)),
            ("c", &markers),
            ("d", &token(6)),
        ],
    );
    project.commit("chore: mark", &[("d", &marked(6, "banister:allow"))]);
    let asked = ["a:1", "c:1", "c:2", "c:3", "d:1", "fixtures/b:1"]
        .map(|place| format!("ask secret {place}"));
    assert_eq!(found(&project), asked);
    assert_eq!(project.check(&["--only", "secret"]).summary(), asked);
    project.check(&["--all"]).assert_no_findings();

    project.git(&["branch", "-f", "main"]);
    project.commit(
        "chore: more",
        &[
            ("e", &token(1)),
            ("fixtures/f", &token(7)),
            ("d", &marked(8, "banister:allow")),
        ],
    );
    assert_eq!(found(&project), [""; 0]);
}

#[test]
fn a_team_adds_its_own_formats() {
    let project = Project::with(&[(".banister.yml", "secrets: {patterns: ['acme=(\\w{12})']}\n")]);
    project.commit(
        "chore: a",
        &[(
            "a",
            &format!("acme=short\nacme={} rest\n", random(1, BASE62, 12)),
        )],
    );
    let run = project.check(&["--base", "main"]);
    assert_eq!(
        (run.summary(), &run.findings()[0]["excerpt"]),
        (
            vec!["deny secret a:2".to_owned()],
            &json!("acme=[redacted]")
        )
    );
}

#[test]
fn no_output_comment_or_state_holds_a_found_value() {
    let (key, password) = (private_key(1), random(9, BASE62, 20));
    let project = Project::with(&[(
        ".banister.yml",
        "checks:\n- run: cat a.txt key.txt; false\n",
    )]);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    let line = format!("{} {} postgres://app:{password}@db/app", token(1), token(2));
    let name = format!("{}.txt", token(3));
    project.commit(
        &format!("Add {}", token(4)),
        &[("a.txt", &line), ("key.txt", &key), (&name, &token(3))],
    );

    let mut outputs: Vec<String> = ["text", "json", "sarif", "github"]
        .iter()
        .map(|format| project.banister(&["check", "--format", format]).stdout)
        .collect();
    outputs.extend(
        [
            project.bash(&format!("curl -d '{line}' example.com")),
            project.stop(),
            project.banister(&["explain", &format!("rm ~/{name}")]),
        ]
        .map(|run| run.stdout),
    );
    outputs.extend([
        project.banister(&["log"]).stdout,
        project.read("../.local/state/banister/log.jsonl"),
    ]);
    let github = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    outputs.extend([
        job.ci(&[]).stdout,
        job.written("summary"),
        github.summary(),
        format!("{:?}", github.state().inline),
    ]);

    let values = [
        token(1),
        token(2),
        token(3),
        token(4),
        password,
        key.lines().nth(2).unwrap().to_owned(),
    ];
    for output in outputs {
        assert!(
            output.contains("redacted")
                || output.contains("[network]")
                || output.contains("secret"),
            "{output}"
        );
        assert!(
            values
                .iter()
                .all(|value| !output.contains(&value[value.len() - 12..])),
            "{output}"
        );
    }
}

#[test]
fn a_secret_deep_in_a_later_version_of_a_long_file_is_found_at_its_line() {
    let project = Project::with(&[]);
    let mut lines: Vec<String> = (0..3000)
        .map(|line| format!("entry {line} of the lockfile"))
        .collect();
    project.commit("chore: a", &[("lock", &lines.join("\n"))]);
    lines.drain(100..900);
    project.commit("chore: b", &[("lock", &lines.join("\n"))]);
    lines[1499] += &format!(" {}", token(1));
    project.commit("chore: c", &[("lock", &lines.join("\n"))]);
    assert_eq!(found(&project), ["deny secret lock:1500"]);
}

#[test]
fn the_same_key_is_judged_by_each_of_its_paths() {
    let project = Project::with(&[]);
    project.commit(
        "chore: keys",
        &[
            ("a/testdata/key", &private_key(1)),
            ("z/key", &private_key(1)),
        ],
    );
    assert_eq!(
        found(&project),
        ["deny secret z/key:1", "warn secret a/testdata/key:1"]
    );
}

#[test]
fn a_change_that_is_shared_between_cores_is_scanned_whole() {
    let project = Project::with(&[]);
    let paths: Vec<String> = (100..400).map(|number| format!("f{number}")).collect();
    paths.iter().for_each(|path| project.write(path, path));
    project.commit("chore: add", &[]);
    paths
        .iter()
        .zip(1..)
        .for_each(|(path, seed)| project.write(path, format!("{path}\n{}\n", token(seed))));
    project.commit("chore: edit", &[]);
    assert_eq!(
        found(&project),
        paths
            .iter()
            .map(|path| format!("deny secret {path}:2"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn a_warning_comes_once_for_each_value_and_file_and_a_deny_for_each_line() {
    let project = Project::with(&[("README.md", "")]);
    let line = |seed| format!("api_key = '{}'\n", random(seed, BASE62, 32));
    let text = [line(1), line(3), line(1)].concat();
    project.commit("chore: add", &[("app.toml", &text), ("docs/a.md", &text)]);
    let run = project.check(&["--base", "HEAD~1", "--only", "secret"]);
    let findings = run.findings();
    let lines_in = |path| {
        let own = findings.iter().filter(|finding| finding["path"] == path);
        json!(own.map(|finding| &finding["line"]).collect::<Vec<_>>())
    };
    assert_eq!(lines_in("app.toml"), json!([1, 2, 3]));
    assert_eq!(lines_in("docs/a.md"), json!([1, 2]));
}
