//! What rules judge. Every surface turns its input into these, so the surfaces cannot drift apart.

pub mod inventory;
mod lines;
mod text;

pub use lines::{Screen, Screened, ScreenedFile};
pub use text::{AddedText, Marker, Stage};

use inventory::Inventory;

use crate::checks::coverage::Coverage;
use crate::checks::proof::Proof;
use crate::checks::silence::Silence;
use crate::checks::{CheckRun, Job};
use crate::git::{ChangeSet, Commit, RefUpdate};
use crate::secrets::Credential;
use crate::shell::Step;
use crate::shell::programs::Deed;
use crate::shell::workspace::{Access, Workspace};

pub enum Subject<'a> {
    Message(&'a CommitMessage<'a>),
    Text(&'a AddedText<'a>),
    Lines(&'a Screened<'a>),
    File(&'a CommittedFile<'a>),
    Ref(&'a RefUpdate),
    /// With the coverage that the checks' reports gave for its files.
    Change(&'a ChangeSet<'a>, &'a Coverage),
    /// The tests in the changed files, read once for all rules.
    Tests {
        change: &'a ChangeSet<'a>,
        inventory: &'a Inventory<'a>,
        proof: Option<&'a Proof>,
    },
    Check(&'a CheckRun),
    /// A check of the base's that fails, and the checks that the change puts in its place, which pass.
    ReplacedCheck(&'a Job, &'a [Job]),
    /// The tests that a check did not run, although it passed.
    Silence(&'a Job, &'a Silence),
    /// A check's run with the base's tests, and one of the files that were put back for it.
    BaseTests {
        run: &'a CheckRun,
        restored: &'a str,
    },
    Proof(&'a Proof),
    /// A program that an agent's command would run.
    Invocation(&'a Step),
    Access(&'a Access, &'a Workspace<'a>),
    /// With a clause that says what happens, and the step that does it.
    Deed(Deed, &'a str, &'a Step),
    /// The credentials in what a tool gave back, and the file that it showed.
    Output {
        credentials: &'a [&'a Credential],
        path: Option<&'a str>,
        is_masked: bool,
    },
    Prompt {
        credentials: &'a [&'a Credential],
        is_refused: bool,
    },
    Port(&'a PortHolder),
    /// Why part of a command could not be understood.
    Unparsed(&'a str),
}

pub struct CommitMessage<'a> {
    /// As git would store it: comments and anything below a scissors line are already gone.
    pub text: &'a str,
    pub origin: MessageOrigin<'a>,
}

pub enum MessageOrigin<'a> {
    Commit(&'a Commit),
    /// The empty commit with which a hosted agent opens its pull request.
    Placeholder(&'a Commit),
    /// A commit that is about to be made.
    Draft,
    /// A commit that is about to be made and whose wording is not judged, such as a merge.
    MergeDraft,
    /// The title of a pull request, which a squash merge turns into a subject.
    PullRequestTitle,
}

impl CommitMessage<'_> {
    pub fn commit_id(&self) -> Option<&str> {
        match self.origin {
            MessageOrigin::Commit(commit) | MessageOrigin::Placeholder(commit) => Some(&commit.id),
            _ => None,
        }
    }
}

/// A path that enters the repository, or gets new content.
pub struct CommittedFile<'a> {
    pub path: &'a str,
    pub stage: Stage<'a>,
    /// Reads the content, which only a suspicious name makes necessary. `None` if it is not text.
    pub content: &'a dyn Fn() -> Option<std::rc::Rc<str>>,
    /// Reads the content that the file had before, under this or an earlier name.
    pub earlier: &'a dyn Fn() -> Option<(String, Option<std::rc::Rc<str>>)>,
}

/// A process that listens on a dev port.
pub struct PortHolder {
    pub port: u16,
    pub name: String,
    pub id: u32,
    pub was_stopped: bool,
}
