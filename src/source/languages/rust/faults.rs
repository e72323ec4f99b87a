//! How Rust writes a fault.

use crate::source::faults::detours::{Detour, Insertion};
use crate::source::faults::spelling::{LIKE_C, Spelling, Switching, bare_type};
use crate::source::tree::Syntax;

pub const SPELLING: Spelling = Spelling {
    skipped: |statement| format!("if false {{ {}; }}", statement.trim_end_matches(';')),
    early_return: |value, _| format!("if true {{ return {value}; }} "),
    empty_result,
    aborted: Some(|value| format!("if true {{ panic!() }} else {{ {value} }}")),
    // The condition may stand in another file, on the module's declaration.
    refusal: |_, _| Some("{ compile_error!(\"\"); }"),
    returns_last_expression: true,
    switching: Some(Switching::Flag(detour)),
    ..LIKE_C
};

fn detour(detour: &Detour) -> Vec<Insertion> {
    let Detour {
        function,
        body,
        broken,
        flag,
        ..
    } = detour;
    let signature = &function.text[..body.start - function.start];
    // A constant function cannot read a file, and two copies of a closure have two types.
    let is_constant = signature
        .split_whitespace()
        .take_while(|word| *word != "fn")
        .any(|word| word == "const");
    if !function.is(Syntax::Function) || is_constant || detour.result().contains("impl ") {
        return Vec::new();
    }
    // The crate may be `no_std`, and may deny any lint.
    vec![detour.at_start(format!(
        "\n#[allow(warnings, unused, unused_qualifications, rust_2018_idioms)] let () = {{ extern crate std; \
         static BANISTER_FLAG: std::sync::OnceLock<bool> = std::sync::OnceLock::new(); \
         if *BANISTER_FLAG.get_or_init(|| std::path::Path::new({flag}).exists()) {{ return {broken}; }} }};"
    ))]
}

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
