use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::harness::{Project, Run, run, token};

const COMMITLINT: &str = "preset: commitlint";

/// A project whose `commit` settings are these, in YAML's flow style.
fn project(settings: &str) -> Project {
    Project::with(&[(".banister.yml", &format!("commit: {{{settings}}}\n"))])
}

fn executable(project: &Project, path: &str, script: &str) {
    project.write(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(
        project.root.join(path),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
}

fn hooked(settings: &str) -> Project {
    let project = project(settings);
    executable(
        &project,
        ".git/hooks/commit-msg",
        "exec banister git-hook commit-msg \"$1\"",
    );
    project
}

/// `git commit` with an editor that types above whatever git put in the file.
fn commit_in_editor(project: &Project, typed: &str, args: &[&str]) -> Run {
    project.write(".git/typed", typed);
    executable(
        project,
        ".git/editor",
        "cat .git/typed \"$1\" > .git/edited && mv .git/edited \"$1\"",
    );
    run(
        project
            .command("git")
            .args(["commit", "--allow-empty"])
            .args(args)
            .env("GIT_EDITOR", ".git/editor"),
        "",
    )
}

/// Commits each message byte for byte, and returns the finding for each.
fn findings<S: AsRef<str>>(
    project: &Project,
    messages: impl IntoIterator<Item = S>,
) -> Vec<Option<Value>> {
    let commit = |message: S| {
        project.write(".git/message", message.as_ref());
        project.git(&[
            "commit",
            "-qn",
            "--allow-empty",
            "--allow-empty-message",
            "--cleanup=verbatim",
            "-F",
            ".git/message",
        ]);
        project.git(&["rev-parse", "HEAD"])
    };
    let ids: Vec<String> = messages.into_iter().map(commit).collect();
    let found = project
        .check(&["--base", "main", "--only", "commit-message"])
        .findings();
    let of_commit = |id: &String| {
        let mut own = found.iter().filter(|finding| finding["commit"] == *id);
        let first = own.next().cloned();
        assert_eq!(own.next(), None);
        first
    };
    ids.iter().map(of_commit).collect()
}

fn assert_pass(settings: &str, messages: &[&str]) {
    for (message, finding) in messages.iter().zip(findings(&project(settings), messages)) {
        assert_eq!(finding, None, "{message:?}");
    }
}

/// Each case is a message, words of its finding, and the proposal, which must pass in turn.
fn assert_fail(settings: &str, cases: &[(&str, &str, &str)]) {
    for (case, finding) in cases.iter().zip(findings(
        &project(settings),
        cases.iter().map(|case| case.0),
    )) {
        let finding = finding.unwrap_or_else(|| panic!("{case:?} passed"));
        assert!(
            finding["message"].as_str().unwrap().contains(case.1),
            "{case:?}: {finding}"
        );
        let proposal = finding["help"]
            .as_str()
            .unwrap()
            .split_once("This would pass: ")
            .map_or("", |help| help.1);
        assert_eq!(proposal, case.2, "{case:?}");
    }
    assert_pass(
        settings,
        &cases
            .iter()
            .map(|case| case.2)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>(),
    );
}

#[test]
fn conventional_and_generated_messages_pass() {
    let longest = format!("fix: {}", "é".repeat(67));
    #[rustfmt::skip]
    assert_pass("", &[
        "feat: add x", "feat(api)!: drop v1", "fix(a, b): call f(): Result", "fix: wait...", "fix: x\nbody",
        "fix: API returns 404", "docs: GitHub setup", "fix: S3 uploads", "fix: Node.js 22", "fix: C++ build",
        "fix: `Foo` breaks", "fix: Vec::new leaks", "fix: Close() twice", "fix: 修复问题", "fix: תיקון", "fix: 2 bugs",
        "fix: x\r\n\r\nBody.\r\n", "\u{feff}fix: x", "\n\nfix: x", &longest, &format!("{longest} (#123) (#4567)"),
        &format!("fix: x\n\n{}", "word ".repeat(40)),
        "Merge branch 'main' into feature", "Merge pull request #1 from a/b", "Merge 1234abcd into 5678abcd",
        "Revert \"Anything.\"", "Reapply \"Anything\"", "Revert the cache\n\nThis reverts commit 1234abcd.",
        "fixup! Anything", "squash! Anything", "amend! Anything",
    ]);
}

#[test]
fn a_finding_names_the_fault_and_proposes_a_subject() {
    let form = "not of the form `type: description`";
    assert_fail(
        "",
        &[
            ("Added login page.", form, "feat: added login page"),
            ("Fix crash on start", form, "fix: crash on start"),
            ("fix:x", form, "fix: x"),
            ("fix (ui) : x", form, "fix(ui): x"),
            ("feat(ui)! drop x", form, "feat(ui)!: drop x"),
            ("✨ feat: add x", form, "feat: add x"),
            ("Merge sort for lists", form, "chore: merge sort for lists"),
            (
                "Revert to the old parser",
                form,
                "revert: to the old parser",
            ),
            ("garbage\n\nMerge branch 'x'", form, "chore: garbage"),
            (
                "Fix: x",
                "the type `Fix` is not one of feat, fix,",
                "fix: x",
            ),
            ("feature(ui)!: x", "`feature`", "feat(ui)!: x"),
            ("refactr: x", "`refactr`", "refactor: x"),
            ("cli: add --json", "`cli`", "feat(cli): add --json"),
            ("fix(): x", "scope is empty", "fix: x"),
            ("fix: ", "no description", "fix: describe the change"),
            (" fix: x", "blank space", "fix: x"),
            ("", "empty", "chore: describe the change"),
            (
                "fix: Don't crash",
                "starts with `Don't`",
                "fix: don't crash",
            ),
            ("fix: A crash", "starts with `A`", "fix: a crash"),
            (
                "fix: Обновлены зависимости",
                "lower case",
                "fix: обновлены зависимости",
            ),
            ("fix: x.\r\n\r\nbody\r\n", "period", "fix: x"),
            ("fix: X-ray mode. (#12)", "period", "fix: x-ray mode"),
            (
                &format!("fix: {}", "é".repeat(68)),
                "73 characters, and the limit is 72",
                &format!("fix: {}", "é".repeat(67)),
            ),
            (
                "fix: keep the connection open while a slow client is still reading from the socket",
                "82 characters",
                "fix: keep the connection open while a slow client is still reading",
            ),
        ],
    );
}

#[test]
fn the_policy_changes_each_demand() {
    let strict = "types: [task, fix], scopes: [api, web], require-scope: true, max-length: 20";
    assert_pass(
        strict,
        &["task(api): x", "fix(api, web): x", "fix(api/web)!: x"],
    );
    assert_fail(
        strict,
        &[
            (
                "feat(api): x",
                "`feat` is not one of task, fix",
                "task(api): x",
            ),
            (
                "fix: x",
                "a scope is required, one of api, web",
                "fix(api): x",
            ),
            (
                "fix(webb): x",
                "`webb` is not one of api, web",
                "fix(web): x",
            ),
            (
                "fix(api): one two three",
                "23 characters, and the limit is 20",
                "fix(api): one two",
            ),
        ],
    );
    let loose = "lowercase-subject: false, no-trailing-period: false, max-length: 0";
    assert_pass(loose, &[&format!("fix: Long{}.", " word".repeat(50))]);
}

#[test]
fn the_commitlint_preset_gives_the_verdicts_recorded_from_commitlint() {
    let recorded = include_str!("../cases/commitlint-verdicts.jsonl").lines();
    let cases: Vec<Value> = recorded
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let project = hooked(COMMITLINT);
    let messages = cases.iter().map(|case| case["message"].as_str().unwrap());
    for (case, finding) in cases.iter().zip(findings(&project, messages)) {
        // An editor adds the byte order mark unseen, so refusing it would teach nothing.
        let valid = case["valid"] == true || case["case"] == "bom";
        assert_eq!(finding.is_none(), valid, "{case}");
        let hook = commit_in_editor(
            &project,
            &format!("{}\n", case["message"].as_str().unwrap()),
            &["--allow-empty-message"],
        );
        assert_eq!(hook.code == 0, valid, "{case}: {hook:?}");
    }
}

#[test]
fn the_commitlint_preset_has_its_own_limits_and_exemptions() {
    assert_pass(
        COMMITLINT,
        &[
            "v1.2.3-rc.1 [skip ci]",
            "fix: ǅ",
            "Merged PR 7: Anything",
            &format!("fix: {}", "x".repeat(95)),
        ],
    );
    assert_fail(
        COMMITLINT,
        &[
            ("fix: API returns 404", "`API`", "fix: `API` returns 404"),
            ("1.2", "not of the form", "chore: 1.2"),
            (
                &format!("fix: {} (#1)", "x".repeat(91)),
                "101 characters",
                &format!("fix: {}", "x".repeat(91)),
            ),
            (
                &format!("fix: x\n\n{}", "x".repeat(101)),
                "line 3 has 101 characters, and the limit is 100",
                "",
            ),
        ],
    );
}

#[test]
fn bots_are_exempt_but_coding_agents_are_not() {
    let project = project("");
    let authors = [
        ("dependabot[bot] <1+dependabot[bot]@example.com>", true),
        ("Renovate Bot <bot@example.com>", true),
        ("github-actions <actions@example.com>", true),
        ("our-release[bot] <release@example.com>", true),
        ("copilot-swe-agent[bot] <1+Copilot@example.com>", false),
        ("devin-ai-integration[bot] <devin@example.com>", false),
        ("github-actions[bot] <1+claude[bot]@example.com>", false),
        ("chatgpt-codex-connector[bot] <bot@example.com>", false),
        ("Abbot <abbot@example.com>", false),
    ];
    for (author, exempt) in authors {
        project.git(&[
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            "Bump x",
            "--author",
            author,
        ]);
        assert_eq!(
            project.check(&["--base", "HEAD~"]).code,
            i32::from(!exempt),
            "{author}"
        );
    }
    project.git(&[
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        &format!("Use {}", token(1)),
        "--author",
        authors[0].0,
    ]);
    assert_eq!(
        project.check(&["--base", "HEAD~"]).summary(),
        ["deny secret"]
    );
}

#[test]
fn only_an_agents_empty_opening_commit_passes() {
    let agent = "copilot-swe-agent[bot] <1+Copilot@example.com>";
    for settings in ["", COMMITLINT] {
        let project = project(settings);
        for (author, content, code) in [
            (agent, None, 0),
            ("Dev <dev@example.com>", None, 1),
            (agent, Some("text"), 1),
        ] {
            content.inspect(|text| project.write("page.txt", text));
            project.git(&["add", "-A"]);
            project.git(&[
                "commit",
                "-q",
                "--allow-empty",
                "-m",
                "Initial plan",
                "--author",
                author,
            ]);
            assert_eq!(
                project.check(&["--base", "HEAD~"]).code,
                code,
                "{author} {content:?}"
            );
        }
    }
}

#[test]
fn a_message_that_github_both_worded_and_committed_only_warns() {
    let project = project("");
    let (github, server) = (
        ("GitHub", "noreply@github.com"),
        ("GitHub Enterprise", "noreply@git.example.com"),
    );
    let person = ("Dev", "1+dev@users.noreply.github.com");
    for ((name, email), message, level) in [
        (github, "Add a parser (#12)", "warn"),
        (server, "Add a parser (#12)", "warn"),
        (github, "Apply suggestions from code review", "warn"),
        (github, "Update src/app.py", "warn"),
        (github, "Update the parser", "deny"),
        (person, "Add a parser (#12)", "deny"),
        (person, "Apply suggestions from code review", "deny"),
    ] {
        let mut commit = project.command("git");
        commit
            .args(["commit", "-q", "--allow-empty", "-m", message])
            .envs([("GIT_COMMITTER_NAME", name), ("GIT_COMMITTER_EMAIL", email)]);
        run(&mut commit, "");
        assert_eq!(
            project.check(&["--base", "HEAD~"]).summary(),
            [format!("{level} commit-message")],
            "{name}: {message}"
        );
    }
}

#[test]
fn no_piece_of_a_secret_is_shown() {
    let secret = token(2);
    let messages = [
        format!("fix: {} {secret}", "x".repeat(45)),
        format!("{} {secret}", "x".repeat(175)),
        format!("fix: Key={secret}."),
        format!("wrong-type-{secret}: x"),
        format!("fix(some-scope/{secret}): x"),
    ];
    for finding in findings(&project("scopes: [api]"), &messages) {
        let shown = finding.unwrap().to_string().to_lowercase();
        assert!(
            shown.contains("[redacted]") && !shown.contains(&secret[8..14].to_lowercase()),
            "{shown}"
        );
    }
}

#[test]
fn the_hook_skips_comments_and_the_diff_in_any_comment_style() {
    for comment in ["#", ";", "auto"] {
        let project = hooked(COMMITLINT);
        project.git(&["config", "core.commentChar", comment]);
        project.write("long.txt", "word ".repeat(40));
        project.git(&["add", "."]);
        let refused = commit_in_editor(&project, "Add x\n", &["-v"]);
        assert!(
            refused.code == 1 && refused.stderr.contains("deny[commit-message]"),
            "{refused:?}"
        );
        let note = if comment == ";" {
            "; A note\n"
        } else {
            "# A note\n"
        };
        let run = commit_in_editor(&project, &format!("{note}\nfeat: add x  \r\n"), &["-v"]);
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{comment}");
        assert_eq!(project.git(&["log", "-1", "--format=%B"]), "feat: add x");
    }
}

#[test]
fn the_hook_judges_lines_that_git_will_keep() {
    let project = hooked("");
    assert_eq!(
        project
            .try_git(&["commit", "--allow-empty", "-m", "#12 broke", "-m", "fix: x"])
            .code,
        1
    );
    assert_eq!(
        commit_in_editor(&project, "# note\nfix: x\n", &["--cleanup=default"]).code,
        0
    );
    project.git(&["config", "core.commentChar", ";"]);
    assert_eq!(commit_in_editor(&project, "# note\nfix: x\n", &[]).code, 1);
}

#[test]
fn an_empty_message_is_left_to_git() {
    for args in [&[][..], &["-v"], &["--signoff"]] {
        let run = commit_in_editor(&hooked(""), "", args);
        assert_eq!(
            (run.code, run.stderr.trim()),
            (1, "Aborting commit due to empty commit message."),
            "{args:?}"
        );
    }
}

#[test]
fn a_merge_may_have_any_message_in_the_hook_and_in_check() {
    let project = hooked("");
    for (branch, in_one_step) in [("one", true), ("two", false)] {
        project.git(&["switch", "-qc", branch, "main"]);
        project.commit("chore: add a file", &[(branch, "x")]);
        project.git(&["switch", "-q", "feature"]);
        if in_one_step {
            project.git(&["merge", "--no-ff", "-m", "Bring it in.", branch]);
        } else {
            project.git(&["merge", "--no-ff", "--no-commit", branch]);
            project.git(&["commit", "-m", "Bring it in."]);
        }
    }
    project.check(&["--base", "main"]).assert_no_findings();
    assert_eq!(
        project
            .try_git(&["commit", "--allow-empty", "-m", "Bring it in."])
            .code,
        1
    );
}
