//! The policy: `written` is the file's shape, `layers` merges its sources, `resolved` is the result.

mod adoption;
mod agent;
mod document;
pub mod extends;
mod file;
mod hook_source;
pub mod imported;
pub mod known_rules;
mod layers;
mod levels;
mod locks;
mod mistakes;
mod overrides;
mod resolved;
mod salvage;
mod selection;
pub mod trust;
mod variables;
mod written;

pub use adoption::ADOPTED_RULES;
pub use agent::*;
pub use file::{FILE_NAME, PolicyFile};
pub use hook_source::HookSource;
pub use layers::load;
pub use overrides::Override;
pub use resolved::Policy;
pub use selection::Selection;
pub use written::*;
