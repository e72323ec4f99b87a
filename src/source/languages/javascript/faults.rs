//! How JavaScript writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling, bare_type};

pub const SPELLING: Spelling = Spelling {
    empty_result,
    ..LIKE_C
};

fn empty_result(declared: &str) -> Option<String> {
    if let Some(promised) = declared.strip_prefix("Promise<") {
        return empty_result(promised.strip_suffix('>')?);
    }
    let empty = match bare_type(declared) {
        _ if declared.ends_with("[]") && !declared.contains('|') => "[]",
        "Array" | "ReadonlyArray" => "[]",
        "void" => "",
        "boolean" => "false",
        "number" => "0",
        "string" => "\"\"",
        "" => "undefined",
        _ => "undefined as any",
    };
    Some(empty.to_owned())
}
