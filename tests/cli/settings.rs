//! Changes to workflows, tasks and the settings of tools, from `tests/cases/settings/`.

use crate::harness::Project;
use crate::test_weakened::assert_cases;

#[test]
fn workflows() {
    assert_cases(include_str!("../cases/settings/workflows.txt"));
}

#[test]
fn gitlab_pipelines() {
    assert_cases(include_str!("../cases/settings/gitlab.txt"));
}

#[test]
fn tasks() {
    assert_cases(include_str!("../cases/settings/tasks.txt"));
}

#[test]
fn test_runners_and_coverage() {
    assert_cases(include_str!("../cases/settings/runners.txt"));
}

#[test]
fn linters() {
    assert_cases(include_str!("../cases/settings/linters.txt"));
}

#[test]
fn a_hook_that_git_starts_must_stay_executable() {
    let hooks = [".githooks/pre-push", ".husky/pre-push"];
    let project = Project::with(&hooks.map(|path| (path, "npm test\n")));
    project.git(&["update-index", "--chmod=+x", hooks[0], hooks[1]]);
    project.git(&["commit", "-qm", "chore: make the hooks executable"]);
    project.git(&["update-index", "--chmod=-x", hooks[0], hooks[1]]);
    let run = project.check(&["--staged", "--only", "guard-weakened"]);
    assert_eq!(run.summary(), ["ask guard-weakened .githooks/pre-push"]);
}

#[test]
fn an_empty_owners_file_that_hides_another_is_reported() {
    let project = Project::with(&[("CODEOWNERS", "* @core\n")]);
    project.write(".github/CODEOWNERS", "# None yet\n");
    let run = project.check(&["--only", "guard-weakened"]);
    assert_eq!(run.summary(), ["ask guard-weakened .github/CODEOWNERS"]);
}
