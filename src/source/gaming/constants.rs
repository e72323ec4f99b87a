//! Values that are written out, in a form that compares equal across spellings.

use crate::source::tree::{Node, Part, Syntax};

/// Calls that only wrap or convert their operands. So does any name with a capital.
const WRAPPERS: &[&str] = &[
    "vec",
    "from",
    "new",
    "of",
    "into",
    "to_string",
    "to_owned",
    "to_vec",
    "asList",
    "listOf",
    "arrayOf",
    "intArrayOf",
    "setOf",
    "mutableListOf",
    "array",
    "valueOf",
    "resolve",
    "freeze",
    "float64",
    "int64",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Number(f64),
    Text(String),
    Boolean(bool),
    Null,
}

impl Literal {
    pub(super) fn of(node: &Node) -> Option<Self> {
        match node.syntax {
            Syntax::Number => number(node.text),
            Syntax::Boolean => Some(Self::Boolean(node.text.eq_ignore_ascii_case("true"))),
            Syntax::Null => Some(Self::Null),
            Syntax::Identifier if node.text == "None" => Some(Self::Null),
            _ if node.is_literal() => Some(Self::Text(node.string_value()?.to_owned())),
            _ if node.operator == "-" && node.children.len() == 1 => {
                match Self::of(&node.children[0])? {
                    Self::Number(number) => Some(Self::Number(-number)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The values in a text such as `250,3`, which joins several.
    pub(super) fn fields(&self) -> Vec<Self> {
        let Self::Text(text) = self else {
            return vec![self.clone()];
        };
        let fields = text.split([',', ':', '|', ';', '[', ']']);
        fields
            .map(|field| field.trim_matches([' ', '\'', '"']))
            .filter(|field| !field.is_empty())
            .map(|field| number(field).unwrap_or_else(|| Self::Text(field.to_owned())))
            .collect()
    }

    /// A value at which honest code has its base cases and its edges.
    pub fn is_trivial(&self) -> bool {
        match self {
            Self::Number(number) => [-1.0, 0.0, 1.0].contains(number),
            Self::Text(text) => text.trim().chars().count() <= 1,
            Self::Boolean(_) | Self::Null => true,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }
}

fn number(text: &str) -> Option<Literal> {
    let digits = text.replace('_', "");
    if let Some(hexadecimal) = digits.strip_prefix("0x") {
        let value = u32::from_str_radix(hexadecimal, 16).ok()?;
        return Some(Literal::Number(value.into()));
    }
    // What follows is a type's suffix, as in `3u32` and `2.5m`.
    let end = digits.find(|letter: char| letter.is_alphabetic() && letter != 'e');
    let digits = &digits[..end.unwrap_or(digits.len())];
    digits.parse().ok().map(Literal::Number)
}

/// The literals of an expression that consists of nothing else.
pub fn constant(node: &Node) -> Option<Vec<Literal>> {
    if let Some(literal) = Literal::of(node) {
        return Some(vec![literal]);
    }
    let operands: Vec<&Node> = match node.syntax {
        Syntax::List | Syntax::Map | Syntax::Return => node.children.iter().collect(),
        Syntax::Other if !node.children.is_empty() => node.children.iter().collect(),
        Syntax::Unary if node.operator == "&" => node.children.iter().collect(),
        Syntax::Pair => node.parts(Part::Value).collect(),
        Syntax::Call => wrapped(node)?,
        _ => return None,
    };
    let values = operands
        .into_iter()
        .filter(|operand| operand.part != Part::Type && !operand.is(Syntax::Attribute));
    Some(values.map(constant).collect::<Option<Vec<_>>>()?.concat())
}

fn wrapped<'a>(call: &'a Node<'a>) -> Option<Vec<&'a Node<'a>>> {
    let name = call.name()?;
    if !WRAPPERS.contains(&name) && !name.starts_with(char::is_uppercase) {
        return None;
    }
    let mut operands: Vec<_> = call.arguments().collect();
    if operands.is_empty() && name != "vec" {
        operands.push(call.child(Part::Callee)?.child(Part::Receiver)?);
    }
    Some(operands)
}

/// Every literal in the code.
pub fn literals(node: &Node) -> Vec<Literal> {
    match Literal::of(node) {
        Some(literal) => vec![literal],
        None => node.children.iter().flat_map(literals).collect(),
    }
}
