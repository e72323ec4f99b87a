//! The policy: `written` is the file's shape, `layers` merges its sources, `policy` is the result.

mod layers;
mod policy;
mod values;
mod variables;
mod written;

pub use layers::{FILE_NAME, PolicyFile, load};
pub use policy::Policy;
pub use values::{Globs, Pattern};
pub use written::*;
