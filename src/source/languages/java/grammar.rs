//! Java's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::base::paths;
use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_java::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |path, _| (paths::extension(path) == "java").then_some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "block"
        | "class_body"
        | "interface_body"
        | "enum_body"
        | "constructor_body"
        | "annotation_type_body" => Keep(Syntax::Block),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => Keep(Syntax::Class),
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
            Keep(Syntax::Function)
        }
        "lambda_expression" => Keep(Syntax::Lambda),
        "formal_parameter" | "spread_parameter" => Keep(Syntax::Parameter),
        "local_variable_declaration"
        | "field_declaration"
        | "constant_declaration"
        | "enum_constant"
        | "resource" => Keep(Syntax::Variable),
        "assignment_expression" => Keep(Syntax::Assignment),
        "annotation" | "marker_annotation" => Keep(Syntax::Attribute),
        "import_declaration" => Keep(Syntax::Import),
        "if_statement" | "ternary_expression" => Keep(Syntax::If),
        "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => {
            Keep(Syntax::Loop)
        }
        "switch_expression" => Keep(Syntax::Switch),
        "switch_block_statement_group" | "switch_rule" => Keep(Syntax::Case),
        "try_statement" | "try_with_resources_statement" => Keep(Syntax::Try),
        "catch_clause" => Keep(Syntax::Catch),
        "finally_clause" => Keep(Syntax::Finally),
        "return_statement" => Keep(Syntax::Return),
        "throw_statement" => Keep(Syntax::Throw),
        "break_statement" | "continue_statement" => Leaf(Syntax::Jump),
        "assert_statement" => Keep(Syntax::Assert),
        "method_invocation" | "object_creation_expression" | "explicit_constructor_invocation" => {
            Keep(Syntax::Call)
        }
        "field_access" | "scoped_identifier" | "scoped_type_identifier" | "method_reference" => {
            Keep(Syntax::Member)
        }
        "array_access" => Keep(Syntax::Index),
        "binary_expression" | "instanceof_expression" => Keep(Syntax::Binary),
        "unary_expression" | "update_expression" => Keep(Syntax::Unary),
        "array_initializer" | "element_value_array_initializer" | "array_creation_expression" => {
            Keep(Syntax::List)
        }
        "element_value_pair" => Keep(Syntax::Pair),
        "identifier" | "type_identifier" | "this" | "super" => Leaf(Syntax::Identifier),
        "string_literal" | "character_literal" => Leaf(Syntax::String),
        "true" | "false" => Leaf(Syntax::Boolean),
        "null_literal" => Leaf(Syntax::Null),
        "type_arguments" | "type_parameters" | "throws" | "class_literal" | "dimensions" => {
            Keep(Syntax::Type)
        }
        "argument_list" | "annotation_argument_list" => Splice(Part::Argument),
        "formal_parameters" | "inferred_parameters" => Splice(Part::Parameter),
        "superclass" | "super_interfaces" | "extends_interfaces" => Splice(Part::Base),
        "catch_type" => Splice(Part::Type),
        "switch_block" | "variable_declarator" => Splice(Part::Item),
        "expression_statement"
        | "parenthesized_expression"
        | "modifiers"
        | "type_list"
        | "catch_formal_parameter"
        | "resource_specification"
        | "enum_body_declarations" => Unwrap,
        "line_comment" | "block_comment" => Comment,
        "underscore_pattern" => Drop,
        _ if kind.ends_with("integer_literal") || kind.ends_with("point_literal") => {
            Leaf(Syntax::Number)
        }
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

fn reshape(node: &mut Node, _: &mut Lowering) {
    match node.kind {
        "generic_type" | "class_literal" => node.cast_in_order(&[Part::Name]),
        "array_creation_expression" => {
            node.cast_field("type", Part::Type);
            node.cast_field("dimensions", Part::Type);
            node.splice_field("value");
        }
        _ => {}
    }
}
