//! The command line as the user writes it.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::{Args, Parser, Subcommand};

use crate::app::agent::Agent;
use crate::app::report::Format;
use crate::policy::Selection;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "Exit codes: 0 passed, 1 blocking findings, 2 could not check."
)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Use this policy file instead of the repository's
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check what this branch would bring to a pull request
    Check(CheckArgs),
    /// Check the change that started this GitHub Actions or GitLab CI job, and report on it
    Ci(CiArgs),
    /// Answer one agent event, given as JSON on standard input
    Hook {
        /// The client [default: recognised from the event]
        #[arg(long, value_enum, value_name = "NAME")]
        agent: Option<&'static Agent>,
        /// The hook runs in every repository: a policy only tightens the guard until `banister trust`
        #[arg(long)]
        user: bool,
    },
    /// Show the verdict for a shell command and how it was reached; runs nothing
    Explain {
        /// The command, quoted as one argument
        #[arg(allow_hyphen_values = true)]
        command: String,
    },
    /// Run as a git hook
    #[command(subcommand)]
    GitHook(GitHook),
    /// Set up the policy, the workflow, git hooks and agent hooks
    Init(InitArgs),
    /// Remove what `init` added
    Uninstall(Consent),
    /// Refresh the committed copies of the policies that `extends` takes from other repositories
    Update,
    /// Test that the hooks are live, and say how to fix those that are not
    Doctor,
    /// Let this repository's policy run checks and loosen rules under a user-wide hook
    Trust {
        /// End the trust instead
        #[arg(long)]
        revoke: bool,
    },
    /// Show recent decisions of the agent hook and the git hooks
    Log(LogArgs),
    /// List the snapshots of uncommitted work, or bring files back from one
    Undo(UndoArgs),
    /// Print a shell's completion script
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// List the rules with their levels here, or show one rule's page
    Rules {
        /// A rule id, such as `secret`
        id: Option<String>,
    },
}

#[derive(Args)]
pub struct CheckArgs {
    /// Check the commits since REV, by REV's policy
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// The last commit to check [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base")]
    pub head: Option<String>,
    /// Check the index
    #[arg(long, conflicts_with_all = ["base", "all"])]
    pub staged: bool,
    /// Check every file at HEAD (file rules only)
    #[arg(long, conflicts_with = "base")]
    pub all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct CiArgs {
    /// Check the commits since REV, by REV's policy [default: from the event]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// The last commit to check [default: from the event]
    #[arg(long, value_name = "REV")]
    pub head: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write the result to FILE as SARIF
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Do not comment on the pull request
    #[arg(long)]
    pub no_comments: bool,
    /// Keep this job's comments apart from those of other jobs
    #[arg(long, value_name = "NAME", default_value = "default")]
    pub id: String,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct UndoArgs {
    /// The snapshot to restore from: an id from the list, or `last`
    #[arg(value_name = "ID")]
    pub snapshot: Option<String>,
    /// Only these files and folders [default: all that it holds]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Do not ask
    #[arg(short, long, requires = "snapshot")]
    pub yes: bool,
}

#[derive(Args)]
pub struct LogArgs {
    /// How many to show
    #[arg(short = 'n', long, default_value_t = 20, value_name = "COUNT")]
    pub limit: usize,
    /// Only those that one of these rules took part in
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    pub rule: Vec<String>,
    /// Only those in the project at DIR, or below it
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Only those from TIME on: an age such as `2h` or `7d`, or a date with an optional time, in UTC
    #[arg(long, value_name = "TIME", value_parser = moment)]
    pub since: Option<SystemTime>,
    /// Only those up to TIME
    #[arg(long, value_name = "TIME", value_parser = moment)]
    pub until: Option<SystemTime>,
    /// How to print them
    #[arg(long, value_enum, default_value_t = LogFormat::Text)]
    pub format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let age = humantime::parse_duration(text).ok();
    age.and_then(|age| SystemTime::now().checked_sub(age))
        .or_else(|| humantime::parse_rfc3339_weak(text).ok())
        .or_else(|| humantime::parse_rfc3339_weak(&format!("{text}T00:00:00")).ok())
        .ok_or("write an age such as `2h` or `7d`, or a time such as `2026-01-31` or `2026-01-31T09:30:00`")
}

#[derive(Subcommand)]
pub enum GitHook {
    /// Check the index
    PreCommit,
    /// Check the message in FILE
    CommitMsg { file: PathBuf },
    /// Check the ref updates on standard input
    PrePush {
        remote: Option<String>,
        url: Option<String>,
    },
}

#[derive(Args)]
pub struct InitArgs {
    #[command(flatten)]
    pub consent: Consent,
    /// Print the snippets, and change nothing
    #[arg(long)]
    pub print: bool,
    /// The agents to set up [default: Claude Code, and those in use]
    #[arg(long, value_enum, value_name = "NAME", value_delimiter = ',')]
    pub agent: Vec<&'static Agent>,
    /// Also write a starter kit: CLAUDE.md, skills, a reviewer and ignore entries
    #[arg(long, conflicts_with = "user")]
    pub template: bool,
    /// Where the workflow gets the Action from
    #[arg(long, value_name = "OWNER/REPO@REF", conflicts_with = "user")]
    pub action: Option<String>,
    /// Write hooks that refuse while Banister is not installed, instead of warning
    #[arg(long)]
    pub strict: bool,
    /// Give the client hooks only, and no permission rules
    #[arg(long)]
    pub no_permissions: bool,
}

#[derive(Args)]
pub struct Consent {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Your own agent settings, which apply in every repository
    #[arg(long)]
    pub user: bool,
}
