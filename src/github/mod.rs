//! GitHub Actions: the event and its range, the runner's files, and comments on the pull request.

mod client;
pub mod comments;
mod event;
mod marker;
mod plan;
mod range;
pub mod runner;

pub use client::Client;
pub use event::Event;
pub use range::Range;
