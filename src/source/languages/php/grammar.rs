//! PHP's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment, nest_alternatives};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_php::LANGUAGE_PHP.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "compound_statement" | "colon_block" | "declaration_list" | "enum_declaration_list" => {
            Keep(Syntax::Block)
        }
        "namespace_definition" => Keep(Syntax::Module),
        "class_declaration"
        | "interface_declaration"
        | "trait_declaration"
        | "enum_declaration"
        | "anonymous_class" => Keep(Syntax::Class),
        "function_definition" | "method_declaration" => Keep(Syntax::Function),
        "anonymous_function" | "arrow_function" => Keep(Syntax::Lambda),
        "simple_parameter" | "variadic_parameter" | "property_promotion_parameter" => {
            Keep(Syntax::Parameter)
        }
        "property_declaration"
        | "const_declaration"
        | "enum_case"
        | "static_variable_declaration" => Keep(Syntax::Variable),
        "assignment_expression"
        | "augmented_assignment_expression"
        | "reference_assignment_expression" => Keep(Syntax::Assignment),
        "attribute" => Keep(Syntax::Attribute),
        "namespace_use_declaration"
        | "require_expression"
        | "require_once_expression"
        | "include_expression"
        | "include_once_expression" => Keep(Syntax::Import),
        "if_statement" | "else_if_clause" | "conditional_expression" => Keep(Syntax::If),
        "for_statement" | "foreach_statement" | "while_statement" | "do_statement" => {
            Keep(Syntax::Loop)
        }
        "switch_statement" | "match_expression" => Keep(Syntax::Switch),
        "case_statement"
        | "default_statement"
        | "match_conditional_expression"
        | "match_default_expression" => Keep(Syntax::Case),
        "try_statement" => Keep(Syntax::Try),
        "catch_clause" => Keep(Syntax::Catch),
        "finally_clause" => Keep(Syntax::Finally),
        "return_statement" => Keep(Syntax::Return),
        "throw_expression" => Keep(Syntax::Throw),
        "break_statement" | "continue_statement" | "goto_statement" => Leaf(Syntax::Jump),
        "function_call_expression"
        | "member_call_expression"
        | "nullsafe_member_call_expression"
        | "scoped_call_expression"
        | "object_creation_expression" => Keep(Syntax::Call),
        "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression"
        | "class_constant_access_expression"
        | "qualified_name" => Keep(Syntax::Member),
        "subscript_expression" => Keep(Syntax::Index),
        "binary_expression" => Keep(Syntax::Binary),
        "unary_op_expression" | "update_expression" => Keep(Syntax::Unary),
        "variadic_unpacking" => Keep(Syntax::Spread),
        "array_creation_expression" | "list_literal" => Keep(Syntax::List),
        "argument" | "array_element_initializer" | "pair" => Keep(Syntax::Pair),
        "name" | "variable_name" | "namespace_name" | "relative_scope" => Leaf(Syntax::Identifier),
        "string" | "nowdoc" => Leaf(Syntax::String),
        "encapsed_string" | "heredoc" | "shell_command_expression" => Keep(Syntax::String),
        "integer" | "float" => Leaf(Syntax::Number),
        "boolean" => Leaf(Syntax::Boolean),
        "null" => Leaf(Syntax::Null),
        "arguments" => Splice(Part::Argument),
        "formal_parameters" => Splice(Part::Parameter),
        "base_clause" | "class_interface_clause" => Splice(Part::Base),
        "switch_block" | "match_block" => Splice(Part::Item),
        "expression_statement"
        | "parenthesized_expression"
        | "else_clause"
        | "attribute_list"
        | "attribute_group"
        | "property_element"
        | "const_element"
        | "type_list"
        | "named_type"
        | "heredoc_body" => Unwrap,
        "comment" => Comment,
        "string_content" | "escape_sequence" | "heredoc_start" | "heredoc_end" | "php_tag"
        | "text" | "text_interpolation" | "empty_statement" => Drop,
        _ if kind.ends_with("_modifier") => Leaf(Syntax::Modifier),
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

fn reshape(node: &mut Node, _: &mut Lowering) {
    match node.kind {
        "argument" | "array_element_initializer" => node.unwrap_if_unnamed(),
        "array_creation_expression" => {
            // `array(1)` and `[1]` are the same.
            node.operator = "";
            node.become_map_if_keyed();
        }
        // `\name` is in the global namespace, and has no receiver.
        "qualified_name" if node.children.len() == 1 => node.cast_in_order(&[Part::Name]),
        "foreach_statement" => node.cast_in_order(&[Part::Value, Part::Target, Part::Body]),
        "if_statement" => nest_alternatives(node),
        _ => {}
    }
}
