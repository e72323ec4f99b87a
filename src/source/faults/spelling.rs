//! How a language writes a fault.
//!
//! Where a compiler refuses unused variables or unreachable code, the original stays in place behind a
//! condition that it cannot see through.

use super::detours::{Detour, Insertion};

pub struct Spelling {
    /// Comes before a condition in parentheses.
    pub not: &'static str,
    /// Comes before a condition in parentheses, and makes it false.
    pub never: &'static str,
    /// A statement that does not run this one.
    pub skipped: fn(&str) -> String,
    /// Code that returns a value at once, to stand before a statement with this indentation.
    pub early_return: fn(value: &str, indentation: &str) -> String,
    /// An empty value for a function with this declared result, which is empty if there is none.
    /// It is the empty text for a function that returns nothing.
    pub empty_result: fn(&str) -> Option<String>,
    /// An expression that fails in place of giving this value, where a language cannot make one of each type.
    pub aborted: Option<fn(&str) -> String>,
    /// For a file, by its path and text, of which a build may leave parts out: what fails only where it is compiled.
    pub refusal: fn(&str, &str) -> Option<&'static str>,
    /// The last expression of a function is its result.
    pub returns_last_expression: bool,
    /// Without one, each fault costs a build and a start of the runner.
    pub switching: Option<Switching>,
}

/// How one fault takes the place of another, without a new build or a new start.
///
/// A function here writes a detour, with the copy of the body first. It writes nothing where none fits.
pub enum Switching {
    /// The build has every fault, and a file tells the program which to use.
    Flag(fn(&Detour) -> Vec<Insertion>),
    /// The source has every fault, and a hook in the runner repeats tests with each.
    Hook(fn(&Detour) -> Vec<Insertion>),
    /// A hook in the runner replaces the code of loaded functions, so the source stays as it is.
    Swap,
}

/// For the languages that spell conditions and statements as C does.
pub const LIKE_C: Spelling = Spelling {
    not: "!",
    never: "false && ",
    skipped: |statement| format!("if (false) {{ {}; }}", statement.trim_end_matches(';')),
    early_return: |value, _| format!("if (true) {{ return {value}; }}; "),
    empty_result: |_| None,
    aborted: None,
    refusal: |_, _| None,
    returns_last_expression: false,
    switching: None,
};

/// `List` for `java.util.List<String>`.
pub fn bare_type(declared: &str) -> &str {
    let name = declared.split(['<', '[']).next().unwrap_or(declared);
    name.rsplit(['.', ':']).next().unwrap_or(name).trim()
}
