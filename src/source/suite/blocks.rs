//! Tests and groups that are declared by a call with a block, such as `it("adds", () => {})`.

use super::variables::Variables;
use super::{Condition, Frameworks, Marker, Switch, Value, markers, tables};
use crate::source::tree::{Node, Part, Syntax};

#[derive(Clone, Copy, PartialEq)]
pub enum Declares {
    Test,
    Group,
    SetUp,
    SharedExamples,
}

pub struct Block<'a> {
    pub declares: Declares,
    pub title: String,
    pub has_computed_title: bool,
    pub markers: Vec<Marker>,
    pub tables: Vec<Value>,
    /// The functions that it is given, or else the arguments that stand for them.
    pub code: Vec<&'a Node<'a>>,
    /// The call itself, without its functions.
    pub head: Value,
}

pub fn read<'a>(
    call: &'a Node<'a>,
    variables: &Variables,
    frameworks: &Frameworks,
) -> Option<Block<'a>> {
    if frameworks.test_blocks.is_empty() {
        return None;
    }
    let head = variables.head(call);
    let mut links: Vec<&Value> = head.owners().collect();
    links.reverse();
    let mut markers = Vec::new();
    let (start, declares) = match declaring_link(&links, frameworks) {
        Some(found) => found,
        None => {
            markers.push(conditional_alias(call, variables, frameworks)?);
            (0, Declares::Test)
        }
    };
    let links = &links[start..];
    let title = title(links, frameworks);
    let code = code(call, title.is_some());
    let has_function = code.iter().any(|node| node.is(Syntax::Lambda));
    if !has_function && title.and_then(Value::text).is_none() && declares != Declares::SetUp {
        return None;
    }

    let text = title.map_or("", |title| title.label.as_str());
    markers.extend(prefix_marker(links[0], text, frameworks, call.line));
    for link in links {
        // In `it.skip("title")` the first argument is no condition.
        let has_title = title
            .zip(link.operands.first())
            .is_some_and(|(title, first)| std::ptr::eq(title, first));
        let bare = Value::new(link.syntax, &link.label, link.receiver.clone(), Vec::new());
        markers.extend(markers::of_link(
            frameworks.block_switches,
            if has_title { &bare } else { link },
            call.line,
        ));
        markers.extend(markers::of_options(
            frameworks.block_switches,
            link,
            call.line,
        ));
    }
    if code.is_empty() && declares == Declares::Test && markers.is_empty() && links.len() == 1 {
        markers.push(Marker::skip("a test with no body", call.line));
    }
    let sources = links
        .iter()
        .filter(|link| is_table_source(link, frameworks));
    let tables: Vec<Value> = sources
        .map(|link| tables::of_source(link, frameworks))
        .collect();
    let is_fixed = title.is_some_and(|title| {
        title.is_constant || declares == Declares::Group && !title.is(Syntax::String)
    });
    Some(Block {
        declares,
        title: written_title(call, title).unwrap_or(text).to_owned(),
        has_computed_title: !is_fixed || !tables.is_empty(),
        markers,
        tables,
        code,
        head: head.clone(),
    })
}

/// Whether this call in a test's body declares a subtest that does not run.
pub fn is_skipped_subtest(call: &Value, frameworks: &Frameworks) -> bool {
    let is_subtest = call
        .owners()
        .any(|link| frameworks.test_blocks.contains(&link.label.as_str()))
        && call
            .operands
            .iter()
            .any(|operand| operand.is(Syntax::Lambda));
    is_subtest && {
        let options = markers::of_options(frameworks.block_switches, call, 0);
        let mut all =
            options
                .into_iter()
                .chain(markers::of_link(frameworks.block_switches, call, 0));
        all.any(|marker| marker.effect.hides_failure() && marker.condition.is_always())
    }
}

fn is_table_source(link: &Value, frameworks: &Frameworks) -> bool {
    link.is(Syntax::Call) && frameworks.table_sources.contains(&link.label.as_str())
}

fn declared_by(name: &str, frameworks: &Frameworks) -> Option<Declares> {
    let prefixes = frameworks.prefix_switches.iter();
    let names =
        std::iter::once(name).chain(prefixes.filter_map(|prefix| name.strip_prefix(prefix.name)));
    names.into_iter().find_map(|name| match name {
        _ if frameworks.test_blocks.contains(&name) => Some(Declares::Test),
        _ if frameworks.group_blocks.contains(&name) => Some(Declares::Group),
        _ if frameworks.set_ups.contains(&name) => Some(Declares::SetUp),
        _ if frameworks.shared_examples.contains(&name) => Some(Declares::SharedExamples),
        _ => None,
    })
}

/// The link that says what a chain declares: `describe` in `test.describe.skip`.
fn declaring_link(links: &[&Value], frameworks: &Frameworks) -> Option<(usize, Declares)> {
    let root = links.first()?;
    if root.is(Syntax::String) {
        let is_block = links
            .get(1)
            .is_some_and(|next| matches!(next.label.as_str(), "" | "config"));
        return (frameworks.has_string_blocks && is_block).then_some((0, Declares::Test));
    }
    let declared = |index: usize| Some((index, declared_by(&links.get(index)?.label, frameworks)?));
    let has_owner = declared(0).is_some() || frameworks.is_handle(root);
    let second = declared(1).filter(|_| has_owner && !root.is(Syntax::Call));
    // A fixture's own `test`, as from `base.extend({})`.
    let extended = (links
        .iter()
        .rposition(|link| link.label == "extend" && link.is(Syntax::Call)))
    .filter(|index| index + 1 < links.len())
    .map(|index| declared(index + 1).unwrap_or((index + 1, Declares::Test)));
    extended.or(second).or(declared(0))
}

/// After `const maybe = slow ? it.skip : it`, the marker of a test that `maybe` declares.
fn conditional_alias(
    call: &Node,
    variables: &Variables,
    frameworks: &Frameworks,
) -> Option<Marker> {
    let callee = variables.head(call.child(Part::Callee)?);
    let [test, then, _] = &callee.operands[..] else {
        return None;
    };
    let root = then.owners().last()?;
    if !callee.is(Syntax::If) || declared_by(&root.label, frameworks) != Some(Declares::Test) {
        return None;
    }
    let skips_if =
        then.receiver.is_some() || !frameworks.test_blocks.contains(&root.label.as_str());
    Some(Marker {
        condition: Condition::of(test, skips_if),
        ..Marker::skip(call.name().unwrap_or("skip"), call.line)
    })
}

fn title<'v>(links: &[&'v Value], frameworks: &Frameworks) -> Option<&'v Value> {
    if links[0].is(Syntax::String) {
        return Some(links[0]);
    }
    let takes_title = |link: &&&Value| {
        let switch = Switch::find(frameworks.block_switches, &link.label);
        // `skipIf(a)("title")` is called again, while `skip("title")` is not.
        let is_called_again = links.iter().any(|next| {
            next.label.is_empty() && next.receiver.as_ref().is_some_and(|it| it.id == link.id)
        });
        link.is(Syntax::Call)
            && !is_table_source(link, frameworks)
            && !(switch.is_some() && is_called_again)
    };
    let first = links.iter().find(takes_title)?.operands.first()?;
    (!matches!(first.syntax, Syntax::Lambda | Syntax::Map | Syntax::Pair)).then_some(first)
}

/// A title with holes, which its value has lost.
fn written_title<'a>(call: &Node<'a>, title: Option<&Value>) -> Option<&'a str> {
    title.filter(|title| !title.is_constant)?;
    let written = call.arguments().next()?;
    written.string_value().or(Some(written.text))
}

fn code<'a>(call: &'a Node<'a>, has_title: bool) -> Vec<&'a Node<'a>> {
    let chain = std::iter::successors(Some(call), |link| {
        link.child(Part::Callee).or(link.child(Part::Receiver))
    });
    let functions = chain.map(|link| {
        link.arguments()
            .filter(|argument| argument.is(Syntax::Lambda))
            .collect::<Vec<_>>()
    });
    // The longest is the test, where another link is given a condition as a function.
    let longest =
        functions.max_by_key(|functions| functions.iter().map(|it| it.text.len()).sum::<usize>());
    longest
        .filter(|functions| !functions.is_empty())
        .unwrap_or_else(|| {
            let others = call.arguments().skip(usize::from(has_title));
            others
                .filter(|argument| !matches!(argument.syntax, Syntax::Pair | Syntax::Symbol))
                .collect()
        })
}

fn prefix_marker(
    link: &Value,
    title: &str,
    frameworks: &Frameworks,
    line: usize,
) -> Option<Marker> {
    let name = link.label.as_str();
    let is_plain = link.is(Syntax::String)
        || [
            frameworks.test_blocks,
            frameworks.group_blocks,
            frameworks.set_ups,
        ]
        .iter()
        .any(|names| names.contains(&name));
    frameworks.prefix_switches.iter().find_map(|switch| {
        // Letters go before the name, and signs before the title.
        let is_for_name = switch.name.chars().all(char::is_alphabetic);
        let text = if is_for_name {
            Some(name).filter(|_| !is_plain)?
        } else {
            title
        };
        text.starts_with(switch.name).then_some(())?;
        let shown = if is_for_name { name } else { switch.name };
        markers::marker(switch, shown.to_owned(), line, Condition::ALWAYS)
    })
}
