//! The language of cmd.exe, in which `^` escapes, `%NAME%` expands and only double quotes quote.

use super::cursor::{Cursor, is_name_character};
use super::syntax::{Argument, Form, Node, Redirect};
use crate::shell::parse::syntax::Parsed;

const COMPARISONS: &[&str] = &["equ", "neq", "lss", "leq", "gtr", "geq"];

pub fn script(cursor: &mut Cursor) -> Parsed<Node> {
    commands(cursor, false)
}

fn skip_spaces(cursor: &mut Cursor) {
    cursor.take_while(|c| c.is_whitespace() && c != '\n');
}

fn eat_word(cursor: &mut Cursor, word: &str) -> bool {
    skip_spaces(cursor);
    cursor.eat_keyword(word)
}

/// Outside a group, `)` is an ordinary character.
fn commands(cursor: &mut Cursor, is_in_group: bool) -> Parsed<Node> {
    let mut nodes = Vec::new();
    loop {
        cursor.take_while(|c| c.is_whitespace() || "&|".contains(c));
        if cursor.rest.is_empty() || is_in_group && cursor.is_at(")") {
            return Ok(Node::Sequence(nodes));
        }
        let mut stages = vec![command(cursor, is_in_group)?];
        while !cursor.is_at("||") && cursor.eat("|") {
            stages.push(command(cursor, is_in_group)?);
        }
        nodes.push(Node::pipeline(stages));
    }
}

fn command(cursor: &mut Cursor, is_in_group: bool) -> Parsed<Node> {
    cursor.take_while(|c| c.is_whitespace() || c == '@');
    // A label or a remark.
    if cursor.is_at(":") || cursor.eat_keyword("rem") {
        cursor.take_while(|c| c != '\n');
        Ok(Node::Sequence(Vec::new()))
    } else if cursor.eat_keyword("if") {
        cursor.nested(|cursor| branches(cursor, is_in_group))
    } else if cursor.eat_keyword("for") {
        cursor.nested(|cursor| for_each(cursor, is_in_group))
    } else if cursor.eat("(") {
        let group = cursor.nested(|cursor| commands(cursor, true))?;
        cursor.expect(")")?;
        let (mut redirects, mut inputs) = (Vec::new(), Vec::new());
        while redirect(cursor, is_in_group, &mut redirects, &mut inputs)? {}
        inputs.push(group.redirected(redirects));
        Ok(Node::pipeline(inputs))
    } else {
        simple(cursor, is_in_group)
    }
}

fn branches(cursor: &mut Cursor, is_in_group: bool) -> Parsed<Node> {
    eat_word(cursor, "/i");
    eat_word(cursor, "not");
    let is_test = ["exist", "defined", "errorlevel"]
        .iter()
        .any(|test| eat_word(cursor, test));
    let before = cursor.rest;
    word(cursor, is_in_group)?;
    let first = &before[..before.len() - cursor.rest.len()];
    if !is_test && (first.ends_with("==") || !first.contains("==")) {
        skip_spaces(cursor);
        if !cursor.eat("==") {
            COMPARISONS.iter().find(|name| cursor.eat_keyword(name));
        }
        word(cursor, is_in_group)?;
    }
    let mut nodes = vec![Node::Maybe(Box::new(command(cursor, is_in_group)?))];
    if eat_word(cursor, "else") {
        nodes.push(Node::Maybe(Box::new(command(cursor, is_in_group)?)));
    }
    Ok(Node::Sequence(nodes))
}

fn for_each(cursor: &mut Cursor, is_in_group: bool) -> Parsed<Node> {
    let options = cursor.take_until("%")?.to_lowercase();
    cursor.eat("%");
    let variable = cursor.take_while(is_name_character).to_uppercase();
    cursor.take_until("(")?;
    skip_spaces(cursor);
    let items = if options.contains("/f") && cursor.eat("'") {
        let text = cursor
            .take_until("'")?
            .replace("^|", "|")
            .replace("^>", ">");
        let mut inner: Cursor = *cursor;
        inner.rest = &text;
        script(&mut inner)?
    } else {
        let mut items = Vec::new();
        while !cursor.is_at(")") {
            items.push(word(cursor, true)?);
            cursor.take_while(char::is_whitespace);
        }
        // With `/f`, the items are the lines of these files.
        let reader = if options.contains("/f") {
            "type"
        } else {
            "dir"
        };
        let is_recursive = options.contains("/r");
        items.extend(is_recursive.then(|| Node::Text("/s".to_owned())));
        call(Node::Text(reader.to_owned()), items)
    };
    cursor.take_until(")")?;
    if !eat_word(cursor, "do") {
        return cursor.fail("`do` is missing");
    }
    Ok(Node::ForEach {
        variable,
        items: Box::new(items),
        body: Box::new(command(cursor, is_in_group)?),
    })
}

fn call(name: Node, words: Vec<Node>) -> Node {
    let bare = |node| Argument {
        node,
        form: Form::Bare,
    };
    Node::Command {
        name: Box::new(name),
        arguments: words.into_iter().map(bare).collect(),
    }
}

fn simple(cursor: &mut Cursor, is_in_group: bool) -> Parsed<Node> {
    let (mut words, mut redirects, mut stages) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        if redirect(cursor, is_in_group, &mut redirects, &mut stages)? {
            continue;
        }
        if cursor.peek().is_none_or(|c| ends_word(c, is_in_group)) {
            break;
        }
        words.push(word(cursor, is_in_group)?);
    }
    if words.is_empty() {
        return cursor.unexpected();
    }
    let name = words.remove(0);
    stages.push(call(name, words).redirected(redirects));
    Ok(Node::pipeline(stages))
}

/// Whether there was one. A file that is read becomes a stage of `inputs`.
fn redirect(
    cursor: &mut Cursor,
    is_in_group: bool,
    redirects: &mut Vec<Redirect>,
    inputs: &mut Vec<Node>,
) -> Parsed<bool> {
    skip_spaces(cursor);
    if cursor.eat_any(&["2>&1", "1>&2", ">&2"]).is_some() {
        return Ok(true);
    }
    let Some(operator) = cursor.eat_any(&["<", ">>", ">", "1>>", "1>", "2>>", "2>"]) else {
        return Ok(false);
    };
    let target = word(cursor, is_in_group)?;
    if operator == "<" {
        inputs.push(call(Node::Text("type".to_owned()), vec![target]));
    } else {
        redirects.push(Redirect {
            target,
            appends: operator.ends_with(">>"),
            takes_output: !operator.starts_with('2'),
        });
    }
    Ok(true)
}

fn ends_word(character: char, is_in_group: bool) -> bool {
    character.is_whitespace() || "&|<>".contains(character) || is_in_group && character == ')'
}

fn word(cursor: &mut Cursor, is_in_group: bool) -> Parsed<Node> {
    skip_spaces(cursor);
    if cursor.peek().is_none_or(|c| ends_word(c, is_in_group)) {
        return cursor.unexpected();
    }
    let (mut parts, mut is_quoted) = (Vec::new(), false);
    // A quote that is never closed ends with its line.
    while let Some(character) = cursor.peek().filter(|c| *c != '\n') {
        if !is_quoted && ends_word(character, is_in_group) {
            break;
        }
        cursor.advance();
        match character {
            '"' => is_quoted = !is_quoted,
            '^' if !is_quoted => {
                cursor.eat("\n");
                parts.extend(cursor.advance().map(|escaped| Node::Text(escaped.into())));
            }
            '%' => parts.push(variable(cursor)),
            _ => Node::push_character(&mut parts, character),
        }
    }
    Ok(Node::word(parts))
}

/// What follows `%`: a name up to the next one, or the letter of a loop, as in `%%f` and `%~nf`.
fn variable(cursor: &mut Cursor) -> Node {
    let is_doubled = cursor.eat("%");
    let has_modifiers = cursor.eat("~");
    let mut ahead = *cursor;
    let name = ahead.take_while(is_name_character).to_uppercase();
    if !is_doubled && !has_modifiers && name.len() > 1 && ahead.eat("%") {
        *cursor = ahead;
        return Node::Variable(format!("ENV:{name}"));
    }
    match name
        .chars()
        .last()
        .filter(|_| has_modifiers || name.len() == 1)
    {
        Some(letter) => {
            *cursor = ahead;
            if !is_doubled && cursor.eat("%") {
                Node::Variable(format!("ENV:{letter}"))
            } else {
                Node::Variable(letter.into())
            }
        }
        None => Node::Text("%".to_owned()),
    }
}
