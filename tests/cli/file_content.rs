//! Verdicts that depend on what the files on disk hold, not on their names.

use serde_json::json;

use crate::agent::workplace;
use crate::harness::{Project, token};

fn ignoring(patterns: &str) -> Project {
    let project = workplace("");
    project.write(".git/info/exclude", patterns);
    project
}

#[track_caller]
fn assert_verdicts(project: &Project, verdict: &str, commands: &[&str]) {
    for command in commands {
        let run = project.bash(command);
        assert_eq!(run.verdict(), verdict, "{command}: {}", run.reason());
    }
}

#[test]
fn a_credential_in_any_small_file_forbids_approval() {
    let project = ignoring("local/\n");
    let settings = format!("{{\"env\": {{\"GITHUB_TOKEN\": \"{}\"}}}}\n", token(1));
    project.write(
        ".mcp.json",
        "{\"env\": {\"GITHUB_TOKEN\": \"${GITHUB_TOKEN}\"}}\n",
    );
    project.write("local/auth.json", "{}\n");
    assert_verdicts(
        &project,
        "allow",
        &["cat .mcp.json", "cat local/auth.json", "grep -r a local"],
    );

    project.write(".mcp.json", &settings);
    project.write("local/auth.json", &settings);
    assert_verdicts(&project, "pass", &["cat .mcp.json", "grep -r a local"]);
    assert_verdicts(&project, "ask", &["cat local/auth.json"]);
    let read = project.tool("Read", json!({"file_path": "local/auth.json"}));
    assert_eq!(read.verdict(), "ask");
}

#[test]
fn a_token_in_a_remote_is_not_printed() {
    let project = workplace("");
    let address = format!("https://dev:{}@example.com/shop.git", token(1));
    project.git(&["remote", "add", "origin", &address]);
    assert_verdicts(
        &project,
        "ask",
        &[
            "git remote -v",
            "git config -l",
            "git config remote.origin.url",
        ],
    );
    assert_verdicts(&project, "allow", &["git remote", "git config user.name"]);
}

#[test]
fn a_tracked_environment_file_is_secret_once_it_holds_a_credential() {
    let project = workplace("");
    project.write(".env.staging", "API_URL=http://localhost:3000\n");
    project.git(&["add", "-f", ".env.staging"]);
    assert_verdicts(&project, "allow", &["cat .env.staging", "git diff"]);

    project.write(".env.staging", format!("GITHUB_TOKEN={}\n", token(1)));
    assert_verdicts(&project, "deny", &["cat .env.staging"]);
    assert_verdicts(
        &project,
        "pass",
        &["git diff", "git diff .", "git status -v", "git log -p"],
    );
    assert_verdicts(&project, "allow", &["git diff --stat", "git diff src"]);
}

#[test]
fn a_search_is_asked_about_if_it_matches_a_secret_line() {
    let project = workplace("");
    project.write(".env", format!("PORT=3000\nGITHUB_TOKEN={}\n", token(1)));
    assert_verdicts(
        &project,
        "ask",
        &[
            "grep -rn GITHUB_TOKEN .",
            r"grep -ri 'todo\|token'",
            "rg -uu 'GIT.*='",
            "docker compose config",
        ],
    );
    assert_verdicts(
        &project,
        "pass",
        &[
            "grep -rn PORT .",
            "grep -rl GITHUB_TOKEN .",
            "grep -r 'TODO|TOKEN' .",
            "grep -r TOKEN . | wc -l",
        ],
    );
}

#[test]
fn ignored_data_is_not_deleted_like_build_output() {
    let project = ignoring("uploads/\n*.sqlite3\nstore/\nrepos/\n.gen/\n");
    for path in [
        "uploads/a.png",
        "uploads/cache/a.png",
        "db.sqlite3",
        "test.sqlite3",
        "store/PG_VERSION",
        "repos/lib/.git/HEAD",
        ".gen/client.ts",
    ] {
        project.write(path, "x\n");
    }
    assert_verdicts(
        &project,
        "ask",
        &[
            "rm -rf uploads",
            "rm uploads/a.png",
            "rm db.sqlite3",
            "rm -rf store",
            "rm -rf repos",
            "rm -rf certs",
            ": > db.sqlite3",
        ],
    );
    assert_verdicts(
        &project,
        "pass",
        &["rm -rf uploads/cache", "rm test.sqlite3", "rm -rf .gen"],
    );
}

#[test]
fn the_write_tool_may_rewrite_uncommitted_work_but_not_wipe_it() {
    let project = workplace("");
    let draft = "export const a = 1;\n".repeat(20);
    project.write("src/draft.ts", &draft);
    let write = |path: &str, content: &str| {
        project.tool("Write", json!({"file_path": path, "content": content}))
    };
    assert_eq!(write("src/draft.ts", "").verdict(), "ask");
    assert_eq!(
        write("src/draft.ts", &draft.replace('a', "b")).verdict(),
        "pass"
    );
    assert_eq!(write("README.md", "").verdict(), "pass");
    assert_eq!(write("/home/dev/Documents/a.txt", "new\n").verdict(), "ask");
    let edit = json!({"file_path": "src/draft.ts", "old_string": "a", "new_string": ""});
    assert_eq!(project.tool("Edit", edit).verdict(), "pass");
}

#[test]
fn a_runner_is_asked_about_only_if_it_has_to_download() {
    let project = workplace("");
    project.write("node_modules/.bin/tsc", "x\n");
    project.write(
        "pyproject.toml",
        "[dependency-groups]\ndev = [\"ruff>=0.5\"]\n",
    );
    assert_verdicts(
        &project,
        "pass",
        &["npx -y tsc", "cd src && npx tsc", "uvx ruff check"],
    );
    assert_verdicts(&project, "ask", &["npx tcs", "uvx ruf check"]);
}

#[test]
fn a_loaded_secret_is_known_by_its_value() {
    let project = workplace("");
    project.write(".env", format!("PORT=3000\nHUB={}\n", token(1)));
    assert_verdicts(
        &project,
        "deny",
        &[". ./.env; echo $HUB", "export $(cat .env); echo $HUB"],
    );
    assert_verdicts(&project, "pass", &[". ./.env; echo $PORT"]);
}
