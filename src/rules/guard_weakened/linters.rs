//! Type checkers and linters.

use super::review::{Loosening, Review};
use crate::base::text::has_part;
use crate::project::tools::{self, Check, Duty, Strictness, Tool};
use crate::rules::edit::Edit;
use crate::rules::tool_changes::{ToolChanges, lowered_checks};
use crate::source::Role;

const DUTIES: &[Duty] = &[Duty::Lints];

pub fn holds(path: &str) -> bool {
    tools::is_settings_file(path, DUTIES)
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let change = review.change;
    let tools = ToolChanges::read(change, edits, DUTIES, |edit, reason| {
        review.report_unreadable(edit, reason)
    });
    let pairs = tools.pairs();
    let newcomers: Vec<&Tool> = pairs
        .iter()
        .filter(|it| it.before.is_none())
        .filter_map(|it| it.after)
        .collect();
    for pair in &pairs {
        match (pair.before, pair.after) {
            (Some(before), Some(after)) => compare_tool(pair.edit, &tools, before, after, review),
            (None, Some(after)) if after.is_supplement => {
                compare_tool(pair.edit, &tools, &after.defaults(), after, review);
            }
            (Some(before), None) if !before.is_extra_run => {
                let is_replaced = newcomers
                    .iter()
                    .any(|new| new.files.extensions[0] == before.files.extensions[0]);
                let mut files = change.head_files_in(before.folder()).iter();
                let is_needed = before.folder().is_empty()
                    || files.any(|it| before.files.could_select(&it.path));
                if !is_replaced
                    && is_needed
                    && !tools.any_above(&before.path, |it| it.name() == before.name())
                {
                    compare_tool(pair.edit, &tools, before, &before.defaults(), review);
                }
            }
            _ => {}
        }
    }
}

fn compare_tool(
    edit: &Edit,
    tools: &ToolChanges,
    before: &Tool,
    after: &Tool,
    review: &mut Review,
) {
    let name = after.name();
    let mut lowered = lowered_checks(before, after);
    let is_about_style = before.is_about_style;
    // A warning that is no longer listed has most often left the tool.
    let is_minor = |check: &Check| {
        is_about_style(&check.name)
            || before.level_of(check) == Strictness::WARNS && !after.levels.contains_key(check)
    };
    lowered.sort_by_key(|check| is_minor(check));
    if let Some(first) = lowered.first() {
        let loosening = Loosening::listing(format!("{name} is less strict about"), &lowered);
        review.report(edit, loosening.at(&first.name).minor_if(is_minor(first)));
    }

    let presets = lost_presets(before, after);
    let is_minor = presets.iter().all(|preset| is_about_style(preset));
    review.report(
        edit,
        Loosening::listing(format!("{name} no longer extends"), presets).minor_if(is_minor),
    );

    let dropped = tools.dropped_files(before, after, Role::Source);
    if let Some(first) = dropped.first() {
        let loosening = Loosening::listing(format!("{name} no longer checks"), &dropped);
        review.report(edit, loosening.at(after.files.culprit(first)));
    }
}

/// A preset may give way to another, unless it was the strict one and the other is not.
fn lost_presets<'t>(before: &'t Tool, after: &Tool) -> Vec<&'t String> {
    let is_strict =
        |preset: &str| preset.to_lowercase().contains("strict") || has_part(preset, &["all"]);
    let gained: Vec<&String> = after.presets.difference(&before.presets).collect();
    // A preset that is also a check, as Clippy's groups are, is reported as a check.
    let is_check = |preset: &str| before.levels.keys().any(|check| check.name == preset);
    // Options that are now written out take the place of those that were inherited.
    let is_spelt_out = before.may_inherit_any && after.levels.len() > before.levels.len();
    let lost = before
        .presets
        .iter()
        .filter(|preset| !after.presets.contains(*preset));
    lost.filter(|preset| !is_check(preset) && !is_spelt_out)
        .filter(|preset| {
            !gained
                .iter()
                .any(|new| is_strict(new) || !is_strict(preset))
        })
        .collect()
}
