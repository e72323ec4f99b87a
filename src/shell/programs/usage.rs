//! A way to name some uses of a tool by its words, for the tables of losses and of credentials.

use super::{Model, Options};

/// Operands past these are names, not parts of a subcommand.
const MAX_SUBCOMMAND_WORDS: usize = 8;

/// A call fits if it has something from each list that is not empty, and nothing from `unless`.
/// A word such as `addons:destroy` counts as two.
pub struct Usage {
    pub programs: &'static [&'static str],
    pub nouns: &'static [&'static str],
    pub verbs: &'static [&'static str],
    pub options: &'static [&'static str],
    /// Words and options alike.
    pub unless: &'static [&'static str],
}

pub const ANY: Usage = Usage {
    programs: &[],
    nouns: &[],
    verbs: &[],
    options: &[],
    unless: &[],
};

/// Whether the call is one of these, and no rehearsal.
pub fn is_among(model: &Model, usages: &[Usage]) -> bool {
    usages
        .iter()
        .any(|usage| usage.programs.contains(&model.program()) && fits(model, usage))
}

fn fits(model: &Model, usage: &Usage) -> bool {
    let options = Options::parse(model.args(), &[]);
    let words: Vec<&str> = options
        .operands
        .iter()
        .take(
            options
                .separator
                .unwrap_or(usize::MAX)
                .min(MAX_SUBCOMMAND_WORDS),
        )
        // What follows is another program's command line, which is judged as that.
        .take_while(|word| !matches!(word.as_str(), "run" | "exec" | "ssh"))
        .filter(|word| !word.contains(['/', ' ']))
        .flat_map(|word| word.split(':'))
        .collect();
    let has_word = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let has_option = |wanted: &[&str]| {
        options.has(wanted)
            || model
                .args()
                .iter()
                .any(|arg| wanted.contains(&arg.as_str()))
    };
    (usage.nouns.is_empty() || has_word(usage.nouns))
        && (usage.verbs.is_empty() || has_word(usage.verbs))
        && (usage.options.is_empty() || has_option(usage.options))
        && !has_word(usage.unless)
        && !has_option(usage.unless)
        && !options.is_rehearsal()
}
