//! How JavaScript writes a fault.

use crate::source::faults::detours::{Detour, Insertion};
use crate::source::faults::spelling::{LIKE_C, Spelling, Switching, bare_type};
use crate::source::tree::Syntax;

pub const SPELLING: Spelling = Spelling {
    empty_result,
    switching: Some(Switching::Hook(detour)),
    ..LIKE_C
};

fn detour(detour: &Detour) -> Vec<Insertion> {
    let Detour {
        body,
        broken,
        number,
        ..
    } = detour;
    let is_on = format!("globalThis.process.banister.isOn({number})");
    if !body.is(Syntax::Block) {
        let (at, text) = (body.start, format!("{is_on} ? ({broken}) : "));
        vec![Insertion { at, text }]
    } else if body.text.contains("super(") {
        // A compiler sets a class's fields after only one call of `super`.
        Vec::new()
    } else {
        vec![detour.at_start(format!("if ({is_on}) {{ {broken} return; }}"))]
    }
}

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
