//! Scratch copies, and the processes of a check: neither may touch or outlast what it should not.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Child, Stdio};

use crate::harness::{BINARY, Project, Run, is_running, run, wait_until};

/// A project whose check runs in a copy, since `feature` is not checked out.
fn project(check: &str) -> Project {
    let project = Project::with(&[
        (".banister.yml", "checks:\n- run: sh ~/check\n"),
        (".gitignore", ".env\n.venv\nnode_modules\nvendor\nlocked\n"),
    ]);
    project.commit("docs: add notes", &[("notes.txt", "new\n")]);
    project.git(&["switch", "-q", "main"]);
    project.write("../check", format!("set -e\n{check}\n"));
    project
}

const IN_A_COPY: [&str; 4] = ["--base", "main", "--head", "feature"];

#[track_caller]
fn passes(project: &Project) {
    let run = project.check(&IN_A_COPY);
    assert_eq!(run.code, 0, "{run:?}");
}

fn start(project: &Project) -> Child {
    let mut command = project.command(BINARY);
    let command = command.arg("check").args(IN_A_COPY);
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    wait_until(|| std::fs::read(project.home.join("child")).is_ok_and(|id| id.ends_with(b"\n")));
    child.unwrap()
}

#[test]
fn no_write_reaches_the_original_and_none_is_left_for_the_next_copy() {
    let project = project(
        "test $(cat vendor/lib node_modules/dep/file .env | tr -d '\\n') = abc; test ! -e vendor/extra\n\
         echo x | tee vendor/lib vendor/extra node_modules/dep/file node_modules/self/README.md .env; .venv/bin/pip",
    );
    let root = project.root.display();
    project.write("vendor/lib", "a\n");
    project.write("node_modules/dep/file", "b\n");
    project.write("../shared.env", "c\n");
    symlink("../shared.env", project.root.join(".env")).unwrap();
    symlink(&project.root, project.root.join("node_modules/self")).unwrap();
    project.write_script(".venv/bin/pip", &format!("pwd > {root}/.venv/project.pth"));
    project.write(".venv/project.pth", "mine");

    passes(&project);
    project.write("vendor/more", "so that the check runs again");
    passes(&project);
    let files = [
        "vendor/lib",
        "node_modules/dep/file",
        ".env",
        ".venv/project.pth",
    ];
    assert_eq!(
        files.map(|file| project.read(file)).concat(),
        "a\nb\nc\nmine"
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_dependency_is_copied_again_only_when_it_has_changed() {
    let project =
        project("ls -i vendor/same >> ~/inodes; ln vendor/same ~/$$; cat vendor/* > ~/seen");
    for name in ["changed", "removed", "same"] {
        project.write(&format!("vendor/{name}"), name);
    }
    passes(&project);
    project.write("vendor/changed", "CHANGED");
    std::fs::remove_file(project.root.join("vendor/removed")).unwrap();
    passes(&project);
    assert_eq!(project.read("../seen"), "CHANGEDsame");
    let inodes = project.read("../inodes");
    assert_eq!(inodes.lines().next(), inodes.lines().nth(1));
}

#[test]
fn cargo_builds_the_copys_own_code_and_reuses_the_dependencies_that_are_built() {
    let manifest = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let dependency = Project::with(&[
        ("Cargo.toml", &manifest("tax-rates")),
        ("build.rs", "fn main() {}\n"),
        ("src/lib.rs", "pub const RATE: u8 = 7;\n"),
    ]);
    let manifest = format!(
        "{}[dependencies]\ntax-rates.git = 'file://{}'\n",
        manifest("shop"),
        dependency.root.display()
    );
    let main =
        |text: &str| format!("fn main() {{ println!(\"{text} {{}}\", tax_rates::RATE); }}\n");
    // rustup's own `cargo` would look for a toolchain in the scratch home.
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let project = Project::with(&[
        (".banister.yml", "checks:\n- run: sh ~/check\n"),
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", &manifest),
        ("src/main.rs", &main("old")),
    ]);
    project.write(
        "../check",
        format!("PATH={toolchain}:$PATH cargo run > ~/printed 2>&1\n"),
    );
    project.commit("feat: say it anew", &[("src/main.rs", &main("new"))]);
    project.git(&["switch", "-q", "main"]);
    assert_eq!(run(project.command("sh").arg("../check"), "").code, 0);
    assert!(project.read("../printed").contains("Compiling tax-rates"));

    passes(&project);
    let printed = project.read("../printed");
    assert!(printed.ends_with("new 7\n"), "{printed}");
    assert!(!printed.contains("Compiling tax-rates"), "{printed}");
}

#[test]
fn the_copy_is_a_private_repository_of_its_own() {
    let project = project(
        "test -z \"$(git status --porcelain)\"; git describe --tags main > ~/seen; git log -1 --format=%s >> ~/seen\n\
         ls -ld .. | cut -c1-10 >> ~/seen; git tag made; git commit -q --allow-empty -m made; pwd > ~/copy",
    );
    project.git(&["tag", "v1"]);
    project.write("locked/file", "");
    let locked = project.root.join("locked");
    std::fs::set_permissions(&locked, PermissionsExt::from_mode(0o000)).unwrap();
    passes(&project);
    std::fs::set_permissions(&locked, PermissionsExt::from_mode(0o700)).unwrap();
    assert_eq!(project.read("../seen"), "v1\ndocs: add notes\ndrwx------\n");
    assert_eq!(project.git(&["tag"]), "v1");
    assert!(!Path::new(project.read("../copy").trim()).exists());
}

#[test]
fn a_killed_banister_leaves_neither_the_check_nor_the_copy() {
    for signal in ["TERM", "KILL"] {
        let project =
            project("pwd > ~/copy; timeout 300 sh -c 'echo $$ > ~/child; exec sleep 300'");
        project.write(".env", "private");
        let mut banister = start(&project);
        let kill = format!("kill -{signal} {}", banister.id());
        run(project.command("sh").args(["-c", &kill]), "");
        assert!(!banister.wait().unwrap().success());
        wait_until(|| !is_running(&project.read("../child")));
        wait_until(|| !Path::new(project.read("../copy").trim()).exists());
    }
}

#[test]
fn a_process_that_leaves_the_group_still_ends_at_the_timeout() {
    let check = "timeout 300 sh -c 'trap \"\" TERM; echo $$ > ~/child; exec sleep 300'; true";
    let policy = serde_json::json!({"checks": [{"run": check, "timeout": 1}]});
    let project = Project::with(&[(".banister.yml", &policy.to_string())]);
    let Run { code, .. } = project.check(&[]);
    assert_eq!(code, 1);
    wait_until(|| !is_running(&project.read("../child")));
}
