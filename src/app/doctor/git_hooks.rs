use std::path::Path;
use std::process::Command;

use crate::app::diagnosis::{Diagnosis, first_line, probe};
use crate::app::setup::git_hooks::{HOOKS, Manager, calls_banister};
use crate::base::{paths, text};
use crate::git::{self, Repo};

/// Makes `git-hook` refuse at once and say so, which also keeps the rest of the hook from running.
pub const PROBE_VARIABLE: &str = "BANISTER_DOCTOR_PROBE";

pub fn examine(diagnosis: &mut Diagnosis, repo: &Repo) {
    let folder = match repo.hooks_folder() {
        Ok(folder) => folder,
        Err(error) => return diagnosis.fail(format!("{error:#}"), "Mend git's configuration."),
    };
    for hook in HOOKS {
        let reaches =
            |path: &Path| text::read(path).is_ok_and(|script| calls_banister(&script, hook));
        let path = folder.join(hook);
        let manager = Manager::of(&path).filter(|_| !reaches(&path));
        let settings = manager.and_then(|manager| manager.settings(&repo.root, hook));
        if !reaches(settings.as_deref().unwrap_or(&path)) {
            let what = match reaches(&repo.common_dir.join("hooks").join(hook)) {
                true => format!(
                    "`core.hooksPath` sends git to {}, past Banister's {hook} hook",
                    folder.display()
                ),
                false => format!("git's {hook} hook does not call Banister"),
            };
            diagnosis.fail(what, "Run `banister init`.");
        } else if !paths::is_executable(&path) {
            diagnosis.fail(
                format!("git skips the {hook} hook, because it is not executable"),
                format!("Run `chmod +x {}`.", path.display()),
            );
        } else if manager.is_some_and(|manager| manager != Manager::Husky) {
            // A probe would set off the manager's other hooks, which may rewrite files.
            diagnosis.fine(format!(
                "the hook manager is set to call Banister for {hook} (not probed)"
            ));
        } else {
            let mut command = Command::new(git::posix_shell());
            command
                .args(["-c", "\"$0\" \"$@\""])
                .arg(&path)
                .args((hook == "commit-msg").then_some("probe"))
                .current_dir(&repo.root)
                .env(PROBE_VARIABLE, "1");
            match probe(command, "") {
                Ok(output)
                    if !output.status.success()
                        && text::decode(&output.stderr).contains(PROBE_VARIABLE) =>
                {
                    diagnosis.fine(format!("git's {hook} hook refused the probe"))
                }
                outcome => {
                    let cause = outcome
                        .map_or_else(|error| error.to_string(), |output| first_line(&output));
                    diagnosis.fail(
                        format!("git's {hook} hook let the probe through ({cause})"),
                        format!(
                            "Make {} reach `banister git-hook {hook}` and exit with its code.",
                            path.display()
                        ),
                    );
                }
            }
        }
    }
}
