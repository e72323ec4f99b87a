//! The policy: `written` is the file's shape, `layers` merges its sources, `policy` is the result.

mod agent;
pub mod imported;
mod layers;
mod policy;
mod values;
mod variables;
mod written;

pub use agent::*;
pub use layers::{FILE_NAME, PolicyFile, load, load_or_defaults};
pub use policy::Policy;
pub use values::{Globs, Pattern, is_affirmative};
pub use written::*;
