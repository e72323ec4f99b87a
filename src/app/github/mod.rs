//! GitHub Actions: the event and its range, the runner's files, and the pull request's approvals and comments.

mod approval;
mod base_policy;
mod client;
pub mod comments;
mod event;
mod marker;
mod origins;
mod outcome;
mod plan;
mod range;
mod reviews;
pub mod runner;

pub use client::Client;
pub use event::Event;
pub use outcome::{Outcome, check};
