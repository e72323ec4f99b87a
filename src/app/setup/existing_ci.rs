//! What the project's own workflows do to get its tests ready to run.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::layout;
use super::stack::{Ecosystem, Files, Project};
use crate::base::documents::{self, entries, items, plain};
use crate::base::paths;
use crate::base::text::has_part;
use crate::project::workflows::{Job, Matrix, Step, Workflow, is_workflow};
use crate::secrets::Scanner;

const COMPOSE_FILES: [&str; 4] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
];
const INSTALL_WORDS: &[&str] = &["install", "add", "sync"];
/// Words in the names of actions that put a tool in place.
const SET_UP_ACTIONS: &[&str] = &["setup", "toolchain", "install"];
/// Words of commands that check something, and so prepare nothing.
#[rustfmt::skip]
const CHECK_WORDS: &[&str] = &[
    "lint", "eslint", "prettier", "biome", "fmt", "gofmt", "format", "clippy", "vet", "typecheck",
    "mypy", "ruff", "flake8", "audit", "check", "test",
];
const COPIED_KEYS: &[&str] = &["name", "uses", "with", "run", "shell", "env"];
const CHECKOUT_INPUTS: &[&str] = &["submodules", "lfs", "fetch-depth"];

/// The start of a job that runs a project's tests.
#[derive(Default)]
pub struct Preparation {
    /// The workflow's path.
    pub origin: String,
    /// Each as an item of a YAML list.
    pub steps: Vec<String>,
    /// The text of the steps, and of the repository's own actions that they call.
    pub text: String,
    pub checkout_inputs: Map<String, Value>,
    pub env: Map<String, Value>,
    pub services: Vec<String>,
    /// Steps that need secrets or the results of other steps.
    pub left_out: usize,
}

pub fn preparation(project: &Project, files: &Files) -> Option<Preparation> {
    let mut found = Vec::new();
    for path in files
        .below(".github/workflows")
        .filter(|path| is_workflow(path))
    {
        let text = files.text("", path);
        let (Ok(workflow), Ok(document)) = (Workflow::parse(&text), documents::yaml(&text)) else {
            continue;
        };
        for (id, job) in workflow
            .jobs
            .iter()
            .filter(|_| workflow.guards_pull_requests())
        {
            let written = &document["jobs"][id];
            let test = job.steps.iter().position(|step| runs_tests(step, project));
            if let Some(test) = test.filter(|_| runs_on_plain_linux(written)) {
                let source = JobSource {
                    text: &text,
                    workflow: &document,
                    written,
                    job,
                };
                let is_side_job = !has_part(id, &["test", "tests", "unit", "ci", "build"]);
                let preparation = Preparation {
                    origin: path.to_owned(),
                    ..source.before(test, files)
                };
                found.push((is_side_job, preparation));
            }
        }
    }
    let best = found
        .into_iter()
        .min_by_key(|(is_side_job, _)| *is_side_job);
    best.map(|(_, preparation)| preparation)
}

/// The services that Docker Compose starts from ready images, such as a database.
pub fn compose_services(files: &Files) -> Vec<String> {
    let mut names = Vec::new();
    for file in COMPOSE_FILES {
        let settings = documents::yaml(&files.text("", file)).unwrap_or_default();
        let services = entries(&settings["services"]).filter(|(_, it)| it["build"].is_null());
        names.extend(services.map(|(name, service)| service_name(name, service)));
    }
    names
}

fn service_name(name: &str, service: &Value) -> String {
    match service["image"].as_str() {
        Some(image) if !image.starts_with(name) => format!("{name} ({image})"),
        _ => name.to_owned(),
    }
}

fn runs_on_plain_linux(job: &Value) -> bool {
    job["container"].is_null() && !has_part(&job["runs-on"].to_string(), &["windows", "macos"])
}

fn runs_tests(step: &Step, project: &Project) -> bool {
    let (programs, verbs): (&[&str], &[&str]) = match project.ecosystem {
        Ecosystem::Rust => (&["cargo"], &["test", "nextest"]),
        Ecosystem::Go => (&["go", "gotestsum"], &["test", "gotestsum"]),
        Ecosystem::Node => (
            &["npm", "npx", "pnpm", "yarn", "bun"],
            &["test", "vitest", "jest", "mocha", "coverage"],
        ),
        Ecosystem::Python => (
            &["pytest", "tox", "nox", "unittest"],
            &["pytest", "tox", "nox", "unittest"],
        ),
        Ecosystem::Jvm => (
            &["mvn", "mvnw", "gradle", "gradlew"],
            &["test", "verify", "check", "build"],
        ),
    };
    let folder = paths::resolve("", &step.folder);
    let commands = step.script.split(['\n', ';', '&']);
    let mut commands = commands.filter(|command| !has_part(command, INSTALL_WORDS));
    (folder.is_empty() || folder == project.dir)
        && commands.any(|command| {
            has_part(command, programs) && has_part(command, verbs)
                || has_part(command, &["make", "just"]) && has_part(command, &["test"])
        })
}

/// One job, both as a model and as it is written, since a copy needs the versions that the model drops.
struct JobSource<'a> {
    text: &'a str,
    workflow: &'a Value,
    written: &'a Value,
    job: &'a Job,
}

impl JobSource<'_> {
    /// The set-up in the steps before the one with this index.
    fn before(&self, test: usize, files: &Files) -> Preparation {
        let written_steps = items(&self.written["steps"]);
        let services = entries(&self.written["services"]);
        let mut preparation = Preparation {
            services: services.map(|(name, it)| service_name(name, it)).collect(),
            ..Preparation::default()
        };
        for scope in [self.workflow, self.written]
            .into_iter()
            .chain(written_steps.get(test))
        {
            let variables = entries(&scope["env"]);
            preparation.env.extend(
                variables.filter_map(|(name, value)| Some((name.clone(), self.resolved(value)?))),
            );
        }
        for (step, written) in self.job.steps.iter().zip(written_steps).take(test) {
            if step.uses.as_deref() == Some("actions/checkout") {
                let inputs = entries(&written["with"])
                    .filter(|(key, _)| CHECKOUT_INPUTS.contains(&key.as_str()));
                preparation
                    .checkout_inputs
                    .extend(inputs.map(|(key, value)| (key.clone(), value.clone())));
            } else if is_set_up(step) {
                match self.copy(step, written) {
                    Some(copy) => preparation.steps.push(copy),
                    None => preparation.left_out += 1,
                }
                if let Some(folder) = step.uses.as_deref().and_then(|it| it.strip_prefix("./")) {
                    preparation.text += &files.text(folder, "action.yml");
                    preparation.text += &files.text(folder, "action.yaml");
                }
            }
        }
        preparation.text += &preparation.steps.concat();
        preparation
    }

    fn copy(&self, step: &Step, written: &Value) -> Option<String> {
        let mut copy = Map::new();
        for (key, value) in entries(written).filter(|(key, _)| COPIED_KEYS.contains(&key.as_str()))
        {
            copy.insert(key.clone(), self.resolved(value)?);
        }
        if step.uses.is_none() && !step.folder.is_empty() {
            copy.insert("working-directory".to_owned(), step.folder.as_str().into());
        }
        let yaml = layout::yaml(&Value::Array(vec![copy.into()]));
        // A pinned action has its version in a comment, which update bots rewrite.
        let uses = format!("uses: {}", plain(&written["uses"]));
        let comment = self
            .text
            .lines()
            .find_map(|line| line.split_once(&uses)?.1.trim().strip_prefix('#'));
        Some(match comment {
            Some(comment) => {
                yaml.replacen(&format!("{uses}\n"), &format!("{uses} #{comment}\n"), 1)
            }
            None => yaml,
        })
    }

    /// The value for one leg of the matrix. `None` if it needs anything else, or holds a credential.
    fn resolved(&self, value: &Value) -> Option<Value> {
        if value.is_object() {
            let inner = entries(value).map(|(key, it)| Some((key.clone(), self.resolved(it)?)));
            return inner.collect::<Option<Map<_, _>>>().map(Value::Object);
        }
        let Some(text) = value.as_str() else {
            return Some(value.clone());
        };
        let mut pieces = text.split("${{");
        let mut done = pieces.next()?.to_owned();
        for piece in pieces {
            let (expression, rest) = piece.split_once("}}")?;
            done += &self.evaluated(expression.trim())?;
            done += rest;
        }
        (*Scanner::default().redact(&done) == *done).then(|| done.into())
    }

    fn evaluated(&self, expression: &str) -> Option<String> {
        match expression.split_once('.')? {
            ("matrix", key) => usual_leg(&self.job.matrix, key).map(String::from),
            ("env", name) => [self.written, self.workflow]
                .iter()
                .find_map(|scope| scope["env"].get(name))
                .map(plain)
                .filter(|value| !value.contains("${{")),
            ("github" | "runner", _) | ("secrets", "GITHUB_TOKEN") => {
                Some(format!("${{{{ {expression} }}}}"))
            }
            _ => None,
        }
    }
}

/// Whether the step prepares something, and does so on Linux in every run.
fn is_set_up(step: &Step) -> bool {
    let is_run = step.controls.runs_if.as_ref().is_none_or(|condition| {
        let text = &condition.text;
        let is_for_linux = has_part(text, &["linux", "ubuntu"]) && !text.contains('!');
        // The copy has no cache that could make an install needless.
        is_for_linux || text.contains("cache-hit !=") || condition.holds() == Some(true)
    });
    is_run
        && match &step.uses {
            Some(action) => action.starts_with("./") || has_part(action, SET_UP_ACTIONS),
            None => step
                .script
                .lines()
                .all(|line| has_part(line, INSTALL_WORDS) || !has_part(line, CHECK_WORDS)),
        }
}

/// Linux, the stable toolchain, or else the newest version.
fn usual_leg<'a>(matrix: &'a Matrix, key: &str) -> Option<&'a str> {
    let values: &BTreeSet<String> = matrix.values.get(key)?;
    let version = |value: &str| {
        value
            .trim_end_matches(".x")
            .split('.')
            .map(str::parse)
            .collect::<Result<Vec<u32>, _>>()
            .ok()
    };
    let usual = values.iter().find(|value| {
        *value == "stable" || value.starts_with("ubuntu") || value.starts_with("lts")
    });
    usual
        .or_else(|| values.iter().max_by_key(|value| version(value)))
        .map(String::as_str)
}
