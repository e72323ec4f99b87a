//! C#'s grammar, in the common shapes.

use std::sync::LazyLock;

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_c_sharp::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "block" | "declaration_list" | "enum_member_declaration_list" | "accessor_list" => {
            Keep(Syntax::Block)
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => Keep(Syntax::Module),
        "class_declaration"
        | "struct_declaration"
        | "record_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "delegate_declaration" => Keep(Syntax::Class),
        "method_declaration"
        | "constructor_declaration"
        | "destructor_declaration"
        | "local_function_statement"
        | "operator_declaration"
        | "accessor_declaration" => Keep(Syntax::Function),
        "lambda_expression" | "anonymous_method_expression" => Keep(Syntax::Lambda),
        "parameter" => Keep(Syntax::Parameter),
        "local_declaration_statement"
        | "field_declaration"
        | "property_declaration"
        | "enum_member_declaration" => Keep(Syntax::Variable),
        "assignment_expression" => Keep(Syntax::Assignment),
        "attribute" => Keep(Syntax::Attribute),
        "modifier" => Leaf(Syntax::Modifier),
        "using_directive" => Keep(Syntax::Import),
        "if_statement" | "conditional_expression" => Keep(Syntax::If),
        "for_statement" | "foreach_statement" | "while_statement" | "do_statement" => {
            Keep(Syntax::Loop)
        }
        "switch_statement" | "switch_expression" => Keep(Syntax::Switch),
        "switch_section" | "switch_expression_arm" => Keep(Syntax::Case),
        "try_statement" => Keep(Syntax::Try),
        "catch_clause" => Keep(Syntax::Catch),
        "finally_clause" => Keep(Syntax::Finally),
        "return_statement" => Keep(Syntax::Return),
        "throw_statement" | "throw_expression" => Keep(Syntax::Throw),
        "break_statement" | "continue_statement" | "goto_statement" => Leaf(Syntax::Jump),
        "invocation_expression"
        | "object_creation_expression"
        | "implicit_object_creation_expression" => Keep(Syntax::Call),
        "member_access_expression" | "qualified_name" | "conditional_access_expression" => {
            Keep(Syntax::Member)
        }
        "element_access_expression" => Keep(Syntax::Index),
        "binary_expression" | "is_expression" | "is_pattern_expression" | "range_expression" => {
            Keep(Syntax::Binary)
        }
        "prefix_unary_expression" | "postfix_unary_expression" | "unary_expression" => {
            Keep(Syntax::Unary)
        }
        "await_expression" => Keep(Syntax::Await),
        "spread_element" => Keep(Syntax::Spread),
        "initializer_expression"
        | "collection_expression"
        | "tuple_expression"
        | "array_creation_expression"
        | "implicit_array_creation_expression" => Keep(Syntax::List),
        "argument" | "attribute_argument" => Keep(Syntax::Pair),
        "identifier" | "implicit_parameter" | "predefined_type" | "discard" => {
            Leaf(Syntax::Identifier)
        }
        "string_literal"
        | "verbatim_string_literal"
        | "raw_string_literal"
        | "character_literal" => Leaf(Syntax::String),
        "interpolated_string_expression" => Keep(Syntax::String),
        "integer_literal" | "real_literal" => Leaf(Syntax::Number),
        "boolean_literal" => Leaf(Syntax::Boolean),
        "null_literal" => Leaf(Syntax::Null),
        "type_argument_list" | "type_parameter_list" | "type_parameter_constraints_clause" => {
            Keep(Syntax::Type)
        }
        "argument_list" | "attribute_argument_list" | "bracketed_argument_list" => {
            Splice(Part::Argument)
        }
        "parameter_list" => Splice(Part::Parameter),
        "base_list" => Splice(Part::Base),
        "switch_body" => Splice(Part::Item),
        "expression_statement"
        | "parenthesized_expression"
        | "global_statement"
        | "attribute_list"
        | "variable_declaration"
        | "variable_declarator"
        | "arrow_expression_clause"
        | "catch_declaration"
        | "member_binding_expression"
        | "collection_element"
        | "expression_element"
        | "interpolation" => Unwrap,
        "comment" | "documentation_comment" | "preproc_pragma" => Comment,
        "string_content" | "escape_sequence" | "empty_statement" | "preproc_region"
        | "preproc_endregion" => Drop,
        _ if kind.starts_with("interpolation_") => Drop,
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

fn reshape<'a>(node: &mut Node<'a>, lowering: &mut Lowering<'a>) {
    match node.kind {
        "file_scoped_namespace_declaration" => {
            let members = node
                .children
                .extract_if(.., |child| child.field != "name")
                .collect();
            node.children
                .extend(lowering.group(Syntax::Block, Part::Body, members));
        }
        "parameter" if node.operator == "=" => {
            node.cast_in_order(&[Part::Type, Part::Name, Part::Value])
        }
        "generic_name" => node.cast_in_order(&[Part::Name, Part::Type]),
        "argument" | "attribute_argument" => node.unwrap_if_unnamed(),
        "property_declaration" => node.cast_field("accessors", Part::Body),
        "array_creation_expression" | "implicit_array_creation_expression" => {
            node.cast_field("type", Part::Type);
            if let Some(items) = node.children.pop_if(|last| last.is(Syntax::List)) {
                node.children.extend(items.children);
            }
        }
        _ => {}
    }
}
