//! What git will store of the file that it hands to the commit-msg hook.

use std::path::Path;

use anyhow::Result;

use super::Repo;

/// Follows the comment character on the line below which git drops everything.
pub const SCISSORS: &str = " ------------------------ >8 ------------------------";
/// The characters among which `core.commentChar = auto` chooses.
const AUTO_CHARACTERS: &str = "#;@!$%^&|:";
/// What lists, quotations and code start with in a message that was given by `-m` or `-F`.
const PROSE_MARKS: &str = "-*+>`\"'([";

/// The message without comments, and without the diff that `git commit -v` puts below scissors.
pub fn stored_message(written: &str) -> Result<String> {
    // Git tells hooks that no editor ran by setting it to `:`. Comment lines are then kept.
    let edited = std::env::var_os("GIT_EDITOR").is_none_or(|editor| editor != ":");
    // Most messages have nothing that could be a comment, and need no look at git's config.
    let is_prose = |first: char| {
        first.is_alphanumeric() || first.is_whitespace() || !edited && PROSE_MARKS.contains(first)
    };
    if written
        .lines()
        .all(|line| line.chars().next().is_none_or(is_prose))
    {
        return Ok(written.to_owned());
    }
    let settings = Repo::unlocated(".").ask(&[
        "config",
        "--get-regexp",
        r"^(core\.comment(char|string)|commit\.cleanup)$",
    ])?;
    let setting = |prefix: &str| {
        let line = settings
            .as_deref()?
            .lines()
            .rfind(|line| line.starts_with(prefix))?;
        Some(line.split_once(' ')?.1)
    };
    let comment = match setting("core.comment") {
        Some(auto) if auto.eq_ignore_ascii_case("auto") => automatic_comment(written),
        chosen => chosen.unwrap_or("#"),
    };
    let strips = match setting("commit.cleanup") {
        Some("strip") => true,
        Some("default") | None => edited,
        Some(_) => false,
    };
    let kept = written
        .lines()
        .take_while(|line| line.strip_prefix(comment) != Some(SCISSORS))
        .filter(|line| !(strips && line.starts_with(comment)));
    Ok(kept.flat_map(|line| [line, "\n"]).collect())
}

/// Whether the message in this file is a merge's. Git keeps both files in the work tree's own git folder.
pub fn concludes_merge(message_file: &Path) -> bool {
    message_file.with_file_name("MERGE_HEAD").exists()
}

/// Git's own comments come last, so they show which character it chose.
fn automatic_comment(written: &str) -> &str {
    let last = written
        .lines()
        .find(|line| line.ends_with(SCISSORS))
        .or(written.trim_end().lines().last());
    last.and_then(|line| line.get(..1))
        .filter(|first| AUTO_CHARACTERS.contains(first))
        .unwrap_or("#")
}
