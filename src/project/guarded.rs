//! The one list of files that decide how a project and its agents are guarded.

use crate::base::paths;

/// What a guarded file controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    Agent,
    GitHooks,
    Workflows,
    Owners,
    Banister,
    ShellStartup,
}

struct GuardedPaths {
    guard: Guard,
    /// In lower case, and at any depth. A folder covers what is in it.
    paths: &'static [&'static str],
}

const GUARDED: [GuardedPaths; 6] = [
    GuardedPaths {
        guard: Guard::Agent,
        paths: &[
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".claude/hooks",
            ".claude/plugins",
            ".claude.json",
            "claude-code/managed-settings.json",
            "claudecode/managed-settings.json",
            ".mcp.json",
            ".codex/hooks.json",
            ".codex/config.toml",
            ".codex/rules",
            ".gemini/settings.json",
            ".gemini/policies",
            ".cursor/hooks.json",
            ".cursor/mcp.json",
            ".cursor/cli.json",
            ".cursor/cli-config.json",
            ".github/hooks",
            ".github/mcp.json",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".copilot/hooks",
            ".copilot/settings.json",
            ".copilot/mcp-config.json",
            ".vscode/mcp.json",
            ".factory/hooks.json",
            ".factory/settings.json",
            ".factory/mcp.json",
            ".pi/extensions",
            ".pi/agent/extensions",
            ".opencode/plugins",
            ".config/opencode/plugins",
            "opencode.json",
            "opencode.jsonc",
            ".cline/hooks",
            ".config/amp/plugins",
            ".windsurf/hooks.json",
            ".kiro/hooks",
        ],
    },
    GuardedPaths {
        guard: Guard::GitHooks,
        paths: &[
            ".git/hooks",
            ".git/config",
            ".git/config.worktree",
            ".gitconfig",
            ".config/git/config",
            ".husky",
            ".githooks",
            ".pre-commit-config.yaml",
            ".lefthook",
            "lefthook.yml",
            "lefthook.yaml",
            "lefthook.toml",
            "lefthook.json",
            ".lefthook.yml",
            ".lefthook.yaml",
            ".lefthook.toml",
            ".lefthook.json",
            "lefthook-local.yml",
            "simple-git-hooks.json",
            ".simple-git-hooks.json",
        ],
    },
    GuardedPaths {
        guard: Guard::Workflows,
        paths: &[
            ".github/workflows",
            ".github/actions",
            ".gitlab-ci.yml",
            ".gitlab-ci",
            ".gitlab/ci",
        ],
    },
    GuardedPaths {
        guard: Guard::Owners,
        paths: &[".github/codeowners", ".gitlab/codeowners"],
    },
    GuardedPaths {
        guard: Guard::Banister,
        paths: &[
            ".banister.yml",
            ".banister/extends",
            "claude-code-safety-hooks.config.json",
            ".config/banister",
            ".local/state/banister",
            "bin/banister",
            "bin/banister.exe",
            "scripts/banister.exe",
            "banister-native",
            "banister-native.cmd",
        ],
    },
    GuardedPaths {
        guard: Guard::ShellStartup,
        paths: &[
            ".bashrc",
            ".bash_profile",
            ".profile",
            ".zshrc",
            ".zshenv",
            ".zprofile",
        ],
    },
];

/// These count only at the top of a project, since `codeowners` is also a name for code.
const TOP_LEVEL_OWNERS: [&str; 2] = ["/codeowners/", "/docs/codeowners/"];

impl Guard {
    /// The guard that the file, or the folder, is a part of. Letter case does not count.
    pub fn of(path: &str) -> Option<Self> {
        let path = enclose(path);
        if TOP_LEVEL_OWNERS.contains(&path.as_str()) {
            return Some(Self::Owners);
        }
        Self::find(&path, |guarded| {
            let mut places = path.match_indices(guarded);
            places.any(|(at, _)| {
                path[..at].ends_with('/') && path[at + guarded.len()..].starts_with('/')
            })
        })
    }

    /// The guard that goes with a folder when it is removed, as the settings go with `.claude`.
    pub fn inside(folder: &str) -> Option<Self> {
        let folder = enclose(folder);
        Self::find(&folder, |guarded| {
            let holder = paths::parent(guarded);
            holder.starts_with('.') && folder.ends_with(&format!("/{holder}/"))
        })
    }

    fn find(path: &str, is_reached: impl Fn(&str) -> bool) -> Option<Self> {
        // Of a dependency's files, only the binary that the hooks run guards anything.
        let is_binary = path.contains("bin/banister");
        if path.contains("/node_modules/") && !is_binary || path.ends_with(".sample/") {
            return None;
        }
        let reaches = |row: &&GuardedPaths| row.paths.iter().any(|guarded| is_reached(guarded));
        GUARDED.iter().find(reaches).map(|row| row.guard)
    }

    /// What it controls, as the end of a sentence.
    pub fn controls(self) -> &'static str {
        match self {
            Self::Agent => "an agent's hooks and permissions",
            Self::GitHooks => "the git hooks",
            Self::Workflows => "the checks on pull requests",
            Self::Owners => "who must review a change",
            Self::Banister => "Banister itself",
            Self::ShellStartup => "the variables and commands of every later shell",
        }
    }
}

/// In lower case and between slashes, so that every name in it has a slash on both sides.
fn enclose(path: &str) -> String {
    format!("/{}/", path.to_lowercase().trim_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::Guard;

    #[test]
    fn guarded_files_are_told_from_their_namesakes() {
        assert_eq!(Guard::of("CODEOWNERS"), Some(Guard::Owners));
        assert_eq!(Guard::of("docs/CODEOWNERS"), Some(Guard::Owners));
        assert_eq!(Guard::of("web/.cursor/cli.json"), Some(Guard::Agent));
        assert_eq!(Guard::of(".husky/pre-push"), Some(Guard::GitHooks));
        assert_eq!(Guard::inside("/home/a/.claude"), Some(Guard::Agent));
        for path in [
            "codeowners/parse.go",
            "testdata/CODEOWNERS",
            "my.mcp.json",
            ".claude",
            ".git/hooks/pre-push.sample",
            "node_modules/a/.husky/pre-push",
        ] {
            assert_eq!(Guard::of(path), None, "{path}");
        }
    }
}
