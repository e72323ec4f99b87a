//! How Go writes a fault.

use crate::source::faults::detours::{Detour, Insertion};
use crate::source::faults::spelling::{LIKE_C, Spelling, Switching};
use crate::source::tree::Syntax;

pub const SPELLING: Spelling = Spelling {
    empty_result,
    refusal: |path, text| has_build_constraint(path, text).then_some(")("),
    switching: Some(Switching::Flag(detour)),
    ..LIKE_C
};

/// Go builds a file only for the system or processor that its name ends with.
#[rustfmt::skip]
const NAMED_TARGETS: &[&str] = &[
    "windows", "darwin", "linux", "freebsd", "netbsd", "openbsd", "solaris", "aix", "plan9", "android", "ios", "js", "wasip1",
    "wasm", "386", "amd64", "arm", "arm64", "ppc64le", "riscv64", "s390x",
];

fn has_build_constraint(path: &str, text: &str) -> bool {
    let ending = path.trim_end_matches(".go").rsplit_once('_');
    ending.is_some_and(|(_, it)| NAMED_TARGETS.contains(&it)) || text.contains("//go:build")
}

/// The copy is a function of its own, since labels and named results belong to a function.
fn detour(detour: &Detour) -> Vec<Insertion> {
    let Detour {
        file,
        function,
        broken,
        number,
        flag,
        ..
    } = detour;
    let Some(package) = file
        .children
        .first()
        .filter(|_| function.is(Syntax::Function))
    else {
        return Vec::new();
    };
    let leave = match detour.result() {
        "" => format!("func() {broken}(); return"),
        result => format!("return func() {result} {broken}()"),
    };
    let (is_on, os) = (
        format!("banisterFlag{number}"),
        format!("banisterOs{number}"),
    );
    vec![
        detour.at_start(format!("\nif {is_on} {{ {leave} }};")),
        Insertion {
            at: package.span().end,
            text: format!("; import {os} \"os\""),
        },
        Insertion {
            at: file.span().end,
            text: format!(
                "\nvar {is_on} = func() bool {{ _, err := {os}.Stat({flag}); return err == nil }}()\n"
            ),
        },
    ]
}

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
