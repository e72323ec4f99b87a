//! GitHub Actions: the event and its range, the runner's files, and comments on the pull request.

mod event;
mod range;
pub mod runner;

pub use event::Event;
pub use range::Range;
