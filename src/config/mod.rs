//! The policy: `written` is the file's shape, `layers` merges its sources, `policy` is the result.

mod agent;
mod hook_source;
pub mod imported;
mod layers;
mod policy;
mod selection;
pub mod trust;
mod values;
mod variables;
mod written;

pub use agent::*;
pub use hook_source::HookSource;
pub use layers::{FILE_NAME, PolicyFile, load};
pub use policy::Policy;
pub use selection::Selection;
pub use values::{Globs, Pattern, is_affirmative};
pub use written::*;
