//! Commands whose verdict depends on the repository that they meet. No command here is ever run.

use crate::harness::Project;

#[track_caller]
fn assert_verdicts(project: &Project, cases: &[(&str, &str)]) {
    let found: Vec<(&str, String)> = cases
        .iter()
        .map(|(command, _)| (*command, project.bash(command).verdict()))
        .collect();
    let wanted: Vec<(&str, String)> = cases
        .iter()
        .map(|(command, verdict)| (*command, (*verdict).to_owned()))
        .collect();
    assert_eq!(found, wanted);
}

fn project() -> Project {
    Project::with(&[
        ("src/a.ts", "a\n"),
        ("src/b.ts", "b\n"),
        ("vendor/lib.go", "x\n"),
    ])
}

#[test]
fn a_clean_tree_has_nothing_to_lose() {
    let project = project();
    let commands = [
        "git reset --hard",
        "git checkout .",
        "git restore src",
        "git clean -fdx",
        "git switch -f main",
    ];
    assert_verdicts(&project, &commands.map(|command| (command, "pass")));
    project.write("src/a.ts", "changed\n");
    project.write("new.txt", "x\n");
    assert_verdicts(&project, &commands.map(|command| (command, "ask")));
}

#[test]
fn staged_work_and_deleted_files_survive_a_restore_from_the_index() {
    let project = project();
    project.write("src/a.ts", "changed\n");
    project.git(&["add", "-A"]);
    std::fs::remove_file(project.root.join("src/b.ts")).unwrap();
    assert_verdicts(
        &project,
        &[
            ("git restore src/a.ts", "pass"),
            ("git checkout -- src/b.ts", "pass"),
            ("git checkout HEAD -- src/a.ts", "ask"),
            ("git restore -SW src/a.ts", "ask"),
        ],
    );
}

#[test]
fn a_branch_may_go_once_another_ref_has_its_commits() {
    let project = project();
    project.git(&["branch", "merged"]);
    project.commit("feat: add c", &[("src/c.ts", "c\n")]);
    assert_verdicts(
        &project,
        &[
            ("git branch -D merged", "pass"),
            ("git reset --hard HEAD~1", "ask"),
            ("git switch main && git branch -D feature", "ask"),
        ],
    );
    project.git(&["switch", "-q", "main"]);
    let replacing = [
        "git branch -D feature",
        "git checkout -B feature",
        "git switch -C feature",
        "git branch -M merged feature",
    ];
    assert_verdicts(&project, &replacing.map(|command| (command, "ask")));
    project.git(&["update-ref", "refs/remotes/origin/feature", "feature"]);
    assert_verdicts(&project, &replacing.map(|command| (command, "pass")));
}

#[test]
fn a_push_without_a_refspec_is_judged_by_where_it_goes() {
    let project = project();
    project.git(&["config", "branch.feature.merge", "refs/heads/main"]);
    assert_verdicts(&project, &[("git push -f", "ask")]);
    project.git(&["config", "push.default", "upstream"]);
    assert_verdicts(
        &project,
        &[("git push -f", "deny"), ("git push -f origin HEAD", "ask")],
    );
    project.git(&["switch", "-q", "main"]);
    assert_verdicts(
        &project,
        &[
            ("git push", "pass"),
            ("git push --force-with-lease origin HEAD", "deny"),
            ("git branch -M main", "pass"),
        ],
    );
}

#[test]
fn aliases_are_judged_by_what_they_stand_for() {
    let project = project();
    project.git(&["config", "alias.pf", "push --force"]);
    project.git(&["config", "alias.quick", "!git add -A && git commit -n"]);
    project.git(&["config", "alias.co", "checkout"]);
    assert_verdicts(
        &project,
        &[
            ("git pf origin main", "deny"),
            ("git quick", "deny"),
            ("git co -b next", "pass"),
        ],
    );
}

#[test]
fn a_delete_is_judged_by_what_is_there() {
    let project = project();
    std::os::unix::fs::symlink(&project.home, project.root.join("dist")).unwrap();
    assert_verdicts(
        &project,
        &[
            ("rm -rf dist", "pass"),
            ("rm -rf dist/", "deny"),
            ("rm -rf vendor", "ask"),
        ],
    );
}
