use serde_json::{Value, json};

use crate::ci_job::Job;
use crate::ci_stand_in::{Fault, GitHub, refusal};
use crate::harness::{Project, token};

const COMMAND: &str = "/banister approve";

/// A secret that the change itself excuses, which is an `ask`.
fn excused(seed: u64) -> String {
    format!("{} # banister:allow\n", token(seed))
}

/// `feature` has two commits and one `ask` finding, and `main` has moved on.
fn asking() -> (Project, GitHub, String) {
    let project = Project::with(&[]);
    project.commit("docs: add a sample", &[("sample.txt", &excused(1))]);
    let head = project.commit("docs: add a page", &[("page.txt", "text\n")]);
    project.git(&["switch", "-q", "main"]);
    project.commit("docs: move on", &[("other.txt", "text\n")]);
    project.git(&["switch", "-q", "feature"]);
    let github = GitHub::serve(&project.root);
    (project, github, head)
}

fn review(login: &str, state: &str, body: &str, commit: &str) -> Value {
    let user = json!({"login": login, "type": if login == "app" { "Bot" } else { "User" }});
    json!({"user": user, "state": state, "body": body, "commit_id": commit, "author_association": "MEMBER",
           "submitted_at": "2030-01-02T00:00:00Z"})
}

fn set(github: &GitHub, path: &str, items: Vec<Value>) {
    github.state().lists.insert(path.to_owned(), items);
}

fn approve(github: &GitHub, head: &str) {
    set(
        github,
        "pulls/7/reviews",
        vec![review("write", "APPROVED", "", head)],
    );
}

/// Tells the stand-in that a pull request brought the commits from `before` to the tip of `main`.
fn merged(project: &Project, github: &GitHub, number: u64, head: &str, before: &str) {
    let pull = json!({"number": number, "head": {"sha": head}, "merged_at": "2030-01-03T00:00:00Z",
                      "merge_commit_sha": project.git(&["rev-parse", "main"])});
    for commit in project
        .git(&["rev-list", &format!("{before}..main")])
        .lines()
    {
        set(
            github,
            &format!("commits/{commit}/pulls"),
            vec![pull.clone()],
        );
    }
}

fn push<'a>(project: &'a Project, github: &GitHub, before: &str) -> Job<'a> {
    let payload = json!({"ref": "refs/heads/main", "before": before, "after": project.git(&["rev-parse", "main"])});
    Job::new(project, github, "push", "main", payload)
}

/// Brings `feature` into `main`, and returns the tip that `main` had.
fn merge(project: &Project, method: &str) -> String {
    project.git(&["switch", "-q", "main"]);
    let before = project.git(&["rev-parse", "main"]);
    match method {
        "merge" => project.git(&["merge", "-q", "--no-ff", "--no-edit", "feature"]),
        "rebase" => project.git(&["cherry-pick", "main..feature"]),
        _ => {
            project.git(&["merge", "-q", "--squash", "feature"])
                + &project.commit("docs: add samples (#7)", &[])
        }
    };
    before
}

#[test]
fn only_a_standing_approval_of_this_head_by_a_writer_counts() {
    let (project, github, head) = asking();
    let job = Job::pull_request(&project, &github);
    let old = project.git(&["rev-parse", "feature~"]);
    let by = |login: &str, state: &str| review(login, state, "", &head);
    let says = |body: &str| vec![review("admin", "COMMENTED", body, &head)];
    let mut late_draft = by("write", "CHANGES_REQUESTED");
    late_draft["submitted_at"] = json!("2030-01-05T00:00:00Z");
    let cases = [
        (0, vec![by("write", "APPROVED")]),
        (
            0,
            vec![
                by("write", "CHANGES_REQUESTED"),
                by("write", "APPROVED"),
                by("write", "COMMENTED"),
            ],
        ),
        (
            0,
            vec![
                by("write", "APPROVED"),
                by("read", "CHANGES_REQUESTED"),
                by("none", "APPROVED"),
            ],
        ),
        (
            0,
            [
                vec![by("read", "COMMENTED"); 120],
                vec![by("write", "APPROVED")],
            ]
            .concat(),
        ),
        (0, says(COMMAND)),
        (
            0,
            says("```\ncode\n```\r\nIntended.\r\n\r\n/banister approve \r\n"),
        ),
        (1, vec![]),
        (
            1,
            vec![
                by("read", "APPROVED"),
                by("none", "APPROVED"),
                by("stranger", "APPROVED"),
            ],
        ),
        (1, vec![by("app", "APPROVED"), by("app[bot]", "APPROVED")]),
        (
            1,
            vec![json!({"user": null, "state": "APPROVED", "commit_id": head})],
        ),
        (1, vec![review("write", "APPROVED", COMMAND, &old)]),
        (
            1,
            vec![by("write", "APPROVED"), by("write", "CHANGES_REQUESTED")],
        ),
        (1, vec![late_draft, by("write", "APPROVED")]),
        (
            1,
            vec![
                by("write", "APPROVED"),
                review("write", "DISMISSED", COMMAND, &head),
            ],
        ),
        (1, vec![review("write", "PENDING", COMMAND, &head)]),
        (
            1,
            says(
                "> /banister approve\n\nDo not say /banister approve\n`/banister approve`\n/banister approved",
            ),
        ),
        (
            1,
            says(
                "````\n```\n/banister approve\n````\n\n    /banister approve\n<!--\n/banister approve\n-->",
            ),
        ),
        (
            1,
            says("<!-- banister:v1 id=other key=review -->\n/banister approve"),
        ),
    ];
    for (index, (code, reviews)) in cases.into_iter().enumerate() {
        set(&github, "pulls/7/reviews", reviews);
        let run = job.json(&["--no-comments"]);
        assert_eq!(
            (run.code, run.summary()),
            (code, vec!["ask secret sample.txt:1".to_owned()]),
            "{index}: {run:?}"
        );
    }
}

#[test]
fn the_summary_says_how_to_approve_and_then_who_did() {
    let (project, github, head) = asking();
    let mut job = Job::pull_request(&project, &github);
    assert_eq!(job.ci(&[]).code, 1);
    let summary = github.summary();
    assert!(
        summary.contains("`gh pr review 7 --comment --body '/banister approve'`")
            && summary.contains("re-run")
    );
    set(
        &github,
        "pulls/7/reviews",
        vec![review(
            "write",
            "COMMENTED",
            summary.split_once('\n').unwrap().1,
            &head,
        )],
    );
    assert_eq!(job.ci(&[]).code, 1);

    approve(&github, &head);
    job.event = "pull_request_review";
    let run = job.ci(&[]);
    assert!(
        run.code == 0
            && run.stdout.contains("::warning file=sample.txt")
            && !run.stdout.contains("::error")
    );
    assert_eq!(
        job.written("outputs"),
        "result=passed\nfindings=1\nblocking=0\ngaps=0\n"
    );
    for text in [github.summary(), job.written("summary"), run.stdout] {
        assert!(
            text.contains(&format!("`write` approved commit {}", &head[..7])),
            "{text}"
        );
    }
}

#[test]
fn an_approval_waives_no_deny() {
    let (project, github, _) = asking();
    approve(
        &github,
        &project.commit("chore: add a key", &[("key.txt", &token(2))]),
    );
    let job = Job::pull_request(&project, &github);
    assert_eq!(job.ci(&[]).code, 1);
    assert!(job.written("outputs").contains("findings=2\nblocking=1\n"));
}

#[test]
fn an_approval_that_github_moved_to_a_forced_push_is_void() {
    let (project, github, head) = asking();
    approve(&github, &head);
    let job = Job::pull_request(&project, &github);
    for (event, day, code) in [
        ("head_ref_force_pushed", 1, 0),
        ("labeled", 3, 0),
        ("head_ref_force_pushed", 3, 1),
    ] {
        set(
            &github,
            "issues/7/events",
            vec![json!({"event": event, "created_at": format!("2030-01-0{day}T00:00:00Z")})],
        );
        assert_eq!(job.ci(&[]).code, code, "{event} {day}");
    }
    assert!(
        github
            .summary()
            .contains("`write` approved an earlier version")
    );
}

#[test]
fn approvals_that_cannot_be_read_leave_the_run_blocked() {
    let (project, github, head) = asking();
    approve(&github, &head);
    let job = Job::pull_request(&project, &github);
    for request in [
        "GET pulls/7/reviews",
        "GET issues/7/events",
        "GET collaborators/write/permission",
    ] {
        github.state().faults.push(Fault {
            request,
            answer: refusal(403, "Not accessible"),
            takes_effect: false,
        });
        assert_eq!(job.ci(&[]).code, 1, "{request}");
        let summary = job.written("summary");
        assert!(
            summary.contains("could not be read") && summary.contains("`pull-requests: read`"),
            "{summary}"
        );
    }
}

#[test]
fn the_queue_and_the_push_after_a_merge_keep_the_approval() {
    for method in ["merge", "squash", "rebase"] {
        let (project, github, head) = asking();
        let before = merge(&project, method);
        let group = json!({"base_sha": before, "head_sha": project.git(&["rev-parse", "main"]),
                           "head_ref": format!("refs/heads/gh-readonly-queue/main/pr-7-{before}")});
        let queue = Job::new(
            &project,
            &github,
            "merge_group",
            "main",
            json!({"merge_group": group}),
        );
        let push = push(&project, &github, &before);
        assert_eq!(queue.ci(&[]).code, 1, "{method}");
        approve(&github, &head);
        assert_eq!((queue.ci(&[]).code, push.ci(&[]).code), (0, 1), "{method}");
        assert!(
            push.written("summary")
                .contains("not the work of a pull request")
        );
        merged(&project, &github, 7, &head, &before);
        assert_eq!(push.ci(&[]).code, 0, "{method}");
        approve(&github, &before);
        assert_eq!(push.ci(&[]).code, 1, "{method}");
    }
}

#[test]
fn an_approval_covers_only_its_own_part_of_a_batch() {
    for (addition, code) in [("text\n".to_owned(), 0), (excused(2), 1)] {
        let (project, github, head) = asking();
        approve(&github, &head);
        let before = merge(&project, "squash");
        merged(&project, &github, 7, &head, &before);
        let first = project.git(&["rev-parse", "main"]);
        let second = project.commit(
            "docs: add more (#7)",
            &[("sample.txt", &(excused(1) + &addition))],
        );
        assert_eq!(
            push(&project, &github, &before).ci(&[]).code,
            code,
            "pushed directly"
        );
        merged(&project, &github, 8, &second, &first);
        assert_eq!(
            push(&project, &github, &before).ci(&[]).code,
            code,
            "merged together"
        );

        github
            .state()
            .lists
            .retain(|path, _| !path.starts_with("commits"));
        github.state().heads.insert("8".to_owned(), second.clone());
        let branch = |number: u64, parent: &str| {
            format!("refs/heads/gh-readonly-queue/main/pr-{number}-{parent}")
        };
        let ahead = json!({"ref": branch(7, &before), "object": {"sha": first}});
        set(
            &github,
            "git/matching-refs/heads/gh-readonly-queue/",
            vec![ahead],
        );
        let group = json!({"merge_group": {"base_sha": before, "head_sha": second, "head_ref": branch(8, &first)}});
        assert_eq!(
            Job::new(&project, &github, "merge_group", "main", group)
                .ci(&[])
                .code,
            code,
            "queued together"
        );
    }
}

#[test]
fn what_is_slipped_into_a_merge_commit_is_not_approved() {
    let (project, github, head) = asking();
    approve(&github, &head);
    let before = merge(&project, "merge");
    project.write("page.txt", excused(2));
    project.git(&["commit", "-qa", "--amend", "--no-edit"]);
    merged(&project, &github, 7, &head, &before);
    assert_eq!(push(&project, &github, &before).ci(&[]).code, 1);
}

fn forced_push(github: &GitHub, head: &str) {
    let event = json!({"event": "head_ref_force_pushed", "commit_id": head, "created_at": "2030-01-03T00:00:00Z"});
    set(github, "issues/7/events", vec![event]);
}

#[test]
fn an_approval_survives_an_update_that_leaves_the_change_the_same() {
    for update in [
        &["merge", "-q", "--no-edit", "main"][..],
        &["rebase", "-q", "main"],
    ] {
        let (project, github, approved) = asking();
        approve(&github, &approved);
        project.git(update);
        let head = project.git(&["rev-parse", "feature"]);
        if update[0] == "rebase" {
            forced_push(&github, &head);
        }
        let job = Job::pull_request(&project, &github);
        assert_eq!(job.ci(&[]).code, 0, "{update:?}");
        assert!(job.written("summary").contains("makes the same change"));

        let before = merge(&project, "squash");
        merged(&project, &github, 7, &head, &before);
        assert_eq!(
            push(&project, &github, &before).ci(&[]).code,
            0,
            "{update:?}"
        );

        let retarget = json!({"event": "base_ref_changed", "created_at": "2030-01-03T00:00:00Z"});
        set(&github, "issues/7/events", vec![retarget]);
        assert_eq!(job.ci(&[]).code, 1, "{update:?}");
    }
}

#[test]
fn an_approval_does_not_survive_what_comes_in_with_an_update() {
    let additions: [fn(&Project); 3] = [
        |project| {
            project.write("page.txt", "  text\n");
            project.git(&["commit", "-qa", "--amend", "--no-edit"]);
        },
        |project| {
            project.git(&["rm", "-q", "other.txt"]);
            project.git(&["commit", "-q", "--amend", "--no-edit"]);
        },
        |project| {
            project.commit("docs: add more", &[("page.txt", &excused(2))]);
            project.commit("docs: take it back", &[("page.txt", "text\n")]);
        },
    ];
    for (index, add) in additions.into_iter().enumerate() {
        let (project, github, approved) = asking();
        approve(&github, &approved);
        project.git(&["merge", "-q", "--no-edit", "main"]);
        add(&project);
        let job = Job::pull_request(&project, &github);
        assert_eq!(job.ci(&[]).code, 1, "{index}");
        assert!(
            job.written("summary").contains("an earlier version"),
            "{index}"
        );
    }
}

#[test]
fn an_approval_that_github_moved_is_traced_to_the_version_that_was_reviewed() {
    let (project, github, approved) = asking();
    let smaller = project.git(&["rev-parse", "feature~"]);
    project.git(&["rebase", "-q", "main"]);
    let head = project.git(&["rev-parse", "feature"]);
    approve(&github, &head);
    forced_push(&github, &head);
    let job = Job::pull_request(&project, &github);
    for (reviewed, code) in [(approved, 0), (smaller, 1)] {
        let pushes = vec![
            json!({"after": head, "timestamp": "2030-01-03T00:00:00Z"}),
            json!({"after": reviewed, "timestamp": "2030-01-01T00:00:00Z"}),
        ];
        set(&github, "activity", pushes);
        assert_eq!(job.ci(&[]).code, code);
    }
}

#[test]
fn another_writers_later_request_for_changes_voids_the_authors_own_approval() {
    let (project, github, head) = asking();
    let mut job = Job::pull_request(&project, &github);
    job.payload["pull_request"]["user"]["login"] = json!("admin");
    let own = || review("admin", "COMMENTED", COMMAND, &head);
    let objection = |login: &str| review(login, "CHANGES_REQUESTED", "", &head);
    let cases = [
        (0, vec![objection("write"), own()]),
        (0, vec![own(), objection("read")]),
        (0, vec![own(), review("write", "DISMISSED", "", &head)]),
        (
            0,
            vec![
                review("write", "COMMENTED", COMMAND, &head),
                objection("appleton"),
            ],
        ),
        (
            1,
            vec![
                own(),
                objection("write"),
                review("write", "COMMENTED", "Why?", &head),
            ],
        ),
    ];
    for (index, (code, reviews)) in cases.into_iter().enumerate() {
        set(&github, "pulls/7/reviews", reviews);
        assert_eq!(job.ci(&[]).code, code, "{index}");
    }
    assert!(job.written("summary").contains("`write` requested changes"));
}

#[test]
fn main_waits_for_github_to_name_a_merges_pull_request() {
    let (project, github, head) = asking();
    approve(&github, &head);
    let before = merge(&project, "squash");
    merged(&project, &github, 7, &head, &before);
    let request = format!("GET commits/{}/pulls", project.git(&["rev-parse", "main"]));
    github.state().faults.push(Fault {
        request: request.leak(),
        answer: wiremock::ResponseTemplate::new(200).set_body_json(json!([])),
        takes_effect: false,
    });
    assert_eq!(push(&project, &github, &before).ci(&[]).code, 0);
    assert!(github.state().faults.is_empty());
}
