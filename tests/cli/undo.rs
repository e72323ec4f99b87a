//! Snapshots and `banister undo`. The commands here do run, inside the project's scratch home.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::harness::{BASE62, BINARY, Project, Run, random, run, token};

const STORES: &str = ".local/state/banister/snapshots";

/// Each file's mode with its type, and its bytes or target.
type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn files_in(root: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let content = if entry.file_name() == ".git" {
                continue;
            } else if metadata.is_dir() {
                folders.push(path);
                continue;
            } else if metadata.is_symlink() {
                let target = path.read_link().unwrap();
                target.into_os_string().into_encoded_bytes()
            } else {
                std::fs::read(&path).unwrap()
            };
            let name = path.strip_prefix(root).unwrap().to_owned();
            files.insert(name, (metadata.mode(), content));
        }
    }
    files
}

/// With every kind of work that git could not bring back.
fn at_work() -> Project {
    let project = Project::with(&[
        (".gitignore", ".env\n*.db\ndata/\ndist/\n"),
        (".gitattributes", "*.txt text eol=lf\n"),
        ("src/app.py", "def app():\n    return 1\n"),
        ("src/staged.py", "staged = 1\n"),
        ("local.ini", "port = 1\n"),
        ("run.sh", "true\n"),
    ]);
    project.write("src/app.py", "def app():\n    return total(cart)\n");
    project.write("src/staged.py", "staged = 'in the index'\n");
    project.write("notes.txt", "\u{feff}call the bank\r\nrenew the lease\r\n");
    project.write("draft/image.bin", [0, 255, 13, 10, 0, 7]);
    project.write("draft/line\nbreak -x", "odd");
    project.write("draft/empty", "");
    project.write(".env", "MODE=local\n");
    project.write("dev.db", "rows");
    project.write("data/a/b.csv", "1,2\n");
    project.write("dist/by-hand.js", "kept");
    project.shell(
        r#"git add src/staged.py; chmod 755 run.sh; chmod 600 notes.txt .env
        ln -s ../nowhere draft/link; echo raw > "draft/$(printf 'caf\351')"
        git update-index --assume-unchanged local.ini; echo 'port = 2' > local.ini"#,
    );
    project
}

impl Project {
    /// Shows the hook the command, and runs it whatever the verdict.
    fn agent_runs(&self, command: &str) {
        self.bash(command);
        self.shell(command);
    }

    fn undo(&self, args: &[&str]) -> Run {
        let mut command = self.command(BINARY);
        let command = command.current_dir(&self.home).arg("-C").arg(&self.root);
        run(command.arg("undo").args(args), "")
    }

    #[track_caller]
    fn restore(&self, args: &[&str]) -> String {
        let run = self.undo(&[args, &["--yes"]].concat());
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout
    }

    /// Oldest first.
    fn snapshot_ids(&self) -> Vec<String> {
        let listing = self.undo(&[]).stdout;
        let headings = listing.lines().filter(|line| line.contains("Z  before "));
        headings.map(|line| line[..8].to_owned()).collect()
    }

    fn stored_bytes(&self) -> usize {
        let state = files_in(&self.home.join(".local/state/banister"));
        state.values().map(|(_, content)| content.len()).sum()
    }
}

#[rustfmt::skip]
const WAYS_TO_LOSE_WORK: [&str; 24] = [
    "git reset -q --hard",
    "git checkout -q -- .",
    "git restore --staged --worktree src",
    "git clean -qfd",
    "git clean -qfdx",
    "git stash -q -u && git stash drop -q",
    "git switch -q --discard-changes main",
    "git rm -qrf src/app.py src/staged.py",
    "git -c tar.umask=022 archive HEAD | tar -x",
    "echo gone > src/app.py",
    ": > .env",
    "sort notes.txt > notes.txt",
    "sed -i d src/app.py local.ini",
    "cp README.md dev.db",
    "mv run.sh notes.txt",
    "ln -sf README.md notes.txt; rm draft/link; echo file > draft/link",
    "rm -rf draft data dist",
    "find . -name '*.db' -delete -o -name '*.csv' -delete",
    "python3 -c 'import shutil; shutil.rmtree(\"data\"); open(\"notes.txt\", \"w\")'",
    "chmod -R a=r,u+wX draft notes.txt run.sh",
    "../generate",
    "git add -A && git commit -qm wip && git reset -q --hard HEAD~ && git reflog expire --expire=now --all && git gc -q --prune=now",
    "rm -rf .git src",
    "cd .. && rm -rf project",
];

#[test]
fn each_way_to_lose_work_is_undone_byte_for_byte() {
    for command in WAYS_TO_LOSE_WORK {
        let project = at_work();
        // The hook does not follow this program.
        project.write(
            "../generate",
            "#!/usr/bin/awk -f\nBEGIN { system(\"rm -r draft; date | tee src/*.py\") }\n",
        );
        project.shell("chmod +x ../generate");
        let before = files_in(&project.root);
        project.agent_runs(command);
        assert_ne!(files_in(&project.root), before, "{command}");
        project.restore(&["last"]);
        assert_eq!(files_in(&project.root), before, "{command}");
    }
}

#[test]
fn work_that_git_also_had_comes_back_after_an_unknown_program_deletes_the_project() {
    let project = at_work();
    project.start_session();
    let before = files_in(&project.root);
    project.bash("frobnicate");
    std::fs::remove_dir_all(&project.root).unwrap();
    let mut hook = project.command(BINARY);
    let stop = project.payload(json!({"hook_event_name": "Stop"}));
    let stop = run(hook.arg("hook").current_dir(&project.home), stop);
    assert!(stop.note().contains("has vanished"), "{stop:?}");

    let from_home = |args| {
        run(
            project
                .command(BINARY)
                .current_dir(&project.home)
                .args(args),
            "",
        )
    };
    assert!(from_home(vec!["undo"]).stdout.contains("before frobnicate"));
    let restored = from_home(vec!["undo", "last", "--yes"]);
    assert!(restored.stdout.contains("based on commit"), "{restored:?}");
    let after = files_in(&project.root);
    assert!(after.iter().all(|(path, file)| before[path] == *file));
    assert!(after.len() == 10 && after.contains_key(Path::new("src/staged.py")));
}

#[test]
fn a_shell_that_sits_in_the_deleted_folder_can_restore_it() {
    let project = at_work();
    project.bash("frobnicate");
    project.shell("export PWD; rm -rf ../project; banister undo last --yes notes.txt");
    assert_eq!(files_in(&project.root).len(), 1);
}

#[test]
fn file_tools_and_other_tools_are_covered() {
    for (tool, input, path) in [
        ("Write", json!({"file_path": ".env", "content": ""}), ".env"),
        (
            "Edit",
            json!({"file_path": "notes.txt", "new_string": "x"}),
            "notes.txt",
        ),
        (
            "Bash",
            json!({"command": "sqlite3 dev.db 'drop table a'"}),
            "dev.db",
        ),
        ("mcp__studio__regenerate", json!({}), "src/app.py"),
    ] {
        let project = at_work();
        let before = files_in(&project.root);
        project.tool(tool, input);
        project.write(path, "x");
        project.restore(&["last"]);
        assert_eq!(files_in(&project.root), before, "{tool}");
    }
}

#[test]
fn work_in_submodules_nested_repositories_and_conflicts_is_saved() {
    let project = Project::with(&[("both.txt", "base\n")]);
    project.shell(
        "git init -q ~/lib; cd ~/lib; echo a > a; git add -A; git commit -qm a; cd ~/project
        git -c protocol.file.allow=always submodule -q add ~/lib lib; echo ours > both.txt; git commit -qam lib
        git switch -qc other main 2>/dev/null; echo theirs > both.txt; git commit -qam theirs; git switch -q feature
        git merge -q other || echo settled > both.txt
        echo edit > lib/a; echo new > lib/b
        git init -q app; cd app; echo only > here; git add -A; git commit -qm here",
    );
    let before = files_in(&project.root);
    project.bash("frobnicate");
    project.shell("rm -rf app lib/a lib/b both.txt");
    project.restore(&["last"]);
    assert_eq!(files_in(&project.root), before);
}

#[test]
fn without_a_repository_the_named_files_are_saved() {
    let project = at_work();
    project.shell("rm -rf .git");
    let before = files_in(&project.root);
    project.agent_runs("rm -r src notes.txt");
    project.restore(&["last"]);
    assert_eq!(files_in(&project.root), before);
}

#[test]
fn reads_save_nothing_and_neither_does_undo_false() {
    let project = Project::with(&[(".banister.yml", "auto-approve: false\n")]);
    project.start_session();
    project.write("notes.txt", "mine");
    project.bash("git status && cat notes.txt /etc/hostname | wc -l");
    project.tool("Read", json!({"file_path": "notes.txt"}));
    project.bash("banister undo");
    assert!(project.snapshot_ids().is_empty());

    project.write(".banister.yml", "undo: false\n");
    project.hook(json!({"hook_event_name": "SessionStart", "session_id": "s2"}));
    project.bash("rm notes.txt");
    assert!(project.snapshot_ids().is_empty());
    assert_eq!(project.undo(&["last", "--yes"]).code, 2);
    let weakened = project.check(&["--only", "guard-weakened"]);
    assert!(weakened.stdout.contains("undo"), "{weakened:?}");
}

#[test]
fn the_list_has_the_command_and_the_files_but_no_secret() {
    let project = Project::with(&[(".gitignore", ".env\n")]);
    project.write("notes.txt", "mine");
    project.write(".env", "MODE=local");
    project.bash("npm test");
    project.bash(&format!("deploy-tool {}\nreset", token(1)));
    let listing = project.undo(&[]).stdout;
    assert!(
        listing.contains("before deploy-tool [redacted]\\nreset\n    1 file: notes.txt\n")
            && project.snapshot_ids().len() == 1,
        "{listing}"
    );
}

#[test]
fn a_restore_asks_takes_paths_deletes_nothing_and_can_be_undone() {
    let project = at_work();
    project.agent_runs("echo one > notes.txt; echo two > src/app.py; echo new > new.txt");
    let (id, changed) = (project.snapshot_ids().remove(0), files_in(&project.root));
    let unasked = project.undo(&[&id]);
    assert!(
        unasked.code == 2
            && unasked
                .stdout
                .contains("  replace  notes.txt\n  replace  src/app.py\n"),
        "{unasked:?}"
    );
    assert_eq!(
        run(project.command(BINARY).args(["undo", &id]), "n\n").code,
        2
    );
    for mistake in [&["00000000"][..], &[&id, "absent"], &[&id, "../outside"]] {
        assert_eq!(project.undo(&[mistake, &["--yes"]].concat()).code, 2);
    }
    assert_eq!(files_in(&project.root), changed);

    project.shell(&format!("cd src; echo y | banister undo {id} app.py"));
    assert!(project.read("src/app.py").contains("total(cart)"));
    assert_eq!(
        project.read("notes.txt") + &project.read("new.txt"),
        "one\nnew\n"
    );
    project.restore(&["last"]);
    assert_eq!(files_in(&project.root), changed);
}

#[test]
fn last_points_to_an_earlier_snapshot_and_finds_a_path_in_it() {
    let project = at_work();
    project.agent_runs("rm notes.txt");
    project.bash("npm test");
    let said = project.restore(&["last"]);
    assert!(
        said.contains("Nothing to restore") && said.contains("before rm notes.txt"),
        "{said}"
    );
    project.restore(&["last", "notes.txt"]);
    assert!(project.read("notes.txt").contains("lease"));
}

#[test]
fn what_is_in_the_way_is_moved_aside_and_no_link_is_written_through() {
    let project = at_work();
    project.bash("frobnicate");
    project.shell(
        "rm -r draft notes.txt; mkdir ~/elsewhere notes.txt; ln -s ~/elsewhere draft; echo inner > notes.txt/a
        truncate -s 101M src/app.py; echo theirs > ~/theirs; ln -sf ~/theirs run.sh",
    );
    project.restore(&["last"]);
    assert!(files_in(&project.home.join("elsewhere")).is_empty());
    assert_eq!(
        project.read("../theirs") + &project.read("run.sh"),
        "theirs\ntrue\n"
    );
    assert_eq!(project.read("notes.txt.before-undo/a"), "inner\n");
    assert!(project.root.join("draft/image.bin").exists());
    let large = project.root.join("src/app.py.before-undo");
    assert_eq!(large.metadata().unwrap().len(), 101 << 20);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_still_saved() {
    let project = Project::with(&[]);
    project.write("notes.txt", "first");
    // Only a file that has rested this long is taken for unchanged.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    project.bash("frobnicate");
    project.shell("cp -p notes.txt ~/time; printf other > notes.txt; touch -r ~/time notes.txt");
    project.agent_runs("rm notes.txt");
    project.restore(&["last"]);
    assert_eq!(project.read("notes.txt"), "other");
}

#[test]
fn a_damaged_copy_is_never_restored_and_is_mended_by_the_next_snapshot() {
    let project = Project::with(&[]);
    project.write("notes.txt", "mine");
    project.bash("frobnicate");
    project.shell(&format!(
        "for file in ~/{STORES}/*/objects/??/*; do rm $file; echo x > $file; done"
    ));
    project.write("notes.txt", "newer");
    let failed = project.undo(&["last", "--yes"]);
    assert!(
        failed.code == 2 && failed.stderr.contains("damaged"),
        "{failed:?}"
    );
    assert_eq!(project.read("notes.txt"), "newer");
    project.write("notes.txt", "mine");
    project.agent_runs("rm notes.txt");
    project.restore(&["last"]);
    assert_eq!(project.read("notes.txt"), "mine");
}

#[test]
fn what_cannot_be_saved_is_told_once_and_blocks_nothing() {
    let project = at_work();
    project.start_session();
    project.shell("truncate -s 101M huge.bin data/huge.bin");
    let first = project.bash("frobnicate");
    assert!(
        first.verdict() == "pass" && first.note().contains("`huge.bin`"),
        "{first:?}"
    );
    assert_eq!(project.bash("frobnicate").stdout, "");
    assert!(
        project
            .bash("rm -r data")
            .note()
            .contains("not save all of `data`")
    );
    assert_eq!(project.bash("rm -r data").note(), "");

    project.write("more.txt", random(1, BASE62, 50_000));
    let call =
        project.payload(json!({"tool_name": "Bash", "tool_input": {"command": "frobnicate"}}));
    for setting in [
        "trap '' XFSZ; ulimit -f 0",
        "export XDG_STATE_HOME=$PWD/README.md",
    ] {
        let script = format!("{setting}; exec banister hook");
        let hook = || run(project.command("sh").args(["-c", &script]), &call);
        let first = hook();
        assert!(
            first.verdict() == "pass" && first.note().contains("could not save"),
            "{first:?}"
        );
        assert!(!hook().note().contains("could not save"), "{setting}");
    }
    project.shell("rm notes.txt huge.bin");
    project.restore(&["last", "notes.txt"]);
}

#[test]
fn content_is_stored_once_for_undo_and_stop_and_never_in_the_repository() {
    const SIZE: usize = 400_000;
    for format in ["sha1", "sha256"] {
        let project = Project::empty();
        project.shell(&format!(
            "rm -rf .git; git init -q --object-format={format}"
        ));
        project.commit("chore: start", &[("README.md", "a")]);
        let repository = files_in(&project.root.join(".git"));
        for version in ["a", "b", "c"] {
            project.shell(&format!(
                "head -c {SIZE} /dev/urandom > big.bin; cp big.bin copy.bin"
            ));
            for session in [version, "all"] {
                let call = json!({"command": "frobnicate"});
                project
                    .hook(json!({"session_id": session, "tool_name": "Bash", "tool_input": call}));
                project.hook(json!({"session_id": session, "hook_event_name": "Stop"}));
            }
        }
        assert_eq!(project.stored_bytes() / SIZE, 3, "{format}");
        assert_eq!(files_in(&project.root.join(".git")), repository);
    }
}

#[test]
fn old_snapshots_go_with_their_content_but_a_live_conversation_keeps_its_start() {
    let project = Project::with(&[]);
    project.write("mine.txt", token(1));
    project.write("notes.txt", "call the bank");
    project.start_session();
    project.shell("head -c 400000 /dev/urandom > big.bin");
    project.agent_runs("rm big.bin notes.txt");
    project.shell(&format!(
        "find ~/{STORES} -type f ! -name '*.baseline' -exec touch -d '15 days ago' {{}} +"
    ));
    project.hook(json!({"hook_event_name": "SessionStart", "session_id": "s2"}));
    assert!(project.stored_bytes() < 100_000 && project.snapshot_ids().len() == 2);
    let stop = project.stop();
    assert!(
        stop.block().is_empty() && !stop.note().contains("could not"),
        "{stop:?}"
    );
    project.restore(&["last", "notes.txt"]);
}

#[test]
fn stop_tells_once_of_vanished_work_and_its_advice_works() {
    for (command, lost) in [
        ("git checkout -q src/app.py", "src/app.py"),
        (
            "git checkout -q src/app.py; echo 'more = 2' >> src/app.py",
            "src/app.py",
        ),
        ("git stash -q -- src/app.py", "src/app.py"),
        ("echo generated > notes.txt", "notes.txt"),
        ("rm draft/image.bin", "draft/image.bin"),
        ("rm -rf .git notes.txt", "notes.txt"),
    ] {
        let project = at_work();
        project.start_session();
        let before = files_in(&project.root);
        project.agent_runs(command);
        project.bash("npm test");
        let note = project.stop().note();
        assert!(
            note.contains(&format!("vanished from `{lost}`.")),
            "{command}: {note}"
        );
        assert!(!project.stop().note().contains("vanished"), "{command}");
        let advice = note
            .split('`')
            .find(|part| part.starts_with("banister undo"));
        project.shell(&format!("{} --yes", advice.unwrap()));
        assert_eq!(files_in(&project.root), before, "{command}");
    }
}

#[test]
fn work_that_was_edited_moved_or_committed_has_not_vanished() {
    for command in [
        "sed -i 's/cart/cart, tax/' src/app.py; echo 'buy milk' >> notes.txt",
        "mv notes.txt todo.txt; echo 'buy milk' >> todo.txt; mv draft drafts",
        "git add -A; git commit -qm 'chore: all'",
        "git update-index --no-assume-unchanged local.ini; git add -A; git commit -qm 'chore: all'; git switch -q main",
        "git update-index --no-assume-unchanged local.ini; git stash -q -u; git stash pop -q",
        "echo new > agents.txt; rm agents.txt",
    ] {
        let project = at_work();
        project.start_session();
        project.agent_runs(command);
        let note = project.stop().note();
        assert!(!note.contains("vanished"), "{command}: {note}");
    }
}
