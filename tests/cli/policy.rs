use crate::harness::{BINARY, Project, run};

/// The level of `secret`, as `banister rules` shows it.
fn level(listing: &str) -> &str {
    listing
        .lines()
        .find(|line| line.starts_with("secret "))
        .unwrap()
        .split_whitespace()
        .nth(1)
        .unwrap()
}

#[test]
fn each_layer_overrides_the_weaker_ones() {
    let project = Project::with(&[]);
    assert_eq!(level(&project.banister(&["rules"]).stdout), "deny");
    project.write("../.config/banister/config.yml", "rules: {secret: warn}\n");
    project.write(".banister.yml", "rules: {secret-file: off}\n");
    assert_eq!(
        level(&project.banister(&["rules"]).stdout),
        "warn",
        "sections merge key by key"
    );
    project.write(".banister.yml", "rules: {secret: ask}\n");
    assert_eq!(level(&project.banister(&["rules"]).stdout), "ask");
    let with_variable = run(
        project
            .command(BINARY)
            .arg("rules")
            .env("BANISTER_RULES_SECRET", "off"),
        "",
    );
    assert_eq!(level(&with_variable.stdout), "off");
    assert!(
        with_variable
            .stdout
            .contains("config.yml, .banister.yml, BANISTER_RULES_SECRET")
    );
}

#[test]
fn variables_reach_nested_keys_and_lists() {
    let project = Project::with(&[]);
    project.write("a/.env", "A=1\n");
    project.write("b/.env", "A=1\n");
    let check = |name, value| {
        run(
            project
                .command(BINARY)
                .args(["check", "--format=json"])
                .env(name, value),
            "",
        )
    };
    assert_eq!(
        check("BANISTER_SECRETS_NOT_FILES", "a/**").summary(),
        ["deny secret-file b/.env"]
    );
    check("BANISTER_SECRETS_NOTFILES", "a/**, b/**").assert_no_findings();
    let bad = check("BANISTER_COMMIT_MAX_LENGTH", "long");
    assert!(
        bad.code == 2 && bad.stderr.contains("BANISTER_COMMIT_MAX_LENGTH"),
        "{bad:?}"
    );
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let project = Project::with(&[]);
    let utf16: Vec<u8> = "\u{feff}rules:\r\n  secret: warn\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (saved, expected) in [
        (&b"\xef\xbb\xbfrules:\r\n  secret: warn\r\n"[..], "warn"),
        (&utf16, "warn"),
        (
            b"# caf\xe9\nrules: {Secret: WARN}\nprotected-branches: main\n",
            "warn",
        ),
        (
            b"---\nrules: {secret: false}\ncommit: {require-scope: yes}\n",
            "off",
        ),
        (b"rules:\nchecks:\ncommit:\nsecrets:\n  ignore:\n", "deny"),
        (
            b"requires: 0.2\nrules: {<<: {<<: {secret: off}, network: off}}\n",
            "off",
        ),
        (
            b"requires: '0.1.0'\nrules: {<<: {secret: off}, secret: ask}\n",
            "ask",
        ),
        (b"# only a comment\n", "deny"),
        (b"", "deny"),
    ] {
        project.write(".banister.yml", saved);
        let run = project.banister(&["rules"]);
        assert_eq!(run.code, 0, "{}: {run:?}", String::from_utf8_lossy(saved));
        assert_eq!(level(&run.stdout), expected);
    }
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let project = Project::with(&[]);
    for (policy, message) in [
        (
            "version: 1\ncommit:\n  types: [a]\n  max-lenght: 50\n",
            "line 4: unknown key `max-lenght`; did you mean `max-length`?",
        ),
        (
            "version: 1\nrules:\n  secret: warn\n  secret-fil: off\n",
            "line 4: rules: unknown rule `secret-fil`; did you mean `secret-file`?",
        ),
        (
            "rules:\n  secret: block\n",
            "line 2: rules.secret: unknown value `block`",
        ),
        (
            "checks:\n  - run: a\n  - name: b\n",
            "check number 2 needs either `run` or `preset`",
        ),
        (
            "checks:\n  - run: ''\n",
            "line 2: checks[0].run: the command is empty",
        ),
        (
            "secrets:\n  patterns:\n    - ok\n    - '(a'\n",
            "line 4: secrets.patterns[1]: `(a` is not a valid pattern",
        ),
        (
            "tests:\n  exclude: ['a[']\n",
            "line 2: tests.exclude[0]: `a[` is not a valid glob",
        ),
        (
            "stop:\n  max-blocks: -1\n",
            "line 2: stop.max-blocks: invalid type: integer `-1`, expected a whole number",
        ),
        (
            "version: 2\n",
            "line 1: version: this Banister reads version 1, not 2",
        ),
        (
            "rules:\n  secret: deny\n  network: ask\n  secret: off\n",
            "line 4: rules: `secret` is given twice",
        ),
        (
            "rules:\n  secret: deny\n  Secret: off\n",
            "line 3: rules: `Secret` is given twice",
        ),
        (
            "log: true\nchecks: []\nlog: false\n",
            "line 3: `log` is given twice",
        ),
        (
            "checks:\n  - run: a\n    run: b\n",
            "line 3: checks[0]: `run` is given twice",
        ),
        (
            "checks:\n  - &a {run: a}\n  - <<: *a\n    nmae: b\n",
            "line 4: unknown key `nmae`",
        ),
        (
            "network:\n  allow: ['https://a.example']\n",
            "line 2: network.allow[0]: `https://a.example` is not a host",
        ),
        (
            "overrides:\n  - {paths: a, rules: {}, until: 2027-02-30}\n",
            "line 2: overrides[0].until: `2027-02-30` is not a date",
        ),
        (
            "overrides:\n  - {paths: [], rules: {}}\n",
            "override number 1 needs `paths`",
        ),
        (
            "secrets:\n  ignore:\n    - {fingerprint: a, untill: b}\n",
            "line 3: unknown key `untill`; did you mean `until`?",
        ),
        (
            "locked: [secrte]\n",
            "line 1: locked[0]: unknown rule `secrte`",
        ),
        (
            "future: 1\nrequires: 0.10\n",
            "it requires Banister 0.10 or later",
        ),
        ("requires: soon\n", "`requires` must be a version"),
        ("rules:\n\tsecret: warn\n", "line 2: "),
    ] {
        project.write(".banister.yml", policy);
        let run = project.check(&[]);
        assert!(
            run.code == 2 && run.stderr.contains(&format!(".banister.yml: {message}")),
            "{policy}: {run:?}"
        );
    }
}
