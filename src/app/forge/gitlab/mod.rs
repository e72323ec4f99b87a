//! GitLab CI: the range from the job's variables, and the result in its log. It uses no API.

mod range;

use anyhow::Result;

use super::job::{
    Approval, Forge, Job, NeedsApproval, Publication, PullRequest, Range, variable, workspace_repo,
};
use crate::app::report::markdown::Summary;
use crate::app::report::{self, Format};
use crate::git::Repo;

pub static FORGE: Forge = Forge {
    // gitlab-ci-local sets it to `false`.
    is_detected: || variable("GITLAB_CI").is_some(),
    job: || {
        Box::new(PipelineJob {
            title: variable("CI_MERGE_REQUEST_TITLE"),
            user: variable("GITLAB_USER_LOGIN").unwrap_or_default(),
        })
    },
};

/// GitLab puts these before a title, and takes them off again before the merge.
const DRAFT_MARKS: [&str; 3] = ["draft:", "[draft]", "(draft)"];

const NO_APPROVALS: &str = "An `ask` finding needs a person's decision. Banister reads no approvals on GitLab, so it \
    fails this job. Undo what it reports, or have a maintainer review it and merge in spite of the job.";

struct PipelineJob {
    /// Only a merge request's pipeline has one.
    title: Option<String>,
    /// Who started the pipeline. No variable names the author.
    user: String,
}

impl Job for PipelineJob {
    fn checkout(&self) -> Result<Repo> {
        let advice = "the job needs git, and a `GIT_STRATEGY` other than `none`";
        let mut repo = workspace_repo("CI_PROJECT_DIR", advice)?;
        let Some(server) = variable("CI_SERVER_URL") else {
            return Ok(repo);
        };
        if let Some(token) = variable("CI_JOB_TOKEN") {
            repo.authenticate(&server, "gitlab-ci-token", &token)?;
        }
        // A fork's pipeline runs in the fork, whose branches are its owner's to write.
        if let Some(target) = variable("CI_MERGE_REQUEST_PROJECT_PATH")
            && variable("CI_PROJECT_PATH").is_some_and(|own| own != target)
        {
            repo.set_upstream(&server, &target)?;
        }
        Ok(repo)
    }

    fn range(&self, repo: &Repo, base: Option<&str>, head: Option<&str>) -> Result<Option<Range>> {
        range::of(repo, base, head).map(Some)
    }

    fn checks_refused(&self) -> Option<&'static str> {
        None
    }

    fn pull_request(&self) -> Option<PullRequest<'_>> {
        Some(PullRequest {
            title: Some(without_draft_mark(self.title.as_deref()?)),
            author: &self.user,
            // Nothing is commented on.
            head: "",
        })
    }

    fn approval(&self, _: &Repo, _: &Range, _: &NeedsApproval) -> Approval {
        Approval::withheld(NO_APPROVALS.to_owned())
    }

    /// A document has standard output to itself, so that the job can send it to a file.
    fn publish(&self, publication: &Publication) -> Result<()> {
        let Summary {
            report,
            status,
            reproduce,
            approval,
        } = publication.summary;
        let format = publication.args.format;
        let log = if format == Format::Text {
            report::print
        } else {
            report::print(&report::render(report, format, status))?;
            report::print_to_stderr
        };
        log(&report::render(report, Format::Text, status))?;
        let reproduce = (reproduce.filter(|_| !report.is_clean()))
            .map(|command| format!("To see this locally: {}", command.one_line()));
        let approval = approval.map(|text| text.to_string());
        (approval.into_iter().chain(reproduce))
            .try_for_each(|line| log(&report.redact(&(line + "\n"))))
    }
}

fn without_draft_mark(title: &str) -> &str {
    let rest = DRAFT_MARKS.iter().find_map(|mark| {
        let (start, rest) = title.split_at_checked(mark.len())?;
        start.eq_ignore_ascii_case(mark).then_some(rest)
    });
    rest.map_or(title, str::trim_start)
}
