//! Rust's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_rust::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "block" | "declaration_list" | "field_declaration_list" | "enum_variant_list" => {
            Keep(Syntax::Block)
        }
        "mod_item" => Keep(Syntax::Module),
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "impl_item" | "type_item" => {
            Keep(Syntax::Class)
        }
        "function_item" | "function_signature_item" | "macro_definition" => Keep(Syntax::Function),
        "closure_expression" => Keep(Syntax::Lambda),
        "parameter" | "self_parameter" => Keep(Syntax::Parameter),
        "let_declaration" | "const_item" | "static_item" | "field_declaration" | "enum_variant" => {
            Keep(Syntax::Variable)
        }
        "assignment_expression" | "compound_assignment_expr" => Keep(Syntax::Assignment),
        "attribute_item" | "inner_attribute_item" => Keep(Syntax::Attribute),
        "visibility_modifier" | "mutable_specifier" => Leaf(Syntax::Modifier),
        "use_declaration" | "extern_crate_declaration" => Keep(Syntax::Import),
        "if_expression" => Keep(Syntax::If),
        "for_expression" | "while_expression" | "loop_expression" => Keep(Syntax::Loop),
        "match_expression" => Keep(Syntax::Switch),
        "match_arm" => Keep(Syntax::Case),
        "return_expression" => Keep(Syntax::Return),
        "break_expression" | "continue_expression" => Keep(Syntax::Jump),
        "call_expression" | "macro_invocation" => Keep(Syntax::Call),
        "field_expression" | "scoped_identifier" | "scoped_type_identifier" => Keep(Syntax::Member),
        "index_expression" => Keep(Syntax::Index),
        "binary_expression" | "range_expression" => Keep(Syntax::Binary),
        "unary_expression" | "reference_expression" | "try_expression" => Keep(Syntax::Unary),
        "await_expression" => Keep(Syntax::Await),
        "base_field_initializer" => Keep(Syntax::Spread),
        "array_expression" | "tuple_expression" | "tuple_pattern" | "slice_pattern" => {
            Keep(Syntax::List)
        }
        "struct_expression" => Keep(Syntax::Map),
        "field_initializer" => Keep(Syntax::Pair),
        "self" | "super" | "crate" | "metavariable" => Leaf(Syntax::Identifier),
        "string_literal" | "raw_string_literal" | "char_literal" => Leaf(Syntax::String),
        "integer_literal" | "float_literal" | "negative_literal" => Leaf(Syntax::Number),
        "boolean_literal" => Leaf(Syntax::Boolean),
        "type_arguments" | "type_parameters" | "where_clause" | "trait_bounds" => {
            Keep(Syntax::Type)
        }
        "arguments" => Splice(Part::Argument),
        "parameters" | "closure_parameters" => Splice(Part::Parameter),
        "match_block" | "field_initializer_list" => Splice(Part::Item),
        "expression_statement"
        | "parenthesized_expression"
        | "else_clause"
        | "attribute"
        | "function_modifiers"
        | "shorthand_field_initializer"
        | "unsafe_block" => Unwrap,
        "line_comment" | "block_comment" => Comment,
        "empty_statement" | "shebang" => Drop,
        _ if kind.ends_with("identifier") => Leaf(Syntax::Identifier),
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

fn reshape<'a>(node: &mut Node<'a>, lowering: &mut Lowering<'a>) {
    match node.kind {
        "impl_item" => {
            node.cast_field("type", Part::Name);
            node.cast_field("trait", Part::Base);
        }
        "struct_expression" => node.cast_field("name", Part::Type),
        "generic_type" => node.cast_field("type", Part::Name),
        "generic_function" if !node.children.is_empty() => {
            *node = Node {
                field: node.field,
                ..node.children.swap_remove(0)
            };
        }
        "macro_invocation" | "attribute_item" | "inner_attribute_item" => {
            if let Some(tokens) = node.children.pop_if(|last| last.kind == "token_tree") {
                let arguments = parse_tokens(&tokens, lowering).unwrap_or(tokens.children);
                node.children
                    .extend(arguments.into_iter().map(|argument| Node {
                        part: Part::Argument,
                        ..argument
                    }));
            }
        }
        _ => {}
    }
}

/// The grammar leaves a macro's input as tokens. Most of it is a list of expressions, or a block.
fn parse_tokens<'a>(tokens: &Node, lowering: &mut Lowering<'a>) -> Option<Vec<Node<'a>>> {
    let inner = tokens.text.get(1..tokens.text.len().checked_sub(1)?)?;
    if tokens.text.starts_with('{') {
        return Some(lowering.fragment(tokens.text, tokens, 0)?.children);
    }
    let mut statements = lowering
        .fragment(&format!("f({inner});"), tokens, 1)?
        .children;
    let mut call = statements.pop()?;
    call.children.retain(|child| child.part == Part::Argument);
    Some(call.children)
}
