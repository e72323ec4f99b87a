//! PowerShell's expressions and strings. Precedence is not kept, because few results are worked out.

use std::rc::Rc;

use super::commands::{ASSIGNMENTS, ends_word};
use super::cursor::{Cursor, is_name_character};
use super::statements::{enclosed, statement};
use super::syntax::Node;
use crate::shell::limits::check_depth;
use crate::shell::parse::syntax::Parsed;

pub fn starts_expression(cursor: &Cursor) -> bool {
    let mut ahead = *cursor;
    match cursor.peek() {
        // `7z` is a program.
        Some('0'..='9') => {
            is_number(number(&mut ahead))
                && ahead
                    .peek()
                    .is_none_or(|c| ends_word(c) || ".+-*/%>]".contains(c))
        }
        first => first.is_some_and(|c| "$(@[{\"'!-+,".contains(c)),
    }
}

fn number<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let whole = cursor.take_while(is_name_character);
    let has_fraction = cursor.rest.strip_prefix('.');
    if has_fraction.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        cursor.advance();
        cursor.take_while(is_name_character);
    }
    whole
}

fn is_number(word: &str) -> bool {
    let word = word.to_lowercase();
    let suffix = word.trim_matches(|c: char| c.is_ascii_digit());
    word.starts_with("0x") || ["", "e", "d", "l", "kb", "mb", "gb", "tb", "pb"].contains(&suffix)
}

/// Operands and operators. Between a method's parentheses, a comma ends it.
pub fn operation(cursor: &mut Cursor, takes_commas: bool) -> Parsed<Node> {
    let first = list(cursor, takes_commas)?;
    let mut rest = Vec::new();
    while let Some(operator) = operator(cursor) {
        cursor.skip_lines();
        rest.push((operator, list(cursor, takes_commas)?));
    }
    Ok(if rest.is_empty() {
        first
    } else {
        Node::Operation(Box::new(first), rest)
    })
}

fn operator(cursor: &mut Cursor) -> Option<String> {
    if cursor.is_at("*>") || ASSIGNMENTS.iter().any(|operator| cursor.is_at(operator)) {
        return None;
    }
    let symbol = cursor.eat_any(&["..", "??", "+", "-", "*", "/", "%", "?", ":"])?;
    let name = cursor.take_while(|c| symbol == "-" && c.is_ascii_alphabetic());
    Some(format!("{symbol}{}", name.to_lowercase()))
}

fn list(cursor: &mut Cursor, takes_commas: bool) -> Parsed<Node> {
    let mut items = vec![operand(cursor)?];
    while takes_commas && cursor.eat(",") {
        cursor.skip_lines();
        items.push(operand(cursor)?);
    }
    Ok(match items.len() {
        1 => items.remove(0),
        _ => Node::Sequence(items),
    })
}

fn operand(cursor: &mut Cursor) -> Parsed<Node> {
    if let Some(symbol) = cursor.eat_any(&["++", "--", "!", "+", "-", ","]) {
        let name = cursor.take_while(|c| symbol == "-" && c.is_ascii_alphabetic());
        cursor.skip_lines();
        let inner = cursor.nested(operand)?;
        let is_test = symbol == "!" || name.eq_ignore_ascii_case("not");
        return Ok(if is_test {
            Node::Discarded(Box::new(inner))
        } else {
            inner
        });
    }
    let start = if cursor.eat("[") {
        let name = type_name(cursor)?;
        let mut ahead = *cursor;
        ahead.skip_blanks();
        if starts_expression(&ahead) && !ahead.rest.starts_with([',', '-', '+', '{'])
            || cursor.is_at("{")
        {
            *cursor = ahead;
            let inner = cursor.nested(operand)?;
            let hides_value = matches!(name.as_str(), "void" | "bool");
            return Ok(if hides_value {
                Node::Discarded(Box::new(inner))
            } else {
                inner
            });
        }
        Node::Type(name)
    } else {
        primary(cursor)?
    };
    let node = members(cursor, start, true)?;
    cursor.skip_blanks();
    let counts = cursor.eat_any(&["++", "--"]).is_some();
    cursor.skip_blanks();
    Ok(if counts {
        Node::Discarded(Box::new(node))
    } else {
        node
    })
}

pub fn primary(cursor: &mut Cursor) -> Parsed<Node> {
    let is_number = cursor
        .rest
        .trim_start_matches('.')
        .starts_with(|c: char| c.is_ascii_digit());
    match cursor.eat_any(&["(", "@(", "{", "@{", "@'", "@\"", "'", "\"", "$"]) {
        Some("(" | "@(") => enclosed(cursor, ")"),
        Some("{") => Ok(Node::Block(Rc::new(enclosed(cursor, "}")?))),
        Some("@{") => cursor.nested(table),
        Some("@'") => Ok(Node::Text(here_string(cursor, "\n'@")?.to_owned())),
        Some("@\"") => {
            let text = here_string(cursor, "\n\"@")?;
            let mut inner = *cursor;
            inner.rest = text;
            interpolated(&mut inner, false)
        }
        Some("'") => single_quoted(cursor),
        Some("\"") => double_quoted(cursor),
        Some(_) => expansion(cursor),
        None if is_number => {
            cursor.eat(".");
            Ok(Node::Text(number(cursor).to_owned()))
        }
        None => cursor.unexpected(),
    }
}

/// Properties, method calls and indexes. Among a command's arguments, a name must follow its dot at once.
pub fn members(cursor: &mut Cursor, mut node: Node, is_expression: bool) -> Parsed<Node> {
    for count in 0.. {
        check_depth(count)?;
        let (mut name, mut arguments) = (String::new(), Vec::new());
        let mut ahead = *cursor;
        if cursor.eat_any(&["[", "?["]).is_some() {
            cursor.skip_lines();
            arguments.push(cursor.nested(|cursor| operation(cursor, true))?);
            cursor.skip_lines();
            cursor.expect("]")?;
        } else if !ahead.is_at("..") && ahead.eat_any(&[".", "::", "?."]).is_some() {
            if is_expression {
                ahead.skip_lines();
            }
            name = ahead.take_while(is_name_character).to_lowercase();
            if name.is_empty() && !ahead.rest.starts_with(['$', '(', '"', '\'']) {
                break;
            }
            *cursor = ahead;
            if name.is_empty() || cursor.is_at("{") {
                arguments.push(primary(cursor)?);
            }
            if cursor.eat("(") {
                arguments.extend(cursor.nested(method_arguments)?);
            }
        } else {
            break;
        }
        node = Node::Member {
            object: Box::new(node),
            name,
            arguments,
        };
    }
    Ok(node)
}

fn method_arguments(cursor: &mut Cursor) -> Parsed<Vec<Node>> {
    let mut arguments = Vec::new();
    while !cursor.eat_after_lines(|ahead| ahead.eat(")")) {
        cursor.skip_lines();
        arguments.push(operation(cursor, false)?);
        cursor.eat_after_lines(|ahead| ahead.eat(","));
    }
    Ok(arguments)
}

fn table(cursor: &mut Cursor) -> Parsed<Node> {
    let mut entries = Vec::new();
    loop {
        cursor.skip_lines();
        if cursor.eat("}") {
            return Ok(Node::Table(entries));
        } else if cursor.eat(";") {
            continue;
        }
        let key = match cursor.take_while(is_name_character) {
            "" => operand(cursor)?,
            name => Node::Text(name.to_owned()),
        };
        cursor.skip_blanks();
        cursor.expect("=")?;
        cursor.skip_lines();
        entries.push((key, statement(cursor)?));
    }
}

/// What follows `[`, up to the bracket that closes it.
pub fn type_name(cursor: &mut Cursor) -> Parsed<String> {
    let name = cursor
        .take_while(|c| is_name_character(c) || c == '.')
        .to_lowercase();
    let mut open = 1_usize;
    while open > 0 {
        match cursor.advance() {
            Some('[') => open += 1,
            Some(']') => open -= 1,
            Some('\'') => drop(cursor.take_until("'")?),
            Some('"') => drop(cursor.take_until("\"")?),
            Some(_) => {}
            None => return cursor.fail("`]` is missing"),
        }
    }
    Ok(name.trim_start_matches("system.").to_owned())
}

/// What follows `$`.
pub fn expansion(cursor: &mut Cursor) -> Parsed<Node> {
    if cursor.eat("(") {
        return enclosed(cursor, ")");
    }
    let name = variable_name(cursor)?;
    Ok(if name.is_empty() {
        Node::Text("$".to_owned())
    } else {
        Node::Variable(name)
    })
}

pub fn variable_name(cursor: &mut Cursor) -> Parsed<String> {
    const SCOPES: &[&str] = &["SCRIPT", "GLOBAL", "LOCAL", "PRIVATE", "USING"];
    let name = if cursor.eat("{") {
        cursor.take_until("}")?.to_uppercase()
    } else if let Some(symbol) = cursor.eat_any(&["?", "$", "^"]) {
        symbol.to_owned()
    } else {
        let mut name = cursor.take_while(is_name_character).to_owned();
        let after_drive = cursor.rest.strip_prefix(':');
        if !name.is_empty() && after_drive.is_some_and(|rest| rest.starts_with(is_name_character)) {
            cursor.advance();
            name = format!("{name}:{}", cursor.take_while(is_name_character));
        }
        name.to_uppercase()
    };
    Ok(match name.split_once(':') {
        Some((scope, name)) if SCOPES.contains(&scope) => name.to_owned(),
        _ if name == "PSITEM" => "_".to_owned(),
        _ => name,
    })
}

/// What follows a backtick.
pub fn escaped(cursor: &mut Cursor) -> char {
    match cursor.advance() {
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        other => other.unwrap_or('`'),
    }
}

pub fn single_quoted(cursor: &mut Cursor) -> Parsed<Node> {
    let mut text = cursor.take_until("'")?.to_owned();
    while cursor.eat("'") {
        text.push('\'');
        text.push_str(cursor.take_until("'")?);
    }
    Ok(Node::Text(text))
}

pub fn double_quoted(cursor: &mut Cursor) -> Parsed<Node> {
    interpolated(cursor, true)
}

fn interpolated(cursor: &mut Cursor, ends_at_quote: bool) -> Parsed<Node> {
    let mut parts = Vec::new();
    loop {
        match cursor.advance() {
            None if ends_at_quote => return cursor.fail("`\"` is missing"),
            None => break,
            Some('"') if ends_at_quote && !cursor.eat("\"") => break,
            Some('`') => Node::push_character(&mut parts, escaped(cursor)),
            Some('$') => parts.push(expansion(cursor)?),
            Some(character) => Node::push_character(&mut parts, character),
        }
    }
    Ok(Node::Joined(parts))
}

fn here_string<'a>(cursor: &mut Cursor<'a>, end: &str) -> Parsed<&'a str> {
    cursor.take_while(|c| c == ' ' || c == '\t');
    if !cursor.is_at("\n") {
        return cursor.unexpected();
    }
    let text = cursor.take_until(end)?;
    Ok(text.strip_prefix('\n').unwrap_or(text))
}
