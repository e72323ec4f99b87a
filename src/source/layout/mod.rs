//! What the code that still reads tokens needs. It goes with the tokenizer.

mod language;

pub use super::{Role, is_marked_generated, is_test_folder, stem, tested_name};
pub use language::Language;
