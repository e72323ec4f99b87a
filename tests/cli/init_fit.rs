//! What `init` writes fits the project: its formatter, its environment, its workflow and its history.

use serde_json::json;

use crate::harness::{BINARY, Project, run};

const SETTINGS: &str = ".claude/settings.json";
const POLICY: &str = ".banister.yml";
const WORKFLOW: &str = ".github/workflows/banister.yml";
const RERUN: &str = ".github/workflows/banister-rerun.yml";

#[test]
fn files_are_laid_out_as_the_formatter_wants() {
    struct Case {
        file: &'static str,
        settings: &'static str,
        written: &'static str,
        text: &'static str,
    }
    #[rustfmt::skip]
    let cases = [
        Case { file: ".prettierrc", settings: "{}", written: POLICY, text: "checks:\n  - name: test\n    run:" },
        Case { file: ".prettierrc", settings: "tabWidth: 4", written: POLICY, text: "checks:\n    - name: test\n      run:" },
        Case { file: "prettier.config.js", settings: "export default {singleQuote: true}", written: RERUN, text: "WORKFLOW: 'banister.yml'" },
        Case { file: "package.json", settings: r#"{"prettier": {"printWidth": 200}}"#, written: SETTINGS, text: "\"ask\": [\"Bash(git push)\", " },
        Case { file: ".editorconfig", settings: "root = true\n[*.{json,js}]\nindent_style = tab", written: SETTINGS, text: "{\n\t\"permissions\": {\n\t\t\"" },
        Case { file: ".prettierrc", settings: r#"{"useTabs": true, "overrides": [{"files": "*.json", "options": {"useTabs": false}}]}"#, written: SETTINGS, text: "{\n  \"" },
        Case { file: "biome.json", settings: r#"{"formatter": {"indentWidth": 4}}"#, written: POLICY, text: "checks:\n    - name: test" },
        Case { file: SETTINGS, settings: "{\n  \"permissions\": { \"allow\": [\"Read\"] }\n}", written: SETTINGS, text: "{\n    \"allow\": [\n      \"Read\",\n      \"" },
        Case { file: SETTINGS, settings: "{\n  \"model\": \"a\"\n}", written: SETTINGS, text: "\n    \"deny\": [\n      \"Read(.env)\",\n      \"" },
        Case { file: "biome.json", settings: "{}", written: SETTINGS, text: "{\n\t\"" },
        Case { file: "biome.jsonc", settings: r#"{"json": {"formatter": {"indentStyle": "space", "indentWidth": 3}}}"#, written: SETTINGS, text: "{\n   \"" },
    ];
    for case in cases {
        let project = Project::with(&[(case.file, case.settings), ("Cargo.toml", "")]);
        project.init(&[]);
        let written = project.read(case.written);
        assert!(written.contains(case.text), "{}: {written}", case.settings);
    }
}

#[test]
fn python_is_found_where_the_project_keeps_it() {
    for (pyproject, marker, command, step) in [
        (
            "[dependency-groups]\ndev = ['pytest']",
            "uv.lock",
            "uv run python",
            "uv sync --locked\n",
        ),
        (
            "[dependency-groups]\ndev = ['ruff']\nqa = ['pytest-cov>=4']",
            "uv.lock",
            "uv run --group qa python",
            "uv sync --locked --group qa",
        ),
        (
            "[project.optional-dependencies]\ntests = ['pytest']",
            "uv.lock",
            "uv run --extra tests python",
            "uv sync --locked --extra tests",
        ),
        (
            "[tool.pytest]",
            "uv.lock",
            "uv run --with pytest python",
            "uv sync --locked\n",
        ),
        (
            "[dependency-groups]\nqa = ['pytest']",
            ".venv/pyvenv.cfg",
            ".venv/bin/python",
            ".venv/bin/python -m pip install --group qa",
        ),
    ] {
        let project = Project::with(&[
            ("pyproject.toml", pyproject),
            (".gitignore", ".venv"),
            (marker, "version = 1"),
        ]);
        project.init(&[]);
        let check = &project.yaml(POLICY)["checks"][0];
        assert!(
            check["run"] == format!("{command} -m pytest") && check["prove"] == true,
            "{check}"
        );
        assert!(
            project.read(WORKFLOW).contains(step),
            "{}",
            project.read(WORKFLOW)
        );
    }
}

#[test]
fn it_offers_to_run_the_command_and_runs_it_only_if_told_to() {
    for (replies, body, said) in [
        ("y\ny\n", "pass", "passed"),
        ("y\ny\n", "raise Exception('no database')", "no database"),
        ("y\nn\n", "pass", "If it fails"),
        ("y\n", "pass", "If it fails"),
    ] {
        let test = format!(
            "import unittest\nopen('ran', 'w')\nclass T(unittest.TestCase):\n    def test_a(self): {body}\n"
        );
        let project = Project::with(&[("tests/test_a.py", &test)]);
        let run = run(project.command(BINARY).arg("init"), replies);
        assert!(run.code == 0 && run.stdout.contains(said), "{run:?}");
        assert_eq!(project.root.join("ran").exists(), replies == "y\ny\n");
    }
}

#[test]
fn set_up_steps_come_from_the_job_that_runs_the_tests() {
    let ci = "\
on: pull_request
env: {TZ: UTC, KEY: '${{ secrets.KEY }}'}
jobs:
  docs:
    steps: [run: make docs]
  test:
    runs-on: ubuntu-latest
    strategy: {matrix: {node: [8, 22, 20]}}
    services: {db: {image: 'postgres:16'}}
    steps:
      - {uses: actions/checkout@v4, with: {submodules: true, ref: other}}
      - uses: pnpm/action-setup@0123abc # v4
      - uses: actions/setup-node@v4
        with: {node-version: '${{ matrix.node }}'}
      - {run: choco install x, if: runner.os == 'Windows'}
      - run: login ${{ secrets.KEY }}
      - run: pnpm install --frozen-lockfile
      - run: pnpm lint
      - run: pnpm build
      - run: pnpm test
      - run: pnpm publish
";
    let project = Project::with(&[
        (".github/workflows/ci.yml", ci),
        ("package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ("pnpm-lock.yaml", ""),
    ]);
    let said = project.init(&["--action", "acme/banister@v1"]);
    assert!(
        said.contains("db (postgres:16)") && said.contains("less 1 step"),
        "{said}"
    );
    let job = &project.yaml(WORKFLOW)["jobs"]["banister"];
    assert_eq!(job["env"], json!({"TZ": "UTC"}));
    assert_eq!(
        job["steps"][0]["with"],
        json!({"submodules": true, "persist-credentials": false})
    );
    assert_eq!(
        job["steps"].as_array().unwrap()[1..],
        [
            json!({"uses": "pnpm/action-setup@0123abc"}),
            json!({"uses": "actions/setup-node@v4", "with": {"node-version": "22"}}),
            json!({"run": "pnpm install --frozen-lockfile"}),
            json!({"run": "pnpm build"}),
            json!({"uses": "acme/banister@v1"}),
        ]
    );
    assert!(project.read(WORKFLOW).contains("@0123abc # v4\n"));
}

#[test]
fn the_commit_settings_accept_the_teams_habits() {
    let long = format!("fix: {}", "a".repeat(90));
    for (odd, count, commit, level) in [
        ("fix: a", 3, json!(null), json!(null)),
        (&long, 3, json!({"max-length": 100}), json!(null)),
        (
            "fix: Mend it.",
            3,
            json!({"lowercase-subject": false, "no-trailing-period": false}),
            json!(null),
        ),
        ("Mend it", 2, json!(null), json!("warn")),
        ("Mend it", 7, json!(null), json!("off")),
    ] {
        let project = Project::with(&[]);
        for number in 0..9 {
            project.commit(if number < count { odd } else { "feat: b" }, &[]);
        }
        project.init(&[]);
        let policy = project.yaml(POLICY);
        assert_eq!(
            (&policy["commit"], &policy["rules"]["commit-message"]),
            (&commit, &level),
            "{odd}"
        );
    }
}

#[test]
fn ordinary_scripts_are_allowed_and_no_permissions_lasts() {
    let scripts = r#"{"scripts": {"build": "tsc", "lint:css": "stylelint", "deploy": "x", "build:site": "x && npm run deploy"}}"#;
    let files = [("package.json", scripts), ("Makefile", "lint:\n\tx\n")];
    let project = Project::with(&files);
    assert!(project.init(&[]).contains("--no-permissions"));
    let allowed = project.yaml(SETTINGS)["permissions"]["allow"].to_string();
    for rule in ["(npm run build)", "(npm run lint:css)", "(make lint)"] {
        assert!(allowed.contains(rule), "{allowed}");
    }
    for rule in ["deploy", "build:site", "make lint *"] {
        assert!(!allowed.contains(rule), "{allowed}");
    }

    let project = Project::with(&files);
    assert!(!project.init(&["--no-permissions"]).contains("bypass"));
    project.init(&[]);
    assert!(project.yaml(SETTINGS)["permissions"].is_null());
}

#[test]
fn the_reviewers_shell_runs_only_read_only_git() {
    let project = Project::with(&[]);
    project.init(&["--template"]);
    let page = project.read(".claude/agents/reviewer.md");
    let front: serde_json::Value =
        serde_yaml::from_str(page.split("---\n").nth(1).unwrap()).unwrap();
    let hook = front["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    for (command, code) in [
        ("git diff main...HEAD -- src/a.rs", 0),
        ("git status", 0),
        ("git commit -m x", 2),
        ("git diff --output=a", 2),
        ("git diff > a", 2),
        ("git log; touch a", 2),
        ("git log\ntouch a", 2),
    ] {
        let payload =
            json!({"tool_input": {"command": command, "description": "\"command\":\"git diff\""}});
        assert_eq!(
            run(
                project.command("sh").args(["-c", hook]),
                payload.to_string()
            )
            .code,
            code,
            "{command}"
        );
    }
}
