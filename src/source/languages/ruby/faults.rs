//! How Ruby writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling};

pub const SPELLING: Spelling = Spelling {
    skipped: |_| "nil".to_owned(),
    early_return: |value, _| format!("return {value}; "),
    empty_result: |_| Some("nil".to_owned()),
    returns_last_expression: true,
    ..LIKE_C
};
