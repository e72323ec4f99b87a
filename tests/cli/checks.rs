use std::process::Stdio;

use crate::harness::{BINARY, Project, is_running, run, token, wait_until};

fn with_checks(checks: &str) -> Project {
    Project::with(&[
        (".banister.yml", &format!("checks:\n{checks}")),
        ("src/app.py", "a\nb\nc\n"),
        (".gitignore", "*.pid\n"),
    ])
}

#[test]
fn a_failure_shows_the_end_of_the_output_redacted_and_points_at_the_line() {
    let project = with_checks("- {name: test, run: sh fail.sh}\n");
    let script = format!(
        "seq 300000; echo 'using {}'; echo \"$DB_PASSWORD\"; echo 'src/app.py:2: AssertionError' >&2; exit 3",
        token(1)
    );
    project.write("../fail.sh", script);
    project.write("fail.sh", ". ../fail.sh");
    let run = run(
        project
            .command(BINARY)
            .args(["check", "--format=json"])
            .env("DB_PASSWORD", "correct horse"),
        "",
    );

    assert_eq!(
        (run.code, run.summary()),
        (1, vec!["deny check-failed src/app.py:2".to_owned()])
    );
    let finding = &run.findings()[0];
    assert_eq!(finding["message"], "check `test` failed with exit code 3");
    let excerpt = finding["excerpt"].as_str().unwrap();
    assert!(
        excerpt.ends_with("300000\nusing [redacted]\n[redacted]\nsrc/app.py:2: AssertionError"),
        "{excerpt}"
    );
    assert_eq!(excerpt.lines().count(), 40);
}

#[test]
fn the_usual_spellings_of_a_place_are_understood() {
    let project = with_checks("- run: cat ../output; false\n");
    let absolute = project.root.join("src/app.py");
    for output in [
        "warning: unused\n --> README.md:1:1\nerror[E0308]: mismatched\n --> src/app.py:3:5"
            .to_owned(),
        "src/app.py(3,1): error TS2322: no".to_owned(),
        format!(
            "  File \"/usr/lib/os.py\", line 1\n  File \"{}\", line 3, in f",
            absolute.display()
        ),
        format!("    at f (file://{}:3:9)", absolute.display()),
    ] {
        project.write("../output", &output);
        assert_eq!(
            project.check(&[]).summary(),
            ["deny check-failed src/app.py:3"],
            "{output}"
        );
    }
}

#[test]
fn a_timeout_kills_the_whole_group() {
    let project =
        with_checks("- run: trap '' TERM; sleep 300 & echo $! > child.pid; wait\n  timeout: 1\n");
    let run = project.check(&[]);
    assert!(
        run.findings()[0]["message"]
            .as_str()
            .unwrap()
            .ends_with("timed out after 1 s"),
        "{run:?}"
    );
    wait_until(|| !is_running(&project.read("child.pid")));
}

#[test]
fn an_interrupt_kills_the_group_and_does_not_pass() {
    let project = with_checks("- run: sleep 300 & echo $! > child.pid; wait\n");
    let mut banister = project
        .command(BINARY)
        .arg("check")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| {
        std::fs::read(project.root.join("child.pid")).is_ok_and(|id| id.ends_with(b"\n"))
    });
    run(
        project
            .command("sh")
            .args(["-c", &format!("kill -INT {}", banister.id())]),
        "",
    );
    assert_eq!(banister.wait().unwrap().code(), Some(2));
    wait_until(|| !is_running(&project.read("child.pid")));
}

#[test]
fn checks_see_neither_the_token_nor_the_runners_files() {
    let project = with_checks("- run: env > ../seen\n");
    let hidden = [
        ("GITHUB_TOKEN", "one"),
        ("COPY_OF_IT", "one"),
        ("GITHUB_OUTPUT", "/o"),
        ("GITHUB_ENV", "/e"),
        ("INPUT_TOKEN", "t"),
    ];
    assert_eq!(
        run(
            project
                .command(BINARY)
                .arg("check")
                .envs(hidden)
                .env("KEPT", "1"),
            ""
        )
        .code,
        0
    );
    let seen = project.read("../seen");
    assert!(
        seen.contains("KEPT=1") && hidden.iter().all(|(name, _)| !seen.contains(name)),
        "{seen}"
    );
}

#[test]
fn paths_when_and_dir_select_the_checks() {
    let project = with_checks(
        "- {name: a, run: 'false', paths: docs/**}\n- {name: b, run: 'false', when: push}\n- {name: c, run: test -f app.py, dir: src, paths: '*.py'}\n",
    );
    assert!(
        project
            .banister(&["check"])
            .stdout
            .contains("No configured check applies")
    );
    project.write("src/app.py", "changed\n");
    let run = project.banister(&["check"]);
    assert!(
        run.code == 0
            && run.stdout.starts_with("Check `c in src` passed.\n")
            && run
                .stdout
                .contains("The pattern `docs/**` in the `paths` of check `a` matches no file.")
            && !run.stdout.contains("`*.py`"),
        "{run:?}"
    );
    assert_eq!(
        project.check(&["--staged", "--run", "exit 4"]).summary(),
        ["deny check-failed"]
    );
}

#[test]
fn nearest_runs_once_in_each_project_with_a_change() {
    let policy =
        "checks:\n- {run: basename $PWD >> ~/ran, nearest: package.json, paths: ['!*.md']}\n";
    let project = Project::with(&[
        (".banister.yml", policy),
        ("a/package.json", "{}"),
        ("b/package.json", "{}"),
        ("c/package.json", "{}"),
    ]);
    project.commit(
        "chore: work",
        &[
            ("a/x/one.txt", "1"),
            ("a/two.txt", "2"),
            ("b/notes.md", "3"),
            ("c/é.txt", "4"),
            ("top.txt", "5"),
        ],
    );
    project.check(&["--base", "main"]).assert_no_findings();
    assert_eq!(project.read("../ran"), "a\nc\n");
}

#[test]
fn the_typescript_preset_picks_each_projects_own_way_and_reports_each_error() {
    let project = Project::with(&[
        (
            ".banister.yml",
            "rules: {missing-tests: off}\nchecks:\n- {preset: typescript, paths: '!old/**'}\n",
        ),
        (".gitignore", "node_modules\n"),
        ("pnpm-lock.yaml", ""),
        ("app/package.json", r#"{"scripts": {"typecheck": "tsc"}}"#),
        ("lib/tsconfig.json", "{}"),
        ("old/tsconfig.json", "{}"),
    ]);
    ["app/a.tsx", "lib/a.ts", "old/a.ts"]
        .iter()
        .for_each(|path| project.write(path, "1\n2\n"));
    let check = || {
        let path = format!(
            "{}:{}",
            project.home.join("bin").display(),
            std::env::var("PATH").unwrap()
        );
        run(
            project
                .command(BINARY)
                .args(["check", "--format=json"])
                .env("PATH", path),
            "",
        )
    };
    project.write_script("../bin/pnpm", "echo pnpm $* >> ~/ran");
    let uninstalled = check();
    assert!(
        uninstalled.code == 2 && uninstalled.stdout.contains("TypeScript is not installed"),
        "{uninstalled:?}"
    );

    project.write_script(
        "node_modules/.bin/tsc",
        "echo tsc $* >> ~/ran; echo 'a.ts(1,7): error TS2322: no\na.ts(2,1): error TS2304: nor'; exit 2",
    );
    let run = check();
    assert_eq!(
        run.summary(),
        [
            "deny check-failed lib/a.ts:1",
            "deny check-failed lib/a.ts:2"
        ]
    );
    assert_eq!(
        run.findings()[1]["message"],
        "check `typecheck` in `lib` failed: TS2304: nor"
    );
    assert_eq!(
        project.read("../ran"),
        "pnpm run typecheck\npnpm run typecheck\ntsc --noEmit\n"
    );
}

#[test]
fn a_head_that_is_not_checked_out_is_tested_in_a_copy_that_loads_its_own_packages() {
    let policy = "checks:\n- run: cat node_modules/@app/lib/state node_modules/dep/file; touch made; grep -q good node_modules/@app/lib/state\n";
    let project = Project::with(&[
        (".banister.yml", policy),
        (".gitignore", "node_modules\n"),
        ("lib/state", "good\n"),
    ]);
    project.commit("chore: break", &[("lib/state", "bad\n")]);
    project.git(&["switch", "-q", "main"]);
    project.write("node_modules/dep/file", "installed\n");
    project.write("node_modules/@app/.keep", "");
    std::os::unix::fs::symlink("../../lib", project.root.join("node_modules/@app/lib")).unwrap();

    let run = project.check(&["--base", "main", "--head", "feature"]);
    assert_eq!(run.findings()[0]["excerpt"], "bad\ninstalled");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.read("node_modules/dep/file"), "installed\n");
}

#[test]
fn a_change_to_a_package_runs_the_checks_of_those_that_depend_on_it() {
    let policy = "checks:\n- {run: basename $PWD >> ~/ran, nearest: '*.json'}\n- {run: echo by-path >> ~/ran, paths: web/**}\n";
    let project = Project::with(&[
        (".banister.yml", policy),
        ("core/package.json", r#"{"name": "core"}"#),
        (
            "ui/package.json",
            r#"{"name": "ui", "dependencies": {"core": "workspace:*"}}"#,
        ),
        (
            "web/package.json",
            r#"{"name": "web", "dependencies": {"ui": "*"}}"#,
        ),
        ("other/package.json", r#"{"name": "other"}"#),
    ]);
    project.write("core/README.md", "Only docs.\n");
    project.check(&[]);
    assert_eq!(project.read("../ran"), "core\n");
    project.write("../ran", "");
    project.write("core/index.js", "1\n");
    project.check(&[]);
    assert_eq!(project.read("../ran"), "core\nui\nweb\nby-path\n");
}

#[test]
fn a_secret_is_hidden_wherever_the_output_is_cut() {
    let project = with_checks("- run: cat ../output; false\n");
    let secret = token(2);
    for limit in [256 << 10, 320 << 10] {
        let rest = " x".repeat((limit - 20) / 2);
        project.write("../output", format!("{secret}{rest}"));
        let run = project.check(&[]);
        assert!(
            run.code == 1 && !run.stdout.contains(&secret[24..]),
            "{run:?}"
        );
    }
}
