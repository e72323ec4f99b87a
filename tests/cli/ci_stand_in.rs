//! A loopback GitHub Enterprise server for one pull request, as strict as GitHub is known to be.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

pub const TOKEN: &str = "token-of-the-job";
pub const BOT: &str = "github-actions[bot]";
const MAX_BODY: usize = 65_536;

pub struct GitHub {
    server: MockServer,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// The repository that it serves, with the pull request from `feature` to `main`.
    root: PathBuf,
    /// Whose token it is.
    pub login: String,
    pub read_only: bool,
    pub inline: Vec<Value>,
    pub conversation: Vec<Value>,
    /// Lists by their path under the repository, such as `pulls/7/reviews`. Any other is empty.
    pub lists: HashMap<String, Vec<Value>>,
    /// The heads of pull requests other than the one from `feature`.
    pub heads: HashMap<String, String>,
    /// Each API request as `METHOD path`, the path being under the repository.
    pub requests: Vec<String>,
    /// How often git has asked for objects.
    pub fetches: usize,
    /// Each replaces the answer to the next request that it names.
    pub faults: Vec<Fault>,
    last_id: u64,
}

pub struct Fault {
    pub request: &'static str,
    pub answer: ResponseTemplate,
    /// The request takes effect all the same, as when a gateway times out.
    pub takes_effect: bool,
}

impl GitHub {
    pub fn serve(root: &Path) -> Self {
        let state = Arc::new(Mutex::new(State {
            root: root.to_owned(),
            login: BOT.to_owned(),
            ..State::default()
        }));
        let shared = state.clone();
        let server = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(async {
                let server = MockServer::builder().start().await;
                let respond = move |request: &Request| shared.lock().unwrap().receive(request);
                Mock::given(matchers::any())
                    .respond_with(respond)
                    .mount(&server)
                    .await;
                server
            });
        Self { server, state }
    }

    pub fn url(&self) -> String {
        self.server.uri()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The requests that could change something, since the last call.
    pub fn take_writes(&self) -> Vec<String> {
        let requests = std::mem::take(&mut self.state().requests);
        requests
            .into_iter()
            .filter(|request| !request.starts_with("GET") && !request.ends_with("graphql"))
            .collect()
    }

    /// Each inline comment's `path:line`.
    pub fn places(&self) -> Vec<String> {
        let place =
            |comment: &Value| format!("{}:{}", comment["path"].as_str().unwrap(), comment["line"]);
        self.state().inline.iter().map(place).collect()
    }

    /// The only comment of the conversation.
    pub fn summary(&self) -> String {
        let comments = self.state().conversation.clone();
        assert_eq!(comments.len(), 1, "{comments:?}");
        comments[0]["body"].as_str().unwrap().to_owned()
    }
}

pub fn refusal(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"message": message}))
}

fn success(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(body)
}

fn is_body(body: &Value) -> bool {
    body.as_str()
        .is_some_and(|text| (1..=MAX_BODY).contains(&text.chars().count()))
}

fn has_keys(object: &Value, keys: &[&str]) -> bool {
    object.as_object().is_some_and(|object| {
        object.len() == keys.len() && keys.iter().all(|key| object.contains_key(*key))
    })
}

fn headers<'a>(request: &'a Request, name: &str) -> Vec<&'a str> {
    request
        .headers
        .get_all(name)
        .iter()
        .map(|value| value.to_str().unwrap())
        .collect()
}

impl State {
    /// A comment with a fresh id.
    pub fn comment(&mut self, login: &str, mut fields: Value) -> Value {
        self.last_id += 1;
        (fields["id"], fields["user"]) = (json!(self.last_id), json!({"login": login}));
        fields
    }

    fn receive(&mut self, request: &Request) -> ResponseTemplate {
        let path = request.url.path();
        if let Some(path) = path.strip_prefix("/acme/app") {
            let asks_for_refs = request.body.windows(7).any(|word| word == b"ls-refs");
            self.fetches += usize::from(request.method == "POST" && !asks_for_refs);
            return self.serve_git(path, request);
        }
        if headers(request, "authorization") != [format!("Bearer {TOKEN}")]
            || headers(request, "user-agent").is_empty()
        {
            return refusal(401, "Bad credentials");
        }
        if headers(request, "x-github-api-version") != ["2022-11-28"] {
            return refusal(400, "Not the version that this stand-in describes");
        }
        let path = path.strip_prefix("/api/v3/repos/acme/app/").unwrap_or(path);
        let name = format!("{} {path}", request.method);
        let fault = self
            .faults
            .iter()
            .position(|fault| fault.request == name)
            .map(|index| self.faults.remove(index));
        self.requests.push(name);
        let Some(fault) = fault else {
            return self.answer(path, request);
        };
        if fault.takes_effect {
            self.answer(path, request);
        }
        fault.answer
    }

    fn answer(&mut self, path: &str, request: &Request) -> ResponseTemplate {
        let sent: Value = request.body_json().unwrap_or_default();
        let forbidden = || refusal(403, "Resource not accessible by integration");
        match (
            request.method.as_str(),
            &path.split('/').collect::<Vec<_>>()[..],
        ) {
            ("GET", ["", "api", "v3", "user"]) if self.login.ends_with("[bot]") => forbidden(),
            ("GET", ["", "api", "v3", "user"]) => success(200, json!({"login": self.login})),
            ("POST", ["", "api", "graphql"]) => {
                success(200, json!({"data": {"viewer": {"login": self.login}}}))
            }
            ("GET", ["pulls", "7"]) => success(200, self.pull_request()),
            ("GET", ["pulls"]) => {
                let is_ours = request
                    .url
                    .query_pairs()
                    .any(|(key, value)| key == "head" && value == "acme:feature");
                success(
                    200,
                    is_ours.then(|| self.pull_request()).into_iter().collect(),
                )
            }
            ("GET", ["pulls", number]) if self.heads.contains_key(*number) => {
                success(200, json!({"head": {"sha": self.heads[*number]}}))
            }
            (
                "GET",
                ["pulls", _, "reviews"]
                | ["issues", _, "events"]
                | ["activity"]
                | ["commits", _, "pulls"]
                | ["git", "matching-refs", ..],
            ) => page(self.lists.get(path).map_or(&[], Vec::as_slice), request),
            // Each user is named for their access.
            (
                "GET",
                [
                    "collaborators",
                    login @ ("admin" | "write" | "read" | "none"),
                    "permission",
                ],
            ) => success(200, json!({"permission": login})),
            ("GET", ["collaborators", login, "permission"]) if login.starts_with("app") => {
                success(200, json!({"permission": "write"}))
            }
            ("GET", ["pulls", "7", "comments"]) => page(&self.inline, request),
            ("GET", ["issues", "7", "comments"]) => page(&self.conversation, request),
            ("POST" | "PATCH" | "DELETE", _) if self.read_only => forbidden(),
            ("POST" | "PATCH", _) if !is_body(&sent["body"]) => {
                refusal(422, "Body is missing or too long")
            }
            ("POST", ["pulls", "7", "reviews"]) => self.review(&sent),
            ("POST", ["issues", "7", "comments"]) => {
                let comment = self.comment(&self.login.clone(), sent);
                self.conversation.push(comment.clone());
                success(201, comment)
            }
            (method @ ("PATCH" | "DELETE"), [kind, "comments", id]) => {
                let list = if *kind == "pulls" {
                    &mut self.inline
                } else {
                    &mut self.conversation
                };
                let Some(index) = list
                    .iter()
                    .position(|comment| comment["id"].as_u64() == id.parse().ok())
                else {
                    return refusal(404, "Not Found");
                };
                if method == "DELETE" {
                    list.remove(index);
                    return ResponseTemplate::new(204);
                }
                list[index]["body"] = sent["body"].clone();
                success(200, list[index].clone())
            }
            _ => refusal(404, "Not Found"),
        }
    }

    /// One bad comment refuses the whole review.
    fn review(&mut self, review: &Value) -> ResponseTemplate {
        let shown = self.lines_in_diff();
        let is_valid = |comment: &Value| {
            has_keys(comment, &["path", "line", "side", "body"])
                && comment["side"] == "RIGHT"
                && is_body(&comment["body"])
                && shown.contains(&(
                    comment["path"].as_str().unwrap().to_owned(),
                    comment["line"].as_u64().unwrap(),
                ))
        };
        let comments = review["comments"].as_array().unwrap();
        let is_submitted = review["event"] == "COMMENT" && review["commit_id"] == self.head();
        if !has_keys(review, &["commit_id", "event", "body", "comments"])
            || !is_submitted
            || !comments.iter().all(is_valid)
        {
            return success(
                422,
                json!({"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}),
            );
        }
        for fields in comments {
            let comment = self.comment(&self.login.clone(), fields.clone());
            self.inline.push(comment);
        }
        success(200, json!({"id": 1}))
    }

    /// Counts the patch's lines one by one, where Banister reads the lengths in its headers.
    fn lines_in_diff(&self) -> HashSet<(String, u64)> {
        let (mut shown, mut path, mut number) = (HashSet::new(), String::new(), 0);
        for line in self
            .git(&["-c", "core.quotePath=false", "diff", "main...feature"])
            .lines()
        {
            if let Some(name) = line.strip_prefix("+++ b/") {
                name.trim_end_matches('\t').clone_into(&mut path);
            } else if line.starts_with("@@") {
                number = line
                    .split('+')
                    .nth(1)
                    .unwrap()
                    .split([',', ' '])
                    .next()
                    .unwrap()
                    .parse()
                    .unwrap();
            } else if line.starts_with(['+', ' ']) {
                shown.insert((path.clone(), number));
                number += 1;
            }
        }
        shown
    }

    fn pull_request(&self) -> Value {
        let head = json!({"sha": self.head(), "ref": "feature", "repo": {"full_name": "acme/app"}});
        json!({"number": 7, "head": head, "base": {"ref": "main"}, "user": {"login": "dev"}})
    }

    fn head(&self) -> String {
        self.git(&["rev-parse", "feature"]).trim().to_owned()
    }

    fn git_command(&self) -> Command {
        let mut command = Command::new("git");
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap());
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    fn git(&self, args: &[&str]) -> String {
        String::from_utf8(self.git_command().args(args).output().unwrap().stdout).unwrap()
    }

    /// A private repository: it takes exactly one credential.
    fn serve_git(&self, path: &str, request: &Request) -> ResponseTemplate {
        if headers(request, "authorization") != [basic_credential()] {
            return refusal(401, "Bad credentials");
        }
        let body = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(body.path(), &request.body).unwrap();
        let mut backend = self.git_command();
        backend
            .arg("http-backend")
            .stdin(Stdio::from(body.reopen().unwrap()))
            .envs([
                ("GIT_PROJECT_ROOT", self.root.to_str().unwrap()),
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("PATH_INFO", &format!("/.git{path}")),
                ("REQUEST_METHOD", request.method.as_str()),
                ("QUERY_STRING", request.url.query().unwrap_or_default()),
                ("CONTENT_TYPE", &headers(request, "content-type").concat()),
                (
                    "HTTP_CONTENT_ENCODING",
                    &headers(request, "content-encoding").concat(),
                ),
                ("GIT_PROTOCOL", &headers(request, "git-protocol").concat()),
            ]);
        let printed = backend.output().unwrap().stdout;
        let start = printed
            .windows(4)
            .position(|bytes| bytes == b"\r\n\r\n")
            .unwrap()
            + 4;
        let kind = if request.method == "GET" {
            "advertisement"
        } else {
            "result"
        };
        ResponseTemplate::new(200).set_body_raw(
            &printed[start..],
            &format!("application/x-git-upload-pack-{kind}"),
        )
    }
}

pub fn basic_credential() -> String {
    format!(
        "basic {}",
        base64::engine::general_purpose::STANDARD.encode(format!("x-access-token:{TOKEN}"))
    )
}

fn page(items: &[Value], request: &Request) -> ResponseTemplate {
    let parameter = |name: &str| {
        request
            .url
            .query_pairs()
            .find(|(key, _)| key == name)?
            .1
            .parse::<usize>()
            .ok()
    };
    let (size, number) = (
        parameter("per_page").unwrap_or(30).min(100),
        parameter("page").unwrap_or(1),
    );
    let answer = success(
        200,
        items
            .iter()
            .skip((number - 1) * size)
            .take(size)
            .cloned()
            .collect(),
    );
    if items.len() <= number * size {
        return answer;
    }
    answer.insert_header(
        "link",
        format!(
            "<{}?per_page={size}&page={}>; rel=\"next\"",
            request.url.path(),
            number + 1
        ),
    )
}
