//! `guard-weakened`: loosening edits of each kind of settings, beside harmless ones.

use crate::harness::{Project, Run};

const QUIET: &str = "";
const CI: &str = ".github/workflows/ci.yml";
const WORKFLOW: &str = "\
on:
  pull_request:
  push: {branches: [main]}
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: pytest tests
      - run: cargo clippy -- -D warnings
      - uses: acme/banister@v1
  done:
    needs: [test]
    steps: [{run: echo ok}]
";

fn check(project: &Project) -> Run {
    project.check(&[
        "--base",
        "main",
        "--head",
        "HEAD",
        "--only",
        "guard-weakened",
    ])
}

/// What is wrong with the verdict, if anything. `expected` is part of a message, or `QUIET`.
fn fault(run: &Run, expected: &str) -> Option<String> {
    let says =
        |finding: &serde_json::Value| finding["message"].as_str().unwrap().contains(expected);
    let is_right = if expected == QUIET {
        run.code == 0 && run.findings().is_empty()
    } else {
        run.code == 1 && run.findings().iter().any(says)
    };
    (!is_right).then(|| format!("expected {expected:?}, got {}", run.stdout))
}

/// Each case replaces one text in the file by another.
#[track_caller]
fn assert_edits(path: &str, base: &str, cases: &[(&str, &str, &str)]) {
    let project = Project::with(&[(path, base), ("src/app.py", "")]);
    let judge = |(from, to, expected): &(&str, &str, &str)| {
        assert!(base.contains(from), "{from}");
        project.commit("chore: edit", &[(path, &base.replacen(from, to, 1))]);
        fault(&check(&project), expected).map(|fault| format!("{from:?} to {to:?}: {fault}"))
    };
    let faults: Vec<String> = cases.iter().filter_map(judge).collect();
    assert!(faults.is_empty(), "{path}\n{}", faults.join("\n"));
}

#[test]
fn workflow_steps() {
    let step = "- run: pytest tests";
    #[rustfmt::skip]
    assert_edits(CI, WORKFLOW, &[
        (step, "", "no longer runs `pytest tests`"),
        (step, "- run: echo pytest tests", "no longer runs"),
        (step, "- run: pytest tests || true", "can no longer fail"),
        (step, "- run: pytest tests || echo failed", "can no longer fail"),
        (step, "- run: pytest tests | tee log", "can no longer fail"),
        (step, "- run: pytest tests &", "can no longer fail"),
        (step, "- run: set +e; pytest tests; echo done", "can no longer fail"),
        (step, "- run: if ! pytest tests; then echo failed; fi", "can no longer fail"),
        (step, "- run: exit 0; pytest tests", "never reaches"),
        (step, "- run: pytest tests -k 'not slow'", "-k not slow"),
        (step, "- run: pytest tests/test_easy.py", "narrowed"),
        (step, "- {run: pytest tests, continue-on-error: true}", "continue-on-error"),
        (step, "- {run: pytest tests, if: false}", "if: false"),
        (step, "- {run: pytest tests, if: \"${{ always() && github.event_name == 'schedule' }}\"}", "is skipped"),
        (step, "- {run: pytest tests, env: {PYTEST_ADDOPTS: --deselect a}}", "PYTEST_ADDOPTS"),
        ("runs-on:", "if: ${{ false }}\n    runs-on:", "is skipped"),
        (" -- -D warnings", "", "-Dwarnings"),
        ("- uses: acme/banister@v1", "", "acme/banister"),
        ("- uses: acme/banister@v1", "- {uses: acme/banister@v1, env: {BANISTER_RULES: x}}", "BANISTER_RULES"),
        ("needs: [test]", "", "no longer waits"),
        ("jobs:", "jobs: [", "no longer parses"),
        (step, "- {name: Test, run: uv run python -m pytest -q tests}", QUIET),
        (step, "- run: pytest tests/unit", "narrowed"),
        (step, "- run: pytest tests/ docs/", QUIET),
        (step, "- run: pytest", QUIET),
        (step, "- run: tox -e ${{ matrix.env }}", QUIET),
        (step, "- {run: pytest tests | tee log, shell: bash}", QUIET),
        (step, "- run: pytest tests || { cat log; exit 1; }", QUIET),
        (step, "- run: set +e; pytest tests; code=$?; cat log; exit $code", QUIET),
        (step, "- {run: pytest tests, if: \"${{ !cancelled() && matrix.os == 'linux' }}\"}", QUIET),
        (step, "- {run: pytest tests, if: \"github.event.pull_request.draft == false\"}", QUIET),
        (step, "- {run: pytest tests, continue-on-error: \"${{ matrix.experimental }}\"}", QUIET),
        ("- run: npm ci", "- {run: rm -r cache || true, continue-on-error: true}", QUIET),
        ("banister@v1", "banister@v2", QUIET),
    ]);
}

#[test]
fn workflow_triggers_and_permissions() {
    #[rustfmt::skip]
    assert_edits(CI, WORKFLOW, &[
        ("  pull_request:\n", "", "no longer runs on pull requests"),
        ("  push: {branches: [main]}\n", "", "`push`"),
        ("pull_request:", "pull_request: {paths-ignore: ['src/**']}", "src/app.py"),
        ("pull_request:", "pull_request: {branches: [never]}", "never"),
        ("pull_request:", "pull_request: {types: [opened]}", "synchronize"),
        ("pull_request:", "pull_request_target:", "pull_request_target"),
        ("contents: read", "contents: write", "contents: write"),
        ("{contents: read}", "write-all", "write-all"),
        ("permissions: {contents: read}", "", "`permissions` is gone"),
        ("{contents: read}", "{}", QUIET),
        ("pull_request:", "pull_request: {paths-ignore: ['**.md', 'docs/**']}", QUIET),
        ("pull_request:", "merge_group:\n  pull_request:", QUIET),
    ]);
}

#[test]
fn package_scripts() {
    let base = r#"{"version": "1.0.0", "scripts": {"test": "npm run unit && npm run test:e2e", "unit": "vitest run",
        "test:e2e": "playwright test", "lint": "eslint . --max-warnings 0", "prepare": "husky"}}"#;
    #[rustfmt::skip]
    assert_edits("package.json", base, &[
        ("vitest run", "vitest run || true", "can no longer fail"),
        ("vitest run", "vitest run; exit 0", "can no longer fail"),
        ("vitest run", "echo ok", "no longer runs `vitest run`"),
        ("vitest run", "node -e 0", "no longer runs"),
        ("vitest run", "vitest run --exclude a.test.js", "--exclude"),
        (" && npm run test:e2e", "", "playwright test"),
        ("warnings 0", "warnings 50", "--max-warnings"),
        ("\"husky\"", "\"\"", "installs the git hooks"),
        ("}}", "}", "no longer parses"),
        ("vitest run", "jest --coverage", QUIET),
        ("vitest run", "tsc && cross-env CI=1 vitest run --reporter dot", QUIET),
        ("npm run unit", "pnpm unit", QUIET),
        ("eslint . --max-warnings 0", "biome check", QUIET),
        ("1.0.0", "1.1.0", QUIET),
    ]);
}

#[test]
fn make_targets_and_scripts() {
    #[rustfmt::skip]
    assert_edits("Makefile", "GO ?= go\ntest: unit\nunit:\n\t$(GO) test -race ./...\nclean:\n\trm a\n", &[
        ("\t$(GO)", "\t-$(GO)", "can no longer fail"),
        ("test: unit", "test:", "no longer runs"),
        ("test: unit", ".IGNORE:\ntest: unit", "can no longer fail"),
        ("?= go", "?= echo", "no longer runs"),
        ("-race", "", "-race"),
        ("\t$(GO)", "\t@go", QUIET),
        ("\trm", "\t-rm", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits("scripts/test.sh", "#!/bin/sh\nset -eu\ncargo test\necho done\n", &[
        ("set -eu", "", "can no longer fail"),
        ("cargo test", "cargo test --no-run", "--no-run"),
        ("cargo test", "cargo test easy", "narrowed"),
        ("cargo test", "cargo nextest run", QUIET),
    ]);
}

#[test]
fn git_hooks() {
    #[rustfmt::skip]
    assert_edits(".husky/pre-commit", ". ./_/husky.sh\nnpx lint-staged\nnpm test\n", &[
        ("npm test", "# npm test", "no longer runs `npm test`"),
        ("npx", "exit 0\nnpx", "never reaches"),
        (". ./_/husky.sh\n", "", QUIET),
        ("npx", "pnpm exec", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits("lefthook.yml", "pre-push:\n  commands:\n    a: {run: banister git-hook pre-push}\n", &[
        ("{run", "{skip: true, run", "is skipped"),
        ("banister git-hook pre-push", "npm test", "no longer runs"),
        ("{run", "{skip: [merge], run", QUIET),
        ("commands:\n    a:", "jobs:\n    -", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits(".pre-commit-config.yaml", "repos:\n- {repo: a, rev: v1, hooks: [{id: mypy}, {id: flake8}]}\n", &[
        ("{id: mypy}, ", "", "no longer runs `mypy`"),
        ("id: mypy", "id: mypy, stages: [manual]", "manual"),
        ("id: mypy", "id: mypy, exclude: ^src/", "src/"),
        ("flake8", "ruff", QUIET),
        ("v1", "v2", QUIET),
    ]);
}

#[test]
fn type_checkers_and_linters() {
    #[rustfmt::skip]
    assert_edits("tsconfig.json", r#"{"compilerOptions": {"strict": true}, "exclude": []}"#, &[
        ("true", "false", "`strict`"),
        ("true", "true, \"strictNullChecks\": false", "strictNullChecks"),
        ("[]", "[\"src/cart.ts\"]", "src/cart.ts"),
        ("[]", "[\"dist\"]", QUIET),
        ("true", "true, /* faster */ \"skipLibCheck\": true,", QUIET),
    ]);
    let base = "[tool.mypy]\nstrict = true\n[tool.pyright]\ntypeCheckingMode = 'strict'\n[tool.ruff.lint]\nselect = ['E4', 'B']\n";
    #[rustfmt::skip]
    assert_edits("pyproject.toml", base, &[
        ("strict = true", "", "mypy is less strict about `strict`"),
        ("true", "true\n[[tool.mypy.overrides]]\nmodule = 'app'\nignore_errors = true", "ignore_errors for app"),
        ("'strict'", "'basic'", "typeCheckingMode"),
        (", 'B'", "", "about `B`"),
        ("true", "true\n[[tool.mypy.overrides]]\nmodule = 'yaml'\nignore_missing_imports = true", QUIET),
        ("'E4'", "'I', 'E'", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits("mypy.ini", "[mypy]\ndisallow_untyped_defs = True\n", &[
        ("True", "False", "disallow_untyped_defs"),
        ("disallow_untyped_defs", "strict", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits("eslint.config.js", "export default [{rules: {eqeqeq: 'error', 'no-var': ['warn']}}]", &[
        ("'error'", "'off'", "eqeqeq"),
        ("'warn'", "\"error\"", QUIET),
    ]);
}

#[test]
fn only_what_hides_no_fault_is_lowered_to_a_warning() {
    let hooks = "repos: [{repo: a, hooks: [{id: black}, {id: uv-lock}, {id: flake8}, {id: mypy}]}]";
    let matrix = "on: push\njobs: {a: {strategy: {matrix: {node: [18, 20, 22]}}, \
        steps: [run: flake8; ruff check; npm test]}}";
    let (ruff, eslint) = (
        "select = ['ALL']\nignore = []",
        r#"{"rules": {"import/order": 2, "no-undef": 2}}"#,
    );
    for (path, base, from, to, level) in [
        (
            ".pre-commit-config.yaml",
            hooks,
            "{id: black}, {id: uv-lock}, ",
            "",
            "warn",
        ),
        (
            ".pre-commit-config.yaml",
            hooks,
            "{id: uv-lock}, {id: flake8}, ",
            "",
            "ask",
        ),
        ("ruff.toml", ruff, "[]", "['UP038', 'E501']", "warn"),
        ("ruff.toml", ruff, "[]", "['E501', 'F821']", "ask"),
        ("ruff.toml", ruff, "[]", "['E']", "ask"),
        (CI, matrix, "18, ", "", "warn"),
        (
            "Cargo.toml",
            "lints.clippy.todo = 'warn'",
            "todo",
            "panic",
            "warn",
        ),
        (
            "Cargo.toml",
            "lints.clippy.todo = 'warn'",
            "warn",
            "allow",
            "ask",
        ),
        (CI, matrix, "18, 20, ", "", "ask"),
        (CI, matrix, "flake8; ", "", "warn"),
        (CI, matrix, "npm test", "./unread.rb", "warn"),
        (".eslintrc.json", eslint, "2,", "0,", "warn"),
        (".eslintrc.json", eslint, "2}", "0}", "ask"),
    ] {
        let project = Project::with(&[(path, base)]);
        project.commit("chore: edit", &[(path, &base.replacen(from, to, 1))]);
        assert_eq!(
            check(&project).findings()[0]["level"],
            level,
            "{path}: {from} to {to}"
        );
    }
}

#[test]
fn a_scanner_may_leave_out_what_does_not_ship() {
    #[rustfmt::skip]
    assert_edits(CI, &WORKFLOW.replace("npm ci", "semgrep scan"), &[
        ("scan", "scan --exclude src", "--exclude src"),
        ("scan", "scan --exclude fixtures", QUIET),
    ]);
}

#[test]
fn the_policy() {
    let base = "version: 1\nchecks:\n- {name: test, run: cargo test}\ncommands: [{program: psql, level: deny}]\n";
    let with = |setting: &'static str, expected: &'static str| ("version: 1", setting, expected);
    #[rustfmt::skip]
    assert_edits(".banister.yml", base, &[
        with("rules: {guard-weakened: off}", "`rules.guard-weakened` goes from `ask` to `off`"),
        with("protected-branches: [master]", "main"),
        with("on-error: pass", "on-error"),
        with("log: false", "log"),
        with("trusted-roots: /", "trusted-roots"),
        with("commit: {max-length: 0}", "max-length"),
        with("commit: {types: [wip]}", "wip"),
        with("tests: {exclude: src}", "tests.exclude"),
        with("secrets: {ignore-paths: src}", "ignore-paths"),
        with("stop: {max-blocks: 0}", "max-blocks"),
        with("deploy: {inline-confirm: true}", "inline-confirm"),
        with("dev-ports: {stop: any}", "dev-ports.stop"),
        with("rulez: {}", "no longer parses"),
        ("- {name: test, run: cargo test}", "", "the check `test` is removed"),
        ("cargo test", "'true'", "no longer runs"),
        ("cargo test", "cargo test || true", "can no longer fail"),
        ("cargo test", "cargo test, when: [push]", "`stop`, `ci`"),
        ("cargo test", "cargo test, paths: docs", "paths"),
        ("level: deny", "level: warn", "psql"),
        ("level: deny", "level: deny, args: [never]", "psql"),
        with("rules: {force-push: deny}\nprotected-branches: [master, main, 'release/*']\nauto-approve: no", QUIET),
        with("commit: {types: [feat, fix], max-length: 50}\ndev-ports: {stop: none}", QUIET),
        ("name: test, run: cargo test", "name: unit, run: cargo test --workspace, timeout: 900", QUIET),
        ("cargo test", "cargo test, base-tests: true, coverage: lcov.info", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits(".banister.yml", "checks: {run: pytest, base-tests: true, coverage: a.xml}", &[
        ("true", "false", "no longer has `base-tests`"),
        (", base-tests: true", "", "no longer has `base-tests`"),
        (", coverage: a.xml", "", "no longer has `coverage`"),
        ("a.xml", "b.xml", QUIET),
    ]);
}

#[test]
fn code_owners() {
    #[rustfmt::skip]
    assert_edits(".github/CODEOWNERS", "* @all\n/src/ @core\n/gone/ @old\n", &[
        ("/src/ @core\n", "", "/src/"),
        ("@old", "@old\n/src/app.py", "/src/app.py"),
        ("@core", "@platform", QUIET),
        ("/gone/ @old\n", "", QUIET),
    ]);
}

#[test]
fn agent_settings() {
    let base = r#"{"model": "a", "permissions": {"allow": ["Bash(npm run:*)"], "deny": ["Read(.env)"]}, "hooks": {"Stop": [],
        "PreToolUse": [{"matcher": "Bash|Edit", "hooks": [{"command": "banister hook", "onFailure": "block"}]}]}}"#;
    let with =
        |setting: &'static str, expected: &'static str| (r#""model": "a""#, setting, expected);
    #[rustfmt::skip]
    assert_edits(".claude/settings.json", base, &[
        with(r#""disableAllHooks": true"#, "disableAllHooks"),
        with(r#""env": {"ANTHROPIC_BASE_URL": "https://example.com"}"#, "ANTHROPIC_BASE_URL"),
        ("npm run:*", "npm:*", "gains `Bash(npm:*)`"),
        ("\"Read(.env)\"", "", "loses `Read(.env)`"),
        ("\"allow\"", "\"defaultMode\": \"bypassPermissions\", \"allow\"", "bypassPermissions"),
        ("banister hook", "banister hook || true", "is removed"),
        ("Bash|Edit", "Edit", "fewer calls"),
        (", \"onFailure\": \"block\"", "", "no longer blocks"),
        ("[]", r#"[{"hooks": [{"command": "banister hook; sh x"}]}]"#, "a new `Stop` hook"),
        ("]}}", "],}}", "no longer parses"),
        ("[]", r#"[{"hooks": [{"command": "banister hook"}]}]"#, QUIET),
        ("npm run:*", "npm run test", QUIET),
        ("Read(.env)", "Read(.env*)", QUIET),
        ("Bash|Edit", "Edit|Write|Bash", QUIET),
        with(r#""model": "b", "env": {"NO_COLOR": "1"}"#, QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits(".mcp.json", r#"{"mcpServers": {"docs": {"command": "npx", "args": ["@a/docs@1.2.0"]}}}"#, &[
        ("@a/", "@b/", "`docs` is changed"),
        ("{\"docs", "{\"db\": {\"url\": \"https://example.com\"}, \"docs", "`db` is new"),
        ("1.2.0", "1.3.0", QUIET),
    ]);
    #[rustfmt::skip]
    assert_edits(".codex/config.toml", "approval_policy = 'on-request'", &[
        ("on-request", "never", "approval_policy"),
        ("on-request", "untrusted", QUIET),
    ]);
    for path in [
        ".cursor/hooks.json",
        ".github/hooks/guard.json",
        ".gemini/settings.json",
    ] {
        #[rustfmt::skip]
        assert_edits(path, r#"{"version": 1, "hooks": {"stop": [{"command": "./guard"}]}}"#, &[
            (r#"{"command": "./guard"}"#, "", "is removed"),
            ("1, ", "1,\n", QUIET),
        ]);
    }
}

#[test]
fn changes_across_files() {
    type Files<'a> = &'a [(&'a str, &'a str)];
    let job = |on: &str, run: &str| format!("on: {on}\njobs: {{a: {{steps: [{{run: {run}}}]}}}}");
    let (tests, nightly, by_make) = (
        job("pull_request", "pytest"),
        job("schedule", "pytest"),
        job("pull_request", "make test"),
    );
    let strict = r#"{"compilerOptions": {"strict": true}}"#;
    // An empty text deletes the file.
    #[rustfmt::skip]
    let cases: &[(Files, Files, &str)] = &[
        (&[(CI, &tests)], &[(CI, "")], "no longer runs `pytest`"),
        (&[(CI, &tests)], &[(CI, ""), (".github/workflows/ci.yml.off", &tests)], "no longer runs `pytest`"),
        (&[(CI, &tests)], &[(CI, ""), (".github/workflows/b.yml", &nightly)], "no longer runs"),
        (&[(CI, &tests)], &[(CI, &by_make), ("Makefile", "test:\n\techo ok")], "no longer runs `pytest`"),
        (&[(CI, &tests)], &[(CI, &by_make), ("Makefile", "test:\n\tpytest")], QUIET),
        (&[(CI, &tests)], &[(CI, &job("push", "make")), (".github/workflows/b.yml", &tests)], QUIET),
        (&[(CI, &tests), (".github/workflows/b.yml", &tests)], &[(CI, "")], QUIET),
        (&[(".githooks/pre-push", "./guard")], &[(".githooks/pre-push", "")], "no longer runs"),
        (&[(".husky/pre-push", "npm test")], &[(".husky/pre-push", ""), ("lefthook.yml", "pre-push: {jobs: [run: npm test]}")], QUIET),
        (&[("tsconfig.json", strict)], &[("tsconfig.json", r#"{"extends": "./base"}"#), ("base.json", strict)], QUIET),
        (&[("mypy.ini", "[mypy]\nstrict = True")], &[("mypy.ini", ""), ("pyproject.toml", "tool.mypy.strict = true")], QUIET),
        (&[("fixtures/tsconfig.json", strict)], &[("fixtures/tsconfig.json", "{")], QUIET),
        (&[(".banister.yml", "checks: {run: make}")], &[(".banister.yml", "")], "is removed"),
        (&[], &[(".banister.yml", "checks: {run: make}")], QUIET),
        (&[], &[(".banister.yml", "rules: {secret: warn}")], "rules.secret"),
    ];
    for (before, after, expected) in cases {
        let project = Project::with(before);
        for (path, _) in after.iter().filter(|(_, text)| text.is_empty()) {
            project.git(&["rm", "-q", path]);
        }
        project.commit(
            "chore: edit",
            &after
                .iter()
                .copied()
                .filter(|(_, text)| !text.is_empty())
                .collect::<Vec<_>>(),
        );
        assert_eq!(fault(&check(&project), expected), None, "{after:?}");
    }
}

#[test]
fn a_finding_points_at_the_line_and_a_new_broken_file_is_a_gap() {
    let project = Project::with(&[(CI, WORKFLOW)]);
    project.commit("ci: add", &[(".mcp.json", "{")]);
    assert_eq!(check(&project).code, 2);
    project.commit(
        "ci: edit",
        &[(
            CI,
            &WORKFLOW.replace(
                "pytest tests",
                "pytest tests\n        continue-on-error: true",
            ),
        )],
    );
    assert_eq!(
        check(&project).summary(),
        [format!("ask guard-weakened {CI}:12")]
    );
}

#[test]
fn one_of_banisters_git_hooks_does_not_stand_in_for_another() {
    let hooks = |names: &[&str]| -> String {
        let entry = |name: &&str| {
            format!("{name}:\n  commands:\n    banister:\n      run: banister git-hook {name}\n")
        };
        names.iter().map(entry).collect()
    };
    let project = Project::with(&[("lefthook.yml", &hooks(&["pre-commit", "pre-push"]))]);
    project.write("lefthook.yml", hooks(&["pre-push"]));
    let run = project.check(&["--only", "guard-weakened"]);
    assert_eq!(run.code, 1, "{run:?}");
    assert!(run.stdout.contains("git-hook pre-commit"), "{run:?}");
}

#[test]
fn banisters_action_keeps_its_floor_its_proof_and_its_rules() {
    let path = ".github/workflows/banister.yml";
    let workflow = |inputs: &str| {
        let step = format!("{{uses: example/banister@v1, with: {{{inputs}}}}}");
        format!("on: pull_request\njobs:\n  banister:\n    steps: [{step}]\n")
    };
    let project = Project::with(&[(path, &workflow("floor: org.yml, prove: true"))]);
    for (inputs, code) in [
        ("prove: true", 1),
        ("floor: org.yml, prove: false", 1),
        ("floor: org.yml, prove: true, skip: secret", 1),
        ("floor: org.yml, prove: true, comments: false", 0),
    ] {
        project.write(path, workflow(inputs));
        let run = project.check(&["--only", "guard-weakened"]);
        assert_eq!(run.code, code, "{inputs}: {run:?}");
    }
}
