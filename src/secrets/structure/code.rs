//! Credentials in source code: wrapped in calls under their name, or passed to a function that takes one.

use crate::secrets::assignment::{Assigned, without_scheme};
use crate::secrets::names::{self, Clarity, Meaning};
use crate::secrets::{Findings, assigned};
use crate::source::tree::{Node, Part, Syntax};

/// A function whose name does not say that it takes a credential.
pub struct Taker {
    /// In lower case. `jwt.sign` also fits `auth.jwt.sign`.
    names: &'static [&'static str],
    /// Counted from 0.
    argument: usize,
    meaning: Meaning,
}

#[rustfmt::skip]
const TAKERS: &[Taker] = &[
    Taker {
        names: &[
            "fernet", "secretkeyspec", "symmetricsecuritykey", "hmacshakeyfor", "hmac256", "hmac384",
            "hmac512", "hmacsha256", "signedstring", "setsigningkey", "cookieparser", "newcookiestore",
            "newcipher", "hmac.new",
        ],
        argument: 0,
        meaning: Meaning::KEY,
    },
    Taker {
        names: &[
            "jwt.sign", "jwt.verify", "jwt.encode", "jwt.decode", "jsonwebtoken.sign", "createhmac",
            "createcipheriv", "createdecipheriv", "hmac.new", "hmac.hexdigest", "signwith",
            "newstaticv4", "newstaticcredentialsprovider",
        ],
        argument: 1,
        meaning: Meaning::KEY,
    },
    Taker { names: &["hash_hmac"], argument: 2, meaning: Meaning::KEY },
    Taker { names: &["login", "authenticate"], argument: 1, meaning: Meaning::PASSWORD },
    Taker {
        names: &["getconnection", "mysqli", "mysqli_connect", "mysql_connect", "pdo", "plainauth", "ftp_login"],
        argument: 2,
        meaning: Meaning::PASSWORD,
    },
];

/// Calls that hand on their argument or receiver, in another type or as a default. In lower case.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "byte", "bytes", "string", "str", "from", "new", "some", "ok", "of", "into", "to_string",
    "to_owned", "as_bytes", "to_vec", "getbytes", "tochararray", "tobytearray", "encode", "freeze",
    "strip", "trim", "field", "secretstr", "secret", "secretstring", "ptr", "stringptr", "to",
    "decode", "b64decode", "decodestring", "frombase64string", "atob", "fromhex", "unwrap_or", "unwrap_or_else",
    "orelse", "getordefault", "getenv", "get", "fetch", "env", "config", "default", "listof",
    "arrayof", "aslist", "vec", "from_static", "lazy",
];

pub fn find(findings: &mut Findings) {
    // A file that is too large to parse has still been read line by line.
    if let Ok(tree) = crate::source::parse(findings.path, findings.text) {
        walk(&tree.root, None, findings);
    }
}

/// `meaning` is what the code around says of this node's value.
fn walk(node: &Node, meaning: Option<Meaning>, findings: &mut Findings) {
    match node.syntax {
        _ if !findings.structure.touches(&node.span()) => {}
        Syntax::String => {
            if let Some(meaning) = meaning.filter(|_| node.is_literal())
                && let Some(value) = node.string_value().map(without_scheme)
                && super::is_candidate(value)
                && let Some(at) = node.text.find(value)
            {
                let start = node.start + at;
                assigned::judge(
                    findings,
                    meaning,
                    &Assigned::literal(start..start + value.len()),
                );
            }
        }
        Syntax::Call | Syntax::Attribute => in_call(node, meaning, findings),
        _ => {
            for child in &node.children {
                if findings.structure.touches(&child.span()) {
                    walk(child, handed_to(child, node, meaning), findings);
                }
            }
        }
    }
}

fn handed_to(child: &Node, parent: &Node, meaning: Option<Meaning>) -> Option<Meaning> {
    let named = || {
        parent
            .name()
            .and_then(names::meaning)
            .filter(|it| it.clarity > Clarity::Vague)
    };
    match (parent.syntax, child.part) {
        (Syntax::Pair, Part::Value)
            if matches!(parent.name(), Some("default" | "value" | "defaultValue")) =>
        {
            meaning
        }
        (Syntax::Variable | Syntax::Assignment | Syntax::Parameter | Syntax::Pair, Part::Value) => {
            named()
        }
        (Syntax::Function, Part::Body) if parent.statements().len() == 1 => named(),
        (Syntax::Binary, _) if matches!(parent.operator, "||" | "??" | "or" | "?:") => meaning,
        // Of joined strings the first is reported, or the one after `"Bearer "`.
        (Syntax::Binary, part) if matches!(parent.operator, "+" | ".") => {
            let follows_scheme = parent
                .child(Part::Left)
                .and_then(Node::string_value)
                .is_some_and(|it| it.ends_with(' '));
            meaning.filter(|_| part == Part::Left || follows_scheme)
        }
        // Of `(user, password)`, the first is no secret.
        (Syntax::List, _)
            if parent.children.len() == 2
                && meaning.is_some_and(|it| it.clarity == Clarity::Plain)
                && parent.text.starts_with('(') =>
        {
            (child.start > parent.children[0].start).then_some(Meaning::PASSWORD)
        }
        (Syntax::If, Part::Body | Part::Else) | (Syntax::Member, Part::Receiver) => meaning,
        (
            Syntax::List
            | Syntax::Map
            | Syntax::Block
            | Syntax::Return
            | Syntax::Unary
            | Syntax::Lambda
            | Syntax::Other,
            _,
        ) => meaning,
        _ => None,
    }
}

/// The rows for the function with whose name the code ends.
pub fn takers(code: &str) -> impl Iterator<Item = &'static Taker> {
    let end = &code[code.floor_char_boundary(code.len().saturating_sub(60))..];
    let path = end.to_ascii_lowercase().replace("::", ".");
    TAKERS.iter().filter(move |taker| {
        let mut leads = taker.names.iter().filter_map(|it| path.strip_suffix(it));
        leads.any(|lead| !lead.ends_with(|c: char| c.is_ascii_alphanumeric()))
    })
}

fn in_call(call: &Node, meaning: Option<Meaning>, findings: &mut Findings) {
    let callee = call.child(Part::Callee).map_or("", |callee| callee.text);
    let spelled = callee.split('<').next().unwrap_or_default();
    let name = spelled
        .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default();
    let is_wrapper = WRAPPERS.iter().any(|it| it.eq_ignore_ascii_case(name));
    let handed_on = meaning.filter(|_| is_wrapper);
    let takers: Vec<&Taker> = takers(spelled).collect();
    let count = call.arguments().count();
    let (mut index, mut previous) = (0, None);
    for child in &call.children {
        if child.part != Part::Argument {
            walk(child, handed_on, findings);
            continue;
        }
        let by_place = takers
            .iter()
            .find(|it| it.argument == index)
            .map(|it| it.meaning);
        let by_callee = taken_by(name, index, count);
        // As in `headers.set("X-Api-Key", …)`.
        let by_previous = previous
            .and_then(names::meaning)
            .filter(|it| it.clarity > Clarity::Vague);
        walk(
            child,
            by_place.or(by_callee).or(by_previous).or(handed_on),
            findings,
        );
        (index, previous) = (
            index + 1,
            child.string_value().filter(|it| !it.contains(' ')),
        );
    }
}

/// What a function such as `setApiKey` or `BasicAuth` takes. Of two arguments, the first is a user.
fn taken_by(function: &str, index: usize, count: usize) -> Option<Meaning> {
    let lowered = function.to_ascii_lowercase();

    // `getToken("id")` takes something else.
    let is_setter = ["set", "with", "from"]
        .iter()
        .any(|it| lowered.starts_with(it))
        || function.starts_with(char::is_uppercase);
    match (index, count) {
        (1, 2..) if names::is_login(function) => Some(Meaning::PASSWORD),
        (0, 1) if is_setter => names::meaning(function).filter(|it| it.clarity > Clarity::Vague),
        _ => None,
    }
}
