//! The manual's examples, run against the real binary.

use std::path::{Path, PathBuf};

use crate::harness::{Project, run};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().unwrap() == "md")
        .chain([root.join("README.md")]);
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks(language: &str) -> Vec<String> {
    let fenced = |(_, text): (PathBuf, String)| -> Vec<String> {
        let inside = text.split("\n```").skip(1).step_by(2);
        inside
            .filter_map(|block| {
                Some(format!(
                    "{}\n",
                    block.strip_prefix(language)?.strip_prefix('\n')?
                ))
            })
            .collect()
    };
    // The tutorial and the rules' examples have tests of their own.
    let is_plain = |(path, _): &(PathBuf, String)| {
        language == "yaml" || !path.ends_with("tutorial.md") && !path.ends_with("rules.md")
    };
    let pages = pages().into_iter().filter(is_plain);
    let blocks: Vec<String> = pages.flat_map(fenced).collect();
    assert!(!blocks.is_empty(), "no {language} examples");
    blocks
}

#[test]
fn every_policy_example_is_valid_and_keeps_its_own_examples() {
    let project = Project::with(&[]);
    project.init(&[]);
    for block in blocks("yaml") {
        let document: serde_json::Value = serde_yaml::from_str(&block).unwrap();
        let is_workflow = document.is_array()
            || ["on", "jobs", "repos", "banister"]
                .iter()
                .any(|key| document.get(key).is_some());
        // The worked example of `extends` has a test of its own.
        if !is_workflow && document.get("extends").is_none() {
            project.write(".banister.yml", &block);
            assert_eq!(project.banister(&["doctor"]).code, 0, "{block}");
        }
    }
}

#[test]
fn every_banister_command_is_accepted() {
    let project = Project::with(&[]);
    for line in blocks("sh")
        .concat()
        .lines()
        .filter(|line| line.starts_with("banister "))
    {
        let command = line.split(['|', '#', '>']).next().unwrap();
        let run = run(project.command("sh").args(["-c", command]), "y\n");
        assert!(run.code < 2, "{line}: {run:?}");
    }
}

#[test]
fn shown_output_is_what_banister_prints() {
    let project = crate::agent::workplace("");
    for block in blocks("console") {
        let (command, shown) = block
            .strip_prefix("$ banister explain '")
            .unwrap()
            .split_once("'\n")
            .unwrap();
        assert_eq!(
            project
                .banister(&["explain", command])
                .stdout
                .replace(".banister.yml", "the defaults"),
            shown
        );
    }
}

#[test]
fn the_readmes_summary_is_worded_as_a_pull_requests_is() {
    let source =
        "def is_free(cents):\n    if cents > 5000:\n        return True\n    return False\n";
    let test = "import unittest, shop\nclass Shop(unittest.TestCase):\n    \
        def test_free(self):\n        self.assertTrue(shop.is_free(7000))\n        \
        self.assertFalse(shop.is_free(10))\n";
    let project = Project::with(&[("shop.py", "def is_free(cents):\n    return False\n")]);
    project.commit(
        "feat: ship large orders free",
        &[("shop.py", source), ("test_shop.py", test)],
    );
    let github = crate::ci_stand_in::GitHub::serve(&project.root);
    let job = crate::ci_job::Job::pull_request(&project, &github);
    job.ci(&["--prove", "--run=python3 -m unittest"]);
    // The README's example is from another project, so code, numbers and their verbs differ.
    let particulars = regex::Regex::new(r"`[^`]*`|\d+|s\b|\bwas\b|\bwere\b").unwrap();
    let summary = job.written("summary");
    let wording = particulars
        .replace_all(&summary.replace("```", ""), "")
        .into_owned();
    let readme = pages().pop().unwrap().1;
    let quoted = Vec::from_iter(readme.lines().filter_map(|line| line.strip_prefix("> ")));
    assert!(quoted.len() > 3);
    for line in quoted {
        assert!(
            wording.contains(&*particulars.replace_all(line, "")),
            "{line}\n{summary}"
        );
    }
}

#[test]
fn links_lead_to_pages_and_headings() {
    let anchor = |line: &str| {
        line.trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                Ok(text.clone())
            } else {
                std::fs::read_to_string(path.with_file_name(file))
            };
            let has_heading = |page: &String| {
                heading.is_empty()
                    || page
                        .lines()
                        .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.as_ref().is_ok_and(has_heading),
                "{}: {link}",
                path.display()
            );
        }
    }
}

/// The files of an example, before and after. Each starts with `--- PATH`.
fn versions_in(diff: &str) -> [Vec<(&str, String)>; 2] {
    ['+', '-'].map(|left_out| {
        let files = diff.split("\n--- ").skip(1).map(|file| {
            let (path, lines) = file.split_once('\n').unwrap();
            let kept = lines.lines().filter(|line| !line.starts_with(left_out));
            (path, kept.map(|line| format!("{}\n", &line[1..])).collect())
        });
        files
            .filter(|(_, text): &(_, String)| !text.is_empty())
            .collect()
    })
}

#[test]
fn each_rule_finds_its_own_example() {
    let workplace = crate::agent::workplace("");
    let mut pages = pages().into_iter();
    let (_, page) = pages.find(|(path, _)| path.ends_with("rules.md")).unwrap();
    for section in page.split("\n## ").skip(1) {
        let id = section.lines().next().unwrap();
        let block = section.split("```").nth(1).expect(id);
        let output = if let Some(command) = block.strip_prefix("sh\n") {
            workplace.banister(&["explain", command.trim()]).stdout
        } else if block.starts_with("diff\n") {
            let [before, after] = versions_in(block);
            let project = Project::empty();
            for (message, files) in [("chore: start", before), ("fix: mend it", after)] {
                let files = files.iter().map(|(path, text)| (*path, text.as_str()));
                project.commit(message, &Vec::from_iter(files));
            }
            project.banister(&["check", "--base", "HEAD^"]).stdout
        } else {
            continue;
        };
        assert!(output.contains(&format!("[{id}]")), "{id}: {output}");
    }
}
