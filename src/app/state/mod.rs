//! What Banister remembers between calls.

pub mod log;
mod session;
pub mod snapshots;
pub mod stored_path;

pub use session::{Hold, Objection, Outcome, Progress, Session, Start};
