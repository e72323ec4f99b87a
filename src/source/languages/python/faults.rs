//! How Python writes a fault.

use crate::source::faults::spelling::{Spelling, Switching, bare_type};

pub const SPELLING: Spelling = Spelling {
    not: "not ",
    never: "False and ",
    skipped: |_| "pass".to_owned(),
    early_return: |value, indentation| format!("return {value}\n{indentation}"),
    empty_result,
    aborted: None,
    refusal: |_, _| None,
    returns_last_expression: false,
    switching: Some(Switching::Swap),
};

fn empty_result(declared: &str) -> Option<String> {
    let empty = match bare_type(declared).to_lowercase().as_str() {
        "none" => "",
        "bool" => "False",
        "int" | "float" => "0",
        "str" => "\"\"",
        "list" | "sequence" | "iterable" => "[]",
        "dict" | "mapping" => "{}",
        _ => "None",
    };
    Some(empty.to_owned())
}
