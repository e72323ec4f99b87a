//! What takes the place of an operator or a literal.

use super::Operation;
use crate::source::tree::{Node, Syntax};

pub fn other_operator(operator: &str) -> Option<(Operation, &'static str)> {
    use Operation::{Arithmetic, Boundary, Logic};
    Some(match operator {
        "<" => (Boundary, "<="),
        "<=" => (Boundary, "<"),
        ">" => (Boundary, ">="),
        ">=" => (Boundary, ">"),
        "==" => (Logic, "!="),
        "!=" => (Logic, "=="),
        "===" => (Logic, "!=="),
        "!==" => (Logic, "==="),
        "is" => (Logic, "is not"),
        "is not" => (Logic, "is"),
        "not in" => (Logic, "in"),
        "&&" => (Logic, "||"),
        "||" => (Logic, "&&"),
        "and" => (Logic, "or"),
        "or" => (Logic, "and"),
        "+" => (Arithmetic, "-"),
        "-" => (Arithmetic, "+"),
        "*" => (Arithmetic, "+"),
        "/" | "//" | "%" => (Arithmetic, "*"),
        _ => return None,
    })
}

/// Another value of the same type, which a test that only checks the type cannot tell apart.
pub fn other_literal(value: &Node) -> Option<String> {
    let other = match value.text {
        "true" => "false",
        "false" => "true",
        "True" => "False",
        "False" => "True",
        number if value.is(Syntax::Number) => {
            return Some(number.parse::<i32>().ok()?.checked_add(1)?.to_string());
        }
        _ if value.is(Syntax::String) => "\"?\"",
        _ => return None,
    };
    Some(other.to_owned())
}
