//! What a push does to a branch, and which branches are protected.

/// What a push does to one remote branch.
#[derive(Debug)]
pub struct RefUpdate {
    pub branch: String,
    pub kind: RefChange,
    /// Read from an agent's command, not reported by git for a push that is under way.
    pub is_by_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RefChange {
    Forward,
    Force,
    Delete,
    /// A commit made through the host's API, which no git hook sees.
    DirectCommit,
}

/// Names of branches, or globs such as `release/*`.
#[derive(Clone, Copy)]
pub struct ProtectedBranches<'a> {
    pub patterns: &'a [String],
}

impl ProtectedBranches<'_> {
    pub fn contains(self, branch: &str) -> bool {
        self.patterns.iter().any(|pattern| {
            let is_glob = pattern.contains(['*', '?', '[', '{']);
            pattern == branch
                || is_glob
                    && globset::Glob::new(pattern)
                        .is_ok_and(|glob| glob.compile_matcher().is_match(branch))
        })
    }
}
