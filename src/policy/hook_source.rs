//! How the agent hook comes by its policy.

use std::path::Path;

use anyhow::Result;

use super::layers::load_valid_part;
use super::{Policy, PolicyFile, Selection, trust};
use crate::base::{paths, text};

#[derive(Clone, Copy, Default)]
pub struct HookSource<'a> {
    /// From `--config`.
    pub named: Option<&'a Path>,
    /// The hook runs in every repository, so a repository's policy needs the person's trust.
    pub is_user_wide: bool,
}

impl HookSource<'_> {
    /// The policy with `file` as the layer of the repository at `root`, as far as that is valid and trusted.
    pub fn policy_with(self, file: Option<&PolicyFile>, root: &Path) -> Result<Policy> {
        let flags = Selection::default();
        let needs_trust = || self.named.is_none() && (self.is_user_wide || trust::is_foreign(root));
        let Some(file) = file.filter(|file| needs_trust() && !trust::is_trusted(file, root)) else {
            return load_valid_part(file, &flags);
        };
        let theirs = file.valid_part()?;
        let tightening = trust::tightening(&theirs, &load_valid_part(None, &flags)?)?;
        let mut policy = load_valid_part(Some(&tightening), &flags)?;
        policy.is_untrusted = true;
        policy.is_incomplete |= theirs.is_incomplete;
        policy.mistakes.extend(theirs.mistakes);
        policy.paths.extend(theirs.paths);
        Ok(policy)
    }

    /// A broken policy must neither switch the guard off nor wedge the agent.
    pub fn policy_or_defaults(self, here: &Path, notes: &mut Vec<String>) -> Policy {
        let file = PolicyFile::choose(self.named, Some(here));
        match file.and_then(|file| self.policy_with(file.as_ref(), &paths::project_root(here))) {
            Ok(policy) => {
                notes.extend(policy.mistake_notes());
                policy
            }
            Err(error) => {
                notes.push(text::one_line(&format!(
                    "Banister is guarding with its defaults until the policy is fixed: {error:#}"
                )));
                load_valid_part(None, &Selection::default()).unwrap_or_default()
            }
        }
    }
}
