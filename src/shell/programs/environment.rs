//! What the variables that a command line sets do to the program that gets them.

use super::Model;
use crate::shell::effect::Deed;
use crate::shell::value::Value;

#[rustfmt::skip]
const HOOK_SKIPPING_VARIABLES: &[&str] = &[
    "SKIP", "PREK_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE",
    "SKIP_SIMPLE_GIT_HOOKS", "PRE_COMMIT_ALLOW_NO_CONFIG",
];

/// Whether setting the variable cannot make a reading program run or write anything.
pub fn is_harmless_variable(name: &str, value: &Value) -> bool {
    #[rustfmt::skip]
    const COSMETIC: &[&str] = &[
        "LANG", "LANGUAGE", "TZ", "TERM", "COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "CLICOLOR",
        "CLICOLOR_FORCE", "GREP_COLORS", "LS_COLORS", "CI", "GIT_OPTIONAL_LOCKS",
    ];
    name.starts_with("LC_")
        || COSMETIC.contains(&name)
        || matches!(name, "PAGER" | "GIT_PAGER" | "GH_PAGER") && matches!(&**value, "" | "cat")
}

pub fn model(model: &mut Model) {
    let runs_hooks = model.program() == "export"
        || model.program() == "git"
            && model.args().iter().any(|arg| {
                matches!(
                    arg.as_str(),
                    "commit"
                        | "push"
                        | "merge"
                        | "rebase"
                        | "am"
                        | "pull"
                        | "cherry-pick"
                        | "revert"
                )
            });
    for (name, value) in model.call.env.iter().filter(|_| runs_hooks) {
        let switches_off = match name.as_str() {
            "HUSKY" | "LEFTHOOK" => matches!(value.as_str(), "0" | "false"),
            "GIT_CONFIG_PARAMETERS" => value.to_lowercase().contains("core.hookspath"),
            _ if name.starts_with("GIT_CONFIG_KEY_") => {
                value.eq_ignore_ascii_case("core.hookspath")
            }
            _ if name.starts_with("BANISTER_") => {
                name.starts_with("BANISTER_RULES")
                    || name.starts_with("BANISTER_SECRETS")
                    || matches!(
                        name.as_str(),
                        "BANISTER_CHECKS" | "BANISTER_PROTECTED_BRANCHES"
                    )
            }
            _ => HOOK_SKIPPING_VARIABLES.contains(&name.as_str()) && !value.is_empty(),
        };
        if switches_off {
            model.deed(
                Deed::HookBypass,
                format!("`{name}={}` switches git hooks off", value.shown()),
            );
        }
    }
}
