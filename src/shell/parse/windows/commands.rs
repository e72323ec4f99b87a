//! PowerShell's pipelines, and the arguments of a command, where a bare word is text.

use super::cursor::{Cursor, is_name_character};
use super::expressions::{
    double_quoted, escaped, expansion, members, operation, primary, single_quoted,
    starts_expression,
};
use super::statements::statement;
use super::syntax::{Argument, Form, Node, Redirect};
use crate::shell::parse::syntax::Parsed;

pub const ASSIGNMENTS: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "??="];

pub fn is_at_end(cursor: &Cursor) -> bool {
    cursor.peek().is_none_or(|c| "\n;|&)}".contains(c))
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || ";|&(){},".contains(character)
}

/// Pipelines joined by `&&` and `||`, or an assignment.
pub fn pipelines(cursor: &mut Cursor) -> Parsed<Node> {
    let mut nodes = vec![pipeline(cursor)?];
    while cursor.eat_any(&["&&", "||"]).is_some() {
        cursor.skip_lines();
        nodes.push(pipeline(cursor)?);
    }
    // It runs in the background.
    cursor.eat("&");
    Ok(match nodes.len() {
        1 => nodes.remove(0),
        _ => Node::Sequence(nodes),
    })
}

fn pipeline(cursor: &mut Cursor) -> Parsed<Node> {
    let first = if starts_expression(cursor) {
        let node = operation(cursor, true)?;
        if let Some(operator) = cursor.eat_any(ASSIGNMENTS) {
            cursor.skip_lines();
            return Ok(Node::Assignment {
                target: Box::new(node),
                value: Box::new(cursor.nested(statement)?),
                keeps_old: operator != "=",
            });
        }
        let mut redirects = Vec::new();
        while redirect(cursor, &mut redirects)? {
            cursor.skip_blanks();
        }
        if !is_at_end(cursor) {
            return cursor.unexpected();
        }
        node.redirected(redirects)
    } else {
        command(cursor)?
    };
    let mut stages = vec![first];
    while cursor.eat_after_lines(|ahead| !ahead.is_at("||") && ahead.eat("|")) {
        cursor.skip_lines();
        stages.push(command(cursor)?);
    }
    Ok(Node::pipeline(stages))
}

fn command(cursor: &mut Cursor) -> Parsed<Node> {
    let is_dot_sourced = cursor
        .rest
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with([' ', '\t', '$', '(', '{', '"', '\'']));
    if cursor.is_at("&") || is_dot_sourced {
        cursor.advance();
        cursor.skip_blanks();
    }
    let name = Box::new(argument(cursor)?.node);
    let (mut arguments, mut redirects) = (Vec::new(), Vec::new());
    loop {
        cursor.skip_blanks();
        if is_at_end(cursor) {
            return Ok(Node::Command { name, arguments }.redirected(redirects));
        } else if cursor.eat("--% ") {
            // The rest goes to the program as it stands.
            let words = cursor.take_while(|c| !"\n|".contains(c)).split_whitespace();
            arguments.extend(words.map(|word| Argument {
                node: Node::Text(word.trim_matches('"').to_owned()),
                form: Form::Bare,
            }));
        } else if !redirect(cursor, &mut redirects)? {
            arguments.push(argument_list(cursor)?);
        }
    }
}

/// Whether there was one.
fn redirect(cursor: &mut Cursor, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
    let mut ahead = *cursor;
    let stream = ahead.eat_any(&["1", "2", "3", "4", "5", "6", "*"]);
    let Some(operator) = ahead.eat_any(&[">&1", ">&2", ">>", ">"]) else {
        return Ok(false);
    };
    *cursor = ahead;
    if !operator.contains('&') {
        cursor.skip_blanks();
        redirects.push(Redirect {
            target: argument(cursor)?.node,
            appends: operator == ">>",
            takes_output: matches!(stream, None | Some("1" | "*")),
        });
    }
    Ok(true)
}

/// Arguments joined by commas are one.
fn argument_list(cursor: &mut Cursor) -> Parsed<Argument> {
    let first = argument(cursor)?;
    let mut items = vec![first.node];
    cursor.skip_blanks();
    while cursor.eat(",") {
        cursor.skip_lines();
        items.push(argument(cursor)?.node);
        cursor.skip_blanks();
    }
    Ok(Argument {
        node: match items.len() {
            1 => items.remove(0),
            _ => Node::Sequence(items),
        },
        form: first.form,
    })
}

pub fn argument(cursor: &mut Cursor) -> Parsed<Argument> {
    let value = |node| Argument {
        node,
        form: Form::Value,
    };
    let openings = ["(", "{", "@(", "@{", "\"", "'", "@\"", "@'"];
    if openings.iter().any(|opening| cursor.is_at(opening)) {
        let node = primary(cursor)?;
        return Ok(value(members(cursor, node, false)?));
    }
    let mut ahead = *cursor;
    if ahead.eat("@") {
        let name = ahead.take_while(is_name_character);
        if !name.is_empty() && ahead.peek().is_none_or(ends_word) {
            *cursor = ahead;
            return Ok(Argument {
                node: Node::Variable(name.to_uppercase()),
                form: Form::Splat,
            });
        }
    }
    if cursor.peek().is_none_or(|c| ends_word(c) || c == '<') {
        return cursor.unexpected();
    }
    if cursor.eat("$") {
        let start = expansion(cursor)?;
        let start = members(cursor, start, false)?;
        return Ok(value(word(cursor, vec![start])?));
    }
    Ok(Argument {
        node: word(cursor, Vec::new())?,
        form: Form::Bare,
    })
}

/// The rest of a word that starts with these parts.
fn word(cursor: &mut Cursor, mut parts: Vec<Node>) -> Parsed<Node> {
    while let Some(character) = cursor.peek().filter(|c| !ends_word(*c)) {
        // In `-Path:$file.Name`, the value is an argument of its own.
        let is_parameter = matches!(&parts[..], [Node::Text(text)] if text.starts_with('-') && text.ends_with(':'));
        if cursor.is_at("`\n") {
            break;
        }
        cursor.advance();
        match character {
            '`' => Node::push_character(&mut parts, escaped(cursor)),
            '\'' => parts.push(single_quoted(cursor)?),
            '"' => parts.push(double_quoted(cursor)?),
            '$' if is_parameter => {
                let start = expansion(cursor)?;
                parts.push(members(cursor, start, false)?);
            }
            '$' => parts.push(expansion(cursor)?),
            _ => Node::push_character(&mut parts, character),
        }
    }
    Ok(Node::word(parts))
}
