//! Kotlin's grammar, in the common shapes.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_kotlin_ng::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: Some(without_unknown_syntax),
    treatment,
    reshape,
};

/// The grammar loses a whole class over a constructor on a line of its own, as ktfmt writes it, or
/// over a string that starts with `$$`. This respells both, and keeps all else where it is.
fn without_unknown_syntax(_: &str, text: &str) -> Option<String> {
    const MODIFIER: &str = r"@[\w.]+(?:\(.*\))?|private|protected|internal|public|actual";
    static UNKNOWN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let constructor = format!(r"\r?\n(?:\s*(?:{MODIFIER}))*\s*constructor\(");
        Regex::new(&format!(
            r#"(?-u)(\bclass \w+(?:<.*>)?)({constructor})| \$\$+""#
        ))
        .ok()
    });
    if !text.contains("constructor(") && !text.contains("$$\"") {
        return None;
    }
    let respell = |found: &Captures| match (found.get(1), found.get(2)) {
        (Some(class), Some(constructor)) => {
            let before_bracket = &constructor.as_bytes()[..constructor.len() - 1];
            let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
            [
                class.as_bytes(),
                b"(",
                &Vec::from_iter(before_bracket.iter().map(blank)),
            ]
            .concat()
        }
        _ => format!("{:>1$}", '"', found[0].len()).into_bytes(),
    };
    let code = UNKNOWN.as_ref()?.replace_all(text.as_bytes(), respell);
    String::from_utf8(code.into_owned()).ok()
}

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "block" | "class_body" | "enum_class_body" => Keep(Syntax::Block),
        "class_declaration" | "object_declaration" | "companion_object" | "type_alias" => {
            Keep(Syntax::Class)
        }
        "function_declaration"
        | "secondary_constructor"
        | "anonymous_initializer"
        | "getter"
        | "setter" => Keep(Syntax::Function),
        "lambda_literal" | "anonymous_function" => Keep(Syntax::Lambda),
        "parameter" | "class_parameter" => Keep(Syntax::Parameter),
        "property_declaration" | "enum_entry" => Keep(Syntax::Variable),
        "assignment" => Keep(Syntax::Assignment),
        "annotation" | "file_annotation" => Keep(Syntax::Attribute),
        "import" => Keep(Syntax::Import),
        "if_expression" => Keep(Syntax::If),
        "for_statement" | "while_statement" | "do_while_statement" => Keep(Syntax::Loop),
        "when_expression" => Keep(Syntax::Switch),
        "when_entry" => Keep(Syntax::Case),
        "try_expression" => Keep(Syntax::Try),
        "catch_block" => Keep(Syntax::Catch),
        "finally_block" => Keep(Syntax::Finally),
        "return_expression" => Keep(Syntax::Return),
        "throw_expression" => Keep(Syntax::Throw),
        "call_expression" | "constructor_invocation" => Keep(Syntax::Call),
        "navigation_expression" => Keep(Syntax::Member),
        "index_expression" => Keep(Syntax::Index),
        "binary_expression" | "infix_expression" | "in_expression" | "is_expression"
        | "range_expression" => Keep(Syntax::Binary),
        "unary_expression" => Keep(Syntax::Unary),
        "spread_expression" => Keep(Syntax::Spread),
        "collection_literal" | "multi_variable_declaration" => Keep(Syntax::List),
        "value_argument" => Keep(Syntax::Pair),
        "identifier" | "this_expression" | "super_expression" => Leaf(Syntax::Identifier),
        "string_literal" | "multiline_string_literal" => Keep(Syntax::String),
        "character_literal" => Leaf(Syntax::String),
        "number_literal" | "float_literal" => Leaf(Syntax::Number),
        "type_arguments" | "type_parameters" | "type_constraints" => Keep(Syntax::Type),
        "value_arguments" | "annotated_lambda" => Splice(Part::Argument),
        "function_value_parameters" | "class_parameters" | "lambda_parameters" => {
            Splice(Part::Parameter)
        }
        "delegation_specifiers" => Splice(Part::Base),
        "function_body" => Splice(Part::Body),
        "when_subject" => Splice(Part::Value),
        "parenthesized_expression"
        | "modifiers"
        | "parameter_modifiers"
        | "primary_constructor"
        | "delegation_specifier"
        | "variable_declaration"
        | "interpolation"
        | "annotated_expression" => Unwrap,
        "line_comment" | "block_comment" => Comment,
        "string_content" | "escape_sequence" | "shebang" | "label" | "use_site_target" => Drop,
        _ if kind.ends_with("_modifier") => Leaf(Syntax::Modifier),
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

/// This grammar names few fields, so most parts follow from the order.
fn reshape<'a>(node: &mut Node<'a>, lowering: &mut Lowering<'a>) {
    match node.kind {
        "identifier" => match node.text {
            "true" | "false" => node.syntax = Syntax::Boolean,
            "null" => node.syntax = Syntax::Null,
            "break" | "continue" => node.syntax = Syntax::Jump,
            _ => {}
        },
        "user_type" => {
            let last_name = node
                .children
                .iter_mut()
                .rfind(|child| child.is(Syntax::Identifier));
            last_name
                .into_iter()
                .for_each(|name| name.part = Part::Name);
        }
        "parameter" | "class_parameter" => node.cast_in_order(&[Part::Name]),
        "constructor_invocation" => node.cast_in_order(&[Part::Callee]),
        "if_expression" => node.cast_in_order(&[Part::Condition, Part::Body, Part::Else]),
        "for_statement" => node.cast_in_order(&[Part::Target, Part::Value, Part::Body]),
        "while_statement" => node.cast_in_order(&[Part::Condition, Part::Body]),
        "catch_block" => node.cast_in_order(&[Part::Name, Part::Type]),
        "return_expression" => node.children.retain(|child| child.field != "label"),
        "value_argument" => node.unwrap_if_unnamed(),
        "infix_expression" if node.children.len() == 3 => {
            node.operator = node.children.remove(1).text
        }
        "lambda_literal" => {
            let statements = node
                .children
                .extract_if(.., |child| child.part != Part::Parameter)
                .collect();
            node.children
                .extend(lowering.group(Syntax::Block, Part::Body, statements));
        }
        "call_expression" => {
            join_trailing_lambda(node);
            lift_prefix(node, lowering);
        }
        "navigation_expression" | "index_expression" => lift_prefix(node, lowering),
        "binary_expression" => restore_generic_call(node),
        _ => {}
    }
}

/// The grammar reads `f(a) { b }` as a call of what `f(a)` returns.
fn join_trailing_lambda(call: &mut Node) {
    if matches!(&call.children[..], [inner, lambda] if inner.is(Syntax::Call) && lambda.is(Syntax::Lambda))
    {
        let inner = call.children.remove(0);
        call.children.splice(..0, inner.children);
    }
}

/// The grammar reads `!a.b` as `(!a).b`.
fn lift_prefix<'a>(node: &mut Node<'a>, lowering: &Lowering<'a>) {
    let starts_with_prefix = node.children.first().is_some_and(|first| {
        first.is(Syntax::Unary)
            && first.start == node.start
            && first.text.starts_with(first.operator)
    });
    if !starts_with_prefix {
        return;
    }
    let mut prefix = node.children.remove(0);
    prefix.recast(Part::Value, Part::Item);
    node.children.splice(..0, prefix.children);
    let mut operand = Node {
        text: &node.text[prefix.operator.len()..],
        start: node.start + prefix.operator.len(),
        children: std::mem::take(&mut node.children),
        ..*node
    };
    lowering.settle(&mut operand);
    (node.syntax, node.operator) = (Syntax::Unary, prefix.operator);
    node.children.push(operand);
}

/// The grammar reads `f<T> { a }` as two comparisons.
fn restore_generic_call(node: &mut Node) {
    let is_call = matches!(&node.children[..], [left, right]
        if node.operator == ">" && left.is(Syntax::Binary) && left.operator == "<" && right.is(Syntax::Lambda));
    if is_call {
        let callee_and_type = node.children.remove(0).children;
        node.children.splice(..0, callee_and_type);
        node.cast_in_order(&[Part::Callee, Part::Type, Part::Argument]);
        (node.syntax, node.operator) = (Syntax::Call, "");
    }
}
