//! PowerShell's statements: branches, loops, functions and their parameters.

use std::rc::Rc;

use super::commands::{argument, is_at_end, pipelines};
use super::cursor::{Cursor, is_name_character};
use super::expressions::{operation, type_name, variable_name};
use super::syntax::{Node, Parameter};
use crate::shell::parse::syntax::Parsed;

type Parser = fn(&mut Cursor) -> Parsed<Node>;

struct Keyword {
    words: &'static [&'static str],
    parse_rest: Parser,
}

#[rustfmt::skip]
const KEYWORDS: &[Keyword] = &[
    Keyword { words: &["if"], parse_rest: branches },
    Keyword { words: &["foreach"], parse_rest: for_each },
    Keyword { words: &["for", "while"], parse_rest: guarded_body },
    Keyword { words: &["do"], parse_rest: do_loop },
    Keyword { words: &["switch"], parse_rest: switch },
    Keyword { words: &["try"], parse_rest: try_catch },
    Keyword { words: &["trap"], parse_rest: handler },
    Keyword { words: &["function", "filter"], parse_rest: function },
    Keyword { words: &["enum"], parse_rest: enumeration },
    Keyword { words: &["class"], parse_rest: class },
    Keyword { words: &["return", "throw", "exit", "break", "continue"], parse_rest: jump },
];
/// The parts of a function's body. Without a brace after it, such a word is a command.
const NAMED_BLOCKS: &[&str] = &["begin", "process", "end", "clean", "dynamicparam"];

pub fn script(cursor: &mut Cursor) -> Parsed<Node> {
    let node = statements(cursor)?;
    match cursor.peek() {
        None => Ok(node),
        Some(_) => cursor.unexpected(),
    }
}

/// The statements after an opening bracket, and the closing one.
pub fn enclosed(cursor: &mut Cursor, end: &str) -> Parsed<Node> {
    let node = cursor.nested(statements)?;
    cursor.expect(end)?;
    Ok(node)
}

fn statements(cursor: &mut Cursor) -> Parsed<Node> {
    let mut nodes = Vec::new();
    loop {
        cursor.skip_lines();
        match cursor.peek() {
            None | Some(')' | '}') => return Ok(Node::Sequence(nodes)),
            Some(';') => drop(cursor.advance()),
            Some(_) => nodes.push(statement(cursor)?),
        }
    }
}

pub fn statement(cursor: &mut Cursor) -> Parsed<Node> {
    // A loop's label.
    if cursor.eat(":") {
        cursor.take_while(is_name_character);
        cursor.skip_lines();
    }
    for keyword in KEYWORDS {
        if keyword.words.iter().any(|word| cursor.eat_keyword(word)) {
            return (keyword.parse_rest)(cursor);
        }
    }
    let mut ahead = *cursor;
    if NAMED_BLOCKS.iter().any(|word| ahead.eat_keyword(word))
        && ahead.eat_after_lines(|ahead| ahead.eat("{"))
    {
        *cursor = ahead;
        return enclosed(cursor, "}");
    }
    let mut ahead = *cursor;
    if attributes(&mut ahead).is_ok() && ahead.eat_keyword("param") {
        *cursor = ahead;
        return parameters(cursor);
    }
    pipelines(cursor)
}

fn body(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.skip_lines();
    cursor.expect("{")?;
    enclosed(cursor, "}")
}

fn optional_body(cursor: &mut Cursor) -> Parsed<Node> {
    Ok(Node::Maybe(Box::new(body(cursor)?)))
}

fn condition(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.skip_lines();
    cursor.expect("(")?;
    Ok(Node::Discarded(Box::new(enclosed(cursor, ")")?)))
}

fn guarded_body(cursor: &mut Cursor) -> Parsed<Node> {
    Ok(Node::Sequence(vec![
        condition(cursor)?,
        optional_body(cursor)?,
    ]))
}

fn continues_with(cursor: &mut Cursor, keyword: &str) -> bool {
    cursor.eat_after_lines(|ahead| ahead.eat_keyword(keyword))
}

fn branches(cursor: &mut Cursor) -> Parsed<Node> {
    let mut nodes = vec![guarded_body(cursor)?];
    while continues_with(cursor, "elseif") {
        nodes.push(guarded_body(cursor)?);
    }
    if continues_with(cursor, "else") {
        nodes.push(optional_body(cursor)?);
    }
    Ok(Node::Sequence(nodes))
}

fn for_each(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.skip_lines();
    cursor.expect("(")?;
    attributes(cursor)?;
    cursor.expect("$")?;
    let variable = variable_name(cursor)?;
    if !continues_with(cursor, "in") {
        return cursor.fail("`in` is missing");
    }
    Ok(Node::ForEach {
        variable,
        items: Box::new(enclosed(cursor, ")")?),
        body: Box::new(body(cursor)?),
    })
}

fn do_loop(cursor: &mut Cursor) -> Parsed<Node> {
    let body = body(cursor)?;
    if !continues_with(cursor, "while") && !continues_with(cursor, "until") {
        return cursor.fail("`while` is missing");
    }
    Ok(Node::Sequence(vec![body, condition(cursor)?]))
}

fn switch(cursor: &mut Cursor) -> Parsed<Node> {
    let mut nodes = Vec::new();
    // Its options, then the value or the file that it tests.
    while !cursor.eat_after_lines(|ahead| ahead.eat("{")) {
        cursor.skip_lines();
        nodes.push(Node::Discarded(Box::new(argument(cursor)?.node)));
    }
    while !cursor.eat_after_lines(|ahead| ahead.eat("}")) {
        cursor.skip_lines();
        if !cursor.eat(";") {
            nodes.push(Node::Discarded(Box::new(argument(cursor)?.node)));
            nodes.push(optional_body(cursor)?);
        }
    }
    Ok(Node::Sequence(nodes))
}

fn try_catch(cursor: &mut Cursor) -> Parsed<Node> {
    let mut nodes = vec![body(cursor)?];
    while continues_with(cursor, "catch") {
        nodes.push(handler(cursor)?);
    }
    if continues_with(cursor, "finally") {
        nodes.push(body(cursor)?);
    }
    Ok(Node::Sequence(nodes))
}

fn handler(cursor: &mut Cursor) -> Parsed<Node> {
    attributes(cursor)?;
    while cursor.eat(",") {
        attributes(cursor)?;
    }
    optional_body(cursor)
}

fn function(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.skip_lines();
    let name = cursor.take_while(|c| !c.is_whitespace() && !"({".contains(c));
    let name = name.rsplit(':').next().unwrap_or(name).to_lowercase();
    let mut nodes = Vec::new();
    cursor.skip_lines();
    if cursor.is_at("(") {
        nodes.push(parameters(cursor)?);
    }
    nodes.push(body(cursor)?);
    Ok(Node::Function {
        name,
        body: Rc::new(Node::Sequence(nodes)),
    })
}

/// Its members are constants.
fn enumeration(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.take_until("}")?;
    Ok(Node::Sequence(Vec::new()))
}

fn class(_: &mut Cursor) -> Parsed<Node> {
    Err("the methods of a PowerShell class are not followed".to_owned())
}

/// What comes after a jump is judged as if it ran.
fn jump(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.skip_blanks();
    if is_at_end(cursor) {
        Ok(Node::Sequence(Vec::new()))
    } else {
        cursor.nested(pipelines)
    }
}

/// Types and attributes, such as `[Parameter()] [string]`.
fn attributes(cursor: &mut Cursor) -> Parsed<Vec<String>> {
    let mut names = Vec::new();
    cursor.skip_lines();
    while cursor.eat("[") {
        names.push(type_name(cursor)?);
        cursor.skip_lines();
    }
    Ok(names)
}

fn parameters(cursor: &mut Cursor) -> Parsed<Node> {
    cursor.skip_lines();
    cursor.expect("(")?;
    let mut parameters = Vec::new();
    while !cursor.eat_after_lines(|ahead| ahead.eat(")")) {
        let is_switch = attributes(cursor)?.iter().any(|name| name == "switch");
        cursor.expect("$")?;
        let name = variable_name(cursor)?;
        let mut default = None;
        if cursor.eat_after_lines(|ahead| ahead.eat("=")) {
            cursor.skip_lines();
            default = Some(operation(cursor, false)?);
        }
        parameters.push(Parameter {
            name,
            is_switch,
            default,
        });
        cursor.eat_after_lines(|ahead| ahead.eat(","));
    }
    Ok(Node::Parameters(parameters))
}
