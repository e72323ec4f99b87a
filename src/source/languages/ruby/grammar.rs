//! Ruby's grammar, in the common shapes.

use std::sync::LazyLock;

use crate::source::tree::{Grammar, Lowering, Node, Part, Syntax, Treatment};

static PARSER: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_ruby::LANGUAGE.into());

pub const GRAMMAR: Grammar = Grammar {
    parser: |_, _| Some(&PARSER),
    embedded_code: None,
    treatment,
    reshape,
};

fn treatment(kind: &str) -> Treatment {
    use Treatment::{Comment, Drop, Keep, Leaf, Splice, Unwrap};
    match kind {
        "body_statement" | "block_body" | "then" | "else" | "do" | "begin" => Keep(Syntax::Block),
        "module" => Keep(Syntax::Module),
        "class" | "singleton_class" => Keep(Syntax::Class),
        "method" | "singleton_method" => Keep(Syntax::Function),
        "block" | "do_block" | "lambda" => Keep(Syntax::Lambda),
        "optional_parameter"
        | "keyword_parameter"
        | "splat_parameter"
        | "hash_splat_parameter"
        | "block_parameter" => Keep(Syntax::Parameter),
        "assignment" | "operator_assignment" => Keep(Syntax::Assignment),
        "if" | "elsif" | "unless" | "if_modifier" | "unless_modifier" | "conditional" => {
            Keep(Syntax::If)
        }
        "for" | "while" | "until" | "while_modifier" | "until_modifier" => Keep(Syntax::Loop),
        "case" | "case_match" => Keep(Syntax::Switch),
        "when" | "in_clause" => Keep(Syntax::Case),
        "rescue_modifier" => Keep(Syntax::Try),
        "rescue" => Keep(Syntax::Catch),
        "ensure" => Keep(Syntax::Finally),
        "return" => Keep(Syntax::Return),
        "break" | "next" => Keep(Syntax::Jump),
        "call" => Keep(Syntax::Call),
        "scope_resolution" => Keep(Syntax::Member),
        "element_reference" => Keep(Syntax::Index),
        "binary" | "range" => Keep(Syntax::Binary),
        "unary" => Keep(Syntax::Unary),
        "splat_argument" | "hash_splat_argument" | "block_argument" => Keep(Syntax::Spread),
        "array"
        | "string_array"
        | "symbol_array"
        | "left_assignment_list"
        | "right_assignment_list" => Keep(Syntax::List),
        "hash" => Keep(Syntax::Map),
        "pair" => Keep(Syntax::Pair),
        "identifier" | "constant" | "instance_variable" | "class_variable" | "global_variable"
        | "self" | "super" | "operator" | "setter" => Leaf(Syntax::Identifier),
        "string" | "bare_string" | "subshell" | "heredoc_beginning" => Keep(Syntax::String),
        "character" | "chained_string" => Leaf(Syntax::String),
        "simple_symbol" | "hash_key_symbol" | "bare_symbol" | "delimited_symbol" => {
            Leaf(Syntax::Symbol)
        }
        "regex" => Leaf(Syntax::Regex),
        "integer" | "float" | "rational" | "complex" => Leaf(Syntax::Number),
        "true" | "false" => Leaf(Syntax::Boolean),
        "nil" => Leaf(Syntax::Null),
        "argument_list" => Splice(Part::Argument),
        "method_parameters" | "block_parameters" | "lambda_parameters" => Splice(Part::Parameter),
        "superclass" => Splice(Part::Base),
        "exceptions" => Splice(Part::Type),
        "parenthesized_statements" | "interpolation" | "in" | "pattern" | "exception_variable" => {
            Unwrap
        }
        "comment" => Comment,
        "string_content" | "escape_sequence" | "heredoc_body" | "empty_statement"
        | "uninterpreted" => Drop,
        _ => Keep(Syntax::Other),
    }
}

fn reshape<'a>(node: &mut Node<'a>, lowering: &mut Lowering<'a>) {
    match node.kind {
        "body_statement" | "begin" => wrap_in_try(node, lowering),
        "heredoc_beginning" => take_heredoc_body(node, lowering),
        "lambda" => node.splice_field("body"),
        "return" => node.recast(Part::Argument, Part::Value),
        // The two spellings of a block mean the same.
        "block" | "do_block" => node.operator = "",
        _ => {}
    }
}

/// Any body can end in `rescue` and `ensure` clauses.
fn wrap_in_try<'a>(body: &mut Node<'a>, lowering: &Lowering<'a>) {
    let is_clause = |child: &Node| matches!(child.syntax, Syntax::Catch | Syntax::Finally);
    if let Some(first) = body.children.iter().position(is_clause) {
        let statements = body.children.drain(..first).collect();
        body.children
            .splice(..0, lowering.group(Syntax::Block, Part::Body, statements));
        let guarded = lowering.group(Syntax::Try, Part::Item, std::mem::take(&mut body.children));
        body.children.extend(guarded);
    }
}

/// The grammar leaves a heredoc's text after the statement. It belongs where the heredoc is opened.
fn take_heredoc_body<'a>(opening: &mut Node<'a>, lowering: &mut Lowering<'a>) {
    let terminator = opening.text.trim_matches(['<', '~', '-', '\'', '"', '`']);
    let rest = lowering.text_from(opening.start);
    let start = rest.find('\n').unwrap_or(rest.len());
    let mut end = start;
    for line in rest[start..].split_inclusive('\n') {
        if line.trim() == terminator {
            (opening.start, opening.text) = (opening.start + start, &rest[start..end]);
            return;
        }
        end += line.len();
    }
    lowering.fail_from(opening);
}
