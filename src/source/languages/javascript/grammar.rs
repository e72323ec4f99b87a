//! JavaScript's and TypeScript's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::base::paths;
use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static JAVASCRIPT: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_javascript::LANGUAGE.into());
static TYPESCRIPT: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
static TSX: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

pub const GRAMMAR: Grammar = Grammar {
    parser,
    embedded_code: Some(scripts_of_component),
    treatment,
    reshape,
};

fn parser(path: &str, text: &str) -> Option<&'static tree_sitter::Language> {
    Some(match paths::extension(path) {
        "ts" | "mts" | "cts" | "vue" | "svelte" => &TYPESCRIPT,
        "tsx" => &TSX,
        // Flow's annotations are close enough to TypeScript's.
        _ if text.contains("@flow") => &TSX,
        _ => &JAVASCRIPT,
    })
}

/// Blanks out all of a Vue or Svelte component but its scripts, so that offsets and lines stay.
fn scripts_of_component(path: &str, text: &str) -> Option<String> {
    if !matches!(paths::extension(path), "vue" | "svelte") {
        return None;
    }
    let mut code = String::with_capacity(text.len());
    for section in text.split_inclusive("</script>") {
        let opened = section
            .split_once("<script")
            .and_then(|(_, tag)| tag.split_once('>'));
        let script = opened.and_then(|(_, rest)| rest.strip_suffix("</script>"));
        let markup =
            &section[..section.len() - script.map_or(0, |script| script.len() + "</script>".len())];
        code.extend(
            markup
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
        );
        code.extend(script.into_iter().flat_map(|script| [script, ";        "]));
    }
    Some(code)
}

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "statement_block" | "class_body" | "interface_body" | "enum_body" => Keep(Syntax::Block),
        "internal_module" | "module" => Keep(Syntax::Module),
        "class"
        | "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "type_alias_declaration" => Keep(Syntax::Class),
        "function_declaration"
        | "generator_function_declaration"
        | "method_definition"
        | "function_signature"
        | "method_signature"
        | "abstract_method_signature" => Keep(Syntax::Function),
        "arrow_function" | "function_expression" | "generator_function" => Keep(Syntax::Lambda),
        "required_parameter" | "optional_parameter" => Keep(Syntax::Parameter),
        "variable_declarator"
        | "field_definition"
        | "public_field_definition"
        | "property_signature"
        | "enum_assignment" => Keep(Syntax::Variable),
        "assignment_expression"
        | "augmented_assignment_expression"
        | "assignment_pattern"
        | "object_assignment_pattern" => Keep(Syntax::Assignment),
        "decorator" => Keep(Syntax::Attribute),
        "accessibility_modifier" | "override_modifier" => Leaf(Syntax::Modifier),
        "import_statement" => Keep(Syntax::Import),
        "export_statement" => Keep(Syntax::Export),
        "if_statement" | "ternary_expression" => Keep(Syntax::If),
        "for_statement" | "for_in_statement" | "while_statement" | "do_statement" => {
            Keep(Syntax::Loop)
        }
        "switch_statement" => Keep(Syntax::Switch),
        "switch_case" | "switch_default" => Keep(Syntax::Case),
        "try_statement" => Keep(Syntax::Try),
        "catch_clause" => Keep(Syntax::Catch),
        "finally_clause" => Keep(Syntax::Finally),
        "return_statement" => Keep(Syntax::Return),
        "throw_statement" => Keep(Syntax::Throw),
        "break_statement" | "continue_statement" => Leaf(Syntax::Jump),
        "call_expression" | "new_expression" => Keep(Syntax::Call),
        "member_expression" | "nested_identifier" | "nested_type_identifier" => {
            Keep(Syntax::Member)
        }
        "subscript_expression" => Keep(Syntax::Index),
        "binary_expression" => Keep(Syntax::Binary),
        "unary_expression" | "update_expression" => Keep(Syntax::Unary),
        "await_expression" => Keep(Syntax::Await),
        "spread_element" | "rest_pattern" => Keep(Syntax::Spread),
        "array" | "array_pattern" => Keep(Syntax::List),
        "object" | "object_pattern" => Keep(Syntax::Map),
        "pair" | "pair_pattern" | "jsx_attribute" => Keep(Syntax::Pair),
        "this" | "super" | "import" | "meta_property" => Leaf(Syntax::Identifier),
        "string" | "jsx_text" => Leaf(Syntax::String),
        "template_string" => Keep(Syntax::String),
        "regex" => Leaf(Syntax::Regex),
        "number" => Leaf(Syntax::Number),
        "true" | "false" => Leaf(Syntax::Boolean),
        "null" | "undefined" => Leaf(Syntax::Null),
        "type_annotation"
        | "type_arguments"
        | "type_parameters"
        | "type_predicate_annotation"
        | "asserts_annotation" => Keep(Syntax::Type),
        "arguments" => Splice(Part::Argument),
        "formal_parameters" => Splice(Part::Parameter),
        "class_heritage" => Splice(Part::Base),
        "switch_body" => Splice(Part::Item),
        "expression_statement"
        | "parenthesized_expression"
        | "non_null_expression"
        | "lexical_declaration"
        | "variable_declaration"
        | "else_clause"
        | "extends_clause"
        | "implements_clause"
        | "template_substitution"
        | "jsx_expression" => Unwrap,
        "comment" | "html_comment" | "hash_bang_line" => Comment,
        "string_fragment" | "escape_sequence" | "optional_chain" | "empty_statement" => Drop,
        _ if kind.ends_with("identifier") || kind.ends_with("identifier_pattern") => {
            Leaf(Syntax::Identifier)
        }
        _ if kind.ends_with("_type") => Keep(Syntax::Type),
        _ => Keep(Syntax::Other),
    }
}

fn reshape(node: &mut Node, _: &mut Lowering) {
    // A cast does nothing at run time.
    if matches!(node.kind, "as_expression" | "satisfies_expression") && !node.children.is_empty() {
        *node = Node {
            field: node.field,
            ..node.children.swap_remove(0)
        };
    }
}
