//! The hook agrees with bash on what is valid, and has limits that end in an answer. No command here is ever run.

use crate::agent::workplace;
use crate::harness::run;

/// Valid, but beyond the parser crate.
const UNSUPPORTED: [&str; 1] = ["for x in a b; { echo $x; }"];

#[test]
fn what_bash_accepts_is_parsed_and_what_it_rejects_is_stopped() {
    let project = workplace("");
    let is_wrong = |command: &&str| {
        // With `-n`, bash only reads.
        let is_valid = run(
            project.command("bash").args(["-O", "extglob", "-n"]),
            command,
        )
        .code
            == 0;
        let reason = project.bash(command).reason();
        let is_unparsed =
            reason.contains("[unparsed-command]") && !reason.contains("only known when it runs");
        is_unparsed == (is_valid && !UNSUPPORTED.contains(command))
    };
    let wrong: Vec<&str> = include_str!("../cases/shell-syntax.txt")
        .trim_end()
        .split("\n%%\n")
        .filter(is_wrong)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn a_command_past_a_limit_is_stopped_with_the_cause() {
    let project = workplace("");
    let cases = [
        (nest("echo $(", "ls", ")", 10_000), "levels deep"),
        (nest("echo ${a:-", "b", "}", 10_000), "levels deep"),
        (nest("( ", "ls", " )", 10_000), "levels deep"),
        (nest("eval ", "ls", "", 5_000), "levels deep"),
        (nest("nice ", "ls", "", 5_000), "levels deep"),
        (nest("builtin ", "cd", "", 5_000), "levels deep"),
        (nest("time ", "ls", "", 100_000), "levels deep"),
        (nest("if true; then ", "ls", "; fi", 1_000), "too deep"),
        (nest("if true; then ", "ls", "; fi", 10_000), "20000 words"),
        (format!("echo {}", "{a,b}".repeat(60)), "10000 words"),
        (format!("echo {}", "a".repeat(12 << 20)), "1 MiB"),
        (nest("true && ", "ls", "", 10_000), "does not parse"),
        (nest("cat | ", "ls", "", 10_000), "does not parse"),
        (
            format!("a=xx; {} echo $a", "a=$a$a; ".repeat(100)),
            "64 MiB",
        ),
        (
            format!("a=(x); {} ls", "a+=(\"${a[@]}\"); ".repeat(100)),
            "64 MiB",
        ),
        (nest("cd a; ", "ls", "", 9_000), "could not be checked"),
        (
            nest("for a in 1 2 3 4 5 6 7 8 9; do ", "true", "; done", 12),
            "steps",
        ),
    ];
    for (command, cause) in cases {
        let run = project.bash(&command);
        assert!(
            run.verdict() == "ask" && run.reason().contains(cause),
            "{command:.40}: {run:?}"
        );
    }
}

#[test]
fn long_commands_within_the_limits_are_followed_to_their_end() {
    let project = workplace("");
    for command in [
        nest("true && ", "reboot", "", 1_000),
        nest("cat | ", "reboot", "", 1_000),
        nest("echo $(", "reboot", ")", 15),
        nest("if true; then ", "reboot", "; fi", 15),
        nest("while true; do ", "reboot", "; done", 15),
        format!(
            "if a; then b; {} else reboot; fi",
            "elif a; then b; ".repeat(2_000)
        ),
    ] {
        assert_eq!(project.bash(&command).verdict(), "deny", "{command:.40}");
    }
}

#[test]
fn brackets_in_text_are_not_nesting() {
    let project = workplace("");
    let code = "if (a) { call(( [ reboot,\n".repeat(20_000);
    for command in [
        format!("cat > a.js <<'EOF'\n{code}EOF"),
        format!("cat > a.js <<EOF\n{code}EOF"),
        format!("echo \"$(cat <<'EOF'\n{code}EOF\n)\" > a.js"),
        format!("echo '{code}' > a.js"),
    ] {
        assert_eq!(project.bash(&command).verdict(), "pass", "{command:.40}");
    }
}

#[test]
fn dots_after_a_symlink_are_not_approved() {
    let project = workplace("");
    std::os::unix::fs::symlink("src/deploy", project.root.join("link")).unwrap();
    assert_eq!(
        project
            .bash("cd link; cd ..; cat ../Documents/a.txt")
            .verdict(),
        "pass"
    );
}
