//! How Kotlin writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling, bare_type};

pub const SPELLING: Spelling = Spelling {
    empty_result,
    ..LIKE_C
};

fn empty_result(declared: &str) -> Option<String> {
    let empty = match bare_type(declared) {
        _ if declared.ends_with('?') => "null",
        "" | "Unit" => "",
        "Boolean" => "false",
        "Int" | "Long" => "0",
        "Double" => "0.0",
        "String" => "\"\"",
        "List" | "Collection" => "emptyList()",
        "Set" => "emptySet()",
        "Map" => "emptyMap()",
        _ => return None,
    };
    Some(empty.to_owned())
}
