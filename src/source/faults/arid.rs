//! Code in which a surviving fault would not be worth a test: messages, tuning, clean-up, other platforms.

use crate::base::text;
use crate::source::behaviour::is_inert;
use crate::source::operating_system;
use crate::source::tree::{Node, Part, Syntax};

/// Functions that only describe a value to a person.
const DESCRIBERS: &[&str] = &[
    "__repr__",
    "__str__",
    "toString",
    "ToString",
    "String",
    "GoString",
    "Error",
    "fmt",
    "inspect",
    "to_s",
    "__toString",
];
/// Calls that print, wait, tune or tidy up, in lower case and without underscores.
const INCIDENTAL_CALLS: &[&str] = &[
    "print",
    "println",
    "printf",
    "fprint",
    "fprintln",
    "fprintf",
    "puts",
    "sleep",
    "settimeout",
    "cleartimeout",
    "unref",
    "close",
    "flush",
    "dispose",
    "cancel",
    "drop",
    "dropinplace",
    "capturestacktrace",
    "lock",
    "unlock",
    "rlock",
    "runlock",
    "reserve",
    "withcapacity",
    "shrinktofit",
    "grow",
    "make",
    "helper",
    "freeze",
    "assert",
    "asserteq",
    "invariant",
    "unreachable",
    "panic",
    "todo",
    "unimplemented",
];
/// Calls whose arguments are a message.
const RAISERS: &[&str] = &[
    "raise",
    "fail",
    "panic",
    "bail",
    "anyhow",
    "Errorf",
    "expect",
    "context",
    "with_context",
    "error",
];
/// Calls whose arguments are the error for a value that is missing or has failed.
const ERROR_GIVERS: &[&str] = &[
    "map_err",
    "ok_or",
    "ok_or_else",
    "wrap_err",
    "wrap_err_with",
    "orElseThrow",
];
/// Names in a condition that depends on how the code is run.
const RUN_MODES: &[&str] = &["version_info", "__name__", "NODE_ENV", "__DEV__"];
/// Words in a name that only saves work or reports.
#[rustfmt::skip]
const INCIDENTAL_WORDS: &[&str] = &[
    "cache", "cached", "caches", "caching", "memo", "memoized", "memoised", "verbose", "verbosity", "debug", "debugging",
];

/// What only some hosts of JavaScript define.
#[rustfmt::skip]
const HOST_GLOBALS: &[&str] = &[
    "process", "window", "document", "navigator", "global", "globalThis", "self", "module", "define", "Buffer", "Deno",
];
/// Errors for what should never happen, or is left to a subclass.
const NEVER_RAISED: &[&str] = &[
    "AssertionError",
    "NotImplementedError",
    "NotImplementedException",
];

/// What the message of any other such error says.
const NEVER_HAPPENS: &[&str] = &[
    "unreachable",
    "never happen",
    "not happen",
    "not implemented",
];

/// Whether nothing in the node is broken.
pub fn is_arid(node: &Node) -> bool {
    is_inert(node)
        || match node.syntax {
            Syntax::Attribute | Syntax::Assert | Syntax::Parameter | Syntax::Finally => true,
            Syntax::Function => {
                node.name().is_some_and(only_describes) || is_conditionally_compiled(node)
            }
            Syntax::Throw => is_never_thrown(node),
            Syntax::Call => is_incidental_call(node),
            Syntax::If => is_incidental_branch(node),
            Syntax::Assignment => node.child(Part::Target).is_some_and(is_about_circumstances),
            _ => node.operator == "defer" || is_conditionally_compiled(node),
        }
}

fn is_incidental_call(call: &Node) -> bool {
    call.chain().split_last().is_some_and(|(name, receivers)| {
        INCIDENTAL_CALLS.contains(&&*name.replace('_', "").to_lowercase())
            || receivers.iter().any(|it| text::has_word(it, &["cache"]))
    })
}

fn is_never_thrown(throw: &Node) -> bool {
    let (error, text) = (
        throw.child(Part::Value).and_then(Node::name),
        throw.text.to_lowercase(),
    );
    error.is_some_and(|name| NEVER_RAISED.contains(&name))
        || NEVER_HAPPENS.iter().any(|words| text.contains(words))
}

/// Such as `toString` and `format_error_message`.
fn only_describes(function: &str) -> bool {
    DESCRIBERS.contains(&function)
        || text::has_word(function, &["repr"])
        || text::has_word(function, &["error", "err", "warning"])
            && text::has_word(function, &["message", "msg", "text"])
}

/// Whether the node's children only make up a message. The node itself may still be dropped.
pub fn holds_message(node: &Node) -> bool {
    let names_error = |name: &str| {
        RAISERS.contains(&name) || name.ends_with("Error") || name.ends_with("Exception")
    };
    matches!(node.syntax, Syntax::Throw | Syntax::String)
        || node.is(Syntax::Call) && node.name().is_some_and(names_error)
}

/// Whether the child of a call only says which error it gives.
pub fn words_error_of(child: &Node, call: &Node) -> bool {
    child.part == Part::Argument && call.name().is_some_and(|name| ERROR_GIVERS.contains(&name))
}

/// The tests may have been built without it.
fn is_conditionally_compiled(node: &Node) -> bool {
    node.parts(Part::Attribute)
        .any(|attribute| attribute.name() == Some("cfg") && is_about_circumstances(attribute))
}

fn is_incidental_branch(branch: &Node) -> bool {
    let Some(condition) = branch.child(Part::Condition) else {
        return false;
    };
    let only_reports =
        branch.child(Part::Else).is_none() && branch.statements().iter().all(is_arid);
    let asks_for_host = condition.descendants().any(|node| {
        let is_host = |name: &Node| HOST_GLOBALS.contains(&name.text);
        node.operator == "typeof" && node.children.iter().any(is_host)
    });
    is_about_circumstances(condition)
        || asks_for_host
        || only_reports
        || passes_error_on(branch, condition)
}

fn is_about_circumstances(node: &Node) -> bool {
    let mut names = node
        .descendants()
        .filter(|node| node.is(Syntax::Identifier));
    let is_incidental =
        |name: &Node| RUN_MODES.contains(&name.text) || text::has_word(name.text, INCIDENTAL_WORDS);
    names.any(is_incidental) || operating_system::decides(node)
}

/// `if err != nil { return err }`, which other languages do without a line.
fn passes_error_on(branch: &Node, condition: &Node) -> bool {
    let tests_error = condition.operator == "!="
        && condition
            .child(Part::Right)
            .is_some_and(|right| right.is(Syntax::Null))
        && condition
            .child(Part::Left)
            .is_some_and(|left| left.text.to_lowercase().ends_with("err"));
    tests_error && branch.child(Part::Else).is_none()
}
