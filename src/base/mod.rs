//! What every layer may use: text, paths, documents, threads, progress and the finding.

pub mod documents;
pub mod fences;
pub mod finding;
#[cfg(test)]
pub mod fuzz;
pub mod paths;
pub mod progress;
pub mod store;
pub mod text;
pub mod threads;
pub mod values;
pub mod wildcard;
