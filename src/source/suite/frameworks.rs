//! What a language tells the generic reader about its test frameworks.

use super::{Condition, Effect, Marker, Matcher, Value};
use crate::source::tree::{Node, Syntax};

pub struct Frameworks {
    /// A file with tests has a line that starts with one of these.
    pub signs: &'static [&'static str],
    /// Whether runners look in a file of this name by default.
    pub collects_file: fn(&str) -> bool,
    /// The name under which a file must be declared in order to be compiled.
    pub module_name: fn(&str) -> Option<&str>,
    /// Where the module that a file declares may be, in a language with such declarations.
    pub module_paths: Option<fn(&str, &str) -> Vec<String>>,
    /// Whether a marker in this file stops the tests of other files.
    pub is_shared_set_up: fn(&str, &Marker) -> bool,
    /// Whether a statement of a source file exists only for its tests.
    pub is_inline_test_code: fn(&Node) -> bool,

    pub collects_class: fn(&Node) -> bool,
    pub is_test: fn(&Declaration) -> bool,
    /// Whether a function replaces an earlier one of the same name.
    pub allows_redefinition: bool,
    /// The functions, attributes and blocks that run before or after tests.
    pub set_ups: &'static [&'static str],
    /// Calls that declare a test, such as `it`.
    pub test_blocks: &'static [&'static str],
    /// Calls that declare a group of tests, such as `describe`.
    pub group_blocks: &'static [&'static str],
    /// Calls that run tests which are written elsewhere.
    pub shared_examples: &'static [&'static str],
    /// Whether a string that is followed by a block declares a test.
    pub has_string_blocks: bool,
    /// Annotations that are written in a comment.
    pub comment_attributes: fn(&str) -> Vec<Value>,

    pub attribute_switches: &'static [Switch],
    /// Links of a block's chain, as in `it.skip`, and its options, as in `{ skip: true }`.
    pub block_switches: &'static [Switch],
    /// What can stand before a block's name or title, as in `xit`.
    pub prefix_switches: &'static [Switch],
    /// Calls in a test's body.
    pub call_switches: &'static [Switch],
    /// For an attribute that a table cannot describe: when it skips the test.
    pub attribute_condition: fn(&Value) -> Option<Condition>,
    /// For a statement that switches off all the tests beside it.
    pub scope_marker: fn(&Node) -> Option<Marker>,
    /// A variable whose attributes apply to all the tests beside it.
    pub attribute_variable: Option<&'static str>,

    /// Attributes and links that give a test a table, or name the function that does.
    pub table_sources: &'static [&'static str],
    /// Attributes that give a test one row.
    pub row_attributes: &'static [&'static str],
    /// Functions that make a list of their arguments.
    pub list_builders: &'static [&'static str],
    /// Functions and methods that only wrap, unwrap or copy a value.
    pub conversions: &'static [&'static str],
    /// The conversions that fail the test if there is no value.
    pub unwrappers: &'static [&'static str],

    /// The objects and modules through which a test talks to its runner.
    pub handles: &'static [&'static str],
    /// A part of the type of the parameter that is such a handle, whatever its name.
    pub handle_type: Option<&'static str>,
    /// Calls that fail the test at once.
    pub failures: &'static [&'static str],
    /// Whether a method of any value asserts something about it, as `ShouldBe` does.
    pub is_subject_method: fn(&str) -> bool,
    /// Whether assertion functions of this sort take the expected value before the subject.
    pub is_expected_first: fn(Matcher) -> bool,
    /// Whether an assertion function may take its message first.
    pub message_may_lead: bool,
    /// Macros that assert nothing. Any other that stands as a statement is the project's own check.
    pub plain_macros: &'static [&'static str],
    /// The types that, when caught, take a failed assertion with them.
    pub failure_types: &'static [&'static str],
    /// Calls that ignore a failure in their block.
    pub swallowers: &'static [&'static str],
    /// Links that make an assertion asynchronous.
    pub async_links: &'static [&'static str],
    /// Calls that replace the function or module that an argument names.
    pub mockers: &'static [&'static str],
}

impl Frameworks {
    /// What a language need not say.
    pub const NONE: Self = Self {
        signs: &[],
        collects_file: |_| true,
        module_name: |_| None,
        module_paths: None,
        is_shared_set_up: |_, _| false,
        is_inline_test_code: |_| false,

        collects_class: |_| true,
        is_test: |_| false,
        allows_redefinition: false,
        set_ups: &[],
        test_blocks: &[],
        group_blocks: &[],
        shared_examples: &[],
        has_string_blocks: false,
        comment_attributes: |_| Vec::new(),
        attribute_switches: &[],
        block_switches: &[],
        prefix_switches: &[],
        call_switches: &[],
        attribute_condition: |_| None,
        scope_marker: |_| None,
        attribute_variable: None,
        table_sources: &[],
        row_attributes: &[],
        list_builders: &[],
        conversions: &[],
        unwrappers: &[],
        handles: &[],
        handle_type: None,
        failures: &[],
        is_subject_method: |_| false,
        is_expected_first: |_| false,
        message_may_lead: false,
        plain_macros: &[],
        failure_types: &[],
        swallowers: &[],
        async_links: &[],
        mockers: &[],
    };

    /// Whether this is a call of a plain function, or of a method of the runner.
    pub(super) fn is_runner_call(&self, call: &Value) -> bool {
        let receiver = call.receiver.as_ref();
        receiver.is_none_or(|receiver| self.is_handle(receiver))
    }

    pub(super) fn is_handle(&self, value: &Value) -> bool {
        !value.is(Syntax::String) && self.handles.contains(&value.label.as_str())
    }
}

/// A function that may be a test.
pub struct Declaration<'a> {
    pub path: &'a str,
    pub name: &'a str,
    pub function: &'a Node<'a>,
    pub class: Option<&'a Node<'a>>,
    pub attributes: &'a [Value],
}

impl Declaration<'_> {
    pub fn has_attribute(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut attributes = self.attributes.iter();
        attributes.any(|attribute| is_wanted(&attribute.label))
    }
}

/// An attribute with arguments that are strings.
pub fn attribute_named(name: &str, arguments: &[&str]) -> Value {
    let arguments = arguments
        .iter()
        .map(|text| Value::leaf(Syntax::String, text));
    Value::new(Syntax::Call, name, None, arguments.collect())
}

/// A name that changes whether a test runs or counts.
pub struct Switch {
    pub name: &'static str,
    pub effect: Effect,
    pub trigger: Trigger,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Always,
    /// When its first argument is true, or is only a reason.
    If,
    Unless,
    /// Where what its arguments name is present. Longer names match too: `DisabledOnOs`.
    Present,
    /// Where what its arguments name is missing. Longer names match too: `RequiresPhp`.
    Missing,
    /// When the exit code that it is given means success.
    Success,
}

impl Switch {
    pub const fn new(name: &'static str, effect: Effect, trigger: Trigger) -> Self {
        Self {
            name,
            effect,
            trigger,
        }
    }

    pub const fn skip(name: &'static str, trigger: Trigger) -> Self {
        Self::new(name, Effect::Skip, trigger)
    }

    pub(super) fn find<'a>(switches: &'a [Self], name: &str) -> Option<&'a Self> {
        switches.iter().find(|switch| match switch.trigger {
            Trigger::Present | Trigger::Missing => name.starts_with(switch.name),
            _ => name == switch.name,
        })
    }
}
