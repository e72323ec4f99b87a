use serde_json::json;

use crate::ci_job::Job;
use crate::ci_stand_in::{Fault, GitHub, refusal};
use crate::harness::{Project, run, token};

const REVIEW: &str = "POST pulls/7/reviews";
const SUMMARY: &str = "POST issues/7/comments";

fn with_secret() -> (Project, GitHub) {
    let project = Project::with(&[]);
    project.commit(
        "chore: add a key",
        &[("key.txt", &format!("a\n{}\n", token(1)))],
    );
    let github = GitHub::serve(&project.root);
    (project, github)
}

fn fix(project: &Project) {
    project.git(&["reset", "-q", "--hard", "main"]);
    project.commit("chore: add no key", &[("key.txt", "a\n")]);
}

#[test]
fn comments_are_posted_once_and_cleared_when_fixed_whoever_owns_the_token() {
    for login in ["github-actions[bot]", "some-app[bot]", "dev"] {
        let (project, github) = with_secret();
        login.clone_into(&mut github.state().login);
        let job = Job::pull_request(&project, &github);
        let first = job.ci(&[]);
        assert_eq!(
            (first.code, github.take_writes()),
            (1, vec![REVIEW.to_owned(), SUMMARY.to_owned()]),
            "{first:?}"
        );
        assert_eq!(github.places(), ["key.txt:2"]);
        assert!(
            github
                .summary()
                .starts_with("<!-- banister:v1 id=default key=summary -->\n### Banister blocked")
        );

        assert_eq!(
            (job.ci(&[]).code, github.take_writes()),
            (1, vec![]),
            "{login}"
        );
        project.commit(
            "chore: move it down",
            &[("key.txt", &format!("a\nb\n{}\n", token(1)))],
        );
        Job::pull_request(&project, &github).ci(&[]);
        assert_eq!(github.take_writes(), ["PATCH issues/comments/2"]);

        fix(&project);
        assert_eq!(Job::pull_request(&project, &github).ci(&[]).code, 0);
        assert!(github.places().is_empty() && github.summary().contains("Banister passed"));
    }
}

#[test]
fn a_clean_pull_request_gets_no_comment() {
    let (project, github) = with_secret();
    fix(&project);
    let ran = Job::pull_request(&project, &github).ci(&[]);
    assert_eq!(
        (
            ran.code,
            github.take_writes(),
            ran.stdout.contains("::warning")
        ),
        (0, vec![], false)
    );
}

#[test]
fn only_lines_in_the_diff_get_inline_comments() {
    let lines = |changed: &str| {
        (1..=40)
            .map(|n| format!("line {n}{}\n", if n == 20 { changed } else { "" }))
            .collect::<String>()
    };
    let project = Project::with(&[("old.py", &lines(""))]);
    project.git(&["mv", "old.py", "new.py"]);
    project.commit(
        "chore: rename",
        &[
            ("new.py", &lines(" changed")),
            ("gone.txt", &token(1)),
            ("é *.txt", &token(2)),
        ],
    );
    project.commit("chore: drop a key", &[("gone.txt", "a\n")]);
    let github = GitHub::serve(&project.root);
    let checks = [16, 17, 23, 24].map(|line| format!("--run=echo new.py:{line}: error; false"));
    let ran = Job::pull_request(&project, &github).ci(&checks.each_ref().map(String::as_str));
    assert_eq!(
        github.places(),
        ["é *.txt:1", "new.py:17", "new.py:23"],
        "{ran:?}"
    );
    for elsewhere in ["`gone.txt:1`", "`new.py:16`", "`new.py:24`"] {
        assert!(github.summary().contains(elsewhere), "{elsewhere}");
    }
}

#[test]
fn many_findings_stay_within_the_limits() {
    let project = Project::with(&[]);
    project.commit(
        "chore: add keys",
        &[(
            "keys.txt",
            &(1..=400).map(|seed| token(seed) + "\n").collect::<String>(),
        )],
    );
    let github = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    for _ in 0..2 {
        assert_eq!((job.ci(&[]).code, github.places().len()), (1, 30));
        assert!(
            github.summary().contains("did not fit here")
                && github.summary().contains("banister check")
        );
    }
}

#[test]
fn comments_of_other_people_and_other_jobs_are_left_alone_on_every_page() {
    let (project, github) = with_secret();
    for author in ["dev", "other-app[bot]"].repeat(105) {
        let mut state = github.state();
        let copy = state.comment(
            author,
            json!({"body": "<!-- banister:v1 id=default key=summary -->\ncopied"}),
        );
        state.inline.push(copy.clone());
        state.conversation.push(copy);
    }
    let job = Job::pull_request(&project, &github);
    for id in ["default", "linux --> arm", "default", "linux --> arm"] {
        job.ci(&["--id", id]);
    }
    assert_eq!(github.take_writes(), [REVIEW, SUMMARY, REVIEW, SUMMARY]);
    fix(&project);
    Job::pull_request(&project, &github).ci(&[]);
    assert_eq!(
        github.take_writes(),
        ["PATCH issues/comments/212", "DELETE pulls/comments/211"]
    );
}

#[test]
fn a_fixed_finding_with_a_reply_is_edited_not_deleted() {
    let (project, github) = with_secret();
    Job::pull_request(&project, &github).ci(&[]);
    let reply = github
        .state()
        .comment("dev", json!({"body": "On it.", "in_reply_to_id": 1}));
    github.state().inline.push(reply.clone());
    fix(&project);
    Job::pull_request(&project, &github).ci(&[]);
    let inline = github.state().inline.clone();
    assert!(
        inline[0]["body"]
            .as_str()
            .unwrap()
            .ends_with("no longer finds this.")
            && inline[1] == reply
    );
}

#[test]
fn an_error_is_reported_without_clearing_comments() {
    let (project, github) = with_secret();
    let job = Job::pull_request(&project, &github);
    job.ci(&[]);
    assert_eq!(job.ci(&["--config", "missing.yml"]).code, 2);
    assert!(github.places() == ["key.txt:2"] && github.summary().contains("could not check"));
}

#[test]
fn a_failed_post_changes_no_verdict_and_causes_no_duplicate() {
    let limited = |status: u16, wait: &str| {
        refusal(status, "secondary rate limit").insert_header("retry-after", wait)
    };
    let spent = refusal(403, "")
        .insert_header("x-ratelimit-remaining", "0")
        .insert_header("x-ratelimit-reset", "1");
    let cases = [
        (
            REVIEW,
            limited(429, "0"),
            false,
            vec![REVIEW, REVIEW, SUMMARY],
            false,
        ),
        (
            SUMMARY,
            limited(403, "0"),
            false,
            vec![REVIEW, SUMMARY, SUMMARY],
            false,
        ),
        (REVIEW, spent, false, vec![REVIEW, REVIEW, SUMMARY], false),
        (REVIEW, limited(429, "3600"), false, vec![REVIEW], true),
        (
            REVIEW,
            refusal(422, "Line could not be resolved"),
            false,
            vec![REVIEW, SUMMARY],
            true,
        ),
        (REVIEW, refusal(502, ""), true, vec![REVIEW, SUMMARY], true),
        (SUMMARY, refusal(504, ""), true, vec![REVIEW, SUMMARY], true),
        (
            "GET issues/7/comments",
            refusal(500, ""),
            false,
            vec![REVIEW, SUMMARY],
            false,
        ),
        (
            "GET pulls/7/comments",
            refusal(200, "not a list"),
            false,
            vec![SUMMARY],
            true,
        ),
    ];
    for (request, answer, takes_effect, writes, warns) in cases {
        let (project, github) = with_secret();
        github.state().faults.push(Fault {
            request,
            answer,
            takes_effect,
        });
        let job = Job::pull_request(&project, &github);
        let ran = job.ci(&[]);
        assert_eq!(
            (ran.code, ran.stdout.contains("::warning")),
            (1, warns),
            "{request}: {ran:?}"
        );
        assert_eq!(github.take_writes(), writes);
        if github.places().is_empty() && writes.contains(&SUMMARY) {
            assert!(github.summary().contains("**Help:**"));
        }
        job.ci(&[]);
        assert!(github.places() == ["key.txt:2"] && github.summary().contains("`secret`"));
    }
}

#[test]
fn a_read_only_token_only_warns() {
    let (project, github) = with_secret();
    github.state().read_only = true;
    let job = Job::pull_request(&project, &github);
    for (level, code) in [("deny", 1), ("warn", 0)] {
        let ran = run(job.command(&[]).env("BANISTER_RULES_SECRET", level), "");
        assert_eq!(
            (ran.code, github.take_writes()),
            (code, vec![REVIEW.to_owned()])
        );
        assert!(
            ran.stdout.contains("pull-requests: write")
                && job.written("summary").contains("`secret`")
        );
    }
}

#[test]
fn a_run_for_an_older_push_posts_nothing() {
    let (project, github) = with_secret();
    let job = Job::pull_request(&project, &github);
    project.commit("chore: go on", &[]);
    assert_eq!((job.ci(&[]).code, github.take_writes()), (1, vec![]));
}

#[test]
fn requests_go_through_the_proxy() {
    let (project, github) = with_secret();
    let direct = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    run(
        job.command(&[])
            .env("GITHUB_API_URL", direct.url() + "/api/v3")
            .env("HTTP_PROXY", github.url()),
        "",
    );
    assert!(github.places() == ["key.txt:2"] && direct.state().requests.is_empty());
}

#[test]
fn no_proxy_may_name_a_port() {
    let (project, github) = with_secret();
    let direct = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    let address = direct.url().replace("http://", "");
    for (exempt, is_direct) in [
        ("127.0.0.1:1", false),
        (&address[1..], false),
        (&address, true),
    ] {
        let mut command = job.command(&[]);
        command
            .env("GITHUB_API_URL", direct.url() + "/api/v3")
            .env("HTTP_PROXY", github.url())
            .env("no_proxy", format!("example.com, {exempt}"));
        run(&mut command, "");
        assert_eq!(!direct.state().requests.is_empty(), is_direct, "{exempt}");
    }
}

#[test]
fn a_login_page_is_named_as_one() {
    let (project, github) = with_secret();
    github.state().faults.push(Fault {
        request: "GET pulls/7",
        answer: wiremock::ResponseTemplate::new(200)
            .set_body_string("\n<!DOCTYPE html><html>Sign in"),
        takes_effect: false,
    });
    let ran = Job::pull_request(&project, &github).ci(&[]);
    assert!(
        ran.code == 1 && ran.stdout.contains("login page"),
        "{ran:?}"
    );
}
