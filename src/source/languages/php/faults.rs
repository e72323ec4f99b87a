//! How PHP writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling};

pub const SPELLING: Spelling = Spelling {
    empty_result,
    ..LIKE_C
};

/// Other types get none: PHP itself would refuse `null`, and that would pass for a test that noticed.
fn empty_result(declared: &str) -> Option<String> {
    let empty = match declared {
        "void" => "",
        "bool" => "false",
        "int" | "float" => "0",
        "string" => "''",
        "array" | "iterable" => "[]",
        _ if declared.is_empty() || declared.starts_with('?') || declared == "mixed" => "null",
        _ => return None,
    };
    Some(empty.to_owned())
}
