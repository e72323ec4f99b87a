//! Python's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment, nest_alternatives};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_python::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "block" => Keep(Syntax::Block),
        "class_definition" => Keep(Syntax::Class),
        "function_definition" => Keep(Syntax::Function),
        "lambda" => Keep(Syntax::Lambda),
        "default_parameter" | "typed_parameter" | "typed_default_parameter" => {
            Keep(Syntax::Parameter)
        }
        "assignment" | "augmented_assignment" | "named_expression" => Keep(Syntax::Assignment),
        "as_pattern" => Keep(Syntax::Variable),
        "decorator" => Keep(Syntax::Attribute),
        "import_statement" | "import_from_statement" | "future_import_statement" => {
            Keep(Syntax::Import)
        }
        "if_statement" | "elif_clause" | "conditional_expression" => Keep(Syntax::If),
        "for_statement" | "while_statement" | "for_in_clause" => Keep(Syntax::Loop),
        "match_statement" => Keep(Syntax::Switch),
        "case_clause" => Keep(Syntax::Case),
        "try_statement" => Keep(Syntax::Try),
        "except_clause" => Keep(Syntax::Catch),
        "finally_clause" => Keep(Syntax::Finally),
        "with_statement" => Keep(Syntax::With),
        "return_statement" => Keep(Syntax::Return),
        "raise_statement" => Keep(Syntax::Throw),
        "break_statement" | "continue_statement" => Leaf(Syntax::Jump),
        "assert_statement" => Keep(Syntax::Assert),
        "call" => Keep(Syntax::Call),
        "attribute" => Keep(Syntax::Member),
        "subscript" => Keep(Syntax::Index),
        "binary_operator" | "boolean_operator" | "comparison_operator" => Keep(Syntax::Binary),
        "not_operator" | "unary_operator" => Keep(Syntax::Unary),
        "await" => Keep(Syntax::Await),
        "list_splat" | "dictionary_splat" | "list_splat_pattern" | "dictionary_splat_pattern" => {
            Keep(Syntax::Spread)
        }
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Keep(Syntax::List),
        "dictionary" => Keep(Syntax::Map),
        "pair" | "keyword_argument" => Keep(Syntax::Pair),
        "identifier" => Leaf(Syntax::Identifier),
        "string" | "concatenated_string" => Keep(Syntax::String),
        "integer" | "float" => Leaf(Syntax::Number),
        "true" | "false" => Leaf(Syntax::Boolean),
        "none" => Leaf(Syntax::Null),
        "type" | "type_parameter" => Keep(Syntax::Type),
        "argument_list" => Splice(Part::Argument),
        "parameters" | "lambda_parameters" => Splice(Part::Parameter),
        "with_clause" => Splice(Part::Value),
        "expression_statement"
        | "parenthesized_expression"
        | "decorated_definition"
        | "else_clause"
        | "with_item"
        | "as_pattern_target"
        | "interpolation" => Unwrap,
        "comment" => Comment,
        "string_start"
        | "string_content"
        | "string_end"
        | "format_specifier"
        | "type_conversion"
        | "line_continuation"
        | "pass_statement"
        | "keyword_separator"
        | "positional_separator" => Drop,
        _ => Keep(Syntax::Other),
    }
}

fn reshape(node: &mut Node, _: &mut Lowering) {
    match node.kind {
        "class_definition" => node.recast(Part::Argument, Part::Base),
        "as_pattern" => node.cast_in_order(&[Part::Value, Part::Target]),
        "typed_parameter" => node.cast_in_order(&[Part::Name]),
        "conditional_expression" => node.cast_in_order(&[Part::Body, Part::Condition, Part::Else]),
        "concatenated_string" => {
            let pieces = std::mem::take(&mut node.children);
            node.children = pieces
                .into_iter()
                .flat_map(|piece| piece.children)
                .collect();
        }
        "except_clause" => node.cast_field("value", Part::Type),
        "match_statement" => node.splice_field("body"),
        "if_statement" => nest_alternatives(node),
        _ => {}
    }
}
