//! How much of a command is followed. What lies past a limit is reported as a gap.

pub const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 40;
/// Statements followed, counting each round of a loop.
pub const MAX_STEPS: usize = 20_000;
/// Words in a script. What is quoted or in a here-document does not add to them.
pub const MAX_WORDS: usize = 20_000;
/// Words that one word may expand to.
pub const MAX_EXPANSION: usize = 10_000;
/// Text that all expansions together may produce.
pub const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// The size of a script, or of a file of tasks, that is followed.
pub const MAX_SCRIPT_BYTES: u64 = 128 << 10;
/// Scripts and tasks followed for one command.
pub const MAX_SCRIPTS: usize = 100;
/// Commands that `&&`, `||` and `|` join into one in a script. The parser recurses for each.
pub const MAX_CHAIN: usize = 500;

pub fn check_depth(depth: usize) -> Result<(), String> {
    if depth > MAX_NESTING {
        Err(format!("it nests more than {MAX_NESTING} levels deep"))
    } else {
        Ok(())
    }
}
