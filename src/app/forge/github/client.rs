//! GitHub's API behind blocking calls: the only async code. It repeats what is safe to repeat.

use std::fmt;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, bail};
use http::{HeaderMap, Method, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::event::User;
use super::runner::variable;
use super::transport::{Transport, connect};
use crate::secrets::Scanner;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// For all requests together, waits included.
const DEADLINE: Duration = Duration::from_secs(180);
const ATTEMPTS: u32 = 3;
const MAX_PAGES: usize = 100;

pub struct Client {
    runtime: Runtime,
    api: String,
    transport: Transport,
    token: String,
    /// Such as `/repos/owner/name`.
    repository: String,
    deadline: Instant,
}

/// GitHub answered with an error.
#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    message: String,
    /// How long to wait, if the cause is a rate limit.
    wait: Option<Duration>,
}

struct Answer {
    body: String,
    has_next_page: bool,
}

impl Client {
    pub fn from_environment() -> Result<Self> {
        let token = variable("GITHUB_TOKEN").context("GITHUB_TOKEN is not set")?;
        let token = token.trim().to_owned();
        http::HeaderValue::from_str(&token).context("GITHUB_TOKEN is not a token")?;
        let repository = variable("GITHUB_REPOSITORY").context("GITHUB_REPOSITORY is not set")?;
        let api = variable("GITHUB_API_URL")
            .as_deref()
            .unwrap_or("https://api.github.com")
            .trim_end_matches('/')
            .to_owned();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        Ok(Self {
            transport: connect(&runtime, &api, &token)?,
            runtime,
            api,
            token,
            repository: format!("/repos/{repository}"),
            deadline: Instant::now() + DEADLINE,
        })
    }

    /// Reads a path under the repository, such as `pulls/7`.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.call(&Method::GET, path, None)?.parse()
    }

    /// Reads a path under another repository, such as a fork.
    pub fn get_from<T: DeserializeOwned>(&self, repository: &str, path: &str) -> Result<T> {
        let route = format!("/repos/{repository}/{path}");
        self.send(&self.transport, &Method::GET, &route, None)?
            .parse()
    }

    /// Every page of a list. Part of a list is an error, since what is not seen would be posted again.
    pub fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for page in 1..=MAX_PAGES {
            let answer = self.call(
                &Method::GET,
                &format!("{path}?per_page=100&page={page}"),
                None,
            )?;
            items.extend(answer.parse::<Vec<T>>()?);
            if !answer.has_next_page {
                return Ok(items);
            }
        }
        bail!("{path} has more than {MAX_PAGES} pages")
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<()> {
        self.call(&Method::POST, path, Some(body)).map(drop)
    }

    pub fn patch(&self, path: &str, body: &Value) -> Result<()> {
        self.call(&Method::PATCH, path, Some(body)).map(drop)
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        Refusal::unless_absent(self.call(&Method::DELETE, path, None).map(drop))
    }

    /// Whose token this is. `/user` answers only for a person's, GraphQL also for an App's.
    pub fn login(&self) -> Option<String> {
        self.person_login().or_else(|| self.app_login())
    }

    fn person_login(&self) -> Option<String> {
        let answer = self
            .send(&self.transport, &Method::GET, "/user", None)
            .ok()?;
        Some(answer.parse::<User>().ok()?.login)
    }

    fn app_login(&self) -> Option<String> {
        // Enterprise Server has GraphQL beside `/api/v3`, not under it.
        let root = connect(&self.runtime, self.api.trim_end_matches("/v3"), &self.token).ok()?;
        let query = json!({"query": "{viewer{login}}"});
        let answer = self
            .send(&root, &Method::POST, "/graphql", Some(&query))
            .ok()?;
        let answer: Value = answer.parse().ok()?;
        Some(answer["data"]["viewer"]["login"].as_str()?.to_owned())
    }

    fn call(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Answer> {
        self.send(
            &self.transport,
            method,
            &format!("{}/{path}", self.repository),
            body,
        )
    }

    /// A POST is repeated only after a rate limit: after any other failure it may have taken effect.
    fn send(
        &self,
        transport: &Transport,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Answer> {
        let mut attempt = 1;
        loop {
            let error = match self.send_once(transport, method, route, body) {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let wait = match Refusal::of(&error) {
                Some(Refusal {
                    wait: Some(wait), ..
                }) => Some(*wait),
                Some(refusal) if !refusal.status.is_server_error() => None,
                _ => (method != Method::POST).then(|| Duration::from_millis(500) * attempt),
            };
            match wait.filter(|wait| attempt < ATTEMPTS && *wait < self.time_left()) {
                Some(wait) => std::thread::sleep(wait),
                None => return Err(error),
            }
            attempt += 1;
        }
    }

    fn send_once(
        &self,
        transport: &Transport,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Answer> {
        let exchange = async {
            let mut request = transport.request(method.clone(), route);
            if let Some(body) = body {
                request = request.json(body);
            }
            let response = request.send().await?;
            let (status, headers) = (response.status(), response.headers().clone());
            Ok::<_, reqwest::Error>((status, headers, response.text().await?))
        };
        let limit = REQUEST_TIMEOUT.min(self.time_left());
        anyhow::ensure!(
            !limit.is_zero(),
            "GitHub took more than {} s in all",
            DEADLINE.as_secs()
        );
        let (status, headers, body) = self
            .runtime
            .block_on(async { tokio::time::timeout(limit, exchange).await })
            .map_err(|_| anyhow!("{} did not answer in time", self.api))?
            .map_err(|error| {
                anyhow!(
                    "cannot reach {}: {}",
                    self.api,
                    anyhow::Error::new(error).root_cause()
                )
            })?;
        if !status.is_success() {
            return Err(Refusal::new(status, &headers, &body).into());
        }
        let has_next_page =
            header(&headers, "link").is_some_and(|links| links.contains(r#"rel="next""#));
        Ok(Answer {
            body,
            has_next_page,
        })
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

/// Text as one value of a path or a query.
pub fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

impl Answer {
    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        anyhow::ensure!(
            !self.body.trim_start().starts_with('<'),
            "the answer is a web page, such as a login page; check GITHUB_API_URL and the proxy"
        );
        serde_json::from_str(&self.body).context("GitHub's answer is not what its API describes")
    }
}

impl Refusal {
    fn new(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let details = body
            .get("errors")
            .map(|errors| format!(" {errors}"))
            .unwrap_or_default();
        let message = format!("{}{details}", body["message"].as_str().unwrap_or_default());
        let message = String::from(Scanner::default().redact(&message).shorten(300));
        let number = |name: &str| header(headers, name)?.parse::<u64>().ok();
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let until_reset = || {
            let reset = number("x-ratelimit-reset")
                .filter(|_| number("x-ratelimit-remaining") == Some(0))?;
            Some(reset.saturating_sub(now).saturating_add(1))
        };
        let is_limit = status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit");
        let wait = number("retry-after")
            .or_else(until_reset)
            .or(is_limit.then_some(60));
        let may_be_limit = matches!(
            status,
            StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS
        );
        Self {
            status,
            message,
            wait: wait.filter(|_| may_be_limit).map(Duration::from_secs),
        }
    }

    pub fn of(error: &anyhow::Error) -> Option<&Self> {
        error.downcast_ref()
    }

    /// Takes "not found" for an empty answer.
    pub fn unless_absent<T: Default>(result: Result<T>) -> Result<T> {
        match result {
            Err(error)
                if Self::of(&error)
                    .is_some_and(|refusal| refusal.status == StatusCode::NOT_FOUND) =>
            {
                Ok(T::default())
            }
            other => other,
        }
    }

    /// Whether the token may lack a permission.
    pub fn is_denial(&self) -> bool {
        self.wait.is_none() && matches!(self.status, StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
    }

    /// Whether further writes would be refused as well.
    pub fn is_lasting(&self) -> bool {
        matches!(self.status.as_u16(), 401 | 403 | 429)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "GitHub answered {}: {}",
            self.status.as_u16(),
            self.message
        )
    }
}

impl std::error::Error for Refusal {}
