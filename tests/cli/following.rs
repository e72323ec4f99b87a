//! Scripts, tasks and code that a command runs. They are data for the hook and are never run.

use crate::agent::workplace;
use crate::harness::Project;

/// Each case in the file is a project of its own. `--- PATH` starts a committed file and `+++ PATH`
/// one that is written afterwards. `$ VERDICT COMMAND` is a call, where the verdict may be a rule's id.
#[test]
fn cases() {
    let mut wrong = Vec::new();
    for case in include_str!("../cases/following.txt")
        .split("\n=== ")
        .skip(1)
    {
        let project = project_of(case);
        for call in case.lines().filter_map(|line| line.strip_prefix("$ ")) {
            let (expected, command) = call.split_once(' ').unwrap();
            let run = project.bash(command);
            let (verdict, reason) = (run.verdict(), run.reason());
            if verdict != expected && !reason.contains(&format!("[{expected}]")) {
                wrong.push(format!(
                    "{command}\n    wanted {expected}, got {verdict} {reason:.200}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn project_of(case: &str) -> Project {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in case.lines().filter(|line| !line.starts_with("$ ")) {
        if line.starts_with("--- ") || line.starts_with("+++ ") {
            files.push((line, String::new()));
        } else if let Some((_, text)) = files.last_mut() {
            text.extend([line, "\n"]);
        }
    }
    let project = workplace("");
    for (header, text) in &files {
        let (mark, path) = header.split_at(4);
        project.write(path, text);
        if mark == "--- " {
            project.git(&["add", path]);
            project.git(&["commit", "-qm", "chore: add a file"]);
        }
    }
    project
}

#[test]
fn the_finding_and_the_explanation_show_the_chain() {
    let project = workplace("");
    let manifest = "{\"scripts\": {\n\"fresh\": \"sh scripts/reset.sh\"}}";
    project.write("package.json", manifest);
    project.write(
        "scripts/reset.sh",
        "\u{feff}echo 'a\r\nb'\r\nprisma migrate reset\r\n",
    );
    let chain = "through `npm run fresh`, `package.json:2`, `scripts/reset.sh:3`";
    let reason = project.bash("npm run fresh").reason();
    assert!(
        reason.contains(&format!("{chain}: `prisma migrate reset` drops")),
        "{reason}"
    );
    let explained = project.banister(&["explain", "npm run fresh"]).stdout;
    assert!(
        explained.contains(&format!("runs prisma migrate reset ({chain})")),
        "{explained}"
    );
}

#[test]
fn a_huge_script_is_not_read_and_hides_nothing_after_it() {
    let project = workplace("");
    project.write("huge.sh", "echo a\n".repeat(100_000));
    project.write("chain.sh", "true &&\n".repeat(10_000) + "true");
    project.write("wide.sh", "sh wide.sh ${1}a\nsh wide.sh ${1}b\n");
    for (name, cause) in [
        ("huge.sh", "larger than 128 KiB"),
        ("chain.sh", "joins more than 500"),
        ("wide.sh", "could not be checked"),
    ] {
        let reason = project.bash(&format!("sh {name}")).reason();
        assert!(reason.contains(cause), "{reason}");
        assert_eq!(
            project.bash(&format!("sh {name}; reboot")).verdict(),
            "deny"
        );
    }
    project.commit("chore: add the scripts", &[]);
    assert_eq!(project.bash("sh huge.sh").verdict(), "pass");
}

#[test]
fn a_task_that_the_team_allows_stays_approved() {
    let project = workplace("commands:\n  - {program: make, args: [test], level: allow}\n");
    project.write("Makefile", "test:\n\tmkdir -p out\n\tpytest\n");
    assert_eq!(project.bash("make test").verdict(), "allow");
    project.write("Makefile", "test:\n\trm -rf ~\n");
    assert_eq!(project.bash("make test").verdict(), "deny");
}
