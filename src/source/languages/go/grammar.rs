//! Go's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static PARSER: LazyLock<tree_sitter::Language> = LazyLock::new(|| tree_sitter_go::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "block" | "field_declaration_list" => Keep(Syntax::Block),
        "type_spec" | "type_alias" => Keep(Syntax::Class),
        "function_declaration" | "method_declaration" | "method_elem" => Keep(Syntax::Function),
        "func_literal" => Keep(Syntax::Lambda),
        "parameter_declaration" | "variadic_parameter_declaration" => Keep(Syntax::Parameter),
        "var_spec" | "const_spec" | "short_var_declaration" | "field_declaration" => {
            Keep(Syntax::Variable)
        }
        "assignment_statement" => Keep(Syntax::Assignment),
        "import_spec" => Keep(Syntax::Import),
        "if_statement" => Keep(Syntax::If),
        "for_statement" => Keep(Syntax::Loop),
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
            Keep(Syntax::Switch)
        }
        "expression_case" | "type_case" | "communication_case" | "default_case" => {
            Keep(Syntax::Case)
        }
        "return_statement" => Keep(Syntax::Return),
        "break_statement" | "continue_statement" | "goto_statement" => Leaf(Syntax::Jump),
        "call_expression" | "type_conversion_expression" => Keep(Syntax::Call),
        "selector_expression" | "qualified_type" => Keep(Syntax::Member),
        "index_expression" => Keep(Syntax::Index),
        "binary_expression" => Keep(Syntax::Binary),
        "unary_expression" | "inc_statement" | "dec_statement" => Keep(Syntax::Unary),
        "variadic_argument" => Keep(Syntax::Spread),
        "composite_literal" | "literal_value" => Keep(Syntax::List),
        "keyed_element" => Keep(Syntax::Pair),
        "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
            Leaf(Syntax::String)
        }
        "int_literal" | "float_literal" | "imaginary_literal" => Leaf(Syntax::Number),
        "true" | "false" => Leaf(Syntax::Boolean),
        "nil" => Leaf(Syntax::Null),
        "type_arguments" | "type_parameter_list" | "parameter_list" => Keep(Syntax::Type),
        "argument_list" => Splice(Part::Argument),
        "statement_list" => Splice(Part::Item),
        "expression_statement"
        | "parenthesized_expression"
        | "expression_list"
        | "literal_element"
        | "range_clause"
        | "for_clause"
        | "var_declaration"
        | "var_spec_list"
        | "const_declaration"
        | "type_declaration"
        | "import_declaration"
        | "import_spec_list" => Unwrap,
        "comment" => Comment,
        "empty_statement" => Drop,
        _ if kind.ends_with("identifier") => Leaf(Syntax::Identifier),
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

fn reshape(node: &mut Node, _: &mut Lowering) {
    match node.kind {
        // The results and a method's receiver are lists of parameters too.
        "function_declaration" | "method_declaration" | "method_elem" | "func_literal" => {
            node.cast_field("receiver", Part::Receiver);
            node.cast_field("parameters", Part::Parameter);
            node.splice_field("parameters");
        }
        "type_spec" | "type_alias" => node.cast_field("type", Part::Type),
        "composite_literal" | "literal_value" => {
            node.cast_field("type", Part::Type);
            node.splice_field("body");
            node.become_map_if_keyed();
        }
        _ => {}
    }
}
