//! How Rust writes a fault.

use crate::source::faults::spelling::{LIKE_C, Spelling, bare_type};

pub const SPELLING: Spelling = Spelling {
    skipped: |statement| format!("if false {{ {}; }}", statement.trim_end_matches(';')),
    early_return: |value, _| format!("if true {{ return {value}; }} "),
    empty_result,
    returns_last_expression: true,
    ..LIKE_C
};

/// Other types get none: a guess that does not compile would cost a build.
fn empty_result(declared: &str) -> Option<String> {
    let empty = match bare_type(declared) {
        "" => "",
        "()" => "()",
        "bool" => "false",
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64" | "i128"
        | "isize" => "0",
        "f32" | "f64" => "0.0",
        "Option" => "None",
        "String" | "Vec" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "PathBuf" => {
            "Default::default()"
        }
        "&str" | "&'static str" | "&'a str" => "\"\"",
        "Result" => {
            let arguments = declared
                .split_once('<')
                .map_or("()", |(_, arguments)| arguments);
            return Some(format!(
                "Ok({})",
                empty_result(arguments.split([',', '>']).next()?)?
            ));
        }
        _ => return None,
    };
    Some(empty.to_owned())
}
