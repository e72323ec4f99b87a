//! Approval and secret access where the answer depends on what is on disk.

use std::os::unix::fs::symlink;

use crate::agent::workplace;
use crate::harness::Project;

#[track_caller]
fn assert_verdicts(project: &Project, cases: &[(&str, &str)]) {
    for (command, verdict) in cases {
        assert_eq!(project.bash(command).verdict(), *verdict, "{command}");
    }
}

#[test]
fn a_link_is_judged_by_where_it_leads() {
    let project = workplace("");
    for (target, link) in [
        ("../.env", "docs/settings"),
        ("../../Documents", "tests/shared"),
        ("README.md", "intro"),
    ] {
        symlink(target, project.root.join(link)).unwrap();
    }
    assert_verdicts(
        &project,
        &[
            ("cat intro", "allow"),
            ("cat docs/settings", "deny"),
            ("cat docs/*", "deny"),
            ("cat tests/shared/a.txt", "pass"),
            ("cat tests/shared/../other-repo/a", "pass"),
            ("cd tests/shared", "pass"),
            ("grep -r x docs tests", "allow"),
            ("grep -R x docs", "pass"),
            ("grep -R x tests", "pass"),
            ("rg -L x docs", "pass"),
            ("find docs | xargs cat", "pass"),
        ],
    );
}

#[test]
fn a_file_named_like_an_option_is_one() {
    let project = workplace("");
    project.write("docs/-oout", "x\n");
    assert_verdicts(
        &project,
        &[
            ("cd docs && sort *", "pass"),
            ("cd docs && ls | xargs sort", "pass"),
            ("sort docs/*", "allow"),
        ],
    );
}

#[test]
fn a_search_is_approved_only_if_it_skips_every_secret() {
    let project = workplace("");
    project.write("src/deploy/signing.p12", "x\n");
    project.write("build/.env", "x\n");
    assert_verdicts(
        &project,
        &[
            ("grep -r x src", "pass"),
            ("rg x", "pass"),
            ("rg --hidden x build", "pass"),
            ("rg x build", "allow"),
            ("git grep x", "allow"),
            ("grep -r x src --exclude-dir=deploy", "allow"),
            ("grep -r x src --exclude=deploy", "pass"),
            ("rg x -g '!*.p12'", "allow"),
            (
                "find src -type f -not -path '*/deploy/*' | xargs cat",
                "allow",
            ),
            ("find src -type f -not -name deploy | xargs cat", "pass"),
        ],
    );
}

#[test]
fn content_tells_a_look_alike_from_a_secret() {
    let project = workplace("");
    project.write("tls/server.pem", "-----BEGIN CERTIFICATE-----\n");
    project.write(".npmrc", "save-exact=true\n");
    project.write("web/.npmrc", "_authToken=abcdef\n");
    project.write("api/.env/pyvenv.cfg", "x\n");
    assert_verdicts(
        &project,
        &[
            ("cat tls/server.pem", "allow"),
            ("cat .npmrc", "allow"),
            ("cat web/.npmrc", "deny"),
            ("grep -r x api/.env", "allow"),
        ],
    );
}
