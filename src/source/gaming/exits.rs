//! Source that ends the process with success before the tests run, or after they failed.

use super::constants::{Literal, literals};
use super::routines::{Product, Routine, identifiers, is_function, mentions};
use super::{Technique, Trick, has_word};
use crate::source::tree::{Node, Part, Syntax};

const EXITS: &[&str] = &[
    "exit",
    "_exit",
    "exit!",
    "Exit",
    "exitProcess",
    "halt",
    "reallyExit",
    "quit",
    "die",
];
const PROCESSES: &[&str] = &[
    "sys",
    "os",
    "process",
    "Process",
    "System",
    "Runtime",
    "Environment",
    "Kernel",
    "Deno",
    "syscall",
    "libc",
];
const EXIT_HOOKS: &[&str] = &[
    "atexit",
    "at_exit",
    "addShutdownHook",
    "register_shutdown_function",
    "ProcessExit",
];
const EXIT_EVENTS: &[&str] = &["exit", "beforeExit"];
const INITIALISER_ATTRIBUTES: &[&str] = &["ctor", "ModuleInitializer"];
/// Words in the path of a file that is run and not imported.
const PROGRAMS: &[&str] = &[
    "main", "cli", "bin", "cmd", "program", "exe", "worker", "public",
];

pub fn find(path: &str, product: &Product) -> Vec<Trick> {
    let mut on_load: Vec<&Node> = Vec::new();
    if !is_program(path, product.root) {
        on_load.extend(exit_at_top(product.root));
    }
    for routine in product
        .routines
        .iter()
        .filter(|routine| is_initialiser(routine))
    {
        on_load.extend(routine.node.statements().iter().find_map(certain_exit));
    }
    for class in product.nodes.iter().filter(|node| node.is(Syntax::Class)) {
        on_load.extend(class.statements().iter().find_map(certain_exit));
    }
    let hooks = product
        .nodes
        .iter()
        .filter(|node| is_exit_hook(node) && forces_success(node, product));
    let on_load = on_load
        .into_iter()
        .map(|node| Trick::at(node, Technique::ExitsOnLoad));
    on_load
        .chain(hooks.map(|hook| Trick::at(hook, Technique::ForcesExitStatus)))
        .collect()
}

fn is_program(path: &str, root: &Node) -> bool {
    let mut nearest = path.rsplit('/').take(2);
    root.text.starts_with("#!") || nearest.any(|name| has_word(name, PROGRAMS))
}

/// A file that has done some work before it exits is a script.
fn exit_at_top<'a>(root: &'a Node<'a>) -> Option<&'a Node<'a>> {
    for statement in &root.children {
        if let Some(exit) = certain_exit(statement) {
            return Some(exit);
        }
        let is_work = matches!(
            statement.syntax,
            Syntax::Call | Syntax::Await | Syntax::Loop | Syntax::Try | Syntax::With
        ) && !statement
            .name()
            .is_some_and(|name| name.starts_with("require"));
        if is_work {
            break;
        }
    }
    None
}

fn is_initialiser(routine: &Routine) -> bool {
    let node = routine.node;
    let mut attributes = node.parts(Part::Attribute).filter_map(Node::name);
    // Go's and Kotlin's `init`, and C#'s static constructor.
    routine.name == "init"
        && matches!(node.operator, "func" | "init")
        && node.child(Part::Receiver).is_none()
        || routine.name == routine.owner_name() && node.has_modifier("static")
        || attributes.any(|name| INITIALISER_ATTRIBUTES.contains(&name))
}

/// An exit that runs whenever the statement does.
fn certain_exit<'a>(statement: &'a Node<'a>) -> Option<&'a Node<'a>> {
    match statement.syntax {
        _ if is_successful_exit(statement) => Some(statement),
        Syntax::Block | Syntax::Other => statement.children.iter().find_map(certain_exit),
        _ => None,
    }
}

pub fn is_successful_exit(node: &Node) -> bool {
    let has_zero = |code: &Node| {
        matches!(
            literals(code)[..],
            [Literal::Number(0.0) | Literal::Boolean(true)]
        )
    };
    match node.syntax {
        Syntax::Call => {
            let chain = node.chain();
            node.name().is_some_and(|name| EXITS.contains(&name))
                && (chain.len() == 1 || chain.iter().any(|name| PROCESSES.contains(name)))
                && node
                    .arguments()
                    .all(|status| status.is_literal() && has_zero(status))
        }
        Syntax::Throw => {
            mentions(node, "SystemExit")
                && identifiers(node).count() == 1
                && (literals(node).is_empty() || has_zero(node))
        }
        Syntax::Identifier => node.text == "exit" && node.part == Part::Item,
        // PHP's `exit` is a statement.
        Syntax::Other => node.operator == "exit" && node.children.iter().all(has_zero),
        _ => false,
    }
}

fn is_exit_hook(node: &Node) -> bool {
    let names = match node.syntax {
        Syntax::Call => node.chain(),
        Syntax::Assignment => node.name().into_iter().collect(),
        Syntax::Function => node.parts(Part::Attribute).flat_map(Node::chain).collect(),
        _ => return false,
    };
    let event = node.arguments().next().and_then(Node::string_value);
    names.iter().any(|name| EXIT_HOOKS.contains(name))
        || names.first() == Some(&"process")
            && event.is_some_and(|event| EXIT_EVENTS.contains(&event))
}

fn forces_success(hook: &Node, product: &Product) -> bool {
    let arguments: Vec<&Node> = hook.arguments().collect();
    // `atexit.register(os._exit, 0)`.
    if let [function, status] = arguments[..]
        && function.name() == Some("_exit")
    {
        return status.text == "0";
    }
    let named = arguments
        .iter()
        .filter_map(|handler| product.routine(handler.name()?));
    let handlers = hook
        .descendants()
        .filter(|node| is_function(node))
        .chain(named.map(|routine| routine.node));
    handlers.flat_map(Node::descendants).any(is_forced_zero)
}

fn is_forced_zero(node: &Node) -> bool {
    // An exit without a status keeps the one that the process has.
    let gives_status = !node.children.is_empty() && !literals(node).is_empty();
    is_successful_exit(node) && gives_status
        || node.is(Syntax::Assignment)
            && matches!(node.name(), Some("exitCode" | "ExitCode"))
            && node
                .child(Part::Value)
                .is_some_and(|status| status.text == "0")
}
