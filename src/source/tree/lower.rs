//! Turns tree-sitter's nodes into [`Node`]s, as a language's [`Grammar`] directs.

use std::ops::{ControlFlow, Range, RangeInclusive};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tree_sitter::{ParseOptions, ParseState, Parser, TreeCursor};

use super::{Comment, Node, Part, Syntax, Tree, parts};

/// Everything that reads a tree recurses, so this bounds the stack.
const MAX_DEPTH: usize = 200;
/// Recovery from errors can take quadratic time on text that is not code.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

/// Keywords that grammars leave unnamed, but that say who can use a declaration and how.
const MODIFIERS: &[&str] = &[
    "public",
    "protected",
    "private",
    "static",
    "abstract",
    "async",
];
const PUNCTUATION: &[&str] = &["(", ")", "[", "]", "{", "}", ",", ";"];

/// How to read one language's syntax.
pub struct Grammar {
    /// The parser for a file's path and text, if there is one.
    pub parser: fn(&str, &str) -> Option<&'static tree_sitter::Language>,
    /// For a file that holds what the parser cannot read, such as markup, a copy with that blanked out.
    pub embedded_code: Option<fn(&str, &str) -> Option<String>>,
    /// What to do with a node of this kind.
    pub treatment: fn(&str) -> Treatment,
    /// Gives a node its common shape where the kind alone does not. Its children are done.
    pub reshape: for<'a> fn(&mut Node<'a>, &mut Lowering<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Keep(Syntax),
    /// Keeps it without its children.
    Leaf(Syntax),
    /// Its children take its place, and play this part.
    Splice(Part),
    /// Its children take its place and its field.
    Unwrap,
    Comment,
    Drop,
}

/// Where the parsed text lies in the file, which differs for a fragment.
#[derive(Clone, Copy, Default)]
struct Origin {
    offset: usize,
    line: usize,
}

pub struct Lowering<'a> {
    source: &'a str,
    grammar: &'static Grammar,
    language: &'static tree_sitter::Language,
    parser: Parser,
    deadline: Instant,
    origin: Origin,
    depth: usize,
    comments: Vec<Comment<'a>>,
    errors: Vec<RangeInclusive<usize>>,
}

pub fn file<'a>(grammar: &'static Grammar, path: &str, source: &'a str) -> Result<Tree<'a>> {
    let language = (grammar.parser)(path, source).context("there is no parser for it")?;
    let mut parser = Parser::new();
    parser.set_language(language)?;
    let mut lowering = Lowering {
        source,
        grammar,
        language,
        parser,
        deadline: Instant::now() + MAX_PARSE_TIME,
        origin: Origin::default(),
        depth: 0,
        comments: Vec::new(),
        errors: Vec::new(),
    };
    let embedded = grammar.embedded_code.and_then(|code| code(path, source));
    let parsed = lowering.parse(embedded.as_deref().unwrap_or(source));
    let parsed = parsed.context("it takes too long to parse")?;
    let root = lowering.node(&mut parsed.walk(), Syntax::Block, true);
    Ok(Tree {
        root,
        comments: lowering.comments,
        errors: lowering.errors,
    })
}

impl<'a> Lowering<'a> {
    /// Parses `code` as if it stood in the file where `at` does. `None` if it has an error.
    ///
    /// This is for what the grammar leaves as tokens, such as a macro's arguments. `code` must have
    /// the file's own text at the offsets that matter, and starts `lead` bytes before `at`.
    pub fn fragment(&mut self, code: &str, at: &Node, lead: usize) -> Option<Node<'a>> {
        let parsed = self
            .parse(code)
            .filter(|parsed| !parsed.root_node().has_error())?;
        let inner = Origin {
            offset: at.start.checked_sub(lead)?,
            line: at.line - 1,
        };
        let (outer, comments) = (
            std::mem::replace(&mut self.origin, inner),
            self.comments.len(),
        );
        let root = self.node(&mut parsed.walk(), Syntax::Block, true);
        self.origin = outer;
        // They were seen among the tokens already.
        self.comments.truncate(comments);
        Some(root)
    }

    /// A new node that reaches from the first of the children to the last.
    pub fn group(&self, syntax: Syntax, part: Part, children: Vec<Node<'a>>) -> Option<Node<'a>> {
        let (first, last) = (children.first()?, children.last()?);
        Some(Node {
            syntax,
            part,
            text: self.text(first.start..last.span().end),
            operator: "",
            start: first.start,
            line: first.line,
            end_line: last.end_line,
            kind: "",
            field: "",
            children,
        })
    }

    /// Gives a node's children the parts that follow from their fields and their order.
    pub fn settle(&self, node: &mut Node<'a>) {
        parts::settle(node, self);
    }

    pub fn text_from(&self, offset: usize) -> &'a str {
        self.text(offset..self.source.len())
    }

    /// Notes that nothing is sure from this node to the end of the file.
    pub fn fail_from(&mut self, node: &Node) {
        self.errors.push(node.line..=usize::MAX);
    }

    pub(super) fn text(&self, span: Range<usize>) -> &'a str {
        self.source.get(span).unwrap_or_default()
    }

    fn parse(&mut self, code: &str) -> Option<tree_sitter::Tree> {
        let deadline = self.deadline;
        let mut watch = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let mut read = |offset: usize, _| code.as_bytes().get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut watch);
        self.parser.reset();
        self.parser
            .parse_with_options(&mut read, None, Some(options))
    }

    fn node(&mut self, cursor: &mut TreeCursor, syntax: Syntax, has_children: bool) -> Node<'a> {
        let mut node = self.bare(cursor, syntax);
        if has_children {
            self.children(cursor, &mut node);
        }
        (self.grammar.reshape)(&mut node, self);
        self.settle(&mut node);
        node
    }

    fn bare(&mut self, cursor: &TreeCursor, syntax: Syntax) -> Node<'a> {
        let raw = cursor.node();
        let start = raw.start_byte() + self.origin.offset;
        let field = cursor
            .field_id()
            .and_then(|id| self.language.field_name_for_id(id.get()));
        let node = Node {
            syntax,
            part: Part::Item,
            text: self.text(start..raw.end_byte() + self.origin.offset),
            operator: "",
            start,
            line: raw.start_position().row + self.origin.line + 1,
            end_line: raw.end_position().row + self.origin.line + 1,
            children: Vec::new(),
            kind: self.kind(raw),
            field: field.unwrap_or_default(),
        };
        if raw.is_error() || raw.is_missing() {
            self.errors.push(node.lines());
        }
        node
    }

    fn kind(&self, raw: tree_sitter::Node) -> &'static str {
        self.language
            .node_kind_for_id(raw.kind_id())
            .unwrap_or_default()
    }

    fn children(&mut self, cursor: &mut TreeCursor, parent: &mut Node<'a>) {
        if self.depth >= MAX_DEPTH {
            return self.errors.push(parent.lines());
        }
        if !cursor.goto_first_child() {
            return;
        }
        self.depth += 1;
        loop {
            if cursor.node().is_named() {
                self.named_child(cursor, parent);
            } else {
                self.token(cursor, parent);
            }
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        self.depth -= 1;
        cursor.goto_parent();
    }

    fn token(&mut self, cursor: &TreeCursor, parent: &mut Node<'a>) {
        let raw = cursor.node();
        let kind = self.kind(raw);
        if PUNCTUATION.contains(&kind) && !raw.is_missing() {
            return;
        }
        let token = self.bare(cursor, Syntax::Modifier);
        if MODIFIERS.contains(&kind) {
            parent.children.push(token);
        } else if matches!(kind, "this" | "base") {
            parent.children.push(Node {
                syntax: Syntax::Identifier,
                ..token
            });
        } else if parent.operator.is_empty() || token.field == "operator" {
            parent.operator = token.text;
        }
    }

    fn named_child(&mut self, cursor: &mut TreeCursor, parent: &mut Node<'a>) {
        let treatment = (self.grammar.treatment)(self.kind(cursor.node()));
        match treatment {
            Treatment::Keep(syntax) => parent.children.push(self.node(cursor, syntax, true)),
            Treatment::Leaf(syntax) => parent.children.push(self.node(cursor, syntax, false)),
            Treatment::Splice(_) | Treatment::Unwrap => {
                let mut wrapper = self.bare(cursor, Syntax::Other);
                self.children(cursor, &mut wrapper);
                for mut child in wrapper.children {
                    match treatment {
                        Treatment::Splice(part) => child.part = part,
                        _ if wrapper.field.is_empty() => {}
                        _ => child.field = wrapper.field,
                    }
                    parent.children.push(child);
                }
            }
            Treatment::Comment => {
                let Node {
                    text, start, line, ..
                } = self.bare(cursor, Syntax::Other);
                self.comments.push(Comment { text, start, line });
            }
            Treatment::Drop => {}
        }
    }
}
