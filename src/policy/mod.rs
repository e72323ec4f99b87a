//! The policy: `written` is the file's shape, `layers` merges its sources, `resolved` is the result.

mod agent;
mod hook_source;
pub mod imported;
pub mod known_rules;
mod layers;
mod resolved;
mod selection;
pub mod trust;
mod variables;
mod written;

pub use agent::*;
pub use hook_source::HookSource;
pub use layers::{FILE_NAME, PolicyFile, load};
pub use resolved::Policy;
pub use selection::Selection;
pub use written::*;
