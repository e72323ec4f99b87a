//! The connection to GitHub's API, through the proxy and with the certificates that the runner is set up for.

use anyhow::{Context, Result, anyhow};
use http::HeaderName;
use octocrab::Octocrab;
use reqwest::{Certificate, Url};
use tokio::runtime::Runtime;

use super::runner::variable;

/// Later versions leave out a pull request's `merge_commit_sha`.
const API_VERSION: &str = "2022-11-28";

/// Reqwest, unlike octocrab's own client, obeys `HTTPS_PROXY` and `NO_PROXY`.
pub fn connect(runtime: &Runtime, base: &str, token: &str) -> Result<Octocrab> {
    let _entered = runtime.enter();
    let not_a_url = || format!("GITHUB_API_URL `{base}` is not a URL");
    let mut client = reqwest::Client::builder().tls_certs_merge(private_certificates());
    if is_port_exempt_from_proxy(&Url::parse(base).with_context(not_a_url)?) {
        client = client.no_proxy();
    }
    Octocrab::builder()
        .base_uri(base)
        .map_err(|_| anyhow!(not_a_url()))?
        .add_header(
            HeaderName::from_static("x-github-api-version"),
            API_VERSION.to_owned(),
        )
        .personal_token(token.to_owned())
        .build_with_reqwest(client.build().context("cannot set up HTTPS")?)
        // Octocrab's own text holds a backtrace.
        .map_err(|error| {
            anyhow!(
                "cannot set up HTTPS: {}",
                anyhow::Error::new(error).root_cause()
            )
        })
}

/// Runners name a company's authority for the actions that Node.js runs. Like Node.js, go on without a bad file.
fn private_certificates() -> Vec<Certificate> {
    variable("NODE_EXTRA_CA_CERTS")
        .and_then(|path| std::fs::read(path).ok())
        .and_then(|bundle| Certificate::from_pem_bundle(&bundle).ok())
        .unwrap_or_default()
}

/// The runner allows `host:port` in `no_proxy`, which reqwest does not read.
fn is_port_exempt_from_proxy(url: &Url) -> bool {
    let (Some(host), Some(port)) = (url.host_str(), url.port_or_known_default()) else {
        return false;
    };
    let address = format!(".{host}:{port}");
    let exempt = variable("no_proxy").or_else(|| variable("NO_PROXY"));
    exempt
        .unwrap_or_default()
        .to_lowercase()
        .split(',')
        .any(|entry| address.ends_with(&format!(".{}", entry.trim().trim_start_matches('.'))))
}
