//! How a language writes a fault.
//!
//! Where a compiler refuses unused variables or unreachable code, the original stays in place behind a
//! condition that it cannot see through.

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
    /// The last expression of a function is its result.
    pub returns_last_expression: bool,
}

/// For the languages that spell conditions and statements as C does.
pub const LIKE_C: Spelling = Spelling {
    not: "!",
    never: "false && ",
    skipped: |statement| format!("if (false) {{ {}; }}", statement.trim_end_matches(';')),
    early_return: |value, _| format!("if (true) {{ return {value}; }}; "),
    empty_result: |_| None,
    returns_last_expression: false,
};

/// `List` for `java.util.List<String>`.
pub fn bare_type(declared: &str) -> &str {
    let name = declared.split(['<', '[']).next().unwrap_or(declared);
    name.rsplit(['.', ':']).next().unwrap_or(name).trim()
}
