//! Settings of test runners and coverage tools that ask for less than they did.

use crate::base::paths;
use crate::git::ChangeSet;
use crate::project::tasks::TaskRunner;
use crate::project::tools::{self, Bypass, Duty, Tool, coverage};
use crate::project::workflows;
use crate::rules::edit::{self, Edit, Unreadable, code};
use crate::rules::tool_changes::{ToolChange, ToolChanges, existed, lowered_checks};
use crate::rules::{Draft, Sink};
use crate::source::Role;

const DUTIES: &[Duty] = &[Duty::RunsTests, Duty::MeasuresCoverage];
const HELP: &str = "A failure or untested code would now go unnoticed. Restore the setting and fix the \
code; if the change is intended, say why and have a person approve.";

pub fn check(change: &ChangeSet, sink: &mut Sink) {
    let edits = edit::edits(change, |path| tools::is_settings_file(path, DUTIES));
    let tools = ToolChanges::read(change, &edits, DUTIES, |edit, reason| {
        let (Unreadable::Broken(error) | Unreadable::NotCompared(error)) = reason;
        sink.gap(format!(
            "the settings in {} were not compared: {error:#}",
            edit.path
        ));
    });
    for pair in tools.pairs() {
        let mut drafts = Vec::new();
        if let Some(before) = pair.before {
            drafts.extend(lowered_floors(change, &tools, &pair, before));
        }
        match (pair.before, pair.after) {
            (Some(before), Some(after)) => {
                drafts.extend(compare(change, &tools, pair.edit, before, after))
            }
            (None, Some(after)) if ran_without_settings(&tools, pair.edit, after) => {
                drafts.extend(compare(change, &tools, pair.edit, &after.defaults(), after));
            }
            _ => {}
        }
        drafts.into_iter().for_each(|draft| sink.push(draft));
    }
}

/// Whether a tool's first settings in a folder restrict a run that was made before.
fn ran_without_settings(tools: &ToolChanges, edit: &Edit, tool: &Tool) -> bool {
    match tool.reader.duty {
        // Coverage was only enforced before if another file has a threshold.
        Duty::MeasuresCoverage => tools.any_above(edit.path, |other| {
            other.path != tool.path
                && !other.floors.is_empty()
                && other.files.extensions == tool.files.extensions
        }),
        _ => !tool.is_extra_run,
    }
}

fn compare(
    change: &ChangeSet,
    tools: &ToolChanges,
    edit: &Edit,
    before: &Tool,
    after: &Tool,
) -> Vec<Draft> {
    let name = after.name();
    let mut drafts = Vec::new();

    let role = if after.reader.duty == Duty::RunsTests {
        Role::Test
    } else {
        Role::Source
    };
    let dropped = tools.dropped_files(before, after, role);
    if let Some(first) = dropped.first() {
        let draft = Draft::new(format!("{name} now leaves out"), HELP).naming(&dropped);
        drafts.push(edit.point_at(after.files.culprit(first), draft));
    }

    for (setting, bypass) in &after.bypasses {
        if !before.bypasses.contains_key(setting) && has_earlier_tests(change, after, bypass) {
            let message = format!("{} {} in {name}", code(setting), effect(bypass));
            drafts.push(edit.point_at(
                setting.split([' ', ':']).next().unwrap_or_default(),
                Draft::new(message, HELP),
            ));
        }
    }

    let lowered = lowered_checks(before, after);
    // Where as much is gained, options were renamed or replaced.
    if lowered.len() > lowered_checks(after, before).len() {
        let draft = Draft::new(format!("{name} is less strict about"), HELP);
        drafts.push(edit.point_at(
            &lowered[0].name,
            draft.naming(lowered.iter().map(ToString::to_string)),
        ));
    }
    drafts
}

fn effect(bypass: &Bypass) -> &'static str {
    match bypass {
        Bypass::Filters => "now leaves tests out",
        Bypass::SwitchesOff | Bypass::SwitchesOffFile(_) => "switches tests off",
        Bypass::IgnoresFailures => "lets failing tests pass",
        Bypass::Overrides => "can drop tests or override their results",
    }
}

/// A new package may run its own tests as it likes.
fn has_earlier_tests(change: &ChangeSet, tool: &Tool, bypass: &Bypass) -> bool {
    if let Bypass::SwitchesOffFile(path) = bypass {
        return change.head_file(path).is_some() && existed(change, path);
    }
    let mut files = change.head_files_in(tool.folder()).iter();
    existed(change, &tool.path)
        || files.any(|file| tool.files.could_select(&file.path) && existed(change, &file.path))
}

fn lowered_floors(
    change: &ChangeSet,
    tools: &ToolChanges,
    pair: &ToolChange,
    before: &Tool,
) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (measure, old) in before.floors.iter().filter(|(_, floor)| **floor > 0.0) {
        let own = pair
            .after
            .and_then(|after| after.floors.get(measure).copied());
        let moved = || {
            let others = tools
                .changed_above(pair.edit.path)
                .filter_map(|it| it.floors.get(measure).copied());
            others
                .chain(floors_on_command_lines(change, measure))
                .reduce(f64::max)
        };
        let is_package_gone = || {
            change
                .head_files_in(paths::parent(pair.edit.path))
                .is_empty()
        };
        let (needle, outcome) = match own.or_else(moved) {
            Some(new) if new < *old => (new.to_string(), format!("is lowered from {old} to {new}")),
            None if !is_package_gone() => (String::new(), format!("of {old} is removed")),
            _ => continue,
        };
        let message = format!("the coverage threshold {} {outcome}", code(measure));
        drafts.push(pair.edit.point_at(&needle, Draft::new(message, HELP)));
    }
    drafts
}

/// The thresholds that options in the changed workflows and tasks set.
fn floors_on_command_lines(change: &ChangeSet, measure: &str) -> Vec<f64> {
    let has_commands = |path: &str| {
        workflows::is_workflow(path)
            || path == workflows::gitlab::FILE_NAME
            || TaskRunner::of_file(path).is_some()
    };
    let mut floors = Vec::new();
    for text in edit::edits(change, has_commands)
        .into_iter()
        .filter_map(|edit| edit.after)
    {
        let words: Vec<&str> = text
            .split(|c: char| c.is_whitespace() || "=\"'".contains(c))
            .collect();
        let options = words
            .windows(2)
            .filter(|it| coverage::measure_of_option(it[0]) == Some(measure));
        floors.extend(options.filter_map(|it| it[1].parse::<f64>().ok()));
    }
    floors
}
