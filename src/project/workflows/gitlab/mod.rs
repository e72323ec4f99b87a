//! GitLab's pipeline: `.gitlab-ci.yml`, the files of the repository that it includes, and its child pipelines.

mod assembly;
mod expression;
mod rules;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value;

use super::{Condition, Controls, Filter, Job, Matrix, Step, Trigger, Workflow};
use crate::base::documents::{PastLimit, entries, items, plain, strings};
use crate::base::text::has_part;
use crate::project::ReadFile;
use crate::project::selection::{Patterns, Syntax};
use assembly::{Assembler, Settings};
use rules::{Event, Situation, Start};

pub const FILE_NAME: &str = ".gitlab-ci.yml";
const MAX_JOBS: usize = 2000;
/// GitLab starts no deeper child pipeline.
const MAX_CHILD_DEPTH: usize = 2;
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "default", "include", "stages", "variables", "workflow", "image", "services", "cache",
    "before_script", "after_script",
];
const DEFAULT_STAGES: [&str; 3] = ["build", "test", "deploy"];
const SHIPPING_WORDS: &[&str] = &["deploy", "release", "publish"];

/// One version of the repository.
pub struct Files<'a> {
    pub read: ReadFile<'a>,
    /// All its paths. It may list more, which `read` then lacks.
    pub paths: Vec<&'a str>,
}

impl Files<'_> {
    /// A plain path is given back as it is.
    fn matching(&self, pattern: &str) -> Vec<String> {
        if !pattern.contains(['*', '?', '{']) {
            return vec![pattern.to_owned()];
        }
        // GitLab's `ci/**.yml` reaches into folders.
        let glob = Patterns::new("", [pattern.replace("**.", "**/*.")], Syntax::Glob);
        let paths = self.paths.iter().copied();
        (paths.filter(|path| glob.matches(path) == Some(true)))
            .map(String::from)
            .collect()
    }

    fn has_match(&self, pattern: &str) -> bool {
        let pattern = pattern.trim_start_matches('/');
        let is_folder = |path: &&str| pattern.ends_with('/') && path.starts_with(pattern);
        let is_file = |path: &String| self.paths.contains(&path.as_str());
        self.paths.iter().any(is_folder) || self.matching(pattern).iter().any(is_file)
    }
}

pub struct Pipeline {
    /// The files that make it up.
    pub sources: BTreeSet<String>,
    /// `None` if the repository has none.
    pub workflow: Option<Result<Workflow>>,
}

impl Pipeline {
    pub fn read(files: &Files) -> Self {
        let mut reader = Reader {
            assembler: Assembler::new(files),
            jobs: BTreeMap::new(),
        };
        let top = Parent {
            situations: Situation::all(),
            ..Parent::default()
        };
        let workflow = (files.read)(FILE_NAME).map(|_| {
            reader.add_pipeline(&FILE_NAME.into(), &top)?;
            Ok(Workflow {
                triggers: BTreeMap::from([("pull_request".to_owned(), Trigger::default())]),
                jobs: std::mem::take(&mut reader.jobs),
            })
        });
        Self {
            sources: reader.assembler.sources,
            workflow,
        }
    }
}

/// The job that starts a child pipeline.
#[derive(Default)]
struct Parent {
    /// Comes before the names of its jobs.
    prefix: String,
    situations: Vec<Situation>,
    /// The setting by which their failure does not count.
    tolerance: Option<&'static str>,
    depth: usize,
}

struct Reader<'a> {
    assembler: Assembler<'a>,
    jobs: BTreeMap<String, Job>,
}

impl Reader<'_> {
    fn add_pipeline(&mut self, includes: &Value, parent: &Parent) -> Result<()> {
        let Settings {
            document, unread, ..
        } = self.assembler.assemble(includes)?;
        // A name with a dot first is a template, which never runs.
        let jobs: Vec<(&String, &Value)> = entries(&document)
            .filter(|(id, it)| it.is_object() && !id.starts_with('.'))
            .filter(|(id, _)| !KEYWORDS.contains(&id.as_str()))
            .collect();
        if self.jobs.len() + jobs.len() > MAX_JOBS {
            return Err(PastLimit(format!("it has more than {MAX_JOBS} jobs")).into());
        }
        let workflow_rules = &document["workflow"]["rules"];
        let (files, scopes) = (self.assembler.files, [&document["variables"]]);
        let pipelines: Vec<(Situation, Start)> = (parent.situations.iter())
            .map(|at| (*at, rules::start(workflow_rules, at, &scopes, files)))
            .filter(|(_, start)| start.runs || workflow_rules.is_null())
            .collect();
        for (id, written) in &jobs {
            for inherited in ["variables", "default", "before_script"] {
                self.assembler.count(&document[inherited])?;
            }
            let mut job = self.job(&document, id, written, &pipelines, parent)?;
            if is_shipping(id, written) {
                let needs = waits_for(&document, &jobs, written).into_iter();
                job.needs = needs.map(|id| format!("{}{id}", parent.prefix)).collect();
            }
            self.jobs.insert(format!("{}{id}", parent.prefix), job);
        }
        if !unread.is_empty() {
            let job = Job {
                steps: unread.iter().map(|name| unread_step(name)).collect(),
                ..Job::default()
            };
            self.jobs.insert(format!("{}include", parent.prefix), job);
        }
        Ok(())
    }

    /// `pipelines` are the situations in which the pipeline exists at all.
    fn job(
        &mut self,
        document: &Value,
        id: &str,
        job: &Value,
        pipelines: &[(Situation, Start)],
        parent: &Parent,
    ) -> Result<Job> {
        let mut starts = Vec::new();
        for (at, pipeline) in pipelines {
            let scopes = [
                &document["variables"],
                pipeline
                    .rule
                    .map_or(&Value::Null, |rule| &rule["variables"]),
                &job["variables"],
            ];
            let mut start = if job["rules"].is_null() {
                let has_workflow_rules = !document["workflow"]["rules"].is_null();
                rules::start_by_only(job, at, &scopes, has_workflow_rules)
            } else {
                rules::start(&job["rules"], at, &scopes, self.assembler.files)
            };
            if start.paths == Filter::default() {
                start.paths = pipeline.paths.clone();
            }
            let when = start.rule.and_then(|rule| rule.get("when"));
            if start.runs && rules::is_automatic(when.unwrap_or(&job["when"])) {
                starts.push((*at, start, scopes));
            }
        }
        let is_after_merging = |at: &Situation| at.event == Event::PushToDefault;
        // The strictest of the pipelines that a change passes through.
        let strictest = starts.iter().min_by_key(|(at, start, _)| {
            let is_filtered = start.paths != Filter::default();
            (is_after_merging(at), may_fail(job, start), is_filtered)
        });
        let tolerance = (strictest.filter(|(_, start, _)| may_fail(job, start)))
            .map(|_| "allow_failure")
            .or(parent.tolerance);

        if !job["trigger"]["include"].is_null() && parent.depth < MAX_CHILD_DEPTH {
            let as_child = |(at, ..): &(Situation, Start, _)| {
                let mut at = *at;
                at.is_child = true;
                at
            };
            let is_awaited = !job["trigger"]["strategy"].is_null();
            let child = Parent {
                prefix: format!("{}{id}/", parent.prefix),
                situations: starts.iter().map(as_child).collect(),
                tolerance: tolerance.or((!is_awaited).then_some("trigger")),
                depth: parent.depth + 1,
            };
            self.add_pipeline(&job["trigger"]["include"], &child)?;
        }

        let mut scopes = vec![&document["variables"], &job["variables"]];
        if let Some((_, start, own)) = strictest {
            scopes = own.to_vec();
            scopes.extend(start.rule.map(|rule| &rule["variables"]));
        }
        let runs_if = match strictest {
            Some(_) => Condition::settled("", String::new(), true),
            None if pipelines.is_empty() && parent.depth == 0 => {
                Condition::settled("workflow", "rules".to_owned(), false)
            }
            None => held_back_by(job),
        };
        Ok(Job {
            controls: Controls {
                runs_if: Some(runs_if),
                may_fail_if: tolerance.map(|key| Condition::settled(key, String::new(), true)),
            },
            skips_pull_requests: strictest.is_none_or(|(at, ..)| is_after_merging(at)),
            paths: strictest.map(|(_, start, _)| start.paths.clone()),
            matrix: matrix(&job["parallel"]["matrix"]),
            steps: self.steps(document, id, job, &scopes)?,
            ..Job::default()
        })
    }

    /// `after_script` is left out, because its failure does not count.
    fn steps(
        &mut self,
        document: &Value,
        id: &str,
        job: &Value,
        scopes: &[&Value],
    ) -> Result<Vec<Step>> {
        let run = items(&job["run"]).iter();
        let mut script = strings(&job["script"]);
        script.extend(run.flat_map(|step| strings(&step["script"])));
        if script.is_empty() {
            let is_from_elsewhere = job.get("script").is_none() && job["trigger"].is_null();
            return Ok(Vec::from_iter(is_from_elsewhere.then(|| unread_step(id))));
        }
        let defaults = [&document["default"], document];
        let holders = std::iter::once(job)
            .chain((defaults.into_iter()).filter(|_| job["inherit"]["default"] != false));
        let before = holders.filter_map(|it| it.get("before_script")).next();
        script.splice(..0, before.map(strings).unwrap_or_default());
        let env: BTreeMap<String, String> = (scopes.iter().flat_map(|scope| entries(scope)))
            .map(|(name, value)| (name.clone(), variable_text(value)))
            .collect();
        let script = self.with_variables(&script.join("\n"), &env)?;
        Ok(vec![Step {
            env,
            shell: "bash -eo pipefail".to_owned(),
            script,
            ..Step::default()
        }])
    }

    /// Templates often take a whole command, or its options, from a variable.
    fn with_variables(&mut self, script: &str, env: &BTreeMap<String, String>) -> Result<String> {
        let mut pieces = script.split('$');
        let mut done = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_end = |c: char| !c.is_ascii_alphanumeric() && c != '_';
            let (name, rest) = match piece.strip_prefix('{') {
                Some(braced) => braced.split_once('}').unwrap_or_default(),
                None => piece.split_at(piece.find(is_end).unwrap_or(piece.len())),
            };
            // The shell takes these literally in a variable, but would not in the script.
            let is_plain = |value: &&String| !value.contains(|c| "\n\"'`\\#;&|<>()".contains(c));
            match env.get(name).filter(is_plain) {
                Some(value) => {
                    self.assembler.count(&value.as_str().into())?;
                    done = done + value + rest;
                }
                None => done = done + "$" + piece,
            }
        }
        Ok(done)
    }
}

fn variable_text(value: &Value) -> String {
    plain(value.get("value").unwrap_or(value))
}

/// A runner that finds a failure exits with 1.
fn may_fail(job: &Value, start: &Start) -> bool {
    let of_rule = start.rule.and_then(|rule| rule.get("allow_failure"));
    let setting = of_rule.unwrap_or(&job["allow_failure"]);
    *setting == true || items(&setting["exit_codes"]).iter().any(|code| *code == 1)
}

/// The setting that keeps a job from ever starting by itself.
fn held_back_by(job: &Value) -> Condition {
    let key = ["rules", "only", "except"]
        .into_iter()
        .find(|key| !job[key].is_null() && rules::is_automatic(&job["when"]));
    match (key, job.get("when")) {
        (Some(key), _) => Condition::settled(key, job[key].to_string().replace('"', ""), false),
        (None, Some(when)) => Condition::settled("when", plain(when), false),
        (None, None) => Condition::settled("workflow", "rules".to_owned(), false),
    }
}

/// Jobs that another repository defines are known by their name alone.
fn unread_step(name: &str) -> Step {
    Step {
        uses: Some(name.to_owned()),
        is_unread: true,
        ..Step::default()
    }
}

fn matrix(legs: &Value) -> Matrix {
    let mut matrix = Matrix::default();
    for (key, values) in items(legs).iter().flat_map(entries) {
        let known = matrix.values.entry(key.clone()).or_default();
        known.extend(strings(values));
    }
    matrix
}

fn is_shipping(id: &str, job: &Value) -> bool {
    let is_named = |name: &str| has_part(name, SHIPPING_WORDS);
    !job["environment"].is_null()
        || !job["release"].is_null()
        || is_named(id)
        || is_named(&plain(&job["stage"]))
}

/// All jobs that must pass first: those in `needs`, or without that, those of the earlier stages.
/// For other jobs than shipping ones, the order is a matter of speed.
fn waits_for<'a>(document: &Value, jobs: &[(&'a String, &Value)], job: &Value) -> Vec<&'a String> {
    let mut stages = strings(&document["stages"]);
    if stages.is_empty() {
        stages.extend(DEFAULT_STAGES.map(String::from));
    }
    let stage = |job: &Value| match job["stage"].as_str().unwrap_or("test") {
        ".pre" => 0,
        name => (stages.iter().position(|it| it == name)).unwrap_or(stages.len()) + 1,
    };
    let (mut named, mut pending, mut first_open_stage) = (BTreeSet::new(), vec![job], 0);
    while let Some(next) = pending.pop() {
        let Some(needs) = next.get("needs") else {
            first_open_stage = first_open_stage.max(stage(next));
            continue;
        };
        let names = items(needs)
            .iter()
            .map(|it| plain(it.get("job").unwrap_or(it)));
        let new = names.filter(|name| named.insert(name.clone()));
        pending.extend(new.filter_map(|name| document.get(name)));
    }
    (jobs.iter())
        .filter(|(id, it)| named.contains(*id) || stage(it) < first_open_stage)
        .filter(|(id, it)| !is_shipping(id, it))
        .map(|(id, _)| *id)
        .collect()
}
