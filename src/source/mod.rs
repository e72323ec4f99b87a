//! Source code: the roles of files, and the tests, assertions and names in them.

pub mod layout;
pub mod test_suite;
