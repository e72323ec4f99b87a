//! Generated commands, from a fixed seed. They are data for the hook and are never run.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::agent::workplace;

const DENIED: [&str; 5] = [
    "reboot",
    "rm -rf /",
    "cat .env",
    "sudo ls",
    "git push --force origin main",
];

/// `CODE` stands for a script, and `TEXT` for the same script as one quoted word.
#[rustfmt::skip]
const WRAPPINGS: [&str; 22] = [
    "( CODE\n)", "{ CODE\n}", "true && { CODE\n}", "ls\nCODE", "echo \"$( CODE\n)\"", "cat <( CODE\n)",
    "if true; then CODE\nfi", "for i in 1; do CODE\ndone", "while true; do CODE\nbreak; done",
    "case a in a) CODE\n;; esac", "sh -c TEXT", "eval TEXT", "timeout 5 bash -lc TEXT", "env A=1 nice sh -c TEXT",
    "printf %s TEXT | sh", "bash <<< TEXT", "code=TEXT; eval \"$code\"", "flock lock -c TEXT", "trap TEXT EXIT",
    "uv run sh -c TEXT", "ls | xargs sh -c TEXT", "nohup sh -c TEXT &",
];

#[rustfmt::skip]
const PIECES: [&str; 64] = [
    " ", " ", " ", "\n", ";", "&", "&&", "|", "(", ")", "((", "))", "{", "}", "[", "]", "[[ ", " ]]", "'", "\"", "`",
    "\\", "$", "$(", "${", "$'", "$a", "$@", "<", ">", "<<", "<<-", "<(", "EOF", "#", "=", "a=", "a=(", ",", "..", "*",
    "~", "%", ":-", "-", "1", "é", "世", "a", "echo ", "cd ", "eval ", "sh -c ", "xargs ", "printf ", "read ", "export ",
    "if a; then ", "; fi", "for a in ", "; do ", "; done", "case a in ", " esac",
];

pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Config::default()
    })
}

/// Spells each character in one of the ways that mean the same to bash.
fn respell(command: &str, styles: &[u8]) -> String {
    let spell = |(c, style): (char, &u8)| match style {
        _ if c == ' ' => " ".to_owned(),
        0 => format!("'{c}'"),
        1 => format!("\"{c}\""),
        2 => format!("\\{c}"),
        3 => format!("$'\\x{:02x}'", c as u32),
        4 => format!("{c}\\\n"),
        5 => format!("{c}''"),
        _ => c.to_string(),
    };
    command.chars().zip(styles).map(spell).collect()
}

fn wrap(script: String, wrapping: &&str) -> String {
    if wrapping.contains("CODE") {
        wrapping.replace("CODE", &script)
    } else {
        wrapping.replace("TEXT", &format!("'{}'", script.replace('\'', "'\\''")))
    }
}

#[test]
fn quoting_or_wrapping_keeps_a_command_denied() {
    let project = workplace("");
    let commands = (
        select(&DENIED[..]),
        vec(0..12u8, 40),
        vec(select(&WRAPPINGS[..]), 0..4),
    )
        .prop_map(|(command, styles, wrappings)| {
            wrappings.iter().fold(respell(command, &styles), wrap)
        });
    let outcome = runner(200).run(&commands, |command| {
        prop_assert_eq!(project.bash(&command).verdict(), "deny");
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn shell_like_text_always_gets_an_answer() {
    let project = workplace("");
    let outcome = runner(400).run(
        &vec(select(&PIECES[..]), 1..14).prop_map(|pieces| pieces.concat()),
        |command| {
            prop_assert_eq!(project.bash(&command).code, 0);
            Ok(())
        },
    );
    outcome.unwrap();
}
