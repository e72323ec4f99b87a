//! How C# writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling, bare_type};

pub const SPELLING: Spelling = Spelling {
    empty_result,
    ..LIKE_C
};

fn empty_result(declared: &str) -> Option<String> {
    let empty = match bare_type(declared) {
        "" | "void" => "",
        // What such a function returns depends on whether it is `async`.
        "Task" | "ValueTask" => return None,
        "string" => "\"\"",
        _ => "default",
    };
    Some(empty.to_owned())
}
