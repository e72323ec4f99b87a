//! What a hook says and does when Banister is not installed.

pub const INSTALL_HINT: &str = "Banister guards this project, but the banister command is not on the PATH. Install it with cargo install --locked --path . in a clone of Banister, or from its releases.";

/// Shell code that ends a hook with the hint and this exit code if Banister is missing. Users store
/// it in their settings, and `guard-weakened` knows it by its text.
pub fn unless_installed(code: u8) -> String {
    format!("command -v banister >/dev/null 2>&1 || {{ echo '{INSTALL_HINT}' >&2; exit {code}; }}")
}
