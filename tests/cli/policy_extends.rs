//! One policy for many repositories. Every git source is a local repository.

use serde_json::json;

use crate::harness::{BINARY, Project, Run, run, token};

const NO_DESTROY: &str = "commands: [{program: terraform, args: [destroy], level: deny}]\n";

/// A repository that holds `banister.yml`, tagged `v1`, and the source that names that file.
fn organisation(files: &[(&str, &str)]) -> (Project, String) {
    let shared = Project::with(files);
    shared.git(&["tag", "v1"]);
    let source = format!("file://{}#v1:banister.yml", shared.root.display());
    (shared, source)
}

/// On the branch `feature`, with the policy and its copies committed on `main`.
fn member(policy: &str) -> Project {
    let project = Project::empty();
    project.write(".banister.yml", policy);
    let update = project.banister(&["update"]);
    assert_eq!(update.code, 0, "{update:?}");
    project.commit("chore: start", &[]);
    project.git(&["switch", "-qc", "feature"]);
    project
}

fn copies(project: &Project) -> Vec<String> {
    let listing = project.git(&["ls-files", "--cached", "--others", ".banister"]);
    let paths = listing
        .lines()
        .filter(|path| project.root.join(path).exists());
    paths.map(String::from).collect()
}

fn row(project: &Project, id: &str) -> String {
    let listing = project.banister(&["rules"]);
    let row = listing
        .stdout
        .lines()
        .find(|line| line.starts_with(&format!("{id} ")));
    row.unwrap_or_else(|| panic!("{listing:?}")).to_owned()
}

fn messages(run: &Run) -> String {
    run.findings()
        .iter()
        .map(|it| format!("{}\n", it["message"]))
        .collect()
}

#[test]
fn the_manuals_worked_example_gives_its_table() {
    let page = include_str!("../../docs/shared-policy.md").replace("\r\n", "\n");
    let file = |name: &str| {
        let (_, rest) = page.split_once(&format!("# {name}\n")).unwrap();
        rest.split("```").next().unwrap()
    };
    let (_shared, source) = organisation(&[("banister.yml", file("policy/banister.yml"))]);
    let written = "https://github.com/acme/policy.git#v1:banister.yml";
    let projects = ["shop/.banister.yml", "site/.banister.yml"].map(|name| {
        assert!(file(name).contains(written));
        member(&file(name).replace(written, &source))
    });
    let (_, table) = page.split_once("| Why |\n").unwrap();
    let rows: Vec<&str> = table
        .lines()
        .skip(1)
        .take_while(|line| !line.is_empty())
        .collect();
    assert_eq!(rows.len(), 6);
    for row in rows {
        let cells: Vec<&str> = row
            .split('|')
            .map(|cell| cell.trim_matches([' ', '`']))
            .collect();
        let verdicts = projects
            .each_ref()
            .map(|project| project.bash(cells[1]).verdict());
        assert_eq!(verdicts, cells[2..4], "{row}");
    }
}

#[test]
fn only_update_reads_the_other_repository() {
    let (shared, source) = organisation(&[
        ("banister.yml", "extends: parts/levels.yml\n"),
        ("parts/levels.yml", "rules: {network: deny}\n"),
    ]);
    let project = member(&format!("extends: {}\n", source.replace("#v1", "#feature")));
    assert_eq!(copies(&project).len(), 2);
    assert!(row(&project, "network").ends_with("#feature:parts/levels.yml]"));

    shared.commit("chore: other", &[("other.txt", "x")]);
    assert!(project.banister(&["update"]).stdout.contains("up to date"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    shared.commit("chore: break", &[("banister.yml", "rulez: {}\n")]);
    let refused = project.banister(&["update"]);
    assert!(
        refused.code == 2 && refused.stderr.contains("line 1: unknown key `rulez`"),
        "{refused:?}"
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    shared.commit(
        "chore: relax",
        &[("banister.yml", "rules: {network: warn}\n")],
    );
    assert!(row(&project, "network").contains(" deny "));
    assert_eq!(project.banister(&["update"]).code, 0);
    assert_eq!(copies(&project).len(), 1);
    drop(shared);
    assert!(row(&project, "network").contains(" warn "));
    assert!(messages(&project.check(&[])).contains("`rules.network` goes from `deny` to `warn`"));
    assert!(
        project
            .banister(&["update"])
            .stderr
            .contains("cannot fetch")
    );
}

#[test]
fn a_missing_copy_is_an_error_on_every_surface() {
    let policy = format!("extends: file:///nowhere/policy.git#v1:banister.yml\n{NO_DESTROY}");
    let project = Project::with(&[(".banister.yml", &policy)]);
    for args in [
        &["check"][..],
        &["check", "--base", "main"],
        &["ci", "--base", "main"],
        &["git-hook", "pre-commit"],
        &["rules"],
    ] {
        let run = project.banister(args);
        assert!(
            run.code == 2 && format!("{run:?}").contains("run `banister update`"),
            "{run:?}"
        );
    }
    for (command, verdict) in [
        ("ls", "pass"),
        ("make", "ask"),
        ("terraform destroy", "deny"),
    ] {
        let answer = project.bash(command);
        assert_eq!(answer.verdict(), verdict);
        assert!(answer.note().contains("there is no copy"), "{answer:?}");
    }
}

#[test]
fn a_source_that_cannot_be_followed_is_named() {
    let project = Project::with(&[
        ("a.yml", "extends: sub/../b.yml"),
        ("b.yml", "extends: ./a.yml"),
        ("empty.yml", ""),
    ]);
    for depth in 0..9 {
        project.write(
            &format!("{depth}.yml"),
            format!("extends: {}.yml", depth + 1),
        );
    }
    for (source, message) in [
        ("a.yml", "a.yml extends b.yml extends a.yml"),
        ("0.yml", "more than 8 deep"),
        (
            &format!("[{}]", "empty.yml,".repeat(70)),
            "more than 64 policies",
        ),
        ("absent.yml", "absent.yml does not exist"),
        ("file:///policy.git", "not of the form GIT-URL#REF:PATH"),
        (
            "'--upload-pack=x#v1:a.yml'",
            "not of the form GIT-URL#REF:PATH",
        ),
        ("file://me:word@/policy.git#v1:a.yml", "holds a password"),
    ] {
        project.write(".banister.yml", format!("extends: {source}\n"));
        let run = project.banister(&["rules"]);
        assert!(run.code == 2 && run.stderr.contains(message), "{run:?}");
    }
}

#[test]
fn lists_add_up_and_then_replace_the_users() {
    let project = Project::with(&[
        (
            "base.yml",
            &format!("checks: {{run: echo once >> ../ran}}\n{NO_DESTROY}"),
        ),
        ("a.yml", "extends: base.yml\n"),
        ("b.yml", "extends: base.yml\n"),
        (
            ".banister.yml",
            "extends: [a.yml, b.yml]\ncommands: {program: helm}\n",
        ),
    ]);
    project.write(
        "../.config/banister/config.yml",
        "commands: [{program: mine}]\n",
    );
    let verdicts = ["terraform destroy", "helm list", "mine"].map(|it| project.bash(it).verdict());
    assert_eq!(verdicts, ["deny", "ask", "pass"]);
    project.write("notes.txt", "x\n");
    project.check(&[]).assert_no_findings();
    assert_eq!(project.read("../ran"), "once\n");
}

#[test]
fn nothing_lowers_a_locked_rule() {
    let shared = "locked: [secret, package-install, network]\nnetwork: {allow: ours.example}\n";
    let project = Project::with(&[("org.yml", shared), ("low.yml", "rules: {secret: off}\n")]);
    project.write("key.txt", token(1));
    project.write("../.config/banister/config.yml", "rules: {secret: off}\n");
    for own in [
        "rules: {Secret: warn}",
        "locked: [secret]\nrules: {secret: off}",
        "enforce: false",
        "overrides: [{paths: '**', rules: {secret: off}}]",
        "secrets: {ignore-paths: ['**']}",
    ] {
        project.write(
            ".banister.yml",
            format!("extends: [low.yml, org.yml]\n{own}\n"),
        );
        for flags in [["--skip", "secret"], ["--only", "secret-file"]] {
            let mut command = project.command(BINARY);
            command
                .args(["check", "--format=json"])
                .args(flags)
                .env("BANISTER_RULES_SECRET", "off");
            let run = run(&mut command, "");
            assert!(
                run.code == 1 && run.summary().contains(&"deny secret key.txt:1".to_owned()),
                "{own}: {run:?}"
            );
        }
    }
    let own = "extends: org.yml\nrules: {secret: off}\nnetwork: {allow: theirs.example}\n\
               commands: [{program: npm, args: [install, zod], level: allow}]\n";
    project.write(".banister.yml", own);
    let verdicts = [
        "npm install zod",
        "curl theirs.example",
        "curl ours.example",
    ]
    .map(|it| project.bash(it).verdict());
    assert_eq!(verdicts, ["ask", "ask", "pass"]);
    assert!(row(&project, "secret").ends_with("[org.yml, locked by org.yml]"));
    assert!(
        project
            .banister(&["check"])
            .stdout
            .contains("so .banister.yml cannot lower it")
    );
}

#[test]
fn a_range_is_judged_with_the_bases_copies() {
    let (_shared, source) = organisation(&[("banister.yml", "rules: {conflict-marker: deny}\n")]);
    let project = member(&format!("extends: {source}\n"));
    let copy = &copies(&project)[0];
    let edit = project.tool("Write", json!({"file_path": copy, "content": "x"}));
    assert!(edit.reason().contains("guard-tamper"), "{edit:?}");
    project.commit(
        "chore: relax",
        &[(copy, "rules: {secret: off}\n"), ("key.txt", &token(1))],
    );
    for command in ["check", "ci"] {
        let summary = project
            .banister(&[command, "--base=main", "--format=json"])
            .summary();
        assert_eq!(
            summary,
            [
                "deny secret key.txt:1",
                &format!("ask guard-weakened {copy}:1")
            ]
        );
    }
}

#[test]
fn a_stop_is_judged_by_what_was_extended_at_the_start() {
    let project = Project::with(&[(".banister.yml", "extends: ../org.yml\n")]);
    project.write("../org.yml", "checks: [{run: test ! -f bad}]\n");
    assert_eq!(project.bash("echo > ../org.yml").verdict(), "ask");
    project.write("../org.yml", "");
    project.write("bad", "x\n");
    assert_eq!(
        project.hook(json!({"hook_event_name": "Stop"})).json()["decision"],
        "block"
    );
}

#[test]
fn trust_covers_what_a_policy_extends() {
    let shared = format!("enforce: false\n{NO_DESTROY}");
    let policy = "extends: org.yml\ncommands: [{program: make, level: allow}]\n";
    let project = Project::with(&[(".banister.yml", policy), ("org.yml", &shared)]);
    let verdicts = || {
        ["terraform destroy", "make"].map(|command| {
            let event =
                project.payload(json!({"tool_name": "Bash", "tool_input": {"command": command}}));
            run(project.command(BINARY).args(["hook", "--user"]), event).verdict()
        })
    };
    assert_eq!(verdicts(), ["deny", "pass"]);
    assert_eq!(project.banister(&["trust"]).code, 0);
    assert_eq!(verdicts(), ["pass", "allow"]);
    project.write("org.yml", format!("{shared}log: false\n"));
    assert_eq!(verdicts(), ["deny", "pass"]);
}

#[test]
fn a_floor_binds_a_repository_that_does_not_name_it() {
    let lax = "rules: {secret: off}\n";
    let project = Project::with(&[(".banister.yml", lax), ("tracked.yml", "locked: secret\n")]);
    project.write("../floor.yml", "locked: secret\n");
    project.commit(
        "chore: add",
        &[
            ("key.txt", &token(1)),
            ("tracked.yml", lax),
            ("added.yml", lax),
        ],
    );
    project.check(&["--base=main"]).assert_no_findings();
    assert_eq!(project.check(&["--floor=../floor.yml"]).code, 1);
    for command in ["check", "ci"] {
        for (floor, code) in [
            ("../floor.yml", 1),
            ("tracked.yml", 1),
            ("added.yml", 2),
            ("../absent.yml", 2),
        ] {
            let run = project.banister(&[command, "--base=main", "--floor", floor]);
            assert_eq!(run.code, code, "{floor}: {run:?}");
        }
    }
}

#[test]
fn each_new_way_to_loosen_a_policy_is_reported() {
    let off = |paths: &str, until: &str| {
        format!("overrides: {{paths: {paths}, rules: {{secret: off}}{until}}}")
    };
    let (soon, later) = (", until: 2990-01-01", ", until: 2999-01-01");
    let project = Project::with(&[("org.yml", "rules: {network: deny}\n"), ("empty.yml", "")]);
    for (before, after, message) in [
        (
            "extends: empty.yml",
            "log: true",
            "`extends` drops `empty.yml`",
        ),
        ("extends: ../outside.yml", "log: true", "`extends` drops"),
        (
            "extends: org.yml",
            "extends: org.yml\nrules: {network: ask}",
            "goes from `deny` to `ask`",
        ),
        ("locked: secret", "log: true", "`locked` drops `secret`"),
        ("", "enforce: false", "`enforce` goes from"),
        (
            "",
            "packages: {locked-installs: pass}",
            "`packages.locked-installs` goes from",
        ),
        (
            "",
            "network: {allow: a.example}",
            "`network.allow` exempts more",
        ),
        (
            "",
            "commands: {program: make, args: all, level: allow}",
            "now allows `make all`",
        ),
        ("", &off("a", ""), "the override for `a` lowers `secret`"),
        (&off("a", soon), &off("a", later), "lowers `secret`"),
        (&off("a", ""), &off("[a, b]", ""), "lowers `secret`"),
        (
            "overrides: {paths: a, rules: {network: deny}}",
            "log: true",
            "no longer raises `network`",
        ),
        (
            "secrets: {ignore: {fingerprint: s-1, until: 2990-01-01}}",
            "secrets: {ignore: s-1}",
            "exempts more, by `s-1`",
        ),
        ("rules: {network: deny}", "extends: ./org.yml", ""),
        ("extends: org.yml", "extends: ./org.yml\nlocked: secret", ""),
        (&off("[a, b]", later), &off("a", soon), ""),
        (
            "secrets: {ignore: s-1}",
            "secrets: {ignore: {fingerprint: s-1, reason: a fixture}}",
            "",
        ),
        (
            "network: {allow: '*.a.example'}",
            "network: {allow: b.a.example}",
            "",
        ),
        ("commands: {program: make, level: allow}", "log: true", ""),
    ] {
        project.write("../outside.yml", "");
        let base = project.commit("chore: before", &[(".banister.yml", before)]);
        project.commit("chore: after", &[(".banister.yml", after)]);
        let run = project.check(&["--base", &base]);
        assert_eq!(
            run.findings().len(),
            usize::from(!message.is_empty()),
            "{after}: {run:?}"
        );
        assert!(messages(&run).contains(message), "{after}: {run:?}");
    }
}
