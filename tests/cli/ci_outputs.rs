use serde_json::{Value, json};

use crate::ci_job::Job;
use crate::ci_stand_in::GitHub;
use crate::harness::{Project, token};

#[test]
fn a_git_hook_check_and_ci_name_the_same_rules() {
    let project = Project::with(&[]);
    project.write("key.txt", token(1));
    project.git(&["add", "-A"]);
    project.write(".git/message", "Added stuff\n");
    for (hook, rule) in [
        (&["pre-commit"][..], "secret"),
        (&["commit-msg", ".git/message"], "commit-message"),
    ] {
        let run = project.banister(&[&["git-hook"], hook].concat());
        assert!(
            run.code == 1 && (run.stdout.clone() + &run.stderr).contains(&format!("deny[{rule}]")),
            "{run:?}"
        );
    }
    project.commit("Added stuff", &[]);
    let github = GitHub::serve(&project.root);
    let (check, ci) = (
        project.check(&["--base", "main"]),
        Job::pull_request(&project, &github).json(&[]),
    );
    assert_eq!(
        check.summary(),
        ["deny commit-message", "deny secret key.txt:1"]
    );
    assert_eq!((ci.code, ci.json()), (1, check.json()));
}

#[test]
fn the_title_is_linted_only_on_request_and_not_for_bots() {
    for (pr_title, author, code) in [
        (false, "dev", 0),
        (true, "dev", 1),
        (true, "dependabot[bot]", 0),
    ] {
        let project = Project::with(&[(
            ".banister.yml",
            &format!("commit: {{pr-title: {pr_title}}}"),
        )]);
        project.commit("docs: add a page", &[("a.txt", "a")]);
        let github = GitHub::serve(&project.root);
        let mut job = Job::pull_request(&project, &github);
        job.payload["pull_request"]["user"]["login"] = json!(author);
        assert_eq!(job.ci(&[]).code, code, "{pr_title} {author}");
    }
}

#[test]
fn every_output_is_written_and_none_holds_the_secret() {
    let project = Project::with(&[]);
    project.commit("chore: add a key", &[("a,b.txt", &token(1))]);
    let github = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    let run = job.ci(&[
        "--format",
        "sarif",
        "--sarif",
        "out.sarif",
        "--only",
        "secret",
    ]);

    let sarif = std::fs::read_to_string(job.workspace.join("out.sarif")).unwrap();
    assert_eq!(run.json(), serde_json::from_str::<Value>(&sarif).unwrap());
    assert_eq!(run.json()["runs"][0]["results"][0]["ruleId"], "secret");
    assert!(
        run.stderr
            .starts_with("::error file=a%2Cb.txt,line=1,title=Banister secret::"),
        "{run:?}"
    );
    assert_eq!(
        job.written("outputs"),
        "result=blocked\nfindings=1\nblocking=1\ngaps=0\n"
    );
    let (base, head) = (
        project.git(&["rev-parse", "main"]),
        project.git(&["rev-parse", "feature"]),
    );
    let summary = job.written("summary");
    assert!(
        summary.contains(&format!(
            "\nbanister check --base {base} --head {head} --only 'secret'\n"
        )),
        "{summary}"
    );
    let inline = github.state().inline[0].to_string();
    for output in [run.stdout, run.stderr, summary, inline, github.summary()] {
        assert!(output.contains("secret") && !output.contains(&token(1)));
    }
    assert_eq!(
        job.ci(&["--skip", "secret", "--sarif", "no/such/folder"])
            .code,
        2
    );
}

#[test]
fn users_text_is_never_a_command_or_markup() {
    let project = Project::with(&[(
        "output.txt",
        "::set-output name=a::b\nx ##[group]y\n```\n@someone <b>\n",
    )]);
    project.commit(
        "`@someone <b>",
        &[("x\n::set-output name=a::`@someone ##[group].txt", &token(1))],
    );
    let github = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    let run = job.ci(&["--run", "cat output.txt; false", "--no-comments"]);

    let (opening, rest) = run.stdout.split_once('\n').unwrap();
    let key = opening.strip_prefix("::stop-commands::").unwrap();
    let (stopped, obeyed) = rest.split_once(&format!("\n::{key}::\n")).unwrap();
    assert!(
        stopped.contains("##[group]y") && !obeyed.contains("##["),
        "{run:?}"
    );
    assert!(
        obeyed
            .lines()
            .all(|line| line.starts_with("::error ") || line.starts_with("Banister: ")),
        "{obeyed}"
    );
    assert!(!job.ci(&["--no-comments"]).stdout.contains(key));
    assert!(!job.json(&["--no-comments"]).stdout.contains("##["));
    assert!(github.state().requests.is_empty());

    job.ci(&["--run", "cat output.txt; false", "--no-comments"]);
    let summary = job.written("summary");
    let unfolded = summary
        .replacen("<details><summary>Output</summary>", "", 1)
        .replacen("</details>", "", 1);
    let outside = outside_code(&unfolded);
    assert!(
        summary.contains("@someone <b>") && !outside.contains(['@', '<']),
        "{outside}"
    );
}

/// In CommonMark, code ends at the next run of exactly as many backticks as began it.
fn outside_code(markdown: &str) -> String {
    let characters: Vec<char> = markdown.chars().collect();
    let (mut outside, mut open) = (String::new(), None);
    for run in characters.chunk_by(|a, b| a == b) {
        match (run[0], open) {
            ('`', None) => open = Some(run.len()),
            ('`', Some(length)) if length == run.len() => open = None,
            (_, None) => outside.extend(run),
            _ => {}
        }
    }
    assert_eq!(open, None);
    outside
}

#[test]
fn code_scanning_can_tell_alerts_apart_and_know_them_again() {
    let project = Project::with(&[]);
    let twice = format!("{0}\n{0}\n", token(1));
    project.commit("chore: add a key", &[("a.txt", &twice), ("b.txt", &twice)]);
    let github = GitHub::serve(&project.root);
    let alerts = || {
        let args = ["--format", "sarif", "--run", "false {0}"];
        let sarif = Job::pull_request(&project, &github).ci(&args).json();
        assert!(sarif.to_string().contains("`false {{0}}`"), "{sarif}");
        let results = sarif["runs"][0]["results"].as_array().unwrap();
        let hashes: std::collections::BTreeSet<String> = results
            .iter()
            .map(|result| result["partialFingerprints"]["primaryLocationLineHash"].to_string())
            .collect();
        assert!(hashes.len() == results.len() && hashes.len() > 2);
        hashes
    };
    let first = alerts();
    project.commit(
        "docs: add a heading",
        &[("a.txt", &format!("Keys\n{twice}"))],
    );
    assert_eq!(alerts(), first);
}
