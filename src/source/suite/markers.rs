//! What switches a test off, or switches the others off.

use super::{Condition, Frameworks, Switch, Trigger, Value};
use crate::source::tree::Syntax;

#[derive(Clone, Debug)]
pub struct Marker {
    pub effect: Effect,
    /// How the code spells it, such as `it.skip`.
    pub text: String,
    pub line: usize,
    pub condition: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Skip,
    /// The test runs, and its failure is accepted.
    ExpectFailure,
    /// The test must end in an error, which a failed assertion is too.
    ExpectError,
    /// The test returns early, and passes.
    Return,
    /// The tests without this are left out.
    Focus,
}

impl Effect {
    pub fn hides_failure(self) -> bool {
        matches!(self, Self::Skip | Self::ExpectFailure)
    }
}

impl Marker {
    /// Whether it stands for an `if` around the declaration of a test.
    pub fn is_branch(&self) -> bool {
        self.text == "if"
    }

    pub(in crate::source) fn skip(text: &str, line: usize) -> Self {
        Self {
            effect: Effect::Skip,
            text: text.to_owned(),
            line,
            condition: Condition::ALWAYS,
        }
    }
}

/// The marker that a link of a chain makes, if it is one of these switches.
pub fn of_link(switches: &[Switch], link: &Value, line: usize) -> Option<Marker> {
    let switch = Switch::find(switches, &link.label)?;
    let argument = link.entry("condition").or(link.arguments().next());
    let condition = match switch.trigger {
        Trigger::Present | Trigger::Missing => {
            let last = link.arguments().last().unwrap_or(link);
            Condition::fact(&last.label, switch.trigger == Trigger::Present)
        }
        _ => condition(switch, argument),
    };
    marker(switch, dotted_name(link), line, condition)
}

/// The markers among a call's options: `{ skip: true }`, `Skip = "why"` or `:focus`.
pub fn of_options(switches: &[Switch], call: &Value, line: usize) -> Vec<Marker> {
    let maps = call
        .operands
        .iter()
        .filter(|operand| operand.is(Syntax::Map));
    let options = call
        .operands
        .iter()
        .chain(maps.flat_map(|map| &map.operands));
    let marker = |option: &Value| {
        let switch = Switch::find(switches, &option.label)?;
        let (text, argument) = match option.syntax {
            Syntax::Pair => (format!("{{ {} }}", option.label), option.operands.first()),
            Syntax::Symbol => (option.label.clone(), None),
            _ => return None,
        };
        // An option is off when it is false, even if the link of that name takes no condition.
        let holds = switch.trigger != Trigger::Unless;
        let condition = argument.map_or(Condition::ALWAYS, |value| Condition::of(value, holds));
        marker(switch, text, line, condition)
    };
    options.filter_map(marker).collect()
}

pub fn of_attribute(frameworks: &Frameworks, attribute: &Value, line: usize) -> Vec<Marker> {
    let mut markers = of_options(frameworks.block_switches, attribute, line);
    markers.extend(of_link(frameworks.attribute_switches, attribute, line));
    let special = (frameworks.attribute_condition)(attribute).filter(|it| !it.is_never());
    markers.extend(special.map(|condition| Marker {
        condition,
        ..Marker::skip(&attribute.label, line)
    }));
    markers
}

pub fn marker(switch: &Switch, text: String, line: usize, condition: Condition) -> Option<Marker> {
    (!condition.is_never()).then_some(Marker {
        effect: switch.effect,
        text,
        line,
        condition,
    })
}

fn condition(switch: &Switch, argument: Option<&Value>) -> Condition {
    match (switch.trigger, argument) {
        (Trigger::If, Some(argument)) => Condition::of(argument, true),
        (Trigger::Unless, Some(argument)) => Condition::of(argument, false),
        (Trigger::Success, Some(code)) if code.number() != Some(0.0) => Condition::NEVER,
        _ => Condition::ALWAYS,
    }
}

fn dotted_name(link: &Value) -> String {
    let labels = link.owners().map(|owner| owner.label.as_str());
    let mut names: Vec<&str> = labels
        .filter(|name| name.starts_with(char::is_alphabetic) || name.starts_with('_'))
        .collect();
    names.reverse();
    names.join(".")
}
