//! A node of the syntax tree, which has the same shape in every language.

use std::ops::{Range, RangeInclusive};

/// What a node is. Each comment names the [`Part`]s that its children play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// Statements or members. The root of a file is one.
    Block,
    /// A namespace or an inline module: `Name`, `Body`.
    Module,
    /// Any named type, or an `impl`: `Attribute`s, `Name`, `Base`s, `Body`.
    Class,
    /// `Attribute`s, `Name`, `Parameter`s, the returned `Type`, `Body`.
    Function,
    /// A function without a name, or a block that is passed to a call. Its `Body` may be an expression.
    Lambda,
    /// `Name`, `Type` and the default `Value`.
    Parameter,
    /// A declared variable, constant or field: `Target`s, `Type`, `Value`s.
    Variable,
    /// `Target`, `Value`.
    Assignment,
    /// A decorator or an annotation: `Callee`, `Argument`s.
    Attribute,
    /// A keyword such as `public`, `static` or `async`.
    Modifier,
    Import,
    /// JavaScript's `export`, around what it exports.
    Export,
    /// A statement or a ternary: `Condition`, `Body`, `Else`. Ruby's `unless` is in the operator.
    If,
    /// `Target`s that run over a `Value`, or a `Condition`; then `Body`.
    Loop,
    /// The tested `Value`, and `Case` nodes.
    Switch,
    Case,
    /// `Body`, then `Catch` and `Finally` nodes.
    Try,
    /// The caught `Type`s, `Body`.
    Catch,
    Finally,
    /// Python's `with`: `Value`s, `Body`.
    With,
    /// `Value`.
    Return,
    /// `Value`.
    Throw,
    /// `break` or `continue`.
    Jump,
    /// The `assert` statement: `Condition`, and the message as `Value`.
    Assert,
    /// `Callee`, `Argument`s. The operator is `new` for a constructor and `!` for a macro.
    Call,
    /// `Receiver`, `Name`.
    Member,
    /// `Receiver`, `Argument`s.
    Index,
    /// `Left`, `Right`. Kotlin's infix calls are among these.
    Binary,
    /// `Value`.
    Unary,
    /// `Value`.
    Await,
    /// `Value`.
    Spread,
    /// An array, a tuple or a set.
    List,
    /// An object, a dictionary or a struct's literal, which may start with a `Type`.
    Map,
    /// An entry of a map, or a named argument: `Key`, `Value`.
    Pair,
    Identifier,
    /// Its children are the expressions that it interpolates.
    String,
    /// Ruby's `:name`.
    Symbol,
    Regex,
    Number,
    Boolean,
    Null,
    /// A type's spelling, with the identifiers in it. It does nothing at run time.
    Type,
    Other,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Attribute,
    Name,
    Base,
    Parameter,
    Type,
    Body,
    Condition,
    Else,
    Target,
    Key,
    Value,
    Callee,
    Receiver,
    Argument,
    Left,
    Right,
    /// A statement, an item of a list, or anything else with no name of its own.
    Item,
}

/// Parentheses, separators and comments have no nodes.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub syntax: Syntax,
    pub part: Part,
    pub text: &'a str,
    /// The node's first keyword or sign, such as `==`, `+=`, `new` or `unless`. It may be empty.
    pub operator: &'a str,
    /// The byte offset of `text` in the file.
    pub start: usize,
    /// From 1.
    pub line: usize,
    pub end_line: usize,
    pub children: Vec<Node<'a>>,
    /// The grammar's own words for the node and for its place, which only its language may read.
    pub(in crate::source) kind: &'static str,
    pub(in crate::source) field: &'static str,
}

impl<'a> Node<'a> {
    pub fn is(&self, syntax: Syntax) -> bool {
        self.syntax == syntax
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn lines(&self) -> RangeInclusive<usize> {
        self.line..=self.end_line
    }

    /// The first child that plays this part.
    pub fn child(&self, part: Part) -> Option<&Self> {
        self.children.iter().find(|child| child.part == part)
    }

    pub fn parts(&self, part: Part) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.part == part)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &Self> {
        self.parts(Part::Argument)
    }

    /// The value under a key, in a map or among a call's named arguments.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let mut pairs = self.children.iter().filter(|child| child.is(Syntax::Pair));
        pairs
            .find(|pair| pair.name() == Some(key))?
            .child(Part::Value)
    }

    /// The statements of a block or of a node's body. A body that is an expression is the only one.
    pub fn statements(&self) -> &[Self] {
        match self.child(Part::Body) {
            _ if self.is(Syntax::Block) => &self.children,
            Some(body) if body.is(Syntax::Block) => &body.children,
            Some(expression) => std::slice::from_ref(expression),
            None => &[],
        }
    }

    /// This node and all below it, in the order of the text.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// What it declares, calls or refers to: `c` for `a.b.c(d)`, and the key of a pair.
    pub fn name(&self) -> Option<&'a str> {
        let part = match self.syntax {
            Syntax::Identifier => return Some(self.text),
            Syntax::Call | Syntax::Attribute => Part::Callee,
            Syntax::Variable | Syntax::Assignment => Part::Target,
            Syntax::Pair => Part::Key,
            _ => Part::Name,
        };
        let named = self.child(part)?;
        named.string_value().or_else(|| named.name())
    }

    /// The names along a chain of members and calls: `expect`, `not`, `toBe` for `expect(a).not.toBe(b)`.
    pub fn chain(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        let mut link = Some(self);
        while let Some(node) = link {
            if matches!(node.syntax, Syntax::Identifier | Syntax::Member) {
                names.extend(node.name());
            }
            link = node.child(Part::Callee).or(node.child(Part::Receiver));
        }
        names.reverse();
        names
    }

    pub fn has_modifier(&self, keyword: &str) -> bool {
        let mut modifiers = self
            .children
            .iter()
            .filter(|child| child.is(Syntax::Modifier));
        modifiers.any(|modifier| modifier.text == keyword)
    }

    /// A single value that is written out, with nothing interpolated.
    pub fn is_literal(&self) -> bool {
        use Syntax::{Boolean, Null, Number, Regex, String, Symbol};
        matches!(
            self.syntax,
            String | Symbol | Regex | Number | Boolean | Null
        ) && self.children.is_empty()
    }

    /// A string's or a symbol's text between its quotes. Escapes and interpolations stay as written.
    pub fn string_value(&self) -> Option<&'a str> {
        matches!(self.syntax, Syntax::String | Syntax::Symbol).then(|| unquote(self.text))
    }

    /// The code as one line that is the same whatever its spacing, quotes, comments and parentheses.
    pub fn normalized(&self) -> String {
        let mut text = String::new();
        self.write_normalized(&mut text);
        text
    }

    fn write_normalized(&self, out: &mut String) {
        if let Some(value) = self.string_value() {
            let value = value.replace("\\'", "'").replace("\\\"", "\"");
            out.extend(["\"", &value.replace("\r\n", "\n"), "\""]);
        } else if self.children.is_empty() {
            out.extend(self.text.split_whitespace());
        } else {
            out.push_str(&format!("{:?}{}(", self.syntax, self.operator));
            for child in &self.children {
                child.write_normalized(out);
                out.push(',');
            }
            out.push(')');
        }
    }
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

fn unquote(literal: &str) -> &str {
    // Ruby's `%q(text)`.
    if let Some(rest) = literal.strip_prefix('%') {
        let delimited = rest.trim_start_matches(['q', 'Q']);
        return delimited
            .get(1..delimited.len().saturating_sub(1))
            .unwrap_or(rest);
    }
    // Prefixes such as `f`, `r#`, `@` and `$`, and the colon of a symbol.
    let quoted =
        literal.trim_start_matches(|c: char| c.is_ascii_alphabetic() || "#@$:".contains(c));
    let Some(quote) = quoted.chars().next().filter(|c| QUOTES.contains(c)) else {
        return literal.trim_matches(':');
    };
    let quoted = quoted.trim_end_matches('#');
    let is_triple = quoted.len() >= 6 && quoted.chars().take(3).all(|c| c == quote);
    let width = if is_triple { 3 } else { 1 };
    quoted
        .get(width..quoted.len().saturating_sub(width))
        .unwrap_or_default()
}
