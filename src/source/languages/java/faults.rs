//! How Java writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling, bare_type};

pub const SPELLING: Spelling = Spelling {
    empty_result,
    ..LIKE_C
};

fn empty_result(declared: &str) -> Option<String> {
    let empty = match bare_type(declared) {
        _ if declared.ends_with(']') => "null",
        "" | "void" => "",
        "boolean" | "Boolean" => "false",
        "byte" | "short" | "char" | "int" | "long" | "float" | "double" | "Integer" => "0",
        "String" => "\"\"",
        "Optional" => "java.util.Optional.empty()",
        "List" | "Collection" => "java.util.Collections.emptyList()",
        _ => "null",
    };
    Some(empty.to_owned())
}
