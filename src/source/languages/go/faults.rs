//! How Go writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling};

pub const SPELLING: Spelling = Spelling {
    empty_result,
    ..LIKE_C
};

fn empty_result(declared: &str) -> Option<String> {
    if declared.is_empty() {
        return Some(String::new());
    }
    let results = declared
        .strip_prefix('(')
        .and_then(|list| list.strip_suffix(')'))
        .unwrap_or(declared);
    // A result may have a name before its type.
    let types = results
        .split(',')
        .map(|result| result.split_whitespace().last());
    let zeros: Option<Vec<String>> = types.map(|name| name.map(zero_value)).collect();
    Some(zeros?.join(", "))
}

fn zero_value(name: &str) -> String {
    match name {
        "bool" => "false".to_owned(),
        "string" => "\"\"".to_owned(),
        "int" | "int32" | "int64" | "uint" | "uint32" | "uint64" | "float64" | "byte" | "rune" => {
            "0".to_owned()
        }
        "error" | "any" => "nil".to_owned(),
        _ if name.starts_with('*') || name.starts_with("[]") || name.starts_with("map[") => {
            "nil".to_owned()
        }
        _ => format!("*new({name})"),
    }
}
