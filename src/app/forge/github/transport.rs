//! The connection to GitHub's API, through the proxy and with the certificates that the runner is set up for.

use anyhow::{Context, Result, anyhow};
use reqwest::{Certificate, Method, RequestBuilder, Url};
use tokio::runtime::Runtime;

use super::runner::variable;

/// Later versions leave out a pull request's `merge_commit_sha`.
const API_VERSION: &str = "2022-11-28";

pub struct Transport {
    client: reqwest::Client,
    base: String,
    token: String,
}

/// Reqwest itself obeys `HTTPS_PROXY` and `NO_PROXY`.
pub fn connect(runtime: &Runtime, base: &str, token: &str) -> Result<Transport> {
    let _entered = runtime.enter();
    // This fails only if an earlier connection has installed it.
    #[expect(
        deprecated,
        reason = "the provider with post-quantum key exchange adds megabytes"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let url = Url::parse(base).with_context(|| format!("GITHUB_API_URL `{base}` is not a URL"))?;
    let mut client = reqwest::Client::builder()
        .user_agent(concat!("banister/", env!("CARGO_PKG_VERSION")))
        .tls_certs_merge(private_certificates());
    if is_port_exempt_from_proxy(&url) {
        client = client.no_proxy();
    }
    Ok(Transport {
        client: client.build().map_err(|error| {
            anyhow!(
                "cannot set up HTTPS: {}",
                anyhow::Error::new(error).root_cause()
            )
        })?,
        base: base.trim_end_matches('/').to_owned(),
        token: token.to_owned(),
    })
}

impl Transport {
    /// `route` starts with a slash.
    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.client
            .request(method, format!("{}{route}", self.base))
            .bearer_auth(&self.token)
            .header("accept", "application/vnd.github+json")
            .header("x-github-api-version", API_VERSION)
    }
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
